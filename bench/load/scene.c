#include "load/scene.h"

#include <math.h>
#include <stdlib.h>

void scene_init(struct scene *scene, unsigned viewers, uint32_t prims)
{
    *scene = (struct scene){.prims = allocate(prims, sizeof *scene->prims),
                            .epoch = clock_us() - MILLISECONDS(1),
                            .held = allocate(viewers, sizeof *scene->held),
                            .since_ms = allocate((size_t)viewers * prims, sizeof(uint32_t))};
    id_table_init(&scene->ids, prims);
}

void scene_free(struct scene *scene)
{
    id_table_free(&scene->ids);
    free(scene->prims);
    free(scene->held);
    free(scene->since_ms);
}

static uint32_t *since_of(const struct scene *scene, unsigned viewer, int32_t index)
{
    return &scene->since_ms[(size_t)viewer * scene->ids.limit + (size_t)index];
}

static void hold(struct scene *scene, unsigned viewer, int32_t index, time_us now)
{
    uint32_t *since_ms = since_of(scene, viewer, index);
    scene->held[viewer] += *since_ms == 0;
    if (*since_ms == 0)
        *since_ms = (uint32_t)((now - scene->epoch) / MILLISECONDS(1));
}

void scene_describe(struct scene *scene, unsigned viewer, struct prim prim, time_us now)
{
    int32_t index = id_table_find(&scene->ids, prim.id);
    if (index == ID_ABSENT) {
        index = (int32_t)scene->ids.count;
        if (!id_table_add(&scene->ids, prim.id, index)) {
            scene->unexpected++;
            return;
        }
    }
    if (prim.cached || !scene->prims[index].cached)
        scene->prims[index] = prim;
    hold(scene, viewer, index, now);
}

bool scene_probe(struct scene *scene, unsigned viewer, uint32_t id, uint32_t crc, time_us now)
{
    int32_t index = id_table_find(&scene->ids, id);
    bool hit = index != ID_ABSENT && scene->prims[index].cached && scene->prims[index].crc == crc;
    if (hit)
        hold(scene, viewer, index, now);
    return hit;
}

static void drop(struct scene *scene, unsigned viewer, int32_t index)
{
    scene->held[viewer] -= *since_of(scene, viewer, index) != 0;
    *since_of(scene, viewer, index) = 0;
}

/* No workload that keeps a scene deletes anything, so the search for children need not be quick. */
void scene_kill(struct scene *scene, unsigned viewer, uint32_t id)
{
    if (id_table_find(&scene->ids, id) == ID_ABSENT)
        return;
    for (int32_t index = 0; index < (int32_t)scene->ids.count; index++) {
        if (scene->prims[index].id == id || scene->prims[index].parent_id == id)
            drop(scene, viewer, index);
    }
}

bool scene_is_complete(const struct scene *scene, unsigned viewer)
{
    return scene->held[viewer] == scene->ids.limit;
}

time_us scene_time_within(const struct scene *scene, unsigned viewer, lludp_vec3 point,
                          float range_m, uint32_t *count)
{
    uint32_t latest_ms = 0;
    *count = 0;
    for (int32_t index = 0; index < (int32_t)scene->ids.count; index++) {
        int32_t parent = id_table_find(&scene->ids, scene->prims[index].parent_id);
        lludp_vec3 root = scene->prims[parent == ID_ABSENT ? index : parent].position;
        if (hypotf(root.x - point.x, root.y - point.y) <= range_m) {
            uint32_t since_ms = *since_of(scene, viewer, index);
            latest_ms = since_ms > latest_ms ? since_ms : latest_ms;
            ++*count;
        }
    }
    return scene->epoch + MILLISECONDS(latest_ms);
}
