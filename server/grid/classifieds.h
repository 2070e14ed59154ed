/* Classified advertisements. One is shown, in search and to others, while its expires_at lies
 * ahead. Its rating, an enum rating_choice, is the higher of its own and its region's. Its owner
 * chooses its price, which buys a week and goes to the system. Changes run inside the caller's
 * transaction. */
#pragma once

#include "grid/postings.h"

enum {
    CLASSIFIED_TERM_S = 7 * 24 * 60 * 60,
    CLASSIFIED_CATEGORY_COUNT = 9, /* numbered from 1 */
    CLASSIFIED_RENEWALS_AT_ONCE = 32,
};

/* The protocol's bits, which are stored. */
enum {
    CLASSIFIED_GENERAL = 0x04,
    CLASSIFIED_MODERATE = 0x02 | 0x08, /* older and newer viewers each set one */
    CLASSIFIED_RENEWS = 0x20,
    CLASSIFIED_ADULT = 0x40,
};

struct classified {
    struct posting posting;
    uint32_t category;
    uint8_t flags;
    int32_t price;
    int64_t created_unix_s, expires_unix_s; /* ignored when saving */
};

const char *classifieds_category_name(uint32_t category);

/* The owner also sees those that have expired. Oldest first. */
bool classifieds_list(struct db *db, lludp_uuid reader_id, lludp_uuid owner_id,
                      struct posting_list *list, struct error *error);
bool classifieds_find(struct db *db, lludp_uuid reader_id, lludp_uuid id,
                      struct classified *classified, struct error *error);

/* A new or expired one costs its price, and starts a week. One that is running costs the rise in
 * its price, which cannot fall. After a failure the transaction must not be committed. */
bool classifieds_save(struct db *db, const struct classified *classified,
                      enum rating_choice region_rating, struct error *error);

/* Nothing is refunded. ERROR_NOT_FOUND unless it is that owner's. */
bool classifieds_delete(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error);

/* Starts another week for those that have expired and are set to renew. One whose owner cannot pay
 * loses that setting, and its owner is sent a message. */
bool classifieds_renew(struct db *db, struct error *error);
