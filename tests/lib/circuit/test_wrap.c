/* Sequence numbers wrap at 2^24. No test could send that many, so ours is set from inside. */
#include "client/client.h"
#include "lib/sim/sim.h"

enum { EVENTS = 200 };

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_non_null(client);
    ((unsigned *)context)[chat->channel]++;
}

static void count_update(lludp_client *client, const lludp_agent_update *update, void *context)
{
    assert_non_null(client);
    *(uint32_t *)context = update->control_flags;
}

static struct viewer *join_near_the_wrap(struct sim *sim, uint32_t ours_left, uint32_t its_left)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->never_gives_up = true;
    viewer->circuit.next_sequence = SEQUENCE_LIMIT - its_left;
    sim_expect(viewer);
    viewer->audit.next_sequence = SEQUENCE_LIMIT - ours_left;
    viewer->client->circuit.next_sequence = viewer->audit.next_sequence;
    return sim_enter(viewer);
}

static void cross_the_wrap(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard[EVENTS] = {0};
    unsigned told[EVENTS] = {0};
    lludp_on_chat_from_viewer(sim->region, count_chat, heard);
    struct viewer *viewer = join_near_the_wrap(sim, 20 + dice_below(&sim->dice, EVENTS),
                                               20 + dice_below(&sim->dice, EVENTS));
    sim_set_conditions(viewer, (struct conditions){.delay_ms = 40, .loss = 0.2});
    for (unsigned i = 0; i < EVENTS; i++) {
        viewer_say(viewer, (int32_t)i);
        sim_tell(viewer, i);
        viewer_avatar(viewer)->entity.motion.position.x += 0.25F;
        scene_moved(sim, viewer_avatar(viewer));
        sim_run(sim, 60);
    }
    sim_set_conditions(viewer, (struct conditions){.delay_ms = 40});
    sim_run(sim, 20000);
    assert_true(viewer->audit.next_sequence < SEQUENCE_LIMIT / 2);
    assert_true(viewer->circuit.next_sequence < SEQUENCE_LIMIT / 2);
    for (size_t i = 0; i < viewer->handled.count; i++) {
        if (viewer->handled.records[i].number == LLUDP_MESSAGE_CHAT_FROM_SIMULATOR)
            told[sim_told_number(sim, &viewer->handled.records[i])]++;
    }
    for (unsigned i = 0; i < EVENTS; i++) {
        assert_int_equal(heard[i], 1);
        assert_int_equal(told[i], 1);
    }
    assert_int_equal(viewer_statistics(viewer).unacknowledged, 0);
    assert_same_scene(viewer);
}

static void events_and_state_cross_the_wrap_under_loss_in_both_directions(void **state)
{
    sim_for_each_seed(state, 20, cross_the_wrap);
}

static void agent_updates_stay_in_order_across_the_wrap(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    uint32_t controls = 0;
    lludp_on_agent_update(sim->region, count_update, &controls);
    struct viewer *viewer = join_near_the_wrap(sim, 1000, 50);
    viewer->no_agent_updates = true;
    lludp_agent_update update = {.agent_id = viewer->session.agent_id,
                                 .session_id = viewer->session.session_id};
    const struct {
        uint32_t sequence, controls, handled;
    } steps[] = {{SEQUENCE_LIMIT - 2, 1, 1}, {0, 2, 2}, {SEQUENCE_LIMIT - 1, 4, 2}, {1, 8, 8}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        viewer->circuit.next_sequence = steps[i].sequence;
        update.control_flags = steps[i].controls;
        viewer_send(viewer, 0, LLUDP_MESSAGE_AGENT_UPDATE, &update);
        sim_run(sim, DEFAULT_DELAY_MS);
        assert_int_equal(controls, steps[i].handled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(events_and_state_cross_the_wrap_under_loss_in_both_directions),
        SIM_TEST(agent_updates_stay_in_order_across_the_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
