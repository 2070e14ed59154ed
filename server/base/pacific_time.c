/* The C library knows one time zone for each process, and needs files that a server may lack. */
#include "base/pacific_time.h"

#include <time.h>

enum { HOUR_S = 3600, DAY_S = 24 * HOUR_S, WEEK_DAYS = 7, MARCH = 2, NOVEMBER = 10 };
enum { WINTER_OFFSET_S = -8 * HOUR_S, SUMMER_OFFSET_S = -7 * HOUR_S };

static struct tm calendar(int64_t seconds)
{
    struct tm date = {0};
    gmtime_r(&(time_t){(time_t)seconds}, &date);
    return date;
}

/* In winter's time, summer lasts from 2:00 on March's second Sunday to 1:00 on November's first. */
bool pacific_is_summer(int64_t unix_s)
{
    const struct tm date = calendar(unix_s + WINTER_OFFSET_S);
    if (date.tm_mon != MARCH && date.tm_mon != NOVEMBER)
        return date.tm_mon > MARCH && date.tm_mon < NOVEMBER;
    const bool is_spring = date.tm_mon == MARCH;
    const int first_sunday = (date.tm_mday - date.tm_wday + WEEK_DAYS - 1) % WEEK_DAYS + 1;
    const int day = first_sunday + (is_spring ? WEEK_DAYS : 0), hour = is_spring ? 2 : 1;
    const bool has_changed = date.tm_mday > day || (date.tm_mday == day && date.tm_hour >= hour);
    return has_changed == is_spring;
}

static int64_t offset_s(int64_t unix_s)
{
    return pacific_is_summer(unix_s) ? SUMMER_OFFSET_S : WINTER_OFFSET_S;
}

int64_t pacific_midnight(int64_t unix_s, int days)
{
    const int64_t local_s = ((unix_s + offset_s(unix_s)) / DAY_S + days) * DAY_S;
    return local_s - offset_s(local_s - WINTER_OFFSET_S);
}

struct clock_text pacific_format(int64_t unix_s)
{
    const struct tm date = calendar(unix_s + offset_s(unix_s));
    struct clock_text text = {""};
    strftime(text.text, sizeof text.text,
             pacific_is_summer(unix_s) ? "%Y-%m-%d %H:%M PDT" : "%Y-%m-%d %H:%M PST", &date);
    return text;
}
