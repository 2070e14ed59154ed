/* A viewer's messages are sorted by dialog here, and those that are only words are passed on. */
#include "viewer/instant_messages.h"

#include <stdlib.h>

#include "base/clock.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"

/* Sharing a selection with several people takes a message for each thing and person. */
enum { MESSAGE_BURST = 200, MESSAGES_PER_S = 5 };

static void show(lludp_client *client, const struct message *message, int64_t sent_unix_s)
{
    lludp_improved_instant_message wire = {
        .agent_id = message->sender_id,
        .from_group = message->is_from_group,
        .to_agent_id = lludp_client_agent_id(client),
        .region_id = message->region_id,
        .position = message->position,
        .offline = sent_unix_s != 0,
        .dialog = (uint8_t)message->dialog,
        .id = message->id,
        .timestamp = (uint32_t)sent_unix_s,
        .from_agent_name = message->sender_name,
        .message = message->text,
        /* Viewers read an unused bucket as text. */
        .binary_bucket =
            message->bucket.size ? message->bucket : (lludp_bytes){(const uint8_t *)"", 1},
    };
    if (lludp_uuid_is_null(wire.id)) {
        for (size_t i = 0; i < sizeof wire.id.bytes; i++)
            wire.id.bytes[i] = wire.agent_id.bytes[i] ^ wire.to_agent_id.bytes[i];
    }
    lludp_send_improved_instant_message(client, &wire);
}

void instant_messages_show(lludp_client *client, const struct message *message)
{
    show(client, message, 0);
}

void instant_messages_show_old(lludp_client *client, const struct message *message,
                               int64_t sent_unix_s)
{
    show(client, message, sent_unix_s);
}

void instant_messages_take_notice(struct frontend *frontend, struct agent *recipient,
                                  const struct notice *notice)
{
    (void)frontend;
    const struct message message = messages_unpack(notice->body, notice->recipient_id);
    if (recipient && recipient->has_arrived)
        instant_messages_show(client_of(recipient), &message);
}

struct message_commit {
    struct commit commit;
    message_work *work;
    const char *action;
    struct kept_message kept;
};

static bool write_message(struct db *db, void *context, struct error *error)
{
    const struct message_commit *job = context;
    return job->work(db, &job->kept.message, error);
}

static void finish_message(lludp_client *client, struct commit *commit)
{
    if (client && !commit->succeeded)
        alert_refusal(client, ((struct message_commit *)commit)->action, &commit->error);
    free(commit);
}

void instant_messages_commit(const struct frontend *frontend, lludp_client *client,
                             const struct message *message, message_work *work, const char *action)
{
    struct message_commit *job = malloc(sizeof *job);
    if (!job) {
        struct error error;
        error_no_memory(&error);
        alert_refusal(client, action, &error);
        return;
    }
    job->commit = (struct commit){.write = write_message, .finish = finish_message};
    job->work = work;
    job->action = action;
    messages_keep(&job->kept, message);
    commit_start(frontend->region, client, &job->commit);
}

static bool pass_on(struct db *db, const struct message *message, struct error *error)
{
    enum message_fate fate;
    if (!messages_send(db, message, &fate, error))
        return false;
    if (message->dialog != DIALOG_PLAIN && message->dialog != DIALOG_TELEPORT_REQUESTED)
        return true;
    return fate == MESSAGE_KEPT ? messages_tell_kept(db, message, error)
                                : messages_check_fate(fate, error);
}

/* The id names the conversation. A sender who chose it could write into any of the recipient's. */
static void on_words(struct frontend *frontend, lludp_client *client, const struct message *message)
{
    struct message words = *message;
    words.id = (lludp_uuid){{0}};
    words.bucket = (lludp_bytes){0};
    instant_messages_commit(frontend, client, &words, pass_on, "send the message");
}

static dialog_handler *const HANDLERS[UINT8_MAX + 1] = {
    [DIALOG_PLAIN] = on_words,
    [DIALOG_GIFT_OFFERED] = gifts_on_offer,
    [DIALOG_GIFT_ACCEPTED] = gifts_on_answer,
    [DIALOG_GIFT_DECLINED] = gifts_on_answer,
    [DIALOG_SESSION_INVITATION] = chat_sessions_on_request,
    [DIALOG_GROUP_CHAT_START] = chat_sessions_on_request,
    [DIALOG_CONFERENCE_START] = chat_sessions_on_request,
    [DIALOG_SESSION_LINE] = chat_sessions_on_line,
    [DIALOG_SESSION_LEAVE] = chat_sessions_on_request,
    [DIALOG_BUSY_REPLY] = on_words,
    [DIALOG_TELEPORT_DECLINED] = teleport_offers_on_decline,
    [DIALOG_TELEPORT_REQUESTED] = on_words,
    [DIALOG_GROUP_NOTICE] = group_notices_on_send,
    [DIALOG_NOTICE_ITEM_ACCEPTED] = group_notices_on_answer,
    [DIALOG_NOTICE_ITEM_DECLINED] = group_notices_on_answer,
    [DIALOG_GROUP_INVITATION_ACCEPTED] = group_changes_on_answer,
    [DIALOG_GROUP_INVITATION_DECLINED] = group_changes_on_answer,
    [DIALOG_FRIENDSHIP_OFFERED] = friends_on_offer,
    [DIALOG_TYPING_STARTED] = on_words,
    [DIALOG_TYPING_STOPPED] = on_words,
};

bool instant_messages_allow(lludp_client *client)
{
    struct visit *visit = visit_of(client);
    const bool is_allowed =
        allowance_spend(&visit->message_allowance, MESSAGE_BURST, MESSAGES_PER_S, clock_now_ms());
    if (!is_allowed && !visit->message_refused)
        alert_send(client, "You are sending messages too fast, so some were not passed on.");
    visit->message_refused = !is_allowed;
    return is_allowed;
}

static void on_message(lludp_client *client, const lludp_improved_instant_message *wire,
                       void *context)
{
    const struct agent *agent = agent_of(client);
    const struct message message = {
        .dialog = (enum dialog)wire->dialog,
        .sender_id = agent->actor.id,
        .sender_name = agent->name,
        .recipient_id = wire->to_agent_id,
        .id = wire->id,
        .text = wire->message,
        .bucket = wire->binary_bucket,
    };
    if (!instant_messages_allow(client))
        return;
    if (HANDLERS[wire->dialog])
        HANDLERS[wire->dialog](context, client, &message);
    else
        alert_send(client, "Cannot send the message: viewers may not send one of kind %u.",
                   wire->dialog);
}

void instant_messages_subscribe(struct frontend *frontend)
{
    lludp_on_improved_instant_message(frontend->lludp, on_message, frontend);
}
