/* Holds a viewer's picture against the host's scene. Only what the wire quantises may differ, and
 * by no more than that. */
#include "lib/sim/sim.h"

#include <stdio.h>

#define VELOCITY_STEP (2 * 256.0F / UINT16_MAX)
#define ROTATION_DOT_MIN 0.99999F

enum { CULL_MARGIN_M = 16, NAME_VALUES_MAX = 512, LINKSET_REACH_M = 8 };

enum verdict { HIDDEN, EITHER, SHOWN };

static bool bytes_equal(lludp_bytes a, lludp_bytes b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool text_equal(lludp_bytes a, const char *b)
{
    return bytes_equal(a, (lludp_bytes){(const uint8_t *)b, b ? strlen(b) : 0});
}

static bool near(lludp_vec3 a, lludp_vec3 b, float tolerance)
{
    return fabsf(a.x - b.x) <= tolerance && fabsf(a.y - b.y) <= tolerance &&
           fabsf(a.z - b.z) <= tolerance;
}

static bool is_avatar(const struct thing *thing)
{
    return thing->entity.pcode == LLUDP_PCODE_AVATAR;
}

static bool is_sat_on(const struct sim *sim, const struct thing *root)
{
    uint32_t cursor = 0;
    for (const struct thing *child; (child = scene_next_child(sim, root, &cursor));) {
        if (is_avatar(child))
            return true;
    }
    return false;
}

/* The range is worked out only after the viewer has moved some way, hence the band of doubt. */
static enum verdict verdict_by_distance(const struct viewer *viewer, const struct thing *root)
{
    const struct sim *sim = viewer->sim;
    if (!sim->config.cull_by_distance || is_sat_on(sim, root))
        return SHOWN;
    lludp_vec3 at = root->entity.motion.position;
    float beyond_m =
        hypotf(hypotf(at.x - viewer->camera.x, at.y - viewer->camera.y), at.z - viewer->camera.z) -
        viewer->draw_distance_m - CULL_MARGIN_M;
    if (beyond_m <= 0)
        return SHOWN;
    return beyond_m > 2 * sim->config.reprioritise_distance_m + LINKSET_REACH_M ? HIDDEN : EITHER;
}

static enum verdict verdict_on(const struct viewer *viewer, const struct thing *thing)
{
    if (!thing)
        return HIDDEN;
    const lludp_entity *entity = &thing->entity;
    if (is_avatar(thing))
        return SHOWN;
    if (entity->in_transit)
        return EITHER;
    if (!entity->parent_id)
        return verdict_by_distance(viewer, thing);
    const struct thing *parent = scene_at(viewer->sim, entity->parent_id);
    if (!parent || !is_avatar(parent))
        return verdict_on(viewer, parent);
    bool hud = entity->attachment_point >= LLUDP_FIRST_HUD_POINT &&
               entity->attachment_point <= LLUDP_LAST_HUD_POINT;
    bool animates = lludp_client_features(viewer->client) & LLUDP_VIEWER_OBJECT_ANIMATION;
    bool withheld = entity->taken_off || (hud && parent->local_id != viewer->avatar_id) ||
                    (entity->animated_mesh && !animates);
    return withheld ? HIDDEN : SHOWN;
}

static const char *motion_difference(const lludp_motion *seen, const lludp_motion *real)
{
    const lludp_quat *a = &seen->rotation;
    const lludp_quat *b = &real->rotation;
    float length = sqrtf(a->x * a->x + a->y * a->y + a->z * a->z + a->w * a->w);
    if (!near(seen->position, real->position, 0))
        return "position";
    if (fabsf(a->x * b->x + a->y * b->y + a->z * b->z + a->w * b->w) < ROTATION_DOT_MIN * length)
        return "rotation";
    if (!near(seen->velocity, real->velocity, VELOCITY_STEP))
        return "velocity";
    if (!near(seen->acceleration, real->acceleration, VELOCITY_STEP))
        return "acceleration";
    return near(seen->angular_velocity, real->angular_velocity, VELOCITY_STEP) ? NULL : "spin";
}

static bool animations_equal(lludp_bytes message, const lludp_entity *entity)
{
    lludp_reader reader = lludp_reader_of(message);
    lludp_read_uuid(&reader);
    bool equal = lludp_read_u8(&reader) == entity->animation_count;
    for (size_t i = 0; equal && i < entity->animation_count; i++)
        equal = lludp_uuid_equal(lludp_read_uuid(&reader), entity->animations[i].id) &&
                (int32_t)lludp_read_u32(&reader) == entity->animations[i].sequence;
    return equal;
}

static bool appearance_equal(lludp_bytes message, const lludp_entity *entity)
{
    enum { APPEARANCE_DATA_SIZE = 9 };
    lludp_reader reader = lludp_reader_of(message);
    lludp_read_bytes(&reader, sizeof(lludp_uuid) + 1);
    if (!entity->visual_params.size)
        return !message.size;
    if (!bytes_equal(read_variable_2(&reader), entity->texture_entry) ||
        !bytes_equal(read_variable_1(&reader), entity->visual_params))
        return false;
    lludp_read_bytes(&reader, (size_t)lludp_read_u8(&reader) * APPEARANCE_DATA_SIZE);
    lludp_read_u8(&reader);
    return lludp_read_vec3(&reader).z == entity->hover_height_m;
}

lludp_llsd *parse_notation(lludp_bytes notation)
{
    if (notation.size && !notation.data[notation.size - 1])
        notation.size--;
    lludp_llsd *value = NULL;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, notation, &value), LLUDP_OK);
    return value;
}

