/* What a texture looks like from far away. */
#pragma once

#include <cglm/struct/vec4.h>
#include <lludp/types.h>

enum {
    TEXTURE_COLOUR_MAX_SIDE_PIXELS = 2048,
    TEXTURE_COLOUR_BYTES = 64 << 10, /* the start of a texture, which is enough */
};

/* The mean red, green and blue of its visible parts, and its mean opacity, from 0 to 1. False if it
 * cannot be read. */
bool texture_colour(lludp_bytes texture, vec4s *colour);
