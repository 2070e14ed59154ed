/* The recipe of <lludp/udp.h>, in libuv's handles. */
#include "viewer/pump.h"

#include <errno.h>
#include <stdlib.h>

#include "base/address.h"

enum { HANDLE_COUNT = 3 };

struct pump {
    lludp_region *region;
    lludp_udp *udp;
    uv_poll_t socket;
    uv_timer_t deadline;
    uv_prepare_t before_wait;
    unsigned handles_closed;
    void (*emptied)(void *context);
    void *context;
};

static void on_readable(uv_poll_t *socket, int status, int events)
{
    (void)status; /* after an error libuv stops watching, and the next turn starts again */
    (void)events;
    const struct pump *pump = socket->data;
    lludp_udp_receive(pump->udp);
}

static void on_deadline(uv_timer_t *deadline)
{
    const struct pump *pump = deadline->data;
    lludp_udp_receive(pump->udp);
}

static void on_before_wait(uv_prepare_t *before_wait)
{
    struct pump *pump = before_wait->data;
    lludp_udp_wait wait = lludp_udp_update(pump->udp);

    bool is_watching = uv_is_active((uv_handle_t *)&pump->socket);
    if (wait.watch && !is_watching)
        uv_poll_start(&pump->socket, UV_READABLE, on_readable);
    else if (!wait.watch && is_watching)
        uv_poll_stop(&pump->socket);

    if (wait.deadline == LLUDP_NEVER) {
        uv_timer_stop(&pump->deadline);
    } else {
        uv_update_time(before_wait->loop);
        lludp_time_ms now = lludp_clock_ms();
        uv_timer_start(&pump->deadline, on_deadline, wait.deadline > now ? wait.deadline - now : 0,
                       0);
    }
    if (pump->emptied && lludp_region_is_empty(pump->region))
        pump->emptied(pump->context);
}

static lludp_udp *open_socket(lludp_address address, struct error *error)
{
    lludp_udp_config config = lludp_udp_defaults();
    config.address = address;
    lludp_udp *udp = lludp_udp_open(&config);
    if (!udp)
        address_bind_error("UDP", address, errno, error);
    return udp;
}

struct pump *pump_create(uv_loop_t *loop, lludp_region *region, lludp_address address,
                         struct error *error)
{
    lludp_udp *udp = open_socket(address, error);
    if (!udp)
        return NULL;
    struct pump *pump = calloc(1, sizeof *pump);
    int status = pump ? uv_poll_init(loop, &pump->socket, lludp_udp_descriptor(udp)) : UV_ENOMEM;
    if (!pump || status != 0) {
        error_set(error, "cannot watch UDP port %u: %s", address.port, uv_strerror(status));
        lludp_udp_close(udp);
        free(pump);
        return NULL;
    }
    pump->region = region;
    pump->udp = udp;
    lludp_udp_attach(udp, region);
    uv_timer_init(loop, &pump->deadline);
    uv_prepare_init(loop, &pump->before_wait);
    pump->socket.data = pump->deadline.data = pump->before_wait.data = pump;
    uv_prepare_start(&pump->before_wait, on_before_wait);
    return pump;
}

void pump_await_empty(struct pump *pump, void (*emptied)(void *context), void *context)
{
    pump->emptied = emptied;
    pump->context = context;
}

lludp_udp_statistics pump_statistics(const struct pump *pump)
{
    return lludp_udp_statistics_of(pump->udp);
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct pump *pump = handle->data;
    if (++pump->handles_closed == HANDLE_COUNT)
        free(pump);
}

void pump_destroy(struct pump *pump)
{
    if (!pump)
        return;
    uv_close((uv_handle_t *)&pump->socket, on_handle_closed);
    uv_close((uv_handle_t *)&pump->deadline, on_handle_closed);
    uv_close((uv_handle_t *)&pump->before_wait, on_handle_closed);
    lludp_udp_close(pump->udp);
}
