#include "login/failures.h"
#include "support/testing.h"

#include <stdio.h>

enum { HERE = 1, ELSEWHERE = 2, NOW_MS = 1000 };

static const struct account_name ann = {"Ann", "Tester"};
static const struct account_name bob = {"Bob", "Tester"};

static int set_up(void **state)
{
    *state = failures_create();
    return 0;
}

static int tear_down(void **state)
{
    failures_destroy(*state);
    return 0;
}

static void exhaust(struct failures *failures, const struct account_name *name)
{
    for (int i = 0; i < FAILURES_NAME_BURST; i++) {
        assert_int_equal(failures_wait_ms(failures, HERE, name, NOW_MS), 0);
        failures_add(failures, HERE, name, NOW_MS);
    }
}

static void guessing_slows_only_that_name_from_that_address(void **state)
{
    exhaust(*state, &(struct account_name){"aNN", "tESTER"});
    assert_int_equal(failures_wait_ms(*state, HERE, &ann, NOW_MS), FAILURES_NAME_INTERVAL_MS);
    assert_int_equal(failures_wait_ms(*state, HERE, &bob, NOW_MS), 0);
    assert_int_equal(failures_wait_ms(*state, ELSEWHERE, &ann, NOW_MS), 0);
}

static void each_interval_earns_one_more_try(void **state)
{
    const lludp_time_ms later_ms = NOW_MS + FAILURES_NAME_INTERVAL_MS;
    exhaust(*state, &ann);
    assert_int_equal(failures_wait_ms(*state, HERE, &ann, later_ms), 0);
    failures_add(*state, HERE, &ann, later_ms);
    assert_int_equal(failures_wait_ms(*state, HERE, &ann, later_ms), FAILURES_NAME_INTERVAL_MS);
}

static void trying_many_names_slows_the_address_but_not_its_regulars(void **state)
{
    failures_forgive(*state, HERE, &bob);
    for (int i = 0; i < FAILURES_ADDRESS_BURST; i++) {
        struct account_name name = {.last = "Guess"};
        snprintf(name.first, sizeof name.first, "%d", i);
        assert_int_equal(failures_wait_ms(*state, HERE, &name, NOW_MS), 0);
        failures_add(*state, HERE, &name, NOW_MS);
    }
    assert_int_equal(failures_wait_ms(*state, HERE, &ann, NOW_MS), FAILURES_ADDRESS_INTERVAL_MS);
    exhaust(*state, &bob);
    assert_true(failures_wait_ms(*state, HERE, &bob, NOW_MS) > 0);
}

static void a_flood_of_other_addresses_does_not_erase_an_offender(void **state)
{
    exhaust(*state, &ann);
    for (uint32_t ip = ELSEWHERE; ip < 4 * FAILURES_MAX_RECORDS; ip++)
        failures_add(*state, ip, &ann, NOW_MS);
    assert_true(failures_wait_ms(*state, HERE, &ann, NOW_MS) > 0);
    assert_int_equal(failures_wait_ms(*state, HERE, &bob, NOW_MS), 0);
}

#define FAILURES_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAILURES_TEST(guessing_slows_only_that_name_from_that_address),
        FAILURES_TEST(each_interval_earns_one_more_try),
        FAILURES_TEST(trying_many_names_slows_the_address_but_not_its_regulars),
        FAILURES_TEST(a_flood_of_other_addresses_does_not_erase_an_offender),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
