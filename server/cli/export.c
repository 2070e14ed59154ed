/* skerry export: saves the region where people arrive as an archive. */
#include "cli/transfer.h"

static void print_counts(const char *region_name, const struct oar_counts *counts)
{
    printf("Saved the region %s: %zu object%s, %zu prim%s, %zu asset%s, %zu parcel%s, the terrain, "
           "the settings.\n",
           region_name, counts->objects, plural(counts->objects), counts->prims,
           plural(counts->prims), counts->assets, plural(counts->assets), counts->parcels,
           plural(counts->parcels));
    if (counts->missing_assets > 0)
        printf("This world lacks %zu asset%s that objects use.\n", counts->missing_assets,
               plural(counts->missing_assets));
}

static enum exit_status run_export(const struct call *call)
{
    struct error error;
    struct region_record region;
    struct oar_counts counts;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_saved =
        grid && regions_find_default(grid_db(grid), &region, &error) &&
        oar_export(grid_db(grid), region.name, call->operands[0],
                   meter_progress(&(struct meter){"Saving", -1}), &counts, &error);
    grid_close(grid);
    if (!is_saved)
        return transfer_fail("export to", call->operands[0], &error);
    meter_clear();
    print_counts(region.name, &counts);
    return EXIT_OK;
}

const struct command export_command = {
    .name = "export",
    .summary = "Save the region, with its assets, as an OpenSimulator archive",
    .operands = {"FILE.oar"},
    .run = run_export,
};
