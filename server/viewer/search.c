/* The way of every search to the read pool and back; and people, groups and classifieds. */
#include "viewer/search.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/lookup.h"

enum { BURST = 40, SEARCHES_PER_S = 2, TEXT_SIZE = 256 };
enum {
    CLASSIFIEDS_NOT_MATURE = 1 << 1,
    CLASSIFIEDS_GENERAL = 1 << 2,
    CLASSIFIEDS_MODERATE = 1 << 3,
    CLASSIFIEDS_ADULT = 1 << 6,
};

/* A request that names no rating is in the older form, which can only exclude. */
unsigned search_ratings_asked(uint32_t flags)
{
    const unsigned named = flags >> QUERY_RATINGS_SHIFT & ratings_up_to(RATING_ADULT);
    const bool is_general = flags & (QUERY_GENERAL_REGIONS | QUERY_GENERAL_EVENTS |
                                     QUERY_NOT_MATURE | QUERY_GENERAL_PARCELS);
    return named ? named : ratings_up_to(is_general ? RATING_GENERAL : RATING_ADULT);
}

bool search_may_ask(const struct agent *agent, struct error *error)
{
    struct visit *visit = agent->viewer;
    return allowance_spend(&visit->search_allowance, BURST, SEARCHES_PER_S, clock_now_ms()) ||
           error_set_kind(error, ERROR_REFUSED, "you are asking too often; wait a moment");
}

struct search_job {
    struct lookup lookup;
    struct search_page page;
    _Alignas(max_align_t) unsigned char inquiry[];
};

static bool find(struct db *db, void *context, struct error *error)
{
    struct search_job *job = context;
    const struct inquiry *inquiry = (const struct inquiry *)job->inquiry;
    return inquiry->kind->find(db, inquiry, &job->page, error);
}

static void answer(lludp_client *client, const struct lookup *lookup)
{
    const struct search_job *job = (const struct search_job *)lookup;
    const struct inquiry *inquiry = (const struct inquiry *)job->inquiry;
    if (!lookup->succeeded)
        alert_send(client, "The search failed; try again.");
    inquiry->kind->send(client, inquiry->query_id, &job->page);
}

void inquiry_refuse(lludp_client *client, const struct inquiry *inquiry, const struct error *error)
{
    alert_refusal(client, "search", error);
    inquiry->kind->send(client, inquiry->query_id, &(struct search_page){0});
}

void inquiry_start(lludp_client *client, const struct inquiry *inquiry, size_t size)
{
    const struct agent *agent = agent_of(client);
    struct error error;
    struct search search;
    if (!search_may_ask(agent, &error) ||
        !search_prepare(&search, inquiry->text, inquiry->ratings & ratings_up_to(agent->rating),
                        inquiry->start, &error)) {
        inquiry_refuse(client, inquiry, &error);
        return;
    }
    struct search_job *job = calloc(1, sizeof *job + size);
    if (!job) {
        error_no_memory(&error);
        inquiry_refuse(client, inquiry, &error);
        return;
    }
    job->lookup = (struct lookup){.read = find, .reply = answer, .replies_anyway = true};
    struct inquiry *copy = memcpy(job->inquiry, inquiry, size);
    copy->search = search;
    lookup_start(client, &job->lookup);
}

/* "ann.lee" is another way to write Ann Lee. */
static void undot(char name[TEXT_SIZE], const char *text)
{
    text_copy(name, TEXT_SIZE, text);
    for (char *dot = strchr(name, '.'); dot; dot = strchr(dot, '.'))
        *dot = ' ';
}

static bool find_people(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                        struct error *error)
{
    return search_people(db, &inquiry->search, false, page, error);
}

/* Who is online is for friends to know, so nobody is said to be. */
static void send_people(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_people_reply_query_replies people[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        people[i] = (lludp_dir_people_reply_query_replies){.agent_id = hit->id,
                                                           .first_name = hit->name,
                                                           .last_name = hit->person.last_name,
                                                           .group = ""};
    }
    lludp_send_dir_people_reply(client, &(lludp_dir_people_reply){lludp_client_agent_id(client),
                                                                  query_id, people, page->count});
}

