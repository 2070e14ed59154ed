/* Accounts, their names and the estate's owner. */
#include <math.h>
#include <sys/resource.h>

#include "base/random.h"
#include "grid/estate.h"
#include "server/scratch.h"

static bool log_in(struct scratch *scratch, const char *typed, const char *password,
                   struct account *account)
{
    struct account_name name;
    const bool is_name = account_name_parse(typed, &name, &scratch->error);
    const struct password_digest digest = password_digest_of(password);
    return accounts_authenticate(scratch->db, is_name ? &name : NULL, &digest, account,
                                 &scratch->error);
}

static struct account find(struct scratch *scratch, lludp_uuid id)
{
    struct account account;
    assert_succeeds(scratch, accounts_find(scratch->db, id, &account, &scratch->error));
    return account;
}

static void names_are_read_as_people_type_them(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"Ann Lee", "Ann", "Lee"},
        {"ann.lee", "ann", "lee"},
        {"  Ann \t Lee ", "Ann", "Lee"},
        {"ann_1 ", "ann_1", "Resident"},
        {"Mary-Jo O'Neil", "Mary-Jo", "O'Neil"},
        {"0 1234567890123456789012345678901", "0", "1234567890123456789012345678901"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct account_name name;
        struct error error;
        assert_true(account_name_parse(cases[i][0], &name, &error));
        assert_string_equal(name.first, cases[i][1]);
        assert_string_equal(name.last, cases[i][2]);
    }
}

static void names_that_viewers_cannot_send_are_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "first name is empty"},     {"ann.", "last name is empty"},
        {".lee", "first name is empty"}, {"Ann van Dyke", "\"van Dyke\"; use one word"},
        {"ann.b.lee", "\"b.lee\""},      {"Ann Lee@grid", "\"Lee@grid\""},
        {"Zo\u00eb Lee", "unaccented"},  {"Ann Lee\nTitle", "\"Lee\\x0aTitle\""},
        {"Ann <b>", "\"<b>\""},          {"0 12345678901234567890123456789012", "31 characters"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct account_name name;
        struct error error;
        assert_false(account_name_parse(cases[i][0], &name, &error));
        assert_int_equal(error.kind, ERROR_REFUSED);
        assert_non_null(strstr(error.text, cases[i][1]));
    }
}

static void an_account_logs_in_by_either_form_in_any_case(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid id = scratch_add_account(scratch, "Ann McLee", "secret", false);
    scratch_reopen(scratch);
    const char *const forms[] = {"Ann McLee", "ANN mclee", "ann.MCLEE"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct account account = {0};
        assert_succeeds(scratch, log_in(scratch, forms[i], "secret", &account));
        assert_true(lludp_uuid_equal(account.id, id));
        assert_string_equal(account.name.last, "McLee");
    }
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Argon2 faults its memory in afresh each time, which shows that it ran without timing it. */
static void every_failed_login_gets_the_same_refusal_for_the_same_work(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Ann Lee", "secret", false);
    const char *const attempts[][2] = {
        {"Ann Lee", "wrong"}, {"Bob Ray", "secret"}, {"not a name at all", "secret"}};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        struct account account = {0};
        const long before = page_faults();
        assert_false(log_in(scratch, attempts[i][0], attempts[i][1], &account));
        assert_true(page_faults() - before >= 19 / 2); /* even with pages of 2 MiB */
        assert_int_equal(scratch->error.kind, ERROR_REFUSED);
        assert_string_equal(scratch->error.text, "the name or the password is wrong");
        assert_true(lludp_uuid_is_null(account.id));
    }
}

static void a_name_is_taken_in_every_letter_case(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Ann Lee", NULL, false);
    scratch_add_account(scratch, "An nLee", NULL, false);
    lludp_uuid id;
    const struct new_account twin = {.name = {"ANN", "lee"}, .is_admin = true};
    assert_fails(scratch, accounts_create(scratch->db, &twin, &id, &scratch->error), ERROR_REFUSED,
                 "already an account called Ann Lee");
    int64_t count;
    assert_succeeds(scratch, accounts_count(scratch->db, &count, &scratch->error));
    assert_int_equal(count, 2);
}

static void the_first_admin_owns_the_estate_and_every_admin_is_a_god(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid plain = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid first = scratch_add_account(scratch, "Bob Ray", NULL, true);
    const lludp_uuid second = scratch_add_account(scratch, "Cy Orr", NULL, true);
    scratch_reopen(scratch);

    struct estate estate;
    assert_succeeds(scratch, estate_load(scratch->db, ESTATE_FIRST_ID, &estate, &scratch->error));
    assert_true(lludp_uuid_equal(estate.owner_id, first));
    assert_true(estate_is_managed_by(&estate, first));
    assert_false(estate_is_managed_by(&estate, plain));
    assert_int_equal(find(scratch, plain).god_level, 0);
    assert_int_equal(find(scratch, first).god_level, ACCOUNT_ADMIN_GOD_LEVEL);
    assert_int_equal(find(scratch, second).god_level, ACCOUNT_ADMIN_GOD_LEVEL);
}

static bool set_place(struct scratch *scratch, lludp_uuid id, enum account_place_kind kind,
                      const struct account_place *place)
{
    return accounts_set_place(scratch->db, id, kind, place, &scratch->error);
}

static void assert_same_place(struct account_place actual, struct account_place expected)
{
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void home_and_last_place_are_kept_apart_and_replaced(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Ray", NULL, false);
    const struct account_place hut = {random_uuid(), {1.1f, 2, 3}, {0, 1, 0}};
    const struct account_place beach = {random_uuid(), {4, 5, 6}, {0.6f, 0, -0.8f}};
    assert_succeeds(scratch, set_place(scratch, ann, ACCOUNT_LAST_PLACE, &hut));
    assert_true(lludp_uuid_is_null(find(scratch, ann).home.region_id));
    assert_succeeds(scratch, set_place(scratch, ann, ACCOUNT_HOME, &hut));
    assert_succeeds(scratch, set_place(scratch, ann, ACCOUNT_LAST_PLACE, &beach));
    const struct account_place nowhere = {.position = {INFINITY, 0, 0}};
    assert_fails(scratch, set_place(scratch, ann, ACCOUNT_HOME, &nowhere), ERROR_REFUSED, "finite");

    scratch_reopen(scratch);
    assert_same_place(find(scratch, ann).home, hut);
    assert_same_place(find(scratch, ann).last_place, beach);
    assert_true(lludp_uuid_is_null(find(scratch, bob).last_place.region_id));
}

static void an_unknown_id_is_not_found(void **state)
{
    struct scratch *scratch = *state;
    struct account account;
    assert_fails(scratch, accounts_find(scratch->db, random_uuid(), &account, &scratch->error),
                 ERROR_NOT_FOUND, "no such account");
    assert_fails(scratch, set_place(scratch, random_uuid(), ACCOUNT_HOME, &account.home),
                 ERROR_NOT_FOUND, "no such account");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_as_people_type_them),
        cmocka_unit_test(names_that_viewers_cannot_send_are_refused),
        WORLD_TEST(an_account_logs_in_by_either_form_in_any_case),
        WORLD_TEST(every_failed_login_gets_the_same_refusal_for_the_same_work),
        WORLD_TEST(a_name_is_taken_in_every_letter_case),
        WORLD_TEST(the_first_admin_owns_the_estate_and_every_admin_is_a_god),
        WORLD_TEST(home_and_last_place_are_kept_apart_and_replaced),
        WORLD_TEST(an_unknown_id_is_not_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
