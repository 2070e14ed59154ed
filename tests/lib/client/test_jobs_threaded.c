/* Async handlers on real threads. Its main use is under ThreadSanitizer. */
#include "lib/sim/sim.h"

#include <lludp/pool.h>

#include <poll.h>
#include <semaphore.h>

enum { CLIENTS = 5, MESSAGES = 100, THREADS = 3, POOL_QUEUE = 2, HANG_LIMIT_MS = 30000 };

/* The counters are plain, so a lapse in one client's order is also a data race. */
struct lane {
    sem_t *gate; /* holds up its first message */
    int32_t worked, handled;
    bool out_of_order;
};

static void work(const lludp_received *received, void *context)
{
    struct lane *lane = context;
    const lludp_chat_from_viewer *chat = received->message;
    if (lane->gate && chat->channel == 0)
        sem_wait(lane->gate);
    lane->out_of_order |= chat->channel != lane->worked++ || strcmp(chat->message, "hello") != 0;
}

static void handle(lludp_client *client, const lludp_received *received, void *context)
{
    struct lane *lane = context;
    const lludp_chat_from_viewer *chat = received->message;
    assert_non_null(client);
    assert_false(lane->out_of_order);
    assert_int_equal(chat->channel, lane->handled++);
    assert_int_equal(lane->worked, lane->handled);
}

/* Fake time passes only when no job ends for a moment, which is when a refused one is waiting. */
static void run_until_handled(struct sim *sim, lludp_runner *runner, const struct lane *lane)
{
    struct pollfd ready = {.fd = lludp_runner_descriptor(runner), .events = POLLIN};
    for (unsigned idle_ms = 0; lane->handled < MESSAGES;) {
        bool idle = poll(&ready, 1, 1) == 0;
        idle_ms += idle;
        assert_true(idle_ms < HANG_LIMIT_MS);
        lludp_runner_finish(runner);
        sim_run(sim, idle ? 50 : 0);
    }
}

static void a_blocked_handler_delays_no_other_client_and_each_keeps_its_order(void **state)
{
    lludp_pool *pool = lludp_pool_create(THREADS, POOL_QUEUE);
    assert_non_null(pool);
    lludp_runner *runner = lludp_runner_create(pool);
    assert_non_null(runner);
    lludp_region_config config = sim_config();
    config.executor = lludp_runner_executor(runner);
    struct sim *sim = sim_open(state, &config);
    sem_t gate;
    assert_int_equal(sem_init(&gate, 0, 0), 0);
    struct lane lanes[CLIENTS] = {{.gate = &gate}};
    for (size_t i = 0; i < CLIENTS; i++) {
        lludp_handler handler = {LLUDP_MESSAGE_CHAT_FROM_VIEWER, true, work, handle, &lanes[i]};
        assert_int_equal(lludp_client_add_handler(sim_join(sim)->client, &handler), LLUDP_OK);
    }
    for (int32_t i = 0; i < CLIENTS * MESSAGES; i++)
        viewer_say(sim->viewers[i % CLIENTS], i / CLIENTS);
    sim_run(sim, DEFAULT_DELAY_MS);

    for (size_t i = 1; i < CLIENTS; i++)
        run_until_handled(sim, runner, &lanes[i]);
    assert_int_equal(lanes[0].handled, 0);
    sem_post(&gate);
    run_until_handled(sim, runner, &lanes[0]);
    lludp_runner_destroy(runner);
    lludp_pool_destroy(pool);
    sem_destroy(&gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(a_blocked_handler_delays_no_other_client_and_each_keeps_its_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
