/* The rules of looking across borders: how far a viewer sees, and how its bandwidth is shared. */
#pragma once

#include <lludp/entity.h>

enum {
    SIGHT_MAX_REGIONS = 24, /* besides its own: two rings of standard ones */
    /* A viewer can cross only into a region that it is connected to. */
    SIGHT_MIN_M = 64,
    /* A region stays open until it is this much further off than would open it, for this long. */
    SIGHT_MARGIN_M = 32,
    SIGHT_LINGER_MS = 3000,
};

/* Over the ground, from a point to a square with that south-west corner; 0 from within. */
float sight_distance_to_square_m(lludp_vec3 point, lludp_vec3 corner, float size_m);

/* How far out of sight that square is, from the avatar and the camera; not above 0 if it is seen.
 */
float sight_shortfall_m(const lludp_viewpoint *viewpoint, lludp_vec3 corner, float size_m);

/* Whether a neighbour would order or choose what it sends differently. */
bool sight_has_changed(const lludp_viewpoint *before, const lludp_viewpoint *after);

/* Rates are in bytes a second. */
enum { SIGHT_WISH_LEAST = 2048, SIGHT_WISH_ALL = 1 << 30 };

/* What a child asks for, given what it has lately sent and was allowed. It comes in coarse steps,
 * so that it seldom changes. */
uint32_t sight_wish(uint64_t used_bytes_per_s, uint32_t allowed_bytes_per_s);

/* The most that any one child is granted, so that all together get at most half of the total. What
 * modest children leave goes to the others. */
uint32_t sight_greatest_share(uint32_t total_bytes_per_s, const uint32_t *wishes, size_t count);
