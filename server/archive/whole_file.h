/* Writes a file that appears under its name only once it is whole and on disk. It replaces one of
 * that name, which a failure leaves as it was. Only its owner may read it. Errors speak of the file
 * as "it". */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

typedef bool whole_file_filler(int descriptor, void *context, struct error *error);

bool whole_file_fill(const char *path, whole_file_filler *fill, void *context, struct error *error);
/* For a library that opens files by name: `path` is an empty file of a temporary name. */
typedef bool whole_file_maker(const char *path, void *context, struct error *error);

bool whole_file_make(const char *path, whole_file_maker *make, void *context, struct error *error);
bool whole_file_write(const char *path, lludp_bytes content, struct error *error);
