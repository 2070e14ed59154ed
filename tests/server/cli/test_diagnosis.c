/* What the doctor makes of machines that the tests cannot run on. */
#include <stdlib.h>
#include <string.h>

#include "cli/diagnosis.h"
#include "support/testing.h"

#define IP(a, b, c, d) ((uint32_t)(a) << 24 | (b) << 16 | (c) << 8 | (d))
#define ANY 0
#define LOOPBACK IP(127, 0, 0, 1)
#define HOME IP(192, 168, 1, 5)
#define OPEN IP(203, 0, 113, 7)

static const struct situation {
    uint32_t own_ips[2], listen_ip, public_ip;
    size_t problem_count;
    const char *words;
} SITUATIONS[] = {
    {{HOME}, LOOPBACK, 0, 0, "Only viewers on this machine"},
    {{OPEN}, LOOPBACK, OPEN, 1, "listens only on loopback"},
    {{0}, ANY, 0, 1, "no IPv4 address"},
    {{HOME}, ANY, 0, 0, "local network can use http://192.168.1.5:9000/"},
    {{HOME, OPEN}, ANY, 0, 0, "public address: viewers can use http://203.0.113.7:9000/"},
    {{OPEN}, ANY, IP(127, 0, 1, 1), 1, "grid.example.org (here 127.0.1.1) is loopback"},
    {{HOME, OPEN}, HOME, OPEN, 1, "listens only on 192.168.1.5"},
    {{HOME}, ANY, HOME, 0, "is a private address"},
    {{OPEN}, ANY, OPEN, 0, "is this machine's own address"},
    {{HOME}, ANY, OPEN, 0, "forward TCP 9000, TCP 9443 and UDP 9000 to 9002 to 192.168.1.5"},
    {{IP(100, 70, 0, 2)}, ANY, OPEN, 0, "provider's shared network"},
    {{OPEN}, ANY, 0, 0, "ufw is enabled here. It must let in TCP 9000"},
    {{OPEN}, ANY, 0, 0, "rmem_max=4194304"},
};

static void each_situation_gets_its_explanation(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SITUATIONS); i++) {
        const struct situation *it = &SITUATIONS[i];
        const struct machine machine = {.addresses = {it->own_ips[0], it->own_ips[1]},
                                        .address_count =
                                            (size_t) !!it->own_ips[0] + !!it->own_ips[1],
                                        .firewall = FIREWALL_UFW,
                                        .max_receive_buffer_bytes = 212992};
        const struct exposure exposure = {.listen = {it->listen_ip, 9000},
                                          .public_host = it->public_ip ? "grid.example.org" : "",
                                          .public_ip = it->public_ip,
                                          .https_port = 9443,
                                          .last_udp_port = 9002};
        char *text;
        size_t size;
        struct diagnosis diagnosis = {.out = open_memstream(&text, &size)};
        diagnosis_of_reach(&diagnosis, &machine, &exposure);
        fclose(diagnosis.out);
        if (!strstr(text, it->words) || diagnosis.problem_count != it->problem_count)
            fail_msg("expected \"%s\" and %zu problems in:\n%s", it->words, it->problem_count,
                     text);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_situation_gets_its_explanation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
