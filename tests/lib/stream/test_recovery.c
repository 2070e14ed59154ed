/* Single losses and quirks of the viewer's cache that would leave its picture wrong for good. */
#include "lib/sim/sim.h"

#define FULL LLUDP_MESSAGE_OBJECT_UPDATE
#define TERSE LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE

static const lludp_vec3 nearby = {130, 128, 25};
static const lludp_vec3 above = {0, 0, 1};

static void lose_next(struct viewer *viewer, lludp_message_number number)
{
    viewer->drop_number = number;
    viewer->drop_count = 1;
}

static struct thing *add_uncached(struct sim *sim)
{
    struct thing *prim = scene_draft(sim, NULL, nearby);
    prim->entity.cacheable = false;
    return scene_add(sim, prim);
}

static void assert_recovers(struct viewer *viewer)
{
    sim_run(viewer->sim, 4000);
    assert_int_equal(viewer->drop_count, 0);
    assert_same_scene(viewer);
}

static void a_lost_update_is_replaced_by_current_state_under_a_new_number(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    size_t before = viewer_count(viewer, FULL);
    lose_next(viewer, FULL);
    struct thing *prim = add_uncached(sim);
    sim_run(sim, 60);
    prim->entity.text = "newer";
    scene_changed(sim, prim, LLUDP_CHANGED_DESCRIPTION);
    assert_recovers(viewer);
    assert_int_equal(viewer_count(viewer, FULL), before + 1);
    assert_false(log_last(&viewer->handled, FULL)->flags & LLUDP_PACKET_RESENT);
}

static void a_lost_update_never_revives_a_killed_object(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    lose_next(viewer, FULL);
    struct thing *prim = add_uncached(sim);
    sim_run(sim, 60);
    scene_remove(sim, prim);
    assert_recovers(viewer);
}

static void an_object_whose_acknowledgement_was_lost_is_still_killed(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->up.conditions.loss = 1;
    struct thing *prim = add_uncached(sim);
    sim_run(sim, 200);
    assert_true(viewer_shows(viewer, prim));
    scene_remove(sim, prim);
    viewer->up.conditions.loss = 0;
    lose_next(viewer, LLUDP_MESSAGE_KILL_OBJECT);
    assert_recovers(viewer);
}

static void the_update_that_stops_a_thing_survives_loss(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = add_uncached(sim);
    struct viewer *viewer = sim_join(sim);
    prim->entity.motion.velocity.x = 5;
    scene_moved(sim, prim);
    sim_run(sim, 500);
    lose_next(viewer, TERSE);
    prim->entity.motion.velocity.x = 0;
    scene_moved(sim, prim);
    assert_recovers(viewer);
}

static void appearance_and_animations_wait_for_a_lost_avatar(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    lose_next(viewer, FULL);
    scene_add_avatar(sim, scene_random_id(sim), nearby);
    assert_recovers(viewer);
}

static void a_cached_linkset_that_was_never_built_is_still_moved_and_killed(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *moved = scene_add_prim(sim, NULL, nearby);
    struct thing *killed = scene_add_prim(sim, NULL, nearby);
    scene_add_prim(sim, moved, above);
    scene_add_prim(sim, killed, above);
    struct viewer *viewer = sim_join(sim);
    assert_false(picture_at(&viewer->picture, killed->local_id)->built);
    moved->entity.motion.position.z += 5;
    scene_moved(sim, moved);
    scene_remove(sim, killed);
    assert_recovers(viewer);
}

static void a_prim_that_stops_and_becomes_cacheable_keeps_no_velocity_or_spin(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = add_uncached(sim);
    struct viewer *viewer = sim_join(sim);
    prim->entity.motion.velocity.x = prim->entity.motion.angular_velocity.z = 2;
    scene_moved(sim, prim);
    sim_run(sim, 500);
    prim->entity.motion.velocity.x = prim->entity.motion.angular_velocity.z = 0;
    prim->entity.cacheable = true;
    scene_changed(sim, prim, LLUDP_CHANGED_DESCRIPTION);
    assert_recovers(viewer);
}

static void a_prim_that_moved_is_not_shown_from_a_stale_cache(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = scene_add_prim(sim, NULL, nearby);
    struct viewer *again = sim_viewer_after(sim_join(sim));
    prim->entity.motion.position.z += 5;
    scene_moved(sim, prim);
    assert_recovers(sim_enter(again));
}

static void a_lost_probe_is_repeated_as_a_probe(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_add_prim(sim, NULL, nearby);
    struct viewer *again = sim_viewer_after(sim_join(sim));
    lose_next(again, LLUDP_MESSAGE_OBJECT_UPDATE_CACHED);
    assert_recovers(sim_enter(again));
}

