/* A mesh: a map in binary LLSD, which places compressed blocks in what follows it.
 *
 * Viewers check no index and no length inside a face, so that is done here. */
#include "grid/asset_formats.h"

#include <stdlib.h>

#include <lludp/bytes.h>

#include "base/inflate.h"
#include "grid/asset_check.h"

enum {
    HEADER_MAX_BYTES = 4096, /* a viewer's first request */
    POSITION_BYTES = 6,      /* also of a normal */
    COORDINATES_BYTES = 4,
    MAX_INFLUENCES = 4,
    END_OF_INFLUENCES = 0xFF,
};

static const char DAMAGED_BLOCK[] = "one of its blocks is damaged";

static const struct block {
    const char *name;
    bool has_faces;
} BLOCKS[] = {
    {"high_lod", true},     {"medium_lod", true}, {"low_lod", true},         {"lowest_lod", true},
    {"physics_mesh", true}, {"skin", false},      {"physics_convex", false},
};

/* NULL also if a key is repeated, which shows in the size: a viewer might believe the other one. */
static lludp_llsd *parse_unambiguous(lludp_bytes bytes, size_t *size)
{
    lludp_llsd *value;
    if (lludp_llsd_parse_binary_prefix(bytes, &value, size) != LLUDP_OK)
        return NULL;
    char *written = NULL;
    size_t written_size;
    const bool is_same =
        lludp_llsd_format(LLUDP_LLSD_AS_BINARY, value, &written, &written_size) == LLUDP_OK &&
        written_size == *size;
    free(written);
    if (is_same)
        return value;
    lludp_llsd_free(value);
    return NULL;
}

/* Viewers take a member of any other type to be empty. */
static lludp_bytes binary_at(const lludp_llsd *face, const char *key)
{
    const lludp_llsd *member = lludp_llsd_get(face, key);
    return lludp_llsd_type_of(member) == LLUDP_LLSD_BINARY ? lludp_llsd_as_binary(member)
                                                           : (lludp_bytes){0};
}

static bool weights_are_whole(lludp_bytes weights)
{
    lludp_reader reader = lludp_reader_of(weights);
    while (!reader.failed && lludp_reader_left(&reader) > 0) {
        for (int i = 0; i < MAX_INFLUENCES && lludp_read_u8(&reader) != END_OF_INFLUENCES; i++)
            lludp_read_u16(&reader);
    }
    return !reader.failed;
}

static const char *face_fault(const lludp_llsd *face)
{
    if (lludp_llsd_get(face, "NoGeometry"))
        return NULL;
    const size_t vertex_count = binary_at(face, "Position").size / POSITION_BYTES;
    const size_t normal_bytes = binary_at(face, "Normal").size;
    const size_t coordinate_bytes = binary_at(face, "TexCoord0").size;
    if ((normal_bytes && normal_bytes < vertex_count * POSITION_BYTES) ||
        (coordinate_bytes && coordinate_bytes < vertex_count * COORDINATES_BYTES) ||
        !weights_are_whole(binary_at(face, "Weights")))
        return "a face has too few normals, coordinates or weights";
    lludp_reader indices = lludp_reader_of(binary_at(face, "TriangleList"));
    while (lludp_reader_left(&indices) >= sizeof(uint16_t)) {
        if (lludp_read_u16(&indices) >= vertex_count)
            return "a triangle names a vertex that is not there";
    }
    return NULL;
}

static const char *content_fault(const struct block *block, lludp_bytes unpacked)
{
    size_t size;
    lludp_llsd *value = parse_unambiguous(unpacked, &size);
    const lludp_llsd_type expected = block->has_faces ? LLUDP_LLSD_ARRAY : LLUDP_LLSD_MAP;
    const char *fault = lludp_llsd_type_of(value) == expected ? NULL : DAMAGED_BLOCK;
    for (size_t i = 0; block->has_faces && !fault && i < lludp_llsd_count(value); i++)
        fault = face_fault(lludp_llsd_at(value, i));
    lludp_llsd_free(value);
    return fault;
}

static const char *unpack(lludp_bytes packed, struct buffer *unpacked)
{
    const bool is_whole = inflate_bytes(packed, ASSET_MAX_MESH_BLOCK_BYTES, unpacked);
    if (unpacked->failed)
        return "the server has no memory to unpack it";
    if (unpacked->size > ASSET_MAX_MESH_BLOCK_BYTES)
        return "one of its blocks unpacks to more than 32 MiB";
    return is_whole ? NULL : DAMAGED_BLOCK;
}

static const char *block_fault(const struct block *block, lludp_bytes packed,
                               size_t *unpacked_bytes)
{
    struct buffer unpacked = {0};
    const char *fault = unpack(packed, &unpacked);
    *unpacked_bytes += unpacked.size;
    if (*unpacked_bytes > ASSET_MAX_MESH_UNPACKED_BYTES)
        fault = "it unpacks to more than 128 MiB";
    if (!fault)
        fault = content_fault(block, buffer_bytes(&unpacked));
    buffer_free(&unpacked);
    return fault;
}

static const char *blocks_fault(const lludp_llsd *header, lludp_bytes rest, size_t *unpacked_bytes)
{
    for (size_t i = 0; i < sizeof BLOCKS / sizeof BLOCKS[0]; i++) {
        const lludp_llsd *place = lludp_llsd_get(header, BLOCKS[i].name);
        const lludp_llsd *size = lludp_llsd_get(place, "size");
        const lludp_llsd *offset = lludp_llsd_get(place, "offset");
        if (place && (lludp_llsd_type_of(size) != LLUDP_LLSD_INTEGER ||
                      lludp_llsd_type_of(offset) != LLUDP_LLSD_INTEGER))
            return "its header is damaged";
        if (lludp_llsd_as_integer(size) == 0 && i == 0)
            return "it has no highest level of detail";
        if (lludp_llsd_as_integer(size) == 0)
            continue;
        lludp_reader reader = lludp_reader_of(rest);
        lludp_read_bytes(&reader, (uint32_t)lludp_llsd_as_integer(offset));
        const lludp_bytes packed = lludp_read_bytes(&reader, (uint32_t)lludp_llsd_as_integer(size));
        const char *fault =
            reader.failed ? "it is cut short" : block_fault(&BLOCKS[i], packed, unpacked_bytes);
        if (fault)
            return fault;
    }
    return NULL;
}

const char *mesh_fault(lludp_bytes content, size_t *unpacked_bytes)
{
    const lludp_bytes start = {content.data,
                               content.size < HEADER_MAX_BYTES ? content.size : HEADER_MAX_BYTES};
    size_t size;
    lludp_llsd *header = parse_unambiguous(start, &size);
    if (!header)
        return "its header is damaged";
    const char *fault = blocks_fault(
        header, (lludp_bytes){content.data + size, content.size - size}, unpacked_bytes);
    lludp_llsd_free(header);
    return fault;
}
