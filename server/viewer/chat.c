/* Local chat. */
#include "region/avatars.h"
#include "viewer/subjects.h"

enum { SOURCE_AGENT = 1, FULLY_AUDIBLE = 1 };

static void on_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    bool refused =
        !avatars_chat(frontend->region, visit->agent, chat->type, chat->channel, chat->message);
    if (refused && !visit->chat_refused) {
        const lludp_alert_message alert = {
            .message = "You are chatting too fast, so some of your lines were not passed on."};
        lludp_send_alert_message(client, &alert);
    }
    visit->chat_refused = refused;
}

void chat_deliver(struct agent *listener, lludp_uuid speaker_id, const char *speaker_name,
                  const struct chat_line *line)
{
    const struct visit *visit = listener->viewer;
    const lludp_chat_from_simulator chat = {
        .from_name = speaker_name,
        .source_id = speaker_id,
        .owner_id = speaker_id,
        .source_type = SOURCE_AGENT,
        .chat_type = (uint8_t)line->type,
        .audible = FULLY_AUDIBLE,
        .position = line->origin,
        .message = line->text,
    };
    lludp_send_chat_from_simulator(visit->client, &chat);
}

void chat_subscribe(struct frontend *frontend)
{
    lludp_on_chat_from_viewer(frontend->lludp, on_chat, frontend);
}
