/* Where an avatar is put when it asks to sit on a prim. */
#pragma once

#include "world/crowd.h"

enum {
    SEAT_REACH_M = 10,         /* to a place that was chosen by the click */
    SEAT_WALK_M = 64,          /* from further than the reach, the viewer is asked to walk there */
    SEAT_TARGET_REACH_M = 256, /* to a sit target: builders use those as lifts */
};

/* Takes the clicked prim's sit target if it is free, else the object's first free one, else a place
 * on top of the clicked prim. `click` is from that prim's centre, along the region's axes; any
 * values will do. ERROR_REFUSED if there is no place. */
bool seat_choose(const struct crowd *crowd, const struct avatar *avatar, const struct prim *clicked,
                 lludp_vec3 click, struct seat *seat, struct error *error);

/* After its prim has been moved or relinked. True if it is now elsewhere relative to its root. */
bool seat_follow_prim(struct seat *seat);

enum seat_distance { SEAT_AT_HAND, SEAT_A_WALK_AWAY, SEAT_TOO_FAR };

enum seat_distance seat_distance(const struct seat *seat, const struct avatar *avatar);

/* Of the avatar's centre. */
void seat_place_in_region(const struct seat *seat, lludp_vec3 *position, lludp_quat *rotation);
