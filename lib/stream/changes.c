#include "stream/changes.h"

#include "stream/drift.h"
#include "stream/view.h"

#include <stdlib.h>

void changes_release(struct scene *scene)
{
    scene->log_released = scene->log_count;
    for (uint32_t i = 0; i < scene->view_count; i++) {
        if (scene->views[i]->states)
            view_wake(scene->views[i], 0);
    }
}

static void empty_log(struct scene *scene)
{
    changes_release(scene);
    for (uint32_t i = 0; i < scene->view_count; i++) {
        if (scene->views[i]->states)
            view_read_log(scene->views[i]);
        scene->views[i]->log_read = 0;
    }
    scene->log_count = scene->log_released = 0;
}

static void publish(struct scene *scene, uint32_t slot, unsigned changes)
{
    if (scene->view_count == 0)
        return;
    if (scene->log_count == SCENE_LOG_CAPACITY)
        empty_log(scene);
    scene->log[scene->log_count++] = tagged_slot(slot, changes);

    struct view *own_view = scene->entities[slot].own_view;
    if (own_view && own_view->states) {
        view_apply_change(own_view, slot, changes);
        view_wake(own_view, 0);
    }
}

void changes_reconsider(struct scene *scene, uint32_t slot)
{
    publish(scene, slot, CHANGE_VISIBILITY);
}

/* What culling looks at in a parent, which a change to its child can alter. */
struct extent {
    uint32_t slot;
    float reach_m;
    bool sat_on;
};

static struct extent extent_of(const struct scene *scene, uint32_t slot)
{
    if (!slot)
        return (struct extent){0};
    return (struct extent){slot, scene->entities[slot].reach_m, scene->entities[slot].sitters > 0};
}

static void publish_extent(struct scene *scene, struct extent before)
{
    struct extent after = extent_of(scene, before.slot);
    if (scene->cull_by_distance &&
        (after.reach_m != before.reach_m || after.sat_on != before.sat_on))
        changes_reconsider(scene, before.slot);
}

static bool grow_views(const struct scene *scene)
{
    uint32_t capacity = scene_next_capacity(scene);
    for (uint32_t i = 0; capacity != scene->capacity && i < scene->view_count; i++) {
        struct view *view = scene->views[i];
        if (!view->states)
            continue;
        uint16_t *states = realloc(view->states, capacity * sizeof *states);
        if (!states)
            return false;
        memset(states + scene->capacity, 0, (capacity - scene->capacity) * sizeof *states);
        view->states = states;
    }
    return true;
}

static void find_own_view(struct scene *scene, uint32_t slot)
{
    for (uint32_t i = 0; i < scene->view_count; i++) {
        if (lludp_uuid_equal(scene->views[i]->agent_id, scene->entities[slot].id))
            view_adopt_avatar(scene->views[i], slot);
    }
}

/* With culling, a parent that gains a child may come into range by its size or by its sitter. */
static void publish_new_parent(struct scene *scene, uint32_t slot)
{
    uint32_t parent = scene->entities[slot].parent;
    if (parent && scene->cull_by_distance && !scene->entities[parent].avatar)
        changes_reconsider(scene, parent);
}

lludp_status changes_add(struct scene *scene, uint32_t local_id, void *handle)
{
    if (!scene->host->describe)
        return LLUDP_UNSUPPORTED;
    if (!grow_views(scene))
        return LLUDP_NO_MEMORY;
    uint32_t slot;
    lludp_status status = scene_allocate(scene, local_id, handle, &slot);
    if (status != LLUDP_OK)
        return status;
    if (!scene_refresh(scene, slot)) {
        scene_bury(scene, slot);
        scene_release(scene, slot);
        return LLUDP_NO_MEMORY;
    }
    if (scene->entities[slot].avatar)
        find_own_view(scene, slot);
    publish_new_parent(scene, slot);
    /* A view has been sent nothing of it, so all is owed without saying so. */
    publish(scene, slot, 0);
    return LLUDP_OK;
}

/* Rare enough to tell every view at once. An avatar outlives its seat, and is never cached. */
static void publish_relinking(struct scene *scene, uint32_t slot, uint32_t former_parent)
{
    for (uint32_t i = 0; !scene->entities[slot].avatar && i < scene->view_count; i++) {
        if (scene->views[i]->states)
            view_note_relinked(scene->views[i], slot, former_parent);
    }
}

static bool may_be_seen_differently(const struct scene *scene, const struct entity *before,
                                    const struct entity *after)
{
    return scene->cull_by_distance || before->parent != after->parent ||
           before->orphan != after->orphan || before->in_transit != after->in_transit ||
           before->taken_off != after->taken_off || before->animated_mesh != after->animated_mesh ||
           before->attachment_point != after->attachment_point;
}

