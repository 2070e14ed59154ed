/* The checkers accept what viewers and other servers made, and refuse it once it is spoiled. */
#include "grid/asset_check.h"

#include <stdlib.h>

#include "archive/tar_reader.h"
#include "content/content.h"
#include "support/http_message.h"
#include "support/testing.h"

static struct error error;

static void assert_accepted(enum asset_type type, lludp_bytes content, const char *name)
{
    if (!asset_check(type, content, &error))
        fail_msg("%s: %s", name, error.text);
}

static void assert_refused(enum asset_type type, lludp_bytes content, const char *words)
{
    assert_false(asset_check(type, content, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    if (!strstr(error.text, words))
        fail_msg("\"%s\" lacks \"%s\"", error.text, words);
}

/* A script is any text, and so is half of one. */
static void assert_only_whole_and_as_itself(enum asset_type type, lludp_bytes content,
                                            const char *name)
{
    assert_accepted(type, content, name);
    for (int other = 0; other <= ASSET_MATERIAL; other++) {
        if (other != (int)type && other != ASSET_SCRIPT)
            assert_refused((enum asset_type)other, content, "");
    }
    if (type != ASSET_SCRIPT)
        assert_refused(type, (lludp_bytes){content.data, content.size / 2}, "not a valid");
}

static void built_in_assets_pass_whole_and_as_their_own_type_only(void **state)
{
    (void)state;
    for (size_t i = 0; i < CONTENT_ASSET_COUNT; i++) {
        const struct content_asset *asset = &CONTENT_ASSETS[i];
        if (asset->type != ASSET_OBJECT)
            assert_only_whole_and_as_itself((enum asset_type)asset->type, asset->bytes,
                                            lludp_uuid_format(asset->id).text);
    }
}

static const struct {
    const char *suffix;
    enum asset_type type;
} SUFFIXES[] = {
    {"_texture.jp2", ASSET_TEXTURE},     {"_sound.ogg", ASSET_SOUND},
    {"_animation.bvh", ASSET_ANIMATION}, {"_mesh.llmesh", ASSET_MESH},
    {"_bodypart.txt", ASSET_BODY_PART},  {"_clothing.txt", ASSET_CLOTHING},
    {"_notecard.txt", ASSET_NOTECARD},   {"_script.lsl", ASSET_SCRIPT},
    {"_prmat.dat", ASSET_MATERIAL},
};

static bool check_entry(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                        struct error *failure)
{
    unsigned *counts = context;
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        if (!strstr(entry->name, SUFFIXES[i].suffix))
            continue;
        struct buffer content = {0};
        assert_true(tar_read_entry(reader, entry, &content, failure));
        /* Two are really broken: a texture with a quarter of its bytes, and a one-byte notecard. */
        if (strstr(entry->name, "/d01f610f-") || strstr(entry->name, "/178a979e-"))
            assert_refused(SUFFIXES[i].type, buffer_bytes(&content), "not a valid");
        else
            assert_only_whole_and_as_itself(SUFFIXES[i].type, buffer_bytes(&content), entry->name);
        buffer_free(&content);
        counts[i]++;
    }
    return true;
}

static void the_sample_archives_assets_pass_whole_and_as_their_own_type_only(void **state)
{
    (void)state;
    static const char *const archives[] = {
        "samples/birds.iar",         "samples/cars.iar",        "samples/diva-clothing.iar",
        "samples/faraway.oar",       "samples/terrain-512.oar", "samples/waterwars-rg12.oar",
        "samples/waterwars-rg01.oar"};
    unsigned counts[COUNT_OF(SUFFIXES)] = {0};
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        assert_true(tar_read(shared_file_or_skip(archives[i]), check_entry, counts, &error));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_true(counts[i] > 0);
}

static void firestorms_recorded_uploads_pass(void **state)
{
    (void)state;
    struct capture capture = capture_load_or_skip("viewer-login-cold");
    size_t bakes = 0;
    for (lludp_bytes bake; (bake = captured_request(&capture, "\xFF\x4F\xFF\x51", bakes)).size;
         bakes++)
        assert_only_whole_and_as_itself(ASSET_TEXTURE, bake, "a bake");
    assert_int_equal(bakes, 5);
    capture_free(&capture);

    capture = capture_load_or_skip("viewer-inventory");
    assert_only_whole_and_as_itself(ASSET_NOTECARD, captured_request(&capture, "Linden text", 0),
                                    "a notecard");
    capture_free(&capture);
}

static void a_texture_with_absurd_dimensions_is_refused(void **state)
{
    (void)state;
    enum { WIDTH_AT = 8, TILE_WIDTH_AT = 24, TILE_HEIGHT_AT = 28, CHANNELS_AT = 40 };
    enum { SECOND_SAMPLING_AT = 46 };
    const lludp_bytes good = content_find(CONTENT_DEFAULT_LOOK.bakes[0].asset_id)->bytes;
    uint8_t *copy = malloc(good.size);
    const lludp_bytes spoiled = {copy, good.size};
    assert_non_null(copy);

    memcpy(copy, good.data, good.size);
    copy[WIDTH_AT + 1] = 1;
    assert_refused(ASSET_TEXTURE, spoiled, "1 to 4096 pixels");
    memcpy(copy, good.data, good.size);
    memset(copy + TILE_WIDTH_AT, 0, 8);
    assert_refused(ASSET_TEXTURE, spoiled, "tiles");
    copy[TILE_WIDTH_AT + 3] = copy[TILE_HEIGHT_AT + 3] = 1;
    assert_refused(ASSET_TEXTURE, spoiled, "more than 4096 tiles");
    copy[CHANNELS_AT] = 1;
    assert_refused(ASSET_TEXTURE, spoiled, "channels");
    for (size_t axis = 0; axis < 2; axis++) {
        memcpy(copy, good.data, good.size);
        copy[SECOND_SAMPLING_AT + axis] = 2;
        assert_refused(ASSET_TEXTURE, spoiled, "every pixel");
    }
    free(copy);
}

static void text_formats_are_held_to_their_own_counts(void **state)
{
    (void)state;
#define AN_ID "11111111-2222-3333-4444-555555555555"
#define SHIRT "LLWearable version 22\ntype 0\n\ntype 4\n"
    static const struct {
        enum asset_type type;
        const char *text, *fault;
    } cases[] = {
        {ASSET_GESTURE, "2\n255\n0\n/hi\n\n2\n0\nwave\n" AN_ID "\n0\n2\nhello\n0\n", NULL},
        {ASSET_GESTURE, "2\n255\n0\n/hi\n\n2\n0\nwave\n" AN_ID "\n0\n", "steps"},
        {ASSET_GESTURE, "2\n255\n0\n\n\n1\n9\nx\n0\n", "steps"},
        {ASSET_CLOTHING, SHIRT "parameters 1\n781 .78\ntextures 1\n1 " AN_ID "\n", NULL},
        {ASSET_CLOTHING, SHIRT "parameters 1\n781 nan\ntextures 0\n", "parameters"},
        {ASSET_CLOTHING, SHIRT "parameters 0\ntextures 1\n45 " AN_ID "\n", "textures"},
        {ASSET_NOTECARD,
         "Linden text version 2\n{\nLLEmbeddedItems version 1\n{\ncount 0\n}\nText length 9\nhi}\n",
         "cut short"},
        {ASSET_LANDMARK, "Landmark version 2\nregion_id " AN_ID "\nlocal_pos 1 2 3\n", NULL},
        {ASSET_LANDMARK, "Landmark version 2\nregion_id 7\nlocal_pos 1 2 3\n", "no place"},
        {ASSET_SETTINGS, "<? llsd/notation ?>\n{'type':'water'}", NULL},
        {ASSET_SETTINGS,
         "<? LLSD/XML ?>\n<llsd><map><key>type</key><string>sky</string></map></llsd>", NULL},
        {ASSET_SETTINGS, "{'type':'daycycle'}", "day cycle"},
        {ASSET_MATERIAL, "{'version':'1.1','type':'GLTF 2.0','data':'{}'}", NULL},
        {ASSET_MATERIAL, "{'version':'1.1','type':'GLTF 2.0','data':i1}", "glTF"},
        {ASSET_SCRIPT, "", NULL},
        {ASSET_SCRIPT, "\xC3(", "UTF-8"},
        {ASSET_OBJECT, "<SceneObjectGroup/>", "cannot be uploaded"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i].fault)
            assert_refused(cases[i].type, bytes_of(cases[i].text), cases[i].fault);
        else
            assert_accepted(cases[i].type, bytes_of(cases[i].text), cases[i].text);
    }
}

static void an_upload_past_its_types_limit_is_told_the_limit(void **state)
{
    (void)state;
    static uint8_t text[ASSET_MAX_DOCUMENT_BYTES + 1];
    memset(text, ' ', sizeof text);
    assert_accepted(ASSET_SCRIPT, (lludp_bytes){text, sizeof text - 1}, "spaces");
    assert_refused(ASSET_SCRIPT, (lludp_bytes){text, sizeof text}, "the limit is 1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_assets_pass_whole_and_as_their_own_type_only),
        cmocka_unit_test(the_sample_archives_assets_pass_whole_and_as_their_own_type_only),
        cmocka_unit_test(firestorms_recorded_uploads_pass),
        cmocka_unit_test(a_texture_with_absurd_dimensions_is_refused),
        cmocka_unit_test(text_formats_are_held_to_their_own_counts),
        cmocka_unit_test(an_upload_past_its_types_limit_is_told_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
