/* Searches for places, popular places and land for sale. */
#include "region/land_search.h"

#include "base/text.h"
#include "viewer/search.h"

/* Nothing is auctioned and there is no mainland: every region is in an estate. */
enum { SALES_IN_ESTATES = 1 << 4 };

struct land_inquiry {
    struct inquiry inquiry;
    struct land_filter filter;
    char region_name[SEARCH_NAME_SIZE]; /* or empty */
};

static bool find_land(struct db *db, const struct inquiry *inquiry, struct search_page *page,
                      struct error *error)
{
    const struct land_inquiry *asked = (const struct land_inquiry *)inquiry;
    struct region_record region = {0};
    if (*asked->region_name && !regions_find_by_name(db, asked->region_name, &region, error))
        return error->kind == ERROR_NOT_FOUND;
    struct land_filter filter = asked->filter;
    filter.region_id = region.id;
    return land_search(db, &inquiry->search, &filter, page, error);
}

static void send_places(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_places_reply_query_replies places[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        places[i] = (lludp_dir_places_reply_query_replies){.parcel_id = hit->id,
                                                           .name = hit->name,
                                                           .for_sale = hit->parcel.is_for_sale,
                                                           .dwell = hit->parcel.dwell};
    }
    const lludp_dir_places_reply reply = {.agent_id = lludp_client_agent_id(client),
                                          .query_data =
                                              &(lludp_dir_places_reply_query_data){query_id},
                                          .query_data_count = 1,
                                          .query_replies = places,
                                          .query_replies_count = page->count};
    lludp_send_dir_places_reply(client, &reply);
}

static void on_places(lludp_client *client, const lludp_dir_places_query *query, void *context)
{
    (void)context;
    static const struct inquiry_kind PLACES = {find_land, send_places};
    const bool is_by_dwell = query->query_flags & QUERY_BY_DWELL;
    struct land_inquiry asked = {
        .inquiry = {.kind = &PLACES,
                    .query_id = query->query_id,
                    .text = query->query_text,
                    .ratings = search_ratings_asked(query->query_flags),
                    .start = query->query_start},
        .filter = {.order = is_by_dwell ? LAND_BY_DWELL : LAND_BY_NAME,
                   .is_ascending = !is_by_dwell,
                   .category = query->category,
                   .needs_picture = query->query_flags & QUERY_PICTURES_ONLY}};
    text_copy(asked.region_name, sizeof asked.region_name, query->sim_name);
    inquiry_start(client, &asked.inquiry, sizeof asked);
}

/* There is no second page. */
static void send_popular(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_popular_reply_query_replies places[SEARCH_PAGE_SIZE];
    const size_t count = page->count < SEARCH_PAGE_SIZE ? page->count : SEARCH_PAGE_SIZE;
    for (size_t i = 0; i < count; i++) {
        const struct search_hit *hit = &page->hits[i];
        places[i] = (lludp_dir_popular_reply_query_replies){hit->id, hit->name, hit->parcel.dwell};
    }
    lludp_send_dir_popular_reply(
        client, &(lludp_dir_popular_reply){lludp_client_agent_id(client), query_id, places, count});
}

static void on_popular(lludp_client *client, const lludp_dir_popular_query *query, void *context)
{
    (void)context;
    static const struct inquiry_kind POPULAR = {find_land, send_popular};
    const struct land_inquiry asked = {
        .inquiry = {.kind = &POPULAR,
                    .query_id = query->query_id,
                    .text = "",
                    .ratings = search_ratings_asked(query->query_flags)},
        .filter = {.order = LAND_BY_DWELL,
                   .category = LAND_ANY_CATEGORY,
                   .needs_picture = query->query_flags & QUERY_PICTURES_ONLY}};
    inquiry_start(client, &asked.inquiry, sizeof asked);
}

static void send_sales(lludp_client *client, lludp_uuid query_id, const struct search_page *page)
{
    lludp_dir_land_reply_query_replies sales[SEARCH_PAGE_SIZE + 1];
    for (size_t i = 0; i < page->count; i++) {
        const struct search_hit *hit = &page->hits[i];
        sales[i] = (lludp_dir_land_reply_query_replies){.parcel_id = hit->id,
                                                        .name = hit->name,
                                                        .for_sale = hit->parcel.is_for_sale,
                                                        .sale_price = hit->parcel.price,
                                                        .actual_area = hit->parcel.area_m2};
    }
    lludp_send_dir_land_reply(client, &(lludp_dir_land_reply){lludp_client_agent_id(client),
                                                              query_id, sales, page->count});
}

static enum land_order order_of_sales(uint32_t flags)
{
    if (flags & QUERY_BY_NAME)
        return LAND_BY_NAME;
    if (flags & QUERY_BY_AREA)
        return LAND_BY_AREA;
    return flags & QUERY_BY_PRICE_PER_M2 ? LAND_BY_PRICE_PER_M2 : LAND_BY_PRICE;
}

static void on_sales(lludp_client *client, const lludp_dir_land_query *query, void *context)
{
    (void)context;
    static const struct inquiry_kind SALES = {find_land, send_sales};
    const uint32_t flags = query->query_flags;
    if (!(query->search_type & SALES_IN_ESTATES)) {
        send_sales(client, query->query_id, &(struct search_page){0});
        return;
    }
    const struct land_inquiry asked = {
        .inquiry = {.kind = &SALES,
                    .query_id = query->query_id,
                    .text = "",
                    .ratings = search_ratings_asked(flags),
                    .start = query->query_start},
        .filter = {.order = order_of_sales(flags),
                   .is_ascending = flags & QUERY_ASCENDING,
                   .category = LAND_ANY_CATEGORY,
                   .needs_sale = true,
                   .max_price = flags & QUERY_LIMIT_PRICE ? query->price : INT32_MAX,
                   .min_area_m2 = flags & QUERY_LIMIT_AREA ? query->area : 0}};
    inquiry_start(client, &asked.inquiry, sizeof asked);
}

void land_search_subscribe(struct frontend *frontend)
{
    lludp_on_dir_places_query(frontend->lludp, on_places, frontend);
    lludp_on_dir_popular_query(frontend->lludp, on_popular, frontend);
    lludp_on_dir_land_query(frontend->lludp, on_sales, frontend);
}