static unsigned changes_named(const struct entity *entity, unsigned what)
{
    unsigned looks = entity->avatar ? LLUDP_CHANGED_APPEARANCE : LLUDP_CHANGED_MATERIALS;
    return (what & LLUDP_CHANGED_DESCRIPTION ? CHANGE_DESCRIPTION : 0U) |
           (what & LLUDP_CHANGED_TEXTURES && !entity->avatar ? CHANGE_TEXTURES : 0U) |
           (what & LLUDP_CHANGED_ANIMATIONS ? CHANGE_ANIMATIONS : 0U) |
           (what & looks ? CHANGE_LOOKS : 0U);
}

lludp_status changes_update(struct scene *scene, uint32_t local_id, unsigned what)
{
    uint32_t slot = scene_find(scene, local_id);
    if (!slot)
        return LLUDP_NOT_FOUND;
    struct entity *entity = &scene->entities[slot];
    const struct entity before = *entity;
    struct extent parent_before = extent_of(scene, entity->parent);
    bool refreshed = scene_refresh(scene, slot);

    unsigned changes = changes_named(entity, what);
    if (entity->parent != before.parent) {
        changes |= CHANGE_DESCRIPTION;
        if (before.parent)
            publish_relinking(scene, slot, before.parent);
        publish_new_parent(scene, slot);
    }
    if (entity->animated_mesh != before.animated_mesh)
        changes |= CHANGE_ANIMATIONS;
    if (changes & CHANGE_DESCRIPTION && entity->mover)
        entity->mover->told_at = LLUDP_NEVER;
    if (may_be_seen_differently(scene, &before, entity))
        changes |= CHANGE_VISIBILITY;
    publish_extent(scene, parent_before);
    publish(scene, slot, changes);
    return refreshed ? LLUDP_OK : LLUDP_NO_MEMORY;
}

lludp_status changes_move(struct scene *scene, uint32_t local_id, const lludp_motion *motion,
                          lludp_time_ms now)
{
    uint32_t slot = scene_find(scene, local_id);
    if (!slot)
        return LLUDP_NOT_FOUND;
    struct entity *entity = &scene->entities[slot];
    struct extent parent_before = extent_of(scene, entity->parent);
    if (!scene_set_motion(scene, slot, motion))
        return LLUDP_NO_MEMORY;
    publish_extent(scene, parent_before);
    if (entity->own_view)
        view_note_own_position(entity->own_view);

    struct mover *mover = entity->mover;
    unsigned changes =
        scene->cull_by_distance && !entity->parent && !entity->avatar ? CHANGE_VISIBILITY : 0;
    if (mover->told_at > now || motion_has_drifted(&mover->told, motion, now - mover->told_at)) {
        mover->told = *motion;
        mover->told_at = now;
        changes |= CHANGE_MOTION;
    }
    if (changes)
        publish(scene, slot, changes);
    return LLUDP_OK;
}

static void spare_if_travelling(const struct entity *avatar, uint32_t slot)
{
    struct view *view = avatar->own_view;
    if (view && view->states && !view->root)
        view_forget_family(view, slot);
}

/* A viewer matches by full id what it takes to another region. A kill from this one, if it came
 * before the other's description, would take off its attachments or unseat it. */
static void spare_travellers(struct scene *scene, uint32_t slot)
{
    const struct entity *entities = scene->entities;
    uint32_t top = slot;
    for (; entities[top].parent; top = entities[top].parent)
        spare_if_travelling(&entities[top], slot);
    spare_if_travelling(&entities[top], slot);
    if (!entities[top].in_transit || !entities[top].sitters)
        return;
    for (uint32_t child = entities[top].first_child; child; child = entities[child].next_sibling)
        spare_if_travelling(&entities[child], slot);
}

lludp_status changes_remove(struct scene *scene, uint32_t local_id)
{
    uint32_t slot = scene_find(scene, local_id);
    if (!slot)
        return LLUDP_NOT_FOUND;
    struct entity *entity = &scene->entities[slot];
    spare_travellers(scene, slot);
    if (entity->parent && !entity->avatar)
        entity->in_transit |= scene->entities[entity->parent].in_transit;
    if (entity->own_view)
        view_adopt_avatar(entity->own_view, 0);
    while (entity->first_child) {
        uint32_t child = entity->first_child;
        scene_orphan(scene, child);
        publish_relinking(scene, child, slot);
        changes_reconsider(scene, child);
    }
    struct extent parent_before = extent_of(scene, entity->parent);
    scene_bury(scene, slot);
    publish_extent(scene, parent_before);

    for (uint32_t i = 0; i < scene->view_count; i++) {
        if (scene->views[i]->states)
            view_hold(scene->views[i], slot);
    }
    if (entity->holders > 1)
        publish(scene, slot, 0);
    scene_release(scene, slot);
    return LLUDP_OK;
}
