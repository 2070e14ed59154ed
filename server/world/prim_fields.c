/* A prim's text and packed bytes.
 *
 * `fields` is a run of entries, closed by the byte END_OF_FIELDS:
 *
 *     field U8 | size U16 | that many bytes | NUL
 *
 * Every value is checked as it is set, so readers trust what they find. */
#include "world/prim.h"

#include <lludp/llsd.h>
#include <lludp/packed.h>

#include <float.h>
#include <stdlib.h>

#include "world/checks.h"

enum {
    END_OF_FIELDS = 0xFF,
    ENTRY_HEADER_SIZE = 3,
    ENTRY_OVERHEAD = ENTRY_HEADER_SIZE + 1,
    MAX_LIST_BYTES = 32768,
    MAX_MEDIA_BYTES = 40 << 10, /* nine faces at every limit take 34 kB */
    EXTENDED_MESH_ANIMATED = 1,
};

static const struct prim_physics DEFAULT_PHYSICS = {1000, 0.6F, 0.5F, 1};
/* The range of viewers' build tools. */
static const struct prim_physics LEAST_PHYSICS = {1, 0, 0, -1}, MOST_PHYSICS = {22587, 255, 1, 28};

static size_t entry_value_size(const uint8_t *entry)
{
    return entry[1] | (size_t)entry[2] << 8;
}

static const uint8_t *next_entry(const uint8_t *entry)
{
    return entry + ENTRY_OVERHEAD + entry_value_size(entry);
}

lludp_bytes prim_bytes(const struct prim *prim, enum prim_field field)
{
    for (const uint8_t *entry = prim->fields; entry && *entry != END_OF_FIELDS;
         entry = next_entry(entry)) {
        if (*entry == field)
            return (lludp_bytes){entry + ENTRY_HEADER_SIZE, entry_value_size(entry)};
    }
    return (lludp_bytes){NULL, 0};
}

const char *prim_text(const struct prim *prim, enum prim_field field)
{
    const lludp_bytes text = prim_bytes(prim, field);
    return text.data ? (const char *)text.data : "";
}

static lludp_sound read_sound(lludp_reader *reader)
{
    lludp_sound sound = {.id = lludp_read_uuid(reader)};
    sound.gain = lludp_read_f32(reader);
    sound.radius_m = lludp_read_f32(reader);
    sound.flags = lludp_read_u8(reader);
    return sound;
}

lludp_sound prim_sound(const struct prim *prim)
{
    lludp_reader reader = lludp_reader_of(prim_bytes(prim, PRIM_SOUND));
    return read_sound(&reader);
}

static struct sit_target read_sit_target(lludp_reader *reader)
{
    struct sit_target target = {.position = lludp_read_vec3(reader)};
    const lludp_vec3 axis = lludp_read_vec3(reader);
    target.rotation = (lludp_quat){axis.x, axis.y, axis.z, lludp_read_f32(reader)};
    target.camera_eye = lludp_read_vec3(reader);
    target.camera_focus = lludp_read_vec3(reader);
    reader->failed |= !rotation_normalise(&target.rotation);
    return target;
}

struct sit_target prim_sit_target(const struct prim *prim)
{
    lludp_reader reader = lludp_reader_of(prim_bytes(prim, PRIM_SIT_TARGET));
    return read_sit_target(&reader);
}

bool prim_set_sit_target(struct prim *prim, const struct sit_target *target, struct error *error)
{
    const lludp_quat turn = target->rotation;
    uint8_t bytes[sizeof *target];
    lludp_writer writer = lludp_writer_of(bytes, sizeof bytes);
    lludp_write_vec3(&writer, target->position);
    lludp_write_vec3(&writer, (lludp_vec3){turn.x, turn.y, turn.z});
    lludp_write_f32(&writer, turn.w);
    lludp_write_vec3(&writer, target->camera_eye);
    lludp_write_vec3(&writer, target->camera_focus);
    const bool is_empty = !sit_target_is_set(target) &&
                          vector_is_within(target->camera_eye, 0, 0) &&
                          vector_is_within(target->camera_focus, 0, 0);
    return prim_set_field(prim, PRIM_SIT_TARGET,
                          is_empty ? (lludp_bytes){0} : lludp_written(&writer), error);
}

