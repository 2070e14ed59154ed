/* One job is under way at a time, which leaves the other reading threads to viewers. It takes
 * several recipes, because most are quicker to make than a busy queue is to pass through. */
#include "region/solid_loader.h"

#include <stdlib.h>

#include "base/log.h"
#include "formats/mesh_solid.h"
#include "formats/sculpt_texture.h"
#include "grid/assets.h"
#include "region/state.h"

enum { BATCH_RECIPES = 8 };

struct batch {
    struct letter letter;
    struct region *region;
    struct recipe recipes[BATCH_RECIPES];
    struct solid *solids[BATCH_RECIPES];
    size_t count;
};

struct solid *solid_loader_read(struct db *db, const struct recipe *recipe, bool is_for_looks)
{
    const bool is_mesh = (recipe->sculpt_type & SCULPT_KIND_MASK) == SCULPT_MESH;
    struct error error;
    struct asset asset;
    struct solid *solid = NULL;
    if (assets_load(db, recipe->asset_id, &asset, &error)) {
        const lludp_bytes content = {asset.data, asset.size};
        solid = !is_mesh       ? sculpt_texture_solid(content, recipe, &error)
                : is_for_looks ? mesh_outline(content, recipe, &error)
                               : mesh_solid(content, recipe, &error);
        free(asset.data);
    }
    if (!solid)
        log_write(error.kind == ERROR_FAILED ? LOG_LEVEL_ERROR : LOG_LEVEL_DEBUG,
                  "the %s %s has no shape: %s", is_mesh ? "mesh" : "sculpt map",
                  lludp_uuid_format(recipe->asset_id).text, error.text);
    return solid;
}

static void run(struct db *db, void *context)
{
    struct batch *batch = context;
    for (size_t i = 0; i < batch->count; i++) {
        const struct recipe *recipe = &batch->recipes[i];
        batch->solids[i] =
            recipe->sculpt_type ? solid_loader_read(db, recipe, false) : recipe_extrude(recipe);
    }
    mailbox_reply(&batch->region->mailbox, &batch->letter);
}

static void finish(struct letter *letter)
{
    struct batch *batch = (struct batch *)letter;
    struct region *region = batch->region;
    for (size_t i = 0; i < batch->count; i++)
        solid_cache_deliver(&region->world->solids, &batch->recipes[i], batch->solids[i]);
    region->solid_loader.is_busy = false;
    free(batch);
}

static void on_turn(uv_prepare_t *handle)
{
    struct region *region = handle->loop->data;
    struct solid_cache *cache = &region->world->solids;
    solid_cache_begin_turn(cache, uv_now(handle->loop));
    if (region->solid_loader.is_busy || cache->wanted_count == 0)
        return;
    struct batch *batch = malloc(sizeof *batch);
    if (!batch)
        return;
    *batch = (struct batch){.letter.deliver = finish, .region = region};
    batch->count = solid_cache_list_wanted(cache, batch->recipes, BATCH_RECIPES);
    region->solid_loader.is_busy = grid_submit(region->grid, GRID_READS, run, batch);
    if (!region->solid_loader.is_busy)
        free(batch);
}

void solid_loader_start(struct region *region)
{
    uv_prepare_init(&region->loop, &region->solid_loader.before_waiting);
    uv_prepare_start(&region->solid_loader.before_waiting, on_turn);
}
