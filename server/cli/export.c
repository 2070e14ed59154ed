/* skerry export: saves one region, or all of them, as an archive. */
#include "cli/transfer.h"

enum { OPTION_REGION, OPTION_ALL };

static void print_counts(const char *region_name, const struct oar_counts *counts)
{
    if (region_name)
        printf("Saved the region %s", region_name);
    else
        printf("Saved %zu region%s", counts->regions, plural(counts->regions));
    printf(": %zu object%s, %zu prim%s, %zu asset%s, %zu parcel%s, the terrain, the settings.\n",
           counts->objects, plural(counts->objects), counts->prims, plural(counts->prims),
           counts->assets, plural(counts->assets), counts->parcels, plural(counts->parcels));
    if (counts->missing_assets > 0)
        printf("This world lacks %zu asset%s that objects use.\n", counts->missing_assets,
               plural(counts->missing_assets));
}

static bool save(struct db *db, const struct call *call, struct region_record *region,
                 struct oar_counts *counts, struct error *error)
{
    struct meter meter = {"Saving", -1};
    if (call->options[OPTION_ALL])
        return oar_export_all(db, call->operands[0], meter_progress(&meter), counts, error);
    return transfer_find_region(db, call->options[OPTION_REGION], region, error) &&
           oar_export(db, region->name, call->operands[0], meter_progress(&meter), counts, error);
}

static enum exit_status run_export(const struct call *call)
{
    if (call->options[OPTION_ALL] && call->options[OPTION_REGION])
        return command_wrong_call(call, "pass --all or --region, not both");
    struct error error;
    struct region_record region;
    struct oar_counts counts;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_saved = grid && save(grid_db(grid), call, &region, &counts, &error);
    grid_close(grid);
    if (!is_saved)
        return transfer_fail("export to", call->operands[0], &error);
    meter_clear();
    print_counts(call->options[OPTION_ALL] ? NULL : region.name, &counts);
    return EXIT_OK;
}

const struct command export_command = {
    .name = "export",
    .summary = "Save a region, with its assets, as an OpenSimulator archive",
    .operands = {"FILE.oar"},
    .options = {[OPTION_REGION] = REGION_OPTION,
                [OPTION_ALL] = {"all", NULL, "save every region, in one archive"}},
    .run = run_export,
};
