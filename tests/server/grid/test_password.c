/* Passwords, in the forms that viewers send them. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/scratch.h"

static bool matches(const struct password_hash *hash, const char *passwd)
{
    struct error error;
    const struct password_digest digest = password_digest_from_login(passwd);
    return password_check(hash, &digest, &error);
}

static struct password_hash hash_of(const char *password)
{
    struct password_hash hash;
    struct error error;
    assert_true(password_hash(password, &hash, &error));
    return hash;
}

static void the_digest_and_the_clear_password_both_match(void **state)
{
    (void)state;
    const struct password_hash hash = hash_of("secret");
    assert_true(matches(&hash, "$1$5ebe2294ecd0e0f08eab7690d2a6ee69"));
    assert_true(matches(&hash, "$1$5EBE2294ECD0E0F08EAB7690D2A6EE69"));
    assert_true(matches(&hash, "secret"));
    assert_false(matches(&hash, "Secret"));
    assert_false(matches(&hash, "secret "));
    assert_false(matches(&hash, "$1$5ebe2294ecd0e0f08eab7690d2a6ee690"));
    assert_false(matches(&hash, "$1$5e"));
}

static void a_long_password_matches_whole_or_cut_to_16_characters(void **state)
{
    (void)state;
    const struct password_hash hash = hash_of("c\u00f6rrect horse battery staple");
    assert_true(matches(&hash, "c\u00f6rrect horse battery staple"));
    assert_true(matches(&hash, "c\u00f6rrect horse ba"));
    assert_false(matches(&hash, "c\u00f6rrect horse b"));
    assert_false(matches(&hash, "c\u00f6rrect horse battery stable"));
}

/* The key is from the reference implementation's `argon2` command, given the MD5 of "secret":
 * argon2 sixteen-byte-slt -id -t 2 -k 19456 -p 1 -l 24 */
static void a_hash_made_by_the_reference_implementation_matches(void **state)
{
    (void)state;
    const struct password_hash hash = {"argon2id$2$19456$7369787465656e2d627974652d736c74$"
                                       "ef8a3ca262c9413bcf09b8e74cc21feab9712e7745b8104b$"
                                       "000000000000000000000000000000000000000000000000"};
    assert_true(matches(&hash, "secret"));
}

static void equal_passwords_are_stored_differently_at_full_cost(void **state)
{
    (void)state;
    const struct password_hash first = hash_of("secret"), second = hash_of("secret");
    assert_string_not_equal(first.text, second.text);
    assert_memory_equal(first.text, "argon2id$2$19456$", strlen("argon2id$2$19456$"));
}

static void a_missing_or_damaged_hash_matches_nothing(void **state)
{
    (void)state;
    assert_false(matches(NULL, "secret"));
    assert_false(matches(&(struct password_hash){""}, ""));
    struct password_hash hash = hash_of("secret");
    hash.text[strlen(hash.text) - 1] = '\0';
    assert_false(matches(&hash, "secret"));
}

static void passwords_that_cannot_be_typed_are_refused_with_the_cause(void **state)
{
    (void)state;
    char longest[PASSWORD_MAX_BYTES + 2] = "";
    memset(longest, 'x', PASSWORD_MAX_BYTES + 1);
    const struct {
        const char *password, *cause;
    } cases[] = {
        {"", "empty"},
        {longest, "too long"},
        {"a\tb", "control character"},
        {"caf\xe9", "UTF-8"},
        {"a\u00a0b", "no-break space"},
        {"cafe\u0301", "accent stored apart"},
        {"\ufeffsecret", "invisible"},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(password_is_acceptable(cases[i].password, &error));
        assert_non_null(strstr(error.text, cases[i].cause));
    }
    assert_true(password_is_acceptable(longest + 1, &error));
    assert_true(password_is_acceptable(" caf\u00e9 \u043c\u0438\u0440 \u6771 \u20ac ", &error));
}

static long resident_kib(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtol(line + strcspn(line, " "), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void hash_in_job(struct db *db, void *succeeded)
{
    (void)db;
    struct password_hash hash;
    struct error error;
    *(bool *)succeeded = password_hash("secret", &hash, &error);
}

static void hashing_leaves_no_memory_resident(void **state)
{
    struct scratch *scratch = *state;
    const long before_kib = resident_kib();
    bool succeeded[6] = {false};
    for (size_t i = 0; i < COUNT_OF(succeeded); i++)
        assert_true(grid_submit(scratch->grid, GRID_HASHING, hash_in_job, &succeeded[i]));
    grid_drain(scratch->grid);
    for (size_t i = 0; i < COUNT_OF(succeeded); i++)
        assert_true(succeeded[i]);
    assert_true(resident_kib() - before_kib < 15L * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_digest_and_the_clear_password_both_match),
        cmocka_unit_test(a_long_password_matches_whole_or_cut_to_16_characters),
        cmocka_unit_test(a_hash_made_by_the_reference_implementation_matches),
        cmocka_unit_test(equal_passwords_are_stored_differently_at_full_cost),
        cmocka_unit_test(a_missing_or_damaged_hash_matches_nothing),
        cmocka_unit_test(passwords_that_cannot_be_typed_are_refused_with_the_cause),
        WORLD_TEST(hashing_leaves_no_memory_resident),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
