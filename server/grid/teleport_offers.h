/* Invitations to come to where someone stands. An offer is a row with a random id, so that only one
 * that was made can be accepted, by its recipient, once. Everything here runs inside the caller's
 * transaction. */
#pragma once

#include "grid/accounts.h"
#include "grid/messages.h"

enum { TELEPORT_OFFER_LIFETIME_S = 3600, TELEPORT_OFFERS_MAX_FROM_ONE = 10 };

/* Sends the message, whose dialog and id are chosen here, and whose region and position are the
 * destination. It is a summons, which viewers obey unasked, if `god_level` is above that of the
 * recipient's account. */
bool teleport_offers_make(struct db *db, const struct message *offer, uint8_t god_level,
                          enum message_fate *fate, struct error *error);

/* `answer` is from the offer's recipient, has its id, and is a DIALOG_TELEPORT_ACCEPTED or
 * DIALOG_TELEPORT_DECLINED. It ends the offer and is passed on to whoever made that.
 * ERROR_NOT_FOUND unless the offer is open. */
bool teleport_offers_answer(struct db *db, const struct message *answer,
                            struct account_place *destination, struct error *error);
