/* Surfaces to build with, and the plain images that viewers' tools use. */
#include "paint.h"

struct colour paint_white(float u, float v)
{
    (void)u, (void)v;
    return grey(1);
}

struct colour paint_invisible(float u, float v)
{
    return with_alpha(paint_white(u, v), 0);
}

/* Laid over a selected face: its edges, and a ring with a pointer that shows which way is up. */
struct colour paint_selection(float u, float v)
{
    const float inset = fminf(from_whole(u), from_whole(v));
    const float frame = fmaxf(ramp(0.024f, 0.016f, inset), 0.25f * ramp(0.1f, 0, inset));
    const float ring = peak(ellipse(u, v, 0.5f, 0.5f, 1, 1), 0.11f, 0.011f);
    const float pointer =
        ramp(0.005f, -0.005f, fabsf(u - 0.5f) - 0.6f * (v - 0.28f)) * ramp(0.365f, 0.355f, v);
    return with_alpha(grey(1), frame + ring + pointer);
}

/* From 0 to 1, with the grain running across. */
static float grain(float u, float v, uint32_t seed)
{
    const float rings = fraction(9 * v + 1.5f * noise(u, v, 1, 4, 3, seed));
    const float late_wood = ramp(0.1f, 0.85f, rings) * ramp(1, 0.85f, rings);
    return 0.2f + 0.5f * late_wood + 0.2f * noise(u, v, 6, 110, 2, seed + 1);
}

struct colour paint_plywood(float u, float v)
{
    return blend(rgb(0.89f, 0.76f, 0.55f), rgb(0.74f, 0.56f, 0.35f), grain(u, v, 30));
}

struct colour paint_planks(float u, float v)
{
    const struct block plank = block_at(u, v, 1, 8, 0.375f);
    const struct colour wood = blend(rgb(0.64f, 0.45f, 0.27f), rgb(0.42f, 0.27f, 0.15f),
                                     grain(u + plank.chance, 2 * v + 7 * plank.chance, 32));
    return shade(wood, (0.86f + 0.28f * plank.chance) * mix(0.4f, 1, ramp(0, 0.005f, plank.inset)));
}

struct colour paint_bricks(float u, float v)
{
    const struct block brick = block_at(u, v, 4, 12, 0.5f);
    const float rough = noise(u, v, 32, 32, 4, 34);
    const struct colour clay =
        blend(rgb(0.52f, 0.24f, 0.18f), rgb(0.70f, 0.39f, 0.27f), brick.chance);
    const float is_brick = ramp(0.003f, 0.008f, brick.inset + 0.0015f * rough);
    return shade(blend(rgb(0.74f, 0.71f, 0.65f), clay, is_brick), 1 + 0.08f * rough);
}

struct colour paint_cobbles(float u, float v)
{
    const struct cell cobble = cell_at(u, v, 8, 35);
    const struct colour stone =
        shade(blend(rgb(0.50f, 0.51f, 0.54f), rgb(0.68f, 0.63f, 0.56f), cobble.chance),
              0.78f + 0.22f * ramp(0, 0.4f, cobble.border));
    return shade(blend(rgb(0.27f, 0.26f, 0.22f), stone, ramp(0.03f, 0.1f, cobble.border)),
                 1 + 0.07f * noise(u, v, 32, 32, 4, 36));
}

struct colour paint_plaster(float u, float v)
{
    const float lit = noise(u, v, 12, 12, 5, 37) - noise(u, v + 0.004f, 12, 12, 5, 37);
    return shade(rgb(0.90f, 0.88f, 0.83f), 1 + 0.08f * lit + 0.015f * noise(u, v, 4, 4, 2, 38));
}

struct colour paint_slates(float u, float v)
{
    const struct block slate = block_at(u, v, 6, 8, 0.5f);
    const struct colour stone =
        blend(rgb(0.29f, 0.33f, 0.39f), rgb(0.41f, 0.44f, 0.48f), slate.chance);
    const float overlap = mix(0.65f, 1, ramp(0, 0.35f, fraction(8 * v)));
    return shade(stone, overlap * mix(0.5f, 1, ramp(0, 0.005f, slate.inset)) *
                            (1 + 0.07f * noise(u, v, 40, 16, 3, 39)));
}

struct colour paint_marble(float u, float v)
{
    const float swirl = noise(u, v, 3, 3, 6, 40), vein = from_whole(2 * (u + v) + 0.7f * swirl);
    return blend(rgb(0.94f, 0.93f, 0.91f), rgb(0.55f, 0.57f, 0.61f),
                 0.5f * ramp(0.05f, 0, vein) + 0.25f * ramp(0.3f, 0, vein) + 0.06f * swirl);
}

struct colour paint_glass(float u, float v)
{
    return with_alpha(rgb(0.78f, 0.90f, 0.94f), 0.28f + 0.05f * noise(u + v, v, 4, 1, 2, 41));
}

/* Nearly white, since clothes tint it. */
struct colour paint_cloth(float u, float v)
{
    return grey(0.93f + 0.035f * (noise(u, v, 100, 12, 1, 42) + noise(u, v, 12, 100, 1, 43)));
}
