/* A god deletes someone's pick or classified. The caller has checked the god's powers. */
#pragma once

#include "grid/regions.h"

enum posting_kind { POSTING_PICK, POSTING_CLASSIFIED };

struct takedown {
    enum posting_kind kind;
    lludp_uuid id, god_id;
    lludp_uuid region_id; /* where the god is */
    char region_name[REGIONS_NAME_SIZE];
};

/* Inside the caller's transaction, which also gets the entry in the audit log. */
bool takedowns_carry_out(struct db *db, const struct takedown *takedown, struct error *error);
