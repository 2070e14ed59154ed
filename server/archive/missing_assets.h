/* Assets that objects show, play or hold, and that are not stored. */
#pragma once

#include "archive/id_set.h"
#include "db/db.h"
#include "world/prim.h"

struct missing_search {
    struct db *db;
    struct id_set *settled; /* ids that are passed over; it gains each that is looked up */
    void (*note_missing)(lludp_uuid id, const struct prim *user, void *context);
    void *context;
};

bool missing_assets_find(const struct missing_search *search, const struct object *object,
                         struct error *error);
