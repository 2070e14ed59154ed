/* ImprovedInstantMessage, whose meaning depends on its dialog. The table in instant_messages.c has
 * a row for each dialog that a viewer may send. */
#pragma once

#include "grid/messages.h"
#include "viewer/subjects.h"

/* The sender's id and name are the server's, and the rate limit has been applied. The rest is as
 * the viewer sent it, and is valid during the call. */
typedef void dialog_handler(struct frontend *frontend, lludp_client *client,
                            const struct message *message);

/* For a handler whose work is one function of grid/: runs it in a transaction, with a copy of the
 * message. If that fails the user is shown "Cannot ACTION: cause." */
typedef bool message_work(struct db *db, const struct message *message, struct error *error);
void instant_messages_commit(const struct frontend *frontend, lludp_client *client,
                             const struct message *message, message_work *work, const char *action);

/* Counts other requests that reach people against the same limit. If false, the user is told. */
bool instant_messages_allow(lludp_client *client);

/* Straight to a viewer of this region: nothing is kept, and no mute list is read. */
void instant_messages_show(lludp_client *client, const struct message *message);
/* The same, marked as having waited since then. */
void instant_messages_show_old(lludp_client *client, const struct message *message,
                               int64_t sent_unix_s);

/* The handlers of other files. */
dialog_handler chat_sessions_on_request, chat_sessions_on_line;
dialog_handler teleport_offers_on_decline;
dialog_handler friends_on_offer;
dialog_handler gifts_on_offer, gifts_on_answer;
dialog_handler group_changes_on_answer, group_notices_on_send, group_notices_on_answer;
