/* What an import did, in words. */
#include "archive/import_report.h"

#include <stdarg.h>

#include "base/text.h"

enum { LINE_SIZE = 1024 };

static const struct wording {
    const char *verb, *one, *many, *reason;
    size_t max_listed;
} WORDINGS[IMPORT_REMARK_COUNT] = {
    [SKIPPED_OUTSIDE] = {"Skipped", "object", "objects", " outside the region",
                         IMPORT_MAX_LISTED_BRIEFLY},
    [SKIPPED_OBJECT] = {"Skipped", "object", "objects", " that could not be loaded",
                        IMPORT_MAX_LISTED},
    [SKIPPED_ITEM] = {"Skipped", "item", "items", "", IMPORT_MAX_LISTED},
    [SKIPPED_ASSET] = {"Skipped", "asset", "assets", "", IMPORT_MAX_LISTED},
    [SKIPPED_PARCEL] = {"Skipped", "parcel", "parcels", "", IMPORT_MAX_LISTED},
    [SKIPPED_ENTRY] = {"Skipped", "other entry", "other entries", "", IMPORT_MAX_LISTED},
    [SKIPPED_BY_MERGE] = {"Skipped", "file", "files",
                          " of terrain, parcels and settings, which --merge leaves as they are", 0},
    [CHANGED_VALUES] = {"Changed values in", "entry", "entries", "", IMPORT_MAX_LISTED},
    [TEMPORARY_OBJECT] = {"Found", "temporary object", "temporary objects",
                          ", which the server will delete when it starts", IMPORT_MAX_LISTED},
    [MISSING_ASSET] = {"Could not find", "asset", "assets",
                       " that objects use, in the archive or in this world",
                       IMPORT_MAX_LISTED_BRIEFLY},
};

void import_report_remark(struct import_report *report, enum import_remark remark,
                          const char *format, ...)
{
    if (report->remarks[remark].count++ >= WORDINGS[remark].max_listed)
        return;
    char line[LINE_SIZE], safe_line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_escape(safe_line, sizeof safe_line, line);
    struct buffer *lines = &report->remarks[remark].lines;
    buffer_append_text(lines, "  ");
    buffer_append_text(lines, safe_line);
    buffer_append_text(lines, "\n");
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_remarks(const struct import_report *report, enum import_remark remark, FILE *out)
{
    const struct wording *wording = &WORDINGS[remark];
    const size_t count = report->remarks[remark].count;
    const struct buffer *lines = &report->remarks[remark].lines;
    fprintf(out, "%s %zu %s", wording->verb, count, count == 1 ? wording->one : wording->many);
    if (remark == SKIPPED_OUTSIDE)
        fprintf(out, " (%zu prim%s)", report->prims_outside, plural(report->prims_outside));
    fprintf(out, "%s%s\n", wording->reason, lines->size > 0 ? ":" : ".");
    if (lines->size == 0)
        return;
    fwrite(lines->data, 1, lines->size, out);
    if (count > wording->max_listed)
        fprintf(out, "  and %zu more\n", count - wording->max_listed);
}

static void print_consequences(const struct import_report *report, FILE *out)
{
    if (!report->was_merged && !report->has_terrain)
        fputs("With no terrain loaded, the land is level.\n", out);
    if (!report->was_merged && !report->has_settings)
        fputs("With no settings loaded, the region has the default ones.\n", out);
    if (report->uncovered_m2 > 0)
        fprintf(out, "Made one more parcel of the %u square metres that were in none.\n",
                report->uncovered_m2);
    if (report->renamed_prims > 0)
        fprintf(out, "Gave a new id to %zu prim%s whose own was missing or in use.\n",
                report->renamed_prims, plural(report->renamed_prims));
    if (report->unknown_owner_count > 0)
        fprintf(out, "Objects and parcels whose owners have no account here (%zu) %s.\n",
                report->unknown_owner_count,
                report->estate_has_owner ? "now belong to the estate's owner"
                                         : "will belong to the first admin");
}

void import_report_print_remarks(const struct import_report *report, FILE *out)
{
    size_t skipped_count = 0;
    for (enum import_remark remark = 0; remark < IMPORT_REMARK_COUNT; remark++) {
        if (report->remarks[remark].count > 0)
            print_remarks(report, remark, out);
        skipped_count += remark >= CHANGED_VALUES ? 0 : report->remarks[remark].count;
    }
    if (skipped_count == 0)
        fputs("Skipped nothing.\n", out);
}

void import_report_print(const struct import_report *report, FILE *out)
{
    fprintf(out, "Loaded %zu object%s, %zu prim%s, %zu asset%s, %zu parcel%s%s%s.\n",
            report->objects, plural(report->objects), report->prims, plural(report->prims),
            report->assets, plural(report->assets), report->parcels, plural(report->parcels),
            report->has_terrain ? ", the terrain" : "",
            report->has_settings ? ", the settings" : "");
    import_report_print_remarks(report, out);
    print_consequences(report, out);
}

void import_report_free(struct import_report *report)
{
    for (enum import_remark remark = 0; remark < IMPORT_REMARK_COUNT; remark++)
        buffer_free(&report->remarks[remark].lines);
}
