/* Rows that have arrived before their reader wants them. The first megabyte is kept in memory and
 * the rest in a temporary file. All are added before any is taken. All zeros is an empty spool. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

struct row_spool {
    struct buffer memory;
    FILE *file;
    size_t taken_bytes;
    bool is_reading_file;
};

bool row_spool_add(struct row_spool *spool, const lludp_bytes *fields, size_t count,
                   struct error *error);

/* Each field is followed by a NUL, and is valid until the next call. */
bool row_spool_take(struct row_spool *spool, lludp_bytes *fields, size_t count,
                    struct error *error);

/* Leaves it empty. */
void row_spool_free(struct row_spool *spool);
