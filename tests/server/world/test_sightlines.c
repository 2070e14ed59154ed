/* How far a viewer sees across borders, and how its bandwidth is shared. */
#include "support/testing.h"

#include "world/sightlines.h"

static lludp_viewpoint standing_at(float x, float y, float draw_distance_m)
{
    return (lludp_viewpoint){{x, y, 25}, {1, 0, 0}, {x, y, 25}, draw_distance_m};
}

static void a_region_is_seen_from_its_nearest_edge_or_corner_by_avatar_or_camera(void **state)
{
    (void)state;
    const lludp_vec3 east = {256, 0, 0}, south_west = {-512, -512, 0};
    lludp_viewpoint viewpoint = standing_at(90, 120, 100);
    assert_float_equal(sight_shortfall_m(&viewpoint, east, 256), 66, 0.01);
    assert_float_equal(sight_shortfall_m(&viewpoint, south_west, 512), 50, 0.01);
    viewpoint.camera.x = 300;
    assert_float_equal(sight_shortfall_m(&viewpoint, east, 256), -100, 0.01);
    viewpoint = standing_at(200, 120, 0);
    assert_float_equal(sight_shortfall_m(&viewpoint, east, 256), 56 - SIGHT_MIN_M, 0.01);
}

static void a_step_is_no_news_but_a_walk_a_turn_or_a_new_draw_distance_is(void **state)
{
    (void)state;
    const lludp_viewpoint start = standing_at(100, 100, 128), step = standing_at(102, 101, 128);
    const lludp_viewpoint walk = standing_at(105, 100, 128), nearer = standing_at(100, 100, 96);
    lludp_viewpoint turn = start;
    turn.direction = (lludp_vec3){0, 1, 0};
    assert_false(sight_has_changed(&start, &step));
    assert_true(sight_has_changed(&start, &walk) && sight_has_changed(&start, &turn) &&
                sight_has_changed(&start, &nearer));
}

static void a_child_wishes_for_twice_what_it_uses_or_for_all_if_it_is_held_back(void **state)
{
    (void)state;
    assert_int_equal(sight_wish(0, 90000), SIGHT_WISH_LEAST);
    assert_int_equal(sight_wish(3000, 90000), 8192);
    assert_int_equal(sight_wish(3000, 8192), 8192);
    assert_int_equal(sight_wish(8000, 8192), SIGHT_WISH_ALL);
}

static void children_share_half_and_the_busy_get_what_the_modest_leave(void **state)
{
    (void)state;
    const uint32_t wishes[] = {2000, 0, 8000, SIGHT_WISH_ALL, 60000};
    assert_int_equal(sight_greatest_share(200000, wishes, 3), 100000);
    assert_int_equal(sight_greatest_share(200000, wishes, 4), 90000);
    assert_int_equal(sight_greatest_share(200000, wishes, 5), 45000);
    assert_int_equal(sight_greatest_share(8000, wishes, 5), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_is_seen_from_its_nearest_edge_or_corner_by_avatar_or_camera),
        cmocka_unit_test(a_step_is_no_news_but_a_walk_a_turn_or_a_new_draw_distance_is),
        cmocka_unit_test(a_child_wishes_for_twice_what_it_uses_or_for_all_if_it_is_held_back),
        cmocka_unit_test(children_share_half_and_the_busy_get_what_the_modest_leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
