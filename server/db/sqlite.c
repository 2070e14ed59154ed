/* The SQLite driver: one file in WAL mode, so that readers never wait for the writer and several
 * processes can share it. The file's header holds our application id and the schema's version. */
#include "db/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

enum {
    APPLICATION_ID = 0x536b7279, /* "Skry" */
    BUSY_TIMEOUT_MS = 5000,
    WAL_RETRY_INTERVAL_MS = 10,
    MAX_TRANSACTION_ATTEMPTS = 3,
};

/* The page cache is 512 KiB a connection: the kernel caches the file once for all of them. The log
 * shrinks back to 8 MiB after a large import. */
static const char SETTINGS[] = "PRAGMA synchronous = FULL;"
                               "PRAGMA foreign_keys = ON;"
                               "PRAGMA trusted_schema = OFF;"
                               "PRAGMA cache_size = -512;"
                               "PRAGMA journal_size_limit = 8388608;";

/* A column declared UUID would turn an id made of digits into a number. */
static const struct db_spelling SPELLINGS[] = {
    {"{integer}", "INTEGER"},
    {"{real}", "REAL"},
    {"{text}", "TEXT"},
    {"{blob}", "BLOB"},
    {"{uuid}", "BLOB"},
    {"{serial_key}", "INTEGER PRIMARY KEY"},
    {"{clustered}", "WITHOUT ROWID"},
    {NULL, NULL},
};

struct db_connection {
    sqlite3 *handle;
    bool rings_at_commit;
    int bell_descriptor; /* -1 unless it watches */
    char path[];
};

struct db_statement {
    struct db_connection *connection;
    sqlite3_stmt *handle;
};

static const char DAMAGED[] =
    "restore it from a backup, or move the data folder away to start afresh";
static const char NOT_WRITABLE[] =
    "make it and its folder writable by this user, or pass another --data";

static const struct explanation {
    int code;
    enum error_kind kind;
    const char *cause;
    const char *way_out;
} EXPLANATIONS[] = {
    {SQLITE_BUSY, ERROR_BUSY, "is locked by another writer", "try again when that has finished"},
    {SQLITE_CORRUPT, ERROR_FAILED, "is damaged", DAMAGED},
    {SQLITE_NOTADB, ERROR_FAILED, "is damaged or is not a database", DAMAGED},
    {SQLITE_READONLY, ERROR_FAILED, "cannot be written", NOT_WRITABLE},
    {SQLITE_CANTOPEN, ERROR_FAILED, "cannot be opened", NOT_WRITABLE},
    {SQLITE_PERM, ERROR_FAILED, "cannot be opened", NOT_WRITABLE},
    {SQLITE_IOERR, ERROR_FAILED, "could not be read or written",
     "check the disk and its free space"},
};

/* SQLite takes a quota, a limit on file size and some cases of a full disk for errors of I/O. After
 * a failed commit it has not recorded the cause, which is then still in errno. */
static bool lacks_space(int code)
{
    const int cause = code == SQLITE_IOERR ? errno : 0;
    return code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

static bool explain(const struct db_connection *connection, int code, struct error *error)
{
    if (lacks_space(code)) {
        error_set(error, "%s cannot grow because the disk is full; free some space",
                  connection->path);
        error->is_disk_full = true;
        return false;
    }
    for (size_t i = 0; i < sizeof EXPLANATIONS / sizeof EXPLANATIONS[0]; i++) {
        const struct explanation *known = &EXPLANATIONS[i];
        if (known->code == code)
            return error_set_kind(error, known->kind, "%s %s; %s", connection->path, known->cause,
                                  known->way_out);
    }
    return error_set(error, "%s: %s", connection->path, sqlite3_errmsg(connection->handle));
}

static bool check(const struct db_connection *connection, int code, struct error *error)
{
    return code == SQLITE_OK || explain(connection, code, error);
}

static void close_connection(struct db_connection *connection)
{
    sqlite3_close(connection->handle);
    if (connection->bell_descriptor >= 0)
        close(connection->bell_descriptor);
    free(connection);
}

static bool run_script(struct db_connection *connection, const char *sql, struct error *error)
{
    return check(connection, sqlite3_exec(connection->handle, sql, NULL, NULL, NULL), error);
}

static bool commit(struct db_connection *connection, struct error *error)
{
    errno = 0;
    if (!run_script(connection, "COMMIT", error))
        return false;
    if (connection->rings_at_commit)
        utimensat(AT_FDCWD, connection->path, NULL, 0);
    connection->rings_at_commit = false;
    return true;
}

static void roll_back(struct db_connection *connection)
{
    sqlite3_exec(connection->handle, "ROLLBACK", NULL, NULL, NULL);
}

static int64_t changed_rows(struct db_connection *connection)
{
    return sqlite3_changes(connection->handle);
}

static bool read_version(struct db_connection *connection, int *version, struct error *error)
{
    /* One statement, so that another process's migration is seen whole or not at all. */
    static const char SQL[] =
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version";
    sqlite3_stmt *statement;
    if (!check(connection, sqlite3_prepare_v2(connection->handle, SQL, -1, &statement, NULL),
               error))
        return false;
    const int code = sqlite3_step(statement);
    bool usable = code == SQLITE_ROW || explain(connection, code, error);
    if (usable) {
        const int application_id = sqlite3_column_int(statement, 0);
        *version = sqlite3_column_int(statement, 1);
        const bool is_empty = !application_id && !*version && !sqlite3_column_int(statement, 2);
        if (!is_empty && (application_id != APPLICATION_ID || *version <= 0))
            usable = error_set(
                error, "%s is another program's database; move it away or pass another --data",
                connection->path);
    }
    sqlite3_finalize(statement);
    return usable;
}

static bool write_version(struct db_connection *connection, int version, struct error *error)
{
    char sql[80];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, version);
    return run_script(connection, sql, error);
}

