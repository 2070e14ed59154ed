/* skerry user list, passwd, disable and enable. */
#include <stdio.h>

#include "base/clock.h"
#include "cli/password_input.h"
#include "cli/transfer.h"
#include "grid/account_upkeep.h"

enum { OPTION_PASSWORD_STDIN };

static void print_account(const struct account_listing *account, void *context)
{
    (void)context;
    printf("%s %s\t%s\t%s\t%s\t%s\n", account->first_name, account->last_name,
           lludp_uuid_format(account->id).text, account->is_admin ? "admin" : "user",
           account->is_disabled ? "disabled"
           : account->is_online ? "online"
                                : "offline",
           account->arrived_unix_s ? clock_format(account->arrived_unix_s).text : "never");
}

static enum exit_status run_list(const struct call *call)
{
    struct error error;
    struct grid *grid = transfer_open_existing(call, &error);
    const bool is_listed =
        grid && accounts_list(grid_db(grid), (struct account_page){"", 0, INT64_MAX}, print_account,
                              NULL, &error);
    grid_close(grid);
    return is_listed ? EXIT_OK : command_fail(&error);
}

struct change {
    const struct password_hash *password; /* if NULL, `is_disabled` is what changes */
    bool is_disabled;
    struct account_name name;
};

static bool apply(struct db *db, void *context, struct error *error)
{
    struct change *change = context;
    struct account account;
    if (!transfer_find_account(db, &change->name, &account, error))
        return false;
    change->name = account.name;
    return change->password ? accounts_set_password(db, account.id, change->password, error)
                            : accounts_set_disabled(db, account.id, change->is_disabled, error);
}

static enum exit_status run_change(const struct call *call, struct change change,
                                   const char *outcome)
{
    struct error error;
    struct grid *grid = account_name_parse(call->operands[0], &change.name, &error)
                            ? transfer_open_existing(call, &error)
                            : NULL;
    const bool is_changed = grid && db_transaction(grid_db(grid), apply, &change, &error);
    grid_close(grid);
    if (!is_changed)
        return command_fail(&error);
    printf("%s %s %s.\n", change.name.first, change.name.last, outcome);
    return EXIT_OK;
}

static enum exit_status run_passwd(const struct call *call)
{
    if (!call->options[OPTION_PASSWORD_STDIN])
        return command_wrong_call(call, PASSWORD_INPUT_MISSING);
    struct error error;
    struct password_hash password;
    return password_input_hash(&password, &error)
               ? run_change(call, (struct change){.password = &password}, "has a new password")
               : command_fail(&error);
}

static enum exit_status run_disable(const struct call *call)
{
    return run_change(call, (struct change){.is_disabled = true}, "can no longer log in");
}

static enum exit_status run_enable(const struct call *call)
{
    return run_change(call, (struct change){.is_disabled = false}, "can log in");
}

const struct command user_list_command = {
    .name = "user list",
    .summary = "List the accounts: name, id, role, state and last arrival (UTC)",
    .run = run_list,
};

const struct command user_passwd_command = {
    .name = "user passwd",
    .summary = "Set an account's password",
    .operands = {"\"First Last\""},
    .options = {[OPTION_PASSWORD_STDIN] = PASSWORD_INPUT_OPTION},
    .run = run_passwd,
};

const struct command user_disable_command = {
    .name = "user disable",
    .summary = "Keep an account from logging in; it keeps all that it owns",
    .operands = {"\"First Last\""},
    .run = run_disable,
};

const struct command user_enable_command = {
    .name = "user enable",
    .summary = "Let a disabled account log in again",
    .operands = {"\"First Last\""},
    .run = run_enable,
};
