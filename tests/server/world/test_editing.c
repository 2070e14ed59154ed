/* The rules of the build tools, with no region running. */
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "server/world/building.h"
#include "world/aiming.h"
#include "world/forming.h"
#include "world/history.h"
#include "world/linking.h"
#include "world/transform.h"

static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};
static const struct actor STRANGER = {.id = {{7}}};

static int set_up(void **state)
{
    struct error error;
    *state = world_create_fresh(256, "Land", random_uuid(), &error);
    return *state ? 0 : -1;
}

static void assert_at(vec3s actual, vec3s expected)
{
    if (!(glms_vec3_distance(actual, expected) < 0.005F))
        fail_msg("at %g %g %g, not %g %g %g", actual.x, actual.y, actual.z, expected.x, expected.y,
                 expected.z);
}

static void assert_placed(const struct prim *prim, struct pose expected)
{
    const struct pose pose = prim_pose_in_region(prim);
    assert_at(pose.position, expected.position);
    assert_true(fabsf(glms_quat_dot(pose.rotation, expected.rotation)) > 0.99999F);
}

static lludp_quat any_rotation(struct dice *dice)
{
    return rotation_from_glm(
        glms_quat_normalize((versors){{dice_between(dice, -1, 1), dice_between(dice, -1, 1),
                                       dice_between(dice, -1, 1), dice_between(dice, -1, 1)}}));
}

static lludp_vec3 any_place(struct dice *dice)
{
    return (lludp_vec3){dice_between(dice, 100, 140), dice_between(dice, 100, 140),
                        dice_between(dice, 2000, 2040)};
}

static bool arrange(struct prim *prim, struct transform transform)
{
    struct error error;
    if (!arranging_check(prim, &transform, &error)) {
        assert_int_equal(error.kind, ERROR_REFUSED);
        return false;
    }
    arranging_apply(prim, &transform);
    return true;
}

static struct transform move_to(float x, float y, float z)
{
    return (struct transform){.has_position = true, .position = {x, y, z}};
}

static struct transform stretch_to(float size_m)
{
    return (struct transform){
        .has_size = true, .is_whole = true, .is_uniform = true, .size = {size_m, size_m, size_m}};
}

static void a_root_that_moves_alone_leaves_its_children_where_they_are(void **state)
{
    struct dice dice = {1};
    struct object *object = add_boxes(*state, 3);
    struct prim *root = object_root(object);
    root->position = any_place(&dice);
    const struct pose before = prim_pose_in_region(object->prims[2]);
    for (int i = 0; i < 20; i++) {
        const struct transform alone = {.has_position = true,
                                        .has_rotation = true,
                                        .position = any_place(&dice),
                                        .rotation = any_rotation(&dice)};
        assert_true(arrange(root, alone));
        assert_placed(root, pose_of(alone.position, alone.rotation));
        assert_placed(object->prims[2], before);
    }
}

static void only_a_uniform_stretch_of_the_whole_takes_the_children_along(void **state)
{
    struct object *object = add_boxes(*state, 3);
    struct prim *root = object_root(object), *child = object->prims[2];
    assert_true(arrange(root, stretch_to(3)));
    assert_at(to_glm(child->position), (vec3s){{6, 0, 0}});
    assert_at(to_glm(child->scale), (vec3s){{3, 3, 3}});
    assert_true(
        arrange(root, (struct transform){.has_size = true, .is_whole = true, .size = {9, 3, 3}}));
    assert_at(to_glm(root->scale), (vec3s){{9, 3, 3}});
    assert_at(to_glm(child->scale), (vec3s){{3, 3, 3}});
}

static void transforms_past_a_limit_are_refused(void **state)
{
    struct object *object = add_boxes(*state, 3);
    struct prim *root = object_root(object), *child = object->prims[2];
    const float sizes_m[] = {0, -1, 0.0005F, 257, 200 /* for the distance */, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(sizes_m); i++)
        assert_false(arrange(root, stretch_to(sizes_m[i])));
    assert_false(arrange(child, move_to(0, 0, 257)));
    assert_false(arrange(child, move_to(NAN, 0, 0)));
    assert_false(arrange(root, move_to(10, 20, 300)));
    assert_false(arrange(child, (struct transform){.has_rotation = true, .rotation.x = NAN}));
    child->scale.z = 200;
    assert_false(arrange(root, stretch_to(2)));
}

