/* skerry import: loads an archive of one region or of several. */
#include "cli/transfer.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "archive/oar_placement.h"

enum { OPTION_REGION, OPTION_MERGE, OPTION_OFFSET, OPTION_OWNER, OPTION_DRY_RUN };

struct request {
    const struct call *call;
    struct oar_survey *surveys;
    size_t region_count;
    lludp_vec3 offset_m;
    struct account_name owner;
};

static bool parse_offset(const char *text, lludp_vec3 *offset_m)
{
    float *const axes[] = {&offset_m->x, &offset_m->y, &offset_m->z};
    for (size_t i = 0; i < sizeof axes / sizeof axes[0]; i++) {
        char *end;
        *axes[i] = strtof(text, &end);
        if (end == text || !(fabsf(*axes[i]) <= OAR_MAX_OFFSET_M))
            return false;
        if (*end != ',')
            return *end == '\0' && i > 0;
        text = end + 1;
    }
    return false;
}

static void print_outcome(const struct oar_import *import, const struct oar_target *target,
                          const struct import_report *report)
{
    const struct region_record *region = import->region;
    meter_clear();
    if (target->is_new)
        printf("Added the region %s at %u,%u, %u m square.\n", region->name, region->grid_x,
               region->grid_y, report->size_m);
    else if (import->merges)
        printf("Added to the region %s.\n", region->name);
    else
        printf("Replaced the region %s, which is now %u m square.\n", region->name, report->size_m);
    import_report_print(report, stdout);
}

static bool import_each(struct db *db, const struct request *request, lludp_uuid owner_id,
                        const struct oar_target *targets, struct error *error)
{
    const char *const *options = request->call->options;
    const bool is_dry = options[OPTION_DRY_RUN] != NULL;
    bool is_imported = true;
    for (size_t i = 0; is_imported && i < request->region_count; i++) {
        struct meter meter = {"Loading", -1};
        const struct oar_import import = {
            .path = request->call->operands[0],
            .survey = &request->surveys[i],
            .region = &targets[i].region,
            .hold = is_dry ? NULL : &targets[i].hold,
            .merges = options[OPTION_MERGE] && !targets[i].is_new,
            .skips_assets = i > 0 && !is_dry,
            .offset_m = request->offset_m,
            .owner_id = owner_id,
            .progress = meter_progress(&meter),
        };
        struct import_report report = {0};
        is_imported = oar_import(db, &import, &report, error);
        if (is_imported && is_dry && i == 0) {
            meter_clear();
            puts("This is a dry run, which changes nothing. An import would report:");
        }
        if (is_imported)
            print_outcome(&import, &targets[i], &report);
        else if (request->region_count > 1)
            error_prefix(error, "stopped at the region %s", targets[i].region.name);
        import_report_free(&report);
    }
    return is_imported;
}

static bool import_into(struct grid *grid, const struct request *request, struct error *error)
{
    const char *const *options = request->call->options;
    struct account owner = {0};
    struct oar_placement placement = {.surveys = request->surveys,
                                      .count = request->region_count,
                                      .is_anchor_chosen = options[OPTION_REGION] != NULL,
                                      .merges = options[OPTION_MERGE] != NULL,
                                      .holder = options[OPTION_DRY_RUN] ? NULL : "skerry import"};
    struct db *db = grid_db(grid);
    const bool is_imported =
        (!options[OPTION_OWNER] || transfer_find_account(db, &request->owner, &owner, error)) &&
        transfer_find_region(db, options[OPTION_REGION], &placement.anchor, error) &&
        oar_place(grid, &placement, error) &&
        import_each(db, request, owner.id, placement.targets, error);
    oar_placement_free(&placement);
    return is_imported;
}

static bool import_and_close(struct grid *grid, const struct request *request, struct error *error)
{
    const bool is_imported = grid && import_into(grid, request, error);
    grid_close(grid);
    return is_imported;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* A dry run does not even create the world. */
static bool import_in_passing_world(const struct request *request, struct error *error)
{
    const char *parent = secure_getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/skerry-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(folder))
        return error_set(error, "cannot make a temporary folder: %s; set TMPDIR", strerror(errno));
    const bool is_imported = import_and_close(grid_open(folder, error), request, error);
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return is_imported;
}

static enum exit_status run_import(const struct call *call)
{
    struct error error;
    struct request request = {.call = call};
    const char *offset = call->options[OPTION_OFFSET], *owner = call->options[OPTION_OWNER];
    if (offset && !parse_offset(offset, &request.offset_m))
        return command_wrong_call(call,
                                  "--offset takes X,Y or X,Y,Z in metres, each within %d of zero, "
                                  "such as 128,0,2.5",
                                  OAR_MAX_OFFSET_M);
    if (owner && !account_name_parse(owner, &request.owner, &error))
        return command_wrong_call(call, "--owner: %s", error.text);

    const bool passes = call->options[OPTION_DRY_RUN] && !command_find_world(call, &error) &&
                        error.kind == ERROR_NOT_FOUND;
    const bool is_imported =
        oar_survey_all(call->operands[0], meter_progress(&(struct meter){"Checking", -1}),
                       &request.surveys, &request.region_count, &error) &&
        (!offset || request.region_count == 1 ||
         error_set(&error, "it holds several regions, which --offset cannot move")) &&
        (passes ? import_in_passing_world(&request, &error)
                : import_and_close(command_open_grid(call, &error), &request, &error));
    free(request.surveys);
    return is_imported ? EXIT_OK : transfer_fail("import", call->operands[0], &error);
}

const struct command import_command = {
    .name = "import",
    .summary = "Replace a region's content with that of an OpenSimulator archive",
    .operands = {"FILE.oar"},
    .options =
        {
            [OPTION_REGION] = REGION_OPTION,
            [OPTION_MERGE] = {"merge", NULL,
                              "add the archive's objects, and keep all that is there"},
            [OPTION_OFFSET] = {"offset", "X,Y[,Z]", "move what is loaded by so many metres"},
            [OPTION_OWNER] = {"owner", "\"First Last\"", "give all that is loaded to this account"},
            [OPTION_DRY_RUN] = {"dry-run", NULL, "report what would happen, and change nothing"},
        },
    .run = run_import,
};
