/* The system's clocks. */
#include "base/clock.h"

#include <time.h>

#include <uv.h>

enum { NS_PER_MS = 1000000 };

lludp_time_ms clock_now_ms(void)
{
    return uv_hrtime() / NS_PER_MS;
}

int64_t clock_unix_s(void)
{
    return time(NULL);
}
