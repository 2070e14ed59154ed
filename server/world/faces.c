/* Each change unpacks a field, alters it and packs it again. */
#include "world/faces.h"

#include "base/buffer.h"

enum {
    MATERIAL_ENTRY_SIZE = 1 + sizeof(lludp_uuid),
    PARAM_HEADER_SIZE = 6,
    /* Any field that a prim can hold, and a material for every face. */
    EXTRA_PARAMS_ROOM =
        PRIM_MAX_WIRE_FIELD_BYTES + PARAM_HEADER_SIZE + 2 + LLUDP_FACES_MAX * MATERIAL_ENTRY_SIZE,
};

void faces_read(const struct prim *prim, lludp_texture_entry *entry)
{
    if (lludp_texture_entry_parse(prim_bytes(prim, PRIM_TEXTURE_ENTRY), entry) != LLUDP_OK)
        lludp_texture_entry_fill(entry, (lludp_uuid){{0}});
}

lludp_bytes faces_pack(const lludp_texture_entry *entry, uint8_t room[LLUDP_TEXTURE_ENTRY_MAX])
{
    lludp_writer writer = lludp_writer_of(room, LLUDP_TEXTURE_ENTRY_MAX);
    lludp_write_texture_entry(&writer, entry, LLUDP_FACES_MAX);
    return lludp_written(&writer);
}

static bool check_face(int face, struct error *error)
{
    return (face >= FACES_ALL && face < FACES_MAX) ||
           error_set_kind(error, ERROR_REFUSED, "no prim has a face %d", face);
}

static bool is_chosen(int chosen, int face)
{
    return chosen == FACES_ALL ? face < FACES_MAX : face == chosen;
}

bool faces_set_legacy_material(struct prim *prim, int face, lludp_uuid id, struct error *error)
{
    if (!check_face(face, error))
        return false;
    lludp_texture_entry entry;
    faces_read(prim, &entry);
    for (int i = 0; i < FACES_MAX; i++) {
        if (is_chosen(face, i))
            entry.faces[i].material_id = id;
    }
    uint8_t packed[LLUDP_TEXTURE_ENTRY_MAX];
    return prim_set_field(prim, PRIM_TEXTURE_ENTRY, faces_pack(&entry, packed), error);
}

static void read_materials(lludp_bytes data, lludp_uuid ids[LLUDP_FACES_MAX])
{
    lludp_reader reader = lludp_reader_of(data);
    for (unsigned left = lludp_read_u8(&reader); left > 0; left--) {
        const uint8_t face = lludp_read_u8(&reader);
        ids[face] = lludp_read_uuid(&reader);
    }
}

/* False, having written nothing, if no face has one. */
static bool write_materials(lludp_writer *writer, const lludp_uuid ids[LLUDP_FACES_MAX])
{
    uint8_t count = 0;
    for (int face = 0; face < FACES_MAX; face++)
        count = (uint8_t)(count + !lludp_uuid_is_null(ids[face]));
    if (count == 0)
        return false;
    lludp_write_u16(writer, LLUDP_EXTRA_RENDER_MATERIAL);
    lludp_write_u32(writer, 1U + count * (uint32_t)MATERIAL_ENTRY_SIZE);
    lludp_write_u8(writer, count);
    for (int face = 0; face < FACES_MAX; face++) {
        if (!lludp_uuid_is_null(ids[face])) {
            lludp_write_u8(writer, (uint8_t)face);
            lludp_write_uuid(writer, ids[face]);
        }
    }
    return true;
}

static lludp_bytes params_after(const struct prim *prim, const struct pbr_change *change,
                                uint8_t room[EXTRA_PARAMS_ROOM])
{
    const lludp_bytes field = prim_bytes(prim, PRIM_EXTRA_PARAMS);
    if (!change->sets_material)
        return field;
    lludp_uuid ids[LLUDP_FACES_MAX] = {{{0}}};
    lludp_writer writer = lludp_writer_of(room, EXTRA_PARAMS_ROOM);
    lludp_write_u8(&writer, 0); /* the count */
    lludp_extra_params params = lludp_extra_params_of(field);
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        if (param.type == LLUDP_EXTRA_RENDER_MATERIAL) {
            read_materials(param.data, ids);
            continue;
        }
        lludp_write_u16(&writer, param.type);
        lludp_write_u32(&writer, (uint32_t)param.data.size);
        lludp_write_bytes(&writer, param.data.data, param.data.size);
        room[0]++;
    }
    for (int face = 0; face < FACES_MAX; face++) {
        if (is_chosen(change->face, face))
            ids[face] = change->material_id;
    }
    if (write_materials(&writer, ids))
        room[0]++;
    return lludp_written(&writer);
}

static void write_overrides_after(const struct prim *prim, const struct pbr_change *change,
                                  struct buffer *out)
{
    const char *notations[LLUDP_FACES_MAX] = {0};
    lludp_material_override overrides[PRIM_MAX_MATERIAL_OVERRIDES];
    const size_t count = prim_material_overrides(prim, overrides);
    for (size_t i = 0; i < count; i++)
        notations[overrides[i].face] = overrides[i].notation;
    const bool is_taken_off = change->sets_material && lludp_uuid_is_null(change->material_id);
    const char *wanted = is_taken_off ? "" : change->override;
    for (int face = 0; face < LLUDP_FACES_MAX; face++) {
        const char *notation = wanted && is_chosen(change->face, face) ? wanted : notations[face];
        if (notation && *notation) {
            buffer_append(out, &(uint8_t){(uint8_t)face}, 1);
            buffer_append(out, notation, strlen(notation) + 1);
        }
    }
}

bool faces_change_pbr(struct prim *prim, const struct pbr_change *change, struct error *error)
{
    if (!check_face(change->face, error))
        return false;
    uint8_t params[EXTRA_PARAMS_ROOM];
    struct buffer overrides = {0};
    write_overrides_after(prim, change, &overrides);
    const struct field_value values[] = {
        {PRIM_EXTRA_PARAMS, params_after(prim, change, params)},
        {PRIM_MATERIAL_OVERRIDES, buffer_bytes(&overrides)},
    };
    const bool is_set =
        overrides.failed ? error_no_memory(error)
                         : prim_set_fields(prim, values, sizeof values / sizeof values[0], error);
    buffer_free(&overrides);
    return is_set;
}

void faces_list_material(struct material_list *list, lludp_uuid id)
{
    if (lludp_uuid_is_null(id) || list->count == FACES_MAX_LISTED_MATERIALS)
        return;
    for (size_t i = 0; i < list->count; i++) {
        if (lludp_uuid_equal(list->ids[i], id))
            return;
    }
    list->ids[list->count++] = id;
}

void faces_list_materials_of(struct material_list *list, const struct object *object)
{
    for (size_t i = 0; i < object->prim_count && list->count < FACES_MAX_LISTED_MATERIALS; i++) {
        lludp_texture_entry entry;
        faces_read(object->prims[i], &entry);
        for (int face = 0; face < FACES_MAX; face++)
            faces_list_material(list, entry.faces[face].material_id);
    }
}
