/* Terrain files: real ones, each form there and back, and faulty ones. */
#include "formats/terrain_file.h"

#include <math.h>
#include <png.h>

#include "archive/terrain_transfer.h"
#include "support/testing.h"

enum { SIDE = 256 };

/* The figures are OpenSimulator's. */
static void real_files_give_their_known_heights(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t size_m;
        float lowest_m, highest_m, at_64_192_m;
    } SAMPLES[] = {
        {"samples/terrain-512.raw", 512, 5.51F, 60.22F, 21.41F},
        {"samples/terrain-512.png", 512, 5.02F, 60.24F, 21.08F},
        {"samples/island.raw", 256, 6.75F, 53, 49.5F},
        {"samples/welcome.r32", 256, 7.19F, 36.05F, 22},
    };
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        struct terrain terrain;
        struct terrain_summary summary;
        struct error error;
        assert_true(
            terrain_read_path(shared_file_or_skip(SAMPLES[i].name), &terrain, &summary, &error));
        assert_int_equal(summary.size_m, SAMPLES[i].size_m);
        assert_float_equal(summary.lowest_m, SAMPLES[i].lowest_m, 0.006);
        assert_float_equal(summary.highest_m, SAMPLES[i].highest_m, 0.006);
        assert_float_equal(terrain_height_at(&terrain, 64, 192), SAMPLES[i].at_64_192_m, 0.006);
        terrain_free(&terrain);
    }
}

static void each_form_keeps_heights_to_its_precision_and_counts_those_it_cannot(void **state)
{
    (void)state;
    static const struct {
        enum terrain_format format;
        float tolerance_m;
        size_t clamped_count;
    } FORMS[] = {{TERRAIN_R32, 0, 0}, {TERRAIN_RAW, 0.09F, 2}, {TERRAIN_PNG, 0.001F, 3}};
    struct error error;
    struct terrain terrain, back;
    struct dice dice = {1};
    assert_true(terrain_init(&terrain, SIDE, 0, &error));
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        terrain.heights[i] = dice_between(&dice, 0, 128);
    const float extremes_m[] = {-5, 300, 600};
    memcpy(terrain.heights, extremes_m, sizeof extremes_m);

    struct buffer file = {0};
    for (size_t f = 0; f < COUNT_OF(FORMS); f++) {
        size_t count;
        assert_true(terrain_file_write(FORMS[f].format, &terrain, 20, &file, &count, &error));
        assert_int_equal(count, FORMS[f].clamped_count);
        assert_true(terrain_file_read(FORMS[f].format, buffer_bytes(&file), &back, NULL, &error));
        for (size_t i = COUNT_OF(extremes_m); i < (size_t)SIDE * SIDE; i++)
            assert_true(fabsf(back.heights[i] - terrain.heights[i]) <= FORMS[f].tolerance_m);
        terrain_free(&back);

        file.size--;
        assert_false(terrain_file_read(FORMS[f].format, buffer_bytes(&file), &back, NULL, &error));
        assert_int_equal(error.kind, ERROR_REFUSED);
    }
    buffer_free(&file);
    terrain_free(&terrain);
}

static bool read_image(png_image image, const void *pixels, const void *palette,
                       struct terrain *terrain, struct error *error)
{
    static uint8_t file[1 << 16];
    png_alloc_size_t size = sizeof file;
    image.version = PNG_IMAGE_VERSION;
    assert_true(png_image_write_to_memory(&image, file, &size, 0, pixels, 0, palette));
    return terrain_file_read(TERRAIN_PNG, (lludp_bytes){file, size}, terrain, NULL, error);
}

static void a_pixels_lightness_is_its_height_whatever_kind_of_image(void **state)
{
    (void)state;
    static const uint8_t PIXELS[SIDE * SIDE * 4] = {51, 0, 204, 9}, INDICES[SIDE * SIDE] = {1};
    static const uint8_t PALETTE[] = {0, 0, 0, 102, 102, 102};
    static const struct {
        uint32_t format, palette_size;
        float north_west_m;
    } KINDS[] = {{PNG_FORMAT_GRAY, 0, 25.6F},
                 {PNG_FORMAT_GA, 0, 25.6F},
                 {PNG_FORMAT_RGB, 0, 51.2F},
                 {PNG_FORMAT_RGBA, 0, 51.2F},
                 {PNG_FORMAT_RGB_COLORMAP, 2, 51.2F}};
    struct error error;
    struct terrain terrain;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const png_image image = {.width = SIDE,
                                 .height = SIDE,
                                 .format = KINDS[i].format,
                                 .colormap_entries = KINDS[i].palette_size};
        assert_true(
            read_image(image, KINDS[i].palette_size ? INDICES : PIXELS, PALETTE, &terrain, &error));
        assert_float_equal(terrain_height_at(&terrain, 0, SIDE - 1), KINDS[i].north_west_m, 1e-4);
        assert_float_equal(terrain_height_at(&terrain, 0, 0), 0, 0);
        terrain_free(&terrain);
    }
    assert_false(
        read_image((png_image){.width = 257, .height = 257}, PIXELS, NULL, &terrain, &error));
    assert_non_null(strstr(error.text, "257 by 257 pixels"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_files_give_their_known_heights),
        cmocka_unit_test(each_form_keeps_heights_to_its_precision_and_counts_those_it_cannot),
        cmocka_unit_test(a_pixels_lightness_is_its_height_whatever_kind_of_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
