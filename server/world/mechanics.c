/* The solver only sees overlaps, so a fast body could pass a thin floor between two slices. A ray
 * ahead of its heaviest prim ends such a slice where the body has just begun to overlap. */
#include "world/mechanics.h"

#include "world/checks.h"
#include "world/land_rights.h"

static const float SLICE_S = 1.0F / MECHANICS_SLICE_HZ;
static const float ROLLING_RESISTANCE_M_PER_S2 = 0.6F;
static const float DRAG_PER_S = 1; /* of what is weightless, and would otherwise drift for ever */
static const float GRIP_STIFFNESS_PER_S = 8;
static const float GRIP_SPEED_M_PER_S = 15;
static const float GRIP_ACCELERATION_M_PER_S2 = 120; /* so that a wall can hold it back */
static const float SAFE_TRAVEL_SHARE = 0.5F;         /* of the core's radius, in one slice */
static const float FIRST_OVERLAP_SHARE = 0.1F;
static const float EDGE_MARGIN_M = 0.01F;

bool mechanics_meets_prims(const struct world *world, const struct rigid *rigid)
{
    return !(world->settings.flags & SETTING_SKIP_COLLISIONS) &&
           !object_has_flag(rigid->object, LLUDP_OBJECT_PHANTOM);
}

static vec3s at_most(vec3s vector, float length)
{
    return glms_vec3_norm(vector) > length ? glms_vec3_scale_as(vector, length) : vector;
}

static void follow_grip(struct rigid *rigid)
{
    const struct pose pose = rigid_pose(rigid), target = rigid->grip.target;
    const vec3s wanted = at_most(
        glms_vec3_scale(glms_vec3_sub(target.position, pose.position), GRIP_STIFFNESS_PER_S),
        GRIP_SPEED_M_PER_S);
    const vec3s velocity = rigid_velocity(rigid);
    rigid_set_velocity(rigid,
                       glms_vec3_add(velocity, at_most(glms_vec3_sub(wanted, velocity),
                                                       GRIP_ACCELERATION_M_PER_S2 * SLICE_S)));
    const versors turn = glms_quat_mul(target.rotation, glms_quat_conjugate(pose.rotation));
    const float rate = rigid->grip.turns ? copysignf(2 * GRIP_STIFFNESS_PER_S, turn.w) : 0;
    rigid_set_spin(rigid, glms_vec3_scale((vec3s){{turn.x, turn.y, turn.z}}, rate));
}

static void apply_forces(struct rigid *rigid)
{
    if (rigid_is_gripped(rigid)) {
        follow_grip(rigid);
        return;
    }
    const float kept = rigid->gravity_m_per_s2 == 0 ? 1 - DRAG_PER_S * SLICE_S : 1;
    rigid_set_velocity(
        rigid, at_most(glms_vec3_scale(rigid_velocity(rigid), kept), BODY_TERMINAL_SPEED_M_PER_S));
    vec3s spin = glms_vec3_scale(rigid_spin(rigid), kept);
    if (rigid->is_supported)
        spin = glms_vec3_sub(
            spin, at_most(spin, ROLLING_RESISTANCE_M_PER_S2 / rigid->radius_m * SLICE_S));
    rigid_set_spin(rigid, spin);
    dBodyAddForce(rigid->body, 0, 0, -rigid->gravity_m_per_s2 * rigid->mass_kg);
}

static unsigned meet_parts(struct solver *solver, struct rigid *rigid, const struct collider *other,
                           unsigned *room)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < rigid->part_count && count < *room; i++)
        count += collider_meet(solver, &rigid->parts[i], other);
    *room -= count < *room ? count : *room;
    rigid->work += rigid->part_count + count;
    rigid->is_touched |= count > 0;
    return count;
}

/* The ground has an allowance of its own, so that what lies on it still meets walls. */
static void meet_scenery(struct solver *solver, struct rigid *rigid)
{
    const struct scenery *scenery = &rigid->scenery;
    unsigned room = MECHANICS_MAX_CONTACTS;
    for (uint32_t i = 0; i < scenery->count; i++) {
        if (i == 1)
            room = MECHANICS_MAX_CONTACTS;
        const bool is_avatar = i >= scenery->count - scenery->avatar_count;
        if (meet_parts(solver, rigid, &scenery->pieces[i], &room) > 0 && !is_avatar)
            rigid->is_supported = true;
    }
}

static bool can_meet(const struct world *world, const struct rigid *a, const struct rigid *b)
{
    return dCalcPointsDistance3(dBodyGetPosition(a->body), dBodyGetPosition(b->body)) <=
               a->radius_m + b->radius_m &&
           mechanics_meets_prims(world, a) && mechanics_meets_prims(world, b);
}

static void meet_bodies(struct solver *solver, const struct world *world, struct rigid *rigid,
                        struct rigid *const *others, size_t count)
{
    unsigned room = MECHANICS_MAX_CONTACTS;
    for (size_t i = 0; i < count; i++) {
        struct rigid *other = others[i];
        if (!can_meet(world, rigid, other))
            continue;
        for (uint32_t part = 0; part < other->part_count; part++) {
            if (meet_parts(solver, rigid, &other->parts[part], &room) > 0)
                rigid->is_supported = other->is_supported = other->is_touched = true;
        }
    }
}

static bool accepts_none(const struct prim *prim, void *context)
{
    (void)prim;
    (void)context;
    return false;
}

