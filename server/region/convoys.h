/* Objects crossing into a neighbour: the side that they leave. For the region's thread.
 *
 * Those that set out together form a convoy. They are reserved, and offered as convoy_rows.h says.
 * The target is asked to take them (convoy_arrivals.h). Whatever it answers, or if it does not, the
 * offer is then withdrawn, and the database tells which of them have gone. The others are released
 * where they were, and whoever moved them is told why. */
#pragma once

#include "base/allowance.h"
#include "region/agenda.h"
#include "region/convoy_rows.h"
#include "world/arranging.h"

enum {
    CONVOY_MAX_OBJECTS = 256,
    CONVOY_MAX_PARTS = 8192,    /* prims and their items; the first object always fits */
    CONVOYS_MAX_UNDER_WAY = 64, /* from one region */
    CONVOYS_BURST_OBJECTS = 4096,
    CONVOYS_OBJECTS_PER_S = 250,
    CONVOY_RETRY_MS = 500, /* while the database fails */
    /* How long the edge is a wall to a physical object that has been refused there. */
    CONVOY_REFUSED_BAR_MS = 5000,
};

struct agent;
struct region;

/* Whom the target's rules judge. */
struct convoy_sender {
    lludp_uuid id;
    uint8_t god_level;
    bool is_mover; /* or else the owner of what moves by itself */
};

struct convoys {
    TAILQ_HEAD(, convoy) under_way;
    uint32_t count;
    struct allowance allowance;
    struct agenda agenda;
    bool is_stopped;
};

void convoys_init(struct convoys *convoys, uv_loop_t *loop);
/* Once the thread has stopped. Nothing further is begun. */
void convoys_stop(struct region *region);
/* Once no job or agent remains. */
void convoys_close(struct region *region);

/* Whether an object's root may be sent there: a running neighbour holds the place. */
bool convoys_can_reach(const struct region *region, lludp_vec3 position);

/* Reserves an object of the world, to arrive as a checked transform of its root would leave it. The
 * passage needs only its impetus and `is_new`. */
bool convoys_send(struct region *region, struct convoy_sender sender, struct object *object,
                  const struct transform *transform, struct object_passage passage,
                  struct error *error);

void convoys_tell_refusal(const struct region *region, struct agent *agent, const char *target_name,
                          const char *cause);
