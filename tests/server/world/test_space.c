/* The world's grid of prims, and its queries. */
#include "world/space.h"

#include <lludp/packed.h>

#include "server/geometry/measures.h"
#include "server/world/building.h"
#include "world/transform.h"

static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};
static const vec3s DOWN = {{0, 0, -10}};
static const float GROUND_M = 21;

static struct prim *add_box(struct world *world, vec3s position, vec3s size)
{
    struct object *object = build_boxes(1);
    struct prim *prim = object_root(object);
    prim->shape = BOX;
    prim->position = from_glm(position);
    prim->scale = from_glm(size);
    struct error error;
    assert_true(world_add_object(world, object, &error));
    return prim;
}

static void make_mesh(struct prim *prim)
{
    const uint8_t sculpt[17] = {1, [16] = SCULPT_MESH};
    set_extra_param(prim, LLUDP_EXTRA_SCULPT, sculpt, sizeof sculpt);
}

static struct capsule ball_at(vec3s centre)
{
    return (struct capsule){centre, centre, 0.25F};
}

static bool is_another(const struct prim *prim, void *context)
{
    return prim != context;
}

struct tally {
    uint8_t visits[1024]; /* by local id */
};

static bool count_visit(struct prim *prim, void *context)
{
    ((struct tally *)context)->visits[prim->local_id]++;
    return true;
}

static void scatter(struct dice *dice, struct object *object, float size_m)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        struct prim *prim = object->prims[i];
        const float reach =
            dice_chance(dice, 0.1) ? PRIM_MAX_SIZE_M / 2.0F : dice_between(dice, 0, 20);
        prim->shape = BOX;
        prim->scale = from_glm(glms_vec3_adds(random_point(dice, reach), reach));
        const vec3s position = i == 0
                                   ? glms_vec3_adds(random_point(dice, size_m / 2.01F), size_m / 2)
                                   : random_point(dice, reach);
        prim_set_pose(prim, (struct pose){position, glms_quatv(reach, random_point(dice, 1))});
    }
}

static void check_search(const struct world *world, struct bounds near)
{
    struct tally tally = {0};
    space_visit(world, near, count_visit, &tally);
    for (size_t i = 0; i < world->object_count; i++) {
        for (size_t j = 0; j < world->objects[i]->prim_count; j++) {
            const struct prim *prim = world->objects[i]->prims[j];
            const struct pose pose = prim_pose_in_region(prim);
            struct bounds corners = bounds_empty();
            for (int k = 0; k < 8; k++) {
                const vec3s unit = POINT((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5);
                const vec3s turned =
                    glms_quat_rotatev(pose.rotation, glms_vec3_mul(unit, to_glm(prim->scale)));
                corners = bounds_with(corners, glms_vec3_add(pose.position, turned));
            }
            const struct bounds loose =
                bounds_widen(corners, 0.01F + glms_vec3_norm(to_glm(prim->scale)) / 1000);
            assert_in_range(tally.visits[prim->local_id], bounds_overlap(&corners, &near),
                            bounds_overlap(&loose, &near));
            tally.visits[prim->local_id] = 0;
        }
    }
    assert_memory_equal(&tally, &(struct tally){0}, sizeof tally);
}

static void a_search_finds_each_prim_once_as_objects_come_move_and_go(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(2); seed++) {
        struct dice dice = {seed};
        struct error error;
        struct world *world = world_create(seed % 2 ? 2048 : 256, &error);
        assert_non_null(world);
        for (int step = 0; step < 150; step++) {
            struct object *object =
                world->object_count > 0 && dice_chance(&dice, 0.5)
                    ? world->objects[dice_below(&dice, (uint32_t)world->object_count)]
                    : add_boxes(world, 1 + dice_below(&dice, 4));
            scatter(&dice, object, (float)world->size_m);
            space_update_object(world, object);
            const vec3s centre =
                glms_vec3_add(object_pose(object).position, random_point(&dice, 10));
            if (dice_chance(&dice, 0.15)) {
                world_remove_object(world, object);
                space_update_object(world, object);
                object_destroy(object);
            }
            const float reach = step % 50 ? dice_between(&dice, 0, 30) : 1e30F;
            check_search(world, bounds_around(centre, glms_vec3_fill(reach)));
        }
        world_destroy(world);
    }
}

