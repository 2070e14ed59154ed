#include "hex.h"
#include "recorded.h"
#include "support/terrain_decoder.h"
#include "support/testing.h"
#include "wire/terrain_patch.h"

#include <lludp/messages.h>

#include <float.h>

enum { SIDE = TERRAIN_PATCH_SIDE, SAMPLES = TERRAIN_PATCH_SAMPLES };

static float heights[SAMPLES];

static void fill_slope(float base_m, float east_per_m, float north_per_m)
{
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            heights[y * SIDE + x] = base_m + east_per_m * (float)x + north_per_m * (float)y;
}

static bool add_heights(struct terrain_layer *layer, unsigned x, unsigned y, bool large_region)
{
    uint8_t bits[TERRAIN_PATCH_MAX_BYTES];
    return terrain_layer_add(layer, bits, terrain_patch_encode(heights, x, y, large_region, bits));
}

static lludp_bytes layer_of_one(unsigned x, unsigned y, uint8_t type)
{
    static uint8_t buffer[TERRAIN_LAYER_OVERHEAD_BYTES + TERRAIN_PATCH_MAX_BYTES];
    memset(buffer, 0xFF, sizeof buffer);
    struct terrain_layer layer;
    terrain_layer_begin(&layer, buffer, sizeof buffer, type);
    assert_true(add_heights(&layer, x, y, type == TERRAIN_LAYER_LARGE_LAND));
    return terrain_layer_end(&layer);
}

static struct decoded_patch round_trip(unsigned x, unsigned y, uint8_t type)
{
    struct terrain_decoder decoder = terrain_decoder_of(layer_of_one(x, y, type));
    struct decoded_patch patch;
    struct decoded_patch none;
    assert_true(terrain_decoder_next(&decoder, &patch));
    assert_false(terrain_decoder_next(&decoder, &none) || decoder.failed);
    assert_true(patch.x == x && patch.y == y);
    return patch;
}

static float worst_error_m(const struct decoded_patch *patch)
{
    float worst = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        assert_true(isfinite(patch->heights[i]));
        worst = fmaxf(worst, fabsf(patch->heights[i] - heights[i]));
    }
    return worst;
}

static void patches_match_those_of_opensimulator(void **state)
{
    (void)state;
    fill_slope(21, 0, 0);
    assert_bytes_equal(layer_of_one(1, 2, TERRAIN_LAYER_LAND),
                       hex("0801104C 00 0000A441 0100 22 26 10"));
    assert_bytes_equal(layer_of_one(1, 2, TERRAIN_LAYER_LARGE_LAND),
                       hex("0801104D 00 0000A441 0100 02000100 98 40"));
    fill_slope(20, 0.5F, 0);
    assert_bytes_equal(layer_of_one(1, 2, TERRAIN_LAYER_LAND),
                       hex("0801104C890000A0410800223FF9E3583A4800E2000038280000E040000038089840"));
}

static void hills_arrive_within_two_percent_of_their_range(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(100); seed++) {
        struct dice dice = {seed};
        float east = dice_between(&dice, -3, 3);
        float north = dice_between(&dice, -3, 3);
        float bump_m = dice_between(&dice, 0, 10);
        fill_slope(dice_between(&dice, -50, 500), east, north);
        for (size_t y = 0; y < SIDE; y++)
            for (size_t x = 0; x < SIDE; x++)
                heights[y * SIDE + x] += bump_m * sinf((float)x / 3) * cosf((float)y / 5);
        bool large = seed % 2;
        struct decoded_patch patch =
            round_trip(dice_below(&dice, large ? 512 : 16), dice_below(&dice, large ? 512 : 16),
                       large ? TERRAIN_LAYER_LARGE_LAND : TERRAIN_LAYER_LAND);
        float range_m = (SIDE - 1) * (fabsf(east) + fabsf(north)) + 2 * bump_m + 1;
        assert_true(worst_error_m(&patch) <= 0.02F * range_m);
    }
}

/* As the slope grows, the largest coefficient passes through every value around -2^12. */
static void a_coefficient_that_is_a_power_of_two_is_not_clipped(void **state)
{
    (void)state;
    for (int step = -20; step <= 20; step++) {
        fill_slope(0, (0.25F + (float)step / 32768) / 7.5F, 0);
        struct decoded_patch patch = round_trip(0, 0, TERRAIN_LAYER_LAND);
        assert_true(worst_error_m(&patch) < 0.01F);
    }
}

