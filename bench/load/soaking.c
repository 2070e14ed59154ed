/* The soak's viewers, and those that time teleports. bench/soak.py watches the server during a
 * soak, and judges it. */
#include "load/resident.h"
#include "load/workloads.h"

#include <stdlib.h>

#define ARRIVAL_SPACING MILLISECONDS(100)

static void report_deeds(const struct deeds *deeds)
{
    report("logins", (double)deeds->logins);
    report("logouts", (double)deeds->logouts);
    report("vanishings", (double)deeds->vanishings);
    report("chat_lines", (double)deeds->lines);
    report("prim_creations", (double)deeds->creations);
    report("prim_moves", (double)deeds->moves);
    report("prim_deletions", (double)deeds->deletions);
    report("local_teleports", (double)deeds->local_teleports);
    report("region_changes", (double)deeds->region_changes);
    report("child_circuits", (double)deeds->child_circuits);
    report("failed_logins", (double)deeds->failed_logins);
    report("failed_teleports", (double)deeds->failed_teleports);
    report("clients_dropped", (double)deeds->drops);
    report_histogram("teleport", &deeds->teleport_times);
}

static void run_residents(const struct options *options, bool shuttles)
{
    const unsigned count = (unsigned)options->clients;
    struct fleet *fleet = fleet_create(options, count * SOAK_REGION_COUNT);
    struct resident *residents = allocate(count, sizeof *residents);
    struct deeds deeds = {0};
    const time_us start = clock_us(), end = start + SECONDS(options->seconds);
    for (unsigned number = 0; number < count; number++)
        residents[number] = (struct resident){.fleet = fleet,
                                              .deeds = &deeds,
                                              .number = number,
                                              .shuttles = shuttles,
                                              .next_deed = start + number * ARRIVAL_SPACING};
    for (bool goes_on = true; goes_on; fleet_tick(fleet)) {
        const time_us now = clock_us();
        goes_on = now < end;
        for (unsigned number = 0; number < count; number++) {
            resident_run(&residents[number], now, now >= end);
            goes_on |= residents[number].stage != RESIDENT_AWAY;
        }
    }
    report_deeds(&deeds);
    report_histogram("client_frame", &fleet->frames);
    fleet_destroy(fleet);
    free(residents);
}

void run_soak(const struct options *options)
{
    run_residents(options, false);
}

void run_teleports(const struct options *options)
{
    run_residents(options, true);
}