static void what_came_in_past_a_limit_can_be_edited_but_not_made_worse(void **state)
{
    struct object *object = add_boxes(*state, 2);
    object->prims[1]->scale = (lludp_vec3){1000, 0, 1};
    object->prims[1]->position.x = 500;
    assert_false(arrange(object_root(object), stretch_to(1.1F)));
    assert_true(arrange(object_root(object), stretch_to(0.9F)));
    assert_true(arrange(object->prims[1], move_to(0, 400, 0)));
}

static void do_step(struct history *history, struct prim *prim, struct transform transform,
                    lludp_time_ms now)
{
    history_record(history, prim, &transform, now);
    assert_true(arrange(prim, transform));
}

static bool retrace(struct history *history, struct prim *prim, enum history_direction direction)
{
    struct transform transform;
    if (!history_peek(history, prim, direction, &transform))
        return false;
    history_take(history, prim, direction);
    return arrange(prim, transform);
}

static void each_prim_is_undone_and_redone_by_itself(void **state)
{
    struct history history = {0};
    struct prim *prim = object_root(add_boxes(*state, 1));
    struct prim *other = object_root(add_boxes(*state, 1));
    do_step(&history, prim, move_to(11, 0, 0), 0);
    do_step(&history, prim, move_to(12, 0, 0), 0);
    do_step(&history, other, move_to(50, 0, 0), 0);
    assert_true(retrace(&history, prim, HISTORY_UNDO) && prim->position.x == 11);
    assert_true(retrace(&history, prim, HISTORY_UNDO) && prim->position.x == 10);
    assert_false(retrace(&history, prim, HISTORY_UNDO));
    assert_true(retrace(&history, prim, HISTORY_REDO) && prim->position.x == 11);
    do_step(&history, prim, move_to(13, 0, 0), 0);
    assert_false(retrace(&history, prim, HISTORY_REDO));
    assert_true(retrace(&history, other, HISTORY_UNDO) && other->position.x == 10);
    history_free(&history);
}

static void a_drag_is_one_step_and_the_history_is_bounded(void **state)
{
    struct history history = {0};
    struct object *object = add_boxes(*state, 2);
    struct prim *root = object_root(object);
    for (int i = 0; i < 10; i++)
        do_step(&history, root, stretch_to(2 + (float)i), (lludp_time_ms)i * 100);
    do_step(&history, root, stretch_to(20), 2000);
    assert_true(retrace(&history, root, HISTORY_UNDO) && root->scale.x == 11);
    assert_true(retrace(&history, root, HISTORY_UNDO) && root->scale.x == 1);
    assert_at(to_glm(object->prims[1]->position), (vec3s){{1, 0, 0}});
    for (int i = 0; i <= HISTORY_MAX_STEPS; i++)
        do_step(&history, object->prims[1], move_to((float)(i % 9), 0, 0), 0);
    assert_in_range(history.count, HISTORY_MAX_STEPS / 2, HISTORY_MAX_STEPS);
    history_free(&history);
}

static bool relink(struct world *world, bool joins, struct prim *const *prims, size_t count)
{
    struct error error;
    struct relinking plan = {0};
    if (!(joins ? linking_plan_link : linking_plan_unlink)(world, &STRANGER, prims, count, &plan,
                                                           &error)) {
        assert_int_equal(error.kind, ERROR_REFUSED);
        linking_discard(&plan);
        return false;
    }
    linking_apply(world, &plan);
    for (size_t i = 0; i < plan.after.count; i++)
        assert_true(world_add_object(world, plan.after.objects[i], &error));
    free(plan.after.objects);
    return true;
}

