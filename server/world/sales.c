/* An object's masks and contents may change after it is offered, so a purchase checks them again.
 */
#include "world/sales.h"

#include "world/land_rights.h"
#include "world/ownership.h"

enum { COPY_FOR_ANOTHER = PERMISSION_COPY | PERMISSION_TRANSFER };

static bool refuse(struct error *error, const char *cause)
{
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

static bool allows(struct permissions masks, uint32_t rights)
{
    return (masks.base & masks.owner & rights) == rights;
}

bool sales_include_item(const struct prim_item *item)
{
    return allows(item->permissions, COPY_FOR_ANOTHER);
}

bool sales_check_offer(const struct object *object, struct offer offer, struct error *error)
{
    if (offer.type > SALE_OF_CONTENTS)
        return refuse(error, "there is no such kind of sale");
    if (offer.price < 0)
        return refuse(error, "a price cannot be negative");
    if (offer.type == SALE_NONE || offer.type == SALE_OF_CONTENTS)
        return true;
    const struct permissions masks = ownership_item_masks(object);
    if (!allows(masks, PERMISSION_TRANSFER))
        return refuse(error, "it, or something in it, may not be given to another owner");
    if (offer.type == SALE_OF_COPY)
        return allows(masks, PERMISSION_COPY) ||
               refuse(error, "it, or something in it, may not be copied");
    return !object_has_flag(object, LLUDP_OBJECT_TEMPORARY) || refuse(error, "it is temporary");
}

static bool has_contents_to_sell(const struct prim *root)
{
    for (size_t i = 0; i < root->item_count; i++) {
        if (sales_include_item(&root->items[i]))
            return true;
    }
    return false;
}

static bool check_price(int32_t price, int32_t seen, struct error *error)
{
    return price == seen ||
           error_set_kind(error, ERROR_REFUSED, "its price is %d, not %d", (int)price, (int)seen);
}

bool sales_allow_object(const struct object *object, const struct actor *buyer, struct offer seen,
                        struct error *error)
{
    const struct prim *root = object_root(object);
    if (root->sale_type == SALE_NONE || object->wearer || lludp_uuid_is_null(object->owner_id))
        return refuse(error, "it is not for sale");
    if (lludp_uuid_equal(object->owner_id, buyer->id))
        return refuse(error, "it is yours already");
    if (root->sale_type != seen.type)
        return refuse(error, "it is for sale in another way");
    return check_price(root->sale_price, seen.price, error) &&
           sales_check_offer(object, seen, error) &&
           (seen.type != SALE_OF_CONTENTS || has_contents_to_sell(root) ||
            refuse(error, "it holds nothing that may be sold"));
}

/* The one who is named may be a person or a group. */
static bool is_authorised(const struct parcel *parcel, const struct actor *buyer,
                          const struct land_bid *bid)
{
    return lludp_uuid_is_null(parcel->buyer_id) || lludp_uuid_equal(parcel->buyer_id, buyer->id) ||
           (bid->is_for_group && lludp_uuid_equal(parcel->buyer_id, bid->group_id) &&
            actor_has_powers(buyer, bid->group_id, POWER_SELL_LAND));
}

bool sales_allow_parcel(const struct parcel *parcel, const struct actor *buyer,
                        const struct land_bid *bid, struct error *error)
{
    /* As viewers have it, land is given away only to someone who is named. */
    if (!(parcel->flags & PARCEL_FOR_SALE) || lludp_uuid_is_null(parcel->owner_id) ||
        parcel->sale_price < 0 || (parcel->sale_price == 0 && lludp_uuid_is_null(parcel->buyer_id)))
        return refuse(error, "it is not for sale");
    if (bid->is_for_group && !actor_has_powers(buyer, bid->group_id, POWER_DEED_LAND))
        return refuse(error, "you may not buy land for that group");
    if (lludp_uuid_equal(parcel->owner_id, bid->is_for_group ? bid->group_id : buyer->id))
        return refuse(error,
                      bid->is_for_group ? "the group owns it already" : "it is yours already");
    if (!is_authorised(parcel, buyer, bid))
        return refuse(error, "it is for sale to someone else");
    return check_price(parcel->sale_price, bid->price, error) &&
           ((int64_t)parcel->area_m2 == bid->area_m2 || refuse(error, "its borders have changed"));
}

bool sales_include_object(const struct parcel *parcel, const struct object *object)
{
    return parcel->flags & PARCEL_SELL_OBJECTS && object->parcel == parcel &&
           lludp_uuid_equal(object->owner_id, parcel->owner_id) &&
           allows(ownership_item_masks(object), PERMISSION_TRANSFER);
}

bool sales_allow_pass(const struct world *world, const struct parcel *parcel,
                      const struct actor *buyer, struct error *error)
{
    if (!(parcel->flags & PARCEL_USE_PASS_LIST) || !(parcel->pass_hours > 0) ||
        parcel->pass_price < 0 || lludp_uuid_is_null(parcel->owner_id))
        return refuse(error, "none is sold for this parcel");
    const enum land_entry entry = land_entry_to(world, parcel, buyer);
    if (entry == LAND_BANNED)
        return refuse(error, "you are banned from this parcel");
    return entry != LAND_OPEN || refuse(error, "you may enter already");
}
