/* The ranges are those of viewers' build tools, since every other viewer must draw the result. */
#include "world/forming.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "world/arranging.h"
#include "world/faces.h"

enum {
    WHOLE_CUT = 50000, /* 1 in a cut or hollow */
    WHOLE = 100,       /* 1 in the other numbers of a shape */
    MAX_REVOLUTIONS = 200,
    LAST_PROFILE = 5,
    LAST_HOLE = 3,
    LAST_CURVED_PATH = 4,
    FLEXIBLE_PATH = 8,
    LAST_MATERIAL = 7,
    LAST_CLICK_ACTION = 9,
};

static const lludp_uuid PLYWOOD = {{0x89, 0x55, 0x67, 0x47, 0x24, 0xcb, 0x43, 0xed, 0x92, 0x0b,
                                    0x47, 0xca, 0xed, 0x15, 0x46, 0x5f}};

static bool shape_is_valid(const lludp_shape *shape)
{
    const int8_t fractions[] = {shape->path_shear_x,       shape->path_shear_y, shape->path_twist,
                                shape->path_twist_begin,   shape->path_taper_x, shape->path_taper_y,
                                shape->path_radius_offset, shape->path_skew};
    for (size_t i = 0; i < sizeof fractions; i++) {
        if (abs(fractions[i]) > WHOLE)
            return false;
    }
    const int path = shape->path_curve >> 4;
    return ((path >= 1 && path <= LAST_CURVED_PATH) || path == FLEXIBLE_PATH) &&
           (shape->profile_curve & 0xF) <= LAST_PROFILE && shape->profile_curve >> 4 <= LAST_HOLE &&
           shape->path_begin + shape->path_end <= WHOLE_CUT &&
           shape->profile_begin + shape->profile_end <= WHOLE_CUT &&
           shape->profile_hollow <= WHOLE_CUT && shape->path_scale_x <= 2 * WHOLE &&
           shape->path_scale_y <= 2 * WHOLE && shape->path_revolutions <= MAX_REVOLUTIONS;
}

static bool check_not_plant(const struct prim *prim, struct error *error)
{
    return prim->pcode == LLUDP_PCODE_PRIM ||
           error_set_kind(error, ERROR_REFUSED, "trees and grass have no such setting");
}

bool forming_set_shape(struct prim *prim, const lludp_shape *shape, struct error *error)
{
    if (!check_not_plant(prim, error))
        return false;
    if (!shape_is_valid(shape))
        return error_set_kind(error, ERROR_REFUSED, "that shape is out of range");
    prim->shape = *shape;
    return true;
}

bool forming_set_material(struct prim *prim, uint8_t material, struct error *error)
{
    if (material > LAST_MATERIAL)
        return error_set_kind(error, ERROR_REFUSED, "there is no such material");
    prim->material = material;
    return true;
}

bool forming_set_click_action(struct prim *prim, uint8_t action, struct error *error)
{
    if (action > LAST_CLICK_ACTION)
        return error_set_kind(error, ERROR_REFUSED, "there is no such click action");
    prim->click_action = action;
    return true;
}

bool forming_set_physics(struct prim *prim, uint8_t shape, struct prim_physics physics,
                         struct error *error)
{
    if (shape > PHYSICS_SHAPE_CONVEX_HULL)
        return error_set_kind(error, ERROR_REFUSED, "there is no such physics shape");
    if (shape == PHYSICS_SHAPE_NONE && prim_is_root(prim))
        return error_set_kind(error, ERROR_REFUSED,
                              "a root prim needs a physics shape; make the object phantom instead");
    if (!prim_set_physics(prim, physics, error))
        return false;
    prim->physics_shape = shape;
    return true;
}

static uint16_t plain_type(uint16_t type)
{
    return type == LLUDP_EXTRA_MESH ? LLUDP_EXTRA_SCULPT : type;
}

static void write_param(lludp_writer *writer, lludp_extra_param param)
{
    lludp_write_u16(writer, plain_type(param.type));
    lludp_write_u32(writer, (uint32_t)param.data.size);
    lludp_write_bytes(writer, param.data.data, param.data.size);
}

bool forming_set_extra_param(struct prim *prim, lludp_extra_param param, bool is_in_use,
                             struct error *error)
{
    if (!check_not_plant(prim, error))
        return false;
    uint8_t field[PRIM_MAX_WIRE_FIELD_BYTES];
    lludp_writer writer = lludp_writer_of(field, sizeof field);
    lludp_write_u8(&writer, is_in_use); /* the count */
    lludp_extra_params params = lludp_extra_params_of(prim_bytes(prim, PRIM_EXTRA_PARAMS));
    for (lludp_extra_param other; lludp_extra_params_next(&params, &other);) {
        if (plain_type(other.type) != plain_type(param.type)) {
            write_param(&writer, other);
            field[0]++;
        }
    }
    if (is_in_use)
        write_param(&writer, param);
    if (writer.failed)
        return error_set_kind(error, ERROR_REFUSED, "the prim has no room for more features");
    return prim_set_field(prim, PRIM_EXTRA_PARAMS,
                          field[0] ? lludp_written(&writer) : (lludp_bytes){0}, error);
}

static bool form_solid(struct prim *prim, const struct prim_recipe *recipe, struct error *error)
{
    lludp_texture_entry entry;
    uint8_t room[LLUDP_TEXTURE_ENTRY_MAX];
    lludp_texture_entry_fill(&entry, PLYWOOD);
    prim->flags = recipe->is_physical ? LLUDP_OBJECT_PHYSICAL : 0;
    return forming_set_shape(prim, &recipe->shape, error) &&
           prim_set_field(prim, PRIM_TEXTURE_ENTRY, faces_pack(&entry, room), error);
}

static bool form(struct prim *prim, const struct prim_recipe *recipe, struct error *error)
{
    const bool is_plant = recipe->pcode != LLUDP_PCODE_PRIM;
    prim->id = random_uuid();
    prim->pcode = recipe->pcode;
    prim->state = is_plant ? recipe->species : 0;
    prim->flags = LLUDP_OBJECT_PHANTOM;
    prim->rotation = recipe->rotation;
    prim->scale = recipe->size;
    prim->text_color[3] = UINT8_MAX;
    return arranging_check_size(recipe->size, error) &&
           forming_set_material(prim, recipe->material, error) &&
           prim_set_field(prim, PRIM_NAME, text_bytes("Object"), error) &&
           (is_plant || form_solid(prim, recipe, error));
}

struct object *forming_create(const struct prim_recipe *recipe, struct error *error)
{
    struct object *object = object_create(error);
    struct prim *prim = object ? object_add_prim(object, error) : NULL;
    if (prim && form(prim, recipe, error) && object_check(object, error))
        return object;
    object_destroy(object);
    return NULL;
}
