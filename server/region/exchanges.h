/* Picking an object up to wear it, and dropping an attachment: exchanges between the world and an
 * inventory, in the steps of objects.h.
 *
 * `begin` and `finish` are for the region's thread, and `write` for one transaction on the commit
 * queue. Once `begin` has succeeded, `finish` must follow; its agent is NULL if that has left. */
#pragma once

#include "region/wearing.h"

struct pickup {
    const struct region_hold *hold;
    struct object *on_ground;
    struct object *attachment; /* a copy */
    bool replaces;
    struct kept_item item; /* once written */
};

bool pickup_begin(struct region *region, struct agent *agent, uint32_t local_id,
                  struct attachment_place place, struct pickup *pickup, struct error *error);
bool pickup_write(struct db *db, struct pickup *pickup, struct error *error);
/* False if it went into the inventory but could not be put on. */
bool pickup_finish(struct region *region, struct agent *agent, struct pickup *pickup,
                   bool is_committed, struct error *error);

struct drop {
    const struct region_hold *hold;
    struct object *on_ground; /* a copy */
    lludp_uuid item_id;
    bool removes_item; /* once written: it could not be copied */
};

bool drop_begin(struct region *region, struct agent *agent, uint32_t local_id, struct drop *drop,
                struct error *error);
bool drop_write(struct db *db, struct drop *drop, struct error *error);
void drop_finish(struct region *region, const struct agent *agent, const struct drop *drop,
                 bool is_committed);
