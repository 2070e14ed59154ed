/* Creating, renaming, moving, emptying and removing folders. Success has no reply. */
#include "viewer/inventory_batch.h"
#include "viewer/inventory_messages.h"

static bool create_folder(struct db *db, struct edit *edit, struct error *error)
{
    struct inventory_folder folder = edit->wanted.folder.folder;
    if (lludp_uuid_is_null(folder.id))
        return error_set_kind(error, ERROR_REFUSED, "a folder cannot have the null id");
    if (!inventory_create_folder(db, edit->owner_id, &folder, error))
        return false;
    inventory_keep_folder(&edit->stored.folder, &folder);
    edit->has_stored = folder.type != edit->wanted.folder.folder.type;
    return !edit->has_stored ||
           inventory_raise_version(db, edit->owner_id, folder.parent_id, 1, error);
}

static bool update_folder(struct db *db, struct edit *edit, struct error *error)
{
    return inventory_update_folder(db, edit->owner_id, &edit->wanted.folder.folder, error);
}

static bool move_folder(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_folder *wanted = &edit->wanted.folder.folder;
    struct kept_folder moved;
    if (!inventory_get_folder(db, edit->owner_id, wanted->id, &moved, error))
        return false;
    moved.folder.parent_id = wanted->parent_id;
    return inventory_update_folder(db, edit->owner_id, &moved.folder, error);
}

static bool purge_folder(struct db *db, struct edit *edit, struct error *error)
{
    bool is_done = true;
    const bool succeeded =
        inventory_purge_folder(db, edit->owner_id, edit->wanted.folder.folder.id, &is_done, error);
    edit->is_unfinished = !is_done;
    return succeeded;
}

/* One that has gone already needs no word. */
static bool remove_folder(struct db *db, struct edit *edit, struct error *error)
{
    bool is_done = true;
    if (!inventory_remove_folder(db, edit->owner_id, edit->wanted.folder.folder.id, &is_done,
                                 error))
        return error->kind == ERROR_NOT_FOUND;
    edit->is_unfinished = !is_done;
    return true;
}

static bool read_truth(struct db *db, struct edit *edit, struct error *error)
{
    const lludp_uuid owner_id = edit->owner_id;
    const struct inventory_folder *wanted = &edit->wanted.folder.folder;
    const struct inventory_folder *stored = &edit->stored.folder.folder;
    edit->has_stored = inventory_get_folder(db, owner_id, wanted->id, &edit->stored.folder, error);
    if (!edit->has_stored && error->kind != ERROR_NOT_FOUND)
        return false;
    if (edit->has_stored &&
        !inventory_raise_version(db, owner_id, stored->parent_id, VERSIONS_OF_REFUSAL, error))
        return false;
    /* A purge or a removal names no parent: the viewer has emptied the folder itself. */
    const lludp_uuid other_id =
        lludp_uuid_is_null(wanted->parent_id) ? wanted->id : wanted->parent_id;
    return lludp_uuid_equal(other_id, stored->parent_id) ||
           inventory_raise_version(db, owner_id, other_id, VERSIONS_OF_REFUSAL, error);
}

static void correct(lludp_client *client, const struct edit *edit)
{
    if (edit->has_stored)
        inventory_send_folder(client, &edit->stored.folder.folder);
    else if (edit->is_refused)
        inventory_send_folder_removal(client, edit->wanted.folder.folder.id);
}

/* Whatever may move a folder is slow, since it measures the depth of everything inside. */
static const struct edit_kind CREATION = {"create the folder", create_folder, read_truth, correct,
                                          false},
                              UPDATE = {"change the folder", update_folder, read_truth, correct,
                                        true},
                              MOVE = {"move the folder", move_folder, read_truth, correct, true},
                              PURGE = {"empty the folder", purge_folder, read_truth, correct, true},
                              REMOVAL = {"delete the folder", remove_folder, read_truth, correct,
                                         true};

static void add(struct batch *batch, const struct edit_kind *kind, struct inventory_folder folder)
{
    if (!folder.name)
        folder.name = "";
    inventory_keep_folder(&batch_add(batch, kind)->wanted.folder, &folder);
}

static void on_create(lludp_client *client, const lludp_create_inventory_folder *request,
                      void *frontend)
{
    struct batch *batch = batch_create(frontend, client, 1);
    if (!batch)
        return;
    add(batch, &CREATION,
        (struct inventory_folder){request->folder_id, request->parent_id, request->name,
                                  .type = request->type});
    batch_start(client, batch);
}

static void on_update(lludp_client *client, const lludp_update_inventory_folder *request,
                      void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->folder_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->folder_data_count; i++) {
        const lludp_update_inventory_folder_folder_data *block = &request->folder_data[i];
        add(batch, &UPDATE,
            (struct inventory_folder){block->folder_id, block->parent_id, block->name,
                                      .type = block->type});
    }
    batch_start(client, batch);
}

static void on_move(lludp_client *client, const lludp_move_inventory_folder *request,
                    void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->inventory_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->inventory_data_count; i++)
        add(batch, &MOVE,
            (struct inventory_folder){.id = request->inventory_data[i].folder_id,
                                      .parent_id = request->inventory_data[i].parent_id});
    batch_start(client, batch);
}

static void on_purge(lludp_client *client, const lludp_purge_inventory_descendents *request,
                     void *frontend)
{
    struct batch *batch = batch_create(frontend, client, 1);
    if (!batch)
        return;
    add(batch, &PURGE, (struct inventory_folder){.id = request->folder_id});
    batch_start(client, batch);
}

static void on_remove(lludp_client *client, const lludp_remove_inventory_folder *request,
                      void *frontend)
{
    struct batch *batch = batch_create(frontend, client, request->folder_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->folder_data_count; i++)
        add(batch, &REMOVAL, (struct inventory_folder){.id = request->folder_data[i].folder_id});
    batch_start(client, batch);
}

static void on_remove_objects(lludp_client *client, const lludp_remove_inventory_objects *request,
                              void *frontend)
{
    struct batch *batch =
        batch_create(frontend, client, request->folder_data_count + request->item_data_count);
    if (!batch)
        return;
    for (size_t i = 0; i < request->folder_data_count; i++)
        add(batch, &REMOVAL, (struct inventory_folder){.id = request->folder_data[i].folder_id});
    for (size_t i = 0; i < request->item_data_count; i++)
        batch_add_item_removal(batch, request->item_data[i].item_id);
    batch_start(client, batch);
}

void inventory_folder_edits_subscribe(struct frontend *frontend)
{
    lludp_on_create_inventory_folder(frontend->lludp, on_create, frontend);
    lludp_on_update_inventory_folder(frontend->lludp, on_update, frontend);
    lludp_on_move_inventory_folder(frontend->lludp, on_move, frontend);
    lludp_on_purge_inventory_descendents(frontend->lludp, on_purge, frontend);
    lludp_on_remove_inventory_folder(frontend->lludp, on_remove, frontend);
    lludp_on_remove_inventory_objects(frontend->lludp, on_remove_objects, frontend);
}
