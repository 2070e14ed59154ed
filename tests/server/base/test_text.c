/* Text helpers, and errors, which are made of them. */
#include <string.h>

#include <lludp/types.h>

#include "base/error.h"
#include "base/text.h"
#include "support/testing.h"

static void printable_text_has_no_control_character_or_broken_byte(void **state)
{
    (void)state;
    assert_true(text_is_printable(""));
    assert_true(text_is_printable("Zo\u00eb \u6771\u4eac \U0001f30d"));
    const char *const unprintable[] = {"a\nb",     "\x1b[2J", "\x7f",
                                       "\xc2\x9b", "caf\xe9", "\xc0\xaf"};
    for (size_t i = 0; i < COUNT_OF(unprintable); i++)
        assert_false(text_is_printable(unprintable[i]));
    char text[] = "a\n\xc2\x9b\u00eb\xe9";
    assert_true(text_make_printable(text));
    assert_string_equal(text, "a   \u00eb?");
    assert_false(text_make_printable(text));
}

static void copying_never_splits_a_character(void **state)
{
    (void)state;
    char out[5];
    assert_true(text_copy(out, sizeof out, "ab\u00e9"));
    assert_string_equal(out, "ab\u00e9");
    assert_false(text_copy(out, sizeof out, "abc\u00e9"));
    assert_string_equal(out, "abc");
}

static void a_prefix_is_counted_in_characters(void **state)
{
    (void)state;
    assert_int_equal(text_prefix_size("\u00e9\u6771abc", 3), 6);
    assert_int_equal(text_prefix_size("ab", 16), 2);
}

static void folding_lowers_letters_of_any_script(void **state)
{
    (void)state;
    char out[32];
    assert_true(text_fold(out, sizeof out, "\u00ceLE \u041c\u0418\u0420 9_Z"));
    assert_string_equal(out, "\u00eele \u043c\u0438\u0440 9_z");
    assert_false(text_fold(out, sizeof out, "caf\xe9"));
    assert_false(text_fold(out, 3, "abc"));
}

static void escaping_keeps_letters_and_spells_out_the_rest(void **state)
{
    (void)state;
    char out[64];
    text_escape(out, sizeof out, "\u00e9\r\n\x1b\xff\xc2\x9b.");
    assert_string_equal(out, "\u00e9\\x0d\\x0a\\x1b\\xff\\xc2\\x9b.");
}

static void any_bytes_escape_to_printable_text_that_fits(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(2000); seed++) {
        struct dice dice = {seed};
        char text[40] = "", out[48];
        dice_fill(&dice, text, dice_below(&dice, sizeof text));
        const size_t size = 1 + dice_below(&dice, sizeof out);
        text_escape(out, size, text);
        assert_true(strlen(out) < size && text_is_printable(out));
        text_fold(out, size, text);
        assert_true(strlen(out) < size);
        assert_int_equal(lludp_utf8_prefix(out, strlen(out)), strlen(out));
    }
}

static void an_error_stays_one_line_and_keeps_its_kind_under_a_prefix(void **state)
{
    (void)state;
    struct error error;
    assert_false(error_set_kind(&error, ERROR_REFUSED, "bad name %s", "a\nb"));
    assert_false(error_prefix(&error, "line %d", 7));
    assert_string_equal(error.text, "line 7: bad name a\\x0ab");
    assert_int_equal(error.kind, ERROR_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printable_text_has_no_control_character_or_broken_byte),
        cmocka_unit_test(copying_never_splits_a_character),
        cmocka_unit_test(a_prefix_is_counted_in_characters),
        cmocka_unit_test(folding_lowers_letters_of_any_script),
        cmocka_unit_test(escaping_keeps_letters_and_spells_out_the_rest),
        cmocka_unit_test(any_bytes_escape_to_printable_text_that_fits),
        cmocka_unit_test(an_error_stays_one_line_and_keeps_its_kind_under_a_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
