/* What a viewer must be sent next about an entity, and what each outcome tells about its picture.
 *
 * A viewer handles datagrams in whatever order they come, so order is kept by waiting:
 *
 * - One description, probe, texture change or kill is in flight at a time, and everything else
 *   about the entity waits for its outcome.
 * - Terse updates may overlap, but a late one leaves its velocity behind, so one more follows.
 * - A kill takes the entity's children with it. They count as unsure from then on, and are not
 *   described again until it has been settled. So does a prim that has changed parents, since the
 *   kill of the former one may reach it first.
 * - A full description waits until its parent is built. An orphan would join that parent later,
 *   even after it has been unlinked.
 *
 * Its cache is modelled as well:
 *
 * - It ignores kills for what it has cached but not built. An ObjectUpdate builds the entity first;
 *   before a kill, a placeholder will do.
 * - A placeholder with the entity's full id would take it back from the region that it has crossed
 *   to. So what is removed in transit is killed, given one with another id, and killed again.
 * - It may never build a cached child whose root it has in another form, nor one that returns
 *   after a kill. Those are described in full.
 * - It builds a cached child, as an orphan if its root is cached or killed, before it applies an
 *   update. One that the update unlinks is a stray: it joins that root again when the root is
 *   built, and is then described anew.
 * - It discards a compressed update whose CRC it has cached, even for a killed entity. So whatever
 *   it may have cached is offered by probe, and sent only when it reports a miss. */
#include "stream/view.h"

#include "base/arithmetic.h"

#include <lludp/client.h>

enum visibility {
    SHOWN,
    HIDDEN, /* to be killed, if the viewer has it */
    HELD,   /* to be left as the viewer has it */
};

static enum visibility attachment_visibility(const struct view *view, const struct entity *root)
{
    const struct entity *wearer = root->parent ? &view->scene->entities[root->parent] : NULL;
    if (!wearer || !wearer->avatar || root->taken_off)
        return HIDDEN;
    bool hud = root->attachment_point >= LLUDP_FIRST_HUD_POINT &&
               root->attachment_point <= LLUDP_LAST_HUD_POINT;
    if (hud && wearer->own_view != view)
        return HIDDEN;
    if (root->animated_mesh && !(view->features & LLUDP_VIEWER_OBJECT_ANIMATION))
        return HIDDEN;
    /* Viewers carry a child agent's attachments over to the region that it has moved to. */
    return wearer->own_view && !wearer->own_view->root ? HELD : SHOWN;
}

static bool is_in_range(const struct view *view, const struct entity *root)
{
    const lludp_viewpoint *from = &view->culled_from;
    float range_m = view_range_m(view, from) + root->reach_m;
    return vec3_distance(root->position, from->avatar) <= range_m ||
           vec3_distance(root->position, from->camera) <= range_m;
}

static enum visibility visibility_of(const struct view *view, const struct entity *entity)
{
    const struct entity *entities = view->scene->entities;
    if (entity->removed)
        return HIDDEN;
    bool with_avatar = false; /* an avatar is never hidden for the sake of its seat */
    for (;; entity = &entities[entity->parent]) {
        with_avatar |= entity->avatar;
        enum visibility visibility = SHOWN;
        if (entity->in_transit)
            visibility = HELD;
        else if (entity->orphan)
            visibility = HIDDEN;
        else if (entity->attachment_point &&
                 !(entity->parent && entities[entity->parent].attachment_point))
            visibility = attachment_visibility(view, entity);
        if (visibility != SHOWN)
            return with_avatar ? HELD : visibility;
        if (!entity->parent)
            break;
    }
    bool cullable = view->scene->cull_by_distance && !with_avatar && !entity->sitters;
    return cullable && !is_in_range(view, entity) ? HIDDEN : SHOWN;
}

static bool is_unsent(unsigned state)
{
    return (state & KNOWN) <= KNOWN_KILLED;
}

static bool is_built(unsigned state)
{
    return (state & KNOWN) >= KNOWN_COMPLETED;
}

static bool is_building(unsigned state)
{
    return (state & KNOWN) == KNOWN_BUILDING || (state & KNOWN) == KNOWN_BUILDING_CACHED;
}

static bool is_only_cached(unsigned state)
{
    return (state & KNOWN) == KNOWN_CACHED || (state & KNOWN) == KNOWN_BUILDING_CACHED;
}

/* The viewer may take such an entity down when it is out of sight, and then misses a kill. */
static bool has_entry(unsigned state)
{
    return is_only_cached(state) || (state & KNOWN) == KNOWN_COMPLETED;
}

/* The kill of an earlier entity with the same full id goes first, as after a new login: a late
 * description of that one would take the id back. */
