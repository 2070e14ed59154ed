/* One builder's latest transforms, for undo and redo. Each prim steps back and forth by itself. */
#pragma once

#include "world/arranging.h"

enum {
    HISTORY_MAX_STEPS = 2048, /* past it the oldest quarter is forgotten */
    HISTORY_DRAG_PAUSE_MS = 400,
};

/* All zeros is an empty history. */
struct history {
    struct step *steps; /* the oldest first */
    uint32_t count;
};

enum history_direction { HISTORY_UNDO, HISTORY_REDO };

void history_free(struct history *history);

/* Call it before the transform is applied. It ends what could be redone to the prim. Viewers send
 * a stretch as it goes on, so stretches with no pause between them are one step. Without memory
 * the step is not kept. */
void history_record(struct history *history, const struct prim *prim,
                    const struct transform *transform, lludp_time_ms now);

/* The transform that takes the prim one step that way. False if there is none, or if the prim has
 * got another root since. */
bool history_peek(const struct history *history, const struct prim *prim,
                  enum history_direction direction, struct transform *transform);
/* Call it before that transform is applied. */
void history_take(struct history *history, const struct prim *prim,
                  enum history_direction direction);
