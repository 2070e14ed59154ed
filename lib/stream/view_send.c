/* Builds datagrams by copying encoded blocks, one open datagram for each kind of update.
 *
 *   header | message number | region handle U64 | time dilation U16 | count U8 | blocks
 *
 * KillObject lacks the handle and the dilation. Each datagram notes the slot and step of its
 * blocks, which is all that its outcome needs. */
#include "stream/view.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum batch_kind {
    BATCH_FULL,
    BATCH_COMPRESSED,
    BATCH_PROBES,
    BATCH_TERSE,
    BATCH_KILLS,
    BATCH_COUNT
};

enum {
    BLOCKS_MAX = 255,
    CODED_FLAGS_MAX = 6,
    EXPANDED_MAX = LLUDP_DATAGRAM_MAX - 32,
    COMPANIONS_MAX = 64,
};

static const struct {
    lludp_message_number number;
    uint8_t flags;
} batch_kinds[BATCH_COUNT] = {
    [BATCH_FULL] = {LLUDP_MESSAGE_OBJECT_UPDATE, LLUDP_PACKET_ZERO_CODED},
    [BATCH_COMPRESSED] = {LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED, LLUDP_PACKET_ZERO_CODED},
    [BATCH_PROBES] = {LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, 0},
    [BATCH_TERSE] = {LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE, 0},
    [BATCH_KILLS] = {LLUDP_MESSAGE_KILL_OBJECT, 0},
};

struct batch {
    unsigned count; /* the rest is valid only while this is not 0 */
    size_t count_at;
    size_t expanded_size;
    lludp_writer datagram;
    uint32_t notes[BLOCKS_MAX];
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
};

/* One round of sending. */
struct pass {
    struct view *view;
    lludp_category category;
    int64_t budget_bytes;
    /* These go last and together: most are equal in size, and then cheap to send in a row. */
    uint32_t companions[COMPANIONS_MAX];
    unsigned companion_count;
    struct batch batches[BATCH_COUNT];
};

static void on_outcome(void *context, lludp_bytes notes, bool delivered)
{
    struct view *view = context;
    for (size_t i = 0; i < note_count(notes); i++) {
        uint32_t note = note_at(notes, i);
        uint32_t slot = slot_of(note);
        enum step step = tag_of(note);
        view_note_outcome(view, slot, step, delivered);
        /* Nothing waits for a terse update unless it is owed another. */
        if (step == STEP_MOTION && (view->states[slot] & (KNOWN | OWED_MOTION)) == KNOWN_LIVE)
            continue;
        if (delivered)
            view_enqueue(view, slot);
        else
            view_enqueue_in(view, slot, LANE_RESEND);
        view_settle(view, slot);
    }
}

static void send_state(struct pass *pass, lludp_writer *datagram, const uint32_t *notes,
                       size_t count)
{
    circuit_send_state(pass->view->circuit, pass->category, datagram,
                       (struct outcome){on_outcome, pass->view, notes_of(notes, count)});
}

static void send_batch(struct pass *pass, struct batch *batch)
{
    if (batch->count == 0)
        return;
    batch->buffer[batch->count_at] = (uint8_t)batch->count;
    send_state(pass, &batch->datagram, batch->notes, batch->count);
    pass->budget_bytes -= (int64_t)batch->datagram.size;
    batch->count = 0;
}

static void open_batch(const struct scene *scene, struct batch *batch, enum batch_kind kind)
{
    batch->datagram = lludp_writer_of(batch->buffer, sizeof batch->buffer);
    lludp_write_header(&batch->datagram, batch_kinds[kind].flags, 0);
    lludp_write_message_number(&batch->datagram, batch_kinds[kind].number);
    if (kind != BATCH_KILLS) {
        uint8_t buffer[10];
        lludp_writer region = lludp_writer_of(buffer, sizeof buffer);
        lludp_write_u64(&region, scene->region_handle);
        lludp_write_u16(&region, scene->time_dilation);
        if (batch_kinds[kind].flags & LLUDP_PACKET_ZERO_CODED)
            lludp_write_zero_coded(&batch->datagram, lludp_written(&region));
        else
            lludp_write_bytes(&batch->datagram, buffer, sizeof buffer);
    }
    batch->count_at = batch->datagram.size;
    lludp_write_u8(&batch->datagram, 0);
    batch->expanded_size = 0;
}

static bool has_room(const struct batch *batch, size_t size, size_t expanded_size)
{
    return batch->datagram.size + size <= LLUDP_DATAGRAM_FILL &&
           batch->expanded_size + expanded_size <= EXPANDED_MAX && batch->count < BLOCKS_MAX;
}

