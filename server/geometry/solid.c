/* A solid's triangles are sorted into a binary tree of bounds, so that a query tests few. */
#include "geometry/solid.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    LEAF_TRIANGLES = 6,
    /* Each child gets at least this part of its parent's triangles, which bounds the depth. */
    SMALLEST_SHARE = 8,
    MAX_DEPTH = 128,
};

/* Vertices are rounded to this, so that those that should coincide do. */
static const float STEPS_PER_UNIT = 1 << 20;

struct solid_node {
    struct bounds bounds;
    uint32_t first; /* of a leaf, its first triangle; else the first of its two children */
    uint32_t count; /* of a leaf's triangles; else 0 */
};

void draft_add_vertex(struct draft *draft, vec3s vertex)
{
    vec3s *vertices = draft->vertex_count < SOLID_MAX_VERTICES
                          ? array_extend(draft->vertices, draft->vertex_count, sizeof *vertices)
                          : NULL;
    if (!vertices) {
        draft->failed = true;
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        vertex.raw[axis] = rintf(vertex.raw[axis] * STEPS_PER_UNIT) / STEPS_PER_UNIT;
    draft->vertices = vertices;
    vertices[draft->vertex_count++] = vertex;
}

void draft_add_triangle(struct draft *draft, uint32_t a, uint32_t b, uint32_t c)
{
    if (a >= draft->vertex_count || b >= draft->vertex_count || c >= draft->vertex_count) {
        draft->failed = true;
        return;
    }
    const vec3s *at = draft->vertices;
    if (glms_vec3_eqv(at[a], at[b]) || glms_vec3_eqv(at[b], at[c]) || glms_vec3_eqv(at[c], at[a]))
        return;
    uint32_t(*triangles)[3] =
        draft->triangle_count < SOLID_MAX_TRIANGLES
            ? array_extend(draft->triangles, draft->triangle_count, sizeof *triangles)
            : NULL;
    if (!triangles) {
        draft->failed = true;
        return;
    }
    draft->triangles = triangles;
    memcpy(triangles[draft->triangle_count++], (uint32_t[]){a, b, c}, sizeof *triangles);
}

void draft_add_quad(struct draft *draft, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    draft_add_triangle(draft, a, b, c);
    draft_add_triangle(draft, a, c, d);
}

static void swap(uint32_t *a, uint32_t *b)
{
    const uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

void draft_mirror(struct draft *draft)
{
    for (uint32_t i = 0; i < draft->vertex_count; i++)
        draft->vertices[i].x *= -1;
    for (uint32_t i = 0; i < draft->triangle_count; i++)
        swap(&draft->triangles[i][1], &draft->triangles[i][2]);
}

void draft_free(struct draft *draft)
{
    free(draft->vertices);
    free(draft->triangles);
    *draft = (struct draft){0};
}

static vec3s corner_sum(const struct solid *solid, uint32_t triangle)
{
    const uint32_t *corners = solid->triangles[triangle];
    return glms_vec3_add(glms_vec3_add(solid->vertices[corners[0]], solid->vertices[corners[1]]),
                         solid->vertices[corners[2]]);
}

/* Splits at the mean of the triangles' middles, along the axis on which those spread most. Returns
 * how many come first. */
static uint32_t partition(struct solid *solid, uint32_t first, uint32_t count)
{
    struct bounds spread = bounds_empty();
    vec3s total = glms_vec3_zero();
    for (uint32_t i = first; i < first + count; i++) {
        const vec3s sum = corner_sum(solid, i);
        spread = bounds_with(spread, sum);
        total = glms_vec3_add(total, sum);
    }
    const vec3s size = glms_vec3_sub(spread.max, spread.min);
    int axis = size.y > size.x ? 1 : 0;
    axis = size.z > size.raw[axis] ? 2 : axis;

    const float mean = total.raw[axis] / (float)count;
    uint32_t below = 0;
    for (uint32_t i = first; i < first + count; i++) {
        if (corner_sum(solid, i).raw[axis] >= mean)
            continue;
        for (int corner = 0; corner < 3; corner++)
            swap(&solid->triangles[i][corner], &solid->triangles[first + below][corner]);
        below++;
    }
    const uint32_t least = count / SMALLEST_SHARE + 1;
    if (below < least)
        return least;
    return below > count - least ? count - least : below;
}

static struct bounds node_bounds(const struct solid *solid, const struct solid_node *node)
{
    if (node->count == 0)
        return bounds_join(solid->nodes[node->first].bounds, solid->nodes[node->first + 1].bounds);
    struct bounds bounds = bounds_empty();
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        for (int corner = 0; corner < 3; corner++)
            bounds = bounds_with(bounds, solid->vertices[solid->triangles[i][corner]]);
    }
    return bounds;
}

static void grow_tree(struct solid *solid)
{
    struct solid_node *nodes = solid->nodes;
    nodes[solid->node_count++] = (struct solid_node){.count = solid->triangle_count};
    for (uint32_t i = 0; i < solid->node_count; i++) {
        const uint32_t first = nodes[i].first, count = nodes[i].count;
        if (count <= LEAF_TRIANGLES)
            continue;
        const uint32_t below = partition(solid, first, count);
        nodes[i] = (struct solid_node){.first = solid->node_count};
        nodes[solid->node_count++] = (struct solid_node){.first = first, .count = below};
        nodes[solid->node_count++] =
            (struct solid_node){.first = first + below, .count = count - below};
    }
    for (uint32_t i = solid->node_count; i-- > 0;)
        nodes[i].bounds = node_bounds(solid, &nodes[i]);
    solid->bounds = nodes[0].bounds;
}

static float enclosed_volume(const struct solid *solid)
{
    double sum = 0;
    for (uint32_t i = 0; i < solid->triangle_count; i++) {
        const uint32_t *corners = solid->triangles[i];
        const vec3s *at = solid->vertices;
        sum +=
            (double)glms_vec3_dot(at[corners[0]], glms_vec3_cross(at[corners[1]], at[corners[2]]));
    }
    return (float)fabs(sum / 6);
}

static void *trimmed(void *array, size_t size)
{
    void *smaller = size > 0 ? realloc(array, size) : NULL;
    return smaller ? smaller : array;
}

struct solid *draft_finish(struct draft *draft)
{
    const bool is_usable = !draft->failed && draft->triangle_count > 0;
    struct solid *solid = is_usable ? malloc(sizeof *solid) : NULL;
    struct solid_node *nodes = solid ? malloc(sizeof *nodes * 2 * draft->triangle_count) : NULL;
    if (!nodes) {
        free(solid);
        draft_free(draft);
        return NULL;
    }
    *solid = (struct solid){
        .vertices = trimmed(draft->vertices, draft->vertex_count * sizeof *draft->vertices),
        .triangles = trimmed(draft->triangles, draft->triangle_count * sizeof *draft->triangles),
        .vertex_count = draft->vertex_count,
        .triangle_count = draft->triangle_count,
        .nodes = nodes,
    };
    *draft = (struct draft){0};
    grow_tree(solid);
    solid->nodes = trimmed(nodes, solid->node_count * sizeof *nodes);
    solid->volume = enclosed_volume(solid);
    return solid;
}

void solid_destroy(struct solid *solid)
{
    if (!solid)
        return;
    free(solid->vertices);
    free(solid->triangles);
    free(solid->nodes);
    free(solid);
}

size_t solid_size_bytes(const struct solid *solid)
{
    return sizeof *solid + solid->vertex_count * sizeof *solid->vertices +
           solid->triangle_count * sizeof *solid->triangles +
           solid->node_count * sizeof *solid->nodes;
}

float probe_entry(const struct probe *probe, const struct bounds *bounds)
{
    float entry = 0, exit = probe->reach;
    for (int axis = 0; axis < 3; axis++) {
        const float start = probe->centre.raw[axis], speed = probe->motion.raw[axis];
        const float low = bounds->min.raw[axis] - probe->half_size.raw[axis] - start;
        const float high = bounds->max.raw[axis] + probe->half_size.raw[axis] - start;
        if (speed != 0) {
            entry = glm_max(entry, (speed > 0 ? low : high) / speed);
            exit = glm_min(exit, (speed > 0 ? high : low) / speed);
        } else if (low > 0 || high < 0) {
            return INFINITY;
        }
    }
    return entry <= exit ? entry : INFINITY;
}

void solid_visit(const struct solid *solid, const struct probe *probe, solid_visitor *visit,
                 void *context)
{
    uint32_t waiting[MAX_DEPTH];
    size_t count = 0;
    waiting[count++] = 0;
    while (count > 0) {
        const struct solid_node *node = &solid->nodes[waiting[--count]];
        if (probe_entry(probe, &node->bounds) > probe->reach)
            continue;
        if (node->count == 0) {
            waiting[count++] = node->first;
            waiting[count++] = node->first + 1;
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            if (!visit(solid->triangles[i], context))
                return;
        }
    }
}
