/* Landmark assets: three lines of text that name a place. */
#pragma once

#include "db/db.h"

struct landmark {
    lludp_uuid region_id;
    uint64_t region_handle; /* written for viewers, and not read */
    lludp_vec3 position;    /* any numbers */
};

/* ERROR_NOT_FOUND if the asset is missing, or is no landmark. */
bool landmarks_load(struct db *db, lludp_uuid asset_id, struct landmark *landmark,
                    struct error *error);
