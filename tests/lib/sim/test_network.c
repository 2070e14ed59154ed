/* The simulated links do what the other tests take for granted. */
#include "lib/sim/sim.h"

enum { SENT = 10000 };

struct outcome {
    unsigned arrived, overtaken;
    lludp_time_ms last_arrival, worst_lag_ms;
};

/* Sends one datagram each millisecond, stamped with its time. */
static struct outcome send_through(struct conditions conditions)
{
    struct arena arena = arena_open();
    struct dice dice = {1};
    struct network network = network_make(&arena, &dice);
    struct link link = {.conditions = conditions};
    for (lludp_time_ms now = 0; now < SENT; now++)
        network_send(&network, &link, (lludp_bytes){(uint8_t *)&now, sizeof now}, now);
    struct outcome outcome = {0};
    for (lludp_time_ms newest = 0; network.count; outcome.arrived++) {
        const struct flight *flight = network_take(&network);
        lludp_time_ms sent_at;
        memcpy(&sent_at, flight->bytes, sizeof sent_at);
        assert_true(flight->arrival >= outcome.last_arrival);
        outcome.last_arrival = flight->arrival;
        outcome.overtaken += sent_at < newest;
        newest = sent_at > newest ? sent_at : newest;
        if (flight->arrival - sent_at > outcome.worst_lag_ms)
            outcome.worst_lag_ms = flight->arrival - sent_at;
    }
    arena_close(arena);
    return outcome;
}

static void a_plain_link_delivers_everything_in_order(void **state)
{
    (void)state;
    struct outcome outcome = send_through((struct conditions){.delay_ms = 30});
    assert_int_equal(outcome.arrived, SENT);
    assert_int_equal(outcome.overtaken, 0);
    assert_int_equal(outcome.worst_lag_ms, 30);
}

static void faults_come_at_the_rates_asked_for(void **state)
{
    (void)state;
    assert_in_range(send_through((struct conditions){.loss = 0.3}).arrived, 6800, 7200);
    assert_in_range(
        send_through((struct conditions){.burst_chance = 0.01, .burst_length = 10}).arrived, 8800,
        9400);
    assert_in_range(send_through((struct conditions){.duplication = 0.1}).arrived, 10850, 11150);
    struct outcome shuffled =
        send_through((struct conditions){.reordering = 0.2, .reorder_ms = 99});
    assert_in_range(shuffled.overtaken, 1800, 2200);
    assert_int_equal(shuffled.worst_lag_ms, 99);
}

static void a_bottleneck_passes_its_rate_and_drops_what_its_queue_cannot_hold(void **state)
{
    (void)state;
    struct outcome outcome =
        send_through((struct conditions){.rate_bytes_per_s = 4000, .queue_bytes = 800});
    assert_in_range(outcome.arrived, SENT / 2, SENT / 2 + 100);
    assert_in_range(outcome.worst_lag_ms, 195, 202);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_plain_link_delivers_everything_in_order),
        SIM_TEST(faults_come_at_the_rates_asked_for),
        SIM_TEST(a_bottleneck_passes_its_rate_and_drops_what_its_queue_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
