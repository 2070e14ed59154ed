/* Log lines, in one of these forms. One stdio call writes each, so the stream's own lock keeps
 * threads from interleaving.
 *
 *     2030-01-31T12:00:00Z warning: text
 *     {"time":"2030-01-31T12:00:00Z","level":"warning","message":"text"}
 *
 * The journal takes a line's level from a prefix such as <4>, and has a clock of its own. */
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

static const struct {
    const char *name, *journal_prefix;
} LEVELS[] = {{"debug", "<7>"}, {"info", "<6>"}, {"warning", "<4>"}, {"error", "<3>"}};

static _Atomic enum log_level lowest_level = LOG_LEVEL_INFO;
static _Atomic enum log_format chosen_format;
static _Atomic bool goes_to_journal;

void log_set_level(enum log_level level)
{
    lowest_level = level;
}

const char *log_level_name(enum log_level level)
{
    return LEVELS[level].name;
}

/* The variable alone proves nothing: it is inherited, also where the stream is not. */
static bool is_journal(int descriptor)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;
    if (!stream || fstat(descriptor, &status) != 0)
        return false;
    char identity[2 * sizeof "18446744073709551615"];
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino);
    return strcmp(stream, identity) == 0;
}

void log_set_format(enum log_format format)
{
    chosen_format = format;
    goes_to_journal = is_journal(STDERR_FILENO);
}

/* `text` is UTF-8 with no control character, and `out` has room for twice as much. */
static void quote_for_json(char *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
}

static void write_line(enum log_level level, const char *text)
{
    char date[sizeof "2030-01-31T12:00:00Z"] = "";
    const time_t now = time(NULL);
    struct tm fields;
    if (gmtime_r(&now, &fields))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &fields);

    const char *prefix = goes_to_journal ? LEVELS[level].journal_prefix : "";
    if (chosen_format == LOG_FORMAT_JSON) {
        char quoted[2 * LOG_MAX_MESSAGE_SIZE];
        quote_for_json(quoted, text);
        fprintf(stderr, "%s{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n", prefix, date,
                LEVELS[level].name, quoted);
    } else if (goes_to_journal) {
        fprintf(stderr, "%s%s\n", prefix, text);
    } else {
        fprintf(stderr, "%s %s: %s\n", date, LEVELS[level].name, text);
    }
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
    write_line(level, escaped);
}

void log_failure(const struct error *error, const char *format, ...)
{
    char subject[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    log_write(error->is_database_away ? LOG_LEVEL_DEBUG : LOG_LEVEL_ERROR, "%s: %s", subject,
              error->text);
}
