/* A transfer belongs to its task, which lasts from the order until the transfer is dismissed,
 * replaced or given up. Other threads reach it only as the present one, under the lock. */
#include "admin/transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lludp/pool.h>

#include "admin/transfer_work.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

enum { MAX_WAITING_TASKS = 4 }; /* of transfers that were dismissed before their turn */

struct transfer {
    struct transfers *transfers;
    struct transfer_state state;
    int descriptor;
    int64_t received_bytes;
};

struct transfers {
    struct grid *grid;
    lludp_pool *pool;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct transfer *present;
};

struct transfers *transfers_create(struct grid *grid, struct error *error)
{
    struct transfers *transfers = malloc(sizeof *transfers);
    lludp_pool *pool = transfers ? lludp_pool_create(1, MAX_WAITING_TASKS) : NULL;
    if (!pool) {
        error_set(error, "cannot start a thread: %s; raise this user's limits", strerror(errno));
        free(transfers);
        return NULL;
    }
    *transfers = (struct transfers){grid, pool, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                    .present = NULL};
    return transfers;
}

static void make_present(struct transfers *transfers, struct transfer *transfer)
{
    transfers->present = transfer;
    pthread_cond_signal(&transfers->changed);
}

void transfers_destroy(struct transfers *transfers)
{
    if (!transfers)
        return;
    pthread_mutex_lock(&transfers->lock);
    make_present(transfers, NULL);
    pthread_mutex_unlock(&transfers->lock);
    lludp_pool_destroy(transfers->pool);
    free(transfers);
}

static bool is_over(const struct transfer *transfer)
{
    return transfer->state.stage == TRANSFER_DONE || transfer->state.stage == TRANSFER_FAILED;
}

static bool awaits_admin(const struct transfer *transfer)
{
    return transfer->state.stage == TRANSFER_RECEIVING || is_over(transfer);
}

/* Returns whether there is work to do. Otherwise nobody can reach the transfer any more. */
static bool await_admin(struct transfer *transfer)
{
    struct transfers *transfers = transfer->transfers;
    pthread_mutex_lock(&transfers->lock);
    while (transfers->present == transfer && awaits_admin(transfer)) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += TRANSFER_PATIENCE_S;
        if (pthread_cond_timedwait(&transfers->changed, &transfers->lock, &deadline) == ETIMEDOUT &&
            transfers->present == transfer && awaits_admin(transfer))
            transfers->present = NULL;
    }
    const bool is_present = transfers->present == transfer;
    pthread_mutex_unlock(&transfers->lock);
    return is_present;
}

static bool advance(enum transfer_stage stage, double fraction, void *context)
{
    struct transfer *transfer = context;
    pthread_mutex_lock(&transfer->transfers->lock);
    transfer->state.stage = stage;
    transfer->state.fraction = fraction;
    const bool is_wanted = transfer->transfers->present == transfer;
    pthread_mutex_unlock(&transfer->transfers->lock);
    return is_wanted;
}

/* Under the lock. The file is kept only for a download. */
static void conclude(struct transfer *transfer, enum transfer_stage stage, const char *text)
{
    struct transfer_state *state = &transfer->state;
    struct stat status;
    state->stage = stage;
    state->fraction = 1;
    if (stage == TRANSFER_FAILED)
        text_escape(state->text, sizeof state->text, text);
    else
        text_copy(state->text, sizeof state->text, text);
    if (state->order.is_import) {
        close(transfer->descriptor);
        transfer->descriptor = -1;
    } else if (stage == TRANSFER_DONE && fstat(transfer->descriptor, &status) == 0) {
        state->order.size_bytes = status.st_size;
    }
}

static void work(struct transfer *transfer)
{
    struct transfers *transfers = transfer->transfers;
    struct transfer_work work = {
        transfers->grid, &transfer->state.order, transfer->descriptor, advance, transfer, NULL};
    struct error error;
    const bool is_done = transfer_work_do(&work, &error);
    memory_return_unused();
    if (!is_done)
        log_warning("the web page could not %s the region %s: %s",
                    work.order->is_import ? "load an archive into" : "save",
                    work.order->region.name, error.text);
    pthread_mutex_lock(&transfers->lock);
    transfer->descriptor = work.descriptor;
    conclude(transfer, is_done ? TRANSFER_DONE : TRANSFER_FAILED,
             is_done ? (work.report ? work.report : "") : error.text);
    pthread_mutex_unlock(&transfers->lock);
    free(work.report);
}

static void free_transfer(struct transfer *transfer)
{
    if (transfer->descriptor >= 0)
        close(transfer->descriptor);
    free(transfer);
}

static void run(void *transfer)
{
    while (await_admin(transfer))
        work(transfer);
    free_transfer(transfer);
}

