#include "stream/properties.h"

#include <stdlib.h>

/* A request is 0 for ObjectProperties, or this bit with ObjectPropertiesFamily's RequestFlags. */
#define FAMILY 0x80000000U

enum { WAITING = 1, IN_FLIGHT, IN_FLIGHT_AND_OWED };

enum {
    BLOCKS_MAX = 32,      /* more could expand past what a viewer takes */
    LIST_PREFIX_SIZE = 3, /* ObjectProperties' number and count */
    BLOCK_MAX = 1536,
};

static uint64_t key_of(uint32_t local_id, uint32_t request)
{
    return (uint64_t)request << 32 | local_id;
}

static void enqueue(struct properties *properties, uint32_t local_id, uint32_t request)
{
    if (!id_map_set(&properties->states, key_of(local_id, request), WAITING) ||
        !ring_push(&properties->queue, local_id) || !ring_push(&properties->queue, request))
        properties->circuit->out_of_memory = true;
}

static lludp_status owe(struct properties *properties, uint32_t local_id, uint32_t request)
{
    if (!properties->scene->host->object_properties)
        return LLUDP_UNSUPPORTED;
    if (!scene_find(properties->scene, local_id))
        return LLUDP_NOT_FOUND;
    uint32_t state = id_map_get(&properties->states, key_of(local_id, request));
    if (state == IN_FLIGHT) {
        (void)id_map_set(&properties->states, key_of(local_id, request), IN_FLIGHT_AND_OWED);
    } else if (state == 0) {
        if (properties->states.count >= PROPERTIES_OWED_MAX)
            return LLUDP_FULL;
        enqueue(properties, local_id, request);
    }
    return properties->circuit->out_of_memory ? LLUDP_NO_MEMORY : LLUDP_OK;
}

lludp_status properties_owe(struct properties *properties, uint32_t local_id)
{
    return owe(properties, local_id, 0);
}

lludp_status properties_owe_family(struct properties *properties, uint32_t local_id,
                                   uint32_t request_flags)
{
    return owe(properties, local_id, request_flags | FAMILY);
}

static void on_outcome(void *context, lludp_bytes notes, bool delivered)
{
    struct properties *properties = context;
    for (size_t i = 0; i < note_count(notes); i += 2) {
        uint32_t local_id = note_at(notes, i), request = note_at(notes, i + 1);
        if (delivered && id_map_get(&properties->states, key_of(local_id, request)) == IN_FLIGHT)
            id_map_remove(&properties->states, key_of(local_id, request));
        else
            enqueue(properties, local_id, request);
    }
}

/* Takes the first of the queue, into `notes`. */
static void take(struct properties *properties, uint32_t notes[2])
{
    notes[0] = ring_pop(&properties->queue);
    notes[1] = ring_pop(&properties->queue);
    (void)id_map_set(&properties->states, key_of(notes[0], notes[1]), IN_FLIGHT);
    ring_trim(&properties->queue);
}

static void skip(struct properties *properties)
{
    uint32_t notes[2];
    take(properties, notes);
    id_map_remove(&properties->states, key_of(notes[0], notes[1]));
}

/* False if the first of the queue has left the scene. */
static bool read_first(const struct properties *properties,
                       lludp_object_properties_object_data *block)
{
    const struct scene *scene = properties->scene;
    uint32_t slot = scene_find(scene, ring_at(&properties->queue, 0));
    *block = (lludp_object_properties_object_data){0};
    if (slot) {
        scene->host->object_properties(properties->client, scene->entities[slot].handle, block,
                                       scene->host->context);
    }
    return slot;
}

static void send_family(struct properties *properties)
{
    lludp_object_properties_object_data block;
    if (!read_first(properties, &block)) {
        skip(properties);
        return;
    }
    uint32_t notes[2];
    take(properties, notes);
    const lludp_object_properties_family family = {
        .request_flags = notes[1] & ~FAMILY,
        .object_id = block.object_id,
        .owner_id = block.owner_id,
        .group_id = block.group_id,
        .base_mask = block.base_mask,
        .owner_mask = block.owner_mask,
        .group_mask = block.group_mask,
        .everyone_mask = block.everyone_mask,
        .next_owner_mask = block.next_owner_mask,
        .ownership_cost = block.ownership_cost,
        .sale_type = block.sale_type,
        .sale_price = block.sale_price,
        .category = block.category,
        .last_owner_id = block.last_owner_id,
        .name = block.name,
        .description = block.description,
    };
    circuit_send_state_message(properties->circuit, LLUDP_CATEGORY_TASK,
                               LLUDP_MESSAGE_OBJECT_PROPERTIES_FAMILY, &family,
                               (struct outcome){on_outcome, properties, notes_of(notes, 2)});
}

/* The host's text lasts only until its next call, so each block is encoded as it is read. */
static bool write_first_block(const struct properties *properties, lludp_writer *coded)
{
    lludp_object_properties_object_data block;
    const lludp_object_properties message = {.object_data = &block, .object_data_count = 1};
    uint8_t buffer[BLOCK_MAX];
    lludp_writer plain = lludp_writer_of(buffer, sizeof buffer);
    if (!read_first(properties, &block) ||
        lludp_message_encode(LLUDP_MESSAGE_OBJECT_PROPERTIES, &message, sizeof message, &plain) !=
            LLUDP_OK)
        return false;
    lludp_write_zero_coded(coded,
                           (lludp_bytes){buffer + LIST_PREFIX_SIZE, plain.size - LIST_PREFIX_SIZE});
    return true;
}

static void send_list(struct properties *properties)
{
    uint8_t buffer[LLUDP_DATAGRAM_FILL + 2 * BLOCK_MAX];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, LLUDP_PACKET_ZERO_CODED, 0);
    lludp_write_message_number(&datagram, LLUDP_MESSAGE_OBJECT_PROPERTIES);
    size_t count_at = datagram.size;
    lludp_write_u8(&datagram, 0);
    uint32_t notes[2 * BLOCKS_MAX];
    size_t count = 0;
    while (count < BLOCKS_MAX && properties->queue.count && ring_at(&properties->queue, 1) == 0) {
        size_t size_before = datagram.size;
        if (!write_first_block(properties, &datagram)) {
            skip(properties);
        } else if (count && datagram.size > LLUDP_DATAGRAM_FILL) {
            datagram.size = size_before;
            break;
        } else {
            take(properties, &notes[2 * count++]);
        }
    }
    buffer[count_at] = (uint8_t)count;
    if (count) {
        circuit_send_state(properties->circuit, LLUDP_CATEGORY_TASK, &datagram,
                           (struct outcome){on_outcome, properties, notes_of(notes, 2 * count)});
    }
}

void properties_send(struct properties *properties)
{
    if (ring_at(&properties->queue, 1) & FAMILY)
        send_family(properties);
    else
        send_list(properties);
}

void properties_free(struct properties *properties)
{
    id_map_free(&properties->states);
    ring_free(&properties->queue);
}
