/* Changing, moving, copying, linking and removing items, and activating gestures.
 *
 * A viewer adds one to a folder's version for its own edit and one for any reply. So an edit that
 * went as asked gets no reply, and a correction raises the version once more. */
#include "grid/inventory_rights.h"
#include "viewer/inventory_batch.h"
#include "viewer/inventory_creation.h"
#include "viewer/inventory_messages.h"

static bool was_narrowed(const struct inventory_item *wanted, const struct inventory_item *stored)
{
    return !inventory_is_link(stored) &&
           (wanted->base_mask != stored->base_mask || wanted->owner_mask != stored->owner_mask ||
            wanted->group_mask != stored->group_mask ||
            wanted->everyone_mask != stored->everyone_mask ||
            wanted->next_owner_mask != stored->next_owner_mask ||
            wanted->sale_type != stored->sale_type || wanted->sale_price != stored->sale_price);
}

static bool update_item(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item,
                                *stored = &edit->stored.item.item;
    if (!inventory_update_item(db, wanted, &edit->stored.item, error))
        return false;
    if (edit->callback_id) { /* a client that waits has not counted its own edit */
        edit->has_stored = true;
        return true;
    }
    edit->has_stored = was_narrowed(wanted, stored);
    return !edit->has_stored ||
           inventory_raise_version(db, edit->owner_id, stored->folder_id, 1, error);
}

static bool change_flags(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    struct kept_item changed;
    if (!inventory_get_item(db, edit->owner_id, wanted->id, &changed, error))
        return false;
    changed.item.flags = wanted->flags;
    return inventory_update_item(db, &changed.item, &edit->stored.item, error);
}

static bool move_item(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    return inventory_move_item(db, edit->owner_id, wanted->id, wanted->folder_id, wanted->name,
                               error);
}

/* One that has gone already needs no word. */
static bool remove_item(struct db *db, struct edit *edit, struct error *error)
{
    return inventory_remove_item(db, edit->owner_id, edit->wanted.item.item.id, error) ||
           error->kind == ERROR_NOT_FOUND;
}

static bool copy_item(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    edit->has_stored =
        inventory_copy_item(db, edit->holder_id, wanted->id, wanted, &edit->stored.item, error);
    return edit->has_stored;
}

static bool link_item(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    edit->has_stored = inventory_link(db, wanted->id, wanted, &edit->stored.item, error);
    return edit->has_stored;
}

/* The worn item goes into the outfit's folder. A copy stays behind, if it may be copied. */
static bool move_to_outfit(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    struct kept_item old;
    if (!inventory_get_item(db, edit->owner_id, wanted->id, &old, error) ||
        !move_item(db, edit, error))
        return false;
    edit->has_stored =
        inventory_copy_item(db, edit->owner_id, wanted->id, &old.item, &edit->stored.item, error);
    if (!edit->has_stored && error->kind != ERROR_REFUSED)
        return false;
    return inventory_get_item(db, edit->owner_id, wanted->id, &edit->wanted.item, error);
}

static bool activate(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *wanted = &edit->wanted.item.item;
    return inventory_set_gesture_active(db, edit->owner_id, wanted->id,
                                        wanted->flags & ITEM_GESTURE_ACTIVE, error);
}

static bool read_truth(struct db *db, struct edit *edit, struct error *error)
{
    const lludp_uuid owner_id = edit->owner_id;
    const struct inventory_item *wanted = &edit->wanted.item.item,
                                *stored = &edit->stored.item.item;
    edit->has_stored = inventory_get_item(db, owner_id, wanted->id, &edit->stored.item, error);
    if (!edit->has_stored && error->kind != ERROR_NOT_FOUND)
        return false;
    return (!edit->has_stored ||
            inventory_raise_version(db, owner_id, stored->folder_id, VERSIONS_OF_REFUSAL, error)) &&
           (lludp_uuid_equal(wanted->folder_id, stored->folder_id) ||
            inventory_raise_version(db, owner_id, wanted->folder_id, VERSIONS_OF_REFUSAL, error));
}

static void correct(lludp_client *client, const struct edit *edit)
{
    if (edit->has_stored)
        inventory_send_item(client, &edit->stored.item.item, edit->callback_id, (lludp_uuid){{0}});
    else if (edit->is_refused)
        inventory_send_removal(client, edit->wanted.item.item.id);
}

static void announce(lludp_client *client, const struct edit *edit)
{
    if (edit->has_stored)
        inventory_send_item(client, &edit->stored.item.item, edit->callback_id, (lludp_uuid){{0}});
    else if (edit->callback_id)
        inventory_send_no_item(client, edit->callback_id);
}

static void announce_both(lludp_client *client, const struct edit *edit)
{
    if (!edit->is_refused)
        inventory_send_item(client, &edit->wanted.item.item, 0, (lludp_uuid){{0}});
    announce(client, edit);
}

static const struct edit_kind UPDATE = {"change the item", update_item, read_truth, correct, false},
                              FLAGGING = {"change the item", change_flags, read_truth, correct,
                                          false},
                              MOVE = {"move the item", move_item, read_truth, correct, false},
                              REMOVAL = {"delete the item", remove_item, NULL, NULL, false},
                              COPY = {"copy the item", copy_item, NULL, announce, false},
                              LINK = {"make the link", link_item, NULL, announce, false},
                              OUTFIT = {"make the outfit", move_to_outfit, NULL, announce_both,
                                        false},
                              ACTIVATION = {"change the gesture", activate, NULL, NULL, false};

