/* The profile is a row of spokes, each from the hole (or the middle) to the outside. A copy of it
 * stands at each station of the path, and neighbouring spokes and stations are joined by quads.
 *
 * Outlines are polygons, and a cut is measured along their sides rather than by angle. */
#include "geometry/extrusion.h"

#include <cglm/struct/quat.h>

enum {
    CIRCLE_SIDES = 24,
    /* Every outline's corners lie on multiples of one step. */
    PROFILE_STEPS = 24,
    MAX_SPOKES = PROFILE_STEPS + 2,
    /* Flat sides bend when twisted, so they get a spoke after this many steps. */
    BENDING_STEPS = 2,
    MIN_BENDING_SECTIONS = 3,
    HOOK_SECTIONS = 4,
    MAX_STATIONS = 200,
};

static const float SECTIONS_PER_TWIST = 12.25F;
/* A corner this near to a cut is left out. */
static const float NEAR_CUT = 1e-4F;

/* Part of a regular polygon. */
struct polygon {
    int sides;
    float radius;
    float start_turns, span_turns;
};

struct spoke {
    vec3s outer, inner;
};

struct station {
    vec3s position, scale;
    versors rotation;
};

struct sweep {
    struct spoke spokes[MAX_SPOKES];
    struct station stations[MAX_STATIONS];
    uint32_t spoke_count, station_count;
    bool is_hollow;
    bool profile_is_loop, path_is_loop; /* its last spoke or station is then its first */
    uint32_t first_vertex;
};

static struct polygon polygon_of(enum outline outline, enum outline profile)
{
    static const struct polygon WHOLE[] = {
        [OUTLINE_CIRCLE] = {CIRCLE_SIDES, 0.5F, 0, 1},
        [OUTLINE_SQUARE] = {4, GLM_SQRT1_2f, 0, 1},
        [OUTLINE_TRIANGLE] = {3, 0.5F, 0, 1},
    };
    static const struct polygon HALF[] = {
        [OUTLINE_CIRCLE] = {CIRCLE_SIDES / 2, 0.5F, 0.5F, 0.5F},
        [OUTLINE_SQUARE] = {2, GLM_SQRT1_2f, 0.5F, 0.5F},
        [OUTLINE_TRIANGLE] = {3, 0.525F, 0.5F, 0.5F},
    };
    static const float SQUARE_START_TURNS = -0.375F;
    if (outline == OUTLINE_HALF_CIRCLE)
        return HALF[OUTLINE_CIRCLE];
    struct polygon polygon = profile == OUTLINE_HALF_CIRCLE ? HALF[outline] : WHOLE[outline];
    if (profile == OUTLINE_SQUARE)
        polygon.start_turns = SQUARE_START_TURNS;
    return polygon;
}

static vec3s corner_of(const struct polygon *polygon, float corner)
{
    const float turns = polygon->start_turns + polygon->span_turns * corner / (float)polygon->sides;
    const double angle = 2 * GLM_PI * (double)turns;
    return (vec3s){{polygon->radius * (float)cos(angle), polygon->radius * (float)sin(angle), 0}};
}

static vec3s point_along(const struct polygon *polygon, float part)
{
    const float sides = part * (float)polygon->sides, corner = floorf(sides);
    return glms_vec3_lerp(corner_of(polygon, corner), corner_of(polygon, corner + 1),
                          sides - corner);
}

static bool is_within(struct cut cut, float part)
{
    return part > cut.begin + NEAR_CUT && part < cut.end - NEAR_CUT;
}

static bool is_uncut(struct cut cut)
{
    return cut.begin == 0 && cut.end == 1;
}

