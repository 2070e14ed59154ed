/* The calendar of events: searching it, one event's details, reminders, and a god's deletion. */
#include "grid/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/pacific_time.h"
#include "base/text.h"
#include "region/audit.h"
#include "region/gods.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/search.h"

enum { EVENT_MODERATE = 0x1, EVENT_ADULT = 0x2, MAX_DAYS_AWAY = 3660 };

static uint32_t flags_of(enum rating_choice rating)
{
    return rating == RATING_ADULT ? EVENT_ADULT : rating == RATING_MODERATE ? EVENT_MODERATE : 0;
}

struct event_inquiry {
    struct inquiry inquiry;
    struct event_period period;
    uint32_t category;
};

static bool find_events(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                        struct error *error)
{
    const struct event_inquiry *asked = (const struct event_inquiry *)inquiry;
    return events_search(db, &inquiry->search, asked->period, asked->category, page, error);
}

static void send_events(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_events_reply_query_replies events[SEARCH_PAGE_SIZE + 1];
    struct clock_text dates[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        dates[i] = pacific_format(hit->event.start_unix_s);
        events[i] =
            (lludp_dir_events_reply_query_replies){.owner_id = hit->id,
                                                   .name = hit->name,
                                                   .event_id = hit->event.id,
                                                   .date = dates[i].text,
                                                   .unix_time = (uint32_t)hit->event.start_unix_s,
                                                   .event_flags = flags_of(hit->event.rating)};
    }
    const lludp_dir_events_reply reply = {.agent_id = lludp_client_agent_id(client),
                                          .query_id = query_id,
                                          .query_replies = events,
                                          .query_replies_count = page->count};
    lludp_send_dir_events_reply(client, &reply);
}

/* Moves `*text` past a number and its bar. */
static bool take_number(const char **text, long lowest, long highest, long *number)
{
    char *end;
    *number = strtol(*text, &end, 10);
    if (end == *text || *end != '|' || *number < lowest || *number > highest)
        return false;
    *text = end + 1;
    return true;
}

/* The day counts from today; "u" is all that is on or to come. */
static bool read_query(const char *text, struct event_inquiry *asked)
{
    const int64_t now_unix_s = clock_unix_s();
    long day, category;
    if (strncmp(text, "u|", strlen("u|")) == 0) {
        text += strlen("u|");
        asked->period = (struct event_period){now_unix_s, INT64_MAX};
    } else if (take_number(&text, -MAX_DAYS_AWAY, MAX_DAYS_AWAY, &day)) {
        asked->period = (struct event_period){pacific_midnight(now_unix_s, (int)day),
                                              pacific_midnight(now_unix_s, (int)day + 1)};
    } else {
        return false;
    }
    if (!take_number(&text, 0, INT32_MAX, &category))
        return false;
    asked->category = (uint32_t)category;
    asked->inquiry.text = text;
    return true;
}

void events_answer_query(lludp_client *client, lludp_uuid query_id, const char *text,
                         uint32_t flags, int32_t start)
{
    static const struct inquiry_kind EVENTS = {find_events, send_events};
    struct event_inquiry asked = {.inquiry = {.kind = &EVENTS,
                                              .query_id = query_id,
                                              .ratings = search_ratings_asked(flags),
                                              .start = start}};
    if (read_query(text, &asked)) {
        inquiry_start(client, &asked.inquiry, sizeof asked);
        return;
    }
    struct error error;
    error_set_kind(&error, ERROR_REFUSED, "the request names no day and category");
    inquiry_refuse(client, &asked.inquiry, &error);
}

struct details {
    struct lookup lookup;
    uint32_t id;
    bool is_found;
    struct event event;
};

static bool read_details(struct db *db, void *context, struct error *error)
{
    struct details *details = context;
    details->is_found = events_find(db, details->id, &details->event, error);
    return details->is_found || error->kind == ERROR_NOT_FOUND;
}

