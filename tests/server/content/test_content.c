/* The built-in assets, read as a viewer reads them. */
#include "content/content.h"

#include <stdlib.h>
#include <sys/param.h>

#include <lludp/codec.h>
#include <lludp/messages.h>
#include <openjpeg.h>

#include "grid/asset_check.h"
#include "server/scratch.h"
#include "support/capture.h"
#include "world/settings.h"

enum { SMALLEST_LEVEL = 5, FIRST_FETCH_BYTES = 600, ALPHA = 3, BAKE_CHANNELS = 5 };

static lludp_uuid id_of(const char *text)
{
    lludp_uuid id;
    assert_true(lludp_uuid_parse(text, strlen(text), &id));
    return id;
}

static OPJ_SIZE_T read_some(void *out, OPJ_SIZE_T wanted, void *context)
{
    lludp_bytes *rest = context;
    const size_t size = MIN(wanted, rest->size);
    memcpy(out, rest->data, size);
    *rest = (lludp_bytes){rest->data + size, rest->size - size};
    return size > 0 ? size : (OPJ_SIZE_T)-1;
}

/* Halved `level` times, from at most `max_bytes`. */
static opj_image_t *decode(lludp_uuid id, uint32_t level, size_t max_bytes)
{
    const struct content_asset *asset = content_find(id);
    assert_non_null(asset);
    lludp_bytes rest = {asset->bytes.data, MIN(asset->bytes.size, max_bytes)};
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    parameters.cp_reduce = level;
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_default_create(OPJ_TRUE);
    opj_stream_set_user_data(stream, &rest, NULL);
    opj_stream_set_user_data_length(stream, rest.size);
    opj_stream_set_read_function(stream, read_some);
    opj_image_t *image = NULL;
    assert_true(opj_setup_decoder(codec, &parameters) &&
                opj_decoder_set_strict_mode(codec, max_bytes == SIZE_MAX) &&
                opj_read_header(stream, codec, &image) && opj_decode(codec, stream, image));
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return image;
}

static float mean_of(const opj_image_comp_t *plane)
{
    const size_t count = (size_t)plane->w * plane->h;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += plane->data[i];
    return (float)sum / (float)count;
}

static void every_texture_decodes_and_its_first_bytes_give_a_likeness(void **state)
{
    (void)state;
    for (size_t i = 0; i < CONTENT_ASSET_COUNT; i++) {
        if (CONTENT_ASSETS[i].type != ASSET_TEXTURE)
            continue;
        opj_image_t *whole = decode(CONTENT_ASSETS[i].id, 0, SIZE_MAX);
        opj_image_t *small = decode(CONTENT_ASSETS[i].id, SMALLEST_LEVEL, FIRST_FETCH_BYTES);
        assert_true(powerof2(whole->x1) && powerof2(whole->y1));
        assert_int_equal(small->comps[0].w, whole->x1 >> SMALLEST_LEVEL);
        assert_float_equal(mean_of(&small->comps[1]), mean_of(&whole->comps[1]), 40);
        opj_image_destroy(whole);
        opj_image_destroy(small);
    }
}

/* Between two lines of pixels, which start at `a` and `b`. */
static int difference(const opj_image_comp_t *plane, size_t a, size_t b, size_t stride)
{
    int sum = 0;
    for (size_t i = 0; i < plane->w; i++)
        sum += abs(plane->data[a + i * stride] - plane->data[b + i * stride]);
    return sum;
}

/* Inner lines are taken two apart, since compression smooths neighbours but not the two edges. */
static void assert_edges_meet(const opj_image_comp_t *plane, size_t line_step, size_t stride)
{
    int roughest = 0;
    for (size_t line = 2; line < plane->w; line++)
        roughest =
            MAX(roughest, difference(plane, (line - 2) * line_step, line * line_step, stride));
    assert_in_range(difference(plane, 0, (plane->w - 1) * line_step, stride), 1, roughest);
}

static void a_fresh_regions_ground_tiles_without_a_seam(void **state)
{
    (void)state;
    const struct settings settings = settings_defaults();
    for (size_t layer = 0; layer < GROUND_LAYER_COUNT; layer++) {
        opj_image_t *image = decode(settings.ground_textures[layer], 0, SIZE_MAX);
        assert_edges_meet(&image->comps[1], 1, image->x1);
        assert_edges_meet(&image->comps[1], image->x1, 1);
        opj_image_destroy(image);
    }
}

static void white_and_invisible_are_exact(void **state)
{
    (void)state;
    opj_image_t *white = decode(id_of("5748decc-f629-461c-9a36-a35a221fe21f"), 0, SIZE_MAX);
    opj_image_t *invisible = decode(id_of("3a367d1c-bef1-6d43-7595-e88c1e3aadb3"), 0, SIZE_MAX);
    for (size_t i = 0; i < white->numcomps; i++)
        assert_float_equal(mean_of(&white->comps[i]), 255, 0);
    assert_int_equal(invisible->numcomps, ALPHA + 1);
    assert_float_equal(mean_of(&invisible->comps[ALPHA]), 0, 0);
    opj_image_destroy(white);
    opj_image_destroy(invisible);
}

