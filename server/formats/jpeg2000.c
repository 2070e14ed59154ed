/* A few bytes of header can make OpenJPEG set aside gigabytes, so every header is read here first,
 * and only the plain layouts that viewers and their tools write are let through. */
#include "formats/jpeg2000.h"

#include <lludp/bytes.h>
#include <string.h>

enum {
    MARKER_START = 0xFF4F,
    MARKER_SIZE = 0xFF51,
    MARKER_CODING = 0xFF52,
    MARKER_TILE_PART = 0xFF90,
    MARKER_DATA = 0xFF93,
    MARKER_END = 0xFFD9,

    MAX_COMPONENTS = 5,
    UNSIGNED_8_BITS = 7,
    MAX_TILES_ALONG = 4,
    MAX_LAYERS = 64,
    MAX_LEVELS = 10,
    HAS_PRECINCTS = 1,
    MIN_BLOCK_EXPONENT = 2, /* as it is written: 16 pixels */
    MIN_PRECINCT_EXPONENT = 5,
    MAX_PART_BYTES = 16 << 20, /* room is made for the stated length, even if it is cut short */
    STREAM_BUFFER_BYTES = 16 << 10,
};

static uint16_t read_u16_big_endian(lludp_reader *reader)
{
    const uint8_t high = lludp_read_u8(reader);
    return (uint16_t)(high << 8 | lludp_read_u8(reader));
}

static bool size_is_plain(lludp_reader *segment, uint32_t max_side)
{
    enum { PICTURE, PICTURE_OFFSET, TILE, TILE_OFFSET, PAIRS };
    uint64_t pairs[PAIRS][2];
    read_u16_big_endian(segment);
    for (int i = 0; i < 2 * PAIRS; i++)
        pairs[i / 2][i % 2] = lludp_read_u32_big_endian(segment);
    for (int axis = 0; axis < 2; axis++) {
        const uint64_t side = pairs[PICTURE][axis];
        if (side == 0 || side > max_side || pairs[PICTURE_OFFSET][axis] != 0 ||
            pairs[TILE_OFFSET][axis] != 0 || pairs[TILE][axis] * MAX_TILES_ALONG < side)
            return false;
    }
    const uint16_t components = read_u16_big_endian(segment);
    bool is_plain = components >= 3 && components <= MAX_COMPONENTS;
    for (uint16_t i = 0; i < components && is_plain; i++)
        is_plain = lludp_read_u8(segment) == UNSIGNED_8_BITS && lludp_read_u16(segment) == 0x0101;
    return is_plain;
}

static bool coding_is_plain(lludp_reader *segment)
{
    const uint8_t style = lludp_read_u8(segment);
    lludp_read_u8(segment); /* the order of progression */
    const uint16_t layers = read_u16_big_endian(segment);
    lludp_read_u8(segment); /* the colour transform */
    const int levels = lludp_read_u8(segment);
    const uint8_t block_width = lludp_read_u8(segment), block_height = lludp_read_u8(segment);
    lludp_read_u16(segment); /* the blocks' style and the wavelet */
    bool is_plain = layers <= MAX_LAYERS && levels <= MAX_LEVELS &&
                    block_width >= MIN_BLOCK_EXPONENT && block_height >= MIN_BLOCK_EXPONENT;
    for (int halvings = levels; style & HAS_PRECINCTS && halvings >= 0; halvings--) {
        const uint8_t exponents = lludp_read_u8(segment);
        is_plain &= (exponents & 0x0F) + halvings >= MIN_PRECINCT_EXPONENT &&
                    (exponents >> 4) + halvings >= MIN_PRECINCT_EXPONENT;
    }
    return is_plain;
}

