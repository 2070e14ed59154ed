/* The records of a CSV file, with the line on which each starts. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { CSV_FILE_MAX_FIELDS = 256 };

struct csv_file {
    char *text;
    size_t size;
};

/* Spaces around an unquoted field are gone. Empty fields at the end are not counted. */
struct csv_record {
    size_t line;
    size_t field_count;
    char *fields[CSV_FILE_MAX_FIELDS];
};

/* Returns whether to go on. The record is valid during the call only. */
typedef bool csv_visitor(const struct csv_record *record, void *context);

/* Reads UTF-8, or UTF-16 with a byte-order mark, into UTF-8 with no mark. The caller frees
 * `file->text` on success. */
bool csv_file_load(const char *path, size_t max_bytes, struct csv_file *file, struct error *error);

/* Visits each record from line `first_line` on that has anything in it. Fails, naming the line,
 * where quotes do not pair up. */
bool csv_file_parse(const struct csv_file *file, char delimiter, size_t first_line,
                    csv_visitor *visit, void *context, struct error *error);
