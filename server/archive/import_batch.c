/* Assets, creators and kept XML on their way to the database. */
#include "archive/import_batch.h"

#include <stdlib.h>

#include "base/array.h"
#include "grid/creators.h"
#include "region/storage.h"

enum batch_kind { BATCH_ASSET, BATCH_KEPT, BATCH_CREATOR };

struct batch_item {
    lludp_uuid id;
    size_t offset, size; /* in `contents` */
    enum batch_kind kind;
    enum asset_type type;
    enum asset_outcome outcome;
};

static void add(struct import_batch *batch, struct batch_item item, lludp_bytes content)
{
    struct batch_item *items = array_extend(batch->items, batch->count, sizeof *items);
    item.offset = batch->contents.size;
    item.size = content.size;
    buffer_append(&batch->contents, content.data, content.size);
    batch->is_out_of_memory |= !items || batch->contents.failed;
    if (items) {
        batch->items = items;
        items[batch->count++] = item;
    }
}

void import_batch_add_asset(struct import_batch *batch, lludp_uuid id, enum asset_type type,
                            lludp_bytes content)
{
    add(batch, (struct batch_item){.id = id, .kind = BATCH_ASSET, .type = type}, content);
}

lludp_uuid import_batch_add_kept(struct import_batch *batch, lludp_bytes xml)
{
    const lludp_uuid id = storage_kept_id(xml);
    lludp_uuid *recent = &batch->recent_kept_ids[id.bytes[0] % IMPORT_RECENT_KEPT_COUNT];
    if (!lludp_uuid_equal(*recent, id))
        add(batch, (struct batch_item){.id = id, .kind = BATCH_KEPT}, xml);
    *recent = id;
    return id;
}

void import_batch_add_creator(struct import_batch *batch, lludp_uuid id, const char *description)
{
    if (!lludp_uuid_equal(id, batch->recent_creator_id))
        add(batch, (struct batch_item){.id = id, .kind = BATCH_CREATOR},
            (lludp_bytes){(const uint8_t *)description, strlen(description) + 1});
    batch->recent_creator_id = id;
}

bool import_batch_is_full(const struct import_batch *batch)
{
    return batch->contents.size + batch->count * sizeof *batch->items >= IMPORT_BATCH_BYTES;
}

static bool store_item(struct db *db, struct batch_item *item, lludp_bytes content,
                       struct error *error)
{
    if (item->kind == BATCH_ASSET)
        return assets_store(db, item->id, item->type, content, &item->outcome, error);
    if (item->kind == BATCH_KEPT)
        return storage_save_kept(db, item->id, content, error);
    return creators_save(db, item->id, (const char *)content.data, error);
}

static bool store_items(struct db *db, void *context, struct error *error)
{
    struct import_batch *batch = context;
    for (size_t i = 0; i < batch->count; i++) {
        struct batch_item *item = &batch->items[i];
        if (!store_item(db, item, (lludp_bytes){batch->contents.data + item->offset, item->size},
                        error))
            return false;
    }
    return true;
}

struct rehearsal {
    db_work *work;
    void *context;
    bool has_succeeded;
};

static bool work_and_fail(struct db *db, void *context, struct error *error)
{
    struct rehearsal *rehearsal = context;
    rehearsal->has_succeeded = rehearsal->work(db, rehearsal->context, error);
    return rehearsal->has_succeeded && error_set(error, "it was only a rehearsal");
}

bool import_rehearse(struct db *db, db_work *work, void *context, struct error *error)
{
    struct rehearsal rehearsal = {work, context, false};
    db_transaction(db, work_and_fail, &rehearsal, error);
    return rehearsal.has_succeeded;
}

bool import_batch_commit(struct import_batch *batch, struct db *db, struct import_report *report,
                         struct error *error)
{
    if (batch->is_out_of_memory)
        return error_no_memory(error);
    if (!(batch->is_rehearsal ? import_rehearse : db_transaction)(db, store_items, batch, error))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct batch_item *item = &batch->items[i];
        if (item->kind == BATCH_ASSET && item->outcome == ASSET_ID_TAKEN)
            import_report_remark(report, SKIPPED_ASSET,
                                 "%s: a different asset with this id is stored already, and stays",
                                 lludp_uuid_format(item->id).text);
        else if (item->kind == BATCH_ASSET)
            report->assets++;
    }
    batch->count = 0;
    buffer_clear(&batch->contents);
    return true;
}

void import_batch_free(struct import_batch *batch)
{
    free(batch->items);
    buffer_free(&batch->contents);
}
