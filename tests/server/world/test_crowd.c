/* Avatars moving over terrain, seen through the crowd as a region sees them. */
#include <math.h>
#include <stdlib.h>

#include "server/world/scene.h"

#define STANDING_M (GROUND_M + BODY_HEIGHT_M / 2)
#define assert_near(value, expected) assert_float_equal((value), (expected), 0.01F)

enum { NUDGE_FORWARD = CONTROL_FORWARD << CONTROL_NUDGE_SHIFT };

static const lludp_quat EAST = {0, 0, 0, 1};
static const lludp_quat NORTH = {0, 0, (float)M_SQRT1_2, (float)M_SQRT1_2};

/* Level as far as x = 130, then rising or falling eastward for 20 m. */
static void shape_ground(struct scene *scene, float slope)
{
    float *heights = scene->world->terrain.heights;
    for (size_t i = 0; i < (size_t)SIZE_M * SIZE_M; i++)
        heights[i] = GROUND_M + slope * fminf(fmaxf((float)(i % SIZE_M) - 130, 0), 20);
}

static unsigned take_changes(struct scene *scene)
{
    unsigned changes = 0;
    crowd_take_change(&scene->crowd, &changes);
    return changes;
}

static void arrive(struct scene *scene, float x, float y, float z)
{
    scene_arrive(scene, (lludp_vec3){x, y, z});
    take_changes(scene);
}

static int set_up(void **state)
{
    *state = scene_create(true);
    arrive(*state, 128, 128, 0);
    return 0;
}

static void steer(struct scene *scene, struct controls controls)
{
    crowd_steer(&scene->crowd, &scene->avatar, &controls, scene->now);
}

static void hold(struct scene *scene, uint32_t flags)
{
    steer(scene, (struct controls){.flags = flags, .rotation = EAST});
}

static void pass(struct scene *scene, unsigned duration_ms)
{
    for (unsigned passed = 0; passed < duration_ms; passed += CROWD_STEP_MS) {
        scene->now += CROWD_STEP_MS;
        crowd_step(&scene->crowd, scene->now);
    }
}

static enum gait gait_of(const struct scene *scene)
{
    return scene->avatar.animations.gait;
}

static void avatar_arrives_standing_on_the_ground_and_is_not_stepped(void **state)
{
    struct scene *scene = *state;
    assert_near(scene->motion->position.z, STANDING_M);
    assert_near(scene->motion->collision_plane.z, 1);
    assert_near(scene->motion->collision_plane.w, GROUND_M);
    assert_string_equal(lludp_uuid_format(scene->avatar.animations.playing[0].id).text,
                        "2408fe9e-df1d-1d7d-f4ff-1384fa7b350f");
    assert_false(crowd_is_moving(&scene->crowd));
    pass(scene, 1000);
    assert_int_equal(take_changes(scene), 0);
}

static void each_gait_has_its_velocity_at_once(void **state)
{
    static const struct {
        struct controls controls;
        enum gait gait;
        lludp_vec3 velocity;
    } CASES[] = {
        {{.flags = CONTROL_FORWARD}, GAIT_WALK, {3.2F, 0, 0}},
        {{.flags = CONTROL_BACK}, GAIT_WALK, {-3.2F, 0, 0}},
        {{.flags = CONTROL_FORWARD | CONTROL_LEFT}, GAIT_WALK, {2.26F, 2.26F, 0}},
        {{.flags = CONTROL_RIGHT, .run = true}, GAIT_RUN, {0, -5.13F, 0}},
        {{.flags = CONTROL_FORWARD | CONTROL_BACK}, GAIT_STAND, {0, 0, 0}},
        {{.flags = CONTROL_FORWARD | CONTROL_STOP}, GAIT_STAND, {0, 0, 0}},
        {{.flags = CONTROL_TURN_LEFT}, GAIT_TURN_LEFT, {0, 0, 0}},
        {{.flags = CONTROL_TURN_RIGHT}, GAIT_TURN_RIGHT, {0, 0, 0}},
        {{.flags = CONTROL_DOWN}, GAIT_CROUCH, {0, 0, 0}},
        {{.flags = CONTROL_DOWN | CONTROL_FORWARD}, GAIT_CROUCH_WALK, {2, 0, 0}},
        {{.flags = CONTROL_FLY}, GAIT_HOVER, {0, 0, 0}},
        {{.flags = CONTROL_FLY | CONTROL_UP}, GAIT_HOVER_UP, {0, 0, 16}},
        {{.flags = CONTROL_FLY | CONTROL_DOWN}, GAIT_HOVER_DOWN, {0, 0, 0}},
        {{.flags = CONTROL_FLY | CONTROL_FORWARD}, GAIT_FLY, {16, 0, 0}},
        {{.flags = CONTROL_FLY | NUDGE_FORWARD}, GAIT_FLY_SLOWLY, {8, 0, 0}},
    };
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        steer(scene, CASES[i].controls);
        assert_int_equal(gait_of(scene), CASES[i].gait);
        assert_near(scene->motion->velocity.x, CASES[i].velocity.x);
        assert_near(scene->motion->velocity.y, CASES[i].velocity.y);
        assert_near(scene->motion->velocity.z, CASES[i].velocity.z);
    }
}

