/* inih does the parsing. What it would take silently and wrongly is caught line by line first. */
#include "cli/config_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

struct reading {
    const char *path;
    FILE *file;
    struct serve_options *options;
    struct error *error;
    int line;
    bool failed; /* on that line */
};

/* Stops at our first error, and drops indentation, which inih would take to continue a value. */
static char *next_line(char *line, int size, void *context)
{
    struct reading *reading = context;
    if (reading->failed || !fgets(line, size, reading->file))
        return NULL;
    reading->line++;
    if (!strchr(line, '\n') && !feof(reading->file)) {
        error_set(reading->error, "it is not text of at most %d bytes", size - 2);
        reading->failed = true;
        return NULL;
    }
    /* A file with such line ends is one line to inih, and perhaps all comment. */
    const char *carriage_return = strchr(line, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, "\r\n")]) {
        error_set(reading->error, "its lines end in CR alone; save it with LF or CRLF");
        reading->failed = true;
        return NULL;
    }
    const char *start = line + strspn(line, " \t");
    return memmove(line, start, strlen(start) + 1);
}

/* Takes off what people add to a value and inih leaves: a comment after " # ", and quotes. */
static void unwrap(char *value)
{
    for (char *mark = strchr(value, '#'); mark; mark = strchr(mark + 1, '#')) {
        if ((mark == value || isblank((unsigned char)mark[-1])) && strchr(" \t", mark[1])) {
            *mark = '\0';
            break;
        }
    }
    size_t length = strlen(value);
    while (length > 0 && isblank((unsigned char)value[length - 1]))
        value[--length] = '\0';
    if (length > 1 && strchr("\"'", *value) && strchr(value + 1, *value) == value + length - 1) {
        memmove(value, value + 1, length - 2);
        value[length - 2] = '\0';
    }
}

/* A path that was misread would name a new, empty world. */
static bool set_path(const struct reading *reading, const char *key, const char *value)
{
    if (*value == '~' || strstr(value, " #") || strstr(value, NO_BREAK_SPACE))
        return error_set(reading->error, "write the path out, with no ~ and no no-break space, "
                                         "and put a comment on a line of its own");
    const char *slash = strrchr(reading->path, '/');
    const int folder_length = slash && *value != '/' ? (int)(slash + 1 - reading->path) : 0;
    char path[2 * SERVE_PATH_SIZE];
    snprintf(path, sizeof path, "%.*s%s", folder_length, reading->path, value);
    return serve_options_set(reading->options, key, path, reading->error);
}

static bool set_key(const struct reading *reading, const char *key, const char *given)
{
    char value[SERVE_PATH_SIZE];
    snprintf(value, sizeof value, "%s", given);
    unwrap(value);
    return *value && serve_options_is_path(key)
               ? set_path(reading, key, value)
               : serve_options_set(reading->options, key, value, reading->error);
}

static int take_key(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;
    if (*section)
        reading->failed = !error_set(reading->error, "keys go in no section; remove [%s]", section);
    else
        reading->failed = !set_key(reading, key, value);
    if (reading->failed)
        error_prefix(reading->error, "%s", key);
    return 1;
}

bool config_file_read(struct serve_options *options, const char *path, struct error *error)
{
    struct reading reading = {
        .path = path, .file = fopen(path, "re"), .options = options, .error = error};
    int malformed_line =
        reading.file ? ini_parse_stream(next_line, &reading, take_key, &reading) : 0;
    bool is_read = reading.file && !ferror(reading.file) && malformed_line >= 0;
    int number = errno;
    if (reading.file)
        fclose(reading.file);
    if (!is_read)
        return error_set(error, "cannot read %s: %s; check the file, or pass another --config",
                         path, strerror(number));
    if (malformed_line > 0)
        return error_set(error, "%s line %d: expected 'key = value'", path, malformed_line);
    return !reading.failed || error_prefix(error, "%s line %d", path, reading.line);
}
