/* What each kind of notice does when it reaches a region. */
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void show_alert(struct frontend *frontend, struct agent *recipient,
                       const struct notice *notice)
{
    (void)frontend;
    if (recipient)
        alert_send(client_of(recipient), "%s",
                   lludp_llsd_as_string(lludp_llsd_get(notice->body, "text")));
}

static notice_handler *const HANDLERS[NOTICE_KIND_COUNT] = {
    [NOTICE_ALERT] = show_alert,
    [NOTICE_ANNOUNCEMENT] = estate_take_announcement,
    [NOTICE_MESSAGE] = instant_messages_take_notice,
    [NOTICE_TRANSFER] = payments_take_notice,
    [NOTICE_FRIEND] = friends_take_news,
    [NOTICE_PRESENCE] = friends_take_presence,
    [NOTICE_MAIL] = mail_take_notice,
    [NOTICE_CHAT_LINE] = chat_events_take_line,
    [NOTICE_CHAT_ROSTER] = chat_events_take_roster,
    [NOTICE_CHAT_ANSWER] = chat_events_take_answer,
    [NOTICE_INVENTORY] = gifts_take_notice,
    [NOTICE_STANDING] = standing_notice,
    [NOTICE_GROUP_STANDING] = standing_group_notice,
    [NOTICE_GROUP_NOTICE] = group_notices_show,
    [NOTICE_MAP_DOTS_WANTED] = map_people_give_dots,
    [NOTICE_MAP_DOTS] = map_people_show_dots,
    [NOTICE_MAP_SOUGHT] = map_people_give_place,
    [NOTICE_MAP_FOUND] = map_people_show_place,
};

void notices_handle(struct agent *recipient, const struct notice *notice, void *context)
{
    HANDLERS[notice->kind](context, recipient, notice);
}
