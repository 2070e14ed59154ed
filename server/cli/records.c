/* skerry audit and skerry reports: what the server has written down for its operator. Everything
 * that a user typed is escaped, so it can neither steer a terminal nor forge a line. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "grid/accounts.h"
#include "grid/audit.h"
#include "grid/grid.h"
#include "grid/reports.h"

enum { OPTION_LAST, OPTION_BY, OPTION_SCREENSHOT = OPTION_BY, OPTION_TO, OPTION_DELETE };
enum { DEFAULT_COUNT = 50, MAX_DIGITS = 15, ESCAPED_BYTE_SIZE = sizeof "\\xNN" - 1 };

static void print_text(const char *before, const char *text)
{
    char escaped[ESCAPED_BYTE_SIZE * REPORT_DETAILS_SIZE];
    text_escape(escaped, sizeof escaped, text);
    printf("%s%s", before, escaped);
}

/* Leaves `number` alone if the option is absent. */
static bool read_number(const char *text, int64_t *number)
{
    if (text)
        *number = strtoll(text, NULL, 10);
    return !text ||
           (*number > 0 && strlen(text) <= MAX_DIGITS && !text[strspn(text, "0123456789")]);
}

static void print_entry(const struct audit_entry *entry, void *context)
{
    (void)context;
    printf("%s UTC", clock_format(entry->unix_s).text);
    print_text("  ", entry->region_name);
    print_text("  ", entry->actor_name);
    print_text(" ", entry->text);
    putchar('\n');
}

static bool show_audit(struct db *db, const char *by, int64_t count, struct error *error)
{
    struct account_name name;
    struct account account = {0};
    return (!by || (account_name_parse(by, &name, error) &&
                    accounts_find_by_name(db, &name, &account, error))) &&
           audit_list(db, account.id, INT64_MAX, count, print_entry, NULL, error);
}

static enum exit_status run_audit(const struct call *call)
{
    int64_t count = DEFAULT_COUNT;
    if (!read_number(call->options[OPTION_LAST], &count))
        return command_wrong_call(call, "--last takes a whole number above 0");
    struct error error;
    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded =
        grid && show_audit(grid_db(grid), call->options[OPTION_BY], count, &error);
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command audit_command = {
    .name = "audit",
    .summary = "Show who used estate and god powers, and for what",
    .options = {[OPTION_LAST] = {"last", "N", "how many of the newest entries; default 50"},
                [OPTION_BY] = {"by", "\"First Last\"", "only this person's"}},
    .run = run_audit,
};

static void print_details(const char *details)
{
    char lines[REPORT_DETAILS_SIZE], *rest = NULL;
    text_copy(lines, sizeof lines, details);
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        print_text("\n  | ", line);
}

static void print_report(const struct report *report, void *context)
{
    (void)context;
    const lludp_vec3 at = report->position;
    printf("Report %" PRId64 ", %s UTC", report->number, clock_format(report->unix_s).text);
    print_text("\n  from: ", report->reporter_name);
    if (*report->abuser_name)
        print_text("\n  about: ", report->abuser_name);
    if (!lludp_uuid_is_null(report->object_id))
        print_text("\n  object: ", lludp_uuid_format(report->object_id).text);
    print_text("\n  place: ", report->region_name);
    printf(" (%.0f, %.0f, %.0f)\n  category: %u", (double)at.x, (double)at.y, (double)at.z,
           report->category);
    print_text("\n  viewer: ", report->viewer);
    if (report->screenshot_size > 0)
        printf("\n  screenshot: %zu bytes", report->screenshot_size);
    print_text("\n  summary: ", report->summary);
    print_details(report->details);
    puts("\n");
}

/* Never over another file. */
static bool save_screenshot(struct db *db, int64_t number, const char *path, struct error *error)
{
    struct buffer image = {0};
    bool is_saved = reports_load_screenshot(db, number, &image, error);
    if (is_saved) {
        FILE *file = fopen(path, "wbx");
        is_saved = file && fwrite(image.data, 1, image.size, file) == image.size;
        is_saved = file && fclose(file) == 0 && is_saved;
        if (is_saved)
            printf("Wrote %s, a JPEG 2000 image.\n", path);
        else
            error_set(error, "cannot write %s: %s", path, strerror(errno));
    }
    buffer_free(&image);
    return is_saved;
}

static bool remove_report(struct db *db, int64_t number, struct error *error)
{
    if (!reports_remove(db, number, error))
        return false;
    printf("Deleted report %" PRId64 ".\n", number);
    return true;
}

static enum exit_status run_reports(const struct call *call)
{
    int64_t count = DEFAULT_COUNT, pictured = 0, deleted = 0;
    if (!read_number(call->options[OPTION_LAST], &count) ||
        !read_number(call->options[OPTION_SCREENSHOT], &pictured) ||
        !read_number(call->options[OPTION_DELETE], &deleted))
        return command_wrong_call(call,
                                  "--last, --screenshot and --delete take a whole number above 0");
    const char *path = call->options[OPTION_TO];
    if (!path != !pictured)
        return command_wrong_call(call, "--screenshot and --to go together");
    struct error error;
    struct grid *grid = command_open_grid(call, &error);
    struct db *db = grid ? grid_db(grid) : NULL;
    const bool succeeded =
        db && (!path || save_screenshot(db, pictured, path, &error)) &&
        (!deleted || remove_report(db, deleted, &error)) &&
        (pictured || deleted || reports_list(db, INT64_MAX, count, print_report, NULL, &error));
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command reports_command = {
    .name = "reports",
    .summary = "Show the abuse reports that users have filed",
    .options = {[OPTION_LAST] = {"last", "N", "how many of the newest reports; default 50"},
                [OPTION_SCREENSHOT] = {"screenshot", "NUMBER", "save that report's picture"},
                [OPTION_TO] = {"to", "FILE.j2c", "where to save it"},
                [OPTION_DELETE] = {"delete", "NUMBER", "delete a report that has been dealt with"}},
    .run = run_reports,
};
