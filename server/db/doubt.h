/* Word of a commit whose outcome could not be learned, for whoever relies on knowing it. */
#pragma once

#include <stdatomic.h>

#include "db/db.h"

/* If the present transaction ends in doubt, the flag is set before db_transaction() returns. A
 * transaction has one flag, the last that was named. */
void db_report_doubt_to(struct db *db, atomic_bool *is_in_doubt);

/* As db_transaction(), but it sets no flag. For an outermost transaction that can be taken to have
 * failed when it was saved: it is tried again, or nothing in memory depends on it. */
bool db_repeatable_transaction(struct db *db, db_work *work, void *context, struct error *error);
