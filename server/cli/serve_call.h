/* For the commands whose every option is also a key of the configuration file. */
#pragma once

#include "cli/command.h"
#include "cli/serve_options.h"

#define SERVE_CALL_ADDRESS_OPTIONS                                                                 \
    {"listen", "HOST:PORT", "for HTTP and UDP (default 127.0.0.1:9000)"},                          \
    {                                                                                              \
        "public-host", "NAME", "how viewers beyond the local network reach this server"            \
    }

/* The call's settings with its options over them. It reports a failure itself. */
enum exit_status serve_call_read(const struct call *call, struct serve_options *options);
