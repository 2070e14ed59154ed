/* CSV through libcsv, fed a line at a time because it does not count lines itself. */
#include "cli/csv_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

#include <csv.h>
#include <lludp/types.h>

static const char UTF8_MARK[] = "\xef\xbb\xbf";

static bool starts_with(const struct csv_file *file, const char *prefix)
{
    return strncmp(file->text, prefix, strlen(prefix)) == 0;
}

/* Excel's "Unicode Text", and what PowerShell writes. */
static bool convert_from_utf16(struct csv_file *file, struct error *error)
{
    const size_t capacity = file->size / 2 * 3;
    char *converted = calloc(capacity + 1, 1);
    if (!converted)
        return error_no_memory(error);
    char *in = file->text, *out = converted;
    size_t out_left = capacity;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool is_open = (intptr_t)converter != -1;
    const bool succeeded = is_open && iconv(converter, &in, &file->size, &out, &out_left) == 0;
    if (is_open)
        iconv_close(converter);
    free(file->text);
    *file = (struct csv_file){converted, capacity - out_left};
    return succeeded || error_set(error, "cannot read it as UTF-16; save it as CSV UTF-8");
}

/* With its ending: LF, CR LF or CR. */
static size_t line_size(const char *text)
{
    size_t size = strcspn(text, "\r\n");
    size += text[size] == '\r';
    return size + (text[size] == '\n');
}

static bool decode(struct csv_file *file, struct error *error)
{
    if ((starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) &&
        !convert_from_utf16(file, error))
        return false;
    if (starts_with(file, UTF8_MARK)) {
        file->size -= strlen(UTF8_MARK);
        memmove(file->text, file->text + strlen(UTF8_MARK), file->size + 1);
    }

    /* Guessing at an encoding could silently change a password. */
    const size_t valid_size = lludp_utf8_prefix(file->text, file->size);
    if (valid_size == file->size)
        return true;
    size_t line = 1;
    for (size_t i = 0; i < valid_size; i++)
        line += file->text[i] == '\n' || (file->text[i] == '\r' && file->text[i + 1] != '\n');
    return error_set(error, "line %zu: this is not UTF-8 text; save the file as CSV UTF-8", line);
}

static bool read_whole(FILE *stream, size_t max_bytes, struct csv_file *file, struct error *error)
{
    /* Pages that are never touched cost nothing, and a pipe's size cannot be asked for. */
    file->text = malloc(max_bytes + 1);
    if (!file->text)
        return error_no_memory(error);
    file->size = fread(file->text, 1, max_bytes + 1, stream);
    if (ferror(stream))
        return error_set(error, "cannot read it: %s; name a CSV file", strerror(errno));
    if (file->size > max_bytes)
        return error_set(error, "it is larger than %zu MiB; split it", max_bytes >> 20);
    file->text[file->size] = '\0';
    return true;
}

bool csv_file_load(const char *path, size_t max_bytes, struct csv_file *file, struct error *error)
{
    *file = (struct csv_file){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(error, "cannot open it: %s; check the path", strerror(errno));
    const bool succeeded = read_whole(stream, max_bytes, file, error) && decode(file, error);
    fclose(stream);
    if (!succeeded) {
        free(file->text);
        *file = (struct csv_file){0};
    }
    return succeeded;
}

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
        const size_t size = line_size(text);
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

bool csv_file_parse(const struct csv_file *file, char delimiter, size_t first_line,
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
