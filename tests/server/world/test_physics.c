/* Avatars and physical objects among prims, stepped as a region steps them. */
#include <pthread.h>
#include <stdlib.h>

#include "server/world/building.h"
#include "server/world/scene.h"
#include "world/clearance.h"
#include "world/land_borders.h"
#include "world/seats.h"
#include "world/space.h"
#include "world/transform.h"

#define assert_near(value, expected) assert_float_equal((value), (expected), 0.03F)
#define V(x, y, z) ((vec3s){{(x), (y), (z)}})

enum { LONGEST_REST_MS = 120 * 1000 };

static const lludp_uuid HOLDER_ID = {{1}};
static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};
static const lludp_shape CYLINDER = {.path_curve = 0x10, .path_scale_x = 100, .path_scale_y = 100};
static const lludp_shape BALL = {
    .path_curve = 0x20, .profile_curve = 5, .path_scale_x = 100, .path_scale_y = 100};
static const lludp_shape TORUS = {.path_curve = 0x20, .path_scale_x = 100, .path_scale_y = 175};
static const lludp_shape FRAME = {.path_curve = 0x10,
                                  .profile_curve = 1,
                                  .path_scale_x = 100,
                                  .path_scale_y = 100,
                                  .profile_hollow = 40000};
static const lludp_shape *const SHAPES[] = {&BOX, &CYLINDER, &BALL, &TORUS, &FRAME};
enum { SHAPE_COUNT = sizeof SHAPES / sizeof SHAPES[0] };

static void arrive(struct scene *scene, float x, float y, float feet_m)
{
    scene_arrive(scene, (lludp_vec3){x, y, GROUND_M + feet_m + BODY_HEIGHT_M / 2});
}

static int set_up(void **state)
{
    *state = scene_create(false);
    arrive(*state, 100, 100, 0);
    return 0;
}

static float between(struct scene *scene, float low, float high)
{
    return low + (high - low) * (float)erand48(scene->dice);
}

/* Heights are from the ground. */
static struct object *put(struct scene *scene, const lludp_shape *shape, vec3s at, vec3s size)
{
    struct error error;
    struct object *object = build_boxes(1);
    struct prim *prim = object_root(object);
    prim->shape = *shape;
    prim->position = (lludp_vec3){at.x, at.y, GROUND_M + at.z};
    prim->scale = from_glm(size);
    assert_true(world_add_object(scene->world, object, &error));
    return object;
}

static struct object *turn(struct scene *scene, struct object *object, float degrees, vec3s axis)
{
    object_root(object)->rotation = rotation_from_glm(glms_quatv(glm_rad(degrees), axis));
    space_update_object(scene->world, object);
    return object;
}

static struct object *drop(struct scene *scene, const lludp_shape *shape, vec3s at, vec3s size)
{
    struct object *object = put(scene, shape, at, size);
    object_root(object)->flags |= LLUDP_OBJECT_PHYSICAL;
    return object;
}

static void take_away(struct scene *scene, struct object *object)
{
    world_remove_object(scene->world, object);
    object_destroy(object);
}

static vec3s place_of(const struct object *object)
{
    return glms_vec3_sub(object_pose(object).position, V(0, 0, GROUND_M));
}

static float feet_of(const struct scene *scene)
{
    return scene->motion->position.z - BODY_HEIGHT_M / 2 - GROUND_M;
}

static void hold(struct scene *scene, uint32_t flags, float degrees)
{
    const struct controls controls = {
        .flags = flags, .rotation = rotation_from_glm(glms_quatv(glm_rad(degrees), GLMS_ZUP))};
    crowd_steer(&scene->crowd, &scene->avatar, &controls, scene->now);
}

static void step_objects(struct scene *scene)
{
    struct object_moves moves;
    dynamics_wake(scene->dynamics, scene->now);
    dynamics_step(scene->dynamics, DYNAMICS_SLICES, &moves);
    dynamics_charge(scene->dynamics, 1);
    for (size_t i = 0; i < moves.count; i++) {
        struct disturbances *disturbances = &scene->world->disturbances;
        const struct disturbances others = *disturbances;
        space_update_object(scene->world, moves.at[i].object);
        crowd_carry(&scene->crowd, moves.at[i].object, scene->now);
        crowd_wake(&scene->crowd, disturbances->places[disturbances->place_count - 1], scene->now);
        *disturbances = others;
        scene->moves++;
        scene->stops += moves.at[i].has_stopped;
        if (impetus_meets_edge(&moves.at[i].at_edge) && !impetus_meets_edge(&scene->at_edge))
            scene->at_edge = moves.at[i].at_edge;
    }
}

