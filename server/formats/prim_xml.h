/* One prim of an object file: a SceneObjectPart. */
#pragma once

#include "formats/writing.h"
#include "world/prim.h"

/* What every part repeats, or says about its place in the object. */
struct part_context {
    lludp_uuid owner_id, group_id;
    lludp_vec3 object_position;
    int32_t link_number;
    uint8_t attachment_point;
    lludp_vec3 attachment_offset;
    /* Only written, and zeros in an asset. */
    uint64_t region_handle;
    uint32_t local_id, parent_id;
};

/* `prim` is as object_add_prim() gave it. Packed bytes that viewers could not use are left out and
 * noted as mended, since one bad particle system should not cost a whole building. */
bool prim_xml_read(struct reading *reading, const struct xml_node *node, struct prim *prim,
                   struct part_context *context, struct error *error);

void prim_xml_write(struct writing *writing, const struct prim *prim,
                    const struct part_context *context);
