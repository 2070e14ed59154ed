/* Who is acting, as a plain value: all that a rule may ask about a person. It is made from the
 * circuit's account, never from a message. */
#pragma once

#include <lludp/types.h>

#include "base/group_powers.h"

struct membership {
    lludp_uuid group_id;
    uint64_t powers; /* POWER_... */
};

struct actor {
    lludp_uuid id;
    uint8_t god_level;   /* in use now: 0 until the viewer has asked for the account's powers */
    bool manages_estate; /* of this region; its owner does too */
    bool owns_estate;
    lludp_uuid active_group_id;
    const struct membership *groups;
    size_t group_count;
    const lludp_uuid *trusting_friends; /* who let it edit their objects */
    size_t trusting_friend_count;
};

/* NULL unless it is a member. */
const struct membership *actor_membership(const struct actor *actor, lludp_uuid group_id);

/* Whether it is a member with all of these powers. */
bool actor_has_powers(const struct actor *actor, lludp_uuid group_id, uint64_t powers);

bool actor_is_trusted_by(const struct actor *actor, lludp_uuid owner_id);

static inline bool actor_rules_estate(const struct actor *actor)
{
    return actor->manages_estate || actor->god_level > 0;
}
