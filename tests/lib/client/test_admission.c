/* Who is let in, and what everyone else costs. */
#include "lib/sim/sim.h"

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_non_null(client);
    assert_non_null(chat);
    ++*(unsigned *)context;
}

static void a_login_passes_through_every_stage(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    viewer->no_handshake_reply = true;
    sim_expect(viewer);
    assert_int_equal(lludp_client_stage(viewer->client), LLUDP_STAGE_EXPECTED);
    assert_int_equal(lludp_client_address(viewer->client).port, 0);
    viewer_connect(viewer);
    sim_run(sim, DEFAULT_DELAY_MS);
    assert_int_equal(lludp_client_stage(viewer->client), LLUDP_STAGE_CONNECTED);
    assert_int_equal(viewer->connected_events, 1);
    assert_int_equal(lludp_client_address(viewer->client).ip, viewer->address.ip);
    assert_int_equal(lludp_client_address(viewer->client).port, viewer->address.port);
    assert_false(lludp_client_is_root(viewer->client));
    sim_run(sim, 200);
    assert_int_equal(lludp_client_stage(viewer->client), LLUDP_STAGE_GREETED);
    assert_true(lludp_client_is_root(viewer->client));
    viewer_reply_to_handshake(viewer);
    sim_run(sim, 200);
    assert_int_equal(lludp_client_stage(viewer->client), LLUDP_STAGE_PRESENT);
}

static void a_client_keeps_its_own_copy_of_the_session(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    char first_name[] = "Bea";
    viewer->session.first_name = first_name;
    sim_expect(viewer);
    first_name[0] = 'X';
    const lludp_session *session = lludp_client_session(viewer->client);
    assert_string_equal(session->first_name, "Bea");
    assert_string_equal(session->last_name, "Tester");
    assert_true(lludp_uuid_equal(session->session_id, viewer->session.session_id));
    assert_true(lludp_uuid_equal(session->secure_session_id, viewer->session.secure_session_id));
    assert_int_equal(session->circuit_code, viewer->session.circuit_code);
    assert_ptr_equal(lludp_region_find_agent(sim->region, session->agent_id), viewer->client);
    assert_ptr_equal(lludp_region_find_client(sim->region, lludp_client_id_of(viewer->client)),
                     viewer->client);
}

static void all_three_values_of_use_circuit_code_must_match(void **state)
{
    for (unsigned wrong = 0; wrong < 3; wrong++) {
        struct sim *sim = sim_open(state, NULL);
        struct viewer *viewer = sim_viewer(sim);
        sim_expect(viewer);
        struct viewer *guesser = sim_viewer(sim);
        guesser->session = viewer->session;
        guesser->session.circuit_code += wrong == 0;
        guesser->session.agent_id.bytes[15] ^= wrong == 1;
        guesser->session.session_id.bytes[15] ^= wrong == 2;
        viewer_connect(guesser);
        sim_run(sim, 5000);
        assert_int_equal(guesser->audit.sent.count, 0);
        assert_int_equal(viewer->connected_events, 0);
        assert_same_scene(sim_enter(viewer));
    }
}

static void a_sender_without_a_session_gets_no_reply_and_costs_no_memory(void **state)
{
    enum { SENDERS = 3000 };
    struct sim *sim = sim_open(state, NULL);
    sim_run(sim, 1);
    size_t heap_before = heap_bytes();
    const lludp_message_number numbers[] = {
        LLUDP_MESSAGE_USE_CIRCUIT_CODE, LLUDP_MESSAGE_START_PING_CHECK,
        LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT, LLUDP_MESSAGE_CHAT_FROM_VIEWER};
    for (uint32_t i = 0; i < SENDERS; i++) {
        lludp_writer writer = lludp_writer_of(sim->payload, sizeof sim->payload);
        lludp_write_header(&writer, LLUDP_PACKET_RELIABLE, 1);
        lludp_write_message_number(&writer, numbers[i % COUNT_OF(numbers)]);
        lludp_write_bytes(&writer, scene_random_bytes(sim, 36).data, 36);
        sim_inject(sim, (lludp_address){i + 1, 9000}, lludp_written(&writer));
    }
    assert_true(heap_bytes() < heap_before + SENDERS);
    sim_run(sim, 10000);
    assert_int_equal(sim->strays, 0);
    assert_int_equal(sim->region_due, LLUDP_NEVER);
    lludp_region_statistics statistics = lludp_region_statistics_of(sim->region);
    assert_int_equal(statistics.unknown_sender, SENDERS);
    assert_int_equal(statistics.datagrams_sent, 0);
}

