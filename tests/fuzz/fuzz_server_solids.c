/* The readers of meshes and sculpt maps, and the maker of parametric prims. Mutation seldom finds a
 * whole header or zlib stream, so the input is also put inside sound ones. */
#include "fuzzing.h"

#include <lludp/llsd.h>
#include <zlib.h>

#include "base/buffer.h"
#include "content/content.h"
#include "formats/mesh_solid.h"
#include "formats/sculpt_texture.h"
#include "geometry/shape.h"

/* What is let in must bear being touched. */
static void touch_and_release(struct solid *solid, float reach)
{
    if (!solid)
        return;
    REQUIRE(glms_vec3_max(solid->bounds.max) <= reach &&
            glms_vec3_min(solid->bounds.min) >= -reach);
    const struct shape shape = {.kind = SHAPE_TRIANGLES,
                                .solid = solid,
                                .rotation = GLMS_QUAT_IDENTITY_INIT,
                                .size = {{8, 0.001F, 3}}};
    const struct capsule capsule = {{{0, 0, 0}}, {{0, 0, 1}}, 0.25F};
    struct touch touch;
    if (shape_overlap(&shape, capsule, &touch, 1) > 0)
        REQUIRE(isfinite(touch.depth) && fabsf(glms_vec3_norm(touch.normal) - 1) < 0.01F);
    if (shape_sweep(&shape, capsule, (vec3s){{1, 0.5F, -2}}, &touch))
        REQUIRE(touch.fraction >= 0 && touch.fraction <= 1);
    solid_destroy(solid);
}

/* These take the value. */

static void append_binary(struct buffer *buffer, lludp_llsd *value)
{
    char *bytes;
    size_t size;
    if (lludp_llsd_format(LLUDP_LLSD_AS_BINARY, value, &bytes, &size) == LLUDP_OK) {
        buffer_append(buffer, bytes, size);
        free(bytes);
    }
    lludp_llsd_free(value);
}

static void read_as_block(const char *name, lludp_llsd *block, const struct recipe *recipe)
{
    struct buffer plain = {0}, mesh = {0};
    append_binary(&plain, block);
    uLongf size = compressBound(plain.size);
    uint8_t *packed = malloc(size);
    REQUIRE(packed && compress2(packed, &size, plain.data, plain.size, Z_NO_COMPRESSION) == Z_OK);
    lludp_llsd *header = lludp_llsd_map();
    lludp_llsd *place = lludp_llsd_set(header, name, lludp_llsd_map());
    lludp_llsd_set(place, "size", lludp_llsd_integer((int32_t)size));
    append_binary(&mesh, header);
    buffer_append(&mesh, packed, size);
    struct error error;
    touch_and_release(mesh_solid(buffer_bytes(&mesh), recipe, &error), 0.501F);
    free(packed);
    buffer_free(&plain);
    buffer_free(&mesh);
}

/* A map that is both a face and a set of hulls, with its members cut from the input. */
static lludp_llsd *members_of(lludp_bytes input)
{
    static const char *const BINARIES[] = {"HullList", "TriangleList", "BoundingVerts", "Position",
                                           "Positions"};
    lludp_reader reader = lludp_reader_of(input);
    lludp_llsd *map = lludp_llsd_map();
    for (size_t i = 0; i < sizeof BINARIES / sizeof *BINARIES; i++) {
        const size_t size = lludp_read_u8(&reader) * (i + 1), left = lludp_reader_left(&reader);
        lludp_llsd_set(map, BINARIES[i],
                       lludp_llsd_binary(lludp_read_bytes(&reader, size < left ? size : left)));
    }
    for (int end = 0; end < 2 && lludp_reader_left(&reader) > 0; end++) {
        lludp_llsd *corner = lludp_llsd_set(map, end ? "Max" : "Min", lludp_llsd_array());
        for (int axis = 0; axis < 3; axis++)
            lludp_llsd_append(corner, lludp_llsd_real((double)lludp_read_f32(&reader)));
    }
    return map;
}

static void read_as_mesh(lludp_bytes input, const struct recipe *recipe)
{
    struct error error;
    touch_and_release(mesh_solid(input, recipe, &error), 0.501F);
    read_as_block("physics_convex", members_of(input), recipe);
    lludp_llsd *faces = lludp_llsd_array();
    lludp_llsd_append(faces, members_of(input));
    read_as_block("physics_mesh", faces, recipe);
}

/* The input is also read as pairs of a place and a byte, which patch a built-in texture. */
static void read_as_sculpt(lludp_bytes input, const struct recipe *recipe)
{
    struct error error;
    touch_and_release(sculpt_texture_solid(input, recipe, &error), 0.501F);
    const lludp_bytes original = content_find(CONTENT_UNSET_TEXTURE)->bytes;
    struct buffer patched = {0};
    buffer_append(&patched, original.data, original.size);
    REQUIRE(!patched.failed);
    for (size_t i = 0; i + 1 < input.size; i += 2)
        patched.data[input.data[i] % patched.size] = input.data[i + 1];
    touch_and_release(sculpt_texture_solid(buffer_bytes(&patched), recipe, &error), 0.501F);
    buffer_free(&patched);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    struct recipe recipe = {.sculpt_type = data[1], .is_convex = data[0] & 4};
    const lludp_bytes input = {data + 2, size - 2};
    if (data[0] % 4 == 0) {
        memcpy(&recipe.shape, input.data,
               input.size < sizeof recipe.shape ? input.size : sizeof recipe.shape);
        touch_and_release(recipe_extrude(&recipe), 3);
    } else if (data[0] % 4 == 1) {
        read_as_sculpt(input, &recipe);
    } else {
        read_as_mesh(input, &recipe);
    }
    return 0;
}
