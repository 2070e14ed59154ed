/* Meshes and sculpts, from stored assets to shapes. The region's thread is not running: each test
 * turns its loop. */
#include "region/solid_loader.h"

#include <lludp/llsd.h>
#include <lludp/packed.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/random.h"
#include "content/content.h"
#include "formats/mesh_solid.h"
#include "formats/sculpt_texture.h"
#include "grid/assets.h"
#include "region/runner.h"
#include "region/state.h"
#include "server/archive/packing.h"
#include "server/geometry/measures.h"
#include "server/world/building.h"
#include "world/space.h"

/* Blocks in LLSD notation. Points are three 16-bit numbers, so these are the corners of a box. */
#define BOTTOM                                                                                     \
    "000000000000"                                                                                 \
    "FFFF00000000"                                                                                 \
    "0000FFFF0000"                                                                                 \
    "FFFFFFFF0000"
#define TOP                                                                                        \
    "00000000FFFF"                                                                                 \
    "FFFF0000FFFF"                                                                                 \
    "0000FFFFFFFF"                                                                                 \
    "FFFFFFFFFFFF"
#define LOW_TOP                                                                                    \
    "000000000040"                                                                                 \
    "FFFF00000040"                                                                                 \
    "0000FFFF0040"                                                                                 \
    "FFFFFFFF0040"
#define HIGH_BOTTOM                                                                                \
    "0000000000C0"                                                                                 \
    "FFFF000000C0"                                                                                 \
    "0000FFFF00C0"                                                                                 \
    "FFFFFFFF00C0"
#define EAST_HALF "'Min':[r0,r-0.5,r-0.5],'Max':[r0.5,r0.5,r0.5]"
#define SINGLE_HULL "'BoundingVerts':b16\"" BOTTOM TOP "\""
#define TWO_SLABS "'HullList':b16\"0808\",'Positions':b16\"" BOTTOM LOW_TOP HIGH_BOTTOM TOP "\""
#define FACES(domain, triangles)                                                                   \
    "[{'NoGeometry':true},{'PositionDomain':{" domain "},'Position':b16\"" BOTTOM TOP              \
    "\",'TriangleList':b16\"" triangles "\"}]"
#define TETRAHEDRON                                                                                \
    "000002000100"                                                                                 \
    "000001000400"                                                                                 \
    "000004000200"                                                                                 \
    "010002000400"
#define FLOOR                                                                                      \
    "000001000300"                                                                                 \
    "000003000200"

struct block {
    const char *name, *notation;
};

#define MESH(...) make_mesh((const struct block[]){__VA_ARGS__, {0}})

static void append_binary(struct buffer *buffer, lludp_llsd *value)
{
    char *bytes;
    size_t size;
    assert_int_equal(lludp_llsd_format(LLUDP_LLSD_AS_BINARY, value, &bytes, &size), LLUDP_OK);
    buffer_append(buffer, bytes, size);
    free(bytes);
    lludp_llsd_free(value);
}

static struct buffer make_mesh(const struct block *blocks)
{
    struct buffer body = {0}, mesh = {0};
    lludp_llsd *header = lludp_llsd_map();
    for (; blocks->name; blocks++) {
        lludp_llsd *value;
        assert_int_equal(
            lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, bytes_of_text(blocks->notation), &value),
            LLUDP_OK);
        struct buffer plain = {0};
        append_binary(&plain, value);
        uint8_t packed[1024];
        uLongf size = sizeof packed;
        assert_int_equal(compress(packed, &size, plain.data, plain.size), Z_OK);
        lludp_llsd *place = lludp_llsd_set(header, blocks->name, lludp_llsd_map());
        lludp_llsd_set(place, "offset", lludp_llsd_integer((int32_t)body.size));
        lludp_llsd_set(place, "size", lludp_llsd_integer((int32_t)size));
        buffer_append(&body, packed, size);
        buffer_free(&plain);
    }
    append_binary(&mesh, header);
    buffer_append(&mesh, body.data, body.size);
    buffer_free(&body);
    return mesh;
}

