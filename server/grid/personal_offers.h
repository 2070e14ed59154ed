/* Offers of friendship and of calling cards, inside the caller's transaction. An offer is a row
 * until it is answered or expires, so only one that was made can be accepted. Its id is its
 * sender's. An offer to someone who has muted the sender vanishes without a word. */
#pragma once

#include "grid/messages.h"

enum {
    OFFERS_MAX_OPEN = 100, /* of each kind: from one person, and to one */
    OFFER_LIFETIME_S = 30 * 24 * 60 * 60,
};

/* The numbers are stored. */
enum offer_kind { OFFER_FRIENDSHIP = 0, OFFER_CALLING_CARD = 1 };

/* Takes a DIALOG_FRIENDSHIP_OFFERED. Two people who offer it to each other are friends at once. */
bool personal_offers_offer_friendship(struct db *db, const struct message *offer,
                                      struct error *error);

/* Only to someone who is online. */
bool personal_offers_offer_card(struct db *db, lludp_uuid sender_id, lludp_uuid recipient_id,
                                struct error *error);

struct offer_answer {
    enum offer_kind kind;
    lludp_uuid sender_id, recipient_id; /* of the offer */
    bool accepts;
    lludp_uuid folder_id; /* for the calling card; an unknown one means the usual one */
};

bool personal_offers_answer(struct db *db, const struct offer_answer *answer, struct error *error);
