/* cglm's arithmetic on the library's vectors and rotations. Rotations are units. */
#pragma once

#include <cglm/struct/quat.h>
#include <cglm/struct/vec3.h>
#include <lludp/types.h>

static inline vec3s to_glm(lludp_vec3 vector)
{
    return (vec3s){{vector.x, vector.y, vector.z}};
}

static inline lludp_vec3 from_glm(vec3s vector)
{
    return (lludp_vec3){vector.x, vector.y, vector.z};
}

static inline versors rotation_to_glm(lludp_quat rotation)
{
    return (versors){{rotation.x, rotation.y, rotation.z, rotation.w}};
}

static inline lludp_quat rotation_from_glm(versors rotation)
{
    return (lludp_quat){rotation.x, rotation.y, rotation.z, rotation.w};
}

static inline bool rotations_are_equal(lludp_quat a, lludp_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

/* A place and a direction within some frame, and so a frame itself. */
struct pose {
    vec3s position;
    versors rotation;
};

static inline struct pose pose_of(lludp_vec3 position, lludp_quat rotation)
{
    return (struct pose){to_glm(position), rotation_to_glm(rotation)};
}

/* Takes `inner`, which is relative to `frame`, to whatever `frame` is relative to. */
static inline struct pose pose_within(struct pose frame, struct pose inner)
{
    return (struct pose){
        glms_vec3_add(frame.position, glms_quat_rotatev(frame.rotation, inner.position)),
        glms_quat_normalize(glms_quat_mul(frame.rotation, inner.rotation))};
}

static inline struct pose pose_inverse(struct pose pose)
{
    const versors back = glms_quat_conjugate(pose.rotation);
    return (struct pose){glms_quat_rotatev(back, glms_vec3_negate(pose.position)), back};
}
