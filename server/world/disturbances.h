/* What has happened that may set things at rest in motion. Whatever changes the world notes it
 * here, and physics takes the notes at its next step. */
#pragma once

#include <stdint.h>

#include "geometry/bounds.h"
#include "world/prim.h"
#include "world/terrain.h"

enum { DISTURBANCES_MAX_PLACES = 32, DISTURBANCES_MAX_PUSHES = 64 };

/* An avatar has run into a physical object. */
struct push {
    uint32_t root_local_id;
    vec3s velocity; /* at which the object would keep out of its way */
};

/* All zeros is none. */
struct disturbances {
    struct bounds places[DISTURBANCES_MAX_PLACES];
    struct push pushes[DISTURBANCES_MAX_PUSHES];
    uint32_t place_count, push_count;
};

/* Something solid has come, gone or changed there. Past the limit the last place grows. */
void disturbances_add(struct disturbances *disturbances, struct bounds place);
/* Where an object of the world is, as its space last knew it. */
void disturbances_add_object(struct disturbances *disturbances, const struct object *object);
/* All that is over or under a patch of ground. */
void disturbances_add_patch(struct disturbances *disturbances, const struct terrain *terrain,
                            uint32_t patch);
void disturbances_add_everywhere(struct disturbances *disturbances);
/* Past the limit it is dropped. */
void disturbances_add_push(struct disturbances *disturbances, struct push push);

static inline bool disturbances_wait(const struct disturbances *disturbances)
{
    return disturbances->place_count > 0 || disturbances->push_count > 0;
}