/* NAN if it has no solid. It frees the mesh. */
static double volume_of(struct buffer mesh, bool is_convex)
{
    struct error error;
    const struct recipe recipe = {.sculpt_type = SCULPT_MESH, .is_convex = is_convex};
    struct solid *solid = mesh_solid(buffer_bytes(&mesh), &recipe, &error);
    const double volume = solid ? signed_volume(solid) : (double)NAN;
    solid_destroy(solid);
    buffer_free(&mesh);
    return volume;
}

static void a_mesh_collides_as_the_best_block_that_it_has(void **state)
{
    (void)state;
    const struct block slabs = {"physics_convex", "{" SINGLE_HULL "," TWO_SLABS "}"};
    const struct block hull = {"physics_convex", "{" EAST_HALF "," SINGLE_HULL "}"};
    const struct block physics = {"physics_mesh", FACES("", TETRAHEDRON)};
    const struct block drawn = {"high_lod", FACES(EAST_HALF, TETRAHEDRON)};
    assert_near(volume_of(MESH(drawn, physics, slabs), false), 0.5, 1e-3);
    assert_near(volume_of(MESH(drawn, physics, slabs), true), 1, 1e-3);
    assert_near(volume_of(MESH(drawn, physics, hull), false), 1.0 / 6, 1e-3);
    assert_near(volume_of(MESH(drawn, hull), false), 0.5, 1e-3);
    assert_near(volume_of(MESH(drawn), false), 1.0 / 12, 1e-3);
    assert_near(volume_of(MESH({"physics_convex", "{" TWO_SLABS "}"}), true), 1, 1e-3);
}

static void a_damaged_block_is_passed_over_and_wild_numbers_stay_in_the_box(void **state)
{
    (void)state;
    const struct block drawn = {"low_lod", FACES("", TETRAHEDRON)};
    const struct block bad_index = {"physics_mesh", FACES("", TETRAHEDRON "000001000800")};
    const struct block cut = {"physics_convex",
                              "{'HullList':b16\"00\",'Positions':b16\"" TOP "\"}"};
    assert_near(volume_of(MESH(drawn, bad_index, cut), false), 1.0 / 6, 1e-3);
    assert_true(isnan(volume_of(MESH(bad_index, cut), false)));
    const struct block wild = {"physics_convex",
                               "{'Min':[r-1e300,r-9,r-9],'Max':[r1e300,r9,r9]," SINGLE_HULL "}"};
    assert_near(volume_of(MESH(wild), false), 1, 1e-3);

    struct buffer whole = MESH(drawn);
    for (size_t size = 0; size < whole.size; size++) {
        struct error error;
        assert_null(mesh_solid((lludp_bytes){whole.data, size}, &(struct recipe){0}, &error));
    }
    buffer_free(&whole);
}

static void a_mirrored_mesh_changes_sides_and_stays_right_side_out(void **state)
{
    (void)state;
    struct buffer mesh = MESH({"physics_convex", "{" EAST_HALF "," SINGLE_HULL "}"});
    struct error error;
    struct solid *solid =
        mesh_solid(buffer_bytes(&mesh),
                   &(struct recipe){.sculpt_type = SCULPT_MESH | SCULPT_MIRRORED}, &error);
    assert_non_null(solid);
    assert_int_equal(winding_number(solid, POINT(-0.25, 0, 0)), 1);
    assert_int_equal(winding_number(solid, POINT(0.25, 0, 0)), 0);
    solid_destroy(solid);
    buffer_free(&mesh);
}

