/* CopyInventoryFromNotecard. Viewers ignore the HTTP reply, so the result is also an event. */
#include <stdlib.h>

#include "grid/inventory_notecard.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_fields.h"

struct copying {
    struct http_request *request;
    struct event_queues *events;
    lludp_uuid session_id, notecard_id;
    uint32_t callback_id;
    struct inventory_item wanted;
    struct kept_item copy;
};

static void describe(lludp_llsd *block, const struct inventory_item *item)
{
    lludp_llsd_set(block, "ItemID", lludp_llsd_uuid(item->id));
    lludp_llsd_set(block, "FolderID", lludp_llsd_uuid(item->folder_id));
    lludp_llsd_set(block, "CreatorID", lludp_llsd_uuid(item->creator_id));
    lludp_llsd_set(block, "OwnerID", lludp_llsd_uuid(item->owner_id));
    lludp_llsd_set(block, "GroupID", lludp_llsd_uuid(item->group_id));
    lludp_llsd_set(block, "AssetID", lludp_llsd_uuid(item->asset_id));
    lludp_llsd_set(block, "BaseMask", llsd_of_u32(item->base_mask));
    lludp_llsd_set(block, "OwnerMask", llsd_of_u32(item->owner_mask));
    lludp_llsd_set(block, "GroupMask", llsd_of_u32(item->group_mask));
    lludp_llsd_set(block, "EveryoneMask", llsd_of_u32(item->everyone_mask));
    lludp_llsd_set(block, "NextOwnerMask", llsd_of_u32(item->next_owner_mask));
    lludp_llsd_set(block, "Flags", llsd_of_u32(item->flags));
    lludp_llsd_set(block, "CRC", llsd_of_u32(0));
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
    lludp_llsd *agent = llsd_add_block(message, "AgentData");
    lludp_llsd_set(agent, "AgentID", lludp_llsd_uuid(copying->wanted.owner_id));
    lludp_llsd_set(agent, "TransactionID", lludp_llsd_uuid((lludp_uuid){{0}}));
    lludp_llsd_set(message, "FolderData", lludp_llsd_array());
    lludp_llsd *block = llsd_add_block(message, "ItemData");
    lludp_llsd_set(block, "CallbackID", llsd_of_u32(copying->callback_id));
    describe(block, &copying->copy.item);
    event_queue_push(copying->events, copying->session_id, "BulkUpdateInventory", message);
    lludp_llsd_free(message);
}

static void refuse(const struct copying *copying, const struct error *error)
{
    struct refusal_text refusal;
    alert_word_refusal(&refusal, "copy from the notecard", error);
    lludp_llsd *message = lludp_llsd_map();
    lludp_llsd_set(llsd_add_block(message, "AlertData"), "Message",
                   lludp_llsd_string(refusal.text));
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
