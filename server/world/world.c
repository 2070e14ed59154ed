/* One region's state. */
#include "world/world.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "world/checks.h"
#include "world/land_use.h"
#include "world/space.h"

/* Level land lies this far above the default water. */
static const float LEVEL_LAND_HEIGHT_M = 1;

struct world *world_create(uint32_t size_m, struct error *error)
{
    struct world *world = malloc(sizeof *world);
    if (!world) {
        error_no_memory(error);
        return NULL;
    }
    *world = (struct world){.size_m = size_m, .settings = settings_defaults()};
    TAILQ_INIT(&world->unsaved);
    solid_cache_init(&world->solids);
    world_renumber(world);
    const float height_m = world->settings.water_height_m + LEVEL_LAND_HEIGHT_M;
    if (terrain_init(&world->terrain, size_m, height_m, error) &&
        land_init(&world->land, size_m, error) && prim_grid_init(&world->prim_grid, size_m, error))
        return world;
    world_destroy(world);
    return NULL;
}

struct world *world_create_fresh(uint32_t size_m, const char *name, lludp_uuid owner_id,
                                 struct error *error)
{
    struct world *world = world_create(size_m, error);
    if (!world || !land_cover(&world->land, name, owner_id, error)) {
        world_destroy(world);
        return NULL;
    }
    terrain_shape_island(&world->terrain, world->settings.water_height_m);
    return world;
}

void world_destroy(struct world *world)
{
    if (!world)
        return;
    for (size_t i = 0; i < world->object_count; i++)
        object_destroy(world->objects[i]);
    free(world->objects);
    prim_index_free(&world->prim_index);
    prim_index_free(&world->worn_index);
    prim_grid_free(&world->prim_grid);
    solid_cache_free(&world->solids);
    land_free(&world->land);
    terrain_free(&world->terrain);
    free(world);
}

bool world_contains(const struct world *world, lludp_vec3 position)
{
    const float size_m = (float)world->size_m;
    return position.x >= 0 && position.x < size_m && position.y >= 0 && position.y < size_m &&
           number_is_within(position.z, WORLD_MIN_HEIGHT_M, WORLD_MAX_HEIGHT_M);
}

static bool index_prim(struct world *world, struct prim_index *index, struct prim *prim,
                       struct error *error)
{
    if (prim->local_id == 0) {
        const uint32_t local_id = world_draw_local_id(world), crc = world_draw_crc(world);
        if (local_id == 0 || crc == 0)
            return error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
        prim->local_id = local_id;
        prim->crc = crc;
    }
    return prim_index_insert(index, prim) ||
           error_set_kind(error, ERROR_REFUSED, "the id %s belongs to another prim",
                          lludp_uuid_format(prim->id).text);
}

bool world_index_prims(struct world *world, struct prim_index *index, size_t total,
                       const struct object *object, struct error *error)
{
    if (!prim_index_reserve(index, total, error))
        return false;
    for (size_t i = 0; i < object->prim_count; i++) {
        if (!index_prim(world, index, object->prims[i], error)) {
            while (i-- > 0)
                prim_index_remove(index, object->prims[i]);
            return false;
        }
    }
    return true;
}

bool world_add_object(struct world *world, struct object *object, struct error *error)
{
    if (!object_check(object, error))
        return false;
    if (!world_contains(world, object_root(object)->position))
        return error_set_kind(error, ERROR_REFUSED, "it lies outside the region");
    const size_t item_count = world->item_count + object_item_count(object);
    if (world->prim_count + object->prim_count > WORLD_MAX_PRIMS || item_count > WORLD_MAX_ITEMS)
        return error_set_kind(
            error, ERROR_REFUSED,
            "the region is full: it holds at most %d prims, with %d items in them", WORLD_MAX_PRIMS,
            WORLD_MAX_ITEMS);
    struct object **objects =
        array_extend(world->objects, world->object_count, sizeof(struct object *));
    if (!objects)
        return error_no_memory(error);
    world->objects = objects;
    if (!world_index_prims(world, &world->prim_index, world->prim_count + object->prim_count,
                           object, error))
        return false;
    object->world_index = (uint32_t)world->object_count;
    objects[world->object_count++] = object;
    world->prim_count += object->prim_count;
    world->item_count = item_count;
    object->parcel = NULL;
    land_use_update(world, object);
    space_add_object(world, object);
    return true;
}

void world_set_unsaved(struct world *world, struct object *object, bool is_unsaved)
{
    if (is_unsaved && !object->is_unsaved)
        TAILQ_INSERT_TAIL(&world->unsaved, object, among_unsaved);
    else if (!is_unsaved && object->is_unsaved)
        TAILQ_REMOVE(&world->unsaved, object, among_unsaved);
    object->is_unsaved = is_unsaved;
}

void world_remove_object(struct world *world, struct object *object)
{
    world_set_unsaved(world, object, false);
    land_use_forget(object);
    space_remove_object(world, object);
    struct object *last = world->objects[--world->object_count];
    last->world_index = object->world_index;
    world->objects[last->world_index] = last;
    world->prim_count -= object->prim_count;
    world->item_count -= object_item_count(object);
    for (size_t i = 0; i < object->prim_count; i++)
        prim_index_remove(&world->prim_index, object->prims[i]);
}

struct prim *world_find_prim(const struct world *world, uint32_t local_id)
{
    return prim_index_find_local_id(&world->prim_index, local_id);
}

struct prim *world_find_prim_by_id(const struct world *world, lludp_uuid id)
{
    return prim_index_find_id(&world->prim_index, id);
}

static uint32_t draw(uint32_t *next, uint32_t limit)
{
    return *next < limit ? (*next)++ : 0;
}

uint32_t world_draw_local_id(struct world *world)
{
    return draw(&world->next_ids.local_id, world->id_limits.local_id);
}

uint32_t world_draw_crc(struct world *world)
{
    return draw(&world->next_ids.crc, world->id_limits.crc);
}

/* The limit as it is, unless it is near. Counters never wrap. */
static uint32_t wanted_limit(uint32_t next, uint32_t limit, uint32_t range)
{
    if (limit - next > range / 2)
        return limit;
    return next < UINT32_MAX - range ? next + range : UINT32_MAX;
}

bool world_needs_id_limits(const struct world *world, struct id_counters *limits)
{
    const struct id_counters next = world->next_ids, now = world->id_limits;
    limits->local_id = wanted_limit(next.local_id, now.local_id, WORLD_LOCAL_ID_RANGE);
    limits->crc = wanted_limit(next.crc, now.crc, WORLD_CRC_RANGE);
    return limits->local_id != now.local_id || limits->crc != now.crc;
}

void world_renumber(struct world *world)
{
    world->cache_id = random_uuid();
    world->next_ids = (struct id_counters){1, 1};
    world->id_limits = (struct id_counters){UINT32_MAX, UINT32_MAX};
    prim_index_clear(&world->prim_index);
    for (size_t i = 0; i < world->object_count; i++) {
        for (size_t j = 0; j < world->objects[i]->prim_count; j++) {
            struct prim *prim = world->objects[i]->prims[j];
            prim->local_id = world_draw_local_id(world);
            prim->crc = world_draw_crc(world);
            prim_index_insert(&world->prim_index, prim);
        }
    }
}
