/* Clocks, distributions, what a process costs, and the lines that report them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Microseconds on the monotonic clock. */
typedef int64_t time_us;
#define MILLISECONDS(count) ((time_us)(count)*1000)
#define SECONDS(count) ((time_us)((count)*1e6))

time_us clock_us(void);
void sleep_until(time_us when);

/* Subtracted from one of the kernel's timestamps, it gives the time on clock_us(). */
time_us wall_clock_lead_us(void);

/* Each doubling has this many buckets, so a percentile is at most 1.6% too high. */
enum { HISTOGRAM_STEPS = 64, HISTOGRAM_DOUBLINGS = 28 };

struct histogram {
    uint64_t count;
    time_us max;
    uint64_t buckets[HISTOGRAM_STEPS * HISTOGRAM_DOUBLINGS];
};

void histogram_add(struct histogram *histogram, time_us value);
time_us histogram_percentile(const struct histogram *histogram, double percent);

/* User and system time of all threads, also those that have ended. */
double process_cpu_s(pid_t process);
double process_resident_mb(pid_t process);

/* Prints "name value". */
void report(const char *name, double value);
/* Prints NAME_p50_ms, NAME_p99_ms and NAME_max_ms, or nothing without samples. */
void report_histogram(const char *name, const struct histogram *histogram);

/* A measurement that cannot go on is worth nothing, so these end the program. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
