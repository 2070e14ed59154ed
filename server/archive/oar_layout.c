/* What the entries of an OAR are. */
#include "archive/oar_layout.h"

#include <ctype.h>
#include <strings.h>

enum { ID_LENGTH = 36 };

static const struct place {
    const char *folder, *suffix;
    enum oar_entry_kind kind;
} PLACES[] = {
    {"objects/", ".xml", OAR_OBJECT},
    {"terrains/", ".r32", OAR_TERRAIN},
    {"terrains/", ".f32", OAR_TERRAIN},
    {"settings/", ".xml", OAR_SETTINGS},
    {"landdata/", ".xml", OAR_PARCEL},
    {"inventory/", "", OAR_INVENTORY},
    {OAR_BAKED_FOLDER, ".r32", OAR_BAKED_TERRAIN},
};

/* The numbers are those of the protocol. */
static const struct asset_suffix {
    const char *suffix;
    int type;
} ASSET_SUFFIXES[] = {
    {"_texture.jp2", ASSET_TEXTURE},
    {"_sound.ogg", ASSET_SOUND},
    {"_callingcard.txt", ASSET_CALLING_CARD},
    {"_landmark.txt", ASSET_LANDMARK},
    {"_clothing.txt", ASSET_CLOTHING},
    {"_object.xml", ASSET_OBJECT},
    {"_notecard.txt", ASSET_NOTECARD},
    {"_folder.txt", 8},
    {"_script.lsl", ASSET_SCRIPT},
    {"_bytecode.lso", 11},
    {"_texture.tga", 12},
    {"_bodypart.txt", ASSET_BODY_PART},
    {"_sound.wav", 17},
    {"_image.tga", 18},
    {"_image.jpg", 19},
    {"_animation.bvh", ASSET_ANIMATION},
    {"_gesture.txt", ASSET_GESTURE},
    {"_simstate.bin", 22},
    {"_mesh.llmesh", ASSET_MESH},
    {"_settings.bin", ASSET_SETTINGS},
    {"_prmat.dat", ASSET_MATERIAL},
    {"_material.xml", ASSET_LEGACY_MATERIAL},
};

/* What follows the prefix, or NULL. */
static const char *after(const char *prefix, const char *text)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

static struct oar_entry asset_entry_of(const char *file_name)
{
    struct oar_entry entry = {.kind = OAR_UNKNOWN};
    if (strlen(file_name) < ID_LENGTH || !lludp_uuid_parse(file_name, ID_LENGTH, &entry.asset_id))
        return entry;
    for (size_t i = 0; i < sizeof ASSET_SUFFIXES / sizeof ASSET_SUFFIXES[0]; i++) {
        if (strcasecmp(file_name + ID_LENGTH, ASSET_SUFFIXES[i].suffix) == 0) {
            entry.kind = OAR_ASSET;
            entry.asset_type = (enum asset_type)ASSET_SUFFIXES[i].type;
        }
    }
    return entry;
}

struct oar_entry oar_entry_of(const char *name)
{
    if (strcmp(name, "archive.xml") == 0)
        return (struct oar_entry){.kind = OAR_CONTROL};
    const char *asset_name = after("assets/", name);
    if (asset_name)
        return asset_entry_of(asset_name);

    const char *region_name = after("regions/", name);
    const char *slash = region_name ? strchr(region_name, '/') : NULL;
    const char *rest = slash ? slash + 1 : name;
    for (size_t i = 0; i < sizeof PLACES / sizeof PLACES[0]; i++) {
        if (after(PLACES[i].folder, rest) && ends_with(rest, PLACES[i].suffix))
            return (struct oar_entry){.kind = PLACES[i].kind,
                                      .region_folder_length = (size_t)(rest - name)};
    }
    return (struct oar_entry){.kind = OAR_UNKNOWN};
}

const char *oar_asset_suffix(enum asset_type type)
{
    for (size_t i = 0; i < sizeof ASSET_SUFFIXES / sizeof ASSET_SUFFIXES[0]; i++) {
        if (ASSET_SUFFIXES[i].type == type)
            return ASSET_SUFFIXES[i].suffix;
    }
    return NULL;
}

struct oar_name_part oar_name_part(const char *name)
{
    struct oar_name_part part = {{0}};
    for (size_t i = 0; name[i] && i < sizeof part.text - 1; i++)
        part.text[i] = (char)(isalnum((uint8_t)name[i]) || strchr(" -", name[i]) ? name[i] : '_');
    return part;
}
