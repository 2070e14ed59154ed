/* The solver wants a body's origin at its centre of mass, so the parts are offset from there. A
 * prim's mass is spread as if over its box. */
#include "world/rigid.h"

#include <stdlib.h>

#include "world/checks.h"
#include "world/transform.h"

static const float GRAVITY_M_PER_S2 = 9.8F;
static const float THINNEST_PART_M = 0.01F;
/* The solver is unsteady between very different masses, and with a long thin mass. */
static const float LIGHTEST_KG = 1, HEAVIEST_KG = 1e6F;
static const float LEAST_MASS_SIZE_M = 0.1F, LEAST_MASS_SIZE_SHARE = 0.2F;
static const float LEAST_FILLING = 0.05F;
static const dReal FASTEST_SPIN_RAD_PER_S = 30;

struct assembly {
    struct rigid *rigid;
    struct pose poses[RIGID_MAX_PRIMS]; /* of the parts, in the root's frame */
    dMass mass;
    float heaviest_kg;
};

uint32_t rigid_edition_of(const struct object *object)
{
    uint32_t edition = object->prim_count;
    for (uint32_t i = 0; i < object->prim_count; i++)
        edition += object->prims[i]->crc;
    return edition;
}

/* The share of its box that it fills. */
static float filling_of(const struct shape *shape)
{
    if (shape->kind == SHAPE_TRIANGLES)
        return number_clamp(shape->solid->volume, LEAST_FILLING, 1);
    return shape->kind == SHAPE_SPHERE ? GLM_PIf / 6 : 1;
}

static void add_mass(struct assembly *assembly, const struct shape *shape, struct pose pose,
                     float density_kg_per_m3)
{
    const vec3s size = shape->size;
    const float mass_kg = density_kg_per_m3 * size.x * size.y * size.z * filling_of(shape);
    const float least_m = fmaxf(LEAST_MASS_SIZE_M, LEAST_MASS_SIZE_SHARE * glms_vec3_max(size));
    dMass mass;
    dMassSetBoxTotal(&mass, mass_kg, fmaxf(size.x, least_m), fmaxf(size.y, least_m),
                     fmaxf(size.z, least_m));
    dQuaternion rotation;
    dMatrix3 matrix;
    solver_put_rotation(pose.rotation, rotation);
    dRfromQ(matrix, rotation);
    dMassRotate(&mass, matrix);
    dMassTranslate(&mass, pose.position.x, pose.position.y, pose.position.z);
    dMassAdd(&assembly->mass, &mass);
    if (mass_kg > assembly->heaviest_kg) {
        assembly->heaviest_kg = mass_kg;
        assembly->rigid->core = pose.position;
        assembly->rigid->core_radius_m = glms_vec3_min(size) / 2;
    }
}

/* In its own frame. One with too many triangles is its box. */
static struct collider collider_of_part(const struct shape *shape, struct finish finish)
{
    struct triangles triangles = {0};
    if (shape->kind == SHAPE_TRIANGLES)
        shape_visit_triangles(shape, bounds_around(GLMS_VEC3_ZERO, shape->size), triangles_add,
                              &triangles);
    if (triangles.has_overflowed)
        triangles_free(&triangles);
    struct collider collider;
    return collider_of_triangles(&collider, &triangles, finish)
               ? collider
               : collider_of_outline(shape, finish);
}

static void add_part(struct assembly *assembly, const struct prim *prim, struct shape shape)
{
    struct rigid *rigid = assembly->rigid;
    const struct prim_physics physics = prim_physics(prim);
    const struct pose pose = prim_pose_in_object(prim);
    shape.position = GLMS_VEC3_ZERO;
    shape.rotation = GLMS_QUAT_IDENTITY;
    shape.size = glms_vec3_maxv(shape.size, glms_vec3_broadcast(THINNEST_PART_M));
    add_mass(assembly, &shape, pose, physics.density_kg_per_m3);
    assembly->poses[rigid->part_count] = pose;
    rigid->parts[rigid->part_count++] =
        collider_of_part(&shape, (struct finish){physics.friction, physics.restitution});
}

/* A phantom has no solid prims, and lies on the ground as their boxes. */
static enum rigid_making add_parts(struct assembly *assembly, struct world *world,
                                   const struct object *object)
{
    for (uint32_t i = 0; i < object->prim_count; i++) {
        const struct prim *prim = object->prims[i];
        if (glms_vec3_norm(prim_pose_in_object(prim).position) +
                glms_vec3_max(to_glm(prim->scale)) >
            RIGID_MAX_SIZE_M)
            return RIGID_IMPOSSIBLE;
        struct shape shape;
        const enum solidity solidity = space_prim_shape(world, prim, &shape);
        if (solidity == SOLIDITY_AWAITED)
            return RIGID_AWAITED;
        if (solidity != SOLIDITY_NONE)
            add_part(assembly, prim, shape);
        else if (i == 0 || object_has_flag(object, LLUDP_OBJECT_PHANTOM))
            add_part(assembly, prim,
                     (struct shape){.kind = SHAPE_BOX, .size = to_glm(prim->scale)});
    }
    return RIGID_MADE;
}

static void attach_parts(const struct assembly *assembly)
{
    struct rigid *rigid = assembly->rigid;
    for (uint32_t i = 0; i < rigid->part_count; i++) {
        dGeomID geom = rigid->parts[i].geom;
        const vec3s offset = glms_vec3_sub(assembly->poses[i].position, rigid->centre);
        const struct bounds own = collider_bounds(&rigid->parts[i]);
        rigid->radius_m = fmaxf(rigid->radius_m,
                                glms_vec3_norm(offset) + glms_vec3_distance(own.min, own.max) / 2);
        dQuaternion rotation;
        solver_put_rotation(assembly->poses[i].rotation, rotation);
        dGeomSetBody(geom, rigid->body);
        dGeomSetOffsetPosition(geom, offset.x, offset.y, offset.z);
        dGeomSetOffsetQuaternion(geom, rotation);
    }
}

