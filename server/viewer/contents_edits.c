/* Putting items into prims, changing them there, and taking them out.
 *
 * A viewer changes its own lists before it asks, and even deletes an item that it cannot copy. A
 * refusal therefore sends the listing again, and that item. Of an item that a message describes,
 * only the id is believed. */
#include <stdlib.h>

#include "base/text.h"
#include "grid/inventory_start.h"
#include "region/authority.h"
#include "region/contents_moves.h"
#include "viewer/inventory_messages.h"
#include "viewer/refusals.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum { KEY_ITEM_ID = 0 };

static const char PUTTING[] = "put that into the object", TAKING[] = "take that out of the object";

/* The prim that a request is about. It is looked up afresh after every wait. */
struct target {
    struct frontend *frontend;
    uint32_t local_id;
    bool is_stopped; /* a script that is put in */
};

static struct prim *prim_of(const struct target *target, const lludp_client *client)
{
    return authority_find_prim(target->frontend->region, agent_of(client), target->local_id);
}

static void refuse(lludp_client *client, const struct target *target, const char *action,
                   const struct error *error)
{
    const struct prim *prim = prim_of(target, client);
    refusals_add(&(struct refusals){.client = client, .action = action}, prim, error);
    if (prim)
        contents_listing_send(client, prim);
}

/* The new serial, for a sender that has not selected the prim. */
static void confirm(lludp_client *client, const struct target *target)
{
    lludp_client_send_properties(client, target->local_id);
}

static void confirm_deposit(lludp_client *client, const struct target *target)
{
    struct prim *prim = prim_of(target, client);
    struct error ignored; /* the item is no script */
    if (target->is_stopped && prim)
        contents_set_script_stopped(target->frontend->region, agent_of(client), prim,
                                    prim->items[prim->item_count - 1].id, true, &ignored);
    confirm(client, target);
}

/* Moves. */

struct moving {
    struct commit commit;
    struct target target;
    struct contents_move move;
};

static bool write_move(struct db *db, void *context, struct error *error)
{
    struct moving *moving = context;
    return contents_move_write(db, &moving->move, error);
}

static void report_move(lludp_client *client, const struct moving *moving)
{
    const struct commit *commit = &moving->commit;
    const struct inventory_item *item = &moving->move.item.item;
    const bool is_deposit = moving->move.is_deposit;
    if (is_deposit != commit->succeeded)
        inventory_send_item(client, item, 0, (lludp_uuid){{0}});
    if (!commit->succeeded) {
        refuse(client, &moving->target, is_deposit ? PUTTING : TAKING, &commit->error);
    } else if (is_deposit) {
        inventory_send_removal(client, item->id);
        confirm_deposit(client, &moving->target);
    } else {
        confirm(client, &moving->target);
    }
}

static void finish_move(lludp_client *client, struct commit *commit)
{
    struct moving *moving = (struct moving *)commit;
    contents_move_finish(moving->target.frontend->region, &moving->move, commit->succeeded);
    if (client)
        report_move(client, moving);
    free(moving);
}

/* NULL without memory. */
static struct moving *create_moving(struct target target, struct error *error)
{
    struct moving *moving = malloc(sizeof *moving);
    if (moving)
        *moving = (struct moving){{.write = write_move, .finish = finish_move}, .target = target};
    else
        error_no_memory(error);
    return moving;
}

static void on_move(lludp_client *client, const lludp_move_task_inventory *message, void *frontend)
{
    const struct target target = {frontend, .local_id = message->local_id};
    struct region *region = target.frontend->region;
    struct error error;
    struct moving *moving = create_moving(target, &error);
    if (moving &&
        contents_move_begin_out(region, agent_of(client), prim_of(&target, client),
                                message->item_id, message->folder_id, &moving->move, &error)) {
        commit_start(region, client, &moving->commit);
        return;
    }
    refuse(client, &target, TAKING, &error);
    free(moving);
}

/* Deposits. */

struct deposit {
    struct lookup lookup;
    struct target target;
    lludp_uuid agent_id, item_id;
    bool is_found;
    struct error error; /* if not */
    struct kept_item kept;
};

static bool read_item(struct db *db, void *context, struct error *error)
{
    struct deposit *deposit = context;
    deposit->is_found = inventory_get_readable(db, deposit->agent_id, deposit->item_id,
                                               &deposit->kept, &deposit->error);
    *error = deposit->error;
    return deposit->is_found || error->kind == ERROR_NOT_FOUND;
}

static void put_copy(lludp_client *client, const struct target *target,
                     const struct inventory_item *item)
{
    struct error error;
    if (contents_add(target->frontend->region, agent_of(client), prim_of(target, client), item,
                     &error))
        confirm_deposit(client, target);
    else
        refuse(client, target, PUTTING, &error);
}

