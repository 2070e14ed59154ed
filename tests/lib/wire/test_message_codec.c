#include "hex.h"
#include "random_message.h"
#include "recorded.h"

#include <lludp/messages.h>

#include <stdlib.h>

static lludp_decode_space space;
static uint8_t buffer[1 << 17];

#define NO_IDS "00000000000000000000000000000000 00000000000000000000000000000000"

static lludp_status encode(lludp_message_number number, const void *message, lludp_bytes *body)
{
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_message_number(&writer, number);
    size_t number_size = writer.size;
    writer.size = 0;
    lludp_status status = lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &writer);
    *body = (lludp_bytes){buffer + number_size, writer.size - number_size};
    return status;
}

static lludp_bytes encoded(lludp_message_number number, const void *message)
{
    lludp_bytes body;
    assert_int_equal(encode(number, message, &body), LLUDP_OK);
    return body;
}

static const void *decoded(lludp_message_number number, lludp_bytes body)
{
    void *message = NULL;
    assert_int_equal(lludp_message_decode(number, body, &space, &message), LLUDP_OK);
    assert_non_null(message);
    return message;
}

static lludp_status decode_status(lludp_message_number number, lludp_bytes body)
{
    void *message;
    return lludp_message_decode(number, body, &space, &message);
}

static void every_message_survives_a_round_trip(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(40); seed++) {
        struct dice dice = {seed};
        struct message_recipe recipe = {.list_max = 4, .variable_max = 300};
        if (seed % 20 == 0)
            recipe = (struct message_recipe){.list_min = 255, .list_max = 255, .variable_max = 8};
        dice_fill(&dice, &recipe.sender, sizeof recipe.sender);
        for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
            const struct message_type *type = &message_types[i];
            if (type->number == LLUDP_MESSAGE_OBJECT_PHYSICS_PROPERTIES)
                continue;
            void *message = random_message(type, &dice, &recipe);
            const void *copy = decoded(type->number, encoded(type->number, message));
            if (!messages_equal(type, message, copy))
                fail_msg("%s differs with seed %u", type->name, seed);
            random_message_free(type, message);
        }
    }
}

/* Each cut is a copy of its exact size, so that AddressSanitizer sees a read past the end. */
static void a_message_cut_short_decodes_only_between_blocks(void **state)
{
    (void)state;
    struct dice dice = {1};
    const struct message_recipe recipe = {.list_min = 2, .list_max = 2, .variable_max = 6};
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
        const struct message_type *type = &message_types[i];
        if (!type->inbound || type->number == LLUDP_MESSAGE_IMPROVED_INSTANT_MESSAGE)
            continue;
        void *message = random_message(type, &dice, &recipe);
        lludp_bytes body = encoded(type->number, message);
        size_t accepted = 0;
        for (size_t size = 1; size <= body.size; size++) {
            uint8_t *cut = malloc(size);
            assert_non_null(cut);
            memcpy(cut, body.data, size);
            accepted += decode_status(type->number, (lludp_bytes){cut, size}) == LLUDP_OK;
            free(cut);
        }
        assert_int_equal(accepted, type->block_count);
        assert_int_equal(decode_status(type->number, (lludp_bytes){NULL, 0}),
                         type->block_count ? LLUDP_MALFORMED : LLUDP_OK);
        random_message_free(type, message);
    }
}

static void absent_blocks_are_zero_and_surplus_bytes_are_ignored(void **state)
{
    (void)state;
    const lludp_chat_from_viewer *chat = decoded(LLUDP_MESSAGE_CHAT_FROM_VIEWER, hex(NO_IDS));
    assert_string_equal(chat->message, "");
    assert_int_equal(chat->channel, 0);

    chat = decoded(LLUDP_MESSAGE_CHAT_FROM_VIEWER, hex(NO_IDS "0300 686900 01 FBFFFFFF EEEE"));
    assert_string_equal(chat->message, "hi");
    assert_int_equal(chat->type, 1);
    assert_true(chat->channel == -5);
}

