#include "random_message.h"

#include <lludp/messages.h>

/* Decodes each payload and holds it against the message that was split. */
struct receiver {
    const struct message_type *type;
    const void *original;
    size_t received[MESSAGE_BLOCKS_MAX]; /* entries of each list so far */
    size_t datagrams;
    size_t bytes;
    const void *last;
};

static bool is_dealt(const struct message_block *block)
{
    return block->leader ? block->leader->splits : block->splits;
}

static const void *decode_payload(lludp_bytes payload)
{
    static uint8_t datagram[LLUDP_DATAGRAM_MAX];
    static lludp_decode_space space;
    lludp_writer writer = lludp_writer_of(datagram, sizeof datagram);
    lludp_write_header(&writer, 0, 1);
    lludp_write_bytes(&writer, payload.data, payload.size);
    assert_false(writer.failed);
    lludp_packet packet;
    void *message = NULL;
    assert_int_equal(lludp_packet_parse(lludp_written(&writer), NULL, &packet), LLUDP_OK);
    assert_int_equal(lludp_message_decode(packet.number, packet.body, &space, &message), LLUDP_OK);
    return message;
}

static bool is_padding(const struct message_block *block, struct block_entries entries)
{
    return block->padded && entries.count == 1 &&
           lludp_uuid_is_null(*(const lludp_uuid *)entries.first);
}

/* Returns how many entries of a splitting list the block brought. */
static size_t check_block(struct receiver *receiver, size_t index)
{
    const struct message_block *block = &receiver->type->blocks[index];
    struct block_entries got = block_entries_of(block, receiver->last);
    struct block_entries all = block_entries_of(block, receiver->original);
    if (block->queue_only || block->fields[0].first_only || is_padding(block, got))
        return 0;
    size_t start = is_dealt(block) ? receiver->received[index] : 0;
    assert_true(is_dealt(block) ? start + got.count <= all.count : got.count == all.count);
    assert_true(got.count <= block->count);
    for (size_t i = 0; i < got.count; i++)
        assert_true(entries_equal(block, got.first + i * block->entry_size,
                                  all.first + (start + i) * block->entry_size));
    if (block->leader && all.count > 0)
        assert_int_equal(got.count, block_entries_of(block->leader, receiver->last).count);
    receiver->received[index] += got.count;
    return block->splits ? got.count : 0;
}

static lludp_status receive(lludp_bytes payload, void *context)
{
    struct receiver *receiver = context;
    receiver->last = decode_payload(payload);
    size_t dealt = 0;
    for (size_t i = 0; i < receiver->type->block_count; i++)
        dealt += check_block(receiver, i);
    assert_true(LLUDP_HEADER_SIZE + payload.size <= LLUDP_DATAGRAM_FILL || dealt <= 1);
    receiver->datagrams++;
    receiver->bytes += payload.size;
    return LLUDP_OK;
}

static struct receiver split(lludp_message_number number, const void *message,
                             lludp_status expected)
{
    struct receiver receiver = {.type = message_type_find(number), .original = message};
    assert_int_equal(message_split(receiver.type, message, receive, &receiver), expected);
    if (expected != LLUDP_OK) {
        assert_int_equal(receiver.datagrams, 0);
        return receiver;
    }
    assert_true(receiver.datagrams > 0);
    for (size_t i = 0; i < receiver.type->block_count; i++) {
        const struct message_block *block = &receiver.type->blocks[i];
        if (is_dealt(block) && !block->queue_only)
            assert_int_equal(receiver.received[i], block_entries_of(block, message).count);
    }
    return receiver;
}

/* Lists that never split are cut down to two entries, and ids that padding would mimic are set. */
static void split_random(const struct message_type *type, struct dice *dice,
                         const struct message_recipe *recipe)
{
    void *message = random_message(type, dice, recipe);
    static lludp_decode_space copy;
    memcpy(copy.bytes, message, type->size);
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = block_entries_of(block, message);
        for (size_t entry = 0; block->padded && entry < entries.count; entry++)
            *(uint8_t *)(entries.first + entry * block->entry_size) = 1;
        if (block->kind == BLOCK_LIST && !is_dealt(block) && entries.count > 2)
            block_set_list(block, copy.bytes, (struct block_entries){entries.first, 2});
    }
    split(type->number, copy.bytes, LLUDP_OK);
    random_message_free(type, message);
}

static void every_outbound_list_arrives_whole_and_in_order(void **state)
{
    (void)state;
    static const struct message_recipe recipes[] = {
        {.list_max = 3, .variable_max = 255},
        {.list_max = 40, .variable_max = 60},
        {.list_min = 256, .list_max = 700, .variable_max = 12},
    };
    for (unsigned seed = 0; seed < seed_count(15); seed++) {
        struct dice dice = {seed};
        for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
            const struct message_type *type = &message_types[i];
            if (type->transport == TRANSPORT_UDP || type->transport == TRANSPORT_QUEUE_ELSE_UDP)
                split_random(type, &dice, &recipes[seed % COUNT_OF(recipes)]);
        }
    }
}

static void datagrams_are_filled(void **state)
{
    (void)state;
    static const lludp_object_update_cached_object_data probes[98 * 3];
    lludp_object_update_cached message = {.object_data = probes, .object_data_count = 98};
    assert_int_equal(split(LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, &message, LLUDP_OK).datagrams, 1);
    message.object_data_count = 99;
    assert_int_equal(split(LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, &message, LLUDP_OK).datagrams, 2);
    message.object_data_count = COUNT_OF(probes);
    assert_int_equal(split(LLUDP_MESSAGE_OBJECT_UPDATE_CACHED, &message, LLUDP_OK).datagrams, 3);
}

