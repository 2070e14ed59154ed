/* Loading an IAR that has been surveyed.
 *
 * Everything gets a new id, so an archive can be loaded twice. That id is a keyed hash of the old
 * one, so a link finds its target without a table. */
#include "archive/iar.h"

#include <sodium.h>
#include <strings.h>

#include "archive/iar_survey.h"
#include "archive/import_batch.h"
#include "archive/oar_layout.h"
#include "archive/tar_reader.h"
#include "base/random.h"
#include "grid/accounts.h"
#include "grid/former_ids.h"

enum { MAX_SYSTEM_FOLDERS = 32 };

static const char CREATOR_BY_NAME[] = "ospa:n=";
static const char IMPORTED_OUTFIT[] = "Imported outfit";

struct importer {
    struct db *db;
    lludp_uuid owner_id, root_id, outfits_id;
    struct kept_folder system[MAX_SYSTEM_FOLDERS]; /* the root too */
    size_t system_count;
    uint8_t key[crypto_generichash_KEYBYTES];
    struct iar_survey survey;
    struct iar_counts counts;
    struct import_report *report;
    struct import_batch batch;
    struct buffer content;
};

static bool load_asset(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                       struct error *error)
{
    struct importer *importer = context;
    const struct oar_entry asset = oar_entry_of(entry->name);
    if (asset.kind != OAR_ASSET)
        return true;
    if (!entry->is_file || lludp_uuid_is_null(asset.asset_id)) {
        import_report_remark(importer->report, SKIPPED_ASSET, "%s: %s", entry->name,
                             entry->is_file ? "its id is null" : "it is no plain file");
    } else if (entry->size > ASSET_MAX_BYTES) {
        import_report_remark(importer->report, SKIPPED_ASSET, "%s: it is larger than %d MiB",
                             entry->name, ASSET_MAX_BYTES >> 20);
    } else {
        if (!tar_read_entry(reader, entry, &importer->content, error))
            return false;
        import_batch_add_asset(&importer->batch, asset.asset_id, asset.asset_type,
                               buffer_bytes(&importer->content));
    }
    return !import_batch_is_full(&importer->batch) ||
           import_batch_commit(&importer->batch, importer->db, importer->report, error);
}

static lludp_uuid derive_id(const struct importer *importer, const void *data, size_t size)
{
    lludp_uuid id;
    crypto_generichash(id.bytes, sizeof id.bytes, data, size, importer->key, sizeof importer->key);
    return id;
}

static lludp_uuid new_id(const struct importer *importer, lludp_uuid old_id)
{
    return derive_id(importer, &old_id, sizeof old_id);
}

static void note_system_folder(const struct inventory_folder *folder, void *context)
{
    struct importer *importer = context;
    if (!inventory_is_system_type(folder->type) || importer->system_count == MAX_SYSTEM_FOLDERS)
        return;
    inventory_keep_folder(&importer->system[importer->system_count++], folder);
    if (folder->type == FOLDER_ROOT)
        importer->root_id = folder->id;
    if (folder->type == FOLDER_MY_OUTFITS)
        importer->outfits_id = folder->id;
}

/* Archives store no types, so the names of the top folders have to tell. NULL for a plain one. */
static const struct inventory_folder *find_namesake(const struct importer *importer,
                                                    const struct inventory_folder *folder)
{
    for (size_t i = 0; i < importer->system_count; i++) {
        if (lludp_uuid_equal(folder->parent_id, importer->root_id) &&
            strcasecmp(importer->system[i].name, folder->name) == 0)
            return &importer->system[i].folder;
    }
    return NULL;
}

/* Finds or makes the folder that the part of `path` from `start` to `end` names. */
static bool enter_folder(struct importer *importer, const char *path, size_t start, size_t end,
                         lludp_uuid *id, struct error *error)
{
    struct kept_folder wanted, existing;
    struct inventory_folder *folder = &wanted.folder;
    iar_name_read(path + start, end - start, &wanted);
    folder->id = lludp_uuid_is_null(folder->id) ? derive_id(importer, path, end)
                                                : new_id(importer, folder->id);
    folder->parent_id = *id;
    const struct inventory_folder *namesake = find_namesake(importer, folder);
    if (namesake && namesake->type == FOLDER_CURRENT_OUTFIT) {
        /* Merged, it would be worn on top of what is worn now. */
        folder->parent_id = importer->outfits_id;
        folder->name = IMPORTED_OUTFIT;
    } else if (namesake) {
        folder->id = namesake->id;
    }
    *id = folder->id;
    if (inventory_get_folder(importer->db, importer->owner_id, *id, &existing, error))
        return true;
    if (error->kind != ERROR_NOT_FOUND)
        return false;
    if (lludp_uuid_equal(folder->parent_id, importer->outfits_id))
        folder->type = FOLDER_OUTFIT;
    importer->counts.folders++;
    return inventory_create_folder(importer->db, importer->owner_id, folder, error);
}

static bool enter_path(struct importer *importer, const char *path, lludp_uuid *id,
                       struct error *error)
{
    *id = importer->root_id;
    for (size_t start = strspn(path, "/"); path[start];) {
        const size_t end = start + strcspn(path + start, "/");
        if (!enter_folder(importer, path, start, end, id, error))
            return false;
        start = end + strspn(path + end, "/");
    }
    return true;
}

