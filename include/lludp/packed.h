/* The packed fields of a prim: TextureEntry, ExtraParams, TextureAnim and particles.
 *
 * These bytes come from one user and are shown to all others, so a host checks them here first. */
#ifndef LLUDP_PACKED_H
#define LLUDP_PACKED_H

#include <lludp/bytes.h>

LLUDP_BEGIN_API

enum {
    LLUDP_FACES_MAX = 45,           /* an avatar's texture slots; a prim uses at most 9 */
    LLUDP_TEXTURE_ENTRY_MAX = 4352, /* bytes; 45 wholly different faces take 4232 */
    LLUDP_EXTRA_PARAM_MAX = 1024,   /* bytes in one entry: the size of the viewer's buffer */
    LLUDP_TEXTURE_ANIM_SIZE = 16,
    LLUDP_LEGACY_PARTICLES_SIZE = 86,
};

/* Values are kept as they travel, so that reading and writing lose nothing. */
typedef struct lludp_face {
    lludp_uuid texture_id;
    uint8_t inverted_color[4]; /* 255 minus each of red, green, blue and alpha */
    float repeats_s, repeats_t;
    int16_t offset_s, offset_t; /* 32767 is 1 */
    int16_t rotation;           /* 0x2000 is a quarter turn */
    uint8_t surface;            /* bits 0-4 bump, 5 full-bright, 6-7 shininess */
    uint8_t media;              /* bit 0 has media, bits 1-2 mapping */
    uint8_t glow;
    lludp_uuid material_id;
} lludp_face;

typedef struct lludp_texture_entry {
    lludp_face faces[LLUDP_FACES_MAX];
} lludp_texture_entry;

/* Opaque white, repeated once, on every face. */
void lludp_texture_entry_fill(lludp_texture_entry *entry, lludp_uuid texture_id);

/* LLUDP_MALFORMED if `bytes` is empty, cut short, followed by anything, names a face past the last
 * or has repeats that are not finite; LLUDP_TOO_LARGE past LLUDP_TEXTURE_ENTRY_MAX. */
lludp_status lludp_texture_entry_parse(lludp_bytes bytes, lludp_texture_entry *entry);

/* Appends the first `face_count` faces (1 to LLUDP_FACES_MAX), with each section's commonest value
 * as its default. Pass LLUDP_FACES_MAX to keep all that was parsed. */
void lludp_write_texture_entry(lludp_writer *writer, const lludp_texture_entry *entry,
                               size_t face_count);

enum {
    LLUDP_EXTRA_FLEXIBLE = 0x10,
    LLUDP_EXTRA_LIGHT = 0x20,
    LLUDP_EXTRA_SCULPT = 0x30, /* also a mesh: the asset id, then a type byte */
    LLUDP_EXTRA_PROJECTOR = 0x40,
    LLUDP_EXTRA_MESH = 0x60, /* viewers treat it as LLUDP_EXTRA_SCULPT */
    LLUDP_EXTRA_EXTENDED_MESH = 0x70,
    LLUDP_EXTRA_RENDER_MATERIAL = 0x80,
    LLUDP_EXTRA_REFLECTION_PROBE = 0x90,
};

typedef struct lludp_extra_param {
    uint16_t type;
    lludp_bytes data;
} lludp_extra_param;

/* A place in an ExtraParams field. */
typedef struct lludp_extra_params {
    lludp_reader reader;
    size_t left;
} lludp_extra_params;

/* An empty field has no entries. */
lludp_extra_params lludp_extra_params_of(lludp_bytes field);

/* False after the last entry, or at one that is cut short. `param` points into the field. */
bool lludp_extra_params_next(lludp_extra_params *params, lludp_extra_param *param);

/* A known type must have its size, finite numbers and faces that exist. Viewers skip other types,
 * so those need only fit LLUDP_EXTRA_PARAM_MAX. */
bool lludp_extra_param_is_valid(lludp_extra_param param);

/* Whether the field is empty, or exactly the valid entries that it announces. */
bool lludp_extra_params_are_valid(lludp_bytes field);

/* Empty, which means none, is valid for both. */
bool lludp_texture_anim_is_valid(lludp_bytes field);
bool lludp_particles_are_valid(lludp_bytes field);

LLUDP_END_API

#endif
