/* What a viewer is not told: entities in transit, hidden attachments, and what lies too far. */
#include "lib/sim/sim.h"

enum { HAT = 2, DRAW_M = 64, RANGE_M = DRAW_M + 32 + 16 };

static const lludp_vec3 nearby = {130, 128, 25};
static const lludp_vec3 above = {0, 0, 1};

static unsigned mentions(const struct viewer *viewer, const struct thing *thing)
{
    const struct tally *tally = viewer_tally(viewer, thing);
    return tally->fulls + tally->compressed + tally->probes + tally->terse + tally->kills;
}

static void nothing_is_sent_about_a_linkset_in_transit_until_it_is_back(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *root = scene_add_prim(sim, NULL, nearby);
    struct thing *child = scene_add_prim(sim, root, above);
    struct viewer *early = sim_join(sim);
    root->entity.in_transit = true;
    scene_changed(sim, root, LLUDP_CHANGED_DESCRIPTION);
    scene_decorate(sim, &child->entity);
    scene_changed(sim, child, LLUDP_CHANGED_DESCRIPTION);
    struct viewer *late = sim_join(sim);
    assert_int_equal(mentions(early, root) + mentions(early, child), 2);
    assert_int_equal(mentions(late, root) + mentions(late, child), 0);
    root->entity.in_transit = false;
    scene_changed(sim, root, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 1000);
    assert_same_scene(early);
    assert_same_scene(late);
}

static void what_is_removed_in_transit_leaves_the_cache_and_is_not_named_again(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *root = scene_add_prim(sim, NULL, nearby);
    struct thing *child = scene_add_prim(sim, root, above);
    struct viewer *viewers[] = {sim_viewer(sim), sim_viewer(sim), sim_viewer(sim)};
    for (size_t i = 0; i < 3; i++) {
        viewers[i]->attention = i > 0; /* the first has it only in its cache */
        sim_enter(viewers[i]);
    }
    viewers[2]->drop_number = LLUDP_MESSAGE_KILL_OBJECT;
    viewers[2]->drop_count = 1;
    root->entity.in_transit = true;
    scene_changed(sim, root, 0);
    scene_remove(sim, root);
    sim_run(sim, 5000);
    for (size_t i = 0; i < 3; i++) {
        assert_same_scene(viewers[i]);
        assert_true(viewer_tally(viewers[i], child)->kills >= 2);
    }
}

static void a_deleted_entity_gets_a_kill_in_place_of_its_waiting_changes(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = scene_draft(sim, NULL, nearby);
    prim->entity.cacheable = false;
    scene_add(sim, prim);
    struct viewer *viewer = sim_join(sim);
    scene_changed(sim, prim, LLUDP_CHANGED_DESCRIPTION);
    scene_remove(sim, prim);
    struct thing *fleeting = scene_add_prim(sim, NULL, nearby);
    scene_remove(sim, fleeting);
    sim_run(sim, 1000);
    assert_int_equal(viewer_tally(viewer, prim)->kills, 1);
    assert_int_equal(mentions(viewer, prim), 2);
    assert_int_equal(mentions(viewer, fleeting), 0);
}

static void a_hud_is_shown_to_its_wearer_alone(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *wearer = sim_join(sim);
    struct viewer *other = sim_join(sim);
    for (unsigned point = LLUDP_FIRST_HUD_POINT - 1; point <= LLUDP_LAST_HUD_POINT + 1; point++) {
        struct thing *root = scene_add_attachment(sim, viewer_avatar(wearer), (uint8_t)point);
        struct thing *child = scene_add_prim(sim, root, above);
        sim_run(sim, 500);
        assert_same_scene(wearer);
        assert_same_scene(other);
        scene_remove(sim, root);
        sim_run(sim, 500);
        bool hud = point >= LLUDP_FIRST_HUD_POINT && point <= LLUDP_LAST_HUD_POINT;
        assert_int_equal(mentions(other, root) + mentions(other, child) == 0, hud);
    }
}

