/* The world moves on while the asset is read, so whatever was checked on the region's thread before
 * is checked again afterwards. */
#include "region/rezzing.h"

#include <math.h>

#include "grid/inventory_notecard.h"
#include "region/agents.h"
#include "region/authority.h"
#include "region/border_moves.h"
#include "region/objects.h"
#include "region/wearing.h"
#include "world/attachments.h"

static const float EDGE_MARGIN_M = 0.01F;

static bool is_from_contents(const struct rezzing *rezzing)
{
    return !rezzing_is_from_inventory(rezzing) && lludp_uuid_is_null(rezzing->request.notecard_id);
}

bool rezzing_prepare(const struct region *region, const struct agent *agent,
                     struct rezzing *rezzing, struct error *error)
{
    const struct rez_request *request = &rezzing->request;
    rezzing->agent_id = agent->actor.id;
    rezzing->hold = &region->hold;
    if (lludp_uuid_is_null(request->holder_id))
        return true;
    const struct prim *holder = authority_find_prim_by_id(region, agent, request->holder_id);
    bool is_original;
    return is_from_contents(rezzing)
               ? contents_move_foresee(region, agent, holder, request->item_id, &rezzing->item,
                                       &rezzing->uses_item_up, error)
               : contents_move_foresee(region, agent, holder, request->notecard_id,
                                       &rezzing->notecard, &is_original, error);
}

static bool find_in_trash(struct db *db, const struct inventory_item *item, bool *is_in_trash,
                          struct error *error)
{
    struct kept_folder kept = {.folder = {.parent_id = item->folder_id, .type = FOLDER_PLAIN}};
    for (int depth = 0; depth < INVENTORY_MAX_DEPTH && kept.folder.type != FOLDER_TRASH &&
                        !lludp_uuid_is_null(kept.folder.parent_id);
         depth++) {
        if (!inventory_get_folder(db, item->owner_id, kept.folder.parent_id, &kept, error))
            return false;
    }
    *is_in_trash = kept.folder.type == FOLDER_TRASH;
    return true;
}

static bool read_own_item(struct db *db, struct rezzing *rezzing, struct error *error)
{
    struct inventory_item *item = &rezzing->item.item;
    if (!inventory_get_readable(db, rezzing->agent_id, rezzing->request.item_id, &rezzing->item,
                                error))
        return false;
    if (!lludp_uuid_equal(item->owner_id, rezzing->agent_id)) { /* the library's */
        item->owner_id = rezzing->agent_id;
        return true;
    }
    rezzing->uses_item_up = !(inventory_owner_rights(item) & PERMISSION_COPY);
    const bool is_link_target = !lludp_uuid_equal(item->id, rezzing->request.item_id);
    return rezzing->uses_item_up || !rezzing->request.clears_trash || is_link_target ||
           find_in_trash(db, item, &rezzing->uses_item_up, error);
}

static bool read_embedded_item(struct db *db, struct rezzing *rezzing, struct error *error)
{
    const struct rez_request *request = &rezzing->request;
    const struct inventory_item wanted = {.id = request->item_id, .owner_id = rezzing->agent_id};
    return (!lludp_uuid_is_null(request->holder_id) ||
            inventory_get_readable(db, rezzing->agent_id, request->notecard_id, &rezzing->notecard,
                                   error)) &&
           notecard_copy_item(db, &rezzing->notecard.item, &wanted, &rezzing->item, error);
}

bool rezzing_load(struct db *db, struct rezzing *rezzing, struct error *error)
{
    const bool has_item = rezzing_is_from_inventory(rezzing)
                              ? read_own_item(db, rezzing, error)
                              : is_from_contents(rezzing) || read_embedded_item(db, rezzing, error);
    return has_item && object_item_load_all(db, &rezzing->item.item, &rezzing->objects, error);
}

static float shift_inside_m(float low, float high, float size_m)
{
    return fmaxf(-low, 0) + fminf(size_m - EDGE_MARGIN_M - high, 0);
}

/* What was returned together may span the region, and could then hardly be aimed to fit. */
static void keep_inside(const struct world *world, const struct object_set *set)
{
    vec3s low = to_glm(object_root(set->objects[0])->position), high = low;
    for (size_t i = 1; i < set->count; i++) {
        const vec3s position = to_glm(object_root(set->objects[i])->position);
        low = glms_vec3_minv(low, position);
        high = glms_vec3_maxv(high, position);
    }
    const float east_m = shift_inside_m(low.x, high.x, (float)world->size_m);
    const float north_m = shift_inside_m(low.y, high.y, (float)world->size_m);
    for (size_t i = 0; i < set->count; i++) {
        object_root(set->objects[i])->position.x += east_m;
        object_root(set->objects[i])->position.y += north_m;
    }
}

static bool place(const struct region *region, const struct rezzing *rezzing, struct error *error)
{
    const struct object_set *set = &rezzing->objects;
    const struct object *first = set->objects[0];
    const struct aim *aim = &rezzing->request.aim;
    if (rezzing->request.restores)
        return first->attachment_point == 0 ||
               !glms_vec3_eqv(to_glm(object_root(first)->position),
                              to_glm(first->attachment_offset)) ||
               error_set_kind(error, ERROR_REFUSED, "it was last worn, and has no place here");
    if (!aiming_place(region->world, aim, set->objects, set->count, error))
        return false;
    if (set->count > 1)
        keep_inside(region->world, set);
    else
        border_moves_detain_new(region, set->objects[0]);
    return true;
}

