/* Of the many contacts that triangles give, the deepest and those furthest from it are kept: they
 * hold a thing as steadily as all of them would. */
#include "world/collider.h"

#include <stdlib.h>

#include "base/array.h"
#include "world/checks.h"

enum { CONTACTS_SOUGHT = 64 };

static const float LEAST_DOUBLE_AREA_M2 = 1e-7F;
static const float SAME_CONTACT_M = 0.002F;
static const dReal SLOWEST_BOUNCE_M_PER_S = 1;

struct mesh {
    dTriMeshDataID data;
    vec3s *corners;
    dTriIndex indices[];
};

void triangles_add(const vec3s corners[3], void *context)
{
    struct triangles *triangles = context;
    const vec3s across = glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]),
                                         glms_vec3_sub(corners[2], corners[0]));
    if (!number_is_within(glms_vec3_norm(across), LEAST_DOUBLE_AREA_M2, FLT_MAX))
        return;
    vec3s *all = triangles->count < COLLIDER_MAX_TRIANGLES
                     ? array_extend(triangles->corners, triangles->count, sizeof(vec3s[3]))
                     : NULL;
    if (!all) {
        triangles->has_overflowed = true;
        return;
    }
    memcpy(&all[(size_t)3 * triangles->count++], corners, sizeof(vec3s[3]));
    triangles->corners = all;
}

void triangles_free(struct triangles *triangles)
{
    free(triangles->corners);
    *triangles = (struct triangles){0};
}

bool collider_of_triangles(struct collider *collider, struct triangles *triangles,
                           struct finish finish)
{
    const uint32_t corner_count = 3 * triangles->count;
    struct mesh *mesh =
        corner_count > 0 ? malloc(sizeof *mesh + corner_count * sizeof(dTriIndex)) : NULL;
    if (!mesh) {
        triangles_free(triangles);
        return false;
    }
    mesh->corners = triangles->corners;
    *triangles = (struct triangles){0};
    for (uint32_t i = 0; i < corner_count; i++)
        mesh->indices[i] = i;
    solver_lock_meshes();
    mesh->data = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildSingle(mesh->data, mesh->corners, sizeof(vec3s), (int)corner_count,
                                mesh->indices, (int)corner_count, sizeof(dTriIndex[3]));
    *collider = (struct collider){dCreateTriMesh(NULL, mesh->data, NULL, NULL, NULL), mesh, finish};
    solver_unlock_meshes();
    return true;
}

struct collider collider_of_outline(const struct shape *shape, struct finish finish)
{
    const vec3s size = shape->size;
    dGeomID geom = shape->kind == SHAPE_SPHERE ? dCreateSphere(NULL, size.x / 2)
                                               : dCreateBox(NULL, size.x, size.y, size.z);
    dQuaternion rotation;
    solver_put_rotation(shape->rotation, rotation);
    dGeomSetPosition(geom, shape->position.x, shape->position.y, shape->position.z);
    dGeomSetQuaternion(geom, rotation);
    return (struct collider){geom, NULL, finish};
}

struct collider collider_of_capsule(struct capsule capsule, struct finish finish)
{
    dGeomID geom = dCreateCapsule(NULL, capsule.radius, capsule.top.z - capsule.bottom.z);
    dGeomSetPosition(geom, capsule.top.x, capsule.top.y, (capsule.top.z + capsule.bottom.z) / 2);
    return (struct collider){geom, NULL, finish};
}

struct collider collider_of_level(float height_m, struct finish finish)
{
    return (struct collider){dCreatePlane(NULL, 0, 0, 1, height_m), NULL, finish};
}

void collider_free(struct collider *collider)
{
    dGeomDestroy(collider->geom);
    if (!collider->mesh)
        return;
    dGeomTriMeshDataDestroy(collider->mesh->data);
    free(collider->mesh->corners);
    free(collider->mesh);
}

struct bounds collider_bounds(const struct collider *collider)
{
    dReal sides[6];
    dGeomGetAABB(collider->geom, sides);
    return (struct bounds){{{(float)sides[0], (float)sides[2], (float)sides[4]}},
                           {{(float)sides[1], (float)sides[3], (float)sides[5]}}};
}

