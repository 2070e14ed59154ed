/* The two forms that describe an entity wholly.
 *
 * Viewers copy these fields into fixed buffers, so whatever is too long is cut or left out here. */
#include "stream/block.h"

#include <lludp/packed.h>

#include <stdlib.h>

enum {
    SHORT_FIELD_MAX = 255,
    PARTICLES_MAX = 128,
    COMPRESSED_MAX = 2048,
    AVATAR_MATERIAL = 4,
    JOINT_SIZE = 25,
    UPDATE_FLAGS_SIZE = 4,
};

/* The optional parts of the compressed form. */
enum {
    HAS_SPECIES = 0x002,
    HAS_TEXT = 0x004,
    HAS_LEGACY_PARTICLES = 0x008,
    HAS_SOUND = 0x010,
    HAS_PARENT = 0x020,
    HAS_TEXTURE_ANIM = 0x040,
    HAS_SPIN = 0x080,
    HAS_NAME_VALUES = 0x100,
    HAS_MEDIA_URL = 0x200,
    HAS_PARTICLES = 0x400,
};

struct block *block_of(lludp_bytes bytes)
{
    struct block *block = malloc(sizeof *block + bytes.size);
    if (!block)
        return NULL;
    *block = (struct block){.size = (uint16_t)bytes.size, .expanded_size = (uint16_t)bytes.size};
    if (bytes.size)
        memcpy(block->bytes, bytes.data, bytes.size);
    return block;
}

/* `plain` lacks the UpdateFlags, which belong at `flags_at`. */
static struct block *zero_coded_block(lludp_bytes plain, size_t flags_at)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer coded = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_zero_coded(&coded, (lludp_bytes){plain.data, flags_at});
    size_t coded_flags_at = coded.size;
    lludp_write_zero_coded(&coded, (lludp_bytes){plain.data + flags_at, plain.size - flags_at});
    struct block *block = block_of(lludp_written(&coded));
    if (block) {
        block->flags_at = (uint16_t)coded_flags_at;
        block->expanded_size = (uint16_t)(plain.size + UPDATE_FLAGS_SIZE);
    }
    return block;
}

static bool is_plant(const lludp_entity *entity)
{
    return entity->pcode == LLUDP_PCODE_GRASS || entity->pcode == LLUDP_PCODE_NEW_TREE ||
           entity->pcode == LLUDP_PCODE_TREE;
}

uint8_t block_prim_state(const lludp_entity *entity)
{
    uint8_t point = entity->attachment_point;
    return (uint8_t)(is_plant(entity) ? entity->species : point << 4 | point >> 4);
}

static lludp_bytes if_within(lludp_bytes field, size_t limit)
{
    return field.size <= limit ? field : (lludp_bytes){0};
}

/* As much as fits a short field together with its NUL. */
static lludp_bytes short_text(const char *text)
{
    size_t length = text ? lludp_utf8_prefix(text, strnlen(text, SHORT_FIELD_MAX - 1)) : 0;
    return (lludp_bytes){(const uint8_t *)text, length};
}

static void write_span(lludp_writer *writer, lludp_bytes bytes)
{
    lludp_write_bytes(writer, bytes.data, bytes.size);
}

static void write_terminated(lludp_writer *writer, lludp_bytes text)
{
    write_span(writer, text);
    lludp_write_u8(writer, 0);
}

static void write_short_field(lludp_writer *writer, lludp_bytes field)
{
    lludp_write_u8(writer, (uint8_t)field.size);
    write_span(writer, field);
}

static void write_long_field(lludp_writer *writer, lludp_bytes field)
{
    lludp_write_u16(writer, (uint16_t)field.size);
    write_span(writer, field);
}

static void write_text_field(lludp_writer *writer, lludp_bytes text)
{
    lludp_write_u8(writer, (uint8_t)(text.size ? text.size + 1 : 0));
    if (text.size)
        write_terminated(writer, text);
}

