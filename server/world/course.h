/* The autopilot: a straight course to a target, which stands in for a body's controls. */
#pragma once

#include <lludp/types.h>

/* It gives up unless it comes this much nearer in this time. */
#define COURSE_LEAST_PROGRESS_M 1.0F
enum { COURSE_PATIENCE_MS = 3000 };

/* All zeros is no course. On foot, the target's height does not count. */
struct course {
    bool is_set;
    lludp_vec3 target;
    lludp_vec3 milestone; /* where it last had made progress */
    lludp_time_ms milestone_ms;
};

struct course course_to(lludp_vec3 target, lludp_vec3 from, lludp_time_ms now);

/* Ends the course at its target, or for lack of progress. */
void course_review(struct course *course, lludp_vec3 at, bool is_flying, lludp_time_ms now);

/* Forward, left and up, as shares of full speed. Turns `heading` to the target, unless that is
 * straight above or below. */
lludp_vec3 course_steer(const struct course *course, lludp_vec3 at, bool is_flying,
                        lludp_quat *heading);

/* Where a step ends that must not pass the target. */
lludp_vec3 course_limit_step(const struct course *course, lludp_vec3 from, lludp_vec3 to,
                             bool is_flying);
