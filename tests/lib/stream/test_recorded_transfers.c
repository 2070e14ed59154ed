/* Firestorm's recorded requests are played to a region that holds what OpenSimulator sent in reply.
 * The region's datagrams must then say the same, byte for byte. */
#include "lib/stream/lender.h"
#include "lib/wire/recorded.h"
#include "stream/offers.h"

enum { IDS_BYTES = 32, PAUSE_MS = 1500 };

struct replay {
    struct lender *lender;
    struct log recorded;
    const char *capture_name;
};

static void keep(const struct recorded *recorded, void *context)
{
    struct replay *replay = context;
    const lludp_packet *packet = &recorded->packet;
    if (strcmp(recorded->capture_name, replay->capture_name) == 0)
        log_add(&replay->recorded, &replay->lender->sim->arena,
                (struct record){.number = packet->number, .body = packet->body});
}

static struct replay load(void **state, const char *capture_name)
{
    shared_file_or_skip("captures/viewer-login-cold.pcap.gz");
    struct replay replay = {lender_open(state), .capture_name = capture_name};
    for_each_recorded(keep, &replay);
    return replay;
}

static const void *recorded_nth(struct replay *replay, lludp_message_number number, size_t index)
{
    return sim_decode(replay->lender->sim, log_nth(&replay->recorded, number, index));
}

static bool holds(const struct log *log, lludp_message_number number, lludp_bytes body)
{
    for (size_t i = 0; i < log->count; i++) {
        const struct record *record = &log->records[i];
        if (record->number == number && record->body.size == body.size &&
            memcmp(record->body.data, body.data, body.size) == 0)
            return true;
    }
    return false;
}

static void assert_all_sent(const struct replay *replay, lludp_message_number number)
{
    assert_true(log_count(&replay->recorded, number) > 0);
    for (size_t i = 0; i < replay->recorded.count; i++) {
        const struct record *record = &replay->recorded.records[i];
        if (record->number == number)
            assert_true(holds(&replay->lender->viewer->handled, number, record->body));
    }
}

static void add_image(struct replay *replay, lludp_image_data header)
{
    struct lender *lender = replay->lender;
    for (size_t i = 0; i < lender->asset_count; i++) {
        if (lludp_uuid_equal(lender->assets[i].id, header.id))
            return;
    }
    uint8_t *image = arena_take(&lender->sim->arena, header.size);
    memcpy(image, header.data.data, header.data.size);
    for (size_t i = 0; i < replay->recorded.count; i++) {
        if (replay->recorded.records[i].number != LLUDP_MESSAGE_IMAGE_PACKET)
            continue;
        const lludp_image_packet *packet = sim_decode(lender->sim, &replay->recorded.records[i]);
        if (lludp_uuid_equal(packet->id, header.id))
            memcpy(image + 600 + (packet->packet - (size_t)1) * 1000, packet->data.data,
                   packet->data.size);
    }
    lender_add(lender, header.id, (lludp_bytes){image, header.size});
}

static void the_viewers_own_bakes_are_sent_as_they_were(void **state)
{
    struct replay replay = load(state, "viewer-login-cold");
    struct viewer *viewer = replay.lender->viewer;
    for (size_t i = 0; i < log_count(&replay.recorded, LLUDP_MESSAGE_IMAGE_DATA); i++)
        add_image(&replay,
                  *(const lludp_image_data *)recorded_nth(&replay, LLUDP_MESSAGE_IMAGE_DATA, i));
    assert_int_equal(replay.lender->asset_count, 5);

    for (size_t i = 0; i < log_count(&replay.recorded, LLUDP_MESSAGE_REQUEST_IMAGE); i++) {
        lludp_request_image request =
            *(const lludp_request_image *)recorded_nth(&replay, LLUDP_MESSAGE_REQUEST_IMAGE, i);
        /* A later start told how far OpenSimulator had gone past the header, unasked. */
        lludp_request_image_request_image block = request.request_image[0];
        block.packet = block.packet > 0;
        assert_int_equal(request.request_image_count, 1);
        request.request_image = &block;
        request.agent_id = viewer->session.agent_id;
        request.session_id = viewer->session.session_id;
        viewer_send(viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_REQUEST_IMAGE, &request);
        sim_run(viewer->sim, PAUSE_MS);
    }
    assert_all_sent(&replay, LLUDP_MESSAGE_IMAGE_DATA);
    assert_all_sent(&replay, LLUDP_MESSAGE_IMAGE_PACKET);
}

