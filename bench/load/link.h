/* One viewer's socket, and the loss and delay that are emulated on it. */
#pragma once

#include "load/measure.h"

#include <lludp/types.h>

struct link_conditions {
    double loss;     /* the chance of each datagram, each way */
    time_us delay;   /* each way */
    bool coalescing; /* take segmented runs whole (UDP GRO) */
};

struct delay_line {
    struct delayed *first, *last;
};

/* `arrival` is when the kernel queued the datagram, plus the emulated delay. */
typedef void link_receiver(lludp_bytes datagram, time_us arrival, void *context);

struct link {
    int descriptor;
    struct link_conditions conditions;
    link_receiver *receive;
    void *context;
    struct delay_line inbound, outbound;
    uint64_t bytes, datagrams; /* that the server sent, with those then lost on purpose */
};

void link_open(struct link *link, lludp_address server, struct link_conditions conditions,
               link_receiver *receive, void *context);
void link_close(struct link *link);

void link_send(struct link *link, lludp_bytes datagram);

/* Receives what waits, and passes on what has been delayed long enough. */
void link_run(struct link *link, time_us now, time_us wall_clock_lead);

/* Datagrams or runs that found the socket's buffer full. */
uint32_t link_kernel_drops(const struct link *link);
