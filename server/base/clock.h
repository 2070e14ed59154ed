/* The clocks: for intervals, for dates and for processor time. */
#pragma once

#include <lludp/types.h>

/* Never goes back. */
lludp_time_ms clock_now_ms(void);

/* Seconds since 1970. */
int64_t clock_unix_s(void);

struct clock_text {
    char text[32];
};

/* As in "2024-12-31 23:59:59", in UTC. */
struct clock_text clock_format(int64_t unix_s);

/* The processor time that the calling thread has used. */
uint64_t clock_thread_ns(void);
