/* The other assets that an asset may need: a wearable's textures, an object's contents, and so on.
 */
#pragma once

#include "grid/assets.h"

/* Calls back with everything in the asset that could be an asset's id, some of it repeatedly. Many
 * are not, so the caller looks each up. False without memory. */
bool asset_visit_references(enum asset_type type, lludp_bytes bytes,
                            void (*visit)(lludp_uuid id, void *context), void *context);
