#include "circuit/throttle.h"

#include "base/arithmetic.h"

/* What a category was sent while it had no rival is held against it only this far. */
#define LEAD_MAX_S 2.0F

enum { SHARE_MIN_BYTES_PER_S = 1000 };

static const struct {
    float default_bytes_per_s;
    float floor_bytes_per_s;
} categories[LLUDP_THROTTLE_CATEGORIES] = {
    [LLUDP_CATEGORY_RESEND] = {6625, 1000}, [LLUDP_CATEGORY_LAND] = {9125, 1000},
    [LLUDP_CATEGORY_WIND] = {1750, 50},     [LLUDP_CATEGORY_CLOUD] = {1750, 50},
    [LLUDP_CATEGORY_TASK] = {18500, 1000},  [LLUDP_CATEGORY_TEXTURE] = {18500, 1000},
    [LLUDP_CATEGORY_ASSET] = {10500, 1000},
};

static void set_rates(struct throttle *throttle, const float bytes_per_s[LLUDP_THROTTLE_CATEGORIES])
{
    float total = 0;
    for (int i = 0; i < LLUDP_THROTTLE_CATEGORIES; i++) {
        float rate = clamp(bytes_per_s[i], categories[i].floor_bytes_per_s, (float)INT32_MAX);
        throttle->seconds_per_byte[i] = 1 / rate;
        total += rate;
    }
    throttle->total_bytes_per_s = (uint32_t)least((uint64_t)total, throttle->limit_bytes_per_s);
}

void throttle_init(struct throttle *throttle, uint32_t limit_bytes_per_s)
{
    *throttle = (struct throttle){.limit_bytes_per_s = limit_bytes_per_s};
    float bytes_per_s[LLUDP_THROTTLE_CATEGORIES];
    for (int i = 0; i < LLUDP_THROTTLE_CATEGORIES; i++)
        bytes_per_s[i] = categories[i].default_bytes_per_s;
    set_rates(throttle, bytes_per_s);
}

bool throttle_request(struct throttle *throttle, lludp_bytes rates)
{
    lludp_reader reader = lludp_reader_of(rates);
    float bytes_per_s[LLUDP_THROTTLE_CATEGORIES];
    for (int i = 0; i < LLUDP_THROTTLE_CATEGORIES; i++) {
        bytes_per_s[i] = lludp_read_f32(&reader) / 8;
        if (reader.failed || !isfinite(bytes_per_s[i]))
            return false;
    }
    set_rates(throttle, bytes_per_s);
    return true;
}

void throttle_set_share(struct throttle *throttle, uint32_t bytes_per_s)
{
    uint64_t share = bytes_per_s ? greatest(bytes_per_s, SHARE_MIN_BYTES_PER_S) : 0;
    throttle->share_bytes_per_s = (uint32_t)least(share, throttle->limit_bytes_per_s);
}

lludp_category throttle_choose(struct throttle *throttle, unsigned waiting)
{
    lludp_category chosen = (lludp_category)__builtin_ctz(waiting);
    for (lludp_category other = chosen + 1; other < LLUDP_CATEGORY_UNTHROTTLED; other++) {
        if (waiting & category_bit(other) && throttle->lead_s[other] < throttle->lead_s[chosen])
            chosen = other;
    }
    float served_s = throttle->lead_s[chosen];
    for (int i = 0; i < LLUDP_THROTTLE_CATEGORIES; i++)
        throttle->lead_s[i] = clamp(throttle->lead_s[i] - served_s, 0, INFINITY);
    return chosen;
}

void throttle_charge(struct throttle *throttle, lludp_category category, size_t bytes)
{
    float earlier_s = clamp(throttle->lead_s[category], 0, LEAD_MAX_S);
    throttle->lead_s[category] = earlier_s + (float)bytes * throttle->seconds_per_byte[category];
}
