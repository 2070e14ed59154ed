/* Rights over objects, from their prims' permission masks. */
#include "world/rights.h"

uint32_t rights_of_owner(const struct object *object)
{
    const struct permissions *root = &object_root(object)->permissions;
    return root->base & root->owner;
}

uint32_t rights_of_everyone(const struct object *object)
{
    uint32_t rights = object_root(object)->permissions.everyone & rights_of_owner(object);
    if (!(rights_of_owner(object) & PERMISSION_TRANSFER))
        rights &= ~(uint32_t)PERMISSION_COPY; /* a stranger's copy would be a transfer */
    return rights & (PERMISSION_COPY | PERMISSION_MOVE);
}
