/* What only the PostgreSQL driver does. Run it through tools/with-postgres. */
#include <pthread.h>

#include "db/copy.h"
#include "db/driver.h"
#include "db/migrate.h"
#include "grid/inventory.h"
#include "server/scratch.h"

enum { OPENER_COUNT = 3, LONG_QUERY_ROWS = 3000 };

static const char *const MIGRATIONS[] = {"CREATE TABLE things (number {integer} UNIQUE)"};
static const struct db_schema THINGS = {MIGRATIONS, 1};

static struct db *connect_again(struct scratch *scratch)
{
    struct db *db = db_connect_postgres(scratch_postgres_url(scratch).text, &scratch->error);
    assert_succeeds(scratch, db != NULL);
    return db;
}

static int setup(void **state)
{
    scratch_setup_folder(state);
    struct scratch *scratch = *state;
    scratch->db = connect_again(scratch);
    return 0;
}

static int teardown(void **state)
{
    db_close(((struct scratch *)*state)->db);
    return scratch_teardown(state);
}

#define POSTGRES_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

static int64_t ask(struct db *db, const char *sql)
{
    struct error error;
    int64_t result;
    if (!db_query_integer(db, sql, DB_NO_ARGUMENTS, &result, &error))
        fail_msg("%s", error.text);
    return result;
}

static void sums_and_narrow_integers_are_read_as_numbers(void **state)
{
    struct db *db = ((struct scratch *)*state)->db;
    assert_true(ask(db, "SELECT sum(-9223372036854775807)") == -INT64_MAX);
    assert_true(ask(db, "SELECT sum(CAST(100000000 AS bigint))") == 100000000);
    assert_true(ask(db, "SELECT CAST(-2 AS smallint)") == -2);
    assert_true(ask(db, "SELECT 12345.678") == 12345);
    assert_true(ask(db, "SELECT 0.0") == 0);
}

static void a_parameter_may_change_its_type(void **state)
{
    struct scratch *scratch = *state;
    const struct db_value values[] = {db_null(), db_integer(7), db_null(), db_real(7)};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        int64_t result;
        assert_succeeds(scratch,
                        db_query_integer(scratch->db, "SELECT coalesce($1, 1) * 2",
                                         DB_ARGUMENTS(values[i]), &result, &scratch->error));
        assert_int_equal(result, i % 2 ? 14 : 2);
    }
    assert_int_equal(ask(scratch->db, "SELECT count(*) FROM pg_prepared_statements"), 2);
}

/* Its rows take 3 MB, and the one after them fails. */
static void a_long_query_survives_others_between_its_rows(void **state)
{
    struct scratch *scratch = *state;
    struct db_rows *rows = db_query(scratch->db,
                                    "SELECT n, repeat('x', 1000), NULL, 1 / ($1 - n)"
                                    " FROM generate_series(0, $1) AS n",
                                    DB_ARGUMENTS(db_integer(LONG_QUERY_ROWS)), &scratch->error);
    int count = 0;
    for (; db_next(rows); count++) {
        const char *text = db_column_text(rows, 1);
        if (count % 1000 == 1)
            assert_int_equal(ask(scratch->db, "SELECT 5"), 5);
        assert_int_equal(db_column_integer(rows, 0), count);
        assert_int_equal(strlen(text), 1000);
        assert_string_equal(db_column_text(rows, 2), "");
    }
    assert_int_equal(count, LONG_QUERY_ROWS);
    assert_fails(scratch, db_finish(rows, &scratch->error), ERROR_FAILED, "division by zero");
}

static bool leave_failing_rows_unread(struct db *db, void *context, struct error *error)
{
    (void)context;
    struct db_rows *rows =
        db_query(db, "SELECT 1 / (9 - n) FROM generate_series(0, 9) AS n", DB_NO_ARGUMENTS, error);
    assert_true(db_next(rows));
    return db_finish(rows, error);
}

static void a_failure_among_unread_rows_prevents_the_commit(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch,
                 db_transaction(scratch->db, leave_failing_rows_unread, NULL, &scratch->error),
                 ERROR_FAILED, "division by zero");
}

static void a_full_disk_is_named(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(
        scratch,
        db_run(scratch->db, "DO 'BEGIN RAISE disk_full; END'", DB_NO_ARGUMENTS, &scratch->error),
        ERROR_FAILED, "the disk is full; free some space");
    assert_true(scratch->error.is_disk_full);
}

static const char END_SESSION[] = "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(60)";

static bool insert_and_lose_the_first_session(struct db *db, void *context, struct error *error)
{
    int *attempts = context;
    return db_run(db, "INSERT INTO things VALUES (1)", DB_NO_ARGUMENTS, error) &&
           (++*attempts > 1 || db_run(db, END_SESSION, DB_NO_ARGUMENTS, error));
}

static void a_lost_transaction_is_run_again_but_a_lone_statement_is_not(void **state)
{
    struct scratch *scratch = *state;
    int attempts = 0;
    assert_succeeds(scratch, db_migrate(scratch->db, &THINGS, &scratch->error) &&
                                 db_transaction(scratch->db, insert_and_lose_the_first_session,
                                                &attempts, &scratch->error));
    assert_int_equal(attempts, 2);
    assert_fails(scratch, db_run(scratch->db, END_SESSION, DB_NO_ARGUMENTS, &scratch->error),
                 ERROR_FAILED, "went away before it answered");
    assert_int_equal(ask(scratch->db, "SELECT count(*) FROM things"), 1);
}

