/* Terrain files, in memory. Both directions take time in proportion to the region's area, so they
 * are not for a region's thread. Errors speak of the file as "it". */
#pragma once

#include "base/buffer.h"
#include "world/terrain.h"

enum {
    TERRAIN_FILE_SIDE_STEP_M = 256,
    TERRAIN_FILE_MAX_SIDE_M = 2048,
    TERRAIN_RAW_SAMPLE_BYTES = 13,
    /* No file of any format needs more. */
    TERRAIN_FILE_MAX_BYTES =
        TERRAIN_FILE_MAX_SIDE_M * TERRAIN_FILE_MAX_SIDE_M * TERRAIN_RAW_SAMPLE_BYTES,
};

enum terrain_format {
    TERRAIN_R32, /* floats from the south: every height, exactly */
    TERRAIN_RAW, /* Linden's 13 channels from the north: 0 to 508 m, as a product of two bytes */
    TERRAIN_PNG, /* lightness from the north: 0 to 128 m; written as 16 bits of grey */
};

/* By the name's ending, in any letter case. Another ending is ERROR_REFUSED. */
bool terrain_format_of(const char *file_name, enum terrain_format *format, struct error *error);

/* The side of the region that a file of `size` bytes holds, or 0 if no region is like that. Not for
 * TERRAIN_PNG. */
uint32_t terrain_file_side_m(enum terrain_format format, uint64_t size);

/* In both of these `*clamped_count` gets how many heights had to be brought into the range of the
 * world, or of the format. It may be NULL. */

/* Makes `terrain` of the file's size, for the caller to free; after a failure it is zeros. A file
 * that is faulty, or is no region's square, is ERROR_REFUSED. */
bool terrain_file_read(enum terrain_format format, lludp_bytes file, struct terrain *terrain,
                       size_t *clamped_count, struct error *error);

/* Replaces what `file` held. Only TERRAIN_RAW has a place for the water's height. */
bool terrain_file_write(enum terrain_format format, const struct terrain *terrain,
                        float water_height_m, struct buffer *file, size_t *clamped_count,
                        struct error *error);