/* The model host's overrides hold one integer each. */
static bool overrides_equal(lludp_bytes notation, const lludp_entity *entity)
{
    if (!notation.size)
        return !entity->material_override_count;
    lludp_llsd *map = parse_notation(notation);
    const lludp_llsd *faces = lludp_llsd_get(map, "te");
    bool equal = lludp_llsd_count(faces) == entity->material_override_count;
    for (size_t i = 0; equal && i < entity->material_override_count; i++) {
        const lludp_llsd *override = lludp_llsd_at(lludp_llsd_get(map, "od"), i);
        char text[32];
        snprintf(text, sizeof text, "{'am':i%d}",
                 lludp_llsd_as_integer(lludp_llsd_get(override, "am")));
        equal =
            lludp_llsd_as_integer(lludp_llsd_at(faces, i)) == entity->material_overrides[i].face &&
            strcmp(text, entity->material_overrides[i].notation) == 0;
    }
    lludp_llsd_free(map);
    return equal;
}

static bool has_name_value(lludp_bytes list, const char *name, const char *value)
{
    char lines[NAME_VALUES_MAX];
    char line[NAME_VALUES_MAX];
    snprintf(lines, sizeof lines, "\n%.*s\n", (int)list.size,
             list.size ? (const char *)list.data : "");
    snprintf(line, sizeof line, "\n%s STRING RW SV %s\n", name, value ? value : "");
    return strstr(lines, line);
}

static const char *avatar_difference(const struct known *known, const lludp_entity *entity)
{
    lludp_bytes names = known->object.name_values;
    if (!has_name_value(names, "FirstName", entity->first_name) ||
        !has_name_value(names, "LastName", entity->last_name) ||
        (entity->title && !has_name_value(names, "Title", entity->title)))
        return "names";
    if (known->object.state != entity->motion.agent_state)
        return "state";
    if (!appearance_equal(known->appearance, entity))
        return "appearance";
    return animations_equal(known->animations, entity) ? NULL : "animations";
}

