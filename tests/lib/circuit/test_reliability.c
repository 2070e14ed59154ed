/* Acknowledgements, resends and duplicates, in both directions. */
#include "lib/sim/sim.h"

#define CHAT LLUDP_MESSAGE_CHAT_FROM_SIMULATOR

enum { RESEND_CHECK_MS = 100, FRAME_SLACK_MS = 50 };

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_non_null(client);
    assert_string_equal(chat->message, "hello");
    ++*(unsigned *)context;
}

static void lose_next(struct viewer *viewer, lludp_message_number number, unsigned count)
{
    viewer->drop_number = number;
    viewer->drop_count = count;
}

static void a_reliable_datagram_is_held_until_it_is_acknowledged(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(viewer_statistics(viewer).unacknowledged, 0);
    sim_tell(viewer, 1);
    sim_run(sim, DEFAULT_DELAY_MS);
    assert_int_equal(viewer_statistics(viewer).unacknowledged, 1);
    sim_run(sim, 10000);
    assert_int_equal(viewer_statistics(viewer).unacknowledged, 0);
    assert_int_equal(log_count(&viewer->audit.sent, CHAT), 1);
    assert_int_equal(viewer_statistics(viewer).lost, 0);
}

static void a_lost_event_is_resent_under_its_number_with_the_resent_flag(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    uint32_t timeout_ms = viewer_statistics(viewer).retransmission_timeout_ms;
    lose_next(viewer, CHAT, 1);
    sim_tell(viewer, 7);
    sim_run(sim, 10000);
    const struct record *first = log_nth(&viewer->audit.sent, CHAT, 0);
    const struct record *second = log_nth(&viewer->audit.sent, CHAT, 1);
    assert_false(first->flags & LLUDP_PACKET_RESENT);
    assert_true(second->flags & LLUDP_PACKET_RESENT);
    assert_int_equal(second->sequence, first->sequence);
    assert_in_range(second->at - first->at, timeout_ms, timeout_ms + RESEND_CHECK_MS);
    assert_int_equal(log_count(&viewer->audit.sent, CHAT), 2);
    assert_int_equal(viewer_count(viewer, CHAT), 1);
    assert_int_equal(viewer_statistics(viewer).lost, 1);
}

static void resends_are_checked_every_100_ms_while_anything_is_unacknowledged(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->crashed = true;
    sim_tell(viewer, 1);
    for (unsigned i = 0; i < 100; i++) {
        sim_run(sim, 37);
        assert_true(sim->region_due <= sim->now + RESEND_CHECK_MS);
    }
}

static uint32_t timeout_after_exchanges(struct sim *sim, struct conditions conditions)
{
    struct viewer *viewer = sim_viewer(sim);
    sim_set_conditions(viewer, conditions);
    sim_enter(viewer);
    for (unsigned i = 0; i < 40; i++) {
        sim_tell(viewer, i);
        sim_run(sim, 500);
    }
    lludp_client_statistics statistics = viewer_statistics(viewer);
    assert_in_range(statistics.round_trip_ms, 2 * conditions.delay_ms,
                    2 * (conditions.delay_ms + conditions.reorder_ms) + 100);
    assert_true(statistics.retransmission_timeout_ms > statistics.round_trip_ms);
    return statistics.retransmission_timeout_ms;
}

static void the_timeout_follows_the_round_trip_and_its_variance(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    uint32_t near_ms = timeout_after_exchanges(sim, (struct conditions){.delay_ms = 10});
    uint32_t far_ms = timeout_after_exchanges(sim, (struct conditions){.delay_ms = 400});
    uint32_t uneven_ms = timeout_after_exchanges(
        sim, (struct conditions){.delay_ms = 100, .reordering = 1, .reorder_ms = 600});
    assert_in_range(near_ms, 120, 500);
    assert_in_range(far_ms, 900, 1400);
    assert_true(uneven_ms > far_ms + 200);
}

static void a_slow_but_lossless_path_gets_no_resends_once_measured(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    sim_set_conditions(viewer, (struct conditions){.delay_ms = 750});
    sim_enter(viewer);
    sim_run(sim, 15000);
    for (unsigned i = 0; i < 50; i++) {
        sim_tell(viewer, i);
        sim_run(sim, 130);
    }
    sim_run(sim, 5000);
    assert_int_equal(log_count(&viewer->audit.sent, CHAT), 50);
}

