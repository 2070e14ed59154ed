/* Objects entering and leaving a running world. For the region's thread.
 *
 * Either takes two steps, with a commit between them that changes the object's row together with
 * whatever it is exchanged for. Meanwhile the object is reserved: nobody may change or take
 * it. So a crash leaves it in exactly one place, and viewers see only what is on disk. */
#pragma once

#include "region/state.h"
#include "world/object_set.h"

/* All of the objects or none. They pass to the world, and the set's array stays the caller's. The
 * actor must have the right to build where each one is. After a failure they stay the caller's. */
bool addition_begin(struct region *region, const struct actor *actor, const struct object_set *set,
                    struct error *error);
/* Inside a transaction on the commit queue. The objects have one owner, who must be within the
 * quota. */
bool addition_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                    struct error *error);
/* The same for prims that were in the world before, whatever the quota. */
bool objects_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                   struct error *error);
void addition_finish(struct region *region, const struct object_set *set, bool is_committed);

/* The same for objects that have been reserved. returns.h removes objects with no more ado. */
bool removal_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                   struct error *error);
void removal_finish(struct region *region, const struct object_set *set, bool is_committed);

/* The steps for one object. */

/* Takes the object into the world, reserved and unseen, numbers its prims and notes the time. The
 * parcel must have room. After a failure it stays the caller's. */
bool objects_begin_adding(struct region *region, struct object *object, struct error *error);
/* Shows it to viewers if its row was committed, and otherwise destroys it. */
void objects_finish_adding(struct region *region, struct object *object, bool is_committed);

/* ERROR_REFUSED if it is reserved already. */
bool objects_begin_removing(struct object *object, struct error *error);
/* Stands its sitters up and destroys it if its row was deleted, and otherwise releases it. */
void objects_finish_removing(struct region *region, struct object *object, bool is_committed);
