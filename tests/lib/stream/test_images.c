/* RequestImage, judged by the rules on which Firestorm cancels an image or crashes. */
#include "base/arithmetic.h"
#include "lib/stream/lender.h"
#include "stream/images.h"

static void ask(struct lender *lender, lludp_request_image_request_image block)
{
    const lludp_session *session = &lender->viewer->session;
    const lludp_request_image request = {session->agent_id, session->session_id, &block, 1};
    viewer_send(lender->viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_REQUEST_IMAGE, &request);
}

static void ask_for(struct lender *lender, unsigned number, int8_t level, float priority,
                    uint32_t packet)
{
    ask(lender,
        (lludp_request_image_request_image){numbered_id(number), level, priority, packet, 0});
}

struct download {
    unsigned headers, packets;
    size_t bytes;
    size_t last_at; /* among the messages that the viewer handled */
};

/* Checks each piece of the image against `whole`. */
static struct download download_of(struct lender *lender, unsigned number, lludp_bytes whole)
{
    struct download download = {0};
    const struct log *log = &lender->viewer->handled;
    for (size_t i = 0; i < log->count; i++) {
        const struct record *record = &log->records[i];
        bool is_header = record->number == LLUDP_MESSAGE_IMAGE_DATA;
        if ((!is_header && record->number != LLUDP_MESSAGE_IMAGE_PACKET) ||
            memcmp(record->body.data, numbered_id(number).bytes, sizeof(lludp_uuid)) != 0)
            continue;
        if (is_header) {
            const lludp_image_data *header = sim_decode(lender->sim, record);
            assert_int_equal(download.packets, 0);
            assert_int_equal(header->codec, 2);
            assert_int_equal(header->size, whole.size);
            assert_int_equal(header->packets, 1 + (whole.size + 399) / 1000);
            assert_same_bytes(header->data, (lludp_bytes){whole.data, least(whole.size, 600)});
            download.headers++;
            download.bytes += header->data.size;
        } else {
            const lludp_image_packet *packet = sim_decode(lender->sim, record);
            size_t offset = 600 + (packet->packet - (size_t)1) * 1000;
            assert_true(offset < whole.size);
            assert_same_bytes(packet->data,
                              (lludp_bytes){whole.data + offset, least(whole.size - offset, 1000)});
            download.packets++;
            download.bytes += packet->data.size;
        }
        download.last_at = i;
    }
    return download;
}

static void arrive_whole_once(void **state)
{
    static const size_t sizes[] = {1, 599, 600, 601, 1600, 1601, 40000};
    struct lender *lender = lender_open(state);
    lender_spoil_network(lender);
    lludp_bytes images[COUNT_OF(sizes)];
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        images[i] = lender_add_random(lender, numbered_id(i), sizes[i]);
        ask_for(lender, i, 0, dice_between(&lender->sim->dice, 1, 1000), 0);
    }
    sim_run(lender->sim, 45000);
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        struct download download = download_of(lender, i, images[i]);
        assert_int_equal(download.headers, 1);
        assert_int_equal(download.bytes, sizes[i]);
    }
    assert_int_equal(lender->on_loan, 0);
}

static void on_any_network_each_piece_comes_once_and_none_before_the_header(void **state)
{
    sim_for_each_seed(state, 20, arrive_whole_once);
}

static void the_most_urgent_image_goes_first_and_a_bake_counts_double(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes images[3];
    for (unsigned i = 0; i < 3; i++)
        images[i] = lender_add_random(lender, numbered_id(i), 200000);
    ask_for(lender, 0, 0, 10, 0);
    ask_for(lender, 1, 0, 30, 0);
    ask(lender, (lludp_request_image_request_image){numbered_id(2), 0, 20, 0, .type = 1});
    sim_run(lender->sim, 5000);
    assert_true(download_of(lender, 2, images[2]).last_at <
                download_of(lender, 1, images[1]).last_at);
    assert_true(download_of(lender, 1, images[1]).last_at <
                download_of(lender, 0, images[0]).last_at);
    assert_int_equal(download_of(lender, 0, images[0]).bytes, 200000);
}

static void a_level_stops_at_the_viewers_estimate_and_a_later_start_has_no_header(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes image = lender_add_random(lender, numbered_id(1), 100000);
    ask_for(lender, 1, 5, 1, 0);
    sim_run(lender->sim, 2000);
    assert_int_equal(download_of(lender, 1, image).bytes, 600);
    ask_for(lender, 1, 3, 1, 1);
    sim_run(lender->sim, 2000);
    assert_int_equal(download_of(lender, 1, image).bytes, 13600); /* it waits for 12,888 */
    ask_for(lender, 1, 3, 1, 14);
    sim_run(lender->sim, 2000);
    assert_int_equal(download_of(lender, 1, image).bytes, 100000);
    assert_int_equal(download_of(lender, 1, image).headers, 1);
}

static void a_repeat_before_the_headers_ack_brings_no_second_header(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes image = lender_add_random(lender, numbered_id(1), 5000);
    sim_set_conditions(lender->viewer, (struct conditions){.delay_ms = 100});
    ask_for(lender, 1, 5, 1, 0);
    sim_run(lender->sim, 50);
    ask_for(lender, 1, 0, 1, 0);
    sim_run(lender->sim, 3000);
    assert_int_equal(download_of(lender, 1, image).headers, 1);
    assert_int_equal(download_of(lender, 1, image).bytes, 5000);
}