/* Where to write a block, or NULL if making room has spent the budget. A block that is too large
 * for an ordinary datagram gets one to itself. */
static lludp_writer *make_room(struct pass *pass, enum batch_kind kind, uint32_t note, size_t size,
                               size_t expanded_size)
{
    struct batch *batch = &pass->batches[kind];
    if (batch->count && !has_room(batch, size, expanded_size)) {
        send_batch(pass, batch);
        if (pass->budget_bytes <= 0)
            return NULL;
    }
    if (batch->count == 0)
        open_batch(pass->view->scene, batch, kind);
    batch->expanded_size += expanded_size;
    batch->notes[batch->count++] = note;
    view_note_sent(pass->view, slot_of(note), tag_of(note));
    return &batch->datagram;
}

static bool add_bytes(struct pass *pass, enum batch_kind kind, uint32_t note, lludp_bytes block)
{
    lludp_writer *datagram = make_room(pass, kind, note, block.size, block.size);
    if (datagram)
        lludp_write_bytes(datagram, block.data, block.size);
    return datagram;
}

static uint32_t flags_for(const struct view *view, const struct entity *entity)
{
    if (entity->avatar)
        return 0;
    uint32_t flags = entity->flags;
    if (lludp_uuid_equal(entity->owner_id, view->agent_id))
        flags |= entity->owner_flags;
    const lludp_host *host = view->scene->host;
    return host->object_flags
               ? host->object_flags(view->client, entity->handle, flags, host->context)
               : flags;
}

/* A parent that waits in a datagram of another kind must leave before its child does. */
static void send_parent_first(struct pass *pass, uint32_t parent, enum batch_kind kind)
{
    for (enum batch_kind other = BATCH_FULL; parent && other <= BATCH_PROBES; other++) {
        struct batch *batch = &pass->batches[other];
        for (unsigned i = 0; other != kind && i < batch->count; i++) {
            if (slot_of(batch->notes[i]) == parent)
                send_batch(pass, batch);
        }
    }
}

static bool add_description(struct pass *pass, enum batch_kind kind, uint32_t note,
                            const struct block *block, uint32_t flags)
{
    send_parent_first(pass, pass->view->scene->entities[slot_of(note)].parent, kind);
    lludp_writer *datagram =
        make_room(pass, kind, note, block->size + (size_t)CODED_FLAGS_MAX, block->expanded_size);
    if (!datagram)
        return false;
    uint8_t buffer[sizeof flags];
    lludp_writer plain_flags = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u32(&plain_flags, flags);
    lludp_write_bytes(datagram, block->bytes, block->flags_at);
    lludp_write_zero_coded(datagram, lludp_written(&plain_flags));
    lludp_write_bytes(datagram, block->bytes + block->flags_at,
                      (size_t)block->size - block->flags_at);
    return true;
}

/* Ends the pass if there is no memory for it. */
static const struct block *checked(struct pass *pass, const struct block *block)
{
    pass->view->circuit->out_of_memory |= !block;
    return block;
}

static const struct block *block_for(struct pass *pass, uint32_t slot, enum block_form form)
{
    return checked(pass, scene_block(pass->view->scene, slot, form));
}

/* Each step returns whether the pass can go on. One that finds its form unusable changes the state
 * so that another step follows. */

/* Not sent from here: a full description may have to wait for its parent. */
static bool owe_full(struct pass *pass, uint32_t slot)
{
    pass->view->states[slot] |= OWED_FULL;
    return true;
}

static bool step_full(struct pass *pass, uint32_t slot, struct entity *entity)
{
    const struct block *block = block_for(pass, slot, BLOCK_FULL);
    if (!block || !add_description(pass, BATCH_FULL, tagged_slot(slot, STEP_FULL), block,
                                   flags_for(pass->view, entity)))
        return false;
    if (block->incomplete && (block = block_for(pass, slot, BLOCK_COMPRESSED)) && block->size)
        pass->view->states[slot] |= OWED_COMPRESSED;
    return block;
}

/* It must change what the viewer has just built, so its CRC is one that no cache holds. */
static bool complete_description(struct pass *pass, uint32_t slot, struct entity *entity)
{
    const struct circuit *circuit = pass->view->circuit;
    lludp_entity description;
    scene_describe(pass->view->scene, slot, &description);
    description.crc ^=
        ((uint32_t)circuit->uplink->now + circuit->next_order) * 0x9E3779B1U | 1U << 31;
    struct block *block = block_compressed(entity->local_id, &description);
    bool added = checked(pass, block) &&
                 add_description(pass, BATCH_COMPRESSED, tagged_slot(slot, STEP_COMPRESSED), block,
                                 flags_for(pass->view, entity));
    free(block);
    return added;
}