static void request(struct viewer *viewer, uint32_t local_id)
{
    lludp_request_multiple_objects_object_data miss = {.id = local_id};
    viewer_send(viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_REQUEST_MULTIPLE_OBJECTS,
                &(lludp_request_multiple_objects){viewer->session.agent_id,
                                                  viewer->session.session_id, &miss, 1});
}

static void a_request_is_answered_but_reveals_nothing_hidden(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = add_uncached(sim);
    struct thing *hud = scene_add_attachment(
        sim, scene_add_avatar(sim, scene_random_id(sim), nearby), LLUDP_FIRST_HUD_POINT);
    struct viewer *viewer = sim_join(sim);
    picture_take_kill(&viewer->picture, prim->local_id);
    const uint32_t ids[] = {prim->local_id, hud->local_id, 0, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        request(viewer, ids[i]);
    assert_recovers(viewer);
    assert_int_equal(viewer_tally(viewer, hud)->rank, 0);
}

static void an_unlinked_prim_does_not_rejoin_a_root_that_was_only_cached(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *child = scene_add_prim(sim, scene_add_prim(sim, NULL, nearby), above);
    struct viewer *viewer = sim_join(sim);
    child->entity.parent_id = 0;
    scene_changed(sim, child, LLUDP_CHANGED_DESCRIPTION);
    assert_recovers(viewer);
}

static void an_avatar_can_change_to_a_seat_that_was_only_cached(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *seats[] = {add_uncached(sim), scene_add_prim(sim, NULL, nearby)};
    struct viewer *viewer = sim_join(sim);
    for (size_t i = 0; i < COUNT_OF(seats); i++) {
        viewer_avatar(viewer)->entity.parent_id = seats[i]->local_id;
        scene_changed(sim, viewer_avatar(viewer), LLUDP_CHANGED_DESCRIPTION);
        sim_run(sim, 500);
    }
    assert_same_scene(viewer);
}

static void a_prim_added_to_an_edited_linkset_is_shown(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *root = scene_add_prim(sim, NULL, nearby);
    struct viewer *viewer = sim_join(sim);
    assert_true(viewer_shows(viewer, root));
    scene_changed(sim, root, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 500);
    scene_add_prim(sim, root, above);
    assert_recovers(viewer);
}

static void a_dropped_attachment_outlives_the_kill_of_its_wearer(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *wearer = scene_add_avatar(sim, scene_random_id(sim), nearby);
    struct thing *hat = scene_add_attachment(sim, wearer, 2);
    struct thing *feather = scene_add_prim(sim, hat, above);
    struct viewer *viewer = sim_join(sim);
    hat->entity.parent_id = hat->entity.attachment_point = feather->entity.attachment_point = 0;
    lose_next(viewer, FULL);
    scene_changed(sim, hat, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 60);
    scene_changed(sim, feather, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 60);
    scene_remove(sim, wearer);
    assert_recovers(viewer);
}

static void prims_that_come_and_go_before_their_turn_leave_nothing_behind(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = 100000;
    sim_enter(viewer);
    size_t heap_after_one_round = 0;
    for (unsigned round = 0; round < 6; round++) {
        uint32_t first = sim->scene.highest_id + 1;
        scene_scatter(sim, 1000);
        sim_run(sim, 100);
        for (uint32_t id = first; id <= sim->scene.highest_id; id++)
            scene_remove(sim, scene_at(sim, id));
        sim_run(sim, 3000);
        heap_after_one_round = round ? heap_after_one_round : heap_bytes();
    }
    assert_true(heap_bytes() < heap_after_one_round + 16384);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_lost_update_is_replaced_by_current_state_under_a_new_number),
        SIM_TEST(a_lost_update_never_revives_a_killed_object),
        SIM_TEST(an_object_whose_acknowledgement_was_lost_is_still_killed),
        SIM_TEST(the_update_that_stops_a_thing_survives_loss),
        SIM_TEST(appearance_and_animations_wait_for_a_lost_avatar),
        SIM_TEST(a_cached_linkset_that_was_never_built_is_still_moved_and_killed),
        SIM_TEST(a_prim_that_stops_and_becomes_cacheable_keeps_no_velocity_or_spin),
        SIM_TEST(a_prim_that_moved_is_not_shown_from_a_stale_cache),
        SIM_TEST(a_lost_probe_is_repeated_as_a_probe),
        SIM_TEST(a_request_is_answered_but_reveals_nothing_hidden),
        SIM_TEST(an_unlinked_prim_does_not_rejoin_a_root_that_was_only_cached),
        SIM_TEST(an_avatar_can_change_to_a_seat_that_was_only_cached),
        SIM_TEST(a_prim_added_to_an_edited_linkset_is_shown),
        SIM_TEST(a_dropped_attachment_outlives_the_kill_of_its_wearer),
        SIM_TEST(prims_that_come_and_go_before_their_turn_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