static void an_instant_message_may_end_in_any_way_after_its_bucket(void **state)
{
    (void)state;
    enum { TAIL_SIZE = 5 };
    const lludp_improved_instant_message sent = {.message = "hello"};
    lludp_bytes body = encoded(LLUDP_MESSAGE_IMPROVED_INSTANT_MESSAGE, &sent);
    body.size -= TAIL_SIZE;
    memset((uint8_t *)body.data + body.size, 9, 20);
    for (size_t tail = 0; tail < 20; tail++) {
        const lludp_improved_instant_message *received = decoded(
            LLUDP_MESSAGE_IMPROVED_INSTANT_MESSAGE, (lludp_bytes){body.data, body.size + tail});
        assert_string_equal(received->message, "hello");
        assert_int_equal(received->meta_data_count, 0);
    }
    body.size--;
    assert_int_equal(decode_status(LLUDP_MESSAGE_IMPROVED_INSTANT_MESSAGE, body), LLUDP_MALFORMED);
}

static void received_text_is_terminated_and_repaired(void **state)
{
    (void)state;
    static const struct {
        const char *body, *text;
    } cases[] = {
        {NO_IDS "0000 01 00000000", ""},
        {NO_IDS "0100 00 01 00000000", ""},
        {NO_IDS "0200 6869 01 00000000", "hi"},
        {NO_IDS "0400 68006900 01 00000000", "h"},
        {NO_IDS "0600 61FFC3A96200 01 00000000", "a?éb"},
        {NO_IDS "0400 61C0AF00 01 00000000", "a\?\?"},  /* an overlong slash */
        {NO_IDS "0400 EDA08000 01 00000000", "\?\?\?"}, /* a surrogate */
        {NO_IDS "0300 61E8AA 9E 00000000", "a\?\?"},    /* the next field would complete it */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lludp_chat_from_viewer *chat =
            decoded(LLUDP_MESSAGE_CHAT_FROM_VIEWER, hex(cases[i].body));
        assert_string_equal(chat->message, cases[i].text);
    }
}

static void long_text_is_cut_between_characters(void **state)
{
    (void)state;
    char text[1201] = "";
    for (size_t i = 0; i + 3 < sizeof text; i += 3)
        memcpy(text + i, "語", sizeof "語");
    const lludp_chat_from_simulator sent = {.from_name = text, .message = text};
    const lludp_chat_from_simulator *chat = decoded(
        LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, encoded(LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, &sent));
    assert_int_equal(strlen(chat->from_name), 252);
    assert_int_equal(strlen(chat->message), 1023);
    assert_memory_equal(chat->message, text, 1023);

    memset(text, 'a', sizeof text - 1);
    chat = decoded(LLUDP_MESSAGE_CHAT_FROM_SIMULATOR,
                   encoded(LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, &sent));
    assert_int_equal(strlen(chat->from_name), 254);
    assert_int_equal(strlen(chat->message), 1024);
}

static void addresses_travel_in_network_order_without_the_queue_extras(void **state)
{
    (void)state;
    const lludp_enable_simulator enable = {
        .handle = 0x0102, .ip = 0x7F000001, .port = 9000, .region_size_x = 512};
    assert_bytes_equal(encoded(LLUDP_MESSAGE_ENABLE_SIMULATOR, &enable),
                       hex("0201000000000000 7F000001 2328"));
}

static void a_rotation_with_negative_w_arrives_as_the_same_rotation(void **state)
{
    (void)state;
    const lludp_agent_update sent = {.body_rotation = {0, 0, 0.6F, -0.8F}};
    const lludp_agent_update *update =
        decoded(LLUDP_MESSAGE_AGENT_UPDATE, encoded(LLUDP_MESSAGE_AGENT_UPDATE, &sent));
    assert_float_equal(update->body_rotation.z, -0.6F, 1e-6F);
    assert_float_equal(update->body_rotation.w, 0.8F, 1e-6F);
}

