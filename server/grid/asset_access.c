#include "grid/asset_access.h"

#include "base/permissions.h"

bool asset_is_public(enum asset_type type)
{
    static const enum asset_type PUBLIC[] = {
        ASSET_TEXTURE,   ASSET_MESH,     ASSET_MATERIAL, ASSET_SOUND,    ASSET_ANIMATION,
        ASSET_BODY_PART, ASSET_CLOTHING, ASSET_GESTURE,  ASSET_LANDMARK, ASSET_SETTINGS,
    };
    for (size_t i = 0; i < sizeof PUBLIC / sizeof PUBLIC[0]; i++) {
        if (PUBLIC[i] == type)
            return true;
    }
    return false;
}

/* Whoever reads a script or an object could make it anew with every right. */
bool asset_may_be_read(enum asset_type type, uint32_t rights)
{
    if (type == ASSET_NOTECARD)
        return rights & (PERMISSION_COPY | PERMISSION_MODIFY);
    uint32_t needed = PERMISSION_COPY | PERMISSION_MODIFY;
    if (type != ASSET_SCRIPT)
        needed |= PERMISSION_TRANSFER;
    return asset_is_public(type) || (rights & needed) == needed;
}
