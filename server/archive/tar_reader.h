/* Reads a tar file, gzip-compressed or not, from start to end. Entries' names are only ever
 * compared and shown: nothing is written to the file system. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* A file may unpack to the allowance plus this many times its own size. */
enum { TAR_UNPACKED_ALLOWANCE_BYTES = 256 << 20, TAR_MAX_EXPANSION = 250 };

struct tar_reader;

struct tar_entry {
    const char *name; /* with no "./" in front */
    uint64_t size;
    bool is_file; /* rather than a link, a device or a sparse file */
    bool is_folder;
    double done_fraction; /* of the whole archive, before this entry */
};

/* It may read the entry, once. False stops the reading. */
typedef bool tar_visitor(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                         struct error *error);

/* Visits every entry but folders. True only if the file is whole, down to its checksum, and no
 * name leads out of it. Errors speak of the file as "it". */
bool tar_read(const char *path, tar_visitor *visit, void *context, struct error *error);

/* The same, but it visits folders too. */
bool tar_read_with_folders(const char *path, tar_visitor *visit, void *context,
                           struct error *error);

/* Replaces what `content` held. The caller has checked the entry's size. */
bool tar_read_entry(struct tar_reader *reader, const struct tar_entry *entry,
                    struct buffer *content, struct error *error);
