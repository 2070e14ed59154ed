/* Which AgentUpdates reach the host, and as which event. */
#include "lib/sim/sim.h"

enum { MOVEMENT = 1, CAMERA = 2, FORWARD = 1 << 0, FINISH_ANIMATION = 1 << 15 };

struct watch {
    struct viewer *viewer;
    lludp_agent_update update; /* the next to be sent */
    unsigned events;
    uint32_t controls;
};

static void on_movement(lludp_client *client, const lludp_agent_update *update, void *context)
{
    struct watch *watch = context;
    assert_ptr_equal(client, watch->viewer->client);
    watch->events |= MOVEMENT;
    watch->controls = update->control_flags;
}

static void on_camera(lludp_client *client, const lludp_agent_update *update, void *context)
{
    struct watch *watch = context;
    assert_ptr_equal(client, watch->viewer->client);
    assert_true(isfinite(update->camera_center.x) && isfinite(update->far));
    watch->events |= CAMERA;
}

/* Returns the events that it caused. */
static unsigned send_after(struct watch *watch, lludp_time_ms wait_ms)
{
    watch->events = 0;
    sim_run(watch->viewer->sim, wait_ms);
    assert_int_equal(watch->events, 0);
    viewer_send(watch->viewer, 0, LLUDP_MESSAGE_AGENT_UPDATE, &watch->update);
    sim_run(watch->viewer->sim, 0);
    return watch->events;
}

static void start(void **state, struct watch *watch)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_viewer(sim);
    viewer->no_agent_updates = true;
    sim_set_conditions(viewer, (struct conditions){0});
    *watch = (struct watch){.viewer = sim_enter(viewer),
                            .update = {.agent_id = viewer->session.agent_id,
                                       .session_id = viewer->session.session_id,
                                       .body_rotation.w = 1,
                                       .head_rotation.w = 1,
                                       .camera_at_axis.x = 1,
                                       .camera_left_axis.y = 1,
                                       .camera_up_axis.z = 1,
                                       .far = 64}};
    lludp_on_agent_update(sim->region, on_movement, watch);
    lludp_on_agent_camera(sim->region, on_camera, watch);
    assert_int_equal(send_after(watch, 0), MOVEMENT | CAMERA);
}

static void controls_flags_state_and_far_are_movement(void **state)
{
    struct watch watch;
    start(state, &watch);
    assert_int_equal(send_after(&watch, 8), 0);
    watch.update.control_flags = FORWARD;
    assert_int_equal(send_after(&watch, 1), MOVEMENT);
    watch.update.control_flags = 0;
    assert_int_equal(send_after(&watch, 1), MOVEMENT);
    watch.update.flags = 1;
    assert_int_equal(send_after(&watch, 1), MOVEMENT);
    watch.update.state = 4;
    assert_int_equal(send_after(&watch, 1), MOVEMENT);
    watch.update.far += 31;
    assert_false(send_after(&watch, 1) & MOVEMENT);
    watch.update.far += 1;
    assert_true(send_after(&watch, 1) & MOVEMENT);
}

static lludp_quat turned(float degrees)
{
    float half = degrees * (float)M_PI / 360;
    return (lludp_quat){0, 0, sinf(half), cosf(half)};
}

static void a_turn_of_the_body_counts_from_half_a_degree_and_small_ones_add_up(void **state)
{
    struct watch watch;
    start(state, &watch);
    watch.update.body_rotation = turned(0.3F);
    assert_int_equal(send_after(&watch, 8), 0);
    watch.update.body_rotation = turned(0.6F);
    assert_int_equal(send_after(&watch, 8), MOVEMENT);
    watch.update.head_rotation = turned(40);
    assert_int_equal(send_after(&watch, 8), 0);
}

static void the_camera_is_an_event_of_its_own_past_a_hundredth(void **state)
{
    struct watch watch;
    start(state, &watch);
    lludp_agent_update *update = &watch.update;
    float *tested[] = {&update->camera_center.x,  &update->camera_center.y,
                       &update->camera_center.z,  &update->camera_at_axis.x,
                       &update->camera_at_axis.y, &update->camera_up_axis.x,
                       &update->camera_up_axis.y};
    for (size_t i = 0; i < COUNT_OF(tested); i++) {
        *tested[i] -= 0.008F;
        assert_int_equal(send_after(&watch, 8), 0);
        *tested[i] -= 0.008F;
        assert_int_equal(send_after(&watch, 8), CAMERA);
    }
}