static void pass(struct scene *scene, unsigned duration_ms)
{
    for (unsigned passed = 0; passed < duration_ms; passed += DYNAMICS_STEP_MS) {
        scene->now += DYNAMICS_STEP_MS;
        step_objects(scene);
        if (scene->now % CROWD_STEP_MS == 0)
            crowd_step(&scene->crowd, scene->now);
    }
}

/* Gives the time that it took. */
static unsigned come_to_rest(struct scene *scene)
{
    unsigned passed_ms = 0;
    do {
        pass(scene, CROWD_STEP_MS);
        passed_ms += CROWD_STEP_MS;
        assert_true(passed_ms < LONGEST_REST_MS);
    } while (crowd_is_moving(&scene->crowd) || dynamics_are_busy(scene->dynamics) ||
             disturbances_wait(&scene->world->disturbances));
    return passed_ms;
}

static void walker_rests_against_a_wall_and_goes_on_when_it_is_removed(void **state)
{
    struct scene *scene = *state;
    struct object *wall = put(scene, &BOX, V(105, 100, 2), V(0.01F, 10, 4));
    hold(scene, CONTROL_FORWARD, 3);
    assert_true(come_to_rest(scene) < 2000);
    assert_near(scene->motion->position.x, 104.74F);
    assert_int_equal(scene->avatar.animations.gait, GAIT_WALK);
    take_away(scene, wall);
    pass(scene, 1000);
    assert_true(scene->motion->position.x > 107);
}

static void walker_slides_along_a_wall_of_many_prims_at_a_steady_velocity(void **state)
{
    struct scene *scene = *state;
    for (int i = 0; i < 10; i++)
        put(scene, &BOX, V(101, 100 + 2 * (float)i, 2), V(0.2F, 2, 4));
    put(scene, &BOX, V(100, 115, 2), V(4, 0.2F, 4));
    hold(scene, CONTROL_FORWARD, 45);
    pass(scene, 500);
    const float start_m = scene->motion->position.y;
    const float speed = BODY_WALK_SPEED_M_PER_S * GLM_SQRT1_2f;
    for (int i = 0; i < 40; i++) {
        pass(scene, 100);
        assert_near(scene->motion->velocity.x, 0);
        assert_near(scene->motion->velocity.y, speed);
    }
    assert_float_equal(scene->motion->position.y, start_m + 4 * speed, 0.1F);
    come_to_rest(scene);
    assert_near(scene->motion->position.y, 114.64F);
}

static void walker_climbs_stairs_but_not_a_table_and_falls_off_the_top(void **state)
{
    struct scene *scene = *state;
    for (int i = 0; i < 10; i++)
        put(scene, &BOX, V(102 + 0.3F * (float)i, 100, 0.25F * (float)(i + 1) - 0.025F),
            V(0.3F, 2, 0.05F));
    put(scene, &BOX, V(106.85F, 100, 2.45F), V(4, 2, 0.1F));
    put(scene, &BOX, V(115, 100, 0.35F), V(2, 2, 0.7F));
    hold(scene, CONTROL_FORWARD, 0);
    pass(scene, 2200);
    assert_near(feet_of(scene), 2.5F);
    assert_near(scene->motion->collision_plane.w, GROUND_M + 2.5F);
    come_to_rest(scene);
    assert_near(feet_of(scene), 0);
    assert_near(scene->motion->position.x, 113.75F);

    hold(scene, CONTROL_FORWARD | CONTROL_UP, 0);
    pass(scene, 600);
    hold(scene, 0, 0);
    come_to_rest(scene);
    assert_near(feet_of(scene), 0.7F);
}

