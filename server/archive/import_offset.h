/* Moving what an archive holds as it is loaded. */
#pragma once

#include "base/buffer.h"
#include "world/land.h"
#include "world/terrain.h"

static inline bool offset_is_zero(lludp_vec3 offset_m)
{
    return offset_m.x == 0 && offset_m.y == 0 && offset_m.z == 0;
}

void offset_point(lludp_vec3 *point, lludp_vec3 offset_m);

/* Lays those of `heights` that then lie in the region on `terrain`. Returns how many of them had to
 * be brought into range. */
size_t offset_terrain(struct terrain *terrain, const struct terrain *heights, lludp_vec3 offset_m);

/* Moves the parcel's landing point, and the cells of `bitmap`, which gets the size of the land's.
 */
bool offset_parcel(const struct land *land, struct parcel *parcel, struct buffer *bitmap,
                   lludp_vec3 offset_m, struct error *error);
