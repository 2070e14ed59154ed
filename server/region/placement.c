/* The one list of all that is derived from objects' places. */
#include "region/placement.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "region/temporaries.h"
#include "world/space.h"

/* What lay on it or against it may have to move, and so may its own object. */
static void reshape(struct world *world, struct prim *prim)
{
    disturbances_add(&world->disturbances, space_prim_bounds(prim));
    space_update_prim(world, prim);
    disturbances_add(&world->disturbances, space_prim_bounds(prim));
}

/* `only` is the one prim that has changed, or NULL. */
static void update(struct region *region, struct object *object, struct prim *only)
{
    if (object->wearer)
        return;
    land_use_update(region->world, object);
    if (only)
        reshape(region->world, only);
    else
        space_update_object(region->world, object);
    crowd_carry(&region->crowd, object, clock_now_ms());
    avatars_publish(region);
    temporaries_note(region, object);
}

void placement_update(struct region *region, struct object *object)
{
    update(region, object, NULL);
}

void placement_update_prim(struct region *region, struct prim *prim)
{
    update(region, prim->object, prim);
}
