/* skerry user quota: shows or sets how much an account may upload. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "grid/accounts.h"
#include "grid/grid.h"
#include "grid/uploads.h"

enum { OPTION_SET };
enum { MAX_DIGITS = 9, MIB = 1 << 20 };

static bool show(struct db *db, const struct account_name *name, const char *new_limit_mib,
                 struct error *error)
{
    struct account account;
    struct upload_quota quota;
    if (!accounts_find_by_name(db, name, &account, error) ||
        (new_limit_mib &&
         !uploads_set_quota(db, account.id, strtoll(new_limit_mib, NULL, 10) * MIB, error)) ||
        !uploads_read_quota(db, account.id, &quota, error))
        return false;
    printf("%s %s has uploaded %.1f of %lld MiB.\n", account.name.first, account.name.last,
           (double)quota.used_bytes / MIB, (long long)(quota.limit_bytes / MIB));
    return true;
}

static enum exit_status run(const struct call *call)
{
    const char *limit = call->options[OPTION_SET];
    if (limit && (!*limit || strlen(limit) > MAX_DIGITS || limit[strspn(limit, "0123456789")]))
        return command_wrong_call(call, "--set takes a whole number of MiB, such as 4096");
    struct error error;
    struct account_name name;
    if (!account_name_parse(call->operands[0], &name, &error))
        return command_fail(&error);

    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded = grid && show(grid_db(grid), &name, limit, &error);
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command user_quota_command = {
    .name = "user quota",
    .summary = "Show or set how much an account may upload",
    .operands = {"\"First Last\""},
    .options = {[OPTION_SET] = {"set", "MIB", "the new limit; 0 allows only baked textures"}},
    .run = run,
};
