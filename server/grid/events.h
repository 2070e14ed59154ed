/* The calendar of events, which the operator keeps, and people's reminders of them. */
#pragma once

#include "grid/regions.h"
#include "grid/search.h"

enum {
    EVENTS_MAX = 10000,
    EVENTS_KEPT_DAYS = 30, /* after their end */
    EVENT_MAX_MINUTES = 7 * 24 * 60,
    EVENT_MAX_REMINDERS = 100, /* for each person */
    EVENT_NAME_SIZE = 128,
    EVENT_DESCRIPTION_SIZE = 768, /* an event must fit one datagram */
};

struct event_category {
    uint32_t number; /* as viewers have it */
    const char *word, *title;
};

/* Ends with a number of 0. */
extern const struct event_category EVENT_CATEGORIES[];

const char *event_category_title(uint32_t number);

struct event {
    uint32_t id;
    char name[EVENT_NAME_SIZE], description[EVENT_DESCRIPTION_SIZE];
    lludp_uuid host_id, region_id;
    lludp_vec3 position; /* in the region's frame */
    uint32_t category;
    enum rating_choice rating; /* when read, its region's if that is higher */
    int64_t start_unix_s;
    uint32_t minutes;
    uint32_t cover_charge; /* only announced: the server does not collect it */

    /* Only read. */
    char region_name[REGIONS_NAME_SIZE];
    uint32_t region_x_m, region_y_m;
};

/* Within a transaction. Chooses the id, and drops the events that are long over. */
bool events_add(struct db *db, struct event *event, int64_t now_unix_s, struct error *error);

/* These two give ERROR_NOT_FOUND if there is no such event. */
bool events_find(struct db *db, uint32_t id, struct event *event, struct error *error);
bool events_remove(struct db *db, uint32_t id, struct error *error);

/* An event lasts until this returns. */
typedef void event_visitor(const struct event *event, void *context);

/* Selects the events of which some part lies in it. */
struct event_period {
    int64_t from_unix_s, until_unix_s;
};

/* These two give the earliest first. Category 0 is any. */
bool events_list(struct db *db, struct event_period period, event_visitor *visit, void *context,
                 struct error *error);
bool events_search(struct db *db, const struct search *search, struct event_period period,
                   uint32_t category, struct search_page *page, struct error *error);

/* Within a transaction. The viewer does the reminding, from the list that it is given at login. */
bool events_set_reminder(struct db *db, lludp_uuid account_id, uint32_t event_id, bool is_wanted,
                         int64_t now_unix_s, struct error *error);
/* Those that are not over. */
bool events_list_reminders(struct db *db, lludp_uuid account_id, int64_t now_unix_s,
                           event_visitor *visit, void *context, struct error *error);
