/* A session gives way to a newer one of the same account. For the region's thread. */
#pragma once

#include "grid/post.h"

struct agent;
struct region;

/* After this long a login goes ahead, whatever is still unsaved. */
enum { SUCCESSION_PATIENCE_MS = 3000 };

/* NOTICE_SESSION_ENDED sends that session away, be it an avatar or a child. */
void succession_end_session(struct region *region, struct agent *recipient,
                            const struct notice *notice);

/* For the region in which the earlier session was. It answers once that has left, and its last
 * place and attachments are saved. */
struct post_question succession_question(lludp_uuid account_id, lludp_uuid earlier_session_id);
void succession_take_question(struct region *region, struct agent *recipient,
                              const struct notice *question);

/* Answers those that are left, once the region has stopped and saved. */
void succession_close(struct region *region);
