/* Async work under an executor that the test steps by hand. */
#include "lib/sim/sim.h"

enum { JOBS_MAX = 64, HEARD_MAX = 4096, SLOW_CHANNEL = -1 };

struct desk {
    lludp_job *jobs[JOBS_MAX];
    size_t job_count;
    bool full;
    unsigned worked, finished, orphaned, agent_updates;
    int32_t heard[HEARD_MAX];
    size_t heard_count;
};

static bool submit(lludp_job *job, void *context)
{
    struct desk *desk = context;
    if (desk->full)
        return false;
    assert_true(desk->job_count < JOBS_MAX);
    desk->jobs[desk->job_count++] = job;
    return true;
}

static void complete_one(struct sim *sim, struct desk *desk)
{
    assert_true(desk->job_count > 0);
    lludp_job *job = desk->jobs[--desk->job_count];
    lludp_job_work(job);
    lludp_job_finish(job);
    sim_run(sim, 0);
}

static void work(void *context)
{
    ((struct desk *)context)->worked++;
}

static void finish(lludp_client *client, void *context)
{
    struct desk *desk = context;
    ++*(client ? &desk->finished : &desk->orphaned);
}

static void on_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    struct desk *desk = context;
    assert_true(desk->heard_count < HEARD_MAX);
    assert_string_equal(chat->message, "hello");
    desk->heard[desk->heard_count++] = chat->channel;
    if (chat->channel == SLOW_CHANNEL)
        assert_int_equal(lludp_client_defer(client, work, finish, desk), LLUDP_OK);
}

static void on_agent_update(lludp_client *client, const lludp_agent_update *update, void *context)
{
    assert_true(client && update);
    ((struct desk *)context)->agent_updates++;
}

static struct viewer *start(void **state, struct desk *desk)
{
    lludp_region_config config = sim_config();
    config.executor = (lludp_executor){submit, desk};
    struct sim *sim = sim_open(state, &config);
    lludp_on_chat_from_viewer(sim->region, on_chat, desk);
    lludp_on_agent_update(sim->region, on_agent_update, desk);
    return sim_join(sim);
}

static void later_messages_wait_in_order_behind_each_job(void **state)
{
    struct desk desk = {0};
    struct viewer *viewer = start(state, &desk);
    const int32_t channels[] = {SLOW_CHANNEL, 1, 2, SLOW_CHANNEL, 3};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        viewer_say(viewer, channels[i]);
    sim_run(viewer->sim, 500);
    assert_int_equal(desk.heard_count, 1);
    assert_int_equal(viewer->circuit.unacked_count, 0);
    complete_one(viewer->sim, &desk);
    assert_int_equal(desk.heard_count, 4);
    complete_one(viewer->sim, &desk);
    assert_int_equal(desk.heard_count, 5);
    assert_memory_equal(desk.heard, channels, sizeof channels);
    assert_true(desk.worked == 2 && desk.finished == 2);
}

static void a_slow_job_holds_up_neither_the_circuit_nor_movement_nor_anyone_else(void **state)
{
    struct desk desk = {0};
    struct viewer *slow = start(state, &desk);
    struct sim *sim = slow->sim;
    viewer_say(slow, SLOW_CHANNEL);
    sim_run(sim, 100);
    desk.agent_updates = 0;
    sim_tell(slow, 1);
    sim_run(sim, 120000);
    assert_true(desk.agent_updates >= 110);
    assert_true(sim->now - slow->circuit.pong_at < 6000);
    assert_int_equal(viewer_statistics(slow).unacknowledged, 0);

    viewer_say(sim_join(sim), 5);
    sim_run(sim, DEFAULT_DELAY_MS);
    assert_int_equal(desk.heard[1], 5);
    complete_one(sim, &desk);
}

static void what_a_full_queue_cannot_hold_is_left_unacknowledged_and_not_lost(void **state)
{
    enum { SENT = 3000 };
    struct desk desk = {0};
    struct viewer *viewer = start(state, &desk);
    struct sim *sim = viewer->sim;
    viewer->never_gives_up = true;
    size_t heap_before = heap_bytes();
    viewer_say(viewer, SLOW_CHANNEL);
    for (int32_t i = 0; i < SENT; i++) {
        lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_CHAT_FROM_VIEWER);
        lludp_write_u16(&writer, sizeof "hello");
        lludp_write_bytes(&writer, "hello", sizeof "hello");
        lludp_write_u8(&writer, 1);
        lludp_write_u32(&writer, (uint32_t)i);
        lludp_write_zeros(&writer, 1000);
        viewer_send_payload(viewer, LLUDP_PACKET_RELIABLE, lludp_written(&writer));
        sim_run(sim, 1);
    }
    assert_true(viewer->circuit.unacked_count > SENT / 4);
    assert_true(heap_bytes() < heap_before + (3 << 19));
    complete_one(sim, &desk);
    sim_run(sim, 15000);
    assert_int_equal(desk.heard_count, SENT + 1);
    bool once[SENT] = {0};
    for (size_t i = 1; i <= SENT; i++) {
        assert_false(once[desk.heard[i]]);
        once[desk.heard[i]] = true;
    }
}

