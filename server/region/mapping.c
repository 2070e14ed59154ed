/* A job waits on the commit queue for the saves before it, draws among the chores, and returns to
 * the commit queue to be stored. */
#include "region/mapping.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "region/map_drawing.h"
#include "region/state.h"

/* Lets the edits that came before a refresh reach the commit queue. */
enum { REFRESH_DELAY_MS = 2 * CHANGES_DELAY_MS };

struct job {
    struct letter letter;
    struct region *region;
    struct drawing_order order;
    struct drawing drawing;
    lludp_time_ms took_ms;
    bool succeeded;
    struct error error;
};

/* False if the job has failed instead. */
static bool pass_on(struct job *job, enum grid_queue queue, grid_job *step)
{
    if (grid_submit(job->region->grid, queue, step, job))
        return true;
    job->succeeded = error_set_kind(&job->error, ERROR_BUSY, "the server is too busy");
    return false;
}

static void store(struct db *db, void *context)
{
    struct job *job = context;
    job->succeeded =
        map_tiles_store(db, &job->order.region, &job->region->hold, &job->drawing, &job->error);
    mailbox_reply(&job->region->mailbox, &job->letter);
}

static void draw(struct db *db, void *context)
{
    struct job *job = context;
    const lludp_time_ms began_ms = clock_now_ms();
    job->succeeded = map_draw(db, &job->order, &job->drawing, &job->error);
    job->took_ms = clock_now_ms() - began_ms;
    if (!job->succeeded || job->drawing.tile_count == 0 || !pass_on(job, GRID_COMMITS, store))
        mailbox_reply(&job->region->mailbox, &job->letter);
}

static void follow_saves(struct db *db, void *context)
{
    (void)db;
    struct job *job = context;
    if (!pass_on(job, GRID_CHORES, draw))
        mailbox_reply(&job->region->mailbox, &job->letter);
}

static void on_due(uv_timer_t *timer);

static void schedule(struct region *region)
{
    struct mapping *mapping = &region->mapping;
    if (!mapping->is_owed || mapping->is_drawing || mapping->is_stopped ||
        uv_is_active((uv_handle_t *)&mapping->timer))
        return;
    const uint64_t now_ms = uv_now(&region->loop);
    const uint64_t delay_ms = mapping->rests_until_ms > now_ms + MAPPING_DELAY_MS
                                  ? mapping->rests_until_ms - now_ms
                                  : MAPPING_DELAY_MS;
    uv_timer_start(&mapping->timer, on_due, mapping->is_forced ? REFRESH_DELAY_MS : delay_ms, 0);
}

static void finish(struct letter *letter)
{
    struct job *job = (struct job *)letter;
    struct region *region = job->region;
    struct mapping *mapping = &region->mapping;
    if (!job->succeeded && !mapping->is_stopped)
        log_warning("%s: cannot draw the map, and will try again: %s", region->identity.name,
                    job->error.text);
    if (job->succeeded && job->drawing.tile_count > 0)
        log_debug("%s: drew the map in %ju ms", region->identity.name, (uintmax_t)job->took_ms);
    if (!job->succeeded || job->drawing.tile_count > 0) {
        const uint64_t rest_ms = (uint64_t)job->took_ms * MAPPING_REST_RATIO;
        mapping->rests_until_ms =
            uv_now(&region->loop) + (rest_ms > MAPPING_REST_MS ? rest_ms : MAPPING_REST_MS);
    }
    mapping->is_drawing = false;
    mapping->is_owed |= !job->succeeded;
    drawing_free(&job->drawing);
    free(job);
    schedule(region);
}

static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct mapping *mapping = &region->mapping;
    struct job *job = malloc(sizeof *job);
    if (job) {
        *job = (struct job){.letter.deliver = finish,
                            .region = region,
                            .order = {region->record, mapping->is_forced, &mapping->is_stopped}};
        mapping->is_drawing = grid_submit(region->grid, GRID_COMMITS, follow_saves, job);
    }
    mapping->is_owed = !mapping->is_drawing;
    if (mapping->is_drawing) {
        mapping->is_forced = false;
        return;
    }
    free(job);
    schedule(region);
}

void mapping_start(struct region *region)
{
    uv_timer_start(&region->mapping.timer, on_due, 0, 0);
}

void mapping_stop(struct region *region)
{
    region->mapping.is_stopped = true;
    uv_timer_stop(&region->mapping.timer);
}

void mapping_note_change(struct region *region)
{
    region->mapping.is_owed = true;
    schedule(region);
}

void mapping_refresh(struct region *region)
{
    if (!region->mapping.is_forced)
        uv_timer_stop(&region->mapping.timer);
    region->mapping.is_forced = true;
    mapping_note_change(region);
}
