/* What all viewers of a region share: a record of each entity, its place in the hierarchy and in
 * the cells, and its encoded forms.
 *
 * A record's slot is its index here and in every view's states. A removed entity keeps its slot, as
 * a tombstone, until every view that knew of it has let go. */
#pragma once

#include "base/id_map.h"
#include "base/ring.h"
#include "stream/block.h"
#include "stream/cells.h"

#include <lludp/host.h>

enum {
    SCENE_ENTITIES_MAX = (1 << 24) - 2, /* a slot and a byte make one word */
    SCENE_LOG_CAPACITY = 4096,
    NO_CELL = UINT16_MAX,
};

/* Only avatars, and prims that have moved, have one. */
struct mover {
    uint8_t terse[TERSE_BLOCK_MAX];
    uint8_t terse_size; /* 0 until `actual` has been encoded */
    lludp_motion actual;
    lludp_motion told;
    lludp_time_ms told_at; /* LLUDP_NEVER if viewers' knowledge dates from a description */
};

struct entity {
    uint32_t local_id;
    uint32_t parent; /* slots, or 0 */
    bool avatar : 1;
    bool removed : 1;
    bool orphan : 1; /* it names a parent that is not in the scene */
    bool in_transit : 1;
    bool taken_off : 1;
    bool animated_mesh : 1;
    bool cacheable : 1;
    bool has_animations : 1; /* or once had: viewers remember them, and must be told of their end */
    bool has_looks : 1;
    uint8_t attachment_point;
    uint8_t prim_state;
    lludp_vec3 position;
    struct mover *mover;
    struct view *own_view; /* an avatar's */
    uint32_t flags, owner_flags;
    struct block *blocks[BLOCK_FORM_COUNT]; /* NULL until needed */
    lludp_uuid owner_id;

    uint32_t crc;
    uint32_t first_child;
    uint32_t next_sibling;     /* of a tombstone: the next with a like full id */
    uint32_t previous_sibling; /* of the first child: the last */
    float reach_m;             /* the radius about `position` that holds it and its children */
    uint32_t place;            /* in its cell */
    uint16_t cell;
    uint16_t sitters;
    uint32_t holders; /* of a tombstone */
    lludp_quat rotation;
    lludp_uuid id;
    void *handle;
};

struct scene {
    const lludp_host *host;
    uint64_t region_handle;
    uint16_t time_dilation;
    bool cull_by_distance;
    float reprioritise_distance_m;

    struct entity *entities; /* slot 0 is not used */
    uint32_t capacity, slots_used;
    uint32_t count, count_limit;
    struct ring free_slots;
    struct id_map by_local_id;
    struct id_map tombstones; /* by a hash of the full id */
    struct cells cells;

    struct view **views;
    uint32_t view_count;

    /* Changes that each view reads at its own pace: a slot, with CHANGE_... in the top byte. */
    uint32_t log[SCENE_LOG_CAPACITY];
    uint32_t log_count;
    uint32_t log_released; /* how much of it views should have read by now */
    uint64_t avatar_moves; /* counts every change to where avatars are */
};

enum {
    CHANGE_DESCRIPTION = 1 << 0,
    CHANGE_MOTION = 1 << 1,
    CHANGE_TEXTURES = 1 << 2,
    CHANGE_ANIMATIONS = 1 << 3,
    CHANGE_LOOKS = 1 << 4,
    CHANGE_VISIBILITY = 1 << 5, /* of the entity and its descendants, perhaps */
};

static inline uint32_t tagged_slot(uint32_t slot, unsigned tag)
{
    return slot | tag << 24;
}

static inline uint32_t slot_of(uint32_t tagged)
{
    return tagged & 0xFFFFFF;
}

static inline unsigned tag_of(uint32_t tagged)
{
    return tagged >> 24;
}

/* The caller fills in the settings at the top of the struct. */
bool scene_init(struct scene *scene, uint32_t region_size_m, uint32_t max_views);
void scene_free(struct scene *scene);

/* 0 if no entity in the scene has that id. */
uint32_t scene_find(const struct scene *scene, uint32_t local_id);

/* The capacity that the next scene_allocate() needs. */
uint32_t scene_next_capacity(const struct scene *scene);
lludp_status scene_allocate(struct scene *scene, uint32_t local_id, void *handle, uint32_t *slot);

/* Asks the host for the entity again, and forgets its encoded forms. False without memory. */
bool scene_refresh(struct scene *scene, uint32_t slot);
bool scene_set_motion(struct scene *scene, uint32_t slot, const lludp_motion *motion);

/* Its parent is about to go. */
void scene_orphan(struct scene *scene, uint32_t slot);

/* Makes an entity without children a tombstone with one holder, the caller. */
void scene_bury(struct scene *scene, uint32_t slot);
void scene_release(struct scene *scene, uint32_t slot);

/* The first tombstone that may have this full id, or 0; `next_sibling` leads to the others. */
uint32_t scene_tombstones_like(const struct scene *scene, lludp_uuid id);

void scene_describe(const struct scene *scene, uint32_t slot, lludp_entity *description);

/* NULL without memory. */
const struct block *scene_encode(struct scene *scene, uint32_t slot, enum block_form form);

static inline const struct block *scene_block(struct scene *scene, uint32_t slot,
                                              enum block_form form)
{
    const struct block *block = scene->entities[slot].blocks[form];
    return block ? block : scene_encode(scene, slot, form);
}

/* Frees every encoded form, for when nobody is watching. */
void scene_forget_blocks(struct scene *scene);

/* Of an entity that has a mover. */
lludp_bytes scene_terse(struct entity *entity);

/* The top of its hierarchy. */
uint32_t scene_root_of(const struct scene *scene, uint32_t slot);
lludp_vec3 scene_world_position(const struct scene *scene, uint32_t slot);

/* Walks `top` and its descendants, parents first. Returns 0 after the last. */
uint32_t scene_next_in_family(const struct scene *scene, uint32_t top, uint32_t slot);
