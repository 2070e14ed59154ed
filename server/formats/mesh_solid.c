/* A mesh is a map in binary LLSD that places compressed blocks in what follows it. Archives bring
 * meshes that no upload check has seen, so nothing is taken on trust. */
#include "formats/mesh_solid.h"

#include <lludp/bytes.h>
#include <lludp/llsd.h>

#include "base/inflate.h"
#include "geometry/hull.h"

enum { HEADER_MAX_BYTES = 64 << 10, POINT_BYTES = 6, TRIANGLE_BYTES = 6 };

struct mesh {
    lludp_llsd *header;
    lludp_bytes blocks;
};

typedef void block_reader(const lludp_llsd *block, struct draft *draft);

/* NULL if it is missing or damaged. */
static lludp_llsd *read_block(const struct mesh *mesh, const char *name)
{
    const lludp_llsd *place = lludp_llsd_get(mesh->header, name);
    lludp_reader reader = lludp_reader_of(mesh->blocks);
    lludp_read_bytes(&reader, (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(place, "offset")));
    const lludp_bytes packed =
        lludp_read_bytes(&reader, (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(place, "size")));
    if (reader.failed || packed.size == 0)
        return NULL;
    struct buffer unpacked = {0};
    lludp_llsd *block = NULL;
    size_t size;
    if (!inflate_bytes(packed, MESH_SOLID_MAX_BLOCK_BYTES, &unpacked) ||
        lludp_llsd_parse_binary_prefix(buffer_bytes(&unpacked), &block, &size) != LLUDP_OK)
        block = NULL;
    buffer_free(&unpacked);
    return block;
}

static lludp_reader reader_at(const lludp_llsd *map, const char *key)
{
    const lludp_llsd *member = lludp_llsd_get(map, key);
    const bool is_binary = lludp_llsd_type_of(member) == LLUDP_LLSD_BINARY;
    return lludp_reader_of(is_binary ? lludp_llsd_as_binary(member) : (lludp_bytes){0});
}

/* Points are 16-bit steps from the corner "Min" of a box to its corner "Max". */
struct domain {
    double min[3], max[3];
};

static struct domain domain_of(const lludp_llsd *map)
{
    struct domain domain = {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}};
    for (size_t axis = 0; axis < 3 && lludp_llsd_get(map, "Min"); axis++) {
        domain.min[axis] = lludp_llsd_as_real(lludp_llsd_at(lludp_llsd_get(map, "Min"), axis));
        domain.max[axis] = lludp_llsd_as_real(lludp_llsd_at(lludp_llsd_get(map, "Max"), axis));
    }
    return domain;
}

static vec3s read_point(lludp_reader *reader, const struct domain *domain)
{
    vec3s point;
    for (int axis = 0; axis < 3; axis++) {
        const double part = (double)lludp_read_u16(reader) / UINT16_MAX;
        const double at = domain->min[axis] + part * (domain->max[axis] - domain->min[axis]);
        point.raw[axis] = (float)fmin(fmax(at, -0.5), 0.5); /* also of NaN */
    }
    return point;
}

static void read_points(lludp_reader points, const struct domain *domain, struct draft *draft)
{
    while (lludp_reader_left(&points) >= POINT_BYTES && !draft->failed)
        draft_add_vertex(draft, read_point(&points, domain));
}

static void read_single_hull(const lludp_llsd *block, struct draft *draft)
{
    const struct domain domain = domain_of(block);
    read_points(reader_at(block, "BoundingVerts"), &domain, draft);
    hull_wrap(draft);
}

static void read_decomposition(const lludp_llsd *block, struct draft *draft)
{
    const struct domain domain = domain_of(block);
    lludp_reader sizes = reader_at(block, "HullList"), positions = reader_at(block, "Positions");
    draft->failed = lludp_reader_left(&sizes) > MESH_SOLID_MAX_HULLS;
    while (lludp_reader_left(&sizes) > 0 && !draft->failed) {
        const uint8_t size = lludp_read_u8(&sizes);
        const size_t count = size ? size : HULL_MAX_POINTS;
        vec3s points[HULL_MAX_POINTS];
        for (size_t i = 0; i < count; i++)
            points[i] = read_point(&positions, &domain);
        hull_add(draft, points, count);
        draft->failed |= positions.failed;
    }
}

