/* Only the fields that can be nothing but an asset's id are looked at. */
#include "archive/missing_assets.h"

#include "grid/assets.h"
#include "world/faces.h"

static bool look_up(const struct missing_search *search, const struct prim *user, lludp_uuid id,
                    struct error *error)
{
    if (lludp_uuid_is_null(id) || id_set_has(search->settled, id))
        return true;
    enum asset_type type;
    if (!assets_find_type(search->db, id, &type, error)) {
        if (error->kind != ERROR_NOT_FOUND)
            return false;
        search->note_missing(id, user, search->context);
    }
    return id_set_add(search->settled, id) || error_no_memory(error);
}

static bool look_at_prim(const struct missing_search *search, const struct prim *prim,
                         struct error *error)
{
    bool is_sound = look_up(search, prim, prim_sound(prim).id, error);

    lludp_texture_entry entry;
    faces_read(prim, &entry);
    for (size_t i = 0; is_sound && i < FACES_MAX; i++)
        is_sound = look_up(search, prim, entry.faces[i].texture_id, error) &&
                   look_up(search, prim, entry.faces[i].material_id, error);

    lludp_extra_params params = lludp_extra_params_of(prim_bytes(prim, PRIM_EXTRA_PARAMS));
    for (lludp_extra_param param; is_sound && lludp_extra_params_next(&params, &param);) {
        lludp_reader reader = lludp_reader_of(param.data);
        if (param.type == LLUDP_EXTRA_SCULPT || param.type == LLUDP_EXTRA_MESH)
            is_sound = look_up(search, prim, lludp_read_uuid(&reader), error);
    }

    for (size_t i = 0; is_sound && i < prim->item_count; i++)
        is_sound = prim->items[i].asset_type == ASSET_CALLING_CARD ||
                   look_up(search, prim, prim->items[i].asset_id, error);
    return is_sound;
}

bool missing_assets_find(const struct missing_search *search, const struct object *object,
                         struct error *error)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        if (!look_at_prim(search, object->prims[i], error))
            return false;
    }
    return true;
}
