/* Terrain, parcels, settings and the fresh island. */
#include "support/testing.h"

#include <math.h>

#include "base/random.h"
#include "server/world/building.h"
#include "world/world.h"

enum { SIZE_M = 256, CELLS = SIZE_M / LAND_CELL_M, BITMAP_BYTES = CELLS * CELLS / 8 };

static struct error error;

static void a_square_of_ground_folds_from_south_west_to_north_east(void **state)
{
    struct terrain *terrain = &((struct world *)*state)->terrain;
    terrain_set_height(terrain, 5, 7, 10);
    terrain_set_height(terrain, 6, 7, 30);
    terrain_set_height(terrain, 5, 8, 50);
    terrain_set_height(terrain, 6, 8, 14);
    assert_float_equal(terrain_height_at(terrain, 6, 7), 30, 1e-5);
    assert_float_equal(terrain_height_at(terrain, 5.5F, 7.5F), 12, 1e-5);
    assert_float_equal(terrain_height_at(terrain, 5.75F, 7.25F), 21, 1e-5);
    assert_float_equal(terrain_height_at(terrain, 5.25F, 7.75F), 31, 1e-5);
}

static void beyond_the_edge_the_ground_is_that_of_the_edge(void **state)
{
    struct terrain *terrain = &((struct world *)*state)->terrain;
    terrain_set_height(terrain, 0, 0, 3);
    terrain_set_height(terrain, SIZE_M - 1, SIZE_M - 1, 4);
    assert_true(terrain_height_at(terrain, -9, NAN) == 3);
    assert_true(terrain_height_at(terrain, 255.5F, INFINITY) == 4);
}

static void heights_are_brought_into_range(void **state)
{
    struct terrain *terrain = &((struct world *)*state)->terrain;
    assert_false(terrain_set_height(terrain, 0, 0, NAN));
    assert_false(terrain_set_height(terrain, 1, 0, INFINITY));
    assert_true(terrain_set_height(terrain, 2, 0, -7));
    const float expected[] = {0, TERRAIN_MAX_HEIGHT_M, -7};
    assert_memory_equal(terrain->heights, expected, sizeof expected);
}

static void a_fresh_region_is_an_island_with_a_level_middle_where_anyone_may_build(void **state)
{
    (void)state;
    const lludp_uuid owner_id = random_uuid();
    struct world *world = world_create_fresh(SIZE_M, "Welcome", owner_id, &error);
    assert_non_null(world);
    const float middle_m = terrain_height_at(&world->terrain, 128, 128);
    assert_true(middle_m >= world->settings.water_height_m + 1);
    for (int y = 0; y < SIZE_M; y++) {
        for (int x = 0; x < SIZE_M; x++) {
            const float height_m = terrain_height_at(&world->terrain, (float)x, (float)y);
            if (hypot(x - 128, y - 128) <= 47)
                assert_true(height_m == middle_m);
            if (x % (SIZE_M - 1) == 0 || y % (SIZE_M - 1) == 0)
                assert_true(height_m < world->settings.water_height_m);
        }
    }
    const struct parcel *parcel = land_parcel_at(&world->land, 128, 128);
    assert_int_equal(parcel->area_m2, SIZE_M * SIZE_M);
    assert_true(lludp_uuid_equal(parcel->owner_id, owner_id));
    assert_true(parcel->flags & PARCEL_CREATE_OBJECTS);
    world_destroy(world);
}

static bool add_parcel(struct land *land, const uint8_t *bitmap, size_t size)
{
    struct parcel *parcel = parcel_create(&error);
    const bool is_added = land_add_parcel(land, parcel, (lludp_bytes){bitmap, size}, &error);
    if (!is_added)
        parcel_destroy(parcel);
    return is_added;
}

static void each_cell_goes_to_the_first_parcel_that_claims_it(void **state)
{
    struct land *land = &((struct world *)*state)->land;
    enum { COUNT = 4 };
    uint8_t claims[COUNT + 1][BITMAP_BYTES], bitmap[BITMAP_BYTES], taken[BITMAP_BYTES] = {0};
    dice_fill(&(struct dice){3}, claims, sizeof claims);
    memset(claims[COUNT], 0xFF, BITMAP_BYTES);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(add_parcel(land, claims[i], BITMAP_BYTES));
    assert_false(add_parcel(land, claims[0], BITMAP_BYTES));
    assert_true(land_cover(land, "The rest", random_uuid(), &error));
    assert_true(land_cover(land, "Nothing", random_uuid(), &error));
    assert_int_equal(land->parcel_count, COUNT + 1);

    for (int32_t i = 0; i <= COUNT; i++) {
        const struct parcel *parcel = land_find_parcel(land, i + 1);
        land_parcel_bitmap(land, parcel, bitmap);
        int cell_count = 0;
        for (size_t j = 0; j < BITMAP_BYTES; j++) {
            assert_int_equal(bitmap[j], claims[i][j] & ~taken[j]);
            taken[j] |= bitmap[j];
            cell_count += __builtin_popcount(bitmap[j]);
        }
        assert_int_equal(parcel->area_m2, cell_count * 16);
    }
    assert_null(land_find_parcel(land, 0));
    assert_null(land_find_parcel(land, COUNT + 2));
}

static void a_larger_regions_bitmap_is_laid_on_the_south_west_corner(void **state)
{
    struct land *land = &((struct world *)*state)->land;
    uint8_t bitmap[4 * BITMAP_BYTES] = {0};
    bitmap[32] = 1 << 3; /* cell 3, 2 of 128 a side */
    bitmap[40] = 0xFF;   /* past this region's edge */
    assert_false(add_parcel(land, bitmap, sizeof bitmap - 1));
    assert_true(add_parcel(land, bitmap, sizeof bitmap));
    const struct parcel *parcel = land_parcel_at(land, 15.9F, 8);
    assert_non_null(parcel);
    assert_int_equal(parcel->area_m2, 16);
    assert_true(parcel->low.x == 12 && parcel->low.y == 8);
    assert_true(parcel->high.x == 16 && parcel->high.y == 12);
}

static void settings_out_of_range_are_refused(void **state)
{
    (void)state;
    struct settings settings = settings_defaults();
    assert_true(settings_check(&settings, &error));
    settings.high_elevation_m[CORNER_NE] = NAN;
    assert_false(settings_check(&settings, &error));
    settings = settings_defaults();
    settings.maturity = MATURITY_ADULT;
    assert_int_equal(settings_sim_access(&settings), 42);
    settings.maturity++;
    assert_false(settings_check(&settings, &error));
}

int main(void)
{
#define TEST(test) cmocka_unit_test_setup_teardown(test, world_set_up, world_tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_square_of_ground_folds_from_south_west_to_north_east),
        TEST(beyond_the_edge_the_ground_is_that_of_the_edge),
        TEST(heights_are_brought_into_range),
        TEST(a_fresh_region_is_an_island_with_a_level_middle_where_anyone_may_build),
        TEST(each_cell_goes_to_the_first_parcel_that_claims_it),
        TEST(a_larger_regions_bitmap_is_laid_on_the_south_west_corner),
        TEST(settings_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
