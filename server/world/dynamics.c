/* Objects are edited, relinked and removed without this file being told. So it knows them by their
 * roots' local ids, and checks each before a step. */
#include "world/dynamics.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/array.h"
#include "world/mechanics.h"
#include "world/transform.h"

enum {
    STEPS_PER_S = 1000 / DYNAMICS_STEP_MS,
    STILL_STEPS = STEPS_PER_S / 2,
    MOST_RESTLESS_STEPS = DYNAMICS_MAX_RESTLESS_S * STEPS_PER_S,
    ADMISSIONS_PER_STEP = 32,
    LAUNCHED_GRIP_STEPS = STEPS_PER_S,
};

_Static_assert((int)DYNAMICS_MAX_PRIMS == (int)RIGID_MAX_PRIMS, "a body holds every prim");

static const float STEP_S = 1.0F / STEPS_PER_S;
static const float STILL_M_PER_S = 0.08F;
static const float LEAST_MOVE_M = 0.01F; /* what settles by less is left as it was */
static const float NEIGHBOURHOOD_M = 0.1F;
static const float PUSH_KG_M_PER_S = 900;

struct sleeper {
    uint32_t root_local_id;
    /* Those of what woke it, so that two cannot keep waking each other. */
    uint32_t contact_steps;
    uint32_t barred_steps; /* 0 unless it is launched */
    struct impetus impetus;
};

struct dynamics {
    struct world *world;
    struct crowd *crowd;
    struct solver solver; /* open while any are awake */
    struct rigid *awake[DYNAMICS_MAX_AWAKE];
    uint32_t awake_count, awake_prim_count;
    struct sleeper *waiting; /* by local id */
    uint32_t waiting_count;
};

struct dynamics *dynamics_create(struct crowd *crowd)
{
    struct dynamics *dynamics = malloc(sizeof *dynamics);
    if (dynamics)
        *dynamics = (struct dynamics){.world = crowd->world, .crowd = crowd};
    return dynamics;
}

void dynamics_destroy(struct dynamics *dynamics)
{
    if (!dynamics)
        return;
    for (uint32_t i = 0; i < dynamics->awake_count; i++)
        rigid_destroy(dynamics->awake[i]);
    solver_close(&dynamics->solver);
    free(dynamics->waiting);
    free(dynamics);
}

bool dynamics_can_move(const struct world *world, const struct object *object)
{
    return object_has_flag(object, LLUDP_OBJECT_PHYSICAL) && !object->wearer &&
           !(world->settings.flags & SETTING_SKIP_PHYSICS) &&
           object->prim_count <= DYNAMICS_MAX_PRIMS && !object_is_held(object);
}

bool dynamics_are_busy(const struct dynamics *dynamics)
{
    return dynamics->awake_count > 0 || dynamics->waiting_count > 0;
}

static struct object *find_object(const struct world *world, uint32_t root_local_id)
{
    const struct prim *root = world_find_prim(world, root_local_id);
    return root && prim_is_root(root) ? root->object : NULL;
}

static struct rigid *find_awake(const struct dynamics *dynamics, const struct object *object)
{
    if (!object_has_flag(object, LLUDP_OBJECT_PHYSICAL))
        return NULL;
    const uint32_t root_local_id = object_root(object)->local_id;
    for (uint32_t i = 0; i < dynamics->awake_count; i++) {
        if (dynamics->awake[i]->root_local_id == root_local_id)
            return dynamics->awake[i];
    }
    return NULL;
}

