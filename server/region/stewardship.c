/* Settings are changed whole: the caller edits a copy, and what differs is logged. */
#include "region/stewardship.h"

#include <math.h>

#include "base/clock.h"
#include "grid/assets.h"
#include "grid/audit.h"
#include "region/agents.h"
#include "region/audit.h"
#include "region/entry.h"
#include "region/returns.h"
#include "region/runner.h"
#include "region/teleports.h"

static const char SENT_HOME[] = "The estate's management has sent you home.";

static const struct audit_flag FLAG_NAMES[] = {
    {SETTING_ALLOW_DAMAGE, "damage"},
    {SETTING_FIXED_SUN, "fixed sun"},
    {SETTING_BLOCK_TERRAFORM, "block terraform"},
    {SETTING_BLOCK_LAND_RESALE, "block land resale"},
    {SETTING_SANDBOX, "sandbox"},
    {SETTING_SKIP_COLLISIONS, "disable collisions"},
    {SETTING_SKIP_SCRIPTS, "disable scripts"},
    {SETTING_SKIP_PHYSICS, "disable physics"},
    {SETTING_BLOCK_DWELL, "block dwell"},
    {SETTING_BLOCK_FLY, "block fly"},
    {SETTING_RESTRICT_PUSHING, "restrict pushing"},
    {SETTING_ALLOW_PARCEL_CHANGES, "joining and dividing land"},
    {SETTING_BLOCK_FLY_OVER, "block fly-over"},
    {SETTING_BLOCK_PARCEL_SEARCH, "block land in search"},
    {0},
};

bool stewardship_may_look(const struct agent *agent, struct error *error)
{
    return actor_rules_estate(&agent->actor) ||
           error_set_kind(error, ERROR_REFUSED, ESTATE_NOT_A_MANAGER);
}

bool stewardship_may_act(struct agent *agent, struct error *error)
{
    return stewardship_may_look(agent, error) &&
           (allowance_spend(&agent->deed_allowance, STEWARDSHIP_BURST, STEWARDSHIP_PER_S,
                            clock_now_ms()) ||
            error_set_kind(error, ERROR_REFUSED, "you are doing too much at once"));
}

static void describe_number(struct audit_text *deed, const char *name, double old, double new)
{
    if (old != new)
        audit_describe(deed, "%s %g", name, new);
}

static void describe_ground(struct audit_text *deed, const struct settings *old,
                            const struct settings *new)
{
    static const char *const CORNERS[CORNER_COUNT] = {"SW", "NW", "SE", "NE"};
    for (size_t i = 0; i < GROUND_LAYER_COUNT; i++) {
        if (!lludp_uuid_equal(old->ground_textures[i], new->ground_textures[i]))
            audit_describe(deed, "ground texture %zu %s", i + 1,
                           lludp_uuid_format(new->ground_textures[i]).text);
        if (!lludp_uuid_equal(old->ground_materials[i], new->ground_materials[i]))
            audit_describe(deed, "ground material %zu %s", i + 1,
                           lludp_uuid_format(new->ground_materials[i]).text);
    }
    for (size_t i = 0; i < CORNER_COUNT; i++) {
        if (old->low_elevation_m[i] != new->low_elevation_m[i] ||
            old->high_elevation_m[i] != new->high_elevation_m[i])
            audit_describe(deed, "%s elevations %g to %g", CORNERS[i],
                           (double)new->low_elevation_m[i], (double)new->high_elevation_m[i]);
    }
}

/* False if nothing differs. */
static bool describe(struct audit_text *deed, const struct settings *old,
                     const struct settings *new)
{
    static const char *const MATURITIES[] = {"General", "Moderate", "Adult"};
    const size_t length = strlen(deed->text);
    audit_describe_flags(deed, FLAG_NAMES, old->flags ^ new->flags, new->flags);
    if (old->maturity != new->maturity)
        audit_describe(deed, "rating %s", MATURITIES[new->maturity]);
    describe_number(deed, "agent limit", old->agent_limit, new->agent_limit);
    describe_number(deed, "object bonus", old->object_bonus, new->object_bonus);
    describe_number(deed, "water height", old->water_height_m, new->water_height_m);
    describe_number(deed, "raise limit", old->terrain_raise_limit_m, new->terrain_raise_limit_m);
    describe_number(deed, "lower limit", old->terrain_lower_limit_m, new->terrain_lower_limit_m);
    describe_ground(deed, old, new);
    if (!lludp_uuid_equal(old->telehub.object_id, new->telehub.object_id))
        audit_describe(deed, "telehub %s",
                       lludp_uuid_is_null(new->telehub.object_id)
                           ? "disconnected"
                           : lludp_uuid_format(new->telehub.object_id).text);
    describe_number(deed, "spawn points", old->telehub.spawn_count, new->telehub.spawn_count);
    return strlen(deed->text) > length;
}

