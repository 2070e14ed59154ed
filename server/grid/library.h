/* Built-in content as inventory: the library's items, and the outfit of a new account. */
#pragma once

#include "db/db.h"

/* Adds whatever this release has and the library lacks. If that is nothing, it only reads. */
bool library_stock(struct db *db, struct error *error);

/* Gives an account its own copy of the default outfit, linked from Current Outfit. It belongs in
 * the transaction that creates the account. */
bool library_give_outfit(struct db *db, lludp_uuid owner_id, struct error *error);
