/* The default region of a scratch world, as it is stored. */
#include "server/region/stored.h"

struct region_record stored_hold(struct scratch *scratch, struct region_hold *hold)
{
    struct region_record region;
    assert_succeeds(scratch, regions_find_default(scratch->db, &region, &scratch->error));
    assert_succeeds(scratch, regions_hold(scratch->grid, &region, "a test", hold, &scratch->error));
    return region;
}

struct world *stored_try_load(struct scratch *scratch)
{
    scratch_reopen(scratch);
    struct region_hold hold;
    const struct region_record region = stored_hold(scratch, &hold);
    struct world *world = storage_load(scratch->db, &region, &hold, &scratch->error);
    regions_release(&hold);
    return world;
}

struct world *stored_load(struct scratch *scratch)
{
    struct world *world = stored_try_load(scratch);
    assert_succeeds(scratch, world != NULL);
    assert_non_null(world);
    return world;
}
