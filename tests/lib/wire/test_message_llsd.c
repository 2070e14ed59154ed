#include "hex.h"
#include "random_message.h"
#include "support/capture.h"

#include <lludp/messages.h>

#include <stdlib.h>

static const lludp_llsd *field_of(const lludp_llsd *body, const char *block, const char *field)
{
    return lludp_llsd_get(lludp_llsd_at(lludp_llsd_get(body, block), 0), field);
}

static void a_teleport_has_the_types_that_a_viewer_reads(void **state)
{
    (void)state;
    const lludp_teleport_finish finish = {.sim_ip = 0x7F000001,
                                          .sim_port = 9001,
                                          .region_handle = lludp_region_handle(256000, 512),
                                          .sim_access = 13,
                                          .region_size_x = 512};
    lludp_llsd *body = message_to_llsd(message_type_find(LLUDP_MESSAGE_TELEPORT_FINISH), &finish);
    assert_bytes_equal(lludp_llsd_as_binary(field_of(body, "Info", "SimIP")), hex("7F000001"));
    assert_bytes_equal(lludp_llsd_as_binary(field_of(body, "Info", "RegionHandle")),
                       hex("0003E800 00000200"));
    assert_bytes_equal(lludp_llsd_as_binary(field_of(body, "Info", "RegionSizeX")),
                       hex("00000200"));
    assert_int_equal(lludp_llsd_type_of(field_of(body, "Info", "SimPort")), LLUDP_LLSD_INTEGER);
    assert_int_equal(lludp_llsd_as_integer(field_of(body, "Info", "SimPort")), 9001);
    assert_int_equal(lludp_llsd_as_integer(field_of(body, "Info", "SimAccess")), 13);
    assert_int_equal(lludp_llsd_type_of(field_of(body, "Info", "SeedCapability")),
                     LLUDP_LLSD_STRING);
    lludp_llsd_free(body);
}

static void an_invalid_message_has_no_queue_form(void **state)
{
    (void)state;
    const struct message_type *type = message_type_find(LLUDP_MESSAGE_AGENT_GROUP_DATA_UPDATE);
    const lludp_agent_group_data_update groups = {.group_data = NULL, .group_data_count = 1};
    assert_null(message_to_llsd(type, &groups));
    assert_null(message_to_llsd(type, NULL));
}

static void read_reals(const lludp_llsd *value, void *member, bool doubles)
{
    bool vector = lludp_llsd_type_of(value) == LLUDP_LLSD_ARRAY;
    for (size_t i = 0; i < (vector ? lludp_llsd_count(value) : 1); i++) {
        double real = lludp_llsd_as_real(vector ? lludp_llsd_at(value, i) : value);
        if (doubles)
            ((double *)member)[i] = real;
        else
            ((float *)member)[i] = (float)real;
    }
}

/* Reads a field as a viewer does: a value of the wrong type is converted, or is zero. */
static void read_field(const struct message_field *field, const lludp_llsd *value, uint8_t *member)
{
    lludp_bytes binary = lludp_llsd_as_binary(value);
    int32_t integer = lludp_llsd_as_integer(value);
    switch (field->as_integer ? FIELD_S32 : field->type) {
    case FIELD_U8:
    case FIELD_U16:
    case FIELD_S8:
    case FIELD_S16:
    case FIELD_S32:
        memcpy(member, &integer, field_plain_size(field->type));
        break;
    case FIELD_PORT:
        *(uint16_t *)member = (uint16_t)integer;
        break;
    case FIELD_U32:
    case FIELD_U64:
    case FIELD_IP:
        for (size_t i = 0; i < binary.size; i++)
            member[i] = binary.data[binary.size - 1 - i];
        break;
    case FIELD_BOOL:
        *(bool *)member = lludp_llsd_as_boolean(value);
        break;
    case FIELD_UUID:
        *(lludp_uuid *)member = lludp_llsd_as_uuid(value);
        break;
    case FIELD_FIXED4:
        memcpy(member, binary.data, binary.size);
        break;
    case FIELD_TEXT1:
    case FIELD_TEXT2:
        *(const char **)member = lludp_llsd_as_string(value);
        break;
    case FIELD_BYTES1:
    case FIELD_BYTES2:
        *(lludp_bytes *)member = binary;
        break;
    default:
        read_reals(value, member, field->type == FIELD_F64 || field->type == FIELD_VEC3D);
        break;
    }
}

/* The result points into `body`, and lasts until the next call. */
static const void *read_message(const struct message_type *type, const lludp_llsd *body)
{
    static lludp_decode_space spaces[1 + MESSAGE_BLOCKS_MAX];
    uint8_t *message = memset(spaces[0].bytes, 0, type->size);
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        const lludp_llsd *array = lludp_llsd_get(body, block->name);
        size_t count = lludp_llsd_count(array);
        uint8_t *entry = message + block->offset;
        if (block->kind == BLOCK_LIST) {
            entry = memset(spaces[1 + i].bytes, 0, count * block->entry_size);
            block_set_list(block, message, (struct block_entries){entry, count});
        } else {
            assert_int_equal(count, block->count);
        }
        for (size_t index = 0; index < count; index++, entry += block->entry_size)
            for (size_t j = 0; j < block->field_count; j++)
                read_field(&block->fields[j],
                           lludp_llsd_get(lludp_llsd_at(array, index), block->fields[j].name),
                           entry + block->fields[j].offset);
    }
    return message;
}

