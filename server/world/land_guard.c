#include "world/land_guard.h"

#include <math.h>

#include "world/land_rights.h"

/* Walking straight at a border leaves a sideways rounding error, which would never rest. */
static const float SLOWEST_SLIDE_M_PER_S = 0.05F;

void land_guard_turn_back(const struct world *world, const struct actor *actor, struct body *body,
                          lludp_vec3 from)
{
    static const struct {
        bool x, y, z;
    } UNDONE[] = {{.x = true}, {.y = true}, {.x = true, .y = true}, {true, true, true}};

    lludp_motion *motion = &body->motion;
    const lludp_vec3 to = motion->position;
    for (size_t i = 0; body->footing != FOOTING_SEAT && i < sizeof UNDONE / sizeof UNDONE[0]; i++) {
        if (UNDONE[i].z && body->footing == FOOTING_AIR)
            return;
        const bool keeps_height = UNDONE[i].z || body->footing == FOOTING_GROUND;
        const lludp_vec3 place = {UNDONE[i].x ? from.x : to.x, UNDONE[i].y ? from.y : to.y,
                                  keeps_height ? from.z : to.z};
        if (land_entry_at(world, place, actor) != LAND_OPEN)
            continue;
        lludp_vec3 *velocity = &motion->velocity;
        motion->position = place;
        *velocity = (lludp_vec3){UNDONE[i].x ? 0 : velocity->x, UNDONE[i].y ? 0 : velocity->y,
                                 keeps_height ? 0 : velocity->z};
        if (hypotf(velocity->x, velocity->y) < SLOWEST_SLIDE_M_PER_S)
            velocity->x = velocity->y = 0;
        return;
    }
}
