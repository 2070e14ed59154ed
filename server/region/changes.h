/* Edits to the prims and land of a running world. For the region's thread.
 *
 *     if (changes_are_possible(region, prim, error) && prim_set_field(prim, ...))
 *         changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);
 *
 * Viewers see an edit at once. Its object is then saved whole, as a snapshot on the ordered commit
 * queue. A save only updates a row, so it cannot bring back a removed object; nor can it change
 * which prims an object has. The timer runs only while something is unsaved. */
#pragma once

#include <uv.h>

#include "region/land_snapshot.h"

enum {
    CHANGES_DELAY_MS = 250, /* from the first edit to its snapshot */
    CHANGES_RETRY_MS = 2000,
    CHANGES_BATCH_BYTES = 1 << 20, /* a batch ends with the object that passes this */
};

struct region;

struct changes {
    uv_timer_t timer;
    bool is_saving, is_saving_land;
    bool is_failing;              /* as of the last batch */
    const char *failure_cause;    /* if so, for users */
    uint64_t saves, failed_saves; /* batches */
    struct unsaved_land land;
    const struct parcel *parcel_being_sold; /* or a pass to it; no land is saved meanwhile */
};

/* ERROR_REFUSED from a failed batch until the next that succeeds, so that edits do not pile up
 * unsaved. Ask before changing settings, a parcel or the terrain. */
bool changes_are_saved(const struct region *region, struct error *error);

/* Whether the prim can take one edit now. It checks nobody's rights. */
bool changes_are_possible(const struct region *region, const struct prim *prim,
                          struct error *error);

/* Whether every prim of the object can take one. */
bool changes_have_crcs_for(const struct region *region, const struct object *object,
                           struct error *error);

/* Gives the prim a new CRC and tells viewers; `what` is LLUDP_CHANGED_... bits. An attachment is
 * saved as worn_saves.h says. */
void changes_mark(struct region *region, struct prim *prim, unsigned what);
/* The same, for a change that is not worth a save. */
void changes_show(struct region *region, struct prim *prim, unsigned what);

/* These only save; the caller tells viewers. The parcel may be new, or gone. */
void changes_mark_settings(struct region *region);
void changes_mark_parcel(struct region *region, int32_t local_id);
void changes_mark_patch(struct region *region, uint32_t patch);

/* Whether they own a parcel here, or an object that waits for its snapshot. What else they own is
 * known to a commit that is queued now. */
bool changes_may_hide_owner(const struct region *region, lludp_uuid owner_id);

/* Whether every change is on disk. */
bool changes_are_on_disk(const struct region *region);
/* Queues the next batch without the usual delay, unless one is under way. */
void changes_save_now(struct region *region);

/* Saves what is left, once the thread has stopped and no job remains. It blocks. */
bool changes_close(struct region *region, struct error *error);
