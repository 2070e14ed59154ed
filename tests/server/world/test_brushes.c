/* The terrain tools, their limits and undoing, and the wind. */
#include <math.h>

#include "support/testing.h"
#include "world/brushes.h"
#include "world/land_rights.h"
#include "world/terrain_history.h"
#include "world/wind.h"

enum { SIZE_M = 256, BITMAP_SIZE = 512, GROUND_M = 20 };

static const struct actor OWNER = {.id = {{1}}}, STRANGER = {.id = {{2}}};
static const struct actor MANAGER = {.id = {{3}}, .manages_estate = true};
static const struct actor GOD = {.id = {{4}}, .god_level = 200};

struct site {
    struct world *world;
    struct terrain_history history;
    lludp_time_ms now;
};

/* Parcel 1 is OWNER's: the southern half. Nobody else may terraform it, nor the rest. */
static int set_up(void **state)
{
    static struct site site;
    struct error error;
    site.world = world_create(SIZE_M, &error);
    assert_non_null(site.world);
    for (uint32_t i = 0; i < SIZE_M * SIZE_M; i++)
        site.world->terrain.heights[i] = GROUND_M;
    uint8_t bitmap[BITMAP_SIZE] = {0};
    memset(bitmap, 0xFF, BITMAP_SIZE / 2);
    struct parcel *parcel = parcel_create(&error);
    assert_non_null(parcel);
    parcel->owner_id = OWNER.id;
    assert_true(
        land_add_parcel(&site.world->land, parcel, (lludp_bytes){bitmap, sizeof bitmap}, &error));
    assert_true(land_cover(&site.world->land, "The rest", (lludp_uuid){{9}}, &error));
    site.world->settings.terrain_raise_limit_m = 4;
    site.world->settings.terrain_lower_limit_m = -3;
    terrain_history_init(&site.history);
    *state = &site;
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    terrain_history_clear(&site->history);
    world_destroy(site->world);
    return 0;
}

static float height(const struct site *site, uint32_t x, uint32_t y)
{
    return site->world->terrain.heights[y * SIZE_M + x];
}

static bool paint(struct site *site, const struct actor *actor, struct stroke stroke)
{
    struct terrain *terrain = &site->world->terrain;
    struct patch_range reach;
    struct error error;
    if (!stroke_check(site->world, &stroke, actor, &reach, &error))
        return false;
    for (uint32_t y = reach.south; y <= reach.north; y++) {
        for (uint32_t x = reach.west; x <= reach.east; x++) {
            struct patch_change change = {.patch = y * terrain_patches_per_side(terrain) + x};
            assert_true(change.patch < terrain_patch_count(terrain));
            assert_true(terrain_keep_baked(terrain, change.patch, &error));
            terrain_get_patch(terrain, change.patch, &change.before);
            stroke_apply(site->world, &stroke, actor, change.patch, &change.after);
            terrain_set_patch(terrain, change.patch, &change.after);
            terrain_history_note(&site->history, actor->id, &change, site->now);
        }
    }
    return true;
}

static bool undo(struct site *site, const struct actor *actor)
{
    struct terrain_step *step = terrain_history_take(&site->history, actor->id);
    for (size_t i = 0; step && i < step->count; i++) {
        struct patch_heights heights;
        terrain_history_undo(site->world, actor, &step->changes[i], &heights);
        terrain_set_patch(&site->world->terrain, step->changes[i].patch, &heights);
    }
    if (step)
        terrain_step_destroy(step);
    return step != NULL;
}

static struct stroke dab(enum brush brush, float strength, float x, float y)
{
    return (struct stroke){
        .brush = brush, .strength = strength, .radius_m = 3, .area = {x, y, x, y}};
}

static struct stroke flood(enum brush brush, float strength, struct land_rectangle area)
{
    return (struct stroke){.brush = brush, .strength = strength, .area = area};
}

static void a_round_brush_fades_to_its_rim(void **state)
{
    struct site *site = *state;
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 2, 32, 32)));
    assert_float_equal(height(site, 32, 32), GROUND_M + 2, 0);
    assert_float_equal(height(site, 30, 32), GROUND_M + 1, 1e-5); /* cos 60 degrees */
    assert_float_equal(height(site, 32, 34), GROUND_M + 1, 1e-5);
    assert_float_equal(height(site, 29, 32), GROUND_M, 0);
    assert_true(paint(site, &OWNER, dab(BRUSH_LOWER, 3, 32, 32)));
    assert_float_equal(height(site, 32, 32), GROUND_M - 1, 0);
}

