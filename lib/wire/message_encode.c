/* From a message's struct to its bytes, whole or split over datagrams.
 *
 * A split message repeats all its other blocks in every datagram, and deals out the entries of its
 * splitting lists in order. Sizes are found by encoding, so they cannot disagree with it, and are
 * taken before zero coding. */
#include "base/growth.h"
#include "wire/layout.h"

enum {
    PAYLOAD_FILL = LLUDP_DATAGRAM_FILL - LLUDP_HEADER_SIZE,
    PAYLOAD_MAX = LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE,
};

/* The entries of each block that go into one datagram. */
struct part {
    struct block_entries entries[MESSAGE_BLOCKS_MAX];
    bool continues; /* it is not the message's first */
};

static void write_length(lludp_writer *writer, size_t length, size_t most)
{
    if (length > most)
        writer->failed = true;
    else if (most == UINT8_MAX)
        lludp_write_u8(writer, (uint8_t)length);
    else
        lludp_write_u16(writer, (uint16_t)length);
}

static void write_binary(lludp_writer *writer, const lludp_bytes *bytes, size_t most)
{
    write_length(writer, bytes->size, most);
    lludp_write_bytes(writer, bytes->data, bytes->size);
}

static bool continues_a_character(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

/* Empty text has no NUL, as viewers write it. */
static void write_text(lludp_writer *writer, const char *text, size_t limit, size_t most)
{
    size_t length = text ? strnlen(text, limit ? limit : most - 1) : 0;
    while (length > 0 && continues_a_character(text[length]))
        length--;
    write_length(writer, length ? length + 1 : 0, most);
    lludp_write_bytes(writer, text, length);
    if (length)
        lludp_write_u8(writer, 0);
}

static void write_field(lludp_writer *writer, const struct message_field *field, const void *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        lludp_write_u8(writer, *(const bool *)member);
        break;
    case FIELD_QUAT:
        lludp_write_quat(writer, *(const lludp_quat *)member);
        break;
    case FIELD_IP:
        lludp_write_u32_big_endian(writer, *(const uint32_t *)member);
        break;
    case FIELD_PORT:
        lludp_write_u16(writer, __builtin_bswap16(*(const uint16_t *)member));
        break;
    case FIELD_TEXT1:
        write_text(writer, *(const char *const *)member, field->text_limit, UINT8_MAX);
        break;
    case FIELD_TEXT2:
        write_text(writer, *(const char *const *)member, field->text_limit, UINT16_MAX);
        break;
    case FIELD_BYTES1:
        write_binary(writer, member, UINT8_MAX);
        break;
    case FIELD_BYTES2:
        write_binary(writer, member, UINT16_MAX);
        break;
    default:
        lludp_write_bytes(writer, member, field_plain_size(field->type));
        break;
    }
}

/* A NULL entry is all zeros. */
static void write_entry(lludp_writer *writer, const struct message_block *block,
                        const uint8_t *entry, bool continues)
{
    static const union {
        lludp_vec3d largest;
        lludp_bytes bytes;
    } zero;
    for (size_t i = 0; i < block->field_count; i++) {
        const struct message_field *field = &block->fields[i];
        bool blank = !entry || (field->first_only && continues);
        if (!field->queue_only)
            write_field(writer, field, blank ? (const void *)&zero : entry + field->offset);
    }
}

static void write_part(lludp_writer *writer, const struct message_type *type,
                       const struct part *part)
{
    lludp_write_message_number(writer, type->number);
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = part->entries[i];
        if (block->queue_only)
            continue;
        bool pads = block->padded && entries.count == 0;
        if (block->kind == BLOCK_LIST)
            write_length(writer, entries.count + pads, UINT8_MAX);
        if (pads)
            write_entry(writer, block, NULL, part->continues);
        for (size_t entry = 0; entry < entries.count && !writer->failed; entry++)
            write_entry(writer, block, entries.first + entry * block->entry_size, part->continues);
    }
}

bool message_is_valid(const struct message_type *type, const void *message)
{
    if (!message)
        return type->block_count == 0;
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = block_entries_of(block, message);
        if (block->kind != BLOCK_LIST || entries.count == 0)
            continue;
        if (!entries.first)
            return false;
        if (block->leader && entries.count != block_entries_of(block->leader, message).count)
            return false;
    }
    return true;
}

/* Fills `whole` with all of the message. False if that makes no sense as a datagram. */
static bool gather(const struct message_type *type, const void *message, struct part *whole)
{
    *whole = (struct part){.continues = false};
    if (!message_is_valid(type, message) || (type->block_count > 0 && type->blocks[0].queue_only))
        return false;
    for (size_t i = 0; i < type->block_count; i++)
        whole->entries[i] = block_entries_of(&type->blocks[i], message);
    return true;
}

const void *message_widen(const struct message_type *type, const void *message, size_t size,
                          union message_room *room)
{
    if (size >= type->size || !message)
        return message;
    copy_sized(room, type->size, message, size);
    return room;
}