static bool find_groups(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                        struct error *error)
{
    return search_groups(db, &inquiry->search, page, error);
}

static void send_groups(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_groups_reply_query_replies groups[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        groups[i] = (lludp_dir_groups_reply_query_replies){
            hit->id, hit->name, hit->group.member_count, (float)hit->group.member_count};
    }
    lludp_send_dir_groups_reply(client, &(lludp_dir_groups_reply){lludp_client_agent_id(client),
                                                                  query_id, groups, page->count});
}

static void on_find(lludp_client *client, const lludp_dir_find_query *query, void *context)
{
    (void)context;
    static const struct inquiry_kind PEOPLE = {find_people, send_people},
                                     GROUPS = {find_groups, send_groups};
    const uint32_t flags = query->query_flags;
    struct inquiry inquiry = {.kind = &GROUPS,
                              .query_id = query->query_id,
                              .text = query->query_text,
                              .ratings = search_ratings_asked(flags),
                              .start = query->query_start};
    char name[TEXT_SIZE];
    if (flags & QUERY_PEOPLE) {
        undot(name, query->query_text);
        inquiry.kind = &PEOPLE;
        inquiry.text = name;
    }
    if (flags & (QUERY_PEOPLE | QUERY_GROUPS))
        inquiry_start(client, &inquiry, sizeof inquiry);
    else if (flags & (QUERY_EVENTS | QUERY_DATED_EVENTS))
        events_answer_query(client, query->query_id, query->query_text, flags, query->query_start);
    else
        alert_send(client, "Cannot search: the request names nothing to search for.");
}

static bool find_picked(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                        struct error *error)
{
    return search_people(db, &inquiry->search, true, page, error);
}

/* A viewer says "not found" when it is sent a null id. */
static void send_picked(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_avatar_picker_reply_data people[SEARCH_PAGE_SIZE] = {{.first_name = "", .last_name = ""}};
    const size_t count = page->count < SEARCH_PAGE_SIZE ? page->count : SEARCH_PAGE_SIZE;
    for (size_t i = 0; i < count; i++) {
        const struct search_hit *hit = &page->hits[i];
        people[i] = (lludp_avatar_picker_reply_data){hit->id, hit->name, hit->person.last_name};
    }
    lludp_send_avatar_picker_reply(
        client, &(lludp_avatar_picker_reply){lludp_client_agent_id(client), query_id, people,
                                             count > 0 ? count : 1});
}

static void on_pick(lludp_client *client, const lludp_avatar_picker_request *request, void *context)
{
    (void)context;
    static const struct inquiry_kind PICKED = {find_picked, send_picked};
    char name[TEXT_SIZE];
    undot(name, request->name);
    const struct inquiry inquiry = {.kind = &PICKED,
                                    .query_id = request->query_id,
                                    .text = name,
                                    .ratings = ratings_up_to(RATING_ADULT)};
    inquiry_start(client, &inquiry, sizeof inquiry);
}

/* From the HTTP thread to the region's, which knows the person's rate and rating, to the pool. */
struct picking {
    struct http_request *request;
    struct grid *grid;
    size_t limit;
    struct search search;
    struct search_page page;
};

static void pick(struct db *db, void *context)
{
    struct picking *picking = context;
    struct error error;
    if (search_people(db, &picking->search, true, &picking->page, &error)) {
        lludp_llsd *reply = lludp_llsd_map();
        lludp_llsd *agents = lludp_llsd_set(reply, "agents", lludp_llsd_array());
        for (size_t i = 0; i < picking->page.count && i < picking->limit; i++) {
            const struct search_hit *hit = &picking->page.hits[i];
            struct account_name name;
            text_copy(name.first, sizeof name.first, hit->name);
            text_copy(name.last, sizeof name.last, hit->person.last_name);
            lludp_llsd_append(agents, capability_describe_name(hit->id, &name));
        }
        http_reply_llsd(picking->request, reply);
    } else {
        capability_reply_error(picking->request, &error);
    }
    free(picking);
}