static void lay_profile(struct sweep *sweep, const struct parameters *p)
{
    const struct polygon outer = polygon_of(p->profile, p->profile);
    struct polygon inner = polygon_of(p->hole, p->profile);
    inner.radius *= p->profile == OUTLINE_TRIANGLE ? p->hollow / 2 : p->hollow;
    sweep->is_hollow = p->hollow > 0;
    sweep->profile_is_loop = is_uncut(p->profile_cut) && p->profile != OUTLINE_HALF_CIRCLE;

    for (int step = 0; step <= PROFILE_STEPS; step++) {
        const bool is_end = step == 0 || step == PROFILE_STEPS;
        const bool is_corner = step * outer.sides % PROFILE_STEPS == 0 ||
                               (sweep->is_hollow && step * inner.sides % PROFILE_STEPS == 0) ||
                               (p->twist_begin != p->twist_end && step % BENDING_STEPS == 0);
        const float part = (float)step / PROFILE_STEPS;
        if (!is_end && !(is_corner && is_within(p->profile_cut, part)))
            continue;
        const float kept = glm_clamp(part, p->profile_cut.begin, p->profile_cut.end);
        sweep->spokes[sweep->spoke_count++] =
            (struct spoke){point_along(&outer, kept), point_along(&inner, kept)};
    }
}

/* A positive taper shrinks the far end, and a negative one the near end. */
static float tapered(float taper, float part)
{
    return taper >= 0 ? 1 - taper * part : 1 + taper * (1 - part);
}

static struct station on_line(const struct parameters *p, float part)
{
    return (struct station){
        .position = {{p->shear[0] * part, p->shear[1] * part, part - 0.5F}},
        .scale = {{tapered(1 - p->scale[0], part), tapered(1 - p->scale[1], part), 0}},
        .rotation = glms_quat(GLM_PIf * glm_lerp(p->twist_begin, p->twist_end, part), 0, 0, 1),
    };
}

/* The circle goes round the x axis, from +y towards +z. */
static struct station on_circle(const struct parameters *p, float part)
{
    const float angle = 2 * GLM_PIf * p->revolutions * part;
    const float radius = (1 - p->scale[1]) / 2 * tapered(p->radius_offset, part);
    const float y = radius * cosf(angle), z = radius * sinf(angle);
    const float twist = GLM_PIf * (2 * glm_lerp(p->twist_begin, p->twist_end, part) - 1);
    return (struct station){
        .position = {{p->shear[0] * z + p->skew * (part - 0.5F), y + p->shear[1] * z, z}},
        .scale = {{p->scale[0] * (1 - fabsf(p->skew)) * tapered(p->taper[0], part),
                   p->scale[1] * tapered(p->taper[1], part), 0}},
        .rotation = glms_quat_mul(glms_quat(angle, 1, 0, 0), glms_quat(twist, 0, 0, 1)),
    };
}

static struct station on_hook(const struct parameters *p, float part)
{
    const float angle = GLM_PIf * p->twist_end * part;
    return (struct station){
        .position = {{0, -sinf(angle) / 2 * part, glm_lerp(-0.5F, cosf(angle) / 2, part)}},
        .scale = {{glm_lerp(1, p->scale[0], part), glm_lerp(1, p->scale[1], part), 0}},
        .rotation = glms_quat(angle, 1, 0, 0),
    };
}

static int twist_sections(const struct parameters *p)
{
    return (int)(fabsf(p->twist_end - p->twist_begin) * SECTIONS_PER_TWIST);
}

static void lay_line(struct sweep *sweep, const struct parameters *p)
{
    int sections = 1 + twist_sections(p);
    if (p->twist_begin != p->twist_end && sections < MIN_BENDING_SECTIONS)
        sections = MIN_BENDING_SECTIONS;
    for (int i = 0; i <= sections; i++) {
        const float part = glm_lerp(p->path_cut.begin, p->path_cut.end, (float)i / (float)sections);
        sweep->stations[sweep->station_count++] = on_line(p, part);
    }
}

static void lay_circle(struct sweep *sweep, const struct parameters *p)
{
    const int sections = p->path == PATH_ZIGZAG
                             ? CIRCLE_SIDES
                             : (int)((float)(CIRCLE_SIDES + twist_sections(p)) * p->revolutions);
    for (int i = 0; i <= sections; i++) {
        const float part = (float)i / (float)sections;
        if (i != 0 && i != sections && !is_within(p->path_cut, part))
            continue;
        struct station station = on_circle(p, glm_clamp(part, p->path_cut.begin, p->path_cut.end));
        if (p->path == PATH_ZIGZAG)
            station.position.x = sweep->station_count % 2 ? -0.5F : 0.5F;
        sweep->stations[sweep->station_count++] = station;
    }
    sweep->path_is_loop = is_uncut(p->path_cut) && p->revolutions == 1 && p->skew == 0 &&
                          p->taper[0] == 0 && p->taper[1] == 0 && p->radius_offset == 0 &&
                          p->twist_begin == p->twist_end;
}

