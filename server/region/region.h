/* A running region, as other threads see it. Every function here is thread-safe.
 *
 * A region has one thread, which owns its world and its agents. Others reach it through a bounded
 * mailbox. region/runner.h starts and stops it; region/agents.h is for its own thread. */
#pragma once

#include "grid/accounts.h"
#include "grid/appearances.h"
#include "grid/preferences.h"
#include "grid/presence.h"

struct region;
struct standing;

/* Fixed while the region runs. */
struct region_identity {
    lludp_uuid id;
    _Atomic(const char *) name; /* a god can change it; the text lasts as long as the region */
    uint32_t x_m, y_m;          /* the south-west corner on the grid */
    uint32_t size_m;
    lludp_address address; /* of its UDP socket; ip 0 is every interface */
};

const struct region_identity *region_identity(const struct region *region);

enum region_start {
    REGION_START_DEFAULT, /* the region's own arrival point */
    REGION_START_AT,      /* home */
    REGION_START_NAMED,   /* a place that the viewer named */
    REGION_START_LAST,    /* as saved; the region may know of a newer place, and then uses that */
    REGION_START_LAST_OR_DEFAULT, /* likewise, where none is saved yet */
};

struct region_arrival {
    struct session session;
    enum region_start start;
    /* Any values will do: the avatar is put inside the region and above the ground. */
    lludp_vec3 position;
    lludp_vec3 look_at;
    struct account_place home;
    uint8_t god_level; /* the account's */
    enum rating_choice rating;
    float hover_height_m;
    struct appearance appearance;
    struct standing *standing; /* NULL for none; the region takes what it holds before `done` */
};

struct region_admission {
    /* NULL if the agent is admitted; otherwise why not, as a constant sentence for the user. */
    const char *refusal;
    lludp_vec3 position; /* where the avatar will appear */
    lludp_vec3 look_at;  /* a level unit vector */
};

/* Announces a login, after presence_begin(). An earlier visit of the same agent ends. `done` is
 * called exactly once and must not block: on the region's thread, or before this returns if the
 * mailbox takes nothing. Once it is admitted, the region ends the session when the agent leaves or
 * never arrives; after a refusal the caller does. */
void region_expect_agent(struct region *region, const struct region_arrival *arrival,
                         void (*done)(const struct region_admission *admission, void *context),
                         void *context);

/* Tells the region that a session's seed capability has been answered, and which LLUDP_VIEWER_...
 * features the request revealed. */
void region_seed_answered(struct region *region, const struct session *session, uint32_t features);

/* Gives an agent the preferences that its user has just saved. False if the region is too busy. */
bool region_set_preferences(struct region *region, lludp_uuid session_id,
                            const struct preferences *preferences);

/* `agent` is NULL if the session is no longer here. */
struct agent;
typedef void region_errand(struct agent *agent, void *observer_context, void *context);

/* If true, `errand` runs exactly once on the region's thread; if false, the region is busy or
 * stopping and it never runs. */
bool region_call(struct region *region, lludp_uuid session_id, region_errand *errand,
                 void *context);