static void what_cannot_be_encoded_is_refused(void **state)
{
    (void)state;
    static const lludp_kill_object_object_data ids[256];
    lludp_bytes body;
    lludp_kill_object kill = {ids, COUNT_OF(ids)};
    assert_int_equal(encode(LLUDP_MESSAGE_KILL_OBJECT, &kill, &body), LLUDP_TOO_LARGE);
    kill = (lludp_kill_object){NULL, 1};
    assert_int_equal(encode(LLUDP_MESSAGE_KILL_OBJECT, &kill, &body), LLUDP_INVALID);
    assert_int_equal(encode(LLUDP_MESSAGE_KILL_OBJECT, NULL, &body), LLUDP_INVALID);
    assert_int_equal(encode(LLUDP_MESSAGE_DISABLE_SIMULATOR, NULL, &body), LLUDP_OK);

    const lludp_agent_throttle throttle = {.throttles = {(const uint8_t *)ids, 256}};
    assert_int_equal(encode(LLUDP_MESSAGE_AGENT_THROTTLE, &throttle, &body), LLUDP_TOO_LARGE);
    const lludp_object_physics_properties physics = {NULL, 0};
    assert_int_equal(encode(LLUDP_MESSAGE_OBJECT_PHYSICS_PROPERTIES, &physics, &body),
                     LLUDP_INVALID);
    assert_int_equal(encode(0xFFFF7777, &kill, &body), LLUDP_NOT_FOUND);
    assert_int_equal(decode_status(0xFFFF7777, hex("00")), LLUDP_NOT_FOUND);
}

/* Peers leave out trailing blocks, which come back as zeros. All else is the same bytes. */
static void encode_again(const struct recorded *recorded, void *count)
{
    lludp_bytes original = recorded->packet.body;
    lludp_bytes body = encoded(recorded->type->number, recorded->message);
    assert_true(body.size >= original.size);
    assert_bytes_equal((lludp_bytes){body.data, original.size}, original);
    for (size_t i = original.size; i < body.size; i++)
        assert_int_equal(body.data[i], 0);
    const void *copy = decoded(recorded->type->number, body);
    assert_true(messages_equal(recorded->type, recorded->message, copy));
    ++*(size_t *)count;
}

static void every_recorded_datagram_decodes_and_encodes_to_the_same(void **state)
{
    (void)state;
    size_t count = 0;
    for_each_recorded(encode_again, &count);
    assert_int_equal(count, 10990);
}

static void find_recorded_chat(const struct recorded *recorded, void *count)
{
    if (recorded->type->number != LLUDP_MESSAGE_CHAT_FROM_VIEWER)
        return;
    const lludp_chat_from_viewer *chat = recorded->message;
    *(size_t *)count += chat->channel == 5 && chat->type == 1 && chat->message[0] != '\0';
}

static void recorded_chat_lands_in_the_named_members(void **state)
{
    (void)state;
    size_t on_channel_5 = 0;
    for_each_recorded(find_recorded_chat, &on_channel_5);
    assert_int_equal(on_channel_5, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_message_survives_a_round_trip),
        cmocka_unit_test(a_message_cut_short_decodes_only_between_blocks),
        cmocka_unit_test(absent_blocks_are_zero_and_surplus_bytes_are_ignored),
        cmocka_unit_test(an_instant_message_may_end_in_any_way_after_its_bucket),
        cmocka_unit_test(received_text_is_terminated_and_repaired),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(addresses_travel_in_network_order_without_the_queue_extras),
        cmocka_unit_test(a_rotation_with_negative_w_arrives_as_the_same_rotation),
        cmocka_unit_test(what_cannot_be_encoded_is_refused),
        cmocka_unit_test(every_recorded_datagram_decodes_and_encodes_to_the_same),
        cmocka_unit_test(recorded_chat_lands_in_the_named_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
