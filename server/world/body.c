/* A step has two halves. `travel` carries the body along and resolves what it runs into;
 * `choose_motion` then sets the velocity and gait that the controls ask for from there.
 *
 * The body keeps driving into a wall that it touches, and so stays against it, but its velocity is
 * the part that leads along the wall. If there is none it is at rest, until it is woken. */
#include "world/body.h"

#include <cglm/struct/vec4.h>

#include "world/checks.h"
#include "world/clearance.h"
#include "world/geometry.h"
#include "world/travel.h"

enum {
    DIRECTIONS = (CONTROL_DOWN << 1) - 1,
    HEEDED_CONTROLS = DIRECTIONS | DIRECTIONS << CONTROL_NUDGE_SHIFT | CONTROL_FLY | CONTROL_STOP |
                      CONTROL_FINISH_ANIMATION | CONTROL_TURN_LEFT | CONTROL_TURN_RIGHT,
    LONGEST_STEP_MS = 200,
    SHORTEST_NUDGE_MS = 100, /* a tap's press and release can arrive together */
    PRE_JUMP_MS = 200,
    LAND_MS = 400,
    HARD_LAND_MS = 1000,
};

static const float GRAVITY_M_PER_S2 = 9.8F;
static const float JUMP_SPEED_M_PER_S = 6;
static const float LAND_SPEED_M_PER_S = 4; /* a slower touch-down needs no animation */
static const float HARD_LAND_SPEED_M_PER_S = 12;
static const float NUDGE_PACE = 0.5F;
/* A smaller share of the speed does not slide along a wall. */
static const float LEAST_SLIDE = 0.15F;
/* Nor does a smaller share press against the region's edge: one who walks along a border stays on
 * one side of it. */
static const float LEAST_PRESS = 0.1F;
static const float SEAT_SHIFT_M = 0.05F; /* of the floor, which makes one who sits on it get up */
/* Slopes are averaged over this much of the way ahead, so that small bumps cause no updates. */
static const float LOOK_AHEAD_S = 0.3F;

static float ground_height(const struct world *world, float x, float y)
{
    return terrain_height_at(&world->terrain, x, y);
}

static float far_edge(const struct world *world)
{
    return (float)world->size_m - BODY_EDGE_MARGIN_M;
}

static lludp_vec3 nearest_place(const struct world *world, lludp_vec3 position, float height_m)
{
    return from_glm(clearance_in_region(world, to_glm(position), height_m));
}

lludp_vec3 body_nearest_place(const struct world *world, lludp_vec3 position)
{
    return nearest_place(world, position, BODY_HEIGHT_M);
}

lludp_vec3 body_level_direction(lludp_vec3 direction)
{
    float length = hypotf(direction.x, direction.y);
    if (!isnormal(length))
        return (lludp_vec3){1, 0, 0};
    return (lludp_vec3){direction.x / length, direction.y / length, 0};
}

static lludp_vec3 rotate(lludp_quat rotation, vec3s vector)
{
    return from_glm(glms_quat_rotatev(rotation_to_glm(rotation), vector));
}

lludp_vec3 body_facing(const struct body *body)
{
    return body_level_direction(rotate(body->motion.rotation, GLMS_XUP));
}

/* Leaves `unit` alone if the rotation has no direction. */
static void normalise(lludp_quat rotation, lludp_quat *unit)
{
    vec4s parts = {{rotation.x, rotation.y, rotation.z, rotation.w}};
    float length_squared = glms_vec4_norm2(parts);
    if (!isnormal(length_squared))
        return;
    parts = glms_vec4_divs(parts, sqrtf(length_squared));
    *unit = (lludp_quat){parts.x, parts.y, parts.z, parts.w};
}

static vec3s ground_normal(const struct world *world, lludp_vec3 at)
{
    float rise_x =
        ground_height(world, at.x + 0.5F, at.y) - ground_height(world, at.x - 0.5F, at.y);
    float rise_y =
        ground_height(world, at.x, at.y + 0.5F) - ground_height(world, at.x, at.y - 0.5F);
    return glms_vec3_normalize((vec3s){{-rise_x, -rise_y, 1}});
}

static lludp_vec4 floor_plane(const struct body *body, const struct world *world)
{
    lludp_vec3 centre = body->motion.position;
    vec3s normal =
        body->contact.is_on_ground ? ground_normal(world, centre) : body->contact.floor_normal;
    vec3s feet = {{centre.x, centre.y, centre.z - body->height_m / 2}};
    return (lludp_vec4){normal.x, normal.y, normal.z, glms_vec3_dot(normal, feet)};
}

