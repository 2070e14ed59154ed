/* Object assets: what an object item in an inventory names, as OpenSimulator's XML. Both directions
 * take time in proportion to the object, so they are not for a region's thread. */
#pragma once

#include "formats/writing.h"
#include "world/object_set.h"

enum { OBJECT_ASSET_MAX_OBJECTS = 1024 };

/* An asset holds one object, or several that were taken together ("coalesced").
 *
 * Fills `set`, which starts as zeros and is to be freed whatever the result. Every object has
 * passed object_check(), and has the ids that the asset gives it. The first lies where it was taken
 * from, and the others around it. `asset` may be altered. A faulty asset is ERROR_REFUSED. */
bool object_asset_read(struct reading *reading, struct buffer *asset, struct object_set *set,
                       struct error *error);

/* These replace what `asset` held. `kept` may be NULL for objects that name no kept XML. */
bool object_asset_write(struct buffer *asset, const struct object *object,
                        const struct kept_source *kept, struct error *error);
bool object_asset_write_set(struct buffer *asset, const struct object_set *set,
                            const struct kept_source *kept, struct error *error);