static void write_name_value(lludp_writer *writer, const char *name, const char *value)
{
    static const char kind[] = " STRING RW SV ";
    if (writer->size)
        lludp_write_u8(writer, '\n');
    lludp_write_bytes(writer, name, strlen(name));
    lludp_write_bytes(writer, kind, sizeof kind - 1);
    /* A line break would let the value forge further entries. */
    lludp_bytes text = short_text(value);
    for (size_t i = 0; i < text.size; i++)
        lludp_write_u8(writer, text.data[i] < ' ' ? ' ' : text.data[i]);
}

enum { NAME_VALUES_MAX = 1024 };

static lludp_bytes name_values_of(const lludp_entity *entity, uint8_t buffer[NAME_VALUES_MAX])
{
    lludp_writer writer = lludp_writer_of(buffer, NAME_VALUES_MAX);
    if (entity->pcode == LLUDP_PCODE_AVATAR) {
        write_name_value(&writer, "FirstName", entity->first_name);
        write_name_value(&writer, "LastName", entity->last_name);
        write_name_value(&writer, "Title", entity->title);
    } else if (entity->attachment_point && !lludp_uuid_is_null(entity->attachment_item_id)) {
        write_name_value(&writer, "AttachItemID",
                         lludp_uuid_format(entity->attachment_item_id).text);
    }
    if (writer.size)
        lludp_write_u8(&writer, 0);
    return lludp_written(&writer);
}

static void write_text_color(lludp_writer *writer, const lludp_entity *entity)
{
    lludp_write_bytes(writer, entity->text_color, 3);
    lludp_write_u8(writer, (uint8_t)(255 - entity->text_color[3]));
}

static void write_path(lludp_writer *writer, const lludp_shape *shape)
{
    const uint8_t rest[] = {
        shape->path_scale_x,
        shape->path_scale_y,
        (uint8_t)shape->path_shear_x,
        (uint8_t)shape->path_shear_y,
        (uint8_t)shape->path_twist,
        (uint8_t)shape->path_twist_begin,
        (uint8_t)shape->path_radius_offset,
        (uint8_t)shape->path_taper_x,
        (uint8_t)shape->path_taper_y,
        shape->path_revolutions,
        (uint8_t)shape->path_skew,
    };
    lludp_write_u16(writer, shape->path_begin);
    lludp_write_u16(writer, shape->path_end);
    lludp_write_bytes(writer, rest, sizeof rest);
}

static void write_profile(lludp_writer *writer, const lludp_shape *shape)
{
    lludp_write_u16(writer, shape->profile_begin);
    lludp_write_u16(writer, shape->profile_end);
    lludp_write_u16(writer, shape->profile_hollow);
}

static void write_sound_levels(lludp_writer *writer, const lludp_sound *sound)
{
    lludp_write_f32(writer, sound->gain);
    lludp_write_u8(writer, sound->flags);
    lludp_write_f32(writer, sound->radius_m);
}

/* Viewers need the owner only to mute sounds and particles. */
static lludp_uuid shown_owner(const lludp_entity *entity)
{
    bool noticeable = !lludp_uuid_is_null(entity->sound.id) || entity->particles.size;
    return noticeable ? entity->owner_id : (lludp_uuid){{0}};
}

static void write_motion(lludp_writer *writer, const lludp_motion *motion, bool avatar)
{
    lludp_write_u8(writer, avatar ? 76 : 60);
    if (avatar)
        block_write_collision_plane(writer, motion->collision_plane);
    lludp_write_vec3(writer, motion->position);
    lludp_write_vec3(writer, motion->velocity);
    lludp_write_vec3(writer, motion->acceleration);
    lludp_write_quat(writer, motion->rotation);
    lludp_write_vec3(writer, motion->angular_velocity);
}