static lludp_llsd *through_xml(const lludp_llsd *value)
{
    char *xml = NULL;
    size_t size = 0;
    lludp_llsd *copy = NULL;
    assert_int_equal(lludp_llsd_format(LLUDP_LLSD_AS_XML, value, &xml, &size), LLUDP_OK);
    assert_int_equal(
        lludp_llsd_parse(LLUDP_LLSD_AS_XML, (lludp_bytes){(uint8_t *)xml, size}, &copy), LLUDP_OK);
    free(xml);
    return copy;
}

static void every_message_survives_the_event_queue(void **state)
{
    (void)state;
    const struct message_recipe recipe = {.list_max = 3, .variable_max = 40};
    for (unsigned seed = 0; seed < seed_count(3); seed++) {
        struct dice dice = {seed};
        for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
            const struct message_type *type = &message_types[i];
            void *message = random_message(type, &dice, &recipe);
            lludp_llsd *sent = message_to_llsd(type, message);
            lludp_llsd *received = through_xml(sent);
            if (!messages_equal(type, message, read_message(type, received)))
                fail_msg("%s differs with seed %u", type->name, seed);
            lludp_llsd_free(received);
            lludp_llsd_free(sent);
            random_message_free(type, message);
        }
    }
}

/* OpenSimulator gives these another type than the template does. Viewers read ours alike. */
static bool differs_from_template(const char *key)
{
    return strcmp(key, "AuctionID") == 0 || strcmp(key, "ClaimDate") == 0 ||
           strcmp(key, "MediaAutoScale") == 0;
}

static void assert_alike(const char *key, const lludp_llsd *ours, const lludp_llsd *theirs)
{
    if (differs_from_template(key))
        return;
    lludp_llsd_type type = lludp_llsd_type_of(theirs);
    if (lludp_llsd_type_of(ours) != type || lludp_llsd_count(ours) != lludp_llsd_count(theirs))
        fail_msg("%s has another type or size than was recorded", key);
    assert_true((float)lludp_llsd_as_real(ours) == (float)lludp_llsd_as_real(theirs));
    assert_int_equal(lludp_llsd_as_integer(ours), lludp_llsd_as_integer(theirs));
    assert_true(lludp_uuid_equal(lludp_llsd_as_uuid(ours), lludp_llsd_as_uuid(theirs)));
    assert_string_equal(lludp_llsd_as_string(ours), lludp_llsd_as_string(theirs));
    assert_bytes_equal(lludp_llsd_as_binary(ours), lludp_llsd_as_binary(theirs));
    for (size_t i = 0; i < lludp_llsd_count(theirs); i++) {
        const char *inner = type == LLUDP_LLSD_MAP ? lludp_llsd_key_at(theirs, i) : key;
        assert_alike(inner,
                     type == LLUDP_LLSD_MAP ? lludp_llsd_get(ours, inner) : lludp_llsd_at(ours, i),
                     lludp_llsd_at(theirs, i));
    }
}

static void check_event(const lludp_llsd *event)
{
    const char *name = lludp_llsd_as_string(lludp_llsd_get(event, "message"));
    const struct message_type *type = message_types;
    while (strcmp(type->name, name) != 0)
        assert_true(++type < message_types + MESSAGE_TYPE_COUNT);
    const lludp_llsd *theirs = lludp_llsd_get(event, "body");
    lludp_llsd *ours = message_to_llsd(type, read_message(type, theirs));
    assert_alike(name, ours, theirs);
    lludp_llsd_free(ours);
}

/* Returns the number of events in the stream's replies. */
static size_t check_replies(lludp_bytes stream)
{
    static const char start[] = "<llsd><map><key>events</key>";
    static const char end[] = "</llsd>";
    size_t count = 0;
    for (const uint8_t *at = stream.data; stream.size > 0; at++) {
        const uint8_t *limit = stream.data + stream.size;
        at = memmem(at, (size_t)(limit - at), start, strlen(start));
        if (!at)
            break;
        const uint8_t *last = memmem(at, (size_t)(limit - at), end, strlen(end));
        assert_non_null(last);
        lludp_llsd *reply = NULL;
        lludp_bytes document = {at, (size_t)(last - at) + strlen(end)};
        assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_XML, document, &reply), LLUDP_OK);
        const lludp_llsd *events = lludp_llsd_get(reply, "events");
        for (size_t i = 0; i < lludp_llsd_count(events); i++, count++)
            check_event(lludp_llsd_at(events, i));
        lludp_llsd_free(reply);
    }
    return count;
}

static void recorded_events_have_the_same_keys_types_and_values(void **state)
{
    (void)state;
    size_t count = 0;
    for (size_t i = 0; i < CAPTURE_COUNT; i++) {
        struct capture capture = capture_load_or_skip(capture_names[i]);
        for (size_t j = 0; j < capture.stream_count; j++)
            count += check_replies(capture.streams[j].to_client);
        capture_free(&capture);
    }
    assert_int_equal(count, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_teleport_has_the_types_that_a_viewer_reads),
        cmocka_unit_test(an_invalid_message_has_no_queue_form),
        cmocka_unit_test(every_message_survives_the_event_queue),
        cmocka_unit_test(recorded_events_have_the_same_keys_types_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
