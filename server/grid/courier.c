/* A server reads its rows in the order of their ids, delivers them and deletes exactly those. It
 * keeps no cursor, since ids are not committed in order, and after any failure it looks again, so a
 * lost connection loses nothing. Until a deletion has succeeded it reads no more, so nothing
 * arrives twice. Neither step is in a transaction, which would conflict with the senders'. */
#include "grid/courier.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>
#include <uv.h>

#include "base/clock.h"
#include "base/log.h"
#include "db/bell.h"

enum { ROWS_PER_STEP = 128, ID_TEXT_SIZE = 21, RETRY_MS = 250 };

struct outgoing {
    STAILQ_ENTRY(outgoing) queued;
    struct dispatch dispatch;
    lludp_time_ms given_ms;
    bool is_addressed;
    uint8_t body[];
};

STAILQ_HEAD(outgoings, outgoing);

struct courier {
    struct db *db;
    struct courier_client client;
    uv_thread_t thread;
    int wake_descriptor;
    atomic_bool is_stopping, is_held_up;

    uv_mutex_t lock; /* guards these two */
    struct outgoings given;
    size_t waiting_bytes;

    struct outgoings taken;
    bool must_look;
    int64_t last_delivered_id;                            /* 0 if none is still to be deleted */
    char delivered_ids[ROWS_PER_STEP * ID_TEXT_SIZE + 2]; /* as in ",7,9," */
};

#define INSERT_FOR_SERVERS(condition)                                                              \
    "INSERT INTO post (server_id, region_id, recipient_id, kind, body)"                            \
    " SELECT id, $2, $3, $4, $5 FROM servers WHERE id <> $1" condition " RETURNING server_id"

bool courier_write(struct db *db, lludp_uuid sender_id, const struct dispatch *dispatch,
                   bool *is_addressed, struct error *error)
{
    const struct db_value values[] = {db_uuid(sender_id),
                                      db_uuid(dispatch->region_id),
                                      db_uuid(dispatch->recipient_id),
                                      db_integer(dispatch->kind),
                                      db_blob(dispatch->body.data, dispatch->body.size),
                                      db_uuid(dispatch->server_id)};
    const bool names_server = !lludp_uuid_is_null(dispatch->server_id);
    const char *sql =
        names_server ? INSERT_FOR_SERVERS(" AND id = $6")
        : lludp_uuid_is_null(dispatch->region_id)
            ? INSERT_FOR_SERVERS("")
            : INSERT_FOR_SERVERS(" AND id = (SELECT server_id FROM regions WHERE id = $2)");
    const size_t count = sizeof values / sizeof values[0] - !names_server;
    struct db_rows *rows = db_query(db, sql, (struct db_arguments){values, count}, error);
    bool is_rung = true;
    *is_addressed = false;
    while (is_rung && db_next(rows)) {
        *is_addressed = true;
        is_rung = db_ring_bell(db, db_column_uuid(rows, 0), error);
    }
    return db_finish(rows, error) && is_rung;
}

static bool write_batch(struct db *db, void *context, struct error *error)
{
    struct courier *courier = context;
    struct outgoing *next = STAILQ_FIRST(&courier->taken);
    for (size_t i = 0; next && i < ROWS_PER_STEP; i++, next = STAILQ_NEXT(next, queued)) {
        if (!courier_write(db, courier->client.server_id, &next->dispatch, &next->is_addressed,
                           error))
            return false;
    }
    return true;
}

static void drop_first(struct courier *courier, bool may_arrive)
{
    struct outgoing *first = STAILQ_FIRST(&courier->taken);
    STAILQ_REMOVE_HEAD(&courier->taken, queued);
    if (!may_arrive)
        courier->client.returned(&first->dispatch, courier->client.context);
    uv_mutex_lock(&courier->lock);
    courier->waiting_bytes -= sizeof *first + first->dispatch.body.size;
    uv_mutex_unlock(&courier->lock);
    free(first);
}

static void take_given(struct courier *courier, lludp_time_ms now_ms)
{
    uv_mutex_lock(&courier->lock);
    STAILQ_CONCAT(&courier->taken, &courier->given);
    uv_mutex_unlock(&courier->lock);
    while (!STAILQ_EMPTY(&courier->taken) &&
           STAILQ_FIRST(&courier->taken)->given_ms + COURIER_MAX_WAIT_MS <= now_ms)
        drop_first(courier, false);
}

/* A batch that may have been committed is not sent again. */
static bool send_batch(struct courier *courier, struct error *error)
{
    if (STAILQ_EMPTY(&courier->taken))
        return true;
    const bool is_sent = db_transaction(courier->db, write_batch, courier, error);
    if (!is_sent && !error->may_be_saved)
        return false;
    for (size_t i = 0; i < ROWS_PER_STEP && !STAILQ_EMPTY(&courier->taken); i++)
        drop_first(courier, STAILQ_FIRST(&courier->taken)->is_addressed);
    return is_sent;
}

static bool delete_delivered(struct courier *courier, struct error *error)
{
    if (courier->last_delivered_id != 0 &&
        !db_run(courier->db,
                "DELETE FROM post WHERE server_id = $1 AND id <= $2"
                " AND $3 LIKE '%,' || id || ',%'",
                DB_ARGUMENTS(db_uuid(courier->client.server_id),
                             db_integer(courier->last_delivered_id),
                             db_text(courier->delivered_ids)),
                error))
        return false;
    courier->last_delivered_id = 0;
    return true;
}

