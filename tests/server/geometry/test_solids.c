/* Prims' triangles against school geometry, and capsules and rays against those. */
#include "server/geometry/measures.h"

#include "geometry/hull.h"
#include "geometry/parameters.h"
#include "geometry/sculpt.h"
#include "geometry/shape.h"

enum { CIRCLE = 0, SQUARE = 1, TRIANGLE = 3, HALF_CIRCLE = 5 };
enum { ROUND_HOLE = 0x10, SQUARE_HOLE = 0x20, TRIANGULAR_HOLE = 0x30 };
enum { HALF = 25000, QUARTER = 12500 };

/* These give the size of the profile at the far end, or on the circle, in percent. */
#define PRIM(path, profile, x, y, ...)                                                             \
    {                                                                                              \
        .path_curve = (path), .profile_curve = (profile), .path_scale_x = 200 - (x),               \
        .path_scale_y = 200 - (y), __VA_ARGS__                                                     \
    }
#define STRAIGHT(profile, ...) PRIM(0x10, profile, 100, 100, __VA_ARGS__)
#define RING(profile, ...) PRIM(0x20, profile, 100, 25, __VA_ARGS__)
#define BALL(hole, ...) PRIM(0x20, HALF_CIRCLE | (hole), 100, 100, __VA_ARGS__)
#define PLAIN .path_skew = 0

#define PI GLM_PI
#define TRIANGLE_AREA 0.32476 /* within a circle of diameter 1 */
#define RING_PATH (2 * PI * 0.375)
/* Circles have 24 sides. */
static const double ROUNDING = 0.035;

static struct solid *extrude(lludp_shape shape)
{
    struct solid *solid = recipe_extrude(&(struct recipe){.shape = shape});
    assert_non_null(solid);
    return solid;
}

