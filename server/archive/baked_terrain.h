/* The heights to which land reverts. OpenSimulator's archives have no place for them, so they go in
 * an entry of Skerry's own, which it passes over. */
#pragma once

#include "base/buffer.h"
#include "world/terrain.h"

/* Replaces what `file` held with an .r32 file, or with nothing if no patch has been edited. */
bool baked_terrain_write(const struct terrain *terrain, struct buffer *file, struct error *error);

/* `terrain` has its present heights, and none baked. `baked` is laid on it as in import_offset.h.
 */
bool baked_terrain_apply(struct terrain *terrain, const struct terrain *baked, lludp_vec3 offset_m,
                         struct error *error);
