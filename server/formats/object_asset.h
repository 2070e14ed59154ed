/* Object assets: what an object item in an inventory names, as OpenSimulator's XML. Both directions
 * take time in proportion to the object, so they are not for a region's thread. */
#pragma once

#include "formats/writing.h"
#include "world/prim.h"

enum { OBJECT_ASSET_MAX_OBJECTS = 1024 };

/* One object, or several that were taken together ("coalesced"). The roots of several are placed
 * relative to the low corner of the box that holds them all. */
struct object_set {
    struct object **objects;
    size_t count;
};

/* Fills `set`, which starts as zeros and is to be freed whatever the result. Every object has
 * passed object_check(), and has the ids that the asset gives it. `asset` may be altered. A faulty
 * asset is ERROR_REFUSED. */
bool object_asset_read(struct reading *reading, struct buffer *asset, struct object_set *set,
                       struct error *error);
void object_set_free(struct object_set *set);

/* Replaces what `asset` held. `kept` may be NULL for an object that names no kept XML. */
bool object_asset_write(struct buffer *asset, const struct object *object,
                        const struct kept_source *kept, struct error *error);