static void turn_between_steps_happens_where_the_avatar_then_is(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_FORWARD);
    pass(scene, 1000);
    take_changes(scene);
    scene->now += 50;
    steer(scene, (struct controls){.flags = CONTROL_FORWARD, .rotation = NORTH});
    assert_int_equal(take_changes(scene), AVATAR_MOVED);
    assert_near(scene->motion->position.x, 128 + 3.2F * 1.05F);
    assert_near(scene->motion->velocity.x, 0);
    assert_near(scene->motion->velocity.y, 3.2F);
}

static void repeated_controls_change_nothing(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_FORWARD);
    assert_int_equal(take_changes(scene), AVATAR_MOVED | AVATAR_ANIMATED);
    scene->now += 20;
    hold(scene, CONTROL_FORWARD | 1U << 10); /* "fast", which viewers set in any walk */
    assert_int_equal(take_changes(scene), 0);
}

static void stopping_ends_the_stepping(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_FORWARD);
    assert_true(crowd_is_moving(&scene->crowd));
    hold(scene, 0);
    assert_false(crowd_is_moving(&scene->crowd));
    assert_int_equal(gait_of(scene), GAIT_STAND);
}

static void tap_moves_a_little_even_if_its_release_comes_with_it(void **state)
{
    struct scene *scene = *state;
    hold(scene, NUDGE_FORWARD);
    hold(scene, 0);
    pass(scene, 1000);
    assert_near(scene->motion->position.x, 128.16F);
    assert_false(crowd_is_moving(&scene->crowd));
}

static void walker_follows_slopes_up_and_down(void **state)
{
    struct scene *scene = *state;
    for (int sign = -1; sign <= 1; sign += 2) {
        float slope = 0.5F * (float)sign;
        shape_ground(scene, slope);
        arrive(scene, 128, 128, 0);
        hold(scene, CONTROL_FORWARD);
        pass(scene, 3000);
        lludp_vec3 at = scene->motion->position;
        lludp_vec4 plane = scene->motion->collision_plane;
        assert_near(at.z, STANDING_M + slope * (at.x - 130));
        assert_near(scene->motion->velocity.z, slope * 3.2F);
        assert_near(plane.x / plane.z, -slope);
        assert_near(plane.x * at.x + plane.z * (at.z - BODY_HEIGHT_M / 2), plane.w);
        assert_int_equal(gait_of(scene), GAIT_WALK);
    }
}

static void walker_falls_off_a_cliff_and_climbs_one_slowly(void **state)
{
    struct scene *scene = *state;
    shape_ground(scene, -20);
    hold(scene, CONTROL_FORWARD);
    pass(scene, 1500);
    assert_int_equal(gait_of(scene), GAIT_FALL);

    shape_ground(scene, 20);
    arrive(scene, 131, 128, 0);
    hold(scene, CONTROL_FORWARD);
    pass(scene, 1000);
    assert_near(scene->motion->position.z, STANDING_M + 20 + 3.2F);
}

static void jump_rises_lands_and_comes_to_rest(void **state)
{
    static const enum gait GAITS[] = {GAIT_PRE_JUMP, GAIT_JUMP, GAIT_LAND, GAIT_STAND};
    struct scene *scene = *state;
    hold(scene, CONTROL_UP);
    float peak_m = 0;
    for (size_t i = 0; i < COUNT_OF(GAITS); i++) {
        assert_int_equal(gait_of(scene), GAITS[i]);
        for (int step = 0; step < 30 && gait_of(scene) == GAITS[i]; step++) {
            pass(scene, CROWD_STEP_MS);
            peak_m = fmaxf(peak_m, scene->motion->position.z - STANDING_M);
        }
    }
    assert_near(peak_m, 6 * 6 / (2 * 9.8F));
    assert_near(scene->motion->position.z, STANDING_M);
    assert_false(crowd_is_moving(&scene->crowd));
}

