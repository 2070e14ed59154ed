/* Opens the data folder and runs jobs.
 *
 * Each queue has as many connections as threads, all opened at the start, so a job never waits for
 * one and never has to cope with not getting one. */
#include "grid/grid.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lludp/pool.h>
#include <uv.h>

#include "db/outage.h"
#include "grid/asset_cache.h"
#include "grid/estate.h"
#include "grid/figures.h"
#include "grid/inventory.h"
#include "grid/library.h"
#include "grid/post.h"
#include "grid/regions.h"

enum { MAX_THREADS_PER_QUEUE = 4, WELCOME_GRID_POSITION = 1000 };

/* Within these bounds, one thread for each processor. */
static const struct queue_shape {
    unsigned min_threads, max_threads;
    size_t max_jobs;
} QUEUE_SHAPES[GRID_QUEUE_COUNT] = {
    [GRID_HASHING] = {1, MAX_THREADS_PER_QUEUE, GRID_MAX_HASHING_JOBS},
    [GRID_READS] = {2, MAX_THREADS_PER_QUEUE, GRID_MAX_READ_JOBS},
    [GRID_COMMITS] = {1, 1, GRID_MAX_COMMIT_JOBS},
    [GRID_CHORES] = {1, 1, GRID_MAX_CHORES},
};

struct queue {
    lludp_pool *pool;
    struct db *idle[MAX_THREADS_PER_QUEUE];
    unsigned idle_count;
    struct queue_figures figures;
};

struct grid {
    struct db *db;
    struct asset_cache *asset_cache;
    struct post *post;
    pthread_mutex_t mutex; /* guards the idle connections, the figures and the next four */
    pthread_cond_t drained;
    /* A drain begins a new era, and waits for the jobs of the one before. */
    size_t unfinished_jobs[2]; /* by era */
    bool era;
    LIST_HEAD(, task) running;
    struct db_totals db_totals;
    struct queue queues[GRID_QUEUE_COUNT];
    struct db_outage outage;
    pthread_rwlock_t locator_lock;
    grid_locator *locator;
    void *locator_context;
    bool is_in_postgres;
    char place[]; /* the folder or the URL */
};

struct task {
    struct grid *grid;
    struct queue *queue;
    grid_job *job;
    void *context;
    uint64_t submitted_ns;
    bool era;
    pthread_t thread;
    LIST_ENTRY(task) among_running;
};

static void create_parents(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (slash[strspn(slash, "/")] == '\0')
            break;
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when the folder itself cannot be made */
        *slash = '/';
    }
}

static bool prepare_folder(const char *folder, struct error *error)
{
    if (!*folder)
        return error_set(error, "the data folder has no name; pass --data DIR");
    create_parents(folder);
    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || stat(folder, &status) != 0)
        return error_set(error, "cannot create the data folder %s: %s; pass another --data", folder,
                         strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return error_set(error, "%s is a file, not a data folder; pass another --data", folder);
    if (eaccess(folder, W_OK | X_OK) != 0)
        return error_set(error,
                         "cannot write to the data folder %s: %s; run as its owner, change its "
                         "permissions or pass another --data",
                         folder, strerror(errno));
    return true;
}

static bool count_estates(struct db *db, int64_t *count, struct error *error)
{
    return db_query_integer(db, "SELECT count(*) FROM estates", DB_NO_ARGUMENTS, count, error);
}

static bool create_world(struct db *db, void *context, struct error *error)
{
    (void)context;
    /* Counted again under the lock: another process may have got there first. */
    int64_t estate_count;
    if (!count_estates(db, &estate_count, error))
        return false;
    struct region_record welcome = {
        .name = REGIONS_FIRST_NAME,
        .estate_id = ESTATE_FIRST_ID,
        .grid_x = WELCOME_GRID_POSITION,
        .grid_y = WELCOME_GRID_POSITION,
        .size_m = REGIONS_CELL_M,
    };
    return estate_count > 0 ||
           (estate_create_first(db, error) && regions_create(db, &welcome, error) &&
            inventory_create_library(db, error));
}

static bool create_world_if_missing(struct db *db, struct error *error)
{
    int64_t estate_count;
    return count_estates(db, &estate_count, error) &&
           (estate_count > 0 || db_transaction(db, create_world, NULL, error));
}

