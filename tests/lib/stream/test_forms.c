/* Which message carries which change, and with which fields. */
#include "lib/sim/sim.h"

static const lludp_vec3 nearby = {130, 128, 25};

static void assert_sent(struct viewer *viewer, const struct thing *thing, unsigned fulls,
                        unsigned compressed, unsigned probes, unsigned terse)
{
    sim_run(viewer->sim, 1000);
    const struct tally *tally = viewer_tally(viewer, thing);
    assert_int_equal(tally->fulls, fulls);
    assert_int_equal(tally->compressed, compressed);
    assert_int_equal(tally->probes, probes);
    assert_int_equal(tally->terse, terse);
    assert_same_scene(viewer);
}

static struct thing *add_uncached(struct sim *sim)
{
    struct thing *prim = scene_draft(sim, NULL, nearby);
    prim->entity.cacheable = false;
    return scene_add(sim, prim);
}

static void every_field_of_a_prim_arrives_in_the_full_and_the_compressed_form(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    for (unsigned i = 0; i < 200; i++) {
        struct thing *prim = scene_draft(sim, i % 4 ? NULL : scene_at(sim, 2), nearby);
        scene_decorate(sim, &prim->entity);
        prim->entity.cacheable = i < 100 || i % 4 == 0;
        prim->entity.owner_id = i % 2 ? viewer->session.agent_id : scene_random_id(sim);
        prim->entity.motion.rotation = scene_random_rotation(sim);
        prim->entity.motion.angular_velocity.z = (float)(i % 3);
        scene_add(sim, prim);
    }
    sim_run(sim, 1000);
    for (uint32_t id = 2; id <= sim->scene.highest_id; id++) {
        bool cacheable = scene_at(sim, id)->entity.cacheable;
        assert_int_equal(viewer_tally(viewer, scene_at(sim, id))->compressed, cacheable);
        assert_int_equal(viewer_tally(viewer, scene_at(sim, id))->fulls, !cacheable);
    }
    assert_same_scene(viewer);
}

static void trees_and_grass_carry_their_species_in_both_forms(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    const uint8_t pcodes[] = {LLUDP_PCODE_GRASS, LLUDP_PCODE_NEW_TREE, LLUDP_PCODE_TREE};
    for (size_t i = 0; i < 2 * COUNT_OF(pcodes); i++) {
        struct thing *plant = scene_draft(sim, NULL, nearby);
        plant->entity.pcode = pcodes[i / 2];
        plant->entity.species = (uint8_t)(i + 1);
        plant->entity.cacheable = i % 2;
        plant->entity.shape = (lludp_shape){0};
        plant->entity.texture_entry = (lludp_bytes){0};
        scene_add(sim, plant);
    }
    assert_same_scene(sim_join(sim));
}

static void an_avatar_arrives_in_full_then_its_appearance_and_animations(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    struct thing *avatar = scene_add_avatar(sim, scene_random_id(sim), nearby);
    avatar->entity.title = "Surveyor";
    scene_changed(sim, avatar, LLUDP_CHANGED_DESCRIPTION);
    assert_sent(viewer, avatar, 1, 0, 0, 0);
    const struct description *seen = &picture_at(&viewer->picture, avatar->local_id)->object;
    assert_int_equal(seen->material, 4);
    assert_int_equal(seen->texture_entry.size, 0);
    assert_true(seen->motion.collision_plane.w == 20);

    scene_dress(sim, &avatar->entity);
    scene_changed(sim, avatar, LLUDP_CHANGED_APPEARANCE);
    scene_animate(sim, &avatar->entity, 3);
    scene_changed(sim, avatar, LLUDP_CHANGED_ANIMATIONS);
    assert_sent(viewer, avatar, 1, 0, 0, 0);
}

static void a_name_cannot_forge_another_name_value(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_avatar(viewer)->entity.title = "x\nFirstName STRING RW SV Mallory";
    scene_changed(sim, viewer_avatar(viewer), LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 500);
    lludp_bytes names = picture_at(&viewer->picture, viewer->avatar_id)->object.name_values;
    assert_null(memmem(names.data, names.size, "\nFirstName", strlen("\nFirstName")));
}

static void animation_sources_are_told_only_to_the_avatar_itself(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *own = sim_join(sim);
    struct viewer *other = sim_join(sim);
    const lludp_animation animations[] = {{scene_random_id(sim), 1, {{0}}},
                                          {scene_random_id(sim), 2, scene_random_id(sim)}};
    viewer_avatar(own)->entity.animations = animations;
    viewer_avatar(own)->entity.animation_count = COUNT_OF(animations);
    scene_changed(sim, viewer_avatar(own), LLUDP_CHANGED_ANIMATIONS);
    sim_run(sim, 500);
    const lludp_avatar_animation *got = viewer_last(own, LLUDP_MESSAGE_AVATAR_ANIMATION);
    size_t index = lludp_uuid_equal(got->animation_list[1].anim_id, animations[1].id);
    assert_true(index < got->animation_source_list_count);
    assert_true(
        lludp_uuid_equal(got->animation_source_list[index].object_id, animations[1].source_id));
    got = viewer_last(other, LLUDP_MESSAGE_AVATAR_ANIMATION);
    assert_int_equal(got->animation_list_count, 2);
    assert_int_equal(got->animation_source_list_count, 0);
}

