/* What people may do with an object. */
#pragma once

#include "world/land.h"
#include "world/prim.h"

/* PERMISSION_... bits, by the masks of the root prim. */
uint32_t rights_of_owner(const struct object *object);
uint32_t rights_of_everyone(const struct object *object);

/* The masks of an item that holds the object: it cannot be copied or passed on unless all that is
 * in its prims can. */
struct permissions rights_as_item(const struct object *object);

/* The reverse, for an object made from an item: it loses the rights that only the item lacks. */
void rights_take_from_item(struct object *object, struct permissions item);

bool rights_allow_building(const struct parcel *parcel, lludp_uuid agent_id);