static void a_job_that_the_executor_refuses_is_offered_again(void **state)
{
    struct desk desk = {.full = true};
    struct viewer *viewer = start(state, &desk);
    viewer_say(viewer, SLOW_CHANNEL);
    viewer_say(viewer, 1);
    viewer->crashed = true;
    sim_run(viewer->sim, 1000);
    assert_int_equal(desk.heard_count, 1);
    desk.full = false;
    sim_run(viewer->sim, 200);
    complete_one(viewer->sim, &desk);
    assert_int_equal(desk.heard_count, 2);
}

static void jobs_of_a_client_that_has_left_finish_once_without_it(void **state)
{
    struct desk desk = {0};
    struct viewer *viewer = start(state, &desk);
    struct sim *sim = viewer->sim;
    viewer_say(viewer, SLOW_CHANNEL);
    viewer_say(viewer, 1);
    sim_run(sim, 100);
    desk.full = true;
    assert_int_equal(lludp_client_defer(viewer->client, work, finish, &desk), LLUDP_OK);
    lludp_client_close(viewer->client, LLUDP_CLOSE_FORCE);
    assert_int_equal(lludp_client_defer(viewer->client, work, finish, &desk), LLUDP_CLOSED);
    sim_enter(sim_viewer_after(viewer));
    complete_one(sim, &desk);
    assert_int_equal(desk.orphaned, 2);
    assert_int_equal(desk.finished, 0);
    assert_int_equal(desk.heard_count, 1);
}

static void a_clients_jobs_run_one_after_another(void **state)
{
    struct desk desk = {0};
    struct viewer *viewer = start(state, &desk);
    for (unsigned i = 0; i < 3; i++)
        assert_int_equal(lludp_client_defer(viewer->client, work, finish, &desk), LLUDP_OK);
    sim_run(viewer->sim, 100);
    for (unsigned i = 0; i < 3; i++) {
        assert_int_equal(desk.job_count, 1);
        complete_one(viewer->sim, &desk);
    }
    assert_int_equal(desk.finished, 3);
}

static void without_an_executor_a_job_runs_on_the_regions_thread(void **state)
{
    struct desk desk = {0};
    struct sim *sim = sim_open(state, NULL);
    lludp_on_chat_from_viewer(sim->region, on_chat, &desk);
    struct viewer *viewer = sim_join(sim);
    viewer_say(viewer, SLOW_CHANNEL);
    viewer_say(viewer, 1);
    sim_run(sim, DEFAULT_DELAY_MS);
    assert_true(desk.worked == 1 && desk.finished == 1 && desk.heard_count == 2);
}

static void work_on_chat(const lludp_received *received, void *context)
{
    const lludp_chat_from_viewer *chat = received->message;
    assert_string_equal(chat->message, "hello");
    work(context);
}

static void handle_chat(lludp_client *client, const lludp_received *received, void *context)
{
    finish(client, context);
    on_chat(client, received->message, context);
}

static void an_async_handler_works_on_the_executor_with_its_own_copy_of_the_message(void **state)
{
    struct desk desk = {0};
    struct viewer *viewer = start(state, &desk);
    struct sim *sim = viewer->sim;
    lludp_on_chat_from_viewer(sim->region, NULL, NULL);
    lludp_handler handler = {LLUDP_MESSAGE_CHAT_FROM_VIEWER, true, work_on_chat, handle_chat,
                             &desk};
    assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_OK);
    viewer_say(viewer, 1);
    viewer_say(viewer, 2);
    sim_run(sim, 3000);
    assert_int_equal(desk.worked, 0);
    complete_one(sim, &desk);
    complete_one(sim, &desk);
    assert_true(desk.worked == 2 && desk.finished == 2);
    assert_true(desk.heard[0] == 1 && desk.heard[1] == 2);
}

static void a_full_executor_holds_up_no_job_for_another(void **state)
{
    struct desk desk = {0};
    struct desk full = {.full = true};
    struct viewer *writer = start(state, &desk);
    struct viewer *reader = sim_join(writer->sim);
    assert_int_equal(
        lludp_client_defer_on(writer->client, (lludp_executor){submit, &full}, work, finish, &full),
        LLUDP_OK);
    viewer_say(reader, SLOW_CHANNEL);
    sim_run(writer->sim, DEFAULT_DELAY_MS);
    complete_one(writer->sim, &desk);
    full.full = false;
    sim_run(writer->sim, 200);
    complete_one(writer->sim, &full);
    assert_true(desk.finished == 1 && full.finished == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(later_messages_wait_in_order_behind_each_job),
        SIM_TEST(a_slow_job_holds_up_neither_the_circuit_nor_movement_nor_anyone_else),
        SIM_TEST(what_a_full_queue_cannot_hold_is_left_unacknowledged_and_not_lost),
        SIM_TEST(a_job_that_the_executor_refuses_is_offered_again),
        SIM_TEST(jobs_of_a_client_that_has_left_finish_once_without_it),
        SIM_TEST(a_clients_jobs_run_one_after_another),
        SIM_TEST(without_an_executor_a_job_runs_on_the_regions_thread),
        SIM_TEST(an_async_handler_works_on_the_executor_with_its_own_copy_of_the_message),
        SIM_TEST(a_full_executor_holds_up_no_job_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
