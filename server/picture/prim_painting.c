/* Solids do not know their faces, so only a plain box has a colour for each; any other shape takes
 * that of face 0, which is the top of most. */
#include "picture/prim_painting.h"

#include "world/faces.h"
#include "world/space.h"
#include "world/transform.h"

enum { DOME_SECTORS = 12, DOME_RINGS = 3 };

/* Far below the cache's own limit, since the heap keeps the room of so many small blocks. */
enum { MAX_KEPT_SOLID_BYTES = 2 << 20 };

static const float MIN_OPACITY = 0.3F;
static const float MIN_SIZE_M = 0.2F; /* a smaller prim would change no pixel to speak of */
static const float SPECK_M = 1;       /* up to which its shape makes no difference */
static const float GLARE = 0.9F;      /* leaves white room to be lit */

static const vec3s FOLIAGE = {{0.17F, 0.33F, 0.14F}};
static const float CROWN_PER_SIZE = 0.2F, MIN_CROWN_M = 1, MAX_CROWN_M = 8;

struct brush {
    struct canvas *canvas;
    const struct paint_supply *supply;
    lludp_texture_entry entry;
    vec3s colour;
};

/* False if that face is too faint to show. */
static bool dip(struct brush *brush, size_t face_index)
{
    const lludp_face *face = &brush->entry.faces[face_index];
    vec4s colour;
    for (size_t i = 0; i < sizeof face->inverted_color; i++)
        colour.raw[i] = 1 - (float)face->inverted_color[i] / UINT8_MAX;
    if (colour.w < MIN_OPACITY)
        return false;
    colour =
        glms_vec4_mul(colour, brush->supply->colour_of(face->texture_id, brush->supply->context));
    brush->colour = glms_vec3_scale((vec3s){{colour.x, colour.y, colour.z}}, GLARE);
    return colour.w >= MIN_OPACITY;
}

static void paint_triangle(const vec3s corners[3], void *context)
{
    const struct brush *brush = context;
    canvas_paint_triangle(brush->canvas, corners, brush->colour);
}

static void paint_quad(struct brush *brush, vec3s a, vec3s b, vec3s c, vec3s d)
{
    paint_triangle((const vec3s[]){a, b, c}, brush);
    paint_triangle((const vec3s[]){a, c, d}, brush);
}

static void paint_box(struct brush *brush, const struct shape *box, bool has_box_faces)
{
    static const uint8_t FACES[3][2] = {{4, 2}, {1, 3}, {5, 0}}; /* by axis: minus, plus */
    vec3s halves[3];
    for (size_t axis = 0; axis < 3; axis++) {
        vec3s half = glms_vec3_zero();
        half.raw[axis] = box->size.raw[axis] / 2;
        halves[axis] = glms_quat_rotatev(box->rotation, half);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const bool is_plus_up = halves[axis].z > 0;
        if (halves[axis].z == 0 || !dip(brush, has_box_faces ? FACES[axis][is_plus_up] : 0))
            continue;
        const vec3s centre = glms_vec3_muladds(halves[axis], is_plus_up ? 1 : -1, box->position);
        const vec3s along = glms_vec3_add(halves[(axis + 1) % 3], halves[(axis + 2) % 3]);
        const vec3s across = glms_vec3_sub(halves[(axis + 1) % 3], halves[(axis + 2) % 3]);
        paint_quad(brush, glms_vec3_add(centre, along), glms_vec3_add(centre, across),
                   glms_vec3_sub(centre, along), glms_vec3_sub(centre, across));
    }
}

static vec3s point_on_dome(vec3s centre, float radius_m, int ring, int sector)
{
    const float up = GLM_PI_2f * (float)ring / DOME_RINGS;
    const float round = 2 * GLM_PIf * (float)(sector % DOME_SECTORS) / DOME_SECTORS;
    return glms_vec3_muladds((vec3s){{cosf(up) * cosf(round), cosf(up) * sinf(round), sinf(up)}},
                             radius_m, centre);
}

static void paint_dome(struct brush *brush, vec3s centre, float radius_m)
{
    for (int ring = 0; ring < DOME_RINGS; ring++) {
        for (int sector = 0; sector < DOME_SECTORS; sector++)
            paint_quad(brush, point_on_dome(centre, radius_m, ring, sector),
                       point_on_dome(centre, radius_m, ring, sector + 1),
                       point_on_dome(centre, radius_m, ring + 1, sector + 1),
                       point_on_dome(centre, radius_m, ring + 1, sector));
    }
}

/* Viewers size a tree by the length of its scale alone. */
static void paint_tree(struct brush *brush, const struct shape *box)
{
    const float radius_m =
        glm_clamp(CROWN_PER_SIZE * glms_vec3_norm(box->size), MIN_CROWN_M, MAX_CROWN_M);
    brush->colour = FOLIAGE;
    paint_dome(brush, glms_vec3_muladds(GLMS_ZUP, radius_m, box->position), radius_m);
}

static bool find_shape(struct world *world, const struct prim *prim,
                       const struct paint_supply *supply, struct shape *shape)
{
    if (world->solids.settled_bytes > MAX_KEPT_SOLID_BYTES) {
        solid_cache_free(&world->solids);
        solid_cache_init(&world->solids);
    }
    enum solidity solidity = space_prim_look(world, prim, shape);
    struct recipe recipe;
    if (solidity == SOLIDITY_AWAITED && solid_cache_list_wanted(&world->solids, &recipe, 1) > 0) {
        solid_cache_deliver(&world->solids, &recipe, supply->solid_of(&recipe, supply->context));
        solidity = space_prim_look(world, prim, shape);
    }
    return solidity == SOLIDITY_SOLID;
}

static void paint_shape(struct brush *brush, const struct shape *shape)
{
    if (shape->kind == SHAPE_BOX) {
        paint_box(brush, shape, true);
    } else if (dip(brush, 0)) {
        const float size_m = (float)brush->canvas->world->size_m;
        const struct bounds region = {{{0, 0, TERRAIN_MIN_HEIGHT_M}},
                                      {{size_m, size_m, WORLD_MAX_HEIGHT_M}}};
        if (shape->kind == SHAPE_SPHERE)
            paint_dome(brush, shape->position, shape->size.x / 2);
        else
            shape_visit_triangles(shape, region, paint_triangle, brush);
    }
}

void prim_paint(struct canvas *canvas, struct world *world, const struct prim *prim,
                const struct paint_supply *supply)
{
    const struct pose pose = prim_pose_in_region(prim);
    struct shape shape = {
        .position = pose.position, .rotation = pose.rotation, .size = to_glm(prim->scale)};
    const float floor_m =
        fmaxf(terrain_height_at(&world->terrain, pose.position.x, pose.position.y),
              world->settings.water_height_m);
    if (canvas->effort_left < 0 || pose.position.z > floor_m + PAINTING_MAX_ALTITUDE_M ||
        glms_vec3_max(shape.size) < MIN_SIZE_M || prim->pcode == LLUDP_PCODE_GRASS)
        return;
    struct brush brush = {.canvas = canvas, .supply = supply};
    faces_read(prim, &brush.entry);
    if (prim->pcode != LLUDP_PCODE_PRIM)
        paint_tree(&brush, &shape);
    else if (glms_vec3_max(shape.size) < SPECK_M)
        paint_box(&brush, &shape, false);
    else if (find_shape(world, prim, supply, &shape))
        paint_shape(&brush, &shape);
}