lludp_status lludp_message_encode(lludp_message_number number, const void *message,
                                  size_t message_size, lludp_writer *writer)
{
    const struct message_type *type = message_type_find(number);
    if (!type)
        return LLUDP_NOT_FOUND;
    union message_room room;
    struct part whole;
    if (!gather(type, message_widen(type, message, message_size, &room), &whole))
        return LLUDP_INVALID;
    write_part(writer, type, &whole);
    return writer->failed ? LLUDP_TOO_LARGE : LLUDP_OK;
}

struct splitter {
    const struct message_type *type;
    struct part rest; /* what is not dealt out yet */
    uint8_t buffer[PAYLOAD_MAX];
};

/* The list whose entries decide how this block is dealt out, or NULL if it is repeated. */
static const struct message_block *dealt_by(const struct message_block *block)
{
    const struct message_block *list = block->leader ? block->leader : block;
    return list->splits ? list : NULL;
}

/* More than PAYLOAD_MAX if it cannot be encoded. */
static size_t size_written(const lludp_writer *writer)
{
    return writer->failed ? PAYLOAD_MAX + 1 : writer->size;
}

static size_t entry_size(struct splitter *splitter, const struct message_block *block,
                         const uint8_t *entry)
{
    lludp_writer writer = lludp_writer_of(splitter->buffer, sizeof splitter->buffer);
    write_entry(&writer, block, entry, false);
    return size_written(&writer);
}

/* The size of the next entry of `list`, together with those of its parallel lists. */
static size_t next_row_size(struct splitter *splitter, const struct message_block *list)
{
    size_t size = 0;
    for (size_t i = 0; i < splitter->type->block_count; i++) {
        const struct message_block *block = &splitter->type->blocks[i];
        if (dealt_by(block) == list && splitter->rest.entries[i].count > 0)
            size += entry_size(splitter, block, splitter->rest.entries[i].first);
    }
    return size;
}

static void take_row(struct splitter *splitter, const struct message_block *list, struct part *part)
{
    for (size_t i = 0; i < splitter->type->block_count; i++) {
        const struct message_block *block = &splitter->type->blocks[i];
        struct block_entries *rest = &splitter->rest.entries[i];
        if (dealt_by(block) == list && rest->count > 0) {
            part->entries[i].count++;
            rest->first += block->entry_size;
            rest->count--;
        }
    }
}

/* Moves a datagram's worth of entries, and at least one, from the rest to `part`. Returns the
 * size of its payload. */
static size_t deal(struct splitter *splitter, struct part *part)
{
    const struct message_type *type = splitter->type;
    *part = splitter->rest;
    splitter->rest.continues = true;
    for (size_t i = 0; i < type->block_count; i++)
        if (dealt_by(&type->blocks[i]))
            part->entries[i].count = 0;
    lludp_writer writer = lludp_writer_of(splitter->buffer, sizeof splitter->buffer);
    write_part(&writer, type, part);
    size_t size = size_written(&writer);

    bool empty = true;
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *list = &type->blocks[i];
        while (list->splits && splitter->rest.entries[i].count > 0) {
            size_t grown = size + next_row_size(splitter, list);
            if (list->padded && part->entries[i].count == 0)
                grown -= entry_size(splitter, list, NULL);
            if (part->entries[i].count == list->count || (grown > PAYLOAD_FILL && !empty))
                return size;
            take_row(splitter, list, part);
            size = grown;
            empty = false;
        }
    }
    return size;
}

static bool all_dealt(const struct splitter *splitter)
{
    for (size_t i = 0; i < splitter->type->block_count; i++)
        if (splitter->type->blocks[i].splits && splitter->rest.entries[i].count > 0)
            return false;
    return true;
}

static bool within_counts(const struct message_type *type, const struct part *part)
{
    for (size_t i = 0; i < type->block_count; i++)
        if (part->entries[i].count > type->blocks[i].count)
            return false;
    return true;
}

lludp_status message_split(const struct message_type *type, const void *message, payload_sink sink,
                           void *context)
{
    struct part whole;
    if (!gather(type, message, &whole))
        return LLUDP_INVALID;
    struct splitter splitter;
    splitter.type = type;

    /* Nearly every message fits one datagram, and is encoded just once. */
    lludp_writer writer = lludp_writer_of(splitter.buffer, PAYLOAD_FILL);
    write_part(&writer, type, &whole);
    if (!writer.failed && within_counts(type, &whole))
        return sink(lludp_written(&writer), context);

    struct part part;
    splitter.rest = whole;
    do {
        if (deal(&splitter, &part) > PAYLOAD_MAX)
            return LLUDP_TOO_LARGE;
    } while (!all_dealt(&splitter));

    lludp_status status;
    splitter.rest = whole;
    do {
        deal(&splitter, &part);
        writer = lludp_writer_of(splitter.buffer, sizeof splitter.buffer);
        write_part(&writer, type, &part);
        status = sink(lludp_written(&writer), context);
    } while (status == LLUDP_OK && !all_dealt(&splitter));
    return status;
}
