/* The headers are GNU's, whose long names OpenSimulator reads. */
#include "archive/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include "archive/whole_file.h"
#include "base/clock.h"

struct tar_writer {
    struct archive *tar;
    struct archive_entry *entry;
    tar_filler *fill;
    void *context;
};

static bool check(const struct tar_writer *writer, la_ssize_t status, struct error *error)
{
    /* A warning is about a name's character set, and the name is written as it is. */
    if (status >= ARCHIVE_OK || status == ARCHIVE_WARN)
        return true;
    const int code = archive_errno(writer->tar);
    return error_set(error, "%s", strerror(code > 0 ? code : EIO));
}

static bool add_header(struct tar_writer *writer, const char *name, unsigned type, size_t size,
                       struct error *error)
{
    archive_entry_clear(writer->entry);
    archive_entry_copy_pathname(writer->entry, name);
    archive_entry_set_filetype(writer->entry, type);
    archive_entry_set_perm(writer->entry, type == AE_IFDIR ? 0755 : 0644);
    archive_entry_set_size(writer->entry, (la_int64_t)size);
    archive_entry_set_mtime(writer->entry, clock_unix_s(), 0);
    return check(writer, archive_write_header(writer->tar, writer->entry), error);
}

bool tar_add_file(struct tar_writer *writer, const char *name, lludp_bytes content,
                  struct error *error)
{
    return add_header(writer, name, AE_IFREG, content.size, error) &&
           (content.size == 0 ||
            check(writer, archive_write_data(writer->tar, content.data, content.size), error));
}

bool tar_add_folder(struct tar_writer *writer, const char *name, struct error *error)
{
    return add_header(writer, name, AE_IFDIR, 0, error);
}

static bool write_tar(int descriptor, void *context, struct error *error)
{
    struct tar_writer *writer = context;
    writer->tar = archive_write_new();
    writer->entry = archive_entry_new();
    const bool is_written = ((writer->tar && writer->entry) || error_no_memory(error)) &&
                            check(writer, archive_write_set_format_gnutar(writer->tar), error) &&
                            check(writer, archive_write_add_filter_gzip(writer->tar), error) &&
                            check(writer, archive_write_open_fd(writer->tar, descriptor), error) &&
                            writer->fill(writer, writer->context, error) &&
                            check(writer, archive_write_close(writer->tar), error);
    archive_entry_free(writer->entry);
    archive_write_free(writer->tar);
    return is_written;
}

bool tar_write(const char *path, tar_filler *fill, void *context, struct error *error)
{
    return whole_file_fill(path, write_tar, &(struct tar_writer){.fill = fill, .context = context},
                           error);
}
