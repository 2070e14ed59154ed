/* An offer has the id of the recipient's new item or folder. */
#include "grid/gifts.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/inventory_bundle.h"
#include "grid/post.h"

enum { ASSET_TYPE_OF_FOLDER = 8 };

static void pass_on(struct inventory_item *item, lludp_uuid recipient_id)
{
    inventory_set_masks(item, permissions_passed_on(inventory_masks(item)));
    item->last_owner_id = item->owner_id;
    item->owner_id = recipient_id;
    item->group_id = (lludp_uuid){{0}};
    item->is_group_owned = false;
    item->sale_type = 0;
    if (item->asset_type == ASSET_OBJECT)
        item->flags |= ITEM_PASSED_ON;
}

bool gifts_store_item(struct db *db, const struct inventory_item *item, lludp_uuid recipient_id,
                      lludp_uuid folder_id, struct kept_item *given, struct error *error)
{
    struct inventory_item copy = *item;
    if (!lludp_uuid_equal(copy.owner_id, recipient_id))
        pass_on(&copy, recipient_id);
    copy.id = random_uuid();
    copy.folder_id = folder_id;
    copy.created_unix_s = clock_unix_s();
    if (copy.asset_type == ASSET_GESTURE)
        copy.flags &= ~(uint32_t)ITEM_GESTURE_ACTIVE;
    if (!inventory_choose_folder(db, &copy, error))
        return false;
    inventory_keep_item(given, &copy);
    return inventory_create_item(db, &given->item, error);
}

