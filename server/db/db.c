/* Statements and transactions over any driver.
 *
 * A statement in use is out of the cache, so the same SQL can be run again while its rows are being
 * read. A failure spoils its whole transaction, as PostgreSQL has it: SQLite would carry on, and
 * after a full disk would even commit the remaining statements one by one. */
#include "db/driver.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "db/bell.h"
#include "db/doubt.h"

enum { MAX_CACHED_STATEMENTS = 256, RETRY_PERIOD_MS = 15000, PAUSE_PER_ATTEMPT_MS = 3 };

struct db_rows {
    struct db *db;
    struct db_rows *next_idle;
    struct db_statement *statement;
    enum db_step last_step;
    char sql[];
};

struct db *db_create(const struct db_driver *driver, struct db_connection *connection,
                     struct error *error)
{
    struct db *db = calloc(1, sizeof *db);
    if (!db) {
        driver->close(connection);
        error_no_memory(error);
        return NULL;
    }
    db->driver = driver;
    db->connection = connection;
    return db;
}

static void discard(struct db_rows *rows)
{
    rows->db->driver->discard(rows->statement);
    free(rows);
}

void db_close(struct db *db)
{
    if (!db)
        return;
    while (db->idle_statements) {
        struct db_rows *rows = db->idle_statements;
        db->idle_statements = rows->next_idle;
        discard(rows);
    }
    db->driver->close(db->connection);
    free(db);
}

static void note_failure(struct db *db, const struct error *error)
{
    db->totals.failures += db->state == DB_IDLE && error->kind == ERROR_FAILED;
    if (db->state != DB_IN_FAILED_TRANSACTION)
        db->failure = *error;
    if (db->state == DB_IN_TRANSACTION)
        db->state = DB_IN_FAILED_TRANSACTION;
}

static bool check_not_failed(const struct db *db, struct error *error)
{
    if (db->state != DB_IN_FAILED_TRANSACTION)
        return true;
    *error = db->failure;
    return false;
}

static bool check_arguments(struct db_arguments arguments, struct error *error)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const struct db_value *value = &arguments.values[i];
        if (value->type == DB_REAL && isnan(value->real))
            return error_set_kind(error, ERROR_REFUSED, "a value to be stored is not a number");
        if (value->type == DB_TEXT &&
            value->text[lludp_utf8_prefix(value->text, strlen(value->text))])
            return error_set_kind(error, ERROR_REFUSED, "a text to be stored is not UTF-8");
    }
    return true;
}

static struct db_rows *take_statement(struct db *db, const char *sql, struct error *error)
{
    for (struct db_rows **link = &db->idle_statements; *link; link = &(*link)->next_idle) {
        struct db_rows *rows = *link;
        if (strcmp(rows->sql, sql) == 0) {
            *link = rows->next_idle;
            db->idle_statement_count--;
            return rows;
        }
    }

    const size_t size = strlen(sql) + 1;
    struct db_rows *rows = calloc(1, sizeof *rows + size);
    if (!rows) {
        error_no_memory(error);
        return NULL;
    }
    rows->db = db;
    memcpy(rows->sql, sql, size);
    rows->statement = db->driver->prepare(db->connection, sql, error);
    if (rows->statement)
        return rows;
    free(rows);
    return NULL;
}

static void put_statement_back(struct db_rows *rows)
{
    struct db *db = rows->db;
    if (db->idle_statement_count == MAX_CACHED_STATEMENTS) {
        discard(rows);
        return;
    }
    db->driver->reset(rows->statement);
    rows->next_idle = db->idle_statements;
    db->idle_statements = rows;
    db->idle_statement_count++;
}

struct db_rows *db_query(struct db *db, const char *sql, struct db_arguments arguments,
                         struct error *error)
{
    db->totals.statements++;
    struct db_rows *rows = NULL;
    if (check_not_failed(db, error) && check_arguments(arguments, error))
        rows = take_statement(db, sql, error);
    if (rows && db->driver->bind(rows->statement, arguments, error)) {
        rows->last_step = DB_STEP_ROW;
        return rows;
    }
    if (rows)
        put_statement_back(rows);
    note_failure(db, error);
    return NULL;
}

bool db_next(struct db_rows *rows)
{
    if (!rows || rows->last_step != DB_STEP_ROW)
        return false;
    struct error error;
    rows->last_step = rows->db->driver->step(rows->statement, &error);
    if (rows->last_step == DB_STEP_FAILED)
        note_failure(rows->db, &error);
    return rows->last_step == DB_STEP_ROW;
}

bool db_finish(struct db_rows *rows, struct error *error)
{
    if (!rows)
        return false;
    const bool succeeded = rows->last_step != DB_STEP_FAILED;
    if (!succeeded)
        *error = rows->db->failure;
    put_statement_back(rows);
    return succeeded;
}

bool db_run(struct db *db, const char *sql, struct db_arguments arguments, struct error *error)
{
    struct db_rows *rows = db_query(db, sql, arguments, error);
    while (db_next(rows))
        continue;
    return db_finish(rows, error);
}

int64_t db_changed_rows(const struct db *db)
{
    return db->driver->changed_rows(db->connection);
}

struct db_rows *db_query_faults(struct db *db, struct error *error)
{
    return db_query(db, db->driver->find_faults, DB_NO_ARGUMENTS, error);
}

