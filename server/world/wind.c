/* A breeze that slowly veers, with gusts that travel across the grid. */
#include "world/wind.h"

#include <math.h>

static const double BREEZE_M_PER_S = 4, GUST_M_PER_S = 2;
static const double VEERING_S = 1800, GUST_PERIOD_S = 70, GUST_LENGTH_M = 190;

lludp_vec3 wind_at(double grid_x_m, double grid_y_m, int64_t unix_s)
{
    const double time_s = (double)unix_s;
    const double heading = 2 * sin(2 * M_PI * time_s / VEERING_S);
    const double along = 2 * M_PI * (grid_x_m / GUST_LENGTH_M - time_s / GUST_PERIOD_S);
    const double across = 2 * M_PI * grid_y_m / GUST_LENGTH_M;
    return (lludp_vec3){
        (float)(BREEZE_M_PER_S * cos(heading) + GUST_M_PER_S * sin(along + sin(across))),
        (float)(BREEZE_M_PER_S * sin(heading) + GUST_M_PER_S * cos(across + cos(along))), 0};
}
