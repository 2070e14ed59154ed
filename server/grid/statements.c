/* Queries over purses and their entries. Sums are cast, since PostgreSQL would widen them. */
#include "grid/statements.h"

#include <stdio.h>

bool statements_balance(struct db *db, lludp_uuid holder_id, int64_t *balance, struct error *error)
{
    struct economy economy;
    return economy_read(db, &economy, error) &&
           db_query_integer(db,
                            "SELECT coalesce((SELECT balance FROM purses WHERE holder_id = $1),"
                            " (SELECT CAST($2 AS BIGINT) FROM accounts WHERE id = $1))"
                            " + (SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM dividends"
                            " WHERE account_id = $1)",
                            DB_ARGUMENTS(db_uuid(holder_id), db_integer(economy.starting_balance)),
                            balance, error);
}

#define IN_SPAN " FROM ledger_entries WHERE holder_id = $1 AND made_at >= $2 AND made_at < $3"
#define SPAN_ARGUMENTS(span)                                                                       \
    db_uuid((span)->holder_id), db_integer((span)->from_unix_s), db_integer((span)->to_unix_s)

bool statements_list(struct db *db, const struct statement_span *span, enum statement_lines which,
                     int64_t limit, void (*visit)(const struct statement_line *line, void *context),
                     void *context, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT made_at, amount, balance, kind,"
        " coalesce(a.first_name || ' ' || a.last_name, g.name), description"
        " FROM (SELECT *" IN_SPAN " AND amount > $4 ORDER BY made_at DESC, number DESC LIMIT $5)"
        " AS newest LEFT JOIN accounts AS a ON a.id = other_id"
        " LEFT JOIN groups AS g ON g.id = other_id ORDER BY number",
        DB_ARGUMENTS(SPAN_ARGUMENTS(span), db_integer(which == STATEMENT_INCOME ? 0 : INT64_MIN),
                     db_integer(limit)),
        error);
    while (db_next(rows)) {
        const struct statement_line line = {
            .unix_s = db_column_integer(rows, 0),
            .amount = db_column_integer(rows, 1),
            .balance = db_column_integer(rows, 2),
            .kind = (enum transfer_kind)db_column_integer(rows, 3),
            .other_name = db_column_text(rows, 4),
            .description = db_column_text(rows, 5),
        };
        visit(&line, context);
    }
    return db_finish(rows, error);
}

bool statements_total(struct db *db, const struct statement_span *span,
                      struct statement_totals *totals, struct error *error)
{
    *totals = (struct statement_totals){0};
    struct db_rows *rows =
        db_query(db,
                 "SELECT kind, CAST(sum(amount) AS BIGINT),"
                 " CAST(sum(CASE WHEN amount > 0 THEN amount END) AS BIGINT)" IN_SPAN
                 " GROUP BY kind ORDER BY kind",
                 DB_ARGUMENTS(SPAN_ARGUMENTS(span)), error);
    for (; totals->kind_count < STATEMENT_MAX_KINDS && db_next(rows); totals->kind_count++) {
        const int64_t amount = db_column_integer(rows, 1), income = db_column_integer(rows, 2);
        totals->kinds[totals->kind_count].kind = (enum transfer_kind)db_column_integer(rows, 0);
        totals->kinds[totals->kind_count].amount = amount;
        totals->income += income;
        totals->spending += income - amount;
    }
    return db_finish(rows, error);
}

const char *statements_kind_name(enum transfer_kind kind)
{
    static const struct {
        enum transfer_kind kind;
        const char *name;
    } NAMES[] = {
        {TRANSFER_GROUP_FEE, "Group fee"},
        {TRANSFER_ENROLMENT_FEE, "Enrolment fee"},
        {TRANSFER_UPLOAD_FEE, "Upload fee"},
        {TRANSFER_CLASSIFIED_FEE, "Classified"},
        {TRANSFER_OBJECT_SALE, "Object sale"},
        {TRANSFER_GIFT, "Payment"},
        {TRANSFER_LAND_SALE, "Land sale"},
        {TRANSFER_PASS_SALE, "Land pass"},
        {TRANSFER_OBJECT_PAYMENT, "Payment to object"},
        {TRANSFER_DIVIDEND, "Dividend"},
        {TRANSFER_GRANT, "Grant"},
        {TRANSFER_STARTING_BALANCE, "Starting balance"},
    };
    for (size_t i = 0; i < sizeof NAMES / sizeof NAMES[0]; i++) {
        if (NAMES[i].kind == kind)
            return NAMES[i].name;
    }
    return "Other";
}

/* Each query lists the ids of what is wrong. Together the first two imply that the total is 0. */
static const struct {
    const char *thing, *fault, *sql;
} CHECKS[] = {
    {"transfer", "is not two entries that cancel",
     "SELECT transfer_id FROM ledger_entries GROUP BY transfer_id"
     " HAVING count(*) <> 2 OR sum(amount) <> 0"},
    {"the purse of", "disagrees with its entries",
     "SELECT p.holder_id FROM purses AS p LEFT JOIN ledger_entries AS e"
     " ON e.holder_id = p.holder_id GROUP BY p.holder_id, p.balance, entry_count"
     " HAVING coalesce(sum(amount), 0) <> p.balance OR count(number) <> entry_count"},
    {"the purse of", "has an entry that does not follow from the one before",
     "SELECT DISTINCT e.holder_id FROM ledger_entries AS e LEFT JOIN ledger_entries AS earlier"
     " ON earlier.holder_id = e.holder_id AND earlier.number = e.number - 1"
     " WHERE coalesce(earlier.balance, 0) + e.amount <> e.balance"},
    {"the purse of", "has been overdrawn",
     "SELECT DISTINCT p.holder_id FROM purses AS p JOIN ledger_entries AS e"
     " ON e.holder_id = p.holder_id WHERE holder <> 0 AND e.balance < 0"},
    {"the purse of", "holds less than its members are owed",
     "SELECT holder_id FROM purses JOIN dividends ON group_id = holder_id"
     " GROUP BY holder_id, balance HAVING sum(amount) > balance"},
    {"the purse of", "holds money, but its holder has gone",
     "SELECT holder_id FROM purses WHERE holder <> 0 AND balance <> 0"
     " AND holder_id NOT IN (SELECT id FROM accounts UNION ALL SELECT id FROM groups)"},
};

bool statements_check(struct db *db, void (*report)(const char *fault, void *context),
                      void *context, struct error *error)
{
    bool is_checked = true;
    for (size_t i = 0; is_checked && i < sizeof CHECKS / sizeof CHECKS[0]; i++) {
        struct db_rows *rows = db_query(db, CHECKS[i].sql, DB_NO_ARGUMENTS, error);
        while (db_next(rows)) {
            char fault[ERROR_TEXT_SIZE];
            snprintf(fault, sizeof fault, "%s %s %s", CHECKS[i].thing,
                     lludp_uuid_format(db_column_uuid(rows, 0)).text, CHECKS[i].fault);
            report(fault, context);
        }
        is_checked = db_finish(rows, error);
    }
    return is_checked;
}
