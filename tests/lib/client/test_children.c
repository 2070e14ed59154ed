/* A viewer that looks in from another region, and one whose avatar goes there and returns. */
#include "lib/sim/sim.h"

#include <math.h>

enum { HAT = 2, HANDSHAKE = LLUDP_MESSAGE_REGION_HANDSHAKE };

static const lludp_vec3 above = {0, 0, 1};

static struct viewer *look_in(struct sim *sim)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->session.child = true;
    return sim_enter(viewer);
}

static lludp_status look_from(const struct viewer *viewer, float x, float draw_distance_m)
{
    const lludp_vec3 place = {x, 128, 25};
    return lludp_client_set_viewpoint(viewer->client,
                                      &(lludp_viewpoint){place, {1, 0, 0}, place, draw_distance_m});
}

static void a_childs_range_follows_a_viewpoint_outside_the_region(void **state)
{
    lludp_region_config config = sim_config();
    config.cull_by_distance = true;
    struct sim *sim = sim_open(state, &config);
    const struct thing *west = scene_add_prim(sim, NULL, (lludp_vec3){10, 128, 25});
    const struct thing *east = scene_add_prim(sim, NULL, (lludp_vec3){250, 128, 25});
    struct viewer *viewer = look_in(sim);
    static const struct {
        float x, draw_distance_m;
        bool sees_west, sees_east;
    } cases[] = {{-50, 64, true, false},
                 {300, 64, false, true},
                 {300, 512, true, true},
                 {-500, 64, false, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(look_from(viewer, cases[i].x, cases[i].draw_distance_m), LLUDP_OK);
        sim_run(sim, 2000);
        assert_int_equal(viewer_shows(viewer, west), cases[i].sees_west);
        assert_int_equal(viewer_shows(viewer, east), cases[i].sees_east);
    }
}

static void only_a_child_is_given_a_viewpoint_and_only_a_finite_one(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    const struct viewer *root = sim_join(sim), *child = look_in(sim);
    assert_int_equal(look_from(root, 0, 64), LLUDP_INVALID);
    assert_int_equal(look_from(child, NAN, 64), LLUDP_INVALID);
    assert_int_equal(look_from(child, 0, INFINITY), LLUDP_INVALID);
    const lludp_viewpoint own = lludp_client_viewpoint(root->client);
    assert_memory_equal(&own.avatar, &root->start, sizeof own.avatar);
    assert_true(own.draw_distance_m == root->draw_distance_m);
}

static uint64_t bytes_in_a_second(struct viewer *viewer)
{
    sim_run(viewer->sim, 1000);
    const uint64_t before = viewer_statistics(viewer).bytes_sent;
    sim_run(viewer->sim, 2000);
    return (viewer_statistics(viewer).bytes_sent - before) / 2;
}

static void the_hosts_bandwidth_replaces_the_throttle_until_it_is_withdrawn(void **state)
{
    enum { SHARE = 10000, THROTTLE = 40000 };
    struct sim *sim = sim_open(state, NULL);
    struct viewer *root = sim_join(sim), *child = look_in(sim);
    lludp_client_set_bandwidth(root->client, SHARE);
    lludp_client_set_bandwidth(child->client, SHARE);
    viewer_set_throttle(root, 8 * THROTTLE);
    scene_scatter(sim, 3000);
    assert_in_range(bytes_in_a_second(root), SHARE * 8 / 10, SHARE * 12 / 10);
    assert_in_range(bytes_in_a_second(child), SHARE * 8 / 10, SHARE * 12 / 10);
    assert_in_range(viewer_statistics(root).requested_bytes_per_s, THROTTLE - 10, THROTTLE + 10);
    lludp_client_set_bandwidth(root->client, 0);
    assert_in_range(bytes_in_a_second(root), THROTTLE * 8 / 10, THROTTLE * 12 / 10);
}

static void depart(struct viewer *viewer)
{
    lludp_client_make_child(viewer->client);
    scene_remove(viewer->sim, viewer_avatar(viewer));
    viewer->avatar_id = 0;
}

static void only_others_are_sent_the_kills_of_a_traveller_and_its_attachments(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *traveller = sim_join(sim), *other = sim_join(sim);
    const struct thing *avatar = viewer_avatar(traveller);
    const struct thing *hat = scene_add_attachment(sim, avatar, HAT);
    const struct thing *feather = scene_add_prim(sim, hat, above);
    sim_run(sim, 1000);
    depart(traveller);
    sim_run(sim, 1000);
    assert_int_equal(viewer_count(traveller, LLUDP_MESSAGE_KILL_OBJECT), 0);
    assert_true(viewer_shows(traveller, hat) && viewer_shows(traveller, feather));
    assert_false(viewer_shows(other, avatar) || viewer_shows(other, hat));
}

static void a_seat_in_transit_is_killed_for_all_but_its_sitter(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *seat = scene_add_prim(sim, NULL, (lludp_vec3){130, 128, 25});
    struct viewer *sitter = sim_join(sim), *other = sim_join(sim);
    struct thing *avatar = viewer_avatar(sitter);
    avatar->entity.parent_id = seat->local_id;
    scene_changed(sim, avatar, LLUDP_CHANGED_DESCRIPTION);
    sim_run(sim, 1000);
    seat->entity.in_transit = true;
    scene_changed(sim, seat, LLUDP_CHANGED_DESCRIPTION);
    lludp_client_make_child(sitter->client);
    assert_int_equal(lludp_entity_remove(sim->region, seat->local_id), LLUDP_OK);
    seat->present = false;
    depart(sitter);
    sim_run(sim, 1000);
    assert_int_equal(viewer_count(sitter, LLUDP_MESSAGE_KILL_OBJECT), 0);
    assert_false(viewer_shows(other, seat) || viewer_shows(other, avatar));
}

static void cross_to_and_fro(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 20);
    struct viewer *viewer = sim_join(sim), *other = sim_join(sim);
    viewer->never_gives_up = true;
    sim_set_conditions(viewer, (struct conditions){.delay_ms = 30, .loss = 0.1});
    for (unsigned i = 0; i < 5; i++) {
        sim_run(sim, sim_seed() * (i + 1) * 37 % 300);
        depart(viewer);
        scene_scatter(sim, 2);
        viewer_complete_movement(viewer);
        assert_true(sim_run_until(sim, viewer_has_avatar, viewer, 20000));
    }
    sim_run(sim, 10000);
    assert_int_equal(viewer_count(viewer, HANDSHAKE), 1);
    assert_true(lludp_client_is_root(viewer->client));
    assert_same_scene(viewer);
    assert_same_scene(other);
}

