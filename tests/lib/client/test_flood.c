/* A flooding viewer is held to a limit that a real one never meets. */
#include "client/binding.h"
#include "lib/sim/sim.h"
#include "support/capture.h"
#include "wire/layout.h"

enum { HANDLED_PER_S_MAX = 5000 };

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    ((unsigned *)context)[chat->channel]++;
    if (chat->channel)
        sim_tell(viewer_of(client), 1);
}

/* Time stands still in handlers here, so the measure of harm is how often they are called. */
static void a_flood_is_cut_off_while_another_viewers_chat_goes_straight_through(void **state)
{
    enum { FLOOD_MS = 3000, PER_MS = 20 };
    struct sim *sim = sim_open(state, NULL);
    unsigned heard[2] = {0};
    lludp_on_chat_from_viewer(sim->region, count_chat, heard);
    struct viewer *flooder = sim_join(sim);
    struct viewer *talker = sim_join(sim);
    size_t heap_before = heap_bytes();
    lludp_chat_from_viewer chat = {flooder->session.agent_id, flooder->session.session_id, "x", 1,
                                   0};
    for (unsigned ms = 0; ms < FLOOD_MS; ms++) {
        for (unsigned i = 0; i < PER_MS; i++)
            viewer_send(flooder, 0, LLUDP_MESSAGE_CHAT_FROM_VIEWER, &chat);
        if (ms % 100 == 0)
            viewer_say(talker, 1);
        sim_run(sim, 1);
        if (ms % 100 == 2 * DEFAULT_DELAY_MS)
            assert_int_equal(viewer_count(talker, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), ms / 100 + 1);
    }
    assert_in_range(heard[0], 1, HANDLED_PER_S_MAX * FLOOD_MS / 1000);
    assert_true(viewer_statistics(flooder).refused > 0 && flooder->warnings > 0);
    assert_true(heap_bytes() < heap_before + 65536);

    sim_run(sim, 2000);
    viewer_say(flooder, 1);
    sim_run(sim, 100);
    assert_int_equal(viewer_count(flooder, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 1);
}

static void a_flood_of_pings_is_not_answered_one_for_one(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *flooder = sim_join(sim);
    for (unsigned i = 0; i < 30000; i++) {
        viewer_send(flooder, 0, LLUDP_MESSAGE_START_PING_CHECK, &(lludp_start_ping_check){0});
        if (i % 30 == 0)
            sim_run(sim, 1);
    }
    assert_true(viewer_count(flooder, LLUDP_MESSAGE_COMPLETE_PING_CHECK) <=
                2 * (size_t)HANDLED_PER_S_MAX);
}

static void ignore(void)
{
}

static void count_any(any_handler handler, lludp_client *client, const void *message, void *context)
{
    assert_true(handler && client && message);
    ++*(unsigned *)context;
}

/* The session is given the recorded ids, so that the datagrams can be replayed byte for byte. */
static void learn_session(struct viewer *viewer, const struct capture *capture)
{
    for (size_t i = 0; i < capture->datagram_count; i++) {
        lludp_packet packet;
        assert_int_equal(
            lludp_packet_parse(capture->datagrams[i].bytes, viewer->sim->expansion, &packet),
            LLUDP_OK);
        lludp_reader reader = lludp_reader_of(packet.body);
        if (packet.number == LLUDP_MESSAGE_USE_CIRCUIT_CODE) {
            viewer->session.circuit_code = lludp_read_u32(&reader);
        } else if (packet.number == LLUDP_MESSAGE_AGENT_UPDATE ||
                   packet.number == LLUDP_MESSAGE_LOGOUT_REQUEST) {
            viewer->session.agent_id = lludp_read_uuid(&reader);
            viewer->session.session_id = lludp_read_uuid(&reader);
            return;
        }
    }
    fail_msg("the recording names no session");
}

static void replay(void **state, const char *name, bool from_login, unsigned speed)
{
    /* The recorded acknowledgements are for another server's datagrams. */
    lludp_region_config config = sim_config();
    config.silence_timeout_ms = config.paused_timeout_ms = config.admission_timeout_ms = 600000;
    struct sim *sim = sim_open(state, &config);
    struct capture capture = capture_load_or_skip(name);
    unsigned handled = 0;
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
        if (message_types[i].inbound &&
            message_types[i].number != LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT)
            region_subscribe(sim->region, message_types[i].number, count_any, ignore, &handled);
    }
    struct viewer *viewer = sim_viewer(sim);
    learn_session(viewer, &capture);
    sim_expect(viewer);
    if (!from_login)
        sim_enter(viewer);
    viewer->started = viewer->crashed = true;
    handled = 0;
    lludp_time_ms start = sim->now;
    for (size_t i = 0; i < capture.datagram_count; i++) {
        const struct captured_datagram *datagram = &capture.datagrams[i];
        lludp_time_ms at = start + datagram->time_us / 1000 / speed;
        if (!datagram->to_server)
            continue;
        sim_run(sim, at > sim->now ? at - sim->now : 0);
        sim_inject(sim, viewer->address, datagram->bytes);
    }
    capture_free(&capture);
    lludp_region_statistics statistics = lludp_region_statistics_of(sim->region);
    if (statistics.malformed || statistics.refused || statistics.unknown_sender || viewer->warnings)
        fail_msg("%s at %u times its speed: %s", name, speed, sim->scene.last_warning);
    assert_true(handled > 0);
}

