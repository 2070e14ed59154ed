/* What the entries of an OAR are, going by their names. */
#pragma once

#include "grid/assets.h"

#define OAR_BAKED_FOLDER "skerry/baked/"

enum oar_entry_kind {
    OAR_CONTROL,
    OAR_OBJECT,
    OAR_ASSET,
    OAR_TERRAIN,
    OAR_BAKED_TERRAIN,
    OAR_SETTINGS,
    OAR_PARCEL,
    OAR_INVENTORY, /* the mark of an IAR */
    OAR_UNKNOWN,
    OAR_KIND_COUNT,
};

struct oar_entry {
    enum oar_entry_kind kind;
    /* From version 1.0, the length of the "regions/NAME/" that the name starts with. */
    size_t region_folder_length;
    lludp_uuid asset_id;
    enum asset_type asset_type;
};

struct oar_entry oar_entry_of(const char *name);

/* What follows the id in the name of an asset's entry, or NULL if archives cannot hold the type. */
const char *oar_asset_suffix(enum asset_type type);

enum { OAR_NAME_PART_SIZE = 64 };

struct oar_name_part {
    char text[OAR_NAME_PART_SIZE];
};

/* As much of a name as any file system would take, for those who unpack the archive. */
struct oar_name_part oar_name_part(const char *name);
