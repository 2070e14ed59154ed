/* The second reading of an OAR. The new world is built in memory, and replaces the stored one in a
 * single transaction at the end.
 *
 * A loader that fails with ERROR_REFUSED has its entry skipped and reported. Any other failure ends
 * the import. */
#include "archive/oar.h"

#include "archive/absent_owners.h"
#include "archive/baked_terrain.h"
#include "archive/import_batch.h"
#include "archive/import_environments.h"
#include "archive/import_offset.h"
#include "archive/missing_assets.h"
#include "archive/oar_layout.h"
#include "archive/region_xml.h"
#include "archive/tar_reader.h"
#include "base/random.h"
#include "base/text.h"
#include "formats/terrain_file.h"
#include "grid/accounts.h"
#include "grid/estate.h"
#include "region/storage.h"
#include "world/land_use.h"

enum {
    MAX_TERRAIN_BYTES = sizeof(float[REGIONS_MAX_SIZE_M][REGIONS_MAX_SIZE_M]),
    SHOWN_NAME_SIZE = 400,
};

struct importer {
    struct db *db;
    const struct oar_import *import;
    struct import_report *report;
    struct world *world;
    size_t earlier_object_count; /* those that a merge adds follow these */
    lludp_uuid estate_owner_id;
    uint32_t estate_flags;
    struct covenant covenant;
    struct terrain baked;    /* zeros unless the archive has it */
    struct id_set asset_ids; /* of the archive */
    struct import_batch batch;
    struct import_environments environments;
    struct reading reading;
    struct xml_tree tree;
    struct buffer content, bitmap, absent_owners;
    struct oar_entry entry;
    size_t entry_count; /* read so far */
};

static lludp_uuid keep_xml(lludp_bytes xml, void *context)
{
    return import_batch_add_kept(context, xml);
}

static void meet_creator(lludp_uuid id, const char *description, void *context)
{
    import_batch_add_creator(context, id, description);
}

/* An owner with no account here gives way to the estate's. */
static bool settle_owner(struct importer *importer, lludp_uuid *owner_id, bool *is_known,
                         struct error *error)
{
    struct account account;
    if (!lludp_uuid_is_null(importer->import->owner_id)) {
        *owner_id = importer->import->owner_id;
        *is_known = true;
        return true;
    }
    *is_known = accounts_find(importer->db, *owner_id, &account, error);
    if (!*is_known)
        *owner_id = importer->estate_owner_id;
    return *is_known || error->kind == ERROR_NOT_FOUND;
}

static void note_owner(struct importer *importer, lludp_uuid id, lludp_uuid archived_owner_id,
                       bool is_known)
{
    importer->report->unknown_owner_count += !is_known;
    absent_owners_note(&importer->absent_owners, id,
                       is_known ? (lludp_uuid){{0}} : archived_owner_id);
}

static bool id_repeats_in_object(const struct object *object, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (lludp_uuid_equal(object->prims[i]->id, object->prims[index]->id))
            return true;
    }
    return false;
}

/* Prims keep their ids where they can, since scripts and telehubs refer to them. */
static bool settle_ids(struct importer *importer, struct object *object, size_t *renamed_count,
                       struct error *error)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        lludp_uuid *id = &object->prims[i]->id;
        bool is_elsewhere;
        if (!storage_prim_is_elsewhere(importer->db, importer->import->region->id, *id,
                                       &is_elsewhere, error))
            return false;
        if (is_elsewhere || lludp_uuid_is_null(*id) ||
            world_find_prim_by_id(importer->world, *id) || id_repeats_in_object(object, i)) {
            *id = random_uuid();
            (*renamed_count)++;
        }
    }
    return true;
}

