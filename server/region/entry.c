/* A god's account passes whether or not its powers are in use, since they can only be asked for
 * from inside. */
#include "region/entry.h"

#include "region/agents.h"
#include "region/runner.h"

_Static_assert((int)RATING_GENERAL == MATURITY_GENERAL &&
                   (int)RATING_MODERATE == MATURITY_MODERATE && (int)RATING_ADULT == MATURITY_ADULT,
               "a choice is compared with a region's maturity");

typedef const char *entry_rule(const struct region *region, const struct agent *agent);

static bool is_exempt(const struct agent *agent)
{
    return agent->actor.manages_estate || agent->account_god_level > 0;
}

static const char *estate_rule(const struct region *region, const struct agent *agent)
{
    return is_exempt(agent) ? NULL : estate_reason_to_exclude(&region->estate, &agent->actor);
}

static const char *rating_rule(const struct region *region, const struct agent *agent)
{
    return is_exempt(agent) || agent->rating >= region->world->settings.maturity
               ? NULL
               : "This region's maturity rating is higher than you have chosen to see.";
}

static const char *room_rule(const struct region *region, const struct agent *agent)
{
    const uint32_t limit = is_exempt(agent) ? region_capacity(region) : region_agent_limit(region);
    return region->agent_count + region->receptions.claim_count < limit ||
                   agents_find_by_id(region, agent->actor.id)
               ? NULL
               : "The region is full. Try again when someone has left.";
}

static const char *restart_rule(const struct region *region, const struct agent *agent)
{
    (void)agent;
    return region->restart.is_closed ? "The region is restarting. Try again in a moment." : NULL;
}

const char *entry_reason_to_hide(const struct region *region, const struct agent *agent)
{
    static entry_rule *const RULES[] = {estate_rule, rating_rule, restart_rule};
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < sizeof RULES / sizeof RULES[0]; i++)
        reason = RULES[i](region, agent);
    return reason;
}

const char *entry_reason_to_refuse(const struct region *region, const struct agent *agent)
{
    const char *reason = entry_reason_to_hide(region, agent);
    return reason ? reason : room_rule(region, agent);
}

static bool enforce_on(struct region *region, struct agent *agent, entry_rule *rule)
{
    const char *reason = rule(region, agent);
    if (reason)
        region->observer.agent_dismissed(agent, reason);
    return !reason;
}

static void enforce(struct region *region, entry_rule *rule)
{
    struct agent *agent;
    FOR_EACH_VIEWER(agent, region)
    {
        enforce_on(region, agent, rule);
    }
}

bool entry_enforce_estate_on(struct region *region, struct agent *agent)
{
    return enforce_on(region, agent, estate_rule);
}

void entry_enforce_estate(struct region *region)
{
    enforce(region, estate_rule);
}

void entry_enforce_rating(struct region *region)
{
    enforce(region, rating_rule);
}
