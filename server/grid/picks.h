/* The favourite places in a profile. Changes run inside the caller's transaction. */
#pragma once

#include "grid/postings.h"

/* Oldest first. */
bool picks_list(struct db *db, lludp_uuid owner_id, struct posting_list *list, struct error *error);

/* These three give ERROR_NOT_FOUND for a pick that is missing, or not that owner's to change. */
bool picks_find(struct db *db, lludp_uuid id, struct posting *pick, struct error *error);
bool picks_save(struct db *db, const struct posting *pick, struct error *error);
bool picks_delete(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error);