static void add_body(struct assembly *assembly, struct solver *solver, struct pose pose)
{
    struct rigid *rigid = assembly->rigid;
    dMass *mass = &assembly->mass;
    rigid->centre = solver_vector(mass->c);
    rigid->core = glms_vec3_sub(rigid->core, rigid->centre);
    rigid->mass_kg = number_clamp((float)mass->mass, LIGHTEST_KG, HEAVIEST_KG);
    dMassTranslate(mass, -mass->c[0], -mass->c[1], -mass->c[2]);
    dMassAdjust(mass, rigid->mass_kg);

    rigid->body = dBodyCreate(solver->world);
    dBodySetMass(rigid->body, mass);
    dBodySetGyroscopicMode(rigid->body, false);
    dBodySetMaxAngularSpeed(rigid->body, FASTEST_SPIN_RAD_PER_S);
    const vec3s centre =
        glms_vec3_add(pose.position, glms_quat_rotatev(pose.rotation, rigid->centre));
    dQuaternion rotation;
    solver_put_rotation(pose.rotation, rotation);
    dBodySetPosition(rigid->body, centre.x, centre.y, centre.z);
    dBodySetQuaternion(rigid->body, rotation);
    attach_parts(assembly);
}

enum rigid_making rigid_create(struct solver *solver, struct world *world, struct object *object,
                               struct rigid **made)
{
    struct rigid *rigid = malloc(sizeof *rigid);
    if (!rigid)
        return RIGID_IMPOSSIBLE;
    const struct prim *root = object_root(object);
    *rigid = (struct rigid){
        .object = object,
        .root_local_id = root->local_id,
        .edition = rigid_edition_of(object),
        .gravity_m_per_s2 = GRAVITY_M_PER_S2 * prim_physics(root).gravity_multiplier,
    };
    struct assembly assembly = {.rigid = rigid};
    const enum rigid_making making = add_parts(&assembly, world, object);
    if (making != RIGID_MADE) {
        rigid_destroy(rigid);
        return making;
    }
    add_body(&assembly, solver, object_pose(object));
    *made = rigid;
    return RIGID_MADE;
}

void rigid_destroy(struct rigid *rigid)
{
    for (uint32_t i = 0; i < rigid->part_count; i++)
        collider_free(&rigid->parts[i]);
    if (rigid->body)
        dBodyDestroy(rigid->body);
    free(rigid);
}

static vec3s point_in_region(const struct rigid *rigid, vec3s from_centre)
{
    dVector3 point;
    dBodyGetRelPointPos(rigid->body, from_centre.x, from_centre.y, from_centre.z, point);
    return solver_vector(point);
}

struct pose rigid_pose(const struct rigid *rigid)
{
    const dReal *turn = dBodyGetQuaternion(rigid->body);
    return (struct pose){point_in_region(rigid, glms_vec3_negate(rigid->centre)),
                         {{(float)turn[1], (float)turn[2], (float)turn[3], (float)turn[0]}}};
}

lludp_motion rigid_motion(const struct rigid *rigid)
{
    dVector3 velocity;
    dBodyGetRelPointVel(rigid->body, -rigid->centre.x, -rigid->centre.y, -rigid->centre.z,
                        velocity);
    const bool falls_freely = !rigid->is_touched && !rigid_is_gripped(rigid) &&
                              fabs(velocity[2]) < BODY_TERMINAL_SPEED_M_PER_S - 1;
    return (lludp_motion){
        .velocity = from_glm(solver_vector(velocity)),
        .acceleration.z = falls_freely ? -rigid->gravity_m_per_s2 : 0,
        .angular_velocity = from_glm(rigid_spin(rigid)),
    };
}

vec3s rigid_core(const struct rigid *rigid)
{
    return point_in_region(rigid, rigid->core);
}

vec3s rigid_velocity(const struct rigid *rigid)
{
    return solver_vector(dBodyGetLinearVel(rigid->body));
}

vec3s rigid_spin(const struct rigid *rigid)
{
    return solver_vector(dBodyGetAngularVel(rigid->body));
}

float rigid_speed(const struct rigid *rigid)
{
    return glms_vec3_norm(rigid_velocity(rigid)) +
           glms_vec3_norm(rigid_spin(rigid)) * rigid->radius_m;
}

struct bounds rigid_bounds(const struct rigid *rigid)
{
    struct bounds bounds = bounds_empty();
    for (uint32_t i = 0; i < rigid->part_count; i++)
        bounds = bounds_join(bounds, collider_bounds(&rigid->parts[i]));
    return bounds;
}

void rigid_shift(struct rigid *rigid, vec3s offset)
{
    const dReal *at = dBodyGetPosition(rigid->body);
    dBodySetPosition(rigid->body, at[0] + offset.x, at[1] + offset.y, at[2] + offset.z);
}

void rigid_set_velocity(struct rigid *rigid, vec3s velocity)
{
    dBodySetLinearVel(rigid->body, velocity.x, velocity.y, velocity.z);
}

void rigid_set_spin(struct rigid *rigid, vec3s spin)
{
    dBodySetAngularVel(rigid->body, spin.x, spin.y, spin.z);
}
