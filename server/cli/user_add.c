/* skerry user add. */
#include "cli/command.h"

#include <stdio.h>

#include "cli/password_input.h"
#include "grid/accounts.h"
#include "grid/estate.h"
#include "grid/grid.h"

enum { OPTION_PASSWORD_STDIN, OPTION_ADMIN };

static bool add(struct db *db, const struct new_account *details, struct error *error)
{
    lludp_uuid id;
    struct estate estate;
    if (!accounts_create(db, details, &id, error) ||
        !estate_load(db, ESTATE_FIRST_ID, &estate, error))
        return false;
    printf("Added %s %s (%s)%s%s.\n", details->name.first, details->name.last,
           lludp_uuid_format(id).text, details->is_admin ? " as an admin" : "",
           lludp_uuid_equal(estate.owner_id, id) ? " and the estate's owner" : "");
    return true;
}

static enum exit_status run(const struct call *call)
{
    if (!call->options[OPTION_PASSWORD_STDIN])
        return command_wrong_call(call, PASSWORD_INPUT_MISSING);

    struct error error;
    struct new_account details = {.is_admin = call->options[OPTION_ADMIN] != NULL};
    if (!account_name_parse(call->operands[0], &details.name, &error) ||
        !password_input_hash(&details.password, &error))
        return command_fail(&error);

    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded = grid && add(grid_db(grid), &details, &error);
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command user_add_command = {
    .name = "user add",
    .summary = "Create an account",
    .operands = {"\"First Last\""},
    .options =
        {
            [OPTION_PASSWORD_STDIN] = PASSWORD_INPUT_OPTION,
            [OPTION_ADMIN] = {"admin", NULL, "give god powers; the first admin owns the estate"},
        },
    .run = run,
};