static void a_held_control_repeats_after_20_ms_but_finish_animation_does_not(void **state)
{
    struct watch watch;
    start(state, &watch);
    watch.update.control_flags = FORWARD;
    assert_int_equal(send_after(&watch, 8), MOVEMENT);
    assert_int_equal(send_after(&watch, 16), 0);
    assert_int_equal(send_after(&watch, 8), MOVEMENT);
    watch.update.control_flags = FINISH_ANIMATION;
    assert_int_equal(send_after(&watch, 8), MOVEMENT);
    assert_int_equal(send_after(&watch, 100), 0);
}

static void an_update_after_500_ms_counts_as_both_but_no_timer_runs(void **state)
{
    struct watch watch;
    start(state, &watch);
    assert_int_equal(send_after(&watch, 499), 0);
    assert_int_equal(send_after(&watch, 2), MOVEMENT | CAMERA);
    assert_int_equal(send_after(&watch, 100), 0);
    assert_int_equal(send_after(&watch, 5000), MOVEMENT | CAMERA);
}

static void an_overtaken_or_repeated_update_is_dropped(void **state)
{
    struct watch watch;
    start(state, &watch);
    uint32_t *next = &watch.viewer->circuit.next_sequence;
    *next += 1;
    watch.update.state = 4;
    assert_int_equal(send_after(&watch, 0), MOVEMENT);
    watch.update.control_flags = FORWARD;
    *next -= 2;
    assert_int_equal(send_after(&watch, 0), 0);
    assert_int_equal(send_after(&watch, 0), 0);
    assert_int_equal(send_after(&watch, 0), MOVEMENT);
}

static void at_125_a_second_every_change_of_controls_gets_through(void **state)
{
    struct watch watch;
    start(state, &watch);
    for (uint32_t i = 1; i <= 125 * 30; i++) {
        watch.update.control_flags = 1U << i % 32;
        assert_true(send_after(&watch, 8) & MOVEMENT);
        assert_int_equal(watch.controls, watch.update.control_flags);
    }
    assert_int_equal(viewer_statistics(watch.viewer).refused, 0);
}

static void updates_from_a_child_agent_are_not_passed_on(void **state)
{
    struct watch watch;
    start(state, &watch);
    lludp_client_make_child(watch.viewer->client);
    assert_false(lludp_client_is_root(watch.viewer->client));
    watch.update.control_flags = FORWARD;
    assert_int_equal(send_after(&watch, 600), 0);
}

static void an_update_with_a_number_that_is_not_finite_is_dropped(void **state)
{
    struct watch watch;
    start(state, &watch);
    lludp_agent_update *update = &watch.update;
    float *numbers[] = {&update->body_rotation.x,
                        &update->head_rotation.z,
                        &update->camera_center.x,
                        &update->camera_at_axis.z,
                        &update->camera_left_axis.y,
                        &update->camera_up_axis.z,
                        &update->far};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        float sound = *numbers[i];
        *numbers[i] = i % 2 ? NAN : INFINITY;
        assert_int_equal(send_after(&watch, 600), 0);
        *numbers[i] = sound;
        assert_int_equal(send_after(&watch, 600), MOVEMENT | CAMERA);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(controls_flags_state_and_far_are_movement),
        SIM_TEST(a_turn_of_the_body_counts_from_half_a_degree_and_small_ones_add_up),
        SIM_TEST(the_camera_is_an_event_of_its_own_past_a_hundredth),
        SIM_TEST(a_held_control_repeats_after_20_ms_but_finish_animation_does_not),
        SIM_TEST(an_update_after_500_ms_counts_as_both_but_no_timer_runs),
        SIM_TEST(an_overtaken_or_repeated_update_is_dropped),
        SIM_TEST(at_125_a_second_every_change_of_controls_gets_through),
        SIM_TEST(updates_from_a_child_agent_are_not_passed_on),
        SIM_TEST(an_update_with_a_number_that_is_not_finite_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
