/* Which parcels lie under a rectangle, and how many prims a parcel may hold. */
#include <math.h>

#include "server/world/building.h"
#include "support/testing.h"
#include "world/land_use.h"

enum { SIZE_M = 256, BITMAP_SIZE = 512 };

/* Parcels 1 and 2 are the first two cells of the southern edge, and 3 is the rest. */
static int set_up(void **state)
{
    struct error error;
    struct world *world = world_create(SIZE_M, &error);
    assert_non_null(world);
    for (uint8_t cell_bit = 1; cell_bit <= 2; cell_bit++) {
        const uint8_t bitmap[BITMAP_SIZE] = {cell_bit};
        assert_true(land_add_parcel(&world->land, parcel_create(&error),
                                    (lludp_bytes){bitmap, sizeof bitmap}, &error));
    }
    assert_true(land_cover(&world->land, "The rest", (lludp_uuid){{0}}, &error));
    *state = world;
    return 0;
}

static void any_rectangle_finds_its_parcels_up_to_the_limit(void **state)
{
    static const struct {
        struct land_rectangle rectangle;
        size_t count;
        int32_t local_ids[2];
    } CASES[] = {
        {{0, 0, 4, 4}, 1, {1}},         {{0, 0, 4.5F, 4}, 2, {1, 2}},
        {{5, 1, 5, 1}, 1, {2}},         {{4, 0, 256, 256}, 2, {2, 3}},
        {{5, 1, -50, -50}, 1, {2}},     {{900, 900, 999, 999}, 1, {3}},
        {{NAN, NAN, NAN, NAN}, 1, {1}}, {{-INFINITY, -INFINITY, INFINITY, INFINITY}, 2, {1, 2}},
    };
    const struct world *world = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const struct parcel *parcels[2];
        assert_int_equal(land_use_parcels_in(&world->land, CASES[i].rectangle, parcels, 2),
                         CASES[i].count);
        for (size_t found = 0; found < CASES[i].count; found++)
            assert_int_equal(parcels[found]->local_id, CASES[i].local_ids[found]);
    }
}

static void bonus_raises_a_parcels_capacity_but_not_the_regions(void **state)
{
    struct world *world = *state;
    assert_int_equal(land_use_capacity(world, 128 * 128), WORLD_MAX_PRIMS / 4);
    world->settings.object_bonus = 2;
    assert_int_equal(land_use_capacity(world, 128 * 128), WORLD_MAX_PRIMS / 2);
    assert_int_equal(land_use_capacity(world, SIZE_M * SIZE_M), WORLD_MAX_PRIMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rectangle_finds_its_parcels_up_to_the_limit),
        cmocka_unit_test(bonus_raises_a_parcels_capacity_but_not_the_regions),
    };
    return cmocka_run_group_tests(tests, set_up, world_tear_down);
}
