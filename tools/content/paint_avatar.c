/* Hair, iris and the default outfit's bakes. The places are those of the avatar mesh's UV layout,
 * which every viewer shares. */
#include "paint.h"

static const struct colour SKIN = {0.87f, 0.67f, 0.51f, 1, 0};
static const struct colour HAIR = {0.33f, 0.19f, 0.08f, 1, 0};

struct colour paint_unset(float u, float v)
{
    return shade(paint_white(u, v), 0.5f);
}

/* Grey, since the wearable tints it. The forehead is on the right and the nape on the left; strands
 * fan out from between them, and leave room for an ear at the top and at the bottom. */
struct colour paint_hair(float u, float v)
{
    const float along = u - 0.5f, fanned = 0.5f + (v - 0.5f) / (1 + 1.2f * along * along);
    const float strands = noise(u, fanned, 3, 56, 2, 70), locks = noise(u, fanned, 2, 14, 1, 71);
    const float ears = fminf(ellipse(u, v, 0.45f, -0.03f, 0.17f, 0.13f),
                             ellipse(u, v, 0.55f, 1.03f, 0.17f, 0.13f));
    const float inset = fminf(from_whole(u), from_whole(v)) + 0.022f * strands;
    return with_alpha(grey(0.68f + 0.17f * strands + 0.1f * locks),
                      ramp(0.025f, 0.075f, inset) * ramp(0.95f, 1.2f, ears));
}

static float iris_radius(float u, float v)
{
    return ellipse(u, v, 0.5f, 0.475f, 0.21f, 0.205f);
}

/* Grey, since the wearable tints it. */
struct colour paint_iris(float u, float v)
{
    const float radius = iris_radius(u, v), turn = atan2f(v - 0.475f, u - 0.5f) / TAU;
    const float fibres =
        0.66f + 0.22f * noise(turn, radius, 36, 2, 2, 72) + 0.16f * peak(radius, 0.55f, 0.1f);
    const float level =
        fibres * ramp(0.34f, 0.42f, radius) * mix(1, 0.3f, ramp(0.8f, 0.98f, radius));
    return with_alpha(grey(level), ramp(1.03f, 0.97f, radius));
}

/* How much of an ellipse, with a soft edge, covers a place. */
static float spot(float u, float v, float centre_u, float centre_v, float radius_u, float radius_v)
{
    return ramp(1.15f, 0.7f, ellipse(u, v, centre_u, centre_v, radius_u, radius_v));
}

static struct colour skin(float u, float v)
{
    return shade(SKIN, 1 + 0.012f * noise(u, v, 24, 24, 2, 73));
}

/* The face is symmetrical: `side` is the distance from its middle. */
static struct colour face(struct colour colour, float side, float v)
{
    const struct colour flush = rgb(0.85f, 0.50f, 0.42f), shadow = rgb(0.45f, 0.27f, 0.20f);
    colour = blend(colour, flush, 0.25f * peak(ellipse(side, v, 0.17f, 0.33f, 1, 1), 0, 0.06f));
    colour = blend(colour, flush, 0.3f * spot(side, v, 0.4f, 0.85f, 0.07f, 0.11f)); /* ear */
    colour = blend(colour, shadow, 0.22f * spot(side, v, 0.13f, 0.215f, 0.085f, 0.035f));
    colour = blend(colour, shadow, 0.8f * spot(side, v, 0.13f, 0.223f, 0.062f, 0.016f)); /* lids */
    colour = blend(colour, shadow, 0.6f * spot(side, v, 0.028f, 0.345f, 0.014f, 0.007f));

    const float arch = 0.166f + 2.2f * (side - 0.15f) * (side - 0.15f);
    const float brow = peak(v, arch, 0.007f) * ramp(0.04f, 0.07f, side) * ramp(0.23f, 0.18f, side);
    colour = blend(colour, shade(HAIR, 0.8f), 0.9f * brow);

    const float lips = spot(side, v, 0, 0.413f, 0.095f, 0.03f);
    colour = blend(colour, rgb(0.74f, 0.42f, 0.38f), 0.85f * lips);
    return blend(colour, shadow, 0.7f * lips * peak(v, 0.413f, 0.003f));
}

/* The inside of the mouth is at the bottom, and the eyelashes are in the top right corner. */
struct colour bake_head(float u, float v)
{
    if (u > 0.885f && v < 0.075f) {
        const float comb = 0.6f + 0.4f * sinf(TAU * 130 * u);
        return with_alpha(grey(0.06f), comb * ramp(0.03f, 0.006f, fabsf(v - 0.035f)));
    }
    const float side = fabsf(u - 0.5f);
    struct colour colour = face(skin(u, v), side, v);
    const float mouth = ramp(0.01f, 0, side - fminf(0.085f, 0.5f * (v - 0.72f)));
    colour = blend(colour, rgb(0.66f, 0.28f, 0.30f), mouth);
    return blend(colour, rgb(0.93f, 0.91f, 0.85f), mouth * ramp(0.024f, 0.018f, fabsf(v - 0.962f)));
}

/* `inset` is how far inside the garment the place is. Its edge has a hem. */
static struct colour dress(struct colour under, struct colour cloth, float inset)
{
    cloth = shade(cloth, mix(0.78f, 1, ramp(0.008f, 0.02f, inset)));
    cloth.clothed = 1;
    return blend(under, cloth, ramp(-0.003f, 0.003f, inset));
}

/* Above are the chest and the back, each with its part of the neck; below, an arm and its hand. */
struct colour bake_upper(float u, float v)
{
    const float neck =
        fminf(ellipse(u, v, 0.26f, 0, 0.135f, 0.075f), ellipse(u, v, 0.76f, 0, 0.19f, 0.07f));
    const float cuff = v < 0.78f ? 0.63f : 0.735f; /* the arm has two halves */
    const float inset = fminf(0.07f * (neck - 1), fmaxf(cuff - u, 0.575f - v));
    return dress(skin(u, v), shade(rgb(DEFAULT_SHIRT_RGB), paint_cloth(u, v).r), inset);
}

/* The legs, with the foot and its sole on the right. */
struct colour bake_lower(float u, float v)
{
    const float leather = 1 + 0.06f * noise(u, v, 40, 40, 2, 74);
    const float foot = 0.06f * (ellipse(u, v, 0.89f, 0.55f, 0.125f, 0.25f) - 1);
    const float inset = fminf(fminf(0.94f - v, 0.86f - u), foot);
    return dress(shade(rgb(DEFAULT_SHOES_RGB), leather),
                 shade(rgb(DEFAULT_PANTS_RGB), paint_cloth(u, v).r), inset);
}

struct colour bake_eyes(float u, float v)
{
    const struct colour iris = paint_iris(u, v);
    const struct colour white = shade(rgb(0.93f, 0.91f, 0.89f), 1 - 0.06f * iris_radius(u, v));
    struct colour colour = blend(white, shade(rgb(0.56f, 0.35f, 0.18f), iris.r), iris.alpha);
    colour.clothed = 1;
    return colour;
}

struct colour bake_hair(float u, float v)
{
    const struct colour strands = paint_hair(u, v);
    struct colour colour = with_alpha(shade(HAIR, strands.r), strands.alpha);
    colour.clothed = 1;
    return colour;
}
