/* On foot, a step is a level move and an upright one, so that a wall never slows a fall and pushing
 * against a steep face never climbs it. The ground is met only by the feet. */
#include "world/travel.h"

#include "world/clearance.h"
#include "world/geometry.h"

static const float STEP_DOWN_M = 0.5F;
static const float ROUNDING_M = 0.001F;

struct step {
    struct body *body;
    struct obstacles obstacles;
    vec3s from, to; /* as if there were no prims */
    vec3s at;
    struct floor floor;
    bool is_stuck;
};

static vec3s at_height(vec3s place, float height_m)
{
    return (vec3s){{place.x, place.y, height_m}};
}

/* A slide may have led over the edge. */
static void keep_inside(struct step *step)
{
    if (step->obstacles.was_touched)
        step->at = at_height(clearance_in_region(step->obstacles.world, step->at, 0), step->at.z);
}

/* False if something is in the way. */
static bool move_upright(struct step *step, float height_m)
{
    const vec3s to = at_height(step->at, height_m);
    step->at = fabsf(height_m - step->at.z) < ROUNDING_M
                   ? to
                   : obstacles_slide(&step->obstacles, step->at, to);
    keep_inside(step);
    return step->at.z == height_m;
}

static void move_level(struct step *step)
{
    step->at = obstacles_walk(&step->obstacles, step->at, at_height(step->to, step->at.z));
    keep_inside(step);
}

/* Where there is no headroom above the floor, the whole step is taken back. */
static void stand_on_floor(struct step *step)
{
    if (move_upright(step, step->floor.rest_m) || step->at.z > step->floor.rest_m)
        return;
    step->at = step->from;
    step->floor = obstacles_find_floor(&step->obstacles, step->at, BODY_TOUCHING_M);
    step->is_stuck = true;
}

static float reach_down(const struct body *body, vec3s from, vec3s to)
{
    if (body->footing != FOOTING_GROUND)
        return BODY_TOUCHING_M;
    return STEP_DOWN_M + BODY_STEEPEST_DESCENT * glms_vec3_distance(at_height(to, from.z), from);
}

static enum travel_outcome travel_on_ground(struct step *step)
{
    const float reach_m = reach_down(step->body, step->from, step->to);
    if (step->to.z > step->from.z)
        move_upright(step, step->to.z);
    move_level(step);
    step->floor =
        obstacles_find_floor(&step->obstacles, step->at, reach_m + step->at.z - step->from.z);
    if (step->from.z - step->floor.rest_m <= reach_m)
        stand_on_floor(step);
    else if (!obstacles_hold_up(&step->obstacles, step->at))
        return TRAVEL_LOST_FLOOR;
    return TRAVEL_AS_BEFORE;
}

static enum travel_outcome travel_in_air(struct step *step)
{
    float *climb = &step->body->motion.velocity.z;
    move_level(step);
    const bool is_stopped = !move_upright(step, step->to.z);
    if (is_stopped && *climb > 0)
        *climb = 0;
    step->floor = obstacles_find_floor(&step->obstacles, step->at, BODY_TOUCHING_M);
    /* One who is still rising takes the legs on through a ledge. */
    if (step->at.z <= step->floor.rest_m + (step->floor.is_prim ? ROUNDING_M : 0) &&
        (*climb <= 0 || !step->floor.is_prim)) {
        stand_on_floor(step);
        return TRAVEL_LANDED;
    }
    return is_stopped && obstacles_hold_up(&step->obstacles, step->at) ? TRAVEL_LANDED
                                                                       : TRAVEL_AS_BEFORE;
}

static enum travel_outcome travel_in_flight(struct step *step)
{
    step->at = obstacles_slide(&step->obstacles, step->from, step->to);
    keep_inside(step);
    step->floor = obstacles_find_floor(&step->obstacles, step->at, BODY_TOUCHING_M);
    if (step->at.z >= step->floor.rest_m)
        return TRAVEL_AS_BEFORE;
    if (step->floor.is_prim)
        move_upright(step, step->floor.rest_m);
    else
        stand_on_floor(step);
    return TRAVEL_AS_BEFORE;
}

