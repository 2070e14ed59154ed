/* The addresses here are only compared: nothing connects to them. */
#include "base/address.h"
#include "base/clock.h"
#include "login/reach.h"
#include "support/testing.h"

#include <arpa/inet.h>

#define PUBLIC_URL "http://grid.example:9000"

static uint32_t ip_of(const char *text)
{
    return ntohl(inet_addr(text));
}

static struct reach choose(const struct public_host *host, const char *peer, const char *local,
                           const char *header, bool is_proxied)
{
    return reach_choose(host, &(struct approach){.peer = {ip_of(peer), 1},
                                                 .local = {ip_of(local), 9000},
                                                 .host_header = header,
                                                 .is_proxied = is_proxied});
}

static void near_clients_get_the_local_address_and_far_ones_the_public_host(void **state)
{
    (void)state;
    static const struct {
        const char *peer, *local, *header;
        bool is_proxied;
        const char *url;
    } cases[] = {
        {"127.0.0.1", "127.0.0.1", "127.0.0.1:9000", false, "http://127.0.0.1:9000"},
        {"127.0.0.1", "127.0.0.1", "localhost:9000", false, "http://127.0.0.1:9000"},
        {"127.0.0.1", "127.0.0.1", NULL, false, "http://127.0.0.1:9000"},
        {"192.168.1.9", "192.168.1.2", "192.168.1.2:9000", false, "http://192.168.1.2:9000"},
        {"192.168.1.9", "192.168.1.2", "box.local:9000", false, "http://192.168.1.2:9000"},
        {"198.51.100.7", "192.168.1.2", "192.168.1.2:9000", false, PUBLIC_URL},
        {"198.51.100.7", "192.168.1.2", "other.example", false, PUBLIC_URL},
        /* Through the router, a container's port mapping, and a proxy. */
        {"192.168.1.1", "192.168.1.2", "Grid.Example:9000", false, PUBLIC_URL},
        {"172.17.0.1", "172.17.0.2", "localhost:9000", false, PUBLIC_URL},
        {"172.17.0.1", "172.17.0.2", "192.168.1.2:9000", false, PUBLIC_URL},
        {"127.0.0.1", "127.0.0.1", "127.0.0.1:9000", true, PUBLIC_URL},
    };
    const struct public_host host = {.name = "grid.example", .ip = ip_of("203.0.113.5")};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reach reach =
            choose(&host, cases[i].peer, cases[i].local, cases[i].header, cases[i].is_proxied);
        assert_string_equal(reach.base_url, cases[i].url);
        assert_string_equal(address_format_ip(reach.ip).text,
                            strcmp(cases[i].url, PUBLIC_URL) ? cases[i].local : "203.0.113.5");
    }
}

static void without_a_public_host_no_header_changes_the_answer(void **state)
{
    (void)state;
    struct public_host host;
    struct error error;
    assert_true(public_host_init(&host, NULL, &error));
    struct reach reach = choose(&host, "198.51.100.7", "10.0.0.2", "203.0.113.9:1/<x>", true);
    assert_string_equal(reach.base_url, "http://10.0.0.2:9000");
}

static void urls_keep_the_scheme_unless_a_proxy_or_a_rule_gives_another(void **state)
{
    (void)state;
    static const struct {
        struct url_rules rules;
        const char *peer;
        bool is_secure;
        const char *url;
    } cases[] = {
        {{NULL, 9443, false}, "198.51.100.7", false, PUBLIC_URL},
        {{NULL, 9443, false}, "198.51.100.7", true, "https://grid.example:9443"},
        {{NULL, 9443, false}, "10.0.0.9", true, "https://10.0.0.2:9443"},
        {{NULL, 9443, true}, "10.0.0.9", false, "https://grid.example:9443"},
        {{NULL, 9443, true}, "127.0.0.1", false, "http://10.0.0.2:9000"},
        {{NULL, 0, false}, "198.51.100.7", true, PUBLIC_URL},
        {{"https://front.example", 0, false}, "198.51.100.7", false, "https://front.example"},
        {{"https://front.example", 0, false}, "10.0.0.9", false, "http://10.0.0.2:9000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct public_host host = {.name = "grid.example", .urls = cases[i].rules};
        const struct approach approach = {.peer.ip = ip_of(cases[i].peer),
                                          .local = {ip_of("10.0.0.2"), 9000},
                                          .is_secure = cases[i].is_secure,
                                          .is_local = address_is_loopback(ip_of(cases[i].peer))};
        const struct reach reach = reach_choose(&host, &approach);
        assert_string_equal(reach.base_url, cases[i].url);
    }
}

static void a_name_is_resolved_and_later_resolved_again(void **state)
{
    (void)state;
    struct public_host host;
    struct error error;
    assert_true(public_host_init(&host, "LocalHost", &error));
    assert_int_equal(host.ip, INADDR_LOOPBACK);
    host.ip = 1;
    assert_int_equal(public_host_refresh(&host, host.resolved_ms + 1), 1);
    assert_int_equal(public_host_refresh(&host, clock_now_ms() + 3600000), INADDR_LOOPBACK);
}

static void an_unusable_public_host_is_explained(void **state)
{
    (void)state;
    static const char *const names[] = {"http://grid.example", "grid.example:9000", "0.0.0.0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct public_host host;
        struct error error;
        assert_false(public_host_init(&host, names[i], &error));
        assert_non_null(strstr(error.text, names[i]));
        assert_non_null(strstr(error.text, "--public-host"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_clients_get_the_local_address_and_far_ones_the_public_host),
        cmocka_unit_test(without_a_public_host_no_header_changes_the_answer),
        cmocka_unit_test(urls_keep_the_scheme_unless_a_proxy_or_a_rule_gives_another),
        cmocka_unit_test(a_name_is_resolved_and_later_resolved_again),
        cmocka_unit_test(an_unusable_public_host_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
