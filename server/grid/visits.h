/* Who is in the world, and where: what every region and every server may know of the others'
 * visitors. A region writes its own rows as people arrive and leave, so they lag by one commit.
 *
 * The table `visits` has a row for each account that has ever logged in. Its region_id is NULL
 * while that person is away, so queries join it to find those who are online. Its session_id is
 * the account's one valid session, from before any region hears of it until it has ended with
 * everything saved. */
#pragma once

#include "db/db.h"

struct whereabouts {
    bool is_online;
    lludp_uuid region_id;   /* if so */
    int64_t arrived_unix_s; /* most recently; 0 if never */
    lludp_uuid session_id;  /* null if there is none */
};

bool visits_find(struct db *db, lludp_uuid account_id, struct whereabouts *whereabouts,
                 struct error *error);

/* All the rest run inside the caller's transaction. */

#define VISITS_REPLACED "You have logged in from another place."

/* Makes this the account's session, and ends the earlier one in every region. */
bool visits_claim(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                  struct whereabouts *earlier, struct error *error);
/* Ends the account's session, if it has one, in every region. Its user is shown `reason`. */
bool visits_revoke(struct db *db, lludp_uuid account_id, const char *reason, struct error *error);
/* For a session that has left no work behind. Does nothing if the account has a newer one. */
bool visits_release(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                    struct error *error);
/* Has every region send away a session that is no longer the account's. */
bool visits_post_end(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                     const char *reason, struct error *error);

/* These three tell friends who has come or gone. */

bool visits_begin(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error);
/* Does nothing if the person has since arrived somewhere else. */
bool visits_end(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error);
/* For a region that starts: a crash leaves its visitors listed. */
bool visits_end_all(struct db *db, lludp_uuid region_id, struct error *error);
