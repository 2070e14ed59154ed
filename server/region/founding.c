#include "region/founding.h"

#include "grid/directory.h"
#include "grid/visits.h"
#include "region/map_tiles.h"
#include "region/storage.h"

/* No other process can see the row yet, so there is no rival to look for. */
bool founding_add_held(struct db *db, struct region_record *region, struct region_hold *hold,
                       struct error *error)
{
    if (!regions_create(db, region, error))
        return false;
    hold->region_id = region->id;
    return db_query_integer(db, "UPDATE regions SET epoch = 1 WHERE id = $1 RETURNING epoch",
                            DB_ARGUMENTS(db_uuid(region->id)), &hold->epoch, error);
}

static bool limit_agents(struct db *db, const struct region_record *region,
                         const struct region_hold *hold, uint32_t agent_limit, struct error *error)
{
    struct world *world = storage_read_land(db, region, error);
    if (!world)
        return false;
    world->settings.agent_limit = agent_limit;
    world_renumber(world);
    const bool is_stored = storage_replace(db, hold, world, error);
    world_destroy(world);
    return is_stored;
}

bool founding_add(struct db *db, struct region_record *region, uint32_t agent_limit,
                  struct error *error)
{
    struct region_hold hold = {0};
    return founding_add_held(db, region, &hold, error) &&
           (agent_limit == 0 || limit_agents(db, region, &hold, agent_limit, error));
}

bool founding_is_developed(struct db *db, const struct region_record *region, bool *is_developed,
                           struct error *error)
{
    int64_t object_count = 0;
    struct world *world = storage_read_land(db, region, error);
    struct world *fresh =
        world ? world_create_fresh(region->size_m, region->name, (lludp_uuid){{0}}, error) : NULL;
    const bool is_read =
        fresh && db_query_integer(db, "SELECT count(*) FROM objects WHERE region_id = $1",
                                  DB_ARGUMENTS(db_uuid(region->id)), &object_count, error);
    *is_developed = !is_read || object_count > 0 || world->land.parcel_count > 1 ||
                    memcmp(world->terrain.heights, fresh->terrain.heights,
                           sizeof *fresh->terrain.heights * region->size_m * region->size_m) != 0;
    world_destroy(world);
    world_destroy(fresh);
    return is_read;
}

bool founding_remove(struct db *db, const struct region_record *region,
                     const struct region_hold *hold, struct error *error)
{
    const struct db_arguments id = DB_ARGUMENTS(db_uuid(region->id));
    return map_tiles_store(db, region, hold, &(struct drawing){0}, error) &&
           visits_end_all(db, region->id, error) && storage_erase(db, region->id, error) &&
           db_run(db, "DELETE FROM environments WHERE region_id = $1", id, error) &&
           db_run(db, "DELETE FROM absent_owners WHERE region_id = $1", id, error) &&
           directory_announce(db, region, error) &&
           db_run(db, "DELETE FROM regions WHERE id = $1", id, error);
}
