/* Lowers a circuit's rate while the path cannot carry what the viewer asked for.
 *
 * Loss alone is weak evidence: wireless links lose datagrams at any rate, and one lost PacketAck
 * looks like a dozen losses. A growing queue is strong evidence, and shows in the quickest round
 * trip of a period. So the rate falls for delay, for some delay with some loss, or for lasting
 * heavy loss; it falls to about what was delivered, and climbs back while none of these holds. */
#pragma once

#include <lludp/types.h>

struct congestion {
    uint32_t ceiling_bytes_per_s; /* 0 while the path keeps up */
    float loss;                   /* smoothed over several periods */
    uint32_t base_ms[2];          /* the quickest round trips of this span and the one before */
    lludp_time_ms span_start;

    lludp_time_ms period_start;
    uint32_t quickest_ms;
    uint32_t delivered_bytes, lost_bytes;
};

void congestion_init(struct congestion *congestion, lludp_time_ms now);
void congestion_sample(struct congestion *congestion, uint64_t round_trip_ms);

/* Call after each batch of acknowledgements. */
void congestion_judge(struct congestion *congestion, uint32_t requested_bytes_per_s,
                      float round_trip_ms, lludp_time_ms now);

uint32_t congestion_allowed(const struct congestion *congestion, uint32_t requested_bytes_per_s);
