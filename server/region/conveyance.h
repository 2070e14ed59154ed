/* Objects that get a new owner where they stand, in the steps of objects.h. Nobody's rights are
 * checked. */
#pragma once

#include "grid/regions.h"
#include "world/prim.h"

struct region;

/* It starts as zeros but for the first two. */
struct conveyance {
    lludp_uuid owner_id, group_id; /* the same, for a group */
    struct conveyed {
        struct object *object;
        struct object *still; /* a copy of a physical one, which may yet come to rest */
    } * objects;
    size_t count;
    uint32_t crc;
    int64_t unix_s;
};

/* Reserves the object. ERROR_BUSY if something else has. */
bool conveyance_add(struct region *region, struct conveyance *conveyance, struct object *object,
                    struct error *error);
/* Inside a transaction on the commit queue. */
bool conveyance_write(struct db *db, const struct region_hold *hold,
                      const struct conveyance *conveyance, struct error *error);
/* It must follow once, whatever has failed. */
void conveyance_finish(struct region *region, struct conveyance *conveyance, bool is_committed);
