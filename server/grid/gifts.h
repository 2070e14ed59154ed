/* Putting things into someone else's inventory. Everything here runs inside the caller's
 * transaction. */
#pragma once

#include "grid/inventory.h"
#include "grid/messages.h"

/* Stores a new item for the recipient that is `item` as its next owner gets it. Whether it may be
 * given, and taking it from its owner, are the caller's business. An unknown or null folder means
 * the usual one. A refusal has written nothing. */
bool gifts_store_item(struct db *db, const struct inventory_item *item, lludp_uuid recipient_id,
                      lludp_uuid folder_id, struct kept_item *given, struct error *error);

/* Shows the owner's viewer, wherever it is, a new item, or a new folder with all that is in it. */
bool gifts_announce(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error);

/* From one person to another. */

enum {
    GIFT_MAX_ENTRIES = 250,      /* the items and folders inside a folder */
    GIFTS_MAX_UNANSWERED = 1000, /* for each recipient; older ones count as accepted */
    GIFT_ENTRY_BYTES = 17,       /* in a message's bucket: an asset type and an id */
};

struct gift {
    lludp_uuid giver_id, recipient_id;
    const char *giver_name;
    /* The item or folder. If more follow, nothing else in that folder is given. */
    const lludp_uuid *ids;
    size_t id_count;
    const lludp_uuid *busy_ids; /* of items that are worn or being saved, and so cannot leave */
    size_t busy_count;
    bool may_wear_any; /* the giver's avatar is elsewhere, so no object can leave */
};

struct gift_receipt {
    enum message_fate fate; /* if it is MESSAGE_MUTED, nothing has changed */
    lludp_uuid taken_ids[GIFT_MAX_ENTRIES];
    size_t taken_count; /* what the giver could not copy, and no longer has */
};

/* Puts the gift into the recipient's inventory at once, as viewers expect, and sends the offer.
 * After a failure the transaction must not be committed. */
bool gifts_give(struct db *db, const struct gift *gift, struct gift_receipt *receipt,
                struct error *error);

/* The refusal of more than GIFT_MAX_ENTRIES. */
bool gifts_refuse_size(struct error *error);

/* Takes a DIALOG_GIFT_ACCEPTED or DIALOG_GIFT_DECLINED and passes it on to the giver. What is
 * declined goes to the trash. ERROR_NOT_FOUND unless it answers an open offer. */
bool gifts_answer(struct db *db, const struct message *answer, struct error *error);
