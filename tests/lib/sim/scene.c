/* The model host's callbacks, and its adding and removing. */
#include "lib/sim/sim.h"

#include <stdio.h>

enum { PLAIN_TEXTURE_ENTRY_SIZE = 64, TEXTURE_ID_SIZE = 16, UNIX_TIME_S = 1700000000 };

static void describe(void *handle, lludp_entity *entity, void *context)
{
    struct thing *thing = handle;
    assert_ptr_equal(scene_at(context, thing->local_id), thing);
    thing->descriptions++;
    *entity = thing->entity;
}

static void object_properties(const lludp_client *client, void *handle,
                              lludp_object_properties_object_data *properties, void *context)
{
    const struct thing *thing = handle;
    assert_non_null(client);
    assert_ptr_equal(scene_at(context, thing->local_id), thing);
    properties->object_id = thing->entity.id;
    properties->owner_id = thing->entity.owner_id;
    properties->name = thing->name;
}

static lludp_status queue_event(const lludp_client *client, const char *message, lludp_llsd *body,
                                void *context)
{
    struct sim *sim = context;
    assert_non_null(client);
    assert_non_null(body);
    lludp_llsd_free(body);
    sim->scene.queued_events++;
    sim->scene.last_event = arena_format(&sim->arena, "%s", message);
    return LLUDP_OK;
}

static void warn(const lludp_client *client, const char *text, void *context)
{
    struct sim *sim = context;
    for (const char *at = text; *at; at++)
        assert_in_range(*at, ' ', '~');
    viewer_of(client)->warnings++;
    snprintf(sim->scene.last_warning, sizeof sim->scene.last_warning, "%s", text);
}

lludp_host scene_host(void)
{
    return (lludp_host){.describe = describe,
                        .object_properties = object_properties,
                        .queue_event = queue_event,
                        .warn = warn};
}

void scene_terrain_patch(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES], void *context)
{
    struct sim *sim = context;
    assert_true(x < PATCHES_MAX && y < PATCHES_MAX);
    sim->scene.patches_read++;
    for (unsigned i = 0; i < LLUDP_PATCH_SAMPLES; i++) {
        unsigned east_m = x * LLUDP_PATCH_SIDE + i % LLUDP_PATCH_SIDE;
        unsigned north_m = y * LLUDP_PATCH_SIDE + i / LLUDP_PATCH_SIDE;
        heights[i] = 20 + 4 * sinf((float)east_m / 11) + 3 * cosf((float)north_m / 17) +
                     sim->scene.patch_lift_m[x][y];
    }
}

void scene_parcel_overlay(const lludp_client *client, unsigned chunk,
                          uint8_t cells[LLUDP_OVERLAY_CELLS], void *context)
{
    const struct sim *sim = context;
    uint8_t own = lludp_client_agent_id(client).bytes[0];
    for (unsigned i = 0; i < LLUDP_OVERLAY_CELLS; i++)
        cells[i] = (uint8_t)(i / 64 + chunk + own + sim->scene.overlay_version);
}

static void on_connected(lludp_client *client, void *context)
{
    assert_ptr_equal(viewer_of(client)->sim, context);
    viewer_of(client)->connected_events++;
}

static void on_arrival(lludp_client *client, const lludp_complete_agent_movement *movement,
                       void *context)
{
    struct viewer *viewer = viewer_of(client);
    assert_int_equal(movement->circuit_code, viewer->session.circuit_code);
    assert_int_equal(viewer->avatar_id, 0);
    viewer->avatar_id =
        scene_add_avatar(context, viewer->session.agent_id, viewer->start)->local_id;
    assert_int_equal(
        lludp_client_move_into_region(client, viewer->start, viewer->direction, UNIX_TIME_S),
        LLUDP_OK);
}

static void on_closed(lludp_client *client, lludp_close_reason reason, void *context)
{
    struct sim *sim = context;
    struct viewer *viewer = viewer_of(client);
    assert_int_equal(viewer->closed_events++, 0);
    viewer->close_reason = reason;
    viewer->closed_at = sim->now;
    viewer->client = NULL;
    if (viewer->avatar_id && !sim->closing)
        scene_remove(sim, scene_at(sim, viewer->avatar_id));
    viewer->avatar_id = 0;
}

void scene_attend(struct sim *sim)
{
    lludp_on_client_connected(sim->region, on_connected, sim);
    lludp_on_complete_agent_movement(sim->region, on_arrival, sim);
    lludp_on_client_closed(sim->region, on_closed, sim);
}

struct thing *scene_at(const struct sim *sim, uint32_t local_id)
{
    struct thing *thing = local_id < LOCAL_ID_LIMIT ? sim->scene.things[local_id] : NULL;
    return thing && thing->present ? thing : NULL;
}

uint32_t scene_local_id_of(lludp_uuid id)
{
    lludp_reader reader = lludp_reader_of((lludp_bytes){id.bytes, sizeof id.bytes});
    return lludp_read_u32(&reader);
}

struct thing *scene_next_child(const struct sim *sim, const struct thing *parent, uint32_t *cursor)
{
    while (*cursor < sim->scene.highest_id) {
        struct thing *thing = scene_at(sim, ++*cursor);
        if (thing && thing->entity.parent_id == parent->local_id)
            return thing;
    }
    return NULL;
}

