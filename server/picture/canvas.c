#include "picture/canvas.h"

#include <stdlib.h>

struct sample {
    float height_m;
    uint8_t colour[TILE_CHANNELS];
};

enum { TRIANGLE_EFFORT = 32 }; /* of setting one up */

static const vec3s TOWARDS_SUN = {{-0.5F, 0.5F, 0.7071F}};
static const float AMBIENT_LIGHT = 0.45F, SUNLIGHT = 0.78F; /* level ground gets 1 in all */

static const float SHADOW_FALL_PER_M = 2; /* along a row */
static const float SHADOW_DARKNESS = 0.32F, SHADOW_BLUR_M = 1;
/* The canvas cannot tell a tower from something that floats, whose shadow would be a streak. */
static const float SHADOW_MAX_CASTER_M = 12;

static const vec3s SHALLOWS = {{0.24F, 0.58F, 0.62F}};
static const vec3s OCEAN = {{OCEAN_RED / 255.0F, OCEAN_GREEN / 255.0F, OCEAN_BLUE / 255.0F}};
static const float SURFACE_COVER = 0.4F, SHALLOWS_M = 9;

static const float GRAIN = 0.07F, LAYER_WANDER_M = 2.5F;

bool canvas_open(struct canvas *canvas, const struct world *world, struct error *error)
{
    const uint32_t samples_per_m = world->size_m <= CANVAS_MAX_FINE_SIZE_M ? 2 : 1;
    *canvas = (struct canvas){world, samples_per_m, world->size_m * samples_per_m, NULL,
                              CANVAS_MAX_EFFORT};
    canvas->samples = calloc((size_t)canvas->side * canvas->side, sizeof *canvas->samples);
    return canvas->samples || error_no_memory(error);
}

void canvas_close(struct canvas *canvas)
{
    free(canvas->samples);
    canvas->samples = NULL;
}

static struct sample *sample_at(const struct canvas *canvas, uint32_t x, uint32_t y)
{
    return &canvas->samples[(size_t)y * canvas->side + x];
}

static float metres_of(const struct canvas *canvas, uint32_t index)
{
    return ((float)index + 0.5F) / (float)canvas->samples_per_m;
}

static void set_colour(struct sample *sample, vec3s colour)
{
    for (size_t i = 0; i < TILE_CHANNELS; i++)
        sample->colour[i] = (uint8_t)(glm_clamp_zo(colour.raw[i]) * UINT8_MAX + 0.5F);
}

/* `normal` points up, and may have any length. */
static float light_on(vec3s normal)
{
    const float facing = glms_vec3_dot(glms_vec3_normalize(normal), TOWARDS_SUN);
    return AMBIENT_LIGHT + SUNLIGHT * glm_max(facing, 0);
}

/* These two give -1 to 1, the same every time. */

static float scatter(uint32_t x, uint32_t y)
{
    uint64_t hash = ((uint64_t)x * 0x9E3779B1U ^ (uint64_t)y * 0x85EBCA77U) & UINT32_MAX;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU & UINT32_MAX;
    return (float)(hash >> 16) / (UINT16_MAX / 2.0F) - 1;
}

static float mottle(float x_m, float y_m, float patch_m)
{
    const uint32_t x = (uint32_t)(x_m / patch_m), y = (uint32_t)(y_m / patch_m);
    const float across = glm_smooth(x_m / patch_m - (float)x);
    return glm_lerp(glm_lerp(scatter(x, y), scatter(x + 1, y), across),
                    glm_lerp(scatter(x, y + 1), scatter(x + 1, y + 1), across),
                    glm_smooth(y_m / patch_m - (float)y));
}

static float between_corners(const float at[CORNER_COUNT], float east, float north)
{
    return glm_lerp(glm_lerp(at[CORNER_SW], at[CORNER_SE], east),
                    glm_lerp(at[CORNER_NW], at[CORNER_NE], east), north);
}

