/* libarchive reads the tar, but zlib unpacks it: libarchive's own gzip filter checks neither the
 * checksum nor the length in the trailer, and would pass a damaged file. */
#include "archive/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/text.h"

enum { CHUNK_BYTES = 64 << 10, TAR_BLOCK_BYTES = 512, SHOWN_NAME_SIZE = 200 };

static const char GET_ANOTHER[] = "copy or save it again";

struct tar_reader {
    gzFile file;
    struct archive *tar;
    uint64_t file_bytes, unpacked_bytes;
    bool visits_folders;
    bool has_entries;
    bool is_at_end;
    bool has_failed; /* below the tar, for the reason in `failure` */
    struct error failure;
    uint8_t chunk[CHUNK_BYTES];
};

static bool check_unpacking(struct tar_reader *reader, struct error *error)
{
    int status;
    gzerror(reader->file, &status);
    if (status == Z_BUF_ERROR)
        return error_set(error, "it is cut short; %s", GET_ANOTHER);
    if (status == Z_ERRNO)
        return error_set(error, "%s", strerror(errno));
    if (status == Z_MEM_ERROR)
        return error_no_memory(error);
    if (status != Z_OK)
        return error_set(error, "its compressed data is damaged; %s", GET_ANOTHER);
    const uint64_t packed_bytes = (uint64_t)gzoffset(reader->file);
    if (reader->unpacked_bytes > TAR_UNPACKED_ALLOWANCE_BYTES + packed_bytes * TAR_MAX_EXPANSION)
        return error_set(error,
                         "it unpacks to more than %d MiB plus %d times its size, which is the "
                         "limit; if you trust it, gunzip it and pass the plain tar",
                         TAR_UNPACKED_ALLOWANCE_BYTES >> 20, TAR_MAX_EXPANSION);
    return true;
}

static la_ssize_t read_chunk(struct archive *tar, void *context, const void **chunk)
{
    (void)tar;
    struct tar_reader *reader = context;
    const int size = reader->has_failed ? 0 : gzread(reader->file, reader->chunk, CHUNK_BYTES);
    reader->unpacked_bytes += size > 0 ? (uint64_t)size : 0;
    reader->is_at_end = size == 0;
    reader->has_failed = reader->has_failed || !check_unpacking(reader, &reader->failure);
    *chunk = reader->chunk;
    return reader->has_failed ? ARCHIVE_FATAL : size;
}

static bool explain_failure(const struct tar_reader *reader, struct error *error)
{
    if (reader->has_failed) {
        *error = reader->failure;
        return false;
    }
    if (!reader->has_entries)
        return error_set(error, "it is not an archive; pass a file made by OpenSimulator's "
                                "\"save oar\" or \"save iar\"");
    return error_set(error, "it is %s; %s", reader->is_at_end ? "cut short" : "damaged",
                     GET_ANOTHER);
}

bool tar_read_entry(struct tar_reader *reader, const struct tar_entry *entry,
                    struct buffer *content, struct error *error)
{
    buffer_clear(content);
    uint8_t *room = buffer_extend(content, entry->size);
    if (!room)
        return error_no_memory(error);
    return archive_read_data(reader->tar, room, entry->size) == (la_ssize_t)entry->size ||
           explain_failure(reader, error);
}

static bool leads_outside(const char *name)
{
    if (*name == '/')
        return true;
    for (size_t depth = 0; *name; name += strspn(name, "/")) {
        const size_t length = strcspn(name, "/");
        if (length == 2 && strncmp(name, "..", length) == 0) {
            if (depth-- == 0)
                return true;
        } else if (length != 1 || *name != '.') {
            depth++;
        }
        name += length;
    }
    return false;
}

static bool visit_header(struct tar_reader *reader, struct archive_entry *header,
                         tar_visitor *visit, void *context, struct error *error)
{
    const char *name = archive_entry_pathname(header);
    if (!name || archive_entry_size(header) < 0)
        return explain_failure(reader, error);
    if (leads_outside(name)) {
        char shown[SHOWN_NAME_SIZE];
        text_escape(shown, sizeof shown, name);
        return error_set(error, "the name of its entry %s leads out of it; remove that entry",
                         shown);
    }
    const bool is_folder = archive_entry_filetype(header) == AE_IFDIR;
    if (is_folder && !reader->visits_folders)
        return true;
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    const struct tar_entry entry = {
        .name = name,
        .size = (uint64_t)archive_entry_size(header),
        .is_file = archive_entry_filetype(header) == AE_IFREG && !archive_entry_hardlink(header) &&
                   archive_entry_sparse_count(header) == 0,
        .is_folder = is_folder,
        .done_fraction = (double)gzoffset(reader->file) / (double)reader->file_bytes,
    };
    return visit(reader, &entry, context, error);
}

static bool read_entries(struct tar_reader *reader, tar_visitor *visit, void *context,
                         struct error *error)
{
    if (archive_read_support_format_tar(reader->tar) != ARCHIVE_OK ||
        archive_read_open(reader->tar, reader, NULL, read_chunk, NULL) != ARCHIVE_OK)
        return explain_failure(reader, error);
    for (;;) {
        struct archive_entry *header;
        const int status = archive_read_next_header(reader->tar, &header);
        if (status == ARCHIVE_EOF)
            break;
        /* A warning is about a name's character set, which does not matter here. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return explain_failure(reader, error);
        reader->has_entries = true;
        if (!visit_header(reader, header, visit, context, error))
            return false;
    }
    /* libarchive also ends happily where a tar was cut between two entries. */
    const la_int64_t end_mark_bytes =
        archive_filter_bytes(reader->tar, 0) - archive_read_header_position(reader->tar);
    for (const void *rest; read_chunk(reader->tar, reader, &rest) > 0;)
        continue;
    return (end_mark_bytes >= TAR_BLOCK_BYTES && !reader->has_failed) ||
           explain_failure(reader, error);
}

static bool open_file(struct tar_reader *reader, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "it is %s; pass the archive's own file",
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    if (status.st_size == 0)
        return error_set(error, "it is empty; %s", GET_ANOTHER);
    reader->file_bytes = (uint64_t)status.st_size;
    reader->file = gzopen(path, "rbe");
    return reader->file || error_set(error, "%s", strerror(errno));
}

static bool read_file(const char *path, bool visits_folders, tar_visitor *visit, void *context,
                      struct error *error)
{
    struct tar_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return error_no_memory(error);
    reader->visits_folders = visits_folders;
    reader->tar = archive_read_new();
    const bool is_whole = (reader->tar || error_no_memory(error)) &&
                          open_file(reader, path, error) &&
                          read_entries(reader, visit, context, error);
    archive_read_free(reader->tar);
    gzclose(reader->file);
    free(reader);
    return is_whole;
}

bool tar_read(const char *path, tar_visitor *visit, void *context, struct error *error)
{
    return read_file(path, false, visit, context, error);
}

bool tar_read_with_folders(const char *path, tar_visitor *visit, void *context, struct error *error)
{
    return read_file(path, true, visit, context, error);
}