static void add_waiting(struct dynamics *dynamics, struct sleeper sleeper)
{
    uint32_t place = 0, end = dynamics->waiting_count;
    while (place < end) {
        const uint32_t middle = (place + end) / 2;
        if (dynamics->waiting[middle].root_local_id == sleeper.root_local_id) {
            if (sleeper.barred_steps > 0)
                dynamics->waiting[middle] = sleeper;
            return;
        }
        if (dynamics->waiting[middle].root_local_id < sleeper.root_local_id)
            place = middle + 1;
        else
            end = middle;
    }
    struct sleeper *all = array_extend(dynamics->waiting, dynamics->waiting_count, sizeof *all);
    if (!all)
        return;
    memmove(&all[place + 1], &all[place], (dynamics->waiting_count++ - place) * sizeof *all);
    all[place] = sleeper;
    dynamics->waiting = all;
}

struct waking {
    struct dynamics *dynamics;
    const struct rigid *cause; /* NULL for something from outside */
};

static bool wake_prim(struct prim *prim, void *context)
{
    const struct waking *waking = context;
    struct dynamics *dynamics = waking->dynamics;
    if (dynamics->waiting_count == DYNAMICS_MAX_WAITING)
        return false;
    if (!dynamics_can_move(dynamics->world, prim->object))
        return true;
    struct rigid *rigid = find_awake(dynamics, prim->object);
    if (!rigid)
        add_waiting(
            dynamics,
            (struct sleeper){.root_local_id = object_root(prim->object)->local_id,
                             .contact_steps = waking->cause ? waking->cause->contact_steps : 0});
    else if (rigid != waking->cause)
        rigid->still_steps = 0;
    return true;
}

/* A reserved object is on its way in or out, and waits to see which. */
static enum rigid_making admit(struct dynamics *dynamics, struct object *object,
                               struct rigid **rigid)
{
    if (!object || !dynamics_can_move(dynamics->world, object))
        return RIGID_IMPOSSIBLE;
    *rigid = find_awake(dynamics, object);
    if (*rigid)
        return RIGID_MADE;
    if (object->is_reserved || dynamics->awake_count == DYNAMICS_MAX_AWAKE ||
        dynamics->awake_prim_count + object->prim_count > DYNAMICS_MAX_AWAKE_PRIMS)
        return RIGID_AWAITED;
    if (!dynamics->solver.world && !solver_open(&dynamics->solver))
        return RIGID_IMPOSSIBLE;
    const enum rigid_making making =
        rigid_create(&dynamics->solver, dynamics->world, object, rigid);
    if (making == RIGID_MADE) {
        dynamics->awake[dynamics->awake_count++] = *rigid;
        dynamics->awake_prim_count += (*rigid)->part_count;
    }
    return making;
}

static void set_going(struct rigid *rigid, const struct sleeper *sleeper)
{
    const struct impetus *impetus = &sleeper->impetus;
    rigid->contact_steps = sleeper->contact_steps;
    if (sleeper->barred_steps == 0)
        return;
    rigid_set_velocity(rigid, to_glm(impetus->velocity));
    rigid_set_spin(rigid, to_glm(impetus->spin_rad_per_s));
    memcpy(rigid->barred_edges, impetus->edges, sizeof rigid->barred_edges);
    rigid->barred_steps = sleeper->barred_steps;
    if (!impetus->is_gripped || rigid_is_gripped(rigid))
        return;
    rigid->grip = (struct grip){.target = rigid_pose(rigid), .steps_left = LAUNCHED_GRIP_STEPS};
    rigid->grip.target.position =
        glms_vec3_add(rigid->grip.target.position, to_glm(impetus->grip_offset));
}

static void admit_waiting(struct dynamics *dynamics)
{
    const uint32_t most = MIN(dynamics->awake_count + ADMISSIONS_PER_STEP, DYNAMICS_MAX_AWAKE);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < dynamics->waiting_count; i++) {
        const struct sleeper sleeper = dynamics->waiting[i];
        struct rigid *rigid;
        const enum rigid_making making =
            dynamics->awake_count < most
                ? admit(dynamics, find_object(dynamics->world, sleeper.root_local_id), &rigid)
                : RIGID_AWAITED;
        if (making == RIGID_MADE)
            set_going(rigid, &sleeper);
        else if (making == RIGID_AWAITED)
            dynamics->waiting[kept++] = sleeper;
    }
    dynamics->waiting_count = kept;
    if (kept == 0) {
        free(dynamics->waiting);
        dynamics->waiting = NULL;
    }
}

