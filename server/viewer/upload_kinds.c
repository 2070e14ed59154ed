/* What each upload capability takes, and what it makes of it. Nothing costs money. */
#include "base/permissions.h"
#include "grid/inventory_rights.h"
#include "grid/upload_items.h"
#include "viewer/upload_call.h"

static const char NO_SCRIPT_ENGINE[] = "Saved as text. This server does not run scripts yet.";

static const char *text_at(const struct upload_call *call, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(call->document, key));
}

static lludp_uuid id_at(const struct upload_call *call, const char *key)
{
    return lludp_llsd_as_uuid(lludp_llsd_get(call->document, key));
}

static uint32_t mask_at(const struct upload_call *call, const char *key, uint32_t allowed)
{
    return (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(call->document, key)) & allowed;
}

static void reply_integer(struct upload_call *call, const char *key, uint32_t value)
{
    lludp_llsd_set(call->reply, key, lludp_llsd_integer((int32_t)value));
}

static bool parse_body(struct upload_call *call, struct error *error)
{
    if (lludp_llsd_parse(LLUDP_LLSD_AS_XML, call->upload.content, &call->document) ==
        LLUDP_NO_MEMORY)
        return error_no_memory(error);
    return lludp_llsd_type_of(call->document) == LLUDP_LLSD_MAP ||
           error_set_kind(error, ERROR_REFUSED, "the request must be an LLSD map, in XML");
}

static bool store_bake(struct db *db, struct upload_call *call, struct error *error)
{
    return uploads_store_bake(db, &call->upload, error);
}

/* New items. */

static void describe_new_item(struct upload_call *call)
{
    const struct inventory_item *item = &call->ticket->kept.item;
    lludp_llsd_set(call->reply, "new_asset", lludp_llsd_uuid(item->asset_id));
    lludp_llsd_set(call->reply, "new_inventory_item", lludp_llsd_uuid(item->id));
    reply_integer(call, "new_next_owner_mask", item->next_owner_mask);
    reply_integer(call, "new_group_mask", item->group_mask);
    reply_integer(call, "new_everyone_mask", item->everyone_mask);
    reply_integer(call, "upload_price", 0);
}

static bool store_file(struct db *db, struct upload_call *call, struct error *error)
{
    if (!upload_items_create(db, &call->upload, &call->ticket->kept.item, error))
        return false;
    describe_new_item(call);
    return true;
}

static bool check_model(struct db *db, struct upload_call *call, const lludp_llsd *resources,
                        struct error *error)
{
    return model_upload_prepare(&call->model, resources, &call->ticket->kept.item, error) &&
           uploads_check_room(db, call->upload.account_id, model_upload_bytes(&call->model), error);
}

static bool prepare_model(struct db *db, struct upload_call *call, struct error *error)
{
    return parse_body(call, error) && check_model(db, call, call->document, error);
}

static bool store_model(struct db *db, struct upload_call *call, struct error *error)
{
    if (!model_upload_store(db, &call->model, &call->ticket->kept.item, error))
        return false;
    describe_new_item(call);
    if (!lludp_uuid_is_null(call->model.texture_folder_id))
        lludp_llsd_set(call->reply, "new_texture_folder_id",
                       lludp_llsd_uuid(call->model.texture_folder_id));
    return true;
}

/* The first step of a model asks for its fee. Land counts an object by its prims. */
static bool plan_model(struct db *db, struct upload_call *call, struct error *error)
{
    static const struct upload_kind MODEL = {.prepare = prepare_model, .store = store_model};
    call->ticket->kind = &MODEL;
    if (!check_model(db, call, lludp_llsd_get(call->document, "asset_resources"), error))
        return false;
    lludp_llsd *costs = lludp_llsd_set(call->reply, "data", lludp_llsd_map());
    lludp_llsd_set(costs, "resource_cost", lludp_llsd_real(call->model.model.object->prim_count));
    return true;
}

static const struct file_type {
    const char *asset_name, *inventory_name;
    enum asset_type asset_type;
    enum inventory_type inventory_type;
} FILE_TYPES[] = {
    {"texture", "snapshot", ASSET_TEXTURE, INVENTORY_SNAPSHOT},
    {"texture", NULL, ASSET_TEXTURE, INVENTORY_TEXTURE},
    {"sound", NULL, ASSET_SOUND, INVENTORY_SOUND},
    {"animatn", NULL, ASSET_ANIMATION, INVENTORY_ANIMATION},
    {"animation", NULL, ASSET_ANIMATION, INVENTORY_ANIMATION},
    {"mesh", NULL, ASSET_OBJECT, INVENTORY_OBJECT},
};

