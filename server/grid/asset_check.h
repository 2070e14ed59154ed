/* Whether uploaded bytes are what they claim to be.
 *
 * Every other viewer will parse them, so the structure is checked from end to end, and the limits
 * that viewers rely on. Pictures and sounds are not decoded. */
#pragma once

#include "grid/assets.h"

enum {
    ASSET_MAX_TEXTURE_BYTES = 16 << 20,
    ASSET_MAX_TEXTURE_SIDE = 4096,
    ASSET_MAX_MESH_BYTES = 16 << 20,
    ASSET_MAX_MESH_BLOCK_BYTES = 32 << 20, /* unpacked */
    ASSET_MAX_MESH_UNPACKED_BYTES = 128 << 20,
    ASSET_MAX_SOUND_BYTES = 8 << 20,
    ASSET_MAX_DOCUMENT_BYTES = 1 << 20, /* of every other type */
};

/* 0 for a type that cannot be uploaded, such as an object. */
size_t asset_upload_limit(enum asset_type type);

/* ERROR_REFUSED, in words for the uploader. A mesh is unpacked, which takes time. */
bool asset_check(enum asset_type type, lludp_bytes content, struct error *error);

/* The same for a part of a model, whose meshes share one limit. `unpacked_bytes` starts at 0. */
bool asset_check_part(enum asset_type type, lludp_bytes content, size_t *unpacked_bytes,
                      struct error *error);