static void walker_follows_a_ramp_and_is_stopped_by_a_steep_one(void **state)
{
    struct scene *scene = *state;
    turn(scene, put(scene, &BOX, V(102, 100, 0), V(30, 4, 0.01F)), -30, GLMS_YUP);
    hold(scene, CONTROL_FORWARD, 0);
    pass(scene, 1000);
    for (int i = 0; i < 20; i++) {
        pass(scene, 100);
        assert_near(feet_of(scene), (scene->motion->position.x - 102) * tanf(glm_rad(30)));
        assert_near(scene->motion->velocity.z, BODY_WALK_SPEED_M_PER_S * tanf(glm_rad(30)));
        assert_near(scene->motion->collision_plane.x, -0.5F);
    }
    assert_float_equal(scene->motion->position.x, 100 + 3 * BODY_WALK_SPEED_M_PER_S, 0.3F);

    turn(scene, put(scene, &BOX, V(102, 110, 0), V(30, 4, 0.01F)), -75, GLMS_YUP);
    arrive(scene, 100, 110, 0);
    hold(scene, CONTROL_FORWARD, 0);
    come_to_rest(scene);
    assert_near(feet_of(scene), 0);
}

static void doorway_in_a_hollow_box_and_phantoms_are_walked_through(void **state)
{
    struct scene *scene = *state;
    turn(scene, put(scene, &FRAME, V(103, 100, 1.3F), V(3, 2, 0.5F)), 90, GLMS_YUP);
    object_root(put(scene, &BOX, V(105, 100, 1), V(1, 4, 4)))->flags |= LLUDP_OBJECT_PHANTOM;
    hold(scene, CONTROL_FORWARD, 0);
    pass(scene, 2500);
    assert_near(scene->motion->position.x, 108);
    arrive(scene, 100, 100.9F, 0);
    hold(scene, CONTROL_FORWARD, 0);
    come_to_rest(scene);
    assert_true(scene->motion->position.x < 102.75F);
}

static void thin_prims_stop_a_flyer_and_the_fastest_fall(void **state)
{
    struct scene *scene = *state;
    put(scene, &CYLINDER, V(100, 100, 10), V(20, 20, 0.01F));
    hold(scene, CONTROL_FLY | CONTROL_UP, 0);
    come_to_rest(scene);
    assert_near(feet_of(scene) + BODY_HEIGHT_M, 9.99F);

    arrive(scene, 100, 100, 500);
    come_to_rest(scene);
    assert_near(feet_of(scene), 10);
    put(scene, &BOX, V(108, 100, 12), V(0.01F, 10, 4));
    hold(scene, CONTROL_FLY | CONTROL_FORWARD | CONTROL_DOWN, 0);
    come_to_rest(scene);
    assert_near(scene->motion->position.x, 107.74F);
    assert_near(scene->motion->collision_plane.w, GROUND_M + 10);
}

static void avatar_at_rest_follows_its_floor_and_the_ground(void **state)
{
    struct scene *scene = *state;
    struct object *floor = put(scene, &BOX, V(100, 100, 5), V(4, 4, 0.2F));
    arrive(scene, 100, 100, 5.1F);
    come_to_rest(scene);
    hold(scene, CONTROL_SIT_ON_GROUND, 0);
    put(scene, &BOX, V(100.8F, 100, 6), V(1, 1, 1));
    come_to_rest(scene);
    assert_int_equal(scene->avatar.animations.gait, GAIT_SIT_ON_GROUND);

    object_root(floor)->position.z += 0.3F;
    space_update_object(scene->world, floor);
    come_to_rest(scene);
    assert_near(feet_of(scene), 5.4F);
    take_away(scene, floor);
    come_to_rest(scene);
    assert_near(feet_of(scene), 0);

    const uint32_t patch = 6 * (SIZE_M / TERRAIN_PATCH_M) + 6;
    terrain_set_height(&scene->world->terrain, 100, 100, GROUND_M - 3);
    disturbances_add_patch(&scene->world->disturbances, &scene->world->terrain, patch);
    come_to_rest(scene);
    assert_near(feet_of(scene), -3);
}

static void one_who_is_built_over_or_arrives_inside_is_freed(void **state)
{
    struct scene *scene = *state;
    for (size_t i = 0; i < 3; i++) {
        arrive(scene, 100, 100, 0);
        struct object *lump = put(scene, SHAPES[i], V(100, 100, 0), V(30, 30, 30));
        for (int way = 0; way < 2; way++) {
            come_to_rest(scene);
            assert_near(feet_of(scene), 15);
            arrive(scene, 100, 100, 0);
        }
        take_away(scene, lump);
    }
}