static void each_tool_does_its_work_on_an_area(void **state)
{
    struct site *site = *state;
    const struct land_rectangle area = {4, 4, 12, 12};
    assert_true(paint(site, &OWNER, flood(BRUSH_RAISE, 3, area)));
    assert_true(height(site, 4, 4) == GROUND_M + 3 && height(site, 11, 11) == GROUND_M + 3);
    assert_true(height(site, 3, 4) == GROUND_M && height(site, 12, 11) == GROUND_M);
    assert_true(paint(site, &OWNER, flood(BRUSH_SMOOTH, 100, area)));
    assert_float_equal(height(site, 4, 8), GROUND_M + 2, 1e-5); /* six of its nine are raised */
    assert_float_equal(height(site, 8, 8), GROUND_M + 3, 0);
    struct stroke level = flood(BRUSH_LEVEL, 25, area);
    level.level_m = GROUND_M + 1;
    assert_true(paint(site, &OWNER, level));
    assert_true(height(site, 4, 8) == GROUND_M + 1 && height(site, 8, 8) == GROUND_M + 1);
    assert_true(paint(site, &OWNER, flood(BRUSH_ROUGHEN, 1, area)));
    unsigned higher = 0;
    for (uint32_t i = 0; i < 64; i++) {
        assert_float_equal(height(site, 4 + i % 8, 4 + i / 8), GROUND_M + 1, 1);
        higher += height(site, 4 + i % 8, 4 + i / 8) > GROUND_M + 1;
    }
    assert_in_range(higher, 16, 48);
    assert_true(paint(site, &OWNER, flood(BRUSH_REVERT, 0.5F, area)));
    for (uint32_t i = 0; i < 64; i++)
        assert_true(height(site, 4 + i % 8, 4 + i / 8) == GROUND_M);
}

static void limits_bind_everyone_but_gods(void **state)
{
    struct site *site = *state;
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 50, 10, 10)));
    assert_true(paint(site, &MANAGER, dab(BRUSH_LOWER, 50, 20, 10)));
    assert_true(paint(site, &GOD, dab(BRUSH_RAISE, 50, 30, 10)));
    assert_float_equal(height(site, 10, 10), GROUND_M + 4, 0);
    assert_float_equal(height(site, 20, 10), GROUND_M - 3, 0);
    assert_float_equal(height(site, 30, 10), GROUND_M + 50, 0);
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 30, 10)));
    assert_float_equal(height(site, 30, 10), GROUND_M + 50, 0);
    assert_true(paint(site, &OWNER, dab(BRUSH_LOWER, 1, 30, 10)));
    assert_float_equal(height(site, 30, 10), GROUND_M + 49, 0);
}

static void a_stroke_stops_at_land_that_is_not_the_actors(void **state)
{
    struct site *site = *state;
    assert_false(paint(site, &STRANGER, dab(BRUSH_RAISE, 1, 10, 10)));
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 10, 128)));
    assert_true(height(site, 10, 127) > GROUND_M && height(site, 10, 128) == GROUND_M);
    struct stroke one_parcel = flood(BRUSH_RAISE, 1, (struct land_rectangle){40, 0, 50, 256});
    one_parcel.parcel_local_id = 2;
    assert_false(paint(site, &OWNER, one_parcel));
    assert_true(paint(site, &MANAGER, one_parcel));
    assert_true(height(site, 40, 127) == GROUND_M && height(site, 40, 128) == GROUND_M + 1);

    land_find_parcel(&site->world->land, 1)->flags |= PARCEL_ALLOW_TERRAFORM;
    assert_true(paint(site, &STRANGER, dab(BRUSH_RAISE, 1, 10, 10)));
    site->world->settings.flags |= SETTING_BLOCK_TERRAFORM;
    assert_false(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 10, 10)));
    assert_true(paint(site, &MANAGER, dab(BRUSH_RAISE, 1, 10, 10)));
}

static void strokes_that_make_no_sense_are_refused(void **state)
{
    const struct stroke strokes[] = {
        dab(BRUSH_COUNT, 1, 9, 9),
        dab(BRUSH_RAISE, NAN, 9, 9),
        dab(BRUSH_RAISE, -1, 9, 9),
        dab(BRUSH_RAISE, 1, INFINITY, 9),
        dab(BRUSH_RAISE, 1, -20, 9),
        dab(BRUSH_RAISE, 1, 9, 270),
        {.brush = BRUSH_RAISE, .radius_m = 1e9F, .area = {9, 9, 9, 9}},
        {.brush = BRUSH_LEVEL, .level_m = NAN, .area = {1, 1, 9, 9}},
        flood(BRUSH_RAISE, 1, (struct land_rectangle){9, 1, 1, 9}),
        flood(BRUSH_RAISE, 1, (struct land_rectangle){1, 1, 1, 9}),
        flood(BRUSH_RAISE, 1, (struct land_rectangle){0, 0, 1e9F, 9}),
    };
    for (size_t i = 0; i < COUNT_OF(strokes); i++)
        assert_false(paint(*state, &GOD, strokes[i]));
}

