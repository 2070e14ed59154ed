/* What an agent does to a prim with the build tools. For the region's thread.
 *
 * Each checks the agent's rights and the values, of which any will do, and then has the change
 * shown and saved. A failure changes nothing. The prim is on the ground or worn, or NULL for one
 * that was not found. */
#pragma once

#include "region/state.h"
#include "world/forming.h"

struct edit {
    struct region *region;
    struct agent *agent;
    struct prim *prim;
    struct error *error;
};

/* One that is for the whole object counts as its root's, whichever prim it names. One that takes a
 * root into a neighbour only begins here; see convoys.h. */
bool edits_transform(struct edit edit, struct transform transform);
/* Undoes or redoes one of the agent's own transforms of the prim, if there is one. */
bool edits_retrace(struct edit edit, enum history_direction direction);

bool edits_set_shape(struct edit edit, const lludp_shape *shape);
bool edits_set_extra_param(struct edit edit, lludp_extra_param param, bool is_in_use);
bool edits_set_textures(struct edit edit, lludp_bytes texture_entry);
bool edits_set_material(struct edit edit, uint8_t material);
bool edits_set_click_action(struct edit edit, uint8_t action);
bool edits_set_category(struct edit edit, uint32_t category);
/* PRIM_NAME or PRIM_DESCRIPTION. */
bool edits_set_text(struct edit edit, enum prim_field field, const char *text);
bool edits_set_in_search(struct edit edit, bool is_in_search);

struct flag_edit {
    uint32_t flags; /* of OBJECT_WIDE_FLAGS; those that differ from the prim's go to every prim */
    bool has_physics;
    uint8_t physics_shape;
    struct prim_physics physics;
};

bool edits_set_flags(struct edit edit, const struct flag_edit *wanted);
