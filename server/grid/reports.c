/* The abuse_reports table. A screenshot is no asset, since anyone may fetch a texture. */
#include "grid/reports.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "grid/accounts.h"
#include "grid/asset_check.h"

enum { HOUR_S = 3600 };

bool reports_count(struct db *db, int64_t *count, struct error *error)
{
    return db_query_integer(db, "SELECT count(*) FROM abuse_reports", DB_NO_ARGUMENTS, count,
                            error);
}

static bool check_room(struct db *db, const struct report *report, struct error *error)
{
    int64_t recent, total;
    if (!db_query_integer(
            db, "SELECT count(*) FROM abuse_reports WHERE reporter_id = $1 AND filed_at > $2",
            DB_ARGUMENTS(db_uuid(report->reporter_id), db_integer(report->unix_s - HOUR_S)),
            &recent, error) ||
        !reports_count(db, &total, error))
        return false;
    if (recent >= REPORTS_PER_HOUR)
        return error_set_kind(error, ERROR_REFUSED, "you have filed %d reports within an hour",
                              REPORTS_PER_HOUR);
    return total < REPORTS_MAX ||
           error_set_kind(error, ERROR_REFUSED, "too many reports await the operator");
}

static bool insert(struct db *db, void *context, struct error *error)
{
    struct report *report = context;
    struct account_label reporter, abuser = {""};
    if (!check_room(db, report, error) ||
        !accounts_find_label(db, report->reporter_id, &reporter, error) ||
        !(lludp_uuid_is_null(report->abuser_id) ||
          accounts_find_label(db, report->abuser_id, &abuser, error)) ||
        !db_query_integer(db, "SELECT coalesce(max(number), 0) + 1 FROM abuse_reports",
                          DB_NO_ARGUMENTS, &report->number, error))
        return false;
    char summary[REPORT_LINE_SIZE], viewer[REPORT_LINE_SIZE], details[REPORT_DETAILS_SIZE];
    text_copy(summary, sizeof summary, report->summary);
    text_copy(viewer, sizeof viewer, report->viewer);
    text_copy(details, sizeof details, report->details);
    const lludp_vec3 at = report->position;
    return db_run(
        db,
        "INSERT INTO abuse_reports (number, filed_at, reporter_id, reporter_name, abuser_id,"
        " abuser_name, object_id, region_id, region_name, x, y, z, category, summary, details,"
        " viewer) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        DB_ARGUMENTS(db_integer(report->number), db_integer(report->unix_s),
                     db_uuid(report->reporter_id), db_text(reporter.text),
                     db_uuid(report->abuser_id), db_text(abuser.text), db_uuid(report->object_id),
                     db_uuid(report->region_id), db_text(report->region_name), db_real(at.x),
                     db_real(at.y), db_real(at.z), db_integer(report->category), db_text(summary),
                     db_text(details), db_text(viewer)),
        error);
}

bool reports_file(struct db *db, struct report *report, struct error *error)
{
    const lludp_vec3 at = report->position;
    if (!isfinite(at.x) || !isfinite(at.y) || !isfinite(at.z))
        return error_set_kind(error, ERROR_REFUSED, "its position is not a number");
    if (!*report->summary && !*report->details)
        return error_set_kind(error, ERROR_REFUSED, "it has neither a summary nor details");
    if (!db_transaction(db, insert, report, error))
        return false;
    log_info("abuse report %" PRId64 " has been filed; skerry reports shows it", report->number);
    return true;
}

bool reports_attach_screenshot(struct db *db, int64_t number, lludp_uuid reporter_id,
                               lludp_bytes image, struct error *error)
{
    if (image.size > REPORT_MAX_SCREENSHOT_BYTES)
        return error_set_kind(error, ERROR_REFUSED, "the screenshot is larger than %d MiB",
                              REPORT_MAX_SCREENSHOT_BYTES >> 20);
    return asset_check(ASSET_TEXTURE, image, error) &&
           db_run(db,
                  "UPDATE abuse_reports SET screenshot = $3"
                  " WHERE number = $1 AND reporter_id = $2 AND screenshot IS NULL"
                  " AND (SELECT coalesce(sum(length(screenshot)), 0) FROM abuse_reports) < $4",
                  DB_ARGUMENTS(db_integer(number), db_uuid(reporter_id),
                               db_blob(image.data, image.size),
                               db_integer(REPORTS_MAX_SCREENSHOT_BYTES)),
                  error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_REFUSED, "the report has no room for a screenshot"));
}

static struct report report_of(struct db_rows *rows)
{
    return (struct report){
        .number = db_column_integer(rows, 0),
        .unix_s = db_column_integer(rows, 1),
        .reporter_id = db_column_uuid(rows, 2),
        .reporter_name = db_column_text(rows, 3),
        .abuser_id = db_column_uuid(rows, 4),
        .abuser_name = db_column_text(rows, 5),
        .object_id = db_column_uuid(rows, 6),
        .region_id = db_column_uuid(rows, 7),
        .region_name = db_column_text(rows, 8),
        .position = {(float)db_column_real(rows, 9), (float)db_column_real(rows, 10),
                     (float)db_column_real(rows, 11)},
        .category = (uint8_t)db_column_integer(rows, 12),
        .summary = db_column_text(rows, 13),
        .details = db_column_text(rows, 14),
        .viewer = db_column_text(rows, 15),
        .screenshot_size = (size_t)db_column_integer(rows, 16),
    };
}

bool reports_list(struct db *db, int64_t last_number, int64_t limit,
                  void (*visit)(const struct report *report, void *context), void *context,
                  struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT * FROM (SELECT number, filed_at, reporter_id, reporter_name, abuser_id,"
                 " abuser_name, object_id, region_id, region_name, x, y, z, category, summary,"
                 " details, viewer, length(screenshot) FROM abuse_reports"
                 " WHERE number <= $2 ORDER BY number DESC LIMIT $1) AS newest ORDER BY number",
                 DB_ARGUMENTS(db_integer(limit), db_integer(last_number)), error);
    while (db_next(rows)) {
        const struct report report = report_of(rows);
        visit(&report, context);
    }
    return db_finish(rows, error);
}

bool reports_load_screenshot(struct db *db, int64_t number, struct buffer *image,
                             struct error *error)
{
    struct db_rows *rows = db_query(
        db, "SELECT screenshot FROM abuse_reports WHERE number = $1 AND screenshot IS NOT NULL",
        DB_ARGUMENTS(db_integer(number)), error);
    const bool found = db_next(rows);
    if (found) {
        const lludp_bytes stored = db_column_blob(rows, 0);
        buffer_append(image, stored.data, stored.size);
    }
    return db_finish(rows, error) && (!image->failed || error_no_memory(error)) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND,
                                    "there is no report %" PRId64 " with a screenshot", number));
}

bool reports_remove(struct db *db, int64_t number, struct error *error)
{
    return db_run(db, "DELETE FROM abuse_reports WHERE number = $1",
                  DB_ARGUMENTS(db_integer(number)), error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no report %" PRId64, number));
}
