/* The messages that change a viewer's picture of its inventory. */
#include "viewer/inventory_messages.h"

void inventory_send_item(lludp_client *client, const struct inventory_item *item,
                         uint32_t callback_id, lludp_uuid transaction_id)
{
    const lludp_update_create_inventory_item_inventory_data block = {INVENTORY_ITEM_FIELDS(item),
                                                                     .callback_id = callback_id};
    const lludp_update_create_inventory_item message = {lludp_client_agent_id(client), true,
                                                        transaction_id, &block, 1};
    lludp_send_update_create_inventory_item(client, &message);
}

void inventory_send_removal(lludp_client *client, lludp_uuid item_id)
{
    const lludp_remove_inventory_item_inventory_data block = {item_id};
    const lludp_remove_inventory_item message = {
        lludp_client_agent_id(client), lludp_client_session(client)->session_id, &block, 1};
    lludp_send_remove_inventory_item(client, &message);
}

void inventory_send_folder(lludp_client *client, const struct inventory_folder *folder)
{
    const lludp_bulk_update_inventory_folder_data block = {folder->id, folder->parent_id,
                                                           (int8_t)folder->type, folder->name};
    const lludp_bulk_update_inventory message = {
        .agent_id = lludp_client_agent_id(client), .folder_data = &block, .folder_data_count = 1};
    lludp_send_bulk_update_inventory(client, &message);
}

void inventory_send_bundle(lludp_client *client, const struct inventory_bundle *bundle)
{
    for (size_t i = 0; i < bundle->folder_count; i++)
        inventory_send_folder(client, &bundle->folders[i].folder);
    for (size_t i = 0; i < bundle->item_count; i++) {
        const lludp_bulk_update_inventory_item_data block = {
            INVENTORY_ITEM_FIELDS(&bundle->items[i].item)};
        const lludp_bulk_update_inventory message = {
            .agent_id = lludp_client_agent_id(client), .item_data = &block, .item_data_count = 1};
        lludp_send_bulk_update_inventory(client, &message);
    }
}

void inventory_send_folder_removal(lludp_client *client, lludp_uuid folder_id)
{
    const lludp_remove_inventory_folder_folder_data block = {folder_id};
    const lludp_remove_inventory_folder message = {
        lludp_client_agent_id(client), lludp_client_session(client)->session_id, &block, 1};
    lludp_send_remove_inventory_folder(client, &message);
}

void inventory_send_no_item(lludp_client *client, uint32_t callback_id)
{
    const lludp_bulk_update_inventory_item_data block = {.callback_id = callback_id};
    const lludp_bulk_update_inventory message = {
        .agent_id = lludp_client_agent_id(client), .item_data = &block, .item_data_count = 1};
    lludp_send_bulk_update_inventory(client, &message);
}
