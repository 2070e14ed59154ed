#include "host/keeper.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/leases.h"
#include "grid/post.h"
#include "host/heartbeat.h"

enum { BLIND_REVIEW_INTERVAL_MS = 5000 }; /* of a data folder that cannot be watched */

static void ring(void *context)
{
    const struct keeper *keeper = context;
    eventfd_write(keeper->bell, 1);
}

/* A command that has changed anything closes the database or a lock. */
static void watch_folder(struct keeper *keeper, const char *folder)
{
    keeper->folder_watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (keeper->folder_watch >= 0 &&
        inotify_add_watch(keeper->folder_watch, folder, IN_CLOSE_WRITE) >= 0)
        return;
    log_warning("cannot watch %s, so it is checked for new regions every %d s: %s", folder,
                BLIND_REVIEW_INTERVAL_MS / 1000, strerror(errno));
    if (keeper->folder_watch >= 0)
        close(keeper->folder_watch);
    keeper->folder_watch = -1;
}

static bool take_folder(struct keeper *keeper, struct grid *grid, struct error *error)
{
    if (lock_take(grid, LOCK_OF_SERVER, "skerry serve", &keeper->folder_lock, error)) {
        watch_folder(keeper, grid_folder(grid));
        return true;
    }
    const struct error rival = *error;
    if (rival.kind == ERROR_BUSY)
        error_set_kind(error, ERROR_BUSY,
                       "%s is in use by %s; stop that first, or pass another --data. Several "
                       "servers need PostgreSQL",
                       grid_folder(grid), rival.text);
    return false;
}

bool keeper_join(struct keeper *keeper, struct roster *roster, struct error *error)
{
    const struct host_config *config = roster->config;
    const bool is_in_folder = grid_folder(roster->grid) != NULL;
    struct server_record record = {.id = post_server_id(grid_post(roster->grid)),
                                   .address = config->listen,
                                   .lease_ms = config->lease_ms};
    text_copy(record.public_host, sizeof record.public_host,
              config->public_host ? config->public_host : "");
    text_copy(record.wishes, sizeof record.wishes, config->regions);
    *keeper = (struct keeper){.reviewer = {.roster = roster, .server_id = record.id},
                              .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                              .folder_watch = -1};
    if (keeper->bell < 0)
        return error_set(error, "cannot make an event descriptor: %s", strerror(errno));
    keeper->has_joined = (!is_in_folder || take_folder(keeper, roster->grid, error)) &&
                         servers_join(grid_db(roster->grid), &record, error);
    if (!keeper->has_joined || is_in_folder)
        return keeper->has_joined;
    keeper->heartbeat = heartbeat_start(roster->grid, &record, ring, keeper, error);
    return keeper->heartbeat != NULL;
}

/* On PostgreSQL only a heartbeat wakes it, so it also rests while the database is away. */
static int sleep_ms(const struct keeper *keeper)
{
    const lludp_time_ms now_ms = clock_now_ms();
    const lludp_time_ms due_ms = keeper->folder_watch >= 0
                                     ? keeper->due_ms
                                     : MIN(keeper->due_ms, now_ms + BLIND_REVIEW_INTERVAL_MS);
    if (keeper->heartbeat || due_ms == LLUDP_NEVER)
        return -1;
    return due_ms > now_ms ? (int)(due_ms - now_ms) : 0;
}

static void await_cause(const struct keeper *keeper)
{
    struct pollfd causes[] = {{keeper->bell, POLLIN, 0}, {keeper->folder_watch, POLLIN, 0}};
    poll(causes, sizeof causes / sizeof causes[0], sleep_ms(keeper));
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++) {
        char news[sizeof(struct inotify_event) + NAME_MAX + 1];
        while (causes[i].revents && read(causes[i].fd, news, sizeof news) > 0)
            continue;
    }
}

static void run(void *context)
{
    struct keeper *keeper = context;
    pthread_setname_np(pthread_self(), "keeper");
    for (await_cause(keeper); !keeper->reviewer.is_cancelled; await_cause(keeper))
        keeper->due_ms = review_again(&keeper->reviewer);
}

bool keeper_start(struct keeper *keeper, struct error *error)
{
    if (!review_first(&keeper->reviewer, &keeper->due_ms, error))
        return false;
    const int status = uv_thread_create(&keeper->thread, run, keeper);
    keeper->is_running = status == 0;
    return keeper->is_running ||
           error_set(error, "cannot start a thread: %s; raise this user's limits",
                     uv_strerror(status));
}

static bool stop_regions(struct reviewer *reviewer, struct error *error)
{
    static const char REASON[] = "The server is shutting down.";
    struct roster *roster = reviewer->roster;
    struct tenant *tenant;
    TAILQ_FOREACH(tenant, &roster->tenants, among_tenants)
    {
        region_begin_stop(tenant->region, REASON);
    }
    struct error ignored; /* leaving says the same, a moment later */
    if (roster->count > 0)
        leases_withdraw_all(grid_db(roster->grid), reviewer->server_id, &ignored);
    bool is_saved = true;
    while ((tenant = TAILQ_FIRST(&roster->tenants))) {
        struct error failure;
        if (roster_end(roster, tenant, REASON, &failure))
            continue;
        if (!is_saved)
            log_error("%s", error->text);
        *error = failure;
        is_saved = false;
    }
    return is_saved;
}

bool keeper_leave(struct keeper *keeper, struct error *error)
{
    struct reviewer *reviewer = &keeper->reviewer;
    reviewer->is_cancelled = true;
    if (keeper->is_running) {
        ring(keeper);
        uv_thread_join(&keeper->thread);
    }
    const bool is_saved = stop_regions(reviewer, error);
    heartbeat_stop(keeper->heartbeat);
    struct error failure;
    if (keeper->has_joined &&
        !servers_leave(grid_db(reviewer->roster->grid), reviewer->server_id, &failure))
        log_warning("cannot give up this server's leases, which will run out instead: %s",
                    failure.text);
    lock_release(&keeper->folder_lock);
    if (keeper->folder_watch >= 0)
        close(keeper->folder_watch);
    if (keeper->bell >= 0)
        close(keeper->bell);
    return is_saved;
}
