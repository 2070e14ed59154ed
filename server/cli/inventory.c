/* skerry inventory import and export: one account's inventory, from and to an archive. */
#include "cli/transfer.h"

#include "archive/iar.h"
#include "base/text.h"
#include "grid/accounts.h"
#include "grid/grid.h"

enum { OPERAND_NAME, OPERAND_FILE };
enum { OPTION_FOLDER };
enum { SHOWN_TEXT_SIZE = 400 };

typedef bool inventory_task(struct db *db, const struct account *account, const struct call *call,
                            struct error *error);

static void print_counts(const char *verb, const struct iar_counts *counts)
{
    printf("%s %zu folder%s, %zu item%s, %zu asset%s.\n", verb, counts->folders,
           plural(counts->folders), counts->items, plural(counts->items), counts->assets,
           plural(counts->assets));
    if (counts->missing_assets > 0)
        printf("The asset of %zu item%s is neither in the archive nor in this world.\n",
               counts->missing_assets, plural(counts->missing_assets));
}

static bool import_archive(struct db *db, const struct account *account, const struct call *call,
                           struct error *error)
{
    struct iar_counts counts;
    struct import_report report = {0};
    const bool is_imported =
        iar_import(db, account->id, call->operands[OPERAND_FILE], &counts, &report, error);
    if (is_imported) {
        printf("Added to the inventory of %s %s, who sees it from the next login.\n",
               account->name.first, account->name.last);
        print_counts("Loaded", &counts);
        import_report_print_remarks(&report, stdout);
    }
    import_report_free(&report);
    return is_imported;
}

struct search {
    const char *name;
    size_t length, match_count;
    lludp_uuid id;
};

static void note_match(const struct inventory_folder *folder, void *context)
{
    struct search *search = context;
    if (strlen(folder->name) == search->length &&
        memcmp(folder->name, search->name, search->length) == 0) {
        search->id = folder->id;
        search->match_count++;
    }
}

static bool find_folder(struct db *db, lludp_uuid owner_id, const char *path, lludp_uuid *id,
                        struct error *error)
{
    if (!inventory_find_system_folder(db, owner_id, FOLDER_ROOT, id, error))
        return false;
    for (const char *part = path + strspn(path, "/"); *part; part += strspn(part, "/")) {
        struct search search = {.name = part, .length = strcspn(part, "/")};
        const struct inventory_visitor visitor = {.folder = note_match, .context = &search};
        struct inventory_summary summary;
        if (!inventory_list_folder(db, owner_id, *id, &visitor, &summary, error))
            return false;
        if (search.match_count != 1) {
            char shown[SHOWN_TEXT_SIZE];
            text_escape(shown, sizeof shown, path);
            return error_set(error, "the inventory has %s %s; %s",
                             search.match_count ? "several folders on the path" : "no folder",
                             shown,
                             search.match_count ? "rename one, or save the folder above"
                                                : "pass a path such as Objects/Cars");
        }
        *id = search.id;
        part += search.length;
    }
    return true;
}

static bool export_archive(struct db *db, const struct account *account, const struct call *call,
                           struct error *error)
{
    const char *folder = call->options[OPTION_FOLDER];
    lludp_uuid folder_id;
    struct iar_counts counts;
    if (!find_folder(db, account->id, folder ? folder : "", &folder_id, error) ||
        !iar_export(db, account->id, folder_id, call->operands[OPERAND_FILE], &counts, error))
        return false;
    print_counts("Saved", &counts);
    return true;
}

static enum exit_status run(const struct call *call, inventory_task *task, const char *action)
{
    struct error error;
    struct account_name name;
    if (!account_name_parse(call->operands[OPERAND_NAME], &name, &error))
        return command_wrong_call(call, "%s", error.text);
    struct grid *grid = transfer_open_existing(call, &error);
    struct account account;
    const bool is_done = grid && transfer_find_account(grid_db(grid), &name, &account, &error) &&
                         task(grid_db(grid), &account, call, &error);
    grid_close(grid);
    return is_done ? EXIT_OK : transfer_fail(action, call->operands[OPERAND_FILE], &error);
}

static enum exit_status run_import(const struct call *call)
{
    return run(call, import_archive, "import");
}

static enum exit_status run_export(const struct call *call)
{
    return run(call, export_archive, "export to");
}

const struct command inventory_import_command = {
    .name = "inventory import",
    .summary = "Add an OpenSimulator inventory archive to an account",
    .operands = {"\"First Last\"", "FILE.iar"},
    .run = run_import,
};

const struct command inventory_export_command = {
    .name = "inventory export",
    .summary = "Save an account's inventory, with its assets, as an archive",
    .operands = {"\"First Last\"", "FILE.iar"},
    .options = {[OPTION_FOLDER] = {"folder", "PATH",
                                   "save only this folder, such as Objects/Cars"}},
    .run = run_export,
};
