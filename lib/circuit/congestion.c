#include "circuit/congestion.h"

#include "base/arithmetic.h"

enum {
    PERIOD_MIN_MS = 500,
    SPAN_MS = 15000,
    EVIDENCE_BYTES = 6000, /* less traffic in a period than this congests nothing */
    FLOOR_BYTES_PER_S = 12000,
    LONG_QUEUE_MS = 150,
    SHORT_QUEUE_MS = 60,
};

#define SOME_LOSS 0.05F
#define HEAVY_LOSS 0.33F

static void start_period(struct congestion *congestion, lludp_time_ms now)
{
    congestion->period_start = now;
    congestion->quickest_ms = UINT32_MAX;
    congestion->delivered_bytes = congestion->lost_bytes = 0;
    if (now - congestion->span_start >= SPAN_MS) {
        congestion->span_start = now;
        congestion->base_ms[1] = congestion->base_ms[0];
        congestion->base_ms[0] = UINT32_MAX;
    }
}

void congestion_init(struct congestion *congestion, lludp_time_ms now)
{
    *congestion = (struct congestion){.base_ms = {UINT32_MAX, UINT32_MAX}, .span_start = now};
    start_period(congestion, now);
}

void congestion_sample(struct congestion *congestion, uint64_t round_trip_ms)
{
    congestion->quickest_ms = (uint32_t)least(congestion->quickest_ms, round_trip_ms);
    congestion->base_ms[0] = (uint32_t)least(congestion->base_ms[0], round_trip_ms);
}

uint32_t congestion_allowed(const struct congestion *congestion, uint32_t requested_bytes_per_s)
{
    uint32_t ceiling = congestion->ceiling_bytes_per_s;
    return ceiling && ceiling < requested_bytes_per_s ? ceiling : requested_bytes_per_s;
}

static uint64_t queueing_ms(const struct congestion *congestion)
{
    if (congestion->quickest_ms == UINT32_MAX)
        return 0;
    return congestion->quickest_ms - least(congestion->base_ms[0], congestion->base_ms[1]);
}

static float next_rate(struct congestion *congestion, float rate, uint64_t period_ms)
{
    uint32_t settled_bytes = congestion->delivered_bytes + congestion->lost_bytes;
    if (settled_bytes < EVIDENCE_BYTES) {
        congestion->loss *= 0.75F;
        return rate * 1.125F;
    }
    float loss = (float)congestion->lost_bytes / (float)settled_bytes;
    congestion->loss += (loss - congestion->loss) / 6;

    float delivered = (float)congestion->delivered_bytes * 1000 / (float)period_ms;
    if (queueing_ms(congestion) > (loss > SOME_LOSS ? SHORT_QUEUE_MS : LONG_QUEUE_MS))
        return clamp(delivered * 0.9F, rate / 2, rate * 0.95F);
    if (congestion->loss > HEAVY_LOSS && loss > HEAVY_LOSS)
        return clamp(delivered * 1.2F, rate / 2, rate);
    return rate * (loss > SOME_LOSS ? 1.04F : 1.125F);
}

void congestion_judge(struct congestion *congestion, uint32_t requested_bytes_per_s,
                      float round_trip_ms, lludp_time_ms now)
{
    uint64_t planned_ms = greatest(PERIOD_MIN_MS, (uint64_t)round_trip_ms);
    uint64_t period_ms = now - congestion->period_start;
    if (period_ms < planned_ms)
        return;
    /* A much longer period means that the viewer stalled or the circuit was idle. */
    if (period_ms > 4 * planned_ms)
        congestion->delivered_bytes = congestion->lost_bytes = 0;

    float rate = (float)congestion_allowed(congestion, requested_bytes_per_s);
    uint64_t next = greatest((uint64_t)next_rate(congestion, rate, period_ms), FLOOR_BYTES_PER_S);
    congestion->ceiling_bytes_per_s = next < requested_bytes_per_s ? (uint32_t)next : 0;
    start_period(congestion, now);
}