static const char *content_difference(const struct description *seen, const lludp_entity *entity)
{
    bool names_owner = entity->particles.size || !lludp_uuid_is_null(entity->sound.id);
    bool has_text = entity->text && *entity->text;
    const struct {
        const char *name;
        bool equal;
    } parts[] = {
        {"shape", memcmp(&seen->shape, &entity->shape, offsetof(lludp_shape, path_skew) + 1) == 0},
        {"material", seen->material == entity->material},
        {"click action", seen->click_action == entity->click_action},
        {"species", seen->species == entity->species},
        {"textures", bytes_equal(seen->texture_entry, entity->texture_entry)},
        {"texture animation", bytes_equal(seen->texture_anim, entity->texture_anim)},
        {"extra parameters", bytes_equal(seen->extra_params, entity->extra_params)},
        {"particles", bytes_equal(seen->particles, entity->particles)},
        {"text", text_equal(seen->text, entity->text)},
        {"text colour", !has_text || memcmp(seen->text_color, entity->text_color, 4) == 0},
        {"media URL", text_equal(seen->media_url, entity->media_url)},
        {"sound", lludp_uuid_equal(seen->sound.id, entity->sound.id) &&
                      seen->sound.gain == entity->sound.gain &&
                      seen->sound.flags == entity->sound.flags &&
                      seen->sound.radius_m == entity->sound.radius_m},
        {"owner", !names_owner || lludp_uuid_equal(seen->owner_id, entity->owner_id)},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].equal)
            return parts[i].name;
    }
    return NULL;
}

static const char *prim_difference(const struct viewer *viewer, const struct known *known,
                                   const lludp_entity *entity)
{
    const struct description *seen = &known->object;
    unsigned features = lludp_client_features(viewer->client);
    unsigned point = entity->attachment_point;
    bool owned = lludp_uuid_equal(entity->owner_id, viewer->session.agent_id);
    if (seen->flags != (entity->flags | (owned ? entity->owner_flags : 0)))
        return "flags";
    if (seen->state != (point ? (uint8_t)(point << 4 | point >> 4) : entity->species))
        return "state";
    if (point && !lludp_uuid_is_null(entity->attachment_item_id) &&
        !has_name_value(seen->name_values, "AttachItemID",
                        lludp_uuid_format(entity->attachment_item_id).text))
        return "attachment item";
    if (features & LLUDP_VIEWER_OBJECT_ANIMATION && entity->animated_mesh &&
        !animations_equal(known->animations, entity))
        return "animations";
    if (features & LLUDP_VIEWER_PBR && !overrides_equal(known->overrides, entity))
        return "material overrides";
    return content_difference(seen, entity);
}

static bool is_in_transit(const struct sim *sim, const struct thing *thing)
{
    return thing &&
           (thing->entity.in_transit || is_in_transit(sim, scene_at(sim, thing->entity.parent_id)));
}

static const char *difference_at(struct viewer *viewer, uint32_t local_id)
{
    const struct thing *thing = scene_at(viewer->sim, local_id);
    enum verdict verdict = verdict_on(viewer, thing);
    if (!picture_shows(&viewer->picture, local_id))
        return verdict == SHOWN ? "is missing" : NULL;
    if (verdict == HIDDEN)
        return thing ? "should be hidden" : "is a ghost";
    if (is_in_transit(viewer->sim, thing))
        return NULL;
    const struct known *known = picture_at(&viewer->picture, local_id);
    const lludp_entity *entity = &thing->entity;
    if (!lludp_uuid_equal(known->object.id, entity->id) || known->object.pcode != entity->pcode)
        return "identity";
    if (known->object.parent_id != entity->parent_id)
        return "parent";
    if (!near(known->object.scale, entity->scale, 0))
        return "scale";
    const char *difference = motion_difference(&known->object.motion, &entity->motion);
    if (difference)
        return difference;
    return is_avatar(thing) ? avatar_difference(known, entity)
                            : prim_difference(viewer, known, entity);
}

const char *viewer_difference(struct viewer *viewer)
{
    struct sim *sim = viewer->sim;
    assert_non_null(viewer->client);
    picture_draw(&viewer->picture, &sim->dice, 1);
    for (uint32_t local_id = 1; local_id <= sim->scene.highest_id; local_id++) {
        const char *difference = difference_at(viewer, local_id);
        if (difference)
            return arena_format(&sim->arena, "entity %u at port %u: %s", local_id,
                                viewer->address.port, difference);
    }
    return NULL;
}

void assert_same_scene(struct viewer *viewer)
{
    const char *difference = viewer_difference(viewer);
    if (difference)
        fail_msg("%s", difference);
}

bool viewer_shows(struct viewer *viewer, const struct thing *thing)
{
    picture_draw(&viewer->picture, &viewer->sim->dice, 1);
    return picture_shows(&viewer->picture, thing->local_id);
}
