/* CSV through libcsv, fed a line at a time because it does not count lines itself. */
#include "cli/csv_file.h"

#include <stdlib.h>
#include <string.h>

#include <csv.h>

struct parsing {
    csv_visitor *visit;
    void *context;
    struct error *error;
    struct csv_record record; /* its line is 0 between records */
    size_t fields_seen;
    bool has_stopped, has_failed;
};

static void on_field(void *text, size_t size, void *context)
{
    struct parsing *parsing = context;
    const size_t index = parsing->fields_seen++;
    if (index >= CSV_FILE_MAX_FIELDS) {
        if (size > 0)
            parsing->has_failed = !error_set(parsing->error,
                                             "line %zu: more than %d columns are in use; "
                                             "remove some",
                                             parsing->record.line, CSV_FILE_MAX_FIELDS);
        return;
    }
    parsing->record.fields[index] = strndup(size > 0 ? text : "", size);
    if (!parsing->record.fields[index])
        parsing->has_failed = !error_no_memory(parsing->error);
    if (size > 0)
        parsing->record.field_count = index + 1;
}

static void clear_record(struct parsing *parsing)
{
    for (size_t i = 0; i < parsing->fields_seen && i < CSV_FILE_MAX_FIELDS; i++)
        free(parsing->record.fields[i]);
    parsing->fields_seen = parsing->record.field_count = parsing->record.line = 0;
}

static void on_record_end(int terminator, void *context)
{
    (void)terminator;
    struct parsing *parsing = context;
    if (parsing->record.field_count > 0 && !parsing->has_failed)
        parsing->has_stopped = !parsing->visit(&parsing->record, parsing->context);
    clear_record(parsing);
}

/* False if libcsv objects. */
static bool feed(struct csv_parser *parser, const char *text, size_t first_line,
                 struct parsing *parsing)
{
    for (size_t line = 1; *text; line++) {
        const size_t size = text_file_line_size(text);
        if (parsing->record.line == 0)
            parsing->record.line = line;
        if (line < first_line)
            parsing->record.line = 0;
        else if (csv_parse(parser, text, size, on_field, on_record_end, parsing) != size)
            return false;
        if (parsing->has_stopped || parsing->has_failed)
            return true;
        text += size;
    }
    return csv_fini(parser, on_field, on_record_end, parsing) == 0;
}

bool csv_file_parse(const struct text_file *file, char delimiter, size_t first_line,
                    csv_visitor *visit, void *context, struct error *error)
{
    /* Strict, or a stray quote would swallow the rows after it. */
    struct csv_parser parser;
    if (csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL) != 0)
        return error_no_memory(error);
    csv_set_delim(&parser, (unsigned char)delimiter);

    struct parsing parsing = {.visit = visit, .context = context, .error = error};
    const bool was_parsed = feed(&parser, file->text, first_line, &parsing);
    if (!was_parsed && csv_error(&parser) != CSV_EPARSE)
        error_no_memory(error);
    else if (!was_parsed)
        error_set_kind(error, ERROR_REFUSED,
                       "line %zu: a quote is out of place; put quotes around a value that holds "
                       "one, and double those inside it",
                       parsing.record.line);
    clear_record(&parsing);
    csv_free(&parser);
    return was_parsed && !parsing.has_failed;
}
