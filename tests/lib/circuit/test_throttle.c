/* Delivered rates, measured at the viewer while a backlog lasts. */
#include "lib/sim/sim.h"

enum { WARM_UP_MS = 3000, MEASURE_MS = 6000, BACKLOG_BYTES = 300000, PIECE_SIZE = 1000 };

/* A large message of that category, which zero coding does not shrink. */
static lludp_status send_piece(struct viewer *viewer, lludp_category category)
{
    uint8_t noise[PIECE_SIZE];
    memset(noise, 'x', sizeof noise);
    lludp_bytes data = {noise, sizeof noise};
    switch (category) {
    case LLUDP_CATEGORY_TEXTURE:
        return lludp_send_image_packet(viewer->client, &(lludp_image_packet){.data = data});
    case LLUDP_CATEGORY_ASSET:
        return lludp_send_transfer_packet(viewer->client, &(lludp_transfer_packet){.data = data});
    default:
        return lludp_send_parcel_overlay(viewer->client, &(lludp_parcel_overlay){.data = data});
    }
}

static void run_with_backlog(struct sim *sim, lludp_category category, lludp_time_ms duration_ms)
{
    for (lludp_time_ms end = sim->now + duration_ms; sim->now < end; sim_run(sim, 250)) {
        for (size_t i = 0; i < sim->viewer_count; i++) {
            while (viewer_statistics(sim->viewers[i]).queued_bytes < BACKLOG_BYTES)
                assert_int_equal(send_piece(sim->viewers[i], category), LLUDP_OK);
        }
    }
}

static size_t recent_bits_per_s(const struct viewer *viewer, lludp_message_number number,
                                lludp_time_ms span_ms)
{
    lludp_time_ms now = viewer->sim->now;
    return log_bytes(&viewer->handled, number, now - span_ms, now) * 8000 / span_ms;
}

static size_t measure(struct viewer *viewer)
{
    run_with_backlog(viewer->sim, LLUDP_CATEGORY_TEXTURE, WARM_UP_MS + MEASURE_MS);
    return recent_bits_per_s(viewer, 0, MEASURE_MS);
}

static struct viewer *join_at(struct sim *sim, uint32_t bits_per_s, uint32_t round_trip_ms)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = bits_per_s;
    sim_set_conditions(viewer, (struct conditions){.delay_ms = round_trip_ms / 2});
    return sim_enter(viewer);
}

static const uint32_t rates_bits_per_s[] = {500000, 1500000, 3000000};
static const uint32_t round_trips_ms[] = {20, 300};

static void a_backlog_of_events_is_delivered_at_80_to_110_percent_of_the_throttle(void **state)
{
    for (size_t i = 0; i < COUNT_OF(rates_bits_per_s) * COUNT_OF(round_trips_ms); i++) {
        uint32_t rate = rates_bits_per_s[i / 2];
        struct viewer *viewer = join_at(sim_open(state, NULL), rate, round_trips_ms[i % 2]);
        assert_in_range(measure(viewer), rate / 100 * 80, rate / 100 * 110);
        assert_int_equal(viewer_statistics(viewer).lost, 0);
    }
}

/* Large prims, so that few of them make a backlog of nine seconds. */
static void add_heavy_scene(struct sim *sim, uint32_t bits_per_s)
{
    lludp_bytes textures = scene_random_bytes(sim, 400);
    for (unsigned i = 0; i < bits_per_s / 8 * 10 / 450; i++) {
        struct thing *prim = scene_draft(sim, NULL, (lludp_vec3){(float)(i % 250), 100, 25});
        prim->entity.texture_entry = textures;
        scene_add(sim, prim);
    }
}

static size_t measure_scene(struct viewer *viewer)
{
    add_heavy_scene(viewer->sim, viewer->throttle_bits_per_s);
    sim_run(viewer->sim, 2000 + MEASURE_MS);
    assert_true(viewer_statistics(viewer).queued_entities > 0);
    return recent_bits_per_s(viewer, 0, MEASURE_MS);
}

static void a_backlog_of_prims_is_delivered_at_80_to_110_percent_of_the_throttle(void **state)
{
    for (size_t i = 0; i < COUNT_OF(rates_bits_per_s) * COUNT_OF(round_trips_ms); i++) {
        uint32_t rate = rates_bits_per_s[i / 2];
        struct viewer *viewer = join_at(sim_open(state, NULL), rate, round_trips_ms[i % 2]);
        assert_in_range(measure_scene(viewer), rate / 100 * 80, rate / 100 * 110);
    }
}

