/* A query is taken into the shape's frame, though not its scale, and put to each convex piece: the
 * box, the sphere, or a triangle. */
#include "geometry/shape.h"

#include <cglm/struct/mat3.h>

#include "geometry/gap.h"

enum { MAX_ADVANCES = 24 };

static const float TOUCHING_M = 1e-4F;
static const float SAME_PLACE_M = 1e-3F;
/* The cosine below which two normals count as different directions. */
static const float SAME_DIRECTION = 0.99F;
/* Motion leads deeper only if this part of it does, so that rounding cannot stop a slide. */
static const float LEAST_APPROACH = 1e-4F;
/* A triangle that is thinner than this part of its length has no usable normal. */
static const float THINNEST = 1e-6F;

struct query {
    const struct shape *shape;
    void (*test)(struct query *query);
    struct segment axis;
    float radius;
    vec3s motion;
    float motion_m;
    struct probe probe;       /* in the solid's units */
    struct triangle triangle; /* under test */
    struct touch *touches;
    size_t count, capacity;
};

struct bounds bounds_placed(struct bounds local, vec3s position, versors rotation)
{
    const mat3s axes = glms_quat_mat3(rotation);
    const vec3s half = glms_vec3_scale(glms_vec3_sub(local.max, local.min), 0.5F);
    vec3s reach = glms_vec3_zero();
    for (int axis = 0; axis < 3; axis++)
        reach = glms_vec3_muladds(glms_vec3_abs(axes.col[axis]), half.raw[axis], reach);
    const vec3s centre = glms_mat3_mulv(axes, glms_vec3_add(local.min, half));
    return bounds_around(glms_vec3_add(position, centre), reach);
}

struct bounds capsule_bounds(struct capsule capsule)
{
    const struct bounds bottom = {capsule.bottom, capsule.bottom};
    return bounds_widen(bounds_with(bottom, capsule.top), capsule.radius);
}

static struct probe probe_of(const struct shape *shape, struct bounds local, vec3s motion)
{
    const vec3s half = glms_vec3_scale(glms_vec3_sub(local.max, local.min), 0.5F);
    return (struct probe){glms_vec3_div(glms_vec3_add(local.min, half), shape->size),
                          glms_vec3_div(glms_vec3_adds(half, SAME_PLACE_M), shape->size),
                          glms_vec3_div(motion, shape->size), 1};
}

struct listing {
    const struct shape *shape;
    shape_triangle_visitor *visit;
    void *context;
};

static bool list_triangle(const uint32_t corners[3], void *context)
{
    const struct listing *listing = context;
    const struct shape *shape = listing->shape;
    vec3s placed[3];
    for (int i = 0; i < 3; i++) {
        const vec3s sized = glms_vec3_mul(shape->solid->vertices[corners[i]], shape->size);
        placed[i] = glms_vec3_add(shape->position, glms_quat_rotatev(shape->rotation, sized));
    }
    listing->visit(placed, listing->context);
    return true;
}

void shape_visit_triangles(const struct shape *shape, struct bounds near,
                           shape_triangle_visitor *visit, void *context)
{
    const struct bounds relative = {glms_vec3_sub(near.min, shape->position),
                                    glms_vec3_sub(near.max, shape->position)};
    const vec3s zero = glms_vec3_zero();
    const struct probe probe =
        probe_of(shape, bounds_placed(relative, zero, glms_quat_conjugate(shape->rotation)), zero);
    solid_visit(shape->solid, &probe, list_triangle, &(struct listing){shape, visit, context});
}

/* Whether the capsule surely misses a ball. This spares most small triangles the exact test. */
static bool is_out_of_reach(const struct query *query, vec3s centre, float radius)
{
    const float half = query->probe.reach / 2;
    const vec3s point = glms_vec3_muladds(query->motion, -half, centre);
    const float reach = radius + query->radius + half * query->motion_m + SAME_PLACE_M;
    return glms_vec3_distance2(point, segment_nearest(query->axis, point)) > reach * reach;
}

static bool test_triangle(const uint32_t corners[3], void *context)
{
    struct query *query = context;
    const struct shape *shape = query->shape;
    if (shape->effort_left) {
        if (*shape->effort_left == 0)
            return false;
        --*shape->effort_left;
    }
    vec3s *at = query->triangle.corners;
    for (int i = 0; i < 3; i++)
        at[i] = glms_vec3_mul(shape->solid->vertices[corners[i]], shape->size);
    const vec3s first = glms_vec3_sub(at[1], at[0]), second = glms_vec3_sub(at[2], at[0]);
    const float length2 = glm_max(glms_vec3_norm2(first), glms_vec3_norm2(second));
    if (is_out_of_reach(query, at[0], sqrtf(length2)))
        return true;
    const vec3s across = glms_vec3_cross(first, second);
    const float area = glms_vec3_norm(across);
    if (area > THINNEST * length2) {
        query->triangle.normal = glms_vec3_divs(across, area);
        query->test(query);
    }
    return true;
}

