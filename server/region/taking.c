/* The item is made from copies, which pass to the new owner while the originals stay as they are in
 * case the commit fails. */
#include "region/taking.h"

#include <stdlib.h>

#include "region/audit.h"
#include "region/authority.h"
#include "region/objects.h"

static const struct rule {
    enum object_action action;
    bool removes;
} RULES[] = {
    [TAKING_TAKE] = {ACTION_TAKE, true},
    [TAKING_COPY] = {ACTION_COPY, false},
    [TAKING_FORCED_COPY] = {ACTION_OVERRIDE, false},
    [TAKING_DELETE] = {ACTION_DELETE, true},
    [TAKING_RETURN] = {ACTION_RETURN, true},
};

/* NULL if it goes to the agent in the agent's own commit. */
static const char *reason_to_return(const struct taking *taking, const struct object *object)
{
    const bool is_keeper = lludp_uuid_equal(ownership_keeper_id(object), taking->agent_id);
    if (taking->kind == TAKING_RETURN)
        return is_keeper ? "you asked for it" : "someone who looks after that land asked for it";
    return taking->kind == TAKING_DELETE && !is_keeper ? "someone else chose to delete there"
                                                       : NULL;
}

static void note_use_of_power(const struct region *region, const struct agent *agent,
                              const char *deed, const struct object *object)
{
    audit_note(region, agent, "%s the object \"%s\" of %s", deed,
               prim_text(object_root(object), PRIM_NAME), lludp_uuid_format(object->owner_id).text);
}

bool taking_add(struct region *region, struct agent *agent, struct taking *taking,
                const struct prim *prim, struct error *error)
{
    if (!prim)
        return error_set_kind(error, ERROR_NOT_FOUND, "it is not in your region");
    if (!prim_is_root(prim))
        return true;
    if (!effort_remains(&agent->effort, error))
        return false;
    effort_spend_on(&agent->effort, prim->object, EFFORT_LOOKING);
    if (!authority_over_object(region, agent, prim, RULES[taking->kind].action, error))
        return false;
    struct object *object = prim->object;
    const bool is_copy_or_take = taking->kind != TAKING_DELETE && taking->kind != TAKING_RETURN;
    if (is_copy_or_take && agent->actor.god_level > 0 && !rights_as_owner(&agent->actor, object))
        note_use_of_power(region, agent, RULES[taking->kind].removes ? "took" : "copied", object);
    const char *reason = reason_to_return(taking, object);
    if (reason)
        return returns_send_back(region, object, reason) || error_no_memory(error);
    return (object_set_add(&taking->reserved, object) || error_no_memory(error)) &&
           objects_begin_removing(object, error);
}

static struct object_set next_reserved(const struct taking *taking, size_t count)
{
    return (struct object_set){taking->reserved.objects + taking->done_count, count};
}

bool taking_begin(struct region *region, struct taking *taking, struct error *error)
{
    taking->hold = &region->hold;
    struct object *const *reserved = taking->reserved.objects;
    size_t parts = 0;
    for (size_t i = taking->done_count;
         i < taking->reserved.count &&
         object_item_has_room(taking->copies.count, &parts, reserved[i]);
         i++) {
        struct object *copy = object_copy(reserved[i], error);
        if (!copy || !object_set_add(&taking->copies, copy)) {
            object_destroy(copy);
            return error_no_memory(error);
        }
        ownership_pass(copy, taking->agent_id);
    }
    return true;
}

/* Nobody is kept from deleting by a full quota. */
bool taking_write(struct db *db, struct taking *taking, struct error *error)
{
    const struct object_set originals = next_reserved(taking, taking->copies.count);
    const bool deletes = taking->kind == TAKING_DELETE;
    struct packing packing = {taking->agent_id, taking->folder_id, .is_beyond_refusal = deletes};
    return (!deletes || inventory_find_system_folder(db, taking->agent_id, FOLDER_TRASH,
                                                     &packing.folder_id, error)) &&
           (!RULES[taking->kind].removes || removal_write(db, taking->hold, &originals, error)) &&
           object_item_create(db, &taking->copies, &packing, &taking->item, error);
}

void taking_finish(struct region *region, struct taking *taking, bool is_committed)
{
    const struct object_set originals = next_reserved(taking, taking->copies.count);
    removal_finish(region, &originals, is_committed && RULES[taking->kind].removes);
    taking->done_count += originals.count;
    object_set_free(&taking->copies);
}

void taking_free(struct region *region, struct taking *taking)
{
    for (size_t i = taking->done_count; i < taking->reserved.count; i++)
        objects_finish_removing(region, taking->reserved.objects[i], false);
    free(taking->reserved.objects);
    object_set_free(&taking->copies);
}

bool taking_destroy(struct region *region, const struct agent *agent, const struct prim *prim,
                    struct error *error)
{
    if (!authority_over_object(region, agent, prim, ACTION_OVERRIDE, error))
        return false;
    note_use_of_power(region, agent, "destroyed", prim->object);
    return returns_discard(region, prim->object) || error_no_memory(error);
}
