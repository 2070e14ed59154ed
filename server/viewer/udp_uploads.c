/* An upload and the message that binds it to an item share a transaction id, and come in either
 * order. Whichever is first makes the record, which is kept for a while after the upload's end. */
#include "viewer/udp_uploads.h"

#include <stdlib.h>
#include <sys/param.h>

#include <lludp/transfers.h>
#include <md5.h>

#include "base/clock.h"
#include "base/log.h"
#include "grid/asset_check.h"
#include "grid/uploads.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum { NO_DATA_MAX_BYTES = 2 }; /* what a request may hold and still mean "fetch it" */

struct transaction {
    struct transaction *next; /* the newest first */
    lludp_uuid id;
    enum { AWAITED, UNDER_WAY, ENDED } state;
    lludp_time_ms changed_at_ms;
    struct udp_upload result;
    char *failure; /* owned; what `result` points to, unless memory was short */
    udp_upload_handler *handler;
    void *context;
};

/* An upload on its way from the viewer to the disk. It may outlive its client. */
struct arrival {
    struct commit commit;
    struct region *region;
    lludp_uuid transaction_id;
    struct upload upload;
    uint8_t *data;
    bool is_bake;
};

static const struct udp_upload TOO_MANY = {.failure = "too many uploads are under way"};

static struct transaction **find(struct visit *visit, lludp_uuid id)
{
    struct transaction **link = &visit->transactions;
    while (*link && !lludp_uuid_equal((*link)->id, id))
        link = &(*link)->next;
    return link;
}

/* A handler that still waits is given `failure`. */
static void drop(lludp_client *client, struct transaction **link, const char *failure)
{
    struct transaction transaction = **link;
    free(*link);
    *link = transaction.next;
    free(transaction.failure);
    if (transaction.handler)
        transaction.handler(client, &(struct udp_upload){.failure = failure}, transaction.context);
}

/* At the limit the oldest that has ended makes room. NULL if none has. */
static struct transaction *find_or_add(struct visit *visit, lludp_uuid id)
{
    struct transaction *transaction = *find(visit, id), **oldest_ended = NULL;
    if (transaction)
        return transaction;
    size_t count = 0;
    for (struct transaction **link = &visit->transactions; *link; link = &(*link)->next, count++)
        oldest_ended = (*link)->state == ENDED ? link : oldest_ended;
    if (count >= UDP_UPLOADS_PER_CLIENT && !oldest_ended)
        return NULL;
    if (count >= UDP_UPLOADS_PER_CLIENT)
        drop(visit->client, oldest_ended, NULL);
    transaction = malloc(sizeof *transaction);
    if (transaction) {
        *transaction =
            (struct transaction){visit->transactions, id, AWAITED, .changed_at_ms = clock_now_ms()};
        visit->transactions = transaction;
    }
    return transaction;
}

void udp_uploads_await(lludp_client *client, lludp_uuid transaction_id, udp_upload_handler *handler,
                       void *context)
{
    struct transaction *transaction = find_or_add(visit_of(client), transaction_id);
    if (transaction && transaction->state == ENDED) {
        handler(client, &transaction->result, context);
    } else if (!transaction || transaction->handler) {
        handler(client, &TOO_MANY, context);
    } else {
        transaction->handler = handler;
        transaction->context = context;
    }
}

static void send_outcome(lludp_client *client, const struct upload *upload, bool succeeded)
{
    const lludp_asset_upload_complete message = {upload->asset_id, (int8_t)upload->type, succeeded};
    lludp_send_asset_upload_complete(client, &message);
}

static void record_end(lludp_client *client, const struct arrival *arrival, const char *failure)
{
    struct transaction *transaction = *find(visit_of(client), arrival->transaction_id);
    transaction->state = ENDED;
    transaction->changed_at_ms = clock_now_ms();
    transaction->result = (struct udp_upload){NULL, arrival->upload.asset_id, arrival->upload.type};
    if (failure) {
        transaction->failure = strdup(failure);
        transaction->result.failure = transaction->failure ? transaction->failure : "out of memory";
    } else if (arrival->is_bake) {
        transaction->result.failure = "a temporary texture cannot be kept in an item";
    }
    udp_upload_handler *handler = transaction->handler;
    transaction->handler = NULL;
    if (handler)
        handler(client, &transaction->result, transaction->context);
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct arrival *arrival = (struct arrival *)commit;
    if (client) {
        const char *failure = commit->error.kind == ERROR_REFUSED
                                  ? commit->error.text
                                  : "the server could not store the upload; try again later";
        if (!commit->succeeded)
            log_info("%s: an upload failed: %s", visit_of(client)->agent->name, failure);
        send_outcome(client, &arrival->upload, commit->succeeded);
        record_end(client, arrival, commit->succeeded ? NULL : failure);
    }
    free(arrival->data);
    free(arrival);
}

static bool store(struct db *db, void *context, struct error *error)
{
    struct arrival *arrival = context;
    const enum asset_type type = arrival->upload.type;
    arrival->upload.is_charged =
        type == ASSET_TEXTURE || type == ASSET_SOUND || type == ASSET_ANIMATION;
    return (arrival->is_bake ? uploads_store_bake : uploads_store)(db, &arrival->upload, error);
}

