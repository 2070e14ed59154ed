/* Facts about a solid, worked out from its triangles by none of the server's code. */
#pragma once

#include "geometry/solid.h"
#include "support/testing.h"

#define POINT(x, y, z) ((vec3s){{(float)(x), (float)(y), (float)(z)}})

#define assert_near(value, expected, margin)                                                       \
    assert_true(report_unless_near((double)(value), (double)(expected), (double)(margin)))
bool report_unless_near(double value, double expected, double margin);

#define assert_point_near(point, expected, margin)                                                 \
    assert_near(glms_vec3_distance(point, expected), 0, margin)

/* Negative if it is inside out. */
double signed_volume(const struct solid *solid);

/* How many times the surface wraps round the point: 1 inside, and 0 outside. */
int winding_number(const struct solid *solid, vec3s point);

/* Whether each edge, by the places of its ends, is walked as often one way as the other. */
bool is_closed(const struct solid *solid);

vec3s random_point(struct dice *dice, float reach);