static void movement_alone_goes_terse_for_prims_and_avatars(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *things[] = {add_uncached(sim),
                              scene_add_avatar(sim, scene_random_id(sim), nearby)};
    struct viewer *viewer = sim_join(sim);
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        things[i]->entity.motion = (lludp_motion){.position = {1.125F, 250, 4000},
                                                  .rotation = scene_random_rotation(sim),
                                                  .velocity = {-127, 0, 3.2F},
                                                  .acceleration = {0, 1, -9.8F},
                                                  .angular_velocity = {63, 0, -1},
                                                  .collision_plane = {0, 0, 1, 3},
                                                  .agent_state = i ? 4 : 0};
        scene_moved(sim, things[i]);
        assert_sent(viewer, things[i], 1, 0, 0, 1);
    }
    assert_true(
        picture_at(&viewer->picture, things[1]->local_id)->object.motion.collision_plane.w == 3);
}

static void a_velocity_past_the_terse_range_keeps_its_direction(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = add_uncached(sim);
    struct viewer *viewer = sim_join(sim);
    prim->entity.motion.velocity = (lludp_vec3){400, -200, 0};
    scene_moved(sim, prim);
    sim_run(sim, 200);
    lludp_vec3 seen = picture_at(&viewer->picture, prim->local_id)->object.motion.velocity;
    assert_true(seen.x > 100 && fabsf(seen.x + 2 * seen.y) < 0.02F && seen.z == 0);
}

static void a_change_of_textures_goes_terse_unless_the_viewer_could_not_read_it(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = add_uncached(sim);
    struct viewer *viewer = sim_join(sim);
    prim->entity.texture_entry = scene_random_bytes(sim, 200);
    scene_changed(sim, prim, LLUDP_CHANGED_TEXTURES);
    assert_sent(viewer, prim, 1, 0, 0, 1);
    prim->entity.texture_entry = scene_random_bytes(sim, 1030);
    scene_changed(sim, prim, LLUDP_CHANGED_TEXTURES);
    assert_sent(viewer, prim, 2, 0, 0, 1);
}

static void extra_parameters_too_long_for_the_full_form_still_arrive(void **state)
{
    enum {
        MATERIALS_TYPE = 0x80,
        MATERIALS_SIZE = 1 + 17 * 14,
        SCULPT_TYPE = 0x30,
        SCULPT_SIZE = 17
    };
    struct sim *sim = sim_open(state, NULL);
    uint8_t params[300];
    lludp_writer writer = lludp_writer_of(params, sizeof params);
    lludp_write_u8(&writer, 2);
    lludp_write_u16(&writer, SCULPT_TYPE);
    lludp_write_u32(&writer, SCULPT_SIZE);
    lludp_write_zeros(&writer, SCULPT_SIZE);
    lludp_write_u16(&writer, MATERIALS_TYPE);
    lludp_write_u32(&writer, MATERIALS_SIZE);
    lludp_write_u8(&writer, 14);
    lludp_write_zeros(&writer, MATERIALS_SIZE - 1);
    for (unsigned cacheable = 0; cacheable <= 1; cacheable++) {
        struct thing *prim = scene_draft(sim, NULL, nearby);
        prim->entity.extra_params = lludp_written(&writer);
        prim->entity.cacheable = cacheable;
        scene_add(sim, prim);
    }
    struct viewer *cold = sim_join(sim);
    assert_same_scene(cold);
    cold->crashed = true;
    struct viewer *warm = sim_viewer_after(cold);
    sim_enter(warm);
    assert_same_scene(warm);
}

static void a_warm_cache_is_probed_and_only_its_misses_are_sent(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 2);
    struct viewer *cold = sim_join(sim);
    assert_sent(cold, scene_at(sim, 1), 0, 1, 0, 0);
    cold->crashed = true;
    struct viewer *warm = sim_viewer_after(cold);
    scene_decorate(sim, &scene_at(sim, 2)->entity);
    scene_changed(sim, scene_at(sim, 2), LLUDP_CHANGED_DESCRIPTION);
    struct thing *added = scene_add_prim(sim, NULL, nearby);
    sim_enter(warm);
    assert_sent(warm, scene_at(sim, 1), 0, 0, 1, 0);
    assert_sent(warm, scene_at(sim, 2), 0, 1, 1, 0);
    assert_sent(warm, added, 0, 1, 1, 0);
}

