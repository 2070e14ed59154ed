/* The object and cache rules that picture.h lists. */
#include "lib/sim/picture.h"

/* A sequence number this far below the last one is taken to have wrapped. */
enum { ORDER_WINDOW = 65536 };

struct known *picture_at(struct picture *picture, uint32_t local_id)
{
    assert_true(local_id < LOCAL_ID_LIMIT);
    if (local_id > picture->highest_id)
        picture->highest_id = local_id;
    if (!picture->known[local_id])
        picture->known[local_id] = arena_take(picture->arena, sizeof(struct known));
    return picture->known[local_id];
}

struct known *picture_find(struct picture *picture, lludp_uuid id)
{
    for (uint32_t local_id = picture->highest_id; local_id > 0; local_id--) {
        struct known *known = picture->known[local_id];
        if (known && known->built && lludp_uuid_equal(known->object.id, id))
            return known;
    }
    return NULL;
}

bool picture_shows(struct picture *picture, uint32_t local_id)
{
    const struct known *known = picture_at(picture, local_id);
    return known->built && !known->orphan &&
           (!known->object.parent_id || picture_shows(picture, known->object.parent_id));
}

/* Steps through whatever could be a child of `parent`. Start with `*cursor` at 0. */
static struct known *next_candidate(struct picture *picture, const struct known *parent,
                                    uint32_t *cursor)
{
    while (parent->named_as_parent && *cursor < picture->highest_id) {
        if (picture->known[++*cursor])
            return picture->known[*cursor];
    }
    return NULL;
}

static bool is_awake(const struct known *known)
{
    return known->entry_state > ENTRY_DORMANT;
}

static bool has_awake_parent(struct picture *picture, const struct known *known)
{
    return is_awake(picture_at(picture, known->entry_parent));
}

static void move_child_entries(struct picture *picture, uint32_t parent_id, enum entry_state from,
                               enum entry_state to)
{
    struct known *parent = picture_at(picture, parent_id);
    uint32_t cursor = 0;
    for (struct known *child; (child = next_candidate(picture, parent, &cursor));) {
        if (child->entry_state == from && child->entry_parent == parent_id)
            child->entry_state = to;
    }
}

static void adopt_orphans(struct picture *picture, struct known *parent)
{
    uint32_t parent_id = parent->object.local_id;
    move_child_entries(picture, parent_id, ENTRY_ORPHAN, ENTRY_READY);
    uint32_t cursor = 0;
    for (struct known *child; (child = next_candidate(picture, parent, &cursor));) {
        if (child->built && child->awaited_parent == parent_id) {
            child->object.parent_id = parent_id;
            child->awaited_parent = 0;
            child->orphan = false;
        }
    }
}

static void join_parent(struct picture *picture, struct known *known, uint32_t parent_id)
{
    struct known *parent = picture_at(picture, parent_id);
    parent->named_as_parent = true;
    if (!parent_id || parent->built) {
        if (parent_id && parent->object.parent_id == known->object.local_id)
            parent->object.parent_id = 0;
        known->object.parent_id = parent_id;
        known->orphan = false;
    } else if (known->object.pcode != LLUDP_PCODE_AVATAR || !known->object.parent_id) {
        known->object.parent_id = 0;
        known->awaited_parent = parent_id;
        known->orphan = true;
    }
}

static bool is_overtaken(struct known *known, uint32_t sequence)
{
    if (sequence < known->latest_sequence && known->latest_sequence - sequence < ORDER_WINDOW)
        return true;
    known->latest_sequence = sequence;
    return false;
}

static void apply(struct picture *picture, struct known *known, const struct description *said,
                  bool overtaken)
{
    struct description before = known->built ? known->object : (struct description){0};
    known->object = *said;
    known->object.parent_id = before.parent_id;
    if (said->packed.size)
        known->object.motion.velocity = before.motion.velocity;
    if (!said->has_spin)
        known->object.motion.angular_velocity = before.motion.angular_velocity;
    if (overtaken) {
        known->object.motion.position = before.motion.position;
        known->object.motion.rotation = before.motion.rotation;
        known->object.scale = before.scale;
    }
    if (known->cached_overrides.size)
        known->overrides = known->cached_overrides;
    known->built = true;
    join_parent(picture, known, said->parent_id);
    adopt_orphans(picture, known);
}

