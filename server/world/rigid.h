/* A physical object while it is awake: its body in the solver. */
#pragma once

#include "world/impetus.h"
#include "world/scenery.h"

enum { RIGID_MAX_PRIMS = 32, RIGID_MAX_SIZE_M = 256 };

/* Where a hand wants an object's root. */
struct grip {
    lludp_uuid holder_id; /* a person's; null for one that anyone can take over */
    struct pose target;
    bool turns;
    uint32_t steps_left; /* 0 for no grip */
};

struct rigid {
    struct object *object; /* valid only while `root_local_id` still names its root */
    uint32_t root_local_id;
    uint32_t edition; /* see rigid_edition_of() */

    dBodyID body;
    struct collider parts[RIGID_MAX_PRIMS];
    uint32_t part_count;
    vec3s centre; /* of its mass, in the root's frame */
    vec3s core;   /* the centre of its heaviest prim, from there */
    float core_radius_m, radius_m, mass_kg, gravity_m_per_s2;

    struct grip grip;
    vec3s core_before; /* in the region, before the last slice */
    vec3s root_before; /* likewise */
    /* Its first meeting with an edge in this step; `edges` is zeros if there was none. */
    struct impetus at_edge;
    int8_t barred_edges[2]; /* meeting these does not count, for so many steps */
    uint32_t barred_steps;
    struct scenery scenery;
    uint32_t still_steps;   /* in a row */
    uint32_t contact_steps; /* since anyone handled it */
    uint32_t work;          /* in the last step, in no unit */
    bool is_supported;      /* in the last step, by something other than an avatar */
    bool is_touched;        /* by anything */
    bool has_moved;         /* so far that the object follows it */
};

static inline bool rigid_is_gripped(const struct rigid *rigid)
{
    return rigid->grip.steps_left > 0;
}

/* A number that changes with any edit of the object. */
uint32_t rigid_edition_of(const struct object *object);

enum rigid_making { RIGID_MADE, RIGID_AWAITED, RIGID_IMPOSSIBLE };

/* The object has at most RIGID_MAX_PRIMS. A shape that is still being loaded is RIGID_AWAITED. */
enum rigid_making rigid_create(struct solver *solver, struct world *world, struct object *object,
                               struct rigid **made);
void rigid_destroy(struct rigid *rigid);

/* Of the root. */
struct pose rigid_pose(const struct rigid *rigid);
/* Its velocities and acceleration; the pose is left as zeros. */
lludp_motion rigid_motion(const struct rigid *rigid);

vec3s rigid_core(const struct rigid *rigid);
vec3s rigid_velocity(const struct rigid *rigid);
vec3s rigid_spin(const struct rigid *rigid);
/* That of its fastest point, at most. */
float rigid_speed(const struct rigid *rigid);
struct bounds rigid_bounds(const struct rigid *rigid);

void rigid_shift(struct rigid *rigid, vec3s offset);
void rigid_set_velocity(struct rigid *rigid, vec3s velocity);
void rigid_set_spin(struct rigid *rigid, vec3s spin);
