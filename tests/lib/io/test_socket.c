/* The batching socket, between sockets of this test's own on loopback. */
#include "support/testing.h"

#include "io/socket.h"

#include <lludp/packet.h>

#include <errno.h>
#include <poll.h>

enum { PATIENCE_MS = 10000, LOG_MAX = 2 * LLUDP_UDP_RECEIVE_LIMIT };

struct endpoint {
    struct udp_socket socket;
    size_t count;
    struct entry {
        lludp_address peer;
        uint32_t local_ip;
        size_t size;
        uint8_t mark; /* every byte of the datagram */
    } log[LOG_MAX];
};

static struct endpoint sender, first, second;

static void open_with(struct endpoint *endpoint, lludp_udp_config config)
{
    endpoint->count = 0;
    assert_true(udp_socket_open(&endpoint->socket, &config));
}

static void reopen_with(struct endpoint *endpoint, lludp_udp_config config)
{
    udp_socket_close(&endpoint->socket);
    open_with(endpoint, config);
}

static int open_all(void **state)
{
    (void)state;
    open_with(&sender, lludp_udp_defaults());
    open_with(&first, lludp_udp_defaults());
    open_with(&second, lludp_udp_defaults());
    return 0;
}

static int close_all(void **state)
{
    (void)state;
    udp_socket_close(&sender.socket);
    udp_socket_close(&first.socket);
    udp_socket_close(&second.socket);
    return 0;
}

static void record(const lludp_datagram *datagram, void *context)
{
    struct endpoint *endpoint = context;
    lludp_bytes bytes = datagram->bytes;
    assert_true(endpoint->count < LOG_MAX && bytes.size > 0);
    assert_memory_equal(bytes.data, bytes.data + 1, bytes.size - 1);
    endpoint->log[endpoint->count++] =
        (struct entry){datagram->peer, datagram->local_ip, bytes.size, bytes.data[0]};
}

static void await(struct endpoint *endpoint, size_t count)
{
    while (endpoint->count < count) {
        struct pollfd readable = {.fd = endpoint->socket.descriptor, .events = POLLIN};
        assert_int_equal(poll(&readable, 1, PATIENCE_MS), 1);
        udp_socket_receive(&endpoint->socket, record, endpoint);
    }
    assert_int_equal(endpoint->count, count);
}

static void send_entry(struct endpoint *from, struct entry entry)
{
    uint8_t bytes[LLUDP_DATAGRAM_MAX + 1];
    memset(bytes, entry.mark, entry.size);
    udp_socket_send(&from->socket,
                    &(lludp_datagram){entry.peer, entry.local_ip, {bytes, entry.size}});
}

static void send_to(lludp_address peer, size_t size, size_t mark)
{
    send_entry(&sender, (struct entry){peer, 0, size, (uint8_t)mark});
}

/* Few enough for the smallest receive buffer that systems allow by default. */
static void exchange_random_datagrams(uint64_t seed)
{
    static const size_t sizes[] = {7, 60, 60, 60, 1200, 1200, 1200, 1473, LLUDP_DATAGRAM_MAX};
    struct dice dice = {seed};
    struct endpoint *receivers[] = {&first, &second};
    size_t sent[2][100], counts[2] = {0}, to = 0, size = sizes[0];
    for (size_t i = 0; i < COUNT_OF(sent[0]); i++) {
        to ^= dice_chance(&dice, 0.2);
        if (size == LLUDP_DATAGRAM_MAX || dice_chance(&dice, 0.3))
            size = sizes[dice_below(&dice, COUNT_OF(sizes))];
        send_to(receivers[to]->socket.address, size, counts[to]);
        sent[to][counts[to]++] = size;
    }
    udp_socket_flush(&sender.socket);
    for (to = 0; to < 2; to++) {
        await(receivers[to], counts[to]);
        for (size_t i = 0; i < counts[to]; i++) {
            const struct entry *entry = &receivers[to]->log[i];
            if (entry->size != sent[to][i] || entry->mark != i ||
                entry->peer.port != sender.socket.address.port)
                fail_msg("seed %llu: datagram %zu differs", (unsigned long long)seed, i);
        }
        receivers[to]->count = 0;
    }
}

static void any_mix_arrives_whole_and_in_order(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(50); seed++)
        exchange_random_datagrams(seed);
    assert_int_equal(sender.socket.statistics.send_failures, 0);
}

static void equal_datagrams_and_a_shorter_last_leave_as_runs(void **state)
{
    (void)state;
    if (!sender.socket.statistics.segmentation)
        skip();
    enum { COUNT = 150 };
    for (size_t i = 0; i < COUNT; i++)
        send_to(first.socket.address, i + 1 < COUNT ? 100 : 40, i);
    udp_socket_flush(&sender.socket);
    await(&first, COUNT);
    assert_int_equal(first.log[COUNT - 1].size, 40);
    assert_int_equal(sender.socket.statistics.datagrams_segmented, COUNT);
    assert_int_equal(sender.socket.statistics.send_calls, 1);
}

