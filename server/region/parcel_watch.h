/* The people on the parcels: keeping out those whom a parcel does not let in, freezing and
 * ejecting, and counting traffic. For the region's thread.
 *
 * The crowd turns walkers back at a border. Whoever is inside all the same, because a rule has
 * changed, a pass has run out or a seat has carried them in, is moved to the nearest open place. */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

enum {
    BAN_LINE_RANGE_M = 10,
    BAN_LINE_REPEAT_MS = 8000, /* viewers show the lines for ten seconds */
    FREEZE_MS = 30000,
    DWELL_SAVE_PERIOD_S = 300,
};

struct agent;
struct parcel;
struct region;

struct parcel_watch {
    bool awaits_list;
    float unsaved_dwell_s;
};

/* What an agent was last told about closed land. */
struct border_notice {
    int32_t local_id;
    bool has_collided;
    lludp_time_ms time_ms;
};

/* Every few seconds, while there are agents and just after. */
void parcel_watch_patrol(struct region *region, float period_s);
/* Marks the parcels whose traffic has changed as unsaved. */
void parcel_watch_save_dwell(struct region *region);

/* After a change to the parcel's rules. */
void parcel_watch_review(struct region *region, const struct parcel *parcel);
/* After a change to the standing of an agent who has arrived. */
void parcel_watch_review_agent(struct region *region, struct agent *agent);
/* After one part of an access list: the next patrol spares those who may be in a later part. */
void parcel_watch_await_list(struct region *region);

/* For AVATAR_BARRED. */
void parcel_watch_report_collision(struct region *region, struct agent *agent);

enum sanction { SANCTION_FREEZE, SANCTION_THAW, SANCTION_EJECT, SANCTION_EJECT_AND_BAN };

/* Against someone who is on the agent's land. Gives that agent, or NULL after a refusal. */
struct agent *parcel_watch_sanction(struct region *region, struct agent *agent,
                                    lludp_uuid target_id, enum sanction sanction,
                                    struct error *error);