static void an_image_keeps_to_the_throttle_and_stops_when_cancelled(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes image = lender_add_random(lender, numbered_id(1), 2000000);
    viewer_set_throttle(lender->viewer, 800000);
    ask_for(lender, 1, 0, 1, 0);
    sim_run(lender->sim, 3000);
    assert_in_range(download_of(lender, 1, image).bytes, 200000, 330000);
    assert_true(viewer_statistics(lender->viewer).queued_bytes < 50000);
    ask_for(lender, 1, -1, 0, 0);
    sim_run(lender->sim, 200);
    size_t bytes = download_of(lender, 1, image).bytes;
    assert_int_equal(lender->on_loan, 0);
    sim_run(lender->sim, 3000);
    assert_int_equal(download_of(lender, 1, image).bytes, bytes);
}

static void a_request_that_its_cancellation_overtook_is_ignored(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes image = lender_add_random(lender, numbered_id(1), 50000);
    lender->is_silent = true;
    ask_for(lender, 1, 0, 1, 0);
    sim_run(lender->sim, 100);
    lender->viewer->up.conditions.delay_ms = 150;
    ask_for(lender, 1, 0, 5, 0);
    lender->viewer->up.conditions.delay_ms = 10;
    ask_for(lender, 1, -1, 0, 0);
    sim_run(lender->sim, 1000);
    assert_int_equal(lludp_client_supply_image(lender->viewer->client, numbered_id(1),
                                               lender_lend(lender, image)),
                     LLUDP_NOT_FOUND);
    sim_run(lender->sim, 1000);
    assert_int_equal(download_of(lender, 1, image).bytes, 0);
    assert_int_equal(lender->on_loan, 0);
}

static void an_unknown_image_is_reported(void **state)
{
    struct lender *lender = lender_open(state);
    ask_for(lender, 7, 0, NAN, 0);
    sim_run(lender->sim, 500);
    const lludp_image_not_in_database *answer =
        viewer_last(lender->viewer, LLUDP_MESSAGE_IMAGE_NOT_IN_DATABASE);
    assert_true(lludp_uuid_equal(answer->id, numbered_id(7)));
}

static void images_that_the_host_is_slow_with_block_no_other(void **state)
{
    struct lender *lender = lender_open(state);
    lludp_bytes image = lender_add_random(lender, numbered_id(0), 9000);
    lender->is_silent = true;
    for (unsigned i = 1; i <= IMAGES_AT_HAND; i++)
        ask_for(lender, i, 0, 100, 0);
    sim_run(lender->sim, 100);
    lender->is_silent = false;
    ask_for(lender, 0, 0, 1, 0);
    sim_run(lender->sim, IMAGE_SLOW_MS + 500);
    assert_int_equal(download_of(lender, 0, image).bytes, 9000);
}

static void a_flood_of_requests_is_bounded_and_keeps_the_most_urgent(void **state)
{
    struct lender *lender = lender_open(state);
    size_t idle_bytes = heap_bytes();
    lender->is_silent = true;
    for (unsigned i = 0; i < 4 * LLUDP_IMAGES_MAX; i++) {
        ask_for(lender, i, 0, (float)i, 0);
        if (i % 2)
            ask_for(lender, i - 1, -1, 0, 0);
        sim_run(lender->sim, 5);
    }
    assert_int_equal(lender->asked, IMAGES_UNANSWERED_MAX);
    assert_true(heap_bytes() < idle_bytes + 64000);
    lender->is_silent = false;
    lludp_bytes image = lender_add_random(lender, numbered_id(4 * LLUDP_IMAGES_MAX - 1), 700);
    sim_run(lender->sim, LLUDP_TRANSFER_TIMEOUT_MS + 2000);
    assert_int_equal(download_of(lender, 4 * LLUDP_IMAGES_MAX - 1, image).bytes, 700);
    assert_true(viewer_count(lender->viewer, LLUDP_MESSAGE_IMAGE_NOT_IN_DATABASE) <
                LLUDP_IMAGES_MAX);
}

static void only_some_images_are_held_and_closing_releases_them(void **state)
{
    struct lender *lender = lender_open(state);
    for (unsigned i = 0; i < LENDER_MAX_ASSETS; i++) {
        lender_add_random(lender, numbered_id(i), 30000);
        ask_for(lender, i, 0, 1, 0);
    }
    sim_run(lender->sim, 500);
    assert_int_equal(lender->most_on_loan, IMAGES_AT_HAND);
    lludp_client_close(lender->viewer->client, 0);
    sim_run(lender->sim, 100);
    assert_int_equal(lender->on_loan, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(on_any_network_each_piece_comes_once_and_none_before_the_header),
        SIM_TEST(the_most_urgent_image_goes_first_and_a_bake_counts_double),
        SIM_TEST(a_level_stops_at_the_viewers_estimate_and_a_later_start_has_no_header),
        SIM_TEST(a_repeat_before_the_headers_ack_brings_no_second_header),
        SIM_TEST(an_image_keeps_to_the_throttle_and_stops_when_cancelled),
        SIM_TEST(a_request_that_its_cancellation_overtook_is_ignored),
        SIM_TEST(an_unknown_image_is_reported),
        SIM_TEST(images_that_the_host_is_slow_with_block_no_other),
        SIM_TEST(a_flood_of_requests_is_bounded_and_keeps_the_most_urgent),
        SIM_TEST(only_some_images_are_held_and_closing_releases_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