static bool place_object(struct importer *importer, struct object *object, struct error *error)
{
    struct import_report *report = importer->report;
    const lludp_uuid archived_owner_id = object->owner_id;
    size_t renamed_count = 0;
    bool owner_is_known;
    if (!settle_ids(importer, object, &renamed_count, error) || !object_check(object, error) ||
        !settle_owner(importer, &object->owner_id, &owner_is_known, error))
        return false;
    struct prim *root = object_root(object);
    offset_point(&root->position, importer->import->offset_m);
    if (!world_contains(importer->world, root->position)) {
        import_report_remark(report, SKIPPED_OUTSIDE, "\"%s\" at %g, %g, %g",
                             prim_text(root, PRIM_NAME), (double)root->position.x,
                             (double)root->position.y, (double)root->position.z);
        report->prims_outside += object->prim_count;
        importer->reading.mended_count = 0;
        object_destroy(object);
        return true;
    }
    if (!world_add_object(importer->world, object, error))
        return false;
    if (object_has_flag(object, LLUDP_OBJECT_TEMPORARY))
        import_report_remark(report, TEMPORARY_OBJECT, "\"%s\"", prim_text(root, PRIM_NAME));
    report->objects++;
    report->prims += object->prim_count;
    report->renamed_prims += renamed_count;
    note_owner(importer, root->id, archived_owner_id, owner_is_known);
    return true;
}

static bool load_object(struct importer *importer, struct error *error)
{
    if (!xml_tree_parse(&importer->tree, &importer->content, OBJECT_XML_ROOT, error))
        return false;
    struct object *object = object_create(error);
    if (object && object_xml_read(&importer->reading, importer->tree.root, object, error) &&
        place_object(importer, object, error))
        return true;
    if (object && object->prim_count > 0 && *prim_text(object_root(object), PRIM_NAME))
        error_prefix(error, "\"%s\"", prim_text(object_root(object), PRIM_NAME));
    object_destroy(object);
    return false;
}

static bool load_asset(struct importer *importer, struct error *error)
{
    if (lludp_uuid_is_null(importer->entry.asset_id))
        return error_set_kind(error, ERROR_REFUSED, "its id is null");
    import_batch_add_asset(&importer->batch, importer->entry.asset_id, importer->entry.asset_type,
                           buffer_bytes(&importer->content));
    return id_set_add(&importer->asset_ids, importer->entry.asset_id) || error_no_memory(error);
}

/* Terrain of another size than the region's is laid on its south-west corner. Without its terrain a
 * region would be ruined, so a file that is unreadable ends the import. */
static bool load_terrain(struct importer *importer, struct error *error)
{
    if (importer->report->has_terrain)
        return error_set_kind(error, ERROR_REFUSED, "an earlier entry gave the terrain");
    struct terrain heights, *terrain = &importer->world->terrain;
    size_t clamped_count;
    if (!terrain_file_read(TERRAIN_R32, buffer_bytes(&importer->content), &heights, &clamped_count,
                           error))
        return error->kind == ERROR_REFUSED &&
               error_set(error, "it does not hold the heights of a square region; pass --merge to "
                                "add only the objects");
    const uint32_t side_m = heights.size_m;
    clamped_count += offset_terrain(terrain, &heights, importer->import->offset_m);
    terrain_free(&heights);
    struct error change;
    if (side_m != importer->import->survey->size_m) {
        error_set(&change, "its %u m were laid on the south-west corner of the region's %u m",
                  side_m, importer->import->survey->size_m);
        reading_note_mended(&importer->reading, &change);
    }
    if (clamped_count > 0) {
        error_set(&change, "heights that were not between %d and %d m (%zu) were brought there",
                  TERRAIN_MIN_HEIGHT_M, TERRAIN_MAX_HEIGHT_M, clamped_count);
        reading_note_mended(&importer->reading, &change);
    }
    importer->report->has_terrain = true;
    return true;
}

static bool load_baked_terrain(struct importer *importer, struct error *error)
{
    terrain_free(&importer->baked);
    return terrain_file_read(TERRAIN_R32, buffer_bytes(&importer->content), &importer->baked, NULL,
                             error);
}

