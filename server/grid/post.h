/* The one way in which regions, and the people in them, are told of something that happened
 * elsewhere. A notice is sent inside a transaction, and arrives only if and when that commits.
 * Those of one commit queue arrive in order. Its body is copied as bytes, so nothing is shared.
 *
 * A notice to a region that is not running is dropped. Whatever must not be lost belongs in a
 * table, with the notice only saying that it is there. */
#pragma once

#include <lludp/llsd.h>

#include "db/db.h"

enum { NOTICE_MAX_BYTES = 64 << 10 };

/* Each has a handler in viewer/notices.c. */
enum notice_kind {
    NOTICE_ALERT,     /* {text} */
    NOTICE_MESSAGE,   /* an instant message that is not kept; see messages_pack() */
    NOTICE_MAIL,      /* {}: a kept one is waiting */
    NOTICE_CHAT_LINE, /* these three are described in chat_notices.h */
    NOTICE_CHAT_ROSTER,
    NOTICE_CHAT_ANSWER,
    NOTICE_INVENTORY,      /* {id} of an item or a folder that is new to its owner's viewer */
    NOTICE_STANDING,       /* {} */
    NOTICE_GROUP_STANDING, /* {group_id} */
    NOTICE_TRANSFER,       /* money has come or gone; see tell() in ledger.c */
    NOTICE_GROUP_NOTICE,   /* messages_pack(), and {group_id} */
    NOTICE_FRIEND,         /* these two are described in friend_news.h */
    NOTICE_PRESENCE,
    NOTICE_MAP_DOTS_WANTED, /* these four are described in viewer/map_people.c */
    NOTICE_MAP_DOTS,
    NOTICE_MAP_SOUGHT,
    NOTICE_MAP_FOUND,
    NOTICE_DIRECTORY, /* {}: a neighbour has changed; region/notices.c handles it */
    NOTICE_KIND_COUNT,
};

struct notice {
    enum notice_kind kind;
    lludp_uuid recipient_id; /* null if it is for the region itself */
    const lludp_llsd *body;  /* borrowed */
};

bool post_to_region(struct db *db, lludp_uuid region_id, const struct notice *notice,
                    struct error *error);

/* To wherever the recipient is. `*is_sent`, which may be NULL, is false if they are not online. */
bool post_to_recipient(struct db *db, const struct notice *notice, bool *is_sent,
                       struct error *error);

/* Shows the text to that person, if they are online. */
bool post_alert(struct db *db, lludp_uuid recipient_id, const char *text, struct error *error);

/* The receiving side. */

struct post;

struct post_box {
    lludp_uuid region_id;
    /* On the thread that committed; it must not block. `body` is binary LLSD. False if full. */
    bool (*take)(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes body, void *context);
    void *context;
    struct post_box *next;
};

/* NULL without memory. */
struct post *post_create(void);
/* Takes NULL. */
void post_destroy(struct post *post);

/* Notices that are sent over this connection go to `post`. */
void post_serve(struct post *post, struct db *db);

/* Thread-safe. The box stays the caller's, and takes nothing once it has been removed. */
void post_add_box(struct post *post, struct post_box *box);
void post_remove_box(struct post *post, const struct post_box *box);