static const struct known_prim {
    const char *name;
    lludp_shape shape;
    double volume;
    float inside[3], outside[3];
} KNOWN_PRIMS[] = {
    {"box", STRAIGHT(SQUARE, PLAIN), 1, {.49F, -.49F, .49F}, {.51F, 0, 0}},
    {"cylinder", STRAIGHT(CIRCLE, PLAIN), PI / 4, {.34F, .34F, .49F}, {.37F, .37F, 0}},
    {"prism", STRAIGHT(TRIANGLE, PLAIN), TRIANGLE_AREA, {.48F, 0, 0}, {-.26F, 0, 0}},
    {"pyramid", PRIM(0x10, SQUARE, 0, 0, PLAIN), 1. / 3, {.45F, .45F, -.45F}, {.1F, 0, .4F}},
    {"funnel", PRIM(0x10, CIRCLE, 200, 200, PLAIN), PI / 12, {.4F, 0, .45F}, {.1F, 0, -.4F}},
    {"wedge", PRIM(0x10, SQUARE, 0, 100, .path_shear_x = -50), .5, {-.48F, 0, .4F}, {.1F, 0, 0}},
    {"leaning box", STRAIGHT(SQUARE, .path_shear_y = 50), 1, {0, .95F, .48F}, {0, -.1F, .4F}},
    {"slice", STRAIGHT(SQUARE, .path_begin = HALF), .5, {0, 0, .01F}, {0, 0, -.01F}},
    /* A box's cut starts at the corner -x, -y, and a cylinder's at +x. Both go anticlockwise. */
    {"cut box", STRAIGHT(SQUARE, .profile_begin = QUARTER), .75, {-.3F, 0, 0}, {0, -.3F, 0}},
    {"cut cylinder", STRAIGHT(CIRCLE, .profile_end = HALF), PI / 8, {0, .1F, 0}, {0, -.1F, 0}},
    {"frame", STRAIGHT(SQUARE, .profile_hollow = HALF), .75, {.26F, 0, 0}, {.24F, .24F, 0}},
    {"drilled box",
     STRAIGHT(SQUARE | ROUND_HOLE, .profile_hollow = HALF),
     1 - PI / 16,
     {.2F, .2F, 0},
     {.24F, 0, 0}},
    {"box with a triangle",
     STRAIGHT(SQUARE | TRIANGULAR_HOLE, .profile_hollow = HALF),
     1 - TRIANGLE_AREA / 4,
     {.12F, .12F, 0},
     {-.16F, -.16F, 0}},
    {"pipe with a square",
     STRAIGHT(CIRCLE | SQUARE_HOLE, .profile_hollow = HALF),
     PI / 4 - .25,
     {.2F, .2F, 0},
     {.33F, 0, 0}},
    {"hollow prism",
     STRAIGHT(TRIANGLE, .profile_hollow = 2 * QUARTER),
     TRIANGLE_AREA * 15 / 16,
     {.14F, 0, 0},
     {.11F, 0, 0}},
    {"arch",
     STRAIGHT(CIRCLE, .profile_hollow = HALF, .profile_end = HALF),
     PI * 3 / 32,
     {0, .4F, 0},
     {0, .2F, 0}},
    {"turned prism",
     STRAIGHT(TRIANGLE, .path_twist_begin = 50, .path_twist = 50),
     TRIANGLE_AREA,
     {0, .48F, 0},
     {.48F, 0, 0}},
    {"twisted box", STRAIGHT(SQUARE, .path_twist = 50), 1, {.65F, 0, 0}, {.45F, .45F, 0}},
    {"sphere", BALL(0, PLAIN), PI / 6, {.28F, .28F, .28F}, {.3F, .3F, .3F}},
    {"hollow sphere", BALL(0, .profile_hollow = HALF), PI / 6 * 7 / 8, {0, .3F, 0}, {0, .2F, 0}},
    {"dome", BALL(0, .path_end = HALF), PI / 12, {0, 0, .1F}, {0, 0, -.1F}},
    {"dimpled sphere", BALL(0, .profile_begin = HALF), PI / 12, {-.2F, .1F, 0}, {.2F, .1F, 0}},
    /* By the rule of Pappus: the profile's area times the path of its centre. */
    {"torus", RING(CIRCLE, PLAIN), PI / 16 * RING_PATH, {.45F, .375F, 0}, {0, .2F, 0}},
    {"tube", RING(SQUARE, PLAIN), .25 * RING_PATH, {.49F, 0, .48F}, {0, 0, .24F}},
    {"ring",
     RING(TRIANGLE, PLAIN),
     TRIANGLE_AREA / 4 * RING_PATH,
     {-.4F, .375F, 0},
     {.3F, .375F, 0}},
    {"horn",
     RING(SQUARE, .path_taper_y = 100),
     .125 * RING_PATH,
     {0, .47F, .05F},
     {0, .45F, -.05F}},
    {"spiral",
     RING(SQUARE, .path_radius_offset = 50),
     .25 * RING_PATH * .75,
     {0, .1F, -.02F},
     {0, .4F, -.02F}},
    {"skewed tube",
     RING(SQUARE, .path_skew = 50),
     .125 * RING_PATH,
     {-.45F, .375F, .02F},
     {.45F, .375F, .02F}},
    {"coil",
     RING(SQUARE, .path_revolutions = 200, .path_skew = 90),
     4 * .025 * RING_PATH,
     {0, .375F, 0},
     {.11F, .375F, 0}},
};

static void each_kind_of_prim_has_its_volume_its_inside_and_its_outside(void **state)
{
    (void)state;
    for (const struct known_prim *known = KNOWN_PRIMS; known < KNOWN_PRIMS + COUNT_OF(KNOWN_PRIMS);
         known++) {
        struct solid *solid = extrude(known->shape);
        const double volume = signed_volume(solid);
        const float *in = known->inside, *out = known->outside;
        const int inside = winding_number(solid, POINT(in[0], in[1], in[2]));
        const int outside = winding_number(solid, POINT(out[0], out[1], out[2]));
        if (fabs(volume / known->volume - 1) > ROUNDING || inside != 1 || outside != 0)
            fail_msg("%s: volume %f, not %f; windings %d and %d", known->name, volume,
                     known->volume, inside, outside);
        assert_true(is_closed(solid));
        assert_near(solid->volume, volume, 1e-4);
        solid_destroy(solid);
    }
}