static bool load_environment(struct importer *importer, const struct xml_node *element,
                             lludp_uuid place, struct error *error)
{
    if (!element || !*element->text ||
        import_environments_add(&importer->environments, importer->db, place, element->text, error))
        return true;
    if (error->kind != ERROR_REFUSED)
        return false;
    error_prefix(error, "its environment was left out");
    reading_note_mended(&importer->reading, error);
    return true;
}

static bool load_settings(struct importer *importer, struct error *error)
{
    if (importer->report->has_settings)
        return error_set_kind(error, ERROR_REFUSED, "an earlier entry gave the settings");
    struct settings_file file = {.settings = settings_defaults()};
    settings_xml_take_estate_flags(&file.settings, importer->estate_flags);
    if (!xml_tree_parse(&importer->tree, &importer->content, SETTINGS_XML_ROOT, error) ||
        !settings_xml_read(&importer->reading, importer->tree.root, &file, error) ||
        !settings_check(&file.settings, error))
        return false;
    importer->world->settings = file.settings;
    importer->covenant = file.covenant;
    importer->report->has_settings = true;
    const struct xml_node *environment = xml_child(importer->tree.root, "Environment");
    return load_environment(importer, xml_child(environment, "data"), (lludp_uuid){{0}}, error);
}

/* A parcel's id keys its environment, so it must be its own. */
static void settle_parcel_id(const struct land *land, struct parcel *parcel)
{
    bool is_taken = lludp_uuid_is_null(parcel->id);
    for (size_t i = 0; !is_taken && i + 1 < parcel->mark; i++)
        is_taken = lludp_uuid_equal(land->parcels[i]->id, parcel->id);
    if (is_taken)
        parcel->id = random_uuid();
}

static bool load_parcel(struct importer *importer, struct error *error)
{
    if (!xml_tree_parse(&importer->tree, &importer->content, PARCEL_XML_ROOT, error))
        return false;
    struct parcel *parcel = parcel_create(error);
    if (!parcel)
        return false;
    const bool is_read =
        parcel_xml_read(&importer->reading, importer->tree.root, parcel, &importer->bitmap, error);
    const lludp_uuid archived_owner_id = parcel->owner_id;
    bool owner_is_known;
    if (!is_read ||
        !offset_parcel(&importer->world->land, parcel, &importer->bitmap,
                       importer->import->offset_m, error) ||
        !settle_owner(importer, &parcel->owner_id, &owner_is_known, error) ||
        !land_add_parcel(&importer->world->land, parcel, buffer_bytes(&importer->bitmap), error)) {
        parcel_destroy(parcel);
        return false;
    }
    settle_parcel_id(&importer->world->land, parcel);
    /* Its owner is an account now, whatever it was. */
    parcel->is_group_owned = false;
    importer->report->parcels++;
    note_owner(importer, parcel->id, archived_owner_id, owner_is_known);
    return load_environment(importer, xml_child(importer->tree.root, "Environment"), parcel->id,
                            error);
}

static const struct loader {
    bool (*load)(struct importer *importer, struct error *error);
    uint64_t max_bytes;
    enum import_remark if_refused;
    bool is_merged;
} LOADERS[OAR_KIND_COUNT] = {
    [OAR_OBJECT] = {load_object, XML_MAX_BYTES, SKIPPED_OBJECT, true},
    [OAR_ASSET] = {load_asset, ASSET_MAX_BYTES, SKIPPED_ASSET, true},
    [OAR_TERRAIN] = {load_terrain, MAX_TERRAIN_BYTES, SKIPPED_ENTRY, false},
    [OAR_BAKED_TERRAIN] = {load_baked_terrain, MAX_TERRAIN_BYTES, SKIPPED_ENTRY, false},
    [OAR_SETTINGS] = {load_settings, XML_MAX_BYTES, SKIPPED_ENTRY, false},
    [OAR_PARCEL] = {load_parcel, XML_MAX_BYTES, SKIPPED_PARCEL, false},
};

