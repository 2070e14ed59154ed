/* Textures, sounds and animations. */
#include "grid/asset_formats.h"

#include <lludp/bytes.h>

#include "grid/asset_check.h"

static const char CUT_SHORT[] = "it is cut short";

static bool read_literal(lludp_reader *reader, const char *literal)
{
    lludp_bytes bytes = lludp_read_bytes(reader, strlen(literal));
    return bytes.size && memcmp(bytes.data, literal, bytes.size) == 0;
}

/* JPEG 2000 (ITU-T T.800, annex A): a main header of marked segments, tile parts, an end mark. */

enum {
    START_OF_CODESTREAM = 0xFF4F,
    IMAGE_SIZE = 0xFF51,
    CODING_STYLE = 0xFF52,
    QUANTISATION = 0xFF5C,
    START_OF_TILE = 0xFF90,
    END_OF_CODESTREAM = 0xFFD9,
};

enum { MAX_CHANNELS = 5, MAX_TILES = 4096, TILE_HEADER_BYTES = 12, MARKER_BYTES = 2 };

static uint16_t read_u16_big_endian(lludp_reader *reader)
{
    return __builtin_bswap16(lludp_read_u16(reader));
}

/* Its length counts itself. */
static lludp_reader read_segment(lludp_reader *reader)
{
    return lludp_reader_of(lludp_read_bytes(reader, read_u16_big_endian(reader) - (size_t)2));
}

static const char *image_size_fault(lludp_reader segment)
{
    enum { END, START, TILE, TILE_START, PAIR_COUNT };
    uint64_t pairs[PAIR_COUNT][2], tiles = 1;
    lludp_read_u16(&segment);
    for (int i = 0; i < 2 * PAIR_COUNT; i++)
        pairs[i / 2][i % 2] = lludp_read_u32_big_endian(&segment);
    size_t channels = read_u16_big_endian(&segment);
    if (channels == 0 || channels > MAX_CHANNELS || lludp_reader_left(&segment) != 3 * channels)
        return "it must have 1 to 5 channels";
    /* Viewers read every channel as if it were as large as the picture. */
    while (channels-- > 0) {
        lludp_read_u8(&segment); /* its depth */
        const unsigned step_x = lludp_read_u8(&segment), step_y = lludp_read_u8(&segment);
        if (step_x != 1 || step_y != 1)
            return "each channel must have a sample for every pixel";
    }
    for (int axis = 0; axis < 2; axis++) {
        uint64_t end = pairs[END][axis], start = pairs[START][axis], tile = pairs[TILE][axis];
        if (end <= start || end - start > ASSET_MAX_TEXTURE_SIDE)
            return "each side must be 1 to 4096 pixels";
        if (tile == 0 || pairs[TILE_START][axis] > start)
            return "its tiles do not cover it";
        tiles *= (end - pairs[TILE_START][axis] + tile - 1) / tile;
        if (tiles > MAX_TILES)
            return "it has more than 4096 tiles";
    }
    return NULL;
}

/* The reader stands after the first part's marker. */
static const char *tile_parts_fault(lludp_reader *reader)
{
    uint16_t marker;
    do {
        lludp_reader header = read_segment(reader);
        lludp_read_u16(&header);
        size_t size = lludp_read_u32_big_endian(&header);
        /* A size of zero means all but the end mark. */
        lludp_read_bytes(reader, size ? size - TILE_HEADER_BYTES
                                      : lludp_reader_left(reader) - MARKER_BYTES);
        marker = read_u16_big_endian(reader);
    } while (marker == START_OF_TILE);
    return marker == END_OF_CODESTREAM ? NULL : CUT_SHORT;
}

const char *texture_fault(lludp_bytes content)
{
    lludp_reader reader = lludp_reader_of(content);
    const uint16_t first = read_u16_big_endian(&reader), second = read_u16_big_endian(&reader);
    if (first != START_OF_CODESTREAM || second != IMAGE_SIZE)
        return "it must be a bare JPEG 2000 codestream";
    const char *fault = image_size_fault(read_segment(&reader));
    if (fault)
        return reader.failed ? CUT_SHORT : fault;
    bool has_style = false, has_quantisation = false;
    for (uint16_t marker; (marker = read_u16_big_endian(&reader)) != START_OF_TILE;) {
        if (marker >> 8 != 0xFF)
            return reader.failed ? CUT_SHORT : "its header is damaged";
        has_style |= marker == CODING_STYLE;
        has_quantisation |= marker == QUANTISATION;
        read_segment(&reader);
    }
    return has_style && has_quantisation ? tile_parts_fault(&reader) : "its header is incomplete";
}

