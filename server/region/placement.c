/* The one list of all that is derived from objects' places. */
#include "region/placement.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "world/space.h"

void placement_update(struct region *region, struct object *object)
{
    if (object->wearer)
        return;
    land_use_update(region->world, object);
    space_update_object(region->world, object);
    crowd_carry(&region->crowd, object, clock_now_ms());
    avatars_publish(region);
}
