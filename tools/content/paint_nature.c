/* Ground, water and sky. A ground texture repeats every 12 m, so large features are kept faint. */
#include "paint.h"

struct colour paint_sand(float u, float v)
{
    const float patches = noise(u, v, 5, 5, 4, 1);
    const float ripples = sinf(TAU * (26 * v + 5 * u) + 5 * noise(u, v, 7, 7, 2, 2));
    const float grains = noise(u, v, 128, 128, 2, 3);
    const struct colour sand =
        blend(rgb(0.69f, 0.60f, 0.44f), rgb(0.78f, 0.71f, 0.55f), 0.5f + 0.45f * patches);
    return shade(sand, 1 + 0.02f * ripples + 0.06f * grains);
}

struct colour paint_grass(float u, float v)
{
    const float patches = noise(u, v, 6, 6, 4, 4), tufts = noise(u, v, 40, 40, 2, 5);
    const float lean = 0.012f * noise(u, v, 24, 24, 1, 6);
    const float blades = noise(u + lean, v, 200, 90, 1, 7) + noise(u, v + lean, 100, 220, 1, 8);
    const struct colour grass =
        blend(rgb(0.25f, 0.40f, 0.15f), rgb(0.41f, 0.51f, 0.21f), 0.5f + 0.42f * patches);
    return shade(grass, 1 + 0.10f * tufts + 0.15f * blades);
}

struct colour paint_heath(float u, float v)
{
    const float cover = noise(u, v, 10, 10, 5, 9), grain = noise(u, v, 96, 96, 2, 10);
    const struct cell stone = cell_at(u, v, 44, 11);
    const struct colour turf =
        blend(rgb(0.44f, 0.38f, 0.28f), rgb(0.36f, 0.42f, 0.22f), ramp(-0.5f, 0.5f, cover));
    const float size = 0.5f * stone.chance - 0.14f - 0.15f * cover;
    const float stoniness = ramp(size, size - 0.12f, stone.distance + 0.1f * grain);
    return shade(blend(turf, rgb(0.56f, 0.54f, 0.49f), stoniness), 1 + 0.15f * grain);
}

struct colour paint_rock(float u, float v)
{
    const float rough = noise(u, v, 8, 12, 6, 12), lit = rough - noise(u, v + 0.003f, 8, 12, 6, 12);
    const struct cell slab =
        cell_at(u + 0.02f * rough, v + 0.03f * noise(u, v, 6, 6, 3, 13), 7, 14);
    const float crack = ramp(0.05f, 0, slab.border) * ramp(-0.4f, 0.5f, rough);
    const struct colour stone =
        blend(rgb(0.47f, 0.47f, 0.48f), rgb(0.56f, 0.53f, 0.49f), slab.chance);
    return shade(stone, 1 + 0.09f * rough + 0.42f * lit - 0.3f * crack);
}

static float wave_height(float u, float v)
{
    return noise(u, v, 5, 8, 3, 15) + 0.12f * noise(u + v, v, 18, 22, 2, 16);
}

/* A normal map. */
struct colour paint_waves(float u, float v)
{
    const float step = 0.002f, steepness = 0.014f / step, here = wave_height(u, v);
    const float x = (here - wave_height(u + step, v)) * steepness;
    const float y = (wave_height(u, v + step) - here) * steepness;
    const float half = 0.5f / sqrtf(x * x + y * y + 1);
    return rgb(0.5f + x * half, 0.5f + y * half, 0.5f + half);
}

struct colour paint_water(float u, float v)
{
    return blend(rgb(0.08f, 0.30f, 0.45f), rgb(0.20f, 0.50f, 0.62f),
                 0.5f + 0.45f * wave_height(u, v));
}

/* Viewers draw cloud where this, with the sky's coverage added, is above one half. */
struct colour paint_clouds(float u, float v)
{
    return grey(0.48f + 0.36f * noise(u, v, 4, 4, 7, 17));
}

static float craters(float u, float v, int across, uint32_t seed)
{
    const struct cell cell = cell_at(u, v, across, seed);
    const float edge = cell.distance / (0.08f + 0.26f * cell.chance);
    return ramp(0.45f, 0.6f, cell.chance) * (peak(edge, 1, 0.25f) - ramp(0.95f, 0.55f, edge));
}

struct colour paint_moon(float u, float v)
{
    const float radius = ellipse(u, v, 0.5f, 0.5f, 0.47f, 0.47f);
    const float facing = sqrtf(clip(1 - radius * radius)), curve = 1 / (1 + 0.6f * facing);
    const float x = 0.5f + (u - 0.5f) * curve, y = 0.5f + (v - 0.5f) * curve;
    const float seas = ramp(-0.05f, 0.45f, noise(x, y, 5, 5, 5, 18));
    const float level = 0.92f - 0.26f * seas + 0.05f * noise(x, y, 40, 40, 2, 19) +
                        0.06f * (craters(x, y, 12, 20) + craters(x, y, 27, 21));
    return with_alpha(shade(rgb(1, 0.99f, 0.95f), level * (0.85f + 0.15f * facing)),
                      ramp(1.01f, 0.98f, radius));
}

struct colour paint_bloom(float u, float v)
{
    const float nearness = clip(1 - ellipse(u, v, 0.5f, 0.5f, 0.48f, 0.48f));
    return with_alpha(grey(1), nearness * sqrtf(nearness));
}

/* Viewers look up the cosine of the angle from the point opposite the sun, less 0.575, from the
 * bottom up. That puts red, at 42.3 degrees, at 0.165. */
struct colour paint_rainbow(float u, float v)
{
    (void)u;
    const float height = 1 - v,
                inside = 0.22f * ramp(0.17f, 0.2f, height) * ramp(0.7f, 0.2f, height);
    return rgb(inside + 0.8f * peak(height, 0.165f, 0.009f) + 0.25f * peak(height, 0.19f, 0.005f),
               inside + 0.7f * peak(height, 0.174f, 0.008f),
               inside + 0.7f * peak(height, 0.185f, 0.008f));
}

/* Viewers look up the sine of the angle from the sun, from the bottom up. The ring is at 22
 * degrees, and red on its inner side. */
struct colour paint_halo(float u, float v)
{
    (void)u;
    const float sine = 1 - v, glow = 0.4f * ramp(0.52f, 0.37f, sine);
    return rgb(glow * ramp(0.355f, 0.372f, sine), glow * ramp(0.362f, 0.380f, sine),
               glow * ramp(0.368f, 0.390f, sine));
}

struct colour paint_smoke(float u, float v)
{
    const float billows = noise(u, v, 4, 4, 4, 22);
    const float body = ramp(1, 0.1f, ellipse(u, v, 0.5f, 0.5f, 0.49f, 0.49f));
    return with_alpha(grey(0.75f + 0.1f * billows), body * (0.6f + 0.35f * billows));
}
