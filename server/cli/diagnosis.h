/* What a machine's addresses and a server's settings mean for those who would connect. */
#pragma once

#include <stdio.h>

#include "cli/machine.h"

enum verdict { VERDICT_FINE, VERDICT_NOTE, VERDICT_PROBLEM };

struct diagnosis {
    FILE *out;
    size_t problem_count;
};

void diagnosis_add(struct diagnosis *diagnosis, enum verdict verdict, const char *format, ...)
    PRINTF_LIKE(3);

struct exposure {
    lludp_address listen;
    const char *public_host; /* empty for none */
    uint32_t public_ip;
    uint16_t https_port; /* 0 for none */
    uint16_t last_udp_port;
    bool is_behind_proxy; /* which takes the TCP connections */
};

void diagnosis_of_reach(struct diagnosis *diagnosis, const struct machine *machine,
                        const struct exposure *exposure);
