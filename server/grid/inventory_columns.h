/* The order in which inventory's reading and writing both list a row. */
#pragma once

#define FOLDER_COLUMNS "id, parent_id, name, type, version"

#define ITEM_COLUMNS                                                                               \
    "id, folder_id, owner_id, asset_id, asset_type, inventory_type, name, description, flags,"     \
    " created_at, creator_id, last_owner_id, group_id, is_group_owned, base_mask, owner_mask,"     \
    " group_mask, everyone_mask, next_owner_mask, sale_type, sale_price"
