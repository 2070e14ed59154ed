/* Each test steps the scene in its own way. */
#include "server/world/scene.h"

#include <stdlib.h>

struct scene *scene_create(bool has_corner_parcel)
{
    struct error error;
    struct scene *scene = calloc(1, sizeof *scene);
    assert_non_null(scene);
    scene->world = world_create(SIZE_M, &error);
    assert_non_null(scene->world);
    const uint8_t first_cell[SIZE_M * SIZE_M / LAND_CELL_M / LAND_CELL_M / 8] = {1};
    if (has_corner_parcel)
        assert_true(land_add_parcel(&scene->world->land, parcel_create(&error),
                                    (lludp_bytes){first_cell, sizeof first_cell}, &error));
    assert_true(land_cover(&scene->world->land, "The rest", (lludp_uuid){{0}}, &error));
    crowd_init(&scene->crowd, scene->world);
    scene->dynamics = dynamics_create(&scene->crowd);
    scene->motion = &scene->avatar.body.motion;
    scene->now = 1000;
    return scene;
}

int scene_tear_down(void **state)
{
    struct scene *scene = *state;
    dynamics_destroy(scene->dynamics);
    world_destroy(scene->world);
    free(scene);
    return 0;
}

void scene_arrive(struct scene *scene, lludp_vec3 position)
{
    if (scene->crowd.count > 0)
        crowd_remove(&scene->crowd, &scene->avatar);
    assert_true(
        crowd_add(&scene->crowd, &scene->avatar, position, (lludp_vec3){1, 0, 0}, scene->now));
}
