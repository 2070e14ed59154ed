/* Objects whose root has the flag LLUDP_OBJECT_TEMPORARY are discarded a minute after it was set or
 * they were rezzed, and when the region next starts. Until then they have rows like any other. */
#pragma once

#include "world/prim.h"

enum {
    TEMPORARY_LIFE_MS = 60 * 1000,
    TEMPORARY_SWEEP_MS = 3000, /* the least time between two passes over the region's objects */
};

struct region;

/* For the region's thread, whenever an object has entered the world or its flags may have changed.
 * The timer runs only while such objects exist. */
void temporaries_note(struct region *region, struct object *object);
/* The same for one that has spent the rest of its life in another region. */
void temporaries_resume(struct region *region, struct object *object, uint32_t life_ms);

/* Before the region starts. It blocks. */
bool temporaries_purge(struct region *region, struct error *error);
