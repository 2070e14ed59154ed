/* The first reading of an OAR. Entries come in any order, so nothing is judged before the end. */
#include "archive/oar.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/oar_layout.h"
#include "archive/tar_reader.h"
#include "formats/binding.h"
#include "formats/terrain_file.h"

enum { MAX_MAJOR_VERSION = 1, MAX_CONTROL_BYTES = 1 << 20 };

struct surveying {
    struct oar_progress progress;
    size_t counts[OAR_KIND_COUNT];
    struct buffer control;
    uint32_t terrain_side_m;
    char *region_folder; /* the first one seen; empty before version 1.0 */
    bool has_several_regions;
};

static bool note_region_folder(struct surveying *surveying, const char *name, size_t length,
                               struct error *error)
{
    if (!surveying->region_folder && !(surveying->region_folder = strndup(name, length)))
        return error_no_memory(error);
    surveying->has_several_regions |= strlen(surveying->region_folder) != length ||
                                      strncmp(surveying->region_folder, name, length) != 0;
    return true;
}

static bool survey_entry(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                         struct error *error)
{
    struct surveying *surveying = context;
    if (surveying->progress.advance)
        surveying->progress.advance(entry->done_fraction, surveying->progress.context);
    const struct oar_entry meaning = oar_entry_of(entry->name);
    if (!entry->is_file)
        return true;
    surveying->counts[meaning.kind]++;
    if (meaning.kind == OAR_CONTROL && entry->size > MAX_CONTROL_BYTES)
        return error_set(error, "its archive.xml is larger than %d bytes", MAX_CONTROL_BYTES);
    if (meaning.kind == OAR_CONTROL)
        return tar_read_entry(reader, entry, &surveying->control, error);
    if (meaning.kind == OAR_TERRAIN && surveying->counts[OAR_TERRAIN] == 1)
        surveying->terrain_side_m = terrain_file_side_m(TERRAIN_R32, entry->size);
    return meaning.kind == OAR_ASSET || meaning.kind == OAR_UNKNOWN ||
           note_region_folder(surveying, entry->name, meaning.region_folder_length, error);
}

static bool check_kind(const struct surveying *surveying, struct error *error)
{
    const size_t *counts = surveying->counts;
    if (counts[OAR_INVENTORY] > 0)
        return error_set(error, "it is an inventory archive (IAR); pass a region archive (OAR), or "
                                "use \"skerry inventory import\"");
    if (counts[OAR_CONTROL] == 0)
        return error_set(error, "it is not an OAR, having no archive.xml at its top; pass a file "
                                "made by OpenSimulator's \"save oar\"");
    if (counts[OAR_OBJECT] + counts[OAR_TERRAIN] + counts[OAR_SETTINGS] + counts[OAR_PARCEL] == 0)
        return error_set(error, "it holds no objects, terrain, parcels or settings; pass a file "
                                "made by OpenSimulator's \"save oar\"");
    if (surveying->has_several_regions)
        return error_set(error, "it holds several regions, and Skerry imports one at a time; save "
                                "each by itself, with \"save oar\" and no --all");
    return true;
}

/* In version 1.0 the size is in the list of regions, where a gap has none. NULL if not given. */
static const struct xml_node *find_size(const struct xml_node *root)
{
    const struct xml_node *size = xml_child(xml_child(root, "region_info"), "size_in_meters");
    for (const struct xml_node *row = xml_child(xml_child(root, "regions"), "row"); row && !size;
         row = row->next) {
        for (const struct xml_node *region = row->child; region && !size; region = region->next)
            size = xml_child(region, "size_in_meters");
    }
    return size;
}

static bool read_size(const char *text, uint32_t *size_m, struct error *error)
{
    char *comma;
    const long long width = strtoll(text, &comma, 10);
    int64_t depth;
    if (*comma != ',' || !text_to_integer(comma + 1, 1, INT32_MAX, &depth))
        return error_set(error, "the size_in_meters of its archive.xml is not like 256,256");
    if (width != depth || width % REGIONS_CELL_M != 0 || width > REGIONS_MAX_SIZE_M)
        return error_set(error,
                         "its region is %lld by %lld m, and Skerry's are squares whose side is a "
                         "multiple of %d m, up to %d m",
                         width, (long long)depth, REGIONS_CELL_M, REGIONS_MAX_SIZE_M);
    *size_m = (uint32_t)width;
    return true;
}

static bool read_control(const struct xml_node *root, uint32_t *size_m, struct error *error)
{
    const char *major_version = xml_attribute(root, "major_version");
    int64_t version;
    if (major_version && !text_to_integer(major_version, 0, MAX_MAJOR_VERSION, &version))
        return error_set(error, "its format is not one of the OAR versions 0.1 to 1.0 that Skerry "
                                "reads; save it in one of those");
    const struct xml_node *size = find_size(root);
    return !size || read_size(size->text, size_m, error);
}

bool oar_survey(const char *path, struct oar_progress progress, struct oar_survey *survey,
                struct error *error)
{
    struct surveying surveying = {.progress = progress};
    struct xml_tree control = {0};
    bool is_sound =
        tar_read(path, survey_entry, &surveying, error) && check_kind(&surveying, error);
    survey->size_m = surveying.terrain_side_m ? surveying.terrain_side_m : REGIONS_CELL_M;
    is_sound = is_sound &&
               (xml_tree_parse(&control, &surveying.control, "archive", error) ||
                error_prefix(error, "archive.xml")) &&
               read_control(control.root, &survey->size_m, error);
    xml_tree_free(&control);
    buffer_free(&surveying.control);
    free(surveying.region_folder);
    return is_sound;
}
