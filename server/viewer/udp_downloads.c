/* RequestImage and TransferRequest. The library says what it needs next; that is read on the pool,
 * without holding up the client's other messages, and lent from the cache.
 *
 * An item's asset is the one that the item names, whatever the request says. */
#include <stdlib.h>

#include <lludp/transfers.h>

#include "base/log.h"
#include "grid/asset_access.h"
#include "grid/asset_cache.h"
#include "grid/inventory.h"
#include "region/authority.h"
#include "region/contents.h"
#include "viewer/subjects.h"

struct download {
    struct letter letter;
    struct frontend *frontend;
    void (*answer)(lludp_client *client, const struct download *download);
    lludp_client_id client_id;
    lludp_uuid transfer_id;       /* unless it is an image */
    lludp_uuid agent_id, item_id; /* of an item in an inventory, which then gives the next two */
    lludp_uuid asset_id;
    enum asset_type type;
    const struct asset *asset;
    lludp_transfer_refusal refusal; /* if there is no asset */
};

static lludp_content content_of(const struct asset *asset)
{
    return (lludp_content){{asset->data, asset->size}, asset_cache_release, (void *)asset};
}

static lludp_transfer_refusal refusal_for(const struct error *error)
{
    if (error->kind == ERROR_NOT_FOUND)
        return LLUDP_TRANSFER_NOT_FOUND;
    if (error->kind != ERROR_BUSY)
        log_failure(error, "a viewer's download failed");
    return LLUDP_TRANSFER_FAILED;
}

/* Everyone may read the library. */
static bool resolve_item(struct db *db, struct download *download)
{
    struct kept_item kept;
    struct error error;
    const struct inventory_item *item = &kept.item;
    if (!inventory_get_readable(db, download->agent_id, download->item_id, &kept, &error)) {
        download->refusal = refusal_for(&error);
        return false;
    }
    download->refusal = LLUDP_TRANSFER_NOT_PERMITTED;
    if (!lludp_uuid_equal(item->owner_id, INVENTORY_LIBRARY_OWNER) &&
        !asset_may_be_read(item->asset_type, inventory_owner_rights(item)))
        return false;
    download->asset_id = item->asset_id;
    download->type = item->asset_type;
    return true;
}

/* A missing asset and one of another type look alike. */
static void accept_asset(struct download *download, const struct asset *asset)
{
    download->refusal = LLUDP_TRANSFER_NOT_FOUND;
    if (asset->type == download->type)
        download->asset = asset;
    else
        asset_cache_release((void *)asset);
}

static void load(struct db *db, void *context)
{
    struct download *download = context;
    struct region *region = download->frontend->region;
    if (lludp_uuid_is_null(download->item_id) || resolve_item(db, download)) {
        struct error error;
        const struct asset *asset = asset_cache_load(
            grid_asset_cache(region->grid), db, download->asset_id, 0, ASSET_MAX_BYTES, &error);
        if (asset)
            accept_asset(download, asset);
        else
            download->refusal = refusal_for(&error);
    }
    mailbox_reply(&region->mailbox, &download->letter);
}

/* After a failure nothing is said: a viewer would take a missing image to be missing for good, but
 * asks again for one that stalls. */
static void answer_image(lludp_client *client, const struct download *download)
{
    if (download->asset)
        lludp_client_supply_image(client, download->asset_id, content_of(download->asset));
    else if (download->refusal != LLUDP_TRANSFER_FAILED)
        lludp_client_supply_image(client, download->asset_id, (lludp_content){0});
}

static void answer_transfer(lludp_client *client, const struct download *download)
{
    if (download->asset)
        lludp_client_supply_transfer(client, download->transfer_id, content_of(download->asset));
    else
        lludp_client_refuse_transfer(client, download->transfer_id, download->refusal);
}

static void deliver(struct letter *letter)
{
    struct download *download = (struct download *)letter;
    lludp_client *client = lludp_region_find_client(download->frontend->lludp, download->client_id);
    if (client)
        download->answer(client, download);
    else
        asset_cache_release((void *)download->asset);
    free(download);
}

static void start(struct frontend *frontend, lludp_client *client, struct download download)
{
    struct grid *grid = frontend->region->grid;
    const struct asset *cached =
        lludp_uuid_is_null(download.item_id)
            ? asset_cache_find(grid_asset_cache(grid), download.asset_id, 0, ASSET_MAX_BYTES)
            : NULL;
    download.letter.deliver = deliver;
    download.frontend = frontend;
    download.client_id = lludp_client_id_of(client);
    download.refusal = LLUDP_TRANSFER_FAILED;
    if (cached) {
        accept_asset(&download, cached);
    } else {
        struct download *queued = malloc(sizeof *queued);
        if (queued)
            *queued = download;
        if (queued && grid_submit(grid, GRID_READS, load, queued))
            return;
        free(queued);
    }
    download.answer(client, &download);
}

static void on_image_wanted(lludp_client *client, lludp_uuid image_id, void *frontend)
{
    start(frontend, client,
          (struct download){.answer = answer_image, .asset_id = image_id, .type = ASSET_TEXTURE});
}

/* These fill in the download and return 0, or a refusal. */

static int resolve_in_prim(const struct region *region, const struct agent *agent,
                           const lludp_transfer *transfer, struct download *download)
{
    const struct prim *prim = authority_find_prim_by_id(region, agent, transfer->prim_id);
    const struct prim_item *item = prim ? prim_find_item(prim, transfer->item_id) : NULL;
    if (!item)
        return LLUDP_TRANSFER_NOT_FOUND;
    download->asset_id = item->asset_id;
    download->type = (enum asset_type)item->asset_type;
    return contents_may_be_read(agent, prim, item) ? 0 : LLUDP_TRANSFER_NOT_PERMITTED;
}

static int resolve(const struct region *region, const struct agent *agent,
                   const lludp_transfer *transfer, struct download *download)
{
    if (transfer->source == LLUDP_TRANSFER_OF_COVENANT) {
        download->asset_id = region->estate.covenant_id;
        download->type = ASSET_NOTECARD;
        return lludp_uuid_is_null(download->asset_id) ? LLUDP_TRANSFER_NOT_FOUND : 0;
    }
    if (transfer->source == LLUDP_TRANSFER_OF_ASSET) {
        download->asset_id = transfer->asset_id;
        download->type = (enum asset_type)transfer->asset_type;
        return asset_is_public(download->type) ? 0 : LLUDP_TRANSFER_NOT_PERMITTED;
    }
    if (!lludp_uuid_is_null(transfer->prim_id))
        return resolve_in_prim(region, agent, transfer, download);
    download->item_id = transfer->item_id;
    return lludp_uuid_is_null(transfer->item_id) ? LLUDP_TRANSFER_NOT_FOUND : 0;
}

static void on_transfer_wanted(lludp_client *client, const lludp_transfer *transfer, void *context)
{
    struct frontend *frontend = context;
    struct download download = {.answer = answer_transfer,
                                .transfer_id = transfer->id,
                                .agent_id = lludp_client_agent_id(client)};
    int refusal = resolve(frontend->region, agent_of(client), transfer, &download);
    if (refusal)
        lludp_client_refuse_transfer(client, transfer->id, (lludp_transfer_refusal)refusal);
    else
        start(frontend, client, download);
}

void udp_downloads_subscribe(struct frontend *frontend)
{
    lludp_on_image_wanted(frontend->lludp, on_image_wanted, frontend);
    lludp_on_transfer_wanted(frontend->lludp, on_transfer_wanted, frontend);
}
