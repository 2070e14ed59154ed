/* What follows from where a running world's object is, what room it takes and whose it is. For the
 * region's thread.
 *
 *     ... change poses, sizes, shapes, links, physics, flags, the owner or the group ...
 *     placement_update(region, object);
 *     changes_mark(region, prim, ...);    for each prim that changed */
#pragma once

#include "region/state.h"

/* Brings the parcels' counts, the spatial grid, sitters and physics in step with the object. It
 * checks nothing and cannot fail. An attachment is ignored. */
void placement_update(struct region *region, struct object *object);
/* The same at less cost, if only this prim has changed. */
void placement_update_prim(struct region *region, struct prim *prim);
