#include "region/contents.h"

#include "grid/upload_items.h"
#include "region/state.h"
#include "region/storage_form.h"

bool contents_check(const struct region *region, struct contents_change *change,
                    struct error *error)
{
    const struct prim *prim = world_find_prim_by_id(region->world, change->prim_id);
    const bool is_own = prim && lludp_uuid_equal(prim->object->owner_id, change->agent_id);
    const struct prim_item *item = is_own ? prim_find_item(prim, change->item_id) : NULL;
    if (!item)
        return error_set_kind(error, ERROR_NOT_FOUND, "no object of yours holds that item");
    change->replaced_id = item->asset_id;
    if (prim->object->wearer)
        return error_set_kind(error, ERROR_REFUSED,
                              "the contents of an attachment cannot be changed; drop it first");
    return upload_items_check_change((enum asset_type)item->asset_type,
                                     item->permissions.base & item->permissions.owner, change->type,
                                     error) &&
           changes_are_possible(region, prim, error);
}

bool contents_apply(struct region *region, struct contents_change *change, struct error *error)
{
    if (!contents_check(region, change, error))
        return false;
    struct prim *prim = world_find_prim_by_id(region->world, change->prim_id);
    prim_find_item(prim, change->item_id)->asset_id = change->asset_id;
    prim->contents_serial++;
    changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);

    change->hold = region->hold;
    change->snapshot = (struct object_snapshot){.id = object_root(prim->object)->id,
                                                .owner_id = prim->object->owner_id};
    stored_object_encode(&change->snapshot.record, prim->object);
    return !change->snapshot.record.failed || error_no_memory(error);
}

static bool save(struct db *db, void *context, struct error *error)
{
    const struct contents_change *change = context;
    return storage_update_objects(db, &change->hold, &change->snapshot, 1, error);
}

bool contents_save(struct db *db, struct contents_change *change, struct error *error)
{
    return db_transaction(db, save, change, error);
}
