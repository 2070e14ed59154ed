/* Group notices: sending one, showing it to the members here, its attachment, and the history. */
#include "grid/group_notices.h"

#include <stdlib.h>

#include "viewer/alerts.h"
#include "viewer/instant_messages.h"
#include "viewer/lookup.h"

/* The bucket is empty, or else a line such as "<? LLSD/XML ?>", a map and perhaps a NUL. */
static bool read_item_id(lludp_bytes bucket, lludp_uuid *item_id, struct error *error)
{
    *item_id = (lludp_uuid){{0}};
    while (bucket.size > 0 && bucket.data[bucket.size - 1] == '\0')
        bucket.size--;
    if (bucket.size == 0)
        return true;
    const uint8_t *line_end = memchr(bucket.data, '\n', bucket.size);
    if (line_end && line_end - bucket.data > 2 && bucket.data[1] == '?' && line_end[-1] == '>')
        bucket = (lludp_bytes){line_end + 1, bucket.size - (size_t)(line_end + 1 - bucket.data)};
    lludp_llsd *map = NULL;
    if (lludp_llsd_parse(LLUDP_LLSD_AS_XML, bucket, &map) == LLUDP_OK)
        *item_id = lludp_llsd_as_uuid(lludp_llsd_get(map, "item_id"));
    lludp_llsd_free(map);
    return !lludp_uuid_is_null(*item_id) ||
           error_set_kind(error, ERROR_REFUSED, "its attachment names no item");
}

static bool send_notice(struct db *db, const struct message *message, struct error *error)
{
    struct group_access access;
    lludp_uuid item_id;
    return read_item_id(message->bucket, &item_id, error) &&
           groups_open(db, message->recipient_id, message->sender_id, &access, error) &&
           group_notices_send(db, &access, message->sender_name, message->text, item_id, error);
}

void group_notices_on_send(struct frontend *frontend, lludp_client *client,
                           const struct message *message)
{
    instant_messages_commit(frontend, client, message, send_notice, "send the notice");
}

static bool take_item(struct db *db, const struct message *message, struct error *error)
{
    lludp_uuid folder_id = {{0}};
    if (message->bucket.size == sizeof folder_id.bytes)
        memcpy(folder_id.bytes, message->bucket.data, sizeof folder_id.bytes);
    return group_notices_take_item(db, message->id, message->sender_id, folder_id, error);
}

/* Nothing is copied until it is accepted, so declining leaves nothing to do. */
void group_notices_on_answer(struct frontend *frontend, lludp_client *client,
                             const struct message *message)
{
    if (message->dialog == DIALOG_NOTICE_ITEM_ACCEPTED)
        instant_messages_commit(frontend, client, message, take_item, "take the attachment");
}

void group_notices_show(struct frontend *frontend, struct agent *recipient,
                        const struct notice *notice)
{
    (void)recipient;
    const lludp_uuid group_id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "group_id"));
    struct message message = messages_unpack(notice->body, group_id);
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        message.recipient_id = agent->actor.id;
        if (forwarding_lets_through(notice, agent) &&
            actor_has_powers(&agent->actor, group_id, POWER_RECEIVE_NOTICES))
            instant_messages_show(client_of(agent), &message);
    }
}

/* Of the history, or of one notice. */
struct notice_lookup {
    struct lookup lookup;
    lludp_uuid id, reader_id;
    bool is_read;
    struct error error;
    union {
        struct notice_history history;
        struct kept_message kept;
    };
};

static bool conclude(struct notice_lookup *job, bool is_read, const struct error *error)
{
    job->is_read = is_read;
    if (!is_read)
        job->error = *error;
    return is_read || error->kind != ERROR_FAILED;
}

static bool read_history(struct db *db, void *context, struct error *error)
{
    struct notice_lookup *job = context;
    return conclude(job, group_notices_list(db, job->id, job->reader_id, &job->history, error),
                    error);
}

/* Viewers ask without the power too, and take one null notice for none. */
static void send_history(lludp_client *client, const struct lookup *lookup)
{
    const struct notice_lookup *job = (const struct notice_lookup *)lookup;
    const size_t count = job->history.count;
    lludp_group_notices_list_reply_data blocks[GROUP_MAX_NOTICES] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct notice_heading *heading = &job->history.headings[i];
        blocks[i] = (lludp_group_notices_list_reply_data){
            heading->id,          (uint32_t)heading->sent_unix_s,
            heading->sender_name, heading->subject,
            heading->has_item,    (uint8_t)heading->asset_type};
    }
    const lludp_group_notices_list_reply reply = {job->reader_id, job->id, blocks,
                                                  count ? count : 1};
    lludp_send_group_notices_list_reply(client, &reply);
}

static bool read_notice(struct db *db, void *context, struct error *error)
{
    struct notice_lookup *job = context;
    return conclude(job, group_notices_read(db, job->id, job->reader_id, &job->kept, error), error);
}

static void send_requested(lludp_client *client, const struct lookup *lookup)
{
    const struct notice_lookup *job = (const struct notice_lookup *)lookup;
    struct message message = job->kept.message;
    message.dialog = DIALOG_GROUP_NOTICE_REQUESTED;
    if (job->is_read)
        instant_messages_show(client, &message);
    else
        alert_refusal(client, "show the notice", &job->error);
}

static void look_up(lludp_client *client, struct lookup lookup, lludp_uuid id)
{
    struct notice_lookup *job = calloc(1, sizeof *job);
    if (!job)
        return;
    job->lookup = lookup;
    job->id = id;
    job->reader_id = agent_of(client)->actor.id;
    lookup_start(client, &job->lookup);
}

static void on_history_request(lludp_client *client,
                               const lludp_group_notices_list_request *request, void *context)
{
    (void)context;
    look_up(client, (struct lookup){.read = read_history, .reply = send_history},
            request->group_id);
}

static void on_notice_request(lludp_client *client, const lludp_group_notice_request *request,
                              void *context)
{
    (void)context;
    look_up(client, (struct lookup){.read = read_notice, .reply = send_requested},
            request->group_notice_id);
}

void group_notices_subscribe(struct frontend *frontend)
{
    lludp_on_group_notices_list_request(frontend->lludp, on_history_request, frontend);
    lludp_on_group_notice_request(frontend->lludp, on_notice_request, frontend);
}
