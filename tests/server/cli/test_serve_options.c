/* The keys of the configuration file reach their fields, in the fields' units. */
#include "cli/serve_options.h"
#include "support/testing.h"

static void each_key_sets_its_field(void **state)
{
    (void)state;
    static const char *const SETTINGS[][2] = {
        {"listen", "10.1.2.3:9100"},
        {"public_host", "grid.example.org"},
        {"max_agents", "65535"},
        {"log_level", "Warning"},
        {"cull_by_distance", "true"},
        {"admission_timeout_s", "1"},
        {"silence_timeout_s", "2"},
        {"paused_timeout_s", "86400"},
        {"client_limit_kbit_per_s", "800"},
        {"region_limit_kbit_per_s", "10000000"},
    };
    struct serve_options options = serve_options_defaults();
    struct error error;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        assert_true(serve_options_set(&options, SETTINGS[i][0], SETTINGS[i][1], &error));
    assert_int_equal(options.listen.ip, 0x0A010203);
    assert_int_equal(options.listen.port, 9100);
    assert_string_equal(options.public_host, "grid.example.org");
    assert_int_equal(options.max_agents, 65535);
    assert_int_equal(options.log_level, LOG_LEVEL_WARNING);
    assert_true(options.frontend.cull_by_distance);
    assert_int_equal(options.frontend.admission_timeout_ms, 1000);
    assert_int_equal(options.frontend.silence_timeout_ms, 2000);
    assert_int_equal(options.frontend.paused_timeout_ms, 86400000);
    assert_int_equal(options.frontend.client_limit_bytes_per_s, 100000);
    assert_int_equal(options.frontend.region_limit_bytes_per_s, 1250000000);
}

static void bad_value_is_refused_and_quoted(void **state)
{
    (void)state;
    static const char *const SETTINGS[][2] = {
        {"listen", ":9000"},
        {"listen", "127.0.0.1:0"},
        {"listen", "127.0.0.1:65536"},
        {"listen", "[::1]:9000"},
        {"listen", "a-name-longer-than-an-address:9000"},
        {"public_host", "example.org:9000"},
        {"max_agents", "0"},
        {"max_agents", "4294967297"},
        {"max_agents", "12 people"},
        {"log_level", "loud"},
        {"cull_by_distance", "perhaps"},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        struct serve_options options = serve_options_defaults();
        struct error error;
        assert_false(serve_options_set(&options, SETTINGS[i][0], SETTINGS[i][1], &error));
        assert_non_null(strstr(error.text, SETTINGS[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_sets_its_field),
        cmocka_unit_test(bad_value_is_refused_and_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
