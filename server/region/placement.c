/* The one list of all that is derived from objects' places. */
#include "region/placement.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "region/temporaries.h"
#include "world/space.h"

/* `only` is the one prim that has changed, or NULL. */
static void update(struct region *region, struct object *object, struct prim *only)
{
    if (object->wearer)
        return;
    land_use_update(region->world, object);
    if (only)
        space_update_prim(region->world, only);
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
