/* skerry region add, list and remove. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/regions_ini.h"
#include "cli/transfer.h"
#include "formats/binding.h"
#include "grid/estate.h"
#include "region/founding.h"

enum { OPTION_AT, OPTION_SIZE, OPTION_FORCE = 0 };

static enum exit_status run_add(const struct call *call)
{
    struct region_record region = {.estate_id = ESTATE_FIRST_ID};
    const char *place = call->options[OPTION_AT], *size = call->options[OPTION_SIZE];
    int64_t size_m = REGIONS_CELL_M;
    if (!place || !regions_parse_place(place, &region))
        return command_wrong_call(call, "pass --at X,Y, a place on the map such as 1001,1000");
    if (size && !text_to_integer(size, 0, UINT32_MAX, &size_m))
        return command_wrong_call(call, "--size takes a number of metres, such as 512");
    if (!text_copy(region.name, sizeof region.name, call->operands[0]))
        return command_wrong_call(call, "a region's name is at most %d bytes of UTF-8",
                                  REGIONS_NAME_SIZE - 1);
    region.size_m = (uint32_t)size_m;

    struct error error;
    struct grid *grid = command_open_grid(call, &error);
    const bool is_added = grid && regions_create(grid_db(grid), &region, &error);
    grid_close(grid);
    if (!is_added)
        return command_fail(&error);
    printf("Added the region %s at %u,%u, %u m square.\n", region.name, region.grid_x,
           region.grid_y, region.size_m);
    return EXIT_OK;
}

static enum exit_status run_list(const struct call *call)
{
    struct error error;
    struct region_record *regions;
    size_t count;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_listed = grid && regions_list(grid_db(grid), &regions, &count, &error);
    grid_close(grid);
    if (!is_listed)
        return command_fail(&error);
    for (size_t i = 0; i < count; i++)
        printf("%s\t%u,%u\t%u\n", regions[i].name, regions[i].grid_x, regions[i].grid_y,
               regions[i].size_m);
    free(regions);
    return EXIT_OK;
}

struct removal {
    struct region_record region;
    struct region_hold hold;
    bool is_forced;
};

static bool remove_region(struct db *db, void *context, struct error *error)
{
    const struct removal *removal = context;
    struct region_record other;
    bool is_developed = false;
    if (!removal->is_forced && !founding_is_developed(db, &removal->region, &is_developed, error))
        return false;
    if (is_developed)
        return error_set(error,
                         "%s has objects, parcels or terrain of its own; save them with \"skerry "
                         "export --region\", then pass --force",
                         removal->region.name);
    return founding_remove(db, &removal->region, &removal->hold, error) &&
           (regions_find_default(db, &other, error) ||
            (error->kind == ERROR_NOT_FOUND &&
             error_set(error, "a world needs one region; add another first")));
}

static enum exit_status run_remove(const struct call *call)
{
    struct error error;
    struct removal removal = {.is_forced = call->options[OPTION_FORCE] != NULL};
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_removed =
        grid && transfer_find_region(grid_db(grid), call->operands[0], &removal.region, &error) &&
        regions_hold(grid, &removal.region, "skerry region remove", &removal.hold, &error) &&
        db_transaction(grid_db(grid), remove_region, &removal, &error);
    regions_release(&removal.hold);
    grid_close(grid);
    if (!is_removed)
        return command_fail(&error);
    printf("Removed the region %s.\n", removal.region.name);
    return EXIT_OK;
}

const struct command region_add_command = {
    .name = "region add",
    .summary = "Add an empty region",
    .operands = {"NAME"},
    .options =
        {
            [OPTION_AT] = {"at", "X,Y", "its south-west corner, in steps of 256 m (required)"},
            [OPTION_SIZE] = {"size", "M", "its side: a multiple of 256, up to 2048 (default 256)"},
        },
    .run = run_add,
};

const struct command region_list_command = {
    .name = "region list",
    .summary = "List the regions: name, place and size, with tabs between",
    .run = run_list,
};

const struct command region_remove_command = {
    .name = "region remove",
    .summary = "Remove a region",
    .operands = {"NAME"},
    .options = {[OPTION_FORCE] = {"force", NULL,
                                  "also if that deletes objects, parcels or terrain"}},
    .run = run_remove,
};
