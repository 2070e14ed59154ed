/* Fetching folders and items, and creating a folder.
 *
 * Whose inventory is read follows from the capability and its session. An owner that the request
 * names is never believed. */
#include "grid/inventory.h"
#include "viewer/capability_call.h"

#include <stdlib.h>

enum { MAX_FOLDERS_PER_FETCH = 256 }; /* viewers ask for 10 */

struct listing {
    lludp_llsd *categories;
    lludp_llsd *items;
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

static void list_category(const struct inventory_folder *folder, void *context)
{
    struct listing *listing = context;
    lludp_llsd *map = lludp_llsd_append(listing->categories, lludp_llsd_map());
    set_uuid(map, "category_id", folder->id);
    set_uuid(map, "parent_id", folder->parent_id);
    lludp_llsd_set(map, "name", lludp_llsd_string(folder->name));
    set_integer(map, "type_default", folder->type);
    set_integer(map, "version", folder->version);
}

static void list_item(const struct inventory_item *item, void *context)
{
    struct listing *listing = context;
    lludp_llsd *map = lludp_llsd_append(listing->items, lludp_llsd_map());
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

/* The null folder stands for items that have lost theirs, of which there are never any. */
static bool describe_folder(struct db *db, lludp_uuid owner_id, const lludp_llsd *query,
                            lludp_llsd *description, struct error *error)
{
    lludp_uuid folder_id = get_uuid(query, "folder_id");
    struct listing listing = {lludp_llsd_set(description, "categories", lludp_llsd_array()),
                              lludp_llsd_set(description, "items", lludp_llsd_array())};
    struct inventory_visitor visitor = {
        .folder = is_wanted(query, "fetch_folders") ? list_category : NULL,
        .item = is_wanted(query, "fetch_items") ? list_item : NULL,
        .context = &listing,
    };
    struct inventory_summary summary = {0};
    if (!lludp_uuid_is_null(folder_id) &&
        !inventory_list_folder(db, owner_id, folder_id, &visitor, &summary, error))
        return false;
    set_uuid(description, "folder_id", folder_id);
    set_uuid(description, "owner_id", owner_id);
    set_integer(description, "version", summary.version);
    set_integer(description, "descendents", summary.child_count);
    return true;
}

static void add_bad_folder(lludp_llsd *reply, lludp_llsd **bad_folders, lludp_uuid folder_id)
{
    if (!*bad_folders)
        *bad_folders = lludp_llsd_set(reply, "bad_folders", lludp_llsd_array());
    lludp_llsd *bad = lludp_llsd_append(*bad_folders, lludp_llsd_map());
    set_uuid(bad, "folder_id", folder_id);
    lludp_llsd_set(bad, "error", lludp_llsd_string("no such folder"));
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

static bool describe_folders(struct db *db, const struct capability_call *call, lludp_uuid owner_id,
                             lludp_llsd *reply, struct error *error)
{
    const lludp_llsd *queries = lludp_llsd_get(call->body, "folders");
    if (!is_array(queries, "folders", error))
        return false;
    if (lludp_llsd_count(queries) > MAX_FOLDERS_PER_FETCH)
        return error_set_kind(error, ERROR_REFUSED, "ask for at most %d folders at a time",
                              MAX_FOLDERS_PER_FETCH);

    lludp_llsd *folders = lludp_llsd_set(reply, "folders", lludp_llsd_array());
    lludp_llsd *bad_folders = NULL;
    for (size_t i = 0; i < lludp_llsd_count(queries); i++) {
        const lludp_llsd *query = lludp_llsd_at(queries, i);
        if (was_asked_earlier(queries, i))
            continue;
        lludp_llsd *description = lludp_llsd_map();
        set_uuid(description, "agent_id", call->session.agent_id);
        if (describe_folder(db, owner_id, query, description, error)) {
            lludp_llsd_append(folders, description);
            continue;
        }
        lludp_llsd_free(description);
        if (error->kind != ERROR_NOT_FOUND)
            return false;
        add_bad_folder(reply, &bad_folders, get_uuid(query, "folder_id"));
    }
    return true;
}

static bool describe_items(struct db *db, const struct capability_call *call, lludp_uuid owner_id,
                           lludp_llsd *reply, struct error *error)
{
    const lludp_llsd *queries = lludp_llsd_get(call->body, "items");
    if (!is_array(queries, "items", error))
        return false;
    size_t count = lludp_llsd_count(queries);
    lludp_uuid *ids = calloc(count + 1, sizeof *ids);
    if (!ids)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        ids[i] = get_uuid(lludp_llsd_at(queries, i), "item_id");

    set_uuid(reply, "agent_id", call->session.agent_id);
    struct listing listing = {.items = lludp_llsd_set(reply, "items", lludp_llsd_array())};
    struct inventory_visitor visitor = {.item = list_item, .context = &listing};
    bool listed = inventory_list_items(db, owner_id, ids, count, &visitor, error);
    free(ids);
    return listed;
}

typedef bool inventory_action(struct db *db, const struct capability_call *call,
                              lludp_uuid owner_id, lludp_llsd *reply, struct error *error);

static void answer(struct db *db, const struct capability_call *call, lludp_uuid owner_id,
                   inventory_action *act)
{
    struct error error;
    lludp_llsd *reply = lludp_llsd_map();
    if (act(db, call, owner_id, reply, &error)) {
        http_reply_llsd(call->request, reply);
    } else {
        lludp_llsd_free(reply);
        capability_reply_error(call->request, &error);
    }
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

static bool create_folder(struct db *db, const struct capability_call *call, lludp_uuid owner_id,
                          lludp_llsd *reply, struct error *error)
{
    const lludp_llsd *type = lludp_llsd_get(call->body, "type");
    struct inventory_folder folder = {
        .id = get_uuid(call->body, "folder_id"),
        .parent_id = get_uuid(call->body, "parent_id"),
        .name = lludp_llsd_as_string(lludp_llsd_get(call->body, "name")),
        .type = type ? lludp_llsd_as_integer(type) : FOLDER_PLAIN,
    };
    if (!inventory_create_folder(db, owner_id, &folder, error))
        return false;
    set_uuid(reply, "folder_id", folder.id);
    set_uuid(reply, "parent_id", folder.parent_id);
    set_integer(reply, "type", folder.type);
    lludp_llsd_set(reply, "name", lludp_llsd_string(folder.name));
    return true;
}

void capability_create_folder(struct db *db, const struct capability_call *call)
{
    answer(db, call, call->session.agent_id, create_folder);
}
