/* Prims and avatars as the library's entities, and prims' properties.
 *
 * An entity's handle is the address of its prim, or one byte into its agent; so it is odd for an
 * avatar, and prims need no record here. */
#include "base/clock.h"
#include "base/log.h"
#include "viewer/subjects.h"
#include "world/attachments.h"
#include "world/rights.h"

enum { MATERIAL_FLESH = 4, US_PER_S = 1000 * 1000 };

static void describe_avatar(const struct agent *agent, lludp_entity *entity)
{
    const struct avatar *avatar = &agent->avatar;
    entity->id = agent->session.agent_id;
    entity->pcode = LLUDP_PCODE_AVATAR;
    entity->parent_id = avatar->seat.prim ? object_root(avatar->seat.prim->object)->local_id : 0;
    entity->motion = avatar_shown_motion(avatar);
    entity->scale = (lludp_vec3){BODY_DEPTH_M, BODY_WIDTH_M, avatar->body.height_m};
    entity->material = MATERIAL_FLESH;
    entity->animations = avatar->animations.playing;
    entity->animation_count = avatar->animations.count;
    entity->first_name = agent->session.first_name;
    entity->last_name = agent->session.last_name;
    entity->title = agent->standing.title;
    const struct appearance *appearance = &agent->appearance;
    entity->texture_entry =
        (lludp_bytes){appearance->texture_entry, appearance->texture_entry_size};
    entity->visual_params = (lludp_bytes){appearance->parameters, appearance->parameter_count};
    entity->hover_height_m = agent->hover_height_m;
}

static void describe_flags(const struct prim *prim, lludp_entity *entity)
{
    entity->owner_id = prim->object->owner_id;
    entity->owner_flags = rights_flags_for_owner(prim);
    entity->flags = prim->flags | rights_flags_for_everyone(prim);
    if (prim->is_offered)
        entity->owner_flags |= LLUDP_OBJECT_CREATE_SELECTED;
    if (prim->item_count == 0)
        entity->flags |= LLUDP_OBJECT_INVENTORY_EMPTY;
}

static void describe_attachment(const struct prim *prim, lludp_entity *entity)
{
    const struct object *object = prim->object;
    entity->attachment_point = object->attachment_point;
    entity->flags &= ~(uint32_t)LLUDP_OBJECT_PHYSICAL;
    if (prim_is_root(prim)) {
        entity->parent_id = object->wearer->local_id;
        entity->attachment_item_id = object->item_id;
    }
}

static void describe_prim(struct frontend *frontend, const struct prim *prim, lludp_entity *entity)
{
    const struct prim *root = object_root(prim->object);
    entity->id = prim->id;
    entity->pcode = prim->pcode;
    entity->parent_id = prim == root ? 0 : root->local_id;
    entity->motion.position = prim->position;
    entity->motion.rotation = prim->rotation;
    entity->motion.angular_velocity = prim->spin_rad_per_s;
    entity->scale = prim->scale;
    entity->crc = prim->crc;
    entity->in_transit = prim == root && prim->object->is_in_transit;
    entity->cacheable = !(root->flags & LLUDP_OBJECT_TEMPORARY) && !root->is_offered;
    if (prim == root &&
        dynamics_motion(frontend->region->physics.dynamics, prim->object, &entity->motion))
        entity->cacheable = false;
    describe_flags(prim, entity);
    if (prim->object->wearer)
        describe_attachment(prim, entity);

    entity->shape = prim->shape;
    entity->material = prim->material;
    entity->click_action = prim->click_action;
    entity->species = prim->state;
    entity->texture_entry = prim_bytes(prim, PRIM_TEXTURE_ENTRY);
    entity->texture_anim = prim_bytes(prim, PRIM_TEXTURE_ANIM);
    entity->extra_params = prim_bytes(prim, PRIM_EXTRA_PARAMS);
    entity->particles = prim_bytes(prim, PRIM_PARTICLES);
    entity->text = prim_text(prim, PRIM_HOVER_TEXT);
    memcpy(entity->text_color, prim->text_color, sizeof entity->text_color);
    entity->media_url = prim_text(prim, PRIM_MEDIA_URL);
    entity->sound = prim_sound(prim);
    entity->material_overrides = frontend->described_overrides;
    entity->material_override_count = prim_material_overrides(prim, frontend->described_overrides);
    entity->animated_mesh = object_is_animated_mesh(prim->object);
    entity->animations = frontend->described_animations;
    entity->animation_count = prim_animations(prim, frontend->described_animations);
}

static bool is_avatar(const void *handle)
{
    return (uintptr_t)handle % 2 == 1;
}

void entities_describe(void *handle, lludp_entity *entity, void *context)
{
    if (is_avatar(handle))
        describe_avatar((const struct agent *)((char *)handle - 1), entity);
    else
        describe_prim(context, handle, entity);
}

