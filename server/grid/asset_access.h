/* Who may read an asset's bytes. */
#pragma once

#include "grid/assets.h"

/* Viewers need these to show the world, so knowing an id is enough. */
bool asset_is_public(enum asset_type type);

/* Whether the holder of an item of that type, with these PERMISSION_... bits, may read it. */
bool asset_may_be_read(enum asset_type type, uint32_t rights);
