/* One timer serves the countdown, and then the wait for everything to be saved. */
#include "region/restart.h"

#include "base/clock.h"
#include "base/log.h"
#include "region/audit.h"
#include "region/stewardship.h"

enum {
    MS_PER_S = 1000,
    CHECK_PERIOD_MS = 100,
    /* A failing disk must not keep the region closed for ever. Saving is still retried. */
    MAX_CLOSED_MS = 60 * MS_PER_S,
};

/* How long before the restart each warning comes. The last is the restart itself. */
static const unsigned WARNINGS_S[] = {3600, 1800, 900, 600, 300, 120, 60, 30, 15, 0};

static unsigned seconds_left(const struct restart *restart)
{
    const lludp_time_ms now = clock_now_ms();
    return restart->due_ms > now ? (unsigned)((restart->due_ms - now + MS_PER_S / 2) / MS_PER_S)
                                 : 0;
}

static void on_check(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    const bool is_saved = region->agent_count == 0 && changes_are_on_disk(region) &&
                          passages_are_saved(&region->passages);
    if (!is_saved && clock_now_ms() < region->restart.due_ms + MAX_CLOSED_MS)
        return;
    uv_timer_stop(timer);
    region->restart.is_closed = false;
    region->restart.due_ms = 0;
    if (is_saved)
        log_info("%s has restarted and takes logins again", region->identity.name);
    else
        log_error("%s takes logins again, though not everything is saved", region->identity.name);
}

static void close_region(struct region *region)
{
    log_info("%s is restarting", region->identity.name);
    region->restart.is_closed = true;
    struct agent *agent;
    FOR_EACH_VIEWER(agent, region)
    {
        region->observer.agent_dismissed(agent,
                                         "The region is restarting. Log in again in a moment.");
    }
    uv_timer_start(&region->restart.timer, on_check, CHECK_PERIOD_MS, CHECK_PERIOD_MS);
}

static void count_down(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    const unsigned left_s = seconds_left(&region->restart);
    if (left_s == 0) {
        close_region(region);
        return;
    }
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        restart_warn(region, agent);
    }
    const unsigned *next_s = WARNINGS_S;
    while (*next_s >= left_s)
        next_s++;
    const lludp_time_ms next_ms = region->restart.due_ms - (lludp_time_ms)*next_s * MS_PER_S;
    const lludp_time_ms now = clock_now_ms();
    uv_timer_start(timer, count_down, next_ms > now ? next_ms - now : 0, 0);
}

static bool may_change(const struct region *region, struct agent *agent, struct error *error)
{
    return stewardship_may_act(agent, error) &&
           (!region->restart.is_closed ||
            error_set_kind(error, ERROR_REFUSED, "the region is restarting already"));
}

bool restart_schedule(struct region *region, struct agent *agent, int64_t delay_s,
                      struct error *error)
{
    if (!may_change(region, agent, error))
        return false;
    if (delay_s < 0 || delay_s > RESTART_MAX_DELAY_S)
        return error_set_kind(error, ERROR_REFUSED, "the delay must be from 0 to %d seconds",
                              RESTART_MAX_DELAY_S);
    audit_note(region, agent, "ordered a restart in %d s", (int)delay_s);
    region->restart.due_ms = clock_now_ms() + (lludp_time_ms)delay_s * MS_PER_S;
    count_down(&region->restart.timer);
    return true;
}

bool restart_cancel(struct region *region, struct agent *agent, struct error *error)
{
    if (!may_change(region, agent, error))
        return false;
    if (!region->restart.due_ms)
        return error_set_kind(error, ERROR_REFUSED, "no restart is pending");
    audit_note(region, agent, "cancelled the restart");
    uv_timer_stop(&region->restart.timer);
    region->restart.due_ms = 0;
    region->observer.restart_cancelled(region->observer.context);
    return true;
}

void restart_warn(const struct region *region, struct agent *agent)
{
    if (region->restart.due_ms && agent->has_arrived)
        region->observer.restart_nears(agent, seconds_left(&region->restart),
                                       region->observer.context);
}
