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

/* What the file leaves out stays as it is in `settings`. */
bool settings_xml_read(struct reading *reading, const struct xml_node *root,
                       struct settings *settings, struct error *error);
