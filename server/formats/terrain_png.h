/* The PNG form of terrain, for terrain_file.c. */
#pragma once

#include "formats/terrain_file.h"

/* `terrain` starts as zeros, and is to be freed whatever the result. */
bool terrain_png_read(lludp_bytes file, struct terrain *terrain, struct error *error);

/* Appends to `file`, and adds to `*clamped_count`. */
bool terrain_png_write(const struct terrain *terrain, struct buffer *file, size_t *clamped_count,
                       struct error *error);
