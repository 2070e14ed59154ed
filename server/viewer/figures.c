/* Copies the figures out on the region's thread, in one pass over its agents. */
#include "viewer/figures.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "region/runner.h"
#include "viewer/pump.h"
#include "viewer/subjects.h"

enum { MS_PER_S = 1000 };

struct order {
    bool with_agents;
    uint64_t placed_ns;
    figures_taker *take;
    void *context;
};

static void describe_agent(const struct frontend *frontend, const struct agent *agent,
                           lludp_time_ms now_ms, struct agent_figures *figures)
{
    const struct visit *visit = agent->viewer;
    figures->agent_id = agent->session.agent_id;
    text_copy(figures->name, sizeof figures->name, agent->name);
    figures->is_root = agent->has_arrived;
    figures->position = agent->has_arrived ? agent->avatar.body.motion.position : (lludp_vec3){0};
    figures->stage = lludp_client_stage(visit->client);
    figures->address = figures->stage == LLUDP_STAGE_EXPECTED ? agent->session.login_peer
                                                              : lludp_client_address(visit->client);
    figures->visit_s = (uint32_t)((now_ms - visit->expected_ms) / MS_PER_S);
    figures->link = lludp_client_statistics_of(visit->client);
    figures->stall[0] = '\0';
    if (!agent->child && arrival_is_stalled(visit, now_ms))
        arrival_explain_stall(frontend, visit, figures->stall);
}

static void count_agent(struct region_figures *figures, const struct agent_figures *agent)
{
    if (agent->is_root)
        figures->root_agents++;
    else if (agent->stage == LLUDP_STAGE_PRESENT)
        figures->child_agents++;
    else
        figures->arriving_agents++;
    figures->stalled_agents += agent->stall[0] != '\0';
    figures->totals.lost_datagrams += agent->link.lost;
    figures->queued_bytes += agent->link.queued_bytes;
    figures->queued_entities += agent->link.queued_entities;
    figures->unacknowledged += agent->link.unacknowledged;
}

static void add_agents(const struct frontend *frontend, bool with_agents,
                       struct region_figures *figures)
{
    const lludp_time_ms now_ms = clock_now_ms();
    uint64_t round_trips_ms = 0;
    uint32_t measured = 0;
    const struct agent *agent;
    FOR_EACH_VIEWER(agent, frontend->region)
    {
        struct agent_figures unlisted;
        struct agent_figures *one =
            with_agents ? &figures->agents[figures->agent_count++] : &unlisted;
        describe_agent(frontend, agent, now_ms, one);
        count_agent(figures, one);
        if (one->stage != LLUDP_STAGE_PRESENT)
            continue;
        measured++;
        round_trips_ms += one->link.round_trip_ms;
        if (one->link.round_trip_ms > figures->max_round_trip_ms)
            figures->max_round_trip_ms = one->link.round_trip_ms;
    }
    figures->mean_round_trip_ms = measured ? (uint32_t)(round_trips_ms / measured) : 0;
}

static void describe_region(const struct frontend *frontend, struct region_figures *figures)
{
    const struct region *region = frontend->region;
    const struct world *world = region->world;
    figures->id = region->identity.id;
    text_copy(figures->name, sizeof figures->name, region->identity.name);
    figures->agent_limit = region_agent_limit(region);
    figures->objects = world->object_count;
    figures->prims = world->prim_count;
    figures->worn_prims = world->worn_prim_count;
    figures->parcels = world->land.parcel_count;
    const bool is_reporting = region_next_viewer(region, NULL) && frontend->load.period_s > 0;
    figures->load = is_reporting ? frontend->load : (struct region_load){.punctuality = 1};
    figures->processor_ns = clock_thread_ns();
    figures->traffic = lludp_region_statistics_of(frontend->lludp);
    figures->socket = pump_statistics(frontend->pump);
    figures->totals = frontend->totals;
    const struct object *object;
    TAILQ_FOREACH(object, &world->unsaved, among_unsaved)
    figures->unsaved_objects++;
    figures->saves = region->changes.saves;
    figures->failed_saves = region->changes.failed_saves;
    figures->is_saving_failing = region->changes.is_failing;
}

static void take_snapshot(struct agent *nobody, void *observer_context, void *context)
{
    (void)nobody;
    const struct frontend *frontend = observer_context;
    const struct order order = *(struct order *)context;
    free(context);
    const struct region *region = frontend->region;
    const size_t listed = order.with_agents ? region->agent_count + region->child_count : 0;
    struct region_figures *figures = calloc(1, sizeof *figures + listed * sizeof *figures->agents);
    if (figures) {
        figures->answer_ns = uv_hrtime() - order.placed_ns;
        describe_region(frontend, figures);
        add_agents(frontend, order.with_agents, figures);
    }
    order.take(figures, order.context);
}

bool figures_request(struct region *region, bool with_agents, figures_taker *take, void *context)
{
    struct order *order = malloc(sizeof *order);
    if (!order)
        return false;
    *order = (struct order){with_agents, uv_hrtime(), take, context};
    if (region_call(region, (lludp_uuid){0}, take_snapshot, order))
        return true;
    free(order);
    return false;
}
