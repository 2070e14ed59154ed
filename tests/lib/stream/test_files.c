/* Xfer in both directions. The viewer's side follows Firestorm's rules. */
#include "base/arithmetic.h"
#include "lib/stream/lender.h"
#include "stream/offers.h"

#include <stdlib.h>

enum { FRAME_MS = 20, PIECE_BYTES = 1000, VIEWER_RESEND_MS = 3000, XFER_ID = 77 };

static void request_file(struct viewer *viewer, const char *name)
{
    viewer_send(viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_REQUEST_XFER,
                &(lludp_request_xfer){.id = XFER_ID, .filename = name});
}

static int32_t abort_result(struct viewer *viewer)
{
    const lludp_abort_xfer *abort = viewer_last(viewer, LLUDP_MESSAGE_ABORT_XFER);
    return abort->result;
}

/* Takes packets in order only, and confirms again only the one just before. */
static lludp_bytes receive_file(struct viewer *viewer, size_t capacity)
{
    lludp_writer file =
        lludp_writer_of(arena_take(&viewer->sim->arena, capacity + 4), capacity + 4);
    size_t seen = 0;
    uint32_t expected = 0;
    for (lludp_time_ms end = viewer->sim->now + 300000; viewer->sim->now < end;) {
        sim_run(viewer->sim, FRAME_MS);
        for (; seen < viewer->handled.count; seen++) {
            if (viewer->handled.records[seen].number != LLUDP_MESSAGE_SEND_XFER_PACKET)
                continue;
            const lludp_send_xfer_packet packet = *(const lludp_send_xfer_packet *)sim_decode(
                viewer->sim, &viewer->handled.records[seen]);
            uint32_t number = packet.packet & ~XFER_LAST_PACKET;
            if (number == expected)
                lludp_write_bytes(&file, packet.data.data, packet.data.size);
            if (number == expected || number + 1 == expected)
                viewer_send(viewer, 0, LLUDP_MESSAGE_CONFIRM_XFER_PACKET,
                            &(lludp_confirm_xfer_packet){packet.id, number});
            if (number == expected && packet.packet & XFER_LAST_PACKET) {
                lludp_reader reader = lludp_reader_of(lludp_written(&file));
                return lludp_read_bytes(&reader, lludp_read_u32(&reader));
            }
            expected += number == expected;
        }
    }
    return (lludp_bytes){(const uint8_t *)"never arrived", 13};
}

static void download_arrives(void **state)
{
    static const size_t sizes[] = {0, 1024, 1025, 30000};
    struct lender *lender = lender_open(state);
    lludp_bytes file =
        lender_add_random(lender, numbered_id(1), sizes[sim_seed() % COUNT_OF(sizes)]);
    lender_spoil_network(lender);
    assert_int_equal(
        lludp_client_offer_file(lender->viewer->client, "a.tmp", lender_lend(lender, file)),
        LLUDP_OK);
    request_file(lender->viewer, "a.tmp");
    assert_same_bytes(receive_file(lender->viewer, file.size), file);
}

static void on_any_network_an_offered_file_arrives_whole(void **state)
{
    sim_for_each_seed(state, 16, download_arrives);
}

static void a_file_goes_once_and_only_to_the_client_that_was_offered_it(void **state)
{
    struct lender *lender = lender_open(state);
    struct viewer *stranger = sim_join(lender->sim);
    lludp_bytes file = lender_add_random(lender, numbered_id(1), 50000);
    lludp_client_offer_file(lender->viewer->client, "a.tmp", lender_lend(lender, file));
    request_file(stranger, "a.tmp");
    request_file(lender->viewer, "a.tmp");
    viewer_send(stranger, 0, LLUDP_MESSAGE_ABORT_XFER, &(lludp_abort_xfer){XFER_ID, -1});
    assert_same_bytes(receive_file(lender->viewer, file.size), file);
    assert_int_equal(abort_result(stranger), XFER_NOT_FOUND);
    assert_int_equal(viewer_count(stranger, LLUDP_MESSAGE_SEND_XFER_PACKET), 0);

    request_file(lender->viewer, "a.tmp");
    sim_run(lender->sim, 500);
    assert_int_equal(abort_result(lender->viewer), XFER_NOT_FOUND);
    assert_int_equal(lender->on_loan, 0);
}

