/* Telling a viewer about its inventory. Send only what has been committed.
 *
 * For each of these messages the viewer adds one to its version of the item's folder, as the change
 * itself did on the server. */
#pragma once

#include <lludp/client.h>

#include "grid/inventory_bundle.h"

/* UpdateCreateInventoryItem, for a new or changed item. The ids echo the request's, or are zero. */
void inventory_send_item(lludp_client *client, const struct inventory_item *item,
                         uint32_t callback_id, lludp_uuid transaction_id);

void inventory_send_removal(lludp_client *client, lludp_uuid item_id);

/* BulkUpdateInventory, which sets a folder right. */
void inventory_send_folder(lludp_client *client, const struct inventory_folder *folder);

/* The same, for things that have come from elsewhere. An empty bundle sends nothing. */
void inventory_send_bundle(lludp_client *client, const struct inventory_bundle *bundle);

void inventory_send_folder_removal(lludp_client *client, lludp_uuid folder_id);

/* Ends the viewer's wait for an item that was not made. */
void inventory_send_no_item(lludp_client *client, uint32_t callback_id);

/* Initialises the block for `item` in any message that carries whole items. Viewers ignore CRC. */
#define INVENTORY_ITEM_FIELDS(item)                                                                \
    .item_id = (item)->id, .folder_id = (item)->folder_id, .creator_id = (item)->creator_id,       \
    .owner_id = (item)->owner_id, .group_id = (item)->group_id, .base_mask = (item)->base_mask,    \
    .owner_mask = (item)->owner_mask, .group_mask = (item)->group_mask,                            \
    .everyone_mask = (item)->everyone_mask, .next_owner_mask = (item)->next_owner_mask,            \
    .group_owned = (item)->is_group_owned, .asset_id = (item)->asset_id,                           \
    .type = (int8_t)(item)->asset_type, .inv_type = (int8_t)(item)->inventory_type,                \
    .flags = (item)->flags, .sale_type = (item)->sale_type, .sale_price = (item)->sale_price,      \
    .name = (item)->name, .description = (item)->description,                                      \
    .creation_date = (int32_t)(item)->created_unix_s
