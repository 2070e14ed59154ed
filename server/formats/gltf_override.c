/* The keys of an override:
 *
 *     tex  texture ids: base colour, normal, metallic-roughness, emissive
 *     ti   their transforms, each with o (offset), s (scale) and r (rotation)
 *     bc ec  base and emissive colour       mf rf  metallic and roughness factor
 *     am ac  alpha mode and cutoff          ds     double-sided
 *
 * To override with a default, a viewer nudges the number by a float's last bit, or sets a flag in
 * `extras`. It needs no nudge on the way back, so numbers are rounded to keep the message short. */
#include "formats/gltf_override.h"

#include <lludp/llsd.h>

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { TEXTURE_COUNT = 4, MAX_TRANSFORM = 100000, STEPS_PER_UNIT = 100000 };

struct quantity {
    const char *name, *key;
    size_t count; /* 1 is a number alone, and more an array */
    float usual;
    double lowest, highest;
};

static const struct quantity OF_MATERIAL[] = {
    {"emissiveFactor", "ec", 3, 0, 0, 1},
    {"alphaCutoff", "ac", 1, 0.5F, 0, 1},
    {0},
};

static const struct quantity OF_SURFACE[] = {
    {"baseColorFactor", "bc", 4, 1, 0, 1},
    {"metallicFactor", "mf", 1, 1, 0, 1},
    {"roughnessFactor", "rf", 1, 1, 0, 1},
    {0},
};

static const struct quantity OF_TRANSFORM[] = {
    {"offset", "o", 2, 0, -MAX_TRANSFORM, MAX_TRANSFORM},
    {"scale", "s", 2, 1, -MAX_TRANSFORM, MAX_TRANSFORM},
    {"rotation", "r", 1, 0, -MAX_TRANSFORM, MAX_TRANSFORM},
    {0},
};

static double component(const json_t *value, const struct quantity *quantity, size_t index)
{
    const json_t *number = quantity->count > 1 ? json_array_get(value, index) : value;
    return json_is_number(number)
               ? fmax(quantity->lowest, fmin(json_number_value(number), quantity->highest))
               : (double)quantity->usual;
}

static void copy_quantity(lludp_llsd *map, const json_t *value, const struct quantity *quantity)
{
    bool is_usual = true;
    for (size_t i = 0; i < quantity->count; i++)
        is_usual &= (float)component(value, quantity, i) == quantity->usual;
    if (is_usual)
        return;
    lludp_llsd *array =
        quantity->count > 1 ? lludp_llsd_set(map, quantity->key, lludp_llsd_array()) : NULL;
    for (size_t i = 0; i < quantity->count; i++) {
        lludp_llsd *number =
            lludp_llsd_real(round(component(value, quantity, i) * STEPS_PER_UNIT) / STEPS_PER_UNIT);
        if (quantity->count > 1)
            lludp_llsd_append(array, number);
        else
            lludp_llsd_set(map, quantity->key, number);
    }
}

static void copy_quantities(lludp_llsd *map, const json_t *object, const struct quantity *table)
{
    for (; table->name; table++)
        copy_quantity(map, json_object_get(object, table->name), table);
}

/* The item of one of the document's lists that `index` names, or NULL. */
static const json_t *follow(const json_t *document, const char *list, const json_t *index)
{
    return json_is_integer(index)
               ? json_array_get(json_object_get(document, list), (size_t)json_integer_value(index))
               : NULL;
}

static lludp_llsd *id_of(const json_t *document, const json_t *use)
{
    const json_t *texture = follow(document, "textures", json_object_get(use, "index"));
    const json_t *image = follow(document, "images", json_object_get(texture, "source"));
    const char *uri = json_string_value(json_object_get(image, "uri"));
    lludp_uuid id;
    return uri && lludp_uuid_parse(uri, strlen(uri), &id) && !lludp_uuid_is_null(id)
               ? lludp_llsd_uuid(id)
               : lludp_llsd_undefined();
}

static lludp_llsd *transform_of(const json_t *use)
{
    lludp_llsd *transform = lludp_llsd_map();
    copy_quantities(transform,
                    json_object_get(json_object_get(use, "extensions"), "KHR_texture_transform"),
                    OF_TRANSFORM);
    return transform;
}