/* Any bytes at all, then about half of the numbers put back to a plain prim's. */
static lludp_shape random_shape(struct dice *dice)
{
    lludp_shape shape;
    dice_fill(dice, &shape, sizeof shape);
    if (dice_chance(dice, 0.2))
        return shape;
    const lludp_shape plain = PRIM((uint8_t)(0x10 * (1 + dice_below(dice, 2))),
                                   shape.profile_curve & 0x37, 100, 100, PLAIN);
    for (size_t i = 0; i < sizeof shape; i += 2) {
        if (i == offsetof(lludp_shape, path_curve) || dice_chance(dice, 0.6))
            memcpy((uint8_t *)&shape + i, (const uint8_t *)&plain + i, 2);
    }
    return shape;
}

static void any_parameters_give_a_closed_surface_within_its_reach(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(250); seed++) {
        struct dice dice = {seed};
        const struct recipe recipe = {random_shape(&dice), .is_convex = seed % 16 == 0};
        struct solid *solid = recipe_extrude(&recipe);
        const struct parameters parameters = parameters_of(&recipe.shape);
        if (!solid) {
            assert_true(parameters.scale[0] == 0 || parameters.scale[1] == 0);
            continue;
        }
        const vec3s reach = glms_vec3_adds(parameters_reach(&parameters), 1e-4F);
        const vec3s farthest =
            glms_vec3_maxv(solid->bounds.max, glms_vec3_negate(solid->bounds.min));
        if (!is_closed(solid) || !glms_vec3_eqv(glms_vec3_maxv(reach, farthest), reach))
            fail_msg("seed %u", seed);
        assert_in_range(solid->triangle_count, 1, 20000);
        solid_destroy(solid);
    }
}

static void a_hull_is_closed_and_convex_and_holds_its_points(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(60); seed++) {
        struct dice dice = {seed};
        vec3s points[40];
        const size_t count = 1 + dice_below(&dice, COUNT_OF(points));
        for (size_t i = 0; i < count; i++) {
            points[i] = random_point(&dice, 0.5F);
            /* On a coarse lattice, many lie in one plane or line, or in one place. */
            for (int axis = 0; axis < 3 && seed % 2; axis++)
                points[i].raw[axis] = rintf(points[i].raw[axis] * 2) / 2;
            points[i].z *= seed % 3 ? 1 : 0;
        }
        struct draft draft = {0};
        hull_add(&draft, points, count);
        struct solid *hull = draft_finish(&draft);
        assert_non_null(hull);
        assert_true(is_closed(hull));
        for (uint32_t i = 0; i < hull->triangle_count; i++) {
            const uint32_t *corners = hull->triangles[i];
            const vec3s first = hull->vertices[corners[0]];
            const vec3s across = glms_vec3_cross(glms_vec3_sub(hull->vertices[corners[1]], first),
                                                 glms_vec3_sub(hull->vertices[corners[2]], first));
            for (size_t j = 0; j < count; j++)
                assert_true(glms_vec3_dot(across, glms_vec3_sub(points[j], first)) < 3e-5F);
        }
        solid_destroy(hull);
    }
}

static void the_hull_of_a_frame_is_a_box_and_that_of_a_tube_a_cylinder(void **state)
{
    (void)state;
    struct solid *box = recipe_extrude(
        &(struct recipe){STRAIGHT(SQUARE, .profile_hollow = HALF), .is_convex = true});
    assert_near(signed_volume(box), 1, 1e-4);
    solid_destroy(box);
    struct solid *cylinder = recipe_extrude(
        &(struct recipe){RING(SQUARE | ROUND_HOLE, .profile_hollow = HALF), .is_convex = true});
    assert_near(signed_volume(cylinder), PI / 4, 0.02);
    solid_destroy(cylinder);
}

enum { MAP_SIDE = 64 };

/* `across` and `up` go from 0 to 1, from the picture's bottom left. */
typedef vec3s painter(float across, float up);

static struct solid *sculpt(painter *paint, uint8_t type)
{
    int32_t planes[3][MAP_SIDE * MAP_SIDE];
    for (int i = 0; i < MAP_SIDE * MAP_SIDE; i++) {
        const int row = MAP_SIDE - 1 - i / MAP_SIDE;
        const vec3s point = paint((float)(i % MAP_SIDE) / MAP_SIDE, (float)row / MAP_SIDE);
        for (int axis = 0; axis < 3; axis++)
            planes[axis][i] = (int32_t)lrintf((point.raw[axis] + 0.5F) * 255);
    }
    const struct sculpt_map map = {MAP_SIDE, MAP_SIDE, {planes[0], planes[1], planes[2]}};
    struct solid *solid = sculpt_solid(&map, &(struct recipe){.sculpt_type = type});
    assert_non_null(solid);
    return solid;
}

