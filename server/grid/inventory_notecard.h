/* Items that are embedded in notecards. */
#pragma once

#include "grid/inventory.h"

enum { NOTECARD_MAX_ITEMS = 2048 }; /* more than viewers fit into the largest notecard */

/* ERROR_REFUSED unless each embedded item is true to one of the author's, of the library or of the
 * notecard asset `replaced_id`, which may be null. */
bool notecard_check_items(struct db *db, lludp_uuid author_id, lludp_bytes text,
                          lludp_uuid replaced_id, struct error *error);

/* The item `wanted->id` of the notecard as `wanted->owner_id` would get it, if that may have a
 * copy. Nothing is stored. */
bool notecard_copy_item(struct db *db, const struct inventory_item *notecard,
                        const struct inventory_item *wanted, struct kept_item *copy,
                        struct error *error);

/* Copies the item `wanted->id` out of a notecard of `wanted->owner_id` or of the library, into the
 * folder of `wanted` or else the usual one. Call it inside a transaction. */
bool inventory_copy_from_notecard(struct db *db, lludp_uuid notecard_id,
                                  const struct inventory_item *wanted, struct kept_item *copy,
                                  struct error *error);

/* The asset of an embedded item that lacks some right is disguised, as its "shadow_id". */
lludp_uuid notecard_unshadow(lludp_uuid shadow_id);
