/* What this process is using, as Linux tells it. */
#pragma once

#include <stdint.h>

/* A figure that cannot be read is 0. */
struct process_figures {
    uint64_t processor_ns;
    uint64_t resident_bytes, virtual_bytes;
    uint64_t descriptors, max_descriptors;
    uint64_t threads;
};

struct process_figures process_figures(void);
