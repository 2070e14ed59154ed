/* Writing an OAR's archive.xml. Each function replaces what `xml` held. */
#pragma once

#include "archive/oar.h"

/* Version 0.8. */
bool oar_control_for_one(struct buffer *xml, const struct region_record *region,
                         struct error *error);

/* Version 1.0, of at least one region. It sorts them, and gives the range of their corners. */
bool oar_control_for_many(struct buffer *xml, struct region_record *regions, size_t count,
                          struct cell_range *extent, struct error *error);

struct oar_folder_name {
    char text[OAR_FOLDER_SIZE - sizeof "regions/"];
};

/* Such as "2_1_East". */
struct oar_folder_name oar_control_folder(const struct region_record *region,
                                          struct cell_range extent);