static void put_original(lludp_client *client, const struct target *target,
                         const struct inventory_item *item)
{
    struct region *region = target->frontend->region;
    struct error error;
    struct moving *moving = create_moving(*target, &error);
    if (moving && contents_move_begin_in(region, agent_of(client), prim_of(target, client), item,
                                         &moving->move, &error)) {
        commit_start(region, client, &moving->commit);
        return;
    }
    inventory_send_item(client, item, 0, (lludp_uuid){{0}});
    refuse(client, target, PUTTING, &error);
    free(moving);
}

static void put_item(lludp_client *client, const struct lookup *lookup)
{
    const struct deposit *deposit = (const struct deposit *)lookup;
    struct inventory_item item = deposit->kept.item;
    const bool is_from_library = lludp_uuid_equal(item.owner_id, INVENTORY_LIBRARY_OWNER);
    item.owner_id = deposit->agent_id;
    if (!deposit->is_found)
        refuse(client, &deposit->target, PUTTING, &deposit->error);
    else if (is_from_library || inventory_owner_rights(&item) & PERMISSION_COPY)
        put_copy(client, &deposit->target, &item);
    else
        put_original(client, &deposit->target, &item);
}

static void start_deposit(lludp_client *client, struct target target, lludp_uuid item_id)
{
    const struct deposit deposit = {{.read = read_item, .reply = put_item, .replies_anyway = true},
                                    target,
                                    .agent_id = lludp_client_agent_id(client),
                                    .item_id = item_id};
    requests_look_up(client, &deposit.lookup, sizeof deposit);
}

static void on_update(lludp_client *client, const lludp_update_task_inventory *message,
                      void *frontend)
{
    const struct target target = {frontend, .local_id = message->local_id};
    struct prim *prim = prim_of(&target, client);
    const struct inventory_item wanted = {.id = message->item_id,
                                          .name = message->name,
                                          .description = message->description,
                                          .group_mask = message->group_mask,
                                          .everyone_mask = message->everyone_mask,
                                          .next_owner_mask = message->next_owner_mask};
    struct error error;
    if (message->key != KEY_ITEM_ID) {
        error_set_kind(&error, ERROR_REFUSED, "an item must be named by its id");
        refuse(client, &target, PUTTING, &error);
    } else if (!prim || !prim_find_item(prim, message->item_id)) {
        start_deposit(client, target, message->item_id);
    } else if (contents_update(target.frontend->region, agent_of(client), prim, &wanted, &error)) {
        confirm(client, &target);
    } else {
        refuse(client, &target, "change the item", &error);
    }
}

static void on_remove(lludp_client *client, const lludp_remove_task_inventory *message,
                      void *frontend)
{
    const struct target target = {frontend, .local_id = message->local_id};
    struct error error;
    if (contents_remove(target.frontend->region, agent_of(client), prim_of(&target, client),
                        message->item_id, &error))
        confirm(client, &target);
    else
        refuse(client, &target, "delete the item", &error);
}

/* New scripts. */

struct new_script {
    struct commit commit;
    struct target target;
    struct kept_item kept;
};

static bool store_script(struct db *db, void *context, struct error *error)
{
    struct new_script *script = context;
    return inventory_start_asset(db, &script->kept.item, NULL, error);
}

static void finish_script(lludp_client *client, struct commit *commit)
{
    struct new_script *script = (struct new_script *)commit;
    if (client && commit->succeeded)
        put_copy(client, &script->target, &script->kept.item);
    else if (client)
        refuse(client, &script->target, PUTTING, &commit->error);
    free(script);
}

static void on_rez_script(lludp_client *client, const lludp_rez_script *message, void *frontend)
{
    const struct target target = {frontend, message->object_local_id, !message->enabled};
    if (!lludp_uuid_is_null(message->item_id)) {
        start_deposit(client, target, message->item_id);
        return;
    }
    struct new_script *script = malloc(sizeof *script);
    if (!script)
        return;
    *script =
        (struct new_script){{.write = store_script, .finish = finish_script}, .target = target};
    const bool is_named = *message->name && text_is_printable(message->name);
    struct inventory_item item = inventory_new_item(
        message->agent_id, ASSET_SCRIPT, INVENTORY_SCRIPT, is_named ? message->name : "New Script");
    item.description = message->description;
    inventory_set_masks(&item, ownership_new_masks(message->group_mask, message->everyone_mask,
                                                   message->next_owner_mask));
    inventory_keep_item(&script->kept, &item);
    commit_start(target.frontend->region, client, &script->commit);
}

void contents_edits_subscribe(struct frontend *frontend)
{
    lludp_on_update_task_inventory(frontend->lludp, on_update, frontend);
    lludp_on_remove_task_inventory(frontend->lludp, on_remove, frontend);
    lludp_on_move_task_inventory(frontend->lludp, on_move, frontend);
    lludp_on_rez_script(frontend->lludp, on_rez_script, frontend);
}
