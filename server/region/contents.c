#include "region/contents.h"

#include "base/random.h"
#include "base/text.h"
#include "db/doubt.h"
#include "grid/asset_access.h"
#include "grid/upload_items.h"
#include "region/agents.h"
#include "region/authority.h"
#include "world/attachments.h"
#include "world/prim_items.h"

struct prim_item *contents_find(const struct prim *prim, lludp_uuid item_id, struct error *error)
{
    struct prim_item *item = prim ? prim_find_item(prim, item_id) : NULL;
    if (!item)
        error_set_kind(error, ERROR_NOT_FOUND, "no object here holds that item");
    return item;
}

/* Most assets can be fetched by anyone who knows their id, so it is told only to those who could
 * have the item itself. */
bool contents_may_be_read(const struct agent *agent, const struct prim *prim,
                          const struct prim_item *item)
{
    const enum asset_type type = (enum asset_type)item->asset_type;
    const uint32_t rights = rights_over_item(&agent->actor, prim->object, item);
    if (!rights_allow_opening(&agent->actor, prim->object))
        return false;
    return asset_is_public(type)
               ? rights_to_withdraw(&agent->actor, prim->object, item) != WITHDRAWAL_REFUSED
               : asset_may_be_read(type, rights);
}

struct inventory_item contents_describe(const struct prim *prim, const struct prim_item *item)
{
    const struct object *object = prim->object;
    const bool is_group_owned = ownership_is_by_group(object);
    struct inventory_item described = {
        .id = item->id,
        .folder_id = prim->id,
        .owner_id = is_group_owned ? (lludp_uuid){{0}} : object->owner_id,
        .asset_id = item->asset_id,
        .asset_type = (enum asset_type)item->asset_type,
        .inventory_type = item->inventory_type,
        .name = item->name,
        .description = item->description,
        .flags = item->flags,
        .created_unix_s = item->created_unix_s,
        .creator_id = item->creator_id,
        .last_owner_id = item->last_owner_id,
        .group_id = object->group_id,
        .is_group_owned = is_group_owned,
    };
    inventory_set_masks(&described, item->permissions);
    return described;
}

static bool check_room(const struct world *world, const struct object *object, struct error *error)
{
    if (object->wearer ? world->worn_item_count >= WORLD_MAX_WORN_ITEMS
                       : world->item_count >= WORLD_MAX_ITEMS)
        return error_set_kind(error, ERROR_REFUSED, "the objects of this region are full");
    if (object_item_count(object) >= OBJECT_MAX_ITEMS)
        return error_set_kind(error, ERROR_REFUSED, "an object can hold %d items",
                              OBJECT_MAX_ITEMS);
    struct burden burden = {.item_count = 1};
    for (const struct object *worn = object->wearer ? object->wearer->attachments : NULL; worn;
         worn = worn->next_worn)
        burden = burden_with(burden, worn);
    return burden_check(burden, error);
}

bool contents_have_place_for(const struct region *region, const struct agent *agent,
                             const struct prim *prim, const struct inventory_item *item,
                             struct error *error)
{
    if (!authority_finds(agent, prim, error))
        return false;
    if (inventory_is_link(item))
        return error_set_kind(error, ERROR_REFUSED, "an object cannot hold a link");
    if (attachments_find_item(&agent->avatar, item->id))
        return error_set_kind(error, ERROR_REFUSED, "you are wearing it; take it off first");
    /* A child might be wearing it in its own region. */
    if (item->asset_type == ASSET_OBJECT && !(inventory_owner_rights(item) & PERMISSION_COPY) &&
        !authority_is_present(agent, error))
        return false;
    return rights_allow_depositing(&agent->actor, prim->object, inventory_owner_rights(item),
                                   item->asset_type == ASSET_SCRIPT, error) &&
           changes_are_possible(region, prim, error) &&
           check_room(region->world, prim->object, error);
}

bool contents_insert(struct prim *prim, const struct inventory_item *item, struct error *error)
{
    struct prim_item held = {
        .id = random_uuid(),
        .asset_id = item->asset_id,
        .creator_id = item->creator_id,
        .last_owner_id = item->last_owner_id,
        .name = (char *)item->name,
        .description = (char *)item->description,
        .created_unix_s = item->created_unix_s,
        .permissions = inventory_masks(item),
        .flags = item->flags,
        .asset_type = (int8_t)item->asset_type,
        .inventory_type = (int8_t)item->inventory_type,
    };
    if (item->asset_type == ASSET_GESTURE)
        held.flags &= ~(uint32_t)ITEM_GESTURE_ACTIVE;
    if (!lludp_uuid_equal(item->owner_id, prim->object->owner_id))
        ownership_pass_item(&held, item->owner_id);
    return prim_items_add(prim, &held, error);
}

