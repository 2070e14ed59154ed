/* Closing, kicking, logging out, logging in again, and what is left afterwards. */
#include "lib/sim/sim.h"

#define DISABLE LLUDP_MESSAGE_DISABLE_SIMULATOR
#define KICK LLUDP_MESSAGE_KICK_USER

enum { LINGER_LIMIT_MS = 10000 };

static void assert_gone(struct viewer *viewer, lludp_close_reason reason)
{
    sim_run(viewer->sim, LINGER_LIMIT_MS);
    assert_int_equal(viewer->closed_events, 1);
    assert_int_equal(viewer->close_reason, reason);
    assert_true(lludp_region_is_empty(viewer->sim->region));
    assert_int_equal(viewer->sim->region_due, LLUDP_NEVER);
}

static void closing_sends_disable_simulator_only_if_asked(void **state)
{
    for (unsigned options = 0; options < 4; options++) {
        struct viewer *viewer = sim_join(sim_open(state, NULL));
        lludp_client_close(viewer->client, options);
        assert_int_equal(viewer->closed_events, 0);
        assert_gone(viewer, LLUDP_CLOSED_BY_HOST);
        assert_int_equal(viewer_count(viewer, DISABLE), options & LLUDP_CLOSE_DISABLE_SIMULATOR);
    }
}

static void an_unforced_close_delivers_what_is_queued_before_its_last_message(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    sim_tell(viewer, 1);
    assert_int_equal(
        lludp_send_alert_message(viewer->client, &(lludp_alert_message){.message = "Bye"}),
        LLUDP_OK);
    lludp_client_close(viewer->client, LLUDP_CLOSE_DISABLE_SIMULATOR);
    assert_gone(viewer, LLUDP_CLOSED_BY_HOST);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 1);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_ALERT_MESSAGE), 1);
    assert_int_equal(viewer_count(viewer, DISABLE), 1);
}

static void a_forced_close_discards_the_queue_and_waits_for_nothing(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->crashed = true;
    sim_tell(viewer, 1);
    lludp_client_close(viewer->client, LLUDP_CLOSE_DISABLE_SIMULATOR | LLUDP_CLOSE_FORCE);
    sim_run(sim, 0);
    assert_true(lludp_region_is_empty(sim->region));
    assert_int_equal(log_count(&viewer->audit.sent, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 0);
    assert_int_equal(log_count(&viewer->audit.sent, DISABLE), 1);
}

static void only_the_first_close_counts_and_the_client_takes_no_more(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    lludp_client_id id = lludp_client_id_of(viewer->client);
    lludp_client_close(viewer->client, 0);
    lludp_client_kick(viewer->client, "again");
    lludp_client_close(viewer->client, LLUDP_CLOSE_DISABLE_SIMULATOR);
    assert_int_equal(lludp_send_health_message(viewer->client, &(lludp_health_message){1}),
                     LLUDP_CLOSED);
    assert_null(lludp_region_find_client(sim->region, id));
    assert_null(lludp_region_find_agent(sim->region, viewer->session.agent_id));
    assert_gone(viewer, LLUDP_CLOSED_BY_HOST);
    assert_int_equal(viewer_count(viewer, KICK) + viewer_count(viewer, DISABLE), 0);

    assert_int_not_equal(lludp_client_id_of(sim_join(sim)->client), id);
    assert_null(lludp_region_find_client(sim->region, id));
}

static void close_on_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    ++*(unsigned *)context;
    lludp_client_close(client, LLUDP_CLOSE_FORCE);
    assert_int_equal(viewer_of(client)->closed_events, 0);
    assert_true(lludp_uuid_equal(lludp_client_agent_id(client), chat->agent_id));
}

static void a_handler_may_close_its_own_client_which_then_is_heard_no_more(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned calls = 0;
    lludp_on_chat_from_viewer(sim->region, close_on_chat, &calls);
    struct viewer *viewer = sim_join(sim);
    viewer_say(viewer, 1);
    viewer_say(viewer, 2);
    assert_gone(viewer, LLUDP_CLOSED_BY_HOST);
    assert_int_equal(calls, 1);
}

static struct viewer *join_with_a_backlog(struct sim *sim, lludp_message_number lost_twice)
{
    scene_scatter(sim, 1000);
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = 100000;
    sim_enter(viewer);
    for (unsigned i = 0; i < 300; i++) {
        lludp_image_packet packet = {.data = scene_random_bytes(sim, 1000)};
        assert_int_equal(lludp_send_image_packet(viewer->client, &packet), LLUDP_OK);
    }
    viewer->drop_number = lost_twice;
    viewer->drop_count = 2;
    return viewer;
}

static void a_kick_delivers_its_reason_past_a_backlog_and_loss(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = join_with_a_backlog(sim, KICK);
    lludp_client_kick(viewer->client, "The region is restarting.");
    sim_run(sim, 0);
    assert_int_equal(viewer->closed_events, 1);
    assert_false(lludp_region_is_empty(sim->region));
    assert_gone(viewer, LLUDP_CLOSED_KICKED);
    const lludp_kick_user *kick = viewer_last(viewer, KICK);
    assert_string_equal(kick->reason, "The region is restarting.");
    assert_true(lludp_uuid_equal(kick->agent_id, viewer->session.agent_id));
    assert_true(lludp_uuid_equal(kick->session_id, viewer->session.session_id));
}

static void a_kicked_child_is_only_disconnected(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    viewer->session.child = true;
    lludp_client_kick(sim_enter(viewer)->client, "Out");
    assert_gone(viewer, LLUDP_CLOSED_KICKED);
    assert_int_equal(log_count(&viewer->audit.sent, KICK), 0);
    assert_int_equal(viewer_count(viewer, DISABLE), 1);
}

