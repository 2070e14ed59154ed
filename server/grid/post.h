/* The one way in which regions, and the people in them, are told of something that happened
 * elsewhere, in this process or on another server. A body is copied as bytes, so nothing is shared.
 *
 * A notice that is sent inside a transaction arrives only if and when that commits. Those of one
 * commit queue arrive in order, and so do those that one thread sends with no transaction. There
 * is no order between the two ways.
 *
 * A notice to a region that is not running is dropped. Whatever must not be lost belongs in a
 * table, with the notice only saying that it is there. */
#pragma once

#include <lludp/llsd.h>

#include "db/db.h"

enum { NOTICE_MAX_BYTES = 64 << 10 };

/* Each has a handler in region/notices.c or else in viewer/notices.c. Servers exchange these
 * numbers, so new kinds go at the end. */
enum notice_kind {
    NOTICE_ALERT,        /* {text} */
    NOTICE_ANNOUNCEMENT, /* {speaker_id, speaker_name, text}: for everyone in the region */
    NOTICE_MESSAGE,      /* an instant message that is not kept; see messages_pack() */
    NOTICE_MAIL,         /* {}: a kept one is waiting */
    NOTICE_CHAT_LINE,    /* these three are described in chat_notices.h */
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
    NOTICE_DIRECTORY,     /* {}: a neighbour has changed */
    NOTICE_ADMISSION,     /* a question; see region/admission.h */
    NOTICE_SESSION_ENDED, /* {session_id, reason} */
    NOTICE_SUCCESSION,    /* a question; see region/succession.h */
    NOTICE_BORDER_NEWS,   /* see region/border_news.h */
    NOTICE_BORDER_CHAT,   /* see region/hearing.c */
    NOTICE_OUTLOOK,       /* see region/outlooks.c */
    NOTICE_ANSWER,        /* these two are the post's own; the recipient is the question */
    NOTICE_RETURNED,
    NOTICE_HANDOVER, /* see region/journeys.h */
    NOTICE_CONVOY,   /* these two are described in region/convoy_arrivals.h */
    NOTICE_CONVOY_OVER,
    NOTICE_ESTATE,      /* {estate_id, version} */
    NOTICE_DECREE,      /* see region/decrees.c */
    NOTICE_PREFERENCES, /* {rating, hover_height_m} */
    NOTICE_KIND_COUNT,
};

struct notice {
    enum notice_kind kind;
    lludp_uuid recipient_id; /* null if it is for the region itself */
    const lludp_llsd *body;  /* borrowed */
};

bool post_to_region(struct db *db, lludp_uuid region_id, const struct notice *notice,
                    struct error *error);

/* To every running region of every server. */
bool post_to_all_regions(struct db *db, const struct notice *notice, struct error *error);

/* To wherever the recipient is. `*is_sent`, which may be NULL, is false if they are not online. */
bool post_to_recipient(struct db *db, const struct notice *notice, bool *is_sent,
                       struct error *error);

/* Shows the text to that person, if they are online. */
bool post_alert(struct db *db, lludp_uuid recipient_id, const char *text, struct error *error);

/* With no transaction: from any thread, without blocking. Within a process no database is used. */

struct post;

/* False if it is known at once that the notice will not arrive. */
bool post_send(struct post *post, lludp_uuid region_id, const struct notice *notice);

enum post_outcome {
    POST_ANSWERED,
    POST_UNDELIVERED, /* the region is not running or is too busy, and never saw the question */
    POST_UNANSWERED,  /* the time ran out; the region may have acted on it, or may do so yet */
};

/* `answer` is the callee's to free, and NULL unless the outcome is POST_ANSWERED. It is called on
 * any thread, perhaps before post_ask() returns, and must neither block nor use the post. */
typedef void post_answered(enum post_outcome outcome, lludp_llsd *answer, void *context);

struct post_question {
    enum notice_kind kind;
    lludp_uuid recipient_id; /* null if it is for the region itself */
    lludp_llsd *body;        /* a map, which asking frees */
    uint32_t timeout_ms;
};

/* Calls `answered` exactly once. A region asks through notices_ask() instead. `asker` is for
 * post_give_up(). */
void post_ask(struct post *post, lludp_uuid region_id, const struct post_question *question,
              const void *asker, post_answered *answered, void *context);

/* Ends that asker's open questions as POST_UNANSWERED. No call is under way once it returns. */
void post_give_up(struct post *post, const void *asker);

/* Where a question's answer goes. It may be kept, and answered later. */
struct post_return {
    lludp_uuid server_id;
    lludp_uuid question_id;
};

struct post_return post_return_of(const struct notice *question);

/* Frees `answer`. One that comes late, or second, is dropped. */
void post_answer(struct post *post, const struct post_return *to, lludp_llsd *answer);

/* The receiving side. */

struct post_box {
    lludp_uuid region_id;
    /* On any thread; it must not block. `body` is binary LLSD. False if full. */
    bool (*take)(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes body, void *context);
    void *context;
    struct post_box *next;
};

/* NULL without memory. */
struct post *post_create(void);
/* Takes NULL. */
void post_destroy(struct post *post);

/* This process's id. It receives from other processes if the table `servers` has a row with it. */
lludp_uuid post_server_id(const struct post *post);

/* Starts to exchange notices with other processes, over a connection that it takes even if it
 * fails. `has_peers` is false if they can only be commands. Servers call grid_open_post(). */
bool post_open(struct post *post, struct db *db, bool has_peers, struct error *error);

/* Within the transaction that removes servers: deletes what was still on its way to them. */
bool post_forget_absent_servers(struct db *db, struct error *error);

/* Notices that are sent over this connection go to `post`. */
void post_serve(struct post *post, struct db *db);

/* Thread-safe. The box stays the caller's, and takes nothing once it has been removed. */
void post_add_box(struct post *post, struct post_box *box);
void post_remove_box(struct post *post, const struct post_box *box);
