/* The blocks of ImprovedTerseObjectUpdate.
 *
 *   length U8 | local id | state | is avatar | collision plane (avatars) | position |
 *   velocity | acceleration | rotation | angular velocity | length U16 | texture entry, if any
 *
 * They are not zero-coded: full datagrams of them are then equal in size, which lets the kernel
 * send a run of them at a fraction of the cost. */
#include "stream/block.h"

#include "base/arithmetic.h"

enum { PRIM_DATA_SIZE = 44, AVATAR_DATA_SIZE = 60, TERSE_TEXTURE_ENTRY_MAX = 1020 };

static void write_fraction(lludp_writer *writer, float fraction)
{
    lludp_write_u16(writer, (uint16_t)((clamp(fraction, -1, 1) + 1) / 2 * UINT16_MAX));
}

/* A vector past the range is shrunk as a whole, which keeps its direction. */
static void write_quantised(lludp_writer *writer, lludp_vec3 vector, float range)
{
    const float parts[] = {vector.x, vector.y, vector.z};
    for (int i = 0; i < 3; i++)
        range = clamp(fabsf(parts[i]), range, INFINITY);
    for (int i = 0; i < 3; i++)
        write_fraction(writer, parts[i] / range);
}

void block_write_collision_plane(lludp_writer *writer, lludp_vec4 plane)
{
    lludp_vec3 normal = {plane.x, plane.y, plane.z};
    lludp_write_vec3(writer, normal);
    lludp_write_f32(writer, vec3_is_zero(normal) ? 1 : plane.w);
}

static void write_data(lludp_writer *writer, uint32_t local_id, bool avatar, uint8_t prim_state,
                       const lludp_motion *motion)
{
    lludp_write_u8(writer, avatar ? AVATAR_DATA_SIZE : PRIM_DATA_SIZE);
    lludp_write_u32(writer, local_id);
    lludp_write_u8(writer, avatar ? motion->agent_state : prim_state);
    lludp_write_u8(writer, avatar);
    if (avatar)
        block_write_collision_plane(writer, motion->collision_plane);
    lludp_write_vec3(writer, motion->position);
    write_quantised(writer, motion->velocity, 128);
    write_quantised(writer, motion->acceleration, 64);
    write_fraction(writer, motion->rotation.x);
    write_fraction(writer, motion->rotation.y);
    write_fraction(writer, motion->rotation.z);
    write_fraction(writer, motion->rotation.w);
    write_quantised(writer, motion->angular_velocity, 64);
}

size_t block_write_terse(uint32_t local_id, bool avatar, uint8_t prim_state,
                         const lludp_motion *motion, uint8_t bytes[TERSE_BLOCK_MAX])
{
    lludp_writer writer = lludp_writer_of(bytes, TERSE_BLOCK_MAX);
    write_data(&writer, local_id, avatar, prim_state, motion);
    lludp_write_u16(&writer, 0);
    return writer.size;
}

struct block *block_textured(uint32_t local_id, const lludp_entity *entity)
{
    lludp_bytes textures = entity->texture_entry;
    if (textures.size == 0 || textures.size > TERSE_TEXTURE_ENTRY_MAX ||
        entity->pcode != LLUDP_PCODE_PRIM)
        return block_of((lludp_bytes){0});
    uint8_t buffer[LLUDP_DATAGRAM_FILL];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    write_data(&writer, local_id, false, block_prim_state(entity), &entity->motion);
    lludp_write_u16(&writer, (uint16_t)(sizeof(uint32_t) + textures.size));
    lludp_write_u32(&writer, (uint32_t)textures.size);
    lludp_write_bytes(&writer, textures.data, textures.size);
    return block_of(lludp_written(&writer));
}
