/* An LLSD reply that is written as XML piece by piece, and may be far too large for memory. It
 * blocks, so it is for the pools. All zeros is an empty one. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "http/request.h"

enum {
    SPOOL_MEMORY_BYTES = 1 << 20, /* a longer reply goes to a temporary file */
    SPOOL_MAX_FILES_MIB = 2048,   /* of all replies that are being written or sent */
};

struct llsd_spool {
    struct buffer tail;
    FILE *file;
    size_t file_bytes;
    bool has_failed; /* and takes no more */
    struct error failure;
};

/* Tags and keys, as they are. */
void spool_markup(struct llsd_spool *spool, const char *markup);
/* Takes the value. */
void spool_value(struct llsd_spool *spool, lludp_llsd *value);

/* Answers 200, unless the spool has failed. With too many long replies under way that is
 * ERROR_BUSY. Free the spool whatever the result. */
bool spool_reply(struct llsd_spool *spool, struct http_request *request, struct error *error);
void spool_free(struct llsd_spool *spool);
