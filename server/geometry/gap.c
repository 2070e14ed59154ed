/* Closest points. */
#include "geometry/gap.h"

/* Below this a difference has no usable direction. */
static const float TOUCHING_M = 1e-5F;

static vec3s along(struct segment segment, float part)
{
    return glms_vec3_muladds(glms_vec3_sub(segment.to, segment.from), part, segment.from);
}

vec3s segment_nearest(struct segment segment, vec3s point)
{
    const vec3s way = glms_vec3_sub(segment.to, segment.from);
    const float length2 = glms_vec3_norm2(way);
    const float ahead = glms_vec3_dot(glms_vec3_sub(point, segment.from), way);
    if (ahead <= 0 || ahead >= length2)
        return ahead <= 0 ? segment.from : segment.to;
    return along(segment, ahead / length2);
}

static struct gap between(vec3s point, vec3s on_segment, vec3s normal_if_touching)
{
    const vec3s way = glms_vec3_sub(on_segment, point);
    const float width = glms_vec3_norm(way);
    return (struct gap){point, width > TOUCHING_M ? glms_vec3_divs(way, width) : normal_if_touching,
                        width};
}

static vec3s clamp_to_box(vec3s half_size, vec3s point)
{
    return glms_vec3_maxv(glms_vec3_negate(half_size), glms_vec3_minv(half_size, point));
}

/* How the squared distance from the box changes along the segment, halved. */
static float box_slope(vec3s half_size, struct segment segment, float part)
{
    const vec3s point = along(segment, part);
    return glms_vec3_dot(glms_vec3_sub(point, clamp_to_box(half_size, point)),
                         glms_vec3_sub(segment.to, segment.from));
}

/* The slope never falls, and is linear between the places where a face's plane is crossed. */
static float part_nearest_to_box(vec3s half_size, struct segment segment)
{
    float low = 0, low_slope = box_slope(half_size, segment, 0);
    float high = 1, high_slope = box_slope(half_size, segment, 1);
    if (low_slope >= 0 || high_slope <= 0)
        return low_slope >= 0 ? 0 : 1;
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float plane = face % 2 ? half_size.raw[axis] : -half_size.raw[axis];
        const float run = segment.to.raw[axis] - segment.from.raw[axis];
        const float part = run != 0 ? (plane - segment.from.raw[axis]) / run : 0;
        if (part <= low || part >= high)
            continue;
        const float slope = box_slope(half_size, segment, part);
        *(slope < 0 ? &low : &high) = part;
        *(slope < 0 ? &low_slope : &high_slope) = slope;
    }
    return glm_lerp(low, high, low_slope / (low_slope - high_slope));
}

static struct gap way_out_of_box(vec3s half_size, struct segment segment, vec3s inside)
{
    struct gap best = {.width = -INFINITY};
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float side = face % 2 ? 1 : -1;
        const float width = glm_min(side * segment.from.raw[axis], side * segment.to.raw[axis]) -
                            half_size.raw[axis];
        if (width < best.width)
            continue;
        best = (struct gap){.point = inside, .width = width};
        best.point.raw[axis] = side * half_size.raw[axis];
        best.normal.raw[axis] = side;
    }
    return best;
}

struct gap gap_from_box(vec3s half_size, struct segment segment)
{
    const vec3s nearest = along(segment, part_nearest_to_box(half_size, segment));
    const struct gap gap = between(clamp_to_box(half_size, nearest), nearest, glms_vec3_zero());
    return gap.width > TOUCHING_M ? gap : way_out_of_box(half_size, segment, gap.point);
}

struct gap gap_from_sphere(float radius, struct segment segment)
{
    const vec3s centre = glms_vec3_zero();
    const vec3s sideways = {{1, 0, 0}};
    const struct gap gap = between(centre, segment_nearest(segment, centre), sideways);
    return (struct gap){glms_vec3_scale(gap.normal, radius), gap.normal, gap.width - radius};
}

bool triangle_covers(const struct triangle *triangle, vec3s point, float margin)
{
    for (int i = 0; i < 3; i++) {
        const vec3s edge = glms_vec3_sub(triangle->corners[(i + 1) % 3], triangle->corners[i]);
        const float inward = glms_vec3_dot(glms_vec3_cross(triangle->normal, edge),
                                           glms_vec3_sub(point, triangle->corners[i]));
        if (inward < 0 && inward * inward > margin * margin * glms_vec3_norm2(edge))
            return false;
    }
    return true;
}

static struct gap gap_from_edge(struct segment edge, struct segment segment, vec3s face_normal)
{
    const vec3s way = glms_vec3_sub(segment.to, segment.from);
    const vec3s edge_way = glms_vec3_sub(edge.to, edge.from);
    /* The plane that holds the edge and the lines' common normal cuts the segment's line there. */
    const vec3s plane = glms_vec3_cross(edge_way, glms_vec3_cross(way, edge_way));
    const float run = glms_vec3_dot(plane, way);
    const float part =
        run > 0 ? glm_clamp_zo(glms_vec3_dot(plane, glms_vec3_sub(edge.from, segment.from)) / run)
                : 0;
    const vec3s point = segment_nearest(edge, along(segment, part));
    return between(point, segment_nearest(segment, point), face_normal);
}

struct gap gap_from_triangle(const struct triangle *triangle, struct segment segment)
{
    const vec3s *corners = triangle->corners;
    float low = glms_vec3_dot(glms_vec3_sub(segment.from, corners[0]), triangle->normal);
    float high = glms_vec3_dot(glms_vec3_sub(segment.to, corners[0]), triangle->normal);
    /* Heights are measured on the side where most of the segment is, and it starts low. */
    const float side = low + high < 0 ? -1 : 1;
    const vec3s normal = glms_vec3_scale(triangle->normal, side);
    if (side * low > side * high)
        segment = (struct segment){segment.to, segment.from};
    const float lowest = glm_min(side * low, side * high);
    high = glm_max(side * low, side * high);
    low = lowest;

    const vec3s foot = low < 0 ? along(segment, low / (low - high))
                               : glms_vec3_muladds(normal, -low, segment.from);
    if (triangle_covers(triangle, foot, 0))
        return (struct gap){foot, normal, low};

    struct gap best = {.width = INFINITY};
    const vec3s high_foot = glms_vec3_muladds(normal, -high, segment.to);
    if (triangle_covers(triangle, high_foot, 0))
        best = (struct gap){high_foot, normal, high};
    for (int i = 0; i < 3; i++) {
        const struct segment edge = {corners[i], corners[(i + 1) % 3]};
        const struct gap gap = gap_from_edge(edge, segment, normal);
        if (gap.width < best.width)
            best = gap;
    }
    return best;
}
