/* Datagrams in flight over links that lose, delay, reorder, duplicate and queue them. */
#pragma once

#include "lib/sim/arena.h"
#include "support/testing.h"

enum { FLIGHT_SIZE_MAX = 1500 };

/* Zeros are a perfect link. */
struct conditions {
    uint32_t delay_ms; /* one way */
    double loss;
    double burst_chance; /* that a datagram starts a run of losses */
    uint32_t burst_length;
    double reordering; /* the chance of being held back, by up to `reorder_ms` */
    uint32_t reorder_ms;
    double duplication; /* the copy trails by up to `duplicate_lag_ms` */
    uint32_t duplicate_lag_ms;
    uint32_t rate_bytes_per_s; /* a bottleneck, which drops what would overflow its queue */
    uint32_t queue_bytes;
};

/* One direction between the region and one viewer. */
struct link {
    struct viewer *viewer;
    struct conditions conditions;
    uint32_t burst_left;
    uint64_t busy_until_us;
    uint64_t offered, dropped;
};

struct flight {
    struct link *link;
    lludp_time_ms arrival;
    uint64_t order; /* breaks ties, first in first out */
    bool held;      /* it has arrived, and waits in the socket of a stalled viewer */
    struct flight *next_spare;
    size_t size;
    uint8_t bytes[FLIGHT_SIZE_MAX];
};

struct network {
    struct arena *arena;
    struct dice *dice;
    struct flight **heap;
    size_t count;
    uint64_t next_order;
    struct flight *spares;
};

struct network network_make(struct arena *arena, struct dice *dice);
void network_send(struct network *network, struct link *link, lludp_bytes bytes, lludp_time_ms now);
lludp_time_ms network_next_arrival(const struct network *network);

/* The earliest flight, which must then be released or held. */
struct flight *network_take(struct network *network);
void network_release(struct network *network, struct flight *flight);
void network_hold(struct network *network, struct flight *flight, lludp_time_ms until);

/* A random mix of every fault, losing at most 30%. No datagram is overtaken by more than 200 ms,
 * and a duplicate trails its original by less than the delay. */
struct conditions hostile_conditions(struct dice *dice);