static struct prim_physics read_physics(lludp_reader *reader)
{
    struct prim_physics physics = {.density_kg_per_m3 = lludp_read_f32(reader)};
    physics.friction = lludp_read_f32(reader);
    physics.restitution = lludp_read_f32(reader);
    physics.gravity_multiplier = lludp_read_f32(reader);
    return physics;
}

static bool physics_is_within(struct prim_physics physics, struct prim_physics low,
                              struct prim_physics high)
{
    return number_is_within(physics.density_kg_per_m3, low.density_kg_per_m3,
                            high.density_kg_per_m3) &&
           number_is_within(physics.friction, low.friction, high.friction) &&
           number_is_within(physics.restitution, low.restitution, high.restitution) &&
           number_is_within(physics.gravity_multiplier, low.gravity_multiplier,
                            high.gravity_multiplier);
}

struct prim_physics prim_physics(const struct prim *prim)
{
    lludp_reader reader = lludp_reader_of(prim_bytes(prim, PRIM_PHYSICS));
    return lludp_reader_left(&reader) > 0 ? read_physics(&reader) : DEFAULT_PHYSICS;
}

bool prim_set_physics(struct prim *prim, struct prim_physics physics, struct error *error)
{
    uint8_t bytes[sizeof physics];
    lludp_writer writer = lludp_writer_of(bytes, sizeof bytes);
    if (!physics_is_within(physics, DEFAULT_PHYSICS, DEFAULT_PHYSICS)) {
        lludp_write_f32(&writer, physics.density_kg_per_m3);
        lludp_write_f32(&writer, physics.friction);
        lludp_write_f32(&writer, physics.restitution);
        lludp_write_f32(&writer, physics.gravity_multiplier);
    }
    return prim_set_field(prim, PRIM_PHYSICS, lludp_written(&writer), error);
}

/* The result leaves out the NUL. Malformed UTF-8 fails the reader. */
static lludp_bytes read_text(lludp_reader *reader)
{
    const size_t left = lludp_reader_left(reader);
    const size_t length =
        left ? lludp_utf8_prefix((const char *)reader->data + reader->position, left) : 0;
    const lludp_bytes text = lludp_read_bytes(reader, length);
    if (lludp_read_u8(reader) != '\0')
        reader->failed = true;
    return text;
}

size_t prim_animations(const struct prim *prim, lludp_animation out[PRIM_MAX_ANIMATIONS])
{
    lludp_reader reader = lludp_reader_of(prim_bytes(prim, PRIM_ANIMATIONS));
    size_t count = 0;
    for (; lludp_reader_left(&reader) > 0; count++) {
        out[count] =
            (lludp_animation){.id = lludp_read_uuid(&reader), .sequence = (int32_t)count + 1};
        read_text(&reader);
    }
    return count;
}

size_t prim_material_overrides(const struct prim *prim,
                               lludp_material_override out[PRIM_MAX_MATERIAL_OVERRIDES])
{
    lludp_reader reader = lludp_reader_of(prim_bytes(prim, PRIM_MATERIAL_OVERRIDES));
    size_t count = 0;
    for (; lludp_reader_left(&reader) > 0; count++) {
        out[count].face = lludp_read_u8(&reader);
        out[count].notation = (const char *)read_text(&reader).data;
    }
    return count;
}

bool object_is_animated_mesh(const struct object *object)
{
    lludp_extra_params params =
        lludp_extra_params_of(prim_bytes(object_root(object), PRIM_EXTRA_PARAMS));
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        if (param.type == LLUDP_EXTRA_EXTENDED_MESH) {
            lludp_reader reader = lludp_reader_of(param.data);
            return (lludp_read_u32(&reader) & EXTENDED_MESH_ANIMATED) != 0;
        }
    }
    return false;
}

