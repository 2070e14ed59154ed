/* Estates: who has authority over a set of regions. A fresh world has one. */
#pragma once

#include "db/db.h"

enum {
    /* Viewers take estates 1 to 5 for Linden Lab's own, and treat them specially. */
    ESTATE_FIRST_ID = 100,
    ESTATE_NAME_SIZE = 64,
};

struct estate {
    uint32_t id;
    char name[ESTATE_NAME_SIZE];
    lludp_uuid owner_id; /* null until the first admin exists */
};

bool estate_load(struct db *db, uint32_t id, struct estate *estate, struct error *error);

/* Creates the first estate, with no owner. */
bool estate_create_first(struct db *db, struct error *error);

/* Gives every estate that has no owner to this account. */
bool estate_claim_unowned(struct db *db, lludp_uuid account_id, struct error *error);

/* Whether the account may use the estate's tools: what RegionHandshake calls IsEstateManager. */
static inline bool estate_is_managed_by(const struct estate *estate, lludp_uuid account_id)
{
    return !lludp_uuid_is_null(account_id) && lludp_uuid_equal(estate->owner_id, account_id);
}
