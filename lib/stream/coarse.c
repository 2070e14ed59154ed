#include "stream/coarse.h"

#include "base/arithmetic.h"
#include "stream/view.h"

#include <stdlib.h>

enum { STEPS = 256, HEIGHT_STEP_M = 4, NOBODY = UINT16_MAX };

struct dot {
    uint8_t x, y, z;
    uint8_t distance; /* from the viewer in hand */
};

static struct dot dot_at(lludp_vec3 position, uint32_t region_size_m)
{
    float steps_per_m = (float)STEPS / (float)region_size_m;
    return (struct dot){.x = (uint8_t)clamp(position.x * steps_per_m, 0, STEPS - 1),
                        .y = (uint8_t)clamp(position.y * steps_per_m, 0, STEPS - 1),
                        .z = (uint8_t)clamp(position.z / HEIGHT_STEP_M, 0, STEPS - 1)};
}

/* Counting finds the distance within which the list is full, so nothing is sorted. `own` is the
 * index of the viewer's avatar, which is always chosen, or `count` if it has none. */
static size_t choose_nearest(struct dot *dots, uint32_t count, struct dot centre, uint32_t own,
                             uint32_t chosen[COARSE_AVATARS_MAX])
{
    uint32_t at_distance[STEPS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        int across = abs(dots[i].x - centre.x), along = abs(dots[i].y - centre.y);
        dots[i].distance = (uint8_t)(across > along ? across : along);
        at_distance[dots[i].distance]++;
    }
    size_t chosen_count = 0;
    if (own < count) {
        chosen[chosen_count++] = own;
        at_distance[dots[own].distance]--;
    }
    unsigned edge = 0;
    size_t room_at_edge = COARSE_AVATARS_MAX - chosen_count;
    while (edge < STEPS - 1 && at_distance[edge] < room_at_edge)
        room_at_edge -= at_distance[edge++];
    for (uint32_t i = 0; i < count; i++) {
        if (dots[i].distance > edge || i == own || (dots[i].distance == edge && room_at_edge == 0))
            continue;
        room_at_edge -= dots[i].distance == edge;
        chosen[chosen_count++] = i;
    }
    return chosen_count;
}

/* Makes sure that the tracked avatar is among the chosen, and gives its index there. */
static uint16_t choose_prey(const struct view *view, uint32_t chosen[COARSE_AVATARS_MAX],
                            size_t count)
{
    if (lludp_uuid_is_null(view->tracked_id))
        return NOBODY;
    const struct entity *entities = view->scene->entities;
    const struct cell *avatars = cells_avatars(&view->scene->cells);
    uint32_t prey = 0;
    while (prey < avatars->count &&
           !lludp_uuid_equal(entities[avatars->slots[prey]].id, view->tracked_id))
        prey++;
    if (prey == avatars->count || count == 0)
        return NOBODY;
    uint16_t index = 0;
    while (index < count - 1 && chosen[index] != prey)
        index++;
    chosen[index] = prey;
    return index;
}

static void send_to(struct view *view, struct dot *dots, uint32_t region_size_m)
{
    const struct entity *entities = view->scene->entities;
    const struct cell *avatars = cells_avatars(&view->scene->cells);
    uint32_t own = view->own_avatar ? entities[view->own_avatar].place : avatars->count;
    uint32_t chosen[COARSE_AVATARS_MAX];
    size_t count = choose_nearest(dots, avatars->count,
                                  dot_at(view->viewpoint.avatar, region_size_m), own, chosen);
    uint16_t prey = choose_prey(view, chosen, count);

    uint8_t buffer[LLUDP_DATAGRAM_FILL];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, 0, 0);
    lludp_write_message_number(&datagram, LLUDP_MESSAGE_COARSE_LOCATION_UPDATE);
    lludp_write_u8(&datagram, (uint8_t)count);
    for (size_t i = 0; i < count; i++) {
        const struct dot *dot = &dots[chosen[i]];
        lludp_write_bytes(&datagram, (const uint8_t[]){dot->x, dot->y, dot->z}, 3);
    }
    lludp_write_u16(&datagram, view->own_avatar ? 0 : NOBODY); /* You */
    lludp_write_u16(&datagram, prey);
    lludp_write_u8(&datagram, (uint8_t)count);
    for (size_t i = 0; i < count; i++)
        lludp_write_uuid(&datagram, entities[avatars->slots[chosen[i]]].id);
    circuit_send_unreliable(view->circuit, LLUDP_CATEGORY_TASK, &datagram);
}

void coarse_send_to_all(const struct scene *scene, uint32_t region_size_m)
{
    const struct cell *avatars = cells_avatars(&scene->cells);
    struct dot *dots = calloc(avatars->count + 1, sizeof *dots);
    if (!dots)
        return;
    for (uint32_t i = 0; i < avatars->count; i++)
        dots[i] = dot_at(scene_world_position(scene, avatars->slots[i]), region_size_m);
    for (uint32_t i = 0; i < scene->view_count; i++) {
        struct view *view = scene->views[i];
        if (view->states && view->circuit->backoff == 0 && circuit_may_overdraw(view->circuit))
            send_to(view, dots, region_size_m);
    }
    free(dots);
}
