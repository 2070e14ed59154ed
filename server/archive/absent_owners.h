/* Who owned an imported object or parcel, where that person has no account here. The estate's owner
 * holds it in their stead, and for as long as that lasts an export names them again. An object goes
 * by the id of its root. */
#pragma once

#include "base/buffer.h"
#include "db/db.h"
#include "world/world.h"

/* For each object and parcel that is loaded, with the null id unless its owner is absent. */
void absent_owners_note(struct buffer *notes, lludp_uuid id, lludp_uuid owner_id);

/* It belongs in the transaction that stores the world. */
bool absent_owners_store(struct db *db, lludp_uuid region_id, const struct buffer *notes,
                         bool keeps_earlier, struct error *error);

/* Gives them their things back, in a world that is only to be written out. */
bool absent_owners_restore(struct db *db, lludp_uuid region_id, lludp_uuid estate_owner_id,
                           struct world *world, struct error *error);
