/* The two forms with no header, whose size gives their side, and the choice among all three. */
#include "formats/terrain_file.h"

#include <lludp/bytes.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/terrain_png.h"
#include "world/checks.h"

enum { RAW_STEPS_PER_M = 128, RAW_MAX_STEPS = UINT8_MAX * UINT8_MAX };

static const struct ending {
    const char *text;
    enum terrain_format format;
} ENDINGS[] = {
    {".r32", TERRAIN_R32}, {".f32", TERRAIN_R32}, {".raw", TERRAIN_RAW}, {".png", TERRAIN_PNG}};

bool terrain_format_of(const char *file_name, enum terrain_format *format, struct error *error)
{
    const char *ending = strrchr(file_name, '.');
    for (size_t i = 0; ending && i < sizeof ENDINGS / sizeof ENDINGS[0]; i++) {
        if (strcasecmp(ending, ENDINGS[i].text) == 0) {
            *format = ENDINGS[i].format;
            return true;
        }
    }
    return error_set_kind(error, ERROR_REFUSED, "its name must end in .r32, .raw or .png");
}

static size_t sample_bytes(enum terrain_format format)
{
    return format == TERRAIN_RAW ? TERRAIN_RAW_SAMPLE_BYTES : sizeof(float);
}

uint32_t terrain_file_side_m(enum terrain_format format, uint64_t size)
{
    for (uint32_t side_m = TERRAIN_FILE_SIDE_STEP_M; side_m <= TERRAIN_FILE_MAX_SIDE_M;
         side_m += TERRAIN_FILE_SIDE_STEP_M) {
        if (sample_bytes(format) * side_m * side_m == size)
            return side_m;
    }
    return 0;
}

static bool read_samples(enum terrain_format format, lludp_bytes file, struct terrain *terrain,
                         size_t *clamped_count, struct error *error)
{
    const uint32_t side = terrain_file_side_m(format, file.size);
    if (side == 0)
        return error_set_kind(error, ERROR_REFUSED,
                              "it does not hold the heights of a square region: it has %zu bytes, "
                              "and one of %d m takes %zu",
                              file.size, TERRAIN_FILE_SIDE_STEP_M,
                              sample_bytes(format) * TERRAIN_FILE_SIDE_STEP_M *
                                  TERRAIN_FILE_SIDE_STEP_M);
    if (!terrain_init(terrain, side, 0, error))
        return false;
    lludp_reader floats = lludp_reader_of(file);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t x = i % side, row = i / side;
        const uint8_t *sample = file.data + i * sample_bytes(format);
        if (format == TERRAIN_RAW)
            terrain_set_height(terrain, x, side - 1 - row,
                               (float)(sample[0] * sample[1]) / RAW_STEPS_PER_M);
        else
            *clamped_count += !terrain_set_height(terrain, x, row, lludp_read_f32(&floats));
    }
    return true;
}

bool terrain_file_read(enum terrain_format format, lludp_bytes file, struct terrain *terrain,
                       size_t *clamped_count, struct error *error)
{
    size_t count = 0;
    *terrain = (struct terrain){0};
    const bool is_read = format == TERRAIN_PNG ? terrain_png_read(file, terrain, error)
                                               : read_samples(format, file, terrain, &count, error);
    if (!is_read)
        terrain_free(terrain);
    if (clamped_count)
        *clamped_count = count;
    return is_read;
}

static void write_r32(const struct terrain *terrain, struct buffer *file)
{
    const size_t count = (size_t)terrain->size_m * terrain->size_m;
    uint8_t *room = buffer_extend(file, count * sizeof(float));
    lludp_writer writer = lludp_writer_of(room, count * sizeof(float));
    for (size_t i = 0; room && i < count; i++)
        lludp_write_f32(&writer, terrain->heights[i]);
}

/* For each number of steps, a byte that divides it into a byte, or 0. NULL without memory. */
static uint8_t *tabulate_factors(void)
{
    uint8_t *factors = calloc(RAW_MAX_STEPS + 1, 1);
    for (size_t factor = 1; factors && factor <= UINT8_MAX; factor++) {
        for (size_t value = 0; value <= UINT8_MAX; value++)
            factors[value * factor] = (uint8_t)factor;
    }
    return factors;
}

/* Both ends of the table are products, so the search stays inside it. */
static long nearest_product(const uint8_t *factors, float height_m)
{
    const long steps = lroundf(height_m * RAW_STEPS_PER_M);
    long distance = 0;
    while (!factors[steps - distance] && !factors[steps + distance])
        distance++;
    return factors[steps - distance] ? steps - distance : steps + distance;
}

/* After the height and the water come four channels about parcels, four of permissions, which are
 * all given, and the height to which the land reverts. */
static bool write_raw(const struct terrain *terrain, float water_height_m, struct buffer *file,
                      size_t *clamped_count, struct error *error)
{
    uint8_t *factors = tabulate_factors();
    if (!factors)
        return error_no_memory(error);
    const uint8_t water = (uint8_t)lroundf(number_clamp(water_height_m, 0, UINT8_MAX));
    const size_t side = terrain->size_m;
    for (size_t i = 0; i < side * side; i++) {
        const float height_m = terrain->heights[(side - 1 - i / side) * side + i % side];
        const float held_m = number_clamp(height_m, 0, (float)RAW_MAX_STEPS / RAW_STEPS_PER_M);
        *clamped_count += held_m != height_m;
        const long steps = nearest_product(factors, held_m);
        const uint8_t factor = factors[steps], value = (uint8_t)(steps / factor);
        const uint8_t sample[TERRAIN_RAW_SAMPLE_BYTES] = {
            value, factor, water, 0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, value, factor};
        buffer_append(file, sample, sizeof sample);
    }
    free(factors);
    return true;
}

bool terrain_file_write(enum terrain_format format, const struct terrain *terrain,
                        float water_height_m, struct buffer *file, size_t *clamped_count,
                        struct error *error)
{
    size_t count = 0;
    bool is_written = true;
    buffer_clear(file);
    if (format == TERRAIN_R32)
        write_r32(terrain, file);
    else if (format == TERRAIN_RAW)
        is_written = write_raw(terrain, water_height_m, file, &count, error);
    else
        is_written = terrain_png_write(terrain, file, &count, error);
    if (clamped_count)
        *clamped_count = count;
    return is_written && (!file->failed || error_no_memory(error));
}
