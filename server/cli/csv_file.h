/* The records of a CSV file, with the line on which each starts. */
#pragma once

#include "cli/text_file.h"

enum { CSV_FILE_MAX_FIELDS = 256 };

/* Spaces around an unquoted field are gone. Empty fields at the end are not counted. */
struct csv_record {
    size_t line;
    size_t field_count;
    char *fields[CSV_FILE_MAX_FIELDS];
};

/* Returns whether to go on. The record is valid during the call only. */
typedef bool csv_visitor(const struct csv_record *record, void *context);

/* Visits each record from line `first_line` on that has anything in it. Fails, naming the line,
 * where quotes do not pair up. */
bool csv_file_parse(const struct text_file *file, char delimiter, size_t first_line,
                    csv_visitor *visit, void *context, struct error *error);
