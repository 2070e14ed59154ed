/* Fills in errors. Their text is escaped here, once, because it often quotes a user's input. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

__attribute__((format(printf, 2, 0))) static void set_text(struct error *error, const char *format,
                                                           va_list arguments)
{
    char text[ERROR_TEXT_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    text_escape(error->text, sizeof error->text, text);
    error->is_disk_full = error->is_database_away = error->may_be_saved = false;
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(error, format, arguments);
    va_end(arguments);
    error->kind = ERROR_FAILED;
    return false;
}

bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(error, format, arguments);
    va_end(arguments);
    error->kind = kind;
    return false;
}

bool error_no_memory(struct error *error)
{
    return error_set(error, "out of memory; close other programs or give the machine more");
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error prefix;
    va_list arguments;
    va_start(arguments, format);
    set_text(&prefix, format, arguments);
    va_end(arguments);
    error_set(&prefix, "%s: %s", prefix.text, error->text);
    text_copy(error->text, sizeof error->text, prefix.text);
    return false;
}

const char *error_storage_cause(const struct error *error)
{
    if (error->is_disk_full)
        return "the server's disk is full; try again once its operator has made room";
    return error->is_database_away ? "the server cannot reach its database; try again in a moment"
                                   : "the server could not save it; try again later";
}
