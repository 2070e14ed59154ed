/* How busy the grid's threads and its database are. Totals count from its opening. */
#pragma once

#include "db/totals.h"
#include "grid/grid.h"

struct queue_figures {
    uint32_t threads, running, waiting;
    uint64_t finished, refused;
    uint64_t waited_ns, worked_ns;
};

struct grid_figures {
    struct queue_figures queues[GRID_QUEUE_COUNT];
    struct db_totals db; /* of finished jobs */
};

/* From any thread. */
struct grid_figures grid_figures(struct grid *grid);
