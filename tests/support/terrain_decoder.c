/* The terrain decoder. The format is drawn in lib/wire/terrain_patch.c. */
#include "support/terrain_decoder.h"

#include <math.h>

enum { SIDE = 16, SAMPLES = SIDE * SIDE, END_MARK = 97, LARGE_LAND = 0x4D };

static uint32_t take_bit(struct terrain_decoder *decoder)
{
    size_t position = decoder->bit_position++;
    decoder->failed |= position >= decoder->data.size * 8;
    return decoder->failed ? 0
                           : (uint32_t)decoder->data.data[position / 8] >> (7 - position % 8) & 1;
}

static uint32_t take(struct terrain_decoder *decoder, unsigned count)
{
    uint32_t value = 0;
    for (unsigned low = 0; low < count; low += 8)
        for (unsigned bit = count < low + 8 ? count : low + 8; bit > low; bit--)
            value |= take_bit(decoder) << (bit - 1);
    return value;
}

struct terrain_decoder terrain_decoder_of(lludp_bytes data)
{
    struct terrain_decoder decoder = {.data = data};
    take(&decoder, 16);
    unsigned side = take(&decoder, 8);
    decoder.layer_type = (uint8_t)take(&decoder, 8);
    decoder.failed |= side != SIDE;
    return decoder;
}

/* One step along the zig-zag, which turns at the edges. */
static void advance(int *u, int *v)
{
    int *rising = (*u + *v) % 2 ? v : u;
    int *falling = rising == u ? v : u;
    if (*rising == SIDE - 1) {
        ++*falling;
    } else {
        ++*rising;
        *falling -= *falling > 0;
    }
}

static void add_wave(double samples[SAMPLES], int u, int v, double amplitude)
{
    double across[SIDE];
    for (int x = 0; x < SIDE; x++)
        across[x] = cos((2 * x + 1) * u * M_PI / (2 * SIDE)) * (u ? 1 : M_SQRT1_2);
    for (int y = 0; y < SIDE; y++) {
        double along = cos((2 * y + 1) * v * M_PI / (2 * SIDE)) * (v ? 1 : M_SQRT1_2);
        for (int x = 0; x < SIDE; x++)
            samples[y * SIDE + x] += amplitude * across[x] * along / 8;
    }
}

bool terrain_decoder_next(struct terrain_decoder *decoder, struct decoded_patch *patch)
{
    unsigned widths = take(decoder, 8);
    if (widths == END_MARK || decoder->failed)
        return false;
    uint32_t offset_bits = take(decoder, 32);
    float offset_m;
    memcpy(&offset_m, &offset_bits, sizeof offset_m);
    double range_m = take(decoder, 16);
    unsigned coordinate_bits = decoder->layer_type == LARGE_LAND ? 16 : 5;
    uint32_t id = take(decoder, 2 * coordinate_bits);
    patch->x = id >> coordinate_bits;
    patch->y = id & ((1U << coordinate_bits) - 1);

    double samples[SAMPLES] = {0};
    for (int i = 0, u = 0, v = 0; i < SAMPLES; i++, advance(&u, &v)) {
        if (!take_bit(decoder))
            continue;
        if (!take_bit(decoder))
            break;
        double sign = take_bit(decoder) ? -1 : 1;
        add_wave(samples, u, v, sign * take(decoder, (widths & 0x0F) + 2) * (1 + 2 * (u + v)));
    }
    double step_m = range_m / (1U << ((widths >> 4) + 2));
    for (size_t i = 0; i < SAMPLES; i++)
        patch->heights[i] = (float)(samples[i] * step_m + range_m / 2 + offset_m);
    return !decoder->failed;
}
