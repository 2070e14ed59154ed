#include "host/heartbeat.h"

#include <stdlib.h>
#include <uv.h>

#include "base/log.h"
#include "db/outage.h"
#include "db/postgres_lock.h"

enum { NS_PER_MS = 1000 * 1000 };

struct heartbeat {
    struct db *db;
    struct server_record server;
    void (*beaten)(void *context);
    void *context;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t stopped;
    bool is_stopped;
};

/* False once it is stopped. */
static bool rest(struct heartbeat *heartbeat)
{
    const uint64_t rest_ms = (uint64_t)heartbeat->server.lease_ms / SERVERS_BEATS_PER_LEASE;
    uv_mutex_lock(&heartbeat->lock);
    if (!heartbeat->is_stopped)
        uv_cond_timedwait(&heartbeat->stopped, &heartbeat->lock, rest_ms * NS_PER_MS);
    const bool goes_on = !heartbeat->is_stopped;
    uv_mutex_unlock(&heartbeat->lock);
    return goes_on;
}

static void run(void *context)
{
    struct heartbeat *heartbeat = context;
    pthread_setname_np(pthread_self(), "heartbeat");
    for (bool was_heard = true; rest(heartbeat);) {
        struct error error;
        const bool is_heard = servers_beat(heartbeat->db, &heartbeat->server, &error);
        if (is_heard)
            heartbeat->beaten(heartbeat->context);
        else if (was_heard && !error.is_database_away) /* an outage is logged as such */
            log_warning("cannot renew this server's leases: %s", error.text);
        was_heard = is_heard;
    }
}

static void discard(struct heartbeat *heartbeat)
{
    db_close(heartbeat->db);
    uv_cond_destroy(&heartbeat->stopped);
    uv_mutex_destroy(&heartbeat->lock);
    free(heartbeat);
}

struct heartbeat *heartbeat_start(struct grid *grid, const struct server_record *server,
                                  void (*beaten)(void *context), void *context, struct error *error)
{
    struct heartbeat *heartbeat = malloc(sizeof *heartbeat);
    if (!heartbeat) {
        error_no_memory(error);
        return NULL;
    }
    /* A connection that has silently died must be replaced well within the lease. */
    const int patience_ms = (int)(server->lease_ms / 3);
    *heartbeat = (struct heartbeat){
        .db = postgres_open_impatient(grid_postgres_url(grid), patience_ms, error),
        .server = *server,
        .beaten = beaten,
        .context = context};
    uv_mutex_init(&heartbeat->lock);
    uv_cond_init(&heartbeat->stopped);
    if (heartbeat->db) {
        db_share_outage(heartbeat->db, grid_outage(grid), true);
        const int status = uv_thread_create(&heartbeat->thread, run, heartbeat);
        if (status == 0)
            return heartbeat;
        error_set(error, "cannot start a thread: %s; raise this user's limits",
                  uv_strerror(status));
    }
    discard(heartbeat);
    return NULL;
}

void heartbeat_stop(struct heartbeat *heartbeat)
{
    if (!heartbeat)
        return;
    uv_mutex_lock(&heartbeat->lock);
    heartbeat->is_stopped = true;
    uv_cond_signal(&heartbeat->stopped);
    uv_mutex_unlock(&heartbeat->lock);
    uv_thread_join(&heartbeat->thread);
    discard(heartbeat);
}
