/* What regions tell each other about agents who look across borders. News is gathered for each
 * region, so a crowd costs one notice for each neighbour. Any of it may be lost: what matters is
 * repeated, or runs out. */
#pragma once

#include <lludp/entity.h>

#include "grid/post.h"

struct region;

enum border_news_kind {
    /* From the avatar's region to a child's. */
    BORDER_VIEWING,
    BORDER_CLOSE,
    /* From a child's region to the avatar's. */
    BORDER_WISH, /* the viewer is connected, and could use `bytes_per_s` */
    BORDER_GONE,
    BORDER_NEVER_CAME,
    BORDER_NEWS_KIND_COUNT,
};

/* What a child's region needs to know of the person. */
struct border_rights {
    uint32_t standing_digest;
    uint8_t god_level; /* in use */
};

struct border_news {
    lludp_uuid session_id; /* first, so that news sorts by it */
    enum border_news_kind kind;
    bool is_claimed; /* for the reader: an agent of that session has been found */
    uint32_t bytes_per_s;
    /* The rest is BORDER_VIEWING's. */
    lludp_viewpoint viewpoint; /* in the coordinates of the child's region */
    uint32_t lasts_ms;         /* how long the child lives without further news */
    struct border_rights rights;
};

/* News on its way out, at most one piece for each session and region. It starts as zeros but for
 * the region, and border_outbox_send() empties it. */
struct border_outbox {
    const struct region *region;
    struct border_bundle *bundles;
    size_t count;
};

void border_outbox_add(struct border_outbox *outbox, lludp_uuid region_id,
                       const struct border_news *news);
void border_outbox_send(struct border_outbox *outbox);

/* One notice's news, sorted. The caller frees `news`. */
struct border_inbox {
    lludp_uuid sender_id;
    struct border_news *news;
    size_t count;
};

struct border_inbox border_inbox_read(const struct notice *notice);
/* NULL if there is none about that session. */
struct border_news *border_inbox_find(const struct border_inbox *inbox, lludp_uuid session_id);