static void begin_gait(struct body *body, enum gait gait, unsigned duration_ms)
{
    body->gait = gait;
    body->gait_ends_ms = duration_ms ? body->advanced_ms + duration_ms : 0;
}

static void touch_down(struct body *body)
{
    float speed = -body->motion.velocity.z;
    body->footing = FOOTING_GROUND;
    if (speed > HARD_LAND_SPEED_M_PER_S)
        begin_gait(body, GAIT_HARD_LAND, HARD_LAND_MS);
    else if (speed > LAND_SPEED_M_PER_S)
        begin_gait(body, GAIT_LAND, LAND_MS);
}

static void leave_ground(struct body *body, enum gait gait, float climb_m_per_s)
{
    body->footing = FOOTING_AIR;
    body->motion.velocity.z = climb_m_per_s;
    begin_gait(body, gait, 0);
}

static void take_step(struct body *body, struct world *world, float seconds)
{
    const enum travel_outcome outcome = travel(body, world, seconds);
    if (outcome == TRAVEL_LOST_FLOOR)
        leave_ground(body, GAIT_FALL, fminf(body->motion.velocity.z, 0));
    else if (outcome == TRAVEL_LANDED)
        touch_down(body);
}

/* What the controls ask for. */
struct wish {
    vec3s direction; /* forward, left and up, each from -1 to 1 */
    float pace;      /* 1 is full speed */
};

static float axis(uint32_t flags, uint32_t positive, uint32_t negative)
{
    return (float)(((flags & positive) != 0) - ((flags & negative) != 0));
}

static struct wish wish_of(const struct body *body)
{
    uint32_t held = body->controls.flags & DIRECTIONS;
    uint32_t flags = body->controls.flags & CONTROL_STOP ? 0 : held | body->nudges;
    vec3s direction = {{axis(flags, CONTROL_FORWARD, CONTROL_BACK),
                        axis(flags, CONTROL_LEFT, CONTROL_RIGHT),
                        axis(flags, CONTROL_UP, CONTROL_DOWN)}};
    return (struct wish){direction, held ? 1 : NUDGE_PACE};
}

static bool goes_along(struct wish wish)
{
    return wish.direction.x != 0 || wish.direction.y != 0;
}

/* Stops one part of a velocity, and gives what counts as a press. */
static float stop_at_edge(float *part, float speed)
{
    const float press = fabsf(*part) > LEAST_PRESS * speed ? *part : 0;
    *part = 0;
    return press;
}

/* At an edge the body slides along it, so that viewers do not carry it outside. */
static lludp_vec3 velocity_along(struct body *body, const struct world *world, struct wish wish,
                                 float speed)
{
    if (!goes_along(wish))
        return (lludp_vec3){0};
    vec3s level = {{wish.direction.x, wish.direction.y, 0}};
    lludp_vec3 velocity =
        rotate(body->motion.rotation, glms_vec3_scale_as(level, speed * wish.pace));
    lludp_vec3 at = body->motion.position;
    if (velocity.x < 0 ? at.x <= BODY_EDGE_MARGIN_M : at.x >= far_edge(world))
        body->edge_press.east_m_per_s = stop_at_edge(&velocity.x, speed * wish.pace);
    if (velocity.y < 0 ? at.y <= BODY_EDGE_MARGIN_M : at.y >= far_edge(world))
        body->edge_press.north_m_per_s = stop_at_edge(&velocity.y, speed * wish.pace);
    /* Walking straight at an edge leaves a sideways rounding error, which would never rest. */
    if (hypotf(velocity.x, velocity.y) < BODY_TOUCHING_M)
        velocity.x = velocity.y = 0;
    return velocity;
}

/* What is left of the drive against the walls that the body touches. */
static lludp_vec3 deflected(const struct body *body, lludp_vec3 drive)
{
    if (body->contact.is_stuck)
        return (lludp_vec3){0};
    if (body->contact.walls.count == 0)
        return drive;
    const vec3s velocity = walls_deflect(&body->contact.walls, to_glm(drive));
    const bool slides = glms_vec3_norm(velocity) >= LEAST_SLIDE * glms_vec3_norm(to_glm(drive));
    return slides ? from_glm(velocity) : (lludp_vec3){0};
}

/* How fast the floor rises under a body that keeps this velocity. */
static float floor_climb(const struct body *body, const struct world *world, lludp_vec3 velocity)
{
    const lludp_vec3 at = body->motion.position;
    const vec3s normal = body->contact.floor_normal;
    if (!body->contact.is_on_ground)
        return -(normal.x * velocity.x + normal.y * velocity.y) / normal.z;
    float ahead =
        ground_height(world, at.x + velocity.x * LOOK_AHEAD_S, at.y + velocity.y * LOOK_AHEAD_S);
    return (ahead - ground_height(world, at.x, at.y)) / LOOK_AHEAD_S;
}

