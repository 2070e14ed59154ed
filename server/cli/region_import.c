/* skerry region import: adds all the regions of a Regions.ini, or none. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/regions_ini.h"
#include "cli/transfer.h"
#include "grid/estate.h"
#include "region/founding.h"

struct adding {
    struct regions_ini ini;
    /* A fresh world's one region is where most files put their first, so it gives way. */
    struct region_record placeholder;
    struct region_hold hold; /* if it does */
    size_t known_count;
};

static bool overlap(const struct region_record *a, const struct region_record *b)
{
    return a->grid_x < b->grid_x + b->size_m / REGIONS_CELL_M &&
           b->grid_x < a->grid_x + a->size_m / REGIONS_CELL_M &&
           a->grid_y < b->grid_y + b->size_m / REGIONS_CELL_M &&
           b->grid_y < a->grid_y + a->size_m / REGIONS_CELL_M;
}

/* As when a file is imported again. */
static bool is_same(const struct region_record *listed, const struct region_record *known)
{
    return strcasecmp(listed->name, known->name) == 0 && listed->grid_x == known->grid_x &&
           listed->grid_y == known->grid_y &&
           (lludp_uuid_is_null(listed->id) || lludp_uuid_equal(listed->id, known->id));
}

static bool is_in_the_way(const struct regions_ini *ini, const struct region_record *region)
{
    for (size_t i = 0; i < ini->count; i++) {
        const struct region_record *listed = &ini->regions[i].record;
        if (overlap(listed, region) || strcasecmp(listed->name, region->name) == 0)
            return true;
    }
    return false;
}

static bool hold_placeholder(struct grid *grid, struct adding *adding, struct error *error)
{
    struct region_record *first = &adding->placeholder;
    bool is_developed;
    if (!regions_find_default(grid_db(grid), first, error))
        return false;
    if (strcmp(first->name, REGIONS_FIRST_NAME) != 0 || first->ordinal != 0 ||
        !is_in_the_way(&adding->ini, first))
        return true;
    /* Asked twice, so that nobody is sent away from a region that stays. */
    struct db *db = grid_db(grid);
    if (!founding_is_developed(db, first, &is_developed, error))
        return false;
    if (!is_developed &&
        (!regions_hold_stopping(grid, db, first, "skerry region import", &adding->hold, error) ||
         !founding_is_developed(db, first, &is_developed, error)))
        return false;
    if (is_developed)
        regions_release(&adding->hold);
    return true;
}

static bool add_unless_known(struct db *db, struct adding *adding,
                             const struct listed_region *listed, struct error *error)
{
    struct region_record region = listed->record, known;
    region.estate_id = ESTATE_FIRST_ID;
    if (regions_find_by_name(db, region.name, &known, error) && is_same(&region, &known)) {
        adding->known_count++;
        return true;
    }
    return founding_add(db, &region, listed->agent_limit, error) ||
           error_prefix(error, "line %zu", listed->line);
}

static bool add_all(struct db *db, void *context, struct error *error)
{
    struct adding *adding = context;
    adding->known_count = 0;
    bool is_added =
        adding->hold.epoch == 0 || founding_remove(db, &adding->placeholder, &adding->hold, error);
    for (size_t i = 0; is_added && i < adding->ini.count; i++)
        is_added = add_unless_known(db, adding, &adding->ini.regions[i], error);
    return is_added;
}

static void print_outcome(const struct adding *adding)
{
    const size_t added_count = adding->ini.count - adding->known_count;
    printf("Added %zu region%s.\n", added_count, plural(added_count));
    if (adding->known_count > 0)
        printf("Left %zu that this world already has.\n", adding->known_count);
    if (adding->hold.epoch > 0)
        printf("Removed the empty region %s, which was in the way.\n", adding->placeholder.name);
    if (adding->ini.unused_keys[0])
        printf("Skerry has no use for these keys: %s.\n", adding->ini.unused_keys);
}

static enum exit_status run(const struct call *call)
{
    struct error error;
    struct adding adding = {0};
    struct grid *grid = regions_ini_read(call->operands[0], &adding.ini, &error)
                            ? command_open_grid(call, &error)
                            : NULL;
    const bool is_added = grid && hold_placeholder(grid, &adding, &error) &&
                          db_transaction(grid_db(grid), add_all, &adding, &error);
    if (is_added)
        print_outcome(&adding);
    if (is_added && adding.hold.epoch > 0)
        lock_discard(grid, adding.placeholder.id);
    regions_release(&adding.hold);
    grid_close(grid);
    free(adding.ini.regions);
    return is_added ? EXIT_OK : transfer_fail("import", call->operands[0], &error);
}

const struct command region_import_command = {
    .name = "region import",
    .summary = "Add the regions that an OpenSimulator Regions.ini lists",
    .operands = {"Regions.ini"},
    .run = run,
};