static void resends_back_off_while_nothing_is_acknowledged_and_then_recover(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    uint32_t timeout_ms = viewer_statistics(viewer).retransmission_timeout_ms;
    viewer->down.conditions.loss = 1;
    sim_tell(viewer, 1);
    sim_run(sim, 10000);
    viewer->down.conditions.loss = 0;
    sim_run(sim, 10000);
    const struct log *sent = &viewer->audit.sent;
    lludp_time_ms first_wait_ms = log_nth(sent, CHAT, 1)->at - log_nth(sent, CHAT, 0)->at;
    lludp_time_ms last_wait_ms = log_nth(sent, CHAT, 4)->at - log_nth(sent, CHAT, 3)->at;
    assert_true(last_wait_ms >= 4 * (first_wait_ms - RESEND_CHECK_MS));
    assert_int_equal(viewer_count(viewer, CHAT), 1);
    sim_tell(viewer, 2);
    sim_run(sim, 1000);
    assert_true(viewer_statistics(viewer).retransmission_timeout_ms <= timeout_ms + 100);
}

static void pings_name_the_oldest_unacknowledged_datagram(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    sim_run(sim, 20000);
    lose_next(viewer, CHAT, UINT32_MAX);
    sim_tell(viewer, 1);
    sim_run(sim, 6000);
    uint32_t oldest = log_nth(&viewer->audit.sent, CHAT, 0)->sequence;
    const lludp_start_ping_check *ping = viewer_last(viewer, LLUDP_MESSAGE_START_PING_CHECK);
    assert_int_equal(ping->oldest_unacked, oldest);

    viewer->drop_count = 0;
    sim_run(sim, 30000);
    ping = viewer_last(viewer, LLUDP_MESSAGE_START_PING_CHECK);
    assert_true(ping->oldest_unacked > oldest);
    assert_in_range(viewer->circuit.remembered_count, 0, 1);
    assert_true(log_longest_pause(&viewer->handled, LLUDP_MESSAGE_START_PING_CHECK,
                                  sim->now - 50000, sim->now) <= 5000 + RESEND_CHECK_MS);
}

static void a_viewers_ping_is_answered_at_once_behind_any_backlog(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 1500);
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = 100000;
    sim_enter(viewer);
    assert_true(viewer_statistics(viewer).queued_entities > 0);
    viewer_send(viewer, 0, LLUDP_MESSAGE_START_PING_CHECK,
                &(lludp_start_ping_check){.ping_id = 99});
    sim_run(sim, 2 * (lludp_time_ms)DEFAULT_DELAY_MS);
    const lludp_complete_ping_check *pong = viewer_last(viewer, LLUDP_MESSAGE_COMPLETE_PING_CHECK);
    assert_int_equal(pong->ping_id, 99);
}

static void a_burst_from_the_viewer_is_acknowledged_before_it_would_resend(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    struct viewer *viewer = sim_join(sim);
    for (int32_t i = 0; i < 300; i++)
        viewer_say(viewer, i);
    sim_run(sim, 200);
    assert_int_equal(viewer->circuit.unacked_count, 0);
    assert_int_equal(heard, 300);
}

static void a_repeated_datagram_is_acknowledged_again_and_handled_once(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    struct viewer *viewer = sim_join(sim);
    viewer->down.conditions.loss = 1;
    viewer->up.conditions.duplication = 1;
    uint32_t sequence = viewer_say(viewer, 0);
    sim_run(sim, 500);
    viewer->down.conditions.loss = 0;
    assert_true(viewer_awaits_ack(viewer, sequence));
    sim_run(sim, 1000);
    assert_false(viewer_awaits_ack(viewer, sequence));
    assert_int_equal(heard, 1);
    assert_int_equal(viewer_statistics(viewer).duplicates, 3);
}

static void a_resend_is_known_after_thousands_of_later_datagrams(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    struct viewer *viewer = sim_join(sim);
    uint32_t handled = viewer_say(viewer, 0);
    uint32_t never_sent = viewer->circuit.next_sequence++;
    sim_run(sim, 100);
    /* A viewer in motion uses 125 numbers a second, and its last resend may come after 30 s. */
    viewer->circuit.next_sequence += 125 * 30;
    uint32_t latest = viewer_say(viewer, 0);
    viewer->circuit.next_sequence = handled;
    viewer_say(viewer, 0);
    assert_int_equal(viewer_say(viewer, 0), never_sent);
    viewer->circuit.next_sequence = latest + 1;
    sim_run(sim, 100);
    assert_int_equal(heard, 3);
}