/* Keeps the entries that fit. Returns whether that is all of them. */
static bool write_short_extra_params(lludp_writer *writer, lludp_bytes field)
{
    if (field.size <= SHORT_FIELD_MAX) {
        write_short_field(writer, field);
        return true;
    }
    enum { ENTRY_HEADER_SIZE = 6 };
    uint8_t buffer[SHORT_FIELD_MAX];
    lludp_writer kept = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u8(&kept, 0);
    lludp_extra_params params = lludp_extra_params_of(field);
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        if (kept.size + ENTRY_HEADER_SIZE + param.data.size > sizeof buffer)
            continue;
        lludp_write_u16(&kept, param.type);
        lludp_write_u32(&kept, (uint32_t)param.data.size);
        write_span(&kept, param.data);
        buffer[0]++;
    }
    write_short_field(writer, lludp_written(&kept));
    return false;
}

struct block *block_full(uint32_t local_id, const lludp_entity *entity)
{
    bool avatar = entity->pcode == LLUDP_PCODE_AVATAR;
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u32(&writer, local_id);
    lludp_write_u8(&writer, avatar ? entity->motion.agent_state : block_prim_state(entity));
    lludp_write_uuid(&writer, entity->id);
    lludp_write_u32(&writer, entity->crc);
    lludp_write_u8(&writer, entity->pcode);
    lludp_write_u8(&writer, avatar ? AVATAR_MATERIAL : entity->material);
    lludp_write_u8(&writer, entity->click_action);
    lludp_write_vec3(&writer, entity->scale);
    write_motion(&writer, &entity->motion, avatar);
    lludp_write_u32(&writer, entity->parent_id);
    size_t flags_at = writer.size;

    lludp_write_u8(&writer, entity->shape.path_curve);
    lludp_write_u8(&writer, entity->shape.profile_curve);
    write_path(&writer, &entity->shape);
    write_profile(&writer, &entity->shape);
    write_long_field(&writer,
                     if_within(entity->texture_entry, avatar ? 0 : LLUDP_TEXTURE_ENTRY_MAX));
    write_short_field(&writer, if_within(entity->texture_anim, LLUDP_TEXTURE_ANIM_SIZE));
    uint8_t name_values[NAME_VALUES_MAX];
    write_long_field(&writer, name_values_of(entity, name_values));
    write_long_field(&writer, (lludp_bytes){&entity->species, is_plant(entity) ? 1 : 0});
    write_text_field(&writer, short_text(entity->text));
    write_text_color(&writer, entity);
    write_text_field(&writer, short_text(entity->media_url));
    write_short_field(&writer, if_within(entity->particles, PARTICLES_MAX));
    bool complete = write_short_extra_params(&writer, entity->extra_params);
    lludp_write_uuid(&writer, entity->sound.id);
    lludp_write_uuid(&writer, shown_owner(entity));
    write_sound_levels(&writer, &entity->sound);
    lludp_write_zeros(&writer, JOINT_SIZE);

    struct block *block = zero_coded_block(lludp_written(&writer), flags_at);
    if (block)
        block->incomplete = !complete;
    return block;
}

struct block *block_placeholder(uint32_t local_id, lludp_uuid id, lludp_vec3 position)
{
    const lludp_entity speck = {
        .id = id,
        .pcode = LLUDP_PCODE_PRIM,
        .motion = {.position = position, .rotation = {.w = 1}},
        .scale = {0.01F, 0.01F, 0.01F},
        .shape = {.path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100},
    };
    return block_full(local_id, &speck);
}

