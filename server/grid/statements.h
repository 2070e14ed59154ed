/* Reading the ledger. Nothing here writes. */
#pragma once

#include "grid/ledger.h"

/* For a person who has no purse yet, the starting balance. */
bool statements_balance(struct db *db, lludp_uuid holder_id, int64_t *balance, struct error *error);

/* The entries of one purse, from one time until just before another. */
struct statement_span {
    lludp_uuid holder_id;
    int64_t from_unix_s, to_unix_s;
};

/* Its text is borrowed. */
struct statement_line {
    int64_t unix_s, amount, balance;
    enum transfer_kind kind;
    const char *other_name; /* empty for the system */
    const char *description;
};

enum statement_lines { STATEMENT_ALL, STATEMENT_INCOME };

/* The newest `limit`, oldest first. */
bool statements_list(struct db *db, const struct statement_span *span, enum statement_lines which,
                     int64_t limit, void (*visit)(const struct statement_line *line, void *context),
                     void *context, struct error *error);

enum { STATEMENT_MAX_KINDS = 16 };

struct statement_totals {
    int64_t income, spending; /* neither is negative */
    size_t kind_count;
    struct {
        enum transfer_kind kind;
        int64_t amount;
    } kinds[STATEMENT_MAX_KINDS];
};

bool statements_total(struct db *db, const struct statement_span *span,
                      struct statement_totals *totals, struct error *error);

/* Such as "Land sale". */
const char *statements_kind_name(enum transfer_kind kind);

/* Reports each way in which the ledger disagrees with itself. It reads every entry. */
bool statements_check(struct db *db, void (*report)(const char *fault, void *context),
                      void *context, struct error *error);
