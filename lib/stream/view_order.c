/* Whose turn it is.
 *
 * A changed entity waits in a lane chosen by its kind and priority. Lanes take turns in rounds,
 * the better ones for more entities, so the best go first and none starves. Entities that have not
 * changed are reached by a tour of the cells, which feeds one lane a cell at a time. Only cells are
 * ever sorted. */
#include "stream/view.h"

#include "base/arithmetic.h"

#include <stdlib.h>

#define NEAR_M 32.0F
#define MIDDLE_M 96.0F
#define REORDER_DISTANCE_M 8.0F
#define REORDER_LIKENESS 0.8F /* the cosine of a turn that is worth a new order */

enum { REORDER_INTERVAL_MS = 250, SWEEP_INTERVAL_MS = 5000 };

static const unsigned turns_per_round[LANE_TASK_COUNT] = {
    [LANE_AVATARS_NEAR] = 96, [LANE_AVATARS_MIDDLE] = 48,
    [LANE_AVATARS_FAR] = 24,  [LANE_PRIMS_NEAR] = 12,
    [LANE_TOUR] = 8,          [LANE_PRIMS_MIDDLE] = 4,
    [LANE_PRIMS_FAR] = 2,
};

struct stop {
    float priority;
    uint16_t cell;
};

static float priority_of(const struct view *view, const lludp_subject *subject)
{
    const lludp_host *host = view->scene->host;
    if (host->priority)
        return clamp(host->priority(&view->viewpoint, subject, host->context), -INFINITY, INFINITY);
    return lludp_default_priority(&view->viewpoint, subject);
}

/* A family shares its root's priority, so that its parents stay ahead of its children. */
static enum lane lane_for(const struct view *view, uint32_t slot)
{
    const struct entity *entities = view->scene->entities;
    const struct entity *root = &entities[slot];
    bool avatar = root->avatar;
    while (root->parent) {
        root = &entities[root->parent];
        avatar |= root->avatar;
    }
    avatar |= root->sitters > 0;
    const lludp_subject subject = {root->position, root->position, root->reach_m, avatar};
    float priority = priority_of(view, &subject);
    if (priority < NEAR_M)
        return avatar ? LANE_AVATARS_NEAR : LANE_PRIMS_NEAR;
    if (priority < MIDDLE_M)
        return avatar ? LANE_AVATARS_MIDDLE : LANE_PRIMS_MIDDLE;
    return avatar ? LANE_AVATARS_FAR : LANE_PRIMS_FAR;
}

static void push(struct view *view, uint32_t slot, enum lane lane)
{
    if (!ring_push(&view->lanes[lane], slot)) {
        view->circuit->out_of_memory = true;
        return;
    }
    view->states[slot] |= QUEUED;
    view->task_count += lane < LANE_TASK_COUNT;
}

/* One's own avatar waits in no lane. */
static bool needs_lane(struct view *view, uint32_t slot)
{
    if (view->states[slot] & QUEUED || view_next_step(view, slot) == STEP_NOTHING)
        return false;
    if (slot != view->own_avatar)
        return true;
    view->own_avatar_owed = true;
    return false;
}

void view_enqueue(struct view *view, uint32_t slot)
{
    if (needs_lane(view, slot))
        push(view, slot, lane_for(view, slot));
}

void view_enqueue_in(struct view *view, uint32_t slot, enum lane lane)
{
    if (lane == LANE_BLOCKED ? !(view->states[slot] & QUEUED) : needs_lane(view, slot))
        push(view, slot, lane);
}

void view_enqueue_family(struct view *view, uint32_t top)
{
    for (uint32_t slot = top; slot; slot = scene_next_in_family(view->scene, top, slot))
        view_enqueue(view, slot);
}

uint32_t view_take_turn(struct view *view, enum lane lane)
{
    uint32_t slot = ring_pop(&view->lanes[lane]);
    view->states[slot] &= (uint16_t)~QUEUED;
    if (lane < LANE_TASK_COUNT) {
        view->task_count--;
        view->turns_taken++;
    }
    if (view->lanes[lane].count == 0)
        ring_trim(&view->lanes[lane]);
    return slot;
}

static void requeue(struct view *view, enum lane lane)
{
    for (uint32_t left = view->lanes[lane].count; left; left--) {
        uint32_t slot = view_take_turn(view, lane);
        const struct entity *root = &view->scene->entities[scene_root_of(view->scene, slot)];
        /* The tour will come back for these. */
        if (lane != LANE_TOUR || root->cell != view->tour.current_cell)
            view_enqueue(view, slot);
        view_settle(view, slot);
    }
}

void view_retry_blocked(struct view *view)
{
    requeue(view, LANE_BLOCKED);
}

void view_end_tour(struct view *view)
{
    free(view->tour.pending);
    free(view->tour.stops);
    view->tour = (struct tour){.current_cell = view->tour.current_cell};
}

static void add_to_tour(struct view *view, uint16_t cell)
{
    struct tour *tour = &view->tour;
    if (!tour->pending) {
        tour->pending = calloc(view->scene->cells.count, sizeof *tour->pending);
        tour->stops = malloc(view->scene->cells.count * sizeof *tour->stops);
    }
    if (!tour->pending || !tour->stops) {
        view_end_tour(view);
        view->circuit->out_of_memory = true;
        return;
    }
    tour->pending[cell] = true;
    tour->replan = true;
}

void view_tour_everything(struct view *view)
{
    const struct cells *cells = &view->scene->cells;
    const struct cell *avatars = cells_avatars(cells);
    for (uint32_t i = 0; i < avatars->count; i++)
        view_enqueue_family(view, scene_root_of(view->scene, avatars->slots[i]));
    for (uint16_t cell = 0; cell < cells->count; cell++) {
        if (cells->cells[cell].count)
            add_to_tour(view, cell);
    }
}

