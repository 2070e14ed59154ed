/* What this process is using, as Linux tells it, and how others can find it. */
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

enum { PROCESS_TEXT_SIZE = 128 };

struct process_text {
    char text[PROCESS_TEXT_SIZE];
};

/* "skerry import (process 7 on alder)", given "skerry import". */
struct process_text process_describe(const char *program);

/* The same text wherever process numbers mean the same. Empty if that cannot be told. */
struct process_text process_machine(void);
