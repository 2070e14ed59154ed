#include "archive/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "archive/whole_file.h"
#include "base/random.h"
#include "grid/regions.h"
#include "grid/servers.h"

enum { COPY_STEP_BYTES = 64 << 20, SUFFIX_SIZE = 64 };

static const char SQLITE_MARK[] = "SQLite format 3";
/* A database is these files. */
static const char *const SIDE_SUFFIXES[] = {"-wal", "-shm", ""};

struct saving {
    struct db *db;
    struct db_copy_totals *totals;
};

static bool copy_to_draft(const char *path, void *context, struct error *error)
{
    const struct saving *saving = context;
    return db_copy_to_file(saving->db, path, saving->totals, error);
}

bool backup_save(struct db *db, const char *path, struct db_copy_totals *totals,
                 struct error *error)
{
    return whole_file_make(path, copy_to_draft, &(struct saving){db, totals}, error);
}

static bool copy_content(int source, int target, struct error *error)
{
    char mark[sizeof SQLITE_MARK] = "";
    if (pread(source, mark, sizeof mark, 0) < 0)
        return error_set(error, "%s", strerror(errno));
    if (memcmp(mark, SQLITE_MARK, sizeof mark) != 0)
        return error_set(error, "it is not a backup; pass a file made by \"skerry backup\", "
                                "unpacked if it has been compressed");
    for (ssize_t size; (size = sendfile(target, source, NULL, COPY_STEP_BYTES)) != 0;) {
        if (size < 0)
            return error_set(error, "it cannot be copied: %s", strerror(errno));
    }
    return true;
}

static bool copy_file(const char *from, const char *to, struct error *error)
{
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    const int target = source < 0 ? -1 : open(to, O_WRONLY | O_CLOEXEC);
    const bool is_copied =
        target >= 0 ? copy_content(source, target, error) : error_set(error, "%s", strerror(errno));
    if (target >= 0)
        close(target);
    if (source >= 0)
        close(source);
    return is_copied;
}

/* Viewers may have cached prims under ids and CRCs that the restored counters will give again. */
static bool renew_cache_ids(struct db *db, struct error *error)
{
    struct region_record *regions;
    size_t count;
    bool is_renewed = regions_list(db, &regions, &count, error) &&
                      (count > 0 || error_set(error, "it holds no world"));
    for (size_t i = 0; is_renewed && i < count; i++)
        is_renewed = db_run(db, "UPDATE worlds SET cache_id = $2 WHERE region_id = $1",
                            DB_ARGUMENTS(db_uuid(regions[i].id), db_uuid(random_uuid())), error);
    free(regions);
    return is_renewed;
}

/* The servers of that moment would keep their leases, visitors and post until they were found dead.
 * A session of the web page may have been ended since. */
static bool begin_afresh(struct db *db, void *context, struct error *error)
{
    (void)context;
    return renew_cache_ids(db, error) && servers_forget_all(db, error) &&
           db_run(db, "DELETE FROM web_sessions", DB_NO_ARGUMENTS, error);
}

/* Fills the empty file at `path` with the backup, in today's format and ready to run. */
static struct db *open_checked_copy(struct restoration *restoration, const char *path,
                                    struct error *error)
{
    if (!copy_file(restoration->path, path, error))
        return NULL;
    struct db *db = db_open_sqlite(path, error);
    if (db && soundness_check(db, &restoration->contents, error) &&
        (restoration->contents.finding_counts[FINDING_DAMAGE] == 0 ||
         error_set(error, "it is damaged; try an earlier backup")) &&
        db_transaction(db, begin_afresh, NULL, error))
        return db;
    db_close(db);
    const char *fault = strstr(error->text, path);
    if (fault && strstr(fault, "is damaged"))
        error_set(error, "it is damaged or cut short; copy it again, or try an earlier backup");
    return NULL;
}

struct replacement {
    struct restoration *restoration;
    char path[PATH_MAX];
    int former; /* open and locked, or -1 */
};

/* Every connection to a database in WAL mode keeps a lock on its file. */
static bool lock_former(struct replacement *replacement, struct error *error)
{
    replacement->former = open(replacement->path, O_RDWR | O_CLOEXEC);
    if (replacement->former < 0)
        return errno == ENOENT ||
               error_set(error, "cannot open %s: %s", replacement->path, strerror(errno));
    return fcntl(replacement->former, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           error_set_kind(error, ERROR_BUSY, "%s is in use; stop the server first",
                          replacement->path);
}

/* A log that stayed behind would be taken for the new file's. */
static bool put_former_aside(struct replacement *replacement, struct error *error)
{
    char stamp[SUFFIX_SIZE], token[5], aside[PATH_MAX + 2 * SUFFIX_SIZE];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    random_token(token, sizeof token);
    for (size_t i = 0; i < sizeof SIDE_SUFFIXES / sizeof SIDE_SUFFIXES[0]; i++) {
        char from[PATH_MAX + SUFFIX_SIZE];
        snprintf(from, sizeof from, "%s%s", replacement->path, SIDE_SUFFIXES[i]);
        snprintf(aside, sizeof aside, "%s.until-%s-%s%s", replacement->path, stamp, token,
                 SIDE_SUFFIXES[i]);
        if (rename(from, aside) != 0 && errno != ENOENT)
            return error_set(error, "cannot move %s aside: %s", from, strerror(errno));
    }
    if (replacement->former >= 0)
        snprintf(replacement->restoration->former_path, PATH_MAX, "%.*s", PATH_MAX - 1, aside);
    return true;
}

static bool make_replacement(const char *path, void *context, struct error *error)
{
    struct replacement *replacement = context;
    struct db *db = open_checked_copy(replacement->restoration, path, error);
    db_close(db);
    return db && put_former_aside(replacement, error);
}

bool backup_restore_to_folder(struct restoration *restoration, const char *folder,
                              struct error *error)
{
    struct replacement replacement = {.restoration = restoration, .former = -1};
    const bool is_restored =
        (access(restoration->path, R_OK) == 0 || error_set(error, "%s", strerror(errno))) &&
        grid_prepare_folder(folder, replacement.path, error) && lock_former(&replacement, error) &&
        whole_file_make(replacement.path, make_replacement, &replacement, error);
    if (replacement.former >= 0)
        close(replacement.former);
    return is_restored;
}

bool backup_restore_to_postgres(struct restoration *restoration, const char *url,
                                struct error *error)
{
    const char *parent = secure_getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/skerry-XXXXXX", parent && *parent ? parent : P_tmpdir);
    const int descriptor = mkstemp(path);
    if (descriptor < 0)
        return error_set(error, "cannot make a temporary file: %s; set TMPDIR", strerror(errno));
    close(descriptor);
    struct db *db = open_checked_copy(restoration, path, error);
    const bool is_restored = db && db_copy_to_postgres(db, url, &(struct db_copy_totals){0}, error);
    db_close(db);
    unlink(path);
    return is_restored;
}
