/* The calls about archives. admin/transfers.h does the work. */
#include "admin/handlers.h"
#include "admin/transfers.h"
#include "grid/directory.h"

enum { BYTES_PER_MB = 1000 * 1000 };

static int64_t limit_bytes(const struct api_call *call)
{
    return (int64_t)call->admin->settings.archive_limit_mb * BYTES_PER_MB;
}

static json_t *json_of_transfer(const struct transfer_state *state)
{
    static const char *const STAGES[TRANSFER_STAGE_COUNT] = {
        "receiving", "checking", "stopping", "loading", "saving", "done", "failed"};
    const struct transfer_order *order = &state->order;
    return json_pack("{so ss ss ss sf sI ss}", "id", json_of_id(state->id), "kind",
                     order->is_import ? "import" : "export", "region_name", order->region.name,
                     "stage", STAGES[state->stage], "fraction", state->fraction, "size_bytes",
                     (json_int_t)order->size_bytes, "text", state->text);
}

bool archives_show(struct db *db, struct api_call *call, struct error *error)
{
    (void)db, (void)error;
    api_answer(call,
               json_pack("{sI s[]}", "limit_bytes", (json_int_t)limit_bytes(call), "transfers"));
    struct transfer_state state;
    if (transfers_look(call->admin->transfers, &state))
        api_append(call, "transfers", json_of_transfer(&state));
    return true;
}

static bool read_upload(const struct api_call *call, struct transfer_order *order,
                        struct error *error)
{
    if (!api_switch(call, "merges", &order->merges, error) ||
        !api_number(call, "size_bytes", 0, INT64_MAX, &order->size_bytes, error))
        return false;
    if (order->size_bytes == 0)
        return error_set_kind(error, ERROR_REFUSED, "the file is empty");
    return order->size_bytes <= limit_bytes(call) ||
           error_set_kind(error, ERROR_REFUSED,
                          "the file is larger than %u MB; raise archive_limit_mb, or use "
                          "\"skerry import\"",
                          call->admin->settings.archive_limit_mb);
}

bool archives_order(struct db *db, struct api_call *call, struct error *error)
{
    const char *kind;
    lludp_uuid region_id;
    struct directory_entry region;
    if (!api_text(call, "kind", SIZE_MAX, &kind, error) ||
        !api_id(call, "region_id", &region_id, error) ||
        !directory_find(db, region_id, &region, error))
        return false;
    struct transfer_order order = {
        .actor = call->actor, .region = region.record, .is_import = strcmp(kind, "import") == 0};
    if (!order.is_import && strcmp(kind, "export") != 0)
        return error_set_kind(error, ERROR_REFUSED, "\"kind\" must be import or export");
    struct transfer_state state;
    return (!order.is_import || read_upload(call, &order, error)) &&
           transfers_begin(call->admin->transfers, &order, &state, error) &&
           api_answer(call, json_of_transfer(&state));
}

bool archives_take_piece(struct db *db, struct api_call *call, struct error *error)
{
    (void)db;
    int64_t offset;
    return api_number(call, "offset", 0, limit_bytes(call), &offset, error) &&
           transfers_receive(call->admin->transfers, call->id, offset,
                             (lludp_bytes){call->bytes, call->size}, error);
}

bool archives_give_file(struct db *db, struct api_call *call, struct error *error)
{
    (void)db;
    int descriptor;
    int64_t size_bytes;
    if (!transfers_open_file(call->admin->transfers, call->id, &descriptor, &size_bytes, error))
        return false;
    http_add_header(call->request, "Content-Disposition", "attachment");
    http_reply_file(call->request, "application/octet-stream", descriptor, (uint64_t)size_bytes);
    call->request = NULL;
    return true;
}

bool archives_dismiss(struct db *db, struct api_call *call, struct error *error)
{
    (void)db;
    return transfers_dismiss(call->admin->transfers, call->id, error);
}
