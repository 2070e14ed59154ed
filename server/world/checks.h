/* Checks for values that enter the world. NaN and NULL fail them all. */
#pragma once

#include <lludp/types.h>

static inline bool number_is_within(float number, float low, float high)
{
    return number >= low && number <= high;
}

static inline bool vector_is_within(lludp_vec3 vector, float low, float high)
{
    return number_is_within(vector.x, low, high) && number_is_within(vector.y, low, high) &&
           number_is_within(vector.z, low, high);
}

/* NaN becomes `low`. */
static inline float number_clamp(float number, float low, float high)
{
    return number > low ? (number < high ? number : high) : low;
}

static inline bool text_is_within(const char *text, size_t max_bytes)
{
    const size_t length = text ? strlen(text) : SIZE_MAX;
    return length <= max_bytes && lludp_utf8_prefix(text, length) == length;
}

/* Makes it a unit; all zeros becomes no turn. */
bool rotation_normalise(lludp_quat *rotation);
