#include "region/standing.h"

#include <string.h>

#include "region/entry.h"

static bool has_same_groups(const struct actor *a, const struct actor *b)
{
    for (size_t i = 0; i < a->group_count; i++) {
        const struct membership *other = actor_membership(b, a->groups[i].group_id);
        if (!other || other->powers != a->groups[i].powers)
            return false;
    }
    return a->group_count == b->group_count;
}

static bool has_same_trust(const struct actor *a, const struct actor *b)
{
    const size_t count = a->trusting_friend_count;
    return count == b->trusting_friend_count &&
           (count == 0 ||
            memcmp(a->trusting_friends, b->trusting_friends, count * sizeof(lludp_uuid)) == 0);
}

static bool has_same_rights(const struct actor *a, const struct actor *b)
{
    return has_same_groups(a, b) && has_same_trust(a, b) &&
           lludp_uuid_equal(a->active_group_id, b->active_group_id);
}

void standing_take_up(struct region *region, struct agent *agent, struct standing *standing)
{
    const struct actor before = agent->actor;
    const struct standing earlier = agent->standing;
    agent->standing = *standing;
    *standing = earlier;
    standing_lend(&agent->standing, &agent->actor);
    if (has_same_rights(&before, &agent->actor))
        return;
    region->observer.standing_changed(agent, &before, region->observer.context);
    if (entry_enforce_estate_on(region, agent) && agent->has_arrived)
        parcel_watch_review_agent(region, agent);
}
