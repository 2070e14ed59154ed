/* Uploads that make or change an inventory item. The asset and the item are committed together. */
#pragma once

#include "grid/inventory.h"
#include "grid/uploads.h"

/* Gives `item` the upload's asset, and a system folder unless the owner has the one that it names.
 */
bool upload_items_create(struct db *db, const struct upload *upload, struct inventory_item *item,
                         struct error *error);

/* ERROR_NOT_FOUND or ERROR_REFUSED unless the account has the item, and may give it the upload. */
bool upload_items_check_update(struct db *db, const struct upload *upload, lludp_uuid item_id,
                               struct error *error);
bool upload_items_update(struct db *db, const struct upload *upload, lludp_uuid item_id,
                         struct error *error);

/* ERROR_REFUSED unless an item of type `held`, wherever it is, may get an asset of type `given`. */
bool upload_items_check_change(enum asset_type held, uint32_t rights, enum asset_type given,
                               struct error *error);
