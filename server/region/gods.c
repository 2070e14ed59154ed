/* Freezing is the same as a land owner's, but lasts longer. */
#include "region/gods.h"

#include "region/agents.h"
#include "region/audit.h"
#include "region/avatars.h"
#include "region/stewardship.h"

bool gods_set_powers(struct region *region, struct agent *agent, bool in_use, struct error *error)
{
    if (in_use && agent->account_god_level == 0)
        return error_set_kind(error, ERROR_REFUSED, "your account has no god powers");
    const struct actor before = agent->actor;
    if (in_use == (before.god_level > 0))
        return true;
    agent->actor.god_level = in_use ? agent->account_god_level : 0;
    /* Only taking them up can be refused. */
    if (in_use && !stewardship_may_act(agent, error)) {
        agent->actor = before;
        return false;
    }
    audit_note(region, agent, "%s god powers", in_use ? "took up" : "laid down");
    region->observer.standing_changed(agent, &before, region->observer.context);
    return true;
}

bool gods_may_act(struct agent *agent, struct error *error)
{
    return (agent->actor.god_level > 0 ||
            error_set_kind(error, ERROR_REFUSED, "that takes god powers")) &&
           stewardship_may_act(agent, error);
}

static bool is_subject(const struct agent *target, const struct agent *god)
{
    return target->account_god_level < god->actor.god_level;
}

static void impose(struct region *region, struct agent *target, enum god_sanction sanction,
                   const char *reason)
{
    static const char *const NOTICES[GOD_SANCTION_COUNT] = {"An administrator has logged you out.",
                                                            "An administrator has frozen you.",
                                                            "An administrator has thawed you."};
    const char *notice = *reason ? reason : NOTICES[sanction];
    if (sanction == GOD_KICK) {
        region->observer.agent_dismissed(target, notice);
        return;
    }
    avatars_freeze(region, target, sanction == GOD_FREEZE ? LLUDP_NEVER : 0);
    region->observer.agent_told(target, notice);
}

bool gods_sanction(struct region *region, struct agent *agent, enum god_sanction sanction,
                   const lludp_uuid *target_id, const char *reason, struct error *error)
{
    static const char *const VERBS[GOD_SANCTION_COUNT] = {"kicked", "froze", "thawed"};
    if (!gods_may_act(agent, error))
        return false;
    const struct agent *named = target_id ? agents_find_by_id(region, *target_id) : NULL;
    if (target_id && !named)
        return error_set_kind(error, ERROR_REFUSED, "they are not in this region");
    if (named && !is_subject(named, agent))
        return error_set_kind(error, ERROR_REFUSED, "they are as much a god as you");
    audit_note(region, agent, "%s %s as a god%s%s", VERBS[sanction],
               named ? named->name : "everyone", *reason ? ": " : "", reason);
    struct agent *target;
    TAILQ_FOREACH(target, &region->agents, among_agents)
    {
        if (named ? target == named : is_subject(target, agent))
            impose(region, target, sanction, reason);
    }
    return true;
}
