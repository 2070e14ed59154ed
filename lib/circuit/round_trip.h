/* Round-trip estimate and retransmission timeout for one circuit, after RFC 6298.
 *
 * Samples include the time for which the viewer collects its acks, as the timeout must. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TIMEOUT_FIRST_MS = 1000,
    TIMEOUT_MIN_MS = 250, /* also how long a datagram may lag before fresher state can pass it */
    TIMEOUT_MAX_MS = 4000,
};

struct round_trip {
    float smoothed_ms;
    float variation_ms;
    bool sampled;
};

void round_trip_sample(struct round_trip *round_trip, uint64_t sample_ms);

/* Doubled `backoff` times. */
uint32_t round_trip_timeout_ms(const struct round_trip *round_trip, unsigned backoff);