static void a_ray_meets_the_nearest_prim_that_its_filter_sees(void **state)
{
    struct world *world = *state;
    struct prim *far = add_box(world, POINT(200, 50, 30), POINT(2, 2, 2));
    struct prim *near = add_box(world, POINT(100, 50, 30), POINT(2, 2, 2));
    /* Its bounds are entered first, but it is hit last. */
    struct prim *slope = add_box(world, POINT(220, 50, 30), POINT(1000, 10, 1));
    slope->rotation = rotation_from_glm(glms_quat(GLM_PI_4f, 0, 1, 0));
    space_update_object(world, slope->object);

    const vec3s from = POINT(0, 50, 30), to = POINT(250, 50, 30);
    struct space_hit hit;
    assert_true(space_cast_ray(world, from, to, NULL, &hit));
    assert_ptr_equal(hit.prim, near);
    assert_point_near(hit.touch.point, POINT(99, 50, 30), 1e-3);
    assert_point_near(hit.touch.normal, POINT(-1, 0, 0), 1e-4);
    assert_near(hit.touch.fraction, 99.0 / 250, 1e-5);

    near->flags |= LLUDP_OBJECT_PHANTOM;
    assert_true(space_cast_ray(world, from, to, NULL, &hit));
    assert_ptr_equal(hit.prim, far);
    assert_true(
        space_cast_ray(world, from, to, &(struct space_filter){.sees_phantoms = true}, &hit));
    assert_ptr_equal(hit.prim, near);
    assert_true(space_cast_ray(
        world, from, to, &(struct space_filter){.accepts = is_another, .context = far}, &hit));
    assert_ptr_equal(hit.prim, slope);

    assert_true(space_cast_ray(world, from, POINT(3e38, 50, 30), NULL, &hit));
    assert_point_near(hit.touch.point, POINT(199, 50, 30), 1e-3);
    assert_false(
        space_cast_ray(world, POINT(-3e38, 3e38, 3e38), POINT(3e38, 3e38, -3e38), NULL, &hit));
    assert_false(space_cast_ray(world, from, from, NULL, &hit));
}

static void a_ray_meets_the_ground_where_it_first_goes_under(void **state)
{
    struct world *world = *state;
    terrain_set_height(&world->terrain, 100, 50, GROUND_M + 4);
    struct space_hit hit;
    assert_true(space_cast_ray(world, POINT(-50, 50.25, 22), POINT(300, 50.25, 22), NULL, &hit));
    assert_null(hit.prim);
    assert_point_near(hit.touch.point, POINT(99.5, 50.25, 22), 1e-3);
    assert_point_near(hit.touch.normal, glms_vec3_normalize(POINT(-4, 4, 1)), 1e-4);
    assert_near(hit.touch.fraction, 149.5 / 350, 1e-5);

    terrain_shape_island(&world->terrain, 20);
    struct dice dice = {1};
    for (unsigned i = 0; i < seed_count(100); i++) {
        vec3s from = glms_vec3_adds(random_point(&dice, 127), 128);
        vec3s to = i % 10 ? glms_vec3_adds(random_point(&dice, 127), 128) : from;
        from.z = 32;
        to.z = 11;
        assert_true(space_cast_ray(world, from, to, NULL, &hit));
        const vec3s at = hit.touch.point;
        assert_near(at.z, terrain_height_at(&world->terrain, at.x, at.y), 1e-3);
        for (int step = 0; step < 100; step++) {
            const vec3s before = glms_vec3_lerp(from, at, (float)step / 100);
            assert_true(before.z > terrain_height_at(&world->terrain, before.x, before.y));
        }
        assert_false(
            space_cast_ray(world, from, to, &(struct space_filter){.skips_terrain = true}, &hit));
    }
}

