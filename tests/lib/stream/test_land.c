/* Terrain and the parcel overlay. */
#include "lib/sim/sim.h"

static struct sim *open_land(void **state, uint32_t size_m)
{
    lludp_region_config config = sim_config();
    config.size_m = size_m;
    config.host.terrain_patch = scene_terrain_patch;
    config.host.parcel_overlay = scene_parcel_overlay;
    return sim_open(state, &config);
}

static void all_terrain_and_each_viewers_own_overlay_arrive_unasked(void **state)
{
    for (uint32_t size_m = 256; size_m <= 512; size_m += 256) {
        struct sim *sim = open_land(state, size_m);
        struct viewer *root = sim_join(sim);
        struct viewer *child = sim_viewer(sim);
        child->session.child = true;
        sim_enter(child);
        assert_int_equal(sim->scene.patches_read, size_m * size_m / LLUDP_PATCH_SAMPLES);
        assert_same_land(root);
        assert_same_land(child);
    }
}

static void lift(struct sim *sim, unsigned x, unsigned y)
{
    sim->scene.patch_lift_m[x][y] += 1;
    lludp_region_terrain_changed(sim->region, x, y);
}

static void changes_merge_and_only_what_changed_is_sent(void **state)
{
    struct sim *sim = open_land(state, 256);
    struct viewer *viewer = sim_join(sim);
    size_t layers = viewer_count(viewer, LLUDP_MESSAGE_LAYER_DATA);
    for (unsigned i = 0; i < 20; i++) {
        lift(sim, 15, 3);
        sim->scene.overlay_version++;
        lludp_region_overlay_changed(sim->region);
    }
    lludp_region_terrain_changed(sim->region, 16, 16);
    sim_run(sim, 1000);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_LAYER_DATA), layers + 1);
    assert_true(log_last(&viewer->handled, LLUDP_MESSAGE_LAYER_DATA)->size < 300);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_PARCEL_OVERLAY), 8);
    assert_same_land(viewer);
}

static void terraform_on_a_hostile_network(void **state)
{
    struct sim *sim = open_land(state, 256);
    struct viewer *viewer = sim_viewer(sim);
    viewer->never_gives_up = true;
    sim_set_conditions(viewer, hostile_conditions(&sim->dice));
    sim_log_in(viewer);
    for (unsigned i = 0; i < 100; i++) {
        lift(sim, dice_below(&sim->dice, 4), 8);
        if (dice_chance(&sim->dice, 0.2)) {
            sim->scene.overlay_version++;
            lludp_region_overlay_changed(sim->region);
        }
        sim_run(sim, dice_below(&sim->dice, 200));
    }
    sim_run(sim, 40000);
    assert_same_land(viewer);
}

static void the_viewer_ends_with_the_current_land_whatever_is_lost(void **state)
{
    sim_for_each_seed(state, 6, terraform_on_a_hostile_network);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(all_terrain_and_each_viewers_own_overlay_arrive_unasked),
        SIM_TEST(changes_merge_and_only_what_changed_is_sent),
        SIM_TEST(the_viewer_ends_with_the_current_land_whatever_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