/* A ball of diameter 0.5 around x = 0.25. */
static vec3s paint_ball(float across, float up)
{
    const float ring = sinf(up * GLM_PIf) / 4, angle = 2 * GLM_PIf * across;
    return POINT(0.25F + ring * cosf(angle), ring * sinf(angle), -cosf(up * GLM_PIf) / 4);
}

static vec3s paint_torus(float across, float up)
{
    const float ring = 0.35F + 0.15F * cosf(2 * GLM_PIf * up), angle = 2 * GLM_PIf * across;
    return POINT(ring * cosf(angle), ring * sinf(angle), 0.15F * sinf(2 * GLM_PIf * up));
}

static vec3s paint_dot(float across, float up)
{
    (void)across, (void)up;
    return POINT(0.1, 0.1, 0.1);
}

static void a_sculpt_is_stitched_mirrored_and_inverted_as_its_type_says(void **state)
{
    (void)state;
    static const struct {
        painter *paint;
        double volume; /* 0 if it is open */
        float x_inside;
        uint8_t type;
    } CASES[] = {
        {paint_ball, PI / 48, 0.25F, SCULPT_SPHERE},
        {paint_ball, PI / 48, -0.25F, SCULPT_SPHERE | SCULPT_MIRRORED},
        {paint_ball, -PI / 48, 0.25F, SCULPT_SPHERE | SCULPT_INVERTED},
        {paint_ball, -PI / 48, -0.25F, SCULPT_SPHERE | SCULPT_MIRRORED | SCULPT_INVERTED},
        {paint_torus, 2 * PI * 0.35 * PI * 0.15 * 0.15, 0.35F, SCULPT_TORUS},
        {paint_torus, 0, 0, SCULPT_CYLINDER},
        {paint_ball, 0, 0, SCULPT_PLANE},
        {paint_dot, PI / 6 * 0.216, 0, SCULPT_SPHERE}, /* the viewer's stand-in */
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct solid *solid = sculpt(CASES[i].paint, CASES[i].type);
        assert_int_equal(is_closed(solid), CASES[i].volume != 0);
        if (CASES[i].volume != 0) {
            assert_near(signed_volume(solid) / CASES[i].volume, 1, ROUNDING);
            assert_true(winding_number(solid, POINT(CASES[i].x_inside, 0, 0)) != 0);
        }
        solid_destroy(solid);
    }
}

static bool seam_stops_a_ray(uint8_t type)
{
    const struct shape shape = {.kind = SHAPE_TRIANGLES,
                                .solid = sculpt(paint_torus, type),
                                .size = POINT(1, 1, 1),
                                .rotation = GLMS_QUAT_IDENTITY_INIT};
    struct touch touch;
    const bool is_hit = shape_cast_ray(&shape, POINT(0.35, -0.015, 1), POINT(0, 0, -2), &touch);
    solid_destroy(shape.solid);
    return is_hit;
}

static void a_cylinder_is_stitched_along_its_side_and_a_plane_is_not(void **state)
{
    (void)state;
    assert_true(seam_stops_a_ray(SCULPT_CYLINDER));
    assert_false(seam_stops_a_ray(SCULPT_PLANE));
}

static struct capsule upright(vec3s centre, float radius)
{
    return (struct capsule){glms_vec3_sub(centre, POINT(0, 0, 0.5)),
                            glms_vec3_add(centre, POINT(0, 0, 0.5)), radius};
}