static bool run_loader(struct importer *importer, const struct loader *loader, const char *name,
                       struct error *error)
{
    struct reading *reading = &importer->reading;
    reading->mended_count = 0;
    if (loader->load(importer, error)) {
        if (reading->mended_count > 0)
            import_report_remark(importer->report, CHANGED_VALUES, "%s: %s%s", name,
                                 reading->first_mended.text,
                                 reading->mended_count > 1 ? ", among other changes" : "");
        return true;
    }
    if (error->kind == ERROR_REFUSED) {
        import_report_remark(importer->report, loader->if_refused, "%s: %s", name, error->text);
        return true;
    }
    char shown[SHOWN_NAME_SIZE];
    text_escape(shown, sizeof shown, name);
    return error_prefix(error, "%s", shown);
}

static bool is_for_another_region(const struct importer *importer, const char *name)
{
    const char *folder = importer->import->survey->folder;
    if (importer->entry.region_folder_length == 0)
        return importer->import->skips_assets;
    return strncmp(name, folder, strlen(folder)) != 0;
}

/* Assets come last, and are most of an archive. */
static bool has_read_enough(const struct importer *importer)
{
    return importer->import->skips_assets &&
           importer->entry_count > importer->import->survey->entry_count;
}

static bool import_entry(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                         struct error *error)
{
    struct importer *importer = context;
    struct import_report *report = importer->report;
    const struct oar_progress *progress = &importer->import->progress;
    if (progress->advance)
        progress->advance(entry->done_fraction, progress->context);

    importer->entry = oar_entry_of(entry->name);
    const struct loader *loader = &LOADERS[importer->entry.kind];
    importer->entry_count++;
    if (has_read_enough(importer))
        return false;
    if (importer->entry.kind == OAR_CONTROL || is_for_another_region(importer, entry->name))
        return true;
    if (!loader->load)
        import_report_remark(report, SKIPPED_ENTRY, "%s: an unknown kind of entry", entry->name);
    else if (importer->import->merges && !loader->is_merged)
        import_report_remark(report, SKIPPED_BY_MERGE, "%s", entry->name);
    else if (!entry->is_file)
        import_report_remark(report, loader->if_refused, "%s: it is no plain file", entry->name);
    else if (entry->size > loader->max_bytes)
        import_report_remark(report, loader->if_refused, "%s: it is larger than %d MiB",
                             entry->name, (int)(loader->max_bytes >> 20));
    else if (!tar_read_entry(reader, entry, &importer->content, error) ||
             !run_loader(importer, loader, entry->name, error))
        return false;
    return !import_batch_is_full(&importer->batch) ||
           import_batch_commit(&importer->batch, importer->db, report, error);
}

static uint32_t size_after_replacing(const struct oar_import *import)
{
    return offset_is_zero(import->offset_m) || import->survey->size_m > import->region->size_m
               ? import->survey->size_m
               : import->region->size_m;
}

static bool start_world(struct importer *importer, struct error *error)
{
    const struct oar_import *import = importer->import;
    struct estate estate;
    if (!estate_load(importer->db, import->region->estate_id, &estate, error))
        return false;
    importer->estate_owner_id = estate.owner_id;
    importer->estate_flags = estate.flags;
    importer->report->estate_has_owner = !lludp_uuid_is_null(estate.owner_id);
    if (!import->merges)
        importer->world = world_create(size_after_replacing(import), error);
    else if (import->hold)
        importer->world = storage_load(importer->db, import->region, import->hold, error);
    else
        importer->world =
            storage_read(importer->db, import->region->name, &(struct region_record){0}, error);
    if (!importer->world)
        return false;
    world_renumber(importer->world);
    importer->earlier_object_count = importer->world->object_count;
    importer->report->size_m = importer->world->size_m;
    return true;
}

/* Owners and parcels may not be what they were where the archive was made, so an object's time of
 * rezzing is dropped if auto-return would go by it. */
static void spare_from_auto_return(struct importer *importer)
{
    struct world *world = importer->world;
    land_use_recount(world);
    for (size_t i = importer->earlier_object_count; i < world->object_count; i++) {
        if (land_use_return_time(world->objects[i]) != 0)
            world->objects[i]->rezzed_unix_s = 0;
    }
}

