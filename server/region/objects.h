/* Objects entering and leaving a running world. For the region's thread.
 *
 * Either takes two steps, with a commit between them that changes the object's row together with
 * whatever it is exchanged for. Meanwhile the object is reserved: nobody may change, take or save
 * it. So a crash leaves it in exactly one place, and viewers see only what is on disk. */
#pragma once

#include "region/state.h"

/* Takes the object into the world, reserved and unseen, and numbers its prims. Its owner must have
 * the right to build there, and the parcel room. After a failure it stays the caller's. */
bool objects_begin_adding(struct region *region, struct object *object, struct error *error);
/* Shows it to viewers if its row was committed, and otherwise destroys it. */
void objects_finish_adding(struct region *region, struct object *object, bool is_committed);

/* ERROR_REFUSED if it is reserved already. */
bool objects_begin_removing(struct object *object, struct error *error);
/* Stands its sitters up and destroys it if its row was deleted, and otherwise releases it. */
void objects_finish_removing(struct region *region, struct object *object, bool is_committed);
