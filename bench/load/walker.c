#include "load/walker.h"

#include <math.h>
#include <stdlib.h>

#define DEGREES ((float)M_PI / 180)
#define START_HEIGHT_M 23.0F
#define STOP_CHANCE 0.15F
#define LONGEST_STRETCH_M 6.5F /* two seconds at a walk */
#define MOVING_M_PER_S 0.3F
#define CIRCLE_STEP (6 * DEGREES)
#define CIRCLE_PERIOD MILLISECONDS(20)
#define HEADING_TOLERANCE (3 * DEGREES)
#define COURSE_TOLERANCE (45 * DEGREES) /* wide, since avatars push each other aside */
enum { HEADINGS_TRIED = 8 };

static float between(float low, float high)
{
    return low + (high - low) * (float)drand48();
}

lludp_vec3 plaza_spot(float within_m)
{
    float radius = within_m * sqrtf(between(0, 1)), angle = between(0, 360 * DEGREES);
    return (lludp_vec3){PLAZA_CENTRE_M + radius * cosf(angle),
                        PLAZA_CENTRE_M + radius * sinf(angle), START_HEIGHT_M};
}

lludp_vec3 walker_position(const struct walker *walker, time_us now)
{
    const struct pose *pose = &walker->pose;
    float elapsed_s = (float)(now - walker->pose_time) / 1e6F;
    return (lludp_vec3){pose->position.x + pose->velocity.x * elapsed_s,
                        pose->position.y + pose->velocity.y * elapsed_s, pose->position.z};
}

/* The first random turn that stays in the plaza, or else the one that strays least. */
static float choose_heading(const struct walker *walker, time_us now)
{
    lludp_vec3 from = walker_position(walker, now);
    float best = walker->heading, least_m = INFINITY;
    for (int tried = 0; tried < HEADINGS_TRIED && least_m > PLAZA_RADIUS_M; tried++) {
        float heading = walker->heading + between(60, 300) * DEGREES;
        float distance_m = hypotf(from.x + LONGEST_STRETCH_M * cosf(heading) - PLAZA_CENTRE_M,
                                  from.y + LONGEST_STRETCH_M * sinf(heading) - PLAZA_CENTRE_M);
        if (distance_m < least_m) {
            least_m = distance_m;
            best = heading;
        }
    }
    return remainderf(best, 360 * DEGREES);
}

bool walker_steer(struct walker *walker, time_us now, bool measured)
{
    if (now < walker->next_move || (walker->gait == GAIT_STAND && !walker->walking))
        return false;
    if (walker->gait == GAIT_CIRCLE) {
        walker->walking = true;
        walker->heading = remainderf(walker->heading + CIRCLE_STEP, 360 * DEGREES);
        walker->next_move = now + CIRCLE_PERIOD;
        return true;
    }
    walker->walking =
        walker->gait == GAIT_WANDER && (!walker->walking || between(0, 1) >= STOP_CHANCE);
    if (walker->walking)
        walker->heading = choose_heading(walker, now);
    walker->next_move = now + SECONDS(between(1, 2));
    walker->turns[walker->turn_count++ % WALKER_TURNS_KEPT] =
        (struct turn){now, cosf(walker->heading), sinf(walker->heading), walker->walking, measured};
    return true;
}

static float speed_of(const struct pose *pose)
{
    return sqrtf(pose->velocity.x * pose->velocity.x + pose->velocity.y * pose->velocity.y);
}

bool pose_is_moving(const struct pose *pose)
{
    return speed_of(pose) > MOVING_M_PER_S;
}

bool pose_shows_turn(const struct pose *pose, const struct turn *turn, bool has_obstacles)
{
    float z = pose->rotation_z, w = pose->rotation_w;
    float facing = (w * w - z * z) * turn->facing_x + 2 * w * z * turn->facing_y;
    float course = pose->velocity.x * turn->facing_x + pose->velocity.y * turn->facing_y;
    if (facing <= cosf(HEADING_TOLERANCE) * (w * w + z * z))
        return false;
    if (!turn->walking)
        return !pose_is_moving(pose);
    return has_obstacles ||
           (pose_is_moving(pose) && course > cosf(COURSE_TOLERANCE) * speed_of(pose));
}
