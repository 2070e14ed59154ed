/* Friendships, and the rights that friends grant each other. */
#pragma once

#include "db/db.h"

/* The protocol's numbers, which are stored. */
enum { FRIEND_SEES_ONLINE = 1, FRIEND_FINDS_ON_MAP = 2, FRIEND_EDITS_OBJECTS = 4 };

/* What one person may know of another. */
struct sight {
    bool sees_online; /* a friend with that right, or a stranger to someone who does not hide */
    bool finds_on_map;
};

bool friends_find_sight(struct db *db, lludp_uuid watcher_id, lludp_uuid subject_id,
                        struct sight *sight, struct error *error);
