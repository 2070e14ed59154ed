/* The assets that an archive must hold. */
#include "archive/export_assets.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/asset_references.h"
#include "archive/oar_layout.h"

enum { ENTRY_NAME_SIZE = 100 };

static void fail_for_memory(struct export_assets *assets)
{
    assets->has_failed = !error_no_memory(&assets->failure);
}

bool export_assets_need(struct export_assets *assets, lludp_uuid id)
{
    lludp_uuid *absent = &assets->recent_absent_ids[id.bytes[0] % EXPORT_RECENT_ABSENT_COUNT];
    if (assets->has_failed || lludp_uuid_is_null(id) || lludp_uuid_equal(id, *absent))
        return false;
    if (id_set_has(&assets->needed, id))
        return true;
    enum asset_type type;
    if (!assets_find_type(assets->db, id, &type, &assets->failure)) {
        assets->has_failed = assets->failure.kind != ERROR_NOT_FOUND;
        *absent = id;
        return false;
    }
    if (!oar_asset_suffix(type))
        return false;
    buffer_append(&assets->queue, &id, sizeof id);
    if (assets->queue.failed || !id_set_add(&assets->needed, id))
        fail_for_memory(assets);
    return true;
}

static void need_reference(lludp_uuid id, void *assets)
{
    export_assets_need(assets, id);
}

void export_assets_search(struct export_assets *assets, enum asset_type type, lludp_bytes content)
{
    if (!asset_visit_references(type, content, need_reference, assets))
        fail_for_memory(assets);
}

static bool write_next(struct export_assets *assets, struct tar_writer *writer, struct error *error)
{
    lludp_uuid id;
    memcpy(&id, assets->queue.data + assets->written_count++ * sizeof id, sizeof id);
    struct asset asset;
    if (!assets_load(assets->db, id, &asset, error))
        return false;
    char name[ENTRY_NAME_SIZE];
    snprintf(name, sizeof name, "assets/%s%s", lludp_uuid_format(id).text,
             oar_asset_suffix(asset.type));
    const lludp_bytes content = {asset.data, asset.size};
    const bool is_written = tar_add_file(writer, name, content, error);
    export_assets_search(assets, asset.type, content);
    free(asset.data);
    return is_written;
}

bool export_assets_write(struct export_assets *assets, struct tar_writer *writer,
                         struct error *error)
{
    while (!assets->has_failed && assets->written_count * sizeof(lludp_uuid) < assets->queue.size) {
        if (assets->advance)
            assets->advance((double)(assets->written_count * sizeof(lludp_uuid)) /
                                (double)assets->queue.size,
                            assets->context);
        if (!write_next(assets, writer, error))
            return false;
    }
    if (assets->has_failed)
        *error = assets->failure;
    return !assets->has_failed;
}

void export_assets_free(struct export_assets *assets)
{
    id_set_free(&assets->needed);
    buffer_free(&assets->queue);
}
