/* Fetching folders and items, and creating a folder.
 *
 * Whose inventory is read follows from the capability and its session. An owner that the request
 * names is never believed. */
#include "grid/inventory.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_spool.h"

enum { MAX_FOLDERS_PER_FETCH = 256 }; /* viewers ask for 10 */

/* One folder can take hundreds of megabytes to describe, so replies are spooled. */
struct fetch {
    const struct capability_call *call;
    lludp_uuid owner_id;
    struct llsd_spool reply;
};

static void set_uuid(lludp_llsd *map, const char *key, lludp_uuid id)
{
    lludp_llsd_set(map, key, lludp_llsd_uuid(id));
}

static void set_integer(lludp_llsd *map, const char *key, int32_t value)
{
    lludp_llsd_set(map, key, lludp_llsd_integer(value));
}

static lludp_uuid get_uuid(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_uuid(lludp_llsd_get(map, key));
}

static void list_category(const struct inventory_folder *folder, void *reply)
{
    lludp_llsd *map = lludp_llsd_map();
    set_uuid(map, "category_id", folder->id);
    set_uuid(map, "parent_id", folder->parent_id);
    lludp_llsd_set(map, "name", lludp_llsd_string(folder->name));
    set_integer(map, "type_default", folder->type);
    set_integer(map, "version", folder->version);
    spool_value(reply, map);
}

lludp_llsd *capability_describe_item(const struct inventory_item *item)
{
    lludp_llsd *map = lludp_llsd_map();
    set_uuid(map, "item_id", item->id);
    set_uuid(map, "parent_id", item->folder_id);
    set_uuid(map, "asset_id", item->asset_id);
    lludp_llsd_set(map, "name", lludp_llsd_string(item->name));
    lludp_llsd_set(map, "desc", lludp_llsd_string(item->description));
    set_integer(map, "type", item->asset_type);
    set_integer(map, "inv_type", item->inventory_type);
    set_integer(map, "flags", (int32_t)item->flags);
    set_integer(map, "created_at", (int32_t)item->created_unix_s);

    lludp_llsd *sale = lludp_llsd_set(map, "sale_info", lludp_llsd_map());
    set_integer(sale, "sale_type", item->sale_type);
    set_integer(sale, "sale_price", item->sale_price);

    lludp_llsd *permissions = lludp_llsd_set(map, "permissions", lludp_llsd_map());
    set_uuid(permissions, "creator_id", item->creator_id);
    set_uuid(permissions, "owner_id", item->owner_id);
    set_uuid(permissions, "last_owner_id", item->last_owner_id);
    set_uuid(permissions, "group_id", item->group_id);
    lludp_llsd_set(permissions, "is_owner_group", lludp_llsd_boolean(item->is_group_owned));
    set_integer(permissions, "base_mask", (int32_t)item->base_mask);
    set_integer(permissions, "owner_mask", (int32_t)item->owner_mask);
    set_integer(permissions, "group_mask", (int32_t)item->group_mask);
    set_integer(permissions, "everyone_mask", (int32_t)item->everyone_mask);
    set_integer(permissions, "next_owner_mask", (int32_t)item->next_owner_mask);
    return map;
}

static void list_item(const struct inventory_item *item, void *reply)
{
    spool_value(reply, capability_describe_item(item));
}

static bool is_array(const lludp_llsd *value, const char *name, struct error *error)
{
    return lludp_llsd_type_of(value) == LLUDP_LLSD_ARRAY ||
           error_set_kind(error, ERROR_REFUSED, "the body must have an array named %s", name);
}

static bool is_wanted(const lludp_llsd *query, const char *key)
{
    const lludp_llsd *flag = lludp_llsd_get(query, key);
    return !flag || lludp_llsd_as_boolean(flag);
}

static void spool_member(struct llsd_spool *reply, const char *key, lludp_llsd *value)
{
    spool_markup(reply, "<key>");
    spool_markup(reply, key);
    spool_markup(reply, "</key>");
    spool_value(reply, value);
}

/* The null folder stands for items that have lost theirs, of which there are never any. */
static bool list_children(struct db *db, const struct fetch *fetch, lludp_uuid folder_id,
                          struct inventory_visitor visitor, struct inventory_summary *summary,
                          struct error *error)
{
    return lludp_uuid_is_null(folder_id) ||
           inventory_list_folder(db, fetch->owner_id, folder_id, &visitor, summary, error);
}

static bool describe_folder(struct db *db, struct fetch *fetch, const lludp_llsd *query,
                            struct error *error)
{
    struct llsd_spool *reply = &fetch->reply;
    const lludp_uuid id = get_uuid(query, "folder_id");
    const struct inventory_visitor folders = {
        .folder = is_wanted(query, "fetch_folders") ? list_category : NULL, .context = reply};
    const struct inventory_visitor items = {
        .item = is_wanted(query, "fetch_items") ? list_item : NULL, .context = reply};
    struct inventory_summary summary = {0};
    spool_markup(reply, "<map><key>categories</key><array>");
    if (!list_children(db, fetch, id, folders, &summary, error))
        return false;
    spool_markup(reply, "</array><key>items</key><array>");
    if (!list_children(db, fetch, id, items, &summary, error))
        return false;
    spool_markup(reply, "</array>");
    spool_member(reply, "agent_id", lludp_llsd_uuid(fetch->call->session.agent_id));
    spool_member(reply, "folder_id", lludp_llsd_uuid(id));
    spool_member(reply, "owner_id", lludp_llsd_uuid(fetch->owner_id));
    spool_member(reply, "version", lludp_llsd_integer(summary.version));
    spool_member(reply, "descendents", lludp_llsd_integer(summary.child_count));
    spool_markup(reply, "</map>");
    return true;
}

