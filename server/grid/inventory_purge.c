/* Deleting folders, a bounded number of rows at a time and deepest first, so that the inventory is
 * a whole tree after every commit. */
#include "grid/inventory.h"

#include "grid/inventory_change.h"

struct purge {
    lludp_uuid owner_id, top_id;
    bool removes_top;
    int64_t rows_left;
    bool is_done;
};

/* Leaves `*id` at a folder that has no subfolders. */
static bool descend(struct db *db, lludp_uuid owner_id, lludp_uuid *id, struct error *error)
{
    for (bool has_child = true; has_child;) {
        struct db_rows *rows = db_query(
            db, "SELECT id FROM inventory_folders WHERE owner_id = $1 AND parent_id = $2 LIMIT 1",
            DB_ARGUMENTS(db_uuid(owner_id), db_uuid(*id)), error);
        has_child = db_next(rows);
        if (has_child)
            *id = db_column_uuid(rows, 0);
        if (!db_finish(rows, error))
            return false;
    }
    return true;
}

static bool delete_items(struct db *db, struct purge *purge, lludp_uuid folder_id,
                         struct error *error)
{
    if (!db_run(db,
                "DELETE FROM inventory_items WHERE owner_id = $1 AND id IN (SELECT id FROM"
                " inventory_items WHERE owner_id = $1 AND folder_id = $2 LIMIT $3)",
                DB_ARGUMENTS(db_uuid(purge->owner_id), db_uuid(folder_id),
                             db_integer(purge->rows_left)),
                error))
        return false;
    const int64_t count = db_changed_rows(db);
    purge->rows_left -= count;
    return count == 0 || inventory_add_to_item_count(db, purge->owner_id, -count, error);
}

/* Leaves `*id` at the parent. */
static bool delete_empty_folder(struct db *db, struct purge *purge, lludp_uuid *id,
                                struct error *error)
{
    struct db_rows *rows = db_query(
        db, "DELETE FROM inventory_folders WHERE owner_id = $1 AND id = $2 RETURNING parent_id",
        DB_ARGUMENTS(db_uuid(purge->owner_id), db_uuid(*id)), error);
    while (db_next(rows))
        *id = db_column_uuid(rows, 0);
    purge->rows_left--;
    return db_finish(rows, error);
}

/* The folders that are left half emptied lie on the way from `id` up to the top. A viewer has
 * counted one change for the whole purge, so theirs must be more. */
static bool note_unfinished(struct db *db, const struct purge *purge, lludp_uuid id,
                            struct error *error)
{
    for (;;) {
        struct kept_folder kept;
        if (!inventory_get_folder(db, purge->owner_id, id, &kept, error) ||
            !inventory_raise_version(db, purge->owner_id, id, 2, error))
            return false;
        if (lludp_uuid_equal(id, purge->top_id))
            return true;
        id = kept.folder.parent_id;
    }
}

static bool note_finished(struct db *db, struct purge *purge, struct error *error)
{
    lludp_uuid id = purge->top_id;
    if (!purge->removes_top && purge->rows_left == INVENTORY_PURGE_ROWS)
        return true;
    return (!purge->removes_top || delete_empty_folder(db, purge, &id, error)) &&
           inventory_raise_version(db, purge->owner_id, id, 1, error);
}

static bool purge_some(struct db *db, void *context, struct error *error)
{
    struct purge *purge = context;
    struct kept_folder top;
    if (!inventory_get_folder(db, purge->owner_id, purge->top_id, &top, error))
        return false;
    if (top.folder.type == FOLDER_ROOT ||
        (purge->removes_top && inventory_is_system_type(top.folder.type)))
        return error_set_kind(error, ERROR_REFUSED, "%s is a system folder", top.name);

    lludp_uuid id = purge->top_id;
    for (purge->rows_left = INVENTORY_PURGE_ROWS; purge->rows_left > 0;) {
        if (!descend(db, purge->owner_id, &id, error) || !delete_items(db, purge, id, error))
            return false;
        if (purge->rows_left == 0)
            break;
        purge->is_done = lludp_uuid_equal(id, purge->top_id);
        if (purge->is_done)
            return note_finished(db, purge, error);
        if (!delete_empty_folder(db, purge, &id, error))
            return false;
    }
    return note_unfinished(db, purge, id, error);
}

static bool run(struct db *db, struct purge purge, bool *is_done, struct error *error)
{
    const bool succeeded = inventory_change(db, purge_some, &purge, error);
    *is_done = purge.is_done;
    return succeeded;
}

bool inventory_purge_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_done,
                            struct error *error)
{
    return run(db, (struct purge){.owner_id = owner_id, .top_id = id}, is_done, error);
}

bool inventory_remove_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_done,
                             struct error *error)
{
    return run(db, (struct purge){.owner_id = owner_id, .top_id = id, .removes_top = true}, is_done,
               error);
}
