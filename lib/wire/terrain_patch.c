/* Encoding terrain patches.
 *
 *   layer        stride 16 | patch side 8 | type 8 | patches | end mark 8
 *   patch        precision and width 8 | lowest height F32 | range 16 | id 10 or 32 | coefficients
 *   coefficient  0: zero | 10: all the rest are zero | 110 or 111 (negative), then the magnitude
 *
 * Sizes are in bits, which fill each byte from the top. A wide value goes low byte first. */
#include "wire/terrain_patch.h"

#include <math.h>

enum {
    SIDE = TERRAIN_PATCH_SIDE,
    SAMPLES = TERRAIN_PATCH_SAMPLES,
    LAYER_STRIDE = 264,
    END_MARK = 97,
    PRECISION_BITS = 10, /* samples are scaled to this many bits before the transform */
    NARROWEST_MAGNITUDE_BITS = 5,
    CODE_REST_ARE_ZERO = 0x2,
    CODE_POSITIVE = 0x6,
    CODE_NEGATIVE = 0x7,
};

/* Appends the low `count` bits of `value`, eight at most. The caller has checked for room. */
static void put_piece(struct terrain_layer *out, unsigned value, unsigned count)
{
    uint8_t *byte = out->buffer + out->bit_count / 8;
    unsigned used = out->bit_count % 8;
    unsigned window = (value & ((1U << count) - 1)) << (16 - used - count);
    byte[0] = (uint8_t)((used ? byte[0] : 0U) | window >> 8);
    if (used + count > 8)
        byte[1] = (uint8_t)window;
    out->bit_count += count;
}

static void put_value(struct terrain_layer *out, uint32_t value, unsigned count)
{
    for (; count > 8; count -= 8, value >>= 8)
        put_piece(out, value, 8);
    put_piece(out, value, count);
}

/* One dimension of the DCT over each row, transposed, so that two calls make both dimensions. */
static void transform_rows(const float basis[SAMPLES], const float in[SAMPLES], float out[SAMPLES])
{
    for (size_t row = 0; row < SIDE; row++) {
        float sums[SIDE] = {0};
        for (size_t column = 0; column < SIDE; column++)
            for (size_t frequency = 0; frequency < SIDE; frequency++)
                sums[frequency] += in[row * SIDE + column] * basis[column * SIDE + frequency];
        for (size_t frequency = 0; frequency < SIDE; frequency++)
            out[frequency * SIDE + row] = sums[frequency];
    }
}

/* Leaves out the DCT's constant factors, which quantise() applies. */
static void transform(float samples[SAMPLES])
{
    enum { STEPS_PER_TURN = 4 * SIDE };
    float cosines[STEPS_PER_TURN];
    for (size_t step = 0; step < STEPS_PER_TURN; step++)
        cosines[step] = cosf((float)step * (float)(2 * M_PI / STEPS_PER_TURN));
    float basis[SAMPLES];
    for (size_t column = 0; column < SIDE; column++)
        for (size_t frequency = 0; frequency < SIDE; frequency++)
            basis[column * SIDE + frequency] =
                cosines[(2 * column + 1) * frequency % STEPS_PER_TURN];
    float halfway[SAMPLES];
    transform_rows(basis, samples, halfway);
    transform_rows(basis, halfway, samples);
}

static float weight_of(size_t frequency)
{
    return frequency == 0 ? (float)M_SQRT1_2 : 1;
}

/* Fills `coefficients` in zig-zag order. Returns how many come before the final run of zeros. */
static size_t quantise(const float spectrum[SAMPLES], int32_t coefficients[SAMPLES])
{
    size_t count = 0;
    size_t significant = 0;
    for (size_t sum = 0; sum < 2 * SIDE - 1; sum++) {
        size_t first = sum < SIDE ? 0 : sum - SIDE + 1;
        for (size_t step = first; step <= sum - first; step++) {
            size_t u = sum % 2 ? sum - step : step;
            size_t v = sum - u;
            float value = spectrum[v * SIDE + u] * weight_of(u) * weight_of(v) / 8;
            coefficients[count] = (int32_t)(value / (float)(1 + 2 * sum));
            if (coefficients[count++] != 0)
                significant = count;
        }
    }
    return significant;
}

