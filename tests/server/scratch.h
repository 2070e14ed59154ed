/* A temporary folder, and a fresh world in it, as cmocka fixtures:
 *
 *     cmocka_unit_test_setup_teardown(some_test, scratch_setup_world, scratch_teardown)
 *
 * The test then finds a `struct scratch` in `*state`. */
#pragma once

#include "grid/accounts.h"
#include "grid/grid.h"
#include "support/testing.h"

enum { SCRATCH_PATH_SIZE = 512 };

/* Returned by value, so that `scratch_path(scratch, "x").text` can be an argument. */
struct scratch_path {
    char text[SCRATCH_PATH_SIZE];
};

struct scratch {
    struct scratch_path folder;
    struct scratch_path data; /* the data folder inside it; absent until something creates it */
    struct grid *grid;        /* NULL unless open */
    struct db *db;
    struct error error;
};

int scratch_setup_folder(void **state);
int scratch_setup_world(void **state);
/* Closes the world and removes the folder with all that it holds. */
int scratch_teardown(void **state);

#define FOLDER_TEST(test)                                                                          \
    cmocka_unit_test_setup_teardown(test, scratch_setup_folder, scratch_teardown)
#define WORLD_TEST(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, scratch_setup_world, scratch_teardown)

/* Asserts that a call which was given `&scratch->error` succeeded, and shows the error if not. */
#define assert_succeeds(scratch, call) assert_true(scratch_report(scratch, call))
bool scratch_report(const struct scratch *scratch, bool succeeded);

/* Asserts that it failed with that kind of error, whose text holds `words`. */
#define assert_fails(scratch, call, kind, words)                                                   \
    assert_true(scratch_failed_with(scratch, call, kind, words))
bool scratch_failed_with(const struct scratch *scratch, bool succeeded, enum error_kind kind,
                         const char *words);

/* With SKERRY_TEST_POSTGRES set, as tools/with-postgres does, worlds are kept in that database. */
bool scratch_uses_postgres(void);

/* The URL of the schema that stands in for `scratch->data`. The schema is created if need be. */
struct scratch_path scratch_postgres_url(const struct scratch *scratch);

void scratch_skip_on_postgres(const char *reason);

/* Makes `event`, such as "INSERT", fail for rows of `table` that meet `condition`. */
void scratch_break_table(struct scratch *scratch, const char *table, const char *event,
                         const char *condition);
void scratch_mend_table(struct scratch *scratch);

/* Opens the world, closing it first if it is open. */
void scratch_reopen(struct scratch *scratch);
void scratch_close(struct scratch *scratch);

struct scratch_path scratch_path(const struct scratch *scratch, const char *name);
struct scratch_path scratch_write(const struct scratch *scratch, const char *name, const void *data,
                                  size_t size);

/* With a NULL password nothing is hashed, which is quick, and the account cannot log in. It has
 * folders but no items: library_give_outfit dresses it. */
lludp_uuid scratch_add_account(struct scratch *scratch, const char *name, const char *password,
                               bool is_admin);
