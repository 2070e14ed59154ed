/* The order in which a viewer is sent things.
 *
 * One's surroundings come first whichever way one faces, since a turn takes less time than any
 * download. Beyond them, large things and those in view seem nearer than they are. */
#include "base/arithmetic.h"
#include "base/growth.h"
#include "stream/cells.h"

#define SURROUNDINGS_M 32.0F

/* From 1 straight ahead to 2 behind. */
static float facing_factor(const lludp_viewpoint *viewpoint, const lludp_subject *subject)
{
    lludp_vec3 centre = vec3_advance(subject->low, vec3_minus(subject->high, subject->low), 0.5F);
    lludp_vec3 towards = vec3_minus(centre, viewpoint->camera);
    return 1.5F - clamp(vec3_dot(towards, viewpoint->direction) / vec3_length(towards), -1, 1) / 2;
}

static float priority_of(const lludp_viewpoint *viewpoint, const lludp_subject *subject)
{
    float distance_m = clamp(subject_nearest_m(subject, viewpoint->camera), 0,
                             subject_nearest_m(subject, viewpoint->avatar));
    if (subject->avatar)
        return distance_m;

    float size_factor = clamp(1 / sqrtf(subject->radius_m), 0.2F, 2);
    float factor = size_factor * facing_factor(viewpoint, subject);
    if (distance_m <= SURROUNDINGS_M)
        return distance_m * (0.5F + factor / 8);
    /* What only reaches into the surroundings comes straight after them. */
    return SURROUNDINGS_M +
           clamp(distance_m - subject->radius_m - SURROUNDINGS_M, 0, INFINITY) * factor;
}

float lludp_default_priority_sized(const lludp_viewpoint *viewpoint, size_t viewpoint_size,
                                   const lludp_subject *subject, size_t subject_size)
{
    if (viewpoint_size >= sizeof *viewpoint && subject_size >= sizeof *subject)
        return priority_of(viewpoint, subject);
    lludp_viewpoint whole_viewpoint;
    lludp_subject whole_subject;
    copy_sized(&whole_viewpoint, sizeof whole_viewpoint, viewpoint, viewpoint_size);
    copy_sized(&whole_subject, sizeof whole_subject, subject, subject_size);
    return priority_of(&whole_viewpoint, &whole_subject);
}
