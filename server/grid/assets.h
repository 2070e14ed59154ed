/* Assets: an id names a type and some bytes for ever. Equal bytes are stored once. Those
 * of content/content.h are found too, and nothing is stored under their ids. */
#pragma once

#include "db/db.h"

enum {
    ASSET_MAX_BYTES = 32 << 20,
    ASSET_CHUNK_BYTES = 64 << 10, /* the unit of storage, and so of reading; never change it */
};

/* The protocol's numbers. Others are stored as they come. */
enum asset_type {
    ASSET_LEGACY_MATERIAL = -2, /* OpenSimulator's own number */
    ASSET_UNKNOWN = -1,
    ASSET_TEXTURE = 0,
    ASSET_SOUND = 1,
    ASSET_CALLING_CARD = 2,
    ASSET_LANDMARK = 3,
    ASSET_CLOTHING = 5,
    ASSET_OBJECT = 6,
    ASSET_NOTECARD = 7,
    ASSET_SCRIPT = 10,
    ASSET_BODY_PART = 13,
    ASSET_ANIMATION = 20,
    ASSET_GESTURE = 21,
    ASSET_LINK = 24,
    ASSET_FOLDER_LINK = 25,
    ASSET_MESH = 49,
    ASSET_SETTINGS = 56,
    ASSET_MATERIAL = 57,
};

struct asset {
    enum asset_type type;
    uint8_t *data; /* the caller frees it; never NULL, even when empty */
    size_t size;
    size_t offset, whole_size; /* where `data` lies in the asset */
};

enum asset_outcome {
    ASSET_STORED,
    ASSET_ALREADY_STORED,
    ASSET_ID_TAKEN, /* by another type or content, which stays */
};

/* A null id and content past the limit are ERROR_REFUSED, and leave an enclosing transaction
 * usable. */
bool assets_store(struct db *db, lludp_uuid id, enum asset_type type, lludp_bytes content,
                  enum asset_outcome *outcome, struct error *error);

/* Checks nobody's rights. Fails with ERROR_NOT_FOUND when there is no such asset. */
bool assets_load(struct db *db, lludp_uuid id, struct asset *asset, struct error *error);

/* Reads only the chunks that hold bytes `first` to `last`; none if those lie past the end. */
bool assets_load_part(struct db *db, lludp_uuid id, size_t first, size_t last, struct asset *asset,
                      struct error *error);

/* Fails with ERROR_NOT_FOUND when there is no such asset. */
bool assets_find_type(struct db *db, lludp_uuid id, enum asset_type *type, struct error *error);

/* The id must be one that nothing names any more. Its content goes too, unless it is shared. */
bool assets_remove(struct db *db, lludp_uuid id, struct error *error);
