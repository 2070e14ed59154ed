/* The driver with a real region behind it, and a viewer's socket in front. */
#include "support/testing.h"

#include <lludp/client.h>
#include <lludp/udp.h>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000, LONGER_THAN_ANY_TEST_MS = 1000000 };

struct rig {
    lludp_region *region;
    lludp_udp *udp;
    int viewer;
};

static struct rig rig_open(uint32_t busy_interval_ms)
{
    lludp_region_config region_config = lludp_region_defaults();
    lludp_udp_config config = lludp_udp_defaults();
    config.busy_interval_ms = busy_interval_ms;
    struct rig rig = {lludp_region_create(&region_config), lludp_udp_open(&config),
                      socket(AF_INET, SOCK_DGRAM, 0)};
    assert_true(rig.region && rig.udp && rig.viewer >= 0);
    lludp_udp_attach(rig.udp, rig.region);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(lludp_udp_address(rig.udp).port),
                                  .sin_addr.s_addr = htonl(lludp_udp_address(rig.udp).ip)};
    assert_int_equal(connect(rig.viewer, (struct sockaddr *)&address, sizeof address), 0);
    return rig;
}

static void rig_close(struct rig rig)
{
    close(rig.viewer);
    lludp_udp_close(rig.udp);
    lludp_region_destroy(rig.region);
}

static bool is_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, timeout_ms) == 1;
}

static lludp_udp_wait receive_one(struct rig rig)
{
    assert_int_equal(send(rig.viewer, "noise", 5, 0), 5);
    assert_true(is_readable(lludp_udp_descriptor(rig.udp), PATIENCE_MS));
    lludp_udp_receive(rig.udp);
    return lludp_udp_update(rig.udp);
}

static void expected_viewer_is_answered_through_the_plain_loop(void **state)
{
    (void)state;
    struct rig rig = rig_open(5);
    const lludp_session session = {.agent_id = {{1}},
                                   .session_id = {{2}},
                                   .circuit_code = 3,
                                   .first_name = "Ann",
                                   .last_name = "Tester"};
    lludp_client *client;
    assert_int_equal(lludp_region_expect(rig.region, &session, &client), LLUDP_OK);

    uint8_t bytes[LLUDP_DATAGRAM_MAX];
    lludp_writer writer = lludp_writer_of(bytes, sizeof bytes);
    lludp_use_circuit_code hello = {session.circuit_code, session.session_id, session.agent_id};
    lludp_write_header(&writer, LLUDP_PACKET_RELIABLE, 1);
    lludp_message_encode(LLUDP_MESSAGE_USE_CIRCUIT_CODE, &hello, sizeof hello, &writer);
    assert_int_equal(send(rig.viewer, bytes, writer.size, 0), writer.size);

    for (lludp_time_ms end = lludp_clock_ms() + PATIENCE_MS; !is_readable(rig.viewer, 0);) {
        assert_true(lludp_clock_ms() < end);
        assert_int_equal(lludp_udp_poll(rig.udp, NULL, lludp_clock_ms() + 10), LLUDP_OK);
    }
    assert_int_equal(lludp_client_stage(client), LLUDP_STAGE_CONNECTED);
    assert_int_equal(lludp_client_address(client).ip, INADDR_LOOPBACK);
    assert_int_equal(lludp_udp_statistics_of(rig.udp).datagrams_sent,
                     lludp_region_statistics_of(rig.region).datagrams_sent);
    rig_close(rig);
}

static void idle_region_is_watched_and_needs_no_timer(void **state)
{
    (void)state;
    struct rig rig = rig_open(5);
    lludp_udp_wait wait = receive_one(rig);
    assert_true(wait.watch && wait.deadline == LLUDP_NEVER);
    rig_close(rig);
}

static void second_datagram_within_the_interval_turns_to_the_timer(void **state)
{
    (void)state;
    struct rig rig = rig_open(LONGER_THAN_ANY_TEST_MS);
    assert_true(receive_one(rig).watch);
    lludp_udp_wait wait = receive_one(rig);
    assert_false(wait.watch);
    assert_in_range(wait.deadline, lludp_clock_ms(), lludp_clock_ms() + LONGER_THAN_ANY_TEST_MS);

    lludp_udp_receive(rig.udp); /* woken early by something else */
    assert_false(lludp_udp_update(rig.udp).watch);
    rig_close(rig);
}

static void empty_interval_turns_back_to_watching(void **state)
{
    (void)state;
    struct rig rig = rig_open(20);
    while (receive_one(rig).watch)
        continue;
    assert_int_equal(lludp_udp_poll(rig.udp, NULL, LLUDP_NEVER), LLUDP_OK);
    lludp_udp_wait wait = lludp_udp_update(rig.udp);
    assert_true(wait.watch && wait.deadline == LLUDP_NEVER);
    rig_close(rig);
}

static void interval_of_zero_always_watches(void **state)
{
    (void)state;
    struct rig rig = rig_open(0);
    for (int i = 0; i < 20; i++)
        assert_true(receive_one(rig).watch);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expected_viewer_is_answered_through_the_plain_loop),
        cmocka_unit_test(idle_region_is_watched_and_needs_no_timer),
        cmocka_unit_test(second_datagram_within_the_interval_turns_to_the_timer),
        cmocka_unit_test(empty_interval_turns_back_to_watching),
        cmocka_unit_test(interval_of_zero_always_watches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
