/* How a physical object was moving when it met the region's edge, so that it can go on from there,
 * in this region or in the next. */
#pragma once

#include <lludp/types.h>

struct impetus {
    lludp_vec3 velocity; /* of its centre of mass */
    lludp_vec3 spin_rad_per_s;
    int8_t edges[2]; /* along x and y: -1 for the low edge, 1 for the high one, 0 for neither */
    bool is_gripped;
    lludp_vec3 grip_offset; /* from its root to where the hand wants that */
};

static inline bool impetus_meets_edge(const struct impetus *impetus)
{
    return impetus->edges[0] != 0 || impetus->edges[1] != 0;
}
