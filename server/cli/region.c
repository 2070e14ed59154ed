/* skerry region add, list and remove. */
#include <stdio.h>
#include <stdlib.h>

#include "base/address.h"
#include "base/text.h"
#include "cli/regions_ini.h"
#include "cli/transfer.h"
#include "formats/binding.h"
#include "grid/estate.h"
#include "grid/leases.h"
#include "grid/servers.h"
#include "region/founding.h"

enum { OPTION_AT, OPTION_SIZE, OPTION_FORCE = 0, OPTION_STATE = 0 };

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

/* The last two columns. A server that has died keeps its leases until another buries it. */
static bool print_state(struct grid *grid, const struct server_records *servers,
                        const struct directory_entry *entry, struct error *error)
{
    const struct server_record *server = servers_find(servers, entry->server_id);
    bool is_alive = server && server->silent_ms <= server->lease_ms && !servers_has_exited(server);
    char failure[ERROR_TEXT_SIZE], line[ERROR_TEXT_SIZE];
    if (!leases_read_failure(grid_db(grid), entry->record.id, failure, error) ||
        (is_alive && grid_folder(grid) &&
         !lock_is_taken(grid, grid_db(grid), LOCK_OF_SERVER, &is_alive, error)))
        return false;
    text_escape(line, sizeof line, failure);
    if (is_alive && entry->is_running)
        printf("running\t%s at %s, UDP port %u\n", server->holder,
               address_format(server->address).text, entry->udp_port);
    else
        printf("%s\t%s\n", *line ? "failed" : "stopped", line);
    return true;
}

static enum exit_status run_list(const struct call *call)
{
    struct error error;
    struct directory_entries regions = {0};
    struct server_records servers = {0};
    struct grid *grid = transfer_open_existing(call, &error);
    bool is_listed = grid && directory_list(grid_db(grid), &regions, &error) &&
                     servers_list(grid_db(grid), &servers, &error);
    for (size_t i = 0; is_listed && i < regions.count; i++) {
        const struct region_record *region = &regions.at[i].record;
        printf("%s\t%u,%u\t%u%c", region->name, region->grid_x, region->grid_y, region->size_m,
               call->options[OPTION_STATE] ? '\t' : '\n');
        is_listed =
            !call->options[OPTION_STATE] || print_state(grid, &servers, &regions.at[i], &error);
    }
    grid_close(grid);
    free(regions.at);
    free(servers.at);
    return is_listed ? EXIT_OK : command_fail(&error);
}

struct removal {
    struct region_record region;
    struct region_hold hold;
    bool is_forced;
};

static bool check_removal(struct db *db, const struct removal *removal, struct error *error)
{
    bool is_developed = false;
    if (!removal->is_forced && !founding_is_developed(db, &removal->region, &is_developed, error))
        return false;
    if (is_developed)
        return error_set(error,
                         "%s has objects, parcels or terrain of its own; save them with \"skerry "
                         "export --region\", then pass --force",
                         removal->region.name);
    struct region_record *regions;
    size_t count;
    if (!regions_list(db, &regions, &count, error))
        return false;
    free(regions);
    return count > 1 || error_set(error, "a world needs one region; add another first");
}

static bool remove_region(struct db *db, void *context, struct error *error)
{
    const struct removal *removal = context;
    return check_removal(db, removal, error) &&
           founding_remove(db, &removal->region, &removal->hold, error);
}

static enum exit_status run_remove(const struct call *call)
{
    struct error error;
    struct removal removal = {.is_forced = call->options[OPTION_FORCE] != NULL};
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_removed =
        grid && transfer_find_region(grid_db(grid), call->operands[0], &removal.region, &error) &&
        /* Asked twice, so that a refusal sends nobody away. */
        check_removal(grid_db(grid), &removal, &error) &&
        regions_hold_stopping(grid, grid_db(grid), &removal.region, "skerry region remove",
                              &removal.hold, &error) &&
        db_transaction(grid_db(grid), remove_region, &removal, &error);
    if (is_removed)
        lock_discard(grid, removal.region.id);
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
    .options = {[OPTION_STATE] = {"state", NULL, "also whether each runs, and where or why not"}},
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
