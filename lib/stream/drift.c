#include "stream/drift.h"

#include "base/arithmetic.h"

#define POSITION_TOLERANCE_M 0.15F
#define VELOCITY_TOLERANCE_M_PER_S 0.25F
#define SPIN_TOLERANCE_PER_S 0.05F
#define ROTATION_LIKENESS 0.9999F /* 1.6 degrees */
#define GROUND_TOLERANCE_M 0.15F

bool motion_is_at_rest(const lludp_motion *motion)
{
    return vec3_is_zero(motion->velocity) && vec3_is_zero(motion->acceleration);
}

static lludp_quat turned(lludp_quat from, lludp_vec3 spin, float seconds)
{
    float speed = vec3_length(spin);
    if (speed == 0)
        return from;
    float half_angle = speed * seconds / 2;
    lludp_vec3 axis = vec3_advance((lludp_vec3){0}, spin, sinf(half_angle) / speed);
    float w = cosf(half_angle);
    return (lludp_quat){
        w * from.x + axis.x * from.w + axis.y * from.z - axis.z * from.y,
        w * from.y - axis.x * from.z + axis.y * from.w + axis.z * from.x,
        w * from.z + axis.x * from.y - axis.y * from.x + axis.z * from.w,
        w * from.w - axis.x * from.x - axis.y * from.y - axis.z * from.z,
    };
}

static float height_above(lludp_vec4 plane, lludp_vec3 point)
{
    return vec3_dot((lludp_vec3){plane.x, plane.y, plane.z}, point) - plane.w;
}

static bool differ(lludp_vec3 a, lludp_vec3 b, float tolerance)
{
    /* Stopping or starting always counts, however gently. */
    return vec3_is_zero(a) != vec3_is_zero(b) || vec3_distance(a, b) > tolerance;
}

static bool same_rotation(lludp_quat a, lludp_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

bool motion_has_drifted(const lludp_motion *told, const lludp_motion *actual, uint64_t elapsed_ms)
{
    float seconds = (float)elapsed_ms / 1000;
    lludp_vec3 velocity = vec3_advance(told->velocity, told->acceleration, seconds);
    if (told->agent_state != actual->agent_state ||
        differ(velocity, actual->velocity, VELOCITY_TOLERANCE_M_PER_S) ||
        differ(told->acceleration, actual->acceleration, VELOCITY_TOLERANCE_M_PER_S) ||
        differ(told->angular_velocity, actual->angular_velocity, SPIN_TOLERANCE_PER_S) ||
        fabsf(height_above(told->collision_plane, actual->position) -
              height_above(actual->collision_plane, actual->position)) > GROUND_TOLERANCE_M)
        return true;

    /* Nothing will follow to correct a thing at rest, so there every difference counts. */
    bool at_rest = motion_is_at_rest(actual);
    lludp_vec3 position = vec3_advance(vec3_advance(told->position, told->velocity, seconds),
                                       told->acceleration, seconds * seconds / 2);
    if (vec3_distance(position, actual->position) > (at_rest ? 0 : POSITION_TOLERANCE_M))
        return true;
    if (at_rest && vec3_is_zero(actual->angular_velocity))
        return !same_rotation(told->rotation, actual->rotation);
    lludp_quat rotation = turned(told->rotation, told->angular_velocity, seconds);
    return quat_likeness(rotation, actual->rotation) < ROTATION_LIKENESS;
}
