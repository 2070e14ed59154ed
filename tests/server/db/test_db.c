/* Statements and transactions, on a table of the test's own. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "db/driver.h"
#include "db/migrate.h"
#include "server/scratch.h"

enum { INCREMENTS = 25 };

static const char *const MIGRATIONS[] = {
    "CREATE TABLE things (number {integer} UNIQUE, real_number {real}, words {text}, bytes {blob},"
    " id {uuid}, parent {integer} REFERENCES things (number))"};

static struct db *connect_to_things(struct scratch *scratch)
{
    struct db *db =
        scratch_uses_postgres()
            ? db_connect_postgres(scratch_postgres_url(scratch).text, &scratch->error)
            : db_connect_sqlite(scratch_path(scratch, "things.db").text, &scratch->error);
    assert_succeeds(scratch,
                    db && db_migrate(db, &(struct db_schema){MIGRATIONS, 1}, &scratch->error));
    return db;
}

static int setup(void **state)
{
    scratch_setup_folder(state);
    struct scratch *scratch = *state;
    scratch->db = connect_to_things(scratch);
    return 0;
}

static int teardown(void **state)
{
    db_close(((struct scratch *)*state)->db);
    return scratch_teardown(state);
}

#define THINGS_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

static bool insert(struct db *db, int64_t number, struct error *error)
{
    return db_run(db, "INSERT INTO things (number) VALUES ($1)", DB_ARGUMENTS(db_integer(number)),
                  error);
}

static int64_t ask(struct db *db, const char *sql)
{
    struct error error;
    int64_t result;
    assert_true(db_query_integer(db, sql, DB_NO_ARGUMENTS, &result, &error));
    return result;
}

static int64_t count_things(struct db *db)
{
    return ask(db, "SELECT count(*) FROM things");
}

static void every_type_comes_back_as_it_went_in(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid digits;
    memcpy(digits.bytes, "0000000000000042", sizeof digits.bytes);
    const char words[] = "'); DROP TABLE things; -- $1 \u00e9";
    assert_succeeds(scratch,
                    db_run(scratch->db, "INSERT INTO things VALUES ($1, $2, $3, $4, $5, $6)",
                           DB_ARGUMENTS(db_integer(INT64_MIN), db_real(0.1), db_text(words),
                                        db_blob("a\0b", 3), db_uuid(digits), db_null()),
                           &scratch->error));
    db_close(scratch->db);
    scratch->db = connect_to_things(scratch);

    struct db_rows *rows = db_query(scratch->db, "SELECT * FROM things WHERE id = $1",
                                    DB_ARGUMENTS(db_uuid(digits)), &scratch->error);
    assert_true(db_next(rows));
    assert_true(db_column_integer(rows, 0) == INT64_MIN);
    assert_true(db_column_real(rows, 1) == 0.1);
    assert_string_equal(db_column_text(rows, 2), words);
    assert_int_equal(db_column_blob(rows, 3).size, 3);
    assert_memory_equal(db_column_blob(rows, 3).data, "a\0b", 3);
    assert_true(lludp_uuid_equal(db_column_uuid(rows, 4), digits));
    assert_string_equal(db_column_text(rows, 5), "");
    assert_true(lludp_uuid_is_null(db_column_uuid(rows, 5)));
    assert_false(db_next(rows));
    assert_false(db_next(rows));
    assert_succeeds(scratch, db_finish(rows, &scratch->error));
}

static void parameters_go_by_number_and_not_inside_quotes(void **state)
{
    struct scratch *scratch = *state;
    struct db_rows *rows = db_query(scratch->db, "SELECT $2 || '$1''$' || $1 || $2",
                                    DB_ARGUMENTS(db_text("a"), db_text("b")), &scratch->error);
    assert_true(db_next(rows));
    assert_string_equal(db_column_text(rows, 0), "b$1'$ab");
    assert_succeeds(scratch, db_finish(rows, &scratch->error));
}

static void no_bytes_are_not_null(void **state)
{
    struct scratch *scratch = *state;
    int64_t is_null;
    assert_succeeds(scratch,
                    db_query_integer(scratch->db, "SELECT $1 IS NULL",
                                     DB_ARGUMENTS(db_blob(NULL, 0)), &is_null, &scratch->error));
    assert_false(is_null);
}

static void bad_values_and_bad_calls_are_refused(void **state)
{
    struct scratch *scratch = *state;
    struct db *db = scratch->db;
    struct error *error = &scratch->error;
    assert_fails(scratch, db_run(db, "SELECT $1", DB_ARGUMENTS(db_text("caf\xe9")), error),
                 ERROR_REFUSED, "UTF-8");
    assert_fails(scratch, db_run(db, "SELECT $1", DB_ARGUMENTS(db_real(NAN)), error), ERROR_REFUSED,
                 "not a number");
    assert_fails(scratch, db_run(db, "SELECT $1, $2", DB_ARGUMENTS(db_null()), error), ERROR_FAILED,
                 "2 parameters");
    assert_fails(scratch, db_run(db, "SELECT * FROM nothing_here", DB_NO_ARGUMENTS, error),
                 ERROR_FAILED, "nothing_here");
    assert_fails(scratch,
                 db_run(db, "INSERT INTO things (parent) VALUES (9)", DB_NO_ARGUMENTS, error),
                 ERROR_FAILED, scratch_uses_postgres() ? "foreign key" : "FOREIGN KEY");
    assert_int_equal(count_things(db), 0);
}

static void commits_are_synced_to_a_write_ahead_log(void **state)
{
    scratch_skip_on_postgres("it reads pragmas");
    struct scratch *scratch = *state;
    assert_int_equal(ask(scratch->db, "PRAGMA synchronous"), 2);
    assert_true(ask(scratch->db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode"));
}

static void a_query_can_be_run_again_while_its_rows_are_read(void **state)
{
    struct scratch *scratch = *state;
    static const char SQL[] = "SELECT number FROM things ORDER BY number";
    assert_true(insert(scratch->db, 1, &scratch->error) && insert(scratch->db, 2, &scratch->error));
    int64_t sum = 0;
    struct db_rows *rows = db_query(scratch->db, SQL, DB_NO_ARGUMENTS, &scratch->error);
    while (db_next(rows))
        sum += 10 * ask(scratch->db, SQL) + db_column_integer(rows, 0);
    assert_succeeds(scratch, db_finish(rows, &scratch->error));
    assert_int_equal(sum, 23);
}

static void statements_are_cached_up_to_a_limit(void **state)
{
    struct scratch *scratch = *state;
    count_things(scratch->db);
    const size_t cached = scratch->db->idle_statement_count;
    count_things(scratch->db);
    assert_int_equal(scratch->db->idle_statement_count, cached);
    for (int i = 0; i < 300; i++) {
        char sql[32];
        snprintf(sql, sizeof sql, "SELECT %d", i);
        assert_int_equal(ask(scratch->db, sql), i);
    }
    assert_true(scratch->db->idle_statement_count < 300);
}

static bool insert_then_refuse(struct db *db, void *context, struct error *error)
{
    (void)context;
    return insert(db, 1, error) && error_set_kind(error, ERROR_REFUSED, "changed my mind");
}

static void a_failed_transaction_leaves_nothing(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch, db_transaction(scratch->db, insert_then_refuse, NULL, &scratch->error),
                 ERROR_REFUSED, "changed my mind");
    assert_int_equal(count_things(scratch->db), 0);
}

static bool ignore_a_failed_statement(struct db *db, void *context, struct error *error)
{
    (void)context;
    assert_true(insert(db, 1, error));
    assert_false(insert(db, 1, error));
    assert_false(insert(db, 2, error));
    return true;
}

static bool ignore_a_failed_transaction(struct db *db, void *context, struct error *error)
{
    assert_false(db_transaction(db, insert_then_refuse, context, error));
    return true;
}

static void an_ignored_failure_still_prevents_the_commit(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch,
                 db_transaction(scratch->db, ignore_a_failed_statement, NULL, &scratch->error),
                 ERROR_FAILED, scratch_uses_postgres() ? "unique" : "UNIQUE");
    assert_fails(scratch,
                 db_transaction(scratch->db, ignore_a_failed_transaction, NULL, &scratch->error),
                 ERROR_REFUSED, "changed my mind");
    assert_int_equal(count_things(scratch->db), 0);
}

static bool conflict_while_counting_down(struct db *db, void *context, struct error *error)
{
    int *conflicts_left = context;
    return insert(db, 1, error) &&
           ((*conflicts_left)-- == 0 || error_set_kind(error, ERROR_BUSY, "conflict"));
}

static void a_conflict_is_retried_from_a_clean_slate_but_not_for_ever(void **state)
{
    struct scratch *scratch = *state;
    int conflicts = 100;
    assert_fails(
        scratch,
        db_transaction(scratch->db, conflict_while_counting_down, &conflicts, &scratch->error),
        ERROR_BUSY, "conflict");
    conflicts = 2;
    assert_succeeds(scratch, db_transaction(scratch->db, conflict_while_counting_down, &conflicts,
                                            &scratch->error));
    assert_int_equal(count_things(scratch->db), 1);
}

static bool insert_the_next_number(struct db *db, void *context, struct error *error)
{
    (void)context;
    int64_t count;
    return db_query_integer(db, "SELECT count(*) FROM things", DB_NO_ARGUMENTS, &count, error) &&
           insert(db, count, error);
}

static void *insert_many(void *db)
{
    struct error error;
    for (int i = 0; i < INCREMENTS; i++)
        db_transaction(db, insert_the_next_number, NULL, &error);
    return NULL;
}

static void two_writers_take_turns(void **state)
{
    struct scratch *scratch = *state;
    struct db *other = connect_to_things(scratch);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, insert_many, other), 0);
    insert_many(scratch->db);
    pthread_join(thread, NULL);
    db_close(other);
    assert_int_equal(count_things(scratch->db), 2 * INCREMENTS);
}

static bool count_around_a_write(struct db *db, void *other, struct error *error)
{
    assert_int_equal(count_things(db), 0);
    assert_true(insert(other, 1, error));
    assert_int_equal(count_things(db), 0);
    assert_false(db_transaction(db, insert_the_next_number, NULL, error));
    return true;
}

static void a_snapshot_neither_sees_nor_blocks_a_later_write(void **state)
{
    struct scratch *scratch = *state;
    struct db *other = connect_to_things(scratch);
    assert_succeeds(scratch,
                    db_snapshot(scratch->db, count_around_a_write, other, &scratch->error));
    db_close(other);
    assert_int_equal(count_things(scratch->db), 1);
}

static bool write_a_megabyte(struct db *db, void *context, struct error *error)
{
    (void)context;
    return insert(db, 1, error) &&
           db_run(db, "UPDATE things SET bytes = zeroblob(1000000)", DB_NO_ARGUMENTS, error);
}

static void a_full_disk_is_named_and_the_connection_recovers(void **state)
{
    scratch_skip_on_postgres("it limits the file by a pragma");
    struct scratch *scratch = *state;
    ask(scratch->db, "PRAGMA max_page_count = 10");
    assert_fails(scratch, db_transaction(scratch->db, write_a_megabyte, NULL, &scratch->error),
                 ERROR_FAILED, "the disk is full; free some space");
    ask(scratch->db, "PRAGMA max_page_count = 1000");
    assert_succeeds(scratch, db_transaction(scratch->db, write_a_megabyte, NULL, &scratch->error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        THINGS_TEST(every_type_comes_back_as_it_went_in),
        THINGS_TEST(parameters_go_by_number_and_not_inside_quotes),
        THINGS_TEST(no_bytes_are_not_null),
        THINGS_TEST(bad_values_and_bad_calls_are_refused),
        THINGS_TEST(commits_are_synced_to_a_write_ahead_log),
        THINGS_TEST(a_query_can_be_run_again_while_its_rows_are_read),
        THINGS_TEST(statements_are_cached_up_to_a_limit),
        THINGS_TEST(a_failed_transaction_leaves_nothing),
        THINGS_TEST(an_ignored_failure_still_prevents_the_commit),
        THINGS_TEST(a_conflict_is_retried_from_a_clean_slate_but_not_for_ever),
        THINGS_TEST(two_writers_take_turns),
        THINGS_TEST(a_snapshot_neither_sees_nor_blocks_a_later_write),
        THINGS_TEST(a_full_disk_is_named_and_the_connection_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
