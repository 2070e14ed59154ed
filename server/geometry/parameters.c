/* The units and limits are the protocol's and the viewer's. */
#include "geometry/parameters.h"

enum {
    CUT_STEPS = 50000, /* also of the hollow */
    PERCENT = 100,
    SCALE_ORIGIN = 200,
    CURVE_EQUAL_TRIANGLE = 3,
    CURVE_CIRCULAR_PATH = 0x20,
};

static const float MIN_CUT = 0.02F, MAX_HOLLOW = 0.99F, MAX_SQUARE_HOLLOW = 0.7F;
static const float MIN_RING_SCALE = 0.01F, MAX_SKEW = 0.95F;
static const float REVOLUTIONS_PER_STEP = 0.015F, MAX_REVOLUTIONS = 4;
/* Along an axis: a triangular hole can stick out of a half circle. */
static const float PROFILE_REACH = 0.525F;

static float hundredths(int value, float limit)
{
    return glm_clamp((float)value / PERCENT, -limit, limit);
}

static struct cut cut_of(int begin, int from_end)
{
    const float end = glm_clamp((float)(CUT_STEPS - from_end) / CUT_STEPS, MIN_CUT, 1);
    return (struct cut){glm_min((float)begin / CUT_STEPS, end - MIN_CUT), end};
}

static int zero_if_beyond(uint16_t steps)
{
    return steps > CUT_STEPS ? 0 : steps;
}

static void read_profile(struct parameters *out, const lludp_shape *shape)
{
    static const enum outline PROFILES[] = {OUTLINE_CIRCLE,   OUTLINE_SQUARE,
                                            OUTLINE_TRIANGLE, OUTLINE_TRIANGLE,
                                            OUTLINE_TRIANGLE, OUTLINE_HALF_CIRCLE};
    static const enum outline HOLES[] = {OUTLINE_CIRCLE, OUTLINE_SQUARE, OUTLINE_TRIANGLE};
    const size_t curve = shape->profile_curve & 0x0F, hole = shape->profile_curve >> 4;
    const bool is_known = curve < sizeof PROFILES / sizeof *PROFILES;
    out->profile = is_known ? PROFILES[curve] : OUTLINE_SQUARE;
    out->hole = out->profile == OUTLINE_HALF_CIRCLE ? OUTLINE_CIRCLE : out->profile;
    if (is_known && hole >= 1 && hole <= sizeof HOLES / sizeof *HOLES)
        out->hole = HOLES[hole - 1];

    const bool is_tight = out->hole == OUTLINE_SQUARE && out->profile != OUTLINE_SQUARE &&
                          (out->profile != OUTLINE_TRIANGLE || curve == CURVE_EQUAL_TRIANGLE);
    out->hollow = glm_min((float)zero_if_beyond(shape->profile_hollow) / CUT_STEPS,
                          is_tight ? MAX_SQUARE_HOLLOW : MAX_HOLLOW);
    out->profile_cut =
        cut_of(zero_if_beyond(shape->profile_begin), zero_if_beyond(shape->profile_end));
}

/* A torus, tube or ring: its profile must fit beside the axis. */
static void fit_ring(struct parameters *ring, float offset)
{
    ring->scale[0] = glm_clamp(ring->scale[0], MIN_RING_SCALE, 1);
    ring->scale[1] = glm_clamp(ring->scale[1], MIN_RING_SCALE, 0.5F);
    const float taper = offset * ring->taper[1] < 0 ? 0 : fabsf(ring->taper[1]);
    const float limit = 1 - ring->scale[1] * (1 - taper) / (1 - ring->scale[1]);
    ring->radius_offset = glm_clamp(offset, -limit, limit);
}

static enum path path_of(uint8_t curve)
{
    static const enum path PATHS[] = {PATH_LINE, PATH_LINE, PATH_CIRCLE, PATH_ZIGZAG, PATH_HOOK};
    const size_t kind = curve >> 4;
    return kind < sizeof PATHS / sizeof *PATHS ? PATHS[kind] : PATH_LINE;
}