bool gifts_announce(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "id", lludp_llsd_uuid(id));
    const bool is_posted =
        post_to_recipient(db, &(struct notice){NOTICE_INVENTORY, owner_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

struct giving {
    const struct gift *gift;
    struct gift_receipt *receipt;
    size_t entry_count;
    /* What the recipient has got. */
    lludp_uuid id;
    uint8_t asset_type;
    char name[INVENTORY_MAX_NAME_BYTES + 1];
};

static bool is_among(lludp_uuid id, const lludp_uuid *ids, size_t count)
{
    while (count && !lludp_uuid_equal(ids[count - 1], id))
        count--;
    return count > 0;
}

static bool is_chosen(const struct gift *gift, lludp_uuid id)
{
    return gift->id_count == 1 || is_among(id, gift->ids, gift->id_count);
}

static bool is_transferable(const struct inventory_item *item)
{
    return !inventory_is_link(item) && inventory_owner_rights(item) & PERMISSION_TRANSFER;
}

bool gifts_refuse_size(struct error *error)
{
    return error_set_kind(error, ERROR_REFUSED,
                          "a folder can be given with at most %d things in it", GIFT_MAX_ENTRIES);
}

static bool count_entry(struct giving *giving, struct error *error)
{
    return ++giving->entry_count <= GIFT_MAX_ENTRIES || gifts_refuse_size(error);
}

/* The limits of the recipient's inventory are in words for its owner. */
static bool blame_recipient(struct error *error)
{
    return error->kind == ERROR_REFUSED &&
           error_set_kind(error, ERROR_REFUSED, "their inventory has no room for it");
}

static bool hand_over(struct db *db, struct giving *giving, const struct inventory_item *item,
                      lludp_uuid folder_id, struct kept_item *given, struct error *error)
{
    const struct gift *gift = giving->gift;
    if (!count_entry(giving, error))
        return false;
    if (!gifts_store_item(db, item, gift->recipient_id, folder_id, given, error))
        return blame_recipient(error);
    if (inventory_owner_rights(item) & PERMISSION_COPY ||
        lludp_uuid_equal(item->owner_id, INVENTORY_LIBRARY_OWNER))
        return true;
    if (is_among(item->id, gift->busy_ids, gift->busy_count))
        return error_set_kind(error, ERROR_REFUSED, "you are wearing %s; take it off first",
                              item->name);
    if (gift->may_wear_any && item->asset_type == ASSET_OBJECT)
        return error_set_kind(error, ERROR_REFUSED,
                              "you are in another region, and may be wearing %s", item->name);
    giving->receipt->taken_ids[giving->receipt->taken_count++] = item->id;
    return inventory_remove_item(db, gift->giver_id, item->id, error);
}

static bool give_item(struct db *db, struct giving *giving, const struct inventory_item *item,
                      struct error *error)
{
    struct kept_item given;
    if (!is_transferable(item))
        return error_set_kind(error, ERROR_REFUSED, "you have no permission to transfer %s",
                              item->name);
    if (!hand_over(db, giving, item, (lludp_uuid){{0}}, &given, error))
        return false;
    giving->id = given.item.id;
    giving->asset_type = (uint8_t)item->asset_type;
    text_copy(giving->name, sizeof giving->name, item->name);
    return true;
}

/* The id of the recipient's copy of a folder among the first `count`; null if it has none. */
static lludp_uuid copy_of(const struct inventory_bundle *bundle, const lludp_uuid *copy_ids,
                          size_t count, lludp_uuid folder_id)
{
    for (size_t i = 0; i < count; i++) {
        if (lludp_uuid_equal(bundle->folders[i].folder.id, folder_id))
            return copy_ids[i];
    }
    return (lludp_uuid){{0}};
}

static bool copy_folders(struct db *db, struct giving *giving,
                         const struct inventory_bundle *bundle, lludp_uuid *copy_ids,
                         struct error *error)
{
    const lludp_uuid recipient_id = giving->gift->recipient_id;
    lludp_uuid root_id;
    if (!inventory_find_system_folder(db, recipient_id, FOLDER_ROOT, &root_id, error))
        return false;
    for (size_t i = 0; i < bundle->folder_count; i++) {
        const struct inventory_folder *folder = &bundle->folders[i].folder;
        struct inventory_folder copy = {
            .parent_id = i ? copy_of(bundle, copy_ids, i, folder->parent_id) : root_id,
            .name = folder->name,
            .type = FOLDER_PLAIN};
        if (lludp_uuid_is_null(copy.parent_id) || !is_chosen(giving->gift, folder->id))
            continue;
        if (i && !count_entry(giving, error))
            return false;
        if (!inventory_create_folder(db, recipient_id, &copy, error))
            return blame_recipient(error);
        copy_ids[i] = copy.id;
    }
    return true;
}

/* As in viewers, what cannot be transferred is left out. */
static bool give_folder(struct db *db, struct giving *giving, const struct inventory_bundle *bundle,
                        struct error *error)
{
    lludp_uuid copy_ids[BUNDLE_MAX_ENTRIES] = {0};
    if (bundle->is_cut)
        return gifts_refuse_size(error);
    if (bundle->folders[0].folder.type == FOLDER_ROOT)
        return error_set_kind(error, ERROR_REFUSED, "that is your whole inventory");
    if (!copy_folders(db, giving, bundle, copy_ids, error))
        return false;
    for (size_t i = 0; i < bundle->item_count; i++) {
        const struct inventory_item *item = &bundle->items[i].item;
        const lludp_uuid folder_id =
            copy_of(bundle, copy_ids, bundle->folder_count, item->folder_id);
        struct kept_item given;
        if (!lludp_uuid_is_null(folder_id) && is_chosen(giving->gift, item->id) &&
            is_transferable(item) && !hand_over(db, giving, item, folder_id, &given, error))
            return false;
    }
    giving->id = copy_ids[0];
    giving->asset_type = ASSET_TYPE_OF_FOLDER;
    text_copy(giving->name, sizeof giving->name, bundle->folders[0].name);
    return giving->entry_count > 0 ||
           error_set_kind(error, ERROR_REFUSED, "the folder holds nothing that you may transfer");
}

static bool give(struct db *db, struct giving *giving, struct error *error)
{
    const struct gift *gift = giving->gift;
    struct kept_item item;
    if (inventory_get_readable(db, gift->giver_id, gift->ids[0], &item, error))
        return give_item(db, giving, &item.item, error);
    struct inventory_bundle bundle = {0};
    const bool is_given =
        error->kind == ERROR_NOT_FOUND &&
        inventory_bundle_read(db, gift->giver_id, gift->ids[0], &bundle, error) &&
        (bundle.folder_count ? give_folder(db, giving, &bundle, error)
                             : error_set_kind(error, ERROR_REFUSED, "it is a broken link"));
    inventory_bundle_free(&bundle);
    return is_given;
}

static bool offer(struct db *db, const struct giving *giving, struct error *error)
{
    const struct gift *gift = giving->gift;
    uint8_t bucket[GIFT_ENTRY_BYTES] = {giving->asset_type};
    memcpy(bucket + 1, &giving->id, sizeof giving->id);
    const struct message message = {.dialog = DIALOG_GIFT_OFFERED,
                                    .sender_id = gift->giver_id,
                                    .sender_name = gift->giver_name,
                                    .recipient_id = gift->recipient_id,
                                    .id = giving->id,
                                    .text = giving->name,
                                    .bucket = {bucket, sizeof bucket}};
    return db_run(db,
                  "DELETE FROM gifts WHERE recipient_id = $1 AND id NOT IN (SELECT id FROM gifts"
                  " WHERE recipient_id = $1 ORDER BY given_at DESC LIMIT $2)",
                  DB_ARGUMENTS(db_uuid(gift->recipient_id), db_integer(GIFTS_MAX_UNANSWERED - 1)),
                  error) &&
           db_run(db,
                  "INSERT INTO gifts (recipient_id, id, giver_id, given_at)"
                  " VALUES ($1, $2, $3, $4)",
                  DB_ARGUMENTS(db_uuid(gift->recipient_id), db_uuid(giving->id),
                               db_uuid(gift->giver_id), db_integer(clock_unix_s())),
                  error) &&
           messages_send(db, &message, &giving->receipt->fate, error) &&
           messages_check_fate(giving->receipt->fate, error);
}

bool gifts_give(struct db *db, const struct gift *gift, struct gift_receipt *receipt,
                struct error *error)
{
    receipt->taken_count = 0;
    if (lludp_uuid_equal(gift->giver_id, gift->recipient_id))
        return error_set_kind(error, ERROR_REFUSED, "it is yours already");
    const struct message heading = {.dialog = DIALOG_GIFT_OFFERED,
                                    .sender_id = gift->giver_id,
                                    .recipient_id = gift->recipient_id};
    struct giving giving = {.gift = gift, .receipt = receipt};
    return messages_foresee(db, &heading, &receipt->fate, error) &&
           messages_check_fate(receipt->fate, error) &&
           (receipt->fate == MESSAGE_MUTED ||
            (give(db, &giving, error) && offer(db, &giving, error)));
}

/* Viewers do this themselves, but other clients do not. */
static bool discard(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    lludp_uuid trash_id;
    struct kept_item item;
    struct kept_folder folder;
    bool is_moved = false;
    if (!inventory_find_system_folder(db, owner_id, FOLDER_TRASH, &trash_id, error))
        return false;
    if (inventory_get_item(db, owner_id, id, &item, error)) {
        item.item.folder_id = trash_id;
        is_moved = inventory_replace_item(db, &item.item, error);
    } else if (error->kind == ERROR_NOT_FOUND &&
               inventory_get_folder(db, owner_id, id, &folder, error)) {
        folder.folder.parent_id = trash_id;
        is_moved = inventory_update_folder(db, owner_id, &folder.folder, error);
    }
    return is_moved ? gifts_announce(db, owner_id, id, error)
                    : error->kind == ERROR_NOT_FOUND || error->kind == ERROR_REFUSED;
}

bool gifts_answer(struct db *db, const struct message *answer, struct error *error)
{
    if (!db_run(db, "DELETE FROM gifts WHERE recipient_id = $1 AND id = $2 AND giver_id = $3",
                DB_ARGUMENTS(db_uuid(answer->sender_id), db_uuid(answer->id),
                             db_uuid(answer->recipient_id)),
                error))
        return false;
    if (db_changed_rows(db) == 0)
        return error_set_kind(error, ERROR_NOT_FOUND, "there is no such offer");
    const struct message reply = {.dialog = answer->dialog,
                                  .sender_id = answer->sender_id,
                                  .sender_name = answer->sender_name,
                                  .recipient_id = answer->recipient_id,
                                  .id = answer->id};
    return (answer->dialog == DIALOG_GIFT_ACCEPTED ||
            discard(db, answer->sender_id, answer->id, error)) &&
           messages_send(db, &reply, NULL, error);
}