static void deliver_row(const struct courier *courier, struct db_rows *rows)
{
    const int64_t kind = db_column_integer(rows, 3);
    if (kind < 0 || kind >= NOTICE_KIND_COUNT)
        return;
    const struct dispatch dispatch = {courier->client.server_id, db_column_uuid(rows, 1),
                                      db_column_uuid(rows, 2), (enum notice_kind)kind,
                                      db_column_blob(rows, 4)};
    courier->client.received(&dispatch, courier->client.context);
}

static bool collect(struct courier *courier, struct error *error)
{
    if (!delete_delivered(courier, error))
        return false;
    if (!courier->must_look)
        return true;
    struct db_rows *rows = db_query(
        courier->db,
        "SELECT id, region_id, recipient_id, kind, body FROM post WHERE server_id = $1"
        " ORDER BY id LIMIT $2",
        DB_ARGUMENTS(db_uuid(courier->client.server_id), db_integer(ROWS_PER_STEP)), error);
    char *end = stpcpy(courier->delivered_ids, ",");
    size_t count = 0;
    for (; db_next(rows); count++) {
        courier->last_delivered_id = db_column_integer(rows, 0);
        end += snprintf(end, ID_TEXT_SIZE + 1, "%" PRId64 ",", courier->last_delivered_id);
        deliver_row(courier, rows);
    }
    if (!db_finish(rows, error))
        return false;
    courier->must_look = count == ROWS_PER_STEP;
    return delete_delivered(courier, error);
}

static void make_round(struct courier *courier)
{
    eventfd_t ignored;
    eventfd_read(courier->wake_descriptor, &ignored);
    take_given(courier, clock_now_ms());
    struct error error;
    const bool succeeded = db_watch_bell(courier->db, courier->client.server_id, &error) &&
                           collect(courier, &error) && send_batch(courier, &error);
    if (!succeeded && !courier->is_held_up)
        log_failure(&error, "the post between servers is held up");
    courier->is_held_up = !succeeded;
    if (!succeeded) {
        courier->must_look = true;
        poll(NULL, 0, RETRY_MS);
        return;
    }
    /* With work left, this only asks whether the bell has rung. */
    if (courier->must_look || !STAILQ_EMPTY(&courier->taken) || courier->is_stopping)
        eventfd_write(courier->wake_descriptor, 1);
    if (db_await_bell(courier->db, courier->wake_descriptor))
        courier->must_look = true;
}

static void run(void *context)
{
    struct courier *courier = context;
    pthread_setname_np(pthread_self(), "courier");
    while (!courier->is_stopping)
        make_round(courier);
    take_given(courier, clock_now_ms());
    struct error ignored;
    while (!courier->is_held_up && !STAILQ_EMPTY(&courier->taken) && send_batch(courier, &ignored))
        continue;
    while (!STAILQ_EMPTY(&courier->taken))
        drop_first(courier, false);
}

static void destroy(struct courier *courier)
{
    if (courier->wake_descriptor >= 0)
        close(courier->wake_descriptor);
    uv_mutex_destroy(&courier->lock);
    db_close(courier->db);
    free(courier);
}

struct courier *courier_start(struct db *db, const struct courier_client *client,
                              struct error *error)
{
    struct courier *courier = malloc(sizeof *courier);
    if (!courier) {
        db_close(db);
        error_no_memory(error);
        return NULL;
    }
    *courier = (struct courier){.db = db,
                                .client = *client,
                                .wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .must_look = true};
    const int status = courier->wake_descriptor < 0 ? -errno : 0;
    uv_mutex_init(&courier->lock);
    STAILQ_INIT(&courier->given);
    STAILQ_INIT(&courier->taken);
    const int failure = status ? status : uv_thread_create(&courier->thread, run, courier);
    if (!failure)
        return courier;
    error_set(error, "cannot start the post: %s; raise this user's limits", uv_strerror(failure));
    destroy(courier);
    return NULL;
}

void courier_stop(struct courier *courier)
{
    if (!courier)
        return;
    courier->is_stopping = true;
    eventfd_write(courier->wake_descriptor, 1);
    uv_thread_join(&courier->thread);
    destroy(courier);
}

bool courier_send(struct courier *courier, const struct dispatch *dispatch)
{
    const size_t size = sizeof(struct outgoing) + dispatch->body.size;
    struct outgoing *outgoing = malloc(size);
    if (!outgoing)
        return false;
    *outgoing = (struct outgoing){.dispatch = *dispatch, .given_ms = clock_now_ms()};
    outgoing->dispatch.body.data = memcpy(outgoing->body, dispatch->body.data, dispatch->body.size);
    uv_mutex_lock(&courier->lock);
    const bool has_room = courier->waiting_bytes + size <= COURIER_MAX_BYTES;
    if (has_room) {
        courier->waiting_bytes += size;
        STAILQ_INSERT_TAIL(&courier->given, outgoing, queued);
    } else {
        free(outgoing);
    }
    uv_mutex_unlock(&courier->lock);
    eventfd_write(courier->wake_descriptor, 1);
    return has_room;
}

bool courier_is_held_up(const struct courier *courier)
{
    return courier->is_held_up;
}
