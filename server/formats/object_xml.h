/* The XML form of an object, as in region archives and object assets. */
#pragma once

#include "formats/writing.h"
#include "world/prim.h"

#define OBJECT_XML_ROOT "SceneObjectGroup"

/* `object` is as object_create() gave it. Its prims end up in link order. This fills in values; the
 * world checks them. A faulty file is ERROR_REFUSED. */
bool object_xml_read(struct reading *reading, const struct xml_node *root, struct object *object,
                     struct error *error);

/* In the form of object assets. */
void object_xml_write(struct writing *writing, const struct object *object);
/* In the form of region archives. */
void object_xml_write_in_region(struct writing *writing, const struct object *object,
                                uint64_t region_handle);
