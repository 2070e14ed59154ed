/* An item is what its owner has last seen and edited, so it wins over the asset. */
#include "region/object_items.h"

#include "base/random.h"
#include "base/text.h"
#include "formats/object_asset.h"
#include "grid/former_ids.h"
#include "grid/uploads.h"
#include "region/objects.h"
#include "region/storage.h"
#include "world/ownership.h"

static bool read_asset(struct db *db, const struct inventory_item *item, struct reading *reading,
                       struct object_set *set, struct error *error)
{
    struct asset asset;
    if (item->asset_type != ASSET_OBJECT)
        return error_set_kind(error, ERROR_REFUSED, "it is not an object");
    if (!assets_load(db, item->asset_id, &asset, error))
        return false;
    struct buffer xml = {.data = asset.data, .size = asset.size, .capacity = asset.size};
    const bool is_read = asset.type == ASSET_OBJECT
                             ? object_asset_read(reading, &xml, set, error)
                             : error_set_kind(error, ERROR_REFUSED, "its asset is not an object");
    buffer_free(&xml);
    reading_free(reading);
    return is_read;
}

/* What its owner had under another id has not changed hands. */
static bool reclaim(struct db *db, const struct object_set *set, lludp_uuid owner_id,
                    struct error *error)
{
    for (size_t i = 0; i < set->count; i++) {
        struct object *object = set->objects[i];
        bool is_former = false;
        if (!lludp_uuid_equal(object->owner_id, owner_id) &&
            !former_ids_hold(db, owner_id, object->owner_id, &is_former, error))
            return false;
        if (is_former)
            object->owner_id = owner_id;
    }
    return true;
}

static bool follow_item(const struct object_set *set, const struct inventory_item *item,
                        struct error *error)
{
    const struct item_terms terms = {item->owner_id, item->last_owner_id, inventory_masks(item),
                                     item->flags};
    ownership_follow_item(set->objects, set->count, &terms);
    for (size_t i = 0; i < set->count; i++)
        object_renew_ids(set->objects[i]);
    if (set->count != 1)
        return true;
    struct prim *root = object_root(set->objects[0]);
    root->sale_type = item->sale_type;
    root->sale_price = item->sale_price;
    return prim_set_field(root, PRIM_NAME, text_bytes(item->name), error) &&
           prim_set_field(root, PRIM_DESCRIPTION, text_bytes(item->description), error);
}

static lludp_uuid name_kept(lludp_bytes xml, void *context)
{
    (void)context;
    return storage_kept_id(xml);
}

bool object_item_load_all(struct db *db, const struct inventory_item *item, struct object_set *set,
                          struct error *error)
{
    return read_asset(db, item, &(struct reading){.keep = name_kept}, set, error) &&
           reclaim(db, set, item->owner_id, error) && follow_item(set, item, error);
}

struct object *object_item_load(struct db *db, const struct inventory_item *item,
                                struct error *error)
{
    struct object_set set = {0};
    struct object *object = NULL;
    const bool is_read = object_item_load_all(db, item, &set, error);
    if (is_read && set.count != 1)
        error_set_kind(error, ERROR_REFUSED, "it is several objects in one item");
    else if (is_read)
        object = set.objects[--set.count];
    object_set_free(&set);
    return object;
}

struct keeper {
    struct db *db;
    bool has_failed;
    struct error *error;
};

static lludp_uuid save_kept(lludp_bytes xml, void *context)
{
    struct keeper *keeper = context;
    const lludp_uuid id = storage_kept_id(xml);
    if (!keeper->has_failed)
        keeper->has_failed = !storage_save_kept(keeper->db, id, xml, keeper->error);
    return id;
}

static bool save_all_kept(struct db *db, const struct inventory_item *item, struct error *error)
{
    struct keeper keeper = {.db = db, .error = error};
    struct object_set set = {0};
    const bool is_read =
        read_asset(db, item, &(struct reading){.keep = save_kept, .context = &keeper}, &set, error);
    object_set_free(&set);
    return is_read && !keeper.has_failed;
}

