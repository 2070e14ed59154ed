/* The ledger against a model, at its limits, and after tampering. */
#include "grid/statements.h"

#include <stdio.h>

#include "server/scratch.h"

enum { PEOPLE = 4, START = 1000, STEPS = 600 };

static bool write_transfer(struct db *db, void *transfer, struct error *error)
{
    return ledger_transfer(db, transfer, error);
}

static bool pay(struct scratch *scratch, lludp_uuid payer_id, lludp_uuid payee_id, int64_t amount)
{
    struct transfer transfer = {TRANSFER_GIFT, payer_id, payee_id, amount, "\xff not text"};
    return db_transaction(scratch->db, write_transfer, &transfer, &scratch->error);
}

static int64_t balance_of(struct scratch *scratch, lludp_uuid id)
{
    int64_t balance = -1;
    assert_succeeds(scratch, statements_balance(scratch->db, id, &balance, &scratch->error));
    return balance;
}

static void count_fault(const char *fault, void *count)
{
    (void)fault;
    ++*(unsigned *)count;
}

static unsigned fault_count(struct scratch *scratch)
{
    unsigned count = 0;
    assert_succeeds(scratch, statements_check(scratch->db, count_fault, &count, &scratch->error));
    return count;
}

static void run(struct scratch *scratch, const char *sql)
{
    assert_succeeds(scratch, db_run(scratch->db, sql, DB_NO_ARGUMENTS, &scratch->error));
}

static uint32_t draw(uint32_t *state, uint32_t limit)
{
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 8) % limit;
}

static void a_transfer_happens_whole_if_both_purses_allow_it_and_otherwise_not_at_all(void **state)
{
    static const int64_t EXTREMES[] = {INT64_MIN, -1, INT32_MAX - 3 * START, INT32_MAX, INT64_MAX};
    struct scratch *scratch = *state;
    lludp_uuid ids[1 + PEOPLE] = {{{0}}}; /* the first is the system */
    int64_t model[1 + PEOPLE] = {0};
    for (size_t i = 1; i <= PEOPLE; i++) {
        char name[32];
        snprintf(name, sizeof name, "Person%zu Tester", i);
        ids[i] = scratch_add_account(scratch, name, NULL, false);
        model[i] = START;
    }
    uint32_t seed = 1;
    for (int step = 0; step < STEPS; step++) {
        const size_t from = draw(&seed, 1 + PEOPLE), to = draw(&seed, 1 + PEOPLE);
        const int64_t amount = draw(&seed, 3) == 0
                                   ? EXTREMES[draw(&seed, sizeof EXTREMES / sizeof EXTREMES[0])]
                                   : 1 + draw(&seed, 2 * START);
        const bool is_possible = from != to && amount > 0 && amount <= INT32_MAX &&
                                 (from == 0 || amount <= model[from]) &&
                                 (to == 0 || model[to] + amount <= INT32_MAX);
        assert_int_equal(pay(scratch, ids[from], ids[to], amount), is_possible);
        assert_true(is_possible || scratch->error.kind == ERROR_REFUSED);
        model[from] -= is_possible ? amount : 0;
        model[to] += is_possible ? amount : 0;
        for (size_t i = 1; i <= PEOPLE; i++)
            assert_int_equal(balance_of(scratch, ids[i]), model[i]);
    }
    assert_int_equal(balance_of(scratch, ids[0]), model[0] - (int64_t)PEOPLE * START);
    assert_int_equal(fault_count(scratch), 0);
}

static void the_check_finds_each_kind_of_tampering(void **state)
{
    static const char *const DAMAGE_AND_REPAIR[][2] = {
        {"UPDATE purses SET balance = balance + 1", "UPDATE purses SET balance = balance - 1"},
        {"UPDATE ledger_entries SET amount = 6 WHERE amount = 5",
         "UPDATE ledger_entries SET amount = 5 WHERE amount = 6"},
        {"UPDATE ledger_entries SET balance = 7 WHERE amount = 5",
         "UPDATE ledger_entries SET balance = 1005 WHERE amount = 5"},
        {"UPDATE purses SET holder = 3 WHERE holder = 0",
         "UPDATE purses SET holder = 0 WHERE holder = 3"},
    };
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Tester", NULL, false);
    assert_succeeds(scratch, pay(scratch, ann, bob, 5));
    for (size_t i = 0; i < sizeof DAMAGE_AND_REPAIR / sizeof DAMAGE_AND_REPAIR[0]; i++) {
        run(scratch, DAMAGE_AND_REPAIR[i][0]);
        assert_int_not_equal(fault_count(scratch), 0);
        run(scratch, DAMAGE_AND_REPAIR[i][1]);
        assert_int_equal(fault_count(scratch), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_transfer_happens_whole_if_both_purses_allow_it_and_otherwise_not_at_all),
        WORLD_TEST(the_check_finds_each_kind_of_tampering),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
