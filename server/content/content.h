/* What every world has from the start: built-in assets, the library's catalogue and the default
 * look. tools/content makes it all at build time. It is read-only data in the binary, so it costs
 * no start-up time, and no memory until it is read. Any thread may use it. */
#pragma once

#include <lludp/types.h>

struct content_asset {
    lludp_uuid id;
    int type; /* the protocol's asset type */
    lludp_bytes bytes;
};

/* In the order of their ids. */
extern const struct content_asset CONTENT_ASSETS[];
extern const size_t CONTENT_ASSET_COUNT;

/* NULL unless the id is built in. The functions of grid/assets.h find these too. */
const struct content_asset *content_find(lludp_uuid id);

struct content_item {
    const char *folder; /* the library's folder, under its root */
    const char *name;
    lludp_uuid id; /* in the library; the same in every world */
    lludp_uuid asset_id;
    int asset_type, inventory_type;
    uint32_t flags;            /* of a wearable or a setting, its kind */
    bool is_in_default_outfit; /* which a new account owns and wears */
};

/* A later release only adds to these. */
extern const struct content_item CONTENT_LIBRARY[];
extern const size_t CONTENT_LIBRARY_COUNT;

/* The default outfit as others are to see it, for a client that never bakes. */

enum { CONTENT_PARAMETER_COUNT = 253, CONTENT_BAKE_COUNT = 5 };

struct content_bake {
    uint8_t slot; /* in the texture entry: head 8, upper 9, lower 10, eyes 11 and hair 20 */
    lludp_uuid asset_id;
};

struct content_look {
    uint8_t parameters[CONTENT_PARAMETER_COUNT]; /* as in AvatarAppearance, of version 0 */
    struct content_bake bakes[CONTENT_BAKE_COUNT];
};

extern const struct content_look CONTENT_DEFAULT_LOOK;

/* The texture that means "not set" in the other slots. */
extern const lludp_uuid CONTENT_UNSET_TEXTURE;

/* The day cycle of a region that has set none. */
extern const lludp_uuid CONTENT_DEFAULT_DAY;