static void take_push(struct dynamics *dynamics, struct push push)
{
    struct rigid *rigid;
    if (admit(dynamics, find_object(dynamics->world, push.root_local_id), &rigid) != RIGID_MADE)
        return;
    const vec3s way = glms_vec3_normalize(push.velocity), velocity = rigid_velocity(rigid);
    const float lack = glms_vec3_dot(glms_vec3_sub(push.velocity, velocity), way);
    const float gain = glm_clamp(lack, 0, PUSH_KG_M_PER_S / rigid->mass_kg);
    rigid_set_velocity(rigid, glms_vec3_muladds(way, gain, velocity));
    rigid->still_steps = rigid->contact_steps = 0;
}

void dynamics_wake(struct dynamics *dynamics, lludp_time_ms now)
{
    const struct disturbances taken = dynamics->world->disturbances;
    dynamics->world->disturbances.place_count = dynamics->world->disturbances.push_count = 0;
    struct waking waking = {dynamics, NULL};
    for (uint32_t i = 0; i < taken.place_count; i++) {
        space_visit(dynamics->world, bounds_widen(taken.places[i], NEIGHBOURHOOD_M), wake_prim,
                    &waking);
        crowd_wake(dynamics->crowd, taken.places[i], now);
    }
    for (uint32_t i = 0; i < taken.push_count; i++)
        take_push(dynamics, taken.pushes[i]);
}

/* The last body takes this one's place. */
static void remove_body(struct dynamics *dynamics, uint32_t index)
{
    struct rigid *rigid = dynamics->awake[index];
    dynamics->awake_prim_count -= rigid->part_count;
    dynamics->awake[index] = dynamics->awake[--dynamics->awake_count];
    rigid_destroy(rigid);
}

/* `object` is NULL if it is gone. */
static void put_to_rest(struct dynamics *dynamics, uint32_t index, struct object *object,
                        struct object_moves *moves)
{
    struct rigid *rigid = dynamics->awake[index];
    if (object && rigid->has_moved)
        moves->at[moves->count++] = (struct object_move){.object = object, .has_stopped = true};
    remove_body(dynamics, index);
}

/* Each is woken again at the next step, if it can still move. */
static void stop_changed(struct dynamics *dynamics, struct object_moves *moves)
{
    for (uint32_t i = dynamics->awake_count; i-- > 0;) {
        struct rigid *rigid = dynamics->awake[i];
        struct object *object = find_object(dynamics->world, rigid->root_local_id);
        rigid->object = object;
        if (object && !object->is_reserved && dynamics_can_move(dynamics->world, object) &&
            rigid_edition_of(object) == rigid->edition)
            continue;
        if (object)
            add_waiting(dynamics, (struct sleeper){.root_local_id = rigid->root_local_id});
        put_to_rest(dynamics, i, object, moves);
    }
}

/* All that it can reach in one step. */
static struct bounds reach_of(const struct rigid *rigid)
{
    const struct bounds now = rigid_bounds(rigid);
    const vec3s travel = glms_vec3_scale(rigid_velocity(rigid), STEP_S);
    const struct bounds then = {glms_vec3_add(now.min, travel), glms_vec3_add(now.max, travel)};
    const float turn_m = fminf(glms_vec3_norm(rigid_spin(rigid)) * STEP_S, 1) * rigid->radius_m;
    const float fall_m = fabsf(rigid->gravity_m_per_s2) * STEP_S * STEP_S;
    return bounds_widen(bounds_join(now, then), NEIGHBOURHOOD_M + turn_m + fall_m);
}