static void finish(struct step *step, bool may_touch_walls)
{
    struct body *body = step->body;
    body->motion.position = from_glm(step->at);
    const bool has_floor = step->at.z <= step->floor.rest_m + BODY_TOUCHING_M;
    body->contact = (struct contact){
        .floor_normal = has_floor && step->floor.is_prim ? step->floor.normal : GLMS_ZUP,
        .is_on_ground = has_floor && !step->floor.is_prim,
        .has_floor = has_floor,
        .is_stuck = step->is_stuck,
        .is_awaited = step->obstacles.is_awaited,
    };
    if (may_touch_walls)
        body->contact.walls =
            obstacles_find_walls(&step->obstacles, step->at, body->footing != FOOTING_FLIGHT);
}

static void note_push(const struct step *step)
{
    const struct obstacles *obstacles = &step->obstacles;
    if (!obstacles->pushed)
        return;
    const vec3s way = obstacles->push_direction;
    const float speed = glms_vec3_dot(to_glm(step->body->drive), way);
    if (speed > 0)
        disturbances_add_push(&obstacles->world->disturbances,
                              (struct push){object_root(obstacles->pushed->object)->local_id,
                                            glms_vec3_scale(way, speed)});
}

/* Also lets gravity act. */
static vec3s unhindered_end(struct body *body, const struct world *world, float seconds)
{
    lludp_motion *motion = &body->motion;
    const lludp_vec3 from = motion->position, drive = body->drive;
    lludp_vec3 to = {from.x + drive.x * seconds, from.y + drive.y * seconds,
                     from.z + drive.z * seconds};
    if (body->footing == FOOTING_AIR) {
        const float climb = fmaxf(motion->velocity.z + motion->acceleration.z * seconds,
                                  -BODY_TERMINAL_SPEED_M_PER_S);
        to.z = from.z + (motion->velocity.z + climb) / 2 * seconds;
        motion->velocity.z = climb;
    }
    if (body->course.is_set)
        to = course_limit_step(&body->course, from, to, body->footing == FOOTING_FLIGHT);
    return clearance_in_region(world, to_glm(to), body->height_m);
}

enum travel_outcome travel(struct body *body, struct world *world, float seconds)
{
    static enum travel_outcome (*const WAYS[])(struct step *) = {
        [FOOTING_GROUND] = travel_on_ground,
        [FOOTING_AIR] = travel_in_air,
        [FOOTING_FLIGHT] = travel_in_flight,
    };
    const vec3s from = to_glm(body->motion.position), to = unhindered_end(body, world, seconds);
    struct step step = {
        .body = body,
        .obstacles = obstacles_near(world, body->height_m, from, to, reach_down(body, from, to)),
        .from = from,
        .to = to,
        .at = from,
    };
    const bool was_awaiting = body->contact.is_awaited;
    const enum travel_outcome outcome = WAYS[body->footing](&step);
    finish(&step, step.obstacles.was_touched || body->contact.walls.count > 0);
    note_push(&step);
    /* The shape that has come may be where the body is. */
    if (was_awaiting && !body->contact.is_awaited)
        disturbances_add(&world->disturbances, figure_bounds(step.obstacles.figure, step.at));
    return outcome;
}

bool travel_settle(struct body *body, struct world *world, bool seeks_floor)
{
    const vec3s at = clearance_among_prims(world, to_glm(body->motion.position), body->height_m);
    struct step step = {
        .body = body,
        .obstacles = obstacles_near(world, body->height_m, at, at, STEP_DOWN_M),
        .at = at,
    };
    step.floor = obstacles_find_floor(&step.obstacles, at, STEP_DOWN_M);
    const float drop_m = at.z - step.floor.rest_m;
    const bool has_floor = drop_m <= (seeks_floor ? STEP_DOWN_M : 0);
    /* Viewers are told of any change to one at rest, however small. */
    if (has_floor && fabsf(drop_m) > ROUNDING_M)
        move_upright(&step, step.floor.rest_m);
    finish(&step, true);
    return has_floor || obstacles_hold_up(&step.obstacles, step.at);
}
