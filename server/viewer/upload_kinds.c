/* What each upload capability takes, and what it makes of it. */
#include "base/permissions.h"
#include "grid/inventory_rights.h"
#include "grid/reports.h"
#include "grid/statements.h"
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

/* The fee is charged with the asset. This only spares the user an upload that would be refused. */
static bool quote(struct db *db, struct upload_call *call, size_t fee_count, struct error *error)
{
    struct economy economy;
    int64_t balance;
    if (!economy_read(db, &economy, error) ||
        !statements_balance(db, call->upload.account_id, &balance, error))
        return false;
    const int64_t price = (int64_t)fee_count * economy.upload_fee;
    if (price > balance)
        return ledger_refuse_lack(price, balance, error);
    call->ticket->fee = economy.upload_fee;
    call->ticket->quoted_price = price;
    reply_integer(call, "upload_price", (uint32_t)price);
    return true;
}

/* A viewer says what it has told its user that a file costs. */
static bool check_expected_price(const struct upload_call *call, struct error *error)
{
    const lludp_llsd *expected = lludp_llsd_get(call->document, "expected_upload_cost");
    return !expected || lludp_llsd_as_integer(expected) >= call->ticket->quoted_price ||
           error_set_kind(error, ERROR_REFUSED, "an upload costs %lld, not %d",
                          (long long)call->ticket->quoted_price,
                          (int)lludp_llsd_as_integer(expected));
}

static void describe_new_item(struct upload_call *call, int64_t price)
{
    const struct inventory_item *item = &call->ticket->kept.item;
    lludp_llsd_set(call->reply, "new_asset", lludp_llsd_uuid(item->asset_id));
    lludp_llsd_set(call->reply, "new_inventory_item", lludp_llsd_uuid(item->id));
    reply_integer(call, "new_next_owner_mask", item->next_owner_mask);
    reply_integer(call, "new_group_mask", item->group_mask);
    reply_integer(call, "new_everyone_mask", item->everyone_mask);
    reply_integer(call, "upload_price", (uint32_t)price);
}

static bool store_file(struct db *db, struct upload_call *call, struct error *error)
{
    call->upload.is_charged = true;
    if (!upload_items_create(db, &call->upload, &call->ticket->kept.item, error))
        return false;
    describe_new_item(call, call->ticket->fee);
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
    const int64_t price = (int64_t)model_upload_fee_count(&call->model, false) * call->ticket->fee;
    if (price > call->ticket->quoted_price)
        return error_set_kind(error, ERROR_REFUSED, "it has more textures than its fee was for");
    if (!model_upload_store(db, &call->model, &call->ticket->kept.item, error))
        return false;
    describe_new_item(call, price);
    if (!lludp_uuid_is_null(call->model.texture_folder_id))
        lludp_llsd_set(call->reply, "new_texture_folder_id",
                       lludp_llsd_uuid(call->model.texture_folder_id));
    return true;
}

