/* Logins and chat across seeds, with up to 30% loss, bursts, duplication, reordering and stalls.
 * The viewers never give up on a message here, or their own losses would hide the library's. */
#include "lib/sim/sim.h"

enum { VIEWERS = 3, EVENTS = 60, HEAP_PER_VIEWER_MAX = 128 * 1024, PATIENCE_MS = 120000 };

static void count_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_non_null(client);
    ((unsigned *)context)[chat->channel]++;
}

/* A real viewer handles a network's copy of a first transmission twice, whatever a server does. So
 * exactly once means: under one number, and never again as a resend. */
static bool was_told_everything_once(struct viewer *viewer)
{
    const struct record *first[EVENTS] = {0};
    unsigned told = 0;
    for (size_t i = 0; i < viewer->handled.count; i++) {
        const struct record *record = &viewer->handled.records[i];
        if (record->number != LLUDP_MESSAGE_CHAT_FROM_SIMULATOR)
            continue;
        const struct record **earlier = &first[sim_told_number(viewer->sim, record)];
        if (*earlier) {
            assert_int_equal(record->sequence, (*earlier)->sequence);
            assert_false(record->flags & LLUDP_PACKET_RESENT);
        } else {
            *earlier = record;
            told++;
        }
    }
    return told == EVENTS;
}

static bool is_quiet(struct viewer *viewer)
{
    lludp_client_statistics statistics = viewer_statistics(viewer);
    return !viewer->circuit.unacked_count && !statistics.unacknowledged &&
           !statistics.queued_bytes && !statistics.queued_entities &&
           lludp_client_stage(viewer->client) == LLUDP_STAGE_PRESENT;
}

static void log_in_and_chat(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    unsigned heard[VIEWERS * EVENTS] = {0};
    lludp_on_chat_from_viewer(sim->region, count_chat, heard);
    scene_scatter(sim, 20);
    size_t heap_before = heap_bytes();
    for (unsigned i = 0; i < VIEWERS; i++) {
        struct viewer *viewer = sim_viewer(sim);
        sim_set_conditions(viewer, hostile_conditions(&sim->dice));
        viewer->stall_ms_per_s = dice_chance(&sim->dice, 0.3) ? 500 : 0;
        viewer->never_gives_up = true;
        sim_log_in(viewer);
    }
    for (unsigned event = 0; event < EVENTS; event++) {
        for (unsigned i = 0; i < VIEWERS; i++) {
            viewer_say(sim->viewers[i], (int32_t)(i * EVENTS + event));
            sim_tell(sim->viewers[i], event);
        }
        sim_run(sim, dice_below(&sim->dice, 400));
        assert_true(heap_bytes() < heap_before + (size_t)VIEWERS * HEAP_PER_VIEWER_MAX);
    }
    for (unsigned i = 0; i < 2 * VIEWERS; i++) {
        assert_true(sim_run_until(sim, is_quiet, sim->viewers[i % VIEWERS], PATIENCE_MS));
        sim_run(sim, 1000);
    }
    for (size_t i = 0; i < COUNT_OF(heard); i++)
        assert_int_equal(heard[i], 1);
    assert_int_equal(lludp_region_statistics_of(sim->region).entities, 20 + VIEWERS);
    for (unsigned i = 0; i < VIEWERS; i++) {
        assert_true(was_told_everything_once(sim->viewers[i]));
        assert_int_equal(sim->viewers[i]->connected_events, 1);
        assert_true(viewer_has_avatar(sim->viewers[i]));
        assert_same_scene(sim->viewers[i]);
    }
    for (unsigned i = 0; i < VIEWERS; i++)
        viewer_send_bare(sim->viewers[i], LLUDP_MESSAGE_LOGOUT_REQUEST);
    for (unsigned i = 0; i < VIEWERS; i++)
        assert_true(sim_run_until(sim, viewer_is_closed, sim->viewers[i], PATIENCE_MS));
    sim_run(sim, 10000);
    assert_true(lludp_region_is_empty(sim->region));
}

static void every_event_is_handled_once_and_every_login_ends_with_one_avatar(void **state)
{
    sim_for_each_seed(state, 100, log_in_and_chat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(every_event_is_handled_once_and_every_login_ends_with_one_avatar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
