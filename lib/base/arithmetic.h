/* The little arithmetic that the library needs on numbers, times and vectors. */
#pragma once

#include <lludp/types.h>

#include <math.h>

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* -1 if it is not a hexadecimal digit. */
static inline int hex_value(uint8_t digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Deadlines on a common grid fall together, so that one wake-up serves every client. */
static inline lludp_time_ms next_multiple(lludp_time_ms now, uint32_t period_ms)
{
    return now - now % period_ms + period_ms;
}

/* NaN becomes `low`. */
static inline float clamp(float value, float low, float high)
{
    return value > high ? high : value >= low ? value : low;
}

static inline lludp_vec3 vec3_minus(lludp_vec3 a, lludp_vec3 b)
{
    return (lludp_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* a + b * factor */
static inline lludp_vec3 vec3_advance(lludp_vec3 a, lludp_vec3 b, float factor)
{
    return (lludp_vec3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline float vec3_dot(lludp_vec3 a, lludp_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float vec3_length(lludp_vec3 a)
{
    return sqrtf(vec3_dot(a, a));
}

static inline float vec3_distance(lludp_vec3 a, lludp_vec3 b)
{
    return vec3_length(vec3_minus(a, b));
}

static inline bool vec3_is_zero(lludp_vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline bool vec3_is_finite(lludp_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline bool quat_is_finite(lludp_quat a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z) && isfinite(a.w);
}

/* The cosine of half the angle between two unit rotations. */
static inline float quat_likeness(lludp_quat a, lludp_quat b)
{
    return fabsf(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}