static bool says_nothing(const lludp_llsd *value)
{
    return value && lludp_llsd_type_of(value) != LLUDP_LLSD_UUID && lludp_llsd_count(value) == 0;
}

/* Takes the values, and leaves off those at the end that say nothing. */
static void set_list(lludp_llsd *map, const char *key, lludp_llsd *values[TEXTURE_COUNT])
{
    size_t count = TEXTURE_COUNT;
    while (count > 0 && says_nothing(values[count - 1]))
        lludp_llsd_free(values[--count]);
    lludp_llsd *array = count > 0 ? lludp_llsd_set(map, key, lludp_llsd_array()) : NULL;
    for (size_t i = 0; i < count; i++)
        lludp_llsd_append(array, values[i]);
}

static void copy_textures(lludp_llsd *map, const json_t *document, const json_t *material,
                          const json_t *surface)
{
    const json_t *const uses[TEXTURE_COUNT] = {
        json_object_get(surface, "baseColorTexture"),
        json_object_get(material, "normalTexture"),
        json_object_get(surface, "metallicRoughnessTexture"),
        json_object_get(material, "emissiveTexture"),
    };
    lludp_llsd *ids[TEXTURE_COUNT], *transforms[TEXTURE_COUNT];
    for (size_t i = 0; i < TEXTURE_COUNT; i++) {
        ids[i] = id_of(document, uses[i]);
        transforms[i] = transform_of(uses[i]);
    }
    set_list(map, "tex", ids);
    set_list(map, "ti", transforms);
}

static void copy_switches(lludp_llsd *map, const json_t *material)
{
    static const char *const ALPHA_MODES[] = {"OPAQUE", "BLEND", "MASK"};
    const json_t *extras = json_object_get(material, "extras");
    const char *name = json_string_value(json_object_get(material, "alphaMode"));
    int32_t mode = 0;
    for (size_t i = 0; name && i < sizeof ALPHA_MODES / sizeof ALPHA_MODES[0]; i++)
        mode = strcmp(name, ALPHA_MODES[i]) == 0 ? (int32_t)i : mode;
    if (mode != 0 || json_is_true(json_object_get(extras, "override_alpha_mode")))
        lludp_llsd_set(map, "am", lludp_llsd_integer(mode));
    const bool is_double_sided = json_is_true(json_object_get(material, "doubleSided"));
    if (is_double_sided || json_is_true(json_object_get(extras, "override_double_sided")))
        lludp_llsd_set(map, "ds", lludp_llsd_boolean(is_double_sided));
}

/* NULL without memory. */
static char *notation_of(const json_t *document)
{
    const json_t *material = json_array_get(json_object_get(document, "materials"), 0);
    const json_t *surface = json_object_get(material, "pbrMetallicRoughness");
    lludp_llsd *map = lludp_llsd_map();
    copy_textures(map, document, material, surface);
    copy_quantities(map, surface, OF_SURFACE);
    copy_quantities(map, material, OF_MATERIAL);
    copy_switches(map, material);
    char *notation = NULL;
    size_t size;
    if (lludp_llsd_format(LLUDP_LLSD_AS_NOTATION, map, &notation, &size) == LLUDP_OK &&
        lludp_llsd_count(map) == 0)
        notation[0] = '\0';
    lludp_llsd_free(map);
    return notation;
}

char *gltf_override_to_notation(const char *json, struct error *error)
{
    const size_t size = strlen(json);
    json_t *document =
        size <= GLTF_OVERRIDE_MAX_JSON_BYTES ? json_loadb(json, size, 0, NULL) : NULL;
    const bool is_sound = size == 0 || json_is_object(document);
    char *notation = is_sound ? notation_of(document) : NULL;
    json_decref(document);
    if (!is_sound)
        error_set_kind(error, ERROR_REFUSED, "an override must be glTF JSON of at most %d KiB",
                       GLTF_OVERRIDE_MAX_JSON_BYTES >> 10);
    else if (!notation)
        error_no_memory(error);
    return notation;
}
