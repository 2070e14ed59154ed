/* skerry check: looks for damage and for missing assets. */
#include "cli/findings.h"
#include "cli/transfer.h"

static enum exit_status run(const struct call *call)
{
    struct error error;
    struct soundness found = {.report = findings_print};
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_checked = grid && soundness_check(grid_db(grid), &found, &error);
    grid_close(grid);
    if (!is_checked)
        return command_fail(&error);
    findings_print_totals(&found);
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
