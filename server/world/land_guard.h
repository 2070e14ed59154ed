/* Keeps a moving body out of the parcels that are closed to its person. */
#pragma once

#include "base/actor.h"
#include "world/body.h"

/* For a body that has just moved from `from` to a closed place: takes back as little of the step as
 * will do, and stops it in that direction, so that it slides along the border. One that sits, falls
 * in from above or came from a closed place stays where it is. */
void land_guard_turn_back(const struct world *world, const struct actor *actor, struct body *body,
                          lludp_vec3 from);
