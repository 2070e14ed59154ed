/* One writer for each region, by two means.
 *
 * A lock, on a file in the data folder or in PostgreSQL, turns a second process away. It is dropped
 * when its holder dies, so there is never a stale one to clear. The epoch in the database is what
 * every write checks, and still protects the region if the file is deleted or PostgreSQL restarts.
 */
#include "grid/regions.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "db/postgres_lock.h"

enum { HOLDER_TEXT_SIZE = 128 };

static bool refuse_as_held(int descriptor, const char *region_name, struct error *error)
{
    char holder[HOLDER_TEXT_SIZE] = "";
    const bool is_named = pread(descriptor, holder, sizeof holder - 1, 0) > 0;
    return error_set_kind(error, ERROR_BUSY,
                          "region %s is in use by %s; stop that first, or pass another --data",
                          region_name, is_named ? holder : "another process");
}

static bool take_lock(int descriptor, const char *path, const char *region_name, const char *holder,
                      struct error *error)
{
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            return refuse_as_held(descriptor, region_name, error);
        return error_set(error, "cannot lock %s: %s; keep the data folder on a local disk", path,
                         strerror(errno));
    }
    if (ftruncate(descriptor, 0) != 0 ||
        dprintf(descriptor, "%s (process %d)", holder, getpid()) < 0)
        return error_set(error, "cannot write %s: %s; check the disk and its free space", path,
                         strerror(errno));
    return true;
}

static bool raise_epoch(struct db *db, void *context, struct error *error)
{
    struct region_hold *hold = context;
    return db_query_integer(db,
                            "UPDATE regions SET epoch = epoch + 1 WHERE id = $1 RETURNING epoch",
                            DB_ARGUMENTS(db_uuid(hold->region_id)), &hold->epoch, error) &&
           (hold->epoch > 0 || error_set_kind(error, ERROR_NOT_FOUND, "there is no such region"));
}

static bool lock_in_folder(const char *folder, const char *region_name, const char *holder,
                           struct region_hold *hold, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/region-%s.lock", folder,
             lludp_uuid_format(hold->region_id).text);
    hold->lock_descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (hold->lock_descriptor < 0)
        return error_set(error, "cannot open %s: %s; make it writable by this user", path,
                         strerror(errno));
    return take_lock(hold->lock_descriptor, path, region_name, holder, error);
}

static bool lock_in_postgres(const char *url, const char *region_name, const char *holder,
                             struct region_hold *hold, struct error *error)
{
    char host[HOST_NAME_MAX + 1] = "", name[HOLDER_TEXT_SIZE], rival[POSTGRES_HOLDER_SIZE];
    gethostname(host, sizeof host - 1);
    snprintf(name, sizeof name, "%s (process %d on %s)", holder, getpid(), host);
    hold->lock_session = postgres_lock_take(url, hold->region_id, name, rival, error);
    if (!hold->lock_session && error->kind == ERROR_BUSY)
        error_set_kind(error, ERROR_BUSY, "region %s is in use by %s; stop that first", region_name,
                       *rival ? rival : "another process");
    return hold->lock_session != NULL;
}

static void unlock(const struct region_hold *hold)
{
    db_close(hold->lock_session);
    if (hold->lock_descriptor >= 0)
        close(hold->lock_descriptor);
}

bool regions_hold(struct grid *grid, const struct region_record *record, const char *holder,
                  struct region_hold *hold, struct error *error)
{
    *hold = (struct region_hold){0};
    struct region_hold taken = {.region_id = record->id, .lock_descriptor = -1};
    const char *url = grid_postgres_url(grid);
    const bool is_locked =
        url ? lock_in_postgres(url, record->name, holder, &taken, error)
            : lock_in_folder(grid_folder(grid), record->name, holder, &taken, error);
    if (!is_locked || !db_transaction(grid_db(grid), raise_epoch, &taken, error)) {
        unlock(&taken);
        return false;
    }
    *hold = taken;
    return true;
}

void regions_release(struct region_hold *hold)
{
    if (hold->epoch > 0)
        unlock(hold);
    *hold = (struct region_hold){0};
}

bool regions_check_hold(struct db *db, const struct region_hold *hold, struct error *error)
{
    int64_t epoch;
    if (!db_query_integer(db, "SELECT epoch FROM regions WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(hold->region_id)), &epoch, error))
        return false;
    return (epoch > 0 && epoch == hold->epoch) ||
           error_set_kind(error, ERROR_REFUSED,
                          "another process has taken over the region, so this one may not save it; "
                          "stop this one");
}
