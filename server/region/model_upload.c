#include "region/model_upload.h"

#include <stdio.h>

#include "base/random.h"
#include "formats/object_asset.h"
#include "grid/asset_check.h"
#include "grid/upload_items.h"

static enum asset_type type_of_part(const struct model *model, size_t index)
{
    return index < model->mesh_count ? ASSET_MESH : ASSET_TEXTURE;
}

/* A request for the fee leaves out the textures' bytes, and so does a viewer that lacks one. */
static bool is_left_out(const struct model *model, size_t index)
{
    return index >= model->mesh_count && model->parts[index].content.size == 0;
}

bool model_upload_prepare(struct model_upload *upload, const lludp_llsd *resources,
                          const struct inventory_item *item, struct error *error)
{
    const struct model *model = &upload->model;
    const struct model_details details = {
        .creator_id = item->owner_id,
        .name = item->name,
        .description = item->description,
        .permissions = {item->base_mask, item->owner_mask, item->group_mask, item->everyone_mask,
                        item->next_owner_mask},
        .created_unix_s = item->created_unix_s,
    };
    if (!model_read(resources, &details, &upload->model, error))
        return false;
    size_t unpacked_bytes = 0;
    for (size_t i = 0; i < model->mesh_count + model->texture_count; i++) {
        if (!is_left_out(model, i) &&
            !asset_check_part(type_of_part(model, i), model->parts[i].content, &unpacked_bytes,
                              error))
            return false;
    }
    return object_asset_write(&upload->object_asset, model->object, NULL, error);
}

size_t model_upload_bytes(const struct model_upload *upload)
{
    size_t bytes = upload->object_asset.size;
    for (size_t i = 0; i < upload->model.mesh_count + upload->model.texture_count; i++)
        bytes += upload->model.parts[i].content.size + UPLOADS_OVERHEAD_BYTES;
    return bytes;
}

size_t model_upload_fee_count(const struct model_upload *upload, bool is_estimate)
{
    const struct model *model = &upload->model;
    size_t count = 1;
    for (size_t i = 0; i < model->texture_count; i++)
        count += is_estimate || !is_left_out(model, model->mesh_count + i);
    return count;
}

struct storing {
    struct model_upload *upload;
    struct inventory_item *item;
};

static bool store_texture(struct db *db, const struct storing *storing,
                          const struct upload *texture, size_t number, struct error *error)
{
    struct inventory_folder folder = {.name = storing->item->name, .type = FOLDER_PLAIN};
    if (lludp_uuid_is_null(storing->upload->texture_folder_id)) {
        if (!inventory_find_system_folder(db, texture->account_id, FOLDER_TEXTURES,
                                          &folder.parent_id, error) ||
            !inventory_create_folder(db, texture->account_id, &folder, error))
            return false;
        storing->upload->texture_folder_id = folder.id;
    }
    char name[32];
    snprintf(name, sizeof name, "Texture %zu", number);
    struct inventory_item item = *storing->item;
    item.id = random_uuid();
    item.folder_id = storing->upload->texture_folder_id;
    item.asset_type = ASSET_TEXTURE;
    item.inventory_type = INVENTORY_TEXTURE;
    item.name = name;
    return upload_items_create(db, texture, &item, error);
}

static bool store(struct db *db, void *context, struct error *error)
{
    const struct storing *storing = context;
    const struct model *model = &storing->upload->model;
    const lludp_uuid owner_id = storing->item->owner_id;
    storing->upload->texture_folder_id = (lludp_uuid){{0}};
    for (size_t i = 0; i < model->mesh_count + model->texture_count; i++) {
        const struct upload part = {owner_id,
                                    model->parts[i].asset_id,
                                    type_of_part(model, i),
                                    model->parts[i].content,
                                    .is_checked = true,
                                    .is_charged = i >= model->mesh_count};
        if (is_left_out(model, i))
            continue;
        if (part.type == ASSET_MESH
                ? !uploads_store(db, &part, error)
                : !store_texture(db, storing, &part, i - model->mesh_count + 1, error))
            return false;
    }
    const struct upload object = {owner_id,           random_uuid(),
                                  ASSET_OBJECT,       buffer_bytes(&storing->upload->object_asset),
                                  .is_checked = true, .is_charged = true};
    return upload_items_create(db, &object, storing->item, error);
}

bool model_upload_store(struct db *db, struct model_upload *upload, struct inventory_item *item,
                        struct error *error)
{
    return db_transaction(db, store, &(struct storing){upload, item}, error);
}

void model_upload_free(struct model_upload *upload)
{
    model_free(&upload->model);
    buffer_free(&upload->object_asset);
}
