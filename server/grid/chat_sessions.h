/* Chat among many: a group's, which has the group's id, and conferences.
 *
 * Every member of a group who is online and may chat is invited to its session, until they leave
 * it; a conference has those whom its participants named. Someone who is invited gets each line as
 * an invitation, and their viewer then joins. All of it ends with the visit, and no line is kept.
 *
 * Everything here runs inside the caller's transaction. A refusal has written nothing. */
#pragma once

#include "grid/messages.h"

enum {
    CONFERENCE_MAX_PEOPLE = 100,
    CHAT_MAX_JOINED = 100, /* sessions that one person is in */
    /* Telling everyone of everyone else grows with the square. In a larger session viewers learn of
     * people as they speak. */
    CHAT_MAX_LISTED = 200,
};

/* These two also answer the viewer, if they succeed. */
bool chat_sessions_open_group(struct db *db, lludp_uuid account_id, lludp_uuid group_id,
                              struct error *error);
/* `asked_id` is the viewer's name for it until it is answered. */
bool chat_sessions_open_conference(struct db *db, lludp_uuid starter_id, lludp_uuid asked_id,
                                   const lludp_uuid *guest_ids, size_t count, struct error *error);

/* Those who are away, or have muted the host, are passed over. */
bool chat_sessions_invite(struct db *db, lludp_uuid host_id, lludp_uuid session_id,
                          const lludp_uuid *guest_ids, size_t count, struct error *error);

/* ERROR_NOT_FOUND for someone who has no place in that session. */
bool chat_sessions_join(struct db *db, lludp_uuid session_id, lludp_uuid account_id,
                        struct error *error);

/* Viewers also leave conversations between two, for which this does nothing. */
bool chat_sessions_leave(struct db *db, lludp_uuid session_id, lludp_uuid account_id,
                         struct error *error);

/* For someone who is no longer in the group. If they had joined, their viewer closes the session.
 */
bool chat_sessions_expel(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         struct error *error);

/* Takes a DIALOG_SESSION_LINE, whose id is the session's. The speaker gets it too, or if they
 * have no place there, their viewer is told to close the session. */
bool chat_sessions_say(struct db *db, const struct message *line, struct error *error);

/* A moderator takes away a member's voice in the group's chat, or gives it back. */
bool chat_sessions_gag(struct db *db, lludp_uuid group_id, lludp_uuid moderator_id,
                       lludp_uuid member_id, bool is_gagged, struct error *error);

/* Takes someone out of every session, unless they are still online. */
bool chat_sessions_end_visit(struct db *db, lludp_uuid account_id, struct error *error);
/* The same for all whom a crash has left behind. */
bool chat_sessions_end_all_visits(struct db *db, struct error *error);
