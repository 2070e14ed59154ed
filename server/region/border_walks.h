/* Walking and flying across a border. For the region's thread.
 *
 * A body never leaves its region. One that presses against an edge is handed over to the neighbour
 * beyond it, while viewers go on extrapolating. Where none runs, or it refuses, the edge is a wall.
 */
#pragma once

#include <lludp/types.h>

struct agent;
struct region;

/* One who goes on pressing is put forward again after a pause that doubles between these. */
enum { BORDER_FIRST_PAUSE_MS = 1000, BORDER_LONGEST_PAUSE_MS = 16 * 1000 };

struct border_refusal {
    lludp_uuid region_id;
    lludp_time_ms time_ms;
    uint32_t pause_ms;
};

/* For an agent whose body presses against an edge. */
void border_walks_press(struct region *region, struct agent *agent);

/* Notes that a crossing has failed. False if its user has just been told of that border. */
bool border_walks_note_refusal(struct agent *agent, lludp_uuid region_id);