static void a_sculpt_map_that_asks_for_much_memory_is_refused_unread(void **state)
{
    (void)state;
    enum { WIDTH = 8, TILE_WIDTH = 24, COMPONENTS = 41, CODING = 42 };
    const lludp_bytes original = content_find(CONTENT_UNSET_TEXTURE)->bytes;
    const size_t coding = CODING + (size_t)3 * original.data[COMPONENTS];
    const uint8_t *tile_part = memmem(original.data, original.size, "\xFF\x90\x00\x0A", 4);
    assert_non_null(tile_part);
    const size_t part_length = (size_t)(tile_part - original.data) + 6;
    const struct {
        size_t at;
        uint8_t bytes[4];
    } CHANGES[] = {
        {WIDTH, {0, 0, 8, 0}},
        {TILE_WIDTH, {0, 0, 0, 1}},
        {coding + 5, {0, 0xFF, 0xFF, 0}}, /* layers */
        {coding + 10, {0, 0, 0, 1}},      /* blocks of four pixels */
        {part_length, {0xAC, 0, 0, 0}},
    };
    const struct recipe recipe = {.sculpt_type = SCULPT_PLANE};
    struct error error;
    struct solid *solid = sculpt_texture_solid(original, &recipe, &error);
    assert_non_null(solid);
    solid_destroy(solid);
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        struct buffer changed = {0};
        buffer_append(&changed, original.data, original.size);
        memcpy(changed.data + CHANGES[i].at, CHANGES[i].bytes, sizeof CHANGES[i].bytes);
        assert_null(sculpt_texture_solid(buffer_bytes(&changed), &recipe, &error));
        assert_holds(error.text, "no plain colour picture");
        buffer_free(&changed);
    }
}

static struct region *open_region(struct scratch *scratch)
{
    struct region_config config = {.grid = scratch->grid};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    struct region *region = region_create(&config, &scratch->error);
    assert_non_null(region);
    return region;
}

static void load_wanted(struct region *region)
{
    while (region->world->solids.wanted_count > 0) {
        uv_run(&region->loop, UV_RUN_NOWAIT);
        grid_drain(region->grid);
    }
}

static struct prim *add_mesh(struct world *world, lludp_uuid asset_id, float x)
{
    struct prim *prim = object_root(add_boxes(world, 1));
    uint8_t sculpt[17] = {[16] = SCULPT_MESH};
    memcpy(sculpt, &asset_id, sizeof asset_id);
    set_extra_param(prim, LLUDP_EXTRA_SCULPT, sculpt, sizeof sculpt);
    prim->position = (lludp_vec3){x, 50, 100};
    prim->scale = (lludp_vec3){10, 10, 10};
    space_update_object(world, prim->object);
    return prim;
}

static void someone_in_a_mesh_is_held_until_its_floor_has_come(void **state)
{
    struct scratch *scratch = *state;
    struct buffer mesh = MESH({"physics_mesh", FACES("", FLOOR)});
    const lludp_uuid id = random_uuid();
    enum asset_outcome outcome;
    assert_succeeds(scratch, assets_store(scratch->db, id, ASSET_MESH, buffer_bytes(&mesh),
                                          &outcome, &scratch->error));
    buffer_free(&mesh);
    struct region *region = open_region(scratch);
    add_mesh(region->world, id, 50);
    const struct prim *missing = add_mesh(region->world, random_uuid(), 80);

    const struct capsule inside = {POINT(50, 50, 100), POINT(50, 50, 101), 0.25F};
    struct space_hit hit;
    struct shape shape;
    assert_true(space_sweep(region->world, inside, POINT(0, 0, -9), NULL, &hit) && hit.is_awaited);
    assert_int_equal(space_prim_shape(region->world, missing, &shape), SOLIDITY_AWAITED);
    load_wanted(region);
    assert_true(space_sweep(region->world, inside, POINT(0, 0, -9), NULL, &hit) && !hit.is_awaited);
    assert_point_near(hit.touch.point, POINT(50, 50, 95), 1e-3);
    assert_int_equal(space_prim_shape(region->world, missing, &shape), SOLIDITY_UNKNOWN);
    assert_succeeds(scratch, region_destroy(region, &scratch->error));
}

