/* Finds a sheet's header and checks its rows.
 *
 * The header is the first line that names the three required columns under one of the usual
 * delimiters, which settles the delimiter too. Other columns are ignored. */
#include "cli/account_sheet.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/array.h"
#include "cli/csv_file.h"

enum column { COLUMN_FIRST, COLUMN_LAST, COLUMN_PASSWORD, COLUMN_EMAIL, COLUMN_ID, COLUMN_COUNT };
enum { ABSENT = -1, MAX_TITLES_PER_COLUMN = 3, TITLE_SIZE = 32 };

static const char DELIMITERS[] = ",;\t";

/* In lower case, with only their letters and digits. */
static const char *const TITLES[COLUMN_COUNT][MAX_TITLES_PER_COLUMN] = {
    [COLUMN_FIRST] = {"first", "firstname", "givenname"},
    [COLUMN_LAST] = {"last", "lastname", "surname"},
    [COLUMN_PASSWORD] = {"password"},
    [COLUMN_EMAIL] = {"email", "emailaddress"},
    [COLUMN_ID] = {"uuid", "principalid"}, /* a sheet's plain "id" is likely its row's number */
};

struct header {
    size_t line;
    char delimiter;
    size_t field_count;
    int positions[COLUMN_COUNT];
    const char *repeated_title; /* or NULL */
};

static int column_titled(const char *text)
{
    char title[TITLE_SIZE];
    size_t length = 0;
    for (; *text && length + 1 < sizeof title; text++) {
        if (isalnum((unsigned char)*text))
            title[length++] = (char)tolower((unsigned char)*text);
    }
    title[length] = '\0';
    for (int column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < MAX_TITLES_PER_COLUMN && TITLES[column][i]; i++) {
            if (strcmp(title, TITLES[column][i]) == 0)
                return column;
        }
    }
    return ABSENT;
}

static bool read_as_header(const struct csv_record *record, void *context)
{
    struct header *header = context;
    header->line = record->line;
    header->field_count = record->field_count;
    for (size_t i = 0; i < record->field_count; i++) {
        const int column = column_titled(record->fields[i]);
        if (column == ABSENT)
            continue;
        if (header->positions[column] != ABSENT)
            header->repeated_title = TITLES[column][0];
        header->positions[column] = (int)i;
    }
    return false;
}

/* Each line is tried by itself, since a title need not be valid CSV. */
static bool find_header(const struct text_file *file, struct header *header, struct error *error)
{
    for (size_t line = 1; line <= SHEET_MAX_HEADER_LINE; line++) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            *header = (struct header){.delimiter = *delimiter,
                                      .positions = {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}};
            if (!csv_file_parse(file, *delimiter, line, read_as_header, header, error) ||
                header->positions[COLUMN_FIRST] == ABSENT ||
                header->positions[COLUMN_LAST] == ABSENT ||
                header->positions[COLUMN_PASSWORD] == ABSENT)
                continue;
            return !header->repeated_title ||
                   error_set(error, "line %zu: there are two %s columns; remove one", header->line,
                             header->repeated_title);
        }
    }
    return error_set(error, "no line names the columns first, last and password; start the file "
                            "with first,last,password or first,last,password,email");
}

struct reading {
    struct header header;
    struct account_sheet *sheet;
    sheet_complaint *complain;
    void *context;
    struct error *error;
    bool has_failed;
};

static const char *cell(const struct header *header, const struct csv_record *record,
                        enum column column)
{
    const int position = header->positions[column];
    return position != ABSENT && (size_t)position < record->field_count ? record->fields[position]
                                                                        : "";
}

static bool check_record(const struct header *header, const struct csv_record *record,
                         struct sheet_row *row, struct error *error)
{
    const char *id = cell(header, record, COLUMN_ID);
    if (record->field_count > header->field_count)
        return error_set(error,
                         "there are %zu values but the header has %zu; put quotes around a value "
                         "that holds the separator",
                         record->field_count, header->field_count);
    if (*id && !lludp_uuid_parse(id, strlen(id), &row->id))
        return error_set(error,
                         "the uuid is not 36 characters such as OpenSimulator's PrincipalID; "
                         "correct it or leave it empty");
    return account_name_from_parts(cell(header, record, COLUMN_FIRST),
                                   cell(header, record, COLUMN_LAST), &row->name, error) &&
           password_is_acceptable(cell(header, record, COLUMN_PASSWORD), error) &&
           account_email_is_acceptable(cell(header, record, COLUMN_EMAIL), error);
}

