/* Assets that accounts bring in, and the quota that they count against.
 *
 * An asset is never deleted, since any item or prim may name it, so an account's use only grows.
 * Baked textures are the exception: they are outside the quota, and old ones make way for new.
 * Every function joins the caller's transaction, if there is one. */
#pragma once

#include "grid/assets.h"

enum {
    UPLOADS_DEFAULT_QUOTA_MIB = 2048,
    UPLOADS_OVERHEAD_BYTES = 1024, /* counted for each asset, besides its size */
    UPLOADS_MAX_BAKE_BYTES = 8 << 20,
    /* For each account, besides the bakes that it wears. */
    UPLOADS_SPARE_BAKES = 128,
    UPLOADS_SPARE_BAKE_BYTES = 32 << 20,
};

struct upload {
    lludp_uuid account_id;
    lludp_uuid asset_id;
    enum asset_type type;
    lludp_bytes content;
    bool is_checked;        /* asset_check() has passed it already, or the server made it */
    bool may_exceed_quota;  /* it is counted all the same */
    lludp_uuid replaced_id; /* the asset of the item that is being saved, if any */
    bool is_charged;        /* the upload fee */
};

/* ERROR_REFUSED, in words for the uploader, if the content is not what it claims, is too large or
 * exceeds the quota, if the fee cannot be paid, if the id names something else, or if a notecard
 * embeds an item that is not the account's to embed. Repeating an upload is free. */
bool uploads_store(struct db *db, const struct upload *upload, struct error *error);

/* The same for a baked texture. */
bool uploads_store_bake(struct db *db, const struct upload *upload, struct error *error);

/* Names the bakes that the account wears, which stay until the next call however many follow them.
 * Ids that are not bakes of this account are passed over. */
bool uploads_keep_bakes(struct db *db, lludp_uuid account_id, const lludp_uuid *ids, size_t count,
                        struct error *error);

struct upload_quota {
    int64_t used_bytes, limit_bytes;
};

bool uploads_read_quota(struct db *db, lludp_uuid account_id, struct upload_quota *quota,
                        struct error *error);
/* ERROR_REFUSED unless an asset of that size would fit. */
bool uploads_check_room(struct db *db, lludp_uuid account_id, size_t size, struct error *error);
/* ERROR_REFUSED if deletions and returns have taken the account past its quota. */
bool uploads_check_debt(struct db *db, lludp_uuid account_id, struct error *error);
bool uploads_set_quota(struct db *db, lludp_uuid account_id, int64_t limit_bytes,
                       struct error *error);