static bool step_compressed(struct pass *pass, uint32_t slot, struct entity *entity)
{
    const struct block *block = block_for(pass, slot, BLOCK_COMPRESSED);
    if (!block)
        return false;
    if (block->size && (pass->view->states[slot] & KNOWN) >= KNOWN_COMPLETED)
        return complete_description(pass, slot, entity);
    if (!entity->cacheable)
        return owe_full(pass, slot);
    return add_description(pass, BATCH_COMPRESSED, tagged_slot(slot, STEP_COMPRESSED), block,
                           flags_for(pass->view, entity));
}

static bool step_probe(struct pass *pass, uint32_t slot, struct entity *entity)
{
    /* The CRC is that of the form which a miss would bring. */
    if (!block_for(pass, slot, BLOCK_COMPRESSED))
        return false;
    if (!entity->cacheable)
        return owe_full(pass, slot);
    uint8_t buffer[12];
    lludp_writer probe = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u32(&probe, entity->local_id);
    lludp_write_u32(&probe, entity->crc);
    lludp_write_u32(&probe, flags_for(pass->view, entity));
    send_parent_first(pass, entity->parent, BATCH_PROBES);
    return add_bytes(pass, BATCH_PROBES, tagged_slot(slot, STEP_PROBE), lludp_written(&probe));
}

static bool step_placeholder(struct pass *pass, uint32_t slot, struct entity *entity)
{
    lludp_uuid id = entity->id;
    for (size_t i = 0; entity->in_transit && i < sizeof id.bytes; i++)
        id.bytes[i] = (uint8_t)~id.bytes[i];
    struct block *block = block_placeholder(entity->local_id, id, entity->position);
    bool added = checked(pass, block) &&
                 add_description(pass, BATCH_FULL, tagged_slot(slot, STEP_PLACEHOLDER), block,
                                 LLUDP_OBJECT_PHANTOM);
    free(block);
    return added;
}

static bool step_kill(struct pass *pass, uint32_t slot, struct entity *entity)
{
    uint8_t buffer[4];
    lludp_writer kill = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u32(&kill, entity->local_id);
    return add_bytes(pass, BATCH_KILLS, tagged_slot(slot, STEP_KILL), lludp_written(&kill));
}

static bool step_textures(struct pass *pass, uint32_t slot, struct entity *entity)
{
    (void)entity;
    const struct block *block = block_for(pass, slot, BLOCK_TEXTURED);
    if (block && block->size == 0)
        return owe_full(pass, slot);
    return block && add_bytes(pass, BATCH_TERSE, tagged_slot(slot, STEP_TEXTURES),
                              (lludp_bytes){block->bytes, block->size});
}

static bool step_motion(struct pass *pass, uint32_t slot, struct entity *entity)
{
    return add_bytes(pass, BATCH_TERSE, tagged_slot(slot, STEP_MOTION), scene_terse(entity));
}

static enum block_form companion_form(uint32_t note)
{
    return tag_of(note) == STEP_LOOKS ? BLOCK_LOOKS : BLOCK_ANIMATIONS;
}

static void send_companion(struct pass *pass, uint32_t note, const struct block *block)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, 0, 0);
    lludp_write_bytes(&datagram, block->bytes, block->size);
    datagram.capacity = datagram.size; /* no acks after it: clients disagree on where it ends */
    send_state(pass, &datagram, &note, 1);
}

static void send_companions(struct pass *pass)
{
    const struct scene *scene = pass->view->scene;
    for (unsigned i = 0; i < pass->companion_count; i++) {
        uint32_t note = pass->companions[i];
        if (note != tagged_slot(pass->view->own_avatar, STEP_ANIMATIONS)) {
            send_companion(pass, note, scene->entities[slot_of(note)].blocks[companion_form(note)]);
            continue;
        }
        lludp_entity avatar;
        scene_describe(scene, slot_of(note), &avatar);
        struct block *block = block_own_animations(&avatar);
        if (checked(pass, block))
            send_companion(pass, note, block);
        free(block);
    }
    pass->companion_count = 0;
}

