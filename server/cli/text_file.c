#include "cli/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

#include <lludp/types.h>

static const char UTF8_MARK[] = "\xef\xbb\xbf";

static bool starts_with(const struct text_file *file, const char *prefix)
{
    return strncmp(file->text, prefix, strlen(prefix)) == 0;
}

/* Excel's "Unicode Text", and what PowerShell writes. */
static bool convert_from_utf16(struct text_file *file, const char *format, struct error *error)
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
    *file = (struct text_file){converted, capacity - out_left};
    return succeeded || error_set(error, "cannot read it as UTF-16; save it as %s", format);
}

size_t text_file_line_size(const char *text)
{
    size_t size = strcspn(text, "\r\n");
    size += text[size] == '\r';
    return size + (text[size] == '\n');
}

static bool decode(struct text_file *file, const char *format, struct error *error)
{
    if ((starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) &&
        !convert_from_utf16(file, format, error))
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
    return error_set(error, "line %zu: this is not UTF-8 text; save the file as %s", line, format);
}

static bool read_whole(FILE *stream, size_t max_bytes, struct text_file *file, struct error *error)
{
    /* Pages that are never touched cost nothing, and a pipe's size cannot be asked for. */
    file->text = malloc(max_bytes + 1);
    if (!file->text)
        return error_no_memory(error);
    file->size = fread(file->text, 1, max_bytes + 1, stream);
    if (ferror(stream))
        return error_set(error, "cannot read it: %s; name a file of text", strerror(errno));
    if (file->size > max_bytes)
        return error_set(error, "it is larger than %zu MiB; split it", max_bytes >> 20);
    file->text[file->size] = '\0';
    return true;
}

bool text_file_load(const char *path, size_t max_bytes, const char *format, struct text_file *file,
                    struct error *error)
{
    *file = (struct text_file){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(error, "cannot open it: %s; check the path", strerror(errno));
    const bool succeeded =
        read_whole(stream, max_bytes, file, error) && decode(file, format, error);
    fclose(stream);
    if (!succeeded) {
        free(file->text);
        *file = (struct text_file){0};
    }
    return succeeded;
}
