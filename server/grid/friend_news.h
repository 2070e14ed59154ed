/* What people are told about their friends, through the grid's post. None of it is kept for someone
 * who is away: a login and an arrival bring the whole present state. */
#pragma once

#include "grid/post.h"

enum friend_event {
    FRIEND_ENDED,
    FRIEND_GRANTED,
    FRIEND_CARD_OFFERED,
    FRIEND_CARD_ACCEPTED,
    FRIEND_CARD_DECLINED,
};

struct friend_news {
    enum friend_event event;
    lludp_uuid from_id;
    lludp_uuid grantee_id; /* these two are for FRIEND_GRANTED */
    uint32_t rights;
};

/* A NOTICE_FRIEND, and its body read back. */
bool friend_news_post(struct db *db, lludp_uuid recipient_id, const struct friend_news *news,
                      struct error *error);
struct friend_news friend_news_unpack(const lludp_llsd *body);

/* The rest send NOTICE_PRESENCE: each of the body's `watchers` is to be told that each of its
 * `subjects` `is_online`, or is not. One notice serves a whole region. */

bool friend_news_post_presence(struct db *db, lludp_uuid watcher_id, lludp_uuid subject_id,
                               bool is_online, struct error *error);

/* Tells those who may see it that this person has come online, or gone. */
bool friend_news_announce(struct db *db, lludp_uuid account_id, bool is_online,
                          struct error *error);

/* Tells this person which friends are online, among those who allow it. */
bool friend_news_list_online(struct db *db, lludp_uuid account_id, struct error *error);
