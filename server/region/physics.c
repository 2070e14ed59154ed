/* A moving object is only shown. It gets its new CRC, and is saved, when it stops. */
#include "region/physics.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "region/border_moves.h"
#include "region/placement.h"

enum { SWITCHES = SETTING_SKIP_PHYSICS | SETTING_SKIP_COLLISIONS };

static const float NS_PER_MS = 1e6F;

/* A move disturbs avatars like any edit. Which objects it wakes, the step has decided already. */
static void place(struct region *region, struct object *object, lludp_time_ms now)
{
    struct disturbances *disturbances = &region->world->disturbances;
    const struct disturbances others = *disturbances;
    disturbances->place_count = 0;
    placement_update(region, object);
    for (uint32_t i = 0; i < disturbances->place_count; i++)
        crowd_wake(&region->crowd, disturbances->places[i], now);
    *disturbances = others;
}

static void publish(struct region *region, const struct object_moves *moves, lludp_time_ms now)
{
    for (size_t i = 0; i < moves->count; i++) {
        struct object *object = moves->at[i].object;
        struct prim *root = object_root(object);
        place(region, object, now);
        lludp_motion motion = {.position = root->position,
                               .rotation = root->rotation,
                               .angular_velocity = root->spin_rad_per_s};
        if (impetus_meets_edge(&moves->at[i].at_edge))
            border_moves_by_physics(region, object, &moves->at[i].at_edge);
        dynamics_motion(region->physics.dynamics, object, &motion);
        region->observer.prim_moved(root, &motion, region->observer.context);
        if (moves->at[i].has_stopped)
            changes_mark(region, root, LLUDP_CHANGED_DESCRIPTION);
    }
    avatars_publish(region);
}

static void fit_budget(struct physics *physics, float step_ms)
{
    const float slice_ms = step_ms / (float)physics->slices;
    if (step_ms > PHYSICS_STEP_BUDGET_MS && physics->slices > 1)
        physics->slices--;
    else if (step_ms + slice_ms < PHYSICS_STEP_BUDGET_MS && physics->slices < DYNAMICS_SLICES)
        physics->slices++;
}

static void on_step(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct physics *physics = &region->physics;
    const lludp_time_ms now = clock_now_ms();
    const uint64_t start_ns = uv_hrtime();
    dynamics_wake(physics->dynamics, now);

    struct object_moves moves;
    const uint64_t woken_ns = clock_thread_ns();
    dynamics_step(physics->dynamics, physics->slices, &moves);
    const float step_ms = (float)(clock_thread_ns() - woken_ns) / NS_PER_MS;
    dynamics_charge(physics->dynamics, step_ms);
    fit_budget(physics, step_ms);

    publish(region, &moves, now);
    region->upkeep.stepping_ns += uv_hrtime() - start_ns;
    if (!dynamics_are_busy(physics->dynamics))
        uv_timer_stop(timer);
}

static void on_before_wait(uv_prepare_t *before_wait)
{
    struct region *region = before_wait->loop->data;
    struct physics *physics = &region->physics;
    struct world *world = region->world;
    if (physics->switches != (world->settings.flags & SWITCHES)) {
        physics->switches = world->settings.flags & SWITCHES;
        disturbances_add_everywhere(&world->disturbances);
    }
    if ((disturbances_wait(&world->disturbances) || dynamics_are_busy(physics->dynamics)) &&
        !uv_is_active((uv_handle_t *)&physics->timer))
        uv_timer_start(&physics->timer, on_step, DYNAMICS_STEP_MS, DYNAMICS_STEP_MS);
}

void physics_start(struct region *region)
{
    struct physics *physics = &region->physics;
    physics->slices = DYNAMICS_SLICES;
    if (region->world->object_count > 0)
        disturbances_add_everywhere(&region->world->disturbances);
    uv_timer_init(&region->loop, &physics->timer);
    uv_prepare_init(&region->loop, &physics->before_wait);
    uv_prepare_start(&physics->before_wait, on_before_wait);
}

void physics_stop(struct region *region)
{
    struct physics *physics = &region->physics;
    uv_prepare_stop(&physics->before_wait);
    uv_timer_stop(&physics->timer);
    struct object_moves moves;
    dynamics_stop(physics->dynamics, &moves);
    for (size_t i = 0; i < moves.count; i++)
        changes_mark(region, object_root(moves.at[i].object), LLUDP_CHANGED_DESCRIPTION);
}
