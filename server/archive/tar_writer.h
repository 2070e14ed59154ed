/* Writes a gzip-compressed tar file, which appears under its name only once it is whole and on
 * disk. Errors speak of the file as "it". */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

struct tar_writer;

/* Adds the entries. */
typedef bool tar_filler(struct tar_writer *writer, void *context, struct error *error);

/* Replaces a file of that name, which a failure leaves as it was. Only its owner may read it. */
bool tar_write(const char *path, tar_filler *fill, void *context, struct error *error);

bool tar_add_file(struct tar_writer *writer, const char *name, lludp_bytes content,
                  struct error *error);
bool tar_add_folder(struct tar_writer *writer, const char *name, struct error *error);
