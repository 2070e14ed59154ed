/* One checker for each format. It returns what is wrong, as a phrase, or NULL. */
#pragma once

#include <lludp/llsd.h>

typedef const char *asset_checker(lludp_bytes content);

/* asset_formats_binary.c */
asset_checker texture_fault, sound_fault, animation_fault;

/* asset_formats_mesh.c. Adds to `unpacked_bytes`, and stops once that passes the limit. */
const char *mesh_fault(lludp_bytes content, size_t *unpacked_bytes);

/* asset_formats_text.c */
asset_checker body_part_fault, clothing_fault, notecard_fault, script_fault, gesture_fault;
asset_checker landmark_fault, settings_fault, material_fault;
/* As landmark_fault(), and says what it names. */
const char *landmark_read(lludp_bytes content, lludp_uuid *region_id, lludp_vec3 *position);

/* In any of the three forms, with or without a header that names it. NULL if it is in none. */
lludp_llsd *asset_parse_llsd(lludp_bytes content);