static void viewer_can_end_the_pre_jump_early(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_UP);
    hold(scene, CONTROL_FINISH_ANIMATION);
    assert_int_equal(gait_of(scene), GAIT_JUMP);
    assert_true(scene->motion->velocity.z > 0);
}

static void flyer_hovers_and_then_falls_no_faster_than_the_limit(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_FLY | CONTROL_UP);
    pass(scene, 20000);
    hold(scene, CONTROL_FLY);
    assert_false(crowd_is_moving(&scene->crowd));
    assert_near(scene->motion->position.z, STANDING_M + 320);
    assert_near(scene->motion->collision_plane.z, 0);

    hold(scene, 0);
    assert_int_equal(gait_of(scene), GAIT_FALL);
    pass(scene, 7000);
    assert_near(scene->motion->velocity.z, -BODY_TERMINAL_SPEED_M_PER_S);
    assert_near(scene->motion->acceleration.z, 0);
    pass(scene, 2300);
    assert_int_equal(gait_of(scene), GAIT_HARD_LAND);
    assert_near(scene->motion->position.z, STANDING_M);
}

static void nobody_flies_where_the_region_forbids_it(void **state)
{
    struct scene *scene = *state;
    scene->world->settings.flags |= SETTING_BLOCK_FLY;
    hold(scene, CONTROL_FLY | CONTROL_UP | CONTROL_FORWARD);
    pass(scene, 3000);
    assert_int_equal(gait_of(scene), GAIT_WALK);
    assert_near(scene->motion->position.z, STANDING_M);
}

static void edge_stops_a_walker_and_slides_one_who_comes_at_an_angle(void **state)
{
    struct scene *scene = *state;
    arrive(scene, 128, 254, 0);
    steer(scene, (struct controls){.flags = CONTROL_FORWARD, .rotation = NORTH});
    pass(scene, 1000);
    assert_near(scene->motion->position.y, SIZE_M - BODY_EDGE_MARGIN_M);
    assert_false(crowd_is_moving(&scene->crowd));

    hold(scene, CONTROL_FORWARD | CONTROL_LEFT);
    assert_near(scene->motion->velocity.x, 2.26F);
    assert_near(scene->motion->velocity.y, 0);
}

static void entering_a_parcel_is_reported_once(void **state)
{
    struct scene *scene = *state;
    arrive(scene, 2, 2, 0);
    hold(scene, CONTROL_FORWARD);
    unsigned entries = 0;
    for (int step = 0; step < 30; step++) {
        pass(scene, CROWD_STEP_MS);
        entries += (take_changes(scene) & AVATAR_ENTERED_PARCEL) != 0;
    }
    assert_int_equal(entries, 1);
    assert_string_equal(scene->avatar.parcel->name, "The rest");
}

static void viewers_animations_are_bounded_and_leave_the_gait_alone(void **state)
{
    struct scene *scene = *state;
    const struct animations *animations = &scene->avatar.animations;
    crowd_animate(&scene->crowd, &scene->avatar, animations->playing[0].id, false);
    assert_int_equal(take_changes(scene), 0);
    for (int i = 0; i < 200; i++)
        crowd_animate(&scene->crowd, &scene->avatar, (lludp_uuid){{(uint8_t)(1 + i / 2)}}, true);
    assert_int_equal(animations->count, ANIMATIONS_MAX);

    take_changes(scene);
    crowd_animate(&scene->crowd, &scene->avatar, (lludp_uuid){{1}}, false);
    assert_int_equal(take_changes(scene), AVATAR_ANIMATED);
    hold(scene, CONTROL_FORWARD);
    assert_int_equal(animations->count, ANIMATIONS_MAX - 1);
    assert_int_equal(animations->playing[1].id.bytes[0], 2);
    assert_true(animations->playing[0].sequence > animations->playing[1].sequence);
}

static void removed_avatar_leaves_both_lists(void **state)
{
    struct scene *scene = *state;
    hold(scene, CONTROL_FORWARD);
    crowd_remove(&scene->crowd, &scene->avatar);
    assert_false(crowd_is_moving(&scene->crowd));
    assert_int_equal(take_changes(scene), 0);
}

static float any_float(struct dice *dice)
{
    static const float ODD[] = {0, NAN, INFINITY, -INFINITY, 3e38F, 1e-30F};
    return dice_chance(dice, 0.2) ? ODD[dice_below(dice, COUNT_OF(ODD))]
                                  : dice_between(dice, -300, 300);
}

