/* One region's state. One thread uses it at a time.
 *
 * Viewers cache prims by local id and CRC, so neither is ever repeated under one cache id, even
 * after a crash. Both come from counters that stop at a limit, and a limit is committed to storage
 * before it is raised here. */
#pragma once

#include "world/disturbances.h"
#include "world/land.h"
#include "world/prim.h"
#include "world/prim_index.h"
#include "world/settings.h"
#include "world/solid_cache.h"
#include "world/terrain.h"

enum {
    WORLD_MAX_PRIMS = 500000,
    WORLD_MAX_ITEMS = 1000000, /* in the contents of all its prims */
    /* Besides those, on all its avatars. */
    WORLD_MAX_WORN_PRIMS = 500000,
    WORLD_MAX_WORN_ITEMS = 1000000,
    WORLD_MIN_HEIGHT_M = -100, /* of an object's root */
    WORLD_MAX_HEIGHT_M = 50000,
    /* How far ahead of its counter a new limit lies. */
    WORLD_LOCAL_ID_RANGE = 1 << 16,
    WORLD_CRC_RANGE = 1 << 18,
};

struct id_counters {
    uint32_t local_id, crc;
};

struct world {
    uint32_t size_m;
    struct settings settings;
    int32_t environment_version; /* as a parcel's */
    struct terrain terrain;
    struct land land;

    struct object **objects;
    size_t object_count;
    size_t prim_count, item_count;
    struct prim_index prim_index;
    struct prim_grid prim_grid; /* these two are reached through space.h */
    struct solid_cache solids;
    TAILQ_HEAD(, object) unsaved; /* changed since their last snapshots, the oldest first */
    size_t worn_prim_count, worn_item_count; /* see attachments.h */
    struct prim_index worn_index;
    struct disturbances disturbances;

    lludp_uuid cache_id;
    struct id_counters next_ids, id_limits;
};

/* Level land with no parcels, default settings and a new cache id, under which no viewer has seen
 * anything; so its counters have no limit yet. `size_m` is a multiple of 256. NULL on failure. */
struct world *world_create(uint32_t size_m, struct error *error);
/* What a region starts as: an island that is one parcel. */
struct world *world_create_fresh(uint32_t size_m, const char *name, lludp_uuid owner_id,
                                 struct error *error);
/* Takes NULL. */
void world_destroy(struct world *world);

/* Whether an object's root may be there. */
bool world_contains(const struct world *world, lludp_vec3 position);

/* Checks the object and takes it. Prims whose local id is 0 draw one, and a CRC. An object that is
 * faulty, outside, past a limit or has an id in use is ERROR_REFUSED and stays the
 * caller's. */
bool world_add_object(struct world *world, struct object *object, struct error *error);

/* Gives the object back to the caller. The order of `objects` changes. */
void world_remove_object(struct world *world, struct object *object);

/* Puts one of its objects on the list `unsaved`, or takes it off. */
void world_set_unsaved(struct world *world, struct object *object, bool is_unsaved);

/* Numbers the object's prims as above, and enters all or none of them in one of the world's two
 * indexes, which will then hold `total`. */
bool world_index_prims(struct world *world, struct prim_index *index, size_t total,
                       const struct object *object, struct error *error);

/* NULL if there is none. */
struct prim *world_find_prim(const struct world *world, uint32_t local_id);
struct prim *world_find_prim_by_id(const struct world *world, lludp_uuid id);

/* These never wait. They give 0 when the counter is at its limit. */
uint32_t world_draw_local_id(struct world *world);
uint32_t world_draw_crc(struct world *world);

/* True once half of either range is used. The caller then has `limits` stored, away from the
 * world's thread, and afterwards assigns them to `id_limits`. */
bool world_needs_id_limits(const struct world *world, struct id_counters *limits);

/* Takes a new cache id, and numbers every prim from the start. As after world_create, the counters
 * have no limit. Only for a world that no viewer is in. */
void world_renumber(struct world *world);