static void wake_neighbours(struct dynamics *dynamics)
{
    for (uint32_t i = 0; i < dynamics->awake_count; i++) {
        struct waking waking = {dynamics, dynamics->awake[i]};
        if (rigid_speed(waking.cause) > STILL_M_PER_S)
            space_visit(dynamics->world, reach_of(waking.cause), wake_prim, &waking);
    }
}

static bool stands_still(const struct prim *prim, void *context)
{
    return !find_awake(context, prim->object);
}

static void advance(struct dynamics *dynamics, unsigned slices)
{
    const struct space_filter still_prims = {.accepts = stands_still, .context = dynamics};
    for (uint32_t i = 0; i < dynamics->awake_count; i++) {
        struct rigid *rigid = dynamics->awake[i];
        rigid->grip.steps_left -= rigid_is_gripped(rigid);
        rigid->is_supported = rigid->is_touched = false;
        rigid->at_edge = (struct impetus){0};
        rigid->barred_steps -= rigid->barred_steps > 0;
        scenery_gather(&rigid->scenery, dynamics->crowd, reach_of(rigid),
                       mechanics_meets_prims(dynamics->world, rigid) ? &still_prims : NULL);
        rigid->work = rigid->scenery.count;
    }
    for (unsigned slice = 0; slice < slices; slice++)
        mechanics_advance(&dynamics->solver, dynamics->world, dynamics->awake,
                          dynamics->awake_count, &still_prims);
}

/* Whether the object has a new pose. */
static bool follow_body(struct rigid *rigid, const struct world *world)
{
    const struct pose pose = rigid_pose(rigid), before = object_pose(rigid->object);
    const versors turn = glms_quat_mul(pose.rotation, glms_quat_conjugate(before.rotation));
    const float moved_m = glms_vec3_distance(pose.position, before.position) +
                          2 * glms_quat_imaglen(turn) * rigid->radius_m;
    if (!world_contains(world, from_glm(pose.position)) || !isfinite(moved_m) ||
        (!rigid->has_moved && moved_m < LEAST_MOVE_M))
        return false;
    rigid->has_moved = true;
    prim_set_pose(object_root(rigid->object), pose);
    return true;
}

static bool has_come_to_rest(struct rigid *rigid)
{
    if (rigid_is_gripped(rigid) || rigid->scenery.is_awaited) {
        rigid->still_steps = rigid->contact_steps = 0;
        return false;
    }
    const bool is_still = rigid_speed(rigid) <= STILL_M_PER_S &&
                          (rigid->is_supported || rigid->gravity_m_per_s2 == 0);
    rigid->still_steps = is_still ? rigid->still_steps + 1 : 0;
    rigid->contact_steps += rigid->is_touched;
    return rigid->still_steps >= STILL_STEPS ||
           (rigid->is_touched && rigid->contact_steps >= MOST_RESTLESS_STEPS);
}

void dynamics_step(struct dynamics *dynamics, unsigned slices, struct object_moves *moves)
{
    moves->count = 0;
    stop_changed(dynamics, moves);
    /* Saving those that were stopped counts as an edit, so they must not be admitted before it. */
    const bool may_admit = moves->count == 0;
    wake_neighbours(dynamics);
    if (may_admit)
        admit_waiting(dynamics);
    if (dynamics->awake_count > 0)
        advance(dynamics, slices);
    for (uint32_t i = dynamics->awake_count; i-- > 0;) {
        struct rigid *rigid = dynamics->awake[i];
        const bool has_moved = follow_body(rigid, dynamics->world);
        const bool rests = has_come_to_rest(rigid);
        scenery_clear(&rigid->scenery);
        if (rests)
            put_to_rest(dynamics, i, rigid->object, moves);
        else if (has_moved)
            moves->at[moves->count++] = (struct object_move){rigid->object, false, rigid->at_edge};
    }
    if (dynamics->awake_count == 0)
        solver_close(&dynamics->solver);
}

