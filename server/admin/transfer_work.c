#include "admin/transfer_work.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "admin/api.h"
#include "archive/oar.h"
#include "base/random.h"
#include "grid/directory.h"

struct path {
    char text[PATH_MAX];
};

/* Not /tmp, which is often memory. */
static const char *folder_of(const struct grid *grid)
{
    const char *chosen = secure_getenv("TMPDIR");
    if (grid_folder(grid))
        return grid_folder(grid);
    return chosen && *chosen ? chosen : "/var/tmp";
}

static struct path unused_path(const struct grid *grid)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/transfer-%s.oar", folder_of(grid),
             lludp_uuid_format(random_uuid()).text);
    return path;
}

static bool open_and_unlink(const char *path, int flags, int *descriptor, struct error *error)
{
    *descriptor = open(path, flags | O_CLOEXEC, 0600);
    if (*descriptor < 0)
        error_set(error, "cannot open %s: %s", path, strerror(errno));
    unlink(path);
    return *descriptor >= 0;
}

bool transfer_work_open_file(const struct grid *grid, int64_t size_bytes, int *descriptor,
                             struct error *error)
{
    struct statvfs disk;
    if (statvfs(folder_of(grid), &disk) == 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize < (uint64_t)size_bytes)
        return error_set_kind(error, ERROR_REFUSED, "there is no room for the file in %s",
                              folder_of(grid));
    return open_and_unlink(unused_path(grid).text, O_RDWR | O_CREAT | O_EXCL, descriptor, error);
}

struct stage {
    const struct transfer_work *work;
    enum transfer_stage stage;
};

static void advance(double fraction, void *context)
{
    const struct stage *stage = context;
    stage->work->advance(stage->stage, fraction, stage->work->context);
}

static bool enter(const struct transfer_work *work, enum transfer_stage stage, struct error *error)
{
    return work->advance(stage, 0, work->context) || error_set(error, "the server is stopping");
}

struct deed {
    const struct transfer_order *order;
    const char *text;
};

static bool write_deed(struct db *db, void *context, struct error *error)
{
    const struct deed *deed = context;
    return api_audit(db, &deed->order->actor, &deed->order->region, error, "%s", deed->text);
}

static bool audit(struct db *db, const struct transfer_work *work, const char *text,
                  struct error *error)
{
    return db_transaction(db, write_deed, &(struct deed){work->order, text}, error);
}

static void keep_report(struct transfer_work *work, const struct import_report *report)
{
    size_t size;
    FILE *out = open_memstream(&work->report, &size);
    if (out) {
        import_report_print(report, out);
        fclose(out);
    }
}

/* The record is read again under the hold, since another import may have changed its size. */
static bool load(struct db *db, struct transfer_work *work, struct oar_import import,
                 struct error *error)
{
    struct directory_entry entry;
    struct import_report report = {0};
    import.region = &entry.record;
    const bool is_loaded = enter(work, TRANSFER_LOADING, error) &&
                           directory_find(db, work->order->region.id, &entry, error) &&
                           oar_import(db, &import, &report, error);
    if (is_loaded)
        keep_report(work, &report);
    import_report_free(&report);
    return is_loaded;
}

static bool import_upload(struct db *db, struct transfer_work *work, struct error *error)
{
    const struct transfer_order *order = work->order;
    struct path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", work->descriptor);
    struct stage checking = {work, TRANSFER_CHECKING}, loading = {work, TRANSFER_LOADING};
    struct oar_survey survey;
    struct region_hold hold = {0};
    const struct oar_import import = {.path = path.text,
                                      .survey = &survey,
                                      .hold = &hold,
                                      .merges = order->merges,
                                      .progress = {advance, &loading}};
    /* The entry comes first, so that no region is replaced without one. */
    const bool is_imported =
        oar_survey(path.text, (struct oar_progress){advance, &checking}, &survey, error) &&
        enter(work, TRANSFER_STOPPING, error) &&
        audit(db, work,
              order->merges ? "had the region stopped, to add an archive's objects"
                            : "had the region stopped, to replace it with an archive",
              error) &&
        regions_hold_stopping(work->grid, db, &order->region, "the web page", &hold, error) &&
        load(db, work, import, error);
    regions_release(&hold);
    return is_imported || error_prefix(error, "the archive was not loaded");
}

static bool export_region(struct db *db, struct transfer_work *work, struct error *error)
{
    const struct path path = unused_path(work->grid);
    struct stage saving = {work, TRANSFER_SAVING};
    struct oar_counts counts;
    if (!oar_export(db, work->order->region.name, path.text,
                    (struct oar_progress){advance, &saving}, &counts, error) ||
        !open_and_unlink(path.text, O_RDONLY, &work->descriptor, error) ||
        !audit(db, work, "saved the region as an archive", error))
        return error_prefix(error, "the region was not saved");
    if (asprintf(&work->report,
                 "Objects: %zu. Prims: %zu. Parcels: %zu. Assets: %zu, and %zu "
                 "that this world lacks.",
                 counts.objects, counts.prims, counts.parcels, counts.assets,
                 counts.missing_assets) < 0)
        work->report = NULL;
    return true;
}

bool transfer_work_do(struct transfer_work *work, struct error *error)
{
    struct db *db = grid_connect(work->grid, error);
    const bool is_done = db && (work->order->is_import ? import_upload(db, work, error)
                                                       : export_region(db, work, error));
    db_close(db);
    return is_done;
}
