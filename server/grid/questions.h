/* The questions that this process has asked through the post, until each is answered or its time
 * runs out. Thread-safe. */
#pragma once

#include "grid/post.h"

enum { QUESTIONS_MAX = 16384 };

struct questions;

/* NULL without memory. */
struct questions *questions_create(void);
/* Ends those that are left as POST_UNANSWERED. */
void questions_destroy(struct questions *questions);

/* If true, `answered` is called exactly once. */
bool questions_open(struct questions *questions, lludp_uuid id, uint32_t timeout_ms,
                    const void *asker, post_answered *answered, void *context);
/* Takes `answer`. Does nothing else if the question has already ended. */
void questions_close(struct questions *questions, lludp_uuid id, enum post_outcome outcome,
                     lludp_llsd *answer);
void questions_give_up(struct questions *questions, const void *asker);