static void the_default_bakes_have_five_channels_and_hide_no_body(void **state)
{
    (void)state;
    static const uint8_t slots[CONTENT_BAKE_COUNT] = {8, 9, 10, 11, 20};
    for (size_t i = 0; i < CONTENT_BAKE_COUNT; i++) {
        assert_int_equal(CONTENT_DEFAULT_LOOK.bakes[i].slot, slots[i]);
        opj_image_t *image = decode(CONTENT_DEFAULT_LOOK.bakes[i].asset_id, 0, SIZE_MAX);
        assert_int_equal(image->numcomps, BAKE_CHANNELS);
        assert_true(mean_of(&image->comps[ALPHA]) > (slots[i] == 20 ? 128 : 252));
        opj_image_destroy(image);
    }
}

static void every_asset_loads_and_would_pass_as_an_upload(void **state)
{
    struct scratch *scratch = *state;
    for (size_t i = 0; i < CONTENT_ASSET_COUNT; i++) {
        struct asset asset;
        assert_succeeds(scratch,
                        assets_load(scratch->db, CONTENT_ASSETS[i].id, &asset, &scratch->error));
        assert_int_equal(asset.type, CONTENT_ASSETS[i].type);
        assert_int_equal(asset.size, CONTENT_ASSETS[i].bytes.size);
        assert_succeeds(scratch, asset_check(asset.type, (lludp_bytes){asset.data, asset.size},
                                             &scratch->error));
        free(asset.data);
    }
}

static void nothing_is_stored_over_a_built_in_asset(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid id = CONTENT_UNSET_TEXTURE;
    const lludp_bytes other = {(const uint8_t *)"other", 5};
    enum asset_outcome outcome;
    assert_succeeds(scratch,
                    assets_store(scratch->db, id, ASSET_SOUND, other, &outcome, &scratch->error));
    assert_int_equal(outcome, ASSET_ID_TAKEN);
    assert_succeeds(scratch,
                    assets_store(scratch->db, id, ASSET_TEXTURE, other, &outcome, &scratch->error));
    assert_int_equal(outcome, ASSET_ALREADY_STORED);
    struct asset asset;
    assert_succeeds(scratch, assets_load(scratch->db, id, &asset, &scratch->error));
    assert_int_equal(asset.size, content_find(id)->bytes.size);
    assert_memory_equal(asset.data, content_find(id)->bytes.data, asset.size);
    free(asset.data);
}

/* A viewer's first AgentSetAppearance precedes its wearables, and so holds its defaults. */
static void the_default_look_differs_from_a_viewers_defaults_only_by_the_outfit(void **state)
{
    (void)state;
    enum { OUTFIT_CHOICES = 25, APPEARANCE_VERSION = 251 };
    struct capture capture = capture_load_or_skip("viewer-login-cold");
    static lludp_decode_space space;
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    void *message = NULL;
    for (size_t i = 0; !message && i < capture.datagram_count; i++) {
        lludp_packet packet;
        assert_int_equal(lludp_packet_parse(capture.datagrams[i].bytes, expansion, &packet), 0);
        if (packet.number == LLUDP_MESSAGE_AGENT_SET_APPEARANCE)
            assert_int_equal(lludp_message_decode(packet.number, packet.body, &space, &message), 0);
    }
    const lludp_agent_set_appearance *first = message;
    assert_non_null(first);
    assert_int_equal(first->visual_param_count, CONTENT_PARAMETER_COUNT);
    size_t different = 0;
    for (size_t i = 0; i < CONTENT_PARAMETER_COUNT; i++)
        different += first->visual_param[i].param_value != CONTENT_DEFAULT_LOOK.parameters[i];
    assert_in_range(different, 1, OUTFIT_CHOICES);
    assert_int_equal(CONTENT_DEFAULT_LOOK.parameters[APPEARANCE_VERSION], 0);
    capture_free(&capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_texture_decodes_and_its_first_bytes_give_a_likeness),
        cmocka_unit_test(a_fresh_regions_ground_tiles_without_a_seam),
        cmocka_unit_test(white_and_invisible_are_exact),
        cmocka_unit_test(the_default_bakes_have_five_channels_and_hide_no_body),
        WORLD_TEST(every_asset_loads_and_would_pass_as_an_upload),
        WORLD_TEST(nothing_is_stored_over_a_built_in_asset),
        cmocka_unit_test(the_default_look_differs_from_a_viewers_defaults_only_by_the_outfit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
