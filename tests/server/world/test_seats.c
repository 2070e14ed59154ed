/* Where avatars sit, and what they can do there. */
#include "world/seats.h"

#include <math.h>
#include <stdlib.h>

#include "server/world/building.h"

#define assert_at(position, east, north, up)                                                       \
    assert_true(fabsf((position).x - (east)) < 0.001F && fabsf((position).y - (north)) < 0.001F && \
                fabsf((position).z - (up)) < 0.001F)

enum { SITTERS = 12 };

static const float HALF_TURN = (float)M_SQRT1_2;

/* A one-metre box at 10, 20, 30, with a child 2 m east of it. The avatars stand to its north. */
struct scene {
    struct world *world;
    struct crowd crowd;
    struct avatar avatars[SITTERS];
    struct prim *root, *child;
    struct error error;
};

static int set_up(void **state)
{
    struct scene *scene = calloc(1, sizeof *scene);
    assert_non_null(scene);
    scene->world = world_create(256, &scene->error);
    assert_non_null(scene->world);
    assert_true(land_cover(&scene->world->land, "All", (lludp_uuid){{0}}, &scene->error));
    const struct object *object = add_boxes(scene->world, 2);
    scene->root = object->prims[0];
    scene->child = object->prims[1];
    scene->child->position = (lludp_vec3){2, 0, 0};
    crowd_init(&scene->crowd, scene->world);
    for (size_t i = 0; i < SITTERS; i++)
        assert_true(crowd_add(&scene->crowd, &scene->avatars[i], (lludp_vec3){10, 22, 0},
                              (lludp_vec3){1, 0, 0}, 0));
    *state = scene;
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    world_destroy(scene->world);
    free(scene);
    return 0;
}

/* NULL if there is no place. */
static const struct body *sit(struct scene *scene, size_t who, const struct prim *prim,
                              lludp_vec3 click)
{
    struct avatar *avatar = &scene->avatars[who];
    struct seat seat;
    if (!seat_choose(&scene->crowd, avatar, prim, click, &seat, &scene->error))
        return NULL;
    crowd_seat(&scene->crowd, avatar, &seat, 0);
    return &avatar->body;
}

static void set_target(struct scene *scene, struct prim *prim, lludp_vec3 position)
{
    assert_true(
        prim_set_sit_target(prim, &(struct sit_target){.position = position}, &scene->error));
}

static void steer(struct scene *scene, uint32_t flags)
{
    crowd_steer(&scene->crowd, &scene->avatars[0],
                &(struct controls){.flags = flags, .rotation = {0, 0, 0, 1}}, 0);
}

static void a_click_seats_at_the_nearest_edge_facing_out(void **state)
{
    struct scene *scene = *state;
    const struct body *body = sit(scene, 0, scene->child, (lludp_vec3){0.1F, -0.3F, 0.5F});
    assert_at(body->motion.position, 12.1F, 19.5F, 30.95F);
    assert_at(body_facing(body), 0, -1, 0);
    assert_at(avatar_shown_motion(&scene->avatars[0]).position, 2.1F, -0.5F, 0.95F);
}

static void without_a_usable_click_the_edge_towards_the_avatar_is_taken(void **state)
{
    struct scene *scene = *state;
    const struct body *body = sit(scene, 0, scene->root, (lludp_vec3){NAN, INFINITY, 0});
    assert_at(body->motion.position, 10, 20.5F, 30.95F);
}

static void a_prim_on_its_side_seats_upright(void **state)
{
    struct scene *scene = *state;
    scene->root->rotation = (lludp_quat){HALF_TURN, 0, 0, HALF_TURN};
    scene->root->scale = (lludp_vec3){1, 2, 1};
    const struct body *body = sit(scene, 0, scene->root, (lludp_vec3){0.5F, 0, 0});
    assert_at(body->motion.position, 10.5F, 20, 31.45F);
    assert_float_equal(fabsf(body->motion.rotation.w), 1, 0.001);
}

static void a_wide_floor_seats_where_it_was_clicked(void **state)
{
    struct scene *scene = *state;
    scene->root->scale = (lludp_vec3){10, 10, 1};
    assert_at(sit(scene, 0, scene->root, (lludp_vec3){1, 2, 0.5F})->motion.position, 11, 22,
              30.95F);
}