static void random_loss_of_10_percent_does_not_collapse_the_rate(void **state)
{
    for (size_t i = 0; i < COUNT_OF(rates_bits_per_s) * COUNT_OF(round_trips_ms); i++) {
        uint32_t rate = rates_bits_per_s[i / 2];
        struct viewer *viewer = join_at(sim_open(state, NULL), rate, round_trips_ms[i % 2]);
        viewer->down.conditions.loss = viewer->up.conditions.loss = 0.1;
        assert_in_range(measure(viewer), rate / 3 * 2, rate / 100 * 110);
    }
}

static void busy_categories_share_in_the_proportions_asked_for(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer_send_throttles(viewer, (float[]){0, 40000, 0, 0, 160000, 120000, 80000});
    sim_run(sim, 100);
    add_heavy_scene(sim, 300000);
    for (unsigned i = 0; i < 200; i++) {
        assert_int_equal(send_piece(viewer, LLUDP_CATEGORY_LAND), LLUDP_OK);
        assert_int_equal(send_piece(viewer, LLUDP_CATEGORY_TEXTURE), LLUDP_OK);
        assert_int_equal(send_piece(viewer, LLUDP_CATEGORY_ASSET), LLUDP_OK);
    }
    sim_run(sim, 11000);
    const struct {
        lludp_message_number number;
        size_t bits_per_s;
    } shares[] = {{LLUDP_MESSAGE_PARCEL_OVERLAY, 40000},
                  {LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED, 160000},
                  {LLUDP_MESSAGE_IMAGE_PACKET, 120000},
                  {LLUDP_MESSAGE_TRANSFER_PACKET, 80000}};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        assert_in_range(recent_bits_per_s(viewer, shares[i].number, 10000),
                        shares[i].bits_per_s / 100 * 85, shares[i].bits_per_s / 100 * 115);
}

static void idle_categories_lend_their_share(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = join_at(sim, 1000000, 20);
    run_with_backlog(sim, LLUDP_CATEGORY_LAND, WARM_UP_MS + MEASURE_MS);
    assert_in_range(recent_bits_per_s(viewer, LLUDP_MESSAGE_PARCEL_OVERLAY, MEASURE_MS), 900000,
                    1100000);
}

/* How long 11 kB of lost chat, itself unthrottled, take to resend while assets fill the link. */
static lludp_time_ms repair_time_ms(struct sim *sim, float resend_bits_per_s)
{
    struct viewer *viewer = sim_join(sim);
    viewer_send_throttles(viewer,
                          (float[]){resend_bits_per_s, 0, 0, 0, 0, 0, 400000 - resend_bits_per_s});
    run_with_backlog(sim, LLUDP_CATEGORY_ASSET, 1000);
    lludp_chat_from_simulator chat = {.message = arena_format(&sim->arena, "%0500d", 0)};
    viewer->drop_number = LLUDP_MESSAGE_CHAT_FROM_SIMULATOR;
    viewer->drop_count = 20;
    for (unsigned i = 0; i < 20; i++)
        assert_int_equal(lludp_send_chat_from_simulator(viewer->client, &chat), LLUDP_OK);
    run_with_backlog(sim, LLUDP_CATEGORY_ASSET, 10000);
    return log_nth(&viewer->handled, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, 19)->at -
           log_nth(&viewer->handled, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, 0)->at;
}

static void resends_are_charged_to_the_resend_category(void **state)
{
    assert_in_range(repair_time_ms(sim_open(state, NULL), 20000), 3000, 6000);
    assert_in_range(repair_time_ms(sim_open(state, NULL), 200000), 200, 1000);
}

static void the_region_limit_is_shared_fairly(void **state)
{
    lludp_region_config config = sim_config();
    config.region_limit_bytes_per_s = 200000;
    struct sim *sim = sim_open(state, &config);
    for (unsigned i = 0; i < 4; i++)
        join_at(sim, 1500000, 20);
    run_with_backlog(sim, LLUDP_CATEGORY_TEXTURE, WARM_UP_MS + MEASURE_MS);
    size_t total = 0;
    for (unsigned i = 0; i < 4; i++) {
        size_t rate = recent_bits_per_s(sim->viewers[i], 0, MEASURE_MS);
        assert_in_range(rate, 300000, 500000);
        total += rate;
    }
    assert_in_range(total, 1600000 / 100 * 90, 1600000 / 100 * 105);
}