static float speed_on_foot(const struct body *body)
{
    return body->controls.run ? BODY_RUN_SPEED_M_PER_S : BODY_WALK_SPEED_M_PER_S;
}

static enum gait gait_on_ground(const struct body *body, struct wish wish)
{
    if (wish.direction.z < 0)
        return goes_along(wish) ? GAIT_CROUCH_WALK : GAIT_CROUCH;
    if (goes_along(wish))
        return body->controls.run ? GAIT_RUN : GAIT_WALK;
    if (body->controls.flags & CONTROL_TURN_LEFT)
        return GAIT_TURN_LEFT;
    return body->controls.flags & CONTROL_TURN_RIGHT ? GAIT_TURN_RIGHT : GAIT_STAND;
}

static void move_on_ground(struct body *body, const struct world *world, struct wish wish)
{
    float speed = wish.direction.z < 0 ? BODY_CROUCH_SPEED_M_PER_S : speed_on_foot(body);
    lludp_vec3 drive = velocity_along(body, world, wish, speed);
    lludp_vec3 velocity = deflected(body, drive);
    float climb = floor_climb(body, world, velocity);
    float slowing = climb > speed ? speed / climb : 1;
    climb = number_clamp(climb, -BODY_STEEPEST_DESCENT * speed, speed);
    body->drive = (lludp_vec3){drive.x * slowing, drive.y * slowing, climb};
    body->motion.velocity = (lludp_vec3){velocity.x * slowing, velocity.y * slowing, climb};
    body->motion.collision_plane = floor_plane(body, world);

    bool gait_lasts = body->gait == GAIT_PRE_JUMP || (body->gait_ends_ms && !goes_along(wish));
    if (!gait_lasts)
        begin_gait(body, gait_on_ground(body, wish), 0);
}

static void move_in_air(struct body *body, const struct world *world, struct wish wish)
{
    float climb = body->motion.velocity.z;
    body->drive = velocity_along(body, world, wish, speed_on_foot(body));
    body->motion.velocity = deflected(body, body->drive);
    body->motion.velocity.z = climb;
    if (climb > -BODY_TERMINAL_SPEED_M_PER_S)
        body->motion.acceleration.z = -GRAVITY_M_PER_S2;
    if (climb < -HARD_LAND_SPEED_M_PER_S)
        body->gait = GAIT_FALL;
}

static enum gait gait_in_flight(struct wish wish)
{
    if (goes_along(wish))
        return wish.pace < 1 ? GAIT_FLY_SLOWLY : GAIT_FLY;
    if (wish.direction.z > 0)
        return GAIT_HOVER_UP;
    return wish.direction.z < 0 ? GAIT_HOVER_DOWN : GAIT_HOVER;
}

static void move_in_flight(struct body *body, const struct world *world, struct wish wish)
{
    lludp_vec3 drive = velocity_along(body, world, wish, BODY_FLY_SPEED_M_PER_S);
    drive.z += wish.direction.z * wish.pace * BODY_FLY_SPEED_M_PER_S;
    if (body->contact.has_floor) {
        drive.z = fmaxf(drive.z, fminf(floor_climb(body, world, drive), BODY_FLY_SPEED_M_PER_S));
        body->motion.collision_plane = floor_plane(body, world);
    } else if (body->motion.position.z >= BODY_CEILING_M) {
        drive.z = fminf(drive.z, 0);
    }
    body->drive = drive;
    body->motion.velocity = deflected(body, drive);
    begin_gait(body, gait_in_flight(wish), 0);
}

static void stand_or_fall(struct body *body, struct world *world)
{
    body->footing = FOOTING_GROUND;
    if (!travel_settle(body, world, true))
        leave_ground(body, GAIT_FALL, 0);
}

/* After a change to the body's size, or to what is around it. */
static void settle(struct body *body, struct world *world)
{
    if (body->footing == FOOTING_GROUND)
        stand_or_fall(body, world);
    else if (body->footing != FOOTING_SEAT)
        travel_settle(body, world, false);
}

static void choose_footing(struct body *body, struct world *world)
{
    if (body->controls.flags & CONTROL_FLY && !(world->settings.flags & SETTING_BLOCK_FLY)) {
        body->footing = FOOTING_FLIGHT;
    } else if (body->footing == FOOTING_FLIGHT) {
        stand_or_fall(body, world);
    } else if (body->gait_ends_ms && body->gait_ends_ms <= body->advanced_ms) {
        body->gait_ends_ms = 0;
        if (body->gait == GAIT_PRE_JUMP)
            leave_ground(body, GAIT_JUMP, JUMP_SPEED_M_PER_S);
    }
}