static void assert_sound(const struct scene *scene)
{
    lludp_vec3 at = scene->motion->position;
    lludp_vec3 velocity = scene->motion->velocity;
    lludp_quat q = scene->motion->rotation;
    assert_true(at.x > 0 && at.x < SIZE_M && at.y > 0 && at.y < SIZE_M && at.z <= BODY_CEILING_M);
    assert_true(at.z > terrain_height_at(&scene->world->terrain, at.x, at.y));
    assert_true(hypotf(velocity.x, velocity.y) < BODY_FLY_SPEED_M_PER_S + 0.01F);
    assert_true(fabsf(velocity.z) <= BODY_TERMINAL_SPEED_M_PER_S);
    assert_true(fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-4F);
    assert_true(isfinite(scene->motion->collision_plane.w));
}

static void any_input_leaves_a_sound_avatar_that_comes_to_rest(void **state)
{
    struct scene *scene = *state;
    for (unsigned seed = 0; seed < seed_count(40); seed++) {
        struct dice dice = {seed};
        shape_ground(scene, dice_between(&dice, -30, 30));
        arrive(scene, any_float(&dice), any_float(&dice), any_float(&dice));
        for (int change = 0; change < 100; change++) {
            assert_sound(scene);
            struct controls controls = {.flags = (uint32_t)dice_roll(&dice)};
            controls.rotation.x = any_float(&dice);
            controls.rotation.y = any_float(&dice);
            controls.rotation.z = any_float(&dice);
            controls.rotation.w = any_float(&dice);
            steer(scene, controls);
            assert_sound(scene);
            pass(scene, dice_below(&dice, 2000));
        }
        hold(scene, 0);
        hold(scene, CONTROL_STAND_UP);
        pass(scene, 300 * 1000);
        assert_false(crowd_is_moving(&scene->crowd));
        assert_int_equal(gait_of(scene), GAIT_STAND);
    }
}

static void pilot(struct scene *scene, float x, float y, float z)
{
    crowd_pilot(&scene->crowd, &scene->avatar, (lludp_vec3){x, y, z}, scene->now);
}

static void assert_rests_at(const struct scene *scene, float x, float y, float z)
{
    assert_false(crowd_is_moving(&scene->crowd));
    assert_near(scene->motion->position.x, x);
    assert_near(scene->motion->position.y, y);
    assert_near(scene->motion->position.z, z);
}

static void autopilot_walks_to_its_target_and_stops_exactly_there(void **state)
{
    struct scene *scene = *state;
    shape_ground(scene, 0.5F);
    hold(scene, CONTROL_SIT_ON_GROUND);
    pilot(scene, 140, 119, 0);
    assert_int_equal(gait_of(scene), GAIT_WALK);
    assert_near(scene->motion->velocity.y, -0.6F * BODY_WALK_SPEED_M_PER_S);
    pass(scene, 4800);
    assert_rests_at(scene, 140, 119, STANDING_M + 5);
    assert_int_equal(gait_of(scene), GAIT_STAND);
    assert_near(body_facing(&scene->avatar.body).x, 0.8F);
}

static void autopilot_flies_to_a_target_in_the_air(void **state)
{
    static const lludp_vec3 TARGETS[] = {{100, 150, 40}, {100, 150, 90}, {103, 150, 30}};
    struct scene *scene = *state;
    hold(scene, CONTROL_FLY);
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        pilot(scene, TARGETS[i].x, TARGETS[i].y, TARGETS[i].z);
        pass(scene, 4000);
        assert_rests_at(scene, TARGETS[i].x, TARGETS[i].y, TARGETS[i].z);
        assert_int_equal(gait_of(scene), GAIT_HOVER);
    }
}

static void autopilot_yields_to_a_direction_but_not_to_a_turn(void **state)
{
    static const uint32_t PRESSES[] = {CONTROL_BACK, NUDGE_FORWARD, CONTROL_STOP,
                                       CONTROL_SIT_ON_GROUND};
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(PRESSES); i++) {
        pilot(scene, 10, 128, 0);
        steer(scene, (struct controls){.rotation = NORTH});
        assert_near(scene->motion->velocity.x, -BODY_WALK_SPEED_M_PER_S);
        hold(scene, PRESSES[i]);
        hold(scene, CONTROL_STAND_UP);
        pass(scene, 200);
        assert_false(crowd_is_moving(&scene->crowd));
    }
}

