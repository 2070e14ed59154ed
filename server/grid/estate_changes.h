/* Changing an estate on someone's authority, which is judged against the tables and not against a
 * region's copy. */
#pragma once

#include "grid/audit.h"
#include "grid/estate.h"

#define ESTATE_LIST_BIT(kind) (1U << (kind))

/* Any of its three parts may be left as zeros. */
struct estate_change {
    uint32_t flag_mask, flags; /* as for estate_set_flags() */

    bool sets_covenant;
    lludp_uuid covenant_id; /* the asset of a notecard that the actor may read; null for none */

    /* Sets of ESTATE_LIST_BIT(). Joining a list can end membership of another: nobody is both
     * banned and allowed. */
    unsigned lists_to_leave, lists_to_join;
    lludp_uuid member_id;
};

/* Within a transaction. `estate->id` names the estate, and the rest is loaded as it is afterwards.
 * What really changes is entered in the audit log, as `signature` with its text filled in, and
 * regions are told. Of the actor only the id and the god level count. */
bool estate_changes_apply(struct db *db, const struct estate_change *change,
                          const struct actor *actor, struct audit_entry signature,
                          struct estate *estate, struct error *error);

struct estate_listing {
    enum estate_list_kind list;
    lludp_uuid member_id, added_by;
    int64_t added_unix_s;
};

/* Every entry of every list, the oldest first. */
bool estate_changes_list(struct db *db, uint32_t estate_id,
                         void (*visit)(const struct estate_listing *listing, void *context),
                         void *context, struct error *error);
