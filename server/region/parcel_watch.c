#include "region/parcel_watch.h"

#include <stdio.h>

#include "base/clock.h"
#include "region/agents.h"
#include "region/avatars.h"
#include "region/parcels.h"
#include "region/teleports.h"
#include "world/land_rights.h"

static void tell(struct region *region, struct agent *agent, const struct parcel *parcel,
                 bool has_collided)
{
    const enum land_entry entry = land_entry_to(region->world, parcel, &agent->actor);
    const struct border_notice last = agent->border_notice;
    const lludp_time_ms now = clock_now_ms();
    const bool is_news = has_collided && (!last.has_collided || last.local_id != parcel->local_id);
    if (entry == LAND_OPEN ||
        (!is_news && last.local_id != 0 && now - last.time_ms < BAN_LINE_REPEAT_MS))
        return;
    agent->border_notice = (struct border_notice){parcel->local_id, has_collided, now};
    region->observer.border_met(agent, parcel, has_collided, region->observer.context);
}

void parcel_watch_report_collision(struct region *region, struct agent *agent)
{
    const struct parcel *parcel =
        land_find_parcel(&region->world->land, agent->avatar.barring_local_id);
    if (parcel)
        tell(region, agent, parcel, true);
}

/* Off the parcel, or else home. If home is on it, the visit ends. */
static void remove_from(struct region *region, struct agent *agent, const struct parcel *parcel)
{
    static const char REASON[] =
        "You were removed from the land, and no other land is open to you.";
    const struct body *body = &agent->avatar.body;
    struct account_place place = {region->identity.id, body->motion.position, body_facing(body)};
    struct error error;
    if (!land_nearest_place_outside(region->world, parcel, &agent->actor, &place.position) ||
        !teleports_move(region, agent, TELEPORT_FORCED, place, &error))
        teleports_send_home(region, agent, REASON);
    if (agent->avatar.parcel == parcel && !agent->journey)
        region->observer.agent_dismissed(agent, REASON);
}

static void check(struct region *region, struct agent *agent, bool spares_unlisted)
{
    const struct parcel *parcel = agent->avatar.parcel;
    agent->avatar.is_over_closed_land =
        land_entry_to(region->world, parcel, &agent->actor) != LAND_OPEN;
    if (!agent->avatar.is_over_closed_land)
        return;
    const enum land_entry entry =
        land_entry_at(region->world, agent->avatar.body.motion.position, &agent->actor);
    if (entry == LAND_OPEN || (spares_unlisted && entry != LAND_BANNED))
        return;
    agent->border_notice = (struct border_notice){0};
    tell(region, agent, parcel, true);
    remove_from(region, agent, parcel);
}

void parcel_watch_review(struct region *region, const struct parcel *parcel)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (agent->has_arrived && agent->avatar.parcel == parcel)
            check(region, agent, region->parcel_watch.awaits_list);
    }
}

void parcel_watch_review_agent(struct region *region, struct agent *agent)
{
    check(region, agent, region->parcel_watch.awaits_list);
}

void parcel_watch_await_list(struct region *region)
{
    region->parcel_watch.awaits_list = true;
}

