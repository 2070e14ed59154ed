/* Each person's list of whom and what they have blocked. Viewers keep a copy and hide local chat,
 * sounds and objects by it; the server withholds messages and offers. */
#pragma once

#include "base/buffer.h"
#include "db/db.h"

enum { MUTES_MAX = 2000, MUTE_MAX_NAME_BYTES = 254 }; /* viewers allow 1,000 unless told more */

/* The protocol's numbers. A flag that is set lets that kind of thing through. */
enum { MUTE_LAST_TYPE = 4, MUTE_SPARES_TEXT = 1 };

/* An entry is known by its id, or if that is null by its name. */
struct mute {
    lludp_uuid id;
    char name[MUTE_MAX_NAME_BYTES + 1];
    int32_t type;
    uint32_t flags;
};

/* These two run inside the caller's transaction. */
bool mutes_set(struct db *db, lludp_uuid owner_id, const struct mute *mute, struct error *error);
bool mutes_remove(struct db *db, lludp_uuid owner_id, const struct mute *mute, struct error *error);

/* Whether the owner wants no messages or offers from that person or group. */
bool mutes_silence(struct db *db, lludp_uuid owner_id, lludp_uuid sender_id, bool *is_muted,
                   struct error *error);

/* Appends the list as viewers write it to their cache, so that the checksums of the two agree. */
bool mutes_write_file(struct db *db, lludp_uuid owner_id, struct buffer *file, struct error *error);
