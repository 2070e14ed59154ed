/* Viewers that fall silent, pause, stall, or talk without acknowledging. */
#include "lib/sim/sim.h"

enum { SLACK_MS = 1200, STALL_MS = 15000 };

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_non_null(client);
    assert_non_null(chat);
    ++*(unsigned *)context;
}

static void assert_dropped_after(struct viewer *viewer, lludp_time_ms timeout_ms)
{
    struct sim *sim = viewer->sim;
    viewer_say(viewer, 0);
    viewer->crashed = true;
    lludp_time_ms heard_at = sim->now + DEFAULT_DELAY_MS;
    assert_true(sim_run_until(sim, viewer_is_closed, viewer, timeout_ms + SLACK_MS));
    assert_true(viewer->closed_at >= heard_at + timeout_ms);
    assert_int_equal(viewer->close_reason, LLUDP_CLOSED_SILENT);
    sim_run(sim, 10000);
    assert_true(log_count(&viewer->audit.sent, LLUDP_MESSAGE_DISABLE_SIMULATOR) > 0);
    assert_true(lludp_region_is_empty(sim->region));
    assert_int_equal(sim->region_due, LLUDP_NEVER);
}

static void a_silent_viewer_is_dropped_after_60_s(void **state)
{
    assert_dropped_after(sim_join(sim_open(state, NULL)), 60000);
}

static void a_paused_viewer_is_dropped_after_300_s(void **state)
{
    struct viewer *viewer = sim_join(sim_open(state, NULL));
    viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_PAUSE);
    sim_tell(viewer, 1);
    assert_dropped_after(viewer, 300000);
}

static void resuming_restores_the_shorter_time_out(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_PAUSE);
    sim_run(sim, 1000);
    viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_RESUME);
    assert_dropped_after(viewer, 60000);
}

static void both_time_outs_can_be_configured(void **state)
{
    lludp_region_config config = sim_config();
    config.silence_timeout_ms = 7000;
    config.paused_timeout_ms = 21000;
    struct sim *sim = sim_open(state, &config);
    assert_dropped_after(sim_join(sim), 7000);
    struct viewer *paused = sim_join(sim);
    viewer_send_bare(paused, LLUDP_MESSAGE_AGENT_PAUSE);
    assert_dropped_after(paused, 21000);
}

static void a_viewer_back_from_a_long_pause_gets_what_it_missed(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_PAUSE);
    sim_run(sim, 100);
    viewer->crashed = true;
    sim_tell(viewer, 1);
    scene_scatter(sim, 10);
    sim_run(sim, 200000);
    viewer->crashed = false;
    viewer->circuit.pong_at = sim->now;
    viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_RESUME);
    sim_run(sim, 10000);
    assert_int_equal(viewer->closed_events, 0);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 1);
    assert_same_scene(viewer);
}

static void any_datagram_keeps_a_viewer_alive(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    for (unsigned i = 0; i < 6; i++) {
        viewer->crashed = false;
        viewer_send(viewer, 0, LLUDP_MESSAGE_COMPLETE_PING_CHECK, &(lludp_complete_ping_check){0});
        viewer->crashed = true;
        sim_run(sim, 55000);
    }
    assert_int_equal(viewer->closed_events, 0);
}

static void a_viewer_that_talks_but_never_acknowledges_is_dropped_in_bounded_memory(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    size_t heap_before = heap_bytes();
    viewer->never_acks = true;
    lludp_time_ms start = sim->now;
    lludp_chat_from_simulator chat = {.message = arena_format(&sim->arena, "%0500d", 0)};
    unsigned refused = 0;
    while (viewer->client && sim->now - start < 2 * (lludp_time_ms)sim->config.silence_timeout_ms) {
        for (unsigned i = 0; i < 100; i++)
            refused += lludp_send_chat_from_simulator(viewer->client, &chat) == LLUDP_FULL;
        assert_true(heap_bytes() < heap_before + (2 << 20));
        sim_run(sim, 500);
    }
    assert_true(refused > 0);
    assert_int_equal(viewer->close_reason, LLUDP_CLOSED_NOT_ACKNOWLEDGING);
    assert_in_range(viewer->closed_at - start, 60000, 60000 + SLACK_MS);
}