static void a_request_above_the_client_limit_is_held_to_it(void **state)
{
    lludp_region_config config = sim_config();
    config.client_limit_bytes_per_s = 50000;
    struct viewer *viewer = join_at(sim_open(state, &config), 3000000, 20);
    assert_int_equal(viewer_statistics(viewer).requested_bytes_per_s, 50000);
    assert_in_range(measure(viewer), 320000, 440000);
}

static void senseless_throttles_neither_stop_nor_unleash_the_stream(void **state)
{
    const float values[] = {0, -1, NAN, INFINITY, 1e30F};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct sim *sim = sim_open(state, NULL);
        struct viewer *viewer = sim_join(sim);
        float v = values[i];
        viewer_send_throttles(viewer, (float[]){v, v, v, v, v, v, v});
        viewer_send(viewer, LLUDP_PACKET_RELIABLE, LLUDP_MESSAGE_AGENT_THROTTLE,
                    &(lludp_agent_throttle){viewer->session.agent_id, viewer->session.session_id,
                                            viewer->session.circuit_code, 0,
                                            scene_random_bytes(sim, 27)});
        run_with_backlog(sim, LLUDP_CATEGORY_TEXTURE, 2000);
        assert_in_range(recent_bits_per_s(viewer, 0, 1000), 8000,
                        (size_t)sim->config.client_limit_bytes_per_s * 9);
    }
}

static void back_off_and_recover(void **state, uint32_t round_trip_ms, uint32_t queue_bytes)
{
    enum { NARROW_BITS_PER_S = 500000, WIDE_BITS_PER_S = 3000000 };
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = join_at(sim, WIDE_BITS_PER_S, round_trip_ms);
    viewer->down.conditions.rate_bytes_per_s = NARROW_BITS_PER_S / 8;
    viewer->down.conditions.queue_bytes = queue_bytes;
    run_with_backlog(sim, LLUDP_CATEGORY_TEXTURE, 10000);
    viewer->down.offered = viewer->down.dropped = 0;
    assert_true(measure(viewer) >= (size_t)NARROW_BITS_PER_S / 100 * 70);
    assert_in_range(viewer->down.dropped * 100, 0, viewer->down.offered * 30);
    assert_true(viewer_statistics(viewer).allowed_bytes_per_s < WIDE_BITS_PER_S / 8 / 2);

    viewer->down.conditions.rate_bytes_per_s = 0;
    run_with_backlog(sim, LLUDP_CATEGORY_TEXTURE, 12000);
    assert_in_range(measure(viewer), WIDE_BITS_PER_S / 100 * 80, WIDE_BITS_PER_S / 100 * 110);
}

static void the_rate_backs_off_at_a_bottleneck_with_a_short_queue_and_recovers(void **state)
{
    back_off_and_recover(state, 20, 16000);
    back_off_and_recover(state, 300, 16000);
}

static void the_rate_backs_off_at_a_bottleneck_with_a_long_queue_and_recovers(void **state)
{
    back_off_and_recover(state, 100, 128000);
}

static void chat_does_not_wait_behind_a_backlog(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = join_at(sim, 500000, 20);
    add_heavy_scene(sim, 500000);
    run_with_backlog(sim, LLUDP_CATEGORY_TEXTURE, 2000);
    sim_tell(viewer, 1);
    sim_run(sim, 10);
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_backlog_of_events_is_delivered_at_80_to_110_percent_of_the_throttle),
        SIM_TEST(a_backlog_of_prims_is_delivered_at_80_to_110_percent_of_the_throttle),
        SIM_TEST(random_loss_of_10_percent_does_not_collapse_the_rate),
        SIM_TEST(busy_categories_share_in_the_proportions_asked_for),
        SIM_TEST(idle_categories_lend_their_share),
        SIM_TEST(resends_are_charged_to_the_resend_category),
        SIM_TEST(the_region_limit_is_shared_fairly),
        SIM_TEST(a_request_above_the_client_limit_is_held_to_it),
        SIM_TEST(senseless_throttles_neither_stop_nor_unleash_the_stream),
        SIM_TEST(the_rate_backs_off_at_a_bottleneck_with_a_short_queue_and_recovers),
        SIM_TEST(the_rate_backs_off_at_a_bottleneck_with_a_long_queue_and_recovers),
        SIM_TEST(chat_does_not_wait_behind_a_backlog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