static void stop_short(struct rigid *rigid, struct world *world,
                       const struct space_filter *still_prims)
{
    const vec3s to = rigid_core(rigid), motion = glms_vec3_sub(to, rigid->core_before);
    const float length_m = glms_vec3_norm(motion);
    if (!(length_m > SAFE_TRAVEL_SHARE * rigid->core_radius_m && isfinite(length_m)))
        return;
    const vec3s way = glms_vec3_divs(motion, length_m);
    const float reach_m = length_m + (1 - FIRST_OVERLAP_SHARE) * rigid->core_radius_m;
    const struct space_filter ground = {.accepts = accepts_none};
    struct space_hit hit;
    if (!space_cast_ray(world, rigid->core_before,
                        glms_vec3_muladds(way, reach_m, rigid->core_before),
                        mechanics_meets_prims(world, rigid) ? still_prims : &ground, &hit))
        return;
    rigid_shift(rigid, glms_vec3_scale(way, -fminf((1 - hit.touch.fraction) * reach_m, length_m)));
    rigid->is_touched = true;
}

static const struct parcel *parcel_under(const struct world *world, vec3s point)
{
    return land_parcel_at(&world->land, point.x, point.y);
}

/* Where a hand wants it, the holder's own rights have been checked. */
static bool may_go_to(const struct rigid *rigid, const struct world *world, vec3s place)
{
    const struct parcel *parcel = parcel_under(world, place);
    struct error ignored;
    return parcel == parcel_under(world, rigid->root_before) ||
           (rigid_is_gripped(rigid) &&
            parcel == parcel_under(world, rigid->grip.target.position)) ||
           land_admits_object(world, rigid->object, from_glm(place), NULL, &ignored);
}

static float within_span(float coordinate_m, float low_m, float length_m)
{
    return number_clamp(coordinate_m, low_m + EDGE_MARGIN_M, low_m + length_m - EDGE_MARGIN_M);
}

/* The region's edge stops it, and so does that of a parcel which does not let it in. */
static vec3s within_borders(const struct rigid *rigid, const struct world *world, vec3s at)
{
    for (int axis = 0; axis < 2; axis++)
        at.raw[axis] = within_span(at.raw[axis], 0, (float)world->size_m);
    if (may_go_to(rigid, world, at))
        return at;
    for (int axis = 0; axis < 2; axis++) {
        const float cell_m = floorf(rigid->root_before.raw[axis] / LAND_CELL_M) * LAND_CELL_M;
        at.raw[axis] = within_span(at.raw[axis], cell_m, LAND_CELL_M);
    }
    return at;
}

/* Before the edge takes its speed. */
static void note_edges(struct rigid *rigid, const struct world *world, vec3s at)
{
    if (impetus_meets_edge(&rigid->at_edge))
        return;
    const vec3s velocity = rigid_velocity(rigid);
    struct impetus impetus = {0};
    for (int axis = 0; axis < 2; axis++) {
        const float past_m = at.raw[axis] - within_span(at.raw[axis], 0, (float)world->size_m);
        const int8_t edge = past_m > 0 ? 1 : -1;
        if (past_m * velocity.raw[axis] > 0 &&
            (rigid->barred_steps == 0 || rigid->barred_edges[axis] != edge))
            impetus.edges[axis] = edge;
    }
    if (!impetus_meets_edge(&impetus) || !may_go_to(rigid, world, at))
        return;
    impetus.velocity = from_glm(velocity);
    impetus.spin_rad_per_s = from_glm(rigid_spin(rigid));
    impetus.is_gripped = rigid_is_gripped(rigid);
    if (impetus.is_gripped)
        impetus.grip_offset = from_glm(glms_vec3_sub(rigid->grip.target.position, at));
    rigid->at_edge = impetus;
}

static void keep_inside(struct rigid *rigid, const struct world *world)
{
    const vec3s core = rigid_core(rigid);
    const float buried_m = terrain_height_at(&world->terrain, core.x, core.y) - core.z;
    const vec3s at = rigid_pose(rigid).position;
    vec3s inside = within_borders(rigid, world, at);
    inside.z = number_clamp(at.z + (buried_m > 0 ? buried_m + rigid->core_radius_m : 0),
                            WORLD_MIN_HEIGHT_M + 1, WORLD_MAX_HEIGHT_M - 1);
    if (glms_vec3_eqv(at, inside))
        return;
    note_edges(rigid, world, at);
    vec3s velocity = rigid_velocity(rigid);
    for (int axis = 0; axis < 3; axis++) {
        if (inside.raw[axis] != at.raw[axis])
            velocity.raw[axis] = 0;
    }
    rigid_shift(rigid, glms_vec3_sub(inside, at));
    rigid_set_velocity(rigid, velocity);
    rigid->is_touched = true;
    rigid->is_supported |= inside.z != at.z;
}

void mechanics_advance(struct solver *solver, struct world *world, struct rigid *const *bodies,
                       size_t count, const struct space_filter *still_prims)
{
    for (size_t i = 0; i < count; i++) {
        struct rigid *rigid = bodies[i];
        rigid->core_before = rigid_core(rigid);
        rigid->root_before = rigid_pose(rigid).position;
        meet_scenery(solver, rigid);
        meet_bodies(solver, world, rigid, bodies, i);
    }
    for (size_t i = 0; i < count; i++)
        apply_forces(bodies[i]);
    solver_step(solver, SLICE_S);
    for (size_t i = 0; i < count; i++) {
        struct rigid *rigid = bodies[i];
        rigid->work++;
        if (rigid->scenery.is_awaited) {
            rigid_shift(rigid, glms_vec3_sub(rigid->core_before, rigid_core(rigid)));
            rigid_set_velocity(rigid, GLMS_VEC3_ZERO);
        }
        stop_short(rigid, world, still_prims);
        keep_inside(rigid, world);
    }
}
