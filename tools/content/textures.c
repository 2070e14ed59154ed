/* The table of textures, and their encoding as JPEG 2000 codestreams. */

#include <openjpeg.h>

#include "catalogue.h"
#include "ids.h"
#include "paint.h"

enum { RGB = 3, RGBA = 4, BAKE = 5 }; /* channels */
enum { LOSSLESS = 0 };

/* Viewers ask for up to five halvings, so no side is under 32. */
enum { RESOLUTION_COUNT = 6 };

static const struct texture {
    const char *id;
    painter *paint;
    uint32_t width, height, channels;
    float compression;
    const char *name; /* in the library */
} TEXTURES[] = {
    {"0bc58228-74a0-7e83-89bc-5c23464bcec5", paint_sand, 512, 512, RGB, 20, "Sand"},
    {"63338ede-0037-c4fd-855b-015d77112fc8", paint_grass, 512, 512, RGB, 14, "Grass"},
    {"303cd381-8560-7579-23f1-f0a880799740", paint_heath, 512, 512, RGB, 16, "Heath"},
    {"53a2f406-4895-1d13-d541-d2e3b86bc19c", paint_rock, 512, 512, RGB, 16, "Rock"},
    {"89556747-24cb-43ed-920b-47caed15465f", paint_plywood, 512, 512, RGB, 30, "Plywood"},
    {ID_WHITE, paint_white, 32, 32, RGB, LOSSLESS, "Blank"},
    {"3a367d1c-bef1-6d43-7595-e88c1e3aadb3", paint_invisible, 32, 32, RGBA, LOSSLESS, NULL},
    {"a85ac674-cb75-4af6-9499-df7c5aaf7a28", paint_selection, 128, 128, RGBA, LOSSLESS, NULL},
    {"b4ba225c-373f-446d-9f7e-6cb7b5cf9b3d", paint_smoke, 128, 128, RGBA, 12, NULL},

    {ID_WAVES, paint_waves, 256, 256, RGB, 5, NULL},
    {ID_CLEAR_WATER, paint_water, 128, 128, RGB, 12, NULL},
    {"43c32285-d658-1793-c123-bf86315de055", paint_water, 256, 256, RGB, 24, "Water"},
    {ID_CLOUDS, paint_clouds, 512, 512, RGB, 16, NULL},
    {ID_MOON, paint_moon, 256, 256, RGBA, 12, NULL},
    {ID_BLOOM, paint_bloom, 64, 64, RGBA, LOSSLESS, NULL},
    {ID_RAINBOW, paint_rainbow, 32, 512, RGB, LOSSLESS, NULL},
    {ID_HALO, paint_halo, 32, 512, RGB, LOSSLESS, NULL},

    {ID_UNSET, paint_unset, 32, 32, RGB, LOSSLESS, NULL},
    {ID_HAIR, paint_hair, 256, 256, RGBA, 8, NULL},
    {ID_IRIS, paint_iris, 128, 128, RGBA, LOSSLESS, NULL},
    {ID_HEAD_BAKE, bake_head, 512, 512, BAKE, 100, NULL},
    {ID_UPPER_BAKE, bake_upper, 256, 256, BAKE, 40, NULL},
    {ID_LOWER_BAKE, bake_lower, 256, 256, BAKE, 40, NULL},
    {ID_EYES_BAKE, bake_eyes, 128, 128, BAKE, 30, NULL},
    {ID_HAIR_BAKE, bake_hair, 256, 256, BAKE, 24, NULL},

    {ID_CLOTH, paint_cloth, 256, 256, RGB, 16, "Cloth"},
    {OWN_ID("0102"), paint_planks, 256, 256, RGB, 10, "Planks"},
    {OWN_ID("0103"), paint_bricks, 256, 256, RGB, 10, "Bricks"},
    {OWN_ID("0104"), paint_cobbles, 256, 256, RGB, 10, "Cobbles"},
    {OWN_ID("0105"), paint_plaster, 256, 256, RGB, 16, "Plaster"},
    {OWN_ID("0106"), paint_slates, 256, 256, RGB, 12, "Roof Slates"},
    {OWN_ID("0107"), paint_marble, 256, 256, RGB, 12, "Marble"},
    {OWN_ID("0108"), paint_glass, 64, 64, RGBA, LOSSLESS, "Glass"},

    {"058c75c0-a0d5-f2f8-43f3-e9699a89c2fc", bump_woodgrain, 256, 256, RGBA, 30, NULL},
    {"6c9fa78a-1c69-2168-325b-3e03ffa348ce", bump_bark, 256, 256, RGBA, 30, NULL},
    {"b8eed5f0-64b7-6e12-b67f-43fa8e773440", bump_bricks, 256, 256, RGBA, 30, NULL},
    {"9deab416-9c63-78d6-d558-9a156f12044c", bump_checker, 128, 128, RGBA, 12, NULL},
    {"db9d39ec-a896-c287-1ced-64566217021e", bump_concrete, 256, 256, RGBA, 30, NULL},
    {"f2d7b6f6-4200-1e9a-fd5b-96459e950f94", bump_crusty_tile, 256, 256, RGBA, 30, NULL},
    {"d9258671-868f-7511-c321-7baef9e948a4", bump_cut_stone, 256, 256, RGBA, 30, NULL},
    {"d21e44ca-ff1c-a96e-b2ef-c0753426b7d9", bump_discs, 128, 128, RGBA, 12, NULL},
    {"4726f13e-bd07-f2fb-feb0-bfa2ac58ab61", bump_gravel, 256, 256, RGBA, 24, NULL},
    {"e569711a-27c2-aad4-9246-0c910239a179", bump_petri_dish, 256, 256, RGBA, 30, NULL},
    {"073c9723-540c-5449-cdd4-0e87fdc159e3", bump_siding, 128, 128, RGBA, 12, NULL},
    {"ae874d1a-93ef-54fb-5fd3-eb0cb156afc0", bump_stone_tile, 256, 256, RGBA, 30, NULL},
    {"92e66e00-f56f-598a-7997-048aa64cde18", bump_stucco, 256, 256, RGBA, 24, NULL},
    {"83b77fc6-10b4-63ec-4de7-f40629f238c5", bump_suction, 128, 128, RGBA, 12, NULL},
    {"735198cf-6ea0-2550-e222-21d3c6a341ae", bump_weave, 128, 128, RGBA, 12, NULL},
};

