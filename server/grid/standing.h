/* What a person brings to any region, and that region's rules ask about: the part of an actor that
 * the grid keeps. Whoever changes it posts a notice, and the person's region loads it again. */
#pragma once

#include "base/actor.h"
#include "grid/groups.h"

/* All zeros is an empty one. */
struct standing {
    struct membership *groups; /* without POWER_RECEIVE_NOTICES where the person wants none */
    size_t group_count;
    lludp_uuid active_group_id;
    char *title; /* in the active group; NULL without one */
    lludp_uuid *trusting_friends;
    size_t trusting_friend_count;
};

/* Also gives the list that it was made from. The standing is to be freed even after a failure. */
bool standing_load(struct db *db, lludp_uuid account_id, struct standing *standing,
                   struct affiliations *affiliations, struct error *error);
void standing_free(struct standing *standing);

/* The actor borrows from the standing. */
void standing_lend(const struct standing *standing, struct actor *actor);

/* Inside the transaction that changes it: for one person, or for all members of a group. */
bool standing_post(struct db *db, lludp_uuid account_id, struct error *error);
bool standing_post_to_group(struct db *db, lludp_uuid group_id, struct error *error);
