/* What an engine supplies. Caching, checks, transactions and migrations are the same for all. */
#pragma once

#include <stdatomic.h>

#include "db/db.h"
#include "db/totals.h"

/* Each driver defines these for itself. */
struct db_connection;
struct db_statement;

enum db_step { DB_STEP_ROW, DB_STEP_DONE, DB_STEP_FAILED };

/* A word in braces that the schema uses, and how this engine spells it. */
struct db_spelling {
    const char *word;
    const char *sql;
};

/* A conflict with another connection is reported as ERROR_BUSY. */
struct db_driver {
    const struct db_spelling *spellings; /* ends with an empty entry */
    const char *begin_transaction;
    const char *begin_snapshot;
    const char *lock_schema;     /* a script that starts a transaction's migrations */
    const char *lift_time_limit; /* a script after which the transaction's statements may be slow */
    const char *find_faults;     /* see db_query_faults() */
    int max_transaction_attempts;

    void (*close)(struct db_connection *connection);
    bool (*run_script)(struct db_connection *connection, const char *sql, struct error *error);
    bool (*commit)(struct db_connection *connection, struct error *error);
    /* Also after a commit that failed, and when the engine has rolled back by itself. */
    void (*roll_back)(struct db_connection *connection);
    int64_t (*changed_rows)(struct db_connection *connection);

    /* 0 for an empty database. */
    bool (*read_version)(struct db_connection *connection, int *version, struct error *error);
    bool (*write_version)(struct db_connection *connection, int version, struct error *error);

    struct db_statement *(*prepare)(struct db_connection *connection, const char *sql,
                                    struct error *error);
    bool (*bind)(struct db_statement *statement, struct db_arguments arguments,
                 struct error *error);
    enum db_step (*step)(struct db_statement *statement, struct error *error);
    struct db_value (*column)(struct db_statement *statement, int column, enum db_type type);
    void (*reset)(struct db_statement *statement);
    void (*discard)(struct db_statement *statement);

    /* See db/bell.h. */
    bool (*ring_bell)(struct db *db, lludp_uuid bell_id, struct error *error);
    bool (*watch_bell)(struct db *db, lludp_uuid bell_id, struct error *error);
    bool (*await_bell)(struct db *db, int descriptor);
};

enum db_state { DB_IDLE, DB_IN_SNAPSHOT, DB_IN_TRANSACTION, DB_IN_FAILED_TRANSACTION };

struct db {
    const struct db_driver *driver;
    struct db_connection *connection;
    struct db_rows *idle_statements; /* the most recently used first */
    size_t idle_statement_count;
    enum db_state state;
    struct db_sequel *first_sequel, *last_sequel;
    atomic_bool *is_in_doubt; /* see db/doubt.h */
    void *context;
    struct db_totals totals;
    struct error failure; /* the latest; in a failed transaction, the first */
};

/* Takes the connection, and closes it on failure. */
struct db *db_create(const struct db_driver *driver, struct db_connection *connection,
                     struct error *error);

/* As db_open_sqlite and db_open_postgres, but they leave the schema as it is. */
struct db *db_connect_sqlite(const char *path, struct error *error);
struct db *db_connect_postgres(const char *url, struct error *error);
