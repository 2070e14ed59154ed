/* Migrations, and files that must not be taken for ours. */
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "db/driver.h"
#include "db/migrate.h"
#include "server/scratch.h"

static const char *const MIGRATIONS[] = {
    "CREATE TABLE people (name {text} PRIMARY KEY) {clustered}; INSERT INTO people VALUES ('Ann')",
    "ALTER TABLE people ADD COLUMN letters {integer}; UPDATE people SET letters = length(name)",
    "UPDATE people SET letters = letters * 10",
    "UPDATE people SET no_such_column = 1",
};

static struct scratch_path file_of(const struct scratch *scratch)
{
    return scratch_path(scratch, "test.db");
}

static bool migrate_to(struct scratch *scratch, int version)
{
    struct db *db = db_connect_sqlite(file_of(scratch).text, &scratch->error);
    const bool succeeded =
        db && db_migrate(db, &(struct db_schema){MIGRATIONS, version}, &scratch->error);
    db_close(db);
    return succeeded;
}

/* Through SQLite itself, as another program would. */
static int ask(const struct scratch *scratch, const char *sql)
{
    sqlite3 *handle;
    sqlite3_stmt *statement;
    assert_int_equal(sqlite3_open(file_of(scratch).text, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(handle, sql, -1, &statement, NULL), SQLITE_OK);
    const int result = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    sqlite3_close(handle);
    return result;
}

static void old_data_is_carried_forward_and_each_step_runs_once(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, migrate_to(scratch, 1));
    assert_succeeds(scratch, migrate_to(scratch, 3));
    assert_succeeds(scratch, migrate_to(scratch, 3));
    assert_int_equal(ask(scratch, "SELECT letters FROM people"), 30);
    assert_int_equal(ask(scratch, "PRAGMA user_version"), 3);
}

static void a_failed_upgrade_leaves_the_old_version_usable(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, migrate_to(scratch, 2));
    assert_fails(scratch, migrate_to(scratch, 4), ERROR_FAILED,
                 "cannot bring the data to format 4");
    assert_succeeds(scratch, migrate_to(scratch, 2));
    assert_int_equal(ask(scratch, "SELECT letters FROM people"), 3);
}

static void data_from_a_newer_version_is_refused(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, migrate_to(scratch, 3));
    assert_fails(scratch, migrate_to(scratch, 2), ERROR_FAILED,
                 "newer version of Skerry (format 3, where this one reads up to 2); upgrade");
    assert_int_equal(ask(scratch, "PRAGMA user_version"), 3);
}

static void another_programs_database_is_refused_and_left_alone(void **state)
{
    struct scratch *scratch = *state;
    ask(scratch, "CREATE TABLE recipes (name)");
    assert_fails(scratch, migrate_to(scratch, 1), ERROR_FAILED, "another program's database");
    ask(scratch, "PRAGMA user_version = 1");
    assert_fails(scratch, migrate_to(scratch, 1), ERROR_FAILED, "another program's database");
    assert_true(ask(scratch, "SELECT journal_mode = 'delete' FROM pragma_journal_mode"));
    assert_int_equal(ask(scratch, "SELECT count(*) FROM sqlite_master"), 1);
}

static void a_file_that_is_no_database_is_refused_and_left_alone(void **state)
{
    struct scratch *scratch = *state;
    const char text[] = "These are somebody's notes, and no database at all.";
    scratch_write(scratch, "test.db", text, sizeof text);
    assert_fails(scratch, migrate_to(scratch, 1), ERROR_FAILED, "not a database; restore it");
    struct stat status;
    assert_int_equal(stat(file_of(scratch).text, &status), 0);
    assert_int_equal(status.st_size, sizeof text);
}

static void a_truncated_database_is_called_damaged(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, migrate_to(scratch, 1));
    assert_int_equal(truncate(file_of(scratch).text, 4096), 0);
    assert_fails(scratch, migrate_to(scratch, 1), ERROR_FAILED, "test.db is damaged; restore it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(old_data_is_carried_forward_and_each_step_runs_once),
        FOLDER_TEST(a_failed_upgrade_leaves_the_old_version_usable),
        FOLDER_TEST(data_from_a_newer_version_is_refused),
        FOLDER_TEST(another_programs_database_is_refused_and_left_alone),
        FOLDER_TEST(a_file_that_is_no_database_is_refused_and_left_alone),
        FOLDER_TEST(a_truncated_database_is_called_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