static struct edit *add(struct batch *batch, const struct edit_kind *kind,
                        struct inventory_item item)
{
    struct edit *edit = batch_add(batch, kind);
    item.owner_id = edit->owner_id;
    item.name = item.name ? item.name : "";
    item.description = item.description ? item.description : "";
    inventory_keep_item(&edit->wanted.item, &item);
    return edit;
}

void batch_add_item_removal(struct batch *batch, lludp_uuid item_id)
{
    add(batch, &REMOVAL, (struct inventory_item){.id = item_id});
}

static void on_update(lludp_client *client, const lludp_update_inventory_item *request,
                      void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++) {
        const lludp_update_inventory_item_inventory_data *block = &request->inventory_data[i];
        const struct inventory_item item = {
            .id = block->item_id,
            .folder_id = block->folder_id,
            .name = block->name,
            .description = block->description,
            .flags = block->flags,
            .base_mask = block->base_mask,
            .owner_mask = block->owner_mask,
            .group_mask = block->group_mask,
            .everyone_mask = block->everyone_mask,
            .next_owner_mask = block->next_owner_mask,
            .sale_type = block->sale_type,
            .sale_price = block->sale_price,
        };
        add(batch, &UPDATE, item)->callback_id = block->callback_id;
    }
    batch_start(client, batch);

    /* An upload may take a while, and later edits must not be undone when it ends. So the fields
     * are stored now, and the asset by itself. */
    for (size_t i = 0; i < request->inventory_data_count; i++) {
        const lludp_update_inventory_item_inventory_data *block = &request->inventory_data[i];
        if (!lludp_uuid_is_null(block->transaction_id))
            inventory_save_upload(frontend, client, block->item_id, block->transaction_id);
    }
}

static void on_change_flags(lludp_client *client, const lludp_change_inventory_item_flags *request,
                            void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++)
        add(batch, &FLAGGING,
            (struct inventory_item){.id = request->inventory_data[i].item_id,
                                    .flags = request->inventory_data[i].flags});
    batch_start(client, batch);
}

static void on_move(lludp_client *client, const lludp_move_inventory_item *request, void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++) {
        const lludp_move_inventory_item_inventory_data *block = &request->inventory_data[i];
        add(batch, &MOVE,
            (struct inventory_item){block->item_id, block->folder_id, .name = block->new_name});
    }
    batch_start(client, batch);
}

static void on_remove(lludp_client *client, const lludp_remove_inventory_item *request,
                      void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++)
        batch_add_item_removal(batch, request->inventory_data[i].item_id);
    batch_start(client, batch);
}

static void on_copy(lludp_client *client, const lludp_copy_inventory_item *request, void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++) {
        const lludp_copy_inventory_item_inventory_data *block = &request->inventory_data[i];
        struct edit *edit = add(batch, &COPY,
                                (struct inventory_item){block->old_item_id, block->new_folder_id,
                                                        .name = block->new_name});
        edit->holder_id = block->old_agent_id;
        edit->callback_id = block->callback_id;
    }
    batch_start(client, batch);
}

static void on_link(lludp_client *client, const lludp_link_inventory_item *request, void *frontend)
{
    struct batch *batch = batch_create(frontend, client, 1);
    if (!batch)
        return;
    const struct inventory_item link = {request->old_item_id, request->folder_id,
                                        .name = request->name, .description = request->description};
    add(batch, &LINK, link)->callback_id = request->callback_id;
    batch_start(client, batch);
}

static void on_new_outfit(lludp_client *client, const lludp_create_new_outfit_attachments *request,
                          void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->object_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->object_data_count; i++)
        add(batch, &OUTFIT,
            (struct inventory_item){.id = request->object_data[i].old_item_id,
                                    .folder_id = request->new_folder_id});
    batch_start(client, batch);
}

static void on_activate(lludp_client *client, const lludp_activate_gestures *request,
                        void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->data_count; i++)
        add(batch, &ACTIVATION,
            (struct inventory_item){.id = request->data[i].item_id, .flags = ITEM_GESTURE_ACTIVE});
    batch_start(client, batch);
}

static void on_deactivate(lludp_client *client, const lludp_deactivate_gestures *request,
                          void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->data_count; i++)
        add(batch, &ACTIVATION, (struct inventory_item){.id = request->data[i].item_id});
    batch_start(client, batch);
}

void inventory_item_edits_subscribe(struct frontend *frontend)
{
    lludp_on_update_inventory_item(frontend->lludp, on_update, frontend);
    lludp_on_change_inventory_item_flags(frontend->lludp, on_change_flags, frontend);
    lludp_on_move_inventory_item(frontend->lludp, on_move, frontend);
    lludp_on_remove_inventory_item(frontend->lludp, on_remove, frontend);
    lludp_on_copy_inventory_item(frontend->lludp, on_copy, frontend);
    lludp_on_link_inventory_item(frontend->lludp, on_link, frontend);
    lludp_on_create_new_outfit_attachments(frontend->lludp, on_new_outfit, frontend);
    lludp_on_activate_gestures(frontend->lludp, on_activate, frontend);
    lludp_on_deactivate_gestures(frontend->lludp, on_deactivate, frontend);
}
