/* New items, and new assets for old ones. An item is written only once its asset is. */
#include "viewer/inventory_creation.h"

#include <stdlib.h>

#include "grid/inventory_rights.h"
#include "grid/inventory_start.h"
#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/udp_uploads.h"

struct creation {
    struct commit commit;
    const char *action;
    struct region *region;
    uint32_t callback_id;
    lludp_uuid transaction_id;
    struct landmark place;
    struct udp_upload upload; /* all zeros if there is none */
    struct kept_item wanted, stored;
};

static bool create_item(struct db *db, void *context, struct error *error)
{
    struct creation *creation = context;
    inventory_keep_item(&creation->stored, &creation->wanted.item);
    struct inventory_item *item = &creation->stored.item;
    item->asset_id = creation->upload.asset_id;
    const bool is_uploaded = !lludp_uuid_is_null(item->asset_id);
    if (is_uploaded && creation->upload.type != item->asset_type)
        return error_set_kind(error, ERROR_REFUSED, "what was uploaded is of another kind");
    return (is_uploaded || inventory_start_asset(db, item, &creation->place, error)) &&
           inventory_choose_folder(db, item, error) && inventory_create_item(db, item, error);
}

static bool save_item(struct db *db, void *context, struct error *error)
{
    struct creation *creation = context;
    const struct inventory_item *wanted = &creation->wanted.item;
    return inventory_save_item(db, wanted->owner_id, wanted->id, creation->upload.type,
                               creation->upload.asset_id, &creation->stored, error);
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct creation *creation = (struct creation *)commit;
    if (client && commit->succeeded) {
        inventory_send_item(client, &creation->stored.item, creation->callback_id,
                            creation->transaction_id);
    } else if (client) {
        alert_refusal(client, creation->action, &commit->error);
        if (creation->callback_id)
            inventory_send_no_item(client, creation->callback_id);
    }
    free(creation);
}

static void on_uploaded(lludp_client *client, const struct udp_upload *upload, void *context)
{
    struct creation *creation = context;
    if (upload->failure) {
        error_set_kind(&creation->commit.error, ERROR_REFUSED, "%s", upload->failure);
        finish(client, &creation->commit);
        return;
    }
    creation->upload = *upload;
    commit_start(creation->region, client, &creation->commit);
}

static struct creation *begin(const struct frontend *frontend, lludp_client *client, db_work *write,
                              const char *action)
{
    struct creation *creation = malloc(sizeof *creation);
    if (creation) {
        *creation = (struct creation){.commit = {.write = write, .finish = finish},
                                      .action = action,
                                      .region = frontend->region};
    } else {
        struct error error;
        error_no_memory(&error);
        alert_refusal(client, action, &error);
    }
    return creation;
}

void inventory_save_upload(const struct frontend *frontend, lludp_client *client,
                           lludp_uuid item_id, lludp_uuid transaction_id)
{
    struct creation *creation = begin(frontend, client, save_item, "save the item");
    if (!creation)
        return;
    creation->transaction_id = transaction_id;
    creation->wanted.item.id = item_id;
    creation->wanted.item.owner_id = lludp_client_agent_id(client);
    udp_uploads_await(client, transaction_id, on_uploaded, creation);
}

static struct landmark place_of(const struct region *region, const struct agent *agent)
{
    const struct region_identity *identity = &region->identity;
    return (struct landmark){identity->id, lludp_region_handle(identity->x_m, identity->y_m),
                             agent->has_arrived ? agent->avatar.body.motion.position
                                                : agent->start_position};
}

static void on_create(lludp_client *client, const lludp_create_inventory_item *request,
                      void *frontend)
{
    struct creation *creation = begin(frontend, client, create_item, "create the item");
    if (!creation)
        return;
    const enum asset_type type = (enum asset_type)request->type;
    struct inventory_item item = inventory_new_item(
        request->agent_id, type, inventory_type_for(type, request->inv_type), request->name);
    item.folder_id = request->folder_id;
    item.description = request->description;
    item.next_owner_mask = inventory_next_owner_mask(&item, request->next_owner_mask);
    if (item.inventory_type == INVENTORY_WEARABLE || type == ASSET_SETTINGS)
        item.flags = request->wearable_type;
    inventory_keep_item(&creation->wanted, &item);
    creation->callback_id = request->callback_id;
    creation->transaction_id = request->transaction_id;
    creation->place = place_of(creation->region, visit_of(client)->agent);
    if (type == ASSET_LANDMARK &&
        !authority_to_make_landmark(creation->region, agent_of(client), &creation->commit.error)) {
        finish(client, &creation->commit);
        return;
    }

    /* Viewers name a transaction for settings and materials too, but upload those by capability
     * once the item exists. */
    if (lludp_uuid_is_null(request->transaction_id) || type == ASSET_SETTINGS ||
        type == ASSET_MATERIAL)
        commit_start(creation->region, client, &creation->commit);
    else
        udp_uploads_await(client, request->transaction_id, on_uploaded, creation);
}

void inventory_creation_subscribe(struct frontend *frontend)
{
    lludp_on_create_inventory_item(frontend->lludp, on_create, frontend);
}
