/* People of other worlds whom archives name as creators. A description is as OpenSimulator writes
 * it: the address of the person's home, which may be empty, then ";First Last". */
#pragma once

#include "grid/accounts.h"

enum { CREATOR_DESCRIPTION_SIZE = 256 };

/* The first description of an id stays. One that is too long or holds no name is passed over. */
bool creators_save(struct db *db, lludp_uuid id, const char *description, struct error *error);

/* Someone with a home is called "First.Last @host". ERROR_NOT_FOUND if no archive named them. */
bool creators_find_name(struct db *db, lludp_uuid id, struct account_name *name,
                        struct error *error);

/* Of an account or a creator; empty if the id is neither. */
bool creators_describe(struct db *db, lludp_uuid id, char description[CREATOR_DESCRIPTION_SIZE],
                       struct error *error);
