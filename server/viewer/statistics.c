/* SimStats, for the viewer's statistics window and lag meter.
 *
 * Viewers think in frames of 1/45 s. The region has no frames, so its measured shares of time are
 * given as parts of such a frame. */
#include "viewer/subjects.h"

enum {
    STAT_TIME_DILATION = 0,
    STAT_FRAMES_PER_S = 1,
    STAT_PHYSICS_FRAMES_PER_S = 2,
    STAT_AGENT_UPDATES_PER_S = 3,
    STAT_FRAME_MS = 4,
    STAT_NETWORK_MS = 5,
    STAT_PHYSICS_MS = 7,
    STAT_PRIMS = 11,
    STAT_ROOT_AGENTS = 13,
    STAT_CHILD_AGENTS = 14,
    STAT_DATAGRAMS_IN_PER_S = 17,
    STAT_DATAGRAMS_OUT_PER_S = 18,
    STAT_SPARE_MS = 32,
};

static const float FRAMES_PER_S = 45;

void statistics_send(struct frontend *frontend, const struct region_load *load)
{
    const struct region *region = frontend->region;
    lludp_region_statistics totals = lludp_region_statistics_of(frontend->lludp);
    float received = (float)(totals.datagrams_received - frontend->reported.datagrams_received);
    float sent = (float)(totals.datagrams_sent - frontend->reported.datagrams_sent);
    frontend->reported = totals;
    frontend->load = *load;

    float frame_ms = 1000 / (FRAMES_PER_S * load->punctuality);
    float other_share = load->busy_share - load->stepping_share;
    const lludp_sim_stats_stat stats[] = {
        {STAT_TIME_DILATION, load->punctuality},
        {STAT_FRAMES_PER_S, FRAMES_PER_S * load->punctuality},
        {STAT_PHYSICS_FRAMES_PER_S, FRAMES_PER_S * load->punctuality},
        {STAT_AGENT_UPDATES_PER_S, (float)load->control_changes / load->period_s},
        {STAT_FRAME_MS, frame_ms},
        {STAT_NETWORK_MS, other_share > 0 ? other_share * frame_ms : 0},
        {STAT_PHYSICS_MS, load->stepping_share * frame_ms},
        {STAT_SPARE_MS, (1 - load->busy_share) * frame_ms},
        {STAT_PRIMS, (float)region->world->prim_count},
        {STAT_ROOT_AGENTS, (float)region->crowd.count},
        {STAT_CHILD_AGENTS, (float)region->child_count},
        {STAT_DATAGRAMS_IN_PER_S, received / load->period_s},
        {STAT_DATAGRAMS_OUT_PER_S, sent / load->period_s},
    };
    lludp_region_send_sim_stats(frontend->lludp, WORLD_MAX_PRIMS, stats,
                                sizeof stats / sizeof stats[0]);
}