static void a_real_viewers_traffic_passes_every_limit_and_id_check(void **state)
{
    const char *const names[] = {"viewer-login-cold", "viewer-login-warm", "viewer-move",
                                 "viewer-build",      "viewer-inventory",  "viewer-map",
                                 "viewer-meet",       "viewer-land",       "viewer-logout"};
    /* It was recorded at 2 to 5 frames a second, so 30 times as fast is a quick machine. */
    for (unsigned speed = 1; speed <= 30; speed += 29) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            replay(state, names[i], i < 2, speed);
    }
}

static void describe_parcels(lludp_client *client, const lludp_parcel_properties_request *request,
                             void *context)
{
    for (unsigned i = 0; i < *(const unsigned *)context; i++)
        lludp_send_parcel_properties(
            client, &(lludp_parcel_properties){.sequence_id = request->sequence_id});
}

static bool hold_job(lludp_job *job, void *held)
{
    *(lludp_job **)held = job;
    return true;
}

static void replies_by_the_event_queue_count_against_the_one_who_asked(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned parcels = 16;
    lludp_on_parcel_properties_request(sim->region, describe_parcels, &parcels);
    struct viewer *flooder = sim_join(sim);
    lludp_parcel_properties_request request = {.agent_id = flooder->session.agent_id,
                                               .session_id = flooder->session.session_id};
    for (unsigned ms = 0; ms < 1000; ms++) {
        viewer_send(flooder, 0, LLUDP_MESSAGE_PARCEL_PROPERTIES_REQUEST, &request);
        sim_run(sim, 1);
    }
    assert_in_range(sim->scene.queued_events, 256, 600);

    struct viewer *hoarder = sim_join(sim);
    unsigned events_before = sim->scene.queued_events;
    request.agent_id = hoarder->session.agent_id;
    request.session_id = hoarder->session.session_id;
    lludp_job *job = NULL;
    lludp_client_defer_on(hoarder->client, (lludp_executor){hold_job, &job}, NULL, NULL, NULL);
    for (unsigned i = 0; i < 100; i++)
        viewer_send(hoarder, 0, LLUDP_MESSAGE_PARCEL_PROPERTIES_REQUEST, &request);
    sim_run(sim, 100);
    lludp_job_finish(job);
    sim_run(sim, 1000);
    assert_in_range(sim->scene.queued_events - events_before, 256, 600);
    sim_run(sim, 15000);
    assert_int_equal(sim->scene.queued_events - events_before, 100 * parcels);

    struct viewer *bystander = sim_join(sim);
    parcels = 1000;
    describe_parcels(bystander->client, &request, &parcels);
    viewer_say(bystander, 1);
    sim_run(sim, 100);
    assert_int_equal(viewer_statistics(bystander).refused, 0);
}

static void answers_to_pings_do_not_pile_up_behind_a_full_window(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *flooder = sim_join(sim);
    flooder->never_acks = true;
    while (lludp_send_teleport_start(flooder->client, &(lludp_teleport_start){0}) == LLUDP_OK)
        continue;
    size_t full_bytes = viewer_statistics(flooder).queued_bytes;
    flooder->crashed = true;
    const uint8_t ping[] = {0, 0, 0, 0, 1, 0, LLUDP_MESSAGE_START_PING_CHECK, 0, 0, 0, 0, 0};
    for (unsigned i = 0; i < 10000; i++) {
        sim_inject(sim, flooder->address, (lludp_bytes){ping, sizeof ping});
        if (i % 100 == 0)
            sim_run(sim, 100);
    }
    assert_true(viewer_statistics(flooder).queued_bytes < full_bytes + 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_flood_is_cut_off_while_another_viewers_chat_goes_straight_through),
        SIM_TEST(a_flood_of_pings_is_not_answered_one_for_one),
        SIM_TEST(answers_to_pings_do_not_pile_up_behind_a_full_window),
        SIM_TEST(replies_by_the_event_queue_count_against_the_one_who_asked),
        SIM_TEST(a_real_viewers_traffic_passes_every_limit_and_id_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
