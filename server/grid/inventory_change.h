/* What the files that change inventory share. */
#pragma once

#include "grid/inventory.h"

/* A transaction whose ERROR_REFUSED or ERROR_NOT_FOUND does not spoil an enclosing one. So `work`
 * must make all such checks before its first write. */
bool inventory_change(struct db *db, db_work *work, void *context, struct error *error);

/* `what` names the text in the refusal. */
bool inventory_check_text(const char *what, const char *text, struct error *error);

/* Viewers keep folders and items in one name space. */
bool inventory_check_id_is_free(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                                struct error *error);

/* Raises both by one, or one folder once if they are the same. */
bool inventory_raise_versions(struct db *db, lludp_uuid owner_id, lludp_uuid old_folder_id,
                              lludp_uuid new_folder_id, struct error *error);

bool inventory_add_to_item_count(struct db *db, lludp_uuid owner_id, int64_t change,
                                 struct error *error);