static void a_viewer_that_stalls_for_15_s_carries_on_and_is_not_buried_in_resends(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    scene_scatter(sim, 3000);
    struct viewer *viewer = sim_log_in(sim_viewer(sim));
    assert_true(sim_run_until(sim, viewer_has_avatar, viewer, 1000));
    for (int32_t i = 0; i < 10; i++)
        viewer_say(viewer, i);
    viewer->stalled_until = sim->now + STALL_MS;
    for (unsigned i = 0; i < 30; i++) {
        sim_tell(viewer, i);
        sim_run(sim, STALL_MS / 30);
    }
    sim_run(sim, 10000);

    assert_true(viewer->circuit.resends >= 10);
    assert_int_equal(heard, 10);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE), 1);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_REGION_HANDSHAKE), 1);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 30);
    assert_same_scene(viewer);

    struct viewer *steady = sim_join(sim);
    sim_run(sim, 3000);
    size_t needed = log_bytes(&steady->audit.sent, 0, 0, LLUDP_NEVER);
    assert_true(log_bytes(&viewer->audit.sent, 0, 0, LLUDP_NEVER) < needed + needed / 5);
    assert_true(viewer->circuit.discarded <= 30);
}

static void a_viewer_that_stops_reading_for_half_of_each_second_gets_little_twice(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 5000);
    struct viewer *viewer = sim_viewer(sim);
    viewer->stall_ms_per_s = 500;
    viewer->throttle_bits_per_s = 500000;
    sim_enter(viewer);
    sim_run(sim, 15000);
    assert_same_scene(viewer);
    assert_true(viewer_statistics(viewer).lost * 10 <= viewer_statistics(viewer).datagrams_sent);
}

static void an_idle_region_asks_for_no_wake_up_and_an_idle_viewer_for_few(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 100);
    sim_run(sim, 5000);
    assert_int_equal(sim->region_due, LLUDP_NEVER);
    struct viewer *viewer = sim_join(sim);
    viewer->crashed = true;
    sim->updates = 0;
    sim_run(sim, 30000);
    assert_true(sim->updates <= 60);
}

static void resuming_again_and_again_does_not_excuse_a_viewer_from_acknowledging(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->never_acks = true;
    sim_tell(viewer, 1);
    for (unsigned i = 0; i < 13 && viewer->client; i++) {
        viewer_send_bare(viewer, LLUDP_MESSAGE_AGENT_RESUME);
        sim_run(sim, 30000);
    }
    assert_null(viewer->client);
    assert_int_equal(viewer->close_reason, LLUDP_CLOSED_NOT_ACKNOWLEDGING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_silent_viewer_is_dropped_after_60_s),
        SIM_TEST(a_paused_viewer_is_dropped_after_300_s),
        SIM_TEST(resuming_restores_the_shorter_time_out),
        SIM_TEST(both_time_outs_can_be_configured),
        SIM_TEST(a_viewer_back_from_a_long_pause_gets_what_it_missed),
        SIM_TEST(any_datagram_keeps_a_viewer_alive),
        SIM_TEST(a_viewer_that_talks_but_never_acknowledges_is_dropped_in_bounded_memory),
        SIM_TEST(resuming_again_and_again_does_not_excuse_a_viewer_from_acknowledging),
        SIM_TEST(a_viewer_that_stalls_for_15_s_carries_on_and_is_not_buried_in_resends),
        SIM_TEST(a_viewer_that_stops_reading_for_half_of_each_second_gets_little_twice),
        SIM_TEST(an_idle_region_asks_for_no_wake_up_and_an_idle_viewer_for_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
