/* Saving edited attachments to their wearers' items. For the region's thread.
 *
 * Every save is a new asset, and assets stay for ever. So one that is still selected, and likely to
 * be edited further, waits longer. The timer runs only while something is unsaved. */
#pragma once

#include <uv.h>

#include "world/prim.h"

enum {
    WORN_SAVES_DELAY_MS = 500,
    WORN_SAVES_SELECTED_MS = 10 * 1000,
    WORN_SAVES_TICK_PARTS = 4096, /* prims and items: a tick ends with the one that passes this */
    WORN_SAVES_MAX = 4096,        /* that are under way, or wait to be tried again */
};

struct region;

struct worn_saves {
    uv_timer_t timer;
    TAILQ_HEAD(, object) unsaved; /* and still worn */
    lludp_time_ms selected_due_ms;
    struct worn_save *pending;
    size_t pending_count;
    size_t move_count; /* of items that are on their way into or out of attachments */
};

void worn_saves_init(struct worn_saves *saves, uv_loop_t *loop);

void worn_saves_mark(struct region *region, struct object *attachment);

/* Queues its edits, if it has any, for the commits now. Call this before reserving an attachment,
 * and before taking one off. */
void worn_saves_flush(struct region *region, struct object *attachment);

/* A newer state of the item's object has been queued, so no earlier save of it is tried again. */
void worn_saves_supersede(struct worn_saves *saves, lludp_uuid item_id);

/* Whether the item is older than what was taken off. */
bool worn_saves_await_item(const struct worn_saves *saves, lludp_uuid item_id);

/* Whether anything that this person has worn is still to be saved. */
bool worn_saves_await_wearer(const struct worn_saves *saves, lludp_uuid wearer_id);

/* If so, an item that is read now may be about to change. */
static inline bool worn_saves_are_under_way(const struct worn_saves *saves)
{
    return saves->pending_count > 0 || saves->move_count > 0;
}

/* Saves what is left, once the thread has stopped and no job remains. It blocks. */
bool worn_saves_close(struct region *region, struct error *error);
