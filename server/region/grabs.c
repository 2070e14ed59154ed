/* Viewers send the same messages for touching an object that has a script. */
#include "region/grabs.h"

#include "region/authority.h"
#include "region/edits.h"
#include "world/checks.h"
#include "world/land_rights.h"

static bool put(struct region *region, struct agent *agent, struct prim *prim, struct grab grab,
                struct error *error)
{
    const struct transform transform = {
        .is_whole = true,
        .has_position = grab.position != NULL,
        .has_rotation = grab.rotation != NULL,
        .position = grab.position ? *grab.position : (lludp_vec3){0},
        .rotation = grab.rotation ? *grab.rotation : (lludp_quat){0},
    };
    return edits_transform((struct edit){region, agent, prim, error}, transform);
}

static bool draw(struct region *region, const struct agent *agent, struct object *object,
                 struct grab grab, struct error *error)
{
    if (grab.position && !world_contains(region->world, *grab.position) &&
        !convoys_can_reach(region, *grab.position))
        return error_set_kind(error, ERROR_REFUSED, "that is outside the region");
    if (grab.position &&
        !land_admits_object(region->world, object, *grab.position, &agent->actor, error))
        return false;
    lludp_quat unit = grab.rotation ? *grab.rotation : (lludp_quat){0};
    if (!rotation_normalise(&unit))
        return error_set_kind(error, ERROR_REFUSED, "its rotation is not a number");
    const vec3s position = grab.position ? to_glm(*grab.position) : GLMS_VEC3_ZERO;
    const versors rotation = rotation_to_glm(unit);
    return dynamics_grip(region->physics.dynamics, object, agent->actor.id,
                         grab.position ? &position : NULL, grab.rotation ? &rotation : NULL, error);
}

bool grabs_move(struct region *region, struct agent *agent, struct grab grab, struct error *error)
{
    struct prim *prim = authority_find_prim_by_id(region, agent, grab.prim_id);
    if (!agent_can_see(agent) || (prim && prim->object->wearer))
        return true;
    const bool may_be_touch =
        prim && (prim->flags | object_root(prim->object)->flags) & LLUDP_OBJECT_TOUCHABLE;
    if (!authority_over_object(region, agent, prim, ACTION_MOVE, error) || !prim)
        return may_be_touch;
    if (dynamics_can_move(region->world, prim->object))
        return draw(region, agent, prim->object, grab, error);
    return may_be_touch || put(region, agent, prim, grab, error);
}

void grabs_release(struct region *region, const struct agent *agent)
{
    dynamics_release(region->physics.dynamics, agent->actor.id);
}