static bool has_living_predecessor(const struct view *view, const struct entity *entity)
{
    for (uint32_t earlier = scene_tombstones_like(view->scene, entity->id); earlier;
         earlier = view->scene->entities[earlier].next_sibling) {
        if (!is_unsent(view->states[earlier]))
            return true;
    }
    return false;
}

/* Parents go first. */
static enum step in_its_turn(const struct view *view, const struct entity *entity, enum step step)
{
    if (has_living_predecessor(view, entity))
        return STEP_BLOCKED;
    if (!entity->parent || step != STEP_FULL)
        return step;
    if (is_building(view->states[entity->parent]))
        return STEP_BEHIND_PARENT;
    for (uint32_t above = entity->parent; above; above = view->scene->entities[above].parent) {
        if (!is_built(view->states[above]))
            return STEP_BLOCKED;
    }
    return step;
}

/* Such a root is not offered through the cache, since nothing would tell when it is built. */
static bool has_strays(const struct view *view, const struct entity *root)
{
    for (uint32_t i = 0; i < view->strays.count; i += 2) {
        if (&view->scene->entities[ring_at(&view->strays, i)] == root)
            return true;
    }
    return false;
}

static bool may_go_by_cache(const struct view *view, const struct entity *entity, unsigned state)
{
    if (!entity->cacheable || entity->sitters || has_strays(view, entity))
        return false;
    return !entity->parent || ((view->states[entity->parent] & KNOWN) == KNOWN_CACHED &&
                               (state & KNOWN) != KNOWN_KILLED);
}

static enum step description_step(const struct view *view, const struct entity *entity,
                                  unsigned state)
{
    unsigned owed = state & OWED;
    switch (state & KNOWN) {
    case KNOWN_ABSENT:
        owed = view->cache_empty ? OWED_COMPRESSED : OWED_PROBE;
        break;
    case KNOWN_KILLED:
        owed = OWED_PROBE;
        break;
    case KNOWN_CACHED:
    case KNOWN_COMPLETED:
        if (state & (OWED_MOTION | OWED_TEXTURES))
            return STEP_FULL;
        break;
    case KNOWN_UNSURE:
        return STEP_FULL;
    default:
        break;
    }
    if (!owed)
        return STEP_NOTHING;
    if (owed == OWED_COMPRESSED && is_built(state))
        return STEP_COMPRESSED; /* to complete a full description */
    if (owed == OWED_FULL || !may_go_by_cache(view, entity, state))
        return STEP_FULL;
    return owed == OWED_PROBE ? STEP_PROBE : STEP_COMPRESSED;
}

static bool needs_placeholder(const struct entity *entity, unsigned state)
{
    return entity->in_transit ? (state & KNOWN) == KNOWN_BUILDING_CACHED : has_entry(state);
}

enum step view_next_step(const struct view *view, uint32_t slot)
{
    unsigned state = view->states[slot];
    if (state & BUSY)
        return STEP_NOTHING;
    const struct entity *entity = &view->scene->entities[slot];
    enum visibility visibility = visibility_of(view, entity);
    if (visibility == HELD || (visibility == HIDDEN && is_unsent(state)))
        return STEP_NOTHING;
    if (visibility == HIDDEN)
        return needs_placeholder(entity, state) ? STEP_PLACEHOLDER : STEP_KILL;

    enum step description = description_step(view, entity, state);
    if (description != STEP_NOTHING)
        return in_its_turn(view, entity, description);
    if (state & OWED_TEXTURES)
        return STEP_TEXTURES;
    if (state & OWED_MOTION && (state & MOTIONS) != MOTIONS)
        return entity->mover ? STEP_MOTION : in_its_turn(view, entity, STEP_FULL);
    if (state & COMPANION_BUSY)
        return STEP_NOTHING;
    return state & OWED_LOOKS        ? STEP_LOOKS
           : state & OWED_ANIMATIONS ? STEP_ANIMATIONS
                                     : STEP_NOTHING;
}

/* Those of the changes to animations and looks that this viewer can take. */
static unsigned companions_owed(const struct view *view, const struct entity *entity,
                                unsigned changes)
{
    unsigned owed = 0;
    if (changes & CHANGE_ANIMATIONS && entity->has_animations &&
        (entity->avatar || view->features & LLUDP_VIEWER_OBJECT_ANIMATION))
        owed |= OWED_ANIMATIONS;
    if (changes & CHANGE_LOOKS && entity->has_looks &&
        (entity->avatar || view->features & LLUDP_VIEWER_PBR))
        owed |= OWED_LOOKS;
    return owed;
}

