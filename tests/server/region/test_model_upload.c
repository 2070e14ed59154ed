/* What checking an uploaded model may cost. */
#include "region/model_upload.h"

#include <stdlib.h>

#include <zlib.h>

#include "base/random.h"
#include "grid/asset_check.h"
#include "support/http_message.h"
#include "support/testing.h"

enum { BLOCK_BYTES = 4 << 20, LEVEL_COUNT = 4, PACKED_SIZE = 32 << 10 };

/* Its levels of detail share one block of zeros. */
static struct buffer inflating_mesh(void)
{
    static const char *const LEVELS[LEVEL_COUNT] = {"high_lod", "medium_lod", "low_lod",
                                                    "lowest_lod"};
    static uint8_t zeros[BLOCK_BYTES], packed[PACKED_SIZE];
    uLongf packed_size = sizeof packed;
    assert_int_equal(compress(packed, &packed_size, zeros, sizeof zeros), Z_OK);
    lludp_llsd *header = lludp_llsd_map();
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        lludp_llsd_set(lludp_llsd_set(header, LEVELS[i], lludp_llsd_map()), "size",
                       lludp_llsd_integer((int32_t)packed_size));
    char *text;
    size_t size;
    assert_int_equal(lludp_llsd_format(LLUDP_LLSD_AS_BINARY, header, &text, &size), LLUDP_OK);
    const char *map = memchr(text, '{', size);
    struct buffer mesh = {0};
    buffer_append(&mesh, map, size - (size_t)(map - text));
    buffer_append(&mesh, packed, packed_size);
    free(text);
    lludp_llsd_free(header);
    return mesh;
}

static bool prepare(size_t mesh_count, struct error *error)
{
    lludp_llsd *resources;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION,
                                      bytes_of("{'instance_list':[{'mesh':i0,'scale':[r1,r1,r1],"
                                               "'rotation':[r0,r0,r0,r1]}]}"),
                                      &resources),
                     LLUDP_OK);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_meshes_of_a_model_share_the_limit_on_unpacking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