static bool step_companion(struct pass *pass, uint32_t note)
{
    const struct block *block = block_for(pass, slot_of(note), companion_form(note));
    if (!block)
        return false;
    view_note_sent(pass->view, slot_of(note), tag_of(note));
    if (block->size == 0) {
        view_note_outcome(pass->view, slot_of(note), tag_of(note), true);
        return true;
    }
    if (pass->companion_count == COMPANIONS_MAX)
        send_companions(pass);
    pass->companions[pass->companion_count++] = note;
    pass->budget_bytes -= LLUDP_HEADER_SIZE + block->size;
    return true;
}

/* Whether the parent's description is in the open datagram, and the child's will fit there too. */
static bool fits_behind_parent(struct pass *pass, uint32_t slot)
{
    const struct batch *batch = &pass->batches[BATCH_FULL];
    uint32_t parent = tagged_slot(pass->view->scene->entities[slot].parent, STEP_FULL);
    for (unsigned i = 0; i < batch->count; i++) {
        if (batch->notes[i] != parent)
            continue;
        const struct block *block = block_for(pass, slot, BLOCK_FULL);
        return block &&
               has_room(batch, block->size + (size_t)CODED_FLAGS_MAX, block->expanded_size);
    }
    return false;
}

/* Sends all that can be sent about one entity now. Returns the step that stopped it: STEP_NOTHING,
 * STEP_BLOCKED, or one that there was no budget for. */
static enum step serve(struct pass *pass, uint32_t slot)
{
    static bool (*const steps[])(struct pass *, uint32_t, struct entity *) = {
        [STEP_PROBE] = step_probe,   [STEP_COMPRESSED] = step_compressed,
        [STEP_FULL] = step_full,     [STEP_PLACEHOLDER] = step_placeholder,
        [STEP_KILL] = step_kill,     [STEP_TEXTURES] = step_textures,
        [STEP_MOTION] = step_motion,
    };
    struct view *view = pass->view;
    for (;;) {
        enum step step = view_next_step(view, slot);
        if (step == STEP_BEHIND_PARENT)
            step = fits_behind_parent(pass, slot) ? STEP_FULL : STEP_BLOCKED;
        if (step <= STEP_BLOCKED)
            return step;
        bool done = step >= STEP_LOOKS ? step_companion(pass, tagged_slot(slot, step))
                                       : steps[step](pass, slot, &view->scene->entities[slot]);
        if (!done)
            return step;
        if (step == STEP_MOTION && !(view->states[slot] & (OWED_LOOKS | OWED_ANIMATIONS)))
            return STEP_NOTHING;
    }
}

/* The buffers are large, and are left untouched until used. */
static void begin(struct pass *pass, struct view *view, lludp_category category, int64_t budget)
{
    pass->view = view;
    pass->category = category;
    pass->budget_bytes = budget;
    pass->companion_count = 0;
    for (enum batch_kind kind = 0; kind < BATCH_COUNT; kind++)
        pass->batches[kind].count = 0;
}

static void finish(struct pass *pass)
{
    for (enum batch_kind kind = 0; kind < BATCH_COUNT; kind++)
        send_batch(pass, &pass->batches[kind]);
    send_companions(pass);
}

/* It waits until what it waits for has had a turn. */
static void block_entity(struct view *view, uint32_t slot)
{
    view_enqueue_in(view, slot, LANE_BLOCKED);
    const struct entity *entities = view->scene->entities;
    for (uint32_t above = entities[slot].parent; above; above = entities[above].parent)
        view_owe_building(view, above);
}

static enum lane next_lane(struct view *view, lludp_category category)
{
    if (category == LLUDP_CATEGORY_TASK)
        return view_next_lane(view);
    return view->lanes[LANE_RESEND].count ? LANE_RESEND : LANE_COUNT;
}

void view_send(struct view *view, lludp_category category, int64_t budget_bytes)
{
    struct pass pass;
    begin(&pass, view, category, budget_bytes);
    for (enum lane lane;
         pass.budget_bytes > 0 && (lane = next_lane(view, category)) != LANE_COUNT;) {
        uint32_t slot = ring_at(&view->lanes[lane], 0);
        enum step stopped_at = serve(&pass, slot);
        if (stopped_at > STEP_BLOCKED)
            break;
        view_take_turn(view, lane);
        if (stopped_at == STEP_BLOCKED)
            block_entity(view, slot);
        view_settle(view, slot);
    }
    finish(&pass);
}

void view_send_own_avatar(struct view *view)
{
    if (!view->own_avatar_owed)
        return;
    view->own_avatar_owed = false;
    struct pass pass;
    begin(&pass, view, LLUDP_CATEGORY_TASK, INT64_MAX);
    if (serve(&pass, view->own_avatar) == STEP_BLOCKED)
        block_entity(view, view->own_avatar);
    finish(&pass);
}
