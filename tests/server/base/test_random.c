/* Random ids and tokens. */
#include "base/random.h"
#include "support/testing.h"

static void ids_are_version_4_and_differ(void **state)
{
    (void)state;
    lludp_uuid previous = {{0}};
    for (int i = 0; i < 100; i++) {
        const lludp_uuid id = random_uuid();
        const lludp_uuid_text printed = lludp_uuid_format(id);
        assert_int_equal(printed.text[14], '4');
        assert_non_null(strchr("89ab", printed.text[19]));
        assert_false(lludp_uuid_equal(id, previous));
        previous = id;
    }
}

static void tokens_use_32_characters_that_cannot_be_confused(void **state)
{
    (void)state;
    char token[4097];
    random_token(token, sizeof token);
    assert_int_equal(strspn(token, "abcdefghijklmnopqrstuvwxyz0123456789"), sizeof token - 1);
    assert_null(strpbrk(token, "l1o0"));
    int distinct = 0;
    for (int character = '0'; character <= 'z'; character++)
        distinct += strchr(token, character) != NULL;
    assert_int_equal(distinct, 32);
}

static void numbers_cover_their_range_and_no_more(void **state)
{
    (void)state;
    unsigned seen = 0;
    for (int i = 0; i < 1000; i++)
        seen |= 1u << random_below(5);
    assert_int_equal(seen, 0x1f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_version_4_and_differ),
        cmocka_unit_test(tokens_use_32_characters_that_cannot_be_confused),
        cmocka_unit_test(numbers_cover_their_range_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
