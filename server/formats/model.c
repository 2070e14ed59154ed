#include "formats/model.h"

#include <float.h>
#include <stdlib.h>

#include <cglm/quat.h>
#include <lludp/packed.h>

#include "base/random.h"
#include "base/text.h"
#include "geometry/recipe.h"

enum { MAX_TEXTURES = MODEL_MAX_INSTANCES * MODEL_MAX_FACES };
enum { FACE_FULL_BRIGHT = 1 << 5, MATERIAL_WOOD = 3 };
enum { PATH_LINE = 0x10, PATH_CIRCLE = 0x20, PROFILE_SQUARE = 1, PROFILE_TRIANGLE = 3 };

/* Plain white, so that a face's colour shows as it is. */
static const lludp_uuid BLANK_TEXTURE = {{0x57, 0x48, 0xde, 0xcc, 0xf6, 0x29, 0x46, 0x1c, 0x9a,
                                          0x36, 0xa3, 0x5a, 0x22, 0x1f, 0xe2, 0x1f}};

/* Until it has the mesh, a viewer keeps only as many faces as the prim's own shape has. */
static const lludp_shape SHAPE_WITH_FACES[MODEL_MAX_FACES + 1] = {
    [1] = {.path_curve = PATH_CIRCLE},
    [2] = {.path_curve = PATH_CIRCLE, .profile_hollow = 25000},
    [3] = {.path_curve = PATH_LINE},
    [4] = {.path_curve = PATH_LINE, .profile_hollow = 25000},
    [5] = {.path_curve = PATH_LINE, .profile_curve = PROFILE_TRIANGLE},
    [6] = {.path_curve = PATH_LINE, .profile_curve = PROFILE_SQUARE},
    [7] = {.path_curve = PATH_LINE, .profile_curve = PROFILE_SQUARE, .profile_hollow = 25000},
    [8] = {.path_curve = PATH_LINE, .profile_curve = PROFILE_SQUARE, .profile_begin = 10000},
};

/* Past what a float holds it is infinite, which the object's check refuses. */
static float real_at(const lludp_llsd *array, size_t index)
{
    double value = lludp_llsd_as_real(lludp_llsd_at(array, index));
    return fabs(value) <= FLT_MAX ? (float)value : INFINITY;
}

static lludp_vec3 vector_at(const lludp_llsd *map, const char *key)
{
    const lludp_llsd *array = lludp_llsd_get(map, key);
    return (lludp_vec3){real_at(array, 0), real_at(array, 1), real_at(array, 2)};
}

static void read_rotation(const lludp_llsd *instance, versor rotation)
{
    for (size_t i = 0; i < 4; i++)
        rotation[i] = real_at(lludp_llsd_get(instance, "rotation"), i);
    glm_quat_normalize(rotation);
}

static void place(struct prim *prim, const lludp_llsd *instance, const lludp_llsd *root)
{
    versor rotation, undo_root;
    read_rotation(instance, rotation);
    if (instance != root) {
        const lludp_vec3 at = vector_at(instance, "position"), origin = vector_at(root, "position");
        vec3 offset = {at.x - origin.x, at.y - origin.y, at.z - origin.z};
        read_rotation(root, undo_root);
        glm_quat_conjugate(undo_root, undo_root);
        glm_quat_rotatev(undo_root, offset, offset);
        glm_quat_mul(undo_root, rotation, rotation);
        prim->position = (lludp_vec3){offset[0], offset[1], offset[2]};
    }
    prim->rotation = (lludp_quat){rotation[0], rotation[1], rotation[2], rotation[3]};
    prim->scale = vector_at(instance, "scale");
}

/* SIZE_MAX if it is absent or negative. */
static size_t index_at(const lludp_llsd *map, const char *key)
{
    const lludp_llsd *value = lludp_llsd_get(map, key);
    int32_t index = lludp_llsd_as_integer(value);
    return value && index >= 0 ? (size_t)index : SIZE_MAX;
}

static void read_face(const struct model *model, const lludp_llsd *given, lludp_face *face)
{
    size_t image = index_at(given, "image");
    if (image < model->texture_count && model->parts[model->mesh_count + image].content.size > 0)
        face->texture_id = model->parts[model->mesh_count + image].asset_id;
    const lludp_llsd *color = lludp_llsd_get(given, "diffuse_color");
    for (size_t i = 0; i < lludp_llsd_count(color) && i < sizeof face->inverted_color; i++)
        face->inverted_color[i] =
            (uint8_t)(255 - lroundf(255 * fminf(fmaxf(real_at(color, i), 0), 1)));
    if (lludp_llsd_as_boolean(lludp_llsd_get(given, "fullbright")))
        face->surface = FACE_FULL_BRIGHT;
}

static bool set_faces(const struct model *model, const lludp_llsd *faces, struct prim *prim,
                      struct error *error)
{
    size_t count = lludp_llsd_count(faces) ? lludp_llsd_count(faces) : 1;
    if (count > MODEL_MAX_FACES)
        return error_set_kind(error, ERROR_REFUSED, "it has more than %d faces", MODEL_MAX_FACES);
    prim->shape = SHAPE_WITH_FACES[count];
    prim->shape.path_scale_x = 100;
    prim->shape.path_scale_y = prim->shape.path_curve == PATH_CIRCLE ? 150 : 100;

