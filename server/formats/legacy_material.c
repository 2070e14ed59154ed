/* Offsets, repeats and rotations are integers, in ten-thousandths. */
#include "formats/legacy_material.h"

#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

enum { ONE = 10000, COLOR_CHANNELS = 4, USUAL_GLOSS = 51, ALPHA_BLEND = 1, LAST_ALPHA_MODE = 3 };

static const struct number {
    const char *key;
    int32_t usual, lowest, highest;
} NUMBERS[] = {
    {"NormOffsetX", 0, INT32_MIN, INT32_MAX},
    {"NormOffsetY", 0, INT32_MIN, INT32_MAX},
    {"NormRepeatX", ONE, INT32_MIN, INT32_MAX},
    {"NormRepeatY", ONE, INT32_MIN, INT32_MAX},
    {"NormRotation", 0, INT32_MIN, INT32_MAX},
    {"SpecOffsetX", 0, INT32_MIN, INT32_MAX},
    {"SpecOffsetY", 0, INT32_MIN, INT32_MAX},
    {"SpecRepeatX", ONE, INT32_MIN, INT32_MAX},
    {"SpecRepeatY", ONE, INT32_MIN, INT32_MAX},
    {"SpecRotation", 0, INT32_MIN, INT32_MAX},
    {"SpecExp", USUAL_GLOSS, 0, UINT8_MAX},
    {"EnvIntensity", 0, 0, UINT8_MAX},
    {"AlphaMaskCutoff", 0, 0, UINT8_MAX},
    {"DiffuseAlphaMode", ALPHA_BLEND, 0, LAST_ALPHA_MODE},
};

static const struct number CHANNEL = {.usual = UINT8_MAX, .highest = UINT8_MAX};

static lludp_llsd *number_of(const lludp_llsd *given, const struct number *rule)
{
    const int32_t number = given ? lludp_llsd_as_integer(given) : rule->usual;
    return lludp_llsd_integer(number < rule->lowest ? rule->lowest : MIN(number, rule->highest));
}

lludp_llsd *legacy_material_normalise(const lludp_llsd *given)
{
    static const char *const MAPS[] = {"NormMap", "SpecMap"};
    lludp_llsd *material = lludp_llsd_map();
    for (size_t i = 0; i < sizeof MAPS / sizeof MAPS[0]; i++)
        lludp_llsd_set(material, MAPS[i],
                       lludp_llsd_uuid(lludp_llsd_as_uuid(lludp_llsd_get(given, MAPS[i]))));
    for (size_t i = 0; i < sizeof NUMBERS / sizeof NUMBERS[0]; i++)
        lludp_llsd_set(material, NUMBERS[i].key,
                       number_of(lludp_llsd_get(given, NUMBERS[i].key), &NUMBERS[i]));
    lludp_llsd *color = lludp_llsd_set(material, "SpecColor", lludp_llsd_array());
    for (size_t i = 0; i < COLOR_CHANNELS; i++)
        lludp_llsd_append(
            color, number_of(lludp_llsd_at(lludp_llsd_get(given, "SpecColor"), i), &CHANNEL));
    return material;
}

lludp_llsd *legacy_material_unzip(lludp_bytes xml, struct error *error)
{
    uLongf size = ZIPPED_MAX_BYTES;
    uint8_t *inflated = malloc(size);
    if (!inflated) {
        error_no_memory(error);
        return NULL;
    }
    lludp_llsd *envelope = NULL, *value = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_XML, xml, &envelope);
    const lludp_bytes zipped = lludp_llsd_as_binary(lludp_llsd_get(envelope, "Zipped"));
    if (uncompress(inflated, &size, zipped.data, zipped.size) != Z_OK ||
        lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, (lludp_bytes){inflated, size}, &value) != LLUDP_OK)
        error_set_kind(error, ERROR_REFUSED,
                       "the body must be a map whose `Zipped` inflates to at most %d KiB of LLSD",
                       ZIPPED_MAX_BYTES >> 10);
    lludp_llsd_free(envelope);
    free(inflated);
    return value;
}

lludp_llsd *legacy_material_zip(lludp_llsd *value)
{
    char *binary = NULL;
    size_t size = 0;
    const bool is_formatted =
        lludp_llsd_format(LLUDP_LLSD_AS_BINARY, value, &binary, &size) == LLUDP_OK;
    uLongf zipped_size = compressBound(size);
    uint8_t *zipped = is_formatted ? malloc(zipped_size) : NULL;
    lludp_llsd *envelope = NULL;
    if (zipped && compress(zipped, &zipped_size, (const uint8_t *)binary, size) == Z_OK) {
        envelope = lludp_llsd_map();
        lludp_llsd_set(envelope, "Zipped", lludp_llsd_binary((lludp_bytes){zipped, zipped_size}));
    }
    free(zipped);
    free(binary);
    lludp_llsd_free(value);
    return envelope;
}
