/* The ids that an inventory's owner had in other worlds, as its archives tell. Object assets name
 * their owner by those, and are not rewritten. */
#pragma once

#include "db/db.h"

bool former_ids_add(struct db *db, lludp_uuid owner_id, lludp_uuid former_id, struct error *error);

/* An id that names an account here is never someone else's former one. */
bool former_ids_hold(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_former,
                     struct error *error);