static void undo_takes_back_a_whole_gesture_and_spares_the_work_of_others(void **state)
{
    struct site *site = *state;
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 10, 10)));
    site->now += TERRAIN_HISTORY_PAUSE_MS;
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 10, 10)));
    assert_true(paint(site, &MANAGER, dab(BRUSH_RAISE, 1, 3, 3)));
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 10, 10)));
    assert_true(paint(site, &OWNER, dab(BRUSH_RAISE, 1, 50, 10)));
    assert_true(paint(site, &MANAGER, dab(BRUSH_RAISE, 1, 50, 10)));
    assert_true(undo(site, &OWNER));
    assert_float_equal(height(site, 10, 10), GROUND_M + 1, 0);
    assert_float_equal(height(site, 3, 3), GROUND_M + 1, 0);
    assert_float_equal(height(site, 50, 10), GROUND_M + 2, 0);
    assert_true(undo(site, &OWNER));
    assert_float_equal(height(site, 10, 10), GROUND_M, 0);
    assert_false(undo(site, &OWNER));
}

static void undoing_every_random_stroke_restores_the_ground_exactly(void **state)
{
    struct site *site = *state;
    for (unsigned seed = 1; seed <= seed_count(3); seed++) {
        struct dice dice = {seed};
        for (unsigned i = 0; i < 40; i++) {
            const float x = dice_between(&dice, -5, 260), y = dice_between(&dice, -5, 260);
            const float side_m = dice_chance(&dice, 0.5) ? dice_between(&dice, 1, 25) : 0;
            paint(site, &MANAGER,
                  (struct stroke){dice_below(&dice, BRUSH_COUNT),
                                  dice_between(&dice, 0, 9),
                                  dice_between(&dice, 0, 40),
                                  dice_between(&dice, 1, 11),
                                  {x, y, x + side_m, y + side_m},
                                  -1});
            site->now += dice_below(&dice, 2 * TERRAIN_HISTORY_PAUSE_MS);
        }
        for (uint32_t i = 0; i < SIZE_M * SIZE_M; i++)
            assert_true(fabsf(site->world->terrain.heights[i] - (GROUND_M + 0.5F)) <= 3.5F);
        assert_true(undo(site, &MANAGER));
        while (undo(site, &MANAGER))
            continue;
        for (uint32_t i = 0; i < SIZE_M * SIZE_M; i++)
            assert_true(site->world->terrain.heights[i] == GROUND_M);
    }
}

static void the_history_forgets_its_oldest_steps(void **state)
{
    struct site *site = *state;
    for (unsigned i = 0; i < TERRAIN_HISTORY_MAX_PATCHES + 10; i++) {
        site->now += TERRAIN_HISTORY_PAUSE_MS;
        terrain_history_note(&site->history, i < 10 ? STRANGER.id : OWNER.id,
                             &(struct patch_change){0}, site->now);
    }
    assert_int_equal(site->history.patch_count, TERRAIN_HISTORY_MAX_PATCHES);
    assert_false(undo(site, &STRANGER));
    assert_true(undo(site, &OWNER));
}

static void the_wind_varies_gently_within_its_limit(void **state)
{
    (void)state;
    float least = INFINITY, most = 0;
    for (int64_t time_s = 1800000000; time_s < 1800002000; time_s += 7) {
        const lludp_vec3 here = wind_at(256000, 256100, time_s),
                         near = wind_at(256001, 256100, time_s);
        assert_true(hypotf(here.x - near.x, here.y - near.y) < 0.2F);
        least = fminf(least, hypotf(here.x, here.y));
        most = fmaxf(most, hypotf(here.x, here.y));
    }
    assert_true(most < 8 && most - least > 2);
}

int main(void)
{
#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        SITE_TEST(a_round_brush_fades_to_its_rim),
        SITE_TEST(each_tool_does_its_work_on_an_area),
        SITE_TEST(limits_bind_everyone_but_gods),
        SITE_TEST(a_stroke_stops_at_land_that_is_not_the_actors),
        SITE_TEST(strokes_that_make_no_sense_are_refused),
        SITE_TEST(undo_takes_back_a_whole_gesture_and_spares_the_work_of_others),
        SITE_TEST(undoing_every_random_stroke_restores_the_ground_exactly),
        SITE_TEST(the_history_forgets_its_oldest_steps),
        cmocka_unit_test(the_wind_varies_gently_within_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
