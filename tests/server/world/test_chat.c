/* Who hears what, and how much one speaker may say. */
#include "support/testing.h"
#include "world/chat.h"

static const lludp_vec3 ORIGIN = {100, 100, 30};

static void each_type_carries_its_range_in_every_direction(void **state)
{
    (void)state;
    static const struct {
        uint8_t type;
        float range_m;
    } CASES[] = {{0, 10}, {1, 20}, {2, 100}, {4, 20}, {5, 20}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct chat_line line;
        float range_m = CASES[i].range_m;
        assert_true(chat_compose(CASES[i].type, 0, "hello", ORIGIN, &line));
        assert_int_equal(line.type, CASES[i].type);
        assert_true(chat_reaches(&line, ORIGIN));
        assert_true(chat_reaches(&line, (lludp_vec3){100 - range_m, 100, 30}));
        assert_false(chat_reaches(&line, (lludp_vec3){100, 100.1F + range_m, 30}));
        assert_false(chat_reaches(&line, (lludp_vec3){100, 100, 30.1F + range_m}));
    }
}

static void viewer_cannot_send_the_types_of_scripts(void **state)
{
    (void)state;
    struct chat_line line;
    assert_false(chat_compose(3, 0, "hello", ORIGIN, &line));
    for (unsigned type = CHAT_DEBUG; type <= UINT8_MAX; type++)
        assert_false(chat_compose((uint8_t)type, 0, "hello", ORIGIN, &line));
}

static void only_the_public_and_debug_channels_reach_viewers(void **state)
{
    (void)state;
    struct chat_line line;
    assert_false(chat_compose(CHAT_SAY, 5, "hello", ORIGIN, &line));
    assert_false(chat_compose(CHAT_SAY, -1, "hello", ORIGIN, &line));
    assert_false(chat_compose(CHAT_TYPING_STARTED, CHAT_DEBUG_CHANNEL, "", ORIGIN, &line));
    assert_true(chat_compose(CHAT_SAY, CHAT_DEBUG_CHANNEL, "hello", ORIGIN, &line));
    assert_int_equal(line.type, CHAT_DEBUG);
}

static void typing_has_no_text_and_speech_needs_some(void **state)
{
    (void)state;
    struct chat_line line;
    assert_true(chat_compose(CHAT_TYPING_STARTED, 0, "smuggled", ORIGIN, &line));
    assert_string_equal(line.text, "");
    assert_false(chat_compose(CHAT_SAY, 0, "", ORIGIN, &line));
}

static void long_line_is_cut_between_characters(void **state)
{
    (void)state;
    char text[2001] = "";
    for (size_t i = 0; i < 2000; i++)
        text[i] = "\xC3\xA9"[i % 2];
    struct chat_line line;
    assert_true(chat_compose(CHAT_SAY, 0, text, ORIGIN, &line));
    assert_int_equal(strlen(line.text), CHAT_MAX_BYTES - 1);
}

static void flooder_gets_a_burst_and_then_the_steady_rate(void **state)
{
    (void)state;
    struct allowance allowance = {0};
    unsigned passed = 0;
    for (lludp_time_ms now = 5000; now <= 15000; now++)
        passed += chat_spend(&allowance, now);
    assert_int_equal(passed, CHAT_BURST_LINES + 10 * CHAT_LINES_PER_S);

    for (passed = 0; chat_spend(&allowance, 60000);)
        passed++;
    assert_int_equal(passed, CHAT_BURST_LINES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_carries_its_range_in_every_direction),
        cmocka_unit_test(viewer_cannot_send_the_types_of_scripts),
        cmocka_unit_test(only_the_public_and_debug_channels_reach_viewers),
        cmocka_unit_test(typing_has_no_text_and_speech_needs_some),
        cmocka_unit_test(long_line_is_cut_between_characters),
        cmocka_unit_test(flooder_gets_a_burst_and_then_the_steady_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
