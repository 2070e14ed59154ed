/* Where a prim is: a root's pose is stored in the region's frame, and a child's in its root's. For
 * an attachment, "the region" is its point on the wearer. */
#pragma once

#include "world/geometry.h"
#include "world/prim.h"

static inline struct pose object_pose(const struct object *object)
{
    const struct prim *root = object_root(object);
    return pose_of(root->position, root->rotation);
}

static inline struct pose prim_pose_in_object(const struct prim *prim)
{
    return prim_is_root(prim) ? (struct pose){GLMS_VEC3_ZERO, GLMS_QUAT_IDENTITY}
                              : pose_of(prim->position, prim->rotation);
}

static inline struct pose prim_pose_in_region(const struct prim *prim)
{
    const struct pose own = pose_of(prim->position, prim->rotation);
    return prim_is_root(prim) ? own : pose_within(object_pose(prim->object), own);
}

/* `pose` is in the frame that the prim's own is stored in. */
static inline void prim_set_pose(struct prim *prim, struct pose pose)
{
    prim->position = from_glm(pose.position);
    prim->rotation = rotation_from_glm(pose.rotation);
}
