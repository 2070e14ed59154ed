/* The command line that all commands share. */
#include <unistd.h>

#include "server/cli/program.h"

static void help_and_version_succeed(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "", "--version"), 0, "skerry " SKERRY_VERSION "\n");
    assert_run(SKERRY(scratch, "", "--help"), 0, "  user import ");
    assert_run(SKERRY(scratch, "", "--help"), 0, "  inventory import ");
    assert_run(SKERRY(scratch, "", "user", "-h"), 0, "  user add ");
    assert_run(SKERRY(scratch, "", "user", "add", "--help"), 0, "  --password-stdin ");
    assert_int_not_equal(access(scratch->data.text, F_OK), 0);
}

static void the_man_page_has_each_command_with_its_options(void **state)
{
    assert_run(SKERRY(*state, "", "manual"), 0,
               "\\fBskerry region add\\fR \\fINAME\\fR\nAdd an empty region.\n.RS\n.TP\n"
               "\\fB\\-\\-at\\fR \\fIX,Y\\fR\n");
}

static void a_wrong_call_exits_with_2_and_touches_nothing(void **state)
{
    struct scratch *scratch = *state;
    const struct {
        const char *arguments[6];
        const char *words;
    } cases[] = {
        {{NULL}, "Usage: skerry COMMAND"},
        {{"user"}, "Usage: skerry COMMAND"},
        {{"fly"}, "skerry: there is no command \"fly\"; see skerry --help\n"},
        {{"user", "adder"}, "no command \"user adder\""},
        {{"--data", "x", "user", "add"}, "name a command before any option"},
        {{"user", "import"}, "skerry: user import needs FILE.csv; see skerry user import --help\n"},
        {{"user", "import", "a", "b", "c"}, "too many arguments"},
        {{"user", "import", "a", "--data"}, "--data needs a value"},
        {{"user", "import", "a", "--data="}, "--data needs a value"},
        {{"user", "import", "a", "--admin"}, "there is no option --admin;"},
        {{"user", "import", "a", "-x"}, "there is no option -x;"},
        {{"user", "import", "a", "--store=postgresql://a:secret@b"}, "no option --store;"},
        {{"user", "add", "Ann", "Lee", "--password-stdin"}, "put quotes around"},
        {{"user", "add", "Ann Lee", "--password-stdin=secret"}, "--password-stdin takes no value;"},
        {{"user", "add", "Ann Lee"}, "pass --password-stdin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_run(program_run(scratch, "secret\n", cases[i].arguments), 2, cases[i].words);
    assert_int_not_equal(access(scratch->data.text, F_OK), 0);
}

static void options_go_anywhere_and_take_either_form(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "a", "user", "add", "Ann Lee", "--password-stdin", "--data=w"), 0,
               "");
    assert_run(
        SKERRY(scratch, "b", "user", "add", "--data", "w", "--password-stdin", "--", "-B Ray"), 0,
        "");
    scratch->data = scratch_path(scratch, "w");
    assert_true(program_user_can_log_in(scratch, "Ann Lee", "a"));
    assert_true(program_user_can_log_in(scratch, "-B Ray", "b"));
}

static void an_unusable_data_folder_gets_one_line_and_exit_status_1(void **state)
{
    struct scratch *scratch = *state;
    scratch_reopen(scratch);
    assert_succeeds(scratch, db_run(scratch->db, "PRAGMA user_version = 999", DB_NO_ARGUMENTS,
                                    &scratch->error));
    scratch_close(scratch);
    struct program_run run = SKERRY(scratch, "a", "user", "add", "Ann Lee", "--password-stdin");
    assert_run(run, 1, "skerry: the data was saved by a newer version of Skerry");
    assert_string_equal(strchr(run.err, '\n'), "\n");

    scratch_write(scratch, "data/skerry.db", "garbage", strlen("garbage"));
    run = SKERRY(scratch, "a", "user", "add", "Ann Lee", "--password-stdin");
    assert_run(run, 1, "skerry: ./data/skerry.db is damaged");
    assert_string_equal(strchr(run.err, '\n'), "\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(help_and_version_succeed),
        FOLDER_TEST(the_man_page_has_each_command_with_its_options),
        FOLDER_TEST(a_wrong_call_exits_with_2_and_touches_nothing),
        FOLDER_TEST(options_go_anywhere_and_take_either_form),
        FOLDER_TEST(an_unusable_data_folder_gets_one_line_and_exit_status_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