static void an_attachment_that_is_not_worn_is_withheld(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *wearer = scene_add_avatar(sim, scene_random_id(sim), nearby);
    struct thing *hat = scene_add_attachment(sim, wearer, HAT);
    struct thing *feather = scene_add_prim(sim, hat, above);
    hat->entity.taken_off = true;
    scene_changed(sim, hat, LLUDP_CHANGED_DESCRIPTION);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(mentions(viewer, hat) + mentions(viewer, feather), 0);
    for (unsigned i = 0; i < 3; i++) {
        hat->entity.taken_off = i % 2;
        scene_changed(sim, hat, LLUDP_CHANGED_DESCRIPTION);
        sim_run(sim, 1000);
        assert_same_scene(viewer);
    }
}

static void an_attachment_whose_wearer_is_missing_is_withheld(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *absent = scene_draft(sim, NULL, nearby);
    struct thing *stray = scene_add_attachment(sim, absent, HAT);
    struct thing *wearer = scene_add_avatar(sim, scene_random_id(sim), nearby);
    struct thing *hat = scene_add_attachment(sim, wearer, HAT);
    struct viewer *early = sim_join(sim);
    assert_int_equal(lludp_entity_remove(sim->region, wearer->local_id), LLUDP_OK);
    wearer->present = false;
    struct viewer *late = sim_join(sim);
    assert_int_equal(mentions(early, stray) + mentions(late, stray) + mentions(late, hat), 0);
    assert_same_scene(early);
}

static void an_attachment_whose_wearer_is_a_child_agent_is_withheld(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *wearer = sim_join(sim);
    lludp_client_make_child(wearer->client);
    struct thing *hat = scene_add_attachment(sim, viewer_avatar(wearer), HAT);
    struct viewer *other = sim_join(sim);
    assert_int_equal(mentions(other, hat), 0);
    assert_int_equal(lludp_client_move_into_region(wearer->client, nearby, above, 0), LLUDP_OK);
    sim_run(sim, 1000);
    assert_true(viewer_shows(other, hat) && viewer_shows(wearer, hat));
}

static void an_animated_attachment_waits_for_the_viewers_feature(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *pet =
        scene_add_attachment(sim, scene_add_avatar(sim, scene_random_id(sim), nearby), HAT);
    pet->entity.animated_mesh = true;
    scene_animate(sim, &pet->entity, 1);
    scene_changed(sim, pet, LLUDP_CHANGED_DESCRIPTION | LLUDP_CHANGED_ANIMATIONS);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(mentions(viewer, pet), 0);
    lludp_client_add_features(viewer->client, LLUDP_VIEWER_OBJECT_ANIMATION);
    sim_run(sim, 1000);
    assert_same_scene(viewer);
}

static struct sim *open_culling(void **state, bool cull)
{
    lludp_region_config config = sim_config();
    assert_false(config.cull_by_distance);
    config.cull_by_distance = cull;
    config.reprioritise_distance_m = 32;
    return sim_open(state, &config);
}

static struct viewer *enter_at_the_west_edge(struct sim *sim)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->start = viewer->camera = (lludp_vec3){0, 128, 25};
    viewer->no_handshake_reply = true;
    sim_enter(viewer);
    viewer_reply_to_handshake(viewer);
    sim_run(sim, 2000);
    return viewer;
}

static void walk_to(struct viewer *viewer, float x)
{
    viewer->camera.x = viewer_avatar(viewer)->entity.motion.position.x = x;
    scene_moved(viewer->sim, viewer_avatar(viewer));
    sim_run(viewer->sim, 5000);
}

static void culling_reaches_draw_distance_plus_48_m_plus_the_radius_and_is_optional(void **state)
{
    for (unsigned cull = 0; cull <= 1; cull++) {
        struct sim *sim = open_culling(state, cull);
        struct thing *inside = scene_add_prim(sim, NULL, (lludp_vec3){RANGE_M - 1, 128, 25});
        struct thing *outside = scene_add_prim(sim, NULL, (lludp_vec3){RANGE_M + 2, 128, 25});
        struct thing *long_root = scene_add_prim(sim, NULL, (lludp_vec3){RANGE_M + 20, 128, 25});
        scene_add_prim(sim, long_root, (lludp_vec3){-25, 0, 0});
        struct viewer *viewer = enter_at_the_west_edge(sim);
        assert_true(viewer_shows(viewer, inside) && viewer_shows(viewer, long_root));
        assert_int_equal(mentions(viewer, outside), !cull);
    }
}

