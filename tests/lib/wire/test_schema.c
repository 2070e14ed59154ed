/* Holds the schema against the viewer's message template, and against the tables of what
 * OpenSimulator receives and sends. */
#include "support/testing.h"
#include "wire/layout.h"

#include <lludp/messages.h>

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition, name)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s: expected %s", name, #condition);                                         \
    } while (0)

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const struct message_type *type_named(const char *name)
{
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++)
        if (same(message_types[i].name, name))
            return &message_types[i];
    return NULL;
}

/* One message of the template. Its layout is its words and braces, each followed by a space. */
struct template_message {
    char name[64];
    lludp_message_number number;
    char options[64];
    char layout[4096];
};

static bool next_word(FILE *file, char word[64])
{
    for (;;) {
        int first = fgetc(file);
        if (first == EOF)
            return false;
        if (first == '/') {
            while (first != '\n' && first != EOF)
                first = fgetc(file);
        } else if (first == '{' || first == '}') {
            snprintf(word, 64, "%c", first);
            return true;
        } else if (first > ' ') {
            ungetc(first, file);
            return fscanf(file, "%63[A-Za-z0-9._]", word) == 1;
        }
    }
}

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t used = strlen(text);
    int length = vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    assert_true((size_t)length < size - used);
}

static bool next_template_message(FILE *file, struct template_message *message)
{
    char word[64] = "";
    char frequency[64];
    memset(message, 0, sizeof *message);
    while (!same(word, "{"))
        if (!next_word(file, word))
            return false;
    assert_true(next_word(file, message->name) && next_word(file, frequency) &&
                next_word(file, word));
    message->number = (uint32_t)strtoul(word, NULL, 0) + (same(frequency, "Medium") ? 0xFF00U : 0) +
                      (same(frequency, "Low") ? 0xFFFF0000U : 0);
    for (int depth = 1; next_word(file, word);) {
        depth += same(word, "{") - same(word, "}");
        if (depth == 0)
            break;
        if (depth == 1 && !same(word, "}"))
            append(message->options, sizeof message->options, "%s ", word);
        else
            append(message->layout, sizeof message->layout, "%s ", word);
    }
    return true;
}

static void describe_layout(const struct message_type *type, char *text, size_t size)
{
    static const char *const type_words[] = {
        [FIELD_U8] = "U8",
        [FIELD_U16] = "U16",
        [FIELD_U32] = "U32",
        [FIELD_U64] = "U64",
        [FIELD_S8] = "S8",
        [FIELD_S16] = "S16",
        [FIELD_S32] = "S32",
        [FIELD_F32] = "F32",
        [FIELD_F64] = "F64",
        [FIELD_VEC3] = "LLVector3",
        [FIELD_VEC3D] = "LLVector3d",
        [FIELD_VEC4] = "LLVector4",
        [FIELD_UUID] = "LLUUID",
        [FIELD_FIXED4] = "Fixed 4",
        [FIELD_BOOL] = "BOOL",
        [FIELD_QUAT] = "LLQuaternion",
        [FIELD_IP] = "IPADDR",
        [FIELD_PORT] = "IPPORT",
        [FIELD_TEXT1] = "Variable 1",
        [FIELD_TEXT2] = "Variable 2",
        [FIELD_BYTES1] = "Variable 1",
        [FIELD_BYTES2] = "Variable 2",
    };
    text[0] = '\0';
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        if (block->queue_only)
            continue;
        if (block->kind == BLOCK_ARRAY)
            append(text, size, "{ %s Multiple %u ", block->name, block->count);
        else
            append(text, size, "{ %s %s ", block->name,
                   block->kind == BLOCK_LIST ? "Variable" : "Single");
        for (size_t j = 0; j < block->field_count; j++)
            if (!block->fields[j].queue_only)
                append(text, size, "{ %s %s } ", block->fields[j].name,
                       type_words[block->fields[j].type]);
        append(text, size, "} ");
    }
}

static void check_against_template(const struct message_type *type,
                                   const struct template_message *message)
{
    char layout[sizeof message->layout];
    describe_layout(type, layout, sizeof layout);
    assert_string_equal(type->name, message->name);
    assert_string_equal(layout, message->layout);
    if (strstr(message->options, "UDPBlackListed"))
        EXPECT(type->transport == TRANSPORT_QUEUE, type->name);
    if (strstr(message->options, "UDPDeprecated"))
        EXPECT(type->transport != TRANSPORT_UDP, type->name);
}

static void numbers_layouts_and_trust_agree_with_the_template(void **state)
{
    (void)state;
    FILE *file = fopen(shared_file_or_skip("protocol/message_template.msg"), "r");
    assert_non_null(file);
    size_t read = 0;
    size_t known = 0;
    size_t trusted = 0;
    for (struct template_message message; next_template_message(file, &message); read++) {
        bool is_trusted = starts_with(message.options, "Trusted");
        EXPECT(message_is_trusted(message.number) == is_trusted, message.name);
        trusted += is_trusted;
        const struct message_type *type = message_type_find(message.number);
        if (type) {
            check_against_template(type, &message);
            known++;
        }
    }
    fclose(file);
    assert_int_equal(read, 483);
    assert_int_equal(known, MESSAGE_TYPE_COUNT - 1); /* all but ObjectPhysicsProperties */

    for (uint32_t low = 0; low <= UINT16_MAX; low++)
        trusted -= (size_t)message_is_trusted(low) + message_is_trusted(0xFFFF0000 | low);
    assert_int_equal(trusted, 0);
}

enum { COLUMNS_MAX = 7 };

