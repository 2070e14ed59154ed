/* How each account's avatar looks, and which bakes its viewer need not upload again.
 *
 * A viewer bakes its clothes and skin into one texture for each slot, and names each bake by a
 * cache id, which is a hash of the wearables in it. Every appearance given out here is complete:
 * what an account has not supplied comes from the default look. */
#pragma once

#include <lludp/packed.h>

#include "db/db.h"

enum {
    APPEARANCE_BAKE_COUNT = 11,
    APPEARANCE_MAX_PARAMETERS = 255,
    APPEARANCE_MAX_TEXTURE_ENTRY = 320, /* bytes, with every bake different */
    /* A cache id is forgotten when so many later sets of bakes have gone without it. */
    APPEARANCE_CACHED_OUTFITS = 64,
};

struct appearance {
    float height_m; /* as its viewer measured it; 0 if none has */
    uint8_t parameter_count;
    uint8_t parameters[APPEARANCE_MAX_PARAMETERS];
    uint16_t texture_entry_size;
    uint8_t texture_entry[APPEARANCE_MAX_TEXTURE_ENTRY]; /* packed; it holds only the bakes */
};

bool appearance_equal(const struct appearance *a, const struct appearance *b);

bool appearances_load(struct db *db, lludp_uuid account_id, struct appearance *appearance,
                      struct error *error);

/* What a viewer says of its avatar. Any values will do: one that is absent or senseless leaves
 * what was there. */
struct appearance_change {
    float height_m;
    uint8_t parameter_count;
    uint8_t parameters[APPEARANCE_MAX_PARAMETERS];
    bool has_textures;
    lludp_uuid texture_ids[LLUDP_FACES_MAX], cache_ids[LLUDP_FACES_MAX]; /* by slot */
};

struct appearance_outcome {
    struct appearance appearance;
    size_t missing_count; /* bakes that were named but are not stored; their slots are unchanged */
    lludp_uuid missing_ids[APPEARANCE_BAKE_COUNT];
};

/* Inside the caller's transaction. The resulting bakes are kept for as long as they are worn. */
bool appearances_change(struct db *db, lludp_uuid account_id,
                        const struct appearance_change *change, struct appearance_outcome *outcome,
                        struct error *error);

/* The null id unless the account has uploaded that bake and it is still stored. */
bool appearances_find_bake(struct db *db, lludp_uuid account_id, uint8_t slot, lludp_uuid cache_id,
                           lludp_uuid *texture_id, struct error *error);