static void autopilot_stops_short_of_what_it_cannot_reach(void **state)
{
    struct scene *scene = *state;
    pilot(scene, 126, 128, 500);
    pass(scene, 1000);
    assert_rests_at(scene, 126, 128, STANDING_M);

    pilot(scene, -1000, 128, 0);
    pass(scene, 40 * 1000);
    assert_rests_at(scene, BODY_EDGE_MARGIN_M, 128, STANDING_M);

    shape_ground(scene, 50);
    arrive(scene, 128, 128, 0);
    pilot(scene, 160, 128, 0);
    pass(scene, 2 * COURSE_PATIENCE_MS);
    assert_false(crowd_is_moving(&scene->crowd));
    assert_true(scene->motion->position.x < 131);
}

static void autopilot_ends_from_any_start_to_any_target(void **state)
{
    struct scene *scene = *state;
    for (unsigned seed = 0; seed < seed_count(50); seed++) {
        struct dice dice = {seed};
        shape_ground(scene, dice_between(&dice, -0.8F, 0.8F));
        arrive(scene, dice_between(&dice, -50, 300), dice_between(&dice, -50, 300), 50);
        const bool flies = dice_chance(&dice, 0.5);
        hold(scene, flies ? CONTROL_FLY : 0);
        const lludp_vec3 wish = {dice_between(&dice, -50, 300), dice_between(&dice, -50, 300),
                                 dice_chance(&dice, 0.2) ? NAN : dice_between(&dice, 0, 200)};
        const lludp_vec3 end = body_nearest_place(scene->world, wish);
        pilot(scene, wish.x, wish.y, wish.z);
        pass(scene, 120 * 1000);
        assert_rests_at(scene, end.x, end.y, flies ? end.z : scene->motion->position.z);
    }
}

static void resizing_keeps_the_feet_on_the_ground(void **state)
{
    static const float HEIGHTS_M[][2] = {
        {2.5F, 2.5F}, {1e9F, BODY_MAX_HEIGHT_M}, {0, BODY_HEIGHT_M}, {1e-9F, BODY_MIN_HEIGHT_M}};
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(HEIGHTS_M); i++) {
        crowd_resize(&scene->crowd, &scene->avatar, HEIGHTS_M[i][0], scene->now);
        assert_true(take_changes(scene) & AVATAR_RESIZED);
        assert_rests_at(scene, 128, 128, GROUND_M + HEIGHTS_M[i][1] / 2);
        assert_near(scene->motion->collision_plane.w, GROUND_M);
    }
    hold(scene, CONTROL_FORWARD);
    pass(scene, 500);
    assert_near(scene->motion->position.z, GROUND_M + BODY_MIN_HEIGHT_M / 2);
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, scene_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(avatar_arrives_standing_on_the_ground_and_is_not_stepped),
        SCENE_TEST(each_gait_has_its_velocity_at_once),
        SCENE_TEST(turn_between_steps_happens_where_the_avatar_then_is),
        SCENE_TEST(repeated_controls_change_nothing),
        SCENE_TEST(stopping_ends_the_stepping),
        SCENE_TEST(tap_moves_a_little_even_if_its_release_comes_with_it),
        SCENE_TEST(walker_follows_slopes_up_and_down),
        SCENE_TEST(walker_falls_off_a_cliff_and_climbs_one_slowly),
        SCENE_TEST(jump_rises_lands_and_comes_to_rest),
        SCENE_TEST(viewer_can_end_the_pre_jump_early),
        SCENE_TEST(flyer_hovers_and_then_falls_no_faster_than_the_limit),
        SCENE_TEST(nobody_flies_where_the_region_forbids_it),
        SCENE_TEST(edge_stops_a_walker_and_slides_one_who_comes_at_an_angle),
        SCENE_TEST(entering_a_parcel_is_reported_once),
        SCENE_TEST(viewers_animations_are_bounded_and_leave_the_gait_alone),
        SCENE_TEST(removed_avatar_leaves_both_lists),
        SCENE_TEST(any_input_leaves_a_sound_avatar_that_comes_to_rest),
        SCENE_TEST(autopilot_walks_to_its_target_and_stops_exactly_there),
        SCENE_TEST(autopilot_flies_to_a_target_in_the_air),
        SCENE_TEST(autopilot_yields_to_a_direction_but_not_to_a_turn),
        SCENE_TEST(autopilot_stops_short_of_what_it_cannot_reach),
        SCENE_TEST(autopilot_ends_from_any_start_to_any_target),
        SCENE_TEST(resizing_keeps_the_feet_on_the_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
