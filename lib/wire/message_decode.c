/* From a message's bytes to its struct, and the check of the sender's ids in it.
 *
 * Binary data, and text that is already terminated and well-formed, stay where they are in the
 * body. The struct, its lists and repaired text are carved from the caller's space. */
#include "wire/layout.h"

#include <stdalign.h>

struct decoder {
    lludp_reader reader;
    lludp_decode_space *space;
    size_t space_used;
};

/* Zeroed memory, or NULL with the reader failed. */
static void *carve(struct decoder *decoder, size_t size)
{
    size_t start = (decoder->space_used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (start + size > sizeof decoder->space->bytes) {
        decoder->reader.failed = true;
        return NULL;
    }
    decoder->space_used = start + size;
    return memset(decoder->space->bytes + start, 0, size);
}

/* Repair goes byte for byte, so text is never longer than its length prefix allows. */
static const char *text_of(struct decoder *decoder, lludp_bytes bytes)
{
    if (bytes.size == 0)
        return "";
    const char *text = (const char *)bytes.data;
    size_t length = strnlen(text, bytes.size);
    size_t valid = lludp_utf8_prefix(text, length);
    if (valid == length && length < bytes.size)
        return text;

    char *copy = carve(decoder, length + 1);
    if (!copy)
        return "";
    memcpy(copy, text, length);
    while (valid < length) {
        copy[valid] = '?';
        valid += lludp_utf8_prefix(copy + valid, length - valid);
    }
    return copy;
}

static void copy_plain(lludp_reader *reader, void *member, size_t size)
{
    lludp_bytes bytes = lludp_read_bytes(reader, size);
    if (bytes.size)
        memcpy(member, bytes.data, size);
}

/* The commonest types have cases of their own, where the size of the copy is a constant. */
static void decode_field(struct decoder *decoder, enum field_type type, void *member)
{
    lludp_reader *reader = &decoder->reader;
    switch (type) {
    case FIELD_U8:
        *(uint8_t *)member = lludp_read_u8(reader);
        break;
    case FIELD_U32:
        *(uint32_t *)member = lludp_read_u32(reader);
        break;
    case FIELD_UUID:
        copy_plain(reader, member, sizeof(lludp_uuid));
        break;
    case FIELD_VEC3:
        copy_plain(reader, member, sizeof(lludp_vec3));
        break;
    case FIELD_BOOL:
        *(bool *)member = lludp_read_u8(reader) != 0;
        break;
    case FIELD_QUAT:
        *(lludp_quat *)member = lludp_read_quat(reader);
        break;
    case FIELD_IP:
        *(uint32_t *)member = lludp_read_u32_big_endian(reader);
        break;
    case FIELD_PORT:
        *(uint16_t *)member = __builtin_bswap16(lludp_read_u16(reader));
        break;
    case FIELD_TEXT1:
        *(const char **)member = text_of(decoder, lludp_read_bytes(reader, lludp_read_u8(reader)));
        break;
    case FIELD_TEXT2:
        *(const char **)member = text_of(decoder, lludp_read_bytes(reader, lludp_read_u16(reader)));
        break;
    case FIELD_BYTES1:
        *(lludp_bytes *)member = lludp_read_bytes(reader, lludp_read_u8(reader));
        break;
    case FIELD_BYTES2:
        *(lludp_bytes *)member = lludp_read_bytes(reader, lludp_read_u16(reader));
        break;
    default:
        copy_plain(reader, member, field_plain_size(type));
        break;
    }
}

static void decode_entry(struct decoder *decoder, const struct message_block *block, uint8_t *entry)
{
    for (size_t i = 0; i < block->field_count; i++) {
        const struct message_field *field = &block->fields[i];
        if (!field->queue_only)
            decode_field(decoder, field->type, entry + field->offset);
        else if (field_is_text(field->type))
            *(const char **)(entry + field->offset) = "";
    }
}

static void decode_list(struct decoder *decoder, const struct message_block *block, void *message)
{
    size_t count = block->queue_only ? 0 : lludp_read_u8(&decoder->reader);
    uint8_t *entries = count ? carve(decoder, count * block->entry_size) : NULL;
    if (!entries)
        return;
    /* A list of bare numbers or ids, such as PacketAck's, is one copy. */
    if (field_plain_size(block->fields[0].type) == block->entry_size)
        copy_plain(&decoder->reader, entries, count * block->entry_size);
    else
        for (size_t i = 0; i < count && !decoder->reader.failed; i++)
            decode_entry(decoder, block, entries + i * block->entry_size);
    if (!decoder->reader.failed)
        block_set_list(block, message, (struct block_entries){entries, count});
}

lludp_status lludp_message_decode(lludp_message_number number, lludp_bytes body,
                                  lludp_decode_space *space, void **message)
{
    const struct message_type *type = message_type_find(number);
    if (!type)
        return LLUDP_NOT_FOUND;
    struct decoder decoder = {lludp_reader_of(body), space, type->size};
    uint8_t *members = memset(space->bytes, 0, type->size);

    /* An absent block is decoded all the same: a failed reader gives zeros and empty text. */
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        bool absent = i > 0 && lludp_reader_left(&decoder.reader) == 0;
        if (block->kind == BLOCK_LIST)
            decode_list(&decoder, block, members);
        else
            for (size_t entry = 0; entry < block->count; entry++)
                decode_entry(&decoder, block, members + block->offset + entry * block->entry_size);
        if (decoder.reader.failed && !absent && !block->lenient)
            return LLUDP_MALFORMED;
    }
    *message = members;
    return LLUDP_OK;
}

const char *lludp_message_name(lludp_message_number number)
{
    const struct message_type *type = message_type_find(number);
    return type ? type->name : NULL;
}

static bool holds_identity(enum field_identity which, const void *member,
                           const struct identity *sender)
{
    switch (which) {
    case IDENTITY_AGENT:
        return lludp_uuid_equal(*(const lludp_uuid *)member, sender->agent_id);
    case IDENTITY_SESSION:
        return lludp_uuid_equal(*(const lludp_uuid *)member, sender->session_id);
    case IDENTITY_CIRCUIT:
        return *(const uint32_t *)member == sender->circuit_code;
    default:
        return true;
    }
}

bool message_is_from(const struct message_type *type, const void *message,
                     const struct identity *sender)
{
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        if (!block->names_sender)
            continue;
        struct block_entries entries = block_entries_of(block, message);
        for (size_t entry = 0; entry < entries.count; entry++) {
            for (size_t j = 0; j < block->field_count; j++) {
                const struct message_field *field = &block->fields[j];
                const void *member = block_member(block, entries, entry, field);
                if (!holds_identity(field->identity, member, sender))
                    return false;
            }
        }
    }
    return true;
}