bool stewardship_set(struct region *region, struct agent *agent, const struct settings *wanted,
                     struct error *error)
{
    if (!stewardship_may_act(agent, error) || !settings_check(wanted, error) ||
        !changes_are_saved(region, error))
        return false;
    struct settings *settings = &region->world->settings;
    struct audit_text deed = {"changed the region:"};
    if (!describe(&deed, settings, wanted))
        return true;
    const uint32_t estate_flags = settings->flags & ESTATE_ALL_FLAGS;
    const bool is_rated_higher = wanted->maturity > settings->maturity;
    *settings = *wanted;
    settings->flags = (settings->flags & ~(uint32_t)ESTATE_ALL_FLAGS) | estate_flags;
    changes_mark_settings(region);
    audit_note(region, agent, "%s", deed.text);
    if (is_rated_higher)
        entry_enforce_rating(region);
    region->observer.settings_changed(region->observer.context);
    return true;
}

bool stewardship_choose_limit(const struct region *region, double limit, struct settings *wanted,
                              struct error *error)
{
    if (limit == region_agent_limit(region))
        return true;
    if (region->max_agents)
        return error_set_kind(error, ERROR_REFUSED, "the operator has fixed the agent limit at %u",
                              region->max_agents);
    if (!(limit >= 1 && limit <= region_capacity(region)))
        return error_set_kind(error, ERROR_REFUSED, "the agent limit must be from 1 to %u",
                              region_capacity(region));
    wanted->agent_limit = (uint32_t)lround(limit);
    return true;
}

bool stewardship_announce(struct region *region, struct agent *agent, const char *text,
                          struct error *error)
{
    if (!stewardship_may_act(agent, error))
        return false;
    if (!*text)
        return error_set_kind(error, ERROR_REFUSED, "it is empty");
    region->observer.announced(agent, text, region->observer.context);
    audit_note(region, agent, "told everyone: %s", text);
    return true;
}

static unsigned rank_of(const struct actor *actor, uint8_t god_level)
{
    return god_level > 0 ? 2U + god_level : (unsigned)actor->manages_estate + actor->owns_estate;
}

static bool outranks(const struct agent *agent, const struct agent *other)
{
    return rank_of(&agent->actor, agent->actor.god_level) >
           rank_of(&other->actor, other->account_god_level);
}

static struct agent *find_subject(const struct region *region, struct agent *agent,
                                  lludp_uuid target_id, struct error *error)
{
    if (!stewardship_may_act(agent, error))
        return NULL;
    struct agent *target = agents_find_by_id(region, target_id);
    if (!target)
        error_set_kind(error, ERROR_REFUSED, "they are not in this region");
    else if (target != agent && !outranks(agent, target))
        error_set_kind(error, ERROR_REFUSED, "they have as much authority here as you");
    else
        return target;
    return NULL;
}

bool stewardship_kick(struct region *region, struct agent *agent, lludp_uuid target_id,
                      struct error *error)
{
    struct agent *target = find_subject(region, agent, target_id, error);
    if (!target)
        return false;
    audit_note(region, agent, "kicked %s from the estate", target->name);
    region->observer.agent_dismissed(target, "You have been kicked from the estate.");
    return true;
}

bool stewardship_send_home(struct region *region, struct agent *agent, lludp_uuid target_id,
                           struct error *error)
{
    struct agent *target = find_subject(region, agent, target_id, error);
    if (!target)
        return false;
    audit_note(region, agent, "sent %s home", target->name);
    teleports_send_home(region, target, SENT_HOME);
    return true;
}

bool stewardship_send_all_home(struct region *region, struct agent *agent, struct error *error)
{
    if (!stewardship_may_act(agent, error))
        return false;
    unsigned count = 0;
    struct agent *other;
    TAILQ_FOREACH(other, &region->agents, among_agents)
    {
        if (other != agent && outranks(agent, other)) {
            teleports_send_home(region, other, SENT_HOME);
            count++;
        }
    }
    audit_note(region, agent, "sent everyone home (%u)", count);
    return true;
}

static bool holds_script(const struct object *object)
{
    for (size_t link = 0; link < object->prim_count; link++) {
        const struct prim *prim = object->prims[link];
        for (size_t i = 0; i < prim->item_count; i++) {
            if (prim->items[i].asset_type == ASSET_SCRIPT)
                return true;
        }
    }
    return false;
}

static bool is_swept(const struct object *object, const struct object_sweep *sweep)
{
    return lludp_uuid_equal(object->owner_id, sweep->owner_id) &&
           !(sweep->only_on_others_land && object->parcel &&
             lludp_uuid_equal(object->parcel->owner_id, object->owner_id)) &&
           (!sweep->only_scripted || holds_script(object));
}

bool stewardship_return(struct region *region, struct agent *agent,
                        const struct object_sweep *sweep, size_t *count, struct error *error)
{
    if (!stewardship_may_act(agent, error))
        return false;
    if (lludp_uuid_is_null(sweep->owner_id))
        return error_set_kind(error, ERROR_REFUSED, "no owner is named");
    const struct world *world = region->world;
    *count = 0;
    for (size_t i = 0; i < world->object_count; i++) {
        if (is_swept(world->objects[i], sweep))
            *count += returns_send_back(region, world->objects[i],
                                        "the estate's management cleared them away");
    }
    audit_note(region, agent, "returned the%s objects of %s%s (%zu)",
               sweep->only_scripted ? " scripted" : "", sweep->owner_name,
               sweep->only_on_others_land ? " on others' land" : "", *count);
    return true;
}
