/* Tiles as libjpeg reads them back, and the lists of a grid with several regions. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "grid/visits.h"
#include "picture/tile.h"
#include "region/atlas.h"
#include "region/map_drawing.h"
#include "server/region/stored.h"
#include "server/world/building.h"
#include "world/faces.h"
#include "world/telehub.h"

enum { TOLERANCE = 20, PATH_LINE = 0x10, PROFILE_SQUARE = 1, UNSCALED = 100 };

struct rgb {
    int red, green, blue;
};

static const struct rgb OCEAN = {OCEAN_RED, OCEAN_GREEN, OCEAN_BLUE};
static const struct rgb GRASS = {102, 124, 60}, PLYWOOD = {190, 160, 115};
static const struct rgb RED = {230, 0, 0}, BLUE = {0, 0, 230};

static const char BLANK[] = "5748decc-f629-461c-9a36-a35a221fe21f";
static const char WOOD[] = "89556747-24cb-43ed-920b-47caed15465f";

static struct tile *load_tile(struct scratch *scratch, struct tile_name name)
{
    struct buffer jpeg = {0};
    assert_succeeds(scratch, map_tiles_load(scratch->db, name, &jpeg, &scratch->error));
    struct tile *tile = jpeg.size > 0 ? malloc(sizeof *tile) : NULL;
    if (tile)
        assert_succeeds(scratch, tile_decode(buffer_bytes(&jpeg), tile, &scratch->error));
    buffer_free(&jpeg);
    return tile;
}

/* `x` and `y` are pixels from the south-west. */
static void assert_pixel(struct scratch *scratch, struct tile_name name, int x, int y,
                         struct rgb expected)
{
    struct tile *tile = load_tile(scratch, name);
    struct rgb got = {-TILE_PIXELS, 0, 0};
    if (tile) {
        const uint8_t *pixel = tile->at[TILE_PIXELS - 1 - y][x];
        got = (struct rgb){pixel[0], pixel[1], pixel[2]};
    }
    free(tile);
    if (abs(got.red - expected.red) > TOLERANCE || abs(got.green - expected.green) > TOLERANCE ||
        abs(got.blue - expected.blue) > TOLERANCE)
        fail_msg("zoom %u at %d,%d is %d %d %d", name.zoom, x, y, got.red, got.green, got.blue);
}

/* How many tiles were drawn. */
static size_t draw(struct scratch *scratch, const struct region_record *region,
                   const struct region_hold *hold)
{
    const atomic_bool is_cancelled = false;
    const struct drawing_order order = {*region, false, &is_cancelled};
    struct drawing drawing = {0};
    assert_succeeds(scratch, map_draw(scratch->db, &order, &drawing, &scratch->error));
    const size_t count = drawing.tile_count;
    if (count > 0)
        assert_succeeds(scratch,
                        map_tiles_store(scratch->db, region, hold, &drawing, &scratch->error));
    drawing_free(&drawing);
    return count;
}

static struct object *slab(float x, float y, float z, const char *texture, struct rgb tint,
                           uint8_t opacity)
{
    struct object *object = build_boxes(1);
    struct prim *prim = object_root(object);
    prim->position = (lludp_vec3){x, y, z};
    prim->scale = (lludp_vec3){20, 20, 1};
    prim->shape = (lludp_shape){.path_curve = PATH_LINE,
                                .profile_curve = PROFILE_SQUARE,
                                .path_scale_x = UNSCALED,
                                .path_scale_y = UNSCALED};
    lludp_uuid texture_id;
    lludp_uuid_parse(texture, strlen(texture), &texture_id);
    lludp_texture_entry entry;
    lludp_texture_entry_fill(&entry, texture_id);
    const uint8_t top[] = {tint.red ? 0 : 255, tint.green ? 0 : 255, tint.blue ? 0 : 255,
                           (uint8_t)(255 - opacity)};
    memcpy(entry.faces[0].inverted_color, top, sizeof top);
    uint8_t room[LLUDP_TEXTURE_ENTRY_MAX];
    struct error error;
    assert_true(prim_set_field(prim, PRIM_TEXTURE_ENTRY, faces_pack(&entry, room), &error));
    return object;
}

static struct prim *add(struct scratch *scratch, struct world *world, struct object *object)
{
    assert_succeeds(scratch, world_add_object(world, object, &scratch->error));
    return object_root(object);
}

static struct world *island(struct scratch *scratch, uint32_t size_m)
{
    struct world *world = world_create_fresh(size_m, "Isle", (lludp_uuid){{0}}, &scratch->error);
    assert_non_null(world);
    return world;
}

static void replace(struct scratch *scratch, const struct region_hold *hold, struct world *world)
{
    assert_succeeds(scratch, storage_replace(scratch->db, hold, world, &scratch->error));
    world_destroy(world);
}