static bool text_is_valid(lludp_bytes value)
{
    return lludp_utf8_prefix((const char *)value.data, value.size) == value.size;
}

static bool texture_entry_is_valid(lludp_bytes value)
{
    lludp_texture_entry entry;
    return lludp_texture_entry_parse(value, &entry) == LLUDP_OK;
}

static bool sound_is_valid(lludp_bytes value)
{
    lludp_reader reader = lludp_reader_of(value);
    const lludp_sound sound = read_sound(&reader);
    return !reader.failed && lludp_reader_left(&reader) == 0 &&
           number_is_within(sound.gain, 0, 1) && number_is_within(sound.radius_m, 0, FLT_MAX);
}

static bool sit_target_is_valid(lludp_bytes value)
{
    lludp_reader reader = lludp_reader_of(value);
    const struct sit_target target = read_sit_target(&reader);
    return !reader.failed && vector_is_within(target.position, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M) &&
           vector_is_within(target.camera_eye, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M) &&
           vector_is_within(target.camera_focus, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M);
}

static bool physics_is_valid(lludp_bytes value)
{
    lludp_reader reader = lludp_reader_of(value);
    const struct prim_physics physics = read_physics(&reader);
    return !reader.failed && physics_is_within(physics, LEAST_PHYSICS, MOST_PHYSICS);
}

static bool animations_are_valid(lludp_bytes value)
{
    lludp_reader reader = lludp_reader_of(value);
    size_t count = 0;
    for (; lludp_reader_left(&reader) > 0; count++) {
        lludp_read_uuid(&reader);
        read_text(&reader);
    }
    return !reader.failed && count <= PRIM_MAX_ANIMATIONS;
}

/* One that is not exactly a map could forge the rest of the message that it is copied into. */
static bool is_notation_map(lludp_bytes text)
{
    lludp_llsd *value = NULL;
    const bool is_map = text.size > 0 && text.data[0] == '{' &&
                        lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, text, &value) == LLUDP_OK;
    lludp_llsd_free(value);
    return is_map;
}

static bool material_overrides_are_valid(lludp_bytes value)
{
    lludp_reader reader = lludp_reader_of(value);
    size_t count = 0;
    for (; lludp_reader_left(&reader) > 0; count++) {
        if (lludp_read_u8(&reader) >= LLUDP_FACES_MAX || !is_notation_map(read_text(&reader)))
            return false;
    }
    return !reader.failed && count <= PRIM_MAX_MATERIAL_OVERRIDES;
}

static bool face_media_is_valid(lludp_bytes value)
{
    lludp_llsd *faces = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, value, &faces);
    const bool is_array = lludp_llsd_type_of(faces) == LLUDP_LLSD_ARRAY;
    lludp_llsd_free(faces);
    return is_array;
}

static const struct field_rule {
    const char *name;
    size_t max_size;
    bool (*is_valid)(lludp_bytes value);
} RULES[PRIM_FIELD_COUNT] = {
    [PRIM_NAME] = {"name", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_DESCRIPTION] = {"description", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_HOVER_TEXT] = {"hover text", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_SIT_NAME] = {"sit text", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_TOUCH_NAME] = {"touch text", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_MEDIA_URL] = {"media URL", PRIM_MAX_TEXT_BYTES, text_is_valid},
    [PRIM_TEXTURE_ENTRY] = {"texture entry", LLUDP_TEXTURE_ENTRY_MAX, texture_entry_is_valid},
    [PRIM_TEXTURE_ANIM] = {"texture animation", PRIM_MAX_WIRE_FIELD_BYTES,
                           lludp_texture_anim_is_valid},
    [PRIM_EXTRA_PARAMS] = {"extra parameter list", PRIM_MAX_WIRE_FIELD_BYTES,
                           lludp_extra_params_are_valid},
    [PRIM_PARTICLES] = {"particle system", PRIM_MAX_WIRE_FIELD_BYTES, lludp_particles_are_valid},
    [PRIM_SOUND] = {"sound", PRIM_MAX_WIRE_FIELD_BYTES, sound_is_valid},
    [PRIM_ANIMATIONS] = {"animation list", MAX_LIST_BYTES, animations_are_valid},
    [PRIM_MATERIAL_OVERRIDES] = {"material override list", MAX_LIST_BYTES,
                                 material_overrides_are_valid},
    [PRIM_SIT_TARGET] = {"sit target", sizeof(struct sit_target), sit_target_is_valid},
    [PRIM_FACE_MEDIA] = {"media list", MAX_MEDIA_BYTES, face_media_is_valid},
    [PRIM_PHYSICS] = {"density, friction, bounce or gravity", sizeof(struct prim_physics),
                      physics_is_valid},
};

