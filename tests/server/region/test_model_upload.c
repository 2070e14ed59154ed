/* The checks of a model's meshes, and what they may cost. */
#include "region/model_upload.h"

#include <stdlib.h>

#include <zlib.h>

#include "base/random.h"
#include "grid/asset_check.h"
#include "support/http_message.h"
#include "support/testing.h"

enum { BLOCK_BYTES = 4 << 20, LEVEL_COUNT = 4, PACKED_SIZE = 32 << 10 };

static lludp_llsd *from_notation(const char *text)
{
    lludp_llsd *value;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, bytes_of(text), &value), LLUDP_OK);
    return value;
}

/* Takes the value. */
static struct buffer as_binary(lludp_llsd *value)
{
    char *bytes;
    size_t size;
    assert_int_equal(lludp_llsd_format(LLUDP_LLSD_AS_BINARY, value, &bytes, &size), LLUDP_OK);
    lludp_llsd_free(value);
    return (struct buffer){.data = (uint8_t *)bytes, .size = size, .capacity = size};
}

/* Takes the block, which all levels of detail share. */
static struct buffer mesh_of(struct buffer block)
{
    static const char *const LEVELS[LEVEL_COUNT] = {"high_lod", "medium_lod", "low_lod",
                                                    "lowest_lod"};
    static uint8_t packed[PACKED_SIZE];
    uLongf packed_size = sizeof packed;
    assert_int_equal(compress(packed, &packed_size, block.data, block.size), Z_OK);
    buffer_free(&block);
    lludp_llsd *header = lludp_llsd_map();
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        lludp_llsd_set(lludp_llsd_set(header, LEVELS[i], from_notation("{'offset':i0}")), "size",
                       lludp_llsd_integer((int32_t)packed_size));
    struct buffer mesh = as_binary(header);
    buffer_append(&mesh, packed, packed_size);
    return mesh;
}

static struct buffer inflating_mesh(void)
{
    static uint8_t zeros[BLOCK_BYTES];
    lludp_llsd *faces = lludp_llsd_array();
    lludp_llsd_set(lludp_llsd_append(faces, lludp_llsd_map()), "Position",
                   lludp_llsd_binary((lludp_bytes){zeros, sizeof zeros}));
    return mesh_of(as_binary(faces));
}

static void a_face_that_would_be_read_past_its_end_is_refused(void **state)
{
    (void)state;
#define TWO_VERTICES "'Position':b16\"000000000000000000000000\","
    static const struct {
        const char *faces, *fault;
    } CASES[] = {
        {"[{" TWO_VERTICES "'TriangleList':b16\"000001000100\"},{'NoGeometry':1}]", NULL},
        {"[{" TWO_VERTICES "'Weights':b16\"01FFFFFFFF\"}]", NULL},
        {"[{" TWO_VERTICES "'TriangleList':b16\"000001000200\"}]", "names a vertex"},
        {"[{" TWO_VERTICES "'Normal':b16\"000000000000\"}]", "too few"},
        {"[{" TWO_VERTICES "'TexCoord0':b16\"00000000\"}]", "too few"},
        {"[{" TWO_VERTICES "'Weights':b16\"01FFFF\"}]", "too few"},
        {"[{'Position':'a string of text','TriangleList':b16\"0000\"}]", "names a vertex"},
        {"[{'TriangleLisX':b16\"0000\",'TriangleList':b16\"\"}]", "damaged"},
        {"i1", "damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct buffer block = as_binary(from_notation(CASES[i].faces));
        uint8_t *mark = memchr(block.data, 'X', block.size);
        if (mark)
            *mark = 't'; /* which repeats a key */
        struct buffer mesh = mesh_of(block);
        struct error error = {0};
        const bool is_accepted = asset_check(ASSET_MESH, buffer_bytes(&mesh), &error);
        buffer_free(&mesh);
        if (CASES[i].fault ? !strstr(error.text, CASES[i].fault) : !is_accepted)
            fail_msg("%s: %s", CASES[i].faces, is_accepted ? "accepted" : error.text);
    }
}

static bool prepare(size_t mesh_count, struct error *error)
{
    lludp_llsd *resources = from_notation(
        "{'instance_list':[{'mesh':i0,'scale':[r1,r1,r1],'rotation':[r0,r0,r0,r1]}]}");
    struct buffer mesh = inflating_mesh();
    lludp_llsd *meshes = lludp_llsd_set(resources, "mesh_list", lludp_llsd_array());
    for (size_t i = 0; i < mesh_count; i++)
        lludp_llsd_append(meshes, lludp_llsd_binary(buffer_bytes(&mesh)));
    const struct inventory_item item =
        inventory_new_item(random_uuid(), ASSET_OBJECT, INVENTORY_OBJECT, "Model");
    struct model_upload upload = {0};
    const bool is_prepared = model_upload_prepare(&upload, resources, &item, error);
    model_upload_free(&upload);
    buffer_free(&mesh);
    lludp_llsd_free(resources);
    return is_prepared;
}

static void the_meshes_of_a_model_share_the_limit_on_unpacking(void **state)
{
    (void)state;
    struct error error;
    if (!prepare(2, &error))
        fail_msg("%s", error.text);
    assert_false(prepare(ASSET_MAX_MESH_UNPACKED_BYTES / (LEVEL_COUNT * BLOCK_BYTES) + 1, &error));
    assert_non_null(strstr(error.text, "more than 128 MiB"));
}

static void the_parts_of_a_model_keep_their_physics_shapes(void **state)
{
    (void)state;
    lludp_llsd *resources = from_notation("{'mesh_list':[b16\"00\"],'instance_list':["
                                          "{'mesh':i0,'physics_shape_type':i2},"
                                          "{'mesh':i0,'physics_shape_type':i1}]}");
    struct model model = {0};
    struct error error;
    assert_true(model_read(resources, &(struct model_details){.name = "", .description = ""},
                           &model, &error));
    assert_int_equal(model.object->prims[0]->physics_shape, PHYSICS_SHAPE_CONVEX_HULL);
    assert_int_equal(model.object->prims[1]->physics_shape, PHYSICS_SHAPE_NONE);
    model_free(&model);
    lludp_llsd_free(resources);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_that_would_be_read_past_its_end_is_refused),
        cmocka_unit_test(the_parts_of_a_model_keep_their_physics_shapes),
        cmocka_unit_test(the_meshes_of_a_model_share_the_limit_on_unpacking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
