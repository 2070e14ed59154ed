/* Why something failed, as one line for a person.
 *
 * A function that fails returns false or NULL and fills its `struct error`; one that succeeds says
 * nothing by it. The line names the thing, the cause and the way out, in lower case and with no
 * full stop, so that a caller can put more in front. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum error_kind {
    ERROR_FAILED,    /* the machine or the storage failed; the text is for the operator */
    ERROR_NOT_FOUND, /* nothing has that id or name, or it is someone else's */
    ERROR_REFUSED,   /* the request breaks a rule or a limit; the text suits whoever asked */
    ERROR_BUSY,      /* the same request may succeed later */
};

enum { ERROR_TEXT_SIZE = 1024 };

struct error {
    enum error_kind kind;
    bool is_disk_full;     /* the cause of an ERROR_FAILED */
    bool is_database_away; /* likewise, or of an ERROR_BUSY */
    bool may_be_saved;     /* the outcome of a commit could not be learned */
    char text[ERROR_TEXT_SIZE];
};

/* All of these return false, so that `return error_set(...)` ends a failing function. */

/* Sets the kind to ERROR_FAILED. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3);
bool error_no_memory(struct error *error);

/* Puts the formatted text and ": " before the line, and keeps the kind. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* What users are told in place of the text of a failure to save. */
const char *error_storage_cause(const struct error *error);
