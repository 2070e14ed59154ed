/* What viewers ask of group chat and conferences, by instant message or by ChatSessionRequest.
 * Whatever comes of it reaches them as a notice; see chat_events.c. */
#include "grid/chat_sessions.h"

#include <stdlib.h>
#include <string.h>

#include "grid/chat_notices.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/instant_messages.h"
#include "viewer/lookup.h"

/* One more than a conference can take, so that a longer list is refused and not cut. */
enum { MAX_GUESTS = CONFERENCE_MAX_PEOPLE + 1 };

struct request {
    lludp_uuid account_id, session_id;
    lludp_uuid guest_ids[MAX_GUESTS];
    size_t guest_count;
    const lludp_llsd *parameters; /* of the capability */
};

static bool open_group(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_sessions_open_group(db, request->account_id, request->session_id, error);
}

static bool open_conference(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_sessions_open_conference(db, request->account_id, request->session_id,
                                         request->guest_ids, request->guest_count, error);
}

/* A viewer whose voice is WebRTC starts every conversation between two this way, and holds back
 * what is typed until it is answered. Such a conversation needs nothing stored. */
static bool open_private(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_notices_send_answer(db, request->account_id, CHAT_OPENED, request->session_id,
                                    request->session_id, error);
}

static bool invite(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_sessions_invite(db, request->account_id, request->session_id, request->guest_ids,
                                request->guest_count, error);
}

static bool join(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_sessions_join(db, request->session_id, request->account_id, error);
}

static bool leave(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    return chat_sessions_leave(db, request->session_id, request->account_id, error);
}

static bool moderate(struct db *db, void *context, struct error *error)
{
    const struct request *request = context;
    const lludp_llsd *text =
        lludp_llsd_get(lludp_llsd_get(request->parameters, "mute_info"), "text");
    if (!text)
        return error_set_kind(error, ERROR_NOT_FOUND, "there is no voice chat to moderate");
    return chat_sessions_gag(db, request->session_id, request->account_id,
                             lludp_llsd_as_uuid(lludp_llsd_get(request->parameters, "agent_id")),
                             lludp_llsd_as_boolean(text), error);
}

/* By instant message. */

struct request_commit {
    struct commit commit;
    const struct frontend *frontend;
    db_work *work;
    struct request request;
};

static bool write_request(struct db *db, void *context, struct error *error)
{
    struct request_commit *job = context;
    return job->work(db, &job->request, error);
}

/* A viewer holds back what is typed until it hears whether the session has opened. */
static void finish_request(lludp_client *client, struct commit *commit)
{
    const struct request_commit *job = (struct request_commit *)commit;
    const bool is_opening = job->work == open_group || job->work == open_conference;
    if (client && !commit->succeeded) {
        if (is_opening)
            chat_events_refuse_opening(job->frontend, client, job->request.session_id);
        alert_refusal(client, is_opening ? "open the conversation" : "change the conversation",
                      &commit->error);
    }
    free(commit);
}

/* The bucket lists the guests. */
void chat_sessions_on_request(struct frontend *frontend, lludp_client *client,
                              const struct message *message)
{
    static db_work *const WORKS[] = {[DIALOG_SESSION_INVITATION] = invite,
                                     [DIALOG_GROUP_CHAT_START] = open_group,
                                     [DIALOG_CONFERENCE_START] = open_conference,
                                     [DIALOG_SESSION_LEAVE] = leave};
    struct request_commit *job = malloc(sizeof *job);
    if (!job) {
        alert_send(client, "Cannot change the conversation: the server is too busy.");
        return;
    }
    const size_t count = message->bucket.size / sizeof(lludp_uuid);
    *job = (struct request_commit){{.write = write_request, .finish = finish_request},
                                   frontend,
                                   WORKS[message->dialog],
                                   {.account_id = message->sender_id,
                                    .session_id = message->id,
                                    .guest_count = count < MAX_GUESTS ? count : MAX_GUESTS}};
    if (count)
        memcpy(job->request.guest_ids, message->bucket.data,
               job->request.guest_count * sizeof(lludp_uuid));
    commit_start(frontend->region, client, &job->commit);
}

void chat_sessions_on_line(struct frontend *frontend, lludp_client *client,
                           const struct message *message)
{
    instant_messages_commit(frontend, client, message, chat_sessions_say, "send the message");
}

/* By capability. */

static const struct method {
    const char *name;
    db_work *work;
} METHODS[] = {
    {"start conference", open_conference},
    {"invite", invite},
    {"accept invitation", join},
    {"decline invitation", leave},
    {"mute update", moderate},
    {"start p2p voice", open_private},
};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };

static void read_request(const struct capability_call *call, struct request *request)
{
    *request =
        (struct request){.account_id = call->session.agent_id,
                         .session_id = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "session-id")),
                         .parameters = lludp_llsd_get(call->body, "params")};
    const size_t count = lludp_llsd_count(request->parameters);
    for (; request->guest_count < count && request->guest_count < MAX_GUESTS;
         request->guest_count++)
        request->guest_ids[request->guest_count] =
            lludp_llsd_as_uuid(lludp_llsd_at(request->parameters, request->guest_count));
}

void capability_chat_session(struct db *db, const struct capability_call *call)
{
    const char *name = lludp_llsd_as_string(lludp_llsd_get(call->body, "method"));
    const struct method *method = METHODS;
    while (method < METHODS + METHOD_COUNT && strcmp(method->name, name) != 0)
        method++;
    if (method == METHODS + METHOD_COUNT) {
        http_reply_text(call->request, HTTP_BAD_REQUEST,
                        "there is no such method; this server has no voice and keeps no history");
        return;
    }
    struct request request;
    struct error error;
    read_request(call, &request);
    if (db_transaction(db, method->work, &request, &error)) {
        lludp_llsd *reply = lludp_llsd_map();
        lludp_llsd_set(reply, "success", lludp_llsd_boolean(true));
        http_reply_llsd(call->request, reply);
    } else if (method->work == moderate && error.kind == ERROR_REFUSED) {
        /* At this status viewers say "You are not a session moderator." */
        http_reply_text(call->request, HTTP_FORBIDDEN, error.text);
    } else {
        capability_reply_error(call->request, &error);
    }
}
