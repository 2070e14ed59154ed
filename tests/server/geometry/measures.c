/* Facts about a solid. */
#include "server/geometry/measures.h"

#include <string.h>

bool report_unless_near(double value, double expected, double margin)
{
    const bool is_near = fabs(value - expected) <= margin;
    if (!is_near)
        print_error("%.6f is not within %g of %.6f\n", value, margin, expected);
    return is_near;
}

static vec3s corner(const struct solid *solid, uint32_t triangle, int number)
{
    return solid->vertices[solid->triangles[triangle][number % 3]];
}

/* The columns between each triangle and the plane z = 0. */
double signed_volume(const struct solid *solid)
{
    double volume = 0;
    for (uint32_t i = 0; i < solid->triangle_count; i++) {
        const vec3s a = corner(solid, i, 0), b = corner(solid, i, 1), c = corner(solid, i, 2);
        const float shadow = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
        volume += (double)(shadow * (a.z + b.z + c.z) / 3);
    }
    return volume;
}

/* The sum of the triangles' solid angles, by the formula of Van Oosterom and Strackee. */
int winding_number(const struct solid *solid, vec3s point)
{
    double angle = 0;
    for (uint32_t i = 0; i < solid->triangle_count; i++) {
        vec3s to[3];
        for (int j = 0; j < 3; j++)
            to[j] = glms_vec3_normalize(glms_vec3_sub(corner(solid, i, j), point));
        const float below = 1 + glms_vec3_dot(to[0], to[1]) + glms_vec3_dot(to[1], to[2]) +
                            glms_vec3_dot(to[2], to[0]);
        angle += 2 * (double)atan2f(glms_vec3_dot(to[0], glms_vec3_cross(to[1], to[2])), below);
    }
    return (int)lround(angle / (4 * GLM_PI));
}

static uint64_t scramble(uint64_t number)
{
    return dice_roll(&(struct dice){number});
}

static uint64_t hash_of(vec3s point)
{
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = scramble(hash + (uint64_t)llrintf(ldexpf(point.raw[axis], 24)));
    return hash;
}

bool is_closed(const struct solid *solid)
{
    uint64_t balance = 0;
    for (uint32_t i = 0; i < solid->triangle_count; i++) {
        uint64_t ends[3];
        for (int j = 0; j < 3; j++)
            ends[j] = hash_of(corner(solid, i, j));
        for (int j = 0; j < 3; j++) {
            const uint64_t from = ends[j], to = ends[(j + 1) % 3];
            balance += scramble(from * 3 + to) - scramble(to * 3 + from);
        }
    }
    return balance == 0;
}

vec3s random_point(struct dice *dice, float reach)
{
    vec3s point;
    for (int axis = 0; axis < 3; axis++)
        point.raw[axis] = dice_between(dice, -reach, reach);
    return point;
}
