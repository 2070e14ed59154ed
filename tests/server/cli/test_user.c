/* skerry user add and skerry user import. */
#include <stdio.h>
#include <unistd.h>

#include "grid/regions.h"
#include "server/cli/program.h"

static struct program_run add(struct scratch *scratch, const char *name, const char *input)
{
    return SKERRY(scratch, input, "user", "add", name, "--password-stdin");
}

static struct program_run import(struct scratch *scratch, const char *text)
{
    scratch_write(scratch, "users.csv", text, strlen(text));
    return SKERRY(scratch, "", "user", "import", "users.csv");
}

static int64_t count_accounts(struct scratch *scratch)
{
    scratch_reopen(scratch);
    int64_t count;
    assert_succeeds(scratch, accounts_count(scratch->db, &count, &scratch->error));
    return count;
}

static void the_password_is_the_first_line_without_its_ending(void **state)
{
    struct scratch *scratch = *state;
    assert_run(add(scratch, "Ann Lee", " two words \nignored\n"), 0, "Added Ann Lee");
    assert_run(add(scratch, "bob.ray", "\ufeffwindows\r\n"), 0, "Added bob ray");
    assert_true(program_user_can_log_in(scratch, "Ann Lee", " two words "));
    assert_true(program_user_can_log_in(scratch, "Bob Ray", "windows"));
}

static void only_the_first_admin_becomes_the_estates_owner(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "a", "user", "add", "Ann Lee", "--password-stdin", "--admin"), 0,
               "as an admin and the estate's owner.");
    assert_run(SKERRY(scratch, "b", "user", "add", "Bob Ray", "--password-stdin", "--admin"), 0,
               "as an admin.");
}

static void a_refused_account_creates_no_folder(void **state)
{
    struct scratch *scratch = *state;
    char endless[4 * PASSWORD_MAX_BYTES] = "";
    memset(endless, 'x', sizeof endless - 1);
    assert_run(add(scratch, "Ann Lee", ""), 1, "skerry: the password is empty");
    assert_run(add(scratch, "Ann Lee", endless), 1, "skerry: the password is too long");
    assert_run(add(scratch, "Ann van Dyke", "a"), 1, "\"van Dyke\"");
    assert_int_not_equal(access(scratch->data.text, F_OK), 0);
}

static void adding_a_name_again_keeps_the_first_password(void **state)
{
    struct scratch *scratch = *state;
    assert_run(add(scratch, "Ann Lee", "first"), 0, "");
    assert_run(add(scratch, "ann lee", "second"), 1, "already an account called Ann Lee");
    assert_true(program_user_can_log_in(scratch, "Ann Lee", "first"));
}

static void accounts_can_be_added_while_a_server_holds_the_world(void **state)
{
    struct scratch *scratch = *state;
    scratch_reopen(scratch);
    struct region_record record;
    struct region_hold hold;
    assert_succeeds(scratch, regions_find_default(scratch->db, &record, &scratch->error));
    assert_succeeds(scratch,
                    regions_hold(scratch->grid, &record, "a server", &hold, &scratch->error));

    assert_run(add(scratch, "Ann Lee", "a"), 0, "Added");
    assert_run(import(scratch, "first,last,password\nBob,Ray,b\n"), 0, "Added 1 account.");
    int64_t count;
    assert_succeeds(scratch, accounts_count(scratch->db, &count, &scratch->error));
    assert_int_equal(count, 2);
    assert_succeeds(scratch, regions_check_hold(scratch->db, &hold, &scratch->error));
    regions_release(&hold);
}

static void imported_accounts_log_in_with_their_own_passwords(void **state)
{
    struct scratch *scratch = *state;
    assert_run(import(scratch, "first,last,password,email\n"
                               "Ann,Lee,007,ann@example.org\n"
                               "Bob,Ray,\"a,\"\"b\",\n"
                               "Cy,Orr,p\u00e4ss\n"),
               0, "Added 3 accounts.\n");
    assert_true(program_user_can_log_in(scratch, "Ann Lee", "007"));
    assert_true(program_user_can_log_in(scratch, "Bob Ray", "a,\"b"));
    assert_true(program_user_can_log_in(scratch, "Cy Orr", "p\u00e4ss"));
    assert_false(program_user_can_log_in(scratch, "Cy Orr", "007"));
    int64_t count;
    assert_succeeds(
        scratch, db_query_integer(scratch->db,
                                  "SELECT count(*) FROM accounts WHERE email = 'ann@example.org'",
                                  DB_NO_ARGUMENTS, &count, &scratch->error));
    assert_int_equal(count, 1);
}

static void one_bad_line_imports_nothing_and_shows_no_password(void **state)
{
    struct scratch *scratch = *state;
    const struct program_run run =
        import(scratch, "first,last,password,email\nAnn,Lee,a\nBob,Ray,hunter,hunter2\n");
    assert_run(run, 1, "skerry: users.csv: line 3: the email address is not like");
    assert_run(run, 1, "skerry: no account was added;");
    assert_null(strstr(run.err, "hunter"));
    assert_int_equal(count_accounts(scratch), 0);
}

