/* The ids that an inventory's owner had in other worlds. */
#include "grid/former_ids.h"

bool former_ids_add(struct db *db, lludp_uuid owner_id, lludp_uuid former_id, struct error *error)
{
    return lludp_uuid_is_null(former_id) || lludp_uuid_equal(former_id, owner_id) ||
           db_run(db,
                  "INSERT INTO former_ids (owner_id, id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(former_id)), error);
}

bool former_ids_hold(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_former,
                     struct error *error)
{
    int64_t count = 0;
    const bool is_read =
        db_query_integer(db,
                         "SELECT count(*) FROM former_ids WHERE owner_id = $1 AND id = $2"
                         " AND NOT EXISTS (SELECT 1 FROM accounts WHERE id = $2)",
                         DB_ARGUMENTS(db_uuid(owner_id), db_uuid(id)), &count, error);
    *is_former = count > 0;
    return is_read;
}
