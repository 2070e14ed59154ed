/* Imported materials keep their own ids and text, so they are normalised as they are loaded. */
#include "region/legacy_materials.h"

#include <sodium.h>
#include <stdlib.h>

#include "formats/legacy_material.h"
#include "grid/uploads.h"

bool legacy_materials_store(struct db *db, lludp_uuid account_id, const lludp_llsd *material,
                            lludp_uuid *id, struct error *error)
{
    lludp_llsd *normal = legacy_material_normalise(material);
    char *xml;
    size_t size;
    const lludp_status status = lludp_llsd_format(LLUDP_LLSD_AS_XML, normal, &xml, &size);
    lludp_llsd_free(normal);
    if (status != LLUDP_OK)
        return error_no_memory(error);
    const lludp_bytes content = {(const uint8_t *)xml, size};
    crypto_generichash(id->bytes, sizeof id->bytes, content.data, content.size, NULL, 0);
    const struct upload upload = {account_id, *id, ASSET_LEGACY_MATERIAL, content,
                                  .is_checked = true};
    const bool is_stored = uploads_store(db, &upload, error);
    free(xml);
    return is_stored;
}

lludp_llsd *legacy_materials_load(struct db *db, lludp_uuid id, struct error *error)
{
    struct asset asset;
    if (!assets_load_part(db, id, 0, LEGACY_MATERIAL_MAX_BYTES - 1, &asset, error))
        return NULL;
    lludp_llsd *stored = NULL;
    if (asset.type == ASSET_LEGACY_MATERIAL && asset.whole_size <= LEGACY_MATERIAL_MAX_BYTES)
        lludp_llsd_parse(LLUDP_LLSD_AS_XML, (lludp_bytes){asset.data, asset.size}, &stored);
    const bool is_material = lludp_llsd_type_of(stored) == LLUDP_LLSD_MAP;
    lludp_llsd *material = is_material ? legacy_material_normalise(stored) : NULL;
    if (!is_material)
        error_set_kind(error, ERROR_NOT_FOUND, "there is no material with that id");
    else if (!material)
        error_no_memory(error);
    lludp_llsd_free(stored);
    free(asset.data);
    return material;
}
