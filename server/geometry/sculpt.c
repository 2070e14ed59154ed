/* The sheet has the points that viewers sample at their highest level of detail. */
#include "geometry/sculpt.h"

#include "geometry/extrusion.h"
#include "geometry/hull.h"

enum { MAX_QUADS = 32 * 32, PIXELS_PER_QUAD = 4, MIN_QUADS_ALONG = 4 };

/* Viewers draw a ball in place of a sheet whose area is outside these. */
static const float MIN_AREA = 0.002F, MAX_AREA = 384, BALL_SIZE = 0.6F;
static const lludp_shape BALL = {
    .path_curve = 0x20, .profile_curve = 5, .path_scale_x = 100, .path_scale_y = 100};

/* Counted in quads. */
struct sheet {
    uint32_t rows, columns;
};

static uint32_t at_least(uint32_t least, uint32_t count)
{
    return count > least ? count : least;
}

static struct sheet sheet_for(const struct sculpt_map *map)
{
    uint32_t quads = map->width * map->height / PIXELS_PER_QUAD;
    if (quads == 0 || quads > MAX_QUADS)
        quads = MAX_QUADS;
    const float aspect = (float)map->width / (float)map->height;
    const uint32_t rows = at_least(MIN_QUADS_ALONG, (uint32_t)sqrtf((float)quads / aspect));
    const uint32_t columns = at_least(MIN_QUADS_ALONG, quads / rows);
    return (struct sheet){at_least(1, quads / columns), columns};
}

/* `x` and `y` count from the bottom left, and may be one past the picture: that is the seam. */
static vec3s point_at(const struct sculpt_map *map, enum sculpt_kind kind, uint32_t x, uint32_t y)
{
    const bool wraps = kind == SCULPT_SPHERE || kind == SCULPT_TORUS || kind == SCULPT_CYLINDER;
    if (kind == SCULPT_SPHERE && (y == 0 || y == map->height))
        x = map->width / 2;
    if (x == map->width)
        x = wraps ? 0 : map->width - 1;
    if (y == map->height)
        y = kind == SCULPT_TORUS ? 0 : map->height - 1;
    const size_t pixel = (size_t)(map->height - 1 - y) * map->width + x;
    vec3s point;
    for (int axis = 0; axis < 3; axis++)
        point.raw[axis] = glm_clamp_zo((float)map->planes[axis][pixel] / UINT8_MAX) - 0.5F;
    return point;
}

static void add_sheet(struct draft *draft, const struct sculpt_map *map, uint8_t type)
{
    const struct sheet sheet = sheet_for(map);
    const bool is_mirrored = type & SCULPT_MIRRORED, is_inverted = type & SCULPT_INVERTED;
    const uint32_t stride = sheet.columns + 1;
    for (uint32_t row = 0; row <= sheet.rows; row++) {
        for (uint32_t column = 0; column <= sheet.columns; column++) {
            const uint32_t across = is_mirrored != is_inverted ? sheet.columns - column : column;
            vec3s point =
                point_at(map, type & SCULPT_KIND_MASK, across * map->width / sheet.columns,
                         row * map->height / sheet.rows);
            point.x *= is_mirrored ? -1 : 1;
            draft_add_vertex(draft, point);
            const uint32_t last = row * stride + column;
            if (row > 0 && column > 0)
                draft_add_quad(draft, last - stride - 1, last - stride, last, last - 1);
        }
    }
}

static float area_of(const struct draft *draft)
{
    float area = 0;
    for (uint32_t i = 0; i < draft->triangle_count; i++) {
        const uint32_t *corners = draft->triangles[i];
        const vec3s *at = draft->vertices;
        area += glms_vec3_norm(glms_vec3_cross(glms_vec3_sub(at[corners[1]], at[corners[0]]),
                                               glms_vec3_sub(at[corners[2]], at[corners[0]])));
    }
    return area / 2;
}

static void replace_by_ball(struct draft *draft)
{
    draft_free(draft);
    const struct parameters ball = parameters_of(&BALL);
    extrusion_add(draft, &ball);
    for (uint32_t i = 0; i < draft->vertex_count; i++)
        draft->vertices[i] = glms_vec3_scale(draft->vertices[i], BALL_SIZE);
}

struct solid *sculpt_solid(const struct sculpt_map *map, const struct recipe *recipe)
{
    struct draft draft = {0};
    add_sheet(&draft, map, recipe->sculpt_type);
    const float area = area_of(&draft);
    if (!draft.failed && (area < MIN_AREA || area > MAX_AREA))
        replace_by_ball(&draft);
    if (recipe->is_convex)
        hull_wrap(&draft);
    return draft_finish(&draft);
}
