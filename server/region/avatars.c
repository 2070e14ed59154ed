/* Runs the crowd on the region's loop. The step timer exists only while something moves or an
 * effect waits. */
#include "region/avatars.h"

#include "base/clock.h"
#include "region/authority.h"
#include "region/children.h"
#include "region/hearing.h"
#include "world/checks.h"
#include "world/land_rights.h"
#include "world/seats.h"

/* A child's lies beyond the border. NULL if it is not known yet. */
static const lludp_vec3 *position_of(const struct agent *agent)
{
    if (agent->child)
        return agent->child->is_placed ? &agent->child->position : NULL;
    return agent->has_arrived ? &agent->avatar.body.motion.position : NULL;
}

static void show_effects(struct region *region)
{
    if (region->effects.count == 0)
        return;
    struct agent *agent;
    FOR_EACH_VIEWER(agent, region)
    {
        const struct effect *chosen[EFFECTS_MAX_PER_VIEWER];
        const lludp_vec3 *position = position_of(agent);
        const size_t count =
            position ? effects_choose(&region->effects, agent->actor.id, *position, chosen) : 0;
        if (count > 0)
            region->observer.effects_seen(agent, chosen, count);
    }
    region->effects.count = 0;
}

static void on_step(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    uint64_t start_ns = uv_hrtime();
    crowd_step(&region->crowd, clock_now_ms());
    show_effects(region);
    avatars_publish(region);
    region->upkeep.stepping_ns += uv_hrtime() - start_ns;
    if (!crowd_is_moving(&region->crowd))
        uv_timer_stop(timer);
}

/* If so, viewers are not told that the edge has stopped it. */
static bool goes_across(struct region *region, struct agent *agent)
{
    if (!body_presses_edge(&agent->avatar.body))
        return false;
    border_walks_press(region, agent);
    return journeys_is_coasting(agent);
}

void avatars_publish(struct region *region)
{
    struct avatar *avatar;
    unsigned changes;
    while ((avatar = crowd_take_change(&region->crowd, &changes))) {
        if (changes & AVATAR_AT_EDGE && goes_across(region, (struct agent *)avatar))
            changes &= ~(unsigned)AVATAR_MOVED;
        region->observer.avatar_changed((struct agent *)avatar, changes, region->observer.context);
        if (changes & AVATAR_BARRED)
            parcel_watch_report_collision(region, (struct agent *)avatar);
    }
    const bool needs_step = crowd_is_moving(&region->crowd) || region->effects.count > 0;
    if (needs_step && !uv_is_active((uv_handle_t *)&region->step_timer))
        uv_timer_start(&region->step_timer, on_step, CROWD_STEP_MS, CROWD_STEP_MS);
}

static bool is_frozen(const struct agent *agent)
{
    return agent->frozen_until_ms != 0 && clock_now_ms() < agent->frozen_until_ms;
}

bool avatars_may_move(const struct agent *agent, struct error *error)
{
    return !is_frozen(agent) || error_set_kind(error, ERROR_REFUSED, "you are frozen");
}

void avatars_freeze(struct region *region, struct agent *agent, lludp_time_ms until_ms)
{
    if (until_ms != 0) {
        struct controls stop = agent->avatar.body.controls;
        stop.flags = (stop.flags & CONTROL_FLY) | CONTROL_STOP;
        avatars_steer(region, agent, &stop);
    }
    agent->frozen_until_ms = until_ms;
}

void avatars_steer(struct region *region, struct agent *agent, const struct controls *controls)
{
    if (!agent->has_arrived || is_frozen(agent))
        return;
    region->upkeep.control_changes++;
    crowd_steer(&region->crowd, &agent->avatar, controls, clock_now_ms());
    if (body_presses_edge(&agent->avatar.body)) /* one at rest is not stepped */
        border_walks_press(region, agent);
    avatars_publish(region);
}

void avatars_animate(struct region *region, struct agent *agent, lludp_uuid animation_id,
                     bool start)
{
    if (agent->has_arrived)
        crowd_animate(&region->crowd, &agent->avatar, animation_id, start);
}

