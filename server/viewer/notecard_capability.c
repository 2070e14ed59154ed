/* CopyInventoryFromNotecard. Viewers ignore the HTTP reply, so the result is also an event. */
#include <endian.h>
#include <stdlib.h>

#include "grid/inventory_notecard.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"

struct copying {
    struct http_request *request;
    struct event_queues *events;
    lludp_uuid session_id, notecard_id;
    uint32_t callback_id;
    struct inventory_item wanted;
    struct kept_item copy;
};

static lludp_llsd *add_block(lludp_llsd *message, const char *name)
{
    return lludp_llsd_append(lludp_llsd_set(message, name, lludp_llsd_array()), lludp_llsd_map());
}

static void set_unsigned(lludp_llsd *block, const char *key, uint32_t value)
{
    const uint32_t big_endian = htobe32(value);
    lludp_llsd_set(
        block, key,
        lludp_llsd_binary((lludp_bytes){(const uint8_t *)&big_endian, sizeof big_endian}));
}

static void describe(lludp_llsd *block, const struct inventory_item *item)
{
    lludp_llsd_set(block, "ItemID", lludp_llsd_uuid(item->id));
    lludp_llsd_set(block, "FolderID", lludp_llsd_uuid(item->folder_id));
    lludp_llsd_set(block, "CreatorID", lludp_llsd_uuid(item->creator_id));
    lludp_llsd_set(block, "OwnerID", lludp_llsd_uuid(item->owner_id));
    lludp_llsd_set(block, "GroupID", lludp_llsd_uuid(item->group_id));
    lludp_llsd_set(block, "AssetID", lludp_llsd_uuid(item->asset_id));
    set_unsigned(block, "BaseMask", item->base_mask);
    set_unsigned(block, "OwnerMask", item->owner_mask);
    set_unsigned(block, "GroupMask", item->group_mask);
    set_unsigned(block, "EveryoneMask", item->everyone_mask);
    set_unsigned(block, "NextOwnerMask", item->next_owner_mask);
    set_unsigned(block, "Flags", item->flags);
    set_unsigned(block, "CRC", 0);
    lludp_llsd_set(block, "GroupOwned", lludp_llsd_boolean(item->is_group_owned));
    lludp_llsd_set(block, "Type", lludp_llsd_integer(item->asset_type));
    lludp_llsd_set(block, "InvType", lludp_llsd_integer(item->inventory_type));
    lludp_llsd_set(block, "SaleType", lludp_llsd_integer(item->sale_type));
    lludp_llsd_set(block, "SalePrice", lludp_llsd_integer(item->sale_price));
    lludp_llsd_set(block, "CreationDate", lludp_llsd_integer((int32_t)item->created_unix_s));
    lludp_llsd_set(block, "Name", lludp_llsd_string(item->name));
    lludp_llsd_set(block, "Description", lludp_llsd_string(item->description));
}

static void announce(const struct copying *copying)
{
    lludp_llsd *message = lludp_llsd_map();
    lludp_llsd *agent = add_block(message, "AgentData");
    lludp_llsd_set(agent, "AgentID", lludp_llsd_uuid(copying->wanted.owner_id));
    lludp_llsd_set(agent, "TransactionID", lludp_llsd_uuid((lludp_uuid){{0}}));
    lludp_llsd_set(message, "FolderData", lludp_llsd_array());
    lludp_llsd *block = add_block(message, "ItemData");
    set_unsigned(block, "CallbackID", copying->callback_id);
    describe(block, &copying->copy.item);
    event_queue_push(copying->events, copying->session_id, "BulkUpdateInventory", message);
    lludp_llsd_free(message);
}

static void refuse(const struct copying *copying, const struct error *error)
{
    struct refusal_text refusal;
    alert_word_refusal(&refusal, "copy from the notecard", error);
    lludp_llsd *message = lludp_llsd_map();
    lludp_llsd_set(add_block(message, "AlertData"), "Message", lludp_llsd_string(refusal.text));
    event_queue_push(copying->events, copying->session_id, "AlertMessage", message);
    lludp_llsd_free(message);
}

static bool copy(struct db *db, void *context, struct error *error)
{
    struct copying *copying = context;
    return inventory_copy_from_notecard(db, copying->notecard_id, &copying->wanted, &copying->copy,
                                        error);
}

static void run(struct db *db, void *context)
{
    struct copying *copying = context;
    struct error error;
    if (db_transaction(db, copy, copying, &error)) {
        announce(copying);
        http_reply_llsd(copying->request, lludp_llsd_map());
    } else {
        refuse(copying, &error);
        capability_reply_error(copying->request, &error);
    }
    free(copying);
}

void capability_copy_from_notecard(const struct capabilities_config *config,
                                   const struct capability_call *call)
{
    struct copying *copying = malloc(sizeof *copying);
    if (copying)
        *copying = (struct copying){
            .request = call->request,
            .events = config->events,
            .session_id = call->session.session_id,
            .notecard_id = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "notecard-id")),
            .callback_id =
                (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(call->body, "callback-id")),
            .wanted = {.id = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "item-id")),
                       .folder_id = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "folder-id")),
                       .owner_id = call->session.agent_id},
        };
    if (!capability_submit(config->grid, GRID_COMMITS, call->request, run, copying))
        free(copying);
}
