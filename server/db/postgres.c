/* The PostgreSQL driver. The tables are in the first schema of the search path.
 *
 * A statement is prepared on its first use in a session, with the types of its arguments. Its rows
 * arrive one at a time. A session carries one request, so when another statement starts, the rows
 * still to come are moved to a spool. */
#include "db/postgres.h"

#include <inttypes.h>
#include <stdlib.h>

#include "db/postgres_values.h"
#include "db/row_spool.h"

enum { MAX_PARAMETERS = 64, MAX_COLUMNS = 64, BINARY_FORMAT = 1, MAX_TRANSACTION_ATTEMPTS = 32 };

/* The server keeps a plan until its table is analysed, which cannot happen during an import. One
 * made for an almost empty table may use the wrong index, which makes the import quadratic. */
enum { RUNS_PER_PLANNING = 2048 };

/* Text is ordered by its bytes, as in SQLite. */
static const struct db_spelling SPELLINGS[] = {
    {"{integer}", "bigint"},
    {"{real}", "double precision"},
    {"{text}", "text COLLATE \"C\""},
    {"{blob}", "bytea"},
    {"{uuid}", "uuid"},
    {"{clustered}", ""},
    {NULL, NULL},
};

struct db_connection {
    struct postgres_link link;
    struct db_statement *running; /* the one whose results the session has yet to deliver */
    struct buffer deallocations;  /* SQL, run when the session is next between transactions */
    uint64_t statement_count, run_count;
    int64_t changed_rows;
};

struct db_statement {
    struct db_connection *connection;
    char name[24];
    unsigned generation; /* of the session that knows the name; 0 for none */
    size_t parameter_count, column_count;
    Oid parameter_types[MAX_PARAMETERS], column_types[MAX_COLUMNS];
    lludp_bytes fields[MAX_COLUMNS]; /* in `row` or in the spool */
    PGresult *row;
    struct row_spool spool;
    size_t spooled_count;
    bool has_failed;       /* after the spooled rows */
    struct error *failure; /* NULL if there was no memory for it */
    char sql[];
};

static void note_changes(struct db_connection *connection, PGresult *result)
{
    const char *count = libpq.cmdTuples(result);
    if (*count && strncmp(libpq.cmdStatus(result), "SELECT", strlen("SELECT")) != 0)
        connection->changed_rows = strtoll(count, NULL, 10);
}

/* The running statement's next row. */
static enum db_step fetch(struct db_connection *connection, PGresult **row, struct error *error)
{
    bool is_sound;
    while ((is_sound = postgres_link_next(&connection->link, row, error)) && *row) {
        if (libpq.resultStatus(*row) == PGRES_SINGLE_TUPLE)
            return DB_STEP_ROW;
        note_changes(connection, *row);
        libpq.clear(*row);
    }
    connection->running = NULL;
    return is_sound ? DB_STEP_DONE : DB_STEP_FAILED;
}

static bool read_fields(struct db_statement *statement, const PGresult *row, lludp_bytes *fields,
                        struct error *error)
{
    const int count = libpq.nfields(row);
    if (count > MAX_COLUMNS)
        return error_set(error, "a query has more than %d columns", MAX_COLUMNS);
    statement->column_count = (size_t)count;
    for (int i = 0; i < count; i++) {
        statement->column_types[i] = libpq.ftype(row, i);
        fields[i] = (lludp_bytes){(const uint8_t *)libpq.getvalue(row, 0, i),
                                  (size_t)libpq.getlength(row, 0, i)};
    }
    return true;
}

/* A failure here aborts the transaction, whose next statement reports it. */
static void drop_rows(struct db_connection *connection)
{
    struct error ignored;
    for (PGresult *row; connection->running && fetch(connection, &row, &ignored) == DB_STEP_ROW;)
        libpq.clear(row);
}