/* As happens when lists are joined. It would otherwise become an account called First Last. */
static bool repeats_header(const struct header *header, const struct csv_record *record)
{
    for (enum column column = COLUMN_FIRST; column <= COLUMN_PASSWORD; column++) {
        if (column_titled(cell(header, record, column)) != (int)column)
            return false;
    }
    return true;
}

static bool append_row(struct reading *reading, const struct csv_record *record,
                       const struct sheet_row *checked)
{
    struct account_sheet *sheet = reading->sheet;
    if (sheet->row_count == SHEET_MAX_ROWS)
        return error_set(reading->error, "it has more than %d accounts; split it", SHEET_MAX_ROWS);
    struct sheet_row *rows = array_extend(sheet->rows, sheet->row_count, sizeof *rows);
    if (!rows)
        return error_no_memory(reading->error);
    sheet->rows = rows;
    struct sheet_row *row = &sheet->rows[sheet->row_count++];
    *row = *checked;
    row->password = strdup(cell(&reading->header, record, COLUMN_PASSWORD));
    row->email = strdup(cell(&reading->header, record, COLUMN_EMAIL));
    return (row->password && row->email) || error_no_memory(reading->error);
}

static bool read_row(const struct csv_record *record, void *context)
{
    struct reading *reading = context;
    if (repeats_header(&reading->header, record))
        return true;
    struct sheet_row row = {.line = record->line};
    struct error fault;
    if (check_record(&reading->header, record, &row, &fault))
        reading->has_failed = !append_row(reading, record, &row);
    else
        reading->complain(record->line, &fault, reading->context);
    return !reading->has_failed;
}

struct named_line {
    struct account_key key;
    size_t line;
};

static int by_name_then_line(const void *left, const void *right)
{
    const struct named_line *a = left, *b = right;
    const int order = strcmp(a->key.text, b->key.text);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static bool complain_of_repeats(const struct reading *reading)
{
    const struct account_sheet *sheet = reading->sheet;
    struct named_line *names = calloc(sheet->row_count + 1, sizeof *names);
    if (!names)
        return error_no_memory(reading->error);
    for (size_t i = 0; i < sheet->row_count; i++)
        names[i] = (struct named_line){account_name_key(&sheet->rows[i].name), sheet->rows[i].line};
    qsort(names, sheet->row_count, sizeof *names, by_name_then_line);
    for (size_t i = 1; i < sheet->row_count; i++) {
        if (strcmp(names[i - 1].key.text, names[i].key.text) != 0)
            continue;
        struct error fault;
        error_set(&fault, "the name \"%s\" is also on line %zu; change or remove one of them",
                  names[i].key.text, names[i - 1].line);
        reading->complain(names[i].line, &fault, reading->context);
    }
    free(names);
    return true;
}

bool account_sheet_read(const char *path, struct account_sheet *sheet, sheet_complaint *complain,
                        void *context, struct error *error)
{
    *sheet = (struct account_sheet){0};
    struct text_file file;
    if (!text_file_load(path, SHEET_MAX_BYTES, "CSV UTF-8", &file, error))
        return false;
    struct reading reading = {
        .sheet = sheet, .complain = complain, .context = context, .error = error};
    const bool succeeded = find_header(&file, &reading.header, error) &&
                           csv_file_parse(&file, reading.header.delimiter, reading.header.line,
                                          read_row, &reading, error) &&
                           !reading.has_failed && complain_of_repeats(&reading);
    free(file.text);
    return succeeded;
}

void account_sheet_free(struct account_sheet *sheet)
{
    for (size_t i = 0; i < sheet->row_count; i++) {
        free(sheet->rows[i].password);
        free(sheet->rows[i].email);
    }
    free(sheet->rows);
    *sheet = (struct account_sheet){0};
}