/* Viewers take the high elevation as a range above the low one, and add noise of their own. */
static vec3s ground_colour(const struct world *world, const vec3s layers[GROUND_LAYER_COUNT],
                           vec3s place)
{
    const float east = place.x / (float)world->size_m, north = place.y / (float)world->size_m;
    const float start_m = between_corners(world->settings.low_elevation_m, east, north);
    const float range_m = between_corners(world->settings.high_elevation_m, east, north);
    const float fine = mottle(place.x, place.y, 3);
    const float height_m = place.z + LAYER_WANDER_M * (mottle(place.x, place.y, 13) + fine / 2);
    const float layer = glm_clamp((height_m - start_m) * GROUND_LAYER_COUNT / glm_max(range_m, 1),
                                  0, GROUND_LAYER_COUNT - 1);
    const size_t below = (size_t)glm_min(layer, GROUND_LAYER_COUNT - 2);
    const vec3s colour =
        glms_vec3_lerp(layers[below], layers[below + 1], glm_smooth(layer - (float)below));
    return glms_vec3_scale(colour, 1 + GRAIN * fine / 2);
}

/* One colour and height serve the whole square metre. */
static struct sample ground_at(const struct world *world, const vec3s layers[GROUND_LAYER_COUNT],
                               uint32_t x, uint32_t y)
{
    /* The last row and column borrow the slope beside them. */
    const uint32_t last = world->size_m - 2;
    const float *south =
        &world->terrain
             .heights[(size_t)(y < last ? y : last) * world->size_m + (x < last ? x : last)];
    const float *north = south + world->size_m;
    const vec3s normal = {
        {south[0] + north[0] - south[1] - north[1], south[0] + south[1] - north[0] - north[1], 2}};
    struct sample sample = {.height_m = (south[0] + south[1] + north[0] + north[1]) / 4};
    const vec3s place = {{(float)x, (float)y, sample.height_m}};
    set_colour(&sample, glms_vec3_scale(ground_colour(world, layers, place), light_on(normal)));
    return sample;
}

void canvas_paint_ground(struct canvas *canvas, const vec3s layers[GROUND_LAYER_COUNT])
{
    const uint32_t step = canvas->samples_per_m;
    for (uint32_t y = 0; y < canvas->world->size_m; y++) {
        for (uint32_t x = 0; x < canvas->world->size_m; x++) {
            const struct sample ground = ground_at(canvas->world, layers, x, y);
            for (uint32_t i = 0; i < step * step; i++)
                *sample_at(canvas, x * step + i % step, y * step + i / step) = ground;
        }
    }
}

/* The first sample whose centre is at or past that coordinate; `side` if there is none. */
static uint32_t sample_from(const struct canvas *canvas, float at_m)
{
    return (uint32_t)glm_clamp(ceilf(at_m * (float)canvas->samples_per_m - 0.5F), 0,
                               (float)canvas->side);
}

/* Where the line at `y_m` crosses the triangle's edges, with heights. False if it does not. */
static bool cross_row(const vec3s corners[3], float y_m, vec3s *west, vec3s *east)
{
    bool is_crossed = false;
    for (size_t i = 0; i < 3; i++) {
        /* Taken from south to north, so that triangles which share an edge leave no gap. */
        const bool is_rising = corners[i].y < corners[(i + 1) % 3].y;
        const vec3s from = corners[is_rising ? i : (i + 1) % 3];
        const vec3s to = corners[is_rising ? (i + 1) % 3 : i];
        if (y_m < from.y || y_m >= to.y)
            continue;
        const vec3s point = glms_vec3_lerp(from, to, (y_m - from.y) / (to.y - from.y));
        if (!is_crossed || point.x < west->x)
            *west = point;
        if (!is_crossed || point.x > east->x)
            *east = point;
        is_crossed = true;
    }
    return is_crossed;
}

static void paint_row(struct canvas *canvas, uint32_t y, vec3s west, vec3s east,
                      struct sample paint)
{
    const uint32_t first = sample_from(canvas, west.x), end = sample_from(canvas, east.x);
    canvas->effort_left -= TRIANGLE_EFFORT + (end - first);
    for (uint32_t x = first; x < end; x++) {
        paint.height_m =
            glm_lerpc(west.z, east.z, (metres_of(canvas, x) - west.x) / (east.x - west.x));
        struct sample *sample = sample_at(canvas, x, y);
        if (paint.height_m > sample->height_m)
            *sample = paint;
    }
}

