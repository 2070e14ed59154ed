/* skerry terrain import and export: the heights of a region. */
#include "cli/transfer.h"

#include "archive/terrain_transfer.h"

enum { OPTION_REGION, OPTION_GROW };

static void print_summary(const char *verb, const char *region_name,
                          const struct terrain_summary *summary, const char *range)
{
    printf("%s the terrain of %s: %u m square, with heights from %.2f to %.2f m.\n", verb,
           region_name, summary->size_m, (double)summary->lowest_m, (double)summary->highest_m);
    if (summary->clamped_count > 0)
        printf("Brought %zu height%s into the range of %s.\n", summary->clamped_count,
               plural(summary->clamped_count), range);
}

static bool import_into(struct grid *grid, const struct call *call, const struct terrain *terrain,
                        struct region_record *region, struct error *error)
{
    struct db *db = grid_db(grid);
    struct region_hold hold;
    if (!transfer_find_region(db, call->options[OPTION_REGION], region, error) ||
        !regions_hold(grid, region, "skerry terrain import", &hold, error))
        return false;
    /* The record is read again under the hold, since another import may have changed its size. */
    const bool is_imported =
        transfer_find_region(db, call->options[OPTION_REGION], region, error) &&
        (terrain->size_m <= region->size_m || call->options[OPTION_GROW] ||
         error_set(
             error,
             "it is %u m square, and the region %s is %u m; pass --grow to enlarge the region",
             terrain->size_m, region->name, region->size_m)) &&
        terrain_import(db, region, &hold, terrain, error);
    regions_release(&hold);
    return is_imported;
}

static enum exit_status run_import(const struct call *call)
{
    struct error error;
    struct terrain terrain;
    struct terrain_summary summary;
    struct region_record region;
    struct grid *grid = terrain_read_path(call->operands[0], &terrain, &summary, &error)
                            ? command_open_grid(call, &error)
                            : NULL;
    const bool is_imported = grid && import_into(grid, call, &terrain, &region, &error);
    grid_close(grid);
    terrain_free(&terrain);
    if (!is_imported)
        return transfer_fail("import", call->operands[0], &error);
    print_summary("Replaced", region.name, &summary, "a region");
    return EXIT_OK;
}

static enum exit_status run_export(const struct call *call)
{
    struct error error;
    struct terrain_summary summary;
    struct region_record region;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_saved =
        grid &&
        transfer_find_region(grid_db(grid), call->options[OPTION_REGION], &region, &error) &&
        terrain_export(grid_db(grid), region.name, call->operands[0], &summary, &error);
    grid_close(grid);
    if (!is_saved)
        return transfer_fail("export to", call->operands[0], &error);
    print_summary("Saved", region.name, &summary, "this format; .r32 holds every height");
    return EXIT_OK;
}

const struct command terrain_import_command = {
    .name = "terrain import",
    .summary = "Replace a region's heights with those of a .r32, .raw or .png file",
    .operands = {"FILE"},
    .options = {[OPTION_REGION] = REGION_OPTION,
                [OPTION_GROW] = {"grow", NULL, "enlarge the region if the file is larger"}},
    .run = run_import,
};

const struct command terrain_export_command = {
    .name = "terrain export",
    .summary = "Save a region's heights as a .r32, .raw or .png file",
    .operands = {"FILE"},
    .options = {[OPTION_REGION] = REGION_OPTION},
    .run = run_export,
};
