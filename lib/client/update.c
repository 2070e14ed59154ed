/* A region's round of work: what falls due for all, then each client whose time has come. */
#include "base/arithmetic.h"
#include "client/dispatch.h"
#include "stream/changes.h"
#include "stream/coarse.h"

enum {
    CLIENTS_PER_UPDATE = 256, /* a few milliseconds' work; the host then gets to receive */
    CROWD_VIEWS = 64,
    COARSE_INTERVAL_MS = 1000,
    COARSE_REPEAT_MS = 5000, /* when nobody moves: the message is unreliable */
};

/* The first change after a lull goes out at once; those that follow gather until the next. */
static lludp_time_ms release_due(const lludp_region *region)
{
    return changes_are_waiting(&region->scene) ? region->release_due : LLUDP_NEVER;
}

/* Each release costs a datagram for every viewer, whatever it holds, so a crowd's changes gather
 * for two ticks. A viewer's own avatar never waits for a release. */
static uint32_t release_interval_ms(const lludp_region *region)
{
    return region->scene.view_count > CROWD_VIEWS ? 2 * TICK_MS : TICK_MS;
}

static lludp_time_ms coarse_due(const lludp_region *region)
{
    if (region->scene.view_count == 0)
        return LLUDP_NEVER;
    bool moved = region->scene.avatar_moves != region->coarse_moves;
    return next_multiple(region->coarse_sent_at, moved ? COARSE_INTERVAL_MS : COARSE_REPEAT_MS);
}

static void serve(lludp_region *region, uint32_t index)
{
    bool had_allowance = uplink_allowance(&region->uplink) > 0;
    lludp_time_ms due = client_serve(region->clients[index]);
    region->due[index] = due;
    if (had_allowance && uplink_allowance(&region->uplink) <= 0)
        region->first_starved = index + 1;
}

/* Serving goes round in a circle, so that neither a pause nor the region's limit favours the
 * clients at the front. */
static void serve_due_clients(lludp_region *region)
{
    uint32_t count = region->index_limit;
    uint32_t index = region->cursor < count ? region->cursor : 0;
    for (uint32_t seen = 0, served = 0; seen < count; seen++) {
        if (region->due[index] <= region->uplink.now) {
            if (served++ == CLIENTS_PER_UPDATE) {
                region->cursor = index;
                return;
            }
            serve(region, index);
        }
        index = index + 1 < count ? index + 1 : 0;
    }
    region->cursor = region->first_starved;
}

static lludp_time_ms next_deadline(const lludp_region *region)
{
    lludp_time_ms now = region->uplink.now;
    lludp_time_ms deadline = least(release_due(region), coarse_due(region));
    if (region->waiting_jobs.first)
        deadline =
            least(deadline, region->config.executor.submit ? next_multiple(now, TICK_MS) : now);
    for (uint32_t index = 0; index < region->index_limit; index++)
        deadline = least(deadline, region->due[index]);
    return greatest(deadline, now);
}

lludp_time_ms lludp_region_update(lludp_region *region, lludp_time_ms now)
{
    uplink_set_time(&region->uplink, now);
    now = region->uplink.now;
    jobs_retry(region);
    clients_finish_closing(region);
    if (now >= release_due(region)) {
        changes_release(&region->scene);
        region->release_due = next_multiple(now, release_interval_ms(region));
    }
    if (now >= coarse_due(region)) {
        coarse_send_to_all(&region->scene, region->config.size_m);
        region->coarse_sent_at = now;
        region->coarse_moves = region->scene.avatar_moves;
    }
    serve_due_clients(region);
    clients_finish_closing(region);
    return next_deadline(region);
}