struct edit {
    const struct region_hold *hold;
    const struct object *object;
};

static bool insert(struct db *db, void *context, struct error *error)
{
    const struct edit *edit = context;
    return storage_insert_object(db, edit->hold, edit->object, error);
}

static void a_change_is_drawn_once_even_after_a_restart(void **state)
{
    struct scratch *scratch = *state;
    const struct tile_name near = {1, 1000, 1000};
    struct region_hold hold;
    struct region_record region = stored_hold(scratch, &hold);
    replace(scratch, &hold, island(scratch, 256));
    assert_int_equal(draw(scratch, &region, &hold), 1);
    assert_pixel(scratch, near, 2, 2, OCEAN);
    assert_pixel(scratch, near, 110, 150, GRASS);
    assert_int_equal(draw(scratch, &region, &hold), 0);

    struct object *roof = slab(110, 150, 40, BLANK, RED, 255);
    assert_succeeds(
        scratch, db_transaction(scratch->db, insert, &(struct edit){&hold, roof}, &scratch->error));
    object_destroy(roof);
    regions_release(&hold);
    scratch_reopen(scratch);
    region = stored_hold(scratch, &hold);
    assert_pixel(scratch, near, 110, 150, GRASS);
    assert_int_equal(draw(scratch, &region, &hold), 1);
    assert_pixel(scratch, near, 110, 150, RED);
    assert_pixel(scratch, near, 150, 110, GRASS);
    /* Cell 1000 is the first of 8 along its tile at zoom 4, and the 105th of 128 at zoom 8. */
    assert_pixel(scratch, (struct tile_name){2, 1000, 1000}, 55, 75, RED);
    assert_pixel(scratch, (struct tile_name){4, 1000, 1000}, 18, 13, GRASS);
    assert_pixel(scratch, (struct tile_name){MAP_MAX_ZOOM, 896, 896}, 100, 100, OCEAN);
    regions_release(&hold);
}

static void prims_show_their_shapes_and_colours_unless_hidden(void **state)
{
    struct scratch *scratch = *state;
    const struct tile_name near = {1, 1000, 1000};
    const struct rgb white = {1, 1, 1};
    struct region_hold hold;
    const struct region_record region = stored_hold(scratch, &hold);
    struct world *world = island(scratch, 256);
    add(scratch, world, slab(100, 100, 45, BLANK, RED, 255));
    add(scratch, world, slab(110, 100, 40, BLANK, BLUE, 255));
    add(scratch, world, slab(150, 100, 40, WOOD, white, 255));
    add(scratch, world, slab(100, 130, 40, BLANK, RED, 20));
    add(scratch, world, slab(130, 130, 1000, BLANK, RED, 255));
    add(scratch, world, slab(158, 130, 5, BLANK, RED, 255));
    add(scratch, world, slab(100, 158, 40, BLANK, RED, 255))->flags |= LLUDP_OBJECT_TEMPORARY;
    struct prim *ring = add(scratch, world, slab(140, 158, 40, BLANK, BLUE, 255));
    ring->shape.profile_curve = 0;
    ring->shape.profile_hollow = 25000;
    add(scratch, world, slab(255, 0, 40, BLANK, BLUE, 255));
    replace(scratch, &hold, world);
    draw(scratch, &region, &hold);

    assert_pixel(scratch, near, 105, 100, RED);
    assert_pixel(scratch, near, 117, 107, BLUE);
    assert_pixel(scratch, near, 150, 100, PLYWOOD);
    assert_pixel(scratch, near, 100, 130, GRASS);
    assert_pixel(scratch, near, 130, 130, GRASS);
    assert_pixel(scratch, near, 158, 130, GRASS);
    assert_pixel(scratch, near, 100, 158, GRASS);
    assert_pixel(scratch, near, 132, 158, BLUE);
    assert_pixel(scratch, near, 130, 167, GRASS);
    assert_pixel(scratch, near, 255, 0, BLUE);
    regions_release(&hold);
}

static struct region_record found(struct scratch *scratch, const char *name, uint32_t x, uint32_t y,
                                  uint32_t size_m)
{
    struct region_record region = {.grid_x = x, .grid_y = y, .size_m = size_m};
    snprintf(region.name, sizeof region.name, "%s", name);
    struct region_record first;
    assert_succeeds(scratch, regions_find_default(scratch->db, &first, &scratch->error));
    region.estate_id = first.estate_id;
    assert_succeeds(scratch, regions_create(scratch->db, &region, &scratch->error));
    return region;
}

static void take(struct scratch *scratch, const struct region_record *region,
                 struct region_hold *hold)
{
    assert_succeeds(scratch, regions_hold(scratch->grid, region, "a test", hold, &scratch->error));
}

