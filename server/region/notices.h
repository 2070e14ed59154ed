/* A region's part in the grid's post: it takes notices, and asks and answers questions. */
#pragma once

#include "region/state.h"

/* While the region's thread runs. For the thread that starts and stops it. */
bool notices_open(struct region *region, struct error *error);
void notices_close(struct region *region);

/* `answer` is borrowed, and NULL unless the outcome is POST_ANSWERED. */
typedef void notices_answered(struct region *region, enum post_outcome outcome,
                              const lludp_llsd *answer, void *context);

/* On the region's thread: asks another region. If true, `answered` is called exactly once, later,
 * on this thread; when the region stops, as POST_UNANSWERED. False without memory. Either way the
 * question's body is freed. */
bool notices_ask(struct region *region, lludp_uuid region_id, const struct post_question *question,
                 notices_answered *answered, void *context);

/* Posts what only this region knows to whoever asked. It takes `body`. A server that is too busy
 * drops it, so it is for questions that are asked again. */
void notices_answer(const struct region *region, enum notice_kind kind, lludp_uuid recipient_id,
                    lludp_llsd *body);

/* These two reach a person here at once, and elsewhere through notices_answer(). */
void notices_tell(const struct region *region, lludp_uuid person_id, const char *format, ...)
    PRINTF_LIKE(3);
/* It has been committed to its owner's inventory. */
void notices_tell_of_item(const struct region *region, const struct inventory_item *item);
