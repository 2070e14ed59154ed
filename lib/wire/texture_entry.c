/* TextureEntry: one section for each member of a face.
 *
 *   section    default value | any number of (face mask, value) | 0
 *   face mask  groups of seven bits, most significant first, with 0x80 on all but the last
 *
 * The last section may be missing, and viewers leave off its closing 0. */
#include <lludp/packed.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they travel");

enum { MASK_GROUP_BITS = 7, MASK_GROUP = 0x7F, MASK_CONTINUES = 0x80 };

struct section {
    size_t offset;
    size_t size;
};

#define SECTION(member) offsetof(lludp_face, member), sizeof((lludp_face *)NULL)->member

static const struct section sections[] = {
    {SECTION(texture_id)}, {SECTION(inverted_color)}, {SECTION(repeats_s)},   {SECTION(repeats_t)},
    {SECTION(offset_s)},   {SECTION(offset_t)},       {SECTION(rotation)},    {SECTION(surface)},
    {SECTION(media)},      {SECTION(glow)},           {SECTION(material_id)},
};

enum { SECTION_COUNT = sizeof sections / sizeof sections[0] };

static uint64_t first_faces(size_t count)
{
    return ((uint64_t)1 << count) - 1;
}

void lludp_texture_entry_fill(lludp_texture_entry *entry, lludp_uuid texture_id)
{
    for (size_t face = 0; face < LLUDP_FACES_MAX; face++)
        entry->faces[face] = (lludp_face){.texture_id = texture_id, .repeats_s = 1, .repeats_t = 1};
}

static uint64_t read_mask(lludp_reader *reader)
{
    uint64_t mask = 0;
    uint8_t group;
    do {
        group = lludp_read_u8(reader);
        mask = mask << MASK_GROUP_BITS | (group & MASK_GROUP);
        reader->failed |= mask > first_faces(LLUDP_FACES_MAX);
    } while (group & MASK_CONTINUES);
    return mask;
}

static void read_section(lludp_reader *reader, struct section section, lludp_texture_entry *entry)
{
    uint64_t mask = first_faces(LLUDP_FACES_MAX);
    while (mask) {
        lludp_bytes value = lludp_read_bytes(reader, section.size);
        if (value.size == 0)
            return;
        for (; mask; mask &= mask - 1)
            memcpy((uint8_t *)&entry->faces[__builtin_ctzll(mask)] + section.offset, value.data,
                   value.size);
        mask = lludp_reader_left(reader) ? read_mask(reader) : 0;
    }
}

lludp_status lludp_texture_entry_parse(lludp_bytes bytes, lludp_texture_entry *entry)
{
    if (bytes.size > LLUDP_TEXTURE_ENTRY_MAX)
        return LLUDP_TOO_LARGE;
    memset(entry, 0, sizeof *entry);
    lludp_reader reader = lludp_reader_of(bytes);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (i < SECTION_COUNT - 1 || lludp_reader_left(&reader))
            read_section(&reader, sections[i], entry);
    if (reader.failed || lludp_reader_left(&reader))
        return LLUDP_MALFORMED;
    for (size_t face = 0; face < LLUDP_FACES_MAX; face++)
        if (!isfinite(entry->faces[face].repeats_s) || !isfinite(entry->faces[face].repeats_t))
            return LLUDP_MALFORMED;
    return LLUDP_OK;
}

static void write_mask(lludp_writer *writer, uint64_t mask)
{
    int top_bit = 63 - __builtin_clzll(mask);
    for (int shift = top_bit - top_bit % MASK_GROUP_BITS; shift > 0; shift -= MASK_GROUP_BITS)
        lludp_write_u8(writer, (uint8_t)(mask >> shift | MASK_CONTINUES));
    lludp_write_u8(writer, mask & MASK_GROUP);
}

/* The value of the lowest face in `mask`. */
static const void *value_of(const lludp_texture_entry *entry, struct section section, uint64_t mask)
{
    return (const uint8_t *)&entry->faces[__builtin_ctzll(mask)] + section.offset;
}

static void write_section(lludp_writer *writer, struct section section,
                          const lludp_texture_entry *entry, uint64_t faces)
{
    uint64_t groups[LLUDP_FACES_MAX]; /* of faces that share a value */
    size_t group_count = 0;
    uint64_t largest = 0;
    while (faces) {
        const void *value = value_of(entry, section, faces);
        uint64_t group = 0;
        for (uint64_t rest = faces; rest; rest &= rest - 1)
            if (memcmp(value, value_of(entry, section, rest), section.size) == 0)
                group |= rest & -rest;
        if (__builtin_popcountll(group) > __builtin_popcountll(largest))
            largest = group;
        groups[group_count++] = group;
        faces &= ~group;
    }

    lludp_write_bytes(writer, value_of(entry, section, largest), section.size);
    for (size_t i = 0; i < group_count; i++) {
        if (groups[i] == largest)
            continue;
        write_mask(writer, groups[i]);
        lludp_write_bytes(writer, value_of(entry, section, groups[i]), section.size);
    }
}

void lludp_write_texture_entry(lludp_writer *writer, const lludp_texture_entry *entry,
                               size_t face_count)
{
    if (face_count == 0 || face_count > LLUDP_FACES_MAX) {
        writer->failed = true;
        return;
    }
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (i > 0)
            lludp_write_u8(writer, 0);
        write_section(writer, sections[i], entry, first_faces(face_count));
    }
}
