/* GetObjectCost, ResourceCostSelected and GetObjectPhysicsData. Land holds a number of prims
 * whatever their detail, so every cost is a count of prims. Ids that name no prim are left out. */
#include <stdlib.h>

#include "region/authority.h"
#include "viewer/capability_call.h"
#include "viewer/subjects.h"

struct cost {
    size_t prims, colliding, physical;
};

static void add_cost(struct cost *cost, const struct prim *prim)
{
    const struct object *object = prim->object;
    cost->prims++;
    if (object->wearer || prim->pcode != LLUDP_PCODE_PRIM)
        return;
    cost->physical += object_has_flag(object, LLUDP_OBJECT_PHYSICAL);
    cost->colliding +=
        prim->physics_shape != PHYSICS_SHAPE_NONE && !object_has_flag(object, LLUDP_OBJECT_PHANTOM);
}

static void add_object_cost(struct cost *cost, const struct object *object)
{
    for (size_t i = 0; i < object->prim_count; i++)
        add_cost(cost, object->prims[i]);
}

static void set_count(lludp_llsd *map, const char *key, size_t count)
{
    lludp_llsd_set(map, key, lludp_llsd_real((double)count));
}

static lludp_llsd *add_entry(lludp_llsd *reply, const struct prim *prim)
{
    return lludp_llsd_set(reply, lludp_uuid_format(prim->id).text, lludp_llsd_map());
}

typedef void describer(struct prim *const *prims, size_t count, lludp_llsd *reply);

static void describe_costs(struct prim *const *prims, size_t count, lludp_llsd *reply)
{
    struct cost whole = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || prims[i]->object != prims[i - 1]->object) {
            whole = (struct cost){0};
            add_object_cost(&whole, prims[i]->object);
        }
        struct cost own = {0};
        add_cost(&own, prims[i]);
        lludp_llsd *entry = add_entry(reply, prims[i]);
        set_count(entry, "resource_cost", own.prims);
        set_count(entry, "physics_cost", own.colliding);
        set_count(entry, "linked_set_resource_cost", whole.prims);
        set_count(entry, "linked_set_physics_cost", whole.colliding);
        lludp_llsd_set(entry, "resource_limiting_type", lludp_llsd_string("legacy"));
    }
}

static void describe_total(struct cost cost, lludp_llsd *reply)
{
    lludp_llsd *selected = lludp_llsd_set(reply, "selected", lludp_llsd_map());
    set_count(selected, "streaming", cost.prims);
    set_count(selected, "physics", cost.colliding);
    set_count(selected, "simulation", cost.physical);
}

static void describe_objects_total(struct prim *const *prims, size_t count, lludp_llsd *reply)
{
    struct cost cost = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || prims[i]->object != prims[i - 1]->object)
            add_object_cost(&cost, prims[i]->object);
    }
    describe_total(cost, reply);
}

static void describe_prims_total(struct prim *const *prims, size_t count, lludp_llsd *reply)
{
    struct cost cost = {0};
    for (size_t i = 0; i < count; i++)
        add_cost(&cost, prims[i]);
    describe_total(cost, reply);
}

static void describe_physics(struct prim *const *prims, size_t count, lludp_llsd *reply)
{
    for (size_t i = 0; i < count; i++) {
        const struct prim_physics physics = prim_physics(prims[i]);
        lludp_llsd *entry = add_entry(reply, prims[i]);
        lludp_llsd_set(entry, "PhysicsShapeType", lludp_llsd_integer(prims[i]->physics_shape));
        lludp_llsd_set(entry, "Density", lludp_llsd_real(physics.density_kg_per_m3));
        lludp_llsd_set(entry, "Friction", lludp_llsd_real(physics.friction));
        lludp_llsd_set(entry, "Restitution", lludp_llsd_real(physics.restitution));
        lludp_llsd_set(entry, "GravityMultiplier", lludp_llsd_real(physics.gravity_multiplier));
    }
}

struct asking {
    struct http_request *request;
    describer *describe;
    size_t count;
    lludp_uuid ids[];
};

static int compare_objects(const void *a, const void *b)
{
    const uint32_t first = object_root((*(struct prim *const *)a)->object)->local_id;
    const uint32_t second = object_root((*(struct prim *const *)b)->object)->local_id;
    return (first > second) - (first < second);
}

/* The prims of an object are put together, so that it is counted once. */
static void answer(struct agent *agent, void *frontend, void *context)
{
    const struct region *region = ((const struct frontend *)frontend)->region;
    struct asking *asking = context;
    struct prim **prims = calloc(asking->count + 1, sizeof(struct prim *));
    lludp_llsd *reply = prims ? lludp_llsd_map() : NULL;
    if (prims) {
        size_t count = 0;
        for (size_t i = 0; agent && i < asking->count; i++) {
            prims[count] = authority_find_prim_by_id(region, agent, asking->ids[i]);
            count += prims[count] != NULL;
        }
        qsort(prims, count, sizeof(struct prim *), compare_objects);
        asking->describe(prims, count, reply);
    }
    http_reply_llsd(asking->request, reply);
    free(prims);
    free(asking);
}

static void ask(const struct capability_call *call, const char *key, describer *describe)
{
    const lludp_llsd *ids = lludp_llsd_get(call->body, key);
    const size_t count = lludp_llsd_count(ids);
    if (lludp_llsd_type_of(ids) != LLUDP_LLSD_ARRAY || count > COSTS_PER_REQUEST) {
        struct error error;
        error_set_kind(&error, ERROR_REFUSED, "%s must be an array of at most %d ids", key,
                       COSTS_PER_REQUEST);
        capability_reply_error(call->request, &error);
        return;
    }
    struct asking *asking = malloc(sizeof *asking + count * sizeof(lludp_uuid));
    if (asking) {
        *asking = (struct asking){call->request, describe, count};
        for (size_t i = 0; i < count; i++)
            asking->ids[i] = lludp_llsd_as_uuid(lludp_llsd_at(ids, i));
    }
    if (!capability_call_region(call, answer, asking))
        free(asking);
}

void capability_object_cost(const struct capabilities_config *config,
                            const struct capability_call *call)
{
    (void)config;
    ask(call, "object_ids", describe_costs);
}

void capability_selection_cost(const struct capabilities_config *config,
                               const struct capability_call *call)
{
    (void)config;
    if (lludp_llsd_get(call->body, "selected_prims"))
        ask(call, "selected_prims", describe_prims_total);
    else
        ask(call, "selected_roots", describe_objects_total);
}

void capability_object_physics(const struct capabilities_config *config,
                               const struct capability_call *call)
{
    (void)config;
    ask(call, "object_ids", describe_physics);
}