static void a_repeated_use_circuit_code_is_only_acknowledged(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_connect(viewer);
    sim_run(sim, 500);
    assert_false(viewer_awaits_ack(viewer, viewer->use_circuit_code_sequence));
    assert_int_equal(viewer->connected_events, 1);
    assert_int_equal(viewer->warnings, 0);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_REGION_HANDSHAKE), 1);
}

static void a_live_circuit_is_not_taken_over_from_another_address(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    struct viewer *viewer = sim_join(sim);
    struct viewer *copy = sim_viewer(sim);
    copy->session = viewer->session;
    viewer_connect(copy);
    viewer_say(copy, 0);
    sim_run(sim, 5000);
    assert_int_equal(copy->audit.sent.count, 0);
    assert_int_equal(heard, 0);
    assert_int_equal(lludp_client_address(viewer->client).port, viewer->address.port);
}

static void a_login_survives_complete_agent_movement_arriving_first(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    sim_expect(viewer);
    viewer->admitted = true;
    viewer->circuit.next_sequence = 2;
    viewer_complete_movement(viewer);
    viewer->circuit.next_sequence = 1;
    viewer_connect(viewer);
    viewer->circuit.next_sequence = 3;
    assert_true(sim_run_until(sim, viewer_has_avatar, viewer, 1500));
}

static void a_viewer_that_never_comes_is_closed_with_the_stage_it_reached(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    sim_expect(viewer);
    sim_run(sim, sim->config.admission_timeout_ms - 1);
    assert_int_equal(viewer->closed_events, 0);
    sim_run(sim, 1200);
    assert_int_equal(viewer->close_reason, LLUDP_CLOSED_NEVER_ARRIVED);
    assert_true(lludp_region_is_empty(sim->region));
    viewer_connect(viewer);
    sim_run(sim, 5000);
    assert_int_equal(viewer->audit.sent.count, 0);
    assert_int_equal(sim->strays, 0);
}

static void senseless_sessions_and_those_past_the_limit_are_refused(void **state)
{
    lludp_region_config config = sim_config();
    config.max_clients = 2;
    struct sim *sim = sim_open(state, &config);
    struct viewer *first = sim_join(sim);
    struct viewer *second = sim_viewer(sim);
    lludp_client *client = NULL;
    lludp_session sessions[] = {second->session, second->session, second->session};
    sessions[0].agent_id = (lludp_uuid){0};
    sessions[1].session_id = (lludp_uuid){0};
    sessions[2].circuit_code = first->session.circuit_code;
    for (size_t i = 0; i < COUNT_OF(sessions); i++)
        assert_int_equal(lludp_region_expect(sim->region, &sessions[i], &client), LLUDP_INVALID);
    sim_enter(second);
    assert_int_equal(lludp_region_expect(sim->region, &sim_viewer(sim)->session, &client),
                     LLUDP_FULL);

    /* A full region still takes someone who replaces their own earlier session. */
    first->crashed = true;
    assert_same_scene(sim_enter(sim_viewer_after(first)));
}

static void senseless_configurations_are_refused(void **state)
{
    (void)state;
    const uint32_t sizes_m[] = {0, 100, 4096 + 256};
    for (size_t i = 0; i < COUNT_OF(sizes_m); i++) {
        lludp_region_config config = lludp_region_defaults();
        config.size_m = sizes_m[i];
        assert_null(lludp_region_create(&config));
    }
}

static void replies_leave_from_the_address_that_was_written_to(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    for (uint32_t ip = 1; ip <= 2; ip++) {
        struct viewer *viewer = sim_viewer(sim);
        viewer->server_ip = ip;
        sim_enter(viewer);
    }
    for (size_t i = 0; i < sim->viewer_count; i++) {
        const struct log *sent = &sim->viewers[i]->audit.sent;
        for (size_t k = 0; k < sent->count; k++)
            assert_int_equal(sent->records[k].local_ip, sim->viewers[i]->server_ip);
    }
}

