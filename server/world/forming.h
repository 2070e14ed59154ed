/* What a builder may make of one prim. Any values will do: those out of range are ERROR_REFUSED,
 * and a failure changes nothing. */
#pragma once

#include <lludp/packed.h>

#include "world/prim.h"

struct prim_recipe {
    uint8_t pcode;
    uint8_t species; /* of a plant, which has no shape */
    uint8_t material;
    bool is_physical;
    lludp_shape shape;
    lludp_vec3 size;
    lludp_quat rotation;
};

/* An object of one plywood prim or plant at the origin, with no owner or masks. NULL on failure. */
struct object *forming_create(const struct prim_recipe *recipe, struct error *error);

bool forming_set_shape(struct prim *prim, const lludp_shape *shape, struct error *error);
bool forming_set_material(struct prim *prim, uint8_t material, struct error *error);
bool forming_set_click_action(struct prim *prim, uint8_t action, struct error *error);
bool forming_set_physics(struct prim *prim, uint8_t shape, struct prim_physics physics,
                         struct error *error);

/* Adds or replaces the parameter of that type, or else removes it. */
bool forming_set_extra_param(struct prim *prim, lludp_extra_param param, bool is_in_use,
                             struct error *error);
