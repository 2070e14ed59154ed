/* A region is read as the server would read it, and its rows are then compared with that world. */
#include "region/soundness.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/ids.h"
#include "base/random.h"
#include "grid/assets.h"
#include "grid/statements.h"
#include "region/storage.h"
#include "world/faces.h"

struct check {
    struct db *db;
    struct soundness *soundness;
    struct error *error;
    struct buffer named_assets; /* ids, some of them many times */
};

PRINTF_LIKE(3) static void note(struct check *check, enum finding kind, const char *format, ...)
{
    char text[2 * ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    check->soundness->finding_counts[kind]++;
    check->soundness->report(check->soundness, kind, text);
}

static bool check_engine(struct check *check)
{
    struct db_rows *rows = db_query_faults(check->db, check->error);
    while (db_next(rows))
        note(check, FINDING_DAMAGE, "%s", db_column_text(rows, 0));
    return db_finish(rows, check->error);
}

static void name_asset(struct check *check, lludp_uuid id)
{
    if (!lludp_uuid_is_null(id))
        buffer_append(&check->named_assets, &id, sizeof id);
}

static void name_assets_of(struct check *check, const struct prim *prim)
{
    lludp_texture_entry entry;
    faces_read(prim, &entry);
    for (size_t i = 0; i < FACES_MAX; i++) {
        if (i == 0 || !lludp_uuid_equal(entry.faces[i].texture_id, entry.faces[0].texture_id))
            name_asset(check, entry.faces[i].texture_id);
    }
    lludp_extra_params params = lludp_extra_params_of(prim_bytes(prim, PRIM_EXTRA_PARAMS));
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        lludp_reader reader = lludp_reader_of(param.data);
        if (param.type == LLUDP_EXTRA_SCULPT || param.type == LLUDP_EXTRA_MESH)
            name_asset(check, lludp_read_uuid(&reader));
    }
    for (size_t i = 0; i < prim->item_count; i++) {
        if (prim->items[i].asset_type != ASSET_CALLING_CARD)
            name_asset(check, prim->items[i].asset_id);
    }
}