static void a_name_that_is_taken_imports_nothing(void **state)
{
    struct scratch *scratch = *state;
    scratch_reopen(scratch);
    scratch_add_account(scratch, "Bob Ray", NULL, false);
    assert_run(import(scratch, "first,last,password\nAnn,Lee,a\nBOB,ray,b\n"), 1,
               "line 3: there is already an account called Bob Ray");
    assert_int_equal(count_accounts(scratch), 1);
}

static void a_failure_while_saving_imports_nothing(void **state)
{
    struct scratch *scratch = *state;
    scratch_reopen(scratch);
    scratch_break_table(scratch, "accounts", "INSERT", "new.first_name = 'Bob'");
    assert_run(import(scratch, "first,last,password\nAnn,Lee,a\nBob,Ray,b\n"), 1,
               "no account was added: users.csv: line 3:");
    assert_int_equal(count_accounts(scratch), 0);
}

static void only_the_first_of_many_faults_are_listed(void **state)
{
    struct scratch *scratch = *state;
    char text[1024] = "first,last,password\n";
    for (int i = 0; i < 50; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "Ann,Lee%d\n", i);
    const struct program_run run = import(scratch, text);
    assert_run(run, 1, "line 21: the password is empty");
    assert_run(run, 1, "and 30 more");
    assert_null(strstr(run.err, "line 22"));
}

static void a_file_with_no_accounts_is_a_failure(void **state)
{
    struct scratch *scratch = *state;
    assert_run(import(scratch, "first,last,password\n"), 1, "nothing under the header");
    assert_run(SKERRY(scratch, "", "user", "import", "absent.csv"), 1,
               "skerry: absent.csv: cannot open it: No such file");
    assert_run(SKERRY(scratch, "", "user", "import", "."), 1, "Is a directory");
}

static void only_the_new_password_logs_in_after_passwd(void **state)
{
    struct scratch *scratch = *state;
    assert_run(add(scratch, "Ann Lee", "first"), 0, "");
    assert_run(SKERRY(scratch, "second\n", "user", "passwd", "ann.lee", "--password-stdin"), 0,
               "Ann Lee has a new password");
    assert_run(SKERRY(scratch, "", "user", "passwd", "Ann Lee", "--password-stdin"), 1, "empty");
    assert_run(SKERRY(scratch, "x", "user", "passwd", "Bob Ray", "--password-stdin"), 1,
               "no account Bob Ray");
    assert_false(program_user_can_log_in(scratch, "Ann Lee", "first"));
    assert_true(program_user_can_log_in(scratch, "Ann Lee", "second"));
}

static void a_disabled_account_is_listed_so_and_cannot_log_in_until_enabled(void **state)
{
    struct scratch *scratch = *state;
    assert_run(import(scratch, "first,last,password\nBob,Ray,b\nAnn,Lee,a\n"), 0, "");
    assert_run(SKERRY(scratch, "", "user", "disable", "Ann Lee"), 0, "can no longer log in");
    assert_run(SKERRY(scratch, "", "user", "list"), 0, "\tuser\tdisabled\tnever\nBob Ray\t");
    assert_false(program_user_can_log_in(scratch, "Ann Lee", "a"));
    assert_true(program_user_can_log_in(scratch, "Bob Ray", "b"));
    assert_run(SKERRY(scratch, "", "user", "enable", "Ann Lee"), 0, "");
    assert_true(program_user_can_log_in(scratch, "Ann Lee", "a"));
}

#define KEPT_ID "8a1f0c52-6a53-4d3b-9d0e-5a1c2b3d4e5f"

static void an_imported_account_keeps_its_id_if_that_is_free(void **state)
{
    struct scratch *scratch = *state;
    assert_run(import(scratch, "PrincipalID,FirstName,LastName,Password,ID\n" KEPT_ID
                               ",Ann,Lee,a,1\n,Bob,Ray,b,2\n"),
               0, "Added 2");
    assert_run(SKERRY(scratch, "", "user", "list"), 0, "Ann Lee\t" KEPT_ID "\t");
    assert_run(import(scratch, "first,last,password,uuid\nCy,Ott,c,\nDi,Ott,d," KEPT_ID), 1,
               "line 3: the id " KEPT_ID " is in use");
    assert_run(import(scratch, "first,last,password,uuid\nCy,Ott,c,7"), 1, "line 2: the uuid is");
    assert_int_equal(count_accounts(scratch), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_password_is_the_first_line_without_its_ending),
        FOLDER_TEST(only_the_first_admin_becomes_the_estates_owner),
        FOLDER_TEST(a_refused_account_creates_no_folder),
        FOLDER_TEST(adding_a_name_again_keeps_the_first_password),
        FOLDER_TEST(accounts_can_be_added_while_a_server_holds_the_world),
        FOLDER_TEST(only_the_new_password_logs_in_after_passwd),
        FOLDER_TEST(a_disabled_account_is_listed_so_and_cannot_log_in_until_enabled),
        FOLDER_TEST(an_imported_account_keeps_its_id_if_that_is_free),
        FOLDER_TEST(imported_accounts_log_in_with_their_own_passwords),
        FOLDER_TEST(one_bad_line_imports_nothing_and_shows_no_password),
        FOLDER_TEST(a_name_that_is_taken_imports_nothing),
        FOLDER_TEST(a_failure_while_saving_imports_nothing),
        FOLDER_TEST(only_the_first_of_many_faults_are_listed),
        FOLDER_TEST(a_file_with_no_accounts_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