static void a_doorway_passes_what_is_narrower_than_its_hole(void **state)
{
    (void)state;
    /* Stood on its side, half hollow: the hole is 1 m wide and 3 m high, and runs along y. */
    const struct shape wall = {.kind = SHAPE_TRIANGLES,
                               .solid =
                                   extrude((lludp_shape)STRAIGHT(SQUARE, .profile_hollow = HALF)),
                               .position = POINT(100, 50, 20),
                               .rotation = glms_quat(GLM_PI_2f, 1, 0, 0),
                               .size = POINT(2, 6, 0.2)};
    const vec3s start = POINT(100, 48, 20), through = POINT(0, 4, 0);
    struct touch touches[4];
    assert_false(shape_sweep(&wall, upright(start, 0.49F), through, touches));
    assert_true(shape_sweep(&wall, upright(start, 0.51F), through, touches));
    assert_true(shape_sweep(&wall, upright(POINT(100.75, 48, 20), 0.2F), through, touches));
    assert_near(touches->fraction, (2 - 0.1 - 0.2) / 4, 1e-4);
    assert_point_near(touches->normal, POINT(0, -1, 0), 1e-4);

    assert_int_equal(shape_overlap(&wall, upright(wall.position, 0.49F), touches, 4), 0);
    assert_int_equal(shape_overlap(&wall, upright(wall.position, 0.6F), touches, 4), 2);
    assert_near(touches[0].depth, 0.1, 1e-4);
    assert_near(touches[0].normal.x * touches[1].normal.x, -1, 1e-4);
    solid_destroy(wall.solid);
}

static void the_edge_of_a_stair_reports_its_tread_and_a_floor_does_not_stop_a_slide(void **state)
{
    (void)state;
    struct shape stair = {.solid = extrude((lludp_shape)STRAIGHT(SQUARE, PLAIN)),
                          .rotation = GLMS_QUAT_IDENTITY_INIT,
                          .size = POINT(2, 2, 2)};
    for (int is_analytic = 0; is_analytic < 2; is_analytic++) {
        stair.kind = is_analytic ? SHAPE_BOX : SHAPE_TRIANGLES;
        struct touch touch;
        assert_true(shape_sweep(&stair, upright(POINT(1.4, 0, 3), 0.5F), POINT(0, 0, -2), &touch));
        assert_near(touch.fraction * 2, 3 - 0.5 - 1 - 0.3, 1e-3);
        assert_point_near(touch.point, POINT(1, 0, 1), 1e-3);
        assert_point_near(touch.normal, POINT(0.8, 0, 0.6), 1e-3);
        assert_point_near(touch.face_normal, POINT(0, 0, 1), 1e-4);

        assert_false(
            shape_sweep(&stair, upright(POINT(-0.8, 0.3, 2.001), 0.5F), POINT(3, 0, 0), &touch));
        const struct capsule sunk = upright(POINT(0, 0, 1.9), 0.5F);
        assert_false(shape_sweep(&stair, sunk, POINT(0, 0, 1), &touch));
        assert_true(shape_sweep(&stair, sunk, POINT(0, 0, -1), &touch));
        assert_near(touch.fraction, 0, 0);
    }
    solid_destroy(stair.solid);
}

/* From the middle line of a capsule that has moved so far to a box or a sphere, by trying points.
 */
static float sampled_distance(const struct shape *shape, struct capsule capsule, vec3s motion)
{
    enum { SAMPLES = 200 };
    float least = INFINITY;
    for (int i = 0; i <= SAMPLES; i++) {
        const vec3s point =
            glms_vec3_add(glms_vec3_lerp(capsule.bottom, capsule.top, (float)i / SAMPLES), motion);
        const vec3s local = glms_quat_rotatev(glms_quat_conjugate(shape->rotation),
                                              glms_vec3_sub(point, shape->position));
        const vec3s beyond = glms_vec3_muladds(shape->size, -0.5F, glms_vec3_abs(local));
        least = fminf(least, shape->kind == SHAPE_SPHERE
                                 ? glms_vec3_norm(local) - shape->size.x / 2
                                 : glms_vec3_norm(glms_vec3_maxv(beyond, glms_vec3_zero())));
    }
    return least;
}