static void spool_rows(struct db_connection *connection)
{
    struct db_statement *statement = connection->running;
    if (!statement)
        return;
    struct error error;
    enum db_step outcome;
    for (PGresult *row; (outcome = fetch(connection, &row, &error)) == DB_STEP_ROW;) {
        lludp_bytes fields[MAX_COLUMNS];
        const bool is_kept =
            read_fields(statement, row, fields, &error) &&
            row_spool_add(&statement->spool, fields, statement->column_count, &error);
        libpq.clear(row);
        if (!is_kept)
            break;
        statement->spooled_count++;
    }
    if (outcome == DB_STEP_DONE)
        return;
    drop_rows(connection);
    statement->has_failed = true;
    statement->failure = malloc(sizeof error);
    if (statement->failure)
        *statement->failure = error;
}

static bool make_ready(struct db_connection *connection, struct error *error)
{
    struct postgres_link *link = &connection->link;
    struct buffer *script = &connection->deallocations;
    spool_rows(connection);
    if (script->size > 0 && !link->is_in_transaction) {
        /* It fails if the names went with an earlier session, which is as good. */
        buffer_append(script, "", 1);
        if (!script->failed)
            postgres_link_ask(link, (const char *)script->data, NULL, error);
        buffer_clear(script);
    }
    return ++connection->run_count % RUNS_PER_PLANNING == 0
               ? postgres_link_ask(link, "DISCARD PLANS", NULL, error)
               : postgres_link_ready(link, error);
}

static bool ask(struct db_connection *connection, const char *sql, char word[POSTGRES_WORD_SIZE],
                struct error *error)
{
    spool_rows(connection);
    return postgres_link_ask(&connection->link, sql, word, error);
}

static bool run_script(struct db_connection *connection, const char *sql, struct error *error)
{
    return ask(connection, sql, NULL, error);
}

static bool commit(struct db_connection *connection, struct error *error)
{
    spool_rows(connection);
    return postgres_link_commit(&connection->link, error);
}

static void roll_back(struct db_connection *connection)
{
    spool_rows(connection);
    postgres_link_roll_back(&connection->link);
}

static void close_connection(struct db_connection *connection)
{
    postgres_link_close(&connection->link);
    buffer_free(&connection->deallocations);
    free(connection);
}

static int64_t changed_rows(struct db_connection *connection)
{
    return connection->changed_rows;
}

static bool read_version(struct db_connection *connection, int *version, struct error *error)
{
    /* One statement, so that another process's migration is seen whole or not at all. */
    static const char SURVEY[] =
        "SELECT CASE WHEN bool_or(tablename = 'skerry_version') THEN 'ours'"
        " WHEN count(*) = 0 THEN 'empty' END FROM pg_tables WHERE schemaname = current_schema()";
    char word[POSTGRES_WORD_SIZE];
    *version = 0;
    if (!ask(connection, SURVEY, word, error))
        return false;
    if (strcmp(word, "empty") == 0)
        return true;
    if (*word && !ask(connection, "SELECT version FROM skerry_version", word, error))
        return false;
    *version = (int)strtol(word, NULL, 10);
    return *version > 0 || error_set(error, "%s holds another program's tables; use an empty one",
                                     connection->link.name);
}

static bool write_version(struct db_connection *connection, int version, struct error *error)
{
    char sql[192];
    snprintf(sql, sizeof sql,
             "CREATE TABLE IF NOT EXISTS skerry_version (version integer PRIMARY KEY);"
             "DELETE FROM skerry_version; INSERT INTO skerry_version VALUES (%d)",
             version);
    return run_script(connection, sql, error);
}

static size_t count_parameters(const char *sql)
{
    size_t count = 0;
    for (bool in_quotes = false; *sql; sql++) {
        in_quotes ^= *sql == '\'';
        const size_t number = *sql == '$' && !in_quotes ? strtoul(sql + 1, NULL, 10) : 0;
        count = number > count ? number : count;
    }
    return count;
}

