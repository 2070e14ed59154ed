/* Objects that one region offers to another, in the database. These functions block.
 *
 * An offered object stays in its region's rows. The row in `object_offers` holds it as it is to be
 * in the target, and is the source's consent. Whoever deletes that row decides: the target, in the
 * transaction that moves the object to its own rows, or the source, which withdraws the offer. So
 * an object is in exactly one region at every moment, and an offer that is left behind is harmless.
 */
#pragma once

#include "grid/regions.h"
#include "world/impetus.h"
#include "world/prim.h"

/* What an object brings along besides its record. */
struct object_passage {
    struct impetus impetus; /* zeros unless it comes under physics */
    bool is_new;            /* it has just been made or rezzed */
    bool has_riders;
    lludp_uuid folder_id;
    uint32_t life_ms; /* that is left to a temporary one */
};

struct object_offer {
    struct object *object; /* in no world, with its root in the target's coordinates */
    struct object_passage passage;
};

/* Inside a transaction. It replaces an earlier offer of the object. */
bool convoy_rows_offer(struct db *db, const struct region_hold *source, lludp_uuid convoy_id,
                       const struct object_offer *offer, struct error *error);

/* Fills at most `limit`, and counts them in `*count`. The caller destroys their objects, even after
 * a failure. */
bool convoy_rows_read(struct db *db, lludp_uuid convoy_id, struct object_offer *offers,
                      size_t limit, size_t *count, struct error *error);

/* Inside a transaction: makes the object the target's, if it is still on offer. `*is_taken` is also
 * true if an earlier try has done so, whose outcome was not learnt. */
bool convoy_rows_take(struct db *db, const struct region_hold *target, lludp_uuid convoy_id,
                      const struct object *object, bool *is_taken, struct error *error);

/* Inside a transaction. Once that has committed, no more of these objects can be taken. */
bool convoy_rows_withdraw(struct db *db, lludp_uuid convoy_id, struct error *error);
/* The same for all of a region's offers, in a transaction of its own. */
bool convoy_rows_withdraw_all(struct db *db, struct region_hold source, struct error *error);

bool convoy_rows_find(struct db *db, lludp_uuid region_id, lludp_uuid object_id, bool *is_there,
                      struct error *error);
