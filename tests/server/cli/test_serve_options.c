/* The keys of the configuration file reach their fields, in the fields' units. */
#include <stdio.h>

#include "cli/config_file.h"
#include "server/scratch.h"

enum { MAX_KEYS = 128, MAX_LINE_BYTES = 200 };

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
        {"log_format", "xml"},
        {"trusted_proxies", "10.0.0.0/0"},
        {"trusted_proxies", "10.0.0.0/33"},
        {"trusted_proxies", "proxy.example.org"},
        {"cull_by_distance", "perhaps"},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        struct serve_options options = serve_options_defaults();
        struct error error;
        assert_false(serve_options_set(&options, SETTINGS[i][0], SETTINGS[i][1], &error));
        assert_non_null(strstr(error.text, SETTINGS[i][1]));
    }
}

static void what_may_be_secret_is_refused_but_not_quoted(void **state)
{
    (void)state;
    static const char *const SETTINGS[][2] = {
        {"public_url", "https://ann:secret@example.org"},
        {"public_url", "https://example.org/secret"},
        {"public_url", "secret.example.org"},
        {"public_url", "https://secret.example.org:0"},
        {"metrics_token", "secret"},
        {"metrics_token", "a secret of several words"},
        {"data", "postgresql://ann:secret@example.org"},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        struct serve_options options = serve_options_defaults();
        struct error error;
        assert_false(serve_options_set(&options, SETTINGS[i][0], SETTINGS[i][1], &error));
        assert_null(strstr(error.text, "secret"));
    }
}

static bool read_text(struct scratch *scratch, const char *text, struct serve_options *options)
{
    *options = serve_options_defaults();
    return config_file_read(options, scratch_write(scratch, "a.ini", text, strlen(text)).text,
                            &scratch->error) &&
           serve_options_complete(options, &scratch->error);
}

static void proxy_settings_are_understood(void **state)
{
    struct scratch *scratch = *state;
    struct serve_options options;
    assert_succeeds(scratch, read_text(scratch,
                                       "public_url = HTTPS://Grid.Example.org:8443/\n"
                                       "trusted_proxies = localhost, 10.0.0.0/8\n"
                                       "require_https = true\n",
                                       &options));
    assert_string_equal(options.public_url, "https://grid.example.org:8443");
    assert_string_equal(options.public_host, "grid.example.org");
    assert_true(network_list_contains(&options.trusted_proxies, 0x7F000001));
    assert_true(network_list_contains(&options.trusted_proxies, 0x0AFFFFFF));
    assert_false(network_list_contains(&options.trusted_proxies, 0x7F000002));
    assert_false(network_list_contains(&options.trusted_proxies, 0x0B000000));
}

static void paths_start_from_the_files_folder(void **state)
{
    struct scratch *scratch = *state;
    struct serve_options options;
    assert_succeeds(scratch,
                    read_text(scratch, "tls_certificate = a/b.pem\ntls_key = /c.pem\n", &options));
    assert_string_equal(options.tls_certificate, scratch_path(scratch, "a/b.pem").text);
    assert_string_equal(options.tls_key, "/c.pem");
}

static void comments_and_quotes_are_no_part_of_a_value(void **state)
{
    struct scratch *scratch = *state;
    struct serve_options options;
    assert_succeeds(scratch, read_text(scratch,
                                       "data = \"/a b\"  # checked\ngrid_name = Isle #1 ; ours\n"
                                       "welcome_message = 'a' and 'b'\npublic_host = # none\n",
                                       &options));
    assert_string_equal(options.data_folder, "/a b");
    assert_string_equal(options.grid_name, "Isle #1");
    assert_string_equal(options.welcome_message, "'a' and 'b'");
    assert_string_equal(options.public_host, "");
    assert_fails(scratch, read_text(scratch, "data = /a #b", &options), ERROR_FAILED, "line 1");
    assert_fails(scratch, read_text(scratch, "data = ~/a", &options), ERROR_FAILED, "no ~");
}

static void settings_that_disagree_are_refused(void **state)
{
    static const char *const CASES[][2] = {
        {"tls_key = a\n", "go together"},
        {"tls_key = a\ntls_certificate = a\nhttps_port = 9000\n", "another https_port"},
        {"tls_key = a\ntls_certificate = a\nrequire_https = true\n", "needs an address"},
        {"public_url = http://a\nrequire_https = true\n", "needs an address"},
        {"public_url = https://a\nrequire_https = true\n", "trusted_proxies"},
    };
    struct scratch *scratch = *state;
    struct serve_options options;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_fails(scratch, read_text(scratch, CASES[i][0], &options), ERROR_FAILED, CASES[i][1]);
}

/* A setting is a line such as "#key = value"; prose has a space after its #. */
static void sample_file_has_every_key_once_at_its_default(void **state)
{
    struct scratch *scratch = *state;
    const struct scratch_path path = scratch_write(scratch, "a.ini", "", 0);
    FILE *sample = fopen(SAMPLE_CONFIG, "r"), *uncommented = fopen(path.text, "w");
    assert_true(sample && uncommented);
    unsigned mentions[MAX_KEYS] = {0};
    for (char line[MAX_LINE_BYTES]; fgets(line, sizeof line, sample);) {
        assert_non_null(strchr("#\n", line[0]));
        if (line[0] != '#' || strchr(" \n", line[1]))
            continue;
        fputs(line + 1, uncommented);
        line[strcspn(line, " ")] = '\0';
        for (size_t i = 0; serve_options_key(i); i++)
            mentions[i] += strcmp(line + 1, serve_options_key(i)) == 0;
    }
    fclose(sample);
    fclose(uncommented);
    for (size_t i = 0; serve_options_key(i); i++) {
        if (mentions[i] != 1)
            fail_msg("skerry.ini has %s %u times", serve_options_key(i), mentions[i]);
    }

    const struct serve_options defaults = serve_options_defaults();
    struct serve_options options;
    memcpy(&options, &defaults, sizeof options); /* with its padding */
    assert_succeeds(scratch, config_file_read(&options, path.text, &scratch->error));
    assert_memory_equal(&options, &defaults, sizeof options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_sets_its_field),
        cmocka_unit_test(bad_value_is_refused_and_quoted),
        cmocka_unit_test(what_may_be_secret_is_refused_but_not_quoted),
        FOLDER_TEST(proxy_settings_are_understood),
        FOLDER_TEST(paths_start_from_the_files_folder),
        FOLDER_TEST(comments_and_quotes_are_no_part_of_a_value),
        FOLDER_TEST(settings_that_disagree_are_refused),
        FOLDER_TEST(sample_file_has_every_key_once_at_its_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