static void one_who_stands_up_stays_on_this_side_of_a_wall(void **state)
{
    struct scene *scene = *state;
    struct error error;
    struct seat seat;
    const struct object *stool = put(scene, &BOX, V(102, 100, 0.25F), V(0.5F, 0.5F, 0.5F));
    put(scene, &BOX, V(102.6F, 100, 2), V(0.05F, 6, 4));
    assert_true(seat_choose(&scene->crowd, &scene->avatar, object_root(stool),
                            (lludp_vec3){0.2F, 0, 0.25F}, &seat, &error));
    crowd_seat(&scene->crowd, &scene->avatar, &seat, scene->now);
    crowd_stand_up(&scene->crowd, &scene->avatar, scene->now);
    come_to_rest(scene);
    assert_true(scene->motion->position.x < 102.35F);
}

static struct object *put_any(struct scene *scene, float spread_m, float largest_m)
{
    const vec3s at = V(100 + between(scene, -spread_m, spread_m),
                       100 + between(scene, -spread_m, spread_m), between(scene, 0, 4));
    const vec3s size = V(between(scene, 0.05F, largest_m), between(scene, 0.05F, largest_m),
                         between(scene, 0.05F, largest_m));
    const vec3s axis = V(between(scene, -1, 1), between(scene, -1, 1), 0.5F);
    return turn(scene, put(scene, SHAPES[nrand48(scene->dice) % SHAPE_COUNT], at, size),
                between(scene, 0, 360), axis);
}

static void put_room(struct scene *scene, float half_m)
{
    for (int side = -1; side <= 1; side += 2) {
        put(scene, &BOX, V(100 + half_m * (float)side, 100, 4), V(0.01F, 3 * half_m, 10));
        put(scene, &BOX, V(100, 100 + half_m * (float)side, 4), V(3 * half_m, 0.01F, 10));
    }
    put(scene, &BOX, V(100, 100, 8), V(3 * half_m, 3 * half_m, 0.01F));
}

static void any_controls_in_a_cluttered_room_keep_the_avatar_in_it_and_out_of_prims(void **state)
{
    struct scene *scene = *state;
    put_room(scene, 6);
    for (int i = 0; i < 40; i++)
        put_any(scene, 6, 3);
    come_to_rest(scene);
    for (int round = 0; round < 400; round++) {
        const uint32_t flags = (uint32_t)nrand48(scene->dice);
        hold(scene, (flags & (CONTROL_UP | CONTROL_DOWN | CONTROL_FLY)) | CONTROL_FORWARD,
             between(scene, 0, 360));
        pass(scene, 100 * (unsigned)between(scene, 1, 12));
        const vec3s at = to_glm(scene->motion->position);
        assert_true(fabsf(at.x - 100) < 6 && fabsf(at.y - 100) < 6 && feet_of(scene) < 8);
        assert_true(glms_vec3_eqv(at, clearance_among_prims(scene->world, at, BODY_HEIGHT_M)));
        if (round % 4 == 0) {
            hold(scene, 0, 0);
            assert_true(come_to_rest(scene) < 5000);
        }
    }
}

static void each_shape_falls_onto_ground_and_prims_and_then_costs_nothing(void **state)
{
    struct scene *scene = *state;
    terrain_set_height(&scene->world->terrain, 50, 51, GROUND_M + 0.01F);
    put(scene, &BOX, V(60, 50, 1), V(8, 8, 2));
    put(scene, &CYLINDER, V(70, 50, 1), V(8, 8, 2));
    const vec3s spots[] = {V(40, 50, 0), V(50, 50, 0), V(60, 50, 2), V(70, 50, 2)};
    for (size_t i = 0; i < (size_t)4 * SHAPE_COUNT; i++) {
        const vec3s spot = spots[i % 4];
        struct object *thing =
            drop(scene, SHAPES[i / 4], glms_vec3_add(spot, V(0, 0, 1.5F)), V(1, 1, 1));
        assert_true(come_to_rest(scene) < 8000);
        assert_float_equal(place_of(thing).z, spot.z + 0.5F, 0.05F);
        assert_true(thing->collider_ms > 0);
        assert_int_equal(scene->stops, i + 1);
        take_away(scene, thing);
    }
}

