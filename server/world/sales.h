/* The terms on which objects, parcels and passes are sold. Each refusal is an ERROR_REFUSED for the
 * user. */
#pragma once

#include "base/actor.h"
#include "world/world.h"

/* The protocol's numbers. */
enum sale_type { SALE_NONE, SALE_OF_ORIGINAL, SALE_OF_COPY, SALE_OF_CONTENTS };

/* As a viewer sent it. */
struct offer {
    uint8_t type;
    int32_t price;
};

/* Whether the object's owner could sell it so. */
bool sales_check_offer(const struct object *object, struct offer offer, struct error *error);

/* Whether it is for sale to the actor on just these terms. */
bool sales_allow_object(const struct object *object, const struct actor *buyer, struct offer seen,
                        struct error *error);

/* Whether an item in the root goes with SALE_OF_CONTENTS. Viewers list the same ones. */
bool sales_include_item(const struct prim_item *item);

/* What a buyer takes a parcel's terms to be. */
struct land_bid {
    bool is_for_group;
    lludp_uuid group_id;
    int32_t price, area_m2;
};

bool sales_allow_parcel(const struct parcel *parcel, const struct actor *buyer,
                        const struct land_bid *bid, struct error *error);

/* Whether the object goes with the parcel. */
bool sales_include_object(const struct parcel *parcel, const struct object *object);

bool sales_allow_pass(const struct world *world, const struct parcel *parcel,
                      const struct actor *buyer, struct error *error);