static void lay_path(struct sweep *sweep, const struct parameters *p)
{
    if (p->path == PATH_LINE) {
        lay_line(sweep, p);
    } else if (p->path == PATH_HOOK) {
        for (int i = 0; i <= HOOK_SECTIONS; i++)
            sweep->stations[sweep->station_count++] = on_hook(p, (float)i / HOOK_SECTIONS);
    } else {
        lay_circle(sweep, p);
    }
}

static void add_vertex(struct draft *draft, const struct station *station, vec3s point)
{
    const vec3s turned = glms_quat_rotatev(station->rotation, glms_vec3_mul(point, station->scale));
    draft_add_vertex(draft, glms_vec3_add(station->position, turned));
}

/* Each station has its outer vertices, then its inner ones or else its middle. */
static uint32_t inner_count(const struct sweep *sweep)
{
    return sweep->is_hollow ? sweep->spoke_count : 1;
}

static uint32_t outer(const struct sweep *sweep, uint32_t station, uint32_t spoke)
{
    if (sweep->path_is_loop && station == sweep->station_count - 1)
        station = 0;
    if (sweep->profile_is_loop && spoke == sweep->spoke_count - 1)
        spoke = 0;
    return sweep->first_vertex + station * (sweep->spoke_count + inner_count(sweep)) + spoke;
}

static uint32_t inner(const struct sweep *sweep, uint32_t station, uint32_t spoke)
{
    return outer(sweep, station, sweep->is_hollow ? spoke : 0) + sweep->spoke_count;
}

static void join_stations(struct draft *draft, const struct sweep *s, uint32_t near, uint32_t far)
{
    const uint32_t last = s->spoke_count - 1;
    for (uint32_t i = 0; i < last; i++) {
        draft_add_quad(draft, outer(s, near, i), outer(s, near, i + 1), outer(s, far, i + 1),
                       outer(s, far, i));
        draft_add_quad(draft, inner(s, near, i + 1), inner(s, near, i), inner(s, far, i),
                       inner(s, far, i + 1));
    }
    if (s->profile_is_loop)
        return;
    draft_add_quad(draft, inner(s, near, 0), outer(s, near, 0), outer(s, far, 0), inner(s, far, 0));
    draft_add_quad(draft, outer(s, near, last), inner(s, near, last), inner(s, far, last),
                   outer(s, far, last));
}

static void add_caps(struct draft *draft, const struct sweep *s)
{
    const uint32_t last = s->station_count - 1;
    for (uint32_t i = 0; i + 1 < s->spoke_count; i++) {
        draft_add_quad(draft, outer(s, 0, i), inner(s, 0, i), inner(s, 0, i + 1),
                       outer(s, 0, i + 1));
        draft_add_quad(draft, outer(s, last, i), outer(s, last, i + 1), inner(s, last, i + 1),
                       inner(s, last, i));
    }
}

void extrusion_add(struct draft *draft, const struct parameters *parameters)
{
    struct sweep sweep = {.first_vertex = draft->vertex_count};
    lay_profile(&sweep, parameters);
    lay_path(&sweep, parameters);
    for (uint32_t i = 0; i < sweep.station_count; i++) {
        for (uint32_t spoke = 0; spoke < sweep.spoke_count; spoke++)
            add_vertex(draft, &sweep.stations[i], sweep.spokes[spoke].outer);
        for (uint32_t spoke = 0; spoke < inner_count(&sweep); spoke++)
            add_vertex(draft, &sweep.stations[i], sweep.spokes[spoke].inner);
    }
    for (uint32_t i = 0; i + 1 < sweep.station_count; i++)
        join_stations(draft, &sweep, i, i + 1);
    if (!sweep.path_is_loop)
        add_caps(draft, &sweep);
}
