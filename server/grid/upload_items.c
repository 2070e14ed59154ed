#include "grid/upload_items.h"

#include "base/permissions.h"

struct binding {
    const struct upload *upload;
    struct inventory_item *item;
    lludp_uuid item_id;
};

static bool create(struct db *db, void *context, struct error *error)
{
    const struct binding *binding = context;
    binding->item->asset_id = binding->upload->asset_id;
    return uploads_store(db, binding->upload, error) &&
           inventory_choose_folder(db, binding->item, error) &&
           inventory_create_item(db, binding->item, error);
}

bool upload_items_create(struct db *db, const struct upload *upload, struct inventory_item *item,
                         struct error *error)
{
    return db_transaction(db, create, &(struct binding){upload, .item = item}, error);
}

bool upload_items_check_change(enum asset_type held, uint32_t rights, enum asset_type given,
                               struct error *error)
{
    if (held != given)
        return error_set_kind(error, ERROR_REFUSED, "the item is of another type");
    return rights & PERMISSION_MODIFY ||
           error_set_kind(error, ERROR_REFUSED, "you may not modify the item");
}

static bool get_changeable(struct db *db, const struct upload *upload, lludp_uuid item_id,
                           struct kept_item *kept, struct error *error)
{
    return inventory_get_item(db, upload->account_id, item_id, kept, error) &&
           upload_items_check_change(kept->item.asset_type, inventory_owner_rights(&kept->item),
                                     upload->type, error);
}

bool upload_items_check_update(struct db *db, const struct upload *upload, lludp_uuid item_id,
                               struct error *error)
{
    struct kept_item kept;
    return get_changeable(db, upload, item_id, &kept, error);
}

static bool update(struct db *db, void *context, struct error *error)
{
    const struct binding *binding = context;
    struct upload upload = *binding->upload;
    struct kept_item kept;
    if (!get_changeable(db, &upload, binding->item_id, &kept, error))
        return false;
    upload.replaced_id = kept.item.asset_id;
    return uploads_store(db, &upload, error) &&
           inventory_set_asset(db, upload.account_id, binding->item_id, upload.asset_id, error);
}

bool upload_items_update(struct db *db, const struct upload *upload, lludp_uuid item_id,
                         struct error *error)
{
    return db_transaction(db, update, &(struct binding){upload, .item_id = item_id}, error);
}