static bool is_sound(const dContactGeom *contact)
{
    return isfinite(contact->pos[0] + contact->pos[1] + contact->pos[2] + contact->depth) &&
           number_is_within(glms_vec3_norm(solver_vector(contact->normal)), 0.99F, 1.01F);
}

static vec3s centre_of(struct bounds bounds)
{
    return glms_vec3_center(bounds.min, bounds.max);
}

/* Between two meshes the far side of a thin one gives contacts too, which would pull the smaller
 * through it. The normal leads from the second to the first. */
static bool presses_apart(const dContactGeom *contact, struct bounds first, struct bounds second)
{
    const vec3s at = solver_vector(contact->pos);
    const bool is_first_smaller =
        glms_vec3_distance(first.min, first.max) < glms_vec3_distance(second.min, second.max);
    const vec3s away = is_first_smaller ? glms_vec3_sub(centre_of(first), at)
                                        : glms_vec3_sub(at, centre_of(second));
    return glms_vec3_dot(solver_vector(contact->normal), away) > 0;
}

static unsigned find_contacts(const struct collider *a, const struct collider *b,
                              dContactGeom found[CONTACTS_SOUGHT])
{
    const struct bounds a_bounds = collider_bounds(a), b_bounds = collider_bounds(b);
    if (!bounds_overlap(&a_bounds, &b_bounds))
        return 0;
    const bool has_mesh = a->mesh || b->mesh;
    if (has_mesh)
        solver_lock_meshes();
    const int count = dCollide(a->geom, b->geom, CONTACTS_SOUGHT, found, sizeof *found);
    if (has_mesh)
        solver_unlock_meshes();
    unsigned kept = 0;
    for (int i = 0; i < count; i++) {
        if (is_sound(&found[i]) &&
            (!a->mesh || !b->mesh || presses_apart(&found[i], a_bounds, b_bounds)))
            found[kept++] = found[i];
    }
    return kept;
}

/* Its depth while none is chosen, and then its distance from the nearest of those. */
static float merit(const dContactGeom *contact, const dContactGeom *chosen, unsigned count)
{
    float nearest_m = count == 0 ? (float)contact->depth : INFINITY;
    for (unsigned i = 0; i < count; i++)
        nearest_m = fminf(nearest_m, glms_vec3_distance(solver_vector(contact->pos),
                                                        solver_vector(chosen[i].pos)));
    return nearest_m;
}

/* Moves the chosen ones to the front. */
static unsigned choose_contacts(dContactGeom *found, unsigned count)
{
    if (count <= COLLIDER_MAX_CONTACTS)
        return count;
    unsigned chosen = 0;
    while (chosen < COLLIDER_MAX_CONTACTS) {
        unsigned best = chosen;
        float best_merit = -1;
        for (unsigned i = chosen; i < count; i++) {
            const float its_merit = merit(&found[i], found, chosen);
            if (its_merit > best_merit) {
                best = i;
                best_merit = its_merit;
            }
        }
        if (chosen > 0 && best_merit < SAME_CONTACT_M)
            break;
        const dContactGeom contact = found[best];
        found[best] = found[chosen];
        found[chosen++] = contact;
    }
    return chosen;
}

unsigned collider_meet(struct solver *solver, const struct collider *moving,
                       const struct collider *other)
{
    dContactGeom found[CONTACTS_SOUGHT];
    const unsigned count = choose_contacts(found, find_contacts(moving, other, found));
    for (unsigned i = 0; i < count; i++) {
        const dContact contact = {
            .surface = {.mode = dContactBounce | dContactApprox1,
                        .mu = sqrtf(moving->finish.friction * other->finish.friction),
                        .bounce = moving->finish.restitution * other->finish.restitution,
                        .bounce_vel = SLOWEST_BOUNCE_M_PER_S},
            .geom = found[i],
        };
        dJointAttach(dJointCreateContact(solver->world, solver->contacts, &contact),
                     dGeomGetBody(moving->geom), dGeomGetBody(other->geom));
    }
    return count;
}
