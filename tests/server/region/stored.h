/* The default region of a scratch world, as it is stored. */
#pragma once

#include "region/storage.h"
#include "server/scratch.h"

/* The caller releases the hold. */
struct region_record stored_hold(struct scratch *scratch, struct region_hold *hold);

/* Reopens the data folder and loads the region, as a restart does. NULL with `scratch->error`
 * filled on failure. The caller destroys the world. */
struct world *stored_try_load(struct scratch *scratch);
struct world *stored_load(struct scratch *scratch);
