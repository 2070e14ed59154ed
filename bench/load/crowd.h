/* What every viewer has seen of every avatar, and how late. Viewer N steers avatar N. */
#pragma once

#include "load/id_table.h"
#include "load/walker.h"

struct sighting {
    lludp_vec3 position;
    uint32_t sequence;
    uint16_t turns_seen; /* how many of the walker's turns are seen or superseded */
    bool known, moving;
};

struct crowd {
    unsigned size;
    lludp_uuid *agent_ids;
    struct walker *walkers;
    struct sighting *sightings; /* by viewer, then avatar */
    struct id_table ids;
    uint64_t known; /* sightings that are */

    bool has_obstacles;
    bool measuring; /* marks the turns that are made meanwhile */
    uint64_t turns; /* those marked */
    struct histogram own_turns, others_turns;
    struct histogram others_staleness; /* also superseded turns, until a later one was seen */
    struct histogram circling_gaps;    /* between a circling avatar's own updates */
};

/* The message that carried an update. */
struct stamp {
    uint32_t sequence;
    time_us time;
};

void crowd_init(struct crowd *crowd, unsigned size);
void crowd_free(struct crowd *crowd);

/* Returns whether the controls changed. */
bool crowd_steer(struct crowd *crowd, unsigned viewer, time_us now);

/* A full update. Avatars that are not ours are ignored. */
void crowd_introduce(struct crowd *crowd, unsigned viewer, uint32_t id, lludp_uuid agent_id);

/* Like a viewer, ignores an unknown id, and the position from a packet that was overtaken. */
void crowd_see(struct crowd *crowd, unsigned viewer, uint32_t id, const struct pose *pose,
               struct stamp stamp);

void crowd_kill(struct crowd *crowd, unsigned viewer, uint32_t id);

/* The pairs in which a viewer lacks the avatar, has it moving, or has it more than 5 cm from where
 * its own viewer does. */
uint64_t crowd_disagreements(const struct crowd *crowd);