static void list_bad_folders(struct llsd_spool *reply, const lludp_uuid *ids, size_t count)
{
    lludp_llsd *array = lludp_llsd_array();
    for (size_t i = 0; i < count; i++) {
        lludp_llsd *bad = lludp_llsd_append(array, lludp_llsd_map());
        set_uuid(bad, "folder_id", ids[i]);
        lludp_llsd_set(bad, "error", lludp_llsd_string("no such folder"));
    }
    spool_member(reply, "bad_folders", array);
}

/* Listing a folder once keeps a reply no larger than the inventory. */
static bool was_asked_earlier(const lludp_llsd *queries, size_t index)
{
    lludp_uuid id = get_uuid(lludp_llsd_at(queries, index), "folder_id");
    for (size_t i = 0; i < index; i++) {
        if (lludp_uuid_equal(id, get_uuid(lludp_llsd_at(queries, i), "folder_id")))
            return true;
    }
    return false;
}

static bool describe_folders(struct db *db, void *context, struct error *error)
{
    struct fetch *fetch = context;
    const lludp_llsd *queries = lludp_llsd_get(fetch->call->body, "folders");
    if (!is_array(queries, "folders", error))
        return false;
    if (lludp_llsd_count(queries) > MAX_FOLDERS_PER_FETCH)
        return error_set_kind(error, ERROR_REFUSED, "ask for at most %d folders at a time",
                              MAX_FOLDERS_PER_FETCH);

    lludp_uuid bad_ids[MAX_FOLDERS_PER_FETCH];
    size_t bad_count = 0;
    spool_markup(&fetch->reply, "<map><key>folders</key><array>");
    for (size_t i = 0; i < lludp_llsd_count(queries) && !fetch->reply.has_failed; i++) {
        const lludp_llsd *query = lludp_llsd_at(queries, i);
        const lludp_uuid id = get_uuid(query, "folder_id");
        struct kept_folder folder;
        if (was_asked_earlier(queries, i))
            continue;
        if (lludp_uuid_is_null(id) ||
            inventory_get_folder(db, fetch->owner_id, id, &folder, error)) {
            if (!describe_folder(db, fetch, query, error))
                return false;
        } else if (error->kind == ERROR_NOT_FOUND) {
            bad_ids[bad_count++] = id;
        } else {
            return false;
        }
    }
    spool_markup(&fetch->reply, "</array>");
    if (bad_count > 0)
        list_bad_folders(&fetch->reply, bad_ids, bad_count);
    spool_markup(&fetch->reply, "</map>");
    return true;
}

static bool describe_items(struct db *db, void *context, struct error *error)
{
    struct fetch *fetch = context;
    const lludp_llsd *queries = lludp_llsd_get(fetch->call->body, "items");
    if (!is_array(queries, "items", error))
        return false;
    const struct inventory_visitor visitor = {.item = list_item, .context = &fetch->reply};
    spool_markup(&fetch->reply, "<map>");
    spool_member(&fetch->reply, "agent_id", lludp_llsd_uuid(fetch->call->session.agent_id));
    spool_markup(&fetch->reply, "<key>items</key><array>");
    for (size_t i = 0; i < lludp_llsd_count(queries); i++) {
        const lludp_uuid id = get_uuid(lludp_llsd_at(queries, i), "item_id");
        if (!inventory_list_items(db, fetch->owner_id, &id, 1, &visitor, error))
            return false;
    }
    spool_markup(&fetch->reply, "</array></map>");
    return true;
}

static void answer(struct db *db, const struct capability_call *call, lludp_uuid owner_id,
                   db_work *describe)
{
    struct error error;
    struct fetch fetch = {.call = call, .owner_id = owner_id};
    if (!db_snapshot(db, describe, &fetch, &error) ||
        !spool_reply(&fetch.reply, call->request, &error))
        capability_reply_error(call->request, &error);
    spool_free(&fetch.reply);
}

void capability_fetch_folders(struct db *db, const struct capability_call *call)
{
    answer(db, call, call->session.agent_id, describe_folders);
}

void capability_fetch_library_folders(struct db *db, const struct capability_call *call)
{
    answer(db, call, INVENTORY_LIBRARY_OWNER, describe_folders);
}

void capability_fetch_items(struct db *db, const struct capability_call *call)
{
    answer(db, call, call->session.agent_id, describe_items);
}

void capability_fetch_library_items(struct db *db, const struct capability_call *call)
{
    answer(db, call, INVENTORY_LIBRARY_OWNER, describe_items);
}

void capability_create_folder(struct db *db, const struct capability_call *call)
{
    const lludp_llsd *type = lludp_llsd_get(call->body, "type");
    struct inventory_folder folder = {
        .id = get_uuid(call->body, "folder_id"),
        .parent_id = get_uuid(call->body, "parent_id"),
        .name = lludp_llsd_as_string(lludp_llsd_get(call->body, "name")),
        .type = type ? lludp_llsd_as_integer(type) : FOLDER_PLAIN,
    };
    struct error error;
    if (!inventory_create_folder(db, call->session.agent_id, &folder, &error)) {
        capability_reply_error(call->request, &error);
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    set_uuid(reply, "folder_id", folder.id);
    set_uuid(reply, "parent_id", folder.parent_id);
    set_integer(reply, "type", folder.type);
    lludp_llsd_set(reply, "name", lludp_llsd_string(folder.name));
    http_reply_llsd(call->request, reply);
}
