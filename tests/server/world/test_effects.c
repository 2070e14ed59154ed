/* Which effects are accepted, and which of them a viewer gets. */
#include <math.h>
#include <stdlib.h>

#include <lludp/bytes.h>

#include "support/testing.h"
#include "world/effects.h"

enum { BEAM_BYTES = 56, GAZE_BYTES = 57 };

static const lludp_uuid ANN = {{1}}, BOB = {{2}};

struct data {
    uint8_t bytes[2 * GAZE_BYTES];
};

static struct data aim(lludp_uuid source_id, double height_m)
{
    struct data data = {{0}};
    lludp_writer writer = lludp_writer_of(data.bytes, sizeof data.bytes);
    lludp_write_uuid(&writer, source_id);
    lludp_write_uuid(&writer, BOB);
    for (int axis = 0; axis < 3; axis++)
        lludp_write_f64(&writer, axis < 2 ? 256000 : height_m);
    return data;
}

static bool add(struct effects *effects, struct effect effect, struct data data, size_t size)
{
    return effects_add(effects, &effect, (lludp_bytes){data.bytes, size});
}

static bool add_beam(struct effects *effects, lludp_uuid sender_id, unsigned number, float x)
{
    const struct effect beam = {.origin.x = x,
                                .id = {{(uint8_t)number, (uint8_t)(number >> 8)}},
                                .sender_id = sender_id,
                                .duration_s = 1e9F,
                                .type = EFFECT_BEAM};
    return add(effects, beam, aim(sender_id, 20), BEAM_BYTES);
}

static void malformed_and_borrowed_effects_are_refused(void **state)
{
    struct effects *effects = *state;
    const struct effect gaze = {.sender_id = ANN, .type = EFFECT_LOOK_AT};
    assert_false(add(effects, gaze, aim(BOB, 20), GAZE_BYTES));
    assert_false(add(effects, gaze, aim(ANN, NAN), GAZE_BYTES));
    assert_false(add(effects, (struct effect){.type = EFFECT_BEAM, .duration_s = NAN}, aim(ANN, 20),
                     BEAM_BYTES));
    unsigned accepted = 0;
    for (unsigned type = 0; type <= UINT8_MAX; type++) {
        for (size_t size = 0; size <= sizeof(struct data); size++)
            accepted += add(effects, (struct effect){.sender_id = ANN, .type = (uint8_t)type},
                            aim(ANN, 20), size);
    }
    assert_int_equal(accepted, 8); /* one size for each type */
}

static void newer_effect_replaces_only_its_senders_own(void **state)
{
    struct effects *effects = *state;
    assert_true(add_beam(effects, ANN, 1, 5) && add_beam(effects, BOB, 1, 6) &&
                add_beam(effects, ANN, 1, 7));
    assert_int_equal(effects->count, 2);
    const struct effect *chosen[EFFECTS_MAX_PER_VIEWER];
    assert_int_equal(effects_choose(effects, BOB, (lludp_vec3){0}, chosen), 1);
    assert_float_equal(chosen[0]->origin.x, 7, 0);
    assert_float_equal(chosen[0]->duration_s, EFFECT_LONGEST_BEAM_S, 0);
}

static void viewer_in_a_crowd_gets_the_nearest_few(void **state)
{
    struct effects *effects = *state;
    for (unsigned i = 0; i < EFFECTS_MAX_PER_REGION; i++)
        assert_true(add_beam(effects, ANN, i, (float)(i * 101 % EFFECTS_MAX_PER_REGION)));
    assert_false(add_beam(effects, BOB, 0, 0));

    const struct effect *chosen[EFFECTS_MAX_PER_VIEWER];
    assert_int_equal(effects_choose(effects, BOB, (lludp_vec3){0}, chosen), COUNT_OF(chosen));
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        assert_float_equal(chosen[i]->origin.x, (float)i, 0);
    assert_int_equal(
        effects_choose(effects, BOB, (lludp_vec3){2.5F - EFFECT_RANGE_M, 0, 0}, chosen), 3);
}

static int set_up(void **state)
{
    *state = calloc(1, sizeof(struct effects));
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    free(*state);
    return 0;
}

#define EFFECTS_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        EFFECTS_TEST(malformed_and_borrowed_effects_are_refused),
        EFFECTS_TEST(newer_effect_replaces_only_its_senders_own),
        EFFECTS_TEST(viewer_in_a_crowd_gets_the_nearest_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
