/* Saving an OAR from one moment of the database, so the server may be running. The
 * control file comes first, as OpenSimulator needs, and the assets last, since the other files are
 * searched for their ids as they are written. */
#include "archive/oar.h"

#include <stdlib.h>

#include "archive/absent_owners.h"
#include "archive/baked_terrain.h"
#include "archive/export_assets.h"
#include "archive/missing_assets.h"
#include "archive/oar_control.h"
#include "archive/oar_layout.h"
#include "archive/region_xml.h"
#include "formats/terrain_file.h"
#include "grid/creators.h"
#include "grid/estate.h"
#include "region/environment.h"
#include "region/storage.h"

enum { ENTRY_NAME_SIZE = 160 };

/* Progress gives this share to the objects, and the rest to the assets. */
static const double OBJECTS_FRACTION = 0.5;

struct exporter {
    struct db *db;
    const char *region_name; /* NULL for all */
    struct oar_progress progress;
    struct oar_counts *counts;
    struct tar_writer *writer;
    size_t region_count;
    struct region_record region;
    char folder[OAR_FOLDER_SIZE]; /* of that region */
    struct world *world;
    struct covenant covenant;
    struct kept_source kept;
    struct export_assets assets;
    struct id_set settled_assets;
    struct buffer file, bitmap;
    lludp_uuid creator_id; /* the last one asked for */
    char creator[CREATOR_DESCRIPTION_SIZE];
};

static bool load_kept(lludp_uuid kept_id, struct buffer *xml, void *context, struct error *error)
{
    const struct exporter *exporter = context;
    return storage_load_kept(exporter->db, kept_id, xml, error);
}

static const char *describe_creator(lludp_uuid id, void *context, struct error *error)
{
    struct exporter *exporter = context;
    if (!lludp_uuid_equal(id, exporter->creator_id) &&
        !creators_describe(exporter->db, id, exporter->creator, error))
        return NULL;
    exporter->creator_id = id;
    return exporter->creator;
}

static void advance(const struct exporter *exporter, double fraction)
{
    if (exporter->progress.advance)
        exporter->progress.advance(fraction, exporter->progress.context);
}

static bool add_file(struct exporter *exporter, const char *name, struct error *error)
{
    char path[OAR_FOLDER_SIZE + ENTRY_NAME_SIZE];
    snprintf(path, sizeof path, "%s%s", exporter->folder, name);
    return tar_add_file(exporter->writer, path, buffer_bytes(&exporter->file), error);
}

static bool add_searched(struct exporter *exporter, const char *name, struct error *error)
{
    export_assets_search(&exporter->assets, ASSET_OBJECT, buffer_bytes(&exporter->file));
    return add_file(exporter, name, error);
}

static bool format_environment(struct environment *environment, char **text)
{
    lludp_llsd *map = lludp_llsd_map();
    environment_describe(environment, true, map);
    size_t size;
    const lludp_status status = lludp_llsd_format(LLUDP_LLSD_AS_XML, map, text, &size);
    lludp_llsd_free(map);
    return status == LLUDP_OK;
}

/* The caller frees `*text`, which is NULL if the place has no environment of its own. */
static bool load_environment(const struct exporter *exporter, lludp_uuid place, char **text,
                             struct error *error)
{
    struct environment environment;
    *text = NULL;
    const bool is_loaded =
        environment_load(exporter->db, exporter->region.id, place, &environment, error) &&
        (!environment.is_own || format_environment(&environment, text) || error_no_memory(error));
    environment_free(&environment);
    return is_loaded;
}

static bool write_settings(struct exporter *exporter, struct error *error)
{
    char name[ENTRY_NAME_SIZE], *environment;
    snprintf(name, sizeof name, "settings/%s.xml", oar_name_part(exporter->region.name).text);
    const bool is_written =
        load_environment(exporter, (lludp_uuid){{0}}, &environment, error) &&
        settings_xml_write(
            &exporter->file,
            &(struct settings_file){exporter->world->settings, exporter->covenant, environment},
            &exporter->kept, error) &&
        add_searched(exporter, name, error);
    free(environment);
    return is_written;
}

static bool write_parcel(struct exporter *exporter, const struct parcel *parcel,
                         struct error *error)
{
    const struct land *land = &exporter->world->land;
    buffer_clear(&exporter->bitmap);
    if (!buffer_extend(&exporter->bitmap, land_bitmap_size(land)))
        return error_no_memory(error);
    land_parcel_bitmap(land, parcel, exporter->bitmap.data);
    char name[ENTRY_NAME_SIZE], *environment;
    snprintf(name, sizeof name, "landdata/%s.xml", lludp_uuid_format(parcel->id).text);
    const bool is_written =
        load_environment(exporter, parcel->id, &environment, error) &&
        parcel_xml_write(&exporter->file, parcel, buffer_bytes(&exporter->bitmap), environment,
                         &exporter->kept, error) &&
        add_searched(exporter, name, error);
    free(environment);
    exporter->counts->parcels++;
    return is_written;
}

static bool write_land(struct exporter *exporter, struct error *error)
{
    const struct world *world = exporter->world;
    for (size_t i = 0; i < world->land.parcel_count; i++) {
        if (!write_parcel(exporter, world->land.parcels[i], error))
            return false;
    }
    char name[ENTRY_NAME_SIZE];
    snprintf(name, sizeof name, "terrains/%s.r32", oar_name_part(exporter->region.name).text);
    return terrain_file_write(TERRAIN_R32, &world->terrain, world->settings.water_height_m,
                              &exporter->file, NULL, error) &&
           add_file(exporter, name, error);
}