static void logout_is_answered_within_6_s_past_a_backlog_and_loss(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = join_with_a_backlog(sim, LLUDP_MESSAGE_LOGOUT_REPLY);
    viewer_send_bare(viewer, LLUDP_MESSAGE_LOGOUT_REQUEST);
    sim_run(sim, 6000);
    const lludp_logout_reply *reply = viewer_last(viewer, LLUDP_MESSAGE_LOGOUT_REPLY);
    assert_true(lludp_uuid_equal(reply->session_id, viewer->session.session_id));
    assert_int_equal(reply->inventory_data_count, 1);
    assert_gone(viewer, LLUDP_CLOSED_LOGOUT);
}

static void after_a_crash_the_first_login_succeeds_and_others_see_one_avatar(void **state)
{
    for (unsigned same_port = 0; same_port <= 1; same_port++) {
        struct sim *sim = sim_open(state, NULL);
        struct viewer *witness = sim_join(sim);
        struct viewer *crashed = sim_join(sim);
        crashed->crashed = true;
        struct viewer *again = sim_viewer_after(crashed);
        again->address = same_port ? crashed->address : again->address;
        sim_expect(again);
        assert_int_equal(crashed->closed_events, 1);
        assert_int_equal(crashed->close_reason, LLUDP_CLOSED_REPLACED);
        sim_run(sim, 100);
        sim_enter(again);
        sim_run(sim, LINGER_LIMIT_MS);
        assert_false(again->disconnected);
        assert_int_equal(lludp_region_statistics_of(sim->region).entities, 2);
        assert_same_scene(witness);
        assert_same_scene(again);
    }
}

static void a_login_from_elsewhere_tells_the_first_viewer_why(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *first = sim_join(sim);
    sim_enter(sim_viewer_after(first));
    assert_true(strlen(((const lludp_kick_user *)viewer_last(first, KICK))->reason) > 10);
}

static void another_agent_at_a_crashed_viewers_address_replaces_it(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *crashed = sim_join(sim);
    crashed->crashed = true;
    struct viewer *next = sim_viewer(sim);
    next->address = crashed->address;
    sim_enter(next);
    assert_int_equal(crashed->close_reason, LLUDP_CLOSED_REPLACED);
    assert_false(next->disconnected);
    assert_same_scene(next);
}

static void destroying_the_region_closes_every_client_once(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    sim_join(sim);
    lludp_client_kick(sim_join(sim)->client, "Out");
    sim_expect(sim_viewer(sim));
    sim->closing = true;
    lludp_region_destroy(sim->region);
    sim->region = NULL;
    for (size_t i = 0; i < sim->viewer_count; i++)
        assert_int_equal(sim->viewers[i]->closed_events, 1);
}

static void statistics_agree_with_what_crossed_the_wire(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 100);
    struct viewer *viewer = sim_join(sim);
    viewer->crashed = true;
    sim_run(sim, 100);
    lludp_client_statistics client = viewer_statistics(viewer);
    lludp_region_statistics region = lludp_region_statistics_of(sim->region);
    assert_int_equal(client.datagrams_sent, viewer->audit.sent.count);
    assert_int_equal(client.bytes_sent, log_bytes(&viewer->audit.sent, 0, 0, LLUDP_NEVER));
    assert_int_equal(client.datagrams_received, viewer->up.offered);
    assert_int_equal(client.queued_bytes + client.queued_entities + client.refused, 0);
    assert_in_range(client.requested_bytes_per_s, DEFAULT_THROTTLE_BITS_PER_S / 8 - 10,
                    DEFAULT_THROTTLE_BITS_PER_S / 8 + 10);
    assert_true(region.clients == 1 && region.entities == 101);
    assert_true(region.datagrams_sent == client.datagrams_sent &&
                region.bytes_sent == client.bytes_sent);
    assert_true(region.datagrams_received == client.datagrams_received &&
                region.bytes_received == client.bytes_received);
}

static void memory_returns_to_near_idle_after_the_last_client(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 2000);
    sim_run(sim, 1000);
    size_t idle = heap_bytes();
    for (unsigned i = 0; i < 10; i++)
        sim_log_in(sim_viewer(sim));
    sim_run(sim, 3000);
    for (size_t i = 0; i < sim->viewer_count; i++) {
        assert_same_scene(sim->viewers[i]);
        viewer_send_bare(sim->viewers[i], LLUDP_MESSAGE_LOGOUT_REQUEST);
    }
    assert_gone(sim->viewers[0], LLUDP_CLOSED_LOGOUT);
    assert_in_range(heap_bytes(), 0, idle + 32768);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(closing_sends_disable_simulator_only_if_asked),
        SIM_TEST(an_unforced_close_delivers_what_is_queued_before_its_last_message),
        SIM_TEST(a_forced_close_discards_the_queue_and_waits_for_nothing),
        SIM_TEST(only_the_first_close_counts_and_the_client_takes_no_more),
        SIM_TEST(a_handler_may_close_its_own_client_which_then_is_heard_no_more),
        SIM_TEST(a_kick_delivers_its_reason_past_a_backlog_and_loss),
        SIM_TEST(a_kicked_child_is_only_disconnected),
        SIM_TEST(logout_is_answered_within_6_s_past_a_backlog_and_loss),
        SIM_TEST(after_a_crash_the_first_login_succeeds_and_others_see_one_avatar),
        SIM_TEST(a_login_from_elsewhere_tells_the_first_viewer_why),
        SIM_TEST(another_agent_at_a_crashed_viewers_address_replaces_it),
        SIM_TEST(destroying_the_region_closes_every_client_once),
        SIM_TEST(statistics_agree_with_what_crossed_the_wire),
        SIM_TEST(memory_returns_to_near_idle_after_the_last_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
