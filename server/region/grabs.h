/* Dragging and turning objects by hand. For the region's thread. */
#pragma once

#include "region/state.h"

/* Any values will do. They are for the object's root, and either may be NULL. */
struct grab {
    lludp_uuid prim_id;
    const lludp_vec3 *position;
    const lludp_quat *rotation;
};

/* A physical object is drawn there, and stays in the hand until it is released. Any other is put
 * there at once. A drag that a viewer means as a touch does nothing, and succeeds. */
bool grabs_move(struct region *region, struct agent *agent, struct grab grab, struct error *error);
void grabs_release(struct region *region, const struct agent *agent);