    lludp_texture_entry entry;
    lludp_texture_entry_fill(&entry, BLANK_TEXTURE);
    for (size_t i = 0; i < count; i++)
        read_face(model, lludp_llsd_at(faces, i), &entry.faces[i]);
    uint8_t buffer[LLUDP_TEXTURE_ENTRY_MAX];
    lludp_writer field = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_texture_entry(&field, &entry, count);
    return prim_set_field(prim, PRIM_TEXTURE_ENTRY, lludp_written(&field), error);
}

static bool set_mesh(const struct model *model, size_t mesh, struct prim *prim, struct error *error)
{
    if (mesh >= model->mesh_count)
        return error_set_kind(error, ERROR_REFUSED, "it names a mesh that was not sent");
    uint8_t buffer[32];
    lludp_writer field = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u8(&field, 1);
    lludp_write_u16(&field, LLUDP_EXTRA_SCULPT);
    lludp_write_u32(&field, sizeof(lludp_uuid) + 1);
    lludp_write_uuid(&field, model->parts[mesh].asset_id);
    lludp_write_u8(&field, SCULPT_MESH);
    return prim_set_field(prim, PRIM_EXTRA_PARAMS, lludp_written(&field), error);
}

static bool set_text(struct prim *prim, enum prim_field field, const char *text,
                     struct error *error)
{
    char cut[PRIM_MAX_TEXT_BYTES + 1];
    text_copy(cut, sizeof cut, text);
    return prim_set_field(prim, field, text_bytes(cut), error);
}

static bool add_prim(struct model *model, const lludp_llsd *instances, size_t index,
                     const struct model_details *details, struct error *error)
{
    const lludp_llsd *instance = lludp_llsd_at(instances, index);
    struct prim *prim = object_add_prim(model->object, error);
    if (!prim)
        return false;
    prim->id = random_uuid();
    prim->pcode = LLUDP_PCODE_PRIM;
    prim->material = MATERIAL_WOOD;
    const size_t physics_shape = index_at(instance, "physics_shape_type");
    prim->physics_shape = physics_shape <= PHYSICS_SHAPE_CONVEX_HULL ? (uint8_t)physics_shape
                                                                     : PHYSICS_SHAPE_CONVEX_HULL;
    prim->creator_id = prim->last_owner_id = details->creator_id;
    prim->created_unix_s = details->created_unix_s;
    prim->permissions = details->permissions;
    place(prim, instance, lludp_llsd_at(instances, 0));
    const char *own_name = lludp_llsd_as_string(lludp_llsd_get(instance, "mesh_name"));
    return set_text(prim, PRIM_NAME, index > 0 && *own_name ? own_name : details->name, error) &&
           set_text(prim, PRIM_DESCRIPTION, index > 0 ? "" : details->description, error) &&
           set_mesh(model, index_at(instance, "mesh"), prim, error) &&
           set_faces(model, lludp_llsd_get(instance, "face_list"), prim, error);
}

static bool read_parts(const lludp_llsd *resources, struct model *model, struct error *error)
{
    const lludp_llsd *meshes = lludp_llsd_get(resources, "mesh_list");
    const lludp_llsd *textures = lludp_llsd_get(resources, "texture_list");
    model->mesh_count = lludp_llsd_count(meshes);
    model->texture_count = lludp_llsd_count(textures);
    if (model->mesh_count > MODEL_MAX_INSTANCES || model->texture_count > MAX_TEXTURES)
        return error_set_kind(error, ERROR_REFUSED, "a model may have %d meshes and %d textures",
                              MODEL_MAX_INSTANCES, MAX_TEXTURES);
    const size_t count = model->mesh_count + model->texture_count;
    model->parts = calloc(count + 1, sizeof *model->parts);
    if (!model->parts)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        const lludp_llsd *part = i < model->mesh_count
                                     ? lludp_llsd_at(meshes, i)
                                     : lludp_llsd_at(textures, i - model->mesh_count);
        model->parts[i] = (struct model_part){random_uuid(), lludp_llsd_as_binary(part)};
    }
    return true;
}

bool model_read(const lludp_llsd *resources, const struct model_details *details,
                struct model *model, struct error *error)
{
    const lludp_llsd *instances = lludp_llsd_get(resources, "instance_list");
    const size_t count = lludp_llsd_count(instances);
    if (count == 0 || count > MODEL_MAX_INSTANCES)
        return error_set_kind(error, ERROR_REFUSED, "the model has %zu parts; it must have 1 to %d",
                              count, MODEL_MAX_INSTANCES);
    model->object = object_create(error);
    if (!model->object || !read_parts(resources, model, error))
        return false;
    model->object->owner_id = details->creator_id;
    for (size_t i = 0; i < count; i++) {
        if (!add_prim(model, instances, i, details, error))
            return error_prefix(error, "part %zu of the model", i + 1);
    }
    return object_check(model->object, error);
}

void model_free(struct model *model)
{
    free(model->parts);
    object_destroy(model->object);
}