static void no_links_or_unlinks_move_or_lose_a_prim(void **state)
{
    enum { PRIMS = 12 };
    struct world *world = *state;
    struct dice dice = {2};
    struct prim *prims[PRIMS];
    struct pose poses[PRIMS];
    for (size_t i = 0; i < PRIMS; i++) {
        prims[i] = object_root(add_boxes(world, 1));
        poses[i] = pose_of(any_place(&dice), any_rotation(&dice));
        prim_set_pose(prims[i], poses[i]);
    }
    for (unsigned round = 0; round < seed_count(60); round++) {
        struct prim *chosen[4];
        const size_t count = 1 + dice_below(&dice, COUNT_OF(chosen));
        for (size_t i = 0; i < count; i++)
            chosen[i] = prims[dice_below(&dice, PRIMS)];
        const bool joins = dice_chance(&dice, 0.6);
        const struct prim *root = object_root(chosen[0]->object);
        assert_true(relink(world, joins, chosen, count));
        for (size_t i = 0; i < count; i++)
            assert_true(joins ? object_root(chosen[i]->object) == root
                              : chosen[i]->object->prim_count == 1);
        assert_int_equal(world->prim_count, PRIMS);
        for (size_t i = 0; i < PRIMS; i++) {
            assert_ptr_equal(world_find_prim_by_id(world, prims[i]->id), prims[i]);
            assert_placed(prims[i], poses[i]);
            poses[i] = prim_pose_in_region(prims[i]);
        }
    }
}

static void linked_prims_take_the_roots_flags_and_a_new_root_gets_a_shape(void **state)
{
    struct prim *prims[] = {object_root(add_boxes(*state, 1)), object_root(add_boxes(*state, 1))};
    prims[0]->flags |= LLUDP_OBJECT_PHANTOM;
    prims[1]->flags |= LLUDP_OBJECT_TEMPORARY;
    assert_true(relink(*state, true, prims, 2));
    assert_int_equal(prims[1]->flags & OBJECT_WIDE_FLAGS, LLUDP_OBJECT_PHANTOM);
    prims[1]->physics_shape = PHYSICS_SHAPE_NONE;
    assert_true(relink(*state, false, prims, 1));
    assert_int_equal(prims[1]->physics_shape, PHYSICS_SHAPE_PRIM);
}

static void links_past_a_limit_are_refused(void **state)
{
    struct world *world = *state;
    struct object *large = add_boxes(world, LINK_MAX_PRIMS - 1);
    struct prim *prims[] = {object_root(large), object_root(add_boxes(world, 1)),
                            object_root(add_boxes(world, 1))};
    assert_false(relink(world, true, prims, 3));
    assert_false(relink(world, false, &large->prims[300], 1)); /* it is outside the region */
    prims[1]->position.z += EDIT_MAX_CHILD_DISTANCE_M + 1;
    assert_false(relink(world, true, prims, 2));
    prims[1]->position.z -= 2;
    prims[2]->pcode = LLUDP_PCODE_TREE;
    assert_false(relink(world, true, prims + 1, 2));
    large->prims[1]->item_count = OBJECT_MAX_ITEMS + 1; /* only the number is read */
    assert_false(relink(world, true, prims, 2));
    large->prims[1]->item_count = 0;
    assert_true(relink(world, true, prims, 2));
    assert_int_equal(world->object_count, 2);
}

static void shapes_out_of_range_are_refused(void **state)
{
    struct prim *prim = object_root(add_boxes(*state, 1));
    struct error error;
    lludp_shape shapes[] = {BOX, BOX, BOX, BOX, BOX, BOX, BOX};
    shapes[0].path_curve = 0;
    shapes[1].profile_curve = 6;
    shapes[2].profile_curve = 0x41;
    shapes[3].path_begin = shapes[3].path_end = 30000;
    shapes[4].profile_hollow = 50001;
    shapes[5].path_scale_y = 201;
    shapes[6].path_skew = -101;
    assert_true(forming_set_shape(prim, &BOX, &error));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_false(forming_set_shape(prim, &shapes[i], &error));
}

