/* Noise and patterns that repeat over the unit square. */
#include "paint.h"

static uint32_t hash(int x, int y, uint32_t seed)
{
    uint32_t bits = (uint32_t)x * 0x9E3779B1U + (uint32_t)y * 0x85EBCA77U + seed * 0xC2B2AE3DU;
    bits = (bits ^ bits >> 16) * 0x7FEB352DU;
    bits = (bits ^ bits >> 15) * 0x846CA68BU;
    return bits ^ bits >> 16;
}

float chance(int x, int y, uint32_t seed)
{
    return (float)(hash(x, y, seed) >> 8) / (1 << 24);
}

static int wrap(int index, int period)
{
    index %= period;
    return index < 0 ? index + period : index;
}

static float slope(uint32_t bits, float x, float y)
{
    return ((float)(bits & 0xFFFF) / 0x8000 - 1) * x + ((float)(bits >> 16) / 0x8000 - 1) * y;
}

static float ease(float t)
{
    return t * t * t * (t * (t * 6 - 15) + 10);
}

static float octave(float u, float v, int across, int down, uint32_t seed)
{
    /* Shifted, so that the octaves' zeros do not line up. */
    const float x = u * (float)across + (float)(seed % 7) * 0.37f;
    const float y = v * (float)down + (float)(seed % 5) * 0.29f;
    const float column = floorf(x), row = floorf(y), dx = x - column, dy = y - row;
    const int left = wrap((int)column, across), right = left + 1 == across ? 0 : left + 1;
    const int top = wrap((int)row, down), bottom = top + 1 == down ? 0 : top + 1;
    const float above = mix(slope(hash(left, top, seed), dx, dy),
                            slope(hash(right, top, seed), dx - 1, dy), ease(dx));
    const float below = mix(slope(hash(left, bottom, seed), dx, dy - 1),
                            slope(hash(right, bottom, seed), dx - 1, dy - 1), ease(dx));
    return mix(above, below, ease(dy));
}

float noise(float u, float v, int across, int down, int octaves, uint32_t seed)
{
    float sum = 0;
    for (int i = 0; i < octaves; i++)
        sum += octave(u, v, across << i, down << i, seed * 16 + (uint32_t)i) / (float)(1 << i);
    return sum * 1.6f;
}

struct cell cell_at(float u, float v, int across, uint32_t seed)
{
    const float x = u * (float)across, y = v * (float)across;
    const int home_column = (int)floorf(x), home_row = (int)floorf(y);
    float nearest = 9, second = 9, own_chance = 0;
    for (int row = home_row - 1; row <= home_row + 1; row++) {
        for (int column = home_column - 1; column <= home_column + 1; column++) {
            const uint32_t bits = hash(wrap(column, across), wrap(row, across), seed);
            const float dx = (float)column + 0.15f + (float)(bits & 0xFF) / 365 - x;
            const float dy = (float)row + 0.15f + (float)(bits >> 8 & 0xFF) / 365 - y;
            const float squared = dx * dx + dy * dy;
            if (squared < nearest) {
                second = nearest;
                nearest = squared;
                own_chance = (float)(bits >> 16) / 0x10000;
            } else if (squared < second) {
                second = squared;
            }
        }
    }
    return (struct cell){sqrtf(nearest), sqrtf(second) - sqrtf(nearest), own_chance};
}

struct block block_at(float u, float v, int across, int down, float shift)
{
    const float y = v * (float)down, row = floorf(y), x = u * (float)across + row * shift;
    return (struct block){fminf(from_whole(x) / (float)across, from_whole(y) / (float)down),
                          chance(wrap((int)floorf(x), across), wrap((int)row, down), 1)};
}
