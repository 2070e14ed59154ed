/* The two steps of every upload. The first describes it and gets a URL; the second posts the bytes
 * there, and is answered once they are committed.
 *
 * Viewers show the reason for a refusal only if it comes in a 200. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "viewer/upload_call.h"

enum { QUICK_BODY_BYTES = 64 << 10 }; /* a larger one is kept off the queue of reads */

static void end(struct upload_call *call)
{
    upload_tickets_release_bytes(call->config->upload_tickets, call->upload.content.size);
    model_upload_free(&call->model);
    object_destroy(call->change.save.copy);
    lludp_llsd_free(call->document);
    lludp_llsd_free(call->reply);
    free(call->ticket);
    free(call->body);
    free(call);
}

static void answer(struct upload_call *call, const char *state)
{
    lludp_llsd_set(call->reply, "state", lludp_llsd_string(state));
    http_reply_llsd(call->request, call->reply);
    call->reply = NULL;
    end(call);
}

/* The model uploader looks for the reason inside `error`, and the others beside it. */
static void fail(struct upload_call *call, const struct error *error)
{
    if (error->kind != ERROR_REFUSED && error->kind != ERROR_NOT_FOUND) {
        capability_reply_error(call->request, error);
        end(call);
        return;
    }
    lludp_llsd_free(call->reply);
    call->reply = lludp_llsd_map();
    lludp_llsd *details = lludp_llsd_set(call->reply, "error", lludp_llsd_map());
    lludp_llsd_set(details, "identifier", lludp_llsd_string("Refused"));
    lludp_llsd_set(details, "message", lludp_llsd_string(error->text));
    lludp_llsd_set(call->reply, "message", lludp_llsd_string(error->text));
    answer(call, "error");
}

static void advance(struct upload_call *call);

static void run_on_queue(struct db *db, void *context)
{
    struct upload_call *call = context;
    struct error error;
    if (call->stage++->on_queue(db, call, &error))
        advance(call);
    else
        fail(call, &error);
}

static void run_on_region(struct agent *agent, void *observer_context, void *context)
{
    (void)observer_context;
    struct upload_call *call = context;
    struct error error;
    if (agent ? call->stage++->on_region(call->config->region, call, &error)
              : error_set_kind(&error, ERROR_REFUSED, "you have left the region"))
        advance(call);
    else
        fail(call, &error);
}

static void advance(struct upload_call *call)
{
    const struct upload_stage *stage = call->stage;
    if (!stage->on_queue && !stage->on_region) {
        call->succeed(call);
        return;
    }
    const bool is_slow = stage->queue == GRID_READS && call->upload.content.size > QUICK_BODY_BYTES;
    if (stage->on_queue
            ? grid_submit(call->config->grid, is_slow ? GRID_HASHING : stage->queue, run_on_queue,
                          call)
            : region_call(call->config->region, call->session.session_id, run_on_region, call))
        return;
    http_reply_text(call->request, HTTP_UNAVAILABLE, "the server is busy; try again");
    end(call);
}

/* Takes the ticket. NULL, having replied, if there is no room. */
static struct upload_call *begin(const struct capabilities_config *config,
                                 const struct capability_call *given, struct upload_ticket *ticket)
{
    const size_t size = http_request_body(given->request).size;
    struct upload_call *call = ticket ? malloc(sizeof *call) : NULL;
    if (!call || !upload_tickets_hold_bytes(config->upload_tickets, size)) {
        http_reply_text(given->request, HTTP_UNAVAILABLE,
                        "too many uploads are waiting; try again");
        free(call);
        free(ticket);
        return NULL;
    }
    uint8_t *body = http_request_take_body(given->request);
    *call = (struct upload_call){
        .config = config,
        .request = given->request,
        .session = given->session,
        .ticket = ticket,
        .body = body,
        .upload = {given->session.agent_id, random_uuid(), ticket->kept.item.asset_type,
                   .content = {body, size}},
        .reply = lludp_llsd_map(),
    };
    return call;
}

static void issue_ticket(struct upload_call *call)
{
    const lludp_uuid id = upload_tickets_issue(call->config->upload_tickets, call->ticket,
                                               call->session.session_id, clock_now_ms());
    call->ticket = NULL;
    char url[sizeof(struct capability_url) + sizeof "?ticket=" + sizeof(lludp_uuid_text)];
    snprintf(url, sizeof url, "%s?ticket=%s",
             session_capability_url(&call->session, UPLOADER_CAPABILITY).text,
             lludp_uuid_format(id).text);
    lludp_llsd_set(call->reply, "uploader", lludp_llsd_string(url));
    answer(call, "upload");
}

void capability_plan_upload(const struct capabilities_config *config,
                            const struct capability_call *given)
{
    struct upload_ticket *ticket = calloc(1, sizeof *ticket);
    if (ticket)
        upload_kinds_start_ticket(ticket, given->name);
    struct upload_call *call = begin(config, given, ticket);
    if (!call)
        return;
    call->stage = call->ticket->kind->plan;
    call->succeed = issue_ticket;
    advance(call);
}

static void confirm(struct upload_call *call)
{
    answer(call, "complete");
}

void capability_receive_upload(const struct capabilities_config *config,
                               const struct capability_call *given)
{
    const char *text = http_request_query(given->request, "ticket");
    lludp_uuid id;
    struct upload_ticket *ticket =
        text && lludp_uuid_parse(text, strlen(text), &id)
            ? upload_tickets_redeem(config->upload_tickets, id, given->session.session_id,
                                    clock_now_ms())
            : NULL;
    if (!ticket) {
        http_reply_text(given->request, HTTP_NOT_FOUND,
                        "this upload URL has been used or has expired; ask for another");
        return;
    }
    struct upload_call *call = begin(config, given, ticket);
    if (!call)
        return;
    lludp_llsd_set(call->reply, "new_asset", lludp_llsd_uuid(call->upload.asset_id));
    call->stage = call->ticket->kind->store;
    call->succeed = confirm;
    advance(call);
}

void capability_mesh_upload_flag(struct db *db, const struct capability_call *call)
{
    struct error error;
    const bool has_room = uploads_check_room(db, call->session.agent_id, 0, &error);
    if (!has_room && error.kind != ERROR_REFUSED) {
        capability_reply_error(call->request, &error);
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "mesh_upload_status", lludp_llsd_string(has_room ? "valid" : "invalid"));
    http_reply_llsd(call->request, reply);
}
