/* inih does the parsing. What it would take silently and wrongly is caught line by line first. */
#include "cli/config_file.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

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

static bool set_key(const struct reading *reading, const char *key, const char *value)
{
    const char *slash = strrchr(reading->path, '/');
    char path[2 * SERVE_PATH_SIZE];
    if (slash && *value && *value != '/' && serve_options_is_path(key)) {
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - reading->path), reading->path, value);
        value = path;
    }
    return serve_options_set(reading->options, key, value, reading->error);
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