/* The first step of a model asks for its fee. Land counts an object by its prims. */
static bool plan_model(struct db *db, struct upload_call *call, struct error *error)
{
    static const struct upload_kind MODEL = {.store = {{GRID_HASHING, .on_queue = prepare_model},
                                                       {GRID_COMMITS, .on_queue = store_model}}};
    call->ticket->kind = &MODEL;
    if (!check_model(db, call, lludp_llsd_get(call->document, "asset_resources"), error) ||
        !quote(db, call, model_upload_fee_count(&call->model, true), error))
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
    return type->asset_type == ASSET_OBJECT
               ? plan_model(db, call, error)
               : uploads_check_room(db, item.owner_id, 0, error) && quote(db, call, 1, error) &&
                     check_expected_price(call, error);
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

/* Items in prims. The asset is committed first, then the object that names it. */

static bool plan_in_prim(struct db *db, struct upload_call *call, struct error *error)
{
    if (!parse_body(call, error))
        return false;
    call->ticket->kept.item.id = id_at(call, "item_id");
    call->ticket->prim_id = id_at(call, "task_id");
    return uploads_check_room(db, call->upload.account_id, 0, error);
}

static struct contents_change change_of(const struct upload_call *call)
{
    return (struct contents_change){call->upload.account_id, call->ticket->prim_id,
                                    call->ticket->kept.item.id, call->upload.type,
                                    .asset_id = call->upload.asset_id};
}

static bool check_in_prim(struct region *region, struct upload_call *call, struct error *error)
{
    call->change = change_of(call);
    return contents_check(region, &call->change, error);
}

static bool store_asset(struct db *db, struct upload_call *call, struct error *error)
{
    call->upload.replaced_id = call->change.replaced_id;
    return uploads_store(db, &call->upload, error);
}

static bool apply_in_prim(struct region *region, struct upload_call *call, struct error *error)
{
    return contents_apply(region, &call->change, error);
}

static bool save_prim(struct db *db, struct upload_call *call, struct error *error)
{
    describe_update(call);
    return contents_save(db, &call->change, error);
}

/* Abuse reports. */

static bool file_report(struct db *db, struct upload_call *call, struct error *error)
{
    return parse_body(call, error) &&
           abuse_reports_file(db, &call->session, call->config->region, call->document,
                              &call->ticket->report_number, error);
}

static bool store_screenshot(struct db *db, struct upload_call *call, struct error *error)
{
    return reports_attach_screenshot(db, call->ticket->report_number, call->session.agent_id,
                                     call->upload.content, error);
}

static const struct upload_kind REPORT = {
    .plan = {{GRID_COMMITS, .on_queue = file_report}},
    .store = {{GRID_COMMITS, .on_queue = store_screenshot}},
};

static const struct upload_kind BAKE = {.store = {{GRID_COMMITS, .on_queue = store_bake}}};

static const struct upload_kind NEW_FILE = {
    .plan = {{GRID_READS, .on_queue = plan_file}},
    .store = {{GRID_COMMITS, .on_queue = store_file}},
};

static const struct upload_kind UPDATE = {
    .plan = {{GRID_READS, .on_queue = plan_update}},
    .store = {{GRID_COMMITS, .on_queue = store_update}},
};

static const struct upload_kind UPDATE_IN_PRIM = {
    .plan = {{GRID_READS, .on_queue = plan_in_prim}, {.on_region = check_in_prim}},
    .store = {{.on_region = check_in_prim},
              {GRID_COMMITS, .on_queue = store_asset},
              {.on_region = apply_in_prim},
              {GRID_COMMITS, .on_queue = save_prim}},
};

static const struct named_kind {
    const char *capability;
    const struct upload_kind *kind;
    enum asset_type type;
} KINDS[] = {
    {"UploadBakedTexture", &BAKE, ASSET_TEXTURE},
    {"SendUserReportWithScreenshot", &REPORT, ASSET_TEXTURE},
    {"NewFileAgentInventory", &NEW_FILE, ASSET_UNKNOWN},
    {"UpdateNotecardAgentInventory", &UPDATE, ASSET_NOTECARD},
    {"UpdateNotecardTaskInventory", &UPDATE_IN_PRIM, ASSET_NOTECARD},
    {"UpdateGestureAgentInventory", &UPDATE, ASSET_GESTURE},
    {"UpdateGestureTaskInventory", &UPDATE_IN_PRIM, ASSET_GESTURE},
    {"UpdateSettingsAgentInventory", &UPDATE, ASSET_SETTINGS},
    {"UpdateSettingsTaskInventory", &UPDATE_IN_PRIM, ASSET_SETTINGS},
    {"UpdateMaterialAgentInventory", &UPDATE, ASSET_MATERIAL},
    {"UpdateMaterialTaskInventory", &UPDATE_IN_PRIM, ASSET_MATERIAL},
    {"UpdateScriptAgent", &UPDATE, ASSET_SCRIPT},
    {"UpdateScriptTask", &UPDATE_IN_PRIM, ASSET_SCRIPT},
};

void upload_kinds_start_ticket(struct upload_ticket *ticket, const char *capability)
{
    const struct named_kind *named = KINDS;
    while (strcmp(named->capability, capability) != 0)
        named++;
    ticket->kind = named->kind;
    ticket->kept.item.asset_type = named->type;
}
