/* An archive's environments, which are checked as they are read and stored with the world. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"

enum { IMPORT_MAX_ENVIRONMENT_BYTES = 64 << 20 }; /* of their text, in all */

/* All zeros is empty. */
struct import_environments {
    struct buffer entries; /* for each, its place's id and then its text with a NUL */
};

/* `place` is as in region/environment.h. One that cannot be used is ERROR_REFUSED. */
bool import_environments_add(struct import_environments *environments, struct db *db,
                             lludp_uuid place, const char *text, struct error *error);

/* In place of those that the region had. It belongs in a transaction. */
bool import_environments_store(const struct import_environments *environments, struct db *db,
                               const struct region_hold *hold, struct error *error);

void import_environments_free(struct import_environments *environments);
