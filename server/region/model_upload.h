/* A mesh model becomes assets, an object item, and a folder with an item for each texture. */
#pragma once

#include "base/buffer.h"
#include "formats/model.h"
#include "grid/inventory.h"

/* Starts as zeros, and is to be freed whatever happens. */
struct model_upload {
    struct model model;
    struct buffer object_asset;
    lludp_uuid texture_folder_id; /* once stored; null if there are no textures */
};

/* Checks everything, which is slow, and stores nothing. `item` is the object item to be, and
 * `resources` must last until the model is stored. */
bool model_upload_prepare(struct model_upload *upload, const lludp_llsd *resources,
                          const struct inventory_item *item, struct error *error);

/* What its assets add to the owner's uploads. */
size_t model_upload_bytes(const struct model_upload *upload);

/* How many upload fees it costs: one, and one for each texture. An estimate also counts textures
 * whose bytes have not been sent. */
size_t model_upload_fee_count(const struct model_upload *upload, bool is_estimate);

/* All or nothing. Sets the item's asset, and perhaps its folder. */
bool model_upload_store(struct db *db, struct model_upload *upload, struct inventory_item *item,
                        struct error *error);

void model_upload_free(struct model_upload *upload);
