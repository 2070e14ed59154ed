/* A CSV file of accounts, as spreadsheets save it. */
#pragma once

#include "grid/accounts.h"

enum {
    SHEET_MAX_BYTES = 32 << 20,
    SHEET_MAX_ROWS = 100000,
    SHEET_MAX_HEADER_LINE = 50, /* what stands above the header is taken for a title */
};

/* The text is the sheet's. */
struct sheet_row {
    size_t line;
    struct account_name name;
    char *password;
    char *email;
    lludp_uuid id; /* null if none is given */
};

struct account_sheet {
    struct sheet_row *rows;
    size_t row_count;
};

/* Called for each line that is wrong. */
typedef void sheet_complaint(size_t line, const struct error *error, void *context);

/* Keeps the good rows and complains of the others, among them each repeat of a name. False only if
 * the file as a whole is unusable. Free the sheet either way. */
bool account_sheet_read(const char *path, struct account_sheet *sheet, sheet_complaint *complain,
                        void *context, struct error *error);

void account_sheet_free(struct account_sheet *sheet);
