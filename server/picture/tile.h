/* One square of the map, as pixels and as JPEG. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum { TILE_PIXELS = 256, TILE_CHANNELS = 3 };

/* What viewers paint where there is no tile. */
enum { OCEAN_RED = 0x1D, OCEAN_GREEN = 0x47, OCEAN_BLUE = 0x5F };

struct tile {
    uint8_t at[TILE_PIXELS][TILE_PIXELS][TILE_CHANNELS]; /* by row from the north */
};

void tile_fill_with_ocean(struct tile *tile);

/* Puts `part`, at half its size, into a quarter of `whole`. */
void tile_set_quarter(struct tile *whole, bool is_east, bool is_north, const struct tile *part);

/* Replaces what `jpeg` held. */
bool tile_encode(const struct tile *tile, struct buffer *jpeg, struct error *error);
/* Of what tile_encode() made. */
bool tile_decode(lludp_bytes jpeg, struct tile *tile, struct error *error);
