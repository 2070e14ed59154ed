/* The materials of a prim's faces. A legacy material's id is in the texture entry. A PBR material's
 * id is in the extra parameters, and the face may override parts of it. */
#pragma once

#include <lludp/packed.h>

#include "world/prim.h"

enum {
    FACES_MAX = 9, /* no shape has more */
    FACES_ALL = -1,
    FACES_MAX_LISTED_MATERIALS = 256,
};

/* Plain faces, if the prim has no texture entry. */
void faces_read(const struct prim *prim, lludp_texture_entry *entry);
lludp_bytes faces_pack(const lludp_texture_entry *entry, uint8_t room[LLUDP_TEXTURE_ENTRY_MAX]);

/* These two change nothing if they fail. `face` may be FACES_ALL; one that no prim has is
 * ERROR_REFUSED. The null id takes a material off. */

bool faces_set_legacy_material(struct prim *prim, int face, lludp_uuid id, struct error *error);

struct pbr_change {
    int face;
    bool sets_material; /* taking it off also clears the override */
    lludp_uuid material_id;
    const char *override; /* a map in LLSD notation; empty clears it, and NULL keeps it */
};

bool faces_change_pbr(struct prim *prim, const struct pbr_change *change, struct error *error);

/* The first so many distinct legacy materials. All zeros is an empty list. */
struct material_list {
    size_t count;
    lludp_uuid ids[FACES_MAX_LISTED_MATERIALS];
};

void faces_list_material(struct material_list *list, lludp_uuid id);
void faces_list_materials_of(struct material_list *list, const struct object *object);