static size_t run(struct query *query, struct capsule capsule, vec3s motion)
{
    const struct shape *shape = query->shape;
    const mat3s out = glms_quat_mat3(shape->rotation), in = glms_mat3_transpose(out);
    capsule.bottom = glms_mat3_mulv(in, glms_vec3_sub(capsule.bottom, shape->position));
    capsule.top = glms_mat3_mulv(in, glms_vec3_sub(capsule.top, shape->position));
    query->axis = (struct segment){capsule.bottom, capsule.top};
    query->radius = capsule.radius;
    query->motion = glms_mat3_mulv(in, motion);
    query->motion_m = glms_vec3_norm(motion);
    query->probe = probe_of(shape, capsule_bounds(capsule), query->motion);
    if (shape->kind == SHAPE_TRIANGLES)
        solid_visit(shape->solid, &query->probe, test_triangle, query);
    else
        query->test(query);

    for (size_t i = 0; i < query->count; i++) {
        struct touch *touch = &query->touches[i];
        touch->point = glms_vec3_add(shape->position, glms_mat3_mulv(out, touch->point));
        touch->normal = glms_mat3_mulv(out, touch->normal);
        touch->face_normal = glms_mat3_mulv(out, touch->face_normal);
    }
    return query->count;
}

static struct gap gap_after(const struct query *query, float fraction)
{
    const struct segment axis = {glms_vec3_muladds(query->motion, fraction, query->axis.from),
                                 glms_vec3_muladds(query->motion, fraction, query->axis.to)};
    const struct shape *shape = query->shape;
    if (shape->kind == SHAPE_BOX)
        return gap_from_box(glms_vec3_scale(shape->size, 0.5F), axis);
    if (shape->kind == SHAPE_SPHERE)
        return gap_from_sphere(shape->size.x / 2, axis);
    return gap_from_triangle(&query->triangle, axis);
}

/* Of the faces that meet where `normal` leaves the piece, the one that looks most to `wanted`. */
static vec3s face_at(const struct query *query, vec3s normal, vec3s wanted)
{
    if (query->shape->kind == SHAPE_SPHERE)
        return normal;
    if (query->shape->kind == SHAPE_TRIANGLES) {
        const vec3s face = query->triangle.normal;
        return glms_vec3_dot(face, normal) < 0 ? glms_vec3_negate(face) : face;
    }
    vec3s face = normal;
    float best = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float side = glm_signf(normal.raw[axis]);
        if (fabsf(normal.raw[axis]) > LEAST_APPROACH && side * wanted.raw[axis] > best) {
            best = side * wanted.raw[axis];
            face = glms_vec3_zero();
            face.raw[axis] = side;
        }
    }
    return face;
}

/* Whether ending the first overlap also ends the other, as with a flat floor and the edges between
 * its triangles. */
static bool covers(const struct touch *touch, const struct touch *other)
{
    const float height = glms_vec3_dot(glms_vec3_sub(other->point, touch->point), touch->normal);
    const float likeness = glms_vec3_dot(touch->normal, other->normal);
    return touch->depth >= other->depth &&
           (likeness > SAME_DIRECTION || (likeness > 0 && height < SAME_PLACE_M));
}

static void test_overlap(struct query *query)
{
    const struct gap gap = gap_after(query, 0);
    if (gap.width >= query->radius)
        return;
    const struct touch touch = {gap.point, gap.normal, face_at(query, gap.normal, gap.normal),
                                .depth = query->radius - gap.width};
    struct touch *touches = query->touches;
    for (size_t i = query->count; i-- > 0;) {
        if (covers(&touches[i], &touch))
            return;
        if (covers(&touch, &touches[i]))
            touches[i] = touches[--query->count];
    }
    if (query->count < query->capacity) {
        touches[query->count++] = touch;
        return;
    }
    struct touch *shallowest = touches;
    for (size_t i = 1; i < query->count; i++)
        shallowest = touches[i].depth < shallowest->depth ? &touches[i] : shallowest;
    if (touch.depth > shallowest->depth)
        *shallowest = touch;
}

size_t shape_overlap(const struct shape *shape, struct capsule capsule, struct touch *touches,
                     size_t capacity)
{
    struct query query = {shape, test_overlap, .touches = touches, .capacity = capacity};
    return capacity > 0 ? run(&query, capsule, glms_vec3_zero()) : 0;
}

