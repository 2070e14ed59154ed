/* The region's slow timer. */
#include "region/upkeep.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "grid/asset_cache.h"
#include "region/estate_copy.h"
#include "region/state.h"
#include "region/storage.h"

enum {
    NS_PER_MS = 1000 * 1000,
    NS_PER_S = 1000 * NS_PER_MS,
    /* A client that has left lingers for a few seconds, until its last message is acknowledged. */
    PERIODS_UNTIL_REST = 4,
    /* By then a newcomer has most of the scene, and the memory that sending it took is free. */
    PERIODS_UNTIL_SETTLED = 4,
};

struct renewal {
    struct letter letter;
    struct region *region;
    struct id_counters limits;
    bool succeeded;
};

static void run_renewal(struct db *db, void *context)
{
    struct renewal *renewal = context;
    struct error error;
    renewal->succeeded =
        storage_save_id_limits(db, &renewal->region->hold, renewal->limits, &error);
    if (!renewal->succeeded)
        log_failure(&error, "%s waits for more local ids", renewal->region->identity.name);
    mailbox_reply(&renewal->region->mailbox, &renewal->letter);
}

static void finish_renewal(struct letter *letter)
{
    struct renewal *renewal = (struct renewal *)letter;
    if (renewal->succeeded)
        renewal->region->world->id_limits = renewal->limits;
    renewal->region->upkeep.is_renewing_ids = false;
    free(renewal);
}

void upkeep_renew_id_limits(struct region *region)
{
    struct id_counters limits;
    if (region->upkeep.is_renewing_ids || !world_needs_id_limits(region->world, &limits))
        return;
    struct renewal *renewal = malloc(sizeof *renewal);
    if (!renewal)
        return;
    *renewal =
        (struct renewal){.letter.deliver = finish_renewal, .region = region, .limits = limits};
    region->upkeep.is_renewing_ids = grid_submit(region->grid, GRID_COMMITS, run_renewal, renewal);
    if (!region->upkeep.is_renewing_ids)
        free(renewal);
}

static void begin_period(struct upkeep *upkeep)
{
    upkeep->start_ns = uv_hrtime();
    upkeep->start_processor_ns = clock_thread_ns();
    upkeep->stepping_ns = 0;
    upkeep->control_changes = 0;
}

static struct region_load load_of_period(const struct upkeep *upkeep)
{
    float period_ns = (float)(uv_hrtime() - upkeep->start_ns);
    float busy_ns = (float)(clock_thread_ns() - upkeep->start_processor_ns);
    return (struct region_load){
        .period_s = period_ns / (float)NS_PER_S,
        .punctuality = fminf(1, (float)UPKEEP_PERIOD_MS * NS_PER_MS / period_ns),
        .busy_share = fminf(1, busy_ns / period_ns),
        .stepping_share = (float)upkeep->stepping_ns / period_ns,
        .control_changes = upkeep->control_changes,
    };
}

static void on_period(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct upkeep *upkeep = &region->upkeep;
    struct region_load load = load_of_period(upkeep);
    begin_period(upkeep);
    upkeep_renew_id_limits(region);
    passages_retry(region);
    estate_copy_catch_up(region);
    parcel_watch_patrol(region, load.period_s);
    parcel_objects_schedule(region);

    if (region->agent_count + region->child_count > 0) {
        region->observer.report(&load, region->observer.context);
        if (++upkeep->periods_since_login == PERIODS_UNTIL_SETTLED)
            memory_return_unused();
    } else if (++upkeep->empty_periods >= PERIODS_UNTIL_REST &&
               passages_are_saved(&region->passages)) {
        asset_cache_clear(grid_asset_cache(region->grid));
        memory_return_unused();
        uv_timer_stop(timer);
    }
}

void upkeep_wake(struct region *region)
{
    struct upkeep *upkeep = &region->upkeep;
    upkeep->empty_periods = 0;
    upkeep->periods_since_login = 0;
    if (uv_is_active((uv_handle_t *)&upkeep->timer))
        return;
    begin_period(upkeep);
    uv_timer_start(&upkeep->timer, on_period, UPKEEP_PERIOD_MS, UPKEEP_PERIOD_MS);
}
