#include "load/measure.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static time_us read_clock(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        give_up("the server's process has ended");
    return SECONDS(1) * now.tv_sec + now.tv_nsec / 1000;
}

time_us clock_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void sleep_until(time_us when)
{
    struct timespec until = {when / SECONDS(1), when % SECONDS(1) * 1000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

time_us wall_clock_lead_us(void)
{
    /* Losing the processor between the readings would shift every timestamp. */
    enum { TOLERANCE_US = 50 };
    time_us before, wall;
    do {
        before = clock_us();
        wall = read_clock(CLOCK_REALTIME);
    } while (clock_us() - before > TOLERANCE_US);
    return wall - before;
}

void histogram_add(struct histogram *histogram, time_us value)
{
    uint32_t clamped = value < 0 ? 0 : value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    unsigned shift = 32 - (unsigned)__builtin_clz(clamped / HISTOGRAM_STEPS | 1) - 1;
    histogram->buckets[shift * HISTOGRAM_STEPS + (clamped >> shift)]++;
    histogram->count++;
    if (value > histogram->max)
        histogram->max = value;
}

time_us histogram_percentile(const struct histogram *histogram, double percent)
{
    uint64_t rank = (uint64_t)ceil((double)histogram->count * percent / 100);
    unsigned bucket = 0;
    for (uint64_t below = histogram->buckets[0]; below < rank;)
        below += histogram->buckets[++bucket];
    unsigned shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;
    time_us top = ((time_us)(bucket - shift * HISTOGRAM_STEPS + 1) << shift) - 1;
    return top < histogram->max ? top : histogram->max;
}

double process_cpu_s(pid_t process)
{
    clockid_t clock;
    if (clock_getcpuclockid(process, &clock) != 0)
        give_up("process %d is not running", process);
    return (double)read_clock(clock) / 1e6;
}

double process_resident_mb(pid_t process)
{
    char path[64], line[128], *resident = NULL;
    snprintf(path, sizeof path, "/proc/%d/statm", process);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file))
        give_up("cannot read %s", path);
    fclose(file);
    strtod(line, &resident);
    return strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

void report(const char *name, double value)
{
    if (isfinite(value))
        printf("%s %.12g\n", name, value);
}

void report_histogram(const char *name, const struct histogram *histogram)
{
    if (histogram->count == 0)
        return;
    printf("%s_p50_ms %.1f\n", name, (double)histogram_percentile(histogram, 50) / 1e3);
    printf("%s_p99_ms %.1f\n", name, (double)histogram_percentile(histogram, 99) / 1e3);
    printf("%s_max_ms %.1f\n", name, (double)histogram->max / 1e3);
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("skerry-load: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        give_up("out of memory");
    return memory;
}