static void past_the_ration_of_a_turn_prims_are_shaped_on_another_thread(void **state)
{
    enum { PRIMS = 30 };
    struct scratch *scratch = *state;
    struct region *region = open_region(scratch);
    struct object *object = add_boxes(region->world, PRIMS);
    uv_run(&region->loop, UV_RUN_NOWAIT);
    struct shape shape;
    for (size_t i = 0; i < PRIMS; i++) {
        object->prims[i]->shape =
            (lludp_shape){.path_curve = 0x20, .path_scale_y = (uint8_t)(150 + i)};
        space_prim_shape(region->world, object->prims[i], &shape);
    }
    assert_in_range(region->world->solids.wanted_count, 1, PRIMS - 1);
    load_wanted(region);
    for (size_t i = 0; i < PRIMS; i++)
        assert_int_equal(space_prim_shape(region->world, object->prims[i], &shape), SOLIDITY_SOLID);
    assert_int_equal(region->world->solids.settled_count, PRIMS);
    assert_succeeds(scratch, region_destroy(region, &scratch->error));
}

struct census {
    struct world *world;
    size_t solid, unknown, outward, filling;
};

static bool count_shape(struct prim *prim, void *context)
{
    struct census *census = context;
    lludp_extra_params params = lludp_extra_params_of(prim_bytes(prim, PRIM_EXTRA_PARAMS));
    lludp_extra_param param = {0};
    while (param.type != LLUDP_EXTRA_SCULPT && lludp_extra_params_next(&params, &param))
        continue;
    if (param.type != LLUDP_EXTRA_SCULPT)
        return true;
    struct shape shape;
    const enum solidity solidity = space_prim_look(census->world, prim, &shape);
    census->unknown += solidity == SOLIDITY_UNKNOWN;
    if (solidity == SOLIDITY_SOLID) {
        const struct bounds bounds = shape.solid->bounds;
        census->solid++;
        census->outward += is_closed(shape.solid) && signed_volume(shape.solid) > 0;
        census->filling += glms_vec3_min(glms_vec3_sub(bounds.max, bounds.min)) > 0.9F;
    }
    return true;
}

static struct census take_census(struct scratch *scratch, const char *sample)
{
    assert_true(import_path(scratch, shared_file_or_skip(sample), REPLACING).succeeded);
    struct region *region = open_region(scratch);
    const struct bounds everywhere = bounds_around(POINT(0, 0, 0), POINT(1e5, 1e5, 1e5));
    struct census census = {.world = region->world};
    space_visit(region->world, everywhere, count_shape, &census);
    assert_int_equal(census.solid + census.unknown, 0);
    load_wanted(region);
    space_visit(region->world, everywhere, count_shape, &census);
    assert_succeeds(scratch, region_destroy(region, &scratch->error));
    return census;
}

/* Uploading scales each mesh to fill its box. */
static void the_sample_cars_fill_their_boxes(void **state)
{
    const struct census census = take_census(*state, "samples/made-mesh-cars.oar");
    assert_int_equal(census.solid, 108);
    assert_int_equal(census.filling, 108);
}

/* Viewers draw only the outside, so a map read upside down would show here. */
static void the_sample_sculpts_face_outward(void **state)
{
    const struct census census = take_census(*state, "samples/waterwars-rg01.oar");
    assert_int_equal(census.solid, 448);
    assert_int_equal(census.outward, 448 - 45); /* those are planes */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_collides_as_the_best_block_that_it_has),
        cmocka_unit_test(a_damaged_block_is_passed_over_and_wild_numbers_stay_in_the_box),
        cmocka_unit_test(a_mirrored_mesh_changes_sides_and_stays_right_side_out),
        cmocka_unit_test(a_sculpt_map_that_asks_for_much_memory_is_refused_unread),
        WORLD_TEST(someone_in_a_mesh_is_held_until_its_floor_has_come),
        WORLD_TEST(past_the_ration_of_a_turn_prims_are_shaped_on_another_thread),
        WORLD_TEST(the_sample_cars_fill_their_boxes),
        WORLD_TEST(the_sample_sculpts_face_outward),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
