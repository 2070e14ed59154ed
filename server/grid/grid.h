/* The world while it is open: its database, and the threads on which slow work is done.
 *
 * The other headers here are blocking functions over a `struct db *`. Commands and start-up call
 * them with grid_db(); the region and HTTP threads call them only from a job. */
#pragma once

#include <limits.h>

#include "base/error.h"
#include "db/db.h"

struct asset_cache;
struct db_outage;
struct grid;
struct post;
struct session;

#define GRID_DATABASE_FILE "skerry.db"

/* Only creates the folder if it is missing, and gives the path of its database. */
bool grid_prepare_folder(const char *folder, char path[PATH_MAX], struct error *error);

/* Creates the folder, private to its user, and a fresh world in it if there is none yet. Several
 * processes may have one folder open. */
struct grid *grid_open(const char *folder, struct error *error);
/* The same in a PostgreSQL database, with no folder. */
struct grid *grid_open_postgres(const char *url, struct error *error);

/* Runs every job already accepted, then frees everything. Takes NULL. */
void grid_close(struct grid *grid);

/* One of these is NULL. The URL may hold a password. */
const char *grid_folder(const struct grid *grid);
const char *grid_postgres_url(const struct grid *grid);

struct asset_cache *grid_asset_cache(struct grid *grid);
struct post *grid_post(struct grid *grid);
struct db_outage *grid_outage(struct grid *grid);

/* For a server, once: from now on the post also goes to and comes from other processes. */
bool grid_open_post(struct grid *grid, struct error *error);

/* Rewrites the address and the URL of a session that comes from another server, to this server's as
 * that viewer can reach them. It may block. */
typedef bool grid_locator(struct session *session, void *context);

/* NULL removes it, and waits for calls that are under way. */
void grid_set_locator(struct grid *grid, grid_locator *locator, void *context);
bool grid_locate(struct grid *grid, struct session *session);

/* The connection of the thread that opened the grid. */
struct db *grid_db(struct grid *grid);

/* One more, for a thread that is none of the grid's. Close it before the grid. */
struct db *grid_connect(struct grid *grid, struct error *error);

/* Separate queues, so that a crowd logging in delays neither textures nor saving. */
enum grid_queue {
    GRID_HASHING, /* passwords and other long computations */
    GRID_READS,
    GRID_COMMITS, /* one job at a time, in the order submitted */
    GRID_CHORES,  /* one job at a time: long work that nobody waits for */
    GRID_QUEUE_COUNT,
};

/* How many jobs may wait. */
enum { GRID_MAX_HASHING_JOBS = 4096, GRID_MAX_READ_JOBS = 8192, GRID_MAX_COMMIT_JOBS = 8192 };
enum { GRID_MAX_CHORES = 4096 };

/* `db` is the job's alone until it returns. The job hands its own result back, for instance by
 * posting to a mailbox or resuming a request. */
typedef void grid_job(struct db *db, void *context);

/* From any thread. If true, `job` runs exactly once on a thread of that queue; if false, the queue
 * is full and it never runs. */
bool grid_submit(struct grid *grid, enum grid_queue queue, grid_job *job, void *context);

/* Waits for the jobs accepted so far, and for those that they submit, but not for later ones. Not
 * to be called from a job. */
void grid_drain(struct grid *grid);
