/* The one row of the table `economy`. */
#include "grid/economy.h"

#include "base/text.h"

struct economy economy_defaults(void)
{
    return (struct economy){.starting_balance = 1000, .symbol = "S$"};
}

bool economy_read(struct db *db, struct economy *economy, struct error *error)
{
    *economy = economy_defaults();
    struct db_rows *rows =
        db_query(db, "SELECT starting_balance, upload_fee, group_fee, symbol FROM economy",
                 DB_NO_ARGUMENTS, error);
    if (db_next(rows)) {
        economy->starting_balance = (uint32_t)db_column_integer(rows, 0);
        economy->upload_fee = (uint32_t)db_column_integer(rows, 1);
        economy->group_fee = (uint32_t)db_column_integer(rows, 2);
        text_copy(economy->symbol, sizeof economy->symbol, db_column_text(rows, 3));
    }
    return db_finish(rows, error);
}

bool economy_store(struct db *db, const struct economy *economy, struct error *error)
{
    return db_run(db,
                  "INSERT INTO economy (id, starting_balance, upload_fee, group_fee, symbol)"
                  " VALUES (1, $1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET"
                  " starting_balance = $1, upload_fee = $2, group_fee = $3, symbol = $4",
                  DB_ARGUMENTS(db_integer(economy->starting_balance),
                               db_integer(economy->upload_fee), db_integer(economy->group_fee),
                               db_text(economy->symbol)),
                  error);
}
