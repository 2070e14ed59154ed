/* Saving an IAR from one moment of the database, so the server may be running.
 *
 * OpenSimulator needs the control file first, then the inventory, then the assets. */
#include "archive/iar.h"

#include "archive/export_assets.h"
#include "archive/iar_item.h"
#include "archive/tar_writer.h"
#include "base/text.h"
#include "formats/xml_writer.h"

static const char CONTROL[] = XML_DECLARATION "<archive major_version=\"0\" minor_version=\"3\">\n"
                                              "  <assets_included>True</assets_included>\n"
                                              "</archive>\n";

struct exporter {
    struct db *db;
    lludp_uuid owner_id;
    lludp_uuid folder_id; /* the one being listed */
    struct tar_writer *writer;
    struct iar_counts *counts;
    struct buffer name; /* of the entry; it starts with the path of that folder */
    struct buffer xml;
    struct export_assets assets;
    /* Callbacks cannot end a listing, so they do nothing once this is set. */
    bool has_failed;
    struct error *error;
};

/* The entry's name as text, or NULL without memory. */
static const char *name_ending(struct exporter *exporter, const char *ending)
{
    buffer_append(&exporter->name, ending, strlen(ending) + 1);
    if (exporter->name.failed || exporter->xml.failed) {
        error_no_memory(exporter->error);
        return NULL;
    }
    exporter->name.size--;
    return (const char *)exporter->name.data;
}

static void write_item(const struct inventory_item *item, void *context)
{
    struct exporter *exporter = context;
    /* A listing also gives the targets of links, which are written in their own folders. */
    if (exporter->has_failed || !lludp_uuid_equal(item->folder_id, exporter->folder_id))
        return;
    const size_t path_size = exporter->name.size;
    buffer_clear(&exporter->xml);
    iar_item_write(&exporter->xml, item);
    iar_name_write(&exporter->name, item->name, item->id);
    const char *name = name_ending(exporter, ".xml");
    exporter->has_failed = !name || !tar_add_file(exporter->writer, name,
                                                  buffer_bytes(&exporter->xml), exporter->error);
    exporter->name.size = path_size;
    exporter->counts->items++;
    if (!inventory_is_link(item) && !export_assets_need(&exporter->assets, item->asset_id))
        exporter->counts->missing_assets += item->asset_type != ASSET_CALLING_CARD;
}

static void write_folder(const struct inventory_folder *folder, void *context);

/* With a visitor of nothing, it only counts. */
static bool list(struct exporter *exporter, lludp_uuid folder_id,
                 const struct inventory_visitor *visitor, struct inventory_summary *summary)
{
    const lludp_uuid outer_id = exporter->folder_id;
    exporter->folder_id = folder_id;
    struct error error;
    if (!inventory_list_folder(exporter->db, exporter->owner_id, folder_id, visitor, summary,
                               &error)) {
        *exporter->error = error;
        exporter->has_failed = true;
    }
    exporter->folder_id = outer_id;
    return !exporter->has_failed;
}

static void write_contents(struct exporter *exporter, lludp_uuid folder_id)
{
    const struct inventory_visitor visitor = {write_folder, write_item, exporter};
    struct inventory_summary summary;
    list(exporter, folder_id, &visitor, &summary);
}

/* Every inventory has the system folders, so an empty one says nothing. */
static void write_folder(const struct inventory_folder *folder, void *context)
{
    struct exporter *exporter = context;
    struct inventory_summary summary;
    if (exporter->has_failed ||
        (inventory_is_system_type(folder->type) &&
         (!list(exporter, folder->id, &(struct inventory_visitor){0}, &summary) ||
          summary.child_count == 0)))
        return;
    const size_t path_size = exporter->name.size;
    iar_name_write(&exporter->name, folder->name, folder->id);
    const char *name = name_ending(exporter, "/");
    exporter->has_failed = !name || !tar_add_folder(exporter->writer, name, exporter->error);
    exporter->counts->folders++;
    if (!exporter->has_failed)
        write_contents(exporter, folder->id);
    exporter->name.size = path_size;
}

static bool write_entries(struct db *db, void *context, struct error *error)
{
    struct exporter *exporter = context;
    struct kept_folder top;
    const lludp_bytes control = text_bytes(CONTROL);
    if (!inventory_get_folder(db, exporter->owner_id, exporter->folder_id, &top, error) ||
        !tar_add_file(exporter->writer, "archive.xml", control, error))
        return false;
    buffer_append_text(&exporter->name, IAR_INVENTORY_FOLDER);
    if (top.folder.type == FOLDER_ROOT)
        write_contents(exporter, top.folder.id);
    else
        write_folder(&top.folder, exporter);
    if (exporter->has_failed)
        return false;
    if (exporter->counts->folders + exporter->counts->items == 0)
        return error_set(error, "there is nothing to save: %s is empty", top.name);

    return export_assets_write(&exporter->assets, exporter->writer, error);
}

static bool fill(struct tar_writer *writer, void *context, struct error *error)
{
    struct exporter *exporter = context;
    exporter->writer = writer;
    return db_snapshot(exporter->db, write_entries, exporter, error);
}

bool iar_export(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id, const char *path,
                struct iar_counts *counts, struct error *error)
{
    *counts = (struct iar_counts){0};
    struct exporter exporter = {
        db, owner_id, folder_id, .counts = counts, .assets = {.db = db}, .error = error};
    const bool is_written = tar_write(path, fill, &exporter, error);
    counts->assets = exporter.assets.written_count;
    export_assets_free(&exporter.assets);
    buffer_free(&exporter.name);
    buffer_free(&exporter.xml);
    return is_written;
}