/* SQLite takes $2 for a name and numbers it by where it first appears; ?2 means what we mean. */
static void renumber_parameters(char *sql)
{
    for (bool in_quotes = false; *sql; sql++) {
        if (*sql == '\'')
            in_quotes = !in_quotes;
        else if (*sql == '$' && !in_quotes)
            *sql = '?';
    }
}

static struct db_statement *prepare(struct db_connection *connection, const char *sql,
                                    struct error *error)
{
    struct db_statement *statement = calloc(1, sizeof *statement);
    char *rewritten = strdup(sql);
    bool prepared = false;
    if (statement && rewritten) {
        renumber_parameters(rewritten);
        statement->connection = connection;
        const int code = sqlite3_prepare_v3(connection->handle, rewritten, -1,
                                            SQLITE_PREPARE_PERSISTENT, &statement->handle, NULL);
        prepared = check(connection, code, error);
    } else {
        error_no_memory(error);
    }
    free(rewritten);
    if (prepared)
        return statement;
    free(statement);
    return NULL;
}

static int bind_value(sqlite3_stmt *handle, int index, const struct db_value *value)
{
    switch (value->type) {
    case DB_INTEGER:
        return sqlite3_bind_int64(handle, index, value->integer);
    case DB_REAL:
        return sqlite3_bind_double(handle, index, value->real);
    case DB_TEXT:
        return sqlite3_bind_text(handle, index, value->text, -1, SQLITE_STATIC);
    case DB_BLOB:
        /* A null pointer would be stored as NULL rather than as no bytes. */
        return sqlite3_bind_blob64(handle, index, value->blob.size ? value->blob.data : (void *)"",
                                   value->blob.size, SQLITE_STATIC);
    case DB_UUID:
        /* Copied, because the list of arguments may be gone before the rows are read. */
        // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast
        return sqlite3_bind_blob(handle, index, &value->uuid, sizeof value->uuid, SQLITE_TRANSIENT);
    case DB_NULL:
        break;
    }
    return sqlite3_bind_null(handle, index);
}

static bool bind_arguments(struct db_statement *statement, struct db_arguments arguments,
                           struct error *error)
{
    const int count = sqlite3_bind_parameter_count(statement->handle);
    if ((size_t)count != arguments.count)
        return error_set(error, "%zu arguments were given for the %d parameters of: %s",
                         arguments.count, count, sqlite3_sql(statement->handle));
    for (int i = 0; i < count; i++) {
        const int code = bind_value(statement->handle, i + 1, &arguments.values[i]);
        if (!check(statement->connection, code, error))
            return false;
    }
    return true;
}

static enum db_step step(struct db_statement *statement, struct error *error)
{
    errno = 0;
    const int code = sqlite3_step(statement->handle);
    if (code == SQLITE_ROW)
        return DB_STEP_ROW;
    if (code == SQLITE_DONE)
        return DB_STEP_DONE;
    explain(statement->connection, code, error);
    return DB_STEP_FAILED;
}

static struct db_value read_column(struct db_statement *statement, int column, enum db_type type)
{
    sqlite3_stmt *handle = statement->handle;
    if (type == DB_INTEGER)
        return db_integer(sqlite3_column_int64(handle, column));
    if (type == DB_REAL)
        return db_real(sqlite3_column_double(handle, column));
    if (type == DB_TEXT) {
        const char *text = (const char *)sqlite3_column_text(handle, column);
        return db_text(text ? text : "");
    }