static bool write_baked_terrain(struct exporter *exporter, struct error *error)
{
    char name[ENTRY_NAME_SIZE];
    snprintf(name, sizeof name, OAR_BAKED_FOLDER "%s.r32",
             oar_name_part(exporter->region.name).text);
    return baked_terrain_write(&exporter->world->terrain, &exporter->file, error) &&
           (exporter->file.size == 0 || add_file(exporter, name, error));
}

static void count_missing(lludp_uuid id, const struct prim *user, void *counts)
{
    (void)id, (void)user;
    ((struct oar_counts *)counts)->missing_assets++;
}

static bool write_object(struct exporter *exporter, const struct object *object,
                         struct error *error)
{
    const struct prim *root = object_root(object);
    char name[ENTRY_NAME_SIZE];
    snprintf(name, sizeof name, "objects/%s_%03.0f-%03.0f-%03.0f__%s.xml",
             oar_name_part(prim_text(root, PRIM_NAME)).text, (double)root->position.x,
             (double)root->position.y, (double)root->position.z, lludp_uuid_format(root->id).text);
    struct writing writing = {.out = &exporter->file,
                              .kept = &exporter->kept,
                              .error = error,
                              .describe_creator = describe_creator,
                              .context = exporter};
    buffer_clear(&exporter->file);
    object_xml_write_in_region(&writing, object, region_record_handle(&exporter->region));
    if (!writing_finish(&writing))
        return error_prefix(error, "%s", name);
    exporter->counts->objects++;
    exporter->counts->prims += object->prim_count;
    const struct missing_search search = {exporter->db, &exporter->settled_assets, count_missing,
                                          exporter->counts};
    return add_searched(exporter, name, error) && missing_assets_find(&search, object, error);
}

static bool write_objects(struct exporter *exporter, struct error *error)
{
    const struct world *world = exporter->world;
    for (size_t i = 0; i < world->object_count; i++) {
        const double done =
            (double)exporter->counts->regions + (double)i / (double)world->object_count;
        advance(exporter, OBJECTS_FRACTION * done / (double)exporter->region_count);
        if (!write_object(exporter, world->objects[i], error))
            return false;
    }
    return true;
}

static void advance_in_assets(double fraction, void *exporter)
{
    advance(exporter, OBJECTS_FRACTION + (1 - OBJECTS_FRACTION) * fraction);
}

static bool read_world(struct exporter *exporter, const char *name, struct error *error)
{
    struct db *db = exporter->db;
    struct estate estate;
    world_destroy(exporter->world);
    exporter->world = storage_read(db, name, &exporter->region, error);
    if (!exporter->world || !estate_load(db, exporter->region.estate_id, &estate, error))
        return false;
    settings_xml_take_estate_flags(&exporter->world->settings, estate.flags);
    exporter->covenant = (struct covenant){estate.covenant_id, estate.covenant_unix_s};
    return absent_owners_restore(db, exporter->region.id, estate.owner_id, exporter->world, error);
}

static bool write_region(struct exporter *exporter, struct error *error)
{
    const bool is_written = write_settings(exporter, error) && write_land(exporter, error) &&
                            write_baked_terrain(exporter, error) && write_objects(exporter, error);
    exporter->counts->regions++;
    return is_written;
}

static bool write_named_region(struct exporter *exporter, struct error *error)
{
    exporter->region_count = 1;
    return read_world(exporter, exporter->region_name, error) &&
           oar_control_for_one(&exporter->file, &exporter->region, error) &&
           add_file(exporter, "archive.xml", error) && write_region(exporter, error);
}

static bool write_every_region(struct exporter *exporter, struct error *error)
{
    struct region_record *regions;
    struct cell_range extent;
    if (!regions_list(exporter->db, &regions, &exporter->region_count, error))
        return false;
    bool is_written =
        oar_control_for_many(&exporter->file, regions, exporter->region_count, &extent, error) &&
        add_file(exporter, "archive.xml", error);
    for (size_t i = 0; is_written && i < exporter->region_count; i++) {
        snprintf(exporter->folder, sizeof exporter->folder, "regions/%s/",
                 oar_control_folder(&regions[i], extent).text);
        is_written = read_world(exporter, regions[i].name, error) && write_region(exporter, error);
    }
    free(regions);
    return is_written;
}

static bool write_entries(struct db *db, void *context, struct error *error)
{
    (void)db;
    struct exporter *exporter = context;
    return (exporter->region_name ? write_named_region : write_every_region)(exporter, error) &&
           export_assets_write(&exporter->assets, exporter->writer, error);
}

static bool fill(struct tar_writer *writer, void *context, struct error *error)
{
    struct exporter *exporter = context;
    exporter->writer = writer;
    return db_snapshot(exporter->db, write_entries, exporter, error);
}

bool oar_export(struct db *db, const char *region_name, const char *path,
                struct oar_progress progress, struct oar_counts *counts, struct error *error)
{
    *counts = (struct oar_counts){0};
    struct exporter exporter = {db, region_name, progress, counts,
                                .assets = {db, advance_in_assets, .context = &exporter}};
    exporter.kept = (struct kept_source){load_kept, &exporter};
    const bool is_written = tar_write(path, fill, &exporter, error);
    counts->assets = exporter.assets.written_count;
    world_destroy(exporter.world);
    export_assets_free(&exporter.assets);
    id_set_free(&exporter.settled_assets);
    buffer_free(&exporter.file);
    buffer_free(&exporter.bitmap);
    return is_written;
}

bool oar_export_all(struct db *db, const char *path, struct oar_progress progress,
                    struct oar_counts *counts, struct error *error)
{
    return oar_export(db, NULL, path, progress, counts, error);
}
