/* This server's place among the others: its row, its heartbeat, and the thread that starts and
 * stops its regions. In a data folder that thread sleeps until a command has run. */
#pragma once

#include <uv.h>

#include "host/review.h"

struct keeper {
    struct reviewer reviewer;
    struct lock folder_lock;
    bool has_joined;
    struct heartbeat *heartbeat; /* on PostgreSQL */
    int bell, folder_watch;      /* descriptors, or -1 */
    lludp_time_ms due_ms;
    uv_thread_t thread;
    bool is_running;
};

/* Refuses a data folder that has a server. Call keeper_leave() whatever the result. */
bool keeper_join(struct keeper *keeper, struct roster *roster, struct error *error);

/* Returns once the regions that are free now have started. */
bool keeper_start(struct keeper *keeper, struct error *error);

/* Stops every region and gives up the leases. False if a last save failed. */
bool keeper_leave(struct keeper *keeper, struct error *error);
