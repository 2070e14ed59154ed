/* Object properties, coarse locations and SimStats. */
#include "lib/sim/sim.h"

#define COARSE LLUDP_MESSAGE_COARSE_LOCATION_UPDATE
#define PROPERTIES LLUDP_MESSAGE_OBJECT_PROPERTIES

static void requests_for_properties_merge_and_are_read_as_they_leave(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 2);
    struct viewer *viewer = sim_join(sim);
    for (uint32_t i = 0; i < 20; i++)
        assert_int_equal(lludp_client_send_properties(viewer->client, 1 + i % 2), LLUDP_OK);
    scene_at(sim, 1)->name = "Renamed";
    scene_remove(sim, scene_at(sim, 2));
    sim_run(sim, 500);
    assert_int_equal(viewer_count(viewer, PROPERTIES), 1);
    const lludp_object_properties *got = viewer_last(viewer, PROPERTIES);
    assert_int_equal(got->object_data_count, 1);
    assert_string_equal(got->object_data[0].name, "Renamed");
    assert_int_equal(lludp_client_send_properties(viewer->client, 2), LLUDP_NOT_FOUND);
}

static void an_entity_is_sent_again_only_to_the_viewer_that_is_named(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 2);
    struct viewer *named = sim_join(sim), *other = sim_join(sim);
    sim_run(sim, 2000);
    const size_t before[] = {viewer_count(named, LLUDP_MESSAGE_OBJECT_UPDATE),
                             viewer_count(other, LLUDP_MESSAGE_OBJECT_UPDATE)};
    for (int i = 0; i < 3; i++)
        assert_int_equal(lludp_client_resend_entity(named->client, 1), LLUDP_OK);
    assert_int_equal(lludp_client_resend_entity(named->client, 1000), LLUDP_NOT_FOUND);
    sim_run(sim, 500);
    assert_int_equal(viewer_count(named, LLUDP_MESSAGE_OBJECT_UPDATE), before[0] + 1);
    assert_int_equal(viewer_count(other, LLUDP_MESSAGE_OBJECT_UPDATE), before[1]);
    assert_true(viewer_shows(named, scene_at(sim, 1)));
}

static void the_properties_of_a_large_selection_all_arrive_under_loss(void **state)
{
    enum { PRIMS = 1000 };
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, PRIMS);
    struct viewer *viewer = sim_join(sim);
    viewer->down.conditions.loss = 0.2;
    for (uint32_t id = 1; id <= PRIMS; id++)
        assert_int_equal(lludp_client_send_properties(viewer->client, id), LLUDP_OK);
    sim_run(sim, 20000);
    bool seen[PRIMS + 1] = {true};
    for (size_t i = 0; i < viewer_count(viewer, PROPERTIES); i++) {
        const lludp_object_properties *got =
            sim_decode(sim, log_nth(&viewer->handled, PROPERTIES, i));
        for (size_t k = 0; k < got->object_data_count; k++)
            seen[scene_local_id_of(got->object_data[k].object_id)] = true;
    }
    assert_null(memchr(seen, false, sizeof seen));
}

static void lost_properties_never_overwrite_newer_ones(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 1);
    struct viewer *viewer = sim_join(sim);
    viewer->drop_number = PROPERTIES;
    viewer->drop_count = 1;
    const char *const names[] = {"Old", "New"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        scene_at(sim, 1)->name = names[i];
        assert_int_equal(lludp_client_send_properties(viewer->client, 1), LLUDP_OK);
        sim_run(sim, 60);
    }
    sim_run(sim, 3000);
    const lludp_object_properties *got = viewer_last(viewer, PROPERTIES);
    assert_string_equal(got->object_data[0].name, "New");
}

static void a_family_reply_echoes_the_requests_flags(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 1);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(lludp_client_send_properties_family(viewer->client, 1, 4), LLUDP_OK);
    sim_run(sim, 500);
    const lludp_object_properties_family *got =
        viewer_last(viewer, LLUDP_MESSAGE_OBJECT_PROPERTIES_FAMILY);
    assert_int_equal(got->request_flags, 4);
    assert_true(lludp_uuid_equal(got->object_id, scene_at(sim, 1)->entity.id));
    assert_string_equal(got->name, "Object");
}

static void assert_located(struct viewer *viewer, const struct thing *avatar, unsigned x,
                           unsigned y, unsigned z)
{
    const lludp_coarse_location_update *got = viewer_last(viewer, COARSE);
    size_t i = 0;
    while (i < got->agent_data_count &&
           !lludp_uuid_equal(got->agent_data[i].agent_id, avatar->entity.id))
        i++;
    assert_true(i < got->agent_data_count);
    assert_int_equal(got->location[i].x, x);
    assert_int_equal(got->location[i].y, y);
    assert_int_equal(got->location[i].z, z);
    assert_int_equal(got->you == (int)i, avatar->local_id == viewer->avatar_id);
    assert_int_equal(got->prey, -1);
}

