#include "stream/scene.h"

#include "base/arithmetic.h"
#include "stream/drift.h"

#include <stdlib.h>

bool scene_init(struct scene *scene, uint32_t region_size_m, uint32_t max_views)
{
    scene->time_dilation = UINT16_MAX;
    scene->slots_used = 1;
    scene->views = calloc(max_views, sizeof(struct view *));
    return scene->views && cells_init(&scene->cells, region_size_m);
}

/* The first `count` forms. */
static void forget_blocks(struct entity *entity, int count)
{
    for (int form = 0; form < count; form++) {
        if (entity->blocks[form]) {
            free(entity->blocks[form]);
            entity->blocks[form] = NULL;
        }
    }
}

void scene_forget_blocks(struct scene *scene)
{
    for (uint32_t slot = 1; slot < scene->slots_used; slot++)
        forget_blocks(&scene->entities[slot], BLOCK_FORM_COUNT);
}

static void forget_details(struct entity *entity)
{
    forget_blocks(entity, BLOCK_FORM_COUNT);
    free(entity->mover);
    entity->mover = NULL;
}

void scene_free(struct scene *scene)
{
    for (uint32_t slot = 1; slot < scene->slots_used; slot++)
        forget_details(&scene->entities[slot]);
    free(scene->entities);
    free(scene->views);
    ring_free(&scene->free_slots);
    id_map_free(&scene->by_local_id);
    id_map_free(&scene->tombstones);
    cells_free(&scene->cells);
}

uint32_t scene_find(const struct scene *scene, uint32_t local_id)
{
    uint32_t slot = id_map_get(&scene->by_local_id, local_id);
    return slot && !scene->entities[slot].removed ? slot : 0;
}

uint32_t scene_next_capacity(const struct scene *scene)
{
    if (scene->free_slots.count || scene->slots_used < scene->capacity)
        return scene->capacity;
    /* Every view has a state for each slot, so the steps are modest. */
    return scene->capacity + scene->capacity / 4 + 256;
}

lludp_status scene_allocate(struct scene *scene, uint32_t local_id, void *handle, uint32_t *slot)
{
    if (local_id == 0 || id_map_get(&scene->by_local_id, local_id))
        return LLUDP_INVALID;
    if (scene->count >= scene->count_limit || scene->by_local_id.count >= SCENE_ENTITIES_MAX)
        return LLUDP_FULL;
    uint32_t capacity = scene_next_capacity(scene);
    if (capacity != scene->capacity) {
        struct entity *entities = realloc(scene->entities, capacity * sizeof *entities);
        if (!entities)
            return LLUDP_NO_MEMORY;
        scene->entities = entities;
        scene->capacity = capacity;
    }
    *slot = scene->free_slots.count ? ring_at(&scene->free_slots, 0) : scene->slots_used;
    if (!id_map_set(&scene->by_local_id, local_id, *slot))
        return LLUDP_NO_MEMORY;
    if (scene->free_slots.count)
        ring_pop(&scene->free_slots);
    else
        scene->slots_used++;
    scene->entities[*slot] =
        (struct entity){.local_id = local_id, .handle = handle, .cell = NO_CELL};
    scene->count++;
    return LLUDP_OK;
}

uint32_t scene_root_of(const struct scene *scene, uint32_t slot)
{
    while (scene->entities[slot].parent)
        slot = scene->entities[slot].parent;
    return slot;
}