bool db_query_integer(struct db *db, const char *sql, struct db_arguments arguments,
                      int64_t *result, struct error *error)
{
    struct db_rows *rows = db_query(db, sql, arguments, error);
    *result = db_next(rows) ? db_column_integer(rows, 0) : 0;
    /* A write with RETURNING commits, and so can fail, only at its end. */
    while (db_next(rows))
        continue;
    return db_finish(rows, error);
}

static struct db_value column_as(struct db_rows *rows, int column, enum db_type type)
{
    return rows->db->driver->column(rows->statement, column, type);
}

int64_t db_column_integer(struct db_rows *rows, int column)
{
    return column_as(rows, column, DB_INTEGER).integer;
}

double db_column_real(struct db_rows *rows, int column)
{
    return column_as(rows, column, DB_REAL).real;
}

const char *db_column_text(struct db_rows *rows, int column)
{
    return column_as(rows, column, DB_TEXT).text;
}

lludp_bytes db_column_blob(struct db_rows *rows, int column)
{
    return column_as(rows, column, DB_BLOB).blob;
}

lludp_uuid db_column_uuid(struct db_rows *rows, int column)
{
    return column_as(rows, column, DB_UUID).uuid;
}

void db_set_context(struct db *db, void *context)
{
    db->context = context;
}

void *db_context(const struct db *db)
{
    return db->context;
}

void db_collect_totals(struct db *db, struct db_totals *sum)
{
    sum->statements += db->totals.statements;
    sum->commits += db->totals.commits;
    sum->conflicts += db->totals.conflicts;
    sum->failures += db->totals.failures;
    db->totals = (struct db_totals){0};
}

bool db_add_sequel(struct db *db, struct db_sequel *sequel, struct error *error)
{
    if (!check_not_failed(db, error))
        return false;
    if (db->state != DB_IN_TRANSACTION)
        return error_set(error, "this can be done only inside a transaction");
    sequel->next = NULL;
    *(db->first_sequel ? &db->last_sequel->next : &db->first_sequel) = sequel;
    db->last_sequel = sequel;
    return true;
}

static void run_sequels(struct db *db, bool is_committed)
{
    while (db->first_sequel) {
        struct db_sequel *sequel = db->first_sequel;
        db->first_sequel = sequel->next;
        sequel->run(sequel, is_committed);
    }
}

static bool run_between_begin_and_commit(struct db *db, const char *begin, enum db_state state,
                                         db_work *work, void *context, struct error *error)
{
    /* The first request after a long rest can be the one to find that the connection is dead. */
    if (!db_run(db, begin, DB_NO_ARGUMENTS, error) &&
        !(error->is_database_away && db_run(db, begin, DB_NO_ARGUMENTS, error)))
        return false;
    db->state = state;
    db->is_in_doubt = NULL;
    const bool committed = work(db, context, error) && check_not_failed(db, error) &&
                           db->driver->commit(db->connection, error);
    db->state = DB_IDLE;
    db->totals.commits += committed && state == DB_IN_TRANSACTION;
    db->totals.failures += !committed && error->kind == ERROR_FAILED;
    if (!committed)
        db->driver->roll_back(db->connection);
    if (!committed && db->is_in_doubt && error->may_be_saved)
        *db->is_in_doubt = true;
    run_sequels(db, committed);
    return committed;
}

bool db_transaction(struct db *db, db_work *work, void *context, struct error *error)
{
    if (db->state == DB_IN_SNAPSHOT)
        return error_set(error, "a transaction cannot start inside a snapshot");
    if (db->state != DB_IDLE) {
        if (work(db, context, error))
            return true;
        note_failure(db, error);
        return false;
    }
    lludp_time_ms deadline_ms = 0;
    for (int attempt = 1;; attempt++) {
        if (run_between_begin_and_commit(db, db->driver->begin_transaction, DB_IN_TRANSACTION, work,
                                         context, error))
            return true;
        if (attempt == 1)
            deadline_ms = clock_now_ms() + RETRY_PERIOD_MS;
        if (error->kind != ERROR_BUSY || attempt == db->driver->max_transaction_attempts ||
            clock_now_ms() > deadline_ms)
            return false;
        db->totals.conflicts++;
        /* Random, so that two rivals do not meet again. */
        poll(NULL, 0, (int)random_below((uint32_t)attempt * PAUSE_PER_ATTEMPT_MS));
    }
}

void db_report_doubt_to(struct db *db, atomic_bool *is_in_doubt)
{
    db->is_in_doubt = is_in_doubt;
}

struct repeatable {
    db_work *work;
    void *context;
};

static bool work_unreported(struct db *db, void *context, struct error *error)
{
    const struct repeatable *repeatable = context;
    const bool succeeded = repeatable->work(db, repeatable->context, error);
    db->is_in_doubt = NULL;
    return succeeded;
}

bool db_repeatable_transaction(struct db *db, db_work *work, void *context, struct error *error)
{
    return db_transaction(db, work_unreported, &(struct repeatable){work, context}, error);
}

bool db_snapshot(struct db *db, db_work *work, void *context, struct error *error)
{
    if (db->state != DB_IDLE)
        return work(db, context, error);
    return run_between_begin_and_commit(db, db->driver->begin_snapshot, DB_IN_SNAPSHOT, work,
                                        context, error);
}

bool db_ring_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    return db->driver->ring_bell(db, bell_id, error);
}

bool db_watch_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    return db->driver->watch_bell(db, bell_id, error);
}

bool db_await_bell(struct db *db, int descriptor)
{
    return db->driver->await_bell(db, descriptor);
}
