/* A view's life, and what reaches it from the scene and from its viewer. */
#include "stream/view.h"

#include "base/arithmetic.h"

#include <lludp/client.h>

#include <stdlib.h>

#define FIRST_DRAW_DISTANCE_M 128.0F
#define DRAW_DISTANCE_MAX_M 4096.0F

void view_open(struct view *view)
{
    struct scene *scene = view->scene;
    view->index = scene->view_count++;
    scene->views[view->index] = view;
    view->viewpoint.direction.x = 1;
    view->viewpoint.draw_distance_m = FIRST_DRAW_DISTANCE_M;

    const struct cell *avatars = cells_avatars(&scene->cells);
    for (uint32_t i = 0; i < avatars->count; i++) {
        struct entity *avatar = &scene->entities[avatars->slots[i]];
        if (lludp_uuid_equal(avatar->id, view->agent_id)) {
            view_adopt_avatar(view, avatars->slots[i]);
            break;
        }
    }
}

void view_adopt_avatar(struct view *view, uint32_t slot)
{
    struct entity *entities = view->scene->entities;
    uint32_t former = view->own_avatar;
    if (former)
        entities[former].own_view = NULL;
    if (slot && entities[slot].own_view)
        view_adopt_avatar(entities[slot].own_view, 0);
    view->own_avatar = slot;
    view->own_avatar_owed = false;
    if (slot) {
        entities[slot].own_view = view;
        view_note_own_position(view);
    }
    if (former && view->states)
        view_enqueue(view, former);
}

void view_start(struct view *view, bool cache_empty)
{
    struct scene *scene = view->scene;
    view->states = calloc(greatest(scene->capacity, 1), sizeof *view->states);
    if (!view->states) {
        view->circuit->out_of_memory = true;
        return;
    }
    view->cache_empty = cache_empty;
    view->log_read = scene->log_count;
    view->ordered_from = view->culled_from = view->viewpoint;
    view_tour_everything(view);
}

void view_close(struct view *view)
{
    struct scene *scene = view->scene;
    if (view->own_avatar)
        scene->entities[view->own_avatar].own_view = NULL;
    for (uint32_t slot = 1; view->states && scene->tombstones.count && slot < scene->slots_used;
         slot++) {
        if (view->states[slot] && scene->entities[slot].removed)
            scene_release(scene, slot);
    }
    free(view->states);
    ring_free(&view->strays);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        ring_free(&view->lanes[lane]);
    view_end_tour(view);
    scene->views[view->index] = scene->views[--scene->view_count];
    scene->views[view->index]->index = view->index;
    *view = (struct view){0};
}

void view_add_features(struct view *view, unsigned features)
{
    unsigned added = features & ~view->features;
    view->features |= features;
    unsigned changes = (added & LLUDP_VIEWER_OBJECT_ANIMATION ? CHANGE_ANIMATIONS : 0U) |
                       (added & LLUDP_VIEWER_PBR ? CHANGE_LOOKS : 0U);
    if (!view->states || !changes)
        return;
    for (uint32_t slot = 1; slot < view->scene->slots_used; slot++) {
        const struct entity *entity = &view->scene->entities[slot];
        if (!entity->avatar && !entity->removed && (entity->animated_mesh || entity->has_looks))
            view_apply_change(view, slot, changes | CHANGE_VISIBILITY);
    }
}

static void aim(struct view *view, lludp_vec3 camera, lludp_vec3 direction, float draw_distance_m)
{
    view->viewpoint.camera = camera;
    float length = vec3_length(direction);
    if (isnormal(length))
        view->viewpoint.direction = vec3_advance((lludp_vec3){0}, direction, 1 / length);
    view->viewpoint.draw_distance_m = clamp(draw_distance_m, 0, DRAW_DISTANCE_MAX_M);
}

static void place_avatar(struct view *view, lludp_vec3 position)
{
    view->viewpoint.avatar = position;
    if (view->states && view_needs_culling(view))
        view_wake(view, next_multiple(view->circuit->uplink->now, TICK_MS));
}

void view_set_camera(struct view *view, lludp_vec3 camera, lludp_vec3 direction,
                     float draw_distance_m)
{
    aim(view, camera, direction, draw_distance_m);
    view_note_own_position(view);
}

void view_look_in(struct view *view, const lludp_viewpoint *viewpoint)
{
    aim(view, viewpoint->camera, viewpoint->direction, viewpoint->draw_distance_m);
    place_avatar(view, viewpoint->avatar);
}

void view_note_own_position(struct view *view)
{
    place_avatar(view, view->own_avatar ? scene_world_position(view->scene, view->own_avatar)
                                        : view->viewpoint.camera);
}

void view_request(struct view *view, uint32_t local_id)
{
    uint32_t slot = scene_find(view->scene, local_id);
    if (!slot || !view->states)
        return;
    unsigned state = view->states[slot];
    /* A probe that is owed will bring its own request. */
    if ((state & (KNOWN | OWED)) == KNOWN_CACHED)
        view->states[slot] |= OWED_COMPRESSED;
    else if ((state & KNOWN) >= KNOWN_COMPLETED)
        view->states[slot] |= OWED_FULL;
    view_enqueue(view, slot);
}

bool view_resend(struct view *view, uint32_t local_id)
{
    uint32_t slot = scene_find(view->scene, local_id);
    if (slot && view->states)
        view_apply_change(view, slot, CHANGE_DESCRIPTION);
    return slot;
}

void view_apply_change(struct view *view, uint32_t slot, unsigned changes)
{
    view_owe(view, slot, changes);
    if (changes & CHANGE_VISIBILITY)
        view_enqueue_family(view, slot);
    else
        view_enqueue(view, slot);
}

void view_read_log(struct view *view)
{
    const struct scene *scene = view->scene;
    for (; view->log_read < scene->log_count; view->log_read++) {
        uint32_t change = scene->log[view->log_read];
        /* It has been told of its own avatar directly. */
        if (slot_of(change) != view->own_avatar)
            view_apply_change(view, slot_of(change), tag_of(change));
    }
}

void view_prepare(struct view *view)
{
    if (!view->states)
        return;
    if (view->own_avatar)
        view->viewpoint.avatar = scene_world_position(view->scene, view->own_avatar);
    view_follow_viewpoint(view);
    view_retry_blocked(view);
    /* Between ticks, changes are left to gather, unless a datagram is leaving anyway. */
    if (view->log_read < view->scene->log_released || view_waiting(view))
        view_read_log(view);
}
