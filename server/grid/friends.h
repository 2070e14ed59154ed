/* Friendships, and the rights that friends grant each other. Changes run inside the caller's
 * transaction, and whoever they concern is told after its commit. */
#pragma once

#include "db/db.h"

enum { FRIENDS_PER_PERSON = 1000 };

/* The protocol's numbers, which are stored. */
enum {
    FRIEND_SEES_ONLINE = 1,
    FRIEND_FINDS_ON_MAP = 2,
    FRIEND_EDITS_OBJECTS = 4,
    FRIEND_ALL_RIGHTS = 7,
};

/* What one person may know of another. */
struct sight {
    bool sees_online; /* a friend with that right, or a stranger to someone who does not hide */
    bool finds_on_map;
};

bool friends_find_sight(struct db *db, lludp_uuid watcher_id, lludp_uuid subject_id,
                        struct sight *sight, struct error *error);

struct friendship {
    bool exists;
    lludp_uuid friend_id;
    uint32_t given_rights, held_rights;
};

bool friends_find(struct db *db, lludp_uuid account_id, lludp_uuid friend_id,
                  struct friendship *friendship, struct error *error);
bool friends_list(struct db *db, lludp_uuid account_id,
                  void (*visit)(const struct friendship *friendship, void *context), void *context,
                  struct error *error);

/* Those who let this person edit their objects, in a fixed order. The caller frees `*ids`, also
 * after a failure. */
bool friends_list_trusting(struct db *db, lludp_uuid account_id, lludp_uuid **ids, size_t *count,
                           struct error *error);

/* ERROR_REFUSED, in words for the first, if either has no room for another friend. */
bool friends_check_room(struct db *db, lludp_uuid account_id, lludp_uuid other_id,
                        struct error *error);

/* For two who have agreed, and are not friends yet. Each may see the other online, as viewers
 * assume. Nobody is told. */
bool friends_begin(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, struct error *error);

/* On both sides. Does nothing to strangers. */
bool friends_end(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, struct error *error);

/* Replaces what the account grants its friend. */
bool friends_grant(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, uint32_t rights,
                   struct error *error);

/* Tells the account again if that friend is online and may be seen; or that they are no friend, as
 * when the news of an accepted offer has waited for longer than the friendship lasted. */
bool friends_report(struct db *db, lludp_uuid account_id, lludp_uuid friend_id,
                    struct error *error);