static void messages_queued_before_the_viewer_connects_reach_it(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    sim_expect(viewer);
    sim_tell(viewer, 1);
    sim_run(sim, 3000);
    assert_int_equal(sim->strays, 0);
    sim_enter(viewer);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 1);
}

static void malformed_datagrams_are_counted_and_disturb_nobody(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard = 0;
    lludp_on_chat_from_viewer(sim->region, count_chat, &heard);
    struct viewer *sender = sim_join(sim);
    struct viewer *other = sim_join(sim);
    const uint8_t too_short[] = {0, 0, 0, 0, 9, 0};
    const uint8_t too_many_acks[] = {LLUDP_PACKET_HAS_ACKS, 0, 0, 0, 9, 0, 2, 1, 200};
    const uint8_t cut_number[] = {0, 0, 0, 0, 9, 0, 0xFF, 0xFF};
    const uint8_t cut_body[] = {LLUDP_PACKET_RELIABLE, 0, 0, 1, 0, 0, 0xFF, 0xFF, 0, 80, 1, 2, 3};
    uint8_t bomb[100] = {LLUDP_PACKET_ZERO_CODED, 0, 0, 0, 9, 0, 4, 4};
    for (size_t i = 9; i < sizeof bomb; i += 2)
        bomb[i] = UINT8_MAX;
    const lludp_bytes datagrams[] = {{too_short, 0},
                                     {too_short, sizeof too_short},
                                     {too_many_acks, sizeof too_many_acks},
                                     {cut_number, sizeof cut_number},
                                     {cut_body, sizeof cut_body},
                                     {bomb, sizeof bomb}};
    for (size_t i = 0; i < COUNT_OF(datagrams); i++)
        sim_inject(sim, sender->address, datagrams[i]);
    assert_int_equal(lludp_region_statistics_of(sim->region).malformed, COUNT_OF(datagrams));
    viewer_say(sender, 0);
    viewer_say(other, 0);
    sim_run(sim, 100);
    assert_int_equal(heard, 2);
}

static void fifty_simultaneous_logins_succeed_while_a_walker_keeps_being_seen(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, 200);
    struct viewer *watcher = sim_join(sim);
    struct thing *walker = scene_add_avatar(sim, scene_random_id(sim), watcher->start);
    sim_run(sim, 1000);
    for (unsigned i = 0; i < 50; i++)
        sim_log_in(sim_viewer(sim));
    lludp_time_ms start = sim->now;
    for (unsigned step = 0; step < 100; step++) {
        float heading = (float)step;
        lludp_motion *motion = &walker->entity.motion;
        motion->position.x += motion->velocity.x * 0.04F;
        motion->position.y += motion->velocity.y * 0.04F;
        motion->velocity = (lludp_vec3){3 * cosf(heading), 3 * sinf(heading), 0};
        scene_moved(sim, walker);
        sim_run(sim, 40);
        assert_true(sim->now - start < 200 ||
                    sim->now - viewer_tally(watcher, walker)->last_at < 200);
    }
    walker->entity.motion.velocity = (lludp_vec3){0};
    scene_moved(sim, walker);
    sim_run(sim, 1000);
    for (size_t i = 0; i < sim->viewer_count; i++)
        assert_same_scene(sim->viewers[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_login_passes_through_every_stage),
        SIM_TEST(a_client_keeps_its_own_copy_of_the_session),
        SIM_TEST(all_three_values_of_use_circuit_code_must_match),
        SIM_TEST(a_sender_without_a_session_gets_no_reply_and_costs_no_memory),
        SIM_TEST(a_repeated_use_circuit_code_is_only_acknowledged),
        SIM_TEST(a_live_circuit_is_not_taken_over_from_another_address),
        SIM_TEST(a_login_survives_complete_agent_movement_arriving_first),
        SIM_TEST(a_viewer_that_never_comes_is_closed_with_the_stage_it_reached),
        SIM_TEST(senseless_sessions_and_those_past_the_limit_are_refused),
        SIM_TEST(senseless_configurations_are_refused),
        SIM_TEST(replies_leave_from_the_address_that_was_written_to),
        SIM_TEST(messages_queued_before_the_viewer_connects_reach_it),
        SIM_TEST(malformed_datagrams_are_counted_and_disturb_nobody),
        SIM_TEST(fifty_simultaneous_logins_succeed_while_a_walker_keeps_being_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
