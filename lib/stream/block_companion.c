/* The messages that accompany an entity, one datagram each: animations, an avatar's appearance and
 * a prim's material overrides. Each replaces the whole of what the viewer knew. */
#include "stream/block.h"

#include "base/arithmetic.h"

#include <lludp/messages.h>
#include <lludp/packed.h>

#include <stdio.h>

enum {
    ANIMATIONS_MAX = 64, /* about what one datagram holds */
    MATERIAL_OVERRIDE_METHOD = 0x4175,
    OVERRIDES_TEXT_MAX = 7000,
    VISUAL_PARAMS_MAX = 255,
    DATAGRAM_SAFE_MAX = 1380,
};

static bool has_source(const lludp_animation *animation)
{
    return !lludp_uuid_is_null(animation->source_id);
}

/* Sources are matched to animations by index, so those that have one come first. */
static void write_animation_list(lludp_writer *writer, const lludp_animation *animations,
                                 size_t count)
{
    lludp_write_u8(writer, (uint8_t)count);
    for (int sourced = 1; sourced >= 0; sourced--) {
        for (size_t i = 0; i < count; i++) {
            if (has_source(&animations[i]) != sourced)
                continue;
            lludp_write_uuid(writer, animations[i].id);
            lludp_write_u32(writer, (uint32_t)animations[i].sequence);
        }
    }
}

static void write_sources(lludp_writer *writer, const lludp_animation *animations, size_t count)
{
    size_t count_at = writer->size;
    lludp_write_u8(writer, 0);
    for (size_t i = 0; i < count && writer->size + sizeof(lludp_uuid) < DATAGRAM_SAFE_MAX; i++) {
        if (has_source(&animations[i])) {
            lludp_write_uuid(writer, animations[i].source_id);
            writer->data[count_at]++;
        }
    }
}

static struct block *animations_block(const lludp_entity *entity, bool with_sources)
{
    bool avatar = entity->pcode == LLUDP_PCODE_AVATAR;
    size_t count = least(entity->animation_count, ANIMATIONS_MAX);
    /* Viewers do not act on an avatar's empty list. */
    if (avatar ? count == 0 : !entity->animated_mesh)
        return block_of((lludp_bytes){0});

    uint8_t buffer[DATAGRAM_SAFE_MAX];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_message_number(&writer, avatar ? LLUDP_MESSAGE_AVATAR_ANIMATION
                                               : LLUDP_MESSAGE_OBJECT_ANIMATION);
    lludp_write_uuid(&writer, entity->id);
    write_animation_list(&writer, entity->animations, count);
    if (avatar) {
        write_sources(&writer, entity->animations, with_sources ? count : 0);
        lludp_write_u8(&writer, 0); /* PhysicalAvatarEventList */
    }
    return block_of(lludp_written(&writer));
}

struct block *block_animations(uint32_t local_id, const lludp_entity *entity)
{
    (void)local_id;
    return animations_block(entity, false);
}

struct block *block_own_animations(const lludp_entity *avatar)
{
    return animations_block(avatar, true);
}

static void write_appearance(lludp_writer *writer, const lludp_entity *avatar)
{
    if (avatar->visual_params.size == 0 || avatar->visual_params.size > VISUAL_PARAMS_MAX ||
        avatar->texture_entry.size > LLUDP_TEXTURE_ENTRY_MAX)
        return;
    lludp_write_message_number(writer, LLUDP_MESSAGE_AVATAR_APPEARANCE);
    lludp_write_uuid(writer, avatar->id);
    lludp_write_u8(writer, false); /* IsTrial */
    lludp_write_u16(writer, (uint16_t)avatar->texture_entry.size);
    lludp_write_bytes(writer, avatar->texture_entry.data, avatar->texture_entry.size);
    lludp_write_u8(writer, (uint8_t)avatar->visual_params.size);
    lludp_write_bytes(writer, avatar->visual_params.data, avatar->visual_params.size);
    lludp_write_u8(writer, 0); /* AppearanceData, which would claim a server's bakes */
    lludp_write_u8(writer, 1);
    lludp_write_vec3(writer, (lludp_vec3){0, 0, avatar->hover_height_m});
    lludp_write_u8(writer, 0); /* AttachmentBlock */
}

static void write_string(lludp_writer *writer, const char *text)
{
    lludp_write_bytes(writer, text, strlen(text));
}

/* Either the faces or their overrides, as the items of an array in LLSD notation. */
static void write_override_items(lludp_writer *writer, const lludp_entity *prim, bool faces)
{
    const char *separator = "";
    for (size_t i = 0; i < prim->material_override_count; i++) {
        const lludp_material_override *override = &prim->material_overrides[i];
        /* A face past the last corrupts the viewer's memory. */
        if (override->face >= LLUDP_FACES_MAX || !override->notation)
            continue;
        char face[sizeof "i255"];
        snprintf(face, sizeof face, "i%u", override->face);
        write_string(writer, separator);
        write_string(writer, faces ? face : override->notation);
        separator = ",";
    }
}

static void write_overrides(lludp_writer *writer, uint32_t local_id, const lludp_entity *prim)
{
    uint8_t buffer[OVERRIDES_TEXT_MAX];
    lludp_writer text = lludp_writer_of(buffer, sizeof buffer);
    char opening[48];
    snprintf(opening, sizeof opening, "{'id':i%d,'te':[", (int32_t)local_id);
    write_string(&text, opening);
    write_override_items(&text, prim, true);
    write_string(&text, "],'od':[");
    write_override_items(&text, prim, false);
    write_string(&text, "]}");
    if (text.failed)
        return;
    lludp_write_message_number(writer, LLUDP_MESSAGE_GENERIC_STREAMING_MESSAGE);
    lludp_write_u16(writer, MATERIAL_OVERRIDE_METHOD);
    lludp_write_u16(writer, (uint16_t)text.size);
    lludp_write_bytes(writer, text.data, text.size);
}

struct block *block_looks(uint32_t local_id, const lludp_entity *entity)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    if (entity->pcode == LLUDP_PCODE_AVATAR)
        write_appearance(&writer, entity);
    else
        write_overrides(&writer, local_id, entity);
    return block_of(lludp_written(&writer));
}
