/* What the files that answer searches share. */
#pragma once

#include "grid/search.h"
#include "viewer/subjects.h"

/* The QueryFlags of every search but that of classifieds. */
enum {
    QUERY_PEOPLE = 1 << 0,
    QUERY_EVENTS = 1 << 3,
    QUERY_GROUPS = 1 << 4,
    QUERY_DATED_EVENTS = 1 << 5,
    QUERY_OWN_LAND = 1 << 6,
    QUERY_GROUP_LAND = 1 << 8,
    QUERY_BY_DWELL = 1 << 10,
    QUERY_GENERAL_REGIONS = 1 << 11,
    QUERY_PICTURES_ONLY = 1 << 12,
    QUERY_GENERAL_EVENTS = 1 << 13,
    QUERY_ASCENDING = 1 << 15,
    QUERY_BY_PRICE_PER_M2 = 1 << 17,
    QUERY_BY_AREA = 1 << 18,
    QUERY_BY_NAME = 1 << 19,
    QUERY_LIMIT_PRICE = 1 << 20,
    QUERY_LIMIT_AREA = 1 << 21,
    QUERY_NOT_MATURE = 1 << 22,
    QUERY_GENERAL_PARCELS = 1 << 23,
    QUERY_RATINGS_SHIFT = 24, /* three bits: General, Moderate and Adult */
};

/* The set of ratings that such flags ask for. */
unsigned search_ratings_asked(uint32_t flags);

/* Counts one request against the person's rate. */
bool search_may_ask(const struct agent *agent, struct error *error);

struct inquiry;

struct inquiry_kind {
    /* On the read pool. */
    bool (*find)(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                 struct error *error);
    void (*send)(lludp_client *client, lludp_uuid query_id, const struct search_page *page);
};

/* The first member of the caller's own struct, which may hold more for `find`. */
struct inquiry {
    const struct inquiry_kind *kind;
    lludp_uuid query_id;
    const char *text; /* only until inquiry_start() returns */
    unsigned ratings; /* those above the person's own choice are left out */
    int32_t start;
    struct search search; /* made from those three */
};

/* Copies `size` bytes. A viewer waits for ever for its page, so a refusal gets an empty one. */
void inquiry_start(lludp_client *client, const struct inquiry *inquiry, size_t size);
void inquiry_refuse(lludp_client *client, const struct inquiry *inquiry, const struct error *error);

/* events.c. `text` is "DAY|CATEGORY|WORDS". */
void events_answer_query(lludp_client *client, lludp_uuid query_id, const char *text,
                         uint32_t flags, int32_t start);