static void a_large_region_spans_tiles_and_leaves_none_when_it_shrinks(void **state)
{
    struct scratch *scratch = *state;
    struct region_record region = found(scratch, "Wide", 1001, 1001, 512);
    struct region_hold hold;
    take(scratch, &region, &hold);
    struct world *world = island(scratch, 512);
    add(scratch, world, slab(400, 100, 60, BLANK, RED, 255));
    replace(scratch, &hold, world);
    assert_int_equal(draw(scratch, &region, &hold), 4);
    assert_pixel(scratch, (struct tile_name){1, 1002, 1001}, 144, 100, RED);
    assert_pixel(scratch, (struct tile_name){2, 1002, 1000}, 72, 178, RED);

    replace(scratch, &hold, island(scratch, 256));
    region.size_m = 256;
    assert_int_equal(draw(scratch, &region, &hold), 1);
    assert_null(load_tile(scratch, (struct tile_name){1, 1002, 1001}));
    assert_null(load_tile(scratch, (struct tile_name){2, 1002, 1000}));
    assert_pixel(scratch, (struct tile_name){2, 1000, 1000}, 192, 192, GRASS);
    regions_release(&hold);
}

static void noise_fits_and_a_damaged_tile_is_an_error(void **state)
{
    struct scratch *scratch = *state;
    struct tile *tile = malloc(sizeof *tile);
    assert_non_null(tile);
    uint64_t noise = 1;
    for (size_t i = 0; i < sizeof *tile; i++) {
        noise = noise * 48271 % INT32_MAX;
        ((uint8_t *)tile)[i] = noise >> 8 & 1 ? UINT8_MAX : 0;
    }
    struct buffer jpeg = {0};
    assert_succeeds(scratch, tile_encode(tile, &jpeg, &scratch->error));
    assert_in_range(jpeg.size, 1, sizeof *tile);
    assert_false(tile_decode((lludp_bytes){jpeg.data, jpeg.size / 2}, tile, &scratch->error));
    assert_false(tile_decode(bytes_of_text("no picture"), tile, &scratch->error));
    buffer_free(&jpeg);
    free(tile);
}

