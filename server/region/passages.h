/* People's arrivals and departures, on their way to the table `visits`. For the region's thread.
 *
 * Each is committed in the background, in order, and before anything that its viewer asks for
 * later. Those that fail wait, with all that follow them, for passages_retry(). */
#pragma once

#include "grid/accounts.h"

struct agent;
struct region;

enum { PASSAGES_MAX = 65536 };

struct passages {
    struct passage *_Atomic noted; /* not yet taken by a job, the newest first */
    struct passage *waiting;       /* the commit queue's own, the oldest first */
    _Atomic uint64_t finished_count;
    uint64_t noted_count;
};

/* If the account has another session by then, this one is ended instead. */
void passages_note_arrival(struct region *region, const struct agent *agent);
/* Has no effect if the person is listed in another region by then. */
void passages_note_departure(struct region *region, const struct agent *agent,
                             const struct account_place *last_place);
/* The same, for a traveller whose viewer left before its avatar could be shown. */
void passages_note_vanishing(struct region *region, lludp_uuid account_id, lludp_uuid session_id,
                             const struct account_place *place);

static inline bool passages_are_saved(const struct passages *passages)
{
    return passages->finished_count == passages->noted_count;
}

void passages_retry(struct region *region);

/* Saves what is left, once the thread has stopped and no job remains. It blocks. */
bool passages_close(struct region *region, struct db *db, struct error *error);