static struct db_statement *prepare(struct db_connection *connection, const char *sql,
                                    struct error *error)
{
    const size_t size = strlen(sql) + 1, parameter_count = count_parameters(sql);
    if (parameter_count > MAX_PARAMETERS) {
        error_set(error, "there are more than %d parameters in: %s", MAX_PARAMETERS, sql);
        return NULL;
    }
    struct db_statement *statement = calloc(1, sizeof *statement + size);
    if (!statement) {
        error_no_memory(error);
        return NULL;
    }
    statement->connection = connection;
    statement->parameter_count = parameter_count;
    memcpy(statement->sql, sql, size);
    return statement;
}

static void forget_name(struct db_statement *statement)
{
    struct db_connection *connection = statement->connection;
    if (statement->generation == connection->link.generation) {
        buffer_append_text(&connection->deallocations, ";DEALLOCATE ");
        buffer_append_text(&connection->deallocations, statement->name);
    }
    statement->generation = 0;
}

/* A NULL fits whatever type its parameter had before. */
static bool prepare_for(struct db_statement *statement, struct db_arguments arguments,
                        struct error *error)
{
    struct postgres_link *link = &statement->connection->link;
    for (size_t i = 0; i < arguments.count; i++) {
        const Oid type = postgres_type_of(arguments.values[i].type);
        if (type && type != statement->parameter_types[i]) {
            statement->parameter_types[i] = type;
            forget_name(statement);
        }
    }
    if (statement->generation == link->generation)
        return true;
    snprintf(statement->name, sizeof statement->name, "s%" PRIu64,
             ++statement->connection->statement_count);
    const int is_sent = libpq.sendPrepare(link->handle, statement->name, statement->sql,
                                          (int)arguments.count, statement->parameter_types);
    if (!postgres_link_finish(link, is_sent, NULL, error))
        return false;
    statement->generation = link->generation;
    return true;
}

static bool bind_arguments(struct db_statement *statement, struct db_arguments arguments,
                           struct error *error)
{
    struct db_connection *connection = statement->connection;
    if (arguments.count != statement->parameter_count)
        return error_set(error, "%zu arguments were given for the %zu parameters of: %s",
                         arguments.count, statement->parameter_count, statement->sql);
    struct postgres_room rooms[MAX_PARAMETERS];
    const char *values[MAX_PARAMETERS];
    int sizes[MAX_PARAMETERS], formats[MAX_PARAMETERS];
    for (size_t i = 0; i < arguments.count; i++) {
        const lludp_bytes field = postgres_encode(&arguments.values[i], &rooms[i]);
        if (field.size > POSTGRES_MAX_FIELD_BYTES)
            return error_set(error, "a value of %zu bytes is too large to store", field.size);
        values[i] = (const char *)field.data;
        sizes[i] = (int)field.size;
        formats[i] = BINARY_FORMAT;
    }
    if (!make_ready(connection, error) || !prepare_for(statement, arguments, error))
        return false;
    PGconn *handle = connection->link.handle;
    if (!libpq.sendQueryPrepared(handle, statement->name, (int)arguments.count, values, sizes,
                                 formats, BINARY_FORMAT) ||
        !libpq.setSingleRowMode(handle))
        return postgres_link_lose(&connection->link, error);
    connection->running = statement;
    return true;
}

static enum db_step step_in_spool(struct db_statement *statement, struct error *error)
{
    if (statement->spooled_count > 0) {
        statement->spooled_count--;
        return row_spool_take(&statement->spool, statement->fields, statement->column_count, error)
                   ? DB_STEP_ROW
                   : DB_STEP_FAILED;
    }
    if (statement->failure)
        *error = *statement->failure;
    else if (statement->has_failed)
        error_no_memory(error);
    return statement->has_failed ? DB_STEP_FAILED : DB_STEP_DONE;
}

static enum db_step step(struct db_statement *statement, struct error *error)
{
    libpq.clear(statement->row);
    statement->row = NULL;
    const enum db_step outcome = statement->connection->running == statement
                                     ? fetch(statement->connection, &statement->row, error)
                                     : step_in_spool(statement, error);
    if (outcome != DB_STEP_ROW)
        statement->column_count = 0;
    if (statement->row && !read_fields(statement, statement->row, statement->fields, error))
        return DB_STEP_FAILED;
    return outcome;
}