static bool check_against_samples(const struct shape *shape, struct capsule capsule, vec3s motion)
{
    const float margin = 0.006F, gap = sampled_distance(shape, capsule, glms_vec3_zero());
    struct touch touch;
    if (gap > margin && gap < capsule.radius - margin) {
        assert_int_equal(shape_overlap(shape, capsule, &touch, 1), 1);
        assert_near(touch.depth, capsule.radius - gap, margin);
        const vec3s push = glms_vec3_scale(touch.normal, touch.depth);
        assert_near(sampled_distance(shape, capsule, push), capsule.radius, margin);
    }
    if (gap < capsule.radius + margin)
        return false;
    assert_int_equal(shape_overlap(shape, capsule, &touch, 1), 0);
    const bool is_hit = capsule.radius > 0 ? shape_sweep(shape, capsule, motion, &touch)
                                           : shape_cast_ray(shape, capsule.top, motion, &touch);
    const vec3s made = glms_vec3_scale(motion, is_hit ? touch.fraction : 1);
    if (is_hit)
        assert_near(sampled_distance(shape, capsule, made), capsule.radius, margin);
    /* A ray is inside a box at distance 0, so it is held against one that is a little smaller. */
    struct shape smaller = *shape;
    smaller.size = glms_vec3_subs(shape->size, 2 * margin);
    for (int i = 1; i <= 8; i++) {
        const vec3s part = glms_vec3_scale(made, (float)i / 8);
        assert_true(sampled_distance(&smaller, capsule, part) > capsule.radius);
    }
    return is_hit;
}

static void overlaps_sweeps_and_rays_agree_with_sampled_distances(void **state)
{
    (void)state;
    struct solid *box = extrude((lludp_shape)STRAIGHT(SQUARE, PLAIN));
    unsigned hits = 0;
    for (unsigned seed = 0; seed < seed_count(450); seed++) {
        struct dice dice = {seed};
        struct shape shape = {.kind = (enum shape_kind)(seed % 3),
                              .solid = box,
                              .position = random_point(&dice, 0.5F)};
        shape.rotation = glms_quatv(seed % 5 ? (float)seed : 0, random_point(&dice, 1));
        shape.size = glms_vec3_adds(random_point(&dice, 1.5F), 1.55F);
        if (shape.kind == SHAPE_SPHERE)
            shape.size = glms_vec3_fill(shape.size.x);
        struct capsule capsule = upright(random_point(&dice, 2.5F), dice_between(&dice, 0.1F, 1));
        if (seed % 4 == 0)
            capsule = (struct capsule){capsule.top, capsule.top, 0};
        hits += check_against_samples(
            &shape, capsule, glms_vec3_muladds(capsule.top, -1.5F, random_point(&dice, 1)));
    }
    assert_true(hits > 100);
    solid_destroy(box);
}

static void a_ray_into_a_fine_solid_never_slips_through_and_tests_few_triangles(void **state)
{
    (void)state;
    struct dice dice = {1};
    uint32_t effort_left;
    const struct shape ball = {.kind = SHAPE_TRIANGLES,
                               .solid = sculpt(paint_ball, SCULPT_SPHERE),
                               .position = POINT(0, 0, 0),
                               .rotation = GLMS_QUAT_IDENTITY_INIT,
                               .size = POINT(20, 20, 20),
                               .effort_left = &effort_left};
    const vec3s centre = POINT(5, 0, 0);
    for (uint32_t i = 0; i < ball.solid->vertex_count; i += 3) {
        const vec3s vertex = glms_vec3_scale(ball.solid->vertices[i], 20);
        const vec3s way = i % 2 ? glms_vec3_sub(vertex, centre) : random_point(&dice, 1);
        struct touch touch;
        effort_left = ball.solid->triangle_count / 10;
        assert_true(shape_cast_ray(&ball, centre, glms_vec3_scale_as(way, 10), &touch));
        assert_near(touch.fraction * 10, 5, 0.12);
    }
    solid_destroy(ball.solid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_prim_has_its_volume_its_inside_and_its_outside),
        cmocka_unit_test(any_parameters_give_a_closed_surface_within_its_reach),
        cmocka_unit_test(a_hull_is_closed_and_convex_and_holds_its_points),
        cmocka_unit_test(the_hull_of_a_frame_is_a_box_and_that_of_a_tube_a_cylinder),
        cmocka_unit_test(a_sculpt_is_stitched_mirrored_and_inverted_as_its_type_says),
        cmocka_unit_test(a_cylinder_is_stitched_along_its_side_and_a_plane_is_not),
        cmocka_unit_test(a_doorway_passes_what_is_narrower_than_its_hole),
        cmocka_unit_test(the_edge_of_a_stair_reports_its_tread_and_a_floor_does_not_stop_a_slide),
        cmocka_unit_test(overlaps_sweeps_and_rays_agree_with_sampled_distances),
        cmocka_unit_test(a_ray_into_a_fine_solid_never_slips_through_and_tests_few_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
