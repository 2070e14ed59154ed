/* Temporary folders and worlds for tests. */
#include "server/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include <sodium.h>

#include "db/driver.h"

enum { MAX_OPEN_FOLDERS = 8 };

int scratch_setup_folder(void **state)
{
    struct scratch *scratch = calloc(1, sizeof *scratch);
    assert_non_null(scratch);
    *state = scratch;
    const char *parent = getenv("TMPDIR");
    snprintf(scratch->folder.text, sizeof scratch->folder.text, "%s/skerry-test-XXXXXX",
             parent ? parent : "/tmp");
    assert_non_null(mkdtemp(scratch->folder.text));
    scratch->data = scratch_path(scratch, "data");
    return 0;
}

int scratch_setup_world(void **state)
{
    scratch_setup_folder(state);
    scratch_reopen(*state);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int scratch_teardown(void **state)
{
    struct scratch *scratch = *state;
    scratch_close(scratch);
    const int result =
        nftw(scratch->folder.text, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(scratch);
    return result;
}

bool scratch_report(const struct scratch *scratch, bool succeeded)
{
    if (!succeeded)
        print_error("the error was: %s\n", scratch->error.text);
    return succeeded;
}

bool scratch_failed_with(const struct scratch *scratch, bool succeeded, enum error_kind kind,
                         const char *words)
{
    return !succeeded && scratch_report(scratch, scratch->error.kind == kind &&
                                                     strstr(scratch->error.text, words));
}

bool scratch_uses_postgres(void)
{
    return getenv("SKERRY_TEST_POSTGRES") != NULL;
}

struct scratch_path scratch_postgres_url(const struct scratch *scratch)
{
    uint8_t hash[crypto_generichash_BYTES_MIN];
    char name[2 * sizeof hash + 1], sql[SCRATCH_PATH_SIZE];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)scratch->data.text,
                       strlen(scratch->data.text), NULL, 0);
    sodium_bin2hex(name, sizeof name, hash, sizeof hash);
    struct scratch_path url;
    snprintf(url.text, sizeof url.text, "%s&options=-csearch_path%%3Dtest_%s",
             getenv("SKERRY_TEST_POSTGRES"), name);
    snprintf(sql, sizeof sql, "CREATE SCHEMA IF NOT EXISTS test_%s", name);
    struct error error;
    struct db *db = db_connect_postgres(url.text, &error);
    if (!db || !db_run(db, sql, DB_NO_ARGUMENTS, &error))
        fail_msg("%s", error.text);
    db_close(db);
    return url;
}

void scratch_skip_on_postgres(const char *reason)
{
    if (!scratch_uses_postgres())
        return;
    print_message("only for SQLite: %s\n", reason);
    skip();
}

static void run_script(struct scratch *scratch, const char *sql)
{
    struct db *db = scratch->db;
    assert_succeeds(scratch, db->driver->run_script(db->connection, sql, &scratch->error));
}

void scratch_break_table(struct scratch *scratch, const char *table, const char *event,
                         const char *condition)
{
    char sql[SCRATCH_PATH_SIZE];
    const bool is_postgres = scratch_uses_postgres();
    if (is_postgres)
        run_script(scratch, "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql"
                            " AS 'BEGIN RAISE ''fault''; END'");
    snprintf(sql, sizeof sql, "CREATE TRIGGER fault BEFORE %s ON %s FOR EACH ROW WHEN (%s) %s",
             event, table, condition,
             is_postgres ? "EXECUTE FUNCTION fault()" : "BEGIN SELECT RAISE(FAIL, 'fault'); END");
    run_script(scratch, sql);
}

void scratch_mend_table(struct scratch *scratch)
{
    run_script(scratch,
               scratch_uses_postgres() ? "DROP FUNCTION fault CASCADE" : "DROP TRIGGER fault");
}

void scratch_reopen(struct scratch *scratch)
{
    scratch_close(scratch);
    scratch->grid = scratch_uses_postgres()
                        ? grid_open_postgres(scratch_postgres_url(scratch).text, &scratch->error)
                        : grid_open(scratch->data.text, &scratch->error);
    assert_succeeds(scratch, scratch->grid != NULL);
    scratch->db = grid_db(scratch->grid);
}

void scratch_close(struct scratch *scratch)
{
    grid_close(scratch->grid);
    scratch->grid = NULL;
    scratch->db = NULL;
}

struct scratch_path scratch_path(const struct scratch *scratch, const char *name)
{
    struct scratch_path path;
    const int length = snprintf(path.text, sizeof path.text, "%s/%s", scratch->folder.text, name);
    assert_true(length < SCRATCH_PATH_SIZE);
    return path;
}

struct scratch_path scratch_write(const struct scratch *scratch, const char *name, const void *data,
                                  size_t size)
{
    const struct scratch_path path = scratch_path(scratch, name);
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

lludp_uuid scratch_add_account(struct scratch *scratch, const char *name, const char *password,
                               bool is_admin)
{
    struct new_account details = {.is_admin = is_admin};
    assert_succeeds(scratch, account_name_parse(name, &details.name, &scratch->error));
    if (password)
        assert_succeeds(scratch, password_hash(password, &details.password, &scratch->error));
    lludp_uuid id;
    assert_succeeds(scratch, accounts_create(scratch->db, &details, &id, &scratch->error));
    static const char *const undressing[] = {
        "DELETE FROM inventory_items WHERE owner_id = $1",
        "DELETE FROM inventory_sizes WHERE owner_id = $1",
        "UPDATE inventory_folders SET version = 1 WHERE owner_id = $1",
    };
    for (size_t i = 0; i < COUNT_OF(undressing); i++)
        assert_succeeds(scratch, db_run(scratch->db, undressing[i], DB_ARGUMENTS(db_uuid(id)),
                                        &scratch->error));
    return id;
}
