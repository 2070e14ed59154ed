/* What a running region is made of. It belongs to the region's thread: the files of this folder
 * change it, and the observer only reads it and uses the loop and the mailbox. */
#pragma once

#include <stdatomic.h>

#include "base/actor.h"
#include "grid/estate.h"
#include "grid/post.h"
#include "grid/regions.h"
#include "grid/standing.h"
#include "region/border_walks.h"
#include "region/changes.h"
#include "region/convoy_arrivals.h"
#include "region/convoys.h"
#include "region/effort.h"
#include "region/forwarding.h"
#include "region/journeys.h"
#include "region/mailbox.h"
#include "region/mapping.h"
#include "region/neighbourhood.h"
#include "region/observer.h"
#include "region/parcel_objects.h"
#include "region/parcel_watch.h"
#include "region/passages.h"
#include "region/physics.h"
#include "region/receptions.h"
#include "region/region.h"
#include "region/restart.h"
#include "region/returns.h"
#include "region/selections.h"
#include "region/solid_loader.h"
#include "region/upkeep.h"
#include "region/worn_saves.h"
#include "world/crowd.h"
#include "world/faces.h"
#include "world/history.h"
#include "world/land_use.h"
#include "world/terrain_history.h"

/* One person's visit, from the login until leaving. */
struct agent {
    struct avatar avatar; /* valid once `has_arrived`; first, so that it leads to its agent */
    bool has_arrived;
    struct child *child;       /* set while it only looks in; see children.h */
    struct outlook *outlook;   /* the regions that it looks into, if any; see outlooks.h */
    uint8_t account_god_level; /* the actor has it only while it is in use */
    uint8_t rating;            /* an enum rating_choice, from the account's preferences */
    struct actor actor;
    struct standing standing; /* which the actor borrows from */
    struct allowance deed_allowance;
    void *viewer; /* the observer's own */
    TAILQ_ENTRY(agent) among_agents;
    struct allowance chat_allowance, effect_allowance, sound_allowance, navigation_allowance;
    struct allowance land_allowance;
    struct border_notice border_notice;
    struct {
        int32_t local_id; /* of the parcel */
        lludp_time_ms time_ms;
    } audited_stroke; /* the last */
    lludp_time_ms frozen_until_ms;
    struct journey *journey;       /* while its avatar is on its way out */
    struct reception *reception;   /* while it is expected from another region */
    struct forwarding *forwarding; /* while its notices are held */
    bool is_packed;                /* see packing.h */
    struct border_refusal border_refusal;
    lludp_vec3 start_position, start_look_at;
    struct account_place home;
    float hover_height_m;                 /* from the account's preferences */
    struct effort effort, sending_effort; /* on edits; on listings and on putting pictures back */
    struct selection selection;
    struct history history;
    struct appearance appearance;
    struct session session;
    char name[2 * SESSION_NAME_SIZE];
};

struct region {
    struct region_identity identity;
    struct region_record record;    /* as it was loaded */
    struct given_name *given_names; /* since then */
    struct region_hold hold;
    struct estate estate;
    _Atomic int64_t estate_version; /* of that copy, for other threads */
    int64_t announced_estate_version;
    atomic_bool is_refreshing_estate;
    struct grid *grid;
    struct presence *presence;

    struct world *world;
    struct material_list legacy_materials; /* that have been in use since it started */
    struct terrain_history terrain_history;
    struct allowance terraforming_allowance;
    struct crowd crowd;
    struct physics physics;
    struct effects effects;               /* since the last step */
    TAILQ_HEAD(agent_list, agent) agents; /* those with an avatar here, or logging in */
    struct agent_list children;
    uint32_t agent_count, child_count;
    uint32_t max_agents; /* 0 leaves it to the world's settings */
    uint32_t capacity;
    uint32_t silence_timeout_ms;
    struct restart restart;
    struct changes changes;
    struct worn_saves worn_saves;
    struct passages passages;
    struct journeys journeys;
    struct receptions receptions;
    struct forwardings forwardings;
    struct returns returns;
    struct convoys convoys;
    struct convoy_arrivals convoy_arrivals;
    struct auto_return auto_return;
    struct parcel_watch parcel_watch;
    struct upkeep upkeep;
    struct mapping mapping;
    struct neighbourhood neighbourhood;
    struct solid_loader solid_loader;
    struct region_observer observer;

    uv_thread_t thread;
    bool is_running; /* for the thread that starts and stops it */
    const char *stop_reason;
    struct letter stop_letter;
    uv_loop_t loop;
    struct mailbox mailbox;
    struct post_box post_box;
    LIST_HEAD(, application) applications; /* see admission.c */
    struct succession *successions;
    uv_timer_t succession_timer;
    uv_timer_t step_timer;
    uv_timer_t farewell_timer;
    uv_timer_t temporaries_timer;
    uv_timer_t border_timer;
};

/* Walks the root agents and then the children. NULL starts it, and ends it. */
static inline struct agent *region_next_viewer(const struct region *region,
                                               const struct agent *agent)
{
    struct agent *next = agent ? TAILQ_NEXT(agent, among_agents) : TAILQ_FIRST(&region->agents);
    return next || (agent && agent->child) ? next : TAILQ_FIRST(&region->children);
}

#define FOR_EACH_VIEWER(agent, region)                                                             \
    for ((agent) = region_next_viewer(region, NULL); agent;                                        \
         (agent) = region_next_viewer(region, agent))

/* Whether it has been sent the scene, and so may act on it: from within, or across a border. */
static inline bool agent_can_see(const struct agent *agent)
{
    return agent->has_arrived || agent->child;
}