const char *prim_field_name(enum prim_field field)
{
    return RULES[field].name;
}

static bool is_among(uint8_t field, const struct field_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i].field == field)
            return true;
    }
    return false;
}

static bool replace_entries(struct prim *prim, const struct field_value *values, size_t count)
{
    static const uint8_t NO_FIELDS[] = {END_OF_FIELDS};
    const uint8_t *const first = prim->fields ? prim->fields : NO_FIELDS;

    size_t size = sizeof NO_FIELDS;
    for (size_t i = 0; i < count; i++)
        size += values[i].value.size ? ENTRY_OVERHEAD + values[i].value.size : 0;
    for (const uint8_t *entry = first; *entry != END_OF_FIELDS; entry = next_entry(entry))
        size += is_among(*entry, values, count) ? 0 : (size_t)(next_entry(entry) - entry);
    uint8_t *fields = malloc(size);
    if (!fields)
        return false;

    lludp_writer writer = lludp_writer_of(fields, size);
    for (const uint8_t *entry = first; *entry != END_OF_FIELDS; entry = next_entry(entry)) {
        if (!is_among(*entry, values, count))
            lludp_write_bytes(&writer, entry, (size_t)(next_entry(entry) - entry));
    }
    for (size_t i = 0; i < count; i++) {
        const lludp_bytes value = values[i].value;
        if (value.size == 0)
            continue;
        lludp_write_u8(&writer, (uint8_t)values[i].field);
        lludp_write_u16(&writer, (uint16_t)value.size);
        lludp_write_bytes(&writer, value.data, value.size);
        lludp_write_u8(&writer, '\0');
    }
    lludp_write_u8(&writer, END_OF_FIELDS);
    free(prim->fields);
    prim->fields = fields;
    return true;
}

bool prim_copy_fields(struct prim *prim, const struct prim *original, struct error *error)
{
    struct field_value values[PRIM_FIELD_COUNT];
    for (enum prim_field field = 0; field < PRIM_FIELD_COUNT; field++)
        values[field] = (struct field_value){field, prim_bytes(original, field)};
    return replace_entries(prim, values, PRIM_FIELD_COUNT) || error_no_memory(error);
}

bool prim_set_fields(struct prim *prim, const struct field_value *values, size_t count,
                     struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct field_rule *rule = &RULES[values[i].field];
        const lludp_bytes value = values[i].value;
        if (value.size > rule->max_size)
            return error_set_kind(error, ERROR_REFUSED, "the %s is longer than %zu bytes",
                                  rule->name, rule->max_size);
        if (value.size > 0 && !rule->is_valid(value))
            return error_set_kind(error, ERROR_REFUSED, "the %s is malformed", rule->name);
    }
    return replace_entries(prim, values, count) || error_no_memory(error);
}

bool prim_set_field(struct prim *prim, enum prim_field field, lludp_bytes value,
                    struct error *error)
{
    return prim_set_fields(prim, &(struct field_value){field, value}, 1, error);
}