static void object_that_lies_still_is_not_changed_by_being_woken(void **state)
{
    struct scene *scene = *state;
    drop(scene, &BOX, V(50, 50, 0.5F), V(1, 1, 1));
    come_to_rest(scene);
    assert_int_equal(scene->moves, 0);
}

static void stack_stands_and_falls_when_its_base_is_removed(void **state)
{
    struct scene *scene = *state;
    struct object *base = put(scene, &BOX, V(50, 50, 0.5F), V(2, 2, 1));
    const struct object *top = NULL;
    for (int i = 0; i < 4; i++)
        top = drop(scene, &BOX, V(50, 50, 1.3F + 0.55F * (float)i), V(0.5F, 0.5F, 0.5F));
    come_to_rest(scene);
    assert_near(place_of(top).z, 2.75F);
    object_root(base)->position.z -= 0.2F;
    space_update_object(scene->world, base);
    come_to_rest(scene);
    assert_near(place_of(top).z, 2.55F);
    take_away(scene, base);
    come_to_rest(scene);
    assert_true(place_of(top).z < 1.8F);
}

static void small_fast_object_does_not_pass_a_thin_floor(void **state)
{
    struct scene *scene = *state;
    put(scene, &BOX, V(50, 50, 10), V(98, 98, 0.01F));
    put(scene, &CYLINDER, V(150, 50, 10), V(98, 98, 0.01F));
    for (size_t i = 0; i < (size_t)2 * SHAPE_COUNT; i++) {
        struct object *thing = drop(scene, SHAPES[i / 2], V(i % 2 ? 50 : 150, 50, 150 + (float)i),
                                    V(0.2F, 0.2F, 0.2F));
        come_to_rest(scene);
        assert_float_equal(place_of(thing).z, 10.1F, 0.05F);
        take_away(scene, thing);
    }
}

static void set_physics(struct object *object, float density, float friction, float restitution,
                        float gravity)
{
    struct error error;
    assert_true(prim_set_physics(object_root(object),
                                 (struct prim_physics){density, friction, restitution, gravity},
                                 &error));
}

static void gravity_friction_and_restitution_come_from_the_prim(void **state)
{
    struct scene *scene = *state;
    struct object *weightless = drop(scene, &BOX, V(20, 20, 5), V(1, 1, 1));
    set_physics(weightless, 1000, 0.6F, 0.5F, 0);
    set_physics(put(scene, &BOX, V(30, 20, 0), V(4, 4, 1)), 1000, 0.6F, 1, 1);
    struct object *bouncy = drop(scene, &BALL, V(30, 20, 6), V(1, 1, 1));
    set_physics(bouncy, 1000, 0.6F, 0.9F, 1);
    turn(scene, put(scene, &BOX, V(50, 20, 2), V(12, 8, 0.1F)), 15, GLMS_YUP);
    const struct object *rough =
        turn(scene, drop(scene, &BOX, V(50, 18, 2.6F), V(1, 1, 1)), 15, GLMS_YUP);
    struct object *slick =
        turn(scene, drop(scene, &BOX, V(50, 22, 2.6F), V(1, 1, 1)), 15, GLMS_YUP);
    set_physics(slick, 1000, 0.01F, 0.5F, 1);

    pass(scene, 1900);
    assert_true(place_of(bouncy).z > 4.5F);
    assert_true(place_of(slick).x > 52);
    assert_true(place_of(rough).x < 50.1F);
    assert_near(place_of(weightless).z, 5);
}

static void walker_pushes_a_light_box_but_not_a_dense_one(void **state)
{
    struct scene *scene = *state;
    const struct object *light = drop(scene, &BOX, V(102, 100, 0.25F), V(0.5F, 0.5F, 0.5F));
    struct object *dense = drop(scene, &BOX, V(102, 110, 0.5F), V(1, 1, 1));
    set_physics(dense, 20000, 0.6F, 0.5F, 1);
    come_to_rest(scene);
    hold(scene, CONTROL_FORWARD, 0);
    pass(scene, 3000);
    assert_true(place_of(light).x > 104);
    arrive(scene, 100, 110, 0);
    hold(scene, CONTROL_FORWARD, 0);
    come_to_rest(scene);
    assert_near(place_of(dense).x, 102);
}

