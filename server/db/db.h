/* One connection to the database, whatever its engine. One thread uses it at a time.
 *
 * SQL is written once for every engine, with parameters $1, $2, ... It is always a literal: values
 * travel as arguments. Each statement is prepared once per connection.
 *
 *     struct db_rows *rows = db_query(db, "SELECT name FROM regions WHERE size_m > $1",
 *                                     DB_ARGUMENTS(db_integer(256)), error);
 *     while (db_next(rows))
 *         puts(db_column_text(rows, 0));
 *     return db_finish(rows, error);
 */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

struct db;
struct db_rows;

/* Opens or creates a SQLite file and brings its schema up to date. Refuses a file that is damaged,
 * another program's or from a newer Skerry. */
struct db *db_open_sqlite(const char *path, struct error *error);
/* The same for the PostgreSQL database at a URL, which must exist. No error quotes the URL, since
 * it may hold a password. A lost connection is made again when it is next needed. */
struct db *db_open_postgres(const char *url, struct error *error);
/* Takes NULL. */
void db_close(struct db *db);

/* Judges by the scheme alone. */
bool db_is_postgres_url(const char *text);
/* Does not connect. */
bool db_check_postgres_url(const char *url, struct error *error);
/* Whether that database has no tables yet. It stays as it is. */
bool db_postgres_is_empty(const char *url, bool *is_empty, struct error *error);

/* Arguments. Text and bytes are borrowed until the statement ends. */

enum db_type { DB_NULL, DB_INTEGER, DB_REAL, DB_TEXT, DB_BLOB, DB_UUID };

struct db_value {
    enum db_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
        lludp_bytes blob;
        lludp_uuid uuid;
    };
};

struct db_arguments {
    const struct db_value *values;
    size_t count;
};

#define DB_ARGUMENTS(...)                                                                          \
    ((struct db_arguments){(const struct db_value[]){__VA_ARGS__},                                 \
                           sizeof((const struct db_value[]){__VA_ARGS__}) /                        \
                               sizeof(struct db_value)})
#define DB_NO_ARGUMENTS ((struct db_arguments){NULL, 0})

static inline struct db_value db_null(void)
{
    return (struct db_value){.type = DB_NULL};
}

static inline struct db_value db_integer(int64_t integer)
{
    return (struct db_value){.type = DB_INTEGER, .integer = integer};
}

/* NaN is refused, because engines disagree about it. */
static inline struct db_value db_real(double real)
{
    return (struct db_value){.type = DB_REAL, .real = real};
}

/* Anything but well-formed UTF-8 is refused. */
static inline struct db_value db_text(const char *text)
{
    return (struct db_value){.type = DB_TEXT, .text = text};
}

static inline struct db_value db_blob(const void *data, size_t size)
{
    return (struct db_value){.type = DB_BLOB, .blob = {data, size}};
}

/* The null id is stored as sixteen zeros, not as NULL. */
static inline struct db_value db_uuid(lludp_uuid uuid)
{
    return (struct db_value){.type = DB_UUID, .uuid = uuid};
}

/* Statements that return no rows. */

bool db_run(struct db *db, const char *sql, struct db_arguments arguments, struct error *error);

/* How many rows the last db_run inserted, updated or deleted: the test of a conditional write. */
int64_t db_changed_rows(const struct db *db);

/* Queries. A failure at any point ends the rows early and is reported by db_finish, which must be
 * called; db_next and db_finish take the NULL of a failed db_query. */

struct db_rows *db_query(struct db *db, const char *sql, struct db_arguments arguments,
                         struct error *error);
bool db_next(struct db_rows *rows);
bool db_finish(struct db_rows *rows, struct error *error);

/* The engine's check of its own structures and of every foreign key: a row for each fault, whose
 * one column describes it. It reads the whole database. */
struct db_rows *db_query_faults(struct db *db, struct error *error);

/* The first column of the first row, or 0 if there is none. */
bool db_query_integer(struct db *db, const char *sql, struct db_arguments arguments,
                      int64_t *result, struct error *error);

/* Columns count from 0. NULL reads as 0, "", no bytes or the null id. Text and bytes are valid
 * until the next db_next or db_finish. */
int64_t db_column_integer(struct db_rows *rows, int column);
double db_column_real(struct db_rows *rows, int column);
const char *db_column_text(struct db_rows *rows, int column);
lludp_bytes db_column_blob(struct db_rows *rows, int column);
lludp_uuid db_column_uuid(struct db_rows *rows, int column);

/* Transactions. One that starts inside another joins it. Once a statement or an inner transaction
 * has failed, so does everything else up to the outermost one's end. */

typedef bool db_work(struct db *db, void *context, struct error *error);

/* Commits durably if `work` returns true; otherwise none of it happened. After ERROR_BUSY, a
 * conflict with another writer, `work` is run again, so whatever else it does must bear repeating.
 * On PostgreSQL that can be at any statement or at the commit. If the server goes away during the
 * commit and cannot tell its outcome, the error says so and nothing is run again. */
bool db_transaction(struct db *db, db_work *work, void *context, struct error *error);

/* Runs `work` once, with all its queries seeing the same moment. It must not write. It never waits
 * for a writer. */
bool db_snapshot(struct db *db, db_work *work, void *context, struct error *error);

/* Something to do when the present transaction has ended. It is the first member of the caller's
 * own struct. Sequels run in the order added, each exactly once, also after a rollback. */
struct db_sequel {
    void (*run)(struct db_sequel *sequel, bool is_committed);
    struct db_sequel *next;
};

/* Fails outside a transaction. */
bool db_add_sequel(struct db *db, struct db_sequel *sequel, struct error *error);

/* Whatever the connection's owner keeps with it; NULL at first. */
void db_set_context(struct db *db, void *context);
void *db_context(const struct db *db);