static uint32_t nudges_in(uint32_t flags)
{
    return flags >> CONTROL_NUDGE_SHIFT & DIRECTIONS;
}

/* Turns the body's controls to the target, so that it still faces that way afterwards. */
static void follow_course(struct body *body, struct wish *wish)
{
    const bool is_flying = body->footing == FOOTING_FLIGHT;
    const lludp_vec3 at = body->motion.position;
    if (body->controls.flags & (DIRECTIONS | CONTROL_STOP) || body->nudges)
        body->course.is_set = false;
    course_review(&body->course, at, is_flying, body->advanced_ms);
    if (!body->course.is_set)
        return;
    const lludp_vec3 way = course_steer(&body->course, at, is_flying, &body->controls.rotation);
    *wish = (struct wish){{{way.x, way.y, way.z}}, 1};
}

static void choose_motion(struct body *body, struct world *world)
{
    static void (*const MOVES[])(struct body *, const struct world *, struct wish) = {
        [FOOTING_GROUND] = move_on_ground,
        [FOOTING_AIR] = move_in_air,
        [FOOTING_FLIGHT] = move_in_flight,
    };
    body->motion.agent_state = body->controls.state;
    if (body->footing == FOOTING_SEAT)
        return;
    if (body->advanced_ms >= body->nudges_end_ms)
        body->nudges = nudges_in(body->controls.flags);
    choose_footing(body, world);
    struct wish wish = wish_of(body);
    if (body->course.is_set)
        follow_course(body, &wish);

    lludp_quat rotation = body->controls.rotation;
    if (body->footing != FOOTING_FLIGHT)
        rotation.x = rotation.y = 0; /* leaves the heading */
    normalise(rotation, &body->motion.rotation);
    body->motion.acceleration = (lludp_vec3){0};
    body->motion.collision_plane = (lludp_vec4){0};
    body->edge_press = (struct edge_press){0};
    MOVES[body->footing](body, world, wish);
}

static lludp_quat turn_towards(lludp_vec3 look_at)
{
    lludp_vec3 facing = body_level_direction(look_at);
    float heading = atan2f(facing.y, facing.x);
    return (lludp_quat){0, 0, sinf(heading / 2), cosf(heading / 2)};
}

void body_place(struct body *body, struct world *world, lludp_vec3 position, lludp_vec3 look_at,
                lludp_time_ms now)
{
    *body = (struct body){
        .motion.position = body_nearest_place(world, position),
        .advanced_ms = now,
        .height_m = BODY_HEIGHT_M,
        .controls.rotation = turn_towards(look_at),
    };
    stand_or_fall(body, world);
    choose_motion(body, world);
}

struct momentum body_momentum(const struct body *body)
{
    return (struct momentum){body->motion.position, body->motion.velocity.z,
                             body->footing == FOOTING_AIR, body->controls};
}

struct momentum body_momentum_at(const struct body *body, lludp_vec3 position, lludp_vec3 look_at)
{
    position.z += (body->height_m - BODY_HEIGHT_M) / 2;
    const uint32_t flags = body->footing == FOOTING_FLIGHT ? CONTROL_FLY : 0;
    return (struct momentum){
        .position = position,
        .controls = {.flags = flags, .rotation = turn_towards(look_at), .run = body->controls.run}};
}

void body_resume(struct body *body, struct world *world, const struct momentum *momentum,
                 lludp_time_ms now)
{
    struct controls controls = momentum->controls;
    controls.flags &= HEEDED_CONTROLS;
    controls.rotation = body->controls.rotation;
    normalise(momentum->controls.rotation, &controls.rotation);
    *body = (struct body){
        .motion.position = nearest_place(world, momentum->position, body->height_m),
        .advanced_ms = now,
        .height_m = body->height_m,
        .controls = controls,
        .footing = controls.flags & CONTROL_FLY ? FOOTING_FLIGHT : FOOTING_GROUND,
    };
    if (momentum->is_in_air) {
        const float climb =
            number_clamp(momentum->climb_m_per_s, -BODY_TERMINAL_SPEED_M_PER_S, JUMP_SPEED_M_PER_S);
        leave_ground(body, climb > 0 ? GAIT_JUMP : GAIT_FALL, climb);
    }
    settle(body, world);
    choose_motion(body, world);
}

