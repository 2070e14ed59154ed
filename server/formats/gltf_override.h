/* A PBR override. A viewer sends it as a glTF document, in which whatever is not glTF's default
 * overrides the face's material; it is stored, and sent to viewers, as a terse LLSD map. */
#pragma once

#include "base/error.h"

enum { GLTF_OVERRIDE_MAX_JSON_BYTES = 16 << 10 }; /* a full one takes about 2,000 */

/* The map in LLSD notation, for the caller to free; empty if nothing is overridden or `json` is
 * empty. NULL on failure. */
char *gltf_override_to_notation(const char *json, struct error *error);