static bool check_kept(struct check *check, lludp_uuid kept_id, const struct prim *prim)
{
    int64_t is_stored = 1;
    if (!lludp_uuid_is_null(kept_id) &&
        !db_query_integer(check->db, "SELECT 1 FROM kept_xml WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(kept_id)), &is_stored, check->error))
        return false;
    if (!is_stored)
        note(check, FINDING_DAMAGE, "prim %s has lost XML that was kept from its archive",
             lludp_uuid_format(prim->id).text);
    return true;
}

static bool check_prim(struct check *check, const struct region_record *region,
                       const struct world *world, const struct prim *prim)
{
    int64_t is_listed;
    bool is_checked =
        db_query_integer(check->db, "SELECT 1 FROM prim_ids WHERE id = $1 AND region_id = $2",
                         DB_ARGUMENTS(db_uuid(prim->id), db_uuid(region->id)), &is_listed,
                         check->error) &&
        check_kept(check, prim->kept_id, prim) &&
        (!prim_is_root(prim) || check_kept(check, prim->object->kept_id, prim));
    for (size_t i = 0; is_checked && i < prim->item_count; i++)
        is_checked = check_kept(check, prim->items[i].kept_id, prim);
    if (is_checked && !is_listed)
        note(check, FINDING_DAMAGE, "%s: prim %s is not in the list of prims", region->name,
             lludp_uuid_format(prim->id).text);
    if (prim->local_id >= world->id_limits.local_id || prim->crc >= world->id_limits.crc)
        note(check, FINDING_DAMAGE, "%s: prim %s has numbers that may be given out again",
             region->name, lludp_uuid_format(prim->id).text);
    name_assets_of(check, prim);
    return is_checked;
}

static const struct id_list {
    const char *query;
    bool is_of_roots;
    const char *fault;
} ID_LISTS[] = {
    {"SELECT id FROM prim_ids WHERE region_id = $1", false, "is listed, but is in no object"},
    {"SELECT id FROM objects WHERE region_id = $1", true, "names an object, but is not its root"},
};

static bool check_id_list(struct check *check, const struct region_record *region,
                          const struct world *world, const struct id_list *list)
{
    struct db_rows *rows =
        db_query(check->db, list->query, DB_ARGUMENTS(db_uuid(region->id)), check->error);
    while (db_next(rows)) {
        const lludp_uuid id = db_column_uuid(rows, 0);
        const struct prim *prim = world_find_prim_by_id(world, id);
        if (!prim || (list->is_of_roots && !prim_is_root(prim)))
            note(check, FINDING_DAMAGE, "%s: prim %s %s", region->name, lludp_uuid_format(id).text,
                 list->fault);
    }
    return db_finish(rows, check->error);
}

static bool check_region(struct check *check, const struct region_record *region)
{
    struct error unreadable;
    struct region_record same;
    struct world *world = storage_read(check->db, region->name, &same, &unreadable);
    if (!world) {
        note(check, FINDING_DAMAGE, "%s", unreadable.text);
        return true;
    }
    check->soundness->object_count += world->object_count;
    check->soundness->prim_count += world->prim_count;
    bool is_checked = true;
    for (size_t i = 0; i < world->object_count; i++) {
        for (size_t link = 0; is_checked && link < world->objects[i]->prim_count; link++)
            is_checked = check_prim(check, region, world, world->objects[i]->prims[link]);
    }
    for (size_t i = 0; is_checked && i < sizeof ID_LISTS / sizeof ID_LISTS[0]; i++)
        is_checked = check_id_list(check, region, world, &ID_LISTS[i]);
    world_destroy(world);
    return is_checked;
}

static bool check_regions(struct check *check)
{
    struct region_record *regions;
    if (!regions_list(check->db, &regions, &check->soundness->region_count, check->error))
        return false;
    bool is_checked = true;
    for (size_t i = 0; is_checked && i < check->soundness->region_count; i++)
        is_checked = check_region(check, &regions[i]);
    free(regions);
    return is_checked;
}

static bool check_inventory_sizes(struct check *check)
{
    struct db_rows *rows = db_query(
        check->db,
        "SELECT owner_id, sum(found), sum(recorded) FROM ("
        " SELECT owner_id, count(*) AS found, 0 AS recorded FROM inventory_items GROUP BY owner_id"
        " UNION ALL SELECT owner_id, 0, item_count FROM inventory_sizes) AS sizes GROUP BY "
        "owner_id",
        DB_NO_ARGUMENTS, check->error);
    while (db_next(rows)) {
        const long long found = db_column_integer(rows, 1), recorded = db_column_integer(rows, 2);
        check->soundness->item_count += (size_t)found;
        if (found != recorded)
            note(check, FINDING_DAMAGE, "the inventory of %s has %lld items, but counts %lld",
                 lludp_uuid_format(db_column_uuid(rows, 0)).text, found, recorded);
    }
    return db_finish(rows, check->error);
}

static bool name_assets_of_items(struct check *check)
{
    struct db_rows *rows = db_query(
        check->db,
        "SELECT DISTINCT asset_id FROM inventory_items WHERE asset_type NOT IN ($1, $2, $3)",
        DB_ARGUMENTS(db_integer(ASSET_LINK), db_integer(ASSET_FOLDER_LINK),
                     db_integer(ASSET_CALLING_CARD)),
        check->error);
    while (db_next(rows))
        name_asset(check, db_column_uuid(rows, 0));
    return db_finish(rows, check->error);
}

static bool check_stored_assets(struct check *check)
{
    struct db_rows *rows =
        db_query(check->db, "SELECT id, content_hash FROM assets", DB_NO_ARGUMENTS, check->error);
    while (db_next(rows)) {
        const lludp_uuid id = db_column_uuid(rows, 0);
        const lludp_bytes recorded = db_column_blob(rows, 1);
        uint8_t hash[crypto_generichash_BYTES];
        struct asset asset;
        struct error unreadable;
        check->soundness->asset_count++;
        if (!assets_load(check->db, id, &asset, &unreadable)) {
            note(check, FINDING_DAMAGE, "%s", unreadable.text);
            continue;
        }
        crypto_generichash(hash, sizeof hash, asset.data, asset.size, NULL, 0);
        free(asset.data);
        if (recorded.size != sizeof hash || memcmp(recorded.data, hash, sizeof hash) != 0)
            note(check, FINDING_DAMAGE, "asset %s is not what was stored",
                 lludp_uuid_format(id).text);
    }
    return db_finish(rows, check->error);
}

static bool check_named_assets(struct check *check)
{
    if (check->named_assets.failed)
        return error_no_memory(check->error);
    lludp_uuid *ids = (lludp_uuid *)check->named_assets.data;
    const size_t count = check->named_assets.size / sizeof *ids;
    if (count > 0)
        qsort(ids, count, sizeof *ids, ids_compare);
    for (size_t i = 0; i < count; i++) {
        enum asset_type type;
        if ((i > 0 && lludp_uuid_equal(ids[i], ids[i - 1])) ||
            assets_find_type(check->db, ids[i], &type, check->error))
            continue;
        if (check->error->kind != ERROR_NOT_FOUND)
            return false;
        note(check, FINDING_MISSING_ASSET, "%s", lludp_uuid_format(ids[i]).text);
    }
    return true;
}

static void note_ledger_fault(const char *fault, void *check)
{
    note(check, FINDING_DAMAGE, "%s", fault);
}

static bool check_all(struct db *db, void *soundness, struct error *error)
{
    struct check check = {.db = db, .soundness = soundness, .error = error};
    const bool is_checked = check_engine(&check) && check_regions(&check) &&
                            statements_check(db, note_ledger_fault, &check, error) &&
                            check_inventory_sizes(&check) && name_assets_of_items(&check) &&
                            check_stored_assets(&check) && check_named_assets(&check);
    buffer_free(&check.named_assets);
    return is_checked;
}

bool soundness_check(struct db *db, struct soundness *soundness, struct error *error)
{
    random_start();
    return db_snapshot(db, check_all, soundness, error);
}
