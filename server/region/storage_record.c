/* Records: how the members of a struct are stored. */
#include "region/storage_record.h"

#include "base/text.h"

enum { ENTRY_HEADER_SIZE = 3 };

static const size_t NUMBER_SIZES[] = {
    [MEMBER_BOOL] = 1, [MEMBER_8] = 1, [MEMBER_16] = 2, [MEMBER_32] = 4, [MEMBER_64] = 8};

/* Copies numbers between the machine's byte order and little-endian, in either direction. */
static void copy_numbers(uint8_t *to, const uint8_t *from, const struct member *member)
{
    const size_t flip = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? NUMBER_SIZES[member->type] - 1 : 0;
    for (size_t i = 0; i < member->size; i++)
        to[i] = from[i ^ flip];
}

static bool is_all_zeros(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Gives the room for the value, or NULL with the buffer failed. */
static uint8_t *open_entry(struct buffer *out, uint8_t tag, size_t size)
{
    out->failed |= size > UINT16_MAX;
    uint8_t *entry = buffer_extend(out, ENTRY_HEADER_SIZE + size);
    if (!entry)
        return NULL;
    lludp_writer header = lludp_writer_of(entry, ENTRY_HEADER_SIZE);
    lludp_write_u8(&header, tag);
    lludp_write_u16(&header, (uint16_t)size);
    return entry + ENTRY_HEADER_SIZE;
}

void record_write_entry(struct buffer *out, uint8_t tag, lludp_bytes value)
{
    uint8_t *room = value.size > 0 ? open_entry(out, tag, value.size) : NULL;
    if (room)
        memcpy(room, value.data, value.size);
}

void record_write_members(struct buffer *out, const struct layout *layout, const void *from)
{
    for (size_t tag = 0; tag < layout->tag_count; tag++) {
        const struct member *member = &layout->members[tag];
        const void *value = (const uint8_t *)from + member->offset;
        if (member->type == MEMBER_TEXT) {
            const char *text = *(char *const *)value;
            record_write_entry(out, (uint8_t)tag, text_bytes(text));
        } else if (member->size > 0 && !is_all_zeros(value, member->size)) {
            uint8_t *room = open_entry(out, (uint8_t)tag, member->size);
            if (room)
                copy_numbers(room, value, member);
        }
    }
}

void record_close(struct buffer *out)
{
    buffer_append(out, &(uint8_t){RECORD_END}, 1);
}

void record_write(struct buffer *out, const struct layout *layout, const void *from)
{
    record_write_members(out, layout, from);
    record_close(out);
}

bool record_next_entry(lludp_reader *in, uint8_t *tag, lludp_bytes *value)
{
    *tag = lludp_read_u8(in);
    if (*tag == RECORD_END)
        return false;
    *value = lludp_read_bytes(in, lludp_read_u16(in));
    return !in->failed;
}

bool record_is_damaged(struct error *error)
{
    return error_set(error, "its record is damaged");
}

static bool reset_members(const struct layout *layout, void *into, struct error *error)
{
    for (size_t tag = 0; tag < layout->tag_count; tag++) {
        const struct member *member = &layout->members[tag];
        void *value = (uint8_t *)into + member->offset;
        if (member->type != MEMBER_TEXT)
            memset(value, 0, member->size);
        else if (!text_replace(value, "", 0))
            return error_no_memory(error);
    }
    return true;
}

bool record_read_member(const struct layout *layout, uint8_t tag, lludp_bytes value, void *into,
                        struct error *error)
{
    if (tag >= layout->tag_count || layout->members[tag].size == 0 || value.size == 0)
        return record_is_damaged(error);
    const struct member *member = &layout->members[tag];
    void *place = (uint8_t *)into + member->offset;
    if (member->type == MEMBER_TEXT)
        return text_replace(place, (const char *)value.data, value.size) || error_no_memory(error);
    if (value.size != member->size || (member->type == MEMBER_BOOL && value.data[0] > 1))
        return record_is_damaged(error);
    copy_numbers(place, value.data, member);
    return true;
}

bool record_read(lludp_reader *in, const struct layout *layout, void *into, struct error *error)
{
    if (!reset_members(layout, into, error))
        return false;
    uint8_t tag;
    for (lludp_bytes value; record_next_entry(in, &tag, &value);) {
        if (!record_read_member(layout, tag, value, into, error))
            return false;
    }
    return !in->failed || record_is_damaged(error);
}
