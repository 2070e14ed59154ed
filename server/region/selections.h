/* The prims that each agent has selected. For the region's thread.
 *
 * Anyone may select anything, and is then kept told of its properties. Only the selection of
 * someone who may move the object holds it: see object_is_held(). */
#pragma once

#include "world/prim.h"

enum { SELECTION_MAX_PRIMS = 32768 }; /* of one agent */

struct agent;
struct region;

struct selection {
    struct selected *entries; /* by rising local id; some may name prims that have gone */
    uint32_t count;
};

/* ERROR_REFUSED past the limit. Selecting again only changes `holds`. */
bool selections_add(struct region *region, struct agent *agent, struct prim *prim, bool holds,
                    struct error *error);
/* Has its owner's viewer select a new object as soon as it sees it. Call it just before the object
 * is shown. The offer lasts until that agent selects it, deselects it or leaves. */
void selections_offer(struct region *region, struct agent *owner, struct object *object);
void selections_remove(struct region *region, struct agent *agent, uint32_t local_id);
void selections_clear(struct region *region, struct agent *agent);

/* Tells all who have the prim selected that its properties have changed: its name, description,
 * category, owner, group, permissions, sale, or contents serial. */
void selections_publish(struct region *region, const struct prim *prim);
/* The same for its physics, which travel apart. */
void selections_publish_physics(struct region *region, const struct prim *prim);
/* selections_publish() for each of its prims. */
void selections_publish_object(struct region *region, const struct object *object);
