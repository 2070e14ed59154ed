/* Several objects that are added, taken or stored together. */
#pragma once

#include "world/prim.h"

/* All zeros is an empty set. */
struct object_set {
    struct object **objects;
    size_t count;
};

/* A set of one, which lasts as long as the block that names it. */
#define OBJECT_SET_OF(one) (&(const struct object_set){(struct object *[]){one}, 1})

/* False without memory. */
bool object_set_add(struct object_set *set, struct object *object);
/* Destroys its objects too. */
void object_set_free(struct object_set *set);

struct extent {
    lludp_vec3 low, high;
};

/* The box along the region's axes that holds every prim. The set is not empty. */
struct extent object_set_extent(const struct object_set *set);
