/* A bounded pool of worker threads, and a region's executor on top of one. Both are optional. */
#ifndef LLUDP_POOL_H
#define LLUDP_POOL_H

#include <lludp/job.h>

LLUDP_BEGIN_API

typedef struct lludp_pool lludp_pool;

enum { LLUDP_POOL_STACK_BYTES = 512 * 1024 };

/* `queue_limit` counts the tasks that wait, not those that run. Workers have every signal blocked.
 * NULL, with errno set, if either number is 0 or the system refuses. */
lludp_pool *lludp_pool_create(unsigned threads, size_t queue_limit);

/* Runs all that is queued, and whatever those tasks submit, before it returns. Not from a task, nor
 * while a thread outside the pool may still submit. Takes NULL. */
void lludp_pool_destroy(lludp_pool *pool);

/* From any thread. False, at once, when the queue is full. Tasks start in the order given, so with
 * one thread they also end in that order. */
bool lludp_pool_submit(lludp_pool *pool, void (*run)(void *context), void *context);

/* Runs one region's jobs on a pool and brings them back. All its functions are for the region's
 * thread. Several runners may share a pool. */
typedef struct lludp_runner lludp_runner;

/* NULL, with errno set, if the system refuses. */
lludp_runner *lludp_runner_create(lludp_pool *pool);

/* Waits for the jobs under way and finishes them, so call it before lludp_region_destroy(), and
 * neither feed nor update the region in between. Takes NULL. */
void lludp_runner_destroy(lludp_runner *runner);

/* For lludp_region_config.executor. */
lludp_executor lludp_runner_executor(lludp_runner *runner);

/* Readable while lludp_runner_finish() has something to do. */
int lludp_runner_descriptor(const lludp_runner *runner);

/* Finishes the jobs whose work is done, without waiting. Update the region afterwards. */
void lludp_runner_finish(lludp_runner *runner);

LLUDP_END_API

#endif
