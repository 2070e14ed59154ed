/* skerry backup and restore. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "archive/backup.h"
#include "cli/findings.h"
#include "cli/transfer.h"

static bool is_the_world_itself(const struct call *call)
{
    char path[PATH_MAX];
    struct stat world, file;
    snprintf(path, sizeof path, "%s/" GRID_DATABASE_FILE, call->data_folder);
    return stat(path, &world) == 0 && stat(call->operands[0], &file) == 0 &&
           world.st_dev == file.st_dev && world.st_ino == file.st_ino;
}

static enum exit_status run_backup(const struct call *call)
{
    if (is_the_world_itself(call))
        return command_wrong_call(call, "that file is the world itself; name another");
    struct error error;
    struct db_copy_totals totals;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_saved = grid && backup_save(grid_db(grid), call->operands[0], &totals, &error);
    grid_close(grid);
    if (!is_saved)
        return transfer_fail("back up to", call->operands[0], &error);
    printf("Saved the whole world: %" PRId64 " rows in %zu tables.\n", totals.row_count,
           totals.table_count);
    return EXIT_OK;
}

static enum exit_status run_restore(const struct call *call)
{
    if (!call->database_url && is_the_world_itself(call))
        return command_wrong_call(call, "that file is the world itself; name a backup");
    struct error error;
    struct restoration restoration = {call->operands[0], {.report = findings_print_damage}, ""};
    if (!(call->database_url ? backup_restore_to_postgres(&restoration, call->database_url, &error)
                             : backup_restore_to_folder(&restoration, call->data_folder, &error)))
        return transfer_fail("restore", call->operands[0], &error);
    puts("Restored the world.");
    findings_print_totals(&restoration.contents);
    if (restoration.former_path[0])
        printf("The one that it replaces is kept as %s.\n", restoration.former_path);
    return EXIT_OK;
}

const struct command backup_command = {
    .name = "backup",
    .summary = "Save the whole world in one file; the server may be running",
    .operands = {"FILE"},
    .run = run_backup,
};

const struct command restore_command = {
    .name = "restore",
    .summary = "Check a backup and make it the world; the server must be stopped",
    .operands = {"FILE"},
    .run = run_restore,
};