static void runs_that_the_kernel_refuses_go_one_by_one(void **state)
{
    (void)state;
    const int on = 1; /* segmentation needs checksums */
    assert_int_equal(setsockopt(sender.socket.descriptor, SOL_SOCKET, SO_NO_CHECK, &on, sizeof on),
                     0);
    exchange_random_datagrams(1);
    assert_int_equal(sender.socket.statistics.datagrams_segmented, 0);
    assert_int_equal(sender.socket.statistics.send_failures, 0);
}

static void segmentation_can_be_switched_off(void **state)
{
    (void)state;
    lludp_udp_config config = lludp_udp_defaults();
    config.segmentation = false;
    reopen_with(&sender, config);
    exchange_random_datagrams(2);
    assert_int_equal(sender.socket.statistics.datagrams_segmented, 0);
}

static void unusable_destination_does_not_hold_up_the_rest(void **state)
{
    (void)state;
    const lludp_address portless = {INADDR_LOOPBACK, 0};
    for (size_t round = 0; round < 3; round++) {
        send_to(portless, 50, 0);
        send_to(portless, 50, 0);
        send_to(first.socket.address, 50, round);
    }
    udp_socket_flush(&sender.socket);
    await(&first, 3);
    assert_int_equal(sender.socket.statistics.send_failures, 6);
    assert_int_equal(sender.socket.statistics.datagrams_sent, 3);
    assert_true(sender.socket.statistics.segmentation == second.socket.statistics.segmentation);
}

static void replies_leave_from_the_address_that_was_written_to(void **state)
{
    (void)state;
    lludp_udp_config config = lludp_udp_defaults();
    config.address.ip = INADDR_ANY;
    reopen_with(&first, config);
    for (uint32_t i = 0; i < 2; i++)
        send_to((lludp_address){INADDR_LOOPBACK + 1 + i, first.socket.address.port}, 30, i);
    udp_socket_flush(&sender.socket);
    await(&first, 2);

    for (size_t i = 0; i < 4; i++)
        send_entry(&first, first.log[i / 2]);
    udp_socket_flush(&first.socket);
    await(&sender, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(sender.log[i].peer.ip, INADDR_LOOPBACK + 1 + i / 2);
}

static void overlong_datagram_is_dropped_and_counted(void **state)
{
    (void)state;
    send_to(first.socket.address, LLUDP_DATAGRAM_MAX + 1, 1);
    send_to(first.socket.address, LLUDP_DATAGRAM_MAX, 2);
    udp_socket_flush(&sender.socket);
    await(&first, 1);
    assert_int_equal(first.log[0].mark, 2);
    assert_int_equal(first.socket.statistics.truncated, 1);
}

static void full_buffer_shows_as_kernel_drops(void **state)
{
    (void)state;
    enum { COUNT = 200, BUFFER_BYTES = 8192 };
    lludp_udp_config config = lludp_udp_defaults();
    config.buffer_bytes = BUFFER_BYTES;
    reopen_with(&first, config);
    for (size_t i = 0; i < COUNT; i++)
        send_to(first.socket.address, 1000, i);
    udp_socket_flush(&sender.socket);
    await(&first, udp_socket_receive(&first.socket, record, &first));
    lludp_udp_statistics statistics = udp_socket_statistics(&first.socket);
    assert_int_equal(statistics.receive_buffer_bytes, BUFFER_BYTES);
    assert_in_range(statistics.kernel_drops, 1, COUNT - first.count);
}

static void send_another(const lludp_datagram *datagram, void *context)
{
    record(datagram, context);
    send_to(first.socket.address, 10, 0);
    udp_socket_flush(&sender.socket);
}

static void endless_stream_cannot_hold_the_reader(void **state)
{
    (void)state;
    for (size_t i = 0; i < 100; i++)
        send_to(first.socket.address, 10, 0);
    udp_socket_flush(&sender.socket);
    assert_in_range(udp_socket_receive(&first.socket, send_another, &first), 100,
                    LLUDP_UDP_RECEIVE_LIMIT);
}

static void port_in_use_is_reported(void **state)
{
    (void)state;
    lludp_udp_config config = lludp_udp_defaults();
    config.address = first.socket.address;
    assert_null(lludp_udp_open(&config));
    assert_int_equal(errno, EADDRINUSE);
}

#define SOCKET_TEST(test) cmocka_unit_test_setup_teardown(test, open_all, close_all)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SOCKET_TEST(any_mix_arrives_whole_and_in_order),
        SOCKET_TEST(equal_datagrams_and_a_shorter_last_leave_as_runs),
        SOCKET_TEST(runs_that_the_kernel_refuses_go_one_by_one),
        SOCKET_TEST(segmentation_can_be_switched_off),
        SOCKET_TEST(unusable_destination_does_not_hold_up_the_rest),
        SOCKET_TEST(replies_leave_from_the_address_that_was_written_to),
        SOCKET_TEST(overlong_datagram_is_dropped_and_counted),
        SOCKET_TEST(full_buffer_shows_as_kernel_drops),
        SOCKET_TEST(endless_stream_cannot_hold_the_reader),
        SOCKET_TEST(port_in_use_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
