/* One encoded form of an entity: made once per version, and copied into any number of datagrams. */
#pragma once

#include <lludp/entity.h>
#include <lludp/packet.h>

enum block_form {
    BLOCK_FULL,       /* for ObjectUpdate, zero-coded */
    BLOCK_COMPRESSED, /* for ObjectUpdateCompressed, zero-coded */
    BLOCK_TEXTURED,   /* for ImprovedTerseObjectUpdate, with the texture entry */
    BLOCK_ANIMATIONS, /* a whole payload: AvatarAnimation or ObjectAnimation */
    BLOCK_LOOKS,      /* a whole payload: AvatarAppearance, or a prim's material overrides */
    BLOCK_FORM_COUNT,
};

struct block {
    uint16_t size;
    uint16_t expanded_size;
    uint16_t flags_at; /* descriptions: where each viewer's own UpdateFlags go in */
    bool incomplete;   /* a full one: some extra parameters fit only the compressed form */
    uint8_t bytes[];
};

/* Each returns a block to free(). It has size 0 if the entity has no such form, and is NULL only
 * without memory. */
struct block *block_of(lludp_bytes bytes);
struct block *block_full(uint32_t local_id, const lludp_entity *entity);
struct block *block_compressed(uint32_t local_id, const lludp_entity *entity);
struct block *block_textured(uint32_t local_id, const lludp_entity *entity);
struct block *block_animations(uint32_t local_id, const lludp_entity *entity);
/* With the objects that started them, which only the avatar itself is told. */
struct block *block_own_animations(const lludp_entity *avatar);
struct block *block_looks(uint32_t local_id, const lludp_entity *entity);

/* A speck that stands in for a prim that is about to be killed. */
struct block *block_placeholder(uint32_t local_id, lludp_uuid id, lludp_vec3 position);

/* The State byte of a prim's updates. */
uint8_t block_prim_state(const lludp_entity *entity);

enum { TERSE_BLOCK_MAX = 63 };

/* A block of ImprovedTerseObjectUpdate without a texture entry. Returns its size. */
size_t block_write_terse(uint32_t local_id, bool avatar, uint8_t prim_state,
                         const lludp_motion *motion, uint8_t bytes[TERSE_BLOCK_MAX]);

void block_write_collision_plane(lludp_writer *writer, lludp_vec4 plane);
