/* The log: one line per call on standard error, from any thread.
 *
 * Control characters are escaped, so a user's text cannot forge a line. Never pass a password, its
 * hash, a session id or a capability URL. */
#pragma once

#include "base/error.h"

enum log_level { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

enum log_format { LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

/* Longer messages are cut. */
enum { LOG_MAX_MESSAGE_SIZE = 2048 };

/* Lines below `level` are dropped. It starts at LOG_LEVEL_INFO. */
void log_set_level(enum log_level level);

/* Also finds out whether the log goes to systemd's journal, and if so marks each line's level. */
void log_set_format(enum log_format format);

const char *log_level_name(enum log_level level);

void log_write(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

/* An error line: the formatted text, ": " and the error's. If the database is away, which has been
 * logged once already, it is only a debug line. */
void log_failure(const struct error *error, const char *format, ...) PRINTF_LIKE(2);
