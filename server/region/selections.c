/* Local ids are never used again, so an entry may outlive its prim. Such entries are dropped when
 * the selection is full. */
#include "region/selections.h"

#include <stdlib.h>

#include "base/array.h"
#include "region/state.h"
#include "world/space.h"

struct selected {
    uint32_t local_id;
    bool holds, is_offer;
};

static struct prim *find_prim(const struct world *world, uint32_t local_id)
{
    struct prim *prim = world_find_prim(world, local_id);
    return prim ? prim : prim_index_find_local_id(&world->worn_index, local_id);
}

/* Gives the place where it is, or belongs. */
static bool find_entry(const struct selection *selection, uint32_t local_id, uint32_t *place)
{
    uint32_t low = 0, high = selection->count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (selection->entries[middle].local_id < local_id)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low < selection->count && selection->entries[low].local_id == local_id;
}

static void update_entry(struct region *region, struct prim *prim, struct selected *entry,
                         bool holds)
{
    if (entry->holds && !holds && !prim->object->wearer &&
        object_has_flag(prim->object, LLUDP_OBJECT_PHYSICAL))
        disturbances_add(&region->world->disturbances, space_prim_bounds(prim));
    prim->hold_count = (uint16_t)(prim->hold_count + holds - entry->holds);
    entry->holds = holds;
    if (entry->is_offer) {
        entry->is_offer = prim->is_offered = false;
        region->observer.prim_changed(prim, LLUDP_CHANGED_DESCRIPTION, region->observer.context);
    }
}

static void release(struct region *region, struct selected *entry)
{
    struct prim *prim = find_prim(region->world, entry->local_id);
    if (prim) {
        prim->selection_count--;
        update_entry(region, prim, entry, false);
    }
}

static void drop_stale(const struct world *world, struct selection *selection)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < selection->count; i++) {
        if (find_prim(world, selection->entries[i].local_id))
            selection->entries[kept++] = selection->entries[i];
    }
    selection->count = kept;
}

bool selections_add(struct region *region, struct agent *agent, struct prim *prim, bool holds,
                    struct error *error)
{
    struct selection *selection = &agent->selection;
    uint32_t place;
    if (selection->count == SELECTION_MAX_PRIMS && !find_entry(selection, prim->local_id, &place))
        drop_stale(region->world, selection);
    if (!find_entry(selection, prim->local_id, &place)) {
        if (selection->count == SELECTION_MAX_PRIMS)
            return error_set_kind(error, ERROR_REFUSED, "you have %d prims selected already",
                                  SELECTION_MAX_PRIMS);
        struct selected *entries =
            array_extend(selection->entries, selection->count, sizeof *entries);
        if (!entries)
            return error_no_memory(error);
        selection->entries = entries;
        memmove(&entries[place + 1], &entries[place],
                (selection->count++ - place) * sizeof *entries);
        entries[place] = (struct selected){.local_id = prim->local_id};
        prim->selection_count++;
    }
    update_entry(region, prim, &selection->entries[place], holds);
    return true;
}

void selections_offer(struct region *region, struct agent *owner, struct object *object)
{
    struct prim *root = object_root(object);
    struct error ignored;
    uint32_t place;
    /* A full selection would be searched for stale entries once for each object of a rez. */
    if (owner->selection.count < SELECTION_MAX_PRIMS &&
        selections_add(region, owner, root, false, &ignored) &&
        find_entry(&owner->selection, root->local_id, &place))
        owner->selection.entries[place].is_offer = root->is_offered = true;
}

void selections_remove(struct region *region, struct agent *agent, uint32_t local_id)
{
    struct selection *selection = &agent->selection;
    uint32_t place;
    if (!find_entry(selection, local_id, &place))
        return;
    struct selected *entry = &selection->entries[place];
    release(region, entry);
    memmove(entry, entry + 1, (--selection->count - place) * sizeof *entry);
    if (selection->count == 0)
        selections_clear(region, agent);
}

void selections_clear(struct region *region, struct agent *agent)
{
    for (uint32_t i = 0; i < agent->selection.count; i++)
        release(region, &agent->selection.entries[i]);
    free(agent->selection.entries);
    agent->selection = (struct selection){0};
}

static void tell_selectors(const struct region *region, const struct prim *prim,
                           void (*tell)(struct agent *selector, const struct prim *prim))
{
    if (prim->selection_count == 0)
        return;
    struct agent *agent;
    FOR_EACH_VIEWER(agent, region)
    {
        uint32_t place;
        if (find_entry(&agent->selection, prim->local_id, &place))
            tell(agent, prim);
    }
}

void selections_publish(struct region *region, const struct prim *prim)
{
    tell_selectors(region, prim, region->observer.properties_changed);
}

void selections_publish_physics(struct region *region, const struct prim *prim)
{
    tell_selectors(region, prim, region->observer.physics_changed);
}

void selections_publish_object(struct region *region, const struct object *object)
{
    for (uint32_t i = 0; i < object->prim_count; i++)
        selections_publish(region, object->prims[i]);
}