static void a_warm_cache_costs_at_most_14_bytes_a_prim(void **state)
{
    enum { PRIMS = 3000 };
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, PRIMS);
    struct viewer *warm = sim_enter(sim_viewer_after(sim_join(sim)));
    assert_same_scene(warm);
    assert_int_equal(viewer_count(warm, LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED), 0);
    assert_true(log_bytes(&warm->handled, LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, 0, LLUDP_NEVER) <=
                (size_t)14 * PRIMS);
}

static void a_new_cache_id_makes_the_viewer_start_cold(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 1);
    struct viewer *again = sim_viewer_after(sim_join(sim));
    sim->settings.cache_id = scene_random_id(sim);
    lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
    assert_sent(sim_enter(again), scene_at(sim, 1), 0, 1, 0, 0);
}

static void object_animations_and_material_overrides_wait_for_their_features(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = scene_draft(sim, NULL, nearby);
    prim->entity.animated_mesh = true;
    prim->entity.cacheable = false;
    scene_animate(sim, &prim->entity, 2);
    scene_override_materials(sim, &prim->entity, 3);
    scene_add(sim, prim);
    struct viewer *viewer = sim_join(sim);
    const struct {
        unsigned feature;
        lludp_message_number number;
    } gates[] = {{LLUDP_VIEWER_OBJECT_ANIMATION, LLUDP_MESSAGE_OBJECT_ANIMATION},
                 {LLUDP_VIEWER_PBR, LLUDP_MESSAGE_GENERIC_STREAMING_MESSAGE}};
    for (size_t i = 0; i < COUNT_OF(gates); i++) {
        assert_int_equal(viewer_count(viewer, gates[i].number), 0);
        lludp_client_add_features(viewer->client, gates[i].feature);
        sim_run(sim, 1000);
        assert_int_equal(viewer_count(viewer, gates[i].number), 1);
        assert_same_scene(viewer);
    }
    prim->entity.animation_count = prim->entity.material_override_count = 0;
    scene_changed(sim, prim, LLUDP_CHANGED_ANIMATIONS | LLUDP_CHANGED_MATERIALS);
    assert_sent(viewer, prim, 1, 0, 0, 0);
}

static uint32_t add_move_right(const lludp_client *client, void *handle, uint32_t flags,
                               void *context)
{
    assert_true(handle && context);
    return lludp_client_session(client)->estate_manager ? flags | LLUDP_OBJECT_MOVE : flags;
}

static void one_encoding_serves_all_viewers_with_each_ones_own_flags(void **state)
{
    lludp_region_config config = sim_config();
    config.host.object_flags = add_move_right;
    struct sim *sim = sim_open(state, &config);
    for (unsigned i = 0; i < 8; i++) {
        struct viewer *viewer = sim_viewer(sim);
        viewer->session.estate_manager = i == 1;
        sim_log_in(viewer);
    }
    sim_run(sim, 1000);
    for (unsigned cacheable = 0; cacheable <= 1; cacheable++) {
        struct thing *prim = scene_draft(sim, NULL, nearby);
        prim->entity.cacheable = cacheable;
        prim->entity.owner_id = sim->viewers[0]->session.agent_id;
        scene_add(sim, prim);
        sim_run(sim, 500);
        assert_in_range(prim->descriptions, 1, 3);
        const uint32_t extra[] = {prim->entity.owner_flags, LLUDP_OBJECT_MOVE, 0};
        for (size_t i = 0; i < COUNT_OF(extra); i++) {
            assert_true(viewer_shows(sim->viewers[i], prim));
            assert_int_equal(picture_at(&sim->viewers[i]->picture, prim->local_id)->object.flags,
                             prim->entity.flags | extra[i]);
        }
    }
}

static void updates_carry_the_time_dilation(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    lludp_reader reader =
        lludp_reader_of(log_last(&viewer->handled, LLUDP_MESSAGE_OBJECT_UPDATE)->body);
    assert_int_equal(read_update_header(&reader).time_dilation, UINT16_MAX);
    lludp_region_set_time_dilation(sim->region, 0.5F);
    add_uncached(sim);
    sim_run(sim, 200);
    reader = lludp_reader_of(log_last(&viewer->handled, LLUDP_MESSAGE_OBJECT_UPDATE)->body);
    assert_in_range(read_update_header(&reader).time_dilation, 32767, 32768);
}

