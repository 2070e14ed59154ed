/* Dividing and joining parcels. Each keeps areas and prim counts right, and a refusal changes
 * nothing. A rectangle's sides go to the nearest cell borders; any values will do. */
#pragma once

#include "base/actor.h"
#include "world/land_use.h"

struct division {
    struct parcel *rest, *piece;
};

/* Makes the rectangle, which must be a part of one parcel, a new parcel with the same owner and
 * settings. Neither is for sale afterwards. */
bool land_divide(struct world *world, const struct actor *actor, struct land_rectangle rectangle,
                 struct division *division, struct error *error);

struct union_plan {
    struct parcel *heir;                    /* the largest */
    bool is_absorbed[LAND_MAX_PARCELS + 1]; /* by mark */
};

/* Finds the parcels under the rectangle, which must be several and have one owner. */
bool land_plan_join(const struct world *world, const struct actor *actor,
                    struct land_rectangle rectangle, struct union_plan *plan, struct error *error);

/* Gives the heir the others' cells and traffic, and destroys them. It is not for sale afterwards.
 */
void land_join(struct world *world, const struct union_plan *plan);
