/* The physical objects of one world.
 *
 * One at rest is a static prim like any other, and costs nothing. It gets a body when something
 * disturbs it, and loses that once it has lain still for half a second. */
#pragma once

#include "world/crowd.h"
#include "world/geometry.h"
#include "world/impetus.h"

enum {
    DYNAMICS_STEP_MS = 50,
    DYNAMICS_SLICES = 3,     /* in a step; with fewer, time runs slower */
    DYNAMICS_MAX_PRIMS = 32, /* a larger object does not move */
    DYNAMICS_MAX_AWAKE = 128,
    DYNAMICS_MAX_AWAKE_PRIMS = 512,
    DYNAMICS_MAX_WAITING = 4096,  /* for their turn; further ones stay where they are */
    DYNAMICS_MAX_RESTLESS_S = 30, /* in contact with anything, until it is stopped */
    DYNAMICS_GRIP_LAPSE_S = 60,
};

struct dynamics;

/* NULL without memory. */
struct dynamics *dynamics_create(struct crowd *crowd);
/* Takes NULL. */
void dynamics_destroy(struct dynamics *dynamics);

/* Whether the object moves when it is disturbed. */
bool dynamics_can_move(const struct world *world, const struct object *object);

/* Wakes the objects and avatars that the world's disturbances concern, and clears those. */
void dynamics_wake(struct dynamics *dynamics, lludp_time_ms now);

/* Whether anything needs steps. */
bool dynamics_are_busy(const struct dynamics *dynamics);

/* An object whose root has a new pose, or which has stopped. */
struct object_move {
    struct object *object;
    bool has_stopped;
    struct impetus at_edge; /* if the region's edge has just stopped it; else zeros */
};

struct object_moves {
    struct object_move at[2 * DYNAMICS_MAX_AWAKE];
    size_t count;
};

/* The caller brings the world's space and the sitters in step with `moves`. */
void dynamics_step(struct dynamics *dynamics, unsigned slices, struct object_moves *moves);
/* Stops everything where it is. */
void dynamics_stop(struct dynamics *dynamics, struct object_moves *moves);

/* Takes its body away without a move, so that it can leave the region. */
void dynamics_let_go(struct dynamics *dynamics, const struct object *object);
/* Sets it going once it can move. For `barred_ms` the edges of `impetus` stop it unreported. A grip
 * lasts a moment, in which anyone can take it over. */
void dynamics_launch(struct dynamics *dynamics, const struct object *object,
                     const struct impetus *impetus, unsigned barred_ms);
/* New CRCs stop an object, as the sign of an edit. Where they are none, call the first before and
 * the second after. */
uint32_t dynamics_edition_of(const struct object *object);
void dynamics_keep_going(struct dynamics *dynamics, const struct object *object, uint32_t edition);

/* Shares the time that the last step took among the `collider_ms` of the objects that are awake. */
void dynamics_charge(struct dynamics *dynamics, float step_ms);

/* False, and `motion` is left alone, unless the object is under way. */
bool dynamics_motion(const struct dynamics *dynamics, const struct object *object,
                     lludp_motion *motion);

/* Draws an object that can move towards a finite place, or turns it towards a unit rotation, until
 * that person lets go. Either may be NULL. */
bool dynamics_grip(struct dynamics *dynamics, struct object *object, lludp_uuid holder_id,
                   const vec3s *position, const versors *rotation, struct error *error);
void dynamics_release(struct dynamics *dynamics, lludp_uuid holder_id);
