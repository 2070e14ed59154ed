/* RegionHandshake, AgentMovementComplete, the region's flags and the viewer's features. */
#include "lib/sim/sim.h"

#define HANDSHAKE LLUDP_MESSAGE_REGION_HANDSHAKE
#define MANY_BAKES (UINT64_C(1) << 63)

static void assert_id_equal(lludp_uuid a, lludp_uuid b)
{
    assert_string_equal(lludp_uuid_format(a).text, lludp_uuid_format(b).text);
}

static void fill_settings(struct sim *sim)
{
    sim->settings.access = LLUDP_ACCESS_MODERATE;
    sim->settings.water_height_m = 19.5F;
    sim->settings.block_fly = true;
    for (unsigned i = 0; i < 4; i++) {
        sim->settings.ground_textures[i] = scene_random_id(sim);
        sim->settings.ground_materials[i] = i < 3 ? scene_random_id(sim) : (lludp_uuid){0};
        sim->settings.elevation_low_m[i] = (float)(10 + i);
        sim->settings.elevation_high_m[i] = (float)(60 + i);
    }
    sim->estate.owner_id = scene_random_id(sim);
    sim->estate.billable_factor = 1.5F;
    sim->estate.deny_bots = true;
    lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
}

static void the_handshake_carries_every_field(void **state)
{
    lludp_region_config config = sim_config();
    config.product = "Estate";
    struct sim *sim = sim_open(state, &config);
    fill_settings(sim);
    struct viewer *viewer = sim_viewer(sim);
    viewer->session.estate_manager = true;
    const lludp_region_handshake *got = viewer_last(sim_enter(viewer), HANDSHAKE);
    uint64_t flags = lludp_region_flags(&sim->settings, &sim->estate);
    assert_int_equal(got->region_flags, flags);
    assert_int_equal(got->sim_access, 21);
    assert_string_equal(got->sim_name, config.name);
    assert_id_equal(got->sim_owner, sim->estate.owner_id);
    assert_true(got->is_estate_manager);
    assert_true(got->water_height == 19.5F && got->billable_factor == 1.5F);
    assert_id_equal(got->cache_id, sim->settings.cache_id);
    assert_true(lludp_uuid_is_null(got->terrain_base0) && lludp_uuid_is_null(got->terrain_base3));
    assert_id_equal(got->terrain_detail0, sim->settings.ground_textures[0]);
    assert_id_equal(got->terrain_detail1, sim->settings.ground_textures[1]);
    assert_id_equal(got->terrain_detail2, sim->settings.ground_textures[2]);
    assert_id_equal(got->terrain_detail3, sim->settings.ground_textures[3]);
    assert_true(got->terrain_start_height00 == 10 + LLUDP_SOUTH_WEST &&
                got->terrain_start_height01 == 10 + LLUDP_NORTH_WEST &&
                got->terrain_start_height10 == 10 + LLUDP_SOUTH_EAST &&
                got->terrain_start_height11 == 10 + LLUDP_NORTH_EAST);
    assert_true(got->terrain_height_range00 == 60 && got->terrain_height_range01 == 61 &&
                got->terrain_height_range10 == 62 && got->terrain_height_range11 == 63);
    assert_id_equal(got->region_id, config.id);
    assert_int_equal(got->cpu_class_id, 9);
    assert_int_equal(got->cpu_ratio, 1);
    assert_string_equal(got->product_name, "Estate");
    assert_int_equal(got->region_info4_count, 1);
    assert_int_equal(got->region_info4[0].region_flags_extended, flags);
    assert_int_equal(got->region_info4[0].region_protocols, MANY_BAKES);

    got = viewer_last(sim_join(sim), HANDSHAKE);
    assert_false(got->is_estate_manager);
}

static void only_a_new_estate_manager_is_greeted_again(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *manager = sim_join(sim), *other = sim_join(sim);
    lludp_client_set_estate_manager(manager->client, true);
    lludp_client_set_estate_manager(other->client, false);
    sim_run(sim, 1000);
    const lludp_region_handshake *got = viewer_last(manager, HANDSHAKE);
    assert_true(got->is_estate_manager);
    assert_int_equal(log_count(&manager->handled, HANDSHAKE), 2);
    assert_int_equal(log_count(&other->handled, HANDSHAKE), 1);
}

static void server_side_baking_is_announced_only_on_request(void **state)
{
    lludp_region_config config = sim_config();
    assert_false(config.server_side_baking);
    config.server_side_baking = true;
    const lludp_region_handshake *got = viewer_last(sim_join(sim_open(state, &config)), HANDSHAKE);
    assert_int_equal(got->region_info4[0].region_protocols, MANY_BAKES | 1);
}

