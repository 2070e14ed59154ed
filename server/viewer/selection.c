/* Selecting prims, and the properties that go to whoever has them selected. */
#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static lludp_object_physics_properties_object_data physics_of(const struct prim *prim)
{
    const struct prim_physics physics = prim_physics(prim);
    return (lludp_object_physics_properties_object_data){
        .local_id = prim->local_id,
        .density = physics.density_kg_per_m3,
        .friction = physics.friction,
        .gravity_multiplier = physics.gravity_multiplier,
        .restitution = physics.restitution,
        .physics_shape_type = prim->physics_shape,
    };
}

void selection_send_properties(struct agent *selector, const struct prim *prim)
{
    lludp_client_send_properties(client_of(selector), prim->local_id);
}

void selection_send_physics(struct agent *selector, const struct prim *prim)
{
    const lludp_object_physics_properties_object_data physics = physics_of(prim);
    lludp_send_object_physics_properties(client_of(selector),
                                         &(lludp_object_physics_properties){&physics, 1});
}

/* A viewer asks for a prim's physics only once, so it is told again with every selection. */
static void on_select(lludp_client *client, const lludp_object_select *select, void *context)
{
    struct region *region = ((const struct frontend *)context)->region;
    struct agent *agent = agent_of(client);
    lludp_object_physics_properties_object_data physics[UINT8_MAX];
    size_t count = 0;
    struct error error, ignored;
    bool is_selected = true;
    for (size_t i = 0; i < select->object_data_count; i++) {
        struct prim *prim =
            authority_find_prim(region, agent, select->object_data[i].object_local_id);
        if (!prim)
            continue;
        const bool holds =
            rights_allow(&agent->actor, &region->world->land, prim->object, ACTION_MOVE, &ignored);
        is_selected = is_selected && selections_add(region, agent, prim, holds, &error);
        selection_send_properties(agent, prim);
        physics[count++] = physics_of(prim);
    }
    if (count > 0)
        lludp_send_object_physics_properties(client,
                                             &(lludp_object_physics_properties){physics, count});
    if (!is_selected)
        alert_refusal(client, "select more", &error);
}

static void on_deselect(lludp_client *client, const lludp_object_deselect *deselect, void *context)
{
    const struct frontend *frontend = context;
    for (size_t i = 0; i < deselect->object_data_count; i++)
        selections_remove(frontend->region, agent_of(client),
                          deselect->object_data[i].object_local_id);
}

void selection_subscribe(struct frontend *frontend)
{
    lludp_on_object_select(frontend->lludp, on_select, frontend);
    lludp_on_object_deselect(frontend->lludp, on_deselect, frontend);
}
