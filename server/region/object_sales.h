/* Buying an object, a copy of it or its contents. The goods and the payment are one transaction.
 *
 * `begin` and `finish` are for the region's thread, and `write` for the commit queue. Once `begin`
 * has succeeded, `finish` must follow. */
#pragma once

#include "grid/ledger.h"
#include "region/conveyance.h"
#include "region/state.h"
#include "world/sales.h"

struct object_sale {
    const struct region_hold *hold;
    enum sale_type type;
    struct transfer payment;
    char name[LEDGER_DESCRIPTION_SIZE];
    lludp_uuid folder_id;
    struct conveyance original;
    struct object *copy; /* the buyer's, unless the original is sold */
};

/* `prim` is NULL if it was not found. A folder that the buyer lacks means the usual one. */
bool object_sale_begin(struct region *region, struct agent *buyer, const struct prim *prim,
                       struct offer seen, lludp_uuid folder_id, struct object_sale *sale,
                       struct error *error);
bool object_sale_write(struct db *db, const struct object_sale *sale, struct error *error);
void object_sale_finish(struct region *region, struct object_sale *sale, bool is_committed);
