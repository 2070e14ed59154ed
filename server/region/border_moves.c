/* Each way comes down to a transform of the root and a passage. */
#include "region/border_moves.h"

#include "region/agents.h"
#include "world/checks.h"
#include "world/ownership.h"
#include "world/transform.h"

static const float EDGE_MARGIN_M = 0.01F;
static const float STEP_OVER_M = 0.03F; /* from where the edge holds a physical object */

static struct convoy_sender mover_of(const struct agent *agent)
{
    return (struct convoy_sender){agent->actor.id, agent->actor.god_level, true};
}

static struct transform move_to(lludp_vec3 position)
{
    return (struct transform){.has_position = true, .is_whole = true, .position = position};
}

bool border_moves_by_edit(struct region *region, struct agent *agent, struct object *object,
                          const struct transform *transform, struct error *error)
{
    effort_spend_on(&agent->effort, object, EFFORT_COPYING);
    return convoys_send(region, mover_of(agent), object, transform, (struct object_passage){0},
                        error);
}

/* At a corner with no region across it, one of the two sides will do. */
void border_moves_by_physics(struct region *region, struct object *object,
                             const struct impetus *impetus)
{
    static const bool AXES[][2] = {{true, true}, {true, false}, {false, true}};
    const struct convoy_sender owner = {.id = ownership_keeper_id(object)};
    for (size_t i = 0; i < sizeof AXES / sizeof AXES[0]; i++) {
        struct object_passage passage = {.impetus = *impetus};
        vec3s there = to_glm(object_root(object)->position);
        for (int axis = 0; axis < 2; axis++) {
            if (!AXES[i][axis])
                passage.impetus.edges[axis] = 0;
            there.raw[axis] += (float)passage.impetus.edges[axis] * STEP_OVER_M;
        }
        const struct transform transform = move_to(from_glm(there));
        struct error ignored;
        if (!convoys_can_reach(region, transform.position))
            continue;
        if (convoys_send(region, owner, object, &transform, passage, &ignored))
            dynamics_let_go(region->physics.dynamics, object);
        return;
    }
}

void border_moves_detain_new(const struct region *region, struct object *object)
{
    lludp_vec3 *at = &object_root(object)->position;
    if (!convoys_can_reach(region, *at))
        return;
    const float last_m = (float)region->world->size_m - EDGE_MARGIN_M;
    const lludp_vec3 wanted = *at;
    at->x = number_clamp(at->x, EDGE_MARGIN_M, last_m);
    at->y = number_clamp(at->y, EDGE_MARGIN_M, last_m);
    object->overshoot_m[0] = wanted.x - at->x;
    object->overshoot_m[1] = wanted.y - at->y;
}

void border_moves_send_new(struct region *region, struct object *object)
{
    if (object->overshoot_m[0] == 0 && object->overshoot_m[1] == 0)
        return;
    const lludp_vec3 at = object_root(object)->position;
    const struct transform transform =
        move_to((lludp_vec3){at.x + object->overshoot_m[0], at.y + object->overshoot_m[1], at.z});
    object->overshoot_m[0] = object->overshoot_m[1] = 0;
    struct agent *maker = agents_find_viewer_of(region, object->owner_id);
    const struct convoy_sender sender =
        maker ? mover_of(maker) : (struct convoy_sender){.id = object->owner_id, .is_mover = true};
    struct error error;
    if (!convoys_send(region, sender, object, &transform, (struct object_passage){.is_new = true},
                      &error) &&
        maker)
        convoys_tell_refusal(region, maker, "the next region", error.text);
}
