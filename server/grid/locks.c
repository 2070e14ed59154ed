/* A file's lock belongs to its open description, so it can be asked about without being taken, and
 * two threads of one process exclude each other too. */
#include "grid/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/process.h"
#include "db/postgres_lock.h"

struct lock_path {
    char text[PATH_MAX];
};

static struct lock_path path_of(const struct grid *grid, lludp_uuid id)
{
    struct lock_path path;
    if (lludp_uuid_is_null(id))
        snprintf(path.text, sizeof path.text, "%s/server.lock", grid_folder(grid));
    else
        snprintf(path.text, sizeof path.text, "%s/region-%s.lock", grid_folder(grid),
                 lludp_uuid_format(id).text);
    return path;
}

static bool refuse(const char *rival, struct error *error)
{
    return error_set_kind(error, ERROR_BUSY, "%s", *rival ? rival : "another process");
}

static bool cannot_lock(const char *path, struct error *error)
{
    return error_set(error, "cannot lock %s: %s; keep the data folder on a local disk", path,
                     strerror(errno));
}

static bool lock_file(int descriptor, const char *path, const char *holder, struct error *error)
{
    if (fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        if (errno != EAGAIN && errno != EACCES)
            return cannot_lock(path, error);
        char rival[PROCESS_TEXT_SIZE] = "";
        return refuse(pread(descriptor, rival, sizeof rival - 1, 0) > 0 ? rival : "", error);
    }
    if (ftruncate(descriptor, 0) != 0 || dprintf(descriptor, "%s", holder) < 0)
        return error_set(error, "cannot write %s: %s; check the disk and its free space", path,
                         strerror(errno));
    return true;
}

static bool take_in_folder(const char *path, const char *holder, struct lock *lock,
                           struct error *error)
{
    lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock->descriptor < 0)
        return error_set(error, "cannot open %s: %s; make it writable by this user", path,
                         strerror(errno));
    if (lock_file(lock->descriptor, path, holder, error))
        return true;
    close(lock->descriptor);
    return false;
}

static bool take_in_postgres(const char *url, lludp_uuid id, const char *holder, struct lock *lock,
                             struct error *error)
{
    char rival[POSTGRES_HOLDER_SIZE];
    lock->session = postgres_lock_take(url, id, holder, rival, error);
    return lock->session || (error->kind == ERROR_BUSY && refuse(rival, error));
}

bool lock_take(struct grid *grid, lludp_uuid id, const char *program, struct lock *lock,
               struct error *error)
{
    const struct process_text holder = process_describe(program);
    const char *url = grid_postgres_url(grid);
    *lock = (struct lock){0};
    lock->is_held = url ? take_in_postgres(url, id, holder.text, lock, error)
                        : take_in_folder(path_of(grid, id).text, holder.text, lock, error);
    return lock->is_held;
}

void lock_release(struct lock *lock)
{
    if (lock->session) {
        db_close(lock->session);
    } else if (lock->is_held) {
        /* First, because a close wakes the server before it drops the lock. */
        fcntl(lock->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(lock->descriptor);
    }
    *lock = (struct lock){0};
}

void lock_discard(const struct grid *grid, lludp_uuid id)
{
    if (grid_folder(grid))
        unlink(path_of(grid, id).text);
}

bool lock_is_taken(struct grid *grid, struct db *db, lludp_uuid id, bool *is_taken,
                   struct error *error)
{
    if (grid_postgres_url(grid))
        return postgres_lock_is_taken(db, id, is_taken, error);
    const struct lock_path path = path_of(grid, id);
    struct flock rival = {.l_type = F_WRLCK};
    const int descriptor = open(path.text, O_RDONLY | O_CLOEXEC);
    const bool is_known =
        descriptor < 0 ? errno == ENOENT : !fcntl(descriptor, F_OFD_GETLK, &rival);
    if (!is_known)
        cannot_lock(path.text, error);
    *is_taken = descriptor >= 0 && rival.l_type != F_UNLCK;
    if (descriptor >= 0)
        close(descriptor);
    return is_known;
}

void lock_wake_server(const struct grid *grid)
{
    const int descriptor =
        grid_folder(grid) ? open(path_of(grid, LOCK_OF_SERVER).text, O_WRONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0)
        close(descriptor);
}
