/* The avatars of one world, and the list of those that have changed.
 *
 * Only avatars in motion are stepped, so one at rest costs nothing. The world never calls out:
 * its owner drains the changes after each operation. */
#pragma once

#include <sys/queue.h>

#include "world/body.h"

/* Controls take effect at once, so steps only find slopes, landings and edges. */
enum { CROWD_STEP_MS = 100 };

enum {
    AVATAR_MOVED = 1 << 0,
    AVATAR_ANIMATED = 1 << 1,
    AVATAR_ENTERED_PARCEL = 1 << 2,
};

struct avatar {
    struct body body;
    const struct parcel *parcel;
    uint32_t local_id;
    unsigned changes; /* AVATAR_...; in the list of changes while not 0 */
    bool is_moving;   /* in the list of movers */
    TAILQ_ENTRY(avatar) among_movers, among_changed;
    struct animations animations;
};

struct crowd {
    struct world *world;
    size_t count;
    TAILQ_HEAD(, avatar) movers, changed;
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

/* Call it every CROWD_STEP_MS for as long as the crowd is moving. */
void crowd_step(struct crowd *crowd, lludp_time_ms now);
bool crowd_is_moving(const struct crowd *crowd);

/* The next avatar that has changed since it was last taken, or NULL. */
struct avatar *crowd_take_change(struct crowd *crowd, unsigned *changes);