static void a_bench_fills_along_its_edge_and_then_refuses(void **state)
{
    struct scene *scene = *state;
    const lludp_vec3 front = {0, 0.5F, 0};
    scene->root->scale.x = 2;
    size_t count = 0;
    while (count < SITTERS && sit(scene, count, scene->root, front))
        count++;
    assert_int_equal(count, 3);
    assert_int_equal(scene->error.kind, ERROR_REFUSED);
    assert_non_null(sit(scene, 1, scene->root, front));
    crowd_remove(&scene->crowd, &scene->avatars[2]);
    assert_non_null(sit(scene, 3, scene->root, front));
}

static void the_clicked_target_goes_first_and_each_takes_one(void **state)
{
    struct scene *scene = *state;
    const lludp_vec3 click = {0, -0.5F, 0};
    set_target(scene, scene->root, (lludp_vec3){0, 0, 1});
    set_target(scene, scene->child, (lludp_vec3){1, 0, 0});
    scene->child->rotation = (lludp_quat){0, 0, HALF_TURN, HALF_TURN};
    assert_at(sit(scene, 0, scene->child, click)->motion.position, 12, 21, 30.35F);
    assert_at(sit(scene, 1, scene->child, click)->motion.position, 10, 20, 31.35F);
    assert_at(sit(scene, 2, scene->child, click)->motion.position, 12, 19.5F, 30.95F);
}

static void a_target_that_is_not_finite_is_refused(void **state)
{
    struct scene *scene = *state;
    const struct sit_target bad[] = {{.position.x = NAN}, {.rotation = {INFINITY, 0, 0, 1}}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(prim_set_sit_target(scene->root, &bad[i], &scene->error));
}

static void nobody_sits_on_a_tree(void **state)
{
    struct scene *scene = *state;
    scene->root->pcode = LLUDP_PCODE_TREE;
    assert_null(sit(scene, 0, scene->root, (lludp_vec3){0}));
}

static void a_sitter_stays_put_until_it_stands_up(void **state)
{
    struct scene *scene = *state;
    const struct body *body = &scene->avatars[0].body;
    steer(scene, CONTROL_SIT_ON_GROUND);
    steer(scene, CONTROL_FORWARD | CONTROL_UP | CONTROL_FLY);
    assert_false(crowd_is_moving(&scene->crowd));
    assert_int_equal(body->gait, GAIT_SIT_ON_GROUND);
    steer(scene, CONTROL_FORWARD | CONTROL_STAND_UP);
    assert_int_equal(body->gait, GAIT_WALK);
    assert_true(body->motion.position.x == 10);
}

static void nobody_sits_on_the_ground_in_the_air(void **state)
{
    struct scene *scene = *state;
    steer(scene, CONTROL_FLY | CONTROL_SIT_ON_GROUND);
    assert_int_equal(scene->avatars[0].body.gait, GAIT_HOVER);
}

static void vacating_an_object_leaves_other_sitters_alone(void **state)
{
    struct scene *scene = *state;
    const struct prim *other = object_root(add_boxes(scene->world, 1));
    sit(scene, 0, scene->root, (lludp_vec3){0});
    sit(scene, 1, other, (lludp_vec3){0});
    sit(scene, 2, scene->child, (lludp_vec3){0});
    crowd_vacate(&scene->crowd, scene->root->object, 0);
    assert_true(!scene->avatars[0].seat.prim && !scene->avatars[2].seat.prim);
    assert_ptr_equal(scene->avatars[1].seat.prim, other);
    assert_int_equal(scene->avatars[0].body.gait, GAIT_FALL);
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_click_seats_at_the_nearest_edge_facing_out),
        SCENE_TEST(without_a_usable_click_the_edge_towards_the_avatar_is_taken),
        SCENE_TEST(a_prim_on_its_side_seats_upright),
        SCENE_TEST(a_wide_floor_seats_where_it_was_clicked),
        SCENE_TEST(a_bench_fills_along_its_edge_and_then_refuses),
        SCENE_TEST(the_clicked_target_goes_first_and_each_takes_one),
        SCENE_TEST(a_target_that_is_not_finite_is_refused),
        SCENE_TEST(nobody_sits_on_a_tree),
        SCENE_TEST(a_sitter_stays_put_until_it_stands_up),
        SCENE_TEST(nobody_sits_on_the_ground_in_the_air),
        SCENE_TEST(vacating_an_object_leaves_other_sitters_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
