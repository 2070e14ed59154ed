/* Letters that a region writes to itself, to be delivered after a while. They share one timer,
 * which runs only while any wait. None is delivered once the region's loop has ended. */
#pragma once

#include <lludp/types.h>

#include "region/mailbox.h"

/* The first member of its owner's struct. All zeros is one that is not waiting. */
struct appointment {
    struct letter letter;
    lludp_time_ms due_ms;
    TAILQ_ENTRY(appointment) among_waiting;
};

struct agenda {
    TAILQ_HEAD(, appointment) waiting; /* the soonest first */
    uv_timer_t timer;
};

void agenda_init(struct agenda *agenda, uv_loop_t *loop);

/* One that is waiting already is moved. It must not be freed while it waits and the loop runs. */
void agenda_add(struct agenda *agenda, struct appointment *appointment,
                void (*deliver)(struct letter *letter), unsigned delay_ms);