/* A mesh comes only as part of a model. */
static size_t limit_of(enum asset_type type)
{
    return type == ASSET_MESH ? 0 : MIN(asset_upload_limit(type), UDP_UPLOADS_MAX_BYTES);
}

static void explain(lludp_status status, enum asset_type type, struct error *error)
{
    if (status == LLUDP_UNSUPPORTED)
        error_set_kind(error, ERROR_REFUSED, "assets of type %d cannot be uploaded", type);
    else if (status == LLUDP_TOO_LARGE)
        error_set_kind(error, ERROR_REFUSED, "the upload is larger than the limit of %zu MiB",
                       limit_of(type) >> 20);
    else if (status == LLUDP_FULL)
        error_set_kind(error, ERROR_REFUSED, "%s", TOO_MANY.failure);
    else
        error_set_kind(error, ERROR_REFUSED, "the upload did not arrive whole");
}

static void on_received(lludp_client *client, lludp_status status, uint8_t *data, size_t size,
                        void *context)
{
    struct arrival *arrival = context;
    arrival->data = data;
    arrival->upload.content = (lludp_bytes){data, size};
    if (status == LLUDP_OK) {
        commit_start(arrival->region, client, &arrival->commit);
    } else {
        explain(status, arrival->upload.type, &arrival->commit.error);
        finish(client, &arrival->commit);
    }
}

static void receive(lludp_client *client, struct arrival *arrival, lludp_bytes given)
{
    const lludp_file_request request = {.asset_id = arrival->upload.asset_id,
                                        .asset_type = (int16_t)arrival->upload.type,
                                        .max_bytes = limit_of(arrival->upload.type),
                                        .finish = on_received,
                                        .context = arrival};
    if (request.max_bytes == 0) {
        on_received(client, LLUDP_UNSUPPORTED, NULL, 0, arrival);
    } else if (given.size > NO_DATA_MAX_BYTES) {
        uint8_t *data = malloc(given.size);
        if (data)
            memcpy(data, given.data, given.size);
        on_received(client, data ? LLUDP_OK : LLUDP_NO_MEMORY, data, given.size, arrival);
    } else {
        lludp_status status = lludp_client_request_file(client, &request);
        if (status != LLUDP_OK)
            on_received(client, status, NULL, 0, arrival);
    }
}

/* Nobody else knows the secure session id, so nobody else can foresee or claim the asset's. */
static lludp_uuid asset_id_of(const lludp_client *client, lludp_uuid transaction_id)
{
    lludp_uuid id;
    MD5_CTX md5;
    MD5Init(&md5);
    MD5Update(&md5, transaction_id.bytes, sizeof id.bytes);
    MD5Update(&md5, lludp_client_session(client)->secure_session_id.bytes, sizeof id.bytes);
    MD5Final(id.bytes, &md5);
    return id;
}

static void on_upload_request(lludp_client *client, const lludp_asset_upload_request *request,
                              void *context)
{
    const struct frontend *frontend = context;
    const struct upload upload = {.account_id = lludp_client_agent_id(client),
                                  .asset_id = asset_id_of(client, request->transaction_id),
                                  .type = (enum asset_type)request->type};
    struct transaction *transaction = find_or_add(visit_of(client), request->transaction_id);
    if (transaction && transaction->state == UNDER_WAY)
        return;
    struct arrival *arrival = transaction ? malloc(sizeof *arrival) : NULL;
    if (!arrival) {
        send_outcome(client, &upload, false);
        return;
    }
    *arrival = (struct arrival){.commit = {.write = store, .finish = finish},
                                .region = frontend->region,
                                .transaction_id = request->transaction_id,
                                .upload = upload,
                                .is_bake = request->tempfile && upload.type == ASSET_TEXTURE};
    free(transaction->failure);
    transaction->failure = NULL;
    transaction->state = UNDER_WAY;
    receive(client, arrival, request->asset_data);
}

void udp_uploads_expire(const struct frontend *frontend)
{
    const lludp_time_ms now_ms = clock_now_ms();
    const struct agent *agent;
    FOR_EACH_VIEWER(agent, frontend->region)
    {
        struct visit *visit = agent->viewer;
        for (struct transaction **link = &visit->transactions; *link;) {
            if ((*link)->state == UNDER_WAY ||
                now_ms - (*link)->changed_at_ms < UDP_UPLOADS_WAIT_MS) {
                link = &(*link)->next;
            } else {
                drop(visit->client, link, "the viewer never sent the upload");
                link = &visit->transactions; /* the handler may have changed the list */
            }
        }
    }
}

void udp_uploads_close(struct visit *visit)
{
    while (visit->transactions)
        drop(NULL, &visit->transactions, "the viewer has left");
}

void udp_uploads_subscribe(struct frontend *frontend)
{
    lludp_on_asset_upload_request(frontend->lludp, on_upload_request, frontend);
}