static void flags_and_the_shape_type_decide_what_is_solid(void **state)
{
    struct world *world = *state;
    struct object *object = add_boxes(world, 2);
    struct prim *child = object->prims[1];
    child->shape = BOX;
    child->shape.profile_hollow = 45000;
    object_root(object)->pcode = LLUDP_PCODE_TREE;
    space_update_object(world, object);
    struct space_hit hit;
    assert_false(space_sweep(world, ball_at(POINT(10, 20, 35)), DOWN, NULL, &hit));

    const struct capsule above_hole = ball_at(POINT(11, 20, 35));
    assert_false(space_sweep(world, above_hole, DOWN, NULL, &hit));
    child->physics_shape = PHYSICS_SHAPE_CONVEX_HULL;
    assert_true(space_sweep(world, above_hole, DOWN, NULL, &hit));
    assert_near(hit.touch.point.z, 30.5, 1e-3);

    struct shape shape;
    object_root(object)->flags |= LLUDP_OBJECT_PHANTOM;
    assert_int_equal(space_prim_shape(world, child, &shape), SOLIDITY_NONE);
    object_root(object)->flags = 0;
    child->physics_shape = PHYSICS_SHAPE_NONE;
    assert_int_equal(space_prim_shape(world, child, &shape), SOLIDITY_NONE);
    child->physics_shape = PHYSICS_SHAPE_PRIM;
    set_extra_param(child, LLUDP_EXTRA_FLEXIBLE, (const uint8_t[16]){0}, 16);
    assert_int_equal(space_prim_shape(world, child, &shape), SOLIDITY_NONE);
}

static void overlaps_come_deepest_first_and_a_flat_prim_is_solid(void **state)
{
    struct world *world = *state;
    const struct prim *floor = add_box(world, POINT(50, 50, 30), POINT(10, 10, 0));
    const struct prim *wall = add_box(world, POINT(50.55, 50, 30), POINT(1, 10, 10));
    add_box(world, POINT(50, 50.7, 30), POINT(10, 1, 10));
    struct space_hit hits[2];
    assert_int_equal(space_overlap(world, ball_at(POINT(50, 50, 30.1)), NULL, hits, 2), 2);
    assert_ptr_equal(hits[0].prim, wall);
    assert_near(hits[0].touch.depth, 0.2, 1e-3);
    assert_ptr_equal(hits[1].prim, floor);
    assert_point_near(hits[1].touch.normal, POINT(0, 0, 1), 1e-4);
}

static void only_prims_that_are_met_get_a_solid_and_equal_ones_share_it(void **state)
{
    struct world *world = *state;
    struct prim *prims[3];
    struct shape shapes[3];
    for (int i = 0; i < 3; i++) {
        prims[i] = add_box(world, POINT(50, 50, 30), POINT(1, 1, 1 + i));
        assert_int_equal(space_prim_shape(world, prims[i], &shapes[i]), SOLIDITY_SOLID);
        assert_int_equal(shapes[i].kind, SHAPE_BOX);
        prims[i]->shape.path_curve = 0x20;
        prims[i]->shape.profile_curve = 5;
        space_update_object(world, prims[i]->object);
    }
    assert_int_equal(world->solids.settled_count, 0);
    for (int i = 0; i < 3; i++)
        assert_int_equal(space_prim_shape(world, prims[i], &shapes[i]), SOLIDITY_SOLID);
    assert_int_equal(shapes[0].kind, SHAPE_SPHERE);
    assert_int_equal(shapes[1].kind, SHAPE_TRIANGLES);
    assert_ptr_equal(shapes[1].solid, shapes[2].solid);
}

