/* The steps that changes to folders and to items have in common. */
#include "grid/inventory_change.h"

#include "base/text.h"

struct attempt {
    db_work *work;
    void *context;
    bool succeeded;
};

static bool run_attempt(struct db *db, void *context, struct error *error)
{
    struct attempt *attempt = context;
    attempt->succeeded = attempt->work(db, attempt->context, error);
    return attempt->succeeded || error->kind == ERROR_REFUSED || error->kind == ERROR_NOT_FOUND;
}

bool inventory_change(struct db *db, db_work *work, void *context, struct error *error)
{
    struct attempt attempt = {work, context, false};
    return db_transaction(db, run_attempt, &attempt, error) && attempt.succeeded;
}

bool inventory_check_text(const char *what, const char *text, struct error *error)
{
    return (strlen(text) <= INVENTORY_MAX_NAME_BYTES && text_is_printable(text)) ||
           error_set_kind(error, ERROR_REFUSED, "%s must be one line of at most %d bytes", what,
                          INVENTORY_MAX_NAME_BYTES);
}

bool inventory_check_id_is_free(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                                struct error *error)
{
    int64_t is_used;
    return db_query_integer(db,
                            "SELECT 1 FROM inventory_folders WHERE owner_id = $1 AND id = $2"
                            " UNION ALL"
                            " SELECT 1 FROM inventory_items WHERE owner_id = $1 AND id = $2",
                            DB_ARGUMENTS(db_uuid(owner_id), db_uuid(id)), &is_used, error) &&
           (!is_used || error_set_kind(error, ERROR_REFUSED,
                                       "the inventory already has something with that id"));
}

bool inventory_raise_version(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id, int steps,
                             struct error *error)
{
    return db_run(
        db, "UPDATE inventory_folders SET version = version + $3 WHERE owner_id = $1 AND id = $2",
        DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder_id), db_integer(steps)), error);
}

bool inventory_raise_versions(struct db *db, lludp_uuid owner_id, lludp_uuid old_folder_id,
                              lludp_uuid new_folder_id, struct error *error)
{
    return inventory_raise_version(db, owner_id, old_folder_id, 1, error) &&
           (lludp_uuid_equal(old_folder_id, new_folder_id) ||
            inventory_raise_version(db, owner_id, new_folder_id, 1, error));
}

bool inventory_add_to_item_count(struct db *db, lludp_uuid owner_id, int64_t change,
                                 struct error *error)
{
    return db_run(db,
                  "INSERT INTO inventory_sizes (owner_id, item_count) VALUES ($1, $2) ON CONFLICT"
                  " (owner_id) DO UPDATE SET item_count = inventory_sizes.item_count + $2",
                  DB_ARGUMENTS(db_uuid(owner_id), db_integer(change)), error);
}
