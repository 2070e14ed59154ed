/* A pixel's lightness, the mean of its largest and smallest channel, is its height. Samples are
 * taken as they are stored: gamma, colour profiles and opacity say nothing about heights. */
#include "formats/terrain_png.h"

#include <lludp/bytes.h>
#include <png.h>
#include <stdlib.h>

#include "world/checks.h"

enum { SAMPLE_BITS = 16, SAMPLE_BYTES = 2 };

static const float WHITE_HEIGHT_M = 128;

/* libpng leaves by longjmp, so what must be freed lives here, in the caller's frame. */
struct image {
    png_structp png;
    png_infop info;
    uint8_t *pixels;
};

static void on_error(png_structp png, const char *message)
{
    error_set_kind(png_get_error_ptr(png), ERROR_REFUSED, "it is no sound PNG image: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void take_bytes(png_structp png, uint8_t *out, size_t size)
{
    lludp_reader *reader = png_get_io_ptr(png);
    const lludp_bytes bytes = lludp_read_bytes(reader, size);
    if (reader->failed)
        png_error(png, "it is cut short");
    if (bytes.size > 0)
        memcpy(out, bytes.data, bytes.size);
}

static float height_of(const uint8_t *pixel, size_t channel_count)
{
    unsigned low = UINT16_MAX, high = 0;
    for (size_t i = 0; i < channel_count; i++, pixel += SAMPLE_BYTES) {
        const unsigned sample = (unsigned)pixel[0] << 8 | pixel[1];
        low = sample < low ? sample : low;
        high = sample > high ? sample : high;
    }
    return (float)(low + high) / (2.0F * UINT16_MAX) * WHITE_HEIGHT_M;
}

static bool read_pixels(struct image *image, struct terrain *terrain, struct error *error)
{
    png_structp png = image->png;
    /* Text and profiles, which can unpack to a great deal, are passed over. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, image->info);
    const uint32_t side = png_get_image_width(png, image->info);
    const uint32_t depth = png_get_image_height(png, image->info);
    if (side != depth || side % TERRAIN_FILE_SIDE_STEP_M != 0 || side > TERRAIN_FILE_MAX_SIDE_M)
        return error_set_kind(error, ERROR_REFUSED,
                              "it is %u by %u pixels; scale it to one pixel for each metre of the "
                              "region",
                              side, depth);
    png_set_expand_16(png);
    png_set_strip_alpha(png);
    const int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, image->info);
    const size_t row_size = png_get_rowbytes(png, image->info);
    const size_t channel_count = png_get_channels(png, image->info);
    image->pixels = calloc(side, row_size);
    if (!image->pixels)
        return error_no_memory(error);
    for (size_t i = 0; i < (size_t)pass_count * side; i++)
        png_read_row(png, image->pixels + i % side * row_size, NULL);
    png_read_end(png, NULL);

    if (!terrain_init(terrain, side, 0, error))
        return false;
    for (uint32_t i = 0; i < side * side; i++)
        terrain_set_height(
            terrain, i % side, side - 1 - i / side,
            height_of(image->pixels + i * channel_count * SAMPLE_BYTES, channel_count));
    return true;
}

static bool try_reading(struct image *image, struct terrain *terrain, struct error *error)
{
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    return read_pixels(image, terrain, error);
}

bool terrain_png_read(lludp_bytes file, struct terrain *terrain, struct error *error)
{
    struct image image = {
        .png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning)};
    lludp_reader reader = lludp_reader_of(file);
    image.info = png_create_info_struct(image.png);
    png_set_read_fn(image.png, &reader, take_bytes);
    const bool is_read = image.info ? try_reading(&image, terrain, error) : error_no_memory(error);
    png_destroy_read_struct(&image.png, &image.info, NULL);
    free(image.pixels);
    return is_read;
}

static void give_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    buffer_append(png_get_io_ptr(png), bytes, size);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void write_pixels(struct image *image, const struct terrain *terrain, size_t *clamped_count)
{
    const uint32_t side = terrain->size_m;
    png_set_IHDR(image->png, image->info, side, side, SAMPLE_BITS, PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(image->png, image->info);
    for (size_t y = side; y-- > 0;) {
        for (size_t x = 0; x < side; x++) {
            const float height_m = terrain->heights[y * side + x];
            const float held_m = number_clamp(height_m, 0, WHITE_HEIGHT_M);
            *clamped_count += held_m != height_m;
            png_save_uint_16(image->pixels + x * SAMPLE_BYTES,
                             (unsigned)lroundf(held_m / WHITE_HEIGHT_M * UINT16_MAX));
        }
        png_write_row(image->png, image->pixels);
    }
    png_write_end(image->png, NULL);
}

static bool try_writing(struct image *image, const struct terrain *terrain, size_t *clamped_count)
{
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    write_pixels(image, terrain, clamped_count);
    return true;
}

bool terrain_png_write(const struct terrain *terrain, struct buffer *file, size_t *clamped_count,
                       struct error *error)
{
    struct image image = {
        .png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning),
        .pixels = calloc(terrain->size_m, SAMPLE_BYTES)};
    image.info = png_create_info_struct(image.png);
    png_set_write_fn(image.png, file, give_bytes, flush_nothing);
    const bool is_written =
        image.info && image.pixels && try_writing(&image, terrain, clamped_count);
    png_destroy_write_struct(&image.png, &image.info);
    free(image.pixels);
    return is_written || error_no_memory(error);
}
