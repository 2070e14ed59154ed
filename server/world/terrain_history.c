#include "world/terrain_history.h"

#include <stdlib.h>

#include "base/array.h"
#include "world/brushes.h"

void terrain_history_init(struct terrain_history *history)
{
    *history = (struct terrain_history){0};
    TAILQ_INIT(&history->steps);
}

void terrain_step_destroy(struct terrain_step *step)
{
    free(step->changes);
    free(step);
}

static struct terrain_step *unlisted(struct terrain_history *history, struct terrain_step *step)
{
    TAILQ_REMOVE(&history->steps, step, among_steps);
    history->patch_count -= step->count;
    return step;
}

static struct terrain_step *newest_of(const struct terrain_history *history, lludp_uuid actor_id)
{
    struct terrain_step *step;
    TAILQ_FOREACH_REVERSE(step, &history->steps, terrain_steps, among_steps)
    {
        if (lludp_uuid_equal(step->actor_id, actor_id))
            return step;
    }
    return NULL;
}

static struct terrain_step *current_step(struct terrain_history *history, lludp_uuid actor_id,
                                         lludp_time_ms now)
{
    struct terrain_step *step = newest_of(history, actor_id);
    if (step && now - step->last_stroke_ms < TERRAIN_HISTORY_PAUSE_MS)
        return step;
    step = calloc(1, sizeof *step);
    if (step) {
        step->actor_id = actor_id;
        TAILQ_INSERT_TAIL(&history->steps, step, among_steps);
    }
    return step;
}

/* What someone else did between two strokes of the step must outlast its undoing. */
static void merge(struct patch_change *earlier, const struct patch_change *later)
{
    for (size_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (size_t column = 0; column < TERRAIN_PATCH_M; column++) {
            if (earlier->after.at[row][column] != later->before.at[row][column])
                earlier->before.at[row][column] = later->before.at[row][column];
        }
    }
    earlier->after = later->after;
}

void terrain_history_note(struct terrain_history *history, lludp_uuid actor_id,
                          const struct patch_change *change, lludp_time_ms now)
{
    if (history->patch_count >= TERRAIN_HISTORY_MAX_PATCHES)
        terrain_step_destroy(unlisted(history, TAILQ_FIRST(&history->steps)));
    struct terrain_step *step = current_step(history, actor_id, now);
    if (!step)
        return;
    step->last_stroke_ms = now;
    for (size_t i = 0; i < step->count; i++) {
        if (step->changes[i].patch == change->patch) {
            merge(&step->changes[i], change);
            return;
        }
    }
    struct patch_change *changes = array_extend(step->changes, step->count, sizeof *changes);
    if (!changes)
        return;
    step->changes = changes;
    changes[step->count++] = *change;
    history->patch_count++;
}

struct terrain_step *terrain_history_take(struct terrain_history *history, lludp_uuid actor_id)
{
    struct terrain_step *step = newest_of(history, actor_id);
    return step ? unlisted(history, step) : NULL;
}

void terrain_history_undo(const struct world *world, const struct actor *actor,
                          const struct patch_change *change, struct patch_heights *result)
{
    const uint32_t west = terrain_patch_west(&world->terrain, change->patch);
    const uint32_t south = terrain_patch_south(&world->terrain, change->patch);
    terrain_get_patch(&world->terrain, change->patch, result);
    for (uint32_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (uint32_t column = 0; column < TERRAIN_PATCH_M; column++) {
            if (result->at[row][column] == change->after.at[row][column] &&
                stroke_may_touch(world, actor, west + column, south + row))
                result->at[row][column] = change->before.at[row][column];
        }
    }
}

static void forget(struct terrain_history *history, const lludp_uuid *only_id)
{
    struct terrain_step *next = TAILQ_FIRST(&history->steps);
    while (next) {
        struct terrain_step *step = next;
        next = TAILQ_NEXT(step, among_steps);
        if (!only_id || lludp_uuid_equal(step->actor_id, *only_id))
            terrain_step_destroy(unlisted(history, step));
    }
}

void terrain_history_forget(struct terrain_history *history, lludp_uuid actor_id)
{
    forget(history, &actor_id);
}

void terrain_history_clear(struct terrain_history *history)
{
    forget(history, NULL);
}