static void label(const struct actor *actor, const struct rezzing *rezzing)
{
    const struct rez_request *request = &rezzing->request;
    const bool is_member = actor_membership(actor, request->group_id) != NULL;
    for (size_t i = 0; i < rezzing->objects.count; i++) {
        struct object *object = rezzing->objects.objects[i];
        object->group_id = is_member ? request->group_id : (lludp_uuid){{0}};
        if (rezzing_is_from_inventory(rezzing)) {
            object->folder_id = rezzing->item.item.folder_id;
        } else if (is_from_contents(rezzing) && !rezzing->uses_item_up &&
                   rezzing->objects.count == 1) {
            object->holder_id = request->holder_id;
            object->item_id = request->item_id;
        }
    }
}

static bool is_same_item(const struct inventory_item *a, const struct inventory_item *b,
                         struct error *error)
{
    return (lludp_uuid_equal(a->asset_id, b->asset_id) &&
            inventory_owner_rights(a) == inventory_owner_rights(b)) ||
           error_set_kind(error, ERROR_REFUSED, "the item has just changed; try again");
}

static bool is_free_to_use_up(const struct region *region, const struct agent *agent,
                              lludp_uuid item_id, struct error *error)
{
    if (attachments_find_item(&agent->avatar, item_id))
        return error_set_kind(error, ERROR_REFUSED, "you are wearing it; detach or drop it");
    return !worn_saves_await_item(&region->worn_saves, item_id) ||
           error_set_kind(error, ERROR_REFUSED, "its last changes are still being saved");
}

static bool claim_item(struct region *region, const struct agent *agent, struct rezzing *rezzing,
                       struct error *error)
{
    const struct rez_request *request = &rezzing->request;
    if (!is_from_contents(rezzing))
        return !rezzing->uses_item_up ||
               is_free_to_use_up(region, agent, rezzing->item.item.id, error);
    return contents_move_begin_out(
        region, agent, authority_find_prim_by_id(region, agent, request->holder_id),
        request->item_id, (lludp_uuid){{0}}, &rezzing->withdrawal, error);
}

bool rezzing_begin(struct region *region, const struct agent *agent, struct rezzing *rezzing,
                   struct error *error)
{
    if (!authority_is_present(agent, error))
        return false;
    if (!place(region, rezzing, error) || !claim_item(region, agent, rezzing, error))
        return false;
    label(&agent->actor, rezzing);
    rezzing->are_in_world =
        (!is_from_contents(rezzing) ||
         is_same_item(&rezzing->item.item, &rezzing->withdrawal.item.item, error)) &&
        addition_begin(region, &agent->actor, &rezzing->objects, error);
    if (!rezzing->are_in_world)
        contents_move_finish(region, &rezzing->withdrawal, false);
    return rezzing->are_in_world;
}

static bool remove_own_item(struct db *db, const struct inventory_item *loaded, struct error *error)
{
    struct kept_item now;
    return inventory_get_item(db, loaded->owner_id, loaded->id, &now, error) &&
           is_same_item(loaded, &now.item, error) &&
           inventory_remove_item(db, loaded->owner_id, loaded->id, error);
}

bool rezzing_write(struct db *db, struct rezzing *rezzing, struct error *error)
{
    struct object_save *holder = &rezzing->withdrawal.save;
    const bool removes_own = rezzing->uses_item_up && rezzing_is_from_inventory(rezzing);
    return (!removes_own || remove_own_item(db, &rezzing->item.item, error)) &&
           (!holder->copy || object_save_write(db, holder, error)) &&
           object_item_put_down(db, rezzing->hold, &rezzing->item.item, &rezzing->objects, error);
}

/* Whoever has logged in again during the commit may have put the item on. */
static void take_off(struct region *region, const struct rezzing *rezzing)
{
    const struct agent *owner = agents_find_by_id(region, rezzing->agent_id);
    struct object *worn =
        owner ? attachments_find_item(&owner->avatar, rezzing->item.item.id) : NULL;
    if (worn)
        wearing_take_off(region, worn);
}

void rezzing_finish(struct region *region, struct agent *agent, struct rezzing *rezzing,
                    bool is_committed)
{
    const struct object_set *set = &rezzing->objects;
    contents_move_finish(region, &rezzing->withdrawal, is_committed);
    if (is_committed && rezzing->uses_item_up && rezzing_is_from_inventory(rezzing))
        take_off(region, rezzing);
    for (size_t i = 0; is_committed && agent && rezzing->request.selects && i < set->count; i++)
        selections_offer(region, agent, set->objects[i]);
    addition_finish(region, set, is_committed);
}

void rezzing_free(struct rezzing *rezzing)
{
    if (rezzing->are_in_world)
        rezzing->objects.count = 0;
    object_set_free(&rezzing->objects);
}
