/* Finds a built-in asset. The tables themselves are written by tools/content. */
#include "content/content.h"

#include <stdlib.h>

static int compare_id(const void *id, const void *asset)
{
    return memcmp(id, &((const struct content_asset *)asset)->id, sizeof(lludp_uuid));
}

const struct content_asset *content_find(lludp_uuid id)
{
    return bsearch(&id, CONTENT_ASSETS, CONTENT_ASSET_COUNT, sizeof *CONTENT_ASSETS, compare_id);
}