static uint32_t parts_of(const lludp_entity *entity, lludp_bytes name_values)
{
    lludp_vec3 spin = entity->motion.angular_velocity;
    size_t particles = if_within(entity->particles, PARTICLES_MAX).size;
    return (spin.x != 0 || spin.y != 0 || spin.z != 0 ? HAS_SPIN : 0) |
           (entity->parent_id ? HAS_PARENT : 0) | (is_plant(entity) ? HAS_SPECIES : 0) |
           (short_text(entity->text).size ? HAS_TEXT : 0) |
           (short_text(entity->media_url).size ? HAS_MEDIA_URL : 0) |
           (particles == LLUDP_LEGACY_PARTICLES_SIZE ? HAS_LEGACY_PARTICLES : 0) |
           (particles > LLUDP_LEGACY_PARTICLES_SIZE ? HAS_PARTICLES : 0) |
           (lludp_uuid_is_null(entity->sound.id) ? 0 : HAS_SOUND) |
           (name_values.size ? HAS_NAME_VALUES : 0) |
           (entity->texture_anim.size == LLUDP_TEXTURE_ANIM_SIZE ? HAS_TEXTURE_ANIM : 0U);
}

static void write_sized(lludp_writer *writer, lludp_bytes field)
{
    lludp_write_u32(writer, (uint32_t)field.size);
    write_span(writer, field);
}

static void write_compressed_parts(lludp_writer *writer, const lludp_entity *entity)
{
    uint8_t buffer[NAME_VALUES_MAX];
    lludp_bytes name_values = name_values_of(entity, buffer);
    uint32_t parts = parts_of(entity, name_values);
    lludp_write_u32(writer, parts);
    lludp_write_uuid(writer, shown_owner(entity));
    if (parts & HAS_SPIN)
        lludp_write_vec3(writer, entity->motion.angular_velocity);
    if (parts & HAS_PARENT)
        lludp_write_u32(writer, entity->parent_id);
    if (parts & HAS_SPECIES)
        lludp_write_u8(writer, entity->species);
    if (parts & HAS_TEXT) {
        write_terminated(writer, short_text(entity->text));
        write_text_color(writer, entity);
    }
    if (parts & HAS_MEDIA_URL)
        write_terminated(writer, short_text(entity->media_url));
    if (parts & HAS_LEGACY_PARTICLES)
        write_span(writer, entity->particles);
    if (entity->extra_params.size)
        write_span(writer, entity->extra_params);
    else
        lludp_write_u8(writer, 0);
    if (parts & HAS_SOUND) {
        lludp_write_uuid(writer, entity->sound.id);
        write_sound_levels(writer, &entity->sound);
    }
    write_span(writer, name_values);
    lludp_write_u8(writer, entity->shape.path_curve);
    write_path(writer, &entity->shape);
    lludp_write_u8(writer, entity->shape.profile_curve);
    write_profile(writer, &entity->shape);
    write_sized(writer, entity->texture_entry);
    if (parts & HAS_TEXTURE_ANIM)
        write_sized(writer, entity->texture_anim);
    if (parts & HAS_PARTICLES)
        write_span(writer, entity->particles);
}

struct block *block_compressed(uint32_t local_id, const lludp_entity *entity)
{
    enum { LENGTH_SIZE = 2 };
    uint8_t buffer[LENGTH_SIZE + COMPRESSED_MAX];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_zeros(&writer, LENGTH_SIZE);
    lludp_write_uuid(&writer, entity->id);
    lludp_write_u32(&writer, local_id);
    lludp_write_u8(&writer, entity->pcode);
    lludp_write_u8(&writer, block_prim_state(entity));
    lludp_write_u32(&writer, entity->crc);
    lludp_write_u8(&writer, entity->material);
    lludp_write_u8(&writer, entity->click_action);
    lludp_write_vec3(&writer, entity->scale);
    lludp_write_vec3(&writer, entity->motion.position);
    lludp_write_quat(&writer, entity->motion.rotation);
    write_compressed_parts(&writer, entity);
    if (writer.failed || entity->pcode == LLUDP_PCODE_AVATAR)
        return block_of((lludp_bytes){0});

    lludp_writer length = lludp_writer_of(buffer, LENGTH_SIZE);
    lludp_write_u16(&length, (uint16_t)(writer.size - LENGTH_SIZE));
    return zero_coded_block(lludp_written(&writer), 0);
}