static void each_setting_flips_exactly_its_own_region_flag(void **state)
{
    (void)state;
    lludp_region_settings region = {0};
    lludp_estate_settings estate = {0};
    const struct {
        bool *setting;
        unsigned bit;
        bool set_when_false;
    } rows[] = {
        {&region.allow_damage, 0, false},
        {&estate.block_landmarks, 1, true},
        {&estate.block_set_home, 2, true},
        {&estate.reset_home_on_teleport, 3, false},
        {&region.fixed_sun, 4, false},
        {&estate.block_parcel_access_override, 5, true},
        {&region.block_terraform, 6, false},
        {&region.block_land_resale, 7, false},
        {&region.sandbox, 8, false},
        {&estate.block_environment_override, 9, true},
        {&region.skip_collisions, 12, false},
        {&region.skip_scripts, 13, false},
        {&region.skip_physics, 14, false},
        {&estate.private_access, 15, true},
        {&estate.block_dwell, 18, false},
        {&region.block_fly, 19, false},
        {&estate.block_direct_teleport, 20, true},
        {&estate.skip_scripts, 21, false},
        {&region.restrict_pushing, 22, false},
        {&estate.deny_anonymous, 23, false},
        {&region.block_parcel_changes, 26, true},
        {&region.block_fly_over, 27, false},
        {&estate.block_voice, 28, true},
        {&region.block_parcel_search, 29, false},
        {&estate.deny_age_unverified, 30, false},
        {&estate.deny_bots, 31, false},
    };
    uint64_t plain = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        plain |= (uint64_t)rows[i].set_when_false << rows[i].bit;
    assert_int_equal(lludp_region_flags(&region, &estate), plain);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *rows[i].setting = true;
        assert_int_equal(lludp_region_flags(&region, &estate), plain ^ UINT64_C(1) << rows[i].bit);
        *rows[i].setting = false;
    }
}

static void arrival_brings_handshake_then_movement_complete_then_the_own_avatar(void **state)
{
    lludp_region_config config = sim_config();
    config.version = "Model 1.0";
    struct sim *sim = sim_open(state, &config);
    struct thing *prim = scene_add_prim(sim, NULL, (lludp_vec3){128, 129, 25});
    struct viewer *viewer = sim_viewer(sim);
    viewer->no_handshake_reply = true;
    viewer->direction = (lludp_vec3){0, -1, 0};
    sim_enter(viewer);
    assert_false(viewer_shows(viewer, prim));
    viewer_reply_to_handshake(viewer);
    sim_run(sim, 500);
    assert_same_scene(viewer);
    const lludp_message_number order[] = {HANDSHAKE, LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE,
                                          LLUDP_MESSAGE_OBJECT_UPDATE,
                                          LLUDP_MESSAGE_AVATAR_APPEARANCE};
    for (size_t i = 1; i < COUNT_OF(order); i++)
        assert_true(log_nth(&viewer->handled, order[i - 1], 0)->sequence <
                    log_nth(&viewer->handled, order[i], 0)->sequence);
    const lludp_agent_movement_complete *got =
        viewer_last(viewer, LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE);
    assert_memory_equal(&got->position, &viewer->start, sizeof got->position);
    assert_memory_equal(&got->look_at, &viewer->direction, sizeof got->look_at);
    assert_int_equal(got->timestamp, 1700000000);
    assert_string_equal(got->channel_version, "Model 1.0");
}

static void a_child_is_greeted_on_connecting_and_can_then_become_root(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 5);
    struct viewer *viewer = sim_viewer(sim);
    viewer->session.child = true;
    sim_enter(viewer);
    assert_int_equal(viewer_count(viewer, HANDSHAKE), 1);
    assert_false(viewer->arrived || lludp_client_is_root(viewer->client));
    assert_same_scene(viewer);
    viewer_complete_movement(viewer);
    assert_true(sim_run_until(sim, viewer_has_avatar, viewer, 200));
    assert_int_equal(viewer_count(viewer, HANDSHAKE), 1);
}

static void a_second_complete_agent_movement_makes_no_second_avatar(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_complete_movement(viewer);
    sim_run(sim, 1000);
    assert_int_equal(lludp_region_statistics_of(sim->region).entities, 1);
    assert_int_equal(viewer->circuit.unacked_count, 0);
}

static void many_changes_of_settings_bring_one_handshake_and_no_second_scene(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = scene_add_prim(sim, NULL, (lludp_vec3){128, 129, 25});
    struct viewer *viewer = sim_join(sim);
    for (unsigned i = 0; i < 8; i++) {
        sim->settings.water_height_m = (float)i;
        lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
    }
    sim_run(sim, 2000);
    assert_int_equal(viewer_count(viewer, HANDSHAKE), 2);
    assert_true(((const lludp_region_handshake *)viewer_last(viewer, HANDSHAKE))->water_height ==
                7);
    assert_int_equal(viewer_tally(viewer, prim)->compressed + viewer_tally(viewer, prim)->probes,
                     1);
}

static void a_new_name_reaches_those_present(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(lludp_region_set_name(sim->region, "Haven"), LLUDP_OK);
    sim_run(sim, 500);
    const lludp_region_handshake *got = viewer_last(viewer, HANDSHAKE);
    assert_string_equal(got->sim_name, "Haven");
}

