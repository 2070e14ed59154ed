/* Spawn points are kept in the hub's own frame, as viewers expect them. */
#include "world/telehub.h"

#include "world/geometry.h"

const struct prim *telehub_prim(const struct world *world)
{
    const lludp_uuid id = world->settings.telehub.object_id;
    const struct prim *prim = lludp_uuid_is_null(id) ? NULL : world_find_prim_by_id(world, id);
    return prim && prim_is_root(prim) ? prim : NULL;
}

size_t telehub_arrival_points(const struct world *world, lludp_vec3 points[TELEHUB_MAX_SPAWNS])
{
    const struct telehub *telehub = &world->settings.telehub;
    const struct prim *hub = telehub_prim(world);
    if (!hub)
        return 0;
    const struct pose frame = pose_of(hub->position, hub->rotation);
    points[0] = hub->position;
    for (size_t i = 0; i < telehub->spawn_count; i++)
        points[i] =
            from_glm(pose_within(frame, pose_of(telehub->spawns[i], hub->rotation)).position);
    return telehub->spawn_count > 0 ? telehub->spawn_count : 1;
}

void telehub_connect(struct telehub *telehub, const struct object *object)
{
    *telehub = (struct telehub){.object_id = object_root(object)->id};
}

bool telehub_add_spawn(struct telehub *telehub, const struct world *world,
                       const struct object *object, struct error *error)
{
    const struct prim *hub = telehub_prim(world), *marker = object_root(object);
    if (!hub)
        return error_set_kind(error, ERROR_REFUSED, "no telehub is connected");
    if (telehub->spawn_count == TELEHUB_MAX_SPAWNS)
        return error_set_kind(error, ERROR_REFUSED, "a telehub has at most %d spawn points",
                              TELEHUB_MAX_SPAWNS);
    const struct pose back = pose_inverse(pose_of(hub->position, hub->rotation));
    telehub->spawns[telehub->spawn_count++] =
        from_glm(pose_within(back, pose_of(marker->position, marker->rotation)).position);
    return true;
}

bool telehub_remove_spawn(struct telehub *telehub, size_t index, struct error *error)
{
    if (index >= telehub->spawn_count)
        return error_set_kind(error, ERROR_REFUSED, "there is no such spawn point");
    telehub->spawn_count--;
    memmove(telehub->spawns + index, telehub->spawns + index + 1,
            (telehub->spawn_count - index) * sizeof *telehub->spawns);
    telehub->spawns[telehub->spawn_count] = (lludp_vec3){0};
    return true;
}
