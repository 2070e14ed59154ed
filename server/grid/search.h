/* Searching the grid's directory, a page at a time. Land is in region/land_search.h and events are
 * in events.h; both build on the second half of this file.
 *
 * A row matches if its key, which is in lower case, contains every word of the search. */
#pragma once

#include "grid/accounts.h"
#include "grid/preferences.h"

enum {
    SEARCH_PAGE_SIZE = 100,
    SEARCH_MAX_START = 10000,
    SEARCH_MAX_WORDS = 8,
    SEARCH_MAX_WORD_BYTES = 96,
    SEARCH_PATTERN_SIZE = 2 * SEARCH_MAX_WORD_BYTES + 3, /* all escaped, two wildcards and a NUL */
    SEARCH_NAME_SIZE = 255,                              /* what a message holds */
};

/* A set of ratings has the bit 1 << rating for each. */
static inline unsigned ratings_up_to(enum rating_choice highest)
{
    return (2U << highest) - 1;
}

struct search {
    char patterns[SEARCH_MAX_WORDS][SEARCH_PATTERN_SIZE];
    size_t word_count;
    struct account_key whole_name; /* empty unless the text could be someone's name */
    unsigned ratings;
    int32_t start; /* how many results to skip */
};

/* Refuses what is past the limits. No words match everything. */
bool search_prepare(struct search *search, const char *text, unsigned ratings, int32_t start,
                    struct error *error);

struct search_hit {
    lludp_uuid id; /* of an event, its host's */
    char name[SEARCH_NAME_SIZE];
    union {
        struct {
            char last_name[ACCOUNT_NAME_PART_SIZE];
        } person;
        struct {
            int32_t member_count;
        } group;
        struct {
            uint8_t flags;
            int32_t price;
            int64_t created_unix_s, expires_unix_s;
        } classified;
        struct {
            bool is_for_sale;
            int32_t price, area_m2;
            float dwell;
        } parcel;
        struct {
            uint32_t id;
            enum rating_choice rating;
            int64_t start_unix_s;
        } event;
    };
};

/* One hit more than a page is how a viewer learns that another page follows. */
struct search_page {
    size_t count;
    struct search_hit hits[SEARCH_PAGE_SIZE + 1];
};

/* By name, after the one whose whole name was given. Those who keep out of search are found only
 * by their whole name, and only if `is_picking`: people must be able to pay or ban them. */
bool search_people(struct db *db, const struct search *search, bool is_picking,
                   struct search_page *page, struct error *error);

/* The largest first. */
bool search_groups(struct db *db, const struct search *search, struct search_page *page,
                   struct error *error);

/* The best paid first. Category 0 is any. */
bool search_classifieds(struct db *db, const struct search *search, uint32_t category,
                        int64_t now_unix_s, struct search_page *page, struct error *error);

/* For writing a query. It uses each of these once; its own parameters start at $14. */

#define SEARCH_LIKE(key, number) key " LIKE $" #number " ESCAPE '!'"
#define SEARCH_PAIR(key, one, other) SEARCH_LIKE(key, one) " AND " SEARCH_LIKE(key, other)
#define SEARCH_MATCHES(key)                                                                        \
    SEARCH_PAIR(key, 1, 2)                                                                         \
    " AND " SEARCH_PAIR(key, 3, 4) " AND " SEARCH_PAIR(key, 5, 6) " AND " SEARCH_PAIR(key, 7, 8)
#define SEARCH_RATES(rating) rating " IN ($9, $10, $11)"
#define SEARCH_PAGE " LIMIT $12 OFFSET $13"

struct search_query {
    const char *sql; /* its first columns are the hit's id and name */
    struct db_arguments own_arguments;
    void (*read_rest)(struct db_rows *rows, struct search_hit *hit);
};

bool search_run(struct db *db, const struct search *search, const struct search_query *query,
                struct search_page *page, struct error *error);

/* What to store for a search to match. Each text has at most SEARCH_MAX_KEYED_BYTES. */
enum { SEARCH_MAX_KEYED_BYTES = 1023 };

struct search_key {
    char text[3 * (SEARCH_MAX_KEYED_BYTES + 1)]; /* lower case may be half as long again */
};

void search_key_make(struct search_key *key, const char *name, const char *description);