void view_owe(struct view *view, uint32_t slot, unsigned changes)
{
    if (is_unsent(view->states[slot]))
        return;
    unsigned owed = companions_owed(view, &view->scene->entities[slot], changes);
    owed |= changes & CHANGE_DESCRIPTION ? OWED_FULL : 0;
    owed |= changes & CHANGE_MOTION ? OWED_MOTION : 0;
    owed |= changes & CHANGE_TEXTURES ? OWED_TEXTURES : 0;
    view->states[slot] |= (uint16_t)owed;
}

static unsigned with_known(unsigned state, unsigned known)
{
    return (state & ~(unsigned)KNOWN) | known;
}

static unsigned with_owed(unsigned state, unsigned owed)
{
    return (state & ~(unsigned)OWED) | owed;
}

static unsigned with_companions(const struct view *view, uint32_t slot, unsigned state)
{
    return state | companions_owed(view, &view->scene->entities[slot], ~0U);
}

/* The viewer may or may not have it any more. */
static unsigned doubted(const struct view *view, uint32_t slot)
{
    unsigned state = with_companions(view, slot, view->states[slot]) | OWED_FULL;
    return with_known(state, has_entry(state) ? KNOWN_CACHED : KNOWN_UNSURE);
}

/* Avatars survive the kill of their seat, unseated, and need a description all the same. */
static void doubt_descendants(struct view *view, uint32_t top)
{
    for (uint32_t slot = top; (slot = scene_next_in_family(view->scene, top, slot));) {
        if (!is_unsent(view->states[slot])) {
            view->states[slot] = (uint16_t)doubted(view, slot);
            view_enqueue(view, slot);
        }
    }
}

static void doubt_family(struct view *view, uint32_t top)
{
    if (is_unsent(view->states[top]))
        return;
    view->states[top] = (uint16_t)doubted(view, top);
    view_enqueue(view, top);
    doubt_descendants(view, top);
}

void view_owe_building(struct view *view, uint32_t slot)
{
    if ((view->states[slot] & KNOWN) == KNOWN_CACHED)
        view->states[slot] |= OWED_FULL;
    view_enqueue(view, slot);
}

void view_note_relinked(struct view *view, uint32_t slot, uint32_t former_parent)
{
    if (is_only_cached(view->states[slot]) && view->strays.count < 2 * view->scene->capacity) {
        view_owe_building(view, former_parent);
        view->circuit->out_of_memory |=
            !ring_push(&view->strays, former_parent) || !ring_push(&view->strays, slot);
    }
    doubt_family(view, slot);
}

/* The viewer has built that entity, and has joined any former children to it. A stray stays listed
 * until it and its former root are both built, since the root may be killed before it arrives. */
static void recall_strays(struct view *view, uint32_t built)
{
    for (uint32_t pairs = view->strays.count / 2; pairs; pairs--) {
        uint32_t former_parent = ring_pop(&view->strays);
        uint32_t stray = ring_pop(&view->strays);
        unsigned state = view->states[former_parent];
        bool settled = view->scene->entities[former_parent].removed
                           ? is_unsent(state)
                           : is_built(state) && !is_only_cached(view->states[stray]);
        if (former_parent == built)
            doubt_family(view, stray);
        if (!settled) {
            (void)ring_push(&view->strays, former_parent);
            (void)ring_push(&view->strays, stray);
        }
    }
    ring_trim(&view->strays);
}

/* A cached child that is still on its way may arrive too late to be built with its root. */
static void overtake_cached_children(struct view *view, uint32_t root)
{
    const struct entity *entities = view->scene->entities;
    for (uint32_t slot = entities[root].first_child; slot; slot = entities[slot].next_sibling) {
        if ((view->states[slot] & (KNOWN | BUSY)) == (KNOWN_CACHED | BUSY))
            view->states[slot] |= OWED_FULL;
    }
}

/* Anything that carries the entity's motion has left. */
static unsigned with_motion_sent(unsigned state)
{
    return (state & ~(unsigned)OWED_MOTION) | (state & MOTIONS ? OVERLAPPED : 0);
}

static unsigned with_description_sent(const struct view *view, uint32_t slot, unsigned state)
{
    if (!is_built(state))
        state = with_companions(view, slot, state);
    return (with_motion_sent(state) & ~(unsigned)(OWED | OWED_TEXTURES)) | BUSY;
}