/* Under the lock. */
static bool install(struct transfers *transfers, struct transfer *transfer, struct error *error)
{
    if ((transfers->present && !is_over(transfers->present)) ||
        !lludp_pool_submit(transfers->pool, run, transfer)) {
        error_set_kind(error, ERROR_REFUSED,
                       "another archive is under way; wait for it, or cancel it");
        return false;
    }
    make_present(transfers, transfer);
    return true;
}

bool transfers_begin(struct transfers *transfers, const struct transfer_order *order,
                     struct transfer_state *state, struct error *error)
{
    *state = (struct transfer_state){.id = random_uuid(), .order = *order};
    state->stage = order->is_import ? TRANSFER_RECEIVING : TRANSFER_SAVING;
    struct transfer *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return error_no_memory(error);
    *transfer = (struct transfer){transfers, *state, .descriptor = -1};
    bool is_begun = !order->is_import || transfer_work_open_file(transfers->grid, order->size_bytes,
                                                                 &transfer->descriptor, error);
    pthread_mutex_lock(&transfers->lock);
    is_begun = is_begun && install(transfers, transfer, error);
    pthread_mutex_unlock(&transfers->lock);
    if (!is_begun)
        free_transfer(transfer);
    return is_begun;
}

bool transfers_look(struct transfers *transfers, struct transfer_state *state)
{
    pthread_mutex_lock(&transfers->lock);
    const bool exists = transfers->present != NULL;
    if (exists)
        *state = transfers->present->state;
    pthread_mutex_unlock(&transfers->lock);
    return exists;
}

/* Takes the lock, unless it fails. */
static struct transfer *lock_present(struct transfers *transfers, lludp_uuid id,
                                     struct error *error)
{
    pthread_mutex_lock(&transfers->lock);
    if (transfers->present && lludp_uuid_equal(transfers->present->state.id, id))
        return transfers->present;
    pthread_mutex_unlock(&transfers->lock);
    error_set_kind(error, ERROR_NOT_FOUND, "that transfer was cancelled, or has expired");
    return NULL;
}

static bool write_piece(struct transfer *transfer, int64_t offset, lludp_bytes piece,
                        struct error *error)
{
    struct transfer_state *state = &transfer->state;
    const int64_t end = offset + (int64_t)piece.size;
    if (state->stage != TRANSFER_FAILED && end <= transfer->received_bytes)
        return true;
    if (state->stage != TRANSFER_RECEIVING)
        return error_set_kind(error, ERROR_REFUSED, "that transfer takes no more");
    if (offset != transfer->received_bytes || end > state->order.size_bytes)
        return error_set_kind(error, ERROR_REFUSED,
                              "the next piece starts at %" PRId64 " and ends by %" PRId64,
                              transfer->received_bytes, state->order.size_bytes);
    const ssize_t written = pwrite(transfer->descriptor, piece.data, piece.size, offset);
    if (written != (ssize_t)piece.size) {
        error_set_kind(error, ERROR_REFUSED, "the server cannot keep the file: %s",
                       strerror(written < 0 ? errno : ENOSPC));
        conclude(transfer, TRANSFER_FAILED, error->text);
        return false;
    }
    transfer->received_bytes = end;
    state->fraction = (double)end / (double)state->order.size_bytes;
    if (end == state->order.size_bytes) {
        state->stage = TRANSFER_CHECKING;
        state->fraction = 0;
    }
    return true;
}

bool transfers_receive(struct transfers *transfers, lludp_uuid id, int64_t offset,
                       lludp_bytes piece, struct error *error)
{
    struct transfer *transfer = lock_present(transfers, id, error);
    if (!transfer)
        return false;
    const bool is_written = write_piece(transfer, offset, piece, error);
    pthread_cond_signal(&transfers->changed);
    pthread_mutex_unlock(&transfers->lock);
    return is_written;
}

bool transfers_open_file(struct transfers *transfers, lludp_uuid id, int *descriptor,
                         int64_t *size_bytes, struct error *error)
{
    const struct transfer *transfer = lock_present(transfers, id, error);
    if (!transfer)
        return false;
    const bool is_ready =
        !transfer->state.order.is_import && transfer->state.stage == TRANSFER_DONE;
    *size_bytes = transfer->state.order.size_bytes;
    *descriptor = is_ready ? fcntl(transfer->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (!is_ready)
        error_set_kind(error, ERROR_REFUSED, "that transfer has no file to give");
    else if (*descriptor < 0)
        error_set(error, "cannot open the archive: %s", strerror(errno));
    pthread_mutex_unlock(&transfers->lock);
    return *descriptor >= 0;
}

bool transfers_dismiss(struct transfers *transfers, lludp_uuid id, struct error *error)
{
    const struct transfer *transfer = lock_present(transfers, id, error);
    if (!transfer)
        return false;
    const bool may_go = awaits_admin(transfer);
    if (may_go)
        make_present(transfers, NULL);
    pthread_mutex_unlock(&transfers->lock);
    return may_go || error_set_kind(error, ERROR_REFUSED, "it cannot be stopped any more");
}
