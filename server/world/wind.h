/* The wind, which bends trees and flexible prims and carries particles in viewers. It depends only
 * on the place on the grid and the time, so neighbouring regions agree. */
#pragma once

#include <lludp/types.h>

/* In m/s, with z 0. */
lludp_vec3 wind_at(double grid_x_m, double grid_y_m, int64_t unix_s);
