#include "region/borders.h"

#include <stdlib.h>

#include "base/clock.h"
#include "region/children.h"
#include "region/outlooks.h"

/* Each costs the neighbour a read of the database. */
enum { QUESTIONS_PER_ROUND = 64 };

static bool has_running_neighbour(const struct region *region)
{
    for (size_t i = 0; i < region->neighbourhood.count; i++) {
        if (region->neighbourhood.at[i].is_running)
            return true;
    }
    return false;
}

static bool has_work(const struct region *region)
{
    return region->child_count > 0 || (region->crowd.count > 0 && has_running_neighbour(region));
}

static void on_round(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct outlook_round round = {{.region = region}, clock_now_ms(), QUESTIONS_PER_ROUND};
    bool has_outlooks = false;
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (agent->has_arrived)
            outlooks_review(region, agent, &round);
        has_outlooks |= agent->outlook != NULL;
    }
    TAILQ_FOREACH(agent, &region->children, among_agents)
    {
        children_review(region, agent, &round.outbox, round.now);
    }
    border_outbox_send(&round.outbox);
    if (!has_outlooks && !has_work(region))
        uv_timer_stop(timer);
}

void borders_start(struct region *region)
{
    if (!uv_is_active((uv_handle_t *)&region->border_timer))
        uv_timer_start(&region->border_timer, on_round, BORDERS_ROUND_MS, BORDERS_ROUND_MS);
}

void borders_wake(struct region *region)
{
    if (has_work(region))
        borders_start(region);
}

/* While an avatar changes regions, news for a child can find a root agent, and the reverse. */
static void deliver_to(struct region *region, const struct agent_list *agents,
                       const struct border_inbox *inbox)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, agents, among_agents)
    {
        struct border_news *news = border_inbox_find(inbox, agent->session.session_id);
        if (!news)
            continue;
        news->is_claimed = true;
        if (agent->child)
            children_take_news(region, agent, inbox->sender_id, news);
        else
            outlooks_take_news(agent, inbox->sender_id, news);
    }
}

void borders_take_news(struct region *region, struct agent *recipient, const struct notice *notice)
{
    (void)recipient;
    const struct border_inbox inbox = border_inbox_read(notice);
    deliver_to(region, &region->agents, &inbox);
    deliver_to(region, &region->children, &inbox);
    struct border_outbox outbox = {.region = region};
    for (size_t i = 0; i < inbox.count; i++) {
        const struct border_news *news = &inbox.news[i];
        if (news->kind == BORDER_VIEWING && !news->is_claimed)
            border_outbox_add(&outbox, inbox.sender_id,
                              &(struct border_news){news->session_id, .kind = BORDER_GONE});
    }
    border_outbox_send(&outbox);
    free(inbox.news);
}
