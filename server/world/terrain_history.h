/* People's recent changes to the ground, for undoing. Strokes that follow each other closely, as
 * while a button is held, are one step. The oldest steps make room for new ones. */
#pragma once

#include <sys/queue.h>

#include "base/actor.h"
#include "world/world.h"

enum {
    TERRAIN_HISTORY_MAX_PATCHES = 4096, /* of 2 KiB each */
    TERRAIN_HISTORY_PAUSE_MS = 1000,    /* that ends a step */
};

struct patch_change {
    uint32_t patch;
    struct patch_heights before, after;
};

struct terrain_step {
    lludp_uuid actor_id;
    lludp_time_ms last_stroke_ms;
    struct patch_change *changes;
    size_t count;
    TAILQ_ENTRY(terrain_step) among_steps;
};

struct terrain_history {
    TAILQ_HEAD(terrain_steps, terrain_step) steps; /* the oldest first */
    size_t patch_count;
};

void terrain_history_init(struct terrain_history *history);

/* Without memory the change merely cannot be undone. */
void terrain_history_note(struct terrain_history *history, lludp_uuid actor_id,
                          const struct patch_change *change, lludp_time_ms now);

/* Removes the actor's newest step, for the caller to destroy. NULL if it has none. */
struct terrain_step *terrain_history_take(struct terrain_history *history, lludp_uuid actor_id);
void terrain_step_destroy(struct terrain_step *step);

/* The patch without that change. Samples stay that someone has changed since, or that are no longer
 * the actor's to terraform. */
void terrain_history_undo(const struct world *world, const struct actor *actor,
                          const struct patch_change *change, struct patch_heights *result);

void terrain_history_forget(struct terrain_history *history, lludp_uuid actor_id);
void terrain_history_clear(struct terrain_history *history);
