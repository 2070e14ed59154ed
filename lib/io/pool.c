/* Worker threads around one ring of tasks. */
#include <lludp/pool.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

struct task {
    void (*run)(void *context);
    void *context;
};

struct lludp_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task *ring;
    size_t capacity, first, count;
    bool closing;
    unsigned thread_count;
    pthread_t threads[];
};

/* False once the pool is closing and empty. A task that submits another while the pool closes is
 * safe, since its own worker comes back here. */
static bool take_task(lludp_pool *pool, struct task *task)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->count == 0 && !pool->closing)
        pthread_cond_wait(&pool->changed, &pool->lock);
    bool found = pool->count > 0;
    if (found) {
        *task = pool->ring[pool->first];
        pool->count--;
        /* Starting over when empty leaves most of a long ring's pages untouched. */
        pool->first = pool->count ? (pool->first + 1) % pool->capacity : 0;
    }
    pthread_mutex_unlock(&pool->lock);
    return found;
}

static void *work(void *pool)
{
    struct task task;
    while (take_task(pool, &task))
        task.run(task.context);
    return NULL;
}

/* Returns 0 or an error number. Threads inherit the signal mask of their creator. */
static int start_threads(lludp_pool *pool, unsigned count)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    error = pthread_attr_setstacksize(&attributes, LLUDP_POOL_STACK_BYTES);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (!error && pool->thread_count < count) {
        error = pthread_create(&pool->threads[pool->thread_count], &attributes, work, pool);
        if (!error)
            pool->thread_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

lludp_pool *lludp_pool_create(unsigned threads, size_t queue_limit)
{
    if (threads == 0 || queue_limit == 0) {
        errno = EINVAL;
        return NULL;
    }
    lludp_pool *pool = calloc(1, sizeof *pool + threads * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->capacity = queue_limit;
    pool->ring = reallocarray(NULL, queue_limit, sizeof *pool->ring);

    int error = pool->ring ? start_threads(pool, threads) : ENOMEM;
    if (error) {
        lludp_pool_destroy(pool);
        errno = error;
        return NULL;
    }
    return pool;
}

void lludp_pool_destroy(lludp_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);

    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool->ring);
    free(pool);
}

bool lludp_pool_submit(lludp_pool *pool, void (*run)(void *context), void *context)
{
    pthread_mutex_lock(&pool->lock);
    bool accepted = pool->count < pool->capacity;
    if (accepted) {
        pool->ring[(pool->first + pool->count++) % pool->capacity] = (struct task){run, context};
        pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return accepted;
}
