/* Who is in the world, and where: what every region and every server may know of the others'
 * visitors. A region writes its own rows as people arrive and leave, so they lag by one commit.
 *
 * The table `visits` has a row for each account that has ever arrived. Its region_id is NULL while
 * that person is away, so queries join it to find those who are online. */
#pragma once

#include "db/db.h"

struct whereabouts {
    bool is_online;
    lludp_uuid region_id;   /* if so */
    int64_t arrived_unix_s; /* most recently; 0 if never */
};

bool visits_find(struct db *db, lludp_uuid account_id, struct whereabouts *whereabouts,
                 struct error *error);

/* These three run inside the caller's transaction, and tell friends who has come or gone. */

bool visits_begin(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error);
/* Does nothing if the person has since arrived somewhere else. */
bool visits_end(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error);
/* For a region that starts: a crash leaves its visitors listed. */
bool visits_end_all(struct db *db, lludp_uuid region_id, struct error *error);
