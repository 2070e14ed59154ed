/* A world of level ground with one avatar in it, as the state of a test. */
#pragma once

#include "support/testing.h"
#include "world/dynamics.h"

#define GROUND_M 21.0F /* of a new world */

enum { SIZE_M = 256 };

struct scene {
    struct world *world;
    struct crowd crowd;
    struct dynamics *dynamics;
    struct avatar avatar;
    const lludp_motion *motion;
    lludp_time_ms now;
    unsigned moves, stops;  /* of objects */
    struct impetus at_edge; /* of the first that met it */
    unsigned short dice[3];
};

/* The avatar has not arrived yet. The first cell of the land may be a parcel of its own. */
struct scene *scene_create(bool has_corner_parcel);
int scene_tear_down(void **state);

/* Anew, if it is there already. It faces east. */
void scene_arrive(struct scene *scene, lludp_vec3 position);