static opj_image_t *render(const struct texture *texture)
{
    const uint32_t width = texture->width, height = texture->height;
    opj_image_cmptparm_t planes[BAKE];
    for (size_t i = 0; i < BAKE; i++)
        planes[i] = (opj_image_cmptparm_t){.dx = 1, .dy = 1, .w = width, .h = height, .prec = 8};
    opj_image_t *image = opj_image_create(texture->channels, planes, OPJ_CLRSPC_UNSPECIFIED);
    require(image, "out of memory");
    image->x1 = width;
    image->y1 = height;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const struct colour colour =
                texture->paint(((float)x + 0.5f) / (float)width, ((float)y + 0.5f) / (float)height);
            const float levels[BAKE] = {colour.r, colour.g, colour.b, colour.alpha, colour.clothed};
            for (uint32_t i = 0; i < texture->channels && i < BAKE; i++)
                image->comps[i].data[y * width + x] = (int32_t)lrintf(clip(levels[i]) * UINT8_MAX);
        }
    }
    return image;
}

static OPJ_SIZE_T write_encoded(void *bytes, OPJ_SIZE_T size, void *file)
{
    return fwrite(bytes, 1, size, file) == size ? size : (OPJ_SIZE_T)-1;
}

/* Viewers decode a prefix to get a small picture, so the lowest resolution comes first. */
static void encode(const struct texture *texture, opj_image_t *image, FILE *file)
{
    static char comment[] = "Skerry"; /* in place of OpenJPEG's version */
    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    parameters.cp_comment = comment;
    parameters.numresolution = RESOLUTION_COUNT;
    parameters.prog_order = OPJ_RLCP;
    parameters.tcp_numlayers = 1;
    parameters.tcp_rates[0] = texture->compression;
    parameters.cp_disto_alloc = 1;
    parameters.irreversible = texture->compression != LOSSLESS;
    parameters.tcp_mct = 1;

    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_default_create(OPJ_FALSE);
    require(codec && stream, "out of memory");
    opj_stream_set_user_data(stream, file, NULL);
    opj_stream_set_write_function(stream, write_encoded);
    require(opj_setup_encoder(codec, &parameters, image) &&
                opj_start_compress(codec, image, stream) && opj_encode(codec, stream) &&
                opj_end_compress(codec, stream),
            "OpenJPEG failed to encode a texture");
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
}

void add_textures(void)
{
    for (size_t i = 0; i < COUNT_OF(TEXTURES); i++) {
        struct draft draft;
        draft_open(&draft);
        opj_image_t *image = render(&TEXTURES[i]);
        encode(&TEXTURES[i], image, draft.file);
        opj_image_destroy(image);
        catalogue_add_draft(TEXTURES[i].id, ASSET_TEXTURE, &draft,
                            (struct listing){.name = TEXTURES[i].name});
    }
}