static void put_to_sleep(struct picture *picture, struct known *known, bool build)
{
    if (!is_awake(known))
        return;
    if (build && known->entry_state > ENTRY_STRANDED && known->entry_state != ENTRY_SHOWN)
        apply(picture, known, &known->entry, false);
    if (known->entry_parent) {
        if (has_awake_parent(picture, known))
            known->entry_parent = 0;
    } else {
        uint32_t cursor = 0;
        for (struct known *child; (child = next_candidate(picture, known, &cursor));) {
            if (child->entry_state == ENTRY_WITH_PARENT &&
                child->entry_parent == known->entry.local_id)
                put_to_sleep(picture, child, build);
        }
    }
    known->cached_overrides.size = 0;
    known->entry_state = ENTRY_DORMANT;
}

static void place_entry(struct picture *picture, struct known *known)
{
    uint32_t parent_id = known->entry.parent_id;
    bool same_parent = parent_id == known->entry_parent;
    struct known *parent = picture_at(picture, parent_id);
    parent->named_as_parent = true;
    known->entry_parent = parent_id;
    if (known->entry_state == ENTRY_SHOWN) {
        apply(picture, known, &known->entry, false);
    } else if (!parent_id) {
        known->entry_state = ENTRY_READY;
        move_child_entries(picture, known->entry.local_id, ENTRY_ORPHAN, ENTRY_WITH_PARENT);
    } else if (is_awake(parent)) {
        known->entry_state = parent->entry_state == ENTRY_SHOWN ? ENTRY_READY : ENTRY_WITH_PARENT;
    } else if (!same_parent) {
        known->entry_state = parent->built_by_update ? ENTRY_READY : ENTRY_ORPHAN;
    }
}

static void take_down(struct picture *picture, struct known *known)
{
    uint32_t cursor = 0;
    known->built = known->built_by_update = known->orphan = false;
    for (struct known *child; (child = next_candidate(picture, known, &cursor));) {
        if (!child->built || child->object.parent_id != known->object.local_id)
            continue;
        if (child->object.pcode == LLUDP_PCODE_AVATAR)
            child->object.parent_id = 0;
        else
            take_down(picture, child);
    }
    if (known->object.pcode == LLUDP_PCODE_AVATAR)
        known->appearance.size = known->animations.size = 0;
    known->overrides.size = 0;
    known->latest_sequence = known->awaited_parent = 0;
    if (known->entry_state != ENTRY_SHOWN)
        return;
    if (!known->entry_parent)
        known->entry_state = ENTRY_READY;
    else
        known->entry_state = has_awake_parent(picture, known) ? ENTRY_WITH_PARENT : ENTRY_ORPHAN;
}

/* Objects are matched by their full id, so one that returns under a new local id moves to it. */
static void renumber(struct picture *picture, struct known *old, uint32_t local_id)
{
    struct known *known = picture_at(picture, local_id);
    uint32_t cursor = 0;
    for (struct known *child; (child = next_candidate(picture, old, &cursor));) {
        if (child->built && child->object.parent_id == old->object.local_id)
            child->object.parent_id = local_id;
    }
    *known = *old;
    known->named_as_parent = true;
    *old = (struct known){0};
}

void picture_take_full(struct picture *picture, const struct description *full, uint32_t sequence)
{
    struct known *known = picture_at(picture, full->local_id);
    if (full->pcode == LLUDP_PCODE_AVATAR && !known->built) {
        struct known *old = picture_find(picture, full->id);
        if (old)
            renumber(picture, old, full->local_id);
    }
    put_to_sleep(picture, known, true);
    known->built_by_update |= !known->built;
    apply(picture, known, full, is_overtaken(known, sequence));
}

void picture_take_compressed(struct picture *picture, const struct description *prim,
                             uint32_t sequence)
{
    struct known *known = picture_at(picture, prim->local_id);
    if (prim->flags & LLUDP_OBJECT_TEMPORARY) {
        known->built_by_update |= !known->built;
        apply(picture, known, prim, is_overtaken(known, sequence));
        return;
    }
    bool repeated = known->entry_state != ENTRY_NONE && known->entry.crc == prim->crc;
    if (!is_awake(known))
        known->entry_state = ENTRY_STRANDED;
    if (repeated) {
        known->entry.flags = prim->flags;
        return;
    }
    known->entry = *prim;
    place_entry(picture, known);
}

