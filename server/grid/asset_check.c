/* The types that can be uploaded. */
#include "grid/asset_check.h"

#include "grid/asset_formats.h"

static const struct format {
    enum asset_type type;
    const char *name;
    size_t max_bytes;
    asset_checker *fault; /* NULL for a mesh */
} FORMATS[] = {
    {ASSET_TEXTURE, "texture", ASSET_MAX_TEXTURE_BYTES, texture_fault},
    {ASSET_SOUND, "sound", ASSET_MAX_SOUND_BYTES, sound_fault},
    {ASSET_MESH, "mesh", ASSET_MAX_MESH_BYTES, NULL},
    {ASSET_ANIMATION, "animation", ASSET_MAX_DOCUMENT_BYTES, animation_fault},
    {ASSET_BODY_PART, "body part", ASSET_MAX_DOCUMENT_BYTES, body_part_fault},
    {ASSET_CLOTHING, "piece of clothing", ASSET_MAX_DOCUMENT_BYTES, clothing_fault},
    {ASSET_NOTECARD, "notecard", ASSET_MAX_DOCUMENT_BYTES, notecard_fault},
    {ASSET_SCRIPT, "script", ASSET_MAX_DOCUMENT_BYTES, script_fault},
    {ASSET_GESTURE, "gesture", ASSET_MAX_DOCUMENT_BYTES, gesture_fault},
    {ASSET_LANDMARK, "landmark", ASSET_MAX_DOCUMENT_BYTES, landmark_fault},
    {ASSET_SETTINGS, "environment setting", ASSET_MAX_DOCUMENT_BYTES, settings_fault},
    {ASSET_MATERIAL, "material", ASSET_MAX_DOCUMENT_BYTES, material_fault},
};

static const struct format *format_of(enum asset_type type)
{
    for (size_t i = 0; i < sizeof FORMATS / sizeof FORMATS[0]; i++) {
        if (FORMATS[i].type == type)
            return &FORMATS[i];
    }
    return NULL;
}

size_t asset_upload_limit(enum asset_type type)
{
    const struct format *format = format_of(type);
    return format ? format->max_bytes : 0;
}

bool asset_check_part(enum asset_type type, lludp_bytes content, size_t *unpacked_bytes,
                      struct error *error)
{
    const struct format *format = format_of(type);
    if (!format)
        return error_set_kind(error, ERROR_REFUSED, "assets of type %d cannot be uploaded", type);
    if (content.size > format->max_bytes)
        return error_set_kind(error, ERROR_REFUSED, "the %s has %zu bytes; the limit is %zu MiB",
                              format->name, content.size, format->max_bytes >> 20);
    const char *fault =
        format->fault ? format->fault(content) : mesh_fault(content, unpacked_bytes);
    return !fault ||
           error_set_kind(error, ERROR_REFUSED, "this is not a valid %s: %s", format->name, fault);
}

bool asset_check(enum asset_type type, lludp_bytes content, struct error *error)
{
    size_t unpacked_bytes = 0;
    return asset_check_part(type, content, &unpacked_bytes, error);
}
