/* Media on a prim's faces. The field PRIM_FACE_MEDIA holds an LLSD array, in binary: for each face
 * a map as viewers know it, or nothing. Viewers fetch it when the version in PRIM_MEDIA_URL rises.
 */
#pragma once

#include <lludp/llsd.h>

#include "base/actor.h"
#include "world/prim.h"

enum {
    /* What viewers allow. */
    MEDIA_MAX_URL_BYTES = 1024,
    MEDIA_MAX_PATTERNS = 64,
    MEDIA_MAX_WHITELIST_BYTES = 1024,
    MEDIA_MAX_SIDE_PIXELS = 2048,
};

/* The array, for the caller to free. It is empty if the prim has no media; NULL without memory. */
lludp_llsd *media_of(const struct prim *prim);

/* Each of these changes nothing if it fails. A refusal is an ERROR_REFUSED for the user. */

/* Sets the array alone, as when a prim is read from a file. Missing keys take their defaults, and
 * unknown ones are dropped. */
bool media_load(struct prim *prim, const lludp_llsd *faces, struct error *error);

/* Also marks the faces in the texture entry, and raises the version. */
bool media_replace(struct prim *prim, const lludp_llsd *faces, lludp_uuid agent_id,
                   struct error *error);

/* Takes one face to another web page, if its settings let the agent go there. */
bool media_navigate(struct prim *prim, int face, const char *url, const struct actor *actor,
                    struct error *error);
