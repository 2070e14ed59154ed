/* The first admin and the directions. */
#include <stdio.h>

#include "cli/first_start.h"
#include "grid/estate.h"
#include "server/cli/program.h"

struct printed {
    char text[1024];
};

static struct printed start(struct scratch *scratch)
{
    struct printed printed = {""};
    FILE *out = fmemopen(printed.text, sizeof printed.text, "w");
    assert_non_null(out);
    assert_succeeds(scratch, first_start_create_admin(scratch->db, out, &scratch->error));
    fclose(out);
    return printed;
}

static void the_first_start_shows_a_working_password_once(void **state)
{
    struct scratch *scratch = *state;
    char name[64], password[64];
    assert_int_equal(
        sscanf(start(scratch).text, "%*[^\n] Name: %63[^\n] Password: %63s", name, password), 2);
    assert_int_equal(strlen(password), PASSWORD_SHORT_FORM_CHARACTERS);
    assert_true(program_user_can_log_in(scratch, name, password));

    struct estate estate;
    struct account owner;
    assert_succeeds(scratch, estate_load(scratch->db, ESTATE_FIRST_ID, &estate, &scratch->error));
    assert_succeeds(scratch, accounts_find(scratch->db, estate.owner_id, &owner, &scratch->error));
    assert_int_equal(owner.god_level, ACCOUNT_ADMIN_GOD_LEVEL);
    assert_string_equal(start(scratch).text, "");
}

static void a_world_with_accounts_gets_advice_instead_of_an_admin(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Ann Lee", NULL, false);
    assert_non_null(strstr(start(scratch).text, "--admin"));
    int64_t count;
    assert_succeeds(scratch, accounts_count(scratch->db, &count, &scratch->error));
    assert_int_equal(count, 1);
}

static void the_directions_give_the_login_address(void **state)
{
    (void)state;
    struct printed printed = {""};
    FILE *out = fmemopen(printed.text, sizeof printed.text, "w");
    assert_non_null(out);
    first_start_print_directions(out, "http://world.example.org:9100");
    fclose(out);
    assert_non_null(strstr(printed.text, "http://world.example.org:9100/\n"));
    assert_non_null(strstr(printed.text, "Firestorm"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_first_start_shows_a_working_password_once),
        WORLD_TEST(a_world_with_accounts_gets_advice_instead_of_an_admin),
        cmocka_unit_test(the_directions_give_the_login_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
