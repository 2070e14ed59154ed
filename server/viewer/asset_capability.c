/* ViewerAsset, and the older GetTexture, GetMesh and GetMesh2: GET ?texture_id=UUID and its kin.
 *
 * Knowing an id is the only permission asked for, so only what viewers need to show the world is
 * served. Scripts, notecards and objects are not, whatever type the request names. */
#include "grid/asset_cache.h"
#include "viewer/capability_call.h"

#include <stdlib.h>

static const struct served_type {
    const char *argument;
    enum asset_type type;
    const char *content_type;
} served_types[] = {
    {"texture_id", ASSET_TEXTURE, "image/x-j2c"},
    {"mesh_id", ASSET_MESH, "application/vnd.ll.mesh"},
    {"material_id", ASSET_MATERIAL, "application/octet-stream"},
    {"sound_id", ASSET_SOUND, "audio/ogg"},
    {"animatn_id", ASSET_ANIMATION, "application/vnd.ll.animation"},
    {"bodypart_id", ASSET_BODY_PART, "application/vnd.ll.bodypart"},
    {"clothing_id", ASSET_CLOTHING, "application/vnd.ll.clothing"},
    {"gesture_id", ASSET_GESTURE, "application/vnd.ll.gesture"},
    {"landmark_id", ASSET_LANDMARK, "application/vnd.ll.landmark"},
    {"settings_id", ASSET_SETTINGS, "application/octet-stream"},
};

struct fetch {
    struct http_request *request;
    struct asset_cache *cache;
    const struct served_type *wanted;
    lludp_uuid id;
    size_t first, last;
};

/* A missing asset and one of another type look alike. An empty 200 would be asked for again. */
static void reply(const struct fetch *fetch, const struct asset *asset)
{
    if (asset && asset->type == fetch->wanted->type && asset->whole_size > 0) {
        const struct http_part part = {{asset->data, asset->size},
                                       asset->offset,
                                       asset->whole_size,
                                       asset_cache_release,
                                       (void *)asset};
        http_reply_range(fetch->request, fetch->wanted->content_type, &part);
    } else {
        asset_cache_release((void *)asset);
        http_reply_text(fetch->request, HTTP_NOT_FOUND, "no asset of that type has that id");
    }
}

static void load(struct db *db, void *context)
{
    struct fetch *fetch = context;
    struct error error;
    const struct asset *asset =
        asset_cache_load(fetch->cache, db, fetch->id, fetch->first, fetch->last, &error);
    if (asset || error.kind == ERROR_NOT_FOUND)
        reply(fetch, asset);
    else
        capability_reply_error(fetch->request, &error);
    free(fetch);
}

static void start_fetch(struct grid *grid, struct http_request *request,
                        const struct served_type *wanted, const char *id_text)
{
    struct fetch fetch = {request, grid_asset_cache(grid), .wanted = wanted};
    if (!lludp_uuid_parse(id_text, strlen(id_text), &fetch.id)) {
        http_reply_text(request, HTTP_BAD_REQUEST, "the asset's id is not a UUID");
        return;
    }
    http_request_span(request, &fetch.first, &fetch.last);
    const struct asset *cached = asset_cache_find(fetch.cache, fetch.id, fetch.first, fetch.last);
    if (cached) {
        reply(&fetch, cached);
        return;
    }
    struct fetch *queued = malloc(sizeof *queued);
    if (queued)
        *queued = fetch;
    if (!capability_submit(grid, GRID_READS, request, load, queued))
        free(queued);
}

void capability_viewer_asset(const struct capabilities_config *config,
                             const struct capability_call *call)
{
    for (size_t i = 0; i < sizeof served_types / sizeof served_types[0]; i++) {
        const char *id_text = http_request_query(call->request, served_types[i].argument);
        if (id_text) {
            start_fetch(config->grid, call->request, &served_types[i], id_text);
            return;
        }
    }
    http_reply_text(call->request, HTTP_NOT_FOUND,
                    "that type of asset is not served here; ask as in ?texture_id=UUID");
}