static void offers_are_bounded_and_expire_whether_begun_or_not(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes file = lender_add_random(lender, numbered_id(1), 50000);
    for (unsigned i = 0; i <= LLUDP_FILES_MAX; i++) {
        const char *name = arena_format(&lender->sim->arena, "%u", i);
        assert_int_equal(
            lludp_client_offer_file(lender->viewer->client, name, lender_lend(lender, file)),
            i < LLUDP_FILES_MAX ? LLUDP_OK : LLUDP_FULL);
    }
    request_file(lender->viewer, "3");
    sim_run(lender->sim, LLUDP_TRANSFER_TIMEOUT_MS - 1000);
    assert_int_equal(lender->on_loan, LLUDP_FILES_MAX);
    sim_run(lender->sim, 2000);
    assert_int_equal(lender->on_loan, 0);
    assert_int_equal(abort_result(lender->viewer), XFER_TIMED_OUT);
}

/* Uploads. */

struct fetched {
    struct lender *lender;
    lludp_bytes file; /* what the viewer has */
    uint64_t id;
    unsigned finishes;
    lludp_status status;
};

static void on_fetched(lludp_client *client, lludp_status status, uint8_t *data, size_t size,
                       void *context)
{
    struct fetched *fetched = context;
    fetched->finishes++;
    fetched->status = status;
    assert_int_equal(client == NULL, status == LLUDP_CLOSED);
    assert_int_equal(fetched->lender->viewer->closed_events, 0);
    assert_same_bytes((lludp_bytes){data, size}, status ? (lludp_bytes){0} : fetched->file);
    free(data);
}

static struct fetched *fetch(struct lender *lender, size_t size, size_t max_bytes)
{
    struct fetched *fetched = arena_take(&lender->sim->arena, sizeof *fetched);
    *fetched = (struct fetched){lender, .file = lender_add_random(lender, numbered_id(1), size)};
    const lludp_file_request request = {.asset_id = numbered_id(1),
                                        .asset_type = 5,
                                        .max_bytes = max_bytes,
                                        .finish = on_fetched,
                                        .context = fetched};
    size_t earlier = viewer_count(lender->viewer, LLUDP_MESSAGE_REQUEST_XFER);
    assert_int_equal(lludp_client_request_file(lender->viewer->client, &request), LLUDP_OK);
    while (viewer_count(lender->viewer, LLUDP_MESSAGE_REQUEST_XFER) == earlier)
        sim_run(lender->sim, FRAME_MS);
    const lludp_request_xfer *asked = viewer_last(lender->viewer, LLUDP_MESSAGE_REQUEST_XFER);
    assert_true(lludp_uuid_equal(asked->v_file_id, numbered_id(1)) && asked->v_file_type == 5);
    fetched->id = asked->id;
    return fetched;
}

static void send_piece(struct viewer *from, const struct fetched *fetched, uint32_t number,
                       size_t announced)
{
    uint8_t buffer[4 + PIECE_BYTES];
    lludp_writer data = lludp_writer_of(buffer, sizeof buffer);
    size_t offset = (size_t)number * PIECE_BYTES, left = fetched->file.size - offset;
    if (number == 0)
        lludp_write_u32(&data, (uint32_t)announced);
    lludp_write_bytes(&data, fetched->file.data + offset, least(left, PIECE_BYTES));
    const lludp_send_xfer_packet packet = {
        fetched->id, number | (left <= PIECE_BYTES ? XFER_LAST_PACKET : 0), lludp_written(&data)};
    viewer_send(from, 0, LLUDP_MESSAGE_SEND_XFER_PACKET, &packet);
}