static void coarse_locations_follow_avatars_who_move_sit_and_leave(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *other =
        scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){10.2F, 255.4F, 41});
    struct viewer *viewer = sim_join(sim);
    sim_run(sim, 2000);
    assert_located(viewer, viewer_avatar(viewer), 128, 128, 6);
    assert_located(viewer, other, 10, 255, 10);

    other->entity.parent_id = scene_add_prim(sim, NULL, (lludp_vec3){50, 60, 80})->local_id;
    other->entity.motion.position = (lludp_vec3){1, 0, 0};
    scene_changed(sim, other, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 3000);
    assert_located(viewer, other, 51, 60, 20);

    scene_remove(sim, other);
    viewer->drop_number = COARSE;
    viewer->drop_count = 1;
    sim_run(sim, 15000);
    assert_int_equal(
        ((const lludp_coarse_location_update *)viewer_last(viewer, COARSE))->location_count, 1);
}

static void coarse_locations_are_scaled_in_a_large_region(void **state)
{
    lludp_region_config config = sim_config();
    config.size_m = 512;
    struct sim *sim = sim_open(state, &config);
    struct thing *other = scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){500, 300, 20});
    struct viewer *viewer = sim_join(sim);
    sim_run(sim, 2000);
    assert_located(viewer, other, 250, 150, 5);
}

static void in_a_crowd_coarse_locations_hold_oneself_and_ones_neighbours(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    for (unsigned i = 0; i < 300; i++)
        scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){5, 5, 25});
    struct thing *neighbour =
        scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){130, 128, 25});
    struct viewer *viewer = sim_join(sim);
    sim_run(sim, 3000);
    assert_located(viewer, viewer_avatar(viewer), 128, 128, 6);
    assert_located(viewer, neighbour, 130, 128, 6);
}

static void a_tracked_avatar_is_marked_and_listed_even_beyond_a_crowd(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prey = scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){5, 6, 25});
    for (unsigned i = 0; i < 100; i++)
        scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){130, 128, 25});
    struct viewer *viewer = sim_join(sim);
    lludp_client_set_tracked_agent(viewer->client, prey->entity.id);
    sim_run(sim, 6000);
    const lludp_coarse_location_update *got = viewer_last(viewer, COARSE);
    assert_in_range(got->prey, 1, got->location_count - 1);
    assert_int_equal(got->location[got->prey].x, 5);
    assert_true(lludp_uuid_equal(got->agent_data[got->prey].agent_id, prey->entity.id));
    assert_int_equal(got->location[got->you].x, 128);

    lludp_client_set_tracked_agent(viewer->client, (lludp_uuid){{0}});
    sim_run(sim, 6000);
    got = viewer_last(viewer, COARSE);
    assert_int_equal(got->prey, -1);
}

static void sim_stats_repeat_the_handshakes_flags_and_reach_root_agents_only(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *root = sim_join(sim);
    struct viewer *child = sim_viewer(sim);
    child->session.child = true;
    sim_enter(child);
    sim->settings.block_fly = true;
    lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
    const lludp_sim_stats_stat stats[] = {{0, 1}, {11, 387}};
    lludp_region_send_sim_stats(sim->region, 15000, stats, COUNT_OF(stats));
    sim_run(sim, 500);
    assert_int_equal(viewer_count(child, LLUDP_MESSAGE_SIM_STATS), 0);
    const lludp_sim_stats *got = viewer_last(root, LLUDP_MESSAGE_SIM_STATS);
    assert_int_equal(got->region_flags, lludp_region_flags(&sim->settings, &sim->estate));
    assert_int_equal(got->region_info[0].region_flags_extended, got->region_flags);
    assert_int_equal(got->object_capacity, 15000);
    assert_int_equal(got->stat_count, COUNT_OF(stats));
    assert_memory_equal(got->stat, stats, sizeof stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(requests_for_properties_merge_and_are_read_as_they_leave),
        SIM_TEST(an_entity_is_sent_again_only_to_the_viewer_that_is_named),
        SIM_TEST(the_properties_of_a_large_selection_all_arrive_under_loss),
        SIM_TEST(lost_properties_never_overwrite_newer_ones),
        SIM_TEST(a_family_reply_echoes_the_requests_flags),
        SIM_TEST(coarse_locations_follow_avatars_who_move_sit_and_leave),
        SIM_TEST(coarse_locations_are_scaled_in_a_large_region),
        SIM_TEST(in_a_crowd_coarse_locations_hold_oneself_and_ones_neighbours),
        SIM_TEST(a_tracked_avatar_is_marked_and_listed_even_beyond_a_crowd),
        SIM_TEST(sim_stats_repeat_the_handshakes_flags_and_reach_root_agents_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
