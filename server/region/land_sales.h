/* Buying a parcel or a pass, in the steps of object_sales.h.
 *
 * A region has one such sale under way at a time. ERROR_BUSY from a `begin` means that something on
 * the commit queue must end first. */
#pragma once

#include "grid/ledger.h"
#include "region/conveyance.h"
#include "region/state.h"
#include "world/sales.h"

struct land_sale {
    const struct region_hold *hold;
    struct parcel *parcel;
    struct transfer payment;
    char name[LEDGER_DESCRIPTION_SIZE];
    bool is_for_group;
    struct conveyance objects;    /* its owner is the parcel's new one */
    struct parcel_access pass;    /* if that is what is sold */
    struct land_snapshot unsaved; /* such as the division that made the parcel */
    struct parcel_snapshot sold;
};

bool land_sale_begin(struct region *region, const struct agent *buyer, int32_t local_id,
                     const struct land_bid *bid, struct land_sale *sale, struct error *error);
bool land_sale_begin_pass(struct region *region, const struct agent *buyer, int32_t local_id,
                          struct land_sale *sale, struct error *error);
bool land_sale_write(struct db *db, const struct land_sale *sale, struct error *error);
void land_sale_finish(struct region *region, struct land_sale *sale, bool is_committed);