uint32_t entities_flags(const lludp_client *client, void *handle, uint32_t flags, void *context)
{
    (void)context;
    return flags | rights_flags_for(&agent_of(client)->actor, handle);
}

void entities_resend_rights(struct agent *agent, const struct actor *before, void *context)
{
    const struct frontend *frontend = context;
    const struct world *world = frontend->region->world;
    for (size_t i = 0; i < world->object_count; i++) {
        const struct object *object = world->objects[i];
        for (size_t link = 0; link < object->prim_count; link++) {
            const struct prim *prim = object->prims[link];
            if (rights_flags_for(before, prim) != rights_flags_for(&agent->actor, prim))
                lludp_client_resend_entity(client_of(agent), prim->local_id);
        }
    }
}

lludp_status entities_add_avatar(struct frontend *frontend, struct agent *agent)
{
    return lludp_entity_add(frontend->lludp, agent->avatar.local_id, (char *)agent + 1);
}

static bool show_object(const struct frontend *frontend, const struct object *object,
                        struct error *error)
{
    for (uint32_t link = 0; link < object->prim_count; link++) {
        struct prim *prim = object->prims[link];
        lludp_status status = lludp_entity_add(frontend->lludp, prim->local_id, prim);
        if (status != LLUDP_OK)
            return error_set(error, "cannot show prim %s to viewers: %s",
                             lludp_uuid_format(prim->id).text, lludp_status_text(status));
    }
    return true;
}

bool entities_add_prims(struct frontend *frontend, struct error *error)
{
    const struct world *world = frontend->region->world;
    for (size_t i = 0; i < world->object_count; i++) {
        if (!show_object(frontend, world->objects[i], error))
            return false;
    }
    return true;
}

void entities_add_object(const struct object *object, void *context)
{
    struct error error;
    if (!show_object(context, object, &error))
        log_error("%s", error.text);
}

void entities_remove_object(const struct object *object, void *context)
{
    const struct frontend *frontend = context;
    for (uint32_t link = object->prim_count; link-- > 0;)
        lludp_entity_remove(frontend->lludp, object->prims[link]->local_id);
}

void entities_move_prim(const struct prim *root, const lludp_motion *motion, void *context)
{
    const struct frontend *frontend = context;
    lludp_entity_moved(frontend->lludp, root->local_id, motion, clock_now_ms());
}

void entities_change_prim(const struct prim *prim, unsigned what, void *context)
{
    const struct frontend *frontend = context;
    lludp_entity_changed(frontend->lludp, prim->local_id, what);
}

/* Only prims are asked about: the handlers below see to that. */
void entities_properties(const lludp_client *client, void *handle,
                         lludp_object_properties_object_data *properties, void *context)
{
    (void)client;
    (void)context;
    const struct prim *prim = handle;
    const struct prim *root = object_root(prim->object);
    *properties = (lludp_object_properties_object_data){
        .object_id = prim->id,
        .creator_id = prim->creator_id,
        .owner_id =
            ownership_is_by_group(prim->object) ? (lludp_uuid){{0}} : prim->object->owner_id,
        .group_id = prim->object->group_id,
        .last_owner_id = prim->last_owner_id,
        .creation_date = (uint64_t)prim->created_unix_s * US_PER_S,
        .base_mask = root->permissions.base,
        .owner_mask = root->permissions.owner,
        .group_mask = root->permissions.group,
        .everyone_mask = root->permissions.everyone,
        .next_owner_mask = root->permissions.next_owner,
        .sale_type = root->sale_type,
        .sale_price = root->sale_price,
        .category = prim->category,
        .item_id = prim->object->item_id,
        .folder_id = prim->object->folder_id,
        .from_task_id = prim->object->holder_id,
        .inventory_serial = (int16_t)(prim->contents_serial & INT16_MAX),
        .name = prim_text(prim, PRIM_NAME),
        .description = prim_text(prim, PRIM_DESCRIPTION),
        .touch_name = prim_text(root, PRIM_TOUCH_NAME),
        .sit_name = prim_text(root, PRIM_SIT_NAME),
    };
}

static void on_family_request(lludp_client *client,
                              const lludp_request_object_properties_family *request, void *context)
{
    const struct frontend *frontend = context;
    const struct world *world = frontend->region->world;
    const struct prim *prim = world_find_prim_by_id(world, request->object_id);
    if (!prim)
        prim = attachments_find_prim_by_id(world, &visit_of(client)->agent->avatar,
                                           request->object_id);
    if (prim)
        lludp_client_send_properties_family(client, object_root(prim->object)->local_id,
                                            request->request_flags);
}

void entities_subscribe(struct frontend *frontend)
{
    lludp_on_request_object_properties_family(frontend->lludp, on_family_request, frontend);
}