static void a_lost_handshake_never_overwrites_a_newer_one(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->drop_number = HANDSHAKE;
    viewer->drop_count = 1;
    for (unsigned i = 1; i <= 2; i++) {
        sim->settings.water_height_m = (float)i;
        lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
        sim_run(sim, 60);
    }
    sim_run(sim, 3000);
    assert_true(((const lludp_region_handshake *)viewer_last(viewer, HANDSHAKE))->water_height ==
                2);
}

static void terrain_materials_go_to_viewers_with_pbr_terrain_even_if_learnt_late(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    fill_settings(sim);
    struct viewer *early = sim_viewer(sim);
    sim_expect(early);
    lludp_client_add_features(early->client, LLUDP_VIEWER_PBR_TERRAIN);
    sim_enter(early);
    struct viewer *late = sim_join(sim);
    lludp_client_add_features(late->client, LLUDP_VIEWER_PBR_TERRAIN);
    lludp_client_add_features(early->client, LLUDP_VIEWER_PBR_TERRAIN);
    sim_run(sim, 500);
    assert_int_equal(viewer_count(early, HANDSHAKE), 1);
    assert_int_equal(viewer_count(late, HANDSHAKE), 2);
    for (size_t i = 0; i < sim->viewer_count; i++) {
        const lludp_region_handshake *got = viewer_last(sim->viewers[i], HANDSHAKE);
        assert_id_equal(got->terrain_detail0, sim->settings.ground_materials[0]);
        assert_id_equal(got->terrain_detail3, sim->settings.ground_textures[3]);
    }
}

static void capability_names_reveal_the_viewers_features(void **state)
{
    enum { BOTH_PBR = LLUDP_VIEWER_PBR | LLUDP_VIEWER_PBR_TERRAIN };
    const struct {
        const char *name;
        uint32_t size_m;
        unsigned features;
    } rows[] = {
        {"ObjectAnimation", 256, LLUDP_VIEWER_OBJECT_ANIMATION},
        {"EnvironmentSettings", 256, LLUDP_VIEWER_WINDLIGHT},
        {"ExtEnvironment", 256, LLUDP_VIEWER_EXTENDED_ENVIRONMENT},
        {"ModifyMaterialParams", 256, LLUDP_VIEWER_PBR},
        {"VETPBR", 512, BOTH_PBR},
        {"VTPBR", 256, BOTH_PBR},
        {"VTPBR", 512, LLUDP_VIEWER_PBR},
        {"EventQueueGet", 256, 0},
        {"", 256, 0},
    };
    struct viewer *viewer = sim_join(sim_open(state, NULL));
    unsigned all = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(lludp_viewer_feature_of(rows[i].name, rows[i].size_m), rows[i].features);
        lludp_client_add_features(viewer->client, rows[i].features);
        all |= rows[i].features;
        assert_int_equal(lludp_client_features(viewer->client), all);
    }
}

static void the_scene_waits_for_the_seed_but_only_a_few_seconds(void **state)
{
    lludp_region_config config = sim_config();
    config.wait_for_seed = true;
    struct sim *sim = sim_open(state, &config);
    struct thing *prim = scene_add_prim(sim, NULL, (lludp_vec3){128, 129, 25});
    struct viewer *seeded = sim_log_in(sim_viewer(sim));
    struct viewer *unseeded = sim_log_in(sim_viewer(sim));
    sim_run(sim, 1000);
    assert_true(seeded->arrived);
    assert_false(viewer_shows(seeded, prim));
    lludp_client_add_features(seeded->client, LLUDP_VIEWER_SEEDED);
    sim_run(sim, 200);
    assert_true(viewer_shows(seeded, prim));
    assert_false(viewer_shows(unseeded, prim));
    sim_run(sim, 10000);
    assert_same_scene(unseeded);
}

static void a_handshake_whose_reply_the_viewer_gave_up_is_repeated(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    viewer->no_handshake_reply = true;
    sim_enter(viewer);
    viewer->no_handshake_reply = false;
    assert_true(sim_run_until(sim, viewer_has_avatar, viewer, 10000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_handshake_carries_every_field),
        SIM_TEST(only_a_new_estate_manager_is_greeted_again),
        SIM_TEST(server_side_baking_is_announced_only_on_request),
        SIM_TEST(each_setting_flips_exactly_its_own_region_flag),
        SIM_TEST(arrival_brings_handshake_then_movement_complete_then_the_own_avatar),
        SIM_TEST(a_child_is_greeted_on_connecting_and_can_then_become_root),
        SIM_TEST(a_second_complete_agent_movement_makes_no_second_avatar),
        SIM_TEST(many_changes_of_settings_bring_one_handshake_and_no_second_scene),
        SIM_TEST(a_new_name_reaches_those_present),
        SIM_TEST(a_lost_handshake_never_overwrites_a_newer_one),
        SIM_TEST(terrain_materials_go_to_viewers_with_pbr_terrain_even_if_learnt_late),
        SIM_TEST(capability_names_reveal_the_viewers_features),
        SIM_TEST(the_scene_waits_for_the_seed_but_only_a_few_seconds),
        SIM_TEST(a_handshake_whose_reply_the_viewer_gave_up_is_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
