/* A step that would pass the target ends exactly on it, so arrival needs no tolerance. */
#include "world/course.h"

#include <math.h>

static float level_distance(const struct course *course, lludp_vec3 at)
{
    return hypotf(course->target.x - at.x, course->target.y - at.y);
}

static float distance(const struct course *course, lludp_vec3 at, bool is_flying)
{
    return hypotf(level_distance(course, at), is_flying ? course->target.z - at.z : 0);
}

struct course course_to(lludp_vec3 target, lludp_vec3 from, lludp_time_ms now)
{
    return (struct course){true, target, from, now};
}

void course_review(struct course *course, lludp_vec3 at, bool is_flying, lludp_time_ms now)
{
    const float left_m = distance(course, at, is_flying);
    if (left_m <= distance(course, course->milestone, is_flying) - COURSE_LEAST_PROGRESS_M) {
        course->milestone = at;
        course->milestone_ms = now;
    }
    if (left_m == 0 || now - course->milestone_ms >= COURSE_PATIENCE_MS)
        course->is_set = false;
}

lludp_vec3 course_steer(const struct course *course, lludp_vec3 at, bool is_flying,
                        lludp_quat *heading)
{
    const float along_m = level_distance(course, at);
    const float up_m = is_flying ? course->target.z - at.z : 0;
    if (along_m > 0) {
        const float angle = atan2f(course->target.y - at.y, course->target.x - at.x);
        *heading = (lludp_quat){0, 0, sinf(angle / 2), cosf(angle / 2)};
    }
    return (lludp_vec3){along_m > 0 ? 1 : 0, 0, up_m == 0 ? 0 : up_m / fmaxf(along_m, fabsf(up_m))};
}

lludp_vec3 course_limit_step(const struct course *course, lludp_vec3 from, lludp_vec3 to,
                             bool is_flying)
{
    /* A body does not move towards an edge that it all but touches. */
    const float slack_m = 0.01F;
    const lludp_vec3 target = course->target;
    if (hypotf(to.x - from.x, to.y - from.y) + slack_m >= level_distance(course, from)) {
        to.x = target.x;
        to.y = target.y;
    }
    if (is_flying && (target.z - from.z) * (target.z - to.z) <= 0)
        to.z = target.z;
    return to;
}
