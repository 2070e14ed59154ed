/* The checks that are too long for the header. */
#include "world/checks.h"

#include <math.h>

/* A rotation this near to unit length is left alone, so that checking twice changes nothing. */
static const double UNIT_TOLERANCE = 1e-6;

/* In double precision, where the square of no float overflows or vanishes. */
bool rotation_normalise(lludp_quat *rotation)
{
    const double x = rotation->x, y = rotation->y, z = rotation->z, w = rotation->w;
    const double length = sqrt(x * x + y * y + z * z + w * w);
    if (!isfinite(length))
        return false;
    if (length == 0)
        *rotation = (lludp_quat){0, 0, 0, 1};
    else if (fabs(length - 1) > UNIT_TOLERANCE)
        *rotation = (lludp_quat){(float)(x / length), (float)(y / length), (float)(z / length),
                                 (float)(w / length)};
    return true;
}
