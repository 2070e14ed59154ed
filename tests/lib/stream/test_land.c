/* Terrain, wind and the parcel overlay. */
#include "lib/sim/sim.h"
#include "support/terrain_decoder.h"

#include <math.h>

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

static void the_overlay_is_sent_again_only_to_the_viewer_that_is_named(void **state)
{
    struct sim *sim = open_land(state, 256);
    struct viewer *named = sim_join(sim), *other = sim_join(sim);
    sim->scene.overlay_version++;
    lludp_client_resend_overlay(named->client);
    sim_run(sim, 1000);
    assert_int_equal(viewer_count(named, LLUDP_MESSAGE_PARCEL_OVERLAY), 8);
    assert_int_equal(viewer_count(other, LLUDP_MESSAGE_PARCEL_OVERLAY), 4);
    assert_same_land(named);
}

static void wind_is_two_patches_in_the_small_form_in_a_region_of_any_size(void **state)
{
    struct sim *sim = open_land(state, 512);
    struct viewer *viewer = sim_join(sim);
    float speeds[2][LLUDP_PATCH_SAMPLES];
    for (unsigned i = 0; i < LLUDP_PATCH_SAMPLES; i++) {
        speeds[0][i] = (float)(i % LLUDP_PATCH_SIDE) / 4;
        speeds[1][i] = -3;
    }
    lludp_region_send_wind(sim->region, speeds[0], speeds[1]);
    sim_run(sim, 1000);
    const lludp_bytes body = log_last(&viewer->handled, LLUDP_MESSAGE_LAYER_DATA)->body;
    const size_t type_and_length = 3;
    struct terrain_decoder decoder =
        terrain_decoder_of((lludp_bytes){body.data + type_and_length, body.size - type_and_length});
    assert_true(body.data[0] == '7' && decoder.layer_type == '7');
    struct decoded_patch patch;
    for (unsigned component = 0; component < 2; component++) {
        assert_true(terrain_decoder_next(&decoder, &patch));
        for (unsigned i = 0; i < LLUDP_PATCH_SAMPLES; i++)
            assert_true(fabsf(patch.heights[i] - speeds[component][i]) < 0.1F);
    }
    assert_false(terrain_decoder_next(&decoder, &patch) || decoder.failed);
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
        SIM_TEST(the_overlay_is_sent_again_only_to_the_viewer_that_is_named),
        SIM_TEST(wind_is_two_patches_in_the_small_form_in_a_region_of_any_size),
        SIM_TEST(the_viewer_ends_with_the_current_land_whatever_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