void body_sit(struct body *body, lludp_vec3 position, lludp_quat rotation, enum gait gait,
              lludp_time_ms now)
{
    body->motion = (lludp_motion){
        .position = position, .rotation = rotation, .agent_state = body->controls.state};
    body->advanced_ms = now;
    body->footing = FOOTING_SEAT;
    body->edge_press = (struct edge_press){0};
    body->course.is_set = false;
    begin_gait(body, gait, 0);
}

void body_stand_up(struct body *body, struct world *world, lludp_vec3 position, lludp_time_ms now)
{
    body->motion.position = nearest_place(world, position, body->height_m);
    body->controls.rotation = body->motion.rotation;
    body->advanced_ms = now;
    stand_or_fall(body, world);
    choose_motion(body, world);
}

bool body_is_at_rest(const struct body *body)
{
    if (body->footing == FOOTING_SEAT)
        return true;
    lludp_vec3 velocity = body->motion.velocity;
    return velocity.x == 0 && velocity.y == 0 && velocity.z == 0 && body->footing != FOOTING_AIR &&
           !body->gait_ends_ms && !body->course.is_set && !body->contact.is_awaited &&
           body->nudges == nudges_in(body->controls.flags);
}

void body_advance(struct body *body, struct world *world, lludp_time_ms now)
{
    while (body->advanced_ms < now && !body_is_at_rest(body)) {
        lludp_time_ms step_ms = now - body->advanced_ms;
        if (step_ms > LONGEST_STEP_MS)
            step_ms = LONGEST_STEP_MS;
        body->advanced_ms += step_ms;
        take_step(body, world, (float)step_ms / 1000);
        choose_motion(body, world);
    }
    if (body->advanced_ms < now)
        body->advanced_ms = now;
}

void body_pilot(struct body *body, struct world *world, lludp_vec3 target, lludp_time_ms now)
{
    body_advance(body, world, now);
    body->contact.is_stuck = false;
    body->course =
        course_to(nearest_place(world, target, body->height_m), body->motion.position, now);
    choose_motion(body, world);
}

bool body_resize(struct body *body, struct world *world, float height_m, lludp_time_ms now)
{
    height_m =
        height_m > 0 ? number_clamp(height_m, BODY_MIN_HEIGHT_M, BODY_MAX_HEIGHT_M) : BODY_HEIGHT_M;
    if (height_m == body->height_m)
        return false;
    body_advance(body, world, now);
    if (body->gait != GAIT_SIT)
        body->motion.position.z += (height_m - body->height_m) / 2;
    body->height_m = height_m;
    settle(body, world);
    choose_motion(body, world);
    return true;
}

void body_wake(struct body *body, struct world *world, lludp_time_ms now)
{
    if (body_is_at_rest(body))
        body->advanced_ms = now;
    settle(body, world);
    choose_motion(body, world);
}

bool body_has_kept_its_floor(const struct body *body, struct world *world)
{
    struct body standing = *body;
    standing.footing = FOOTING_GROUND;
    return travel_settle(&standing, world, true) &&
           glms_vec3_distance(to_glm(standing.motion.position), to_glm(body->motion.position)) <
               SEAT_SHIFT_M;
}

static bool controls_equal(const struct controls *a, const struct controls *b)
{
    return a->flags == b->flags && a->state == b->state && a->run == b->run &&
           rotations_are_equal(a->rotation, b->rotation);
}

static void heed_presses(struct body *body, uint32_t pressed)
{
    if (nudges_in(pressed)) {
        body->nudges = nudges_in(body->controls.flags);
        body->nudges_end_ms = body->advanced_ms + SHORTEST_NUDGE_MS;
    }
    if (pressed & CONTROL_FINISH_ANIMATION && body->gait_ends_ms)
        body->gait_ends_ms = body->advanced_ms;
    else if (pressed & CONTROL_UP && body->footing == FOOTING_GROUND && body->gait != GAIT_PRE_JUMP)
        begin_gait(body, GAIT_PRE_JUMP, PRE_JUMP_MS);
}

bool body_steer(struct body *body, struct world *world, const struct controls *controls,
                lludp_time_ms now)
{
    struct controls heeded = *controls;
    heeded.flags &= HEEDED_CONTROLS;
    heeded.rotation = body->controls.rotation;
    normalise(controls->rotation, &heeded.rotation);
    if (controls_equal(&heeded, &body->controls))
        return false;

    body_advance(body, world, now);
    uint32_t pressed = heeded.flags & ~body->controls.flags;
    body->controls = heeded;
    body->contact.is_stuck = false;
    heed_presses(body, pressed);
    choose_motion(body, world);
    return true;
}
