/* skerry migrate: copies a data folder's world to PostgreSQL. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/transfer.h"
#include "db/copy.h"
#include "grid/regions.h"

enum { OPTION_TO };

/* The holds turn away a running server, and keep one from starting. */
static bool copy_while_held(struct grid *grid, const char *url, struct db_copy_totals *totals,
                            struct error *error)
{
    struct region_record *regions;
    size_t count, held = 0;
    if (!regions_list(grid_db(grid), &regions, &count, error))
        return false;
    struct region_hold *holds = calloc(count + 1, sizeof *holds);
    while (holds && held < count &&
           regions_hold(grid, &regions[held], "skerry migrate", &holds[held], error))
        held++;
    const bool is_copied =
        holds ? held == count && db_copy_to_postgres(grid_db(grid), url, totals, error)
              : error_no_memory(error);
    while (held > 0)
        regions_release(&holds[--held]);
    free(holds);
    free(regions);
    return is_copied;
}

static enum exit_status run(const struct call *call)
{
    struct error error;
    const char *url = call->options[OPTION_TO];
    if (!url)
        return command_wrong_call(call, "migrate needs --to URL");
    if (!db_check_postgres_url(url, &error))
        return command_wrong_call(call, "--to: %s", error.text);
    if (call->database_url)
        return command_wrong_call(call, "migrate reads a data folder; pass --data, with no "
                                        "database among the options or settings");

    struct db_copy_totals totals = {0};
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_copied = grid && copy_while_held(grid, url, &totals, &error);
    grid_close(grid);
    if (!is_copied)
        return command_fail(&error);
    printf("Copied %" PRId64 " rows in %zu tables, and the counts agree.\n"
           "From now on pass that URL as --database, or set it as `database` in the configuration "
           "file.\nWithout it, commands use the old copy in %s.\n",
           totals.row_count, totals.table_count, call->data_folder);
    return EXIT_OK;
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Copy the world to PostgreSQL; the server must be stopped",
    .options = {[OPTION_TO] = {"to", "URL", "an empty database, as postgresql://..."}},
    .run = run,
};
