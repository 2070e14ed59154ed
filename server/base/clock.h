/* The two clocks: one for intervals, one for dates. */
#pragma once

#include <lludp/types.h>

/* Never goes back. */
lludp_time_ms clock_now_ms(void);

/* Seconds since 1970. */
int64_t clock_unix_s(void);
