/* The prims and the ground that one step of an avatar can meet. Places are those of its centre. */
#pragma once

#include "world/figure.h"
#include "world/space.h"

struct obstacles {
    struct world *world;
    struct figure figure;
    bool has_prims;    /* if not, nothing below makes a query */
    bool has_physical; /* among them */
    struct space_nearby nearby;

    /* What has been met so far. */
    bool was_touched;
    bool is_awaited;           /* a shape that is still being loaded */
    const struct prim *pushed; /* of a physical object */
    vec3s push_direction;
};

/* For moving between two places, and for floors up to `depth_m` below either. */
struct obstacles obstacles_near(struct world *world, float height_m, vec3s from, vec3s to,
                                float depth_m);

/* These give `to` itself, or the place to which it slides along the prims in the way. One who
 * walks goes up slopes, and is never lifted or pressed down by a wall. */
vec3s obstacles_slide(struct obstacles *obstacles, vec3s from, vec3s to);
vec3s obstacles_walk(struct obstacles *obstacles, vec3s from, vec3s to);

/* Whether the trunk is wedged, so that it cannot fall. */
bool obstacles_hold_up(struct obstacles *obstacles, vec3s at);

struct floor {
    float rest_m; /* the height of the centre of one who stands on it */
    bool is_prim;
    vec3s normal; /* of a prim */
};

/* The highest floor from a step above the feet to `depth_m` below them, or else the ground. */
struct floor obstacles_find_floor(struct obstacles *obstacles, vec3s at, float depth_m);

enum { WALLS_MAX = 4 };

struct walls {
    vec3s normals[WALLS_MAX];
    uint32_t count;
};

/* What it touches. For one on foot these are upright, and ceilings do not count. */
struct walls obstacles_find_walls(struct obstacles *obstacles, vec3s at, bool is_on_foot);

/* The nearest motion that leads into none of them. */
vec3s walls_deflect(const struct walls *walls, vec3s motion);
