/* The file has no name while it is written, so not even a killed process leaves part of one. Where
 * the file system cannot do that, it has a temporary name. */
#include "archive/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"

enum { TOKEN_SIZE = 9, DESCRIPTOR_PATH_SIZE = 32 };

struct draft {
    int descriptor;
    bool has_name;
    char temporary_path[PATH_MAX], folder[PATH_MAX];
};

static bool fail_with(int code, struct error *error)
{
    return error_set(error, "%s", strerror(code));
}

static bool open_draft(struct draft *draft, const char *path, bool needs_name, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "it is %s; pass the name of a file",
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    char token[TOKEN_SIZE], copy[PATH_MAX];
    random_token(token, sizeof token);
    if (snprintf(draft->temporary_path, PATH_MAX, "%s.%s", path, token) >= PATH_MAX)
        return fail_with(ENAMETOOLONG, error);
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(draft->folder, sizeof draft->folder, "%s", dirname(copy));
    if (!needs_name)
        draft->descriptor = open(draft->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (draft->descriptor < 0) {
        draft->descriptor =
            open(draft->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
        draft->has_name = draft->descriptor >= 0;
    }
    return draft->descriptor >= 0 || fail_with(errno, error);
}

/* So that the name too outlasts a loss of power. Not every folder allows it. */
static void sync_folder(const char *folder)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static bool publish(struct draft *draft, const char *path, struct error *error)
{
    char own_path[DESCRIPTOR_PATH_SIZE];
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", draft->descriptor);
    if (fsync(draft->descriptor) != 0 ||
        (!draft->has_name &&
         linkat(AT_FDCWD, own_path, AT_FDCWD, draft->temporary_path, AT_SYMLINK_FOLLOW) != 0))
        return fail_with(errno, error);
    draft->has_name = true;
    if (rename(draft->temporary_path, path) != 0)
        return fail_with(errno, error);
    sync_folder(draft->folder);
    return true;
}

static bool finish(struct draft *draft, bool is_filled, const char *path, struct error *error)
{
    const bool is_written = is_filled && publish(draft, path, error);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (!is_written && draft->has_name)
        unlink(draft->temporary_path);
    return is_written;
}

bool whole_file_fill(const char *path, whole_file_filler *fill, void *context, struct error *error)
{
    struct draft draft = {.descriptor = -1};
    const bool is_filled =
        open_draft(&draft, path, false, error) && fill(draft.descriptor, context, error);
    return finish(&draft, is_filled, path, error);
}

bool whole_file_make(const char *path, whole_file_maker *make, void *context, struct error *error)
{
    struct draft draft = {.descriptor = -1};
    const bool is_filled =
        open_draft(&draft, path, true, error) && make(draft.temporary_path, context, error);
    return finish(&draft, is_filled, path, error);
}

static bool write_content(int descriptor, void *context, struct error *error)
{
    const lludp_bytes *content = context;
    for (size_t done = 0; done < content->size;) {
        const ssize_t size = write(descriptor, content->data + done, content->size - done);
        if (size < 0)
            return fail_with(errno, error);
        done += (size_t)size;
    }
    return true;
}

bool whole_file_write(const char *path, lludp_bytes content, struct error *error)
{
    return whole_file_fill(path, write_content, &content, error);
}