static void an_extra_parameter_replaces_its_own_kind_only(void **state)
{
    struct prim *prim = object_root(add_boxes(*state, 1));
    struct error error;
    static const uint8_t ZEROS[17];
    const lludp_extra_param light = {LLUDP_EXTRA_LIGHT, {ZEROS, 16}},
                            sculpt = {LLUDP_EXTRA_SCULPT, {ZEROS, 17}},
                            mesh = {LLUDP_EXTRA_MESH, {ZEROS, 17}},
                            short_light = {LLUDP_EXTRA_LIGHT, {ZEROS, 3}};
    assert_true(forming_set_extra_param(prim, light, true, &error) &&
                forming_set_extra_param(prim, sculpt, true, &error) &&
                forming_set_extra_param(prim, mesh, true, &error));
    assert_false(forming_set_extra_param(prim, short_light, true, &error));
    assert_int_equal(prim_bytes(prim, PRIM_EXTRA_PARAMS).size, 1 + 6 + 16 + 6 + 17);
    assert_true(forming_set_extra_param(prim, short_light, false, &error) &&
                forming_set_extra_param(prim, sculpt, false, &error));
    assert_int_equal(prim_bytes(prim, PRIM_EXTRA_PARAMS).size, 0);
}

static bool aim_prim(struct world *world, uint8_t pcode, struct aim aim, vec3s *place)
{
    struct error error;
    struct object *object = forming_create(
        &(struct prim_recipe){.pcode = pcode, .shape = BOX, .size = {2, 4, 6}}, &error);
    assert_non_null(object);
    const bool is_placed = aiming_place(world, &aim, &object, 1, &error);
    *place = to_glm(object_root(object)->position);
    object_destroy(object);
    return is_placed;
}

static void a_new_prim_just_touches_what_the_ray_hits(void **state)
{
    struct world *world = *state;
    struct error error;
    struct object *wall = build_boxes(1);
    object_root(wall)->shape = BOX;
    object_root(wall)->position = (lludp_vec3){100, 100, 90};
    assert_true(world_add_object(world, wall, &error));
    struct aim aim = {.start = {90, 100, 90}, .end = {200, 100, 90}};
    vec3s place;
    assert_true(aim_prim(world, LLUDP_PCODE_PRIM, aim, &place));
    assert_at(place, (vec3s){{98.5F, 100, 90}});

    aim = (struct aim){.start = {128, 128, 90}, .end = {128, 128, 0}};
    const float ground_m = terrain_height_at(&world->terrain, 128, 128);
    assert_true(aim_prim(world, LLUDP_PCODE_PRIM, aim, &place));
    assert_at(place, (vec3s){{128, 128, ground_m + 3}});
    assert_true(aim_prim(world, LLUDP_PCODE_TREE, aim, &place));
    assert_at(place, (vec3s){{128, 128, ground_m}});

    aim = (struct aim){.start = {90, 100, 90}, .end = {95, 100, 90}, object_root(wall)->id};
    assert_false(aim_prim(world, LLUDP_PCODE_PRIM, aim, &place));
    assert_false(aim_prim(world, LLUDP_PCODE_PRIM, (struct aim){.end.x = NAN}, &place));
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, world_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_root_that_moves_alone_leaves_its_children_where_they_are),
        WORLD_TEST(only_a_uniform_stretch_of_the_whole_takes_the_children_along),
        WORLD_TEST(transforms_past_a_limit_are_refused),
        WORLD_TEST(what_came_in_past_a_limit_can_be_edited_but_not_made_worse),
        WORLD_TEST(each_prim_is_undone_and_redone_by_itself),
        WORLD_TEST(a_drag_is_one_step_and_the_history_is_bounded),
        WORLD_TEST(no_links_or_unlinks_move_or_lose_a_prim),
        WORLD_TEST(linked_prims_take_the_roots_flags_and_a_new_root_gets_a_shape),
        WORLD_TEST(links_past_a_limit_are_refused),
        WORLD_TEST(shapes_out_of_range_are_refused),
        WORLD_TEST(an_extra_parameter_replaces_its_own_kind_only),
        WORLD_TEST(a_new_prim_just_touches_what_the_ray_hits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
