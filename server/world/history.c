/* A step holds the transform that crosses it: backwards while it is done, forwards once undone.
 * Of one prim's steps, the done ones all come before the undone ones. */
#include "world/history.h"

#include <stdlib.h>

#include "base/array.h"

struct step {
    uint32_t local_id, root_local_id;
    lludp_time_ms drag_ends_ms; /* a stretch before then continues this step */
    struct transform transform;
    bool is_undone;
};

void history_free(struct history *history)
{
    free(history->steps);
    *history = (struct history){0};
}

static struct step *find_step(const struct history *history, const struct prim *prim,
                              enum history_direction direction)
{
    const bool is_redo = direction == HISTORY_REDO;
    for (uint32_t i = 0; i < history->count; i++) {
        struct step *step = &history->steps[is_redo ? i : history->count - 1 - i];
        if (step->local_id == prim->local_id && step->is_undone == is_redo)
            return step->root_local_id == object_root(prim->object)->local_id ? step : NULL;
    }
    return NULL;
}

static void make_room(struct history *history, const struct prim *prim)
{
    uint32_t kept = 0;
    const uint32_t first = history->count == HISTORY_MAX_STEPS ? HISTORY_MAX_STEPS / 4 : 0;
    for (uint32_t i = first; i < history->count; i++) {
        if (history->steps[i].local_id != prim->local_id || !history->steps[i].is_undone)
            history->steps[kept++] = history->steps[i];
    }
    history->count = kept;
}

static bool continues(const struct step *step, const struct transform *transform, lludp_time_ms now)
{
    const struct transform *earlier = &step->transform;
    return now < step->drag_ends_ms && earlier->has_position == transform->has_position &&
           earlier->has_rotation == transform->has_rotation &&
           earlier->is_whole == transform->is_whole && earlier->is_uniform == transform->is_uniform;
}

void history_record(struct history *history, const struct prim *prim,
                    const struct transform *transform, lludp_time_ms now)
{
    make_room(history, prim);
    const lludp_time_ms drag_ends_ms = transform->has_size ? now + HISTORY_DRAG_PAUSE_MS : 0;
    struct step *last = find_step(history, prim, HISTORY_UNDO);
    if (last && transform->has_size && continues(last, transform, now)) {
        last->drag_ends_ms = drag_ends_ms;
        return;
    }
    struct step *steps = array_extend(history->steps, history->count, sizeof *steps);
    if (!steps)
        return;
    history->steps = steps;
    steps[history->count++] = (struct step){.local_id = prim->local_id,
                                            .root_local_id = object_root(prim->object)->local_id,
                                            .drag_ends_ms = drag_ends_ms,
                                            .transform = arranging_reverse(prim, transform)};
}

bool history_peek(const struct history *history, const struct prim *prim,
                  enum history_direction direction, struct transform *transform)
{
    const struct step *step = find_step(history, prim, direction);
    if (step)
        *transform = step->transform;
    return step != NULL;
}

void history_take(struct history *history, const struct prim *prim,
                  enum history_direction direction)
{
    struct step *step = find_step(history, prim, direction);
    step->transform = arranging_reverse(prim, &step->transform);
    step->is_undone = !step->is_undone;
    step->drag_ends_ms = 0;
}