static void warn_of_borders(struct region *region, struct agent *agent)
{
    static const float WAYS[][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const lludp_vec3 at = agent->avatar.body.motion.position;
    for (size_t i = 0; i < sizeof WAYS / sizeof WAYS[0]; i++) {
        const struct parcel *parcel =
            land_parcel_at(&region->world->land, at.x + WAYS[i][0] * BAN_LINE_RANGE_M,
                           at.y + WAYS[i][1] * BAN_LINE_RANGE_M);
        if (parcel != agent->avatar.parcel || agent->avatar.is_over_closed_land)
            tell(region, agent, parcel, false);
    }
}

void parcel_watch_save_dwell(struct region *region)
{
    const struct land *land = &region->world->land;
    for (size_t i = 0; i < land->parcel_count; i++) {
        if (land->parcels[i]->has_unsaved_dwell)
            changes_mark_parcel(region, land->parcels[i]->local_id);
        land->parcels[i]->has_unsaved_dwell = false;
    }
    region->parcel_watch.unsaved_dwell_s = 0;
}

void parcel_watch_patrol(struct region *region, float period_s)
{
    struct parcel_watch *watch = &region->parcel_watch;
    const struct land *land = &region->world->land;
    const int64_t now_unix_s = clock_unix_s();
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (!agent->has_arrived)
            continue;
        check(region, agent, watch->awaits_list);
        if (agent->avatar.is_moving)
            warn_of_borders(region, agent);
        if (!(region->world->settings.flags & SETTING_BLOCK_DWELL))
            land_use_add_visit(land->parcels[agent->avatar.parcel->mark - 1], period_s, now_unix_s);
    }
    watch->awaits_list = false;
    watch->unsaved_dwell_s += period_s;
    if (watch->unsaved_dwell_s >= DWELL_SAVE_PERIOD_S || region->agent_count == 0)
        parcel_watch_save_dwell(region);
}

static bool may_sanction(const struct parcel *parcel, const struct actor *actor,
                         const struct actor *target, uint64_t powers, struct error *error)
{
    if (actor == target)
        return error_set_kind(error, ERROR_REFUSED, "that is you");
    if (!actor_rules_estate(actor) && !land_is_held_by(parcel, actor, 0))
        return error_set_kind(error, ERROR_REFUSED, "they are not on your land");
    if (!land_may_administer(parcel, actor, powers, error))
        return false;
    const bool is_protected =
        actor_rules_estate(target) || land_is_held_by(parcel, target, POWER_EJECT_AND_FREEZE);
    return !is_protected || actor->god_level > target->god_level ||
           error_set_kind(error, ERROR_REFUSED, "they look after this land");
}

static bool ban(struct region *region, struct parcel *parcel, lludp_uuid agent_id,
                struct error *error)
{
    const struct parcel_access entry = {.agent_id = agent_id};
    if (!changes_are_saved(region, error) ||
        !land_access_list(parcel, PARCEL_ACCESS_BANNED, LISTING_ADD, &entry, 1, error))
        return false;
    parcels_publish(region, parcel);
    return true;
}

struct agent *parcel_watch_sanction(struct region *region, struct agent *agent,
                                    lludp_uuid target_id, enum sanction sanction,
                                    struct error *error)
{
    static const char *const DEEDS[] = {"froze", "thawed", "ejected", "ejected and banned"};
    if (!parcels_admit_request(agent, error))
        return NULL;
    struct agent *target = agents_find_by_id(region, target_id);
    if (!target || !target->has_arrived) {
        error_set_kind(error, ERROR_REFUSED, "they are not in this region");
        return NULL;
    }
    if (sanction <= SANCTION_THAW && target->frozen_until_ms > clock_now_ms() + FREEZE_MS) {
        error_set_kind(error, ERROR_REFUSED, "an administrator has frozen them");
        return NULL;
    }
    struct parcel *parcel = region->world->land.parcels[target->avatar.parcel->mark - 1];
    const bool bans = sanction == SANCTION_EJECT_AND_BAN;
    const uint64_t powers = POWER_EJECT_AND_FREEZE | (bans ? POWER_MANAGE_BANNED : 0);
    if (!may_sanction(parcel, &agent->actor, &target->actor, powers, error) ||
        (bans && !ban(region, parcel, target_id, error)))
        return NULL;

    char deed[sizeof target->name + sizeof "ejected and banned  on"];
    snprintf(deed, sizeof deed, "%s %s on", DEEDS[sanction], target->name);
    parcels_audit(region, agent, parcel, powers, deed);
    if (sanction == SANCTION_FREEZE)
        avatars_freeze(region, target, clock_now_ms() + FREEZE_MS);
    else if (sanction == SANCTION_THAW)
        avatars_freeze(region, target, 0);
    else if (target->avatar.parcel == parcel)
        remove_from(region, target, parcel);
    return target;
}