/* Ogg (RFC 3533): pages of one stream, the first of which holds Vorbis' identification header. */

enum { OGG_FIRST_PAGE = 2, OGG_LAST_PAGE = 4, MAX_SAMPLES_PER_S = 192000 };

static const char *vorbis_header_fault(lludp_bytes page)
{
    lludp_reader reader = lludp_reader_of(page);
    if (!read_literal(&reader, "\001vorbis") || lludp_read_u32(&reader) != 0)
        return "it must be Ogg Vorbis";
    unsigned channels = lludp_read_u8(&reader);
    uint32_t samples_per_s = lludp_read_u32(&reader);
    if (channels == 0 || channels > 2)
        return "it must be mono or stereo";
    return samples_per_s && samples_per_s <= MAX_SAMPLES_PER_S ? NULL : "its sample rate is absurd";
}

const char *sound_fault(lludp_bytes content)
{
    lludp_reader reader = lludp_reader_of(content);
    uint32_t first_stream = 0;
    for (uint32_t page = 0;; page++) {
        if (!read_literal(&reader, "OggS") || lludp_read_u8(&reader) != 0)
            return page ? CUT_SHORT : "it must be Ogg Vorbis";
        unsigned flags = lludp_read_u8(&reader);
        uint64_t samples = lludp_read_u64(&reader);
        uint32_t stream = lludp_read_u32(&reader), number = lludp_read_u32(&reader);
        lludp_read_u32(&reader); /* a checksum, which decoders verify */
        size_t size = 0;
        for (unsigned left = lludp_read_u8(&reader); left > 0; left--)
            size += lludp_read_u8(&reader);
        lludp_bytes body = lludp_read_bytes(&reader, size);
        if (reader.failed)
            return CUT_SHORT;
        first_stream = page ? first_stream : stream;
        if (stream != first_stream || number != page || (page == 0) != !!(flags & OGG_FIRST_PAGE))
            return "its pages are out of order";
        const char *fault = page ? NULL : vorbis_header_fault(body);
        if (fault)
            return fault;
        if (flags & OGG_LAST_PAGE)
            return samples ? NULL : "it holds no sound";
    }
}

/* An animation: a header, joints with their rotation and position keys, then constraints. */

enum { MAX_JOINTS = 216, MAX_CONSTRAINTS = 10, CONSTRAINT_BYTES = 86, LAST_HAND_POSE = 14 };

static void skip_text(lludp_reader *reader)
{
    while (lludp_read_u8(reader) != 0)
        continue;
}

static bool read_times(lludp_reader *reader, int count)
{
    bool are_finite = true;
    while (count-- > 0)
        are_finite &= isfinite(lludp_read_f32(reader)) != 0;
    return are_finite;
}

const char *animation_fault(lludp_bytes content)
{
    lludp_reader reader = lludp_reader_of(content);
    unsigned major = lludp_read_u16(&reader), minor = lludp_read_u16(&reader);
    if (major + minor != 1)
        return "it must be in the viewer's binary form, version 1.0 or 0.1";
    const size_t key_bytes = major ? 4 * sizeof(uint16_t) : 4 * sizeof(float);
    lludp_read_u32(&reader); /* priority */
    bool is_sane = read_times(&reader, 1);
    skip_text(&reader); /* facial expression */
    is_sane &= read_times(&reader, 2);
    lludp_read_u32(&reader); /* whether it loops */
    is_sane &= read_times(&reader, 2);
    is_sane &= lludp_read_u32(&reader) <= LAST_HAND_POSE;
    uint32_t joints = lludp_read_u32(&reader);
    if (!is_sane || joints == 0 || joints > MAX_JOINTS)
        return reader.failed ? CUT_SHORT : "its header is damaged";
    while (joints-- > 0) {
        skip_text(&reader);
        lludp_read_u32(&reader); /* priority */
        lludp_read_bytes(&reader, lludp_read_u32(&reader) * key_bytes);
        lludp_read_bytes(&reader, lludp_read_u32(&reader) * key_bytes);
    }
    /* Viewers pass over a longer list of constraints. */
    size_t constraints = lludp_read_u32(&reader);
    lludp_read_bytes(&reader, constraints <= MAX_CONSTRAINTS ? constraints * CONSTRAINT_BYTES : 0);
    return reader.failed ? CUT_SHORT : NULL;
}
