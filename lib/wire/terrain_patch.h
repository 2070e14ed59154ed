/* The Data field of LayerData: 16 x 16 samples of land or wind, compressed much as JPEG does.
 *
 * A patch is a string of bits that is not aligned to bytes. It is encoded once, and can then be
 * added to any number of layers. */
#pragma once

#include <lludp/types.h>

enum {
    TERRAIN_PATCH_SIDE = 16,
    TERRAIN_PATCH_SAMPLES = TERRAIN_PATCH_SIDE * TERRAIN_PATCH_SIDE,
    TERRAIN_PATCH_MAX_BYTES = 11 + TERRAIN_PATCH_SAMPLES * 20 / 8, /* header, 20 bits a sample */
    TERRAIN_HEIGHT_LIMIT_M = 32000, /* either way: a patch's range travels in 16 bits */
};

/* LayerID.Type */
enum {
    TERRAIN_LAYER_LAND = 0x4C,
    TERRAIN_LAYER_LARGE_LAND = 0x4D, /* for regions over 256 m on either side */
    TERRAIN_LAYER_WIND = 0x37,
};

/* `heights` run east fastest, then north; `x` and `y` count patches. `large_region` goes with
 * TERRAIN_LAYER_LARGE_LAND. Heights are held to TERRAIN_HEIGHT_LIMIT_M, and NaN counts as 0.
 * Returns the length in bits. */
size_t terrain_patch_encode(const float heights[TERRAIN_PATCH_SAMPLES], unsigned x, unsigned y,
                            bool large_region, uint8_t bits[TERRAIN_PATCH_MAX_BYTES]);

struct terrain_layer {
    uint8_t *buffer;
    size_t capacity;
    size_t bit_count;
};

/* What a layer takes besides its patches. A buffer holds at least this. */
enum { TERRAIN_LAYER_OVERHEAD_BYTES = 5 };

void terrain_layer_begin(struct terrain_layer *layer, uint8_t *buffer, size_t capacity,
                         uint8_t type);

/* False, with nothing added, if the patch and the end mark would not fit. */
bool terrain_layer_add(struct terrain_layer *layer, const uint8_t *bits, size_t bit_count);

/* The finished field, which points into the buffer. */
lludp_bytes terrain_layer_end(struct terrain_layer *layer);