static void assert_well_filled(const struct viewer *viewer, lludp_message_number number,
                               bool zero_coded)
{
    size_t count = viewer_count(viewer, number);
    assert_true(count >= 2);
    assert_true(log_bytes(&viewer->handled, number, 0, LLUDP_NEVER) / count >= 700);
    for (size_t i = 0; i < count; i++) {
        const struct record *record = log_nth(&viewer->handled, number, i);
        assert_true(record->size <= LLUDP_DATAGRAM_FILL);
        assert_true(!zero_coded || record->flags & LLUDP_PACKET_ZERO_CODED);
    }
}

static void long_runs_of_every_form_are_split_at_the_payload_limit(void **state)
{
    enum { PRIMS = 700 };
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, PRIMS);
    struct viewer *cold = sim_join(sim);
    assert_well_filled(cold, LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED, true);
    struct viewer *viewer = sim_enter(sim_viewer_after(cold));
    assert_well_filled(viewer, LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, false);
    for (unsigned round = 0; round < 2; round++) {
        for (uint32_t id = 1; id <= PRIMS; id++) {
            scene_at(sim, id)->entity.motion.position.z += 1;
            scene_moved(sim, scene_at(sim, id));
        }
        sim_run(sim, 3000);
        assert_same_scene(viewer);
    }
    assert_well_filled(viewer, LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE, false);
    for (uint32_t id = 1; id <= PRIMS; id++)
        add_uncached(sim);
    for (uint32_t id = 1; id <= PRIMS; id++)
        scene_remove(sim, scene_at(sim, id));
    sim_run(sim, 3000);
    assert_well_filled(viewer, LLUDP_MESSAGE_OBJECT_UPDATE, true);
    assert_well_filled(viewer, LLUDP_MESSAGE_KILL_OBJECT, false);
    assert_same_scene(viewer);
}

static void senseless_calls_about_entities_are_refused(void **state)
{
    lludp_region_config config = sim_config();
    config.max_entities = 2;
    struct sim *sim = sim_open(state, &config);
    struct thing *prim = add_uncached(sim);
    assert_int_equal(lludp_entity_add(sim->region, prim->local_id, prim), LLUDP_INVALID);
    assert_int_equal(lludp_entity_add(sim->region, 0, prim), LLUDP_INVALID);
    add_uncached(sim);
    assert_int_equal(lludp_entity_add(sim->region, 9, prim), LLUDP_FULL);
    assert_int_equal(lludp_entity_changed(sim->region, 9, LLUDP_CHANGED_TEXTURES), LLUDP_NOT_FOUND);
    assert_int_equal(lludp_entity_moved(sim->region, 9, &prim->entity.motion, sim->now),
                     LLUDP_NOT_FOUND);
    assert_int_equal(lludp_entity_remove(sim->region, 9), LLUDP_NOT_FOUND);
    scene_remove(sim, prim);
    add_uncached(sim);
}

static void a_small_linkset_that_is_not_cached_arrives_in_one_datagram(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    size_t before = viewer_count(viewer, LLUDP_MESSAGE_OBJECT_UPDATE);
    struct thing *root = add_uncached(sim);
    for (unsigned i = 0; i < 4; i++)
        scene_add_prim(sim, root, (lludp_vec3){0, 0, 1});
    sim_run(sim, 50 + DEFAULT_DELAY_MS);
    assert_same_scene(viewer);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_OBJECT_UPDATE), before + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(every_field_of_a_prim_arrives_in_the_full_and_the_compressed_form),
        SIM_TEST(trees_and_grass_carry_their_species_in_both_forms),
        SIM_TEST(an_avatar_arrives_in_full_then_its_appearance_and_animations),
        SIM_TEST(a_name_cannot_forge_another_name_value),
        SIM_TEST(animation_sources_are_told_only_to_the_avatar_itself),
        SIM_TEST(movement_alone_goes_terse_for_prims_and_avatars),
        SIM_TEST(a_velocity_past_the_terse_range_keeps_its_direction),
        SIM_TEST(a_change_of_textures_goes_terse_unless_the_viewer_could_not_read_it),
        SIM_TEST(extra_parameters_too_long_for_the_full_form_still_arrive),
        SIM_TEST(a_warm_cache_is_probed_and_only_its_misses_are_sent),
        SIM_TEST(a_warm_cache_costs_at_most_14_bytes_a_prim),
        SIM_TEST(a_new_cache_id_makes_the_viewer_start_cold),
        SIM_TEST(object_animations_and_material_overrides_wait_for_their_features),
        SIM_TEST(one_encoding_serves_all_viewers_with_each_ones_own_flags),
        SIM_TEST(updates_carry_the_time_dilation),
        SIM_TEST(long_runs_of_every_form_are_split_at_the_payload_limit),
        SIM_TEST(senseless_calls_about_entities_are_refused),
        SIM_TEST(a_small_linkset_that_is_not_cached_arrives_in_one_datagram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
