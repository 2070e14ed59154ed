/* Viewers keep the time of the US Pacific coast, wherever they run. */
#pragma once

#include "base/clock.h"

/* By the rules in force since 2007. */
bool pacific_is_summer(int64_t unix_s);

/* When the day begins that lies `days` after the one that holds `unix_s`. */
int64_t pacific_midnight(int64_t unix_s, int days);

/* As in "2024-12-31 15:59 PST". */
struct clock_text pacific_format(int64_t unix_s);
