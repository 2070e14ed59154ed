/* Where new objects go, given the ray that a viewer sends when its user points at something. */
#pragma once

#include "world/geometry.h"
#include "world/world.h"

/* The fields of ObjectAdd, RezObject and ObjectDuplicateOnRay. Any values will do. */
struct aim {
    lludp_vec3 start, end;
    lludp_uuid target_id;  /* the prim that the viewer saw there, if any */
    bool bypasses_raycast; /* `end` is on the ground */
    bool ends_at_place;    /* RayEndIsIntersection: the first root goes exactly to `end` */
};

struct surface {
    vec3s point, normal;
    const struct prim *prim; /* NULL for the ground, or for thin air */
};

/* ERROR_REFUSED if the ray is out of range, or misses both its target and everything else. */
bool aiming_find_surface(struct world *world, const struct aim *aim, struct surface *surface,
                         struct error *error);

/* Moves objects that are in no world, all by the same offset, so that the middle of them lies over
 * the point and they just touch the surface. A plant stands on the point itself. */
void aiming_rest_on(const struct surface *surface, struct object *const *objects, size_t count);

/* Both of the above. The objects have passed object_check(), and there is at least one. */
bool aiming_place(struct world *world, const struct aim *aim, struct object *const *objects,
                  size_t count, struct error *error);
