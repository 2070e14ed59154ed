/* Moving, turning and sizing a prim or a whole object.
 *
 * Imported objects may be past these limits. They can still be edited in any way that takes them no
 * further past. */
#pragma once

#include "world/prim.h"

#define EDIT_MIN_SIZE_M 0.001F
enum {
    EDIT_MAX_SIZE_M = 256,
    EDIT_MAX_CHILD_DISTANCE_M = 256, /* from the root's centre to a child's */
    EDIT_MAX_WORN_DISTANCE_M = 16,   /* from an attachment's point to its root */
};

/* Any values will do. They are in the frame that the prim's own are stored in. */
struct transform {
    bool has_position, has_rotation, has_size;
    /* These two matter for a root. Without the first, its children stay where they are. With both,
     * they grow or shrink with it. */
    bool is_whole, is_uniform;
    lludp_vec3 position;
    lludp_quat rotation;
    lludp_vec3 size;
};

/* Normalises the rotation. What is out of range is ERROR_REFUSED. Whether a root may be at that
 * place in the region is left to the caller. */
bool arranging_check(const struct prim *prim, struct transform *transform, struct error *error);

/* Whether it would change the numbers of prims other than this one. */
bool arranging_affects_children(const struct prim *prim, const struct transform *transform);

/* The transform that takes the prim back to how it is now. */
struct transform arranging_reverse(const struct prim *prim, const struct transform *transform);

/* Whether the prim is like that already. */
bool arranging_is_done(const struct prim *prim, const struct transform *transform);

/* Takes a checked transform. */
void arranging_apply(struct prim *prim, const struct transform *transform);

/* For the size of a new prim. */
bool arranging_check_size(lludp_vec3 size, struct error *error);
