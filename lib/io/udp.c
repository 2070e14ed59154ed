/* Joins a socket to a region, and decides when the socket is worth waking up for.
 *
 * The socket turns busy when datagrams are found twice within the busy interval, and quiet again
 * when a whole interval has brought none. */
#include "base/arithmetic.h"
#include "base/growth.h"
#include "io/socket.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>

struct lludp_udp {
    struct udp_socket socket;
    lludp_region *region;
    uint32_t busy_interval_ms;
    bool busy;
    bool backlog;              /* the last read stopped at its limit */
    lludp_time_ms read_at;     /* the last read */
    lludp_time_ms quiet_after; /* one interval past the last read that found something */
};

lludp_udp *lludp_udp_open_sized(const lludp_udp_config *config, size_t config_size)
{
    lludp_udp_config whole;
    copy_sized(&whole, sizeof whole, config, config_size);
    config = &whole;
    lludp_udp *udp = calloc(1, sizeof *udp);
    if (!udp)
        return NULL;
    if (!udp_socket_open(&udp->socket, config)) {
        free(udp);
        return NULL;
    }
    udp->busy_interval_ms = config->busy_interval_ms;
    return udp;
}

void lludp_udp_close(lludp_udp *udp)
{
    if (udp)
        udp_socket_close(&udp->socket);
    free(udp);
}

static void send_datagram(const lludp_datagram *datagram, void *socket)
{
    udp_socket_send(socket, datagram);
}

void lludp_udp_attach(lludp_udp *udp, lludp_region *region)
{
    udp->region = region;
    lludp_region_set_transport(region, send_datagram, &udp->socket);
}

int lludp_udp_descriptor(const lludp_udp *udp)
{
    return udp->socket.descriptor;
}

lludp_address lludp_udp_address(const lludp_udp *udp)
{
    return udp->socket.address;
}

void lludp_udp_statistics_of_sized(const lludp_udp *udp, lludp_udp_statistics *statistics,
                                   size_t statistics_size)
{
    const lludp_udp_statistics whole = udp_socket_statistics(&udp->socket);
    copy_sized(statistics, statistics_size, &whole, sizeof whole);
}

static void deliver(const lludp_datagram *datagram, void *context)
{
    lludp_udp *udp = context;
    lludp_region_receive(udp->region, datagram, udp->read_at);
}

void lludp_udp_receive(lludp_udp *udp)
{
    udp->read_at = lludp_clock_ms();
    size_t count = udp_socket_receive(&udp->socket, deliver, udp);
    udp->backlog = count == LLUDP_UDP_RECEIVE_LIMIT;

    bool within_interval = udp->read_at < udp->quiet_after;
    if (count > 0) {
        udp->busy = udp->busy || within_interval;
        udp->quiet_after = udp->read_at + udp->busy_interval_ms;
    } else {
        udp->busy = udp->busy && within_interval;
    }
}

lludp_udp_wait lludp_udp_update(lludp_udp *udp)
{
    lludp_time_ms now = lludp_clock_ms();
    lludp_time_ms deadline = lludp_region_update(udp->region, now);
    udp_socket_flush(&udp->socket);
    if (udp->busy)
        deadline = least(deadline, udp->quiet_after);
    return (lludp_udp_wait){.deadline = udp->backlog ? now : deadline, .watch = !udp->busy};
}

static int timeout_until(lludp_time_ms deadline)
{
    if (deadline == LLUDP_NEVER)
        return -1;
    lludp_time_ms now = lludp_clock_ms();
    return deadline > now ? (int)least(deadline - now, INT_MAX) : 0;
}

lludp_status lludp_udp_poll(lludp_udp *udp, lludp_runner *runner, lludp_time_ms until)
{
    lludp_udp_wait wait = lludp_udp_update(udp);
    struct pollfd watched[] = {
        {.fd = wait.watch ? udp->socket.descriptor : -1, .events = POLLIN},
        {.fd = runner ? lludp_runner_descriptor(runner) : -1, .events = POLLIN},
    };
    if (poll(watched, 2, timeout_until(least(wait.deadline, until))) < 0 && errno != EINTR)
        return LLUDP_SYSTEM;
    lludp_udp_receive(udp);
    if (watched[1].revents)
        lludp_runner_finish(runner);
    return LLUDP_OK;
}