static void linkset_falls_as_one_and_carries_its_sitter(void **state)
{
    struct scene *scene = *state;
    struct error error;
    struct seat seat;
    struct object *bench = build_boxes(3);
    for (size_t i = 0; i < 3; i++)
        bench->prims[i]->shape = BOX;
    bench->prims[2]->position.z = -1;
    bench->prims[1]->position = (lludp_vec3){-2, 0, -1};
    object_root(bench)->position = (lludp_vec3){103, 100, GROUND_M + 3};
    object_root(bench)->flags = LLUDP_OBJECT_PHYSICAL;
    assert_true(world_add_object(scene->world, bench, &error));
    assert_true(seat_choose(&scene->crowd, &scene->avatar, object_root(bench), (lludp_vec3){0},
                            &seat, &error));
    crowd_seat(&scene->crowd, &scene->avatar, &seat, scene->now);
    const float seated_m = scene->motion->position.z;

    pass(scene, 300);
    lludp_motion motion;
    assert_true(dynamics_motion(scene->dynamics, bench, &motion));
    assert_near(motion.velocity.z, -9.8F * 0.3F);
    assert_near(motion.acceleration.z, -9.8F);
    come_to_rest(scene);
    assert_false(dynamics_motion(scene->dynamics, bench, &motion));
    assert_near(place_of(bench).z, 1.5F);
    assert_near(scene->motion->position.z, seated_m - 1.5F);
}

static void grip_draws_and_turns_an_object_until_its_holder_lets_go(void **state)
{
    struct scene *scene = *state;
    struct error error;
    struct object *box = drop(scene, &BOX, V(50, 50, 0.5F), V(1, 1, 1));
    put(scene, &BOX, V(60, 50, 5), V(0.01F, 20, 10));
    const vec3s target = V(55, 50, GROUND_M + 4), beyond = V(90, 50, GROUND_M + 4);
    const versors rotation = glms_quatv(1, GLMS_ZUP);
    assert_true(dynamics_grip(scene->dynamics, box, HOLDER_ID, &target, &rotation, &error));
    pass(scene, 2000);
    assert_near(glms_vec3_distance(object_pose(box).position, target), 0);
    assert_near(object_pose(box).rotation.z, rotation.z);
    assert_false(dynamics_grip(scene->dynamics, box, (lludp_uuid){{2}}, &target, NULL, &error));

    assert_true(dynamics_grip(scene->dynamics, box, HOLDER_ID, &beyond, NULL, &error));
    pass(scene, 3000);
    assert_true(place_of(box).x < 60);
    dynamics_release(scene->dynamics, HOLDER_ID);
    come_to_rest(scene);
    assert_near(place_of(box).z, 0.5F);
}

static void thrown_object_stops_at_the_edge_and_a_buried_one_comes_up(void **state)
{
    struct scene *scene = *state;
    struct error error;
    struct object *ball = drop(scene, &BALL, V(10, 50, 3), V(1, 1, 1));
    const struct object *buried = drop(scene, &BOX, V(50, 50, -20), V(1, 1, 1));
    const vec3s target = V(0, 50, GROUND_M + 3);
    assert_true(dynamics_grip(scene->dynamics, ball, HOLDER_ID, &target, NULL, &error));
    pass(scene, 300);
    dynamics_release(scene->dynamics, HOLDER_ID);
    come_to_rest(scene);
    assert_near(place_of(ball).x, 0.01F);
    assert_near(place_of(buried).z, 0.5F);
}

static void launch(struct scene *scene, vec3s at, int8_t barred_edge)
{
    const struct impetus impetus = {
        .velocity = {10, 2, 0}, .spin_rad_per_s = {0, 0, 3}, .edges = {barred_edge, 0}};
    dynamics_launch(scene->dynamics, drop(scene, &BALL, at, V(1, 1, 1)), &impetus, 1000);
    pass(scene, 900);
}

