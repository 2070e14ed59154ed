/* What a new item holds before its owner has saved anything in it. */
#pragma once

#include "grid/inventory.h"
#include "grid/landmarks.h"

/* `wanted` if an asset of that type can be one, and otherwise the usual type. */
int32_t inventory_type_for(enum asset_type type, int32_t wanted);

/* Sets `item->asset_id`, and stores that asset if need be. A landmark is of `place`, and counts
 * against the owner's quota. A type that must be uploaded, such as a texture, is ERROR_REFUSED. */
bool inventory_start_asset(struct db *db, struct inventory_item *item, const struct landmark *place,
                           struct error *error);