void canvas_paint_triangle(struct canvas *canvas, const vec3s corners[3], vec3s colour)
{
    const vec3s a = corners[0], b = corners[1], c = corners[2];
    const uint32_t first = sample_from(canvas, glm_min(a.y, glm_min(b.y, c.y)));
    const uint32_t end = sample_from(canvas, glm_max(a.y, glm_max(b.y, c.y)));
    canvas->effort_left -= TRIANGLE_EFFORT;
    if (first == end || canvas->effort_left < 0)
        return;
    const vec3s normal = glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
    struct sample paint = {0};
    set_colour(&paint,
               glms_vec3_scale(colour, light_on(normal.z < 0 ? glms_vec3_negate(normal) : normal)));
    for (uint32_t y = first; y < end; y++) {
        vec3s west = a, east = a;
        if (cross_row(corners, metres_of(canvas, y), &west, &east))
            paint_row(canvas, y, west, east, paint);
    }
}

/* Deep water is the viewer's own ocean, so that a region's edge does not show. */
static vec3s under_water(vec3s bed, float depth_m)
{
    const float nearness = glm_clamp_zo(1 - depth_m / SHALLOWS_M), clearness = nearness * nearness;
    const vec3s water = glms_vec3_lerp(OCEAN, SHALLOWS, clearness);
    return glms_vec3_lerp(water, bed, (1 - SURFACE_COVER) * clearness * clearness);
}

/* Follows the sunlight from one sample to the south-east. */
static void finish_diagonal(struct canvas *canvas, uint32_t x, uint32_t y)
{
    const float water_m = canvas->world->settings.water_height_m;
    const struct terrain *terrain = &canvas->world->terrain;
    const uint32_t step = canvas->samples_per_m;
    float shadow_m = -INFINITY;
    for (uint32_t rows_left = y + 1; x < canvas->side && rows_left > 0; x++, rows_left--) {
        struct sample *sample = sample_at(canvas, x, rows_left - 1);
        const float ground_m =
            terrain->heights[(size_t)((rows_left - 1) / step) * terrain->size_m + x / step];
        const float surface_m = glm_max(sample->height_m, water_m);
        shadow_m = glm_max(glm_min(surface_m, glm_max(ground_m, water_m) + SHADOW_MAX_CASTER_M),
                           shadow_m - SHADOW_FALL_PER_M / (float)step);
        if (shadow_m <= surface_m && sample->height_m >= water_m)
            continue;
        const uint8_t *bytes = sample->colour;
        vec3s colour = glms_vec3_divs((vec3s){{bytes[0], bytes[1], bytes[2]}}, UINT8_MAX);
        if (sample->height_m < water_m)
            colour = under_water(colour, water_m - sample->height_m);
        const float shade = glm_clamp_zo((shadow_m - surface_m) / SHADOW_BLUR_M);
        set_colour(sample, glms_vec3_scale(colour, 1 - SHADOW_DARKNESS * shade));
    }
}

void canvas_add_water_and_shadows(struct canvas *canvas)
{
    for (uint32_t y = 0; y < canvas->side; y++)
        finish_diagonal(canvas, 0, y);
    for (uint32_t x = 1; x < canvas->side; x++)
        finish_diagonal(canvas, x, canvas->side - 1);
}

void canvas_cut_tile(const struct canvas *canvas, uint32_t column, uint32_t row, struct tile *tile)
{
    const uint32_t step = canvas->samples_per_m, far = step - 1;
    for (uint32_t y = 0; y < TILE_PIXELS; y++) {
        for (uint32_t x = 0; x < TILE_PIXELS; x++) {
            const struct sample *south = sample_at(canvas, (column * TILE_PIXELS + x) * step,
                                                   (row * TILE_PIXELS + y) * step);
            const struct sample *north = south + (size_t)far * canvas->side;
            for (size_t i = 0; i < TILE_CHANNELS; i++) {
                const int sum = south->colour[i] + south[far].colour[i] + north->colour[i] +
                                north[far].colour[i];
                tile->at[TILE_PIXELS - 1 - y][x][i] = (uint8_t)((sum + 2) / 4);
            }
        }
    }
}
