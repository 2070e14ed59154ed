/* Estates: who has authority over a set of regions, and who may enter them. A fresh world has one.
 *
 * The tables are the truth. A region holds a copy, and every change raises `version`, so that any
 * region on any server can tell that its copy is old. */
#pragma once

#include "base/actor.h"
#include "db/db.h"

enum {
    /* Viewers take estates 1 to 5 for Linden Lab's own, and treat them specially. */
    ESTATE_FIRST_ID = 100,
    ESTATE_NAME_SIZE = 64,
    /* The limits that viewers show. */
    ESTATE_MAX_LISTED = 500,
    ESTATE_MAX_GROUPS = 63,
    ESTATE_MAX_MANAGERS = 20,
};

#define ESTATE_NOT_A_MANAGER "only the estate's owner and managers may"

/* The protocol's region flags that are an estate's to set. */
enum {
    ESTATE_ALLOW_LANDMARKS = 1 << 1,
    ESTATE_ALLOW_SET_HOME = 1 << 2,
    ESTATE_ALLOW_PARCEL_ACCESS = 1 << 5, /* parcels may be more restrictive than the estate */
    ESTATE_ALLOW_PARCEL_ENVIRONMENT = 1 << 9,
    ESTATE_PUBLIC = 1 << 15,
    ESTATE_ALLOW_DIRECT_TELEPORT = 1 << 20,
    ESTATE_ALL_FLAGS = ESTATE_ALLOW_LANDMARKS | ESTATE_ALLOW_SET_HOME | ESTATE_ALLOW_PARCEL_ACCESS |
                       ESTATE_ALLOW_PARCEL_ENVIRONMENT | ESTATE_PUBLIC |
                       ESTATE_ALLOW_DIRECT_TELEPORT,
};

/* These numbers are stored. */
enum estate_list_kind {
    ESTATE_ALLOWED = 0,
    ESTATE_GROUPS = 1,
    ESTATE_BANNED = 2,
    ESTATE_MANAGERS = 3,
    ESTATE_LIST_COUNT,
};

struct estate_list {
    size_t count;
    lludp_uuid ids[ESTATE_MAX_LISTED];
};

struct estate {
    uint32_t id;
    int64_t version;
    char name[ESTATE_NAME_SIZE];
    lludp_uuid owner_id;     /* null until the first admin exists */
    uint32_t flags;          /* ESTATE_... */
    lludp_uuid covenant_id;  /* a notecard's asset, or null */
    int64_t covenant_unix_s; /* when it was last changed */
    struct estate_list lists[ESTATE_LIST_COUNT];
};

bool estate_load(struct db *db, uint32_t id, struct estate *estate, struct error *error);
bool estate_load_version(struct db *db, uint32_t id, int64_t *version, struct error *error);

/* Creates the first estate, with no owner. */
bool estate_create_first(struct db *db, struct error *error);

/* Gives every estate that has no owner to this account. */
bool estate_claim_unowned(struct db *db, lludp_uuid account_id, struct error *error);

/* Gives the flags of `mask` the values that they have in `flags`. It checks nobody's rights. */
bool estate_set_flags(struct db *db, uint32_t id, uint32_t mask, uint32_t flags,
                      struct error *error);

/* Gives it this covenant, unless it has one. It checks nobody's rights. */
bool estate_adopt_covenant(struct db *db, uint32_t id, lludp_uuid covenant_id,
                           int64_t changed_unix_s, struct error *error);

bool estate_lists(const struct estate *estate, enum estate_list_kind list, lludp_uuid id);

static inline bool estate_is_owned_by(const struct estate *estate, lludp_uuid account_id)
{
    return !lludp_uuid_is_null(account_id) && lludp_uuid_equal(estate->owner_id, account_id);
}

/* Whether the account may use the estate's tools: what RegionHandshake calls IsEstateManager. */
static inline bool estate_is_managed_by(const struct estate *estate, lludp_uuid account_id)
{
    return estate_is_owned_by(estate, account_id) ||
           estate_lists(estate, ESTATE_MANAGERS, account_id);
}

/* Why the estate's lists keep this person out, as a sentence for them; NULL if they do not. */
const char *estate_reason_to_exclude(const struct estate *estate, const struct actor *actor);
