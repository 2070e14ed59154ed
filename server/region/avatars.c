/* Runs the crowd on the region's loop. The step timer exists only while something moves. */
#include "region/avatars.h"

#include "base/clock.h"
#include "world/seats.h"

static void on_step(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    uint64_t start_ns = uv_hrtime();
    crowd_step(&region->crowd, clock_now_ms());
    avatars_publish(region);
    region->upkeep.stepping_ns += uv_hrtime() - start_ns;
    if (!crowd_is_moving(&region->crowd))
        uv_timer_stop(timer);
}

void avatars_publish(struct region *region)
{
    struct avatar *avatar;
    unsigned changes;
    while ((avatar = crowd_take_change(&region->crowd, &changes)))
        region->observer.avatar_changed((struct agent *)avatar, changes, region->observer.context);
    if (crowd_is_moving(&region->crowd) && !uv_is_active((uv_handle_t *)&region->step_timer))
        uv_timer_start(&region->step_timer, on_step, CROWD_STEP_MS, CROWD_STEP_MS);
}

void avatars_steer(struct region *region, struct agent *agent, const struct controls *controls)
{
    if (!agent->has_arrived)
        return;
    region->upkeep.control_changes++;
    crowd_steer(&region->crowd, &agent->avatar, controls, clock_now_ms());
    avatars_publish(region);
}

void avatars_animate(struct region *region, struct agent *agent, lludp_uuid animation_id,
                     bool start)
{
    if (!agent->has_arrived)
        return;
    crowd_animate(&region->crowd, &agent->avatar, animation_id, start);
    avatars_publish(region);
}

enum sit_outcome avatars_sit(struct region *region, struct agent *agent, struct sit_request request,
                             struct seat *seat, struct error *error)
{
    const struct prim *prim = world_find_prim_by_id(region->world, request.prim_id);
    if (!agent->has_arrived || !prim || prim->object->is_reserved) {
        error_set_kind(error, ERROR_NOT_FOUND, "it is not an object in your region");
        return SIT_REFUSED;
    }
    if (!seat_choose(&region->crowd, &agent->avatar, prim, request.click, seat, error))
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
    if (!agent->has_arrived ||
        !chat_compose(type, channel, text, agent->avatar.body.motion.position, &line))
        return true;
    if (!chat_spend(&agent->chat_allowance, clock_now_ms()))
        return false;

    struct agent *listener;
    TAILQ_FOREACH(listener, &region->agents, among_agents)
    {
        if (listener->has_arrived && chat_reaches(&line, listener->avatar.body.motion.position))
            region->observer.chat_heard(listener, agent, &line);
    }
    return true;
}
