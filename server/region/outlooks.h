/* A root agent's outlook: the regions in which it has children. For the region's thread.
 *
 * Its region opens them as they come within sight, tells them where the viewer looks from and how
 * much they may send, and closes them. When the avatar leaves for another region, that one inherits
 * the outlook, with this region added. */
#pragma once

#include "region/border_news.h"
#include "region/state.h"

enum { OUTLOOK_MAX_WINDOWS = 256 }; /* more than a neighbourhood holds */

enum window_state {
    WINDOW_SHUT,
    WINDOW_ASKED,
    WINDOW_OFFERED, /* to the viewer, which is not known to have connected */
    WINDOW_OPEN,
};

struct window {
    lludp_uuid region_id;
    int64_t epoch;
    /* When a shut one may be tried again; when another is closed, or 0 while it is in sight. */
    lludp_time_ms due_ms;
    uint32_t wish_bytes_per_s;
    uint32_t bytes_per_s; /* as its child was last told; 0 if that is owed news */
    uint8_t state;
    uint8_t failures;
};

struct outlook {
    struct window *windows;
    size_t count;
    lludp_viewpoint viewpoint; /* these two as the children were last told */
    struct border_rights rights;
    lludp_time_ms told_ms;
    bool has_connected;
};

static inline bool window_has_child(const struct window *window)
{
    return window->state >= WINDOW_OFFERED;
}

struct outlook_round {
    struct border_outbox outbox;
    lludp_time_ms now;
    unsigned questions_left; /* for the whole region */
};

/* Once a round, for an agent that has arrived. */
void outlooks_review(struct region *region, struct agent *agent, struct outlook_round *round);
void outlooks_take_news(struct agent *agent, lludp_uuid sender_id, const struct border_news *news);

/* Both free the outlook, and take an agent that has none. */
void outlooks_close(const struct region *region, struct agent *agent);
void outlooks_bequeath(const struct region *region, struct agent *agent, lludp_uuid heir_id);

void outlooks_inherit(struct region *region, struct agent *recipient, const struct notice *notice);
