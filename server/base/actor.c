#include "base/actor.h"

const struct membership *actor_membership(const struct actor *actor, lludp_uuid group_id)
{
    for (size_t i = 0; i < actor->group_count; i++) {
        if (lludp_uuid_equal(actor->groups[i].group_id, group_id))
            return &actor->groups[i];
    }
    return NULL;
}

bool actor_has_powers(const struct actor *actor, lludp_uuid group_id, uint64_t powers)
{
    const struct membership *membership = actor_membership(actor, group_id);
    return membership && (membership->powers & powers) == powers;
}

bool actor_is_trusted_by(const struct actor *actor, lludp_uuid owner_id)
{
    for (size_t i = 0; i < actor->trusting_friend_count; i++) {
        if (lludp_uuid_equal(actor->trusting_friends[i], owner_id))
            return true;
    }
    return false;
}
