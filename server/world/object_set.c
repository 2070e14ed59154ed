#include "world/object_set.h"

#include <float.h>
#include <stdlib.h>

#include "base/array.h"
#include "world/transform.h"

bool object_set_add(struct object_set *set, struct object *object)
{
    struct object **objects = array_extend(set->objects, set->count, sizeof(struct object *));
    if (!objects)
        return false;
    set->objects = objects;
    objects[set->count++] = object;
    return true;
}

void object_set_free(struct object_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        object_destroy(set->objects[i]);
    free(set->objects);
    *set = (struct object_set){0};
}

/* From the prim's centre, along the region's axes. */
static vec3s reach_of(const struct prim *prim, versors rotation)
{
    const vec3s half = glms_vec3_scale(to_glm(prim->scale), 0.5F);
    vec3s reach = glms_vec3_zero();
    for (size_t axis = 0; axis < 3; axis++) {
        vec3s arm = glms_vec3_zero();
        arm.raw[axis] = half.raw[axis];
        reach = glms_vec3_add(reach, glms_vec3_abs(glms_quat_rotatev(rotation, arm)));
    }
    return reach;
}

struct extent object_set_extent(const struct object_set *set)
{
    vec3s low = glms_vec3_broadcast(FLT_MAX), high = glms_vec3_broadcast(-FLT_MAX);
    for (size_t i = 0; i < set->count; i++) {
        const struct object *object = set->objects[i];
        for (size_t link = 0; link < object->prim_count; link++) {
            const struct prim *prim = object->prims[link];
            const struct pose pose = prim_pose_in_region(prim);
            const vec3s reach = reach_of(prim, pose.rotation);
            low = glms_vec3_minv(low, glms_vec3_sub(pose.position, reach));
            high = glms_vec3_maxv(high, glms_vec3_add(pose.position, reach));
        }
    }
    return (struct extent){from_glm(low), from_glm(high)};
}
