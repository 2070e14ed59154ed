/* The operator's terms for money. `serve` stores them from its configuration, so that commands and
 * transactions all read the same ones. */
#pragma once

#include "db/db.h"

enum { ECONOMY_SYMBOL_SIZE = 16, ECONOMY_MAX_AMOUNT = 1000 * 1000 * 1000 };

struct economy {
    uint32_t starting_balance, upload_fee, group_fee;
    char symbol[ECONOMY_SYMBOL_SIZE];
};

struct economy economy_defaults(void);

/* The defaults, until something has been stored. */
bool economy_read(struct db *db, struct economy *economy, struct error *error);
bool economy_store(struct db *db, const struct economy *economy, struct error *error);
