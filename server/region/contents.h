/* The contents of prims, on the ground or worn: what an agent sees of them, and its edits. For the
 * region's thread. A `prim` may be NULL, for one that was not found. contents_moves.h moves items
 * to and from inventories. */
#pragma once

#include "region/object_save.h"

struct agent;

/* ERROR_NOT_FOUND, and NULL, if there is none. */
struct prim_item *contents_find(const struct prim *prim, lludp_uuid item_id, struct error *error);

/* Whether the agent may read the item's asset, or learn its id. */
bool contents_may_be_read(const struct agent *agent, const struct prim *prim,
                          const struct prim_item *item);

/* The item as an inventory would have it, with the prim for a folder. Its text is borrowed. */
struct inventory_item contents_describe(const struct prim *prim, const struct prim_item *item);

/* Whether the agent may put an item of its own, with these masks, into the prim now. */
bool contents_have_place_for(const struct region *region, const struct agent *agent,
                             const struct prim *prim, const struct inventory_item *item,
                             struct error *error);

/* Adds a copy of the agent's item to a prim, which need not be in the world, and checks nothing. */
bool contents_insert(struct prim *prim, const struct inventory_item *item, struct error *error);

/* Both of those. The item itself stays where it is. */
bool contents_add(struct region *region, const struct agent *agent, struct prim *prim,
                  const struct inventory_item *item, struct error *error);

/* Takes from `wanted` the name, description and the masks for the group, everyone and the next
 * owner. */
bool contents_update(struct region *region, const struct agent *agent, struct prim *prim,
                     const struct inventory_item *wanted, struct error *error);

bool contents_remove(struct region *region, const struct agent *agent, struct prim *prim,
                     lludp_uuid item_id, struct error *error);

/* Counts, shows and saves a change by which the prim has gained that many items. */
void contents_publish(struct region *region, struct prim *prim, int gained_count);

/* The script, if the agent may start, stop and reset it; otherwise NULL. */
struct prim_item *contents_find_script(const struct region *region, const struct agent *agent,
                                       const struct prim *prim, lludp_uuid item_id,
                                       struct error *error);

/* Keeps whether the script is meant to run. */
bool contents_set_script_stopped(struct region *region, const struct agent *agent,
                                 struct prim *prim, lludp_uuid item_id, bool is_stopped,
                                 struct error *error);

/* Giving an item a new asset. Unlike other edits this one is confirmed, so it is not left for the
 * next batch of changes alone: its caller commits it before replying. */
struct contents_change {
    lludp_uuid agent_id, prim_id, item_id;
    enum asset_type type;
    lludp_uuid asset_id;     /* committed before the change is applied */
    lludp_uuid replaced_id;  /* set by checking it */
    struct object_save save; /* set by applying it; the caller destroys the copy */
};

bool contents_check(const struct region *region, struct contents_change *change,
                    struct error *error);

/* Checks again. Queue contents_save() for the commits before returning to the loop. */
bool contents_apply(struct region *region, struct contents_change *change, struct error *error);
bool contents_save(struct db *db, struct contents_change *change, struct error *error);