static void assert_named(struct scratch *scratch, const char *text, const char *expected)
{
    struct atlas_entries entries = {0};
    assert_succeeds(scratch, atlas_list_named(scratch->db, text, &entries, &scratch->error));
    char names[4 * REGIONS_NAME_SIZE] = "";
    for (size_t i = 0; i < entries.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s;", entries.at[i].name);
    free(entries.at);
    assert_string_equal(names, expected);
}

static void every_region_is_listed_by_place_and_name_with_its_visitors(void **state)
{
    struct scratch *scratch = *state;
    const struct region_record bay = found(scratch, "Bay", 10, 10, 512);
    found(scratch, "A Bay", 12, 10, 256);
    found(scratch, "Bay 100%", 20, 10, 256);
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    assert_succeeds(scratch, visits_begin(scratch->db, ann, bay.id, &scratch->error));

    struct atlas_entries entries = {0};
    assert_succeeds(scratch, atlas_list_within(scratch->db, (struct cell_range){11, 11, 12, 11},
                                               &entries, &scratch->error));
    assert_int_equal(entries.count, 1);
    assert_string_equal(entries.at->name, "Bay");
    assert_int_equal(entries.at->size_m, 512);
    assert_int_equal(entries.at->agent_count, 1);
    free(entries.at);

    assert_named(scratch, "bAY", "Bay;Bay 100%;A Bay;");
    assert_named(scratch, "%", "Bay 100%;");
    assert_named(scratch, "B_y", "");
}

/* The first marker, or zeros. */
static struct marker first_marker(struct scratch *scratch, struct marker_query query)
{
    struct markers markers = {0};
    assert_succeeds(scratch, atlas_list_markers(scratch->db, &query, &markers, &scratch->error));
    const struct marker first = markers.count > 0 ? markers.at[0] : (struct marker){0};
    free(markers.at);
    return first;
}

static void markers_of_a_stopped_region_respect_ratings_and_buyers(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid buyer = {{1}}, other = {{2}};
    const struct region_record region = found(scratch, "Far", 10, 20, 256);
    struct region_hold hold;
    take(scratch, &region, &hold);
    struct world *world = island(scratch, 256);
    world->settings.maturity = MATURITY_ADULT;
    telehub_connect(&world->settings.telehub,
                    add(scratch, world, slab(30, 40, 30, BLANK, RED, 255))->object);
    struct parcel *parcel = world->land.parcels[0];
    parcel->flags |= PARCEL_FOR_SALE | PARCEL_MATURE_PUBLISH;
    parcel->sale_price = 70;
    parcel->buyer_id = buyer;
    replace(scratch, &hold, world);
    regions_release(&hold);

    const struct marker hub = first_marker(scratch, (struct marker_query){.kind = MARKER_TELEHUB});
    assert_int_equal(hub.x_m, 10 * 256 + 30);
    assert_int_equal(hub.y_m, 20 * 256 + 40);
    const struct marker_query query = {MARKER_ADULT_LAND_FOR_SALE, buyer, MATURITY_ADULT, 0, 0};
    assert_int_equal(first_marker(scratch, query).details[0], 256 * 256);
    assert_int_equal(first_marker(scratch, query).details[1], 70);
    const struct marker_query blind[] = {
        {MARKER_ADULT_LAND_FOR_SALE, other, MATURITY_ADULT, 0, 0},
        {MARKER_ADULT_LAND_FOR_SALE, buyer, MATURITY_MODERATE, 0, 0},
        {MARKER_LAND_FOR_SALE, buyer, MATURITY_ADULT, 0, 0},
        {UINT32_MAX, buyer, MATURITY_ADULT, 0, 0},
    };
    for (size_t i = 0; i < sizeof blind / sizeof *blind; i++)
        assert_int_equal(first_marker(scratch, blind[i]).x_m, 0);

    assert_succeeds(scratch, db_run(scratch->db, "UPDATE worlds SET maturity = 0", DB_NO_ARGUMENTS,
                                    &scratch->error));
    struct marker_query milder = {MARKER_LAND_FOR_SALE, buyer, MATURITY_MODERATE, 0, 0};
    assert_int_equal(first_marker(scratch, milder).details[1], 70);
    milder.max_maturity = MATURITY_GENERAL;
    assert_int_equal(first_marker(scratch, milder).x_m, 0);
}

static void events_and_classifieds_are_marked_while_they_last(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    struct region_hold hold;
    const struct region_record region = stored_hold(scratch, &hold);
    replace(scratch, &hold, island(scratch, 256));
    regions_release(&hold);
    const struct db_arguments arguments =
        DB_ARGUMENTS(db_uuid(ann), db_uuid(region.id), db_integer(clock_unix_s() + 3600));
    assert_succeeds(
        scratch,
        db_run(scratch->db,
               "INSERT INTO events (id, name, description, search_key, host_id, region_id, x, y, z,"
               " category, rating, starts_at, ends_at, cover_charge) VALUES"
               " (258, 'Dance', '', '', $1, $2, 5, 6, 70, 0, 1, $3, $3 + 60, 0),"
               " (2, 'Over', '', '', $1, $2, 5, 6, 70, 0, 0, 1, 2, 0)",
               arguments, &scratch->error));
    assert_succeeds(
        scratch,
        db_run(scratch->db,
               "INSERT INTO classifieds (id, owner_id, category, flags, rating, price, created_at,"
               " expires_at, name, description, search_key, snapshot_id, region_id, parcel_id, x, "
               "y, z)"
               " VALUES ($1, $1, 0, 0, 1, 0, 0, $3, 'Hats', '', '', $1, $2, $1, 7, 8, 9)",
               arguments, &scratch->error));

    struct marker_query query = {.kind = MARKER_MODERATE_EVENT, .max_maturity = MATURITY_MODERATE};
    const struct marker event = first_marker(scratch, query);
    assert_string_equal(lludp_uuid_format(event.id).text, "00000000-0000-0000-0000-000000000102");
    assert_int_equal(event.details[1], 70);
    query.kind = MARKER_GENERAL_EVENT;
    assert_int_equal(first_marker(scratch, query).x_m, 0);
    query.kind = MARKER_CLASSIFIED;
    assert_int_equal(first_marker(scratch, query).x_m, 1000 * 256 + 7);
    query.max_maturity = MATURITY_GENERAL;
    assert_int_equal(first_marker(scratch, query).x_m, 0);

    assert_succeeds(scratch, db_run(scratch->db, "UPDATE worlds SET maturity = 2", DB_NO_ARGUMENTS,
                                    &scratch->error));
    query = (struct marker_query){.kind = MARKER_MODERATE_EVENT, .max_maturity = MATURITY_ADULT};
    assert_int_equal(first_marker(scratch, query).x_m, 0);
    query.kind = MARKER_ADULT_EVENT;
    assert_int_equal(first_marker(scratch, query).details[1], 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_change_is_drawn_once_even_after_a_restart),
        WORLD_TEST(prims_show_their_shapes_and_colours_unless_hidden),
        WORLD_TEST(a_large_region_spans_tiles_and_leaves_none_when_it_shrinks),
        FOLDER_TEST(noise_fits_and_a_damaged_tile_is_an_error),
        WORLD_TEST(every_region_is_listed_by_place_and_name_with_its_visitors),
        WORLD_TEST(markers_of_a_stopped_region_respect_ratings_and_buyers),
        WORLD_TEST(events_and_classifieds_are_marked_while_they_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
