/* The file has no name while it is written, so not even a killed process leaves part of one. Where
 * the file system cannot do that, it has a temporary name. The headers are GNU's, whose long names
 * OpenSimulator reads. */
#include "archive/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"

enum { TOKEN_SIZE = 9, DESCRIPTOR_PATH_SIZE = 32 };

struct tar_writer {
    struct archive *tar;
    struct archive_entry *entry;
    int descriptor;
    bool has_name;
    char temporary_path[PATH_MAX];
};

static bool fail_with(int code, struct error *error)
{
    return error_set(error, "%s", strerror(code));
}

static bool check(const struct tar_writer *writer, la_ssize_t status, struct error *error)
{
    /* A warning is about a name's character set, and the name is written as it is. */
    if (status >= ARCHIVE_OK || status == ARCHIVE_WARN)
        return true;
    const int code = archive_errno(writer->tar);
    return fail_with(code > 0 ? code : EIO, error);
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

static bool open_file(struct tar_writer *writer, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "it is %s; pass the name of a file",
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    char token[TOKEN_SIZE], folder[PATH_MAX];
    random_token(token, sizeof token);
    if (snprintf(writer->temporary_path, PATH_MAX, "%s.%s", path, token) >= PATH_MAX)
        return fail_with(ENAMETOOLONG, error);
    snprintf(folder, sizeof folder, "%s", path);
    writer->descriptor = open(dirname(folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (writer->descriptor < 0) {
        writer->descriptor =
            open(writer->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
        writer->has_name = writer->descriptor >= 0;
    }
    return writer->descriptor >= 0 || fail_with(errno, error);
}

static bool start(struct tar_writer *writer, struct error *error)
{
    writer->tar = archive_write_new();
    writer->entry = archive_entry_new();
    if (!writer->tar || !writer->entry)
        return error_no_memory(error);
    return check(writer, archive_write_set_format_gnutar(writer->tar), error) &&
           check(writer, archive_write_add_filter_gzip(writer->tar), error) &&
           check(writer, archive_write_open_fd(writer->tar, writer->descriptor), error);
}

static bool publish(struct tar_writer *writer, const char *path, struct error *error)
{
    char own_path[DESCRIPTOR_PATH_SIZE];
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", writer->descriptor);
    if (fsync(writer->descriptor) != 0 ||
        (!writer->has_name &&
         linkat(AT_FDCWD, own_path, AT_FDCWD, writer->temporary_path, AT_SYMLINK_FOLLOW) != 0))
        return fail_with(errno, error);
    writer->has_name = true;
    return rename(writer->temporary_path, path) == 0 || fail_with(errno, error);
}

bool tar_write(const char *path, tar_filler *fill, void *context, struct error *error)
{
    struct tar_writer writer = {.descriptor = -1};
    const bool is_written =
        open_file(&writer, path, error) && start(&writer, error) && fill(&writer, context, error) &&
        check(&writer, archive_write_close(writer.tar), error) && publish(&writer, path, error);
    archive_entry_free(writer.entry);
    archive_write_free(writer.tar);
    if (writer.descriptor >= 0)
        close(writer.descriptor);
    if (!is_written && writer.has_name)
        unlink(writer.temporary_path);
    return is_written;
}