static void a_full_cache_forgets_the_least_recently_used(void **state)
{
    struct solid_cache *cache = &((struct world *)*state)->solids;
    enum { CLAIMED_VERTICES = 1 << 20 };
    const struct recipe used = {.shape = BOX};
    struct solid *kept, *solid;
    assert_int_equal(solid_cache_get(cache, &used, &kept), SOLIDITY_SOLID);
    for (size_t i = 0; i <= SOLID_CACHE_MAX_BYTES / (CLAIMED_VERTICES * sizeof(vec3s)); i++) {
        const struct recipe recipe = {.asset_id = {{(uint8_t)i}}, .sculpt_type = SCULPT_MESH};
        assert_int_equal(solid_cache_get(cache, &recipe, &solid), SOLIDITY_AWAITED);
        struct solid *large = recipe_extrude(&used);
        large->vertex_count = CLAIMED_VERTICES; /* the cache reads only the counts */
        solid_cache_deliver(cache, &recipe, large);
        assert_int_equal(solid_cache_get(cache, &used, &solid), SOLIDITY_SOLID);
        assert_ptr_equal(solid, kept);
        assert_true(cache->settled_bytes <= SOLID_CACHE_MAX_BYTES);
    }
    const struct recipe oldest = {.sculpt_type = SCULPT_MESH};
    const struct recipe next = {.asset_id = {{1}}, .sculpt_type = SCULPT_MESH};
    assert_int_equal(solid_cache_get(cache, &oldest, &solid), SOLIDITY_AWAITED);
    assert_int_equal(solid_cache_get(cache, &next, &solid), SOLIDITY_SOLID);
}

static void an_awaited_mesh_holds_up_whoever_is_in_its_box_and_traps_nobody(void **state)
{
    struct world *world = *state;
    make_mesh(add_box(world, POINT(50, 50, 30), POINT(10, 10, 10)));
    const struct capsule inside = ball_at(POINT(50, 50, 30));
    struct space_hit hit;
    assert_true(space_sweep(world, inside, DOWN, NULL, &hit));
    assert_true(hit.is_awaited);
    assert_near(hit.touch.fraction, 0, 0);
    assert_point_near(hit.touch.normal, POINT(0, 0, 1), 0);
    assert_int_equal(space_overlap(world, inside, NULL, &hit, 1), 0);
    assert_false(space_sweep(world, inside, POINT(20, 0, 0), NULL, &hit));
    assert_false(space_sweep(world, ball_at(POINT(40, 50, 30)), POINT(20, 0, 0), NULL, &hit));
}

static void an_unknown_mesh_can_only_be_stood_on_and_is_tried_again_later(void **state)
{
    struct world *world = *state;
    make_mesh(add_box(world, POINT(50, 50, 30), POINT(10, 10, 10)));
    const struct capsule inside = ball_at(POINT(50, 50, 30)), above = ball_at(POINT(50, 50, 40));
    struct space_hit hit;
    assert_true(space_sweep(world, above, DOWN, NULL, &hit) && hit.is_awaited);
    struct recipe wanted;
    assert_int_equal(solid_cache_list_wanted(&world->solids, &wanted, 1), 1);
    solid_cache_deliver(&world->solids, &wanted, NULL);

    assert_false(space_sweep(world, inside, DOWN, NULL, &hit));
    assert_true(space_sweep(world, above, DOWN, NULL, &hit) && !hit.is_awaited);
    assert_near(hit.touch.point.z, 35, 1e-3);
    assert_int_equal(solid_cache_list_wanted(&world->solids, &wanted, 1), 0);

    solid_cache_begin_turn(&world->solids, SOLID_CACHE_RETRY_MS);
    assert_false(space_sweep(world, inside, DOWN, NULL, &hit));
    assert_int_equal(solid_cache_list_wanted(&world->solids, &wanted, 1), 1);
}

#define SPACE_TEST(test) cmocka_unit_test_setup_teardown(test, world_set_up, world_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPACE_TEST(a_search_finds_each_prim_once_as_objects_come_move_and_go),
        SPACE_TEST(a_ray_meets_the_nearest_prim_that_its_filter_sees),
        SPACE_TEST(a_ray_meets_the_ground_where_it_first_goes_under),
        SPACE_TEST(flags_and_the_shape_type_decide_what_is_solid),
        SPACE_TEST(overlaps_come_deepest_first_and_a_flat_prim_is_solid),
        SPACE_TEST(only_prims_that_are_met_get_a_solid_and_equal_ones_share_it),
        SPACE_TEST(a_full_cache_forgets_the_least_recently_used),
        SPACE_TEST(an_awaited_mesh_holds_up_whoever_is_in_its_box_and_traps_nobody),
        SPACE_TEST(an_unknown_mesh_can_only_be_stood_on_and_is_tried_again_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