static bool finish_land(struct importer *importer, struct error *error)
{
    struct land *land = &importer->world->land;
    const uint32_t count_before = land->parcel_count;
    const lludp_uuid owner_id = importer->import->owner_id;
    if (!land_cover(land, importer->import->region->name,
                    lludp_uuid_is_null(owner_id) ? importer->estate_owner_id : owner_id, error))
        return false;
    if (land->parcel_count > count_before)
        importer->report->uncovered_m2 = land->parcels[count_before]->area_m2;
    spare_from_auto_return(importer);
    return !importer->baked.heights ||
           baked_terrain_apply(&importer->world->terrain, &importer->baked,
                               importer->import->offset_m, error);
}

static void report_missing_asset(lludp_uuid id, const struct prim *prim, void *report)
{
    import_report_remark(report, MISSING_ASSET, "%s, of \"%s\"", lludp_uuid_format(id).text,
                         prim_text(prim, PRIM_NAME));
}

static bool report_missing_assets(struct db *db, void *context, struct error *error)
{
    struct importer *importer = context;
    const struct missing_search search = {db, &importer->asset_ids, report_missing_asset,
                                          importer->report};
    for (size_t i = importer->earlier_object_count; i < importer->world->object_count; i++) {
        if (!missing_assets_find(&search, importer->world->objects[i], error))
            return false;
    }
    return true;
}

/* A dry run may be for a region that an import would add. */
static bool resize_region(struct db *db, void *context, struct error *error)
{
    const struct importer *importer = context;
    return regions_resize(db, importer->import->region->id, importer->world->size_m, error) ||
           error->kind == ERROR_NOT_FOUND;
}

static bool store_estate(struct db *db, const struct importer *importer, struct error *error)
{
    const uint32_t id = importer->import->region->estate_id;
    const uint32_t flags = importer->world->settings.flags;
    const struct covenant *covenant = &importer->covenant;
    return (!((flags ^ importer->estate_flags) & SETTINGS_XML_ESTATE_FLAGS) ||
            estate_set_flags(db, id, SETTINGS_XML_ESTATE_FLAGS, flags, error)) &&
           (lludp_uuid_is_null(covenant->id) ||
            estate_adopt_covenant(db, id, covenant->id, covenant->changed_unix_s, error));
}

static bool store_world(struct db *db, void *context, struct error *error)
{
    const struct importer *importer = context;
    const struct oar_import *import = importer->import;
    return storage_replace(db, import->hold, importer->world, error) &&
           absent_owners_store(db, import->region->id, &importer->absent_owners, import->merges,
                               error) &&
           (!importer->report->has_settings || store_estate(db, importer, error)) &&
           (import->merges ||
            import_environments_store(&importer->environments, db, import->hold, error));
}

bool oar_import(struct db *db, const struct oar_import *import, struct import_report *report,
                struct error *error)
{
    struct importer importer = {.db = db, .import = import, .report = report};
    importer.reading.keep = keep_xml;
    importer.reading.context = &importer.batch;
    importer.reading.meet_creator = meet_creator;
    importer.batch.is_rehearsal = !import->hold;
    report->was_merged = import->merges;
    const bool is_imported =
        start_world(&importer, error) &&
        (tar_read(import->path, import_entry, &importer, error) || has_read_enough(&importer)) &&
        finish_land(&importer, error) && import_batch_commit(&importer.batch, db, report, error) &&
        db_snapshot(db, report_missing_assets, &importer, error) &&
        (import->hold ? db_transaction(db, store_world, &importer, error)
                      : import_rehearse(db, resize_region, &importer, error));
    terrain_free(&importer.baked);
    id_set_free(&importer.asset_ids);
    world_destroy(importer.world);
    import_batch_free(&importer.batch);
    import_environments_free(&importer.environments);
    reading_free(&importer.reading);
    xml_tree_free(&importer.tree);
    buffer_free(&importer.content);
    buffer_free(&importer.bitmap);
    buffer_free(&importer.absent_owners);
    return is_imported;
}
