/* Money, by double entry. Each person and each group has a purse, and so has the system, whose id
 * is null. A transfer is two entries that add up to nothing. All money comes from the system's
 * purse, the only one that may be negative, so all purses together always hold nothing.
 *
 * Everything here runs inside the caller's transaction, which must not be committed after a
 * failure. A refusal is in words for the payer. After the commit, each person whose balance has
 * changed is told, wherever they are. */
#pragma once

#include "grid/economy.h"

enum {
    LEDGER_MAX_BALANCE = INT32_MAX, /* all that a viewer can show */
    LEDGER_DESCRIPTION_SIZE = 128,  /* more is cut */
    LEDGER_MAX_PAID_AT_ONCE = 100,  /* members, for one receipt of their group */
};

/* The protocol's numbers, by which viewers word their notices. */
enum transfer_kind {
    TRANSFER_GROUP_FEE = 1002,
    TRANSFER_ENROLMENT_FEE = 1004,
    TRANSFER_UPLOAD_FEE = 1101,
    TRANSFER_CLASSIFIED_FEE = 1103,
    TRANSFER_OBJECT_SALE = 5000,
    TRANSFER_GIFT = 5001,
    TRANSFER_LAND_SALE = 5002,
    TRANSFER_PASS_SALE = 5006,
    TRANSFER_OBJECT_PAYMENT = 5008,
    TRANSFER_DIVIDEND = 6004,
    TRANSFER_ADJUSTMENT = 9000,
    TRANSFER_GRANT = 9001,
    TRANSFER_STARTING_BALANCE = 10000,
};

struct transfer {
    enum transfer_kind kind;
    lludp_uuid payer_id, payee_id; /* a person or a group; null for the system */
    int64_t amount;
    const char *description; /* what was bought, or the payer's words */
};

/* An amount of 0, as for a fee that is not set, does nothing. Refuses a negative one, one that the
 * payer lacks or the payee has no room for, and an id that is nobody's.
 *
 * What a group receives is shared out at once, in equal whole parts, among its members with
 * POWER_SHARE_ACCOUNTS. The remainder waits in its purse for the next payment. If they are more
 * than LEDGER_MAX_PAID_AT_ONCE, so do their shares, until each pays or asks for their balance. */
bool ledger_transfer(struct db *db, const struct transfer *transfer, struct error *error);

/* Takes the configured fee of TRANSFER_GROUP_FEE or TRANSFER_UPLOAD_FEE. */
bool ledger_charge_fee(struct db *db, lludp_uuid payer_id, enum transfer_kind kind,
                       const char *description, struct error *error);

/* The refusal of a payer who has too little. */
bool ledger_refuse_lack(int64_t amount, int64_t balance, struct error *error);

/* Tries again to share what waits in a group's purse, as when a member has left. */
bool ledger_share_out(struct db *db, lludp_uuid group_id, struct error *error);

/* Before a group's row is deleted: gives what is left in its purse to its last member, and what
 * they have no room for to the system. */
bool ledger_wind_up_group(struct db *db, lludp_uuid group_id, lludp_uuid heir_id,
                          struct error *error);

/* It may write: a person's purse is made, and given the starting balance, when it is first needed.
 */
bool ledger_balance(struct db *db, lludp_uuid holder_id, int64_t *balance, struct error *error);