static void launched_object_reports_its_motion_at_an_edge_that_is_not_barred(void **state)
{
    struct scene *scene = *state;
    launch(scene, V(250, 100, 50), 1);
    assert_false(impetus_meets_edge(&scene->at_edge));
    launch(scene, V(250, 120, 50), -1);
    assert_true(scene->at_edge.edges[0] == 1 && scene->at_edge.edges[1] == 0);
    assert_near(scene->at_edge.velocity.x, 10);
    assert_near(scene->at_edge.velocity.y, 2);
    assert_near(scene->at_edge.spin_rad_per_s.z, 3);
}

static void thrown_object_enters_only_a_parcel_that_lets_it_in(void **state)
{
    struct scene *scene = *state;
    struct error error;
    struct division division;
    const struct land_rectangle east = {.west = 60, .east = SIZE_M, .north = SIZE_M};
    assert_true(land_divide(scene->world, &(struct actor){.god_level = UINT8_MAX}, east, &division,
                            &error));
    division.piece->owner_id.bytes[0] = 1;
    for (int is_open = 0; is_open < 2; is_open++) {
        division.piece->flags = is_open ? PARCEL_ALLOW_ALL_OBJECT_ENTRY : 0;
        struct object *ball = drop(scene, &BALL, V(50, 50, 3), V(1, 1, 1));
        const vec3s target = V(59, 50, GROUND_M + 3);
        assert_true(dynamics_grip(scene->dynamics, ball, HOLDER_ID, &target, NULL, &error));
        pass(scene, 300);
        dynamics_release(scene->dynamics, HOLDER_ID);
        assert_true(come_to_rest(scene) < DYNAMICS_MAX_RESTLESS_S * 1000);
        assert_int_equal(place_of(ball).x >= 60, is_open);
        take_away(scene, ball);
    }
}

/* A prim that is shaped on another thread is awaited just as a mesh is. */
static void avatar_and_object_wait_above_a_floor_whose_shape_is_awaited(void **state)
{
    struct scene *scene = *state;
    struct solid_cache *solids = &scene->world->solids;
    put(scene, &CYLINDER, V(50, 50, 10), V(10, 10, 1));
    solids->triangles_left = 0;
    const struct object *box = drop(scene, &BOX, V(48, 50, 12), V(1, 1, 1));
    arrive(scene, 52, 50, 11);
    pass(scene, 3000);
    assert_true(place_of(box).z > 10.9F);
    assert_true(feet_of(scene) > 10); /* it may sink by a step */
    struct recipe recipe;
    assert_int_equal(solid_cache_list_wanted(solids, &recipe, 1), 1);
    solid_cache_deliver(solids, &recipe, recipe_extrude(&recipe));
    come_to_rest(scene);
    assert_near(place_of(box).z, 11);
    assert_near(feet_of(scene), 10.5F);
}

static void selection_and_the_regions_switches_stop_objects(void **state)
{
    struct scene *scene = *state;
    put(scene, &BOX, V(50, 50, 5), V(4, 4, 1));
    struct object *box = drop(scene, &BOX, V(50, 50, 20), V(1, 1, 1));
    uint32_t *flags = &scene->world->settings.flags;
    pass(scene, 500);
    object_root(box)->hold_count = 1;
    come_to_rest(scene);
    const float held_m = place_of(box).z;
    assert_true(held_m > 18 && held_m < 19);
    assert_int_equal(scene->stops, 1);

    object_root(box)->hold_count = 0;
    const struct {
        uint32_t flags;
        float height_m;
    } cases[] = {{SETTING_SKIP_PHYSICS, held_m}, {0, 6}, {SETTING_SKIP_COLLISIONS, 0.5F}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        *flags = cases[i].flags;
        disturbances_add_everywhere(&scene->world->disturbances);
        come_to_rest(scene);
        assert_near(place_of(box).z, cases[i].height_m);
    }
}

static void objects_past_the_limit_wait_their_turn_and_may_vanish_meanwhile(void **state)
{
    struct scene *scene = *state;
    enum { COUNT = DYNAMICS_MAX_AWAKE + 20, ACROSS = 16 };
    struct object *boxes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const div_t spot = div(i, ACROSS);
        boxes[i] = drop(scene, &BOX, V(10 + 2 * (float)spot.rem, 10 + 2 * (float)spot.quot, 2),
                        V(1, 1, 1));
    }
    pass(scene, 400);
    assert_true(place_of(boxes[DYNAMICS_MAX_AWAKE - 1]).z < 1.9F);
    assert_near(place_of(boxes[DYNAMICS_MAX_AWAKE]).z, 2);
    take_away(scene, boxes[0]);
    take_away(scene, boxes[COUNT - 1]);
    come_to_rest(scene);
    for (int i = 1; i < COUNT - 1; i++)
        assert_near(place_of(boxes[i]).z, 0.5F);
}

