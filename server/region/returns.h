/* Clearing any number of objects away: back to their owners, or for good. For the region's thread.
 *
 *     for (size_t i = 0; i < world->object_count; i++) {
 *         if (is_unwanted(world->objects[i]))
 *             returns_send_back(region, world->objects[i], "the owner of the land returned it");
 *     }
 *
 * An object is reserved at once, and stays in the world until its batch has been committed, so such
 * a loop is safe. One batch is under way at a time, and other commits get their turn between two.
 * If the storage fails, the rest of that owner's objects stay where they are. Nobody's rights are
 * checked. */
#pragma once

#include <uv.h>

#include "world/prim.h"

enum { RETURNS_BATCH_OBJECTS = 256 };

struct region;

struct returns {
    STAILQ_HEAD(, consignment) waiting;
    bool is_committing; /* a batch of the first */
    uv_timer_t timer;
};

/* To the owner's Lost And Found, a batch as one item. An owner who is present is told once, after
 * the last. `reason` is a literal that can follow "because". False if the object is reserved
 * already or worn, or without memory. */
bool returns_send_back(struct region *region, struct object *object, const char *reason);

/* The same, but no item is made and nobody is told. */
bool returns_discard(struct region *region, struct object *object);

/* Releases what is still waiting, once the thread has stopped and no job remains. */
void returns_close(struct region *region);