static bool segment_is_plain(uint16_t marker, lludp_reader *segment, uint32_t max_side)
{
    if (marker == MARKER_SIZE)
        return size_is_plain(segment, max_side);
    if (marker == MARKER_CODING)
        return coding_is_plain(segment);
    /* Lengths, quantisation, registration, comments and tile parts. Any other may change the
     * layout, or make the decoder search its body for a marker. */
    static const uint8_t HARMLESS[] = {0x55, 0x57, 0x58, 0x5C, 0x5D, 0x63, 0x64, 0x90};
    return marker >> 8 == 0xFF && memchr(HARMLESS, marker & 0xFF, sizeof HARMLESS);
}

bool jpeg2000_is_plain(lludp_bytes texture, uint32_t max_side)
{
    lludp_reader reader = lludp_reader_of(texture);
    if (!texture.data || read_u16_big_endian(&reader) != MARKER_START)
        return false;
    size_t left_after_part = 0;
    while (lludp_reader_left(&reader) > 0) {
        const size_t left = lludp_reader_left(&reader);
        const uint16_t marker = read_u16_big_endian(&reader);
        if (marker == MARKER_END)
            break;
        if (marker == MARKER_DATA) {
            lludp_read_bytes(&reader, lludp_reader_left(&reader) - left_after_part);
        } else {
            const size_t size = read_u16_big_endian(&reader) - sizeof(uint16_t);
            lludp_reader segment = lludp_reader_of(lludp_read_bytes(&reader, size));
            if (!segment.data || !segment_is_plain(marker, &segment, max_side) || segment.failed)
                return false;
            if (marker == MARKER_TILE_PART) {
                read_u16_big_endian(&segment);
                /* A length of 0 means all the rest. */
                const size_t length = lludp_read_u32_big_endian(&segment);
                if (length > MAX_PART_BYTES)
                    return false;
                left_after_part = length > 0 && length < left ? left - length : 0;
            }
        }
        if (reader.failed)
            return false;
    }
    return true;
}

static OPJ_SIZE_T read_some(void *buffer, OPJ_SIZE_T size, void *context)
{
    lludp_reader *reader = context;
    const size_t left = lludp_reader_left(reader);
    const lludp_bytes piece = lludp_read_bytes(reader, size < left ? size : left);
    if (piece.size == 0)
        return (OPJ_SIZE_T)-1;
    memcpy(buffer, piece.data, piece.size);
    return piece.size;
}

static OPJ_OFF_T skip_some(OPJ_OFF_T size, void *context)
{
    lludp_reader *reader = context;
    if (size < 0 || (size_t)size > lludp_reader_left(reader))
        return -1;
    lludp_read_bytes(reader, (size_t)size);
    return size;
}

static bool choose_smallest(opj_codec_t *codec)
{
    opj_codestream_info_v2_t *info = opj_get_cstr_info(codec);
    const opj_tccp_info_t *coding = info ? info->m_default_tile_info.tccp_info : NULL;
    const bool is_chosen =
        coding && opj_set_decoded_resolution_factor(codec, coding->numresolutions - 1);
    opj_destroy_cstr_info(&info);
    return is_chosen;
}

opj_image_t *jpeg2000_decode(lludp_bytes texture, enum jpeg2000_size size)
{
    lludp_reader reader = lludp_reader_of(texture);
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(STREAM_BUFFER_BYTES, OPJ_TRUE);
    opj_image_t *image = NULL;
    if (codec && stream) {
        opj_stream_set_user_data(stream, &reader, NULL);
        opj_stream_set_user_data_length(stream, texture.size);
        opj_stream_set_read_function(stream, read_some);
        opj_stream_set_skip_function(stream, skip_some);
        opj_dparameters_t parameters;
        opj_set_default_decoder_parameters(&parameters);
        /* Viewers draw a texture that is cut short, too. */
        if (!opj_setup_decoder(codec, &parameters) ||
            !opj_decoder_set_strict_mode(codec, OPJ_FALSE) ||
            !opj_read_header(stream, codec, &image) ||
            (size == JPEG2000_SMALLEST && !choose_smallest(codec)) ||
            !opj_decode(codec, stream, image)) {
            opj_image_destroy(image);
            image = NULL;
        }
    }
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return image;
}
