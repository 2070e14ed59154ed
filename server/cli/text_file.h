/* A file that someone typed or a spreadsheet saved. Errors speak of it as "it". */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct text_file {
    char *text;
    size_t size;
};

/* Reads UTF-8, or UTF-16 with a byte-order mark, into UTF-8 with no mark. `format` is what to save
 * any other file as, such as "CSV UTF-8". The caller frees `file->text` on success. */
bool text_file_load(const char *path, size_t max_bytes, const char *format, struct text_file *file,
                    struct error *error);

/* Of the first line, with its ending: LF, CR LF or CR. */
size_t text_file_line_size(const char *text);
