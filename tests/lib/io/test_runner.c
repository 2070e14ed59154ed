/* Jobs on their way through a real pool and back to the region's thread. */
#include "support/testing.h"

#include <lludp/client.h>
#include <lludp/udp.h>

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>

enum { PATIENCE_MS = 10000, JOBS = 100 };

struct rig {
    lludp_pool *pool;
    lludp_runner *runner;
    lludp_region *region;
    pthread_t region_thread;
    sem_t permits; /* each job's work takes one */
    unsigned finished;
    struct chore {
        struct rig *rig;
        lludp_client *client;
        bool worked_elsewhere;
        unsigned finishes;
    } chores[JOBS];
};

static void rig_open(struct rig *rig, size_t queue_limit, unsigned permits)
{
    *rig = (struct rig){.pool = lludp_pool_create(3, queue_limit), .region_thread = pthread_self()};
    sem_init(&rig->permits, 0, permits);
    rig->runner = lludp_runner_create(rig->pool);
    lludp_region_config config = lludp_region_defaults();
    config.executor = lludp_runner_executor(rig->runner);
    config.max_clients = JOBS;
    rig->region = lludp_region_create(&config);
}

static void rig_close(struct rig *rig)
{
    lludp_runner_destroy(rig->runner);
    lludp_region_destroy(rig->region);
    lludp_pool_destroy(rig->pool);
}

static void work(void *context)
{
    struct chore *chore = context;
    sem_wait(&chore->rig->permits);
    chore->worked_elsewhere = !pthread_equal(pthread_self(), chore->rig->region_thread);
}

static void finish(lludp_client *client, void *context)
{
    struct chore *chore = context;
    assert_ptr_equal(client, chore->client);
    assert_true(pthread_equal(pthread_self(), chore->rig->region_thread));
    chore->finishes++;
    chore->rig->finished++;
}

/* Each job has a client of its own, since one client's jobs run one after another. */
static void defer(struct rig *rig, uint8_t count)
{
    for (uint8_t number = 1; number <= count; number++) {
        struct chore *chore = &rig->chores[number - 1];
        const lludp_session session = {.agent_id = {{number}},
                                       .session_id = {{number, 1}},
                                       .circuit_code = number,
                                       .first_name = "Ann",
                                       .last_name = "Tester"};
        chore->rig = rig;
        assert_int_equal(lludp_region_expect(rig->region, &session, &chore->client), LLUDP_OK);
        assert_int_equal(lludp_client_defer(chore->client, work, finish, chore), LLUDP_OK);
    }
}

static void assert_each_done_once(const struct rig *rig)
{
    for (size_t i = 0; i < JOBS; i++)
        assert_true(rig->chores[i].worked_elsewhere && rig->chores[i].finishes == 1);
}

static bool is_readable(const struct rig *rig, int timeout_ms)
{
    struct pollfd watched = {.fd = lludp_runner_descriptor(rig->runner), .events = POLLIN};
    return poll(&watched, 1, timeout_ms) == 1;
}

static void descriptor_is_readable_only_while_a_job_waits_to_be_finished(void **state)
{
    (void)state;
    struct rig rig;
    rig_open(&rig, JOBS, 0);
    defer(&rig, 1);
    lludp_runner_finish(rig.runner);
    assert_false(is_readable(&rig, 0));

    sem_post(&rig.permits);
    assert_true(is_readable(&rig, PATIENCE_MS));
    assert_int_equal(rig.finished, 0);
    lludp_runner_finish(rig.runner);
    assert_int_equal(rig.finished, 1);
    assert_false(is_readable(&rig, 0));
    rig_close(&rig);
}

static void plain_loop_takes_more_jobs_than_the_queue_holds(void **state)
{
    (void)state;
    struct rig rig;
    rig_open(&rig, 2, JOBS);
    lludp_udp_config config = lludp_udp_defaults();
    lludp_udp *udp = lludp_udp_open(&config);
    lludp_udp_attach(udp, rig.region);
    defer(&rig, JOBS);
    for (lludp_time_ms end = lludp_clock_ms() + PATIENCE_MS; rig.finished < JOBS;) {
        assert_true(lludp_clock_ms() < end);
        assert_int_equal(lludp_udp_poll(udp, rig.runner, end), LLUDP_OK);
    }
    rig_close(&rig);
    lludp_udp_close(udp);
    assert_each_done_once(&rig);
}

static void destroy_finishes_the_jobs_under_way(void **state)
{
    (void)state;
    struct rig rig;
    rig_open(&rig, JOBS, JOBS);
    defer(&rig, JOBS);
    rig_close(&rig);
    assert_each_done_once(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptor_is_readable_only_while_a_job_waits_to_be_finished),
        cmocka_unit_test(plain_loop_takes_more_jobs_than_the_queue_holds),
        cmocka_unit_test(destroy_finishes_the_jobs_under_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