static uint32_t magnitude_of(int32_t value)
{
    return (uint32_t)(value < 0 ? -value : value);
}

struct patch {
    unsigned precision_bits;
    unsigned magnitude_bits;
    float offset_m;
    uint16_t range_m;
    size_t count;
    int32_t coefficients[SAMPLES];
};

static void compress(const float heights[SAMPLES], struct patch *patch)
{
    const float limit = TERRAIN_HEIGHT_LIMIT_M;
    float samples[SAMPLES];
    float lowest = limit;
    float highest = -limit;
    for (size_t i = 0; i < SAMPLES; i++) {
        float height = isnan(heights[i]) ? 0 : heights[i];
        samples[i] = fabsf(height) > limit ? copysignf(limit, height) : height;
        lowest = samples[i] < lowest ? samples[i] : lowest;
        highest = samples[i] > highest ? samples[i] : highest;
    }
    if (lowest == highest) {
        /* With no coefficients, every sample decodes to the middle of the range. */
        *patch = (struct patch){
            .precision_bits = 2, .magnitude_bits = 2, .offset_m = lowest - 0.5F, .range_m = 1};
        return;
    }

    patch->precision_bits = PRECISION_BITS;
    patch->offset_m = lowest;
    patch->range_m = (uint16_t)(highest - lowest + 1);
    const float range = patch->range_m;
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = (samples[i] - lowest - range / 2) * ((1 << PRECISION_BITS) / range);
    transform(samples);
    patch->count = quantise(samples, patch->coefficients);

    uint32_t all_bits = 0;
    for (size_t i = 0; i < patch->count; i++)
        all_bits |= magnitude_of(patch->coefficients[i]);
    patch->magnitude_bits = NARROWEST_MAGNITUDE_BITS;
    while (all_bits >> patch->magnitude_bits)
        patch->magnitude_bits++;
}

size_t terrain_patch_encode(const float heights[TERRAIN_PATCH_SAMPLES], unsigned x, unsigned y,
                            bool large_region, uint8_t bits[TERRAIN_PATCH_MAX_BYTES])
{
    struct patch patch;
    compress(heights, &patch);

    struct terrain_layer out = {bits, TERRAIN_PATCH_MAX_BYTES, 0};
    uint32_t offset_bits;
    memcpy(&offset_bits, &patch.offset_m, sizeof offset_bits);
    put_value(&out, (patch.precision_bits - 2) << 4 | (patch.magnitude_bits - 2), 8);
    put_value(&out, offset_bits, 32);
    put_value(&out, patch.range_m, 16);
    if (large_region)
        put_value(&out, x << 16 | y, 32);
    else
        put_value(&out, x << 5 | y, 10);

    for (size_t i = 0; i < patch.count; i++) {
        int32_t value = patch.coefficients[i];
        if (value == 0) {
            put_value(&out, 0, 1);
        } else {
            put_value(&out, value < 0 ? CODE_NEGATIVE : CODE_POSITIVE, 3);
            put_value(&out, magnitude_of(value), patch.magnitude_bits);
        }
    }
    if (patch.count < SAMPLES)
        put_value(&out, CODE_REST_ARE_ZERO, 2);
    return out.bit_count;
}

void terrain_layer_begin(struct terrain_layer *layer, uint8_t *buffer, size_t capacity,
                         uint8_t type)
{
    *layer = (struct terrain_layer){buffer, capacity, 0};
    put_value(layer, LAYER_STRIDE, 16);
    put_value(layer, SIDE, 8);
    put_value(layer, type, 8);
}

bool terrain_layer_add(struct terrain_layer *layer, const uint8_t *bits, size_t bit_count)
{
    if (layer->bit_count + bit_count + 8 > layer->capacity * 8)
        return false;
    for (size_t i = 0; i < bit_count / 8; i++)
        put_piece(layer, bits[i], 8);
    unsigned rest = bit_count % 8;
    if (rest)
        put_piece(layer, (unsigned)bits[bit_count / 8] >> (8 - rest), rest);
    return true;
}

lludp_bytes terrain_layer_end(struct terrain_layer *layer)
{
    put_value(layer, END_MARK, 8);
    return (lludp_bytes){layer->buffer, (layer->bit_count + 7) / 8};
}