struct thing *scene_draft(struct sim *sim, const struct thing *parent, lludp_vec3 position)
{
    assert_true(sim->scene.highest_id + 1 < LOCAL_ID_LIMIT);
    struct thing *thing = arena_take(&sim->arena, sizeof *thing);
    thing->local_id = ++sim->scene.highest_id;
    thing->name = "Object";
    sim->scene.things[thing->local_id] = thing;

    uint8_t *textures = arena_take(&sim->arena, PLAIN_TEXTURE_ENTRY_SIZE);
    dice_fill(&sim->dice, textures, TEXTURE_ID_SIZE);
    thing->entity = (lludp_entity){
        .id = scene_random_id(sim),
        .pcode = LLUDP_PCODE_PRIM,
        .parent_id = parent ? parent->local_id : 0,
        .motion = {.position = position, .rotation = {.w = 1}},
        .scale = {0.5F, 0.5F, 0.5F},
        .crc = ++sim->scene.last_crc,
        .cacheable = true,
        .flags = LLUDP_OBJECT_HAS_OWNER,
        .owner_flags = LLUDP_OBJECT_YOURS | LLUDP_OBJECT_MODIFY,
        .shape = {.path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100},
        .texture_entry = {textures, PLAIN_TEXTURE_ENTRY_SIZE}};
    lludp_writer id = lludp_writer_of(thing->entity.id.bytes, sizeof thing->entity.id.bytes);
    lludp_write_u32(&id, thing->local_id);
    if (parent && parent->entity.pcode != LLUDP_PCODE_AVATAR) {
        thing->entity.attachment_point = parent->entity.attachment_point;
        thing->entity.animated_mesh = parent->entity.animated_mesh;
        thing->entity.cacheable = parent->entity.cacheable;
        thing->entity.owner_id = parent->entity.owner_id;
    }
    return thing;
}

struct thing *scene_add(struct sim *sim, struct thing *draft)
{
    draft->present = true;
    assert_int_equal(lludp_entity_add(sim->region, draft->local_id, draft), LLUDP_OK);
    return draft;
}

struct thing *scene_add_prim(struct sim *sim, const struct thing *parent, lludp_vec3 position)
{
    return scene_add(sim, scene_draft(sim, parent, position));
}

struct thing *scene_add_avatar(struct sim *sim, lludp_uuid agent_id, lludp_vec3 position)
{
    struct thing *avatar = scene_draft(sim, NULL, position);
    avatar->entity = (lludp_entity){
        .id = agent_id,
        .pcode = LLUDP_PCODE_AVATAR,
        .motion = {.position = position, .rotation = {.w = 1}, .collision_plane = {0, 0, 1, 20}},
        .scale = {0.45F, 0.6F, 1.9F},
        .first_name = arena_format(&sim->arena, "Ann%u", avatar->local_id),
        .last_name = "Tester"};
    scene_animate(sim, &avatar->entity, 1);
    scene_dress(sim, &avatar->entity);
    return scene_add(sim, avatar);
}

struct thing *scene_add_attachment(struct sim *sim, const struct thing *wearer, uint8_t point)
{
    struct thing *root = scene_draft(sim, wearer, (lludp_vec3){0, 0, 0.25F});
    root->entity.attachment_point = point;
    root->entity.attachment_item_id = scene_random_id(sim);
    root->entity.owner_id = wearer->entity.id;
    root->entity.cacheable = false;
    return scene_add(sim, root);
}

void scene_scatter(struct sim *sim, unsigned count)
{
    while (count--) {
        lludp_vec3 position = {.z = 25};
        position.x = dice_between(&sim->dice, 1, 255);
        position.y = dice_between(&sim->dice, 1, 255);
        scene_add_prim(sim, NULL, position);
    }
}

void scene_changed(struct sim *sim, struct thing *thing, unsigned changes)
{
    thing->entity.crc = ++sim->scene.last_crc;
    assert_int_equal(lludp_entity_changed(sim->region, thing->local_id, changes), LLUDP_OK);
}

void scene_moved(struct sim *sim, struct thing *thing)
{
    thing->entity.crc = ++sim->scene.last_crc;
    assert_int_equal(
        lludp_entity_moved(sim->region, thing->local_id, &thing->entity.motion, sim->now),
        LLUDP_OK);
}

void scene_remove(struct sim *sim, struct thing *thing)
{
    uint32_t cursor = 0;
    for (struct thing *child; (child = scene_next_child(sim, thing, &cursor));) {
        if (child->entity.pcode != LLUDP_PCODE_AVATAR) {
            scene_remove(sim, child);
            continue;
        }
        child->entity.parent_id = 0;
        child->entity.motion.position = thing->entity.motion.position;
        scene_changed(sim, child, LLUDP_CHANGED_DESCRIPTION);
    }
    assert_int_equal(lludp_entity_remove(sim->region, thing->local_id), LLUDP_OK);
    thing->present = false;
    const struct thing *parent = scene_at(sim, thing->entity.parent_id);
    if (parent && thing->entity.pcode != LLUDP_PCODE_AVATAR)
        thing->entity.in_transit |= parent->entity.in_transit;
}
