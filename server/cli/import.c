/* skerry import: loads a region archive into the region where people arrive. */
#include "cli/command.h"

#include <unistd.h>

#include "archive/oar.h"
#include "base/text.h"

enum { OPTION_MERGE };
enum { SHOWN_PATH_SIZE = 400 };

struct meter {
    const char *stage;
    int percent;
};

static void show_progress(double fraction, void *context)
{
    struct meter *meter = context;
    const int percent = (int)(fraction * 100);
    if (percent != meter->percent)
        fprintf(stderr, "\r%s %3d%%\033[K", meter->stage, percent);
    meter->percent = percent;
}

static struct oar_progress progress_on_terminal(struct meter *meter)
{
    return (struct oar_progress){isatty(STDERR_FILENO) ? show_progress : NULL, meter};
}

static void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static bool import_into(struct grid *grid, const struct call *call, const struct oar_survey *survey,
                        struct error *error)
{
    struct region_record region;
    struct region_hold hold;
    if (!regions_find_default(grid_db(grid), &region, error) ||
        !regions_hold(grid, &region, "skerry import", &hold, error))
        return false;
    const struct oar_import import = {
        .path = call->operands[0],
        .survey = survey,
        .region = &region,
        .hold = &hold,
        .merges = call->options[OPTION_MERGE] != NULL,
        .progress = progress_on_terminal(&(struct meter){"Loading", -1}),
    };
    struct import_report report = {0};
    /* The record is read again under the hold, since another import may have changed its size. */
    const bool is_imported = regions_find_default(grid_db(grid), &region, error) &&
                             oar_import(grid_db(grid), &import, &report, error);
    regions_release(&hold);
    if (is_imported) {
        clear_progress();
        if (import.merges)
            printf("Added to the region %s.\n", region.name);
        else
            printf("Replaced the region %s, which is now %u m square.\n", region.name,
                   survey->size_m);
        import_report_print(&report, stdout);
    }
    import_report_free(&report);
    return is_imported;
}

static enum exit_status run_import(const struct call *call)
{
    struct error error;
    struct oar_survey survey;
    const struct oar_progress checking = progress_on_terminal(&(struct meter){"Checking", -1});
    struct grid *grid = oar_survey(call->operands[0], checking, &survey, &error)
                            ? grid_open(call->data_folder, &error)
                            : NULL;
    const bool is_imported = grid && import_into(grid, call, &survey, &error);
    grid_close(grid);
    if (is_imported)
        return EXIT_OK;
    clear_progress();
    char path[SHOWN_PATH_SIZE];
    text_escape(path, sizeof path, call->operands[0]);
    error_prefix(&error, "cannot import %s", path);
    return command_fail(&error);
}

const struct command import_command = {
    .name = "import",
    .summary = "Replace the region's content with that of an OpenSimulator archive",
    .operands = {"FILE.oar"},
    .options = {[OPTION_MERGE] = {"merge", NULL,
                                  "add the archive's objects, and keep all that is there"}},
    .run = run_import,
};