static lludp_vec3 cross(lludp_vec3 a, lludp_vec3 b)
{
    return (lludp_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static lludp_vec3 rotate(lludp_vec3 vector, lludp_quat by)
{
    lludp_vec3 axis = {by.x, by.y, by.z};
    return vec3_advance(vector, cross(axis, vec3_advance(cross(axis, vector), vector, by.w)), 2);
}

lludp_vec3 scene_world_position(const struct scene *scene, uint32_t slot)
{
    const struct entity *entity = &scene->entities[slot];
    lludp_vec3 position = entity->position;
    while (entity->parent) {
        entity = &scene->entities[entity->parent];
        position = vec3_advance(entity->position, rotate(position, entity->rotation), 1);
    }
    return position;
}

uint32_t scene_next_in_family(const struct scene *scene, uint32_t top, uint32_t slot)
{
    if (scene->entities[slot].first_child)
        return scene->entities[slot].first_child;
    while (slot != top && !scene->entities[slot].next_sibling)
        slot = scene->entities[slot].parent;
    return slot == top ? 0 : scene->entities[slot].next_sibling;
}

static void leave_parent(struct scene *scene, uint32_t slot)
{
    struct entity *entities = scene->entities;
    struct entity *child = &entities[slot];
    if (!child->parent)
        return;
    struct entity *parent = &entities[child->parent];
    uint32_t follower = child->next_sibling ? child->next_sibling : parent->first_child;
    entities[follower].previous_sibling = child->previous_sibling;
    if (parent->first_child == slot)
        parent->first_child = child->next_sibling;
    else
        entities[child->previous_sibling].next_sibling = child->next_sibling;
    if (child->avatar)
        parent->sitters--;
    child->parent = child->next_sibling = child->previous_sibling = 0;
}

/* Children keep the order in which they came: viewers number a linkset's prims by it. */
static void join_parent(struct scene *scene, uint32_t slot, uint32_t parent_slot)
{
    struct entity *entities = scene->entities;
    struct entity *parent = &entities[parent_slot];
    if (parent->first_child) {
        uint32_t last = entities[parent->first_child].previous_sibling;
        entities[last].next_sibling = slot;
        entities[slot].previous_sibling = last;
    } else {
        parent->first_child = slot;
    }
    entities[parent->first_child].previous_sibling = slot;
    entities[slot].parent = parent_slot;
    if (entities[slot].avatar)
        parent->sitters++;
}

static void set_parent(struct scene *scene, uint32_t slot, uint32_t parent_id)
{
    uint32_t parent = scene_find(scene, parent_id);
    for (uint32_t above = parent; above; above = scene->entities[above].parent) {
        if (above == slot)
            parent = 0;
    }
    scene->entities[slot].orphan = parent_id && !parent;
    if (parent == scene->entities[slot].parent)
        return;
    leave_parent(scene, slot);
    if (parent)
        join_parent(scene, slot, parent);
}

static void leave_cell(struct scene *scene, struct entity *entity)
{
    if (entity->cell == NO_CELL)
        return;
    uint32_t moved = cell_remove(&scene->cells.cells[entity->cell], entity->place);
    scene->entities[moved].place = entity->place;
    entity->cell = NO_CELL;
}

static bool file_in_cell(struct scene *scene, uint32_t slot)
{
    struct entity *entity = &scene->entities[slot];
    uint16_t index = NO_CELL;
    if (entity->avatar)
        index = scene->cells.count;
    else if (!entity->parent)
        index = cells_index_for(&scene->cells, entity->position, entity->reach_m);
    if (index != entity->cell)
        leave_cell(scene, entity);
    if (index == NO_CELL)
        return true;
    struct cell *cell = &scene->cells.cells[index];
    if (index != entity->cell) {
        if (!cell_add(cell, slot))
            return false;
        entity->cell = index;
        entity->place = cell->count - 1;
    }
    cell_cover(cell, entity->position, entity->reach_m);
    return true;
}

static bool place(struct scene *scene, uint32_t slot, const lludp_motion *motion)
{
    struct entity *entity = &scene->entities[slot];
    entity->position = motion->position;
    entity->rotation = motion->rotation;
    scene->avatar_moves += entity->avatar || entity->sitters;
    if (entity->mover) {
        entity->mover->actual = *motion;
        entity->mover->terse_size = 0;
    }
    if (!file_in_cell(scene, slot))
        return false;
    if (!entity->parent || entity->avatar)
        return true;
    struct entity *parent = &scene->entities[entity->parent];
    float reach_m = vec3_length(entity->position) + entity->reach_m;
    parent->reach_m = clamp(reach_m, parent->reach_m, INFINITY);
    return file_in_cell(scene, entity->parent);
}

static bool ensure_mover(struct entity *entity)
{
    if (!entity->mover) {
        entity->mover = malloc(sizeof *entity->mover);
        if (entity->mover)
            entity->mover->told_at = LLUDP_NEVER;
    }
    return entity->mover;
}

bool scene_set_motion(struct scene *scene, uint32_t slot, const lludp_motion *motion)
{
    struct entity *entity = &scene->entities[slot];
    forget_blocks(entity, BLOCK_ANIMATIONS);
    entity->cacheable = !entity->avatar; /* the host has the last word, on encoding */
    return ensure_mover(entity) && place(scene, slot, motion);
}

void scene_describe(const struct scene *scene, uint32_t slot, lludp_entity *description)
{
    *description = (lludp_entity){0};
    scene->host->describe(scene->entities[slot].handle, description, scene->host->context);
}

/* The compressed form has no velocity, and viewers do not keep what is worn or temporary. */
static bool is_cacheable(const lludp_entity *description)
{
    return description->cacheable && description->pcode != LLUDP_PCODE_AVATAR &&
           !description->attachment_point && !(description->flags & LLUDP_OBJECT_TEMPORARY) &&
           motion_is_at_rest(&description->motion);
}

bool scene_refresh(struct scene *scene, uint32_t slot)
{
    lludp_entity description;
    scene_describe(scene, slot, &description);
    struct entity *entity = &scene->entities[slot];
    forget_blocks(entity, BLOCK_FORM_COUNT);
    if (lludp_uuid_is_null(entity->id)) {
        entity->id = description.id;
        entity->avatar = description.pcode == LLUDP_PCODE_AVATAR;
    }
    entity->in_transit = description.in_transit;
    entity->taken_off = description.taken_off;
    entity->animated_mesh = description.animated_mesh;
    entity->cacheable = is_cacheable(&description);
    entity->has_animations |= description.animation_count > 0;
    entity->has_looks |= description.material_override_count || description.visual_params.size;
    entity->attachment_point = description.attachment_point;
    entity->prim_state = block_prim_state(&description);
    entity->owner_id = description.owner_id;
    entity->flags = description.flags;
    entity->owner_flags = description.owner_flags;
    float radius_m = vec3_length(description.scale) / 2;
    entity->reach_m = clamp(radius_m, entity->first_child ? entity->reach_m : 0, INFINITY);
    set_parent(scene, slot, description.parent_id);
    return (!entity->avatar || ensure_mover(entity)) && place(scene, slot, &description.motion);
}

const struct block *scene_encode(struct scene *scene, uint32_t slot, enum block_form form)
{
    static struct block *(*const encoders[BLOCK_FORM_COUNT])(uint32_t, const lludp_entity *) = {
        [BLOCK_FULL] = block_full,         [BLOCK_COMPRESSED] = block_compressed,
        [BLOCK_TEXTURED] = block_textured, [BLOCK_ANIMATIONS] = block_animations,
        [BLOCK_LOOKS] = block_looks,
    };
    lludp_entity description;
    scene_describe(scene, slot, &description);
    struct entity *entity = &scene->entities[slot];
    struct block *block = entity->blocks[form] = encoders[form](entity->local_id, &description);
    if (block && form == BLOCK_COMPRESSED) {
        entity->crc = description.crc;
        entity->cacheable = block->size && is_cacheable(&description);
    }
    return block;
}

lludp_bytes scene_terse(struct entity *entity)
{
    struct mover *mover = entity->mover;
    if (!mover->terse_size) {
        mover->terse_size = (uint8_t)block_write_terse(
            entity->local_id, entity->avatar, entity->prim_state, &mover->actual, mover->terse);
    }
    return (lludp_bytes){mover->terse, mover->terse_size};
}

uint32_t scene_tombstones_like(const struct scene *scene, lludp_uuid id)
{
    return scene->tombstones.count ? id_map_get(&scene->tombstones, id_map_key_of(id)) : 0;
}

void scene_orphan(struct scene *scene, uint32_t slot)
{
    scene->entities[slot].orphan = true;
    leave_parent(scene, slot);
}

void scene_bury(struct scene *scene, uint32_t slot)
{
    struct entity *entity = &scene->entities[slot];
    leave_parent(scene, slot);
    leave_cell(scene, entity);
    forget_details(entity);
    scene->avatar_moves += entity->avatar;
    scene->count--;
    entity->removed = true;
    entity->holders = 1;
    entity->next_sibling = scene_tombstones_like(scene, entity->id);
    /* Without memory, a successor with this full id merely does not wait for the kill. */
    (void)id_map_set(&scene->tombstones, id_map_key_of(entity->id), slot);
}

static void unlist_tombstone(struct scene *scene, uint32_t slot)
{
    struct entity *entities = scene->entities;
    uint64_t key = id_map_key_of(entities[slot].id);
    uint32_t next = entities[slot].next_sibling;
    uint32_t other = id_map_get(&scene->tombstones, key);
    if (other == slot && next)
        (void)id_map_set(&scene->tombstones, key, next);
    else if (other == slot)
        id_map_remove(&scene->tombstones, key);
    for (; other && other != slot; other = entities[other].next_sibling) {
        if (entities[other].next_sibling == slot)
            entities[other].next_sibling = next;
    }
}

void scene_release(struct scene *scene, uint32_t slot)
{
    struct entity *entity = &scene->entities[slot];
    if (--entity->holders)
        return;
    unlist_tombstone(scene, slot);
    id_map_remove(&scene->by_local_id, entity->local_id);
    /* Without memory the slot merely stays unused. */
    (void)ring_push(&scene->free_slots, slot);
}
