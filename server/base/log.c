/* Log lines: "2030-01-31T12:00:00Z warning: text". One stdio call writes each, so the stream's own
 * lock keeps threads from interleaving. */
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

static const char *const LEVEL_NAMES[] = {"debug", "info", "warning", "error"};

static _Atomic enum log_level lowest_level = LOG_LEVEL_INFO;

void log_set_level(enum log_level level)
{
    lowest_level = level;
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level < lowest_level)
        return;

    char message[LOG_MAX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char escaped[LOG_MAX_MESSAGE_SIZE];
    text_escape(escaped, sizeof escaped, message);

    char date[sizeof "2030-01-31T12:00:00Z"] = "";
    const time_t now = time(NULL);
    struct tm fields;
    if (gmtime_r(&now, &fields))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &fields);

    fprintf(stderr, "%s %s: %s\n", date, LEVEL_NAMES[level], escaped);
}