static const struct file_type *file_type_of(const struct upload_call *call)
{
    for (size_t i = 0; i < sizeof FILE_TYPES / sizeof FILE_TYPES[0]; i++) {
        const struct file_type *type = &FILE_TYPES[i];
        if (strcmp(type->asset_name, text_at(call, "asset_type")) == 0 &&
            (!type->inventory_name ||
             strcmp(type->inventory_name, text_at(call, "inventory_type")) == 0))
            return type;
    }
    return NULL;
}

static bool plan_file(struct db *db, struct upload_call *call, struct error *error)
{
    if (!parse_body(call, error))
        return false;
    const struct file_type *type = file_type_of(call);
    if (!type)
        return error_set_kind(error, ERROR_REFUSED,
                              "only textures, sounds, animations and models can be uploaded");
    const char *name = text_at(call, "name");
    struct inventory_item item = inventory_new_item(call->upload.account_id, type->asset_type,
                                                    type->inventory_type, *name ? name : "Upload");
    item.description = text_at(call, "description");
    item.folder_id = id_at(call, "folder_id");
    item.group_mask = mask_at(call, "group_mask", PERMISSION_ALL);
    item.everyone_mask = mask_at(call, "everyone_mask", PERMISSION_COPY | PERMISSION_MOVE);
    item.next_owner_mask =
        inventory_next_owner_mask(&item, mask_at(call, "next_owner_mask", PERMISSION_ALL));
    inventory_keep_item(&call->ticket->kept, &item);
    reply_integer(call, "upload_price", 0);
    return type->asset_type == ASSET_OBJECT ? plan_model(db, call, error)
                                            : uploads_check_room(db, item.owner_id, 0, error);
}

/* Items that get a new asset. */

static bool plan_update(struct db *db, struct upload_call *call, struct error *error)
{
    if (!parse_body(call, error))
        return false;
    call->ticket->kept.item.id = id_at(call, "item_id");
    return upload_items_check_update(db, &call->upload, call->ticket->kept.item.id, error) &&
           uploads_check_room(db, call->upload.account_id, 0, error);
}

/* A viewer shows `errors` where a compiler's would be. */
static void describe_update(struct upload_call *call)
{
    lludp_llsd_set(call->reply, "new_inventory_item", lludp_llsd_uuid(call->ticket->kept.item.id));
    if (call->upload.type != ASSET_SCRIPT)
        return;
    lludp_llsd_set(call->reply, "compiled", lludp_llsd_boolean(false));
    lludp_llsd_append(lludp_llsd_set(call->reply, "errors", lludp_llsd_array()),
                      lludp_llsd_string(NO_SCRIPT_ENGINE));
}

static bool store_update(struct db *db, struct upload_call *call, struct error *error)
{
    describe_update(call);
    return upload_items_update(db, &call->upload, call->ticket->kept.item.id, error);
}

static bool refuse_in_prim(struct db *db, struct upload_call *call, struct error *error)
{
    (void)db, (void)call;
    return error_set_kind(error, ERROR_REFUSED,
                          "this server cannot yet save changes to an object's contents");
}

static const struct upload_kind KINDS[] = {
    {"UploadBakedTexture", ASSET_TEXTURE, .store = store_bake},
    {"NewFileAgentInventory", ASSET_UNKNOWN, plan_file, .store = store_file},
    {"UpdateNotecardAgentInventory", ASSET_NOTECARD, plan_update, .store = store_update},
    {"UpdateGestureAgentInventory", ASSET_GESTURE, plan_update, .store = store_update},
    {"UpdateSettingsAgentInventory", ASSET_SETTINGS, plan_update, .store = store_update},
    {"UpdateMaterialAgentInventory", ASSET_MATERIAL, plan_update, .store = store_update},
    {"UpdateScriptAgent", ASSET_SCRIPT, plan_update, .store = store_update},
    {"UpdateNotecardTaskInventory", ASSET_NOTECARD, .plan = refuse_in_prim},
    {"UpdateGestureTaskInventory", ASSET_GESTURE, .plan = refuse_in_prim},
    {"UpdateSettingsTaskInventory", ASSET_SETTINGS, .plan = refuse_in_prim},
    {"UpdateMaterialTaskInventory", ASSET_MATERIAL, .plan = refuse_in_prim},
    {"UpdateScriptTask", ASSET_SCRIPT, .plan = refuse_in_prim},
};

const struct upload_kind *upload_kind_named(const char *capability)
{
    const struct upload_kind *kind = KINDS;
    while (strcmp(kind->capability, capability) != 0)
        kind++;
    return kind;
}