static struct db *open_connection(struct grid *grid, const char *path, struct error *error)
{
    struct db *db =
        grid->is_in_postgres ? db_open_postgres(grid->place, error) : db_open_sqlite(path, error);
    if (db) {
        post_serve(grid->post, db);
        db_share_outage(db, &grid->outage, false);
    }
    return db;
}

static bool start_queue(struct grid *grid, struct queue *queue, const struct queue_shape *shape,
                        const char *path, struct error *error)
{
    unsigned threads = uv_available_parallelism();
    threads = threads < shape->min_threads ? shape->min_threads : threads;
    threads = threads > shape->max_threads ? shape->max_threads : threads;
    for (; queue->idle_count < threads; queue->idle_count++) {
        queue->idle[queue->idle_count] = open_connection(grid, path, error);
        if (!queue->idle[queue->idle_count])
            return false;
    }
    queue->figures.threads = threads;
    queue->pool = lludp_pool_create(threads, shape->max_jobs);
    return queue->pool ||
           error_set(error, "cannot start threads: %s; raise this user's limits", strerror(errno));
}

bool grid_prepare_folder(const char *folder, char path[PATH_MAX], struct error *error)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, GRID_DATABASE_FILE) >= PATH_MAX)
        return error_set(error, "the data folder's path is too long; pass another --data");
    return prepare_folder(folder, error);
}

static bool start(struct grid *grid, struct error *error)
{
    char path[PATH_MAX] = "";
    if (!grid->is_in_postgres && !grid_prepare_folder(grid->place, path, error))
        return false;
    grid->asset_cache = asset_cache_create(ASSET_CACHE_BYTES);
    grid->post = post_create();
    if (!grid->asset_cache || !grid->post)
        return error_no_memory(error);
    grid->db = open_connection(grid, path, error);
    if (!grid->db || !create_world_if_missing(grid->db, error) || !library_stock(grid->db, error))
        return false;
    for (int i = 0; i < GRID_QUEUE_COUNT; i++) {
        if (!start_queue(grid, &grid->queues[i], &QUEUE_SHAPES[i], path, error))
            return false;
    }
    return true;
}

static struct grid *open_place(const char *place, bool is_in_postgres, struct error *error)
{
    const size_t size = strlen(place) + 1;
    struct grid *grid = calloc(1, sizeof *grid + size);
    if (!grid) {
        error_no_memory(error);
        return NULL;
    }
    memcpy(grid->place, place, size);
    grid->is_in_postgres = is_in_postgres;
    grid->outage = (struct db_outage)DB_OUTAGE_INITIALIZER;
    pthread_rwlock_init(&grid->locator_lock, NULL);
    pthread_mutex_init(&grid->mutex, NULL);
    pthread_cond_init(&grid->drained, NULL);
    if (start(grid, error))
        return grid;
    grid_close(grid);
    return NULL;
}

struct grid *grid_open(const char *folder, struct error *error)
{
    return open_place(folder, false, error);
}

struct grid *grid_open_postgres(const char *url, struct error *error)
{
    return open_place(url, true, error);
}

void grid_close(struct grid *grid)
{
    if (!grid)
        return;
    /* A job may submit another to any queue, so none goes until all are quiet. */
    grid_drain(grid);
    for (int i = 0; i < GRID_QUEUE_COUNT; i++) {
        struct queue *queue = &grid->queues[i];
        lludp_pool_destroy(queue->pool);
        while (queue->idle_count > 0)
            db_close(queue->idle[--queue->idle_count]);
    }
    db_close(grid->db);
    post_destroy(grid->post);
    asset_cache_destroy(grid->asset_cache);
    pthread_cond_destroy(&grid->drained);
    pthread_mutex_destroy(&grid->mutex);
    pthread_rwlock_destroy(&grid->locator_lock);
    free(grid);
}

struct db *grid_connect(struct grid *grid, struct error *error)
{
    char path[PATH_MAX] = "";
    const bool has_place = grid->is_in_postgres || grid_prepare_folder(grid->place, path, error);
    return has_place ? open_connection(grid, path, error) : NULL;
}

const char *grid_folder(const struct grid *grid)
{
    return grid->is_in_postgres ? NULL : grid->place;
}

const char *grid_postgres_url(const struct grid *grid)
{
    return grid->is_in_postgres ? grid->place : NULL;
}

struct asset_cache *grid_asset_cache(struct grid *grid)
{
    return grid->asset_cache;
}

