/* The avatars of one world, and the list of those that have changed.
 *
 * Only avatars in motion are stepped, so one at rest costs nothing. The world never calls out:
 * its owner drains the changes after each operation. */
#pragma once

#include <sys/queue.h>

#include "base/actor.h"
#include "world/body.h"

/* Controls take effect at once, so steps only find slopes, landings and edges. */
enum { CROWD_STEP_MS = 100 };

enum {
    AVATAR_MOVED = 1 << 0,
    AVATAR_ANIMATED = 1 << 1,
    AVATAR_ENTERED_PARCEL = 1 << 2,
    AVATAR_CHANGED_SEAT = 1 << 3, /* sat on an object, or got up from one */
    AVATAR_RESIZED = 1 << 4,
    AVATAR_BARRED = 1 << 5,  /* reached a parcel that is closed to it */
    AVATAR_AT_EDGE = 1 << 6, /* presses against the region's edge */
};

/* A place on an object. */
struct seat {
    const struct prim *prim; /* NULL for none */
    bool is_on_target;
    uint32_t root_local_id;
    lludp_vec3 position; /* of the avatar's centre, relative to that root */
    lludp_quat rotation;
    lludp_vec3 position_on_prim;
    lludp_quat rotation_on_prim;
};

struct avatar {
    struct body body; /* in the region's frame, also while seated */
    struct seat seat;
    uint32_t posture_flags;     /* the controls that sit and stand, as last seen */
    struct object *attachments; /* the first; see attachments.h */
    const struct parcel *parcel;
    const struct actor *actor; /* whom the land's rules judge; NULL is free of them */
    lludp_vec3 last_position;
    int32_t barring_local_id; /* of the parcel that last stopped it */
    bool is_over_closed_land;
    uint32_t local_id;
    unsigned changes; /* AVATAR_...; in the list of changes while not 0 */
    bool is_moving;   /* in the list of movers */
    TAILQ_ENTRY(avatar) among_members, among_movers, among_changed, among_sitters;
    struct animations animations;
};

struct crowd {
    struct world *world;
    size_t count;
    TAILQ_HEAD(, avatar) members, movers, changed, sitters;
};

void crowd_init(struct crowd *crowd, struct world *world);

/* Fills in the avatar, which stays the caller's and must not move in memory until it is removed.
 * False if the world has no local id to give. */
bool crowd_add(struct crowd *crowd, struct avatar *avatar, lludp_vec3 position, lludp_vec3 look_at,
               lludp_time_ms now);
void crowd_remove(struct crowd *crowd, struct avatar *avatar);

void crowd_steer(struct crowd *crowd, struct avatar *avatar, const struct controls *controls,
                 lludp_time_ms now);
void crowd_animate(struct crowd *crowd, struct avatar *avatar, lludp_uuid animation_id, bool start);

/* As body_pilot(); one who sits stands up first. */
void crowd_pilot(struct crowd *crowd, struct avatar *avatar, lludp_vec3 target, lludp_time_ms now);
/* Puts it at the nearest place, standing up first. One who flies goes on flying. */
void crowd_teleport(struct crowd *crowd, struct avatar *avatar, lludp_vec3 position,
                    lludp_vec3 look_at, lludp_time_ms now);
/* As body_resume() at `since`, and then brought up to `now`. It plays those animations on, without
 * restarting them. */
void crowd_resume(struct crowd *crowd, struct avatar *avatar, const struct momentum *momentum,
                  const struct animations *animations, lludp_time_ms since, lludp_time_ms now);
/* As body_resize(). */
void crowd_resize(struct crowd *crowd, struct avatar *avatar, float height_m, lludp_time_ms now);

/* Takes a seat from seat_choose(). */
void crowd_seat(struct crowd *crowd, struct avatar *avatar, const struct seat *seat,
                lludp_time_ms now);
/* In front of its seat, or where it sat on the ground. Does nothing unless it sits. */
void crowd_stand_up(struct crowd *crowd, struct avatar *avatar, lludp_time_ms now);
/* Takes all who sit on the object along, after its prims have been moved or relinked. */
void crowd_carry(struct crowd *crowd, const struct object *object, lludp_time_ms now);
/* Stands up all who sit on the object. */
void crowd_vacate(struct crowd *crowd, const struct object *object, lludp_time_ms now);

/* Sets or clears `is_seat` of every object that is sat on, before and after a pass over many. */
void crowd_mark_seats(struct crowd *crowd, bool is_seat);

/* As viewers are told it: relative to the root of its seat, if it has one. */
lludp_motion avatar_shown_motion(const struct avatar *avatar);

/* Something solid has come, gone or changed there. As body_wake(), for all who are near. One who
 * sits on a floor that has moved stands up. */
void crowd_wake(struct crowd *crowd, struct bounds place, lludp_time_ms now);

/* Call it every CROWD_STEP_MS for as long as the crowd is moving. */
void crowd_step(struct crowd *crowd, lludp_time_ms now);
bool crowd_is_moving(const struct crowd *crowd);

/* The next avatar that has changed since it was last taken, or NULL. */
struct avatar *crowd_take_change(struct crowd *crowd, unsigned *changes);
