/* What the commands that read or write a file of content share. */
#pragma once

#include "archive/oar.h"
#include "cli/command.h"
#include "grid/accounts.h"

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

struct meter {
    const char *stage;
    int percent; /* starts as -1 */
};

/* It shows nothing unless standard error is a terminal. */
struct oar_progress meter_progress(struct meter *meter);
void meter_clear(void);

/* For a command to which a new world would be of no use. NULL on failure. */
struct grid *transfer_open_existing(const struct call *call, struct error *error);

/* Reports "cannot ACTION PATH: " and the error. */
enum exit_status transfer_fail(const char *action, const char *path, struct error *error);

#define REGION_OPTION                                                                              \
    {                                                                                              \
        "region", "NAME", "which region (default: the first)"                                      \
    }

/* That of REGION_OPTION, whose value is NULL if it was not given. A missing one is explained. */
bool transfer_find_region(struct db *db, const char *name, struct region_record *region,
                          struct error *error);

/* A missing account is explained. */
bool transfer_find_account(struct db *db, const struct account_name *name, struct account *account,
                           struct error *error);
