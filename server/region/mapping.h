/* Keeps a running region's map tiles up to date. For the region's thread. The timer runs only
 * between a change and its drawing. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <uv.h>

enum {
    MAPPING_DELAY_MS = 2000, /* from a saved change */
    MAPPING_REST_MS = 60000, /* at least, from one drawing to the next */
    MAPPING_REST_RATIO = 20, /* and at least so many times as long as the last one took */
};

struct region;

struct mapping {
    uv_timer_t timer;
    uint64_t rests_until_ms;
    bool is_drawing, is_owed, is_forced;
    atomic_bool is_stopped;
};

/* Draws at once whatever an import or the last run has left undrawn. */
void mapping_start(struct region *region);
/* Abandons a drawing that is under way. */
void mapping_stop(struct region *region);

/* After the commit of something that the map may show. */
void mapping_note_change(struct region *region);
/* Draws without resting first, whether or not anything has changed. */
void mapping_refresh(struct region *region);
