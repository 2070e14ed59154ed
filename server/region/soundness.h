/* Checks everything in the database against itself. It blocks, writes nothing and sees one moment,
 * so a server may be running. */
#pragma once

#include "db/db.h"

enum finding {
    FINDING_DAMAGE,
    /* Something names an asset that is not stored. Archives often come that way. */
    FINDING_MISSING_ASSET,
    FINDING_KIND_COUNT,
};

/* It starts as zeros but for `report`. */
struct soundness {
    void (*report)(const struct soundness *soundness, enum finding kind, const char *text);

    size_t finding_counts[FINDING_KIND_COUNT]; /* with the one that is being reported */
    size_t region_count, object_count, prim_count, item_count, asset_count;
};

/* False only if the check could not be completed. */
bool soundness_check(struct db *db, struct soundness *soundness, struct error *error);
