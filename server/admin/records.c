/* The audit log and abuse reports, newest first. A page starts at the number that "from" gives. */
#include <inttypes.h>

#include "admin/handlers.h"
#include "formats/screenshot.h"
#include "grid/audit.h"
#include "grid/reports.h"

static bool begin_page(struct api_call *call, const char *list, int64_t *newest,
                       struct error *error)
{
    api_answer(call, json_pack("{s[] sn}", list, "next"));
    if (!api_number(call, "from", 0, INT64_MAX, newest, error))
        return false;
    *newest = *newest ? *newest : INT64_MAX;
    return true;
}

/* One row more than fits was read. It starts the next page. */
static bool end_page(struct api_call *call, const char *list)
{
    json_t *rows = json_object_get(call->output, list);
    json_t *next = json_object_get(json_array_get(rows, API_PAGE_ROWS), "number");
    if (next) {
        api_set(call, "next", json_incref(next));
        json_array_remove(rows, API_PAGE_ROWS);
    }
    return true;
}

static void add_entry(const struct audit_entry *entry, void *call)
{
    api_prepend(call, "entries",
                json_pack("{sI sI ss ss ss}", "number", (json_int_t)entry->number, "at",
                          (json_int_t)entry->unix_s, "actor_name", entry->actor_name, "region_name",
                          entry->region_name, "text", entry->text));
}

bool records_show_audit(struct db *db, struct api_call *call, struct error *error)
{
    int64_t newest;
    return begin_page(call, "entries", &newest, error) &&
           audit_list(db, (lludp_uuid){{0}}, newest, API_PAGE_ROWS + 1, add_entry, call, error) &&
           end_page(call, "entries");
}

static void add_report(const struct report *report, void *call)
{
    const lludp_vec3 at = report->position;
    /* clang-format off */
    api_prepend(call, "reports", json_pack("{sI sI ss so ss so ss s[fff] si ss ss ss sb}",
        "number", (json_int_t)report->number,
        "at", (json_int_t)report->unix_s,
        "reporter_name", report->reporter_name,
        "abuser_id", json_of_id(report->abuser_id),
        "abuser_name", report->abuser_name,
        "object_id", json_of_id(report->object_id),
        "region_name", report->region_name,
        "position", (double)at.x, (double)at.y, (double)at.z,
        "category", report->category,
        "summary", report->summary,
        "details", report->details,
        "viewer", report->viewer,
        "has_screenshot", report->screenshot_size > 0));
    /* clang-format on */
}

bool records_show_reports(struct db *db, struct api_call *call, struct error *error)
{
    int64_t newest;
    return begin_page(call, "reports", &newest, error) &&
           reports_list(db, newest, API_PAGE_ROWS + 1, add_report, call, error) &&
           end_page(call, "reports");
}

bool records_show_screenshot(struct db *db, struct api_call *call, struct error *error)
{
    struct buffer stored = {0}, png = {0};
    const bool is_made = reports_load_screenshot(db, call->number, &stored, error) &&
                         screenshot_to_png(buffer_bytes(&stored), &png, error);
    buffer_free(&stored);
    if (!is_made) {
        buffer_free(&png);
        return false;
    }
    http_reply(call->request, HTTP_OK, "image/png", png.data, png.size);
    call->request = NULL;
    return true;
}

bool records_delete_report(struct db *db, struct api_call *call, struct error *error)
{
    return reports_remove(db, call->number, error) &&
           api_audit(db, &call->actor, NULL, error, "deleted abuse report %" PRId64, call->number);
}
