/* The terrain readers. Few inputs are files as they come, so the first byte chooses how the rest is
 * made into one: padded to a region's size, or put in a PNG with sound checksums. */
#include "fuzzing.h"

#include <zlib.h>

#include "formats/terrain_file.h"
#include "world/checks.h"

enum { SIDE = 256, PNG_MAX_PIXEL_BYTES = 8 };

static void check(enum terrain_format format, lludp_bytes file)
{
    struct error error;
    struct terrain terrain;
    if (!terrain_file_read(format, file, &terrain, NULL, &error)) {
        REQUIRE(error.kind == ERROR_REFUSED && !terrain.heights);
        return;
    }
    for (size_t i = 0; i < (size_t)terrain.size_m * terrain.size_m; i++)
        REQUIRE(number_is_within(terrain.heights[i], TERRAIN_MIN_HEIGHT_M, TERRAIN_MAX_HEIGHT_M));
    terrain_free(&terrain);
}

/* Zeros follow the input. */
static void pad(struct buffer *out, lludp_bytes start, size_t size)
{
    REQUIRE(buffer_extend(out, size));
    memset(out->data, 0, size);
    if (start.size > 0)
        memcpy(out->data, start.data, start.size < size ? start.size : size);
}

static void add_chunk(struct buffer *file, const char *type, lludp_bytes content)
{
    const size_t size = content.size + 3 * sizeof(uint32_t);
    lludp_writer writer = lludp_writer_of(buffer_extend(file, size), size);
    REQUIRE(writer.data);
    lludp_write_u32_big_endian(&writer, (uint32_t)content.size);
    lludp_write_bytes(&writer, type, sizeof(uint32_t));
    lludp_write_bytes(&writer, content.data, content.size);
    lludp_write_u32_big_endian(&writer, (uint32_t)crc32_z(0, writer.data + sizeof(uint32_t),
                                                          writer.size - sizeof(uint32_t)));
}

static void make_png(struct buffer *file, lludp_reader *input)
{
    const uint8_t bits = (uint8_t)(1 << lludp_read_u8(input) % 5), kind = lludp_read_u8(input) % 8;
    const uint8_t header[] = {0, 0, 1, 0, 0, 0, 1, 0, bits, kind, 0, 0, lludp_read_u8(input) % 2};
    buffer_append_text(file, "\x89PNG\r\n\x1A\n");
    add_chunk(file, "IHDR", (lludp_bytes){header, sizeof header});
    static const char *const OPTIONAL[] = {"PLTE", "tRNS"};
    for (size_t i = 0; i < sizeof OPTIONAL / sizeof OPTIONAL[0]; i++) {
        const lludp_bytes content = lludp_read_bytes(input, lludp_read_u8(input) % 16);
        if (content.size > 0)
            add_chunk(file, OPTIONAL[i], content);
    }
    struct buffer rows = {0}, packed = {0};
    pad(&rows, lludp_read_bytes(input, lludp_reader_left(input)),
        (size_t)SIDE * (SIDE + 1) * PNG_MAX_PIXEL_BYTES);
    uLongf size = compressBound(rows.size);
    REQUIRE(buffer_extend(&packed, size));
    REQUIRE(compress2(packed.data, &size, rows.data, rows.size, Z_NO_COMPRESSION) == Z_OK);
    add_chunk(file, "IDAT", (lludp_bytes){packed.data, size});
    add_chunk(file, "IEND", (lludp_bytes){0});
    buffer_free(&rows);
    buffer_free(&packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lludp_reader input = lludp_reader_of((lludp_bytes){data, size});
    const enum terrain_format format = (enum terrain_format)(lludp_read_u8(&input) % 3);
    lludp_reader rest = input;
    const lludp_bytes content = lludp_read_bytes(&rest, lludp_reader_left(&rest));
    check(format, content);

    struct buffer file = {0};
    if (format == TERRAIN_PNG)
        make_png(&file, &input);
    else
        pad(&file, content,
            (format == TERRAIN_RAW ? TERRAIN_RAW_SAMPLE_BYTES : sizeof(float)) * SIDE * SIDE);
    check(format, buffer_bytes(&file));
    buffer_free(&file);
    return 0;
}