static void culling_spares_avatars_attachments_and_seats(void **state)
{
    struct sim *sim = open_culling(state, true);
    struct thing *seat = scene_add_prim(sim, NULL, (lludp_vec3){250, 128, 25});
    struct thing *sitter = scene_add_avatar(sim, scene_random_id(sim), above);
    sitter->entity.parent_id = seat->local_id;
    scene_changed(sim, sitter, LLUDP_CHANGED_DESCRIPTION);
    struct thing *hat = scene_add_attachment(sim, sitter, HAT);
    assert_true(viewer_shows(enter_at_the_west_edge(sim), hat));
}

static void what_leaves_the_range_is_killed_and_is_probed_on_its_return(void **state)
{
    struct sim *sim = open_culling(state, true);
    struct thing *root = scene_add_prim(sim, NULL, (lludp_vec3){10, 128, 25});
    struct thing *child = scene_add_prim(sim, root, above);
    struct thing *uncached = scene_draft(sim, NULL, (lludp_vec3){12, 128, 25});
    uncached->entity.cacheable = false;
    scene_add(sim, uncached);
    struct thing *eastern = scene_add_prim(sim, NULL, (lludp_vec3){240, 128, 25});
    struct viewer *viewer = enter_at_the_west_edge(sim);
    walk_to(viewer, 250);
    assert_true(viewer_shows(viewer, eastern));
    assert_int_equal(viewer_tally(viewer, root)->kills, 1);
    assert_same_scene(viewer);
    walk_to(viewer, 0);
    assert_same_scene(viewer);
    assert_true(viewer_shows(viewer, child));
    assert_int_equal(viewer_tally(viewer, root)->probes, 1);
    assert_int_equal(viewer_tally(viewer, root)->compressed, 1);
    assert_int_equal(viewer_tally(viewer, uncached)->fulls, 2);
}

static void the_range_follows_the_draw_distance_and_things_that_move(void **state)
{
    struct sim *sim = open_culling(state, true);
    struct thing *cart = scene_add_prim(sim, NULL, (lludp_vec3){250, 128, 25});
    struct viewer *viewer = enter_at_the_west_edge(sim);
    const float places_m[] = {20, 250};
    for (size_t i = 0; i < COUNT_OF(places_m); i++) {
        cart->entity.motion.position.x = places_m[i];
        scene_moved(sim, cart);
        sim_run(sim, 1000);
        assert_same_scene(viewer);
    }
    viewer->draw_distance_m = 256;
    sim_run(sim, 5000);
    assert_true(viewer_shows(viewer, cart));
    viewer->draw_distance_m = DRAW_M;
    sim_run(sim, 5000);
    assert_false(viewer_shows(viewer, cart));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(nothing_is_sent_about_a_linkset_in_transit_until_it_is_back),
        SIM_TEST(what_is_removed_in_transit_leaves_the_cache_and_is_not_named_again),
        SIM_TEST(a_deleted_entity_gets_a_kill_in_place_of_its_waiting_changes),
        SIM_TEST(a_hud_is_shown_to_its_wearer_alone),
        SIM_TEST(an_attachment_that_is_not_worn_is_withheld),
        SIM_TEST(an_attachment_whose_wearer_is_missing_is_withheld),
        SIM_TEST(an_attachment_whose_wearer_is_a_child_agent_is_withheld),
        SIM_TEST(an_animated_attachment_waits_for_the_viewers_feature),
        SIM_TEST(culling_reaches_draw_distance_plus_48_m_plus_the_radius_and_is_optional),
        SIM_TEST(culling_spares_avatars_attachments_and_seats),
        SIM_TEST(what_leaves_the_range_is_killed_and_is_probed_on_its_return),
        SIM_TEST(the_range_follows_the_draw_distance_and_things_that_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
