/* skerry check: looks for damage and for missing assets. */
#include <stdio.h>

#include "base/text.h"
#include "cli/transfer.h"
#include "region/soundness.h"

enum { MAX_LINES_PER_KIND = 50 };

static const char *const LABELS[FINDING_KIND_COUNT] = {
    [FINDING_DAMAGE] = "Damage",
    [FINDING_MISSING_ASSET] = "Missing asset",
};

static void print_finding(const struct soundness *soundness, enum finding kind, const char *text)
{
    char line[ERROR_TEXT_SIZE];
    text_escape(line, sizeof line, text);
    if (soundness->finding_counts[kind] <= MAX_LINES_PER_KIND)
        printf("%s: %s\n", LABELS[kind], line);
}

static enum exit_status run(const struct call *call)
{
    struct error error;
    struct soundness found = {.report = print_finding};
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_checked = grid && soundness_check(grid_db(grid), &found, &error);
    grid_close(grid);
    if (!is_checked)
        return command_fail(&error);
    printf("Regions: %zu, objects: %zu, prims: %zu, inventory items: %zu, assets: %zu.\n"
           "Faults: %zu, missing assets: %zu.\n",
           found.region_count, found.object_count, found.prim_count, found.item_count,
           found.asset_count, found.finding_counts[FINDING_DAMAGE],
           found.finding_counts[FINDING_MISSING_ASSET]);
    if (found.finding_counts[FINDING_DAMAGE] == 0)
        return EXIT_OK;
    error_set(&error, "the data in %s is damaged; restore it from a backup",
              call->database_url ? "that database" : call->data_folder);
    return command_fail(&error);
}

const struct command check_command = {
    .name = "check",
    .summary = "Look for damage and missing assets; the server may be running",
    .run = run,
};
