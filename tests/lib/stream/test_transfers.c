/* TransferRequest and TransferAbort. */
#include "base/arithmetic.h"
#include "lib/stream/lender.h"
#include "stream/transfers.h"

enum { CHANNEL_ASSET = 2, NOTECARD = 7, VIEWER_MAX_DELAYED = 100 };

static void send_request(struct lender *lender, unsigned number, int32_t source, lludp_bytes params)
{
    const lludp_transfer_request request = {numbered_id(number), CHANNEL_ASSET, source, 100,
                                            params};
    viewer_send(lender->viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_TRANSFER_REQUEST, &request);
}

static void ask_for(struct lender *lender, unsigned number)
{
    uint8_t buffer[20];
    lludp_writer params = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_uuid(&params, numbered_id(number));
    lludp_write_u32(&params, NOTECARD);
    send_request(lender, number, LLUDP_TRANSFER_OF_ASSET, lludp_written(&params));
}

static int32_t last_status(struct lender *lender)
{
    sim_run(lender->sim, 500);
    const lludp_transfer_info *info = viewer_last(lender->viewer, LLUDP_MESSAGE_TRANSFER_INFO);
    return info->status;
}

static void arrives_whole(void **state)
{
    static const size_t sizes[] = {0, 1, 600, 601, 150000};
    struct lender *lender = lender_open(state);
    lludp_bytes asset =
        lender_add_random(lender, numbered_id(1), sizes[sim_seed() % COUNT_OF(sizes)]);
    lender_spoil_network(lender);
    ask_for(lender, 1);
    sim_run(lender->sim, 55000);

    size_t count = greatest((asset.size + 599) / 600, 1), next = 0, delayed = 0;
    bool *seen = arena_take(&lender->sim->arena, count + 1);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_PACKET), count);
    for (size_t i = 0; i < count; i++) {
        const lludp_transfer_packet *packet = sim_decode(
            lender->sim, log_nth(&lender->viewer->handled, LLUDP_MESSAGE_TRANSFER_PACKET, i));
        size_t number = (size_t)packet->packet;
        assert_true(number < count && !seen[number]);
        assert_int_equal(packet->status, number == count - 1);
        assert_same_bytes(packet->data, (lludp_bytes){asset.data + 600 * number,
                                                      least(asset.size - 600 * number, 600)});
        for (seen[number] = true, delayed++; seen[next]; next++)
            delayed--;
        assert_true(delayed < VIEWER_MAX_DELAYED);
    }
    const lludp_transfer_info *info = viewer_last(lender->viewer, LLUDP_MESSAGE_TRANSFER_INFO);
    assert_int_equal(info->status, 0);
    assert_int_equal(info->size, asset.size);
    assert_int_equal(lender->on_loan, 0);
}

static void on_any_network_a_transfer_arrives_whole_and_never_runs_far_past_a_gap(void **state)
{
    sim_for_each_seed(state, 20, arrives_whole);
}

static void an_abort_ends_a_transfer(void **state)
{
    struct lender *lender = lender_open(state);
    lender_add_random(lender, numbered_id(1), 3000000);
    ask_for(lender, 1);
    sim_run(lender->sim, 500);
    viewer_send(lender->viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_TRANSFER_ABORT,
                &(lludp_transfer_abort){numbered_id(1), CHANNEL_ASSET});
    sim_run(lender->sim, 100);
    size_t count = viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_PACKET);
    assert_in_range(count, 1, 1000);
    assert_int_equal(lender->on_loan, 0);
    sim_run(lender->sim, 3000);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_PACKET), count);
}

static void every_refusal_is_answered_with_its_status(void **state)
{
    struct lender *lender = lender_open(state);
    ask_for(lender, 1);
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_NOT_FOUND);

    const uint8_t zeros[100] = {0};
    send_request(lender, 2, 1, (lludp_bytes){(const uint8_t *)"secret.txt", 11});
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_NOT_PERMITTED);
    send_request(lender, 3, LLUDP_TRANSFER_OF_ASSET, (lludp_bytes){zeros, 19});
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_FAILED);
    send_request(lender, 4, LLUDP_TRANSFER_OF_ITEM, (lludp_bytes){zeros, 100});
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_NOT_PERMITTED);
    assert_int_equal(lender->asked, 1);

    lender->is_silent = true;
    ask_for(lender, 5);
    sim_run(lender->sim, LLUDP_TRANSFER_TIMEOUT_MS);
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_FAILED);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_INFO), 5);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_PACKET), 0);
}

static void the_host_is_asked_for_a_few_at_a_time_and_the_excess_is_refused(void **state)
{
    struct lender *lender = lender_open(state);
    lender->is_silent = true;
    for (unsigned i = 0; i <= LLUDP_TRANSFERS_MAX; i++) {
        ask_for(lender, i);
        ask_for(lender, 0);
        sim_run(lender->sim, 5);
    }
    assert_int_equal(last_status(lender), LLUDP_TRANSFER_FAILED);
    assert_int_equal(viewer_count(lender->viewer, LLUDP_MESSAGE_TRANSFER_INFO), 1);
    assert_int_equal(lender->asked, TRANSFERS_AT_HAND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(on_any_network_a_transfer_arrives_whole_and_never_runs_far_past_a_gap),
        SIM_TEST(an_abort_ends_a_transfer),
        SIM_TEST(every_refusal_is_answered_with_its_status),
        SIM_TEST(the_host_is_asked_for_a_few_at_a_time_and_the_excess_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