void contents_publish(struct region *region, struct prim *prim, int gained_count)
{
    struct world *world = region->world;
    *(prim->object->wearer ? &world->worn_item_count : &world->item_count) += (size_t)gained_count;
    changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);
    selections_publish(region, prim);
}

bool contents_add(struct region *region, const struct agent *agent, struct prim *prim,
                  const struct inventory_item *item, struct error *error)
{
    if (!contents_have_place_for(region, agent, prim, item, error) ||
        !contents_insert(prim, item, error))
        return false;
    contents_publish(region, prim, 1);
    return true;
}

static struct prim_item *find_for(const struct region *region, const struct agent *agent,
                                  const struct prim *prim, enum object_action action,
                                  lludp_uuid item_id, struct error *error)
{
    return authority_over_object(region, agent, prim, action, error)
               ? contents_find(prim, item_id, error)
               : NULL;
}

static bool check_text(const struct agent *agent, const struct prim *prim,
                       const struct prim_item *item, const struct inventory_item *wanted,
                       struct error *error)
{
    if (strcmp(wanted->name, item->name) == 0 &&
        strcmp(wanted->description, item->description) == 0)
        return true;
    if (!(rights_over_item(&agent->actor, prim->object, item) & PERMISSION_MODIFY))
        return error_set_kind(error, ERROR_REFUSED, "you may not modify the item");
    return (*wanted->name && text_is_printable(wanted->name)) ||
           error_set_kind(error, ERROR_REFUSED, "an item needs a name of printable characters");
}

bool contents_update(struct region *region, const struct agent *agent, struct prim *prim,
                     const struct inventory_item *wanted, struct error *error)
{
    struct prim_item *item =
        find_for(region, agent, prim, ACTION_CHANGE_CONTENTS, wanted->id, error);
    if (!item || !check_text(agent, prim, item, wanted, error))
        return false;
    const struct permissions old = item->permissions;
    const struct prim_item changed = {
        .name = (char *)wanted->name,
        .description = (char *)wanted->description,
        .permissions = permissions_with_terms(old, old.base & old.owner, inventory_masks(wanted)),
    };
    if ((memcmp(&changed.permissions, &old, sizeof old) != 0 &&
         !authority_over_object(region, agent, prim, ACTION_SET_TERMS, error)) ||
        !prim_items_update(prim, item, &changed, error))
        return false;
    contents_publish(region, prim, 0);
    return true;
}

bool contents_remove(struct region *region, const struct agent *agent, struct prim *prim,
                     lludp_uuid item_id, struct error *error)
{
    struct prim_item *item = find_for(region, agent, prim, ACTION_CHANGE_CONTENTS, item_id, error);
    if (!item)
        return false;
    prim_items_remove(prim, item);
    contents_publish(region, prim, -1);
    return true;
}

struct prim_item *contents_find_script(const struct region *region, const struct agent *agent,
                                       const struct prim *prim, lludp_uuid item_id,
                                       struct error *error)
{
    struct prim_item *item = find_for(region, agent, prim, ACTION_MODIFY, item_id, error);
    if (!item || item->asset_type == ASSET_SCRIPT)
        return item;
    error_set_kind(error, ERROR_REFUSED, "the item is not a script");
    return NULL;
}

bool contents_set_script_stopped(struct region *region, const struct agent *agent,
                                 struct prim *prim, lludp_uuid item_id, bool is_stopped,
                                 struct error *error)
{
    struct prim_item *script = contents_find_script(region, agent, prim, item_id, error);
    if (script && script->is_stopped != is_stopped) {
        script->is_stopped = is_stopped;
        changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);
    }
    return script;
}

static struct prim *prim_to_change(const struct region *region, struct contents_change *change,
                                   struct error *error)
{
    const struct agent *agent = agents_find_viewer_of(region, change->agent_id);
    struct prim *prim = authority_find_prim_by_id(region, agent, change->prim_id);
    const struct prim_item *item =
        find_for(region, agent, prim, ACTION_OPEN, change->item_id, error);
    if (!item || !upload_items_check_change((enum asset_type)item->asset_type,
                                            rights_over_item(&agent->actor, prim->object, item),
                                            change->type, error))
        return NULL;
    change->replaced_id = item->asset_id;
    return prim;
}

bool contents_check(const struct region *region, struct contents_change *change,
                    struct error *error)
{
    return prim_to_change(region, change, error);
}

bool contents_apply(struct region *region, struct contents_change *change, struct error *error)
{
    struct prim *prim = prim_to_change(region, change, error);
    if (!prim)
        return false;
    prim_find_item(prim, change->item_id)->asset_id = change->asset_id;
    prim->contents_serial++;
    contents_publish(region, prim, 0);
    return object_save_begin(region, prim->object, &change->save, error);
}

static bool save(struct db *db, void *context, struct error *error)
{
    return object_save_write(db, context, error);
}

bool contents_save(struct db *db, struct contents_change *change, struct error *error)
{
    return db_repeatable_transaction(db, save, &change->save, error);
}
