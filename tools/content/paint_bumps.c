/* The standard bump maps, as heights. */
#include "paint.h"

/* Viewers read it from the alpha channel. */
static struct colour height(float level)
{
    return with_alpha(grey(level), level);
}

/* How far a place is from the middle of its square in a grid, in squares. */
static float from_middle(float u, float v, float across)
{
    return ellipse(fraction(u * across), fraction(v * across), 0.5f, 0.5f, 1, 1);
}

struct colour bump_woodgrain(float u, float v)
{
    return height(0.5f + 0.2f * sinf(TAU * (12 * v + 1.3f * noise(u, v, 1, 4, 2, 50))) +
                  0.15f * noise(u, v, 4, 48, 1, 51));
}

struct colour bump_bark(float u, float v)
{
    return height(0.2f + 0.6f * ramp(0, 0.5f, fabsf(noise(u, v, 9, 2, 3, 52))) +
                  0.08f * noise(u, v, 24, 24, 2, 53));
}

struct colour bump_bricks(float u, float v)
{
    return height(0.2f + 0.6f * ramp(0.002f, 0.012f, block_at(u, v, 4, 12, 0.5f).inset) +
                  0.04f * noise(u, v, 32, 32, 2, 54));
}

struct colour bump_checker(float u, float v)
{
    return height(0.2f + 0.6f * ramp(-0.08f, 0.08f, sinf(2 * TAU * u) * sinf(2 * TAU * v)));
}

struct colour bump_concrete(float u, float v)
{
    const struct cell pit = cell_at(u, v, 18, 55);
    return height(0.6f + 0.12f * noise(u, v, 24, 24, 3, 56) -
                  0.35f * pit.chance * ramp(0.2f, 0.05f, pit.distance));
}

struct colour bump_crusty_tile(float u, float v)
{
    const float crust = noise(u, v, 14, 14, 3, 57);
    return height(0.2f + (0.55f + 0.15f * crust) *
                             ramp(0.004f, 0.02f, block_at(u, v, 4, 4, 0).inset + 0.007f * crust));
}

struct colour bump_cut_stone(float u, float v)
{
    const struct block stone = block_at(u, v, 2, 4, 0.5f);
    return height(0.15f + ramp(0, 0.035f, stone.inset) *
                              (0.5f + 0.15f * stone.chance + 0.1f * noise(u, v, 10, 10, 3, 58)));
}

struct colour bump_discs(float u, float v)
{
    return height(0.2f + 0.6f * ramp(0.42f, 0.34f, from_middle(u, v, 4)));
}

struct colour bump_gravel(float u, float v)
{
    const struct cell pebble = cell_at(u, v, 16, 59);
    return height(0.15f + ramp(0, 0.55f, pebble.border) * (0.45f + 0.3f * pebble.chance));
}

struct colour bump_petri_dish(float u, float v)
{
    const struct cell colony = cell_at(u, v, 7, 60);
    const float edge = colony.distance / (0.2f + 0.2f * colony.chance);
    return height(0.3f + 0.3f * ramp(1, 0.7f, edge) + 0.25f * peak(edge, 0.8f, 0.25f));
}

struct colour bump_siding(float u, float v)
{
    const float down = fraction(6 * v);
    return height(0.15f + 0.75f * down * ramp(1, 0.92f, down) + 0.02f * noise(u, v, 3, 48, 1, 61));
}

struct colour bump_stone_tile(float u, float v)
{
    return height(0.2f + 0.55f * ramp(0.02f, 0.14f, cell_at(u, v, 4, 62).border) +
                  0.06f * noise(u, v, 12, 12, 3, 63));
}

struct colour bump_stucco(float u, float v)
{
    return height(0.3f + 0.4f * ramp(-0.15f, 0.25f, noise(u, v, 12, 12, 3, 64)));
}

struct colour bump_suction(float u, float v)
{
    const float radius = from_middle(u, v, 4);
    return height(0.4f + 0.45f * peak(radius, 0.32f, 0.08f) - 0.25f * ramp(0.28f, 0, radius));
}

/* Each strand is high where it passes over the other, and they take turns. */
struct colour bump_weave(float u, float v)
{
    const float across = sinf(4 * TAU * u), down = sinf(4 * TAU * v);
    const float warp = sqrtf(fabsf(across)) * (0.6f + 0.4f * copysignf(1, across) * down);
    const float weft = sqrtf(fabsf(down)) * (0.6f - 0.4f * copysignf(1, down) * across);
    return height(0.1f + 0.8f * fmaxf(warp, weft));
}