static void a_multiple_of_the_maximum_count_adds_no_datagram(void **state)
{
    (void)state;
    static const lludp_kill_object_object_data ids[400];
    const lludp_kill_object kill = {ids, COUNT_OF(ids)};
    assert_int_equal(split(LLUDP_MESSAGE_KILL_OBJECT, &kill, LLUDP_OK).datagrams, 2);
}

static lludp_status note_reset(lludp_bytes payload, void *history)
{
    const lludp_force_object_select *select = decode_payload(payload);
    *(unsigned *)history = *(unsigned *)history * 10 + (select->reset_list ? 2 : 1);
    return LLUDP_OK;
}

static void only_the_first_datagram_resets_a_selection(void **state)
{
    (void)state;
    static const lludp_force_object_select_data ids[600];
    const lludp_force_object_select select = {true, ids, COUNT_OF(ids)};
    const struct message_type *type = message_type_find(LLUDP_MESSAGE_FORCE_OBJECT_SELECT);
    unsigned history = 0;
    assert_int_equal(message_split(type, &select, note_reset, &history), LLUDP_OK);
    assert_int_equal(history, 211);
}

static void a_parallel_list_is_empty_or_as_long_as_its_leader(void **state)
{
    (void)state;
    lludp_map_block_reply_data regions[100];
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        regions[i] = (lludp_map_block_reply_data){.x = (uint16_t)i, .name = "Welcome"};
    static const lludp_map_block_reply_size sizes[100];
    lludp_map_block_reply reply = {.data = regions, .data_count = 100, .size = sizes};
    assert_true(split(LLUDP_MESSAGE_MAP_BLOCK_REPLY, &reply, LLUDP_OK).datagrams > 1);
    reply.size_count = 100;
    assert_true(split(LLUDP_MESSAGE_MAP_BLOCK_REPLY, &reply, LLUDP_OK).datagrams > 1);
    reply.size_count = 99;
    split(LLUDP_MESSAGE_MAP_BLOCK_REPLY, &reply, LLUDP_INVALID);
}

static void an_empty_padded_list_travels_as_one_null_entry(void **state)
{
    (void)state;
    const lludp_logout_reply logout = {.inventory_data_count = 0};
    const lludp_logout_reply *got = split(LLUDP_MESSAGE_LOGOUT_REPLY, &logout, LLUDP_OK).last;
    assert_int_equal(got->inventory_data_count, 1);
    assert_true(lludp_uuid_is_null(got->inventory_data[0].item_id));
}

static void a_message_that_cannot_split_may_grow_to_the_viewers_limit(void **state)
{
    (void)state;
    static const uint8_t data[LLUDP_DATAGRAM_MAX];
    enum { MOST = LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE - 4 }; /* number, type and length */
    lludp_layer_data layer = {.data = {data, MOST}};
    assert_int_equal(split(LLUDP_MESSAGE_LAYER_DATA, &layer, LLUDP_OK).bytes,
                     LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE);
    layer.data.size++;
    split(LLUDP_MESSAGE_LAYER_DATA, &layer, LLUDP_TOO_LARGE);

    static const lludp_coarse_location_update_location dots[256];
    const lludp_coarse_location_update crowd = {.location = dots, .location_count = 256};
    split(LLUDP_MESSAGE_COARSE_LOCATION_UPDATE, &crowd, LLUDP_TOO_LARGE);
}

static void one_oversized_entry_stops_the_whole_message(void **state)
{
    (void)state;
    static const uint8_t data[LLUDP_DATAGRAM_MAX];
    lludp_object_update_compressed_object_data prims[] = {
        {0, {data, 1000}}, {0, {data, 2000}}, {0, {data, 100}}};
    const lludp_object_update_compressed update = {0, 0, prims, COUNT_OF(prims)};
    assert_int_equal(split(LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED, &update, LLUDP_OK).datagrams, 3);
    prims[2].data.size = sizeof data;
    split(LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED, &update, LLUDP_TOO_LARGE);
}

static lludp_status refuse(lludp_bytes payload, void *calls)
{
    (void)payload;
    ++*(unsigned *)calls;
    return LLUDP_FULL;
}

static void a_refusing_sink_ends_the_split(void **state)
{
    (void)state;
    static const lludp_kill_object_object_data ids[1000];
    const lludp_kill_object kill = {ids, COUNT_OF(ids)};
    const struct message_type *type = message_type_find(LLUDP_MESSAGE_KILL_OBJECT);
    unsigned calls = 0;
    assert_int_equal(message_split(type, &kill, refuse, &calls), LLUDP_FULL);
    assert_int_equal(calls, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outbound_list_arrives_whole_and_in_order),
        cmocka_unit_test(datagrams_are_filled),
        cmocka_unit_test(a_multiple_of_the_maximum_count_adds_no_datagram),
        cmocka_unit_test(only_the_first_datagram_resets_a_selection),
        cmocka_unit_test(a_parallel_list_is_empty_or_as_long_as_its_leader),
        cmocka_unit_test(an_empty_padded_list_travels_as_one_null_entry),
        cmocka_unit_test(a_message_that_cannot_split_may_grow_to_the_viewers_limit),
        cmocka_unit_test(one_oversized_entry_stops_the_whole_message),
        cmocka_unit_test(a_refusing_sink_ends_the_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