static void send_details(lludp_client *client, const struct lookup *lookup)
{
    const struct details *details = (const struct details *)lookup;
    const struct event *event = &details->event;
    if (!details->is_found || event->rating > agent_of(client)->rating) {
        alert_send(client, "Cannot show the event: %s.",
                   details->is_found ? "it is rated above what you have chosen to see"
                                     : "it is not in the calendar");
        return;
    }
    const lludp_uuid_text host = lludp_uuid_format(event->host_id);
    const struct clock_text date = pacific_format(event->start_unix_s);
    const lludp_event_info_reply reply = {
        .agent_id = lludp_client_agent_id(client),
        .event_id = event->id,
        .creator = host.text,
        .name = event->name,
        .category = event_category_title(event->category),
        .desc = event->description,
        .date = date.text,
        .date_utc = (uint32_t)event->start_unix_s,
        .duration = event->minutes,
        .cover = event->cover_charge > 0,
        .amount = event->cover_charge,
        .sim_name = event->region_name,
        .global_pos = {(double)event->region_x_m + event->position.x,
                       (double)event->region_y_m + event->position.y, event->position.z},
        .event_flags = flags_of(event->rating),
    };
    lludp_send_event_info_reply(client, &reply);
}

static void on_details(lludp_client *client, const lludp_event_info_request *request, void *context)
{
    (void)context;
    const struct details details = {.lookup = {.read = read_details, .reply = send_details},
                                    .id = request->event_id};
    requests_look_up(client, &details.lookup, sizeof details);
}

struct reminder {
    struct change change;
    lludp_uuid account_id;
    uint32_t event_id;
    bool is_wanted;
};

static bool write_reminder(struct db *db, void *context, struct error *error)
{
    const struct reminder *reminder = context;
    return events_set_reminder(db, reminder->account_id, reminder->event_id, reminder->is_wanted,
                               clock_unix_s(), error);
}

static void set_reminder(const struct frontend *frontend, lludp_client *client, uint32_t event_id,
                         bool is_wanted)
{
    const struct reminder reminder = {
        {.commit.write = write_reminder, .action = "change the reminder"},
        agent_of(client)->actor.id,
        event_id,
        is_wanted};
    struct error error;
    if (search_may_ask(agent_of(client), &error))
        requests_change(frontend->region, client, &reminder.change, sizeof reminder);
    else
        alert_refusal(client, reminder.change.action, &error);
}

static void on_add_reminder(lludp_client *client,
                            const lludp_event_notification_add_request *request, void *context)
{
    set_reminder(context, client, request->event_id, true);
}

static void on_remove_reminder(lludp_client *client,
                               const lludp_event_notification_remove_request *request,
                               void *context)
{
    set_reminder(context, client, request->event_id, false);
}

/* The request carries the search that showed the event, to be answered again without it. */
struct deletion {
    struct commit commit;
    struct region *region;
    lludp_event_god_delete request;
    char query_text[UINT8_MAX + 1];
    struct event event;
};

static bool write_deletion(struct db *db, void *context, struct error *error)
{
    struct deletion *deletion = context;
    return events_find(db, deletion->request.event_id, &deletion->event, error) &&
           events_remove(db, deletion->request.event_id, error);
}

static void finish_deletion(lludp_client *client, struct commit *commit)
{
    const struct deletion *deletion = (const struct deletion *)commit;
    const lludp_event_god_delete *request = &deletion->request;
    if (client && !commit->succeeded) {
        alert_refusal(client, "delete the event", &commit->error);
    } else if (client) {
        audit_note(deletion->region, agent_of(client), "deleted event %" PRIu32 ", %s",
                   request->event_id, deletion->event.name);
        if (*deletion->query_text)
            events_answer_query(client, request->query_id, deletion->query_text,
                                request->query_flags, request->query_start);
    }
    free(commit);
}

static void on_god_delete(lludp_client *client, const lludp_event_god_delete *request,
                          void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct error error;
    if (!gods_may_act(agent_of(client), &error)) {
        alert_refusal(client, "delete the event", &error);
        return;
    }
    struct deletion *deletion = malloc(sizeof *deletion);
    if (!deletion)
        return;
    *deletion = (struct deletion){.commit = {.write = write_deletion, .finish = finish_deletion},
                                  .region = region,
                                  .request = *request};
    text_copy(deletion->query_text, sizeof deletion->query_text, request->query_text);
    commit_start(region, client, &deletion->commit);
}

void events_subscribe(struct frontend *frontend)
{
    lludp_on_event_info_request(frontend->lludp, on_details, frontend);
    lludp_on_event_notification_add_request(frontend->lludp, on_add_reminder, frontend);
    lludp_on_event_notification_remove_request(frontend->lludp, on_remove_reminder, frontend);
    lludp_on_event_god_delete(frontend->lludp, on_god_delete, frontend);
}
