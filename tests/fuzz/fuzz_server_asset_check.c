/* The checkers of uploads, each on every input, and the reader of models. */
#include "fuzzing.h"

#include "formats/model.h"
#include "formats/object_asset.h"
#include "grid/asset_check.h"

/* A model that is let in must make an object asset. */
static void read_as_model(lludp_bytes input)
{
    lludp_llsd *resources;
    if (lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, input, &resources) != LLUDP_OK)
        return;
    const struct model_details details = {.creator_id = {{1}}, .name = "Model", .description = ""};
    struct model model = {0};
    struct buffer asset = {0};
    struct error error;
    if (model_read(resources, &details, &model, &error))
        REQUIRE(object_asset_write(&asset, model.object, NULL, &error));
    buffer_free(&asset);
    model_free(&model);
    lludp_llsd_free(resources);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const lludp_bytes input = {data, size};
    struct error error;
    for (int type = 0; type <= ASSET_MATERIAL; type++) {
        if (asset_upload_limit((enum asset_type)type) > 0)
            REQUIRE(asset_check((enum asset_type)type, input, &error) ||
                    error.kind == ERROR_REFUSED);
    }
    read_as_model(input);
    return 0;
}