static void replay_transfer(void **state, const char *capture_name, bool is_in_prim)
{
    struct replay replay = load(state, capture_name);
    struct lender *lender = replay.lender;
    lludp_transfer_request request =
        *(const lludp_transfer_request *)recorded_nth(&replay, LLUDP_MESSAGE_TRANSFER_REQUEST, 0);
    uint8_t params[100];
    assert_int_equal(request.params.size, sizeof params);
    memcpy(params, request.params.data, sizeof params);
    lludp_writer ids = lludp_writer_of(params, IDS_BYTES);
    lludp_write_uuid(&ids, lender->viewer->session.agent_id);
    lludp_write_uuid(&ids, lender->viewer->session.session_id);
    request.params.data = params;
    lender->is_silent = true;
    viewer_send(lender->viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_TRANSFER_REQUEST, &request);
    sim_run(lender->sim, PAUSE_MS);
    assert_int_equal(lender->last_transfer.asset_type, is_in_prim ? 10 : 7);
    assert_int_equal(lludp_uuid_is_null(lender->last_transfer.prim_id), !is_in_prim);

    const lludp_transfer_packet *packet = recorded_nth(&replay, LLUDP_MESSAGE_TRANSFER_PACKET, 0);
    lludp_client_supply_transfer(
        lender->viewer->client, request.transfer_id,
        lender_lend(lender, arena_copy(&lender->sim->arena, packet->data)));
    sim_run(lender->sim, PAUSE_MS);
    assert_same_bytes(log_last(&lender->viewer->handled, LLUDP_MESSAGE_TRANSFER_PACKET)->body,
                      log_nth(&replay.recorded, LLUDP_MESSAGE_TRANSFER_PACKET, 0)->body);
    const lludp_bytes ours = log_last(&lender->viewer->handled, LLUDP_MESSAGE_TRANSFER_INFO)->body;
    const lludp_bytes theirs = log_nth(&replay.recorded, LLUDP_MESSAGE_TRANSFER_INFO, 0)->body;
    assert_int_equal(ours.size, theirs.size);
    assert_memory_equal(ours.data, theirs.data, ours.size - sizeof params);
    assert_memory_equal(ours.data + ours.size - sizeof params, params, sizeof params);
}

static void a_notecard_is_sent_as_it_was(void **state)
{
    replay_transfer(state, "viewer-inventory", false);
}

static void a_script_in_a_prim_is_sent_as_it_was(void **state)
{
    replay_transfer(state, "viewer-build", true);
}

static void a_prims_list_of_contents_is_sent_as_it_was(void **state)
{
    struct replay replay = load(state, "viewer-build");
    struct lender *lender = replay.lender;
    const lludp_send_xfer_packet *packet = recorded_nth(&replay, LLUDP_MESSAGE_SEND_XFER_PACKET, 0);
    assert_int_equal(packet->packet, XFER_LAST_PACKET);
    const lludp_bytes file = arena_copy(
        &lender->sim->arena, (lludp_bytes){packet->data.data + 4, packet->data.size - 4});
    const lludp_request_xfer *request = recorded_nth(&replay, LLUDP_MESSAGE_REQUEST_XFER, 0);
    lludp_client_offer_file(lender->viewer->client, request->filename, lender_lend(lender, file));
    viewer_send(lender->viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_REQUEST_XFER, request);
    sim_run(lender->sim, 100);
    assert_same_bytes(log_last(&lender->viewer->handled, LLUDP_MESSAGE_SEND_XFER_PACKET)->body,
                      log_nth(&replay.recorded, LLUDP_MESSAGE_SEND_XFER_PACKET, 0)->body);

    viewer_send(lender->viewer, 0, LLUDP_MESSAGE_CONFIRM_XFER_PACKET,
                recorded_nth(&replay, LLUDP_MESSAGE_CONFIRM_XFER_PACKET, 0));
    sim_run(lender->sim, 100);
    assert_int_equal(lender->on_loan, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_viewers_own_bakes_are_sent_as_they_were),
        SIM_TEST(a_notecard_is_sent_as_it_was),
        SIM_TEST(a_script_in_a_prim_is_sent_as_it_was),
        SIM_TEST(a_prims_list_of_contents_is_sent_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
