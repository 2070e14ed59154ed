/* The change is made to a draft of the parcel, which is what the transaction stores, and after the
 * commit to the parcel itself. In between the land is not saved: a snapshot would undo the sale. */
#include "region/land_sales.h"

#include <math.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/groups.h"
#include "region/parcels.h"

enum { HOUR_S = 60 * 60 };

static bool is_pass(const struct land_sale *sale)
{
    return sale->payment.kind == TRANSFER_PASS_SALE;
}

/* A batch that is under way may yet fail, and its land would then be missing from `unsaved`. */
static struct parcel *find_parcel(const struct region *region, int32_t local_id,
                                  struct error *error)
{
    struct parcel *parcel = land_find_parcel(&region->world->land, local_id);
    if (!parcel)
        error_set_kind(error, ERROR_REFUSED, "there is no such parcel; select it again");
    else if (region->changes.parcel_being_sold || region->changes.is_saving_land)
        error_set_kind(error, ERROR_BUSY, "the region is busy; try again");
    else if (changes_are_saved(region, error))
        return parcel;
    return NULL;
}

static bool add_pass(const struct land_sale *sale, struct parcel *parcel, struct error *error)
{
    return land_access_list(parcel, PARCEL_ACCESS_ALLOWED, LISTING_ADD, &sale->pass, 1, error);
}

static bool take_snapshots(struct region *region, struct land_sale *sale, struct error *error)
{
    struct parcel *draft = parcel_copy(sale->parcel, error);
    bool is_taken = draft && land_access_copy(draft, sale->parcel, error) &&
                    (!is_pass(sale) || add_pass(sale, draft, error));
    if (is_taken && !is_pass(sale))
        land_terms_set_owner(draft, sale->objects.owner_id, sale->is_for_group);
    is_taken =
        is_taken && ((parcel_snapshot_take_of(&sale->sold, region->world, draft) &&
                      land_snapshot_take(&sale->unsaved, region->world, &region->changes.land)) ||
                     error_no_memory(error));
    parcel_destroy(draft);
    return is_taken;
}

static bool reserve_objects(struct region *region, struct land_sale *sale, struct error *error)
{
    const struct world *world = region->world;
    for (size_t i = 0; i < world->object_count; i++) {
        if (sales_include_object(sale->parcel, world->objects[i]) &&
            !conveyance_add(region, &sale->objects, world->objects[i], error))
            return false;
    }
    return true;
}

static bool reserve(struct region *region, struct land_sale *sale, struct error *error)
{
    sale->hold = &region->hold;
    text_copy(sale->name, sizeof sale->name, sale->parcel->name);
    sale->payment.description = sale->name;
    sale->payment.payee_id = sale->parcel->owner_id;
    region->changes.parcel_being_sold = sale->parcel;
    if ((is_pass(sale) || reserve_objects(region, sale, error)) &&
        take_snapshots(region, sale, error))
        return true;
    land_sale_finish(region, sale, false);
    return false;
}

bool land_sale_begin(struct region *region, const struct agent *buyer, int32_t local_id,
                     const struct land_bid *bid, struct land_sale *sale, struct error *error)
{
    struct parcel *parcel = find_parcel(region, local_id, error);
    if (!parcel || !sales_allow_parcel(parcel, &buyer->actor, bid, error))
        return false;
    /* An owner who buys it for a group has nobody to pay. */
    const bool is_own = lludp_uuid_equal(parcel->owner_id, buyer->actor.id);
    *sale = (struct land_sale){
        .parcel = parcel,
        .payment = {TRANSFER_LAND_SALE, buyer->actor.id, .amount = is_own ? 0 : parcel->sale_price},
        .is_for_group = bid->is_for_group,
        .objects.owner_id = buyer->actor.id,
    };
    if (bid->is_for_group)
        sale->objects.owner_id = sale->objects.group_id = bid->group_id;
    return reserve(region, sale, error);
}

bool land_sale_begin_pass(struct region *region, const struct agent *buyer, int32_t local_id,
                          struct land_sale *sale, struct error *error)
{
    struct parcel *parcel = find_parcel(region, local_id, error);
    if (!parcel || !sales_allow_pass(region->world, parcel, &buyer->actor, error))
        return false;
    const float length_s = ceilf(fminf(parcel->pass_hours, PARCEL_MAX_PASS_HOURS) * HOUR_S);
    *sale = (struct land_sale){
        .parcel = parcel,
        .payment = {TRANSFER_PASS_SALE, buyer->actor.id, .amount = parcel->pass_price},
        .pass = {.agent_id = buyer->actor.id, .expires_unix_s = clock_unix_s() + (int64_t)length_s},
    };
    return reserve(region, sale, error);
}

/* The buyer may have left the group since, and the group may have gone. */
bool land_sale_write(struct db *db, const struct land_sale *sale, struct error *error)
{
    return (!sale->is_for_group ||
            groups_require(db, sale->objects.group_id, sale->payment.payer_id, POWER_DEED_LAND,
                           NULL, error)) &&
           ledger_transfer(db, &sale->payment, error) &&
           land_snapshot_write(db, sale->hold, &sale->unsaved, error) &&
           parcel_snapshot_write(db, sale->hold->region_id, &sale->sold, error) &&
           conveyance_write(db, sale->hold, &sale->objects, error);
}

void land_sale_finish(struct region *region, struct land_sale *sale, bool is_committed)
{
    region->changes.parcel_being_sold = NULL;
    land_snapshot_free(&sale->unsaved);
    parcel_snapshot_free(&sale->sold);
    conveyance_finish(region, &sale->objects, is_committed);
    if (!is_committed)
        return;
    struct error error;
    if (!is_pass(sale))
        parcels_pass(region, sale->parcel, sale->objects.owner_id, sale->is_for_group);
    else if (add_pass(sale, sale->parcel, &error))
        changes_mark_parcel(region, sale->parcel->local_id);
    else
        log_error("a pass that was paid for has been lost: %s", error.text);
}
