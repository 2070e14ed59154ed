/* A picture is a function from a place to a colour. `u` runs from 0 at the left to 1, and `v` from
 * 0 at the top to 1. All noise repeats over that square, so whatever is made of it tiles. */
#pragma once

#include <math.h>
#include <stdint.h>

#define TAU 6.2831853f

/* From 0 to 1; values beyond are clipped. */
struct colour {
    float r, g, b, alpha;
    float clothed; /* a bake's fifth channel: where loose clothes may swell the body */
};

typedef struct colour painter(float u, float v);

static inline struct colour rgb(float r, float g, float b)
{
    return (struct colour){r, g, b, 1, 0};
}

static inline struct colour grey(float level)
{
    return rgb(level, level, level);
}

static inline struct colour with_alpha(struct colour colour, float alpha)
{
    colour.alpha = alpha;
    return colour;
}

static inline float mix(float a, float b, float share)
{
    return a + (b - a) * share;
}

static inline struct colour blend(struct colour a, struct colour b, float share)
{
    return (struct colour){mix(a.r, b.r, share), mix(a.g, b.g, share), mix(a.b, b.b, share),
                           mix(a.alpha, b.alpha, share), mix(a.clothed, b.clothed, share)};
}

static inline struct colour shade(struct colour colour, float factor)
{
    return (struct colour){colour.r * factor, colour.g * factor, colour.b * factor, colour.alpha,
                           colour.clothed};
}

static inline float clip(float value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

/* Rises smoothly from 0 at `from` to 1 at `to`, which may be the smaller. */
static inline float ramp(float from, float to, float value)
{
    const float t = clip((value - from) / (to - from));
    return t * t * (3 - 2 * t);
}

/* 1 at `centre`, falling to nothing at about twice `width` from it. */
static inline float peak(float value, float centre, float width)
{
    const float t = (value - centre) / width;
    return expf(-t * t);
}

static inline float fraction(float value)
{
    return value - floorf(value);
}

/* How far `value` is from a whole number. */
static inline float from_whole(float value)
{
    return 0.5f - fabsf(fraction(value) - 0.5f);
}

/* 0 at an ellipse's centre and 1 on its edge. */
static inline float ellipse(float u, float v, float centre_u, float centre_v, float radius_u,
                            float radius_v)
{
    const float x = (u - centre_u) / radius_u, y = (v - centre_v) / radius_v;
    return sqrtf(x * x + y * y);
}

/* From 0 to 1, and always the same for the same arguments. */
float chance(int x, int y, uint32_t seed);

/* Gradient noise, mostly within -1 and 1, with that many cells across and down. Each further
 * octave has twice as many, and half the strength. */
float noise(float u, float v, int across, int down, int octaves, uint32_t seed);

/* The square, divided among scattered points. Distances are in cells. */
struct cell {
    float distance; /* to the nearest point */
    float border;   /* how much further the second nearest is */
    float chance;   /* the nearest point's own */
};

struct cell cell_at(float u, float v, int across, uint32_t seed);

/* Courses of blocks, each shifted by `shift` of a block from the one above. */
struct block {
    float inset; /* from the nearest joint, in widths of the picture */
    float chance;
};

struct block block_at(float u, float v, int across, int down, float shift);

/* paint_nature.c */
painter paint_sand, paint_grass, paint_heath, paint_rock, paint_waves, paint_water;
painter paint_clouds, paint_moon, paint_bloom, paint_rainbow, paint_halo, paint_smoke;

/* paint_building.c */
painter paint_white, paint_invisible, paint_selection, paint_plywood, paint_planks, paint_bricks;
painter paint_cobbles, paint_plaster, paint_slates, paint_marble, paint_glass, paint_cloth;

/* paint_bumps.c */
painter bump_woodgrain, bump_bark, bump_bricks, bump_checker, bump_concrete, bump_crusty_tile;
painter bump_cut_stone, bump_discs, bump_gravel, bump_petri_dish, bump_siding, bump_stone_tile;
painter bump_stucco, bump_suction, bump_weave;

/* paint_avatar.c */
painter paint_unset, paint_hair, paint_iris;
painter bake_head, bake_upper, bake_lower, bake_eyes, bake_hair;

/* The default outfit's, for its wearables and its bakes alike. */
#define DEFAULT_SHIRT_RGB 0.16f, 0.52f, 0.58f
#define DEFAULT_PANTS_RGB 0.17f, 0.22f, 0.35f
#define DEFAULT_SHOES_RGB 0.30f, 0.19f, 0.12f
