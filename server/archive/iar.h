/* Inventory archives (IAR). Errors speak of the file as "it". */
#pragma once

#include "archive/import_report.h"
#include "grid/inventory.h"

struct iar_counts {
    size_t folders, items, assets;
    size_t missing_assets; /* items whose asset is neither in the archive nor stored */
};

/* Adds the archive's folders and items, under new ids, to the account's root. A top folder named
 * like a system folder is merged into that.
 *
 * The whole file is checked first. Its assets are then stored, and last its folders and items in
 * one transaction, so after a failure the inventory is as it was. `report` starts as zeros, gets
 * what was skipped or changed, and is the caller's to free whatever the result. */
bool iar_import(struct db *db, lludp_uuid owner_id, const char *path, struct iar_counts *counts,
                struct import_report *report, struct error *error);

/* Saves a folder, or all that the root holds, with every asset that its items need. */
bool iar_export(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id, const char *path,
                struct iar_counts *counts, struct error *error);
