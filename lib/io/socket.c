/* Opening the socket, and what the kernel can tell about it. */
#include "io/socket.h"

#include "base/growth.h"

#include <errno.h>
#include <limits.h>
#include <linux/sock_diag.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_BUFFER_BYTES = 4 * 1024 * 1024, DEFAULT_BUSY_INTERVAL_MS = 10 };

lludp_time_ms lludp_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (lludp_time_ms)now.tv_sec * 1000 + (lludp_time_ms)now.tv_nsec / 1000000;
}

void lludp_udp_defaults_sized(lludp_udp_config *config, size_t config_size)
{
    const lludp_udp_config defaults = {.address.ip = INADDR_LOOPBACK,
                                       .buffer_bytes = DEFAULT_BUFFER_BYTES,
                                       .busy_interval_ms = DEFAULT_BUSY_INTERVAL_MS,
                                       .segmentation = true};
    copy_sized(config, config_size, &defaults, sizeof defaults);
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

/* The forced option passes the system's ceiling, but needs privilege. */
static uint32_t size_buffer(int descriptor, int option, int forced_option, uint32_t wanted_bytes)
{
    int bytes = wanted_bytes > INT_MAX ? INT_MAX : (int)wanted_bytes;
    if (bytes > 0 && !set_option(descriptor, SOL_SOCKET, forced_option, bytes))
        set_option(descriptor, SOL_SOCKET, option, bytes);

    socklen_t size = sizeof bytes;
    if (getsockopt(descriptor, SOL_SOCKET, option, &bytes, &size) != 0)
        return 0;
    return (uint32_t)bytes / 2; /* Linux doubles the request, for its own bookkeeping */
}

static bool bind_socket(struct udp_socket *udp, lludp_address wanted)
{
    if (wanted.ip == INADDR_ANY && !set_option(udp->descriptor, IPPROTO_IP, IP_PKTINFO, 1))
        return false;
    struct sockaddr_in address = to_socket_address(wanted);
    socklen_t size = sizeof address;
    if (bind(udp->descriptor, (struct sockaddr *)&address, size) != 0 ||
        getsockname(udp->descriptor, (struct sockaddr *)&address, &size) != 0)
        return false;
    udp->address = from_socket_address(&address);
    return true;
}

bool udp_socket_open(struct udp_socket *udp, const lludp_udp_config *config)
{
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return false;
    *udp = (struct udp_socket){
        .descriptor = descriptor, .inbox = udp_inbox_create(), .outbox = udp_outbox_create()};
    if (!udp->inbox || !udp->outbox || !bind_socket(udp, config->address)) {
        int error = errno;
        udp_socket_close(udp);
        errno = error;
        return false;
    }
    udp->statistics.receive_buffer_bytes =
        size_buffer(descriptor, SO_RCVBUF, SO_RCVBUFFORCE, config->buffer_bytes);
    udp->statistics.send_buffer_bytes =
        size_buffer(descriptor, SO_SNDBUF, SO_SNDBUFFORCE, config->buffer_bytes);
    /* A kernel without the option would not refuse a run, but send it as one long datagram. */
    udp->statistics.segmentation =
        config->segmentation && set_option(descriptor, SOL_UDP, UDP_SEGMENT, 0);
    return true;
}

void udp_socket_close(struct udp_socket *udp)
{
    close(udp->descriptor);
    free(udp->inbox);
    free(udp->outbox);
}

lludp_udp_statistics udp_socket_statistics(const struct udp_socket *udp)
{
    lludp_udp_statistics statistics = udp->statistics;
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof memory;
    if (getsockopt(udp->descriptor, SOL_SOCKET, SO_MEMINFO, memory, &size) == 0)
        statistics.kernel_drops = memory[SK_MEMINFO_DROPS];
    return statistics;
}
