/* Datagrams, kept for tests to look through. */
#pragma once

#include "lib/sim/arena.h"

#include <lludp/packet.h>

struct record {
    lludp_time_ms at;
    uint8_t flags;
    uint32_t sequence;
    lludp_message_number number;
    lludp_bytes body;
    size_t size; /* of the datagram */
    uint32_t local_ip;
};

struct log {
    struct record *records;
    size_t count, capacity;
};

/* The body is copied. */
const struct record *log_add(struct log *log, struct arena *arena, struct record record);

size_t log_count(const struct log *log, lludp_message_number number);
/* These fail the test if there is no such record. */
const struct record *log_nth(const struct log *log, lludp_message_number number, size_t index);
const struct record *log_last(const struct log *log, lludp_message_number number);

/* Of one message, or of all if `number` is 0, from `start` until before `end`. */
size_t log_bytes(const struct log *log, lludp_message_number number, lludp_time_ms start,
                 lludp_time_ms end);
/* The longest time without that message between `start` and `end`. */
lludp_time_ms log_longest_pause(const struct log *log, lludp_message_number number,
                                lludp_time_ms start, lludp_time_ms end);
