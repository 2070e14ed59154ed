/* Where a world's prims are, and what they are shaped like. Attachments are not in it.
 *
 * Everything is in the region's frame. A shape is made when a query first needs it, so queries
 * change the world. That of a sculpt or mesh comes from an asset, a moment later. */
#pragma once

#include "geometry/shape.h"
#include "world/world.h"

/* One query tests no more, so that no heap of fine meshes can stall the world. */
enum { SPACE_QUERY_TRIANGLES = 32768 };

/* For world.c, as objects come and go. */
void space_add_object(struct world *world, struct object *object);
void space_remove_object(struct world *world, struct object *object);

/* Call it once any of the object's prims has another place, size, shape, extra parameters or
 * physics shape type, or has been linked into it. Flags need no call. Adding an object to the
 * world and removing it need none either. An attachment is ignored. It cannot fail. */
void space_update_object(struct world *world, struct object *object);
/* The same for one prim of the world, if the others are where they were. */
void space_update_prim(struct world *world, struct prim *prim);

/* Around a prim of the world, as of its last update. */
struct bounds space_prim_bounds(const struct prim *prim);

/* Returns whether to go on. It may ask for shapes, but not add, remove or update objects. */
typedef bool space_visitor(struct prim *prim, void *context);

/* Each prim whose bounds overlap `near`, once, be it solid or not. */
void space_visit(const struct world *world, struct bounds near, space_visitor *visit,
                 void *context);

/* What the prim collides as. If that is awaited or unknown, `shape` is the prim's box. Its solid
 * lasts until the next query. */
enum solidity space_prim_shape(struct world *world, const struct prim *prim, struct shape *shape);

/* Likewise, but whatever its flags and physics shape type say. Trees and grass have none. */
enum solidity space_prim_look(struct world *world, const struct prim *prim, struct shape *shape);

enum { SPACE_NEARBY_MAX_PRIMS = 32 };

/* What one space_visit() found, for queries that follow before the world changes. Those that stay
 * within its bounds need not search again. */
struct space_nearby {
    struct bounds bounds;
    uint32_t count; /* past the limit, the list is of no use */
    struct prim *prims[SPACE_NEARBY_MAX_PRIMS];
};

/* Which prims a query sees. NULL, or all zeros, means the solid ones. */
struct space_filter {
    bool (*accepts)(const struct prim *prim, void *context); /* optional */
    void *context;
    /* For rays: also prims that are not solid, as they are drawn. Never trees or grass. */
    bool sees_phantoms;
    bool skips_terrain;                /* for rays */
    const struct space_nearby *nearby; /* optional, for capsules; it may leave out phantoms */
};

struct space_hit {
    struct prim *prim; /* NULL for the terrain */
    struct touch touch;
    bool is_awaited; /* so the answer will change: do not come to rest on it */
};

/* The deepest overlaps of a capsule with prims, in order, up to `capacity`. Prims whose shapes are
 * awaited or unknown give none, so nobody is trapped in a mesh's box. */
size_t space_overlap(struct world *world, struct capsule capsule, const struct space_filter *filter,
                     struct space_hit *hits, size_t capacity);

/* The first prim that a moving capsule touches, as in shape_sweep(); never the terrain.
 *
 * The box of an awaited or unknown shape stops only motion that is mostly downward, as a level
 * floor. An awaited one does so anywhere within it, so that nobody falls through a floor that is
 * still loading. An unknown one does so only from outside. */
bool space_sweep(struct world *world, struct capsule capsule, vec3s motion,
                 const struct space_filter *filter, struct space_hit *hit);

/* The first prim or ground between two finite points. Awaited and unknown shapes are boxes. */
bool space_cast_ray(struct world *world, vec3s from, vec3s to, const struct space_filter *filter,
                    struct space_hit *hit);