struct parameters parameters_of(const lludp_shape *shape)
{
    struct parameters out = {
        .path = path_of(shape->path_curve),
        .path_cut = cut_of(shape->path_begin, shape->path_end),
        .scale = {glm_max((float)(SCALE_ORIGIN - shape->path_scale_x) / PERCENT, 0),
                  glm_max((float)(SCALE_ORIGIN - shape->path_scale_y) / PERCENT, 0)},
        .shear = {hundredths(shape->path_shear_x, 0.5F), hundredths(shape->path_shear_y, 0.5F)},
        .taper = {hundredths(shape->path_taper_x, 1), hundredths(shape->path_taper_y, 1)},
        .twist_begin = hundredths(shape->path_twist_begin, 1),
        .twist_end = hundredths(shape->path_twist, 1),
        .revolutions =
            glm_min(1 + (float)shape->path_revolutions * REVOLUTIONS_PER_STEP, MAX_REVOLUTIONS),
        .skew = hundredths(shape->path_skew, MAX_SKEW),
    };
    read_profile(&out, shape);
    if (shape->path_curve == CURVE_CIRCULAR_PATH && out.profile != OUTLINE_HALF_CIRCLE)
        fit_ring(&out, (float)shape->path_radius_offset / PERCENT);
    /* The turns of a coil must not run into each other. */
    const float least_skew = 1 - 1 / (out.revolutions * out.scale[0] + 1);
    if (out.revolutions > 1 && fabsf(out.skew) < least_skew)
        out.skew = out.skew < 0 ? -least_skew : least_skew;
    return out;
}

static bool is_twisted(const struct parameters *p)
{
    return p->twist_begin != 0 || p->twist_end != 0;
}

static bool is_whole(const struct parameters *p)
{
    return p->hollow == 0 && p->profile_cut.begin == 0 && p->profile_cut.end == 1 &&
           p->path_cut.begin == 0 && p->path_cut.end == 1 && p->scale[0] == 1 && p->scale[1] == 1 &&
           p->shear[0] == 0 && p->shear[1] == 0 && !is_twisted(p);
}

bool parameters_are_box(const struct parameters *parameters)
{
    return parameters->path == PATH_LINE && parameters->profile == OUTLINE_SQUARE &&
           is_whole(parameters);
}

bool parameters_are_ball(const struct parameters *parameters)
{
    return parameters->path == PATH_CIRCLE && parameters->profile == OUTLINE_HALF_CIRCLE &&
           is_whole(parameters) && parameters->taper[0] == 0 && parameters->taper[1] == 0 &&
           parameters->skew == 0;
}

vec3s parameters_reach(const struct parameters *parameters)
{
    const struct parameters *p = parameters;
    const float edge = p->profile == OUTLINE_HALF_CIRCLE && p->hollow > 0 ? PROFILE_REACH : 0.5F;
    if (p->path == PATH_LINE) {
        const float side = is_twisted(p) ? edge * GLM_SQRT2f : edge;
        return (vec3s){{side + fabsf(p->shear[0]), side + fabsf(p->shear[1]), 0.5F}};
    }
    if (p->path == PATH_HOOK)
        return glms_vec3_fill(0.5F + 2 * edge);
    float along = edge * p->scale[0] * (1 - fabsf(p->skew)), across = edge * p->scale[1];
    if (is_twisted(p))
        along = across = hypotf(along, across);
    const float radius = fabsf(1 - p->scale[1]) / 2;
    const float shift = p->path == PATH_ZIGZAG ? 0.5F : fabsf(p->skew) / 2;
    return (vec3s){{along + shift + radius * fabsf(p->shear[0]),
                    across + radius * (1 + fabsf(p->shear[1])), across + radius}};
}
