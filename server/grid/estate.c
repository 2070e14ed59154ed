/* The estates table. */
#include "grid/estate.h"

#include "base/text.h"

bool estate_load(struct db *db, uint32_t id, struct estate *estate, struct error *error)
{
    struct db_rows *rows = db_query(db, "SELECT name, owner_id FROM estates WHERE id = $1",
                                    DB_ARGUMENTS(db_integer(id)), error);
    const bool found = db_next(rows);
    if (found) {
        *estate = (struct estate){.id = id, .owner_id = db_column_uuid(rows, 1)};
        text_copy(estate->name, sizeof estate->name, db_column_text(rows, 0));
    }
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no estate %u", id));
}

bool estate_create_first(struct db *db, struct error *error)
{
    return db_run(db, "INSERT INTO estates (id, name) VALUES ($1, 'My Estate')",
                  DB_ARGUMENTS(db_integer(ESTATE_FIRST_ID)), error);
}

bool estate_claim_unowned(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db, "UPDATE estates SET owner_id = $1 WHERE owner_id IS NULL",
                  DB_ARGUMENTS(db_uuid(account_id)), error);
}
