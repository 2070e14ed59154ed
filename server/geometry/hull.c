/* Points are added one at a time to a tiny tetrahedron at their middle. They are rounded to
 * integers first: every test is then exact, so no input can tear the surface. */
#include "geometry/hull.h"

#include <stdlib.h>

enum {
    SEED_POINTS = 4,
    MAX_POINTS = HULL_MAX_POINTS + SEED_POINTS,
    MAX_FACES = 2 * MAX_POINTS,
    AXIS_DIRECTIONS = 6,
};

static const float STEPS_PER_UNIT = 1 << 16;
static const float GOLDEN_ANGLE = 2.39996323F;

struct face {
    uint16_t corners[3];
    int64_t normal[3], offset;
};

struct hull {
    int64_t points[MAX_POINTS][3];
    struct face faces[MAX_FACES], seen[MAX_FACES];
    size_t point_count, face_count;
    bool is_seen_edge[MAX_POINTS][MAX_POINTS];
};

static int64_t dot(const int64_t a[3], const int64_t b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void add_face(struct hull *hull, uint16_t a, uint16_t b, uint16_t c)
{
    struct face *face = &hull->faces[hull->face_count++];
    *face = (struct face){.corners = {a, b, c}};
    const int64_t *p = hull->points[a], *q = hull->points[b], *r = hull->points[c];
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        face->normal[axis] = (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
    }
    face->offset = dot(face->normal, p);
}

static uint16_t add_point(struct hull *hull, vec3s point)
{
    for (int axis = 0; axis < 3; axis++)
        hull->points[hull->point_count][axis] = lrintf(point.raw[axis] * STEPS_PER_UNIT);
    return (uint16_t)hull->point_count++;
}

static void seed(struct hull *hull, const vec3s *points, size_t count)
{
    vec3s middle = glms_vec3_zero();
    for (size_t i = 0; i < count; i++)
        middle = glms_vec3_muladds(points[i], 1 / (float)count, middle);
    add_point(hull, middle);
    for (int axis = 0; axis < 3; axis++)
        hull->points[add_point(hull, middle)][axis]++;
    add_face(hull, 0, 2, 1);
    add_face(hull, 0, 1, 3);
    add_face(hull, 0, 3, 2);
    add_face(hull, 1, 2, 3);
}

static void mark_edges(struct hull *hull, size_t seen_count, bool is_seen)
{
    for (size_t i = 0; i < seen_count; i++) {
        const uint16_t *corners = hull->seen[i].corners;
        for (int edge = 0; edge < 3; edge++)
            hull->is_seen_edge[corners[edge]][corners[(edge + 1) % 3]] = is_seen;
    }
}

/* The faces that the point sees give way to a cone from their outline. */
static void extend(struct hull *hull, vec3s point)
{
    const uint16_t apex = add_point(hull, point);
    size_t seen_count = 0;
    for (size_t i = hull->face_count; i-- > 0;) {
        if (dot(hull->faces[i].normal, hull->points[apex]) > hull->faces[i].offset) {
            hull->seen[seen_count++] = hull->faces[i];
            hull->faces[i] = hull->faces[--hull->face_count];
        }
    }
    mark_edges(hull, seen_count, true);
    for (size_t i = 0; i < seen_count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            const uint16_t *corners = hull->seen[i].corners;
            const uint16_t from = corners[edge], to = corners[(edge + 1) % 3];
            if (!hull->is_seen_edge[to][from])
                add_face(hull, from, to, apex);
        }
    }
    mark_edges(hull, seen_count, false);
}

/* The axes, then a spiral that covers the sphere evenly. */
static vec3s direction(int index)
{
    vec3s result = glms_vec3_zero();
    if (index < AXIS_DIRECTIONS) {
        result.raw[index / 2] = index % 2 ? 1 : -1;
        return result;
    }
    const float step = (float)(index - AXIS_DIRECTIONS);
    const float z = 1 - (2 * step + 1) / (HULL_MAX_POINTS - AXIS_DIRECTIONS);
    const float radius = sqrtf(1 - z * z);
    return (vec3s){{radius * cosf(step * GOLDEN_ANGLE), radius * sinf(step * GOLDEN_ANGLE), z}};
}

static vec3s farthest(const vec3s *points, size_t count, vec3s way)
{
    size_t best = 0;
    float best_reach = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const float reach = points[i].x * way.x + points[i].y * way.y + points[i].z * way.z;
        if (reach > best_reach) {
            best = i;
            best_reach = reach;
        }
    }
    return points[best];
}

static void write_out(const struct hull *hull, struct draft *draft)
{
    uint32_t numbers[MAX_POINTS] = {0}; /* in the draft, plus one */
    for (size_t i = 0; i < hull->face_count; i++) {
        const uint16_t *corners = hull->faces[i].corners;
        for (int corner = 0; corner < 3; corner++) {
            if (numbers[corners[corner]])
                continue;
            const int64_t *point = hull->points[corners[corner]];
            const vec3s steps = {{(float)point[0], (float)point[1], (float)point[2]}};
            draft_add_vertex(draft, glms_vec3_divs(steps, STEPS_PER_UNIT));
            numbers[corners[corner]] = draft->vertex_count;
        }
        draft_add_triangle(draft, numbers[corners[0]] - 1, numbers[corners[1]] - 1,
                           numbers[corners[2]] - 1);
    }
}

void hull_add(struct draft *draft, const vec3s *points, size_t count)
{
    vec3s chosen[HULL_MAX_POINTS];
    if (count > HULL_MAX_POINTS) {
        for (int i = 0; i < HULL_MAX_POINTS; i++)
            chosen[i] = farthest(points, count, direction(i));
        points = chosen;
        count = HULL_MAX_POINTS;
    }
    struct hull *hull = calloc(1, sizeof *hull);
    if (!hull) {
        draft->failed = true;
        return;
    }
    seed(hull, points, count);
    for (size_t i = 0; i < count; i++)
        extend(hull, points[i]);
    write_out(hull, draft);
    free(hull);
}

void hull_wrap(struct draft *draft)
{
    if (draft->failed || draft->vertex_count == 0)
        return;
    struct draft wrapped = {0};
    hull_add(&wrapped, draft->vertices, draft->vertex_count);
    draft_free(draft);
    *draft = wrapped;
}
