/* The system's clocks. */
#include "base/clock.h"

#include <time.h>

#include <uv.h>

enum { NS_PER_MS = 1000000, NS_PER_S = 1000 * NS_PER_MS };

lludp_time_ms clock_now_ms(void)
{
    return uv_hrtime() / NS_PER_MS;
}

int64_t clock_unix_s(void)
{
    return time(NULL);
}

struct clock_text clock_format(int64_t unix_s)
{
    const time_t moment = (time_t)unix_s;
    struct tm parts;
    struct clock_text formatted = {""};
    if (gmtime_r(&moment, &parts))
        strftime(formatted.text, sizeof formatted.text, "%Y-%m-%d %H:%M:%S", &parts);
    return formatted;
}

uint64_t clock_thread_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
}
