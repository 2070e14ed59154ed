/* A token bucket. Spending is allowed while the balance is positive, and may overdraw it. */
#pragma once

#include <lludp/types.h>

struct bucket {
    int64_t thousandths; /* so that a millisecond's refill is exact */
    lludp_time_ms filled_at;
};

static inline void bucket_fill(struct bucket *bucket, uint32_t rate_per_s, uint32_t capacity,
                               lludp_time_ms now)
{
    enum { LONGEST_MS = 1000 * 1000 };
    uint64_t elapsed_ms = now - bucket->filled_at;
    int64_t full = (int64_t)capacity * 1000;
    int64_t filled =
        elapsed_ms > LONGEST_MS ? full : bucket->thousandths + (int64_t)elapsed_ms * rate_per_s;
    *bucket = (struct bucket){filled < full ? filled : full, now};
}

/* Full at the next filling. */
static inline struct bucket bucket_full(void)
{
    return (struct bucket){INT64_MAX / 2, 0};
}

static inline void bucket_spend(struct bucket *bucket, size_t amount)
{
    bucket->thousandths -= (int64_t)amount * 1000;
}

static inline int64_t bucket_balance(const struct bucket *bucket)
{
    return bucket->thousandths / 1000;
}