/* A creator who is named but has no account here gives way to the owner, as in OpenSimulator. */
static bool settle_creator(const struct importer *importer, const char *creator, lludp_uuid *id,
                           struct error *error)
{
    if (creator && lludp_uuid_parse(creator, strlen(creator), id))
        return true;
    *id = importer->owner_id;
    struct account_name name;
    struct account account;
    if (!creator || strncmp(creator, CREATOR_BY_NAME, strlen(CREATOR_BY_NAME)) != 0 ||
        !account_name_parse(creator + strlen(CREATOR_BY_NAME), &name, error))
        return true;
    if (!accounts_find_by_name(importer->db, &name, &account, error))
        return error->kind == ERROR_NOT_FOUND;
    *id = account.id;
    return true;
}

/* `*exists` says whether the owner has an item, or a folder, with that id. */
static bool look_for(const struct importer *importer, lludp_uuid id, bool is_folder, bool *exists,
                     struct error *error)
{
    struct kept_item item;
    struct kept_folder folder;
    *exists = is_folder ? inventory_get_folder(importer->db, importer->owner_id, id, &folder, error)
                        : inventory_get_item(importer->db, importer->owner_id, id, &item, error);
    return *exists || error->kind == ERROR_NOT_FOUND;
}

/* The target is in the archive, or else in this inventory, from which the archive then came. */
static bool aim_link(const struct importer *importer, struct inventory_item *link, bool *is_aimed,
                     struct error *error)
{
    const bool is_folder = link->asset_type == ASSET_FOLDER_LINK;
    const lludp_uuid imported_id = new_id(importer, link->asset_id);
    if (!look_for(importer, imported_id, is_folder, is_aimed, error))
        return false;
    if (*is_aimed)
        link->asset_id = imported_id;
    return *is_aimed || look_for(importer, link->asset_id, is_folder, is_aimed, error);
}

static bool count_missing_asset(struct importer *importer, const struct inventory_item *item,
                                struct error *error)
{
    enum asset_type type;
    if (item->asset_type == ASSET_CALLING_CARD ||
        assets_find_type(importer->db, item->asset_id, &type, error))
        return true;
    importer->counts.missing_assets++;
    return error->kind == ERROR_NOT_FOUND;
}

static bool store_item(struct importer *importer, struct iar_row *row, lludp_uuid folder_id,
                       struct error *error)
{
    struct inventory_item item = row->item.item;
    item.owner_id = importer->owner_id;
    item.folder_id = folder_id;
    item.id = new_id(importer, item.id);
    bool is_item, is_folder;
    if (!look_for(importer, item.id, false, &is_item, error) ||
        !look_for(importer, item.id, true, &is_folder, error) ||
        !settle_creator(importer, row->item.creator, &item.creator_id, error))
        return false;
    if (is_item || is_folder) /* the archive repeats an id, or gives none */
        item.id = random_uuid();

    bool is_aimed = true;
    if (inventory_is_link(&item) ? !aim_link(importer, &item, &is_aimed, error)
                                 : !count_missing_asset(importer, &item, error))
        return false;
    if (!is_aimed) {
        import_report_remark(importer->report, SKIPPED_ITEM,
                             "\"%s\": what it links to is not in the archive", item.name);
        row->has_item = false; /* or a repeated transaction would report it again */
        return true;
    }
    importer->counts.items++;
    return (item.asset_type != ASSET_OBJECT ||
            former_ids_add(importer->db, importer->owner_id, row->item.item.owner_id, error)) &&
           inventory_create_item(importer->db, &item, error);
}

static bool store_rows(struct importer *importer, bool wants_links, struct error *error)
{
    const char *path = "";
    bool is_entered = false;
    lludp_uuid folder_id = importer->root_id;
    for (size_t i = 0; i < importer->survey.count; i++) {
        struct iar_row *row = &importer->survey.rows[i];
        if (row->folder) {
            path = row->folder;
            is_entered = false;
        }
        if (wants_links != (row->has_item && inventory_is_link(&row->item.item)))
            continue;
        if (!is_entered && !enter_path(importer, path, &folder_id, error))
            return false;
        is_entered = true;
        if (row->has_item && !store_item(importer, row, folder_id, error))
            return false;
    }
    return true;
}

static bool store_inventory(struct db *db, void *context, struct error *error)
{
    struct importer *importer = context;
    importer->counts = (struct iar_counts){.assets = importer->report->assets};
    importer->system_count = 0;
    const struct inventory_visitor visitor = {.folder = note_system_folder, .context = importer};
    return inventory_list_skeleton(db, importer->owner_id, &visitor, error) &&
           store_rows(importer, false, error) && store_rows(importer, true, error);
}

bool iar_import(struct db *db, lludp_uuid owner_id, const char *path, struct iar_counts *counts,
                struct import_report *report, struct error *error)
{
    struct importer importer = {.db = db, .owner_id = owner_id, .report = report};
    random_bytes(importer.key, sizeof importer.key);
    const bool is_imported = iar_survey(path, &importer.survey, report, error) &&
                             tar_read(path, load_asset, &importer, error) &&
                             import_batch_commit(&importer.batch, db, report, error) &&
                             db_transaction(db, store_inventory, &importer, error);
    *counts = importer.counts;
    iar_survey_free(&importer.survey);
    import_batch_free(&importer.batch);
    buffer_free(&importer.content);
    return is_imported;
}
