#include "support/testing.h"

#include <lludp/pool.h>

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

enum { TASKS = 500, THREADS = 4 };

/* Holds a worker until the test opens it. */
struct gate {
    sem_t reached, opened;
};

static void wait_at_gate(void *context)
{
    struct gate *gate = context;
    sem_post(&gate->reached);
    sem_wait(&gate->opened);
}

static void hold_a_worker(lludp_pool *pool, struct gate *gate)
{
    sem_init(&gate->reached, 0, 0);
    sem_init(&gate->opened, 0, 0);
    assert_true(lludp_pool_submit(pool, wait_at_gate, gate));
    sem_wait(&gate->reached);
}

static void count_up(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
}

static void submit_when_there_is_room(lludp_pool *pool, void (*run)(void *), void *context)
{
    while (!lludp_pool_submit(pool, run, context))
        sched_yield();
}

struct ticket {
    int *clock;
    int ran_at;
};

static void stamp(void *context)
{
    struct ticket *ticket = context;
    ticket->ran_at = (*ticket->clock)++;
}

static void one_thread_runs_tasks_in_order(void **state)
{
    (void)state;
    int clock = 0;
    struct ticket tickets[TASKS];
    lludp_pool *pool = lludp_pool_create(1, 7);
    for (int i = 0; i < TASKS; i++) {
        tickets[i] = (struct ticket){&clock, -1};
        submit_when_there_is_room(pool, stamp, &tickets[i]);
    }
    lludp_pool_destroy(pool);
    for (int i = 0; i < TASKS; i++)
        assert_int_equal(tickets[i].ran_at, i);
}

static void full_queue_refuses_and_keeps_what_it_took(void **state)
{
    (void)state;
    atomic_int runs = 0;
    struct gate gate;
    lludp_pool *pool = lludp_pool_create(1, 3);
    hold_a_worker(pool, &gate);
    for (int i = 0; i < 3; i++)
        assert_true(lludp_pool_submit(pool, count_up, &runs));
    assert_false(lludp_pool_submit(pool, count_up, &runs));
    sem_post(&gate.opened);
    lludp_pool_destroy(pool);
    assert_int_equal(runs, 3);
}

static void slow_tasks_run_side_by_side(void **state)
{
    (void)state;
    struct gate gates[THREADS];
    lludp_pool *pool = lludp_pool_create(THREADS, 1);
    for (int i = 0; i < THREADS; i++)
        hold_a_worker(pool, &gates[i]);
    for (int i = 0; i < THREADS; i++)
        sem_post(&gates[i].opened);
    lludp_pool_destroy(pool);
}

struct shared {
    lludp_pool *pool;
    atomic_int runs;
};

static void *submit_many(void *context)
{
    struct shared *shared = context;
    for (int i = 0; i < TASKS; i++)
        submit_when_there_is_room(shared->pool, count_up, &shared->runs);
    return NULL;
}

static void tasks_from_many_threads_each_run_once(void **state)
{
    (void)state;
    struct shared shared = {.pool = lludp_pool_create(THREADS, 64)};
    pthread_t submitters[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&submitters[i], NULL, submit_many, &shared), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(submitters[i], NULL);
    lludp_pool_destroy(shared.pool);
    assert_int_equal(shared.runs, THREADS * TASKS);
}

static void submit_successor(void *context)
{
    struct shared *shared = context;
    if (atomic_fetch_add(&shared->runs, 1) + 1 < TASKS)
        lludp_pool_submit(shared->pool, submit_successor, shared);
}

static void destroy_runs_what_tasks_submit_meanwhile(void **state)
{
    (void)state;
    struct shared shared = {.pool = lludp_pool_create(THREADS, 1)};
    assert_true(lludp_pool_submit(shared.pool, submit_successor, &shared));
    lludp_pool_destroy(shared.pool);
    assert_int_equal(shared.runs, TASKS);
}

static void read_signal_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
}

static void signals_are_blocked_in_workers_only(void **state)
{
    (void)state;
    sigset_t worker, creator;
    sigemptyset(&worker);
    lludp_pool *pool = lludp_pool_create(1, 1);
    assert_true(lludp_pool_submit(pool, read_signal_mask, &worker));
    lludp_pool_destroy(pool);
    read_signal_mask(&creator);
    assert_true(sigismember(&worker, SIGTERM) && sigismember(&worker, SIGPIPE));
    assert_false(sigismember(&creator, SIGTERM));
}

static void pool_without_threads_or_queue_is_refused(void **state)
{
    (void)state;
    assert_null(lludp_pool_create(0, 1));
    assert_null(lludp_pool_create(1, 0));
    assert_int_equal(errno, EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_thread_runs_tasks_in_order),
        cmocka_unit_test(full_queue_refuses_and_keeps_what_it_took),
        cmocka_unit_test(slow_tasks_run_side_by_side),
        cmocka_unit_test(tasks_from_many_threads_each_run_once),
        cmocka_unit_test(destroy_runs_what_tasks_submit_meanwhile),
        cmocka_unit_test(signals_are_blocked_in_workers_only),
        cmocka_unit_test(pool_without_threads_or_queue_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