    const void *data = sqlite3_column_blob(handle, column);
    const size_t size = data ? (size_t)sqlite3_column_bytes(handle, column) : 0;
    if (type == DB_BLOB)
        return db_blob(data, size);
    lludp_uuid id = {{0}};
    if (size == sizeof id.bytes)
        memcpy(id.bytes, data, size);
    return db_uuid(id);
}

static void reset(struct db_statement *statement)
{
    sqlite3_reset(statement->handle);
    sqlite3_clear_bindings(statement->handle);
}

static void discard(struct db_statement *statement)
{
    sqlite3_finalize(statement->handle);
    free(statement);
}

static const char FIND_FAULTS[] =
    "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' UNION ALL"
    " SELECT 'a row of ' || \"table\" || ' names a missing row of ' || parent"
    " FROM pragma_foreign_key_check";

static bool ring_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    (void)bell_id, (void)error;
    db->connection->rings_at_commit = true;
    return true;
}

static bool watch_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    (void)bell_id;
    struct db_connection *connection = db->connection;
    if (connection->bell_descriptor >= 0)
        return true;
    const int descriptor = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (descriptor >= 0 && inotify_add_watch(descriptor, connection->path, IN_ATTRIB) >= 0) {
        connection->bell_descriptor = descriptor;
        return true;
    }
    error_set(error, "cannot watch %s: %s; raise the limits in /proc/sys/fs/inotify",
              connection->path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

static bool await_bell(struct db *db, int descriptor)
{
    struct pollfd watched[] = {{.fd = db->connection->bell_descriptor, .events = POLLIN},
                               {.fd = descriptor, .events = POLLIN}};
    struct inotify_event event; /* with no name, since a file is watched */
    return poll(watched, sizeof watched / sizeof watched[0], -1) > 0 &&
           read(watched[0].fd, &event, sizeof event) > 0;
}

static const struct db_driver DRIVER = {
    .spellings = SPELLINGS,
    .begin_transaction = "BEGIN IMMEDIATE",
    .begin_snapshot = "BEGIN",
    .lock_schema = "", /* a transaction has the whole file */
    .lift_time_limit = "",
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
    .ring_bell = ring_bell,
    .watch_bell = watch_bell,
    .await_bell = await_bell,
};

/* SQLite would let others read a new file; its side files copy this one's mode. An existing file
 * must not be opened here: closing it would drop the locks of this process's other connections. */
static bool create_privately(const char *path, struct error *error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
    else if (errno != EEXIST)
        return error_set(error, "cannot create %s: %s; fix its folder or pass another --data", path,
                         strerror(errno));
    return true;
}

/* When two processes switch a new file at once, one is refused without the usual wait. */
static bool switch_to_wal(struct db_connection *connection, struct error *error)
{
    for (int waited_ms = 0;; waited_ms += WAL_RETRY_INTERVAL_MS) {
        if (run_script(connection, "PRAGMA journal_mode = WAL", error))
            return true;
        if (error->kind != ERROR_BUSY || waited_ms >= BUSY_TIMEOUT_MS)
            return false;
        sqlite3_sleep(WAL_RETRY_INTERVAL_MS);
    }
}

static bool open_file(struct db_connection *connection, struct error *error)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (!check(connection, sqlite3_open_v2(connection->path, &connection->handle, flags, NULL),
               error))
        return false;
    if (sqlite3_db_readonly(connection->handle, "main"))
        return explain(connection, SQLITE_READONLY, error);
    sqlite3_busy_timeout(connection->handle, BUSY_TIMEOUT_MS);

    /* The version is read first so that another program's file is refused unchanged. */
    int version;
    return read_version(connection, &version, error) && switch_to_wal(connection, error) &&
           run_script(connection, SETTINGS, error);
}

struct db *db_connect_sqlite(const char *path, struct error *error)
{
    if (!create_privately(path, error))
        return NULL;
    /* SQLite reads a relative path that starts with "file:" as a URI. */
    const char *prefix = strncmp(path, "file:", strlen("file:")) == 0 ? "./" : "";
    const size_t size = strlen(prefix) + strlen(path) + 1;
    struct db_connection *connection = calloc(1, sizeof *connection + size);
    if (!connection) {
        error_no_memory(error);
        return NULL;
    }
    connection->bell_descriptor = -1;
    snprintf(connection->path, size, "%s%s", prefix, path);
    if (open_file(connection, error))
        return db_create(&DRIVER, connection, error);
    close_connection(connection);
    return NULL;
}