static struct db_value read_column(struct db_statement *statement, int column, enum db_type type)
{
    if ((size_t)column >= statement->column_count)
        return postgres_decode(0, (lludp_bytes){0}, type);
    return postgres_decode(statement->column_types[column], statement->fields[column], type);
}

static void reset(struct db_statement *statement)
{
    if (statement->connection->running == statement)
        drop_rows(statement->connection);
    libpq.clear(statement->row);
    row_spool_free(&statement->spool);
    free(statement->failure);
    statement->row = NULL;
    statement->failure = NULL;
    statement->has_failed = false;
    statement->spooled_count = statement->column_count = 0;
}

static void discard(struct db_statement *statement)
{
    reset(statement);
    forget_name(statement);
    free(statement);
}

/* The second look at the version must see what the lock's last holder committed, which a
 * serializable transaction would not. */
static const char LOCK_SCHEMA[] =
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '60s';"
    "SELECT pg_advisory_xact_lock(hashtext('skerry schema'), hashtext(current_schema()))";

/* query_to_xml is the one way to run a query that another has put together. */
static const char FIND_FAULTS[] =
    "SELECT format('a row of %s names a missing row of %s', child, parent) FROM ("
    "  SELECT k.conrelid::regclass AS child, k.confrelid::regclass AS parent,"
    "    string_agg(format('c.%I', c.attname), ',' ORDER BY n) AS child_key,"
    "    string_agg(format('p.%I', p.attname), ',' ORDER BY n) AS parent_key"
    "  FROM pg_constraint k CROSS JOIN generate_subscripts(k.conkey, 1) AS n"
    "  JOIN pg_attribute c ON c.attrelid = k.conrelid AND c.attnum = k.conkey[n]"
    "  JOIN pg_attribute p ON p.attrelid = k.confrelid AND p.attnum = k.confkey[n]"
    "  WHERE k.contype = 'f'"
    "    AND k.connamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
    "  GROUP BY k.oid, k.conrelid, k.confrelid) AS keys"
    " WHERE query_to_xml(format('SELECT 1 AS found FROM %s c WHERE (%s) IS NOT NULL"
    " AND NOT EXISTS (SELECT FROM %s p WHERE (%s) = (%s)) LIMIT 1',"
    "  child, child_key, parent, parent_key, child_key), false, true, '')::text <> ''"
    " UNION ALL SELECT format('the index %s is not valid', c.relname)"
    " FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid"
    " JOIN pg_namespace s ON s.oid = c.relnamespace"
    " WHERE NOT i.indisvalid AND s.nspname = current_schema()";

static const struct db_driver DRIVER = {
    .spellings = SPELLINGS,
    .begin_transaction = "BEGIN ISOLATION LEVEL SERIALIZABLE",
    .begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    .lock_schema = LOCK_SCHEMA,
    .lift_time_limit = "SET LOCAL statement_timeout = 0",
    .find_faults = FIND_FAULTS,
    .max_transaction_attempts = MAX_TRANSACTION_ATTEMPTS,
    .close = close_connection,
    .run_script = run_script,
    .commit = commit,
    .roll_back = roll_back,
    .changed_rows = changed_rows,
    .read_version = read_version,
    .write_version = write_version,
    .prepare = prepare,
    .bind = bind_arguments,
    .step = step,
    .column = read_column,
    .reset = reset,
    .discard = discard,
};

struct postgres_link *postgres_link_of(struct db *db)
{
    return &db->connection->link;
}

struct db *db_connect_postgres(const char *url, struct error *error)
{
    struct db_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        error_no_memory(error);
        return NULL;
    }
    if (postgres_link_open(&connection->link, url, error))
        return db_create(&DRIVER, connection, error);
    close_connection(connection);
    return NULL;
}