void view_note_sent(struct view *view, uint32_t slot, enum step step)
{
    unsigned state = view->states[slot];
    switch (step) {
    case STEP_MOTION:
        state = with_motion_sent(state) + ONE_MOTION;
        break;
    case STEP_PROBE:
    case STEP_COMPRESSED:
        state = with_known(with_description_sent(view, slot, state),
                           is_built(state) ? KNOWN_COMPLETED : KNOWN_CACHED);
        break;
    case STEP_FULL:
        if (is_only_cached(state))
            overtake_cached_children(view, slot);
        state = with_description_sent(view, slot, state);
        if ((state & KNOWN) != KNOWN_LIVE)
            state = with_known(state, has_entry(state) ? KNOWN_BUILDING_CACHED : KNOWN_BUILDING);
        break;
    case STEP_PLACEHOLDER:
        state = doubted(view, slot) | BUSY;
        overtake_cached_children(view, slot);
        break;
    case STEP_KILL:
        state = doubted(view, slot) | BUSY;
        doubt_descendants(view, slot);
        break;
    case STEP_TEXTURES:
        state = (with_motion_sent(state) & ~(unsigned)OWED_TEXTURES) | BUSY;
        break;
    default:
        state &= ~(unsigned)(step == STEP_LOOKS ? OWED_LOOKS : OWED_ANIMATIONS);
        state |= COMPANION_BUSY;
        break;
    }
    bool is_new = is_unsent(view->states[slot]);
    view->states[slot] = (uint16_t)state;
    /* A change may bring a root before the tour does, and move it to a cell that the tour has left.
     */
    if (is_new)
        view_enqueue_family(view, slot);
}

static unsigned after_motion(unsigned state, bool delivered)
{
    state -= ONE_MOTION;
    bool repeat = !delivered;
    if (state & OVERLAPPED && !(state & MOTIONS)) {
        state &= ~(unsigned)OVERLAPPED;
        repeat = true;
    }
    return repeat && !is_unsent(state) ? state | OWED_MOTION : state;
}

static unsigned after_delivery(unsigned state, enum step step)
{
    if (is_building(state))
        return with_known(state, KNOWN_LIVE);
    if (step == STEP_PLACEHOLDER)
        return with_known(state, KNOWN_UNSURE);
    if (step == STEP_KILL && has_entry(state)) /* the first of two */
        return with_known(state, KNOWN_BUILDING_CACHED);
    if (step == STEP_KILL)
        return KNOWN_KILLED | (state & (COMPANION_BUSY | MOTIONS | QUEUED));
    return state;
}

/* A datagram that timed out may have arrived all the same. */
static unsigned after_loss(unsigned state, enum step step)
{
    switch (step) {
    case STEP_PROBE:
    case STEP_COMPRESSED:
        if ((state & OWED) == OWED_FULL)
            return state;
        return with_owed(state, step == STEP_PROBE ? OWED_PROBE : OWED_COMPRESSED);
    case STEP_FULL:
        if (is_building(state))
            state = with_known(state, is_only_cached(state) ? KNOWN_CACHED : KNOWN_UNSURE);
        return state | OWED_FULL;
    case STEP_TEXTURES:
        return state | OWED_TEXTURES;
    default:
        return state;
    }
}

void view_note_outcome(struct view *view, uint32_t slot, enum step step, bool delivered)
{
    unsigned state = view->states[slot];
    if (step == STEP_MOTION) {
        state = after_motion(state, delivered);
    } else if (step == STEP_LOOKS || step == STEP_ANIMATIONS) {
        state &= ~(unsigned)COMPANION_BUSY;
        if (!delivered && !is_unsent(state))
            state |= step == STEP_LOOKS ? OWED_LOOKS : OWED_ANIMATIONS;
    } else {
        state = (delivered ? after_delivery : after_loss)(state & ~(unsigned)BUSY, step);
    }
    view->states[slot] = (uint16_t)state;
    if (view->strays.count && delivered && (step == STEP_FULL || step == STEP_PLACEHOLDER))
        recall_strays(view, slot);
}

void view_forget_family(struct view *view, uint32_t top)
{
    for (uint32_t slot = top; slot; slot = scene_next_in_family(view->scene, top, slot)) {
        if (!is_unsent(view->states[slot]))
            view->states[slot] =
                KNOWN_KILLED | (view->states[slot] & (BUSY | COMPANION_BUSY | MOTIONS | QUEUED));
    }
}

void view_hold(struct view *view, uint32_t slot)
{
    if (!view->states[slot])
        return;
    /* One that only waits in a lane would otherwise be forgotten when its turn comes. */
    if (is_unsent(view->states[slot]))
        view->states[slot] = (uint16_t)with_known(view->states[slot], KNOWN_KILLED);
    view->scene->entities[slot].holders++;
    view_settle(view, slot);
}

void view_settle(struct view *view, uint32_t slot)
{
    unsigned state = view->states[slot];
    if (state && is_unsent(state) && !(state & (BUSY | COMPANION_BUSY | MOTIONS | QUEUED)) &&
        view->scene->entities[slot].removed) {
        view->states[slot] = 0;
        scene_release(view->scene, slot);
    }
}
