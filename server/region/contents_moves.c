#include "region/contents_moves.h"

#include "base/random.h"
#include "region/agents.h"
#include "region/authority.h"
#include "world/prim_items.h"

/* Gives the copy's counterpart of the prim. NULL on failure. */
static struct prim *copy_for(const struct region *region, const struct prim *prim,
                             struct contents_move *move, struct error *error)
{
    if (!object_save_begin(region, prim->object, &move->save, error))
        return NULL;
    while (prim->object->prims[move->link] != prim)
        move->link++;
    return move->save.copy->prims[move->link];
}

static void reserve(struct region *region, struct object *object)
{
    if (object->wearer) {
        worn_saves_flush(region, object);
        worn_saves_supersede(&region->worn_saves, object->item_id);
        region->worn_saves.move_count++;
    }
    object->is_reserved = true;
}

bool contents_move_begin_in(struct region *region, const struct agent *agent, struct prim *prim,
                            const struct inventory_item *item, struct contents_move *move,
                            struct error *error)
{
    if (!contents_have_place_for(region, agent, prim, item, error))
        return false;
    *move = (struct contents_move){.prim_id = prim->id, .is_deposit = true};
    inventory_keep_item(&move->item, item);
    struct prim *copy = copy_for(region, prim, move, error);
    if (!copy || !contents_insert(copy, item, error)) {
        object_destroy(move->save.copy);
        return false;
    }
    reserve(region, prim->object);
    return true;
}

static struct inventory_item item_for(const struct agent *agent, const struct prim *prim,
                                      struct prim_item held)
{
    if (!lludp_uuid_equal(prim->object->owner_id, agent->actor.id))
        ownership_pass_item(&held, ownership_keeper_id(prim->object));
    struct inventory_item item = contents_describe(prim, &held);
    item.id = random_uuid();
    item.owner_id = agent->actor.id;
    item.group_id = (lludp_uuid){{0}};
    item.is_group_owned = false;
    if (!*item.name)
        item.name = "Item";
    return item;
}

bool contents_move_foresee(const struct region *region, const struct agent *agent,
                           const struct prim *prim, lludp_uuid item_id, struct kept_item *item,
                           bool *is_original, struct error *error)
{
    const struct prim_item *held = authority_over_object(region, agent, prim, ACTION_OPEN, error)
                                       ? contents_find(prim, item_id, error)
                                       : NULL;
    if (!held)
        return false;
    const enum withdrawal withdrawal = rights_to_withdraw(&agent->actor, prim->object, held);
    if (withdrawal == WITHDRAWAL_REFUSED)
        return error_set_kind(error, ERROR_REFUSED, "you may neither copy nor take the item");
    const struct inventory_item own = item_for(agent, prim, *held);
    inventory_keep_item(item, &own);
    *is_original = withdrawal == WITHDRAWAL_OF_ORIGINAL;
    return true;
}

bool contents_move_begin_out(struct region *region, const struct agent *agent, struct prim *prim,
                             lludp_uuid item_id, lludp_uuid folder_id, struct contents_move *move,
                             struct error *error)
{
    *move = (struct contents_move){0};
    bool is_original = false;
    if (!contents_move_foresee(region, agent, prim, item_id, &move->item, &is_original, error))
        return false;
    move->prim_id = prim->id;
    move->item.item.folder_id = folder_id;
    if (!is_original)
        return true;
    struct prim *copy = copy_for(region, prim, move, error);
    if (!copy)
        return false;
    prim_items_remove(copy, prim_find_item(copy, item_id));
    reserve(region, prim->object);
    return true;
}

/* The item was read before the object was reserved, so it is read again. */
static bool take_from_inventory(struct db *db, const struct inventory_item *item,
                                struct error *error)
{
    struct kept_item now;
    if (!inventory_get_item(db, item->owner_id, item->id, &now, error))
        return false;
    if (!lludp_uuid_equal(now.item.asset_id, item->asset_id))
        return error_set_kind(error, ERROR_REFUSED, "the item has just changed; try again");
    return inventory_remove_item(db, item->owner_id, item->id, error);
}

bool contents_move_write(struct db *db, struct contents_move *move, struct error *error)
{
    struct inventory_item *item = &move->item.item;
    if (move->save.copy && !object_save_write(db, &move->save, error))
        return false;
    return move->is_deposit
               ? take_from_inventory(db, item, error)
               : inventory_choose_folder(db, item, error) && inventory_create_item(db, item, error);
}

/* An attachment may have gone meanwhile, with its wearer. */
void contents_move_finish(struct region *region, struct contents_move *move, bool is_committed)
{
    if (!move->save.copy)
        return;
    struct agent *agent = agents_find_by_id(region, move->item.item.owner_id);
    struct prim *prim = authority_find_prim_by_id(region, agent, move->prim_id);
    if (prim)
        prim->object->is_reserved = false;
    if (prim && is_committed) {
        prim_items_swap(prim, move->save.copy->prims[move->link]);
        contents_publish(region, prim, move->is_deposit ? 1 : -1);
    }
    if (!lludp_uuid_is_null(move->save.item_id)) {
        region->worn_saves.move_count--;
        if (prim && is_committed)
            region->observer.item_received(agent, &move->save.item.item);
    }
    object_destroy(move->save.copy);
}