static bool read_on_after_the_loss(struct db *db, void *context, struct error *error)
{
    (void)context;
    assert_false(db_run(db, END_SESSION, DB_NO_ARGUMENTS, error));
    return db_run(db, "SELECT 1", DB_NO_ARGUMENTS, error);
}

static void a_snapshot_does_not_go_on_in_another_session(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch, db_snapshot(scratch->db, read_on_after_the_loss, NULL, &scratch->error),
                 ERROR_BUSY, "went away");
    assert_int_equal(ask(scratch->db, "SELECT 1"), 1);
}

static void *migrate_things(void *db)
{
    struct error error;
    return db_migrate(db, &THINGS, &error) ? db : NULL;
}

static void simultaneous_migrations_run_once(void **state)
{
    struct scratch *scratch = *state;
    pthread_t threads[OPENER_COUNT];
    struct db *connections[OPENER_COUNT];
    for (int i = 0; i < OPENER_COUNT; i++)
        connections[i] = connect_again(scratch);
    for (int i = 0; i < OPENER_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, migrate_things, connections[i]), 0);
    for (int i = 0; i < OPENER_COUNT; i++) {
        void *migrated;
        pthread_join(threads[i], &migrated);
        assert_non_null(migrated);
        db_close(connections[i]);
    }
    assert_int_equal(ask(scratch->db, "SELECT version FROM skerry_version"), 1);
}

static void foreign_and_newer_databases_are_refused(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, db_migrate(scratch->db, &THINGS, &scratch->error));
    ask(scratch->db, "UPDATE skerry_version SET version = 999");
    assert_fails(scratch, db_migrate(scratch->db, &THINGS, &scratch->error), ERROR_FAILED,
                 "newer version");
    ask(scratch->db, "DROP TABLE skerry_version");
    assert_fails(scratch, db_migrate(scratch->db, &THINGS, &scratch->error), ERROR_FAILED,
                 "another program's tables");
}

static void a_malformed_url_is_refused_without_being_quoted(void **state)
{
    static const char *const URLS[] = {
        "postgresql://ann:top/secret@host/world", "postgresql://ann:top@secret@host/world",
        "postgresql://ann:%secret@host/world",    "postgresql://ann:secret@[::1/world",
        "postgresql://ann:secret@host/?what=1",   "mysql://ann:secret@host/world",
        "postgresql://ann:secret/world",          "",
    };
    struct scratch *scratch = *state;
    for (size_t i = 0; i < COUNT_OF(URLS); i++) {
        assert_fails(scratch, db_check_postgres_url(URLS[i], &scratch->error), ERROR_FAILED,
                     "expected postgresql://");
        assert_null(strstr(scratch->error.text, "secret"));
    }
}

static void a_copy_that_fails_at_a_late_table_leaves_nothing(void **state)
{
    struct scratch *scratch = *state;
    struct db *source = db_open_sqlite(scratch_path(scratch, "old.db").text, &scratch->error);
    assert_succeeds(scratch, source && inventory_create_library(source, &scratch->error));
    ask(source, "INSERT INTO inventory_sizes VALUES (x'0123', 0)");
    const struct scratch_path url = scratch_postgres_url(scratch);
    struct db_copy_totals totals;
    bool is_empty = false;
    assert_fails(scratch, db_copy_to_postgres(source, url.text, &totals, &scratch->error),
                 ERROR_FAILED, "cannot copy the table inventory_sizes");
    assert_succeeds(scratch, db_postgres_is_empty(url.text, &is_empty, &scratch->error));
    assert_true(is_empty);

    /* Children now come before their parent. */
    ask(source, "DELETE FROM inventory_sizes");
    ask(source, "UPDATE inventory_folders SET rowid = 1000000 WHERE parent_id IS NULL");
    assert_succeeds(scratch, db_copy_to_postgres(source, url.text, &totals, &scratch->error));
    assert_int_equal(ask(scratch->db, "SELECT count(*) FROM inventory_folders"),
                     ask(source, "SELECT count(*) FROM inventory_folders"));
    db_close(source);
}

int main(void)
{
    if (!scratch_uses_postgres()) {
        print_error("run this through tools/with-postgres\n");
        return 1;
    }
    const struct CMUnitTest tests[] = {
        POSTGRES_TEST(sums_and_narrow_integers_are_read_as_numbers),
        POSTGRES_TEST(a_parameter_may_change_its_type),
        POSTGRES_TEST(a_long_query_survives_others_between_its_rows),
        POSTGRES_TEST(a_failure_among_unread_rows_prevents_the_commit),
        POSTGRES_TEST(a_full_disk_is_named),
        POSTGRES_TEST(a_lost_transaction_is_run_again_but_a_lone_statement_is_not),
        POSTGRES_TEST(a_snapshot_does_not_go_on_in_another_session),
        POSTGRES_TEST(simultaneous_migrations_run_once),
        POSTGRES_TEST(foreign_and_newer_databases_are_refused),
        POSTGRES_TEST(a_malformed_url_is_refused_without_being_quoted),
        POSTGRES_TEST(a_copy_that_fails_at_a_late_table_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
