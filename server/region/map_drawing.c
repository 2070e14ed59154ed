#include "region/map_drawing.h"

#include <stdlib.h>

#include "base/clock.h"
#include "formats/texture_colour.h"
#include "grid/assets.h"
#include "picture/prim_painting.h"
#include "region/solid_loader.h"
#include "region/storage.h"

enum { NS_PER_S = 1000000000, PRIMS_PER_CHECK = 64 };

static const vec4s UNKNOWN_TEXTURE = {{0.72F, 0.72F, 0.72F, 1}};
/* For ground whose texture is not here: sand, grass, heath and rock. */
static const vec4s UNKNOWN_GROUND[GROUND_LAYER_COUNT] = {{{0.73F, 0.65F, 0.49F, 1}},
                                                         {{0.33F, 0.46F, 0.18F, 1}},
                                                         {{0.42F, 0.41F, 0.27F, 1}},
                                                         {{0.51F, 0.50F, 0.48F, 1}}};

struct swatch {
    lludp_uuid texture_id;
    vec4s colour;
};

struct studio {
    struct db *db;
    const struct drawing_order *order;
    struct drawing *drawing;
    struct world *world;
    struct canvas canvas;
    uint64_t began_ns;
    size_t prim_count;
    bool is_out_of_time;
    struct swatch *swatches; /* in the order of their ids */
    size_t swatch_count;
};

static bool has_time(const struct studio *studio, uint64_t allowed_s)
{
    return !*studio->order->is_cancelled &&
           clock_thread_ns() - studio->began_ns < allowed_s * NS_PER_S;
}

static vec4s read_colour(struct db *db, lludp_uuid texture_id, vec4s otherwise)
{
    struct asset asset;
    struct error ignored;
    if (!assets_load_part(db, texture_id, 0, TEXTURE_COLOUR_BYTES - 1, &asset, &ignored))
        return otherwise;
    vec4s colour;
    const bool is_read = texture_colour((lludp_bytes){asset.data, asset.size}, &colour);
    free(asset.data);
    return is_read ? colour : otherwise;
}

/* Where that texture's swatch is, or belongs. */
static size_t place_of_swatch(const struct studio *studio, lludp_uuid texture_id)
{
    size_t low = 0, high = studio->swatch_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (memcmp(&studio->swatches[middle].texture_id, &texture_id, sizeof texture_id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static vec4s colour_of(lludp_uuid texture_id, void *context)
{
    struct studio *studio = context;
    const size_t place = place_of_swatch(studio, texture_id);
    struct swatch *swatch = &studio->swatches[place];
    if (place < studio->swatch_count && lludp_uuid_equal(swatch->texture_id, texture_id))
        return swatch->colour;
    if (studio->swatch_count == DRAWING_MAX_TEXTURES || !has_time(studio, DRAWING_ASSETS_S))
        return UNKNOWN_TEXTURE;
    memmove(swatch + 1, swatch, (studio->swatch_count++ - place) * sizeof *swatch);
    *swatch = (struct swatch){texture_id, read_colour(studio->db, texture_id, UNKNOWN_TEXTURE)};
    return swatch->colour;
}

static struct solid *solid_of(const struct recipe *recipe, void *context)
{
    const struct studio *studio = context;
    return has_time(studio, DRAWING_ASSETS_S) ? solid_loader_read(studio->db, recipe, true) : NULL;
}

static bool goes_on(const struct studio *studio, struct error *error)
{
    return !*studio->order->is_cancelled ||
           error_set_kind(error, ERROR_BUSY, "the region is stopping");
}

static bool paint_object(const struct object *object, void *context, struct error *error)
{
    struct studio *studio = context;
    const struct paint_supply supply = {colour_of, solid_of, studio};
    if (object_has_flag(object, LLUDP_OBJECT_TEMPORARY))
        return true;
    for (size_t i = 0; i < object->prim_count && !studio->is_out_of_time; i++) {
        prim_paint(&studio->canvas, studio->world, object->prims[i], &supply);
        if (++studio->prim_count % PRIMS_PER_CHECK == 0)
            studio->is_out_of_time = !has_time(studio, DRAWING_PRIMS_S);
    }
    return goes_on(studio, error);
}

static void paint_ground(struct studio *studio)
{
    vec3s layers[GROUND_LAYER_COUNT];
    for (size_t i = 0; i < GROUND_LAYER_COUNT; i++) {
        const vec4s colour =
            read_colour(studio->db, studio->world->settings.ground_textures[i], UNKNOWN_GROUND[i]);
        layers[i] = (vec3s){{colour.x, colour.y, colour.z}};
    }
    canvas_paint_ground(&studio->canvas, layers);
}

static bool paint(struct db *db, void *context, struct error *error)
{
    struct studio *studio = context;
    const struct region_record *region = &studio->order->region;
    bool is_drawn;
    if (!goes_on(studio, error) ||
        !map_tiles_check(db, region->id, &studio->drawing->revision, &is_drawn, error))
        return false;
    if (is_drawn && !studio->order->is_forced)
        return true;
    studio->swatches = malloc(DRAWING_MAX_TEXTURES * sizeof *studio->swatches);
    if (!studio->swatches)
        return error_no_memory(error);
    studio->world = storage_read_land(db, region, error);
    if (!studio->world || !canvas_open(&studio->canvas, studio->world, error))
        return false;
    paint_ground(studio);
    return storage_visit_objects(db, region->id, paint_object, studio, error) &&
           goes_on(studio, error);
}

static bool cut_tiles(struct studio *studio, struct error *error)
{
    struct tile *tile = malloc(sizeof *tile);
    if (!tile)
        return error_no_memory(error);
    canvas_add_water_and_shadows(&studio->canvas);
    const uint32_t side = studio->world->size_m / REGIONS_CELL_M;
    struct buffer jpeg = {0};
    bool is_cut = true;
    for (uint32_t i = 0; is_cut && i < side * side; i++) {
        canvas_cut_tile(&studio->canvas, i % side, i / side, tile);
        struct buffer *kept = &studio->drawing->jpegs[studio->drawing->tile_count++];
        is_cut = tile_encode(tile, &jpeg, error);
        buffer_append(kept, jpeg.data, jpeg.size);
        is_cut = is_cut && (!kept->failed || error_no_memory(error));
    }
    buffer_free(&jpeg);
    free(tile);
    return is_cut;
}

bool map_draw(struct db *db, const struct drawing_order *order, struct drawing *drawing,
              struct error *error)
{
    struct studio studio = {
        .db = db, .order = order, .drawing = drawing, .began_ns = clock_thread_ns()};
    const bool succeeded =
        db_snapshot(db, paint, &studio, error) && (!studio.world || cut_tiles(&studio, error));
    canvas_close(&studio.canvas);
    world_destroy(studio.world);
    free(studio.swatches);
    return succeeded;
}