bool touch_precedes(const struct touch *touch, const struct touch *other, vec3s motion)
{
    const float lead_m = (other->fraction - touch->fraction) * glms_vec3_norm(motion);
    const float squarer =
        glms_vec3_dot(glms_vec3_sub(other->face_normal, touch->face_normal), motion);
    const bool is_same_place = glms_vec3_dot(touch->normal, other->normal) > SAME_DIRECTION;
    return fabsf(lead_m) < SAME_PLACE_M && is_same_place && squarer != 0 ? squarer > 0 : lead_m > 0;
}

static void offer(struct query *query, const struct touch *touch)
{
    if (query->count > 0 && !touch_precedes(touch, query->touches, query->motion))
        return;
    query->touches[0] = *touch;
    query->count = 1;
    query->probe.reach = glm_min(1, touch->fraction + SAME_PLACE_M / query->motion_m);
}

/* The piece lies behind the plane across the gap, so the capsule can safely go as far as that. */
static void test_sweep(struct query *query)
{
    const float least_approach = LEAST_APPROACH * query->motion_m;
    float fraction = 0;
    for (int advances = 0; fraction <= query->probe.reach; advances++) {
        const struct gap gap = gap_after(query, fraction);
        const float approach = -glms_vec3_dot(query->motion, gap.normal);
        if (approach <= least_approach)
            return;
        if (gap.width - query->radius <= TOUCHING_M || advances == MAX_ADVANCES) {
            const vec3s face = face_at(query, gap.normal, glms_vec3_negate(query->motion));
            offer(query, &(struct touch){gap.point, gap.normal, face, .fraction = fraction});
            return;
        }
        fraction += (gap.width - query->radius) / approach;
    }
}

bool shape_sweep(const struct shape *shape, struct capsule capsule, vec3s motion,
                 struct touch *touch)
{
    struct query query = {shape, test_sweep, .touches = touch};
    return run(&query, capsule, motion) > 0;
}

static void offer_ray_hit(struct query *query, float fraction, vec3s normal)
{
    const vec3s point = glms_vec3_muladds(query->motion, fraction, query->axis.from);
    offer(query, &(struct touch){point, normal, normal, .fraction = fraction});
}

static void test_ray_on_box(struct query *query)
{
    const vec3s half = glms_vec3_scale(query->shape->size, 0.5F), from = query->axis.from;
    const struct bounds box = bounds_around(glms_vec3_zero(), half);
    const float entry =
        probe_entry(&(struct probe){.centre = from, .motion = query->motion, .reach = 1}, &box);
    if (entry == 0 || entry > 1)
        return;
    /* It enters by the face whose plane it crosses last. */
    vec3s normal = glms_vec3_zero();
    float latest = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float speed = query->motion.raw[axis], side = -glm_signf(speed);
        const float crossing =
            speed != 0 ? (side * half.raw[axis] - from.raw[axis]) / speed : latest;
        if (crossing > latest) {
            latest = crossing;
            normal = glms_vec3_zero();
            normal.raw[axis] = side;
        }
    }
    offer_ray_hit(query, entry, normal);
}

static void test_ray_on_sphere(struct query *query)
{
    const vec3s from = query->axis.from, motion = query->motion;
    const float radius = query->shape->size.x / 2, length2 = glms_vec3_norm2(motion);
    if (length2 == 0)
        return;
    const float nearest = -glms_vec3_dot(from, motion) / length2;
    const float inside2 =
        radius * radius - glms_vec3_norm2(glms_vec3_muladds(motion, nearest, from));
    const float entry = inside2 >= 0 ? nearest - sqrtf(inside2 / length2) : INFINITY;
    if (entry >= 0 && entry <= 1)
        offer_ray_hit(query, entry, glms_vec3_normalize(glms_vec3_muladds(motion, entry, from)));
}

static void test_ray_on_triangle(struct query *query)
{
    const struct triangle *triangle = &query->triangle;
    const vec3s from = query->axis.from, normal = triangle->normal;
    const float speed = glms_vec3_dot(query->motion, normal);
    if (speed == 0)
        return;
    const float fraction = glms_vec3_dot(glms_vec3_sub(triangle->corners[0], from), normal) / speed;
    /* The margin keeps a ray from slipping between two triangles. */
    if (fraction >= 0 && fraction <= query->probe.reach &&
        triangle_covers(triangle, glms_vec3_muladds(query->motion, fraction, from), TOUCHING_M))
        offer_ray_hit(query, fraction, speed > 0 ? glms_vec3_negate(normal) : normal);
}

bool shape_cast_ray(const struct shape *shape, vec3s from, vec3s motion, struct touch *touch)
{
    static void (*const TESTS[])(struct query *) = {
        [SHAPE_BOX] = test_ray_on_box,
        [SHAPE_SPHERE] = test_ray_on_sphere,
        [SHAPE_TRIANGLES] = test_ray_on_triangle,
    };
    struct query query = {shape, TESTS[shape->kind], .touches = touch};
    return run(&query, (struct capsule){from, from, 0}, motion) > 0;
}