void avatars_pilot(struct region *region, struct agent *agent, lludp_vec3 target)
{
    if (!agent->has_arrived || is_frozen(agent))
        return;
    crowd_pilot(&region->crowd, &agent->avatar, target, clock_now_ms());
    avatars_publish(region);
}

void avatars_dress(struct region *region, struct agent *agent, const struct appearance *appearance)
{
    if (appearance_equal(appearance, &agent->appearance))
        return;
    agent->appearance = *appearance;
    region->observer.appearance_changed(agent, region->observer.context);
    if (!agent->has_arrived)
        return;
    crowd_resize(&region->crowd, &agent->avatar, appearance->height_m, clock_now_ms());
    avatars_publish(region);
}

void avatars_show_effect(struct region *region, struct agent *agent, struct effect effect,
                         lludp_bytes data)
{
    if (!agent->has_arrived ||
        !allowance_spend(&agent->effect_allowance, EFFECTS_BURST, EFFECTS_PER_S, clock_now_ms()))
        return;
    effect.sender_id = agent->session.agent_id;
    effect.origin = agent->avatar.body.motion.position;
    if (effects_add(&region->effects, &effect, data))
        avatars_publish(region);
}

/* The sender hears it too: its viewer does not play it otherwise. */
void avatars_play_sound(struct region *region, struct agent *agent, lludp_uuid sound_id, float gain)
{
    if (!agent->has_arrived || lludp_uuid_is_null(sound_id) ||
        !land_may_make_sounds(agent->avatar.parcel, &agent->actor) ||
        !allowance_spend(&agent->sound_allowance, SOUNDS_BURST, SOUNDS_PER_S, clock_now_ms()))
        return;
    const struct sound sound = {sound_id, agent->session.agent_id,
                                agent->avatar.body.motion.position, number_clamp(gain, 0, 1)};
    struct agent *listener;
    FOR_EACH_VIEWER(listener, region)
    {
        const lludp_vec3 *position = position_of(listener);
        if (position && sound_reaches(&sound, *position) &&
            land_carries_sound(agent->avatar.parcel, listener->avatar.parcel))
            region->observer.sound_heard(listener, &sound, region->observer.context);
    }
}

enum sit_outcome avatars_sit(struct region *region, struct agent *agent, struct sit_request request,
                             struct seat *seat, struct error *error)
{
    const struct prim *prim = world_find_prim_by_id(region->world, request.prim_id);
    if (!authority_is_present(agent, error))
        return SIT_REFUSED;
    if (!prim || prim->object->is_reserved) {
        error_set_kind(error, ERROR_NOT_FOUND, "it is not an object in your region");
        return SIT_REFUSED;
    }
    if (!seat_choose(&region->crowd, &agent->avatar, prim, request.click, seat, error))
        return SIT_REFUSED;
    lludp_vec3 place;
    lludp_quat rotation;
    seat_place_in_region(seat, &place, &rotation);
    if (!avatars_may_move(agent, error) ||
        !land_may_enter(region->world, place, &agent->actor, error))
        return SIT_REFUSED;
    const enum seat_distance distance = seat_distance(seat, &agent->avatar);
    if (distance == SEAT_A_WALK_AWAY && request.may_walk)
        return SIT_AFTER_WALKING;
    if (distance != SEAT_AT_HAND) {
        error_set_kind(error, ERROR_REFUSED, "it is too far away; move closer");
        return SIT_REFUSED;
    }
    crowd_seat(&region->crowd, &agent->avatar, seat, clock_now_ms());
    avatars_publish(region);
    return SIT_DONE;
}

bool avatars_chat(struct region *region, struct agent *agent, uint8_t type, int32_t channel,
                  const char *text)
{
    struct chat_line line;
    if (!agent->has_arrived || is_frozen(agent) ||
        !chat_compose(type, channel, text, agent->avatar.body.motion.position, &line))
        return true;
    if (!chat_spend(&agent->chat_allowance, clock_now_ms()))
        return false;
    hearing_spread(region, agent, &line);
    return true;
}
