/* What a connection has done, for the metrics. */
#pragma once

#include <stdint.h>

struct db;

struct db_totals {
    uint64_t statements;
    uint64_t commits;
    uint64_t conflicts; /* with another writer, after which a transaction was run again */
    uint64_t failures;  /* of the engine, its disk or the link to it */
};

/* Adds to `sum` what it has done since it was last asked. */
void db_collect_totals(struct db *db, struct db_totals *sum);
