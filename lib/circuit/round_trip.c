#include "circuit/round_trip.h"

#include "base/arithmetic.h"

/* A viewer holds acks for 100 ms and a frame, however steady the samples look. */
#define ACK_DELAY_MS 150.0F

void round_trip_sample(struct round_trip *round_trip, uint64_t sample_ms)
{
    /* One long stall says little about the next datagram. */
    float sample = (float)least(sample_ms, TIMEOUT_MAX_MS);
    if (!round_trip->sampled) {
        *round_trip = (struct round_trip){sample, sample / 2, true};
        return;
    }
    float error = sample - round_trip->smoothed_ms;
    round_trip->variation_ms += (fabsf(error) - round_trip->variation_ms) / 4;
    round_trip->smoothed_ms += error / 8;
}

uint32_t round_trip_timeout_ms(const struct round_trip *round_trip, unsigned backoff)
{
    uint64_t timeout_ms = TIMEOUT_FIRST_MS;
    if (round_trip->sampled) {
        float margin_ms = clamp(4 * round_trip->variation_ms, ACK_DELAY_MS, TIMEOUT_MAX_MS);
        timeout_ms = greatest((uint64_t)(round_trip->smoothed_ms + margin_ms), TIMEOUT_MIN_MS);
    }
    return (uint32_t)least(timeout_ms << least(backoff, 8), TIMEOUT_MAX_MS);
}