bool object_item_put_down(struct db *db, const struct region_hold *hold,
                          const struct inventory_item *item, const struct object_set *set,
                          struct error *error)
{
    return save_all_kept(db, item, error) && addition_write(db, hold, set, error);
}

static bool load_kept(lludp_uuid kept_id, struct buffer *xml, void *db, struct error *error)
{
    return storage_load_kept(db, kept_id, xml, error);
}

bool object_item_has_room(size_t count, size_t *parts, const struct object *object)
{
    *parts += object->prim_count + object_item_count(object);
    return count == 0 || (count < OBJECT_ASSET_MAX_OBJECTS && *parts <= OBJECT_ITEM_MAX_PARTS);
}

/* What all of them allow. */
static struct permissions masks_of(const struct object_set *set)
{
    struct permissions all = ownership_item_masks(set->objects[0]);
    for (size_t i = 1; i < set->count; i++)
        all = ownership_join_masks(all, ownership_item_masks(set->objects[i]));
    return all;
}

static struct inventory_item item_for(const struct object_set *set, const struct packing *packing)
{
    const struct object *object = set->objects[0];
    const struct prim *root = object_root(object);
    const char *name = prim_text(root, PRIM_NAME);
    const struct permissions masks = masks_of(set);
    struct inventory_item item = inventory_new_item(packing->owner_id, ASSET_OBJECT,
                                                    INVENTORY_OBJECT, *name ? name : "Object");
    item.asset_id = random_uuid();
    item.description = prim_text(root, PRIM_DESCRIPTION);
    item.folder_id = packing->folder_id;
    item.flags = set->count > 1 ? ITEM_SEVERAL_OBJECTS : object->attachment_point;
    item.creator_id = root->creator_id;
    item.last_owner_id = root->last_owner_id;
    inventory_set_masks(&item, masks);
    item.sale_type = root->sale_type;
    item.sale_price = root->sale_price;
    return item;
}

static bool store_asset(struct db *db, const struct object_set *set,
                        const struct inventory_item *item, bool may_exceed_quota,
                        struct error *error)
{
    struct buffer xml = {0};
    const bool is_stored =
        object_asset_write_set(&xml, set, &(struct kept_source){load_kept, db}, error) &&
        uploads_store(db,
                      &(struct upload){.account_id = item->owner_id,
                                       .asset_id = item->asset_id,
                                       .type = ASSET_OBJECT,
                                       .content = buffer_bytes(&xml),
                                       .is_checked = true,
                                       .may_exceed_quota = may_exceed_quota},
                      error);
    buffer_free(&xml);
    return is_stored;
}

bool object_item_pack(struct db *db, const struct object_set *set, const struct packing *packing,
                      struct kept_item *packed, struct error *error)
{
    const struct inventory_item item = item_for(set, packing);
    inventory_keep_item(packed, &item);
    return store_asset(db, set, &item, packing->is_beyond_refusal, error);
}

bool object_item_create(struct db *db, const struct object_set *set, const struct packing *packing,
                        struct kept_item *created, struct error *error)
{
    return object_item_pack(db, set, packing, created, error) &&
           inventory_choose_folder(db, &created->item, error) &&
           (packing->is_beyond_refusal ? inventory_force_item
                                       : inventory_create_item)(db, &created->item, error);
}

bool object_item_replace(struct db *db, struct object *object, lludp_uuid item_id,
                         struct kept_item *stored, struct error *error)
{
    struct kept_item old;
    if (!inventory_get_item(db, object->owner_id, item_id, &old, error) ||
        !save_all_kept(db, &old.item, error))
        return false;
    const struct packing packing = {object->owner_id, .folder_id = old.item.folder_id};
    struct inventory_item item = item_for(OBJECT_SET_OF(object), &packing);
    item.id = item_id;
    item.created_unix_s = old.item.created_unix_s;
    item.creator_id = old.item.creator_id;
    inventory_keep_item(stored, &item);
    return store_asset(db, OBJECT_SET_OF(object), &item, false, error) &&
           inventory_replace_item(db, &stored->item, error);
}
