/* The first reading of an OAR. Entries come in any order, so nothing is judged before the end. */
#include "archive/oar.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/oar_layout.h"
#include "archive/tar_reader.h"
#include "base/array.h"
#include "formats/binding.h"
#include "formats/terrain_file.h"

enum { MAX_MAJOR_VERSION = 1 };

struct surveying {
    struct oar_progress progress;
    size_t counts[OAR_KIND_COUNT], entry_count;
    struct buffer control;
    /* By the folders of the entries, which is none before version 1.0. Until the control file is
     * read, a size is that of the first terrain, or 0. */
    struct oar_survey *regions;
    size_t region_count;
};

static struct oar_survey *find_folder(const struct surveying *surveying, const char *folder,
                                      size_t length)
{
    for (size_t i = surveying->region_count; i-- > 0;) {
        struct oar_survey *region = &surveying->regions[i];
        if (strlen(region->folder) == length && memcmp(region->folder, folder, length) == 0)
            return region;
    }
    return NULL;
}

static struct oar_survey *add_folder(struct surveying *surveying, const char *folder, size_t length,
                                     struct error *error)
{
    if (length >= OAR_FOLDER_SIZE || surveying->region_count == OAR_MAX_REGIONS) {
        error_set(error, "it holds more than %d regions, or one's folder has too long a name",
                  OAR_MAX_REGIONS);
        return NULL;
    }
    struct oar_survey *regions =
        array_extend(surveying->regions, surveying->region_count, sizeof *regions);
    if (!regions) {
        error_no_memory(error);
        return NULL;
    }
    surveying->regions = regions;
    struct oar_survey *region = &regions[surveying->region_count++];
    *region = (struct oar_survey){0};
    memcpy(region->folder, folder, length);
    return region;
}

static bool note_region_entry(struct surveying *surveying, const struct tar_entry *entry,
                              const struct oar_entry *meaning, struct error *error)
{
    struct oar_survey *region = find_folder(surveying, entry->name, meaning->region_folder_length);
    if (!region)
        region = add_folder(surveying, entry->name, meaning->region_folder_length, error);
    if (!region)
        return false;
    region->entry_count = surveying->entry_count;
    if (meaning->kind == OAR_TERRAIN && region->size_m == 0)
        region->size_m = terrain_file_side_m(TERRAIN_R32, entry->size);
    return true;
}

static bool survey_entry(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                         struct error *error)
{
    struct surveying *surveying = context;
    if (surveying->progress.advance)
        surveying->progress.advance(entry->done_fraction, surveying->progress.context);
    const struct oar_entry meaning = oar_entry_of(entry->name);
    surveying->entry_count++;
    if (!entry->is_file)
        return true;
    surveying->counts[meaning.kind]++;
    if (meaning.kind == OAR_CONTROL && entry->size > OAR_MAX_CONTROL_BYTES)
        return error_set(error, "its archive.xml is larger than %d bytes", OAR_MAX_CONTROL_BYTES);
    if (meaning.kind == OAR_CONTROL)
        return tar_read_entry(reader, entry, &surveying->control, error);
    return meaning.kind == OAR_ASSET || meaning.kind == OAR_UNKNOWN ||
           note_region_entry(surveying, entry, &meaning, error);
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

static bool read_lone_region(const struct xml_node *root, struct oar_survey *region,
                             struct error *error)
{
    const struct xml_node *size = find_size(root);
    *region = (struct oar_survey){.size_m = region->size_m ? region->size_m : REGIONS_CELL_M};
    return !size || read_size(size->text, &region->size_m, error);
}

/* Moves the listed region to the end of the `*count` that are listed so far. A gap has no folder,
 * and neither has a region with no entries. */
static bool read_listed_region(struct surveying *surveying, const struct xml_node *listed,
                               const struct oar_survey *place, size_t *count, struct error *error)
{
    const struct xml_node *name = xml_child(listed, "dir"), *id = xml_child(listed, "id");
    const struct xml_node *size = xml_child(listed, "size_in_meters");
    char folder[OAR_FOLDER_SIZE];
    snprintf(folder, sizeof folder, "regions/%s/", name ? name->text : "");
    struct oar_survey *found = find_folder(surveying, folder, strlen(folder));
    if (!found)
        return true;
    if (found < surveying->regions + *count)
        return error_set(error, "its archive.xml lists one folder for two regions");
    struct oar_survey region = *found;
    region.east = place->east;
    region.north = place->north;
    region.size_m = region.size_m ? region.size_m : REGIONS_CELL_M;
    if (id && !lludp_uuid_parse(id->text, strlen(id->text), &region.id))
        region.id = (lludp_uuid){{0}};
    if (size && !read_size(size->text, &region.size_m, error))
        return false;
    *found = surveying->regions[*count];
    surveying->regions[(*count)++] = region;
    return true;
}

static bool read_rows(struct surveying *surveying, const struct xml_node *root, struct error *error)
{
    size_t count = 0;
    struct oar_survey place = {0};
    for (const struct xml_node *row = xml_child(xml_child(root, "regions"), "row"); row;
         row = row->next, place.north++) {
        place.east = 0;
        for (const struct xml_node *listed = row->child; listed;
             listed = listed->next, place.east++) {
            if (!read_listed_region(surveying, listed, &place, &count, error))
                return false;
        }
    }
    return count == surveying->region_count ||
           error_set(error, "it holds several regions, but its archive.xml does not say where each "
                            "lies; save it again, with \"save oar --all\"");
}

static bool read_control(struct surveying *surveying, const struct xml_node *root,
                         struct error *error)
{
    const char *major_version = xml_attribute(root, "major_version");
    int64_t version;
    if (major_version && !text_to_integer(major_version, 0, MAX_MAJOR_VERSION, &version))
        return error_set(error, "its format is not one of the OAR versions 0.1 to 1.0 that Skerry "
                                "reads; save it in one of those");
    return surveying->region_count == 1 ? read_lone_region(root, surveying->regions, error)
                                        : read_rows(surveying, root, error);
}

bool oar_survey_all(const char *path, struct oar_progress progress, struct oar_survey **surveys,
                    size_t *count, struct error *error)
{
    struct surveying surveying = {.progress = progress};
    struct xml_tree control = {0};
    const bool is_sound = tar_read(path, survey_entry, &surveying, error) &&
                          check_kind(&surveying, error) &&
                          (xml_tree_parse(&control, &surveying.control, "archive", error) ||
                           error_prefix(error, "archive.xml")) &&
                          read_control(&surveying, control.root, error);
    xml_tree_free(&control);
    buffer_free(&surveying.control);
    if (!is_sound)
        free(surveying.regions);
    *surveys = is_sound ? surveying.regions : NULL;
    *count = is_sound ? surveying.region_count : 0;
    return is_sound;
}

bool oar_survey(const char *path, struct oar_progress progress, struct oar_survey *survey,
                struct error *error)
{
    struct oar_survey *surveys;
    size_t count;
    if (!oar_survey_all(path, progress, &surveys, &count, error))
        return false;
    if (count == 1)
        *survey = surveys[0];
    free(surveys);
    return count == 1 ||
           error_set(error, "it holds several regions; load it with \"skerry import\"");
}
