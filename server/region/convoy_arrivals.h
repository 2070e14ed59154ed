/* Objects crossing from a neighbour: the side that they enter. For the region's thread.
 *
 * NOTICE_CONVOY is a question: {convoy_id, sender_id, god_level, is_mover}. The region reads the
 * offers, adds those objects that its rules let in, as objects.h says, and answers {refusal}: the
 * first, if any. NOTICE_CONVOY_OVER, {convoy_id}, says that the source shows them no more and has
 * handed over their riders. An object with riders is reserved until then. */
#pragma once

#include "grid/post.h"
#include "region/agenda.h"

enum {
    CONVOY_ARRIVALS_MAX = 512, /* convoys that are not over */
    /* How long the edge is a wall to a physical object that has just come over it. */
    CONVOY_RETURN_BAR_MS = 1000,
};

struct agent;
struct region;

struct convoy_arrivals {
    TAILQ_HEAD(, convoy_arrival) open;
    uint32_t count;
    struct agenda agenda;
};

void convoy_arrivals_init(struct convoy_arrivals *arrivals, uv_loop_t *loop);
/* Once the thread has stopped and no job remains. */
void convoy_arrivals_close(struct region *region);

void convoy_arrivals_take_question(struct region *region, struct agent *recipient,
                                   const struct notice *question);
void convoy_arrivals_take_end(struct region *region, struct agent *recipient,
                              const struct notice *notice);
