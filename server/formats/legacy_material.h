/* Legacy materials: a normal map, a specular map and their settings. The asset is an LLSD map in
 * XML, as in OpenSimulator's archives. */
#pragma once

#include <lludp/llsd.h>

#include "base/error.h"

enum {
    LEGACY_MATERIAL_MAX_BYTES = 8 << 10, /* of an asset; one takes about 900 */
    ZIPPED_MAX_BYTES = 256 << 10,        /* once inflated */
};

/* Every key with the type that viewers need, and no other; so equal materials are equal text. NULL
 * without memory. */
lludp_llsd *legacy_material_normalise(const lludp_llsd *given);

/* The map {Zipped: deflated binary LLSD} in which requests and replies travel. The caller frees
 * each result. */

/* NULL on failure. */
lludp_llsd *legacy_material_unzip(lludp_bytes xml, struct error *error);
/* Takes `value`. NULL without memory. */
lludp_llsd *legacy_material_zip(lludp_llsd *value);