static void an_avatar_leaves_and_returns_under_loss_with_no_second_handshake(void **state)
{
    sim_for_each_seed(state, 10, cross_to_and_fro);
}

static struct viewer *connect_from_a_new_port(struct viewer *earlier)
{
    struct viewer *viewer = sim_viewer(earlier->sim);
    viewer->session = earlier->session;
    viewer->session.child = true;
    viewer->picture.agent_id = earlier->session.agent_id;
    viewer->client = earlier->client;
    viewer_connect(viewer);
    sim_run(viewer->sim, 2000);
    return viewer;
}

static void a_child_but_no_root_agent_starts_afresh_from_a_new_port(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 20);
    struct viewer *first = sim_join(sim);
    struct viewer *refused = connect_from_a_new_port(first);
    assert_int_equal(viewer_count(refused, HANDSHAKE), 0);
    refused->crashed = first->crashed = true;
    sim_run(sim, 100);
    depart(first);
    scene_scatter(sim, 5);
    sim_run(sim, 1000);
    struct viewer *second = connect_from_a_new_port(first);
    assert_int_equal(viewer_count(second, HANDSHAKE), 1);
    assert_int_equal(first->connected_events, 2);
    assert_int_equal(first->closed_events, 0);
    for (uint32_t id = 1; id < 20; id++)
        assert_true(!scene_at(sim, id)->present || viewer_shows(second, scene_at(sim, id)));
}

static void starting_afresh_keeps_the_tracked_agent_and_the_statistics(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    const struct viewer *prey = sim_join(sim);
    struct viewer *first = look_in(sim);
    lludp_client_set_tracked_agent(first->client, prey->session.agent_id);
    first->crashed = true;
    sim_tell(first, 1);
    sim_run(sim, 5000);
    const lludp_client_statistics before = viewer_statistics(first);
    assert_true(before.lost > 0);

    struct viewer *second = connect_from_a_new_port(first);
    sim_run(sim, 6000);
    const lludp_coarse_location_update *dots =
        viewer_last(second, LLUDP_MESSAGE_COARSE_LOCATION_UPDATE);
    assert_int_equal(dots->prey, 0);
    const lludp_client_statistics after = viewer_statistics(second);
    assert_true(after.lost >= before.lost && after.bytes_sent > before.bytes_sent &&
                after.datagrams_sent > before.datagrams_sent);
}

static void a_child_that_keeps_changing_ports_is_held_to_its_rate(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *first = look_in(sim);
    first->crashed = true;
    const lludp_session *session = &first->session;
    const lludp_use_circuit_code request = {session->circuit_code, session->session_id,
                                            session->agent_id};
    uint8_t buffer[LLUDP_DATAGRAM_FILL];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, LLUDP_PACKET_RELIABLE, 1);
    assert_int_equal(
        lludp_message_encode(LLUDP_MESSAGE_USE_CIRCUIT_CODE, &request, sizeof request, &datagram),
        LLUDP_OK);
    for (uint16_t port = 1; port <= 1000; port++)
        sim_inject(sim, (lludp_address){first->address.ip, port}, lludp_written(&datagram));
    assert_in_range(first->connected_events, 2, 50);

    sim_run(sim, 1000);
    assert_int_equal(viewer_count(connect_from_a_new_port(first), HANDSHAKE), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_childs_range_follows_a_viewpoint_outside_the_region),
        SIM_TEST(only_a_child_is_given_a_viewpoint_and_only_a_finite_one),
        SIM_TEST(the_hosts_bandwidth_replaces_the_throttle_until_it_is_withdrawn),
        SIM_TEST(only_others_are_sent_the_kills_of_a_traveller_and_its_attachments),
        SIM_TEST(a_seat_in_transit_is_killed_for_all_but_its_sitter),
        SIM_TEST(an_avatar_leaves_and_returns_under_loss_with_no_second_handshake),
        SIM_TEST(a_child_but_no_root_agent_starts_afresh_from_a_new_port),
        SIM_TEST(starting_afresh_keeps_the_tracked_agent_and_the_statistics),
        SIM_TEST(a_child_that_keeps_changing_ports_is_held_to_its_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
