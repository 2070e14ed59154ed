/* skerry money grant and skerry money show. Both work while the server runs. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/transfer.h"
#include "grid/accounts.h"
#include "grid/statements.h"

enum { OPTION_NOTE, OPTION_LAST = OPTION_NOTE };
enum { DEFAULT_LINES = 20, MAX_DIGITS = 10, ESCAPED_SIZE = 4 * LEDGER_DESCRIPTION_SIZE };

/* 0 unless it is a whole number from 1 to LEDGER_MAX_BALANCE. */
static int64_t read_number(const char *text)
{
    if (strlen(text) > MAX_DIGITS || text[strspn(text, "0123456789")])
        return 0;
    const int64_t number = strtoll(text, NULL, 10);
    return number <= LEDGER_MAX_BALANCE ? number : 0;
}

struct request {
    struct account account;
    int64_t amount, line_count, balance;
    const char *note;
};

static enum exit_status run_for_account(const struct call *call, struct request *request,
                                        bool (*act)(struct db *, struct request *, struct error *))
{
    struct error error;
    struct account_name name;
    if (!account_name_parse(call->operands[0], &name, &error))
        return command_fail(&error);
    struct grid *grid = transfer_open_existing(call, &error);
    const bool succeeded = grid &&
                           accounts_find_by_name(grid_db(grid), &name, &request->account, &error) &&
                           act(grid_db(grid), request, &error);
    grid_close(grid);
    if (!succeeded)
        return command_fail(&error);
    printf("%s %s has %" PRId64 ".\n", request->account.name.first, request->account.name.last,
           request->balance);
    return EXIT_OK;
}

static bool write_grant(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    const struct transfer grant = {.kind = TRANSFER_GRANT,
                                   .payee_id = request->account.id,
                                   .amount = request->amount,
                                   .description = request->note ? request->note : ""};
    return ledger_transfer(db, &grant, error) &&
           ledger_balance(db, grant.payee_id, &request->balance, error);
}

static bool grant(struct db *db, struct request *request, struct error *error)
{
    return db_transaction(db, write_grant, request, error);
}

static enum exit_status run_grant(const struct call *call)
{
    struct request request = {.amount = read_number(call->operands[1]),
                              .note = call->options[OPTION_NOTE]};
    if (request.amount == 0)
        return command_wrong_call(call, "the amount must be a whole number from 1 to %d",
                                  LEDGER_MAX_BALANCE);
    return run_for_account(call, &request, grant);
}

const struct command money_grant_command = {
    .name = "money grant",
    .summary = "Create money, and give it to an account",
    .operands = {"\"First Last\"", "AMOUNT"},
    .options = {[OPTION_NOTE] = {"note", "TEXT", "what the statement says about it"}},
    .run = run_grant,
};

/* What users typed is escaped, so it can neither steer a terminal nor forge a line. */
static void print_text(const char *before, const char *text)
{
    char escaped[ESCAPED_SIZE];
    text_escape(escaped, sizeof escaped, text);
    if (*text)
        printf("%s%s", before, escaped);
}

static void print_line(const struct statement_line *line, void *context)
{
    (void)context;
    printf("%s UTC %+11" PRId64 " %10" PRId64 "  %s", clock_format(line->unix_s).text, line->amount,
           line->balance, statements_kind_name(line->kind));
    print_text(line->amount > 0 ? " from " : " to ", line->other_name);
    print_text(": ", line->description);
    putchar('\n');
}

static bool read_statement(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    const struct statement_span ever = {request->account.id, 0, INT64_MAX};
    return statements_list(db, &ever, STATEMENT_ALL, request->line_count, print_line, NULL,
                           error) &&
           statements_balance(db, ever.holder_id, &request->balance, error);
}

static bool show(struct db *db, struct request *request, struct error *error)
{
    return db_snapshot(db, read_statement, request, error);
}

static enum exit_status run_show(const struct call *call)
{
    const char *last = call->options[OPTION_LAST];
    struct request request = {.line_count = last ? read_number(last) : DEFAULT_LINES};
    if (request.line_count == 0)
        return command_wrong_call(call, "--last takes a whole number above 0");
    return run_for_account(call, &request, show);
}

const struct command money_show_command = {
    .name = "money show",
    .summary = "Show an account's statement and balance",
    .operands = {"\"First Last\""},
    .options = {[OPTION_LAST] = {"last", "N", "how many of the newest entries; default 20"}},
    .run = run_show,
};
