/* The first two bytes choose a message, and the rest is its body. What decodes has valid text, and
 * can be checked, converted, split and encoded; its encoding decodes and encodes to itself. */
#include "fuzzing.h"
#include "wire/layout.h"

static void check_text(const struct message_type *type, const void *message)
{
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = block_entries_of(block, message);
        for (size_t j = 0; j < block->field_count; j++) {
            const struct message_field *field = &block->fields[j];
            for (size_t entry = 0; field_is_text(field->type) && entry < entries.count; entry++) {
                const char *text = *(const char *const *)block_member(block, entries, entry, field);
                REQUIRE(text && lludp_utf8_prefix(text, strlen(text)) == strlen(text));
            }
        }
    }
}

static lludp_status check_payload(lludp_bytes payload, void *context)
{
    (void)context;
    REQUIRE(payload.size > 0 && LLUDP_HEADER_SIZE + payload.size <= LLUDP_DATAGRAM_MAX);
    return LLUDP_OK;
}

static void check_encoding(lludp_message_number number, const void *message)
{
    static uint8_t first_bytes[2 * LLUDP_DATAGRAM_MAX];
    static uint8_t second_bytes[2 * LLUDP_DATAGRAM_MAX];
    static lludp_decode_space space;
    lludp_writer first = lludp_writer_of(first_bytes, sizeof first_bytes);
    lludp_status status = lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &first);
    if (status == LLUDP_INVALID) /* parallel lists of different lengths, or no UDP form */
        return;
    REQUIRE(status == LLUDP_OK);

    lludp_writer second = lludp_writer_of(second_bytes, sizeof second_bytes);
    lludp_write_message_number(&second, number);
    lludp_bytes body = {first.data + second.size, first.size - second.size};
    second.size = 0;
    void *again = NULL;
    REQUIRE(lludp_message_decode(number, body, &space, &again) == LLUDP_OK);
    REQUIRE(lludp_message_encode(number, again, LLUDP_LIBRARY_SIZE, &second) == LLUDP_OK);
    REQUIRE(same_bytes(lludp_written(&first), lludp_written(&second)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lludp_decode_space space;
    static const struct identity sender;
    lludp_reader reader = lludp_reader_of((lludp_bytes){data, size});
    const struct message_type *type = &message_types[lludp_read_u16(&reader) % MESSAGE_TYPE_COUNT];
    lludp_bytes body = lludp_read_bytes(&reader, lludp_reader_left(&reader));
    void *message = NULL;
    if (body.size > LLUDP_DATAGRAM_MAX ||
        lludp_message_decode(type->number, body, &space, &message) != LLUDP_OK)
        return 0;
    check_text(type, message);
    message_is_from(type, message, &sender);
    lludp_llsd_free(message_to_llsd(type, message));
    message_split(type, message, check_payload, NULL);
    check_encoding(type->number, message);
    return 0;
}