static void *let_a_heap_settle(void *context)
{
    struct scene *scene = context;
    for (unsigned ms = 0; ms < LONGEST_REST_MS && (ms == 0 || dynamics_are_busy(scene->dynamics));
         ms += DYNAMICS_STEP_MS)
        step_objects(scene);
    return NULL;
}

static void heaps_of_any_shapes_come_to_rest_on_two_threads_at_once(void **state)
{
    void *second;
    set_up(&second);
    struct scene *scenes[] = {*state, second};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) {
        scenes[i]->dice[1] = (unsigned short)(i + 1);
        terrain_shape_island(&scenes[i]->world->terrain, GROUND_M - 2);
        for (int count = 0; count < 10; count++)
            object_root(put_any(scenes[i], 1.5F, 1.5F))->flags =
                count < 8 ? LLUDP_OBJECT_PHYSICAL : 0;
        assert_int_equal(pthread_create(&threads[i], NULL, let_a_heap_settle, scenes[i]), 0);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        assert_false(dynamics_are_busy(scenes[i]->dynamics));
        for (size_t n = 0; n < scenes[i]->world->object_count; n++) {
            const vec3s at = place_of(scenes[i]->world->objects[n]);
            assert_true(at.z + GROUND_M >
                        terrain_height_at(&scenes[i]->world->terrain, at.x, at.y));
        }
    }
    scene_tear_down(&second);
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, scene_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(walker_rests_against_a_wall_and_goes_on_when_it_is_removed),
        SCENE_TEST(walker_slides_along_a_wall_of_many_prims_at_a_steady_velocity),
        SCENE_TEST(walker_climbs_stairs_but_not_a_table_and_falls_off_the_top),
        SCENE_TEST(walker_follows_a_ramp_and_is_stopped_by_a_steep_one),
        SCENE_TEST(doorway_in_a_hollow_box_and_phantoms_are_walked_through),
        SCENE_TEST(thin_prims_stop_a_flyer_and_the_fastest_fall),
        SCENE_TEST(avatar_at_rest_follows_its_floor_and_the_ground),
        SCENE_TEST(one_who_is_built_over_or_arrives_inside_is_freed),
        SCENE_TEST(one_who_stands_up_stays_on_this_side_of_a_wall),
        SCENE_TEST(any_controls_in_a_cluttered_room_keep_the_avatar_in_it_and_out_of_prims),
        SCENE_TEST(each_shape_falls_onto_ground_and_prims_and_then_costs_nothing),
        SCENE_TEST(object_that_lies_still_is_not_changed_by_being_woken),
        SCENE_TEST(stack_stands_and_falls_when_its_base_is_removed),
        SCENE_TEST(small_fast_object_does_not_pass_a_thin_floor),
        SCENE_TEST(gravity_friction_and_restitution_come_from_the_prim),
        SCENE_TEST(walker_pushes_a_light_box_but_not_a_dense_one),
        SCENE_TEST(linkset_falls_as_one_and_carries_its_sitter),
        SCENE_TEST(grip_draws_and_turns_an_object_until_its_holder_lets_go),
        SCENE_TEST(thrown_object_stops_at_the_edge_and_a_buried_one_comes_up),
        SCENE_TEST(launched_object_reports_its_motion_at_an_edge_that_is_not_barred),
        SCENE_TEST(thrown_object_enters_only_a_parcel_that_lets_it_in),
        SCENE_TEST(avatar_and_object_wait_above_a_floor_whose_shape_is_awaited),
        SCENE_TEST(selection_and_the_regions_switches_stop_objects),
        SCENE_TEST(objects_past_the_limit_wait_their_turn_and_may_vanish_meanwhile),
        SCENE_TEST(heaps_of_any_shapes_come_to_rest_on_two_threads_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
