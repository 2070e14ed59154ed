/* This server's figures as JSON. They come from the regions' threads, and are written by a job. */
#include <stdlib.h>

#include "admin/handlers.h"
#include "base/address.h"
#include "base/clock.h"
#include "host/census.h"

static const double NS_PER_S = 1e9, MS_PER_S = 1e3;

struct order {
    struct grid *grid;
    struct http_request *request;
    struct census census;
    lludp_time_ms taken_ms;
};

/* Takes both. After a failure the result is NULL, and so is that of every later call. */
static json_t *with(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

/* clang-format off */
static json_t *json_of_link(const struct agent_figures *agent)
{
    const lludp_client_statistics *link = &agent->link;
    return json_pack("{so ss sI sI sI sI sI}",
        "id", json_of_id(agent->agent_id),
        "address", address_format_ip(agent->address.ip).text,
        "round_trip_ms", (json_int_t)link->round_trip_ms,
        "datagrams_sent", (json_int_t)link->datagrams_sent,
        "datagrams_lost", (json_int_t)link->lost,
        "queued_bytes", (json_int_t)link->queued_bytes,
        "queued_objects", (json_int_t)link->queued_entities);
}

static json_t *json_of_region(const struct region_figures *region, json_t *stalls, json_t *links)
{
    return json_pack("{so ss sI sI sf sI sI sI sI sI sI sI sb so so}",
        "id", json_of_id(region->id),
        "name", region->name,
        "people", (json_int_t)region->root_agents,
        "prims", (json_int_t)region->prims,
        "processor_s", (double)region->processor_ns / NS_PER_S,
        "bytes_sent", (json_int_t)region->traffic.bytes_sent,
        "bytes_received", (json_int_t)region->traffic.bytes_received,
        "datagrams_sent", (json_int_t)region->traffic.datagrams_sent,
        "datagrams_lost", (json_int_t)region->totals.lost_datagrams,
        "queued_bytes", (json_int_t)region->queued_bytes,
        "mean_round_trip_ms", (json_int_t)region->mean_round_trip_ms,
        "max_round_trip_ms", (json_int_t)region->max_round_trip_ms,
        "is_saving_failing", region->is_saving_failing,
        "stalls", stalls,
        "links", links);
}
/* clang-format on */

static json_t *stalls_of(const struct visit_totals *totals)
{
    json_t *stalls = json_array();
    for (size_t i = 0; i < FIGURES_RECENT_STALLS && i < totals->stalls; i++) {
        const struct stall *stall = &totals->recent_stalls[i];
        stalls = with(stalls, json_pack("{ss sI ss}", "name", stall->name, "at",
                                        (json_int_t)stall->unix_s, "cause", stall->cause));
    }
    return stalls;
}

static json_t *links_of(const struct region_figures *region)
{
    json_t *links = json_array();
    for (size_t i = 0; i < region->agent_count; i++) {
        if (region->agents[i].is_root)
            links = with(links, json_of_link(&region->agents[i]));
    }
    return links;
}

static void free_order(struct order *order)
{
    census_free(&order->census);
    free(order);
}

static void write_reply(struct db *db, void *context)
{
    (void)db;
    struct order *order = context;
    json_t *regions = json_array();
    for (size_t i = 0; i < order->census.count; i++) {
        const struct region_figures *region = order->census.regions[i];
        regions =
            with(regions, json_of_region(region, stalls_of(&region->totals), links_of(region)));
    }
    api_reply(order->request, HTTP_OK,
              json_pack("{ss sf so}", "version", SKERRY_VERSION, "clock_s",
                        (double)order->taken_ms / MS_PER_S, "regions", regions));
    free_order(order);
}

static void take_census(struct census census, void *context)
{
    struct order *order = context;
    order->census = census;
    order->taken_ms = clock_now_ms();
    if (grid_submit(order->grid, GRID_READS, write_reply, order))
        return;
    api_reply_refusal(order->request, HTTP_UNAVAILABLE, "the server is busy; try again");
    free_order(order);
}

bool figures_show(struct db *db, struct api_call *call, struct error *error)
{
    (void)db;
    int64_t with_links;
    if (!api_number(call, "links", 0, 1, &with_links, error))
        return false;
    struct order *order = malloc(sizeof *order);
    if (order)
        *order = (struct order){.grid = call->admin->grid, .request = call->request};
    if (!order || !census_request(call->admin->host, with_links, take_census, order)) {
        free(order);
        return error_no_memory(error);
    }
    call->request = NULL;
    return true;
}