static void read_faces(const lludp_llsd *block, struct draft *draft)
{
    for (size_t i = 0; i < lludp_llsd_count(block) && !draft->failed; i++) {
        const lludp_llsd *face = lludp_llsd_at(block, i);
        if (lludp_llsd_get(face, "NoGeometry"))
            continue;
        const uint32_t first = draft->vertex_count;
        const struct domain domain = domain_of(lludp_llsd_get(face, "PositionDomain"));
        read_points(reader_at(face, "Position"), &domain, draft);
        lludp_reader indices = reader_at(face, "TriangleList");
        while (lludp_reader_left(&indices) >= TRIANGLE_BYTES && !draft->failed) {
            const uint32_t a = lludp_read_u16(&indices), b = lludp_read_u16(&indices);
            draft_add_triangle(draft, first + a, first + b, first + lludp_read_u16(&indices));
        }
    }
}

static const struct source {
    const char *block;
    block_reader *read;
    bool needs_convex_recipe;
} SOURCES[] = {
    {"physics_convex", read_single_hull, true},
    {"physics_convex", read_decomposition, false},
    {"physics_mesh", read_faces, false},
    {"physics_convex", read_single_hull, false},
    {"high_lod", read_faces, false},
    {"medium_lod", read_faces, false},
    {"low_lod", read_faces, false},
    {"lowest_lod", read_faces, false},
};

static const struct source OUTLINE_SOURCES[] = {
    {"medium_lod", read_faces, false},
    {"high_lod", read_faces, false},
};

static struct solid *make(const struct mesh *mesh, const struct source *source,
                          const struct recipe *recipe)
{
    lludp_llsd *block = read_block(mesh, source->block);
    struct draft draft = {0};
    source->read(block, &draft);
    lludp_llsd_free(block);
    if (recipe->is_convex && source->read != read_single_hull)
        hull_wrap(&draft);
    if (recipe->sculpt_type & SCULPT_MIRRORED)
        draft_mirror(&draft);
    return draft_finish(&draft);
}

static struct solid *make_first(lludp_bytes asset, const struct recipe *recipe,
                                const struct source *sources, size_t source_count,
                                struct error *error)
{
    const lludp_bytes start = {asset.data,
                               asset.size < HEADER_MAX_BYTES ? asset.size : HEADER_MAX_BYTES};
    struct mesh mesh;
    size_t size;
    if (lludp_llsd_parse_binary_prefix(start, &mesh.header, &size) != LLUDP_OK) {
        error_set_kind(error, ERROR_REFUSED, "it is no mesh, or its header is damaged");
        return NULL;
    }
    mesh.blocks = (lludp_bytes){asset.data + size, asset.size - size};
    struct solid *solid = NULL;
    for (size_t i = 0; i < source_count && !solid; i++) {
        if (recipe->is_convex || !sources[i].needs_convex_recipe)
            solid = make(&mesh, &sources[i], recipe);
    }
    lludp_llsd_free(mesh.header);
    if (!solid)
        error_set_kind(error, ERROR_REFUSED,
                       "each of its blocks is empty, damaged or has more than %d triangles",
                       SOLID_MAX_TRIANGLES);
    return solid;
}

struct solid *mesh_solid(lludp_bytes asset, const struct recipe *recipe, struct error *error)
{
    return make_first(asset, recipe, SOURCES, sizeof SOURCES / sizeof *SOURCES, error);
}

struct solid *mesh_outline(lludp_bytes asset, const struct recipe *recipe, struct error *error)
{
    return make_first(asset, recipe, OUTLINE_SOURCES,
                      sizeof OUTLINE_SOURCES / sizeof *OUTLINE_SOURCES, error);
}
