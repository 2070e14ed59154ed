/* Legacy materials as assets. These functions block. */
#pragma once

#include <lludp/llsd.h>

#include "db/db.h"

/* Its id is a hash of its content, so an equal material is stored, and counts against a quota,
 * only once. Joins the caller's transaction. */
bool legacy_materials_store(struct db *db, lludp_uuid account_id, const lludp_llsd *material,
                            lludp_uuid *id, struct error *error);

/* The caller frees it. NULL on failure; ERROR_NOT_FOUND if the id names no such material. */
lludp_llsd *legacy_materials_load(struct db *db, lludp_uuid id, struct error *error);