static int compare_stops(const void *first, const void *second)
{
    const struct stop *a = first, *b = second;
    return a->priority != b->priority ? (a->priority < b->priority ? -1 : 1) : a->cell - b->cell;
}

static void plan_tour(struct view *view)
{
    const struct cells *cells = &view->scene->cells;
    struct tour *tour = &view->tour;
    tour->next_stop = tour->stop_count = 0;
    for (uint16_t cell = 0; cell < cells->count; cell++) {
        if (tour->pending[cell] && cells->cells[cell].count) {
            float priority = priority_of(view, &cells->cells[cell].bounds);
            tour->stops[tour->stop_count++] = (struct stop){priority, cell};
        }
    }
    qsort(tour->stops, tour->stop_count, sizeof *tour->stops, compare_stops);
    tour->replan = false;
}

/* Until the tour's lane has something in it, or the tour is over. */
static void advance_tour(struct view *view)
{
    struct tour *tour = &view->tour;
    if (tour->replan)
        plan_tour(view);
    while (view->lanes[LANE_TOUR].count == 0 && tour->next_stop < tour->stop_count) {
        tour->current_cell = tour->stops[tour->next_stop++].cell;
        tour->pending[tour->current_cell] = false;
        const struct cell *cell = &view->scene->cells.cells[tour->current_cell];
        for (uint32_t i = 0; i < cell->count; i++) {
            uint32_t top = cell->slots[i];
            for (uint32_t slot = top; slot; slot = scene_next_in_family(view->scene, top, slot))
                view_enqueue_in(view, slot, LANE_TOUR);
        }
    }
    if (tour->next_stop == tour->stop_count)
        view_end_tour(view);
}

enum lane view_next_lane(struct view *view)
{
    if (view->tour.pending && view->lanes[LANE_TOUR].count == 0)
        advance_tour(view);
    if (view->task_count == 0) {
        view->turn = 0;
        view->turns_taken = 0;
        return LANE_COUNT;
    }
    while (view->lanes[view->turn].count == 0 || view->turns_taken >= turns_per_round[view->turn]) {
        view->turn = (view->turn + 1) % LANE_TASK_COUNT;
        view->turns_taken = 0;
    }
    return view->turn;
}

unsigned view_waiting(const struct view *view)
{
    return (view->task_count || view->tour.pending ? category_bit(LLUDP_CATEGORY_TASK) : 0) |
           (view->lanes[LANE_RESEND].count ? category_bit(LLUDP_CATEGORY_RESEND) : 0);
}

static bool has_moved(const lludp_viewpoint *from, const lludp_viewpoint *to, float distance_m)
{
    return vec3_distance(from->camera, to->camera) > distance_m ||
           vec3_distance(from->avatar, to->avatar) > distance_m;
}

bool view_needs_culling(const struct view *view)
{
    return view->scene->cull_by_distance &&
           (view->viewpoint.draw_distance_m != view->culled_from.draw_distance_m ||
            has_moved(&view->culled_from, &view->viewpoint, view->scene->reprioritise_distance_m));
}

enum coverage { ALL_OUT, ALL_IN, SOME_IN };

static enum coverage coverage_of(const struct view *view, const lludp_viewpoint *from,
                                 const lludp_subject *bounds)
{
    float range_m = view_range_m(view, from);
    if (subject_farthest_m(bounds, from->avatar) < range_m ||
        subject_farthest_m(bounds, from->camera) < range_m)
        return ALL_IN;
    range_m += bounds->radius_m + 1;
    bool near = subject_nearest_m(bounds, from->avatar) <= range_m ||
                subject_nearest_m(bounds, from->camera) <= range_m;
    return near ? SOME_IN : ALL_OUT;
}

/* Only the cells that the edge of the range has passed through are looked at again. */
static void move_range(struct view *view)
{
    const struct cells *cells = &view->scene->cells;
    for (uint16_t cell = 0; cell < cells->count; cell++) {
        if (cells->cells[cell].count == 0)
            continue;
        const lludp_subject *bounds = &cells->cells[cell].bounds;
        enum coverage before = coverage_of(view, &view->culled_from, bounds);
        if (before == SOME_IN || before != coverage_of(view, &view->viewpoint, bounds))
            add_to_tour(view, cell);
    }
    view->culled_from = view->viewpoint;
}

static void reorder(struct view *view)
{
    if (view->lanes[LANE_TOUR].count)
        add_to_tour(view, view->tour.current_cell);
    view->tour.replan = view->tour.pending;
    unsigned turns_taken = view->turns_taken;
    for (enum lane lane = 0; lane < LANE_TASK_COUNT; lane++)
        requeue(view, lane);
    view->turns_taken = turns_taken;
}

void view_follow_viewpoint(struct view *view)
{
    if (view_needs_culling(view))
        move_range(view);
    lludp_time_ms now = view->circuit->uplink->now;
    if (now - view->ordered_at < REORDER_INTERVAL_MS)
        return;
    /* Tombstones hold their slots while they wait in a lane, however slow its viewer. Ordering
     * afresh drops those that it was never sent. */
    bool needs_sweep =
        view->task_count > view->scene->count && now - view->ordered_at >= SWEEP_INTERVAL_MS;
    if (needs_sweep || has_moved(&view->ordered_from, &view->viewpoint, REORDER_DISTANCE_M) ||
        vec3_dot(view->ordered_from.direction, view->viewpoint.direction) < REORDER_LIKENESS) {
        view->ordered_from = view->viewpoint;
        view->ordered_at = now;
        reorder(view);
    }
}
