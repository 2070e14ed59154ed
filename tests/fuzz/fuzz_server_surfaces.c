/* What viewers send about faces: glTF overrides, zipped materials and media. */
#include "fuzzing.h"

#include <stdlib.h>

#include "formats/gltf_override.h"
#include "formats/legacy_material.h"
#include "world/faces.h"
#include "world/media.h"

/* An override that is let in must be one that a prim can hold. */
static void read_as_override(struct prim *prim, const char *text)
{
    struct error error;
    char *notation = gltf_override_to_notation(text, &error);
    const struct pbr_change change = {.face = FACES_ALL, .override = notation};
    REQUIRE(!notation || faces_change_pbr(prim, &change, &error));
    free(notation);
}

static void read_as_media(struct prim *prim, lludp_bytes input)
{
    struct error error;
    lludp_llsd *faces = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, input, &faces);
    const char *url = lludp_llsd_as_string(lludp_llsd_get(lludp_llsd_at(faces, 0), "home_url"));
    if (media_replace(prim, faces, prim->id, &error))
        REQUIRE(media_navigate(prim, 0, url, &(struct actor){.id = prim->id}, &error) ||
                error.kind == ERROR_REFUSED);
    lludp_llsd_free(legacy_material_normalise(faces));
    lludp_llsd_free(faces);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const lludp_bytes input = {data, size};
    struct error error;
    struct object *object = object_create(&error);
    struct prim *prim = object ? object_add_prim(object, &error) : NULL;
    char *text = strndup((const char *)data, size);
    if (prim && text) {
        read_as_override(prim, text);
        read_as_media(prim, input);
    }
    lludp_llsd_free(legacy_material_unzip(input, &error));
    free(text);
    object_destroy(object);
    return 0;
}
