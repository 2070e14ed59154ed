/* Where avatars were when they left: saved away from the region's thread, and remembered for a
 * while, because a quick new login may have read the account before the save. */
#pragma once

#include "grid/accounts.h"
#include "grid/grid.h"
#include "region/mailbox.h"

enum {
    DEPARTURES_MAX = 65536,
    DEPARTURES_MEMORY_MS = 120 * 1000, /* longer than any login takes */
};

struct departure {
    lludp_uuid agent_id;
    struct account_place place;
    lludp_time_ms left_ms;
    uint64_t number; /* from 1, in the order of leaving */
};

struct departures {
    struct grid *grid;
    struct mailbox *mailbox;
    struct departure *list; /* oldest first; one for each agent */
    size_t count;
    uint64_t last_number, saved_number;
    bool is_saving;
};

void departures_add(struct departures *departures, lludp_uuid agent_id,
                    const struct account_place *place);

/* Leaves `place` alone if that agent has not left lately. */
void departures_find(const struct departures *departures, lludp_uuid agent_id,
                     struct account_place *place);

/* Tries again after a save that failed or found the queue full. */
void departures_save(struct departures *departures);
bool departures_are_saved(const struct departures *departures);

/* Saves the rest on this thread, and frees the list. No save may be under way. */
bool departures_close(struct departures *departures, struct db *db, struct error *error);
