/* One person in a soak, who comes and goes, and between times walks, chats, builds and teleports.
 *
 * They have a viewer for each region, of which one holds the avatar and the others look in or are
 * closed, as the server's events direct. */
#pragma once

#include "load/fleet.h"

enum { SOAK_REGION_COUNT = 3, RESIDENT_MAX_PRIMS = 4 };

struct deeds {
    uint64_t logins, logouts, vanishings, lines, creations, moves, deletions;
    uint64_t local_teleports, region_changes, child_circuits;
    uint64_t failed_logins, failed_teleports, drops;
    struct histogram teleport_times; /* to another region, until AgentMovementComplete */
};

struct resident {
    struct fleet *fleet;
    struct deeds *deeds;
    unsigned number;
    enum {
        RESIDENT_AWAY,
        RESIDENT_LOGGING_IN,
        RESIDENT_HERE,
        RESIDENT_TELEPORTING,
        RESIDENT_LEAVING
    } stage;
    unsigned region; /* where the avatar is, or is on its way to */
    bool awaits_arrival;
    bool shuttles; /* does nothing but teleport between Welcome and Far */
    time_us teleport_asked;
    time_us stage_began, next_deed, departure;
    uint32_t prims[RESIDENT_MAX_PRIMS]; /* of theirs in that region, the newest last */
    unsigned prim_count;
};

/* The fleet has SOAK_REGION_COUNT viewers for each resident. Once `is_closing`, they leave. */
void resident_run(struct resident *resident, time_us now, bool is_closing);
