#include "grid/landmarks.h"

#include <stdlib.h>

#include "grid/asset_formats.h"
#include "grid/assets.h"

enum { LANDMARK_READ_BYTES = 1024 };

bool landmarks_load(struct db *db, lludp_uuid asset_id, struct landmark *landmark,
                    struct error *error)
{
    struct asset asset;
    bool is_read = assets_load_part(db, asset_id, 0, LANDMARK_READ_BYTES - 1, &asset, error);
    if (!is_read && error->kind != ERROR_NOT_FOUND)
        return false;
    if (is_read) {
        is_read = asset.type == ASSET_LANDMARK &&
                  !landmark_read((lludp_bytes){asset.data, asset.size}, &landmark->region_id,
                                 &landmark->position);
        free(asset.data);
    }
    return is_read || error_set_kind(error, ERROR_NOT_FOUND, "the landmark is missing or damaged");
}