void dynamics_stop(struct dynamics *dynamics, struct object_moves *moves)
{
    moves->count = 0;
    for (uint32_t i = dynamics->awake_count; i-- > 0;)
        put_to_rest(dynamics, i, find_object(dynamics->world, dynamics->awake[i]->root_local_id),
                    moves);
}

void dynamics_let_go(struct dynamics *dynamics, const struct object *object)
{
    for (uint32_t i = dynamics->awake_count; i-- > 0;) {
        if (dynamics->awake[i]->root_local_id == object_root(object)->local_id)
            remove_body(dynamics, i);
    }
    if (dynamics->awake_count == 0)
        solver_close(&dynamics->solver);
}

void dynamics_launch(struct dynamics *dynamics, const struct object *object,
                     const struct impetus *impetus, unsigned barred_ms)
{
    if (dynamics->waiting_count < DYNAMICS_MAX_WAITING)
        add_waiting(dynamics, (struct sleeper){.root_local_id = object_root(object)->local_id,
                                               .barred_steps = barred_ms / DYNAMICS_STEP_MS + 1,
                                               .impetus = *impetus});
}

uint32_t dynamics_edition_of(const struct object *object)
{
    return rigid_edition_of(object);
}

void dynamics_keep_going(struct dynamics *dynamics, const struct object *object, uint32_t edition)
{
    struct rigid *rigid = find_awake(dynamics, object);
    if (rigid && rigid->edition == edition)
        rigid->edition = rigid_edition_of(object);
}

void dynamics_charge(struct dynamics *dynamics, float step_ms)
{
    uint32_t work = 0;
    for (uint32_t i = 0; i < dynamics->awake_count; i++)
        work += dynamics->awake[i]->work;
    for (uint32_t i = 0; i < dynamics->awake_count && work > 0; i++) {
        const struct rigid *rigid = dynamics->awake[i];
        rigid->object->collider_ms += step_ms * (float)rigid->work / (float)work;
    }
}

bool dynamics_motion(const struct dynamics *dynamics, const struct object *object,
                     lludp_motion *motion)
{
    const struct rigid *rigid = find_awake(dynamics, object);
    if (!rigid || !rigid->has_moved)
        return false;
    *motion = rigid_motion(rigid);
    motion->position = object_root(object)->position;
    motion->rotation = object_root(object)->rotation;
    return true;
}

bool dynamics_grip(struct dynamics *dynamics, struct object *object, lludp_uuid holder_id,
                   const vec3s *position, const versors *rotation, struct error *error)
{
    struct rigid *rigid;
    const enum rigid_making making = admit(dynamics, object, &rigid);
    if (making == RIGID_AWAITED)
        return error_set_kind(error, ERROR_BUSY, "too many things are moving; try again");
    if (making == RIGID_IMPOSSIBLE)
        return error_set_kind(error, ERROR_REFUSED, "it is too large to be physical");
    struct grip *grip = &rigid->grip;
    if (!rigid_is_gripped(rigid) || !lludp_uuid_equal(grip->holder_id, holder_id)) {
        if (rigid_is_gripped(rigid) && !lludp_uuid_is_null(grip->holder_id))
            return error_set_kind(error, ERROR_REFUSED, "someone else is holding it");
        dynamics_release(dynamics, holder_id);
        *grip = (struct grip){.holder_id = holder_id, .target = rigid_pose(rigid)};
    }
    grip->steps_left = DYNAMICS_GRIP_LAPSE_S * STEPS_PER_S;
    grip->turns |= rotation != NULL;
    if (position)
        grip->target.position = *position;
    if (rotation)
        grip->target.rotation = *rotation;
    return true;
}

void dynamics_release(struct dynamics *dynamics, lludp_uuid holder_id)
{
    for (uint32_t i = 0; i < dynamics->awake_count; i++) {
        if (lludp_uuid_equal(dynamics->awake[i]->grip.holder_id, holder_id))
            dynamics->awake[i]->grip.steps_left = 0;
    }
}
