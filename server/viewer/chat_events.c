/* Turns the notices of chat sessions into what viewers expect: the ChatterBox events, and instant
 * messages for the lines of a session that they have joined. */
#include "grid/chat_notices.h"
#include "viewer/event_queue.h"
#include "viewer/instant_messages.h"

static void push(const struct frontend *frontend, const struct agent *agent, const char *event,
                 const lludp_llsd *body)
{
    if (agent && agent->has_arrived)
        event_queue_push(frontend->events, agent->session.session_id, event, body);
}

/* NULL unless the notice is for that agent. */
static const struct chat_entry *find_entry(const struct notice *notice, const struct agent *agent)
{
    return forwarding_lets_through(notice, agent)
               ? chat_notices_find_listener(notice->body, agent->actor.id)
               : NULL;
}

static lludp_llsd *describe_invitation(const struct message *line)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(line->id));
    lludp_llsd_set(body, "session_name", lludp_llsd_string((const char *)line->bucket.data));
    lludp_llsd_set(body, "from_id", lludp_llsd_uuid(line->sender_id));
    lludp_llsd_set(body, "from_name", lludp_llsd_string(line->sender_name));
    lludp_llsd *message = lludp_llsd_set(lludp_llsd_set(body, "instantmessage", lludp_llsd_map()),
                                         "message_params", lludp_llsd_map());
    lludp_llsd_set(message, "id", lludp_llsd_uuid(line->id));
    lludp_llsd_set(message, "type", lludp_llsd_integer(DIALOG_SESSION_INVITATION));
    lludp_llsd_set(message, "from_id", lludp_llsd_uuid(line->sender_id));
    lludp_llsd_set(message, "from_name", lludp_llsd_string(line->sender_name));
    lludp_llsd_set(message, "message", lludp_llsd_string(line->text));
    lludp_llsd_set(lludp_llsd_set(message, "data", lludp_llsd_map()), "binary_bucket",
                   lludp_llsd_binary(line->bucket));
    return body;
}

void chat_events_take_line(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice)
{
    (void)recipient;
    const struct message line = messages_unpack(notice->body, notice->recipient_id);
    lludp_llsd *invitation = describe_invitation(&line);
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        const struct chat_entry *entry = find_entry(notice, agent);
        if (entry && entry->flags & CHAT_HAS_JOINED)
            instant_messages_show(client_of(agent), &line);
        else if (entry)
            push(frontend, agent, "ChatterBoxInvitation", invitation);
    }
    lludp_llsd_free(invitation);
}

static lludp_llsd *describe_roster(const lludp_llsd *notice)
{
    const lludp_bytes people = lludp_llsd_as_binary(lludp_llsd_get(notice, "people"));
    const struct chat_entry *entries = (const struct chat_entry *)people.data;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id",
                   lludp_llsd_uuid(lludp_llsd_as_uuid(lludp_llsd_get(notice, "session_id"))));
    lludp_llsd *updates = lludp_llsd_set(body, "agent_updates", lludp_llsd_map());
    for (size_t i = 0; i < people.size / sizeof *entries; i++) {
        const uint8_t flags = entries[i].flags;
        lludp_llsd *update =
            lludp_llsd_set(updates, lludp_uuid_format(entries[i].id).text, lludp_llsd_map());
        lludp_llsd_set(update, "transition",
                       lludp_llsd_string(flags & CHAT_HAS_JOINED ? "ENTER" : "LEAVE"));
        lludp_llsd *info = lludp_llsd_set(update, "info", lludp_llsd_map());
        lludp_llsd_set(info, "is_moderator", lludp_llsd_boolean(flags & CHAT_IS_MODERATOR));
        lludp_llsd_set(lludp_llsd_set(info, "mutes", lludp_llsd_map()), "text",
                       lludp_llsd_boolean(flags & CHAT_IS_GAGGED));
    }
    return body;
}

void chat_events_take_roster(struct frontend *frontend, struct agent *recipient,
                             const struct notice *notice)
{
    lludp_llsd *body = describe_roster(notice->body);
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        if (agent == recipient || find_entry(notice, agent))
            push(frontend, agent, "ChatterBoxSessionAgentListUpdates", body);
    }
    lludp_llsd_free(body);
}

/* `error`, like a reason for closing, is the name of one of the viewer's own strings. */
static void answer_opening(const struct frontend *frontend, const struct agent *agent,
                           lludp_uuid asked_id, lludp_uuid session_id, const char *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "temp_session_id", lludp_llsd_uuid(asked_id));
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(session_id));
    lludp_llsd_set(body, "success", lludp_llsd_boolean(!error));
    if (error)
        lludp_llsd_set(body, "error", lludp_llsd_string(error));
    push(frontend, agent, "ChatterBoxSessionStartReply", body);
    lludp_llsd_free(body);
}

void chat_events_refuse_opening(const struct frontend *frontend, lludp_client *client,
                                lludp_uuid asked_id)
{
    answer_opening(frontend, agent_of(client), asked_id, asked_id, "no_ability_error");
}

void chat_events_take_answer(struct frontend *frontend, struct agent *recipient,
                             const struct notice *notice)
{
    const lludp_uuid session_id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "session_id"));
    if (lludp_llsd_as_integer(lludp_llsd_get(notice->body, "outcome")) == CHAT_OPENED) {
        answer_opening(frontend, recipient,
                       lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "asked_id")), session_id,
                       NULL);
        return;
    }
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(session_id));
    lludp_llsd_set(body, "reason", lludp_llsd_string("close_on_no_ability"));
    push(frontend, recipient, "ForceCloseChatterBoxSession", body);
    lludp_llsd_free(body);
}