/* Calls `check` with each row's message and columns. Returns the number of rows. */
static size_t for_each_row(const char *table,
                           void (*check)(const struct message_type *type, char *const *columns))
{
    FILE *file = fopen(shared_file_or_skip(table), "r");
    assert_non_null(file);
    char line[512];
    assert_non_null(fgets(line, sizeof line, file));
    size_t count = 0;
    for (; fgets(line, sizeof line, file); count++) {
        char *columns[COLUMNS_MAX];
        char *rest = line;
        for (size_t i = 0; i < COLUMNS_MAX; i++)
            columns[i] = strsep(&rest, "\t\n");
        const struct message_type *type = type_named(line);
        EXPECT(type != NULL, line);
        check(type, columns);
    }
    fclose(file);
    return count;
}

static void check_inbound(const struct message_type *type, char *const *columns)
{
    EXPECT(type->inbound == (type->number != LLUDP_MESSAGE_INVENTORY_DESCENDENTS), columns[0]);
}

static void exactly_the_listed_untrusted_messages_are_accepted(void **state)
{
    (void)state;
    enum { REFUSED_ROWS = 1, CIRCUIT_MESSAGES = 3 };
    enum { UNLISTED = 3 }; /* ObjectCategory, ObjectDelete and RezObjectFromNotecard */
    size_t rows = for_each_row("protocol/inbound.tsv", check_inbound);
    size_t accepted = 0;
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++)
        accepted += message_types[i].inbound;
    assert_int_equal(accepted, rows - REFUSED_ROWS + CIRCUIT_MESSAGES + UNLISTED);
}

/* OpenSimulator would split these, but their lists are short or mean something only whole. */
static bool is_kept_whole(const struct message_type *type)
{
    static const char *const names[] = {
        "AgentWearablesUpdate", "AlertMessage",  "ScriptDialog",          "RegionInfo",
        "TelehubInfo",          "PayPriceReply", "ScriptTeleportRequest", "TeleportFailed",
        "AcceptCallingCard",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same(names[i], type->name))
            return true;
    return false;
}

static void check_outbound(const struct message_type *type, char *const *columns)
{
    enum { NAME, SUBJECT, TRANSPORT, THROTTLE, RELIABLE, ZERO_CODED, SPLIT };
    static const char *const categories[] = {"resend", "land",    "wind",  "cloud",
                                             "task",   "texture", "asset", "unthrottled"};
    const char *name = columns[NAME];
    EXPECT(type->transport != TRANSPORT_NONE, name);
    if (same(columns[TRANSPORT], "eq"))
        EXPECT(type->transport == TRANSPORT_QUEUE, name);
    else if (same(columns[TRANSPORT], "eq-else-udp"))
        EXPECT(type->transport != TRANSPORT_UDP, name);
    else
        EXPECT(type->transport != TRANSPORT_QUEUE, name);
    if (type->transport == TRANSPORT_QUEUE)
        return;

    EXPECT(starts_with(columns[THROTTLE], categories[type->category]), name);
    EXPECT(type->reliable == starts_with(columns[RELIABLE], "yes"), name);
    EXPECT(type->zero_coded == starts_with(columns[ZERO_CODED], "yes"), name);
    bool splits = false;
    for (size_t i = 0; i < type->block_count; i++)
        splits |= type->blocks[i].splits;
    if (strstr(columns[SPLIT], "auto") || starts_with(columns[SPLIT], "by block"))
        EXPECT(splits != is_kept_whole(type), name);
}

static void exactly_the_listed_messages_are_sent_and_in_the_listed_way(void **state)
{
    (void)state;
    enum { UNLISTED = 1 }; /* DeRezAck */
    size_t rows = for_each_row("protocol/outbound.tsv", check_outbound);
    size_t sent = 0;
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++)
        sent += message_types[i].transport != TRANSPORT_NONE;
    assert_int_equal(sent, rows + UNLISTED);
}

static void every_type_is_found_by_its_number(void **state)
{
    (void)state;
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
        const struct message_type *type = &message_types[i];
        assert_int_equal(type->index, i);
        assert_ptr_equal(message_type_find(type->number), type);
        assert_string_equal(lludp_message_name(type->number), type->name);
        EXPECT(!(type->inbound && message_is_trusted(type->number)), type->name);
    }
    assert_null(message_type_find(0));
    assert_null(lludp_message_name(0xFFFF7777));
}

/* At worst every list is full, and every text is repaired into an aligned copy. */
static void the_decode_space_holds_the_largest_message(void **state)
{
    (void)state;
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
        const struct message_type *type = &message_types[i];
        size_t size = type->size + LLUDP_DATAGRAM_MAX;
        for (size_t j = 0; j < type->block_count; j++) {
            const struct message_block *block = &type->blocks[j];
            size_t entry_size = block->entry_size;
            for (size_t k = 0; k < block->field_count; k++)
                entry_size += field_is_text(block->fields[k].type) ? _Alignof(max_align_t) : 0;
            size += (block->kind == BLOCK_LIST ? UINT8_MAX : block->count) * entry_size +
                    _Alignof(max_align_t);
        }
        EXPECT(size <= LLUDP_DECODE_SPACE, type->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_layouts_and_trust_agree_with_the_template),
        cmocka_unit_test(exactly_the_listed_untrusted_messages_are_accepted),
        cmocka_unit_test(exactly_the_listed_messages_are_sent_and_in_the_listed_way),
        cmocka_unit_test(every_type_is_found_by_its_number),
        cmocka_unit_test(the_decode_space_holds_the_largest_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
