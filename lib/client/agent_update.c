#include "client/agent_update.h"

#include "base/arithmetic.h"
#include "circuit/sequence.h"

#define BODY_LIKENESS 0.99999F /* half a degree */
#define CAMERA_TOLERANCE 0.01F
#define DRAW_DISTANCE_STEP_M 32.0F

enum { REFRESH_MS = 500, HELD_CONTROL_MS = 20, CONTROL_FINISH_ANIMATION = 1 << 15 };

static bool is_finite(const lludp_agent_update *update)
{
    return quat_is_finite(update->body_rotation) && quat_is_finite(update->head_rotation) &&
           vec3_is_finite(update->camera_center) && vec3_is_finite(update->camera_at_axis) &&
           vec3_is_finite(update->camera_left_axis) && vec3_is_finite(update->camera_up_axis) &&
           isfinite(update->far);
}

static bool movement_matters(const struct agent_update_filter *last,
                             const lludp_agent_update *update, lludp_time_ms now)
{
    bool held = update->control_flags & ~(uint32_t)CONTROL_FINISH_ANIMATION;
    return update->control_flags != last->control_flags || update->flags != last->flags ||
           update->state != last->state ||
           fabsf(update->far - last->draw_distance_m) >= DRAW_DISTANCE_STEP_M ||
           quat_likeness(update->body_rotation, last->body_rotation) < BODY_LIKENESS ||
           (held && now - last->movement_at > HELD_CONTROL_MS);
}

static bool differ_across(lludp_vec3 a, lludp_vec3 b)
{
    return fabsf(a.x - b.x) > CAMERA_TOLERANCE || fabsf(a.y - b.y) > CAMERA_TOLERANCE;
}

/* The axes are unit vectors, so their x and y tell all that z would. */
static bool camera_matters(const struct agent_update_filter *last, const lludp_agent_update *update)
{
    return differ_across(update->camera_center, last->camera_center) ||
           fabsf(update->camera_center.z - last->camera_center.z) > CAMERA_TOLERANCE ||
           differ_across(update->camera_at_axis, last->camera_at_axis) ||
           differ_across(update->camera_up_axis, last->camera_up_axis);
}

unsigned agent_update_judge(struct agent_update_filter *filter, const lludp_agent_update *update,
                            uint32_t sequence, lludp_time_ms now)
{
    if ((filter->started && !sequence_is_after(sequence, filter->sequence)) || !is_finite(update))
        return 0;
    bool refresh = !filter->started || now - filter->refreshed_at > REFRESH_MS;
    bool movement = refresh || movement_matters(filter, update, now);
    bool camera = refresh || camera_matters(filter, update);
    filter->started = true;
    filter->sequence = sequence;
    if (movement) {
        filter->movement_at = now;
        filter->control_flags = update->control_flags;
        filter->flags = update->flags;
        filter->state = update->state;
        filter->draw_distance_m = update->far;
        filter->body_rotation = update->body_rotation;
    }
    if (camera) {
        filter->camera_center = update->camera_center;
        filter->camera_at_axis = update->camera_at_axis;
        filter->camera_up_axis = update->camera_up_axis;
    }
    if (movement && camera)
        filter->refreshed_at = now;
    return (movement ? SIGNIFICANT_MOVEMENT : 0U) | (camera ? SIGNIFICANT_CAMERA : 0U);
}
