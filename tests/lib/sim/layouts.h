/* Readers of the object messages, written apart from the library's encoders and held against
 * OpenSimulator's recorded packets. Each reads one block, and sets `failed` on the reader for
 * anything that a viewer could not take. What they return points into the reader's data. */
#pragma once

#include <lludp/bytes.h>
#include <lludp/entity.h>

/* What a full or compressed block says. Text is without its NUL. */
struct description {
    lludp_uuid id;
    uint32_t local_id, parent_id, crc, flags;
    uint8_t pcode, state, material, click_action, species;
    lludp_vec3 scale;
    lludp_motion motion;
    bool has_spin; /* a compressed block may leave the angular velocity out */
    lludp_shape shape;
    lludp_uuid owner_id;
    lludp_bytes texture_entry, texture_anim, extra_params, particles;
    lludp_bytes text, media_url, name_values;
    uint8_t text_color[4]; /* with the alpha put right */
    lludp_sound sound;
    lludp_bytes packed; /* the whole of a compressed block's data */
};

struct terse {
    uint32_t local_id;
    uint8_t state;
    bool avatar;
    lludp_motion motion;
    lludp_bytes texture_entry;
};

struct probe {
    uint32_t local_id, crc, flags;
};

/* What precedes the blocks of all four kinds. */
struct update_header {
    uint64_t region_handle;
    uint16_t time_dilation;
    unsigned count;
};

struct update_header read_update_header(lludp_reader *reader);
struct description read_full(lludp_reader *reader);
struct description read_compressed(lludp_reader *outer);
struct terse read_terse(lludp_reader *outer);
struct probe read_probe(lludp_reader *reader);

lludp_bytes read_variable_1(lludp_reader *reader);
lludp_bytes read_variable_2(lludp_reader *reader);