void picture_take_terse(struct picture *picture, const struct terse *terse, uint32_t sequence)
{
    struct known *known = picture_at(picture, terse->local_id);
    put_to_sleep(picture, known, true);
    if (!known->built)
        return;
    assert_int_equal(terse->avatar, known->object.pcode == LLUDP_PCODE_AVATAR);
    lludp_motion before = known->object.motion;
    known->object.state = terse->state;
    known->object.motion = terse->motion;
    if (is_overtaken(known, sequence)) {
        known->object.motion.position = before.position;
        known->object.motion.rotation = before.rotation;
    }
    if (terse->texture_entry.size)
        known->object.texture_entry = terse->texture_entry;
    adopt_orphans(picture, known);
}

enum probe_result picture_take_probe(struct picture *picture, struct probe probe)
{
    struct known *known = picture_at(picture, probe.local_id);
    if (known->entry_state == ENTRY_NONE)
        return PROBE_ABSENT;
    if (known->entry.crc != probe.crc)
        return PROBE_OTHER_CRC;
    known->entry.flags = probe.flags;
    if (known->entry_state == ENTRY_SHOWN) {
        known->object.flags = probe.flags;
    } else if (!is_awake(known)) {
        known->entry_state = ENTRY_STRANDED;
        place_entry(picture, known);
    }
    return PROBE_HIT;
}

void picture_take_kill(struct picture *picture, uint32_t local_id)
{
    struct known *known = picture_at(picture, local_id);
    if (!known->built || lludp_uuid_equal(known->object.id, picture->agent_id))
        return;
    take_down(picture, known);
    put_to_sleep(picture, known, false);
}

void picture_take_overrides(struct picture *picture, uint32_t local_id, lludp_bytes overrides)
{
    struct known *known = picture_at(picture, local_id);
    known->cached_overrides = overrides;
    if (known->built)
        known->overrides = overrides;
}

static void show(struct picture *picture, struct known *known)
{
    known->entry_state = ENTRY_SHOWN;
    apply(picture, known, &known->entry, false);
    move_child_entries(picture, known->entry.local_id, ENTRY_WITH_PARENT, ENTRY_READY);
}

static bool is_wholly_cached(struct picture *picture, const struct known *root)
{
    uint32_t cursor = 0;
    for (struct known *child; (child = next_candidate(picture, root, &cursor));) {
        if (child->built && child->object.parent_id == root->object.local_id &&
            child->entry_state != ENTRY_SHOWN)
            return false;
    }
    return true;
}

void picture_draw(struct picture *picture, struct dice *dice, double attention)
{
    for (uint32_t id = 1; id <= picture->highest_id; id++) {
        struct known *known = picture->known[id];
        if (!known || known->entry_parent || known->entry_state < ENTRY_READY)
            continue;
        bool seen = attention >= 1 || dice_chance(dice, attention);
        if (seen && known->entry_state == ENTRY_READY)
            show(picture, known);
        else if (!seen && known->entry_state == ENTRY_SHOWN && is_wholly_cached(picture, known))
            take_down(picture, known);
    }
    for (uint32_t id = 1; id <= picture->highest_id; id++) {
        struct known *known = picture->known[id];
        if (known && known->entry_parent && known->entry_state == ENTRY_READY)
            show(picture, known);
    }
}

void picture_load_cache(struct picture *picture, const struct picture *earlier)
{
    for (uint32_t id = 1; id <= earlier->highest_id; id++) {
        const struct known *saved = earlier->known[id];
        if (saved && saved->entry_state != ENTRY_NONE)
            *picture_at(picture, id) = (struct known){.entry_state = ENTRY_DORMANT,
                                                      .entry = saved->entry,
                                                      .cached_overrides = saved->cached_overrides};
    }
}

void picture_drop_cache(struct picture *picture)
{
    for (uint32_t id = 1; id <= picture->highest_id; id++) {
        if (picture->known[id]) {
            picture->known[id]->entry_state = ENTRY_NONE;
            picture->known[id]->cached_overrides.size = 0;
        }
    }
}

bool picture_has_cache(const struct picture *picture)
{
    for (uint32_t id = 1; id <= picture->highest_id; id++) {
        if (picture->known[id] && picture->known[id]->entry_state != ENTRY_NONE)
            return true;
    }
    return false;
}