/* Each confirmation, whatever it names, brings the next packet. */
static void upload_arrives(void **state)
{
    struct lender *lender = lender_open(state);
    struct viewer *viewer = lender->viewer;
    lender_spoil_network(lender);
    const struct fetched *fetched = fetch(lender, 12345, 12345);
    size_t sent_for = SIZE_MAX;
    for (lludp_time_ms resend_at = 0; !fetched->finishes; sim_run(lender->sim, FRAME_MS)) {
        size_t confirmed = viewer_count(viewer, LLUDP_MESSAGE_CONFIRM_XFER_PACKET);
        if (confirmed != sent_for || lender->sim->now >= resend_at) {
            send_piece(viewer, fetched, (uint32_t)confirmed, fetched->file.size);
            sent_for = confirmed;
            resend_at = lender->sim->now + VIEWER_RESEND_MS;
        }
    }
    assert_int_equal(fetched->status, LLUDP_OK);
}

static void on_any_network_a_requested_file_arrives_whole(void **state)
{
    sim_for_each_seed(state, 16, upload_arrives);
}

static void repeated_early_and_foreign_packets_do_no_harm(void **state)
{
    struct lender *lender = lender_open(state);
    struct viewer *stranger = sim_join(lender->sim);
    const struct fetched *fetched = fetch(lender, 3500, 4000);
    send_piece(stranger, fetched, 0, 1);
    static const uint32_t order[] = {3, 0, 0, 2, 3, 0, 1, 1, 3};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        send_piece(lender->viewer, fetched, order[i], 3500);
    sim_run(lender->sim, 500);
    assert_int_equal(fetched->finishes, 1);
    assert_int_equal(fetched->status, LLUDP_OK);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_CONFIRM_XFER_PACKET), 4);
}

static void a_file_that_is_too_large_or_not_as_announced_is_aborted(void **state)
{
    static const struct {
        size_t announced, max_bytes;
        lludp_status status;
    } cases[] = {
        {1500, 1499, LLUDP_TOO_LARGE},
        {1499, 2000, LLUDP_MALFORMED},
        {1501, 2000, LLUDP_MALFORMED},
        {10, 2000, LLUDP_MALFORMED},
        {LLUDP_INCOMING_BYTES_MAX + 1, SIZE_MAX, LLUDP_FULL},
    };
    struct lender *lender = lender_open(state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct fetched *fetched = fetch(lender, 1500, cases[i].max_bytes);
        send_piece(lender->viewer, fetched, 0, cases[i].announced);
        send_piece(lender->viewer, fetched, 1, 0);
        sim_run(lender->sim, 500);
        assert_int_equal(fetched->finishes, 1);
        assert_int_equal(fetched->status, cases[i].status);
        assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_ABORT_XFER), i + 1);
    }
}

static void an_abort_a_stall_and_a_departure_each_end_a_fetch_once(void **state)
{
    struct lender *lender = lender_open(state);
    const struct fetched *aborted = fetch(lender, 5000, 5000), *stalled = fetch(lender, 5000, 5000);
    viewer_send(lender->viewer, 0, LLUDP_MESSAGE_ABORT_XFER, &(lludp_abort_xfer){aborted->id, -1});
    send_piece(lender->viewer, stalled, 0, 5000);
    send_piece(lender->viewer, stalled, 2, 5000);
    sim_run(lender->sim, LLUDP_TRANSFER_TIMEOUT_MS - 1000);
    assert_true(aborted->finishes == 1 && stalled->finishes == 0);
    sim_run(lender->sim, 2000);
    assert_true(stalled->finishes == 1 && stalled->status == LLUDP_NOT_FOUND);

    const struct fetched *left = fetch(lender, 5000, 5000);
    lludp_client_close(lender->viewer->client, 0);
    sim_run(lender->sim, 100);
    assert_true(left->finishes == 1 && left->status == LLUDP_CLOSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(on_any_network_an_offered_file_arrives_whole),
        SIM_TEST(a_file_goes_once_and_only_to_the_client_that_was_offered_it),
        SIM_TEST(offers_are_bounded_and_expire_whether_begun_or_not),
        SIM_TEST(on_any_network_a_requested_file_arrives_whole),
        SIM_TEST(repeated_early_and_foreign_packets_do_no_harm),
        SIM_TEST(a_file_that_is_too_large_or_not_as_announced_is_aborted),
        SIM_TEST(an_abort_a_stall_and_a_departure_each_end_a_fetch_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