static void admit_picking(struct agent *agent, void *frontend, void *context)
{
    (void)frontend;
    struct picking *picking = context;
    struct error error;
    error_set_kind(&error, ERROR_NOT_FOUND, "you have left the region");
    if (agent && search_may_ask(agent, &error)) {
        picking->search.ratings = ratings_up_to(agent->rating);
        if (capability_submit(picking->grid, GRID_READS, picking->request, pick, picking))
            return;
    } else {
        capability_reply_error(picking->request, &error);
    }
    free(picking);
}

void capability_avatar_picker(const struct capabilities_config *config,
                              const struct capability_call *call)
{
    const char *text = http_request_query(call->request, "names");
    const char *page_size = http_request_query(call->request, "page_size");
    const long limit = page_size ? strtol(page_size, NULL, 10) : SEARCH_PAGE_SIZE;
    char name[TEXT_SIZE];
    if (!text || !text_copy(name, sizeof name, text) || limit <= 0) {
        http_reply_text(call->request, HTTP_BAD_REQUEST,
                        "it needs names, in at most 254 bytes of UTF-8, and a page_size above 0");
        return;
    }
    undot(name, text);
    struct search search;
    struct error error;
    if (!search_prepare(&search, name, 0, 0, &error)) {
        capability_reply_error(call->request, &error);
        return;
    }
    struct picking *picking = malloc(sizeof *picking);
    if (picking)
        *picking = (struct picking){
            .request = call->request,
            .grid = config->grid,
            .limit = limit < SEARCH_PAGE_SIZE ? (size_t)limit : SEARCH_PAGE_SIZE,
            .search = search,
        };
    if (!capability_call_region(call, admit_picking, picking))
        free(picking);
}

struct classified_inquiry {
    struct inquiry inquiry;
    uint32_t category;
};

static bool find_classifieds(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                             struct error *error)
{
    return search_classifieds(db, &inquiry->search,
                              ((const struct classified_inquiry *)inquiry)->category,
                              clock_unix_s(), page, error);
}

static void send_classifieds(lludp_client *client, lludp_uuid query_id,
                             const struct search_page *page)
{
    lludp_dir_classified_reply_query_replies classifieds[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        classifieds[i] = (lludp_dir_classified_reply_query_replies){
            .classified_id = hit->id,
            .name = hit->name,
            .classified_flags = hit->classified.flags,
            .creation_date = (uint32_t)hit->classified.created_unix_s,
            .expiration_date = (uint32_t)hit->classified.expires_unix_s,
            .price_for_listing = hit->classified.price};
    }
    const lludp_dir_classified_reply reply = {.agent_id = lludp_client_agent_id(client),
                                              .query_id = query_id,
                                              .query_replies = classifieds,
                                              .query_replies_count = page->count};
    lludp_send_dir_classified_reply(client, &reply);
}

static void on_classifieds(lludp_client *client, const lludp_dir_classified_query *query,
                           void *context)
{
    (void)context;
    static const struct inquiry_kind CLASSIFIEDS = {find_classifieds, send_classifieds};
    const uint32_t flags = query->query_flags;
    const unsigned named = (flags & CLASSIFIEDS_GENERAL ? 1U << RATING_GENERAL : 0) |
                           (flags & CLASSIFIEDS_MODERATE ? 1U << RATING_MODERATE : 0) |
                           (flags & CLASSIFIEDS_ADULT ? 1U << RATING_ADULT : 0);
    const unsigned otherwise =
        ratings_up_to(flags & CLASSIFIEDS_NOT_MATURE ? RATING_GENERAL : RATING_ADULT);
    const struct classified_inquiry asked = {{.kind = &CLASSIFIEDS,
                                              .query_id = query->query_id,
                                              .text = query->query_text,
                                              .ratings = named ? named : otherwise,
                                              .start = query->query_start},
                                             query->category};
    inquiry_start(client, &asked.inquiry, sizeof asked);
}

void search_subscribe(struct frontend *frontend)
{
    lludp_on_dir_find_query(frontend->lludp, on_find, frontend);
    lludp_on_avatar_picker_request(frontend->lludp, on_pick, frontend);
    lludp_on_dir_classified_query(frontend->lludp, on_classifieds, frontend);
}
