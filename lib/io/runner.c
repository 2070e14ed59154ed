/* Takes a region's jobs to a pool and back.
 *
 * The eventfd is written and read only under the lock, so it is readable exactly while the list of
 * returned jobs is not empty, and no worker touches a runner whose jobs have all been collected. */
#include <lludp/pool.h>

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct errand {
    struct errand *next;
    lludp_runner *runner;
    lludp_job *job;
};

struct lludp_runner {
    lludp_pool *pool;
    size_t unfinished;
    bool closing;
    int descriptor;

    pthread_mutex_t lock;
    struct errand *returned, **returned_end;
};

static void run_errand(void *context)
{
    struct errand *errand = context;
    lludp_runner *runner = errand->runner;
    lludp_job_work(errand->job);

    pthread_mutex_lock(&runner->lock);
    if (!runner->returned)
        eventfd_write(runner->descriptor, 1);
    *runner->returned_end = errand;
    runner->returned_end = &errand->next;
    pthread_mutex_unlock(&runner->lock);
}

static bool submit(lludp_job *job, void *context)
{
    lludp_runner *runner = context;
    struct errand *errand = runner->closing ? NULL : malloc(sizeof *errand);
    if (!errand)
        return false;
    *errand = (struct errand){.runner = runner, .job = job};
    if (!lludp_pool_submit(runner->pool, run_errand, errand)) {
        free(errand);
        return false;
    }
    runner->unfinished++;
    return true;
}

lludp_runner *lludp_runner_create(lludp_pool *pool)
{
    lludp_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return NULL;
    runner->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (runner->descriptor < 0) {
        free(runner);
        return NULL;
    }
    runner->pool = pool;
    runner->returned_end = &runner->returned;
    pthread_mutex_init(&runner->lock, NULL);
    return runner;
}

void lludp_runner_destroy(lludp_runner *runner)
{
    if (!runner)
        return;
    runner->closing = true;
    while (runner->unfinished > 0) {
        poll(&(struct pollfd){.fd = runner->descriptor, .events = POLLIN}, 1, -1);
        lludp_runner_finish(runner);
    }
    pthread_mutex_destroy(&runner->lock);
    close(runner->descriptor);
    free(runner);
}

lludp_executor lludp_runner_executor(lludp_runner *runner)
{
    return (lludp_executor){submit, runner};
}

int lludp_runner_descriptor(const lludp_runner *runner)
{
    return runner->descriptor;
}

void lludp_runner_finish(lludp_runner *runner)
{
    eventfd_t ignored;
    pthread_mutex_lock(&runner->lock);
    struct errand *errand = runner->returned;
    if (errand)
        eventfd_read(runner->descriptor, &ignored);
    runner->returned = NULL;
    runner->returned_end = &runner->returned;
    pthread_mutex_unlock(&runner->lock);

    while (errand) {
        struct errand *next = errand->next;
        runner->unfinished--;
        lludp_job_finish(errand->job);
        free(errand);
        errand = next;
    }
}
