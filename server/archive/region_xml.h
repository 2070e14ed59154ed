/* The XML forms of what a region holds. These fill in values; the world checks them. A faulty file
 * is ERROR_REFUSED. */
#pragma once

#include "formats/object_xml.h"
#include "world/world.h"

#define PARCEL_XML_ROOT "LandData"
#define SETTINGS_XML_ROOT "RegionSettings"

/* `parcel` is as parcel_create() gave it. The bitmap replaces what `bitmap` held. */
bool parcel_xml_read(struct reading *reading, const struct xml_node *root, struct parcel *parcel,
                     struct buffer *bitmap, struct error *error);

/* A settings file also has these, which are the estate's. */
enum {
    SETTINGS_XML_ESTATE_FLAGS = SETTING_ALLOW_DIRECT_TELEPORT | SETTING_ALLOW_ENVIRONMENT_OVERRIDE
};

static inline void settings_xml_take_estate_flags(struct settings *settings, uint32_t estate_flags)
{
    settings->flags ^= (settings->flags ^ estate_flags) & SETTINGS_XML_ESTATE_FLAGS;
}

struct covenant {
    lludp_uuid id; /* null for none */
    int64_t changed_unix_s;
};

struct settings_file {
    struct settings settings;
    struct covenant covenant; /* the estate's */
    const char *environment;  /* only written */
};

/* What the file leaves out stays as it is in `values`. */
bool settings_xml_read(struct reading *reading, const struct xml_node *root,
                       struct settings_file *values, struct error *error);

/* These replace what `file` held. `environment` is LLSD, or NULL if the place has none of its own.
 */
bool parcel_xml_write(struct buffer *file, const struct parcel *parcel, lludp_bytes bitmap,
                      const char *environment, const struct kept_source *kept, struct error *error);
bool settings_xml_write(struct buffer *file, const struct settings_file *values,
                        const struct kept_source *kept, struct error *error);