static void any_heights_give_a_patch_that_fits_and_decodes(void **state)
{
    (void)state;
    static const float extremes[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 0, 1e-40F, 7e4F};
    for (unsigned seed = 0; seed < seed_count(60); seed++) {
        struct dice dice = {seed};
        dice_fill(&dice, heights, sizeof heights);
        for (size_t i = 0; i < SAMPLES && seed % 2; i++)
            heights[i] = extremes[dice_below(&dice, 1 + seed / 2 % COUNT_OF(extremes))];
        struct decoded_patch patch = round_trip(511, 511, TERRAIN_LAYER_LARGE_LAND);
        for (size_t i = 0; i < SAMPLES; i++) {
            float limit = TERRAIN_HEIGHT_LIMIT_M;
            heights[i] = isnan(heights[i]) ? 0 : fminf(fmaxf(heights[i], -limit), limit);
        }
        assert_true(worst_error_m(&patch) < 0.3F * TERRAIN_HEIGHT_LIMIT_M);
    }
}

static void a_layer_takes_patches_until_the_end_mark_would_not_fit(void **state)
{
    (void)state;
    enum { FLAT_PATCH_BITS = 68, ROOM_MAX = 90 };
    for (size_t room = 0; room <= ROOM_MAX; room++) {
        uint8_t buffer[TERRAIN_LAYER_OVERHEAD_BYTES + ROOM_MAX];
        struct terrain_layer layer;
        terrain_layer_begin(&layer, buffer + ROOM_MAX - room, TERRAIN_LAYER_OVERHEAD_BYTES + room,
                            TERRAIN_LAYER_LAND);
        unsigned added = 0;
        for (fill_slope(0, 0, 0); add_heights(&layer, added, 3, false);)
            fill_slope((float)++added, 0, 0);
        assert_int_equal(added, room * 8 / FLAT_PATCH_BITS);

        struct terrain_decoder decoder = terrain_decoder_of(terrain_layer_end(&layer));
        struct decoded_patch patch;
        unsigned read = 0;
        for (; terrain_decoder_next(&decoder, &patch); read++)
            assert_true(patch.x == read && patch.heights[SAMPLES - 1] == (float)read);
        assert_false(decoder.failed);
        assert_int_equal(read, added);
    }
}

struct survey {
    size_t flat, raised, wind;
    float brush_x_m, brush_y_m;
    lludp_vec3 peak;
};

static void survey_raised_patch(const struct decoded_patch *patch, struct survey *survey)
{
    survey->raised++;
    for (unsigned y = 0; y < SIDE; y++) {
        for (unsigned x = 0; x < SIDE; x++) {
            float height_m = patch->heights[y * SIDE + x];
            assert_true(height_m > 20.9F);
            if (height_m > survey->peak.z)
                survey->peak = (lludp_vec3){(float)(patch->x * SIDE + x),
                                            (float)(patch->y * SIDE + y), height_m};
        }
    }
}

static void survey_message(const struct recorded *recorded, void *context)
{
    struct survey *survey = context;
    if (recorded->type->number == LLUDP_MESSAGE_MODIFY_LAND) {
        const lludp_modify_land *brush = recorded->message;
        survey->brush_x_m = brush->parcel_data[0].west;
        survey->brush_y_m = brush->parcel_data[0].south;
    }
    if (recorded->type->number != LLUDP_MESSAGE_LAYER_DATA)
        return;
    const lludp_layer_data *layer = recorded->message;
    struct terrain_decoder decoder = terrain_decoder_of(layer->data);
    assert_int_equal(decoder.layer_type, layer->type);
    fill_slope(21, 0, 0);
    for (struct decoded_patch patch; terrain_decoder_next(&decoder, &patch);) {
        if (layer->type == TERRAIN_LAYER_WIND)
            survey->wind++;
        else if (worst_error_m(&patch) == 0)
            survey->flat++;
        else
            survey_raised_patch(&patch, survey);
    }
    assert_false(decoder.failed);
    assert_int_equal((decoder.bit_position + 7) / 8, layer->data.size);
}

/* The recorded region is flat at 21 m, until the viewer's brush raises one spot. */
static void the_test_decoder_finds_the_recorded_hill_under_the_brush(void **state)
{
    (void)state;
    struct survey survey = {.flat = 0};
    for_each_recorded(survey_message, &survey);
    assert_int_equal(survey.flat, 15 * 256);
    assert_int_equal(survey.raised, 9);
    assert_int_equal(survey.wind, 200);
    assert_float_equal(survey.peak.x, survey.brush_x_m, 1);
    assert_float_equal(survey.peak.y, survey.brush_y_m, 1);
    assert_true(survey.peak.z > 22 && survey.peak.z < 23);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_match_those_of_opensimulator),
        cmocka_unit_test(hills_arrive_within_two_percent_of_their_range),
        cmocka_unit_test(a_coefficient_that_is_a_power_of_two_is_not_clipped),
        cmocka_unit_test(any_heights_give_a_patch_that_fits_and_decodes),
        cmocka_unit_test(a_layer_takes_patches_until_the_end_mark_would_not_fit),
        cmocka_unit_test(the_test_decoder_finds_the_recorded_hill_under_the_brush),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
