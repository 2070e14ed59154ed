/* How one avatar is steered, and the record of its turns. */
#pragma once

#include "load/measure.h"

#include <lludp/types.h>

#define PLAZA_CENTRE_M 128.0F
#define PLAZA_RADIUS_M 30.0F

enum gait {
    GAIT_STAND,
    GAIT_WANDER, /* every 1 to 2 s turns by 60 to 180 degrees or, 15% of the time, stops */
    GAIT_CIRCLE, /* turns all the time, so that its updates never have a reason to pause */
};

struct turn {
    time_us sent;
    float facing_x, facing_y;
    bool walking;
    bool measured;
};

/* An avatar's state, as an update gives it. */
struct pose {
    lludp_vec3 position, velocity;
    float rotation_z, rotation_w;
};

enum { WALKER_TURNS_KEPT = 64 };

struct walker {
    enum gait gait;
    bool walking;
    float heading; /* radians from east */
    time_us next_move;
    struct pose pose; /* the last that its own viewer was told */
    time_us pose_time;
    uint16_t turn_count;
    struct turn turns[WALKER_TURNS_KEPT]; /* a ring */
};

/* A random spot around the plaza's centre, a little above the ground. */
lludp_vec3 plaza_spot(float within_m);

/* Where its own viewer would draw it. */
lludp_vec3 walker_position(const struct walker *walker, time_us now);

/* Returns whether the controls changed, and so must be sent at once. */
bool walker_steer(struct walker *walker, time_us now, bool measured);

bool pose_is_moving(const struct pose *pose);

/* Whether an update has both the turn's heading and its velocity. */
bool pose_shows_turn(const struct pose *pose, const struct turn *turn, bool has_obstacles);