struct post *grid_post(struct grid *grid)
{
    return grid->post;
}

bool grid_open_post(struct grid *grid, struct error *error)
{
    char path[PATH_MAX] = "";
    if (!grid->is_in_postgres && !grid_prepare_folder(grid->place, path, error))
        return false;
    struct db *db = open_connection(grid, path, error);
    if (db)
        db_share_outage(db, &grid->outage, true);
    return db && post_open(grid->post, db, grid->is_in_postgres, error);
}

void grid_set_locator(struct grid *grid, grid_locator *locator, void *context)
{
    pthread_rwlock_wrlock(&grid->locator_lock);
    grid->locator = locator;
    grid->locator_context = context;
    pthread_rwlock_unlock(&grid->locator_lock);
}

bool grid_locate(struct grid *grid, struct session *session)
{
    pthread_rwlock_rdlock(&grid->locator_lock);
    const bool is_located = grid->locator && grid->locator(session, grid->locator_context);
    pthread_rwlock_unlock(&grid->locator_lock);
    return is_located;
}

struct db_outage *grid_outage(struct grid *grid)
{
    return &grid->outage;
}

struct db *grid_db(struct grid *grid)
{
    return grid->db;
}

static void run_task(void *context)
{
    struct task task = *(struct task *)context;
    free(context);
    struct queue_figures *figures = &task.queue->figures;
    const uint64_t start_ns = uv_hrtime();

    pthread_mutex_lock(&task.grid->mutex);
    struct db *db = task.queue->idle[--task.queue->idle_count];
    task.thread = pthread_self();
    LIST_INSERT_HEAD(&task.grid->running, &task, among_running);
    figures->waiting--;
    figures->running++;
    figures->waited_ns += start_ns - task.submitted_ns;
    pthread_mutex_unlock(&task.grid->mutex);

    task.job(db, task.context);

    pthread_mutex_lock(&task.grid->mutex);
    task.queue->idle[task.queue->idle_count++] = db;
    figures->running--;
    figures->finished++;
    figures->worked_ns += uv_hrtime() - start_ns;
    db_collect_totals(db, &task.grid->db_totals);
    LIST_REMOVE(&task, among_running);
    if (--task.grid->unfinished_jobs[task.era] == 0)
        pthread_cond_broadcast(&task.grid->drained);
    pthread_mutex_unlock(&task.grid->mutex);
}

/* A job that another submits belongs to that one's era. */
static bool era_of_new_job(const struct grid *grid)
{
    const struct task *task;
    LIST_FOREACH(task, &grid->running, among_running)
    {
        if (pthread_equal(task->thread, pthread_self()))
            return task->era;
    }
    return grid->era;
}

bool grid_submit(struct grid *grid, enum grid_queue queue, grid_job *job, void *context)
{
    struct task *task = malloc(sizeof *task);
    if (!task)
        return false;
    *task = (struct task){grid, &grid->queues[queue], job, context, .submitted_ns = uv_hrtime()};

    pthread_mutex_lock(&grid->mutex);
    const bool era = task->era = era_of_new_job(grid);
    const bool accepted = lludp_pool_submit(task->queue->pool, run_task, task);
    grid->unfinished_jobs[era] += accepted;
    grid->queues[queue].figures.waiting += accepted;
    grid->queues[queue].figures.refused += !accepted;
    pthread_mutex_unlock(&grid->mutex);
    if (!accepted)
        free(task);
    return accepted;
}

struct grid_figures grid_figures(struct grid *grid)
{
    pthread_mutex_lock(&grid->mutex);
    struct grid_figures figures = {.db = grid->db_totals};
    for (int i = 0; i < GRID_QUEUE_COUNT; i++)
        figures.queues[i] = grid->queues[i].figures;
    pthread_mutex_unlock(&grid->mutex);
    return figures;
}

void grid_drain(struct grid *grid)
{
    pthread_mutex_lock(&grid->mutex);
    while (grid->unfinished_jobs[!grid->era] > 0) /* another drain's */
        pthread_cond_wait(&grid->drained, &grid->mutex);
    const bool era = grid->era;
    grid->era = !era;
    while (grid->unfinished_jobs[era] > 0)
        pthread_cond_wait(&grid->drained, &grid->mutex);
    pthread_mutex_unlock(&grid->mutex);
}
