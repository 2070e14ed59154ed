/* How what happens in a chat session reaches people: in one notice for each region, which names
 * those there whom it is for. */
#pragma once

#include "grid/messages.h"

/* In the table chat_participants. In a group's session, no row means invited. */
#define CHAT_INVITED "0"
#define CHAT_JOINED "1"
#define CHAT_LEFT "2"

struct chat_session {
    lludp_uuid id;
    bool is_group;
};

/* NOTICE_CHAT_LINE is a packed message, with the session's name in its bucket. NOTICE_CHAT_ROSTER
 * is {session_id, people}, the latter an array of these. Both have `to`, another such array in the
 * order of its ids, unless they have a recipient. */
struct chat_entry {
    lludp_uuid id;
    uint8_t flags;
};

enum { CHAT_HAS_JOINED = 1, CHAT_IS_MODERATOR = 2, CHAT_IS_GAGGED = 4 };

/* NULL unless that person is in the notice's `to`. */
const struct chat_entry *chat_notices_find_listener(const lludp_llsd *body, lludp_uuid id);

/* NOTICE_CHAT_ANSWER is {outcome, session_id, asked_id}. */
enum chat_outcome { CHAT_OPENED, CHAT_CLOSED };

/* To all who have joined or are invited, but those who have muted the speaker. */
bool chat_notices_send_line(struct db *db, struct chat_session session, const struct message *line,
                            struct error *error);

/* Tells all who have joined how one person now stands. */
bool chat_notices_send_change(struct db *db, struct chat_session session, lludp_uuid account_id,
                              struct error *error);

/* Tells one person who has joined, up to `limit` of them. */
bool chat_notices_send_roster(struct db *db, struct chat_session session, lludp_uuid recipient_id,
                              int limit, struct error *error);

bool chat_notices_send_answer(struct db *db, lludp_uuid recipient_id, enum chat_outcome outcome,
                              lludp_uuid session_id, lludp_uuid asked_id, struct error *error);