static void a_lost_state_datagram_is_not_counted_as_loss_by_the_viewer(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    for (unsigned i = 0; i < 20; i++) {
        lose_next(viewer, LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE, 1);
        viewer_avatar(viewer)->entity.motion.position.x += 1;
        scene_moved(sim, viewer_avatar(viewer));
        sim_run(sim, 2130);
        assert_int_equal(viewer->drop_count, 0);
        assert_same_scene(viewer);
    }
    sim_run(sim, 12000);
    assert_int_equal(viewer_statistics(viewer).lost, 20);
    assert_int_equal(viewer->circuit.lost, 0);
    for (size_t i = 0; i < viewer->audit.sent.count; i++) {
        const struct record *record = &viewer->audit.sent.records[i];
        if (record->flags & LLUDP_PACKET_RESENT)
            assert_int_equal(record->number, LLUDP_MESSAGE_PACKET_ACK);
    }
}

static void a_scene_sent_under_loss_stays_below_the_viewers_loss_threshold(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 4000);
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = 500000;
    viewer->down.conditions = (struct conditions){.delay_ms = 50, .loss = 0.1};
    sim_enter(viewer);
    sim_run(sim, 25000);
    assert_same_scene(viewer);
    assert_true(viewer->down.dropped > 20);
    assert_true((size_t)viewer->circuit.lost * 100 <= viewer->handled.count * 3);
}

static void a_message_that_the_viewer_never_acknowledges_is_given_up(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->unknown_number = LLUDP_MESSAGE_HEALTH_MESSAGE;
    assert_int_equal(lludp_send_health_message(viewer->client, &(lludp_health_message){100}),
                     LLUDP_OK);
    for (unsigned i = 0; i < 60; i++) {
        sim_tell(viewer, i);
        sim_run(sim, 5000);
    }
    assert_int_equal(viewer_statistics(viewer).unacknowledged, 0);
    assert_in_range(log_count(&viewer->audit.sent, LLUDP_MESSAGE_HEALTH_MESSAGE), 4, 40);
}

static void acknowledgements_of_numbers_never_sent_change_nothing(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    uint32_t next = viewer->audit.next_sequence;
    const lludp_packet_ack_packets ids[] = {
        {0}, {next}, {next + 1}, {next + SEQUENCE_LIMIT}, {~0U}};
    viewer_send(viewer, 0, LLUDP_MESSAGE_PACKET_ACK, &(lludp_packet_ack){ids, COUNT_OF(ids)});
    sim_run(sim, FRAME_SLACK_MS);
    lose_next(viewer, CHAT, 1);
    sim_tell(viewer, 1);
    sim_run(sim, 2000);
    assert_int_equal(viewer_count(viewer, CHAT), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_reliable_datagram_is_held_until_it_is_acknowledged),
        SIM_TEST(a_lost_event_is_resent_under_its_number_with_the_resent_flag),
        SIM_TEST(resends_are_checked_every_100_ms_while_anything_is_unacknowledged),
        SIM_TEST(the_timeout_follows_the_round_trip_and_its_variance),
        SIM_TEST(a_slow_but_lossless_path_gets_no_resends_once_measured),
        SIM_TEST(resends_back_off_while_nothing_is_acknowledged_and_then_recover),
        SIM_TEST(pings_name_the_oldest_unacknowledged_datagram),
        SIM_TEST(a_viewers_ping_is_answered_at_once_behind_any_backlog),
        SIM_TEST(a_burst_from_the_viewer_is_acknowledged_before_it_would_resend),
        SIM_TEST(a_repeated_datagram_is_acknowledged_again_and_handled_once),
        SIM_TEST(a_resend_is_known_after_thousands_of_later_datagrams),
        SIM_TEST(a_lost_state_datagram_is_not_counted_as_loss_by_the_viewer),
        SIM_TEST(a_scene_sent_under_loss_stays_below_the_viewers_loss_threshold),
        SIM_TEST(a_message_that_the_viewer_never_acknowledges_is_given_up),
        SIM_TEST(acknowledgements_of_numbers_never_sent_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
