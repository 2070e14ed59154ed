/* Entries come in any order, so the archive is not judged before its end. An item that cannot be
 * read is skipped and reported. */
#include "archive/iar_survey.h"

#include <stdlib.h>
#include <strings.h>

#include "archive/oar_layout.h"
#include "archive/tar_reader.h"
#include "base/array.h"

enum {
    MAX_MAJOR_VERSION = 1,
    MAX_XML_FILE_BYTES = 1 << 20,
    MAX_ROWS = INVENTORY_MAX_ITEMS + INVENTORY_MAX_FOLDERS,
};

struct surveying {
    struct iar_survey *survey;
    struct import_report *report;
    const char *last_folder;
    bool has_control, has_inventory, has_region;
    struct buffer content;
    struct xml_tree tree;
    struct reading reading;
};

static struct iar_row *add_row(struct surveying *surveying, const char *folder, size_t length,
                               struct error *error)
{
    struct iar_survey *survey = surveying->survey;
    if (survey->count == MAX_ROWS) {
        error_set(error, "it holds more than an inventory's limit of %d items and %d folders",
                  INVENTORY_MAX_ITEMS, INVENTORY_MAX_FOLDERS);
        return NULL;
    }
    struct iar_row *rows = array_extend(survey->rows, survey->count, sizeof *rows);
    if (!rows) {
        error_no_memory(error);
        return NULL;
    }
    survey->rows = rows;
    struct iar_row *row = &rows[survey->count++];
    const char *last = surveying->last_folder;
    if (last && strlen(last) == length && strncmp(last, folder, length) == 0)
        return row;
    surveying->last_folder = row->folder = strndup(folder, length);
    if (!row->folder)
        error_no_memory(error);
    return row->folder ? row : NULL;
}

static bool read_xml(struct surveying *surveying, struct tar_reader *reader,
                     const struct tar_entry *entry, const char *root, struct error *error)
{
    if (!entry->is_file)
        return error_set_kind(error, ERROR_REFUSED, "it is no plain file");
    if (entry->size > MAX_XML_FILE_BYTES)
        return error_set_kind(error, ERROR_REFUSED, "it is larger than %d MiB",
                              MAX_XML_FILE_BYTES >> 20);
    return tar_read_entry(reader, entry, &surveying->content, error) &&
           xml_tree_parse(&surveying->tree, &surveying->content, root, error);
}

static bool read_control(struct surveying *surveying, struct tar_reader *reader,
                         const struct tar_entry *entry, struct error *error)
{
    if (!read_xml(surveying, reader, entry, "archive", error))
        return error_prefix(error, "archive.xml");
    surveying->has_control = true;
    const char *major_version = xml_attribute(surveying->tree.root, "major_version");
    int64_t version;
    return !major_version || text_to_integer(major_version, 0, MAX_MAJOR_VERSION, &version) ||
           error_set(error, "its format is not one of the IAR versions 0.1 to 1.2 that Skerry "
                            "reads; save it in one of those");
}

static bool read_item(struct surveying *surveying, struct tar_reader *reader,
                      const struct tar_entry *entry, struct iar_row *row, struct error *error)
{
    struct reading *reading = &surveying->reading;
    reading->mended_count = 0;
    row->has_item = read_xml(surveying, reader, entry, IAR_ITEM_ROOT, error) &&
                    iar_item_read(reading, surveying->tree.root, &row->item, error);
    if (row->has_item && reading->mended_count > 0)
        import_report_remark(surveying->report, CHANGED_VALUES, "%s: %s", entry->name,
                             reading->first_mended.text);
    if (!row->has_item && error->kind == ERROR_REFUSED)
        import_report_remark(surveying->report, SKIPPED_ITEM, "%s: %s", entry->name, error->text);
    return row->has_item || error->kind == ERROR_REFUSED;
}

static bool is_item_file(const struct tar_entry *entry, const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    return dot && strcasecmp(dot, ".xml") == 0 && !entry->is_folder;
}

static bool survey_entry(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                         struct error *error)
{
    struct surveying *surveying = context;
    const enum oar_entry_kind kind = oar_entry_of(entry->name).kind;
    if (kind == OAR_CONTROL)
        return read_control(surveying, reader, entry, error);
    if (kind == OAR_INVENTORY && strncmp(entry->name, "regions/", strlen("regions/")) != 0) {
        surveying->has_inventory = true;
        const char *path = entry->name + strlen(IAR_INVENTORY_FOLDER);
        const char *slash = strrchr(path, '/');
        if (entry->is_folder)
            return add_row(surveying, path, strlen(path), error) != NULL;
        if (is_item_file(entry, path)) {
            struct iar_row *row =
                add_row(surveying, path, slash ? (size_t)(slash + 1 - path) : 0, error);
            return row && read_item(surveying, reader, entry, row, error);
        }
    }
    surveying->has_region |= kind != OAR_ASSET && kind != OAR_UNKNOWN && kind != OAR_INVENTORY;
    if (kind != OAR_ASSET && !entry->is_folder)
        import_report_remark(surveying->report, SKIPPED_ENTRY, "%s: an unknown kind of entry",
                             entry->name);
    return true;
}

static bool check_kind(const struct surveying *surveying, struct error *error)
{
    if (surveying->has_region && !surveying->has_inventory)
        return error_set(error, "it is a region archive (OAR); pass an inventory archive (IAR), or "
                                "use \"skerry import\"");
    return (surveying->has_control && surveying->has_inventory) ||
           error_set(error,
                     "it is not an IAR, having no %s at its top; pass a file made by "
                     "OpenSimulator's \"save iar\"",
                     surveying->has_control ? "inventory folder" : "archive.xml");
}

bool iar_survey(const char *path, struct iar_survey *survey, struct import_report *report,
                struct error *error)
{
    struct surveying surveying = {.survey = survey, .report = report};
    const bool is_sound = tar_read_with_folders(path, survey_entry, &surveying, error) &&
                          check_kind(&surveying, error);
    buffer_free(&surveying.content);
    xml_tree_free(&surveying.tree);
    reading_free(&surveying.reading);
    return is_sound;
}

void iar_survey_free(struct iar_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        free(survey->rows[i].folder);
        iar_item_free(&survey->rows[i].item);
    }
    free(survey->rows);
}
