/* libjpeg reports a failure by a call that must not return, hence the jumps. */
#include "picture/tile.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

enum {
    QUALITY = 90,
    HALF = TILE_PIXELS / 2,
    ROOM_BYTES = 2 * sizeof(struct tile), /* noise takes less than its pixels do */
};

void tile_fill_with_ocean(struct tile *tile)
{
    static const uint8_t OCEAN[TILE_CHANNELS] = {OCEAN_RED, OCEAN_GREEN, OCEAN_BLUE};
    for (size_t x = 0; x < TILE_PIXELS; x++)
        memcpy(tile->at[0][x], OCEAN, sizeof OCEAN);
    for (size_t y = 1; y < TILE_PIXELS; y++)
        memcpy(tile->at[y], tile->at[0], sizeof tile->at[0]);
}

void tile_set_quarter(struct tile *whole, bool is_east, bool is_north, const struct tile *part)
{
    const size_t left = is_east ? HALF : 0, top = is_north ? 0 : HALF;
    for (size_t y = 0; y < HALF; y++) {
        for (size_t x = 0; x < HALF; x++) {
            for (size_t i = 0; i < TILE_CHANNELS; i++) {
                const int sum = part->at[2 * y][2 * x][i] + part->at[2 * y][2 * x + 1][i] +
                                part->at[2 * y + 1][2 * x][i] + part->at[2 * y + 1][2 * x + 1][i];
                whole->at[top + y][left + x][i] = (uint8_t)((sum + 2) / 4);
            }
        }
    }
}

struct trap {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    struct error *error;
};

static void fail(j_common_ptr codec)
{
    struct trap *trap = (struct trap *)codec->err;
    char text[JMSG_LENGTH_MAX];
    trap->manager.format_message(codec, text);
    error_set(trap->error, "a map tile: %s", text);
    longjmp(trap->escape, 1);
}

/* A negative level is damage, which libjpeg would print and pass over. */
static void take_message(j_common_ptr codec, int level)
{
    if (level < 0)
        fail(codec);
}

static struct jpeg_error_mgr *set_trap(struct trap *trap, struct error *error)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = fail;
    trap->manager.emit_message = take_message;
    trap->error = error;
    return &trap->manager;
}

static bool compress(struct jpeg_compress_struct *codec, const struct tile *tile, uint8_t **room,
                     unsigned long *size)
{
    if (setjmp(((struct trap *)codec->err)->escape))
        return false;
    jpeg_create_compress(codec);
    jpeg_mem_dest(codec, room, size);
    codec->image_width = codec->image_height = TILE_PIXELS;
    codec->input_components = TILE_CHANNELS;
    codec->in_color_space = JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    /* Colour at full resolution: a roof is only a few pixels wide. */
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < TILE_PIXELS)
        jpeg_write_scanlines(codec, &(JSAMPROW){(JSAMPROW)tile->at[codec->next_scanline]}, 1);
    jpeg_finish_compress(codec);
    return true;
}

bool tile_encode(const struct tile *tile, struct buffer *jpeg, struct error *error)
{
    buffer_clear(jpeg);
    uint8_t *room = buffer_extend(jpeg, ROOM_BYTES);
    if (!room)
        return error_no_memory(error);
    struct trap trap;
    struct jpeg_compress_struct codec = {.err = set_trap(&trap, error)};
    unsigned long size = ROOM_BYTES;
    const bool is_made = compress(&codec, tile, &room, &size);
    jpeg_destroy_compress(&codec);
    jpeg->size = is_made ? size : 0;
    return is_made;
}

static bool decompress(struct jpeg_decompress_struct *codec, const lludp_bytes *jpeg,
                       struct tile *tile)
{
    if (setjmp(((struct trap *)codec->err)->escape))
        return false;
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, jpeg->data, jpeg->size);
    jpeg_read_header(codec, TRUE);
    if (codec->image_width != TILE_PIXELS || codec->image_height != TILE_PIXELS)
        return error_set(((struct trap *)codec->err)->error, "a map tile has the wrong size");
    codec->out_color_space = JCS_RGB;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < TILE_PIXELS)
        jpeg_read_scanlines(codec, &(JSAMPROW){(JSAMPROW)tile->at[codec->output_scanline]}, 1);
    jpeg_finish_decompress(codec);
    return true;
}

bool tile_decode(lludp_bytes jpeg, struct tile *tile, struct error *error)
{
    struct trap trap;
    struct jpeg_decompress_struct codec = {.err = set_trap(&trap, error)};
    const bool is_read = decompress(&codec, &jpeg, tile);
    jpeg_destroy_decompress(&codec);
    return is_read;
}
