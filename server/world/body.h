/* The kinematic controller that moves one avatar's body: walking, jumping, falling and flying.
 *
 * Velocity follows the controls at once, with no ramp. Viewers extrapolate, so a turn then costs
 * one update where a ramp would cost one for each of its steps. */
#pragma once

#include "world/animations.h"
#include "world/course.h"
#include "world/obstacles.h"

/* The protocol's control flags. The six nudges follow in the order of the six directions. */
enum {
    CONTROL_FORWARD = 1 << 0,
    CONTROL_BACK = 1 << 1,
    CONTROL_LEFT = 1 << 2,
    CONTROL_RIGHT = 1 << 3,
    CONTROL_UP = 1 << 4,
    CONTROL_DOWN = 1 << 5,
    CONTROL_FLY = 1 << 13,
    CONTROL_STOP = 1 << 14,
    CONTROL_FINISH_ANIMATION = 1 << 15,
    CONTROL_STAND_UP = 1 << 16,
    CONTROL_SIT_ON_GROUND = 1 << 17,
    CONTROL_NUDGE_SHIFT = 19,
    CONTROL_TURN_LEFT = 1 << 25,
    CONTROL_TURN_RIGHT = 1 << 26,
};

#define BODY_DEPTH_M 0.45F
#define BODY_WIDTH_M 0.6F
#define BODY_HEIGHT_M 1.9F /* until its viewer has measured it */
#define BODY_MIN_HEIGHT_M 0.2F
#define BODY_MAX_HEIGHT_M 4.0F
#define BODY_EDGE_MARGIN_M 0.5F /* how near the centre may come to the region's edge */
#define BODY_CEILING_M 12000.0F /* above the highest ground */
#define BODY_TOUCHING_M 0.01F
#define BODY_STEEPEST_DESCENT 2.0F /* metres down per metre along; beyond that it falls */

#define BODY_CROUCH_SPEED_M_PER_S 2.0F
#define BODY_WALK_SPEED_M_PER_S 3.2F
#define BODY_RUN_SPEED_M_PER_S 5.13F
#define BODY_FLY_SPEED_M_PER_S 16.0F
#define BODY_TERMINAL_SPEED_M_PER_S 50.0F

/* As a viewer sent them: any values will do. */
struct controls {
    uint32_t flags; /* CONTROL_... */
    lludp_quat rotation;
    uint8_t state; /* typing or editing; only passed on */
    bool run;
};

enum footing { FOOTING_GROUND, FOOTING_AIR, FOOTING_FLIGHT, FOOTING_SEAT };

/* What a body touches where it is. */
struct contact {
    struct walls walls;
    vec3s floor_normal; /* of a prim; else straight up */
    bool has_floor;
    bool is_on_ground; /* that floor is the terrain */
    bool is_stuck;     /* its last step was taken back, for lack of headroom */
    bool is_awaited;   /* a shape that is still being loaded holds it up */
};

/* The parts of its velocity that the region's edges have stopped. */
struct edge_press {
    float east_m_per_s, north_m_per_s;
};

struct body {
    lludp_motion motion; /* of its centre, as of `advanced_ms` */
    lludp_vec3 drive;    /* the velocity that it would have but for walls */
    struct contact contact;
    lludp_time_ms advanced_ms;
    float height_m;
    struct controls controls;
    struct course course;
    enum footing footing;
    enum gait gait;
    lludp_time_ms gait_ends_ms; /* of a pre-jump or a landing, else 0 */
    uint32_t nudges;            /* as directions */
    struct edge_press edge_press;
    lludp_time_ms nudges_end_ms;
};

/* What a body takes along to another region. */
struct momentum {
    lludp_vec3 position;
    float climb_m_per_s; /* in a jump or a fall */
    bool is_in_air;      /* so */
    struct controls controls;
};

/* The nearest place where a new body can be: inside the region, and not in the ground. */
lludp_vec3 body_nearest_place(const struct world *world, lludp_vec3 position);

/* The level unit vector nearest to `direction`; east if there is none. */
lludp_vec3 body_level_direction(lludp_vec3 direction);
lludp_vec3 body_facing(const struct body *body);

/* Stands it at the nearest free place, or lets it fall from there. */
void body_place(struct body *body, struct world *world, lludp_vec3 position, lludp_vec3 look_at,
                lludp_time_ms now);

struct momentum body_momentum(const struct body *body);
/* For one that is to appear at a place that body_nearest_place() gave: it keeps only its ways of
 * flying and running. */
struct momentum body_momentum_at(const struct body *body, lludp_vec3 position, lludp_vec3 look_at);
/* Lets a body that has its height go on from the nearest free place. Any values will do. */
void body_resume(struct body *body, struct world *world, const struct momentum *momentum,
                 lludp_time_ms now);

/* Advances it to `now` under the old controls, then obeys the new. False, with nothing done, if
 * they are the same. */
bool body_steer(struct body *body, struct world *world, const struct controls *controls,
                lludp_time_ms now);

/* Takes it towards the nearest place to `target`, on foot or in flight as its controls say, until
 * it is there, gets no nearer, sits, or its controls ask for a direction or a stop. */
void body_pilot(struct body *body, struct world *world, lludp_vec3 target, lludp_time_ms now);

/* The feet stay where they are. 0 is the usual height. False if that changes nothing. */
bool body_resize(struct body *body, struct world *world, float height_m, lludp_time_ms now);

void body_advance(struct body *body, struct world *world, lludp_time_ms now);

/* After a change nearby: moves it out of what was built over it, and lets it fall or go on. */
void body_wake(struct body *body, struct world *world, lludp_time_ms now);
/* For one who sits on the ground: whether it could still stand just there. */
bool body_has_kept_its_floor(const struct body *body, struct world *world);

/* Holds it there, whatever its controls say, until it stands up at the nearest place. */
void body_sit(struct body *body, lludp_vec3 position, lludp_quat rotation, enum gait gait,
              lludp_time_ms now);
void body_stand_up(struct body *body, struct world *world, lludp_vec3 position, lludp_time_ms now);

static inline bool body_presses_edge(const struct body *body)
{
    return body->edge_press.east_m_per_s != 0 || body->edge_press.north_m_per_s != 0;
}

/* Whether advancing it would change nothing. */
bool body_is_at_rest(const struct body *body);
