/* skerry user rating: shows or sets the highest maturity rating that an account has chosen to see.
 * A viewer can change it only once logged in, which a region of a higher rating prevents. */
#include <stdio.h>

#include "cli/command.h"
#include "grid/accounts.h"
#include "grid/grid.h"
#include "grid/preferences.h"

enum { OPTION_SET };

struct rating_call {
    struct account_name name;
    bool sets;
    enum rating_choice rating;
};

static bool consult(struct db *db, void *context, struct error *error)
{
    struct rating_call *call = context;
    struct account account;
    struct preferences preferences;
    if (!accounts_find_by_name(db, &call->name, &account, error) ||
        !preferences_load(db, account.id, &preferences, error))
        return false;
    call->name = account.name;
    preferences.rating = call->rating = call->sets ? call->rating : preferences.rating;
    return !call->sets || preferences_save(db, account.id, &preferences, error);
}

static enum exit_status run(const struct call *call)
{
    const char *wanted = call->options[OPTION_SET];
    struct rating_call rating = {.sets = wanted != NULL};
    if (wanted && !rating_choice_parse(wanted, &rating.rating))
        return command_wrong_call(call, "--set takes PG, M or A");
    struct error error;
    if (!account_name_parse(call->operands[0], &rating.name, &error))
        return command_fail(&error);

    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded = grid && db_transaction(grid_db(grid), consult, &rating, &error);
    grid_close(grid);
    if (!succeeded)
        return command_fail(&error);
    printf("%s %s may enter regions rated up to %s.\n", rating.name.first, rating.name.last,
           rating_choice_name(rating.rating));
    return EXIT_OK;
}

const struct command user_rating_command = {
    .name = "user rating",
    .summary = "Show or set the highest maturity rating that an account sees",
    .operands = {"\"First Last\""},
    .options = {[OPTION_SET] = {"set", "RATING", "PG (General), M (Moderate) or A (Adult)"}},
    .run = run,
};
