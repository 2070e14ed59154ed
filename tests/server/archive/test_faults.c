/* Faulty archives: what is refused whole, and what is skipped and named. */
#include "server/archive/packing.h"

#include "archive/tar_reader.h"
#include "cli/command.h"
#include "formats/xml_tree.h"

#define GOOD_FILE TEXT_FILE("objects/good.xml", OBJECT("Good", ""))

/* Imports one object, and gives the cache id that any later import would change. */
static lludp_uuid furnish(struct scratch *scratch)
{
    import_files(scratch, FILES(CONTROL_FILE, TEXT_FILE("objects/old.xml", OBJECT("Old", ""))),
                 REPLACING);
    struct world *world = stored_load(scratch);
    const lludp_uuid cache_id = world->cache_id;
    world_destroy(world);
    return cache_id;
}

static void assert_untouched(struct scratch *scratch, lludp_uuid cache_id)
{
    struct world *world = stored_load(scratch);
    assert_true(lludp_uuid_equal(world->cache_id, cache_id));
    assert_int_equal(world->prim_count, 1);
    assert_string_equal(prim_text(object_root(world->objects[0]), PRIM_NAME), "Old");
    world_destroy(world);
}

static void assert_refused(struct scratch *scratch, lludp_bytes file, const char *words)
{
    assert_false(import_bytes(scratch, file).succeeded);
    assert_holds(scratch->error.text, words);
    assert_null(strchr(scratch->error.text, '\n'));
}

static void an_archive_cut_anywhere_changes_nothing(void **state)
{
    const lludp_uuid cache_id = furnish(*state);
    struct buffer oar = pack_oar(FILES(CONTROL_FILE, GOOD_FILE));
    assert_refused(*state, (lludp_bytes){oar.data, 0}, "it is empty");
    for (size_t size = 2; size < oar.size; size++)
        assert_refused(*state, (lludp_bytes){oar.data, size}, "cut short");
    assert_untouched(*state, cache_id);
    buffer_free(&oar);
}

static void a_wrong_checksum_or_length_in_the_trailer_changes_nothing(void **state)
{
    const lludp_uuid cache_id = furnish(*state);
    struct buffer oar = pack_oar(FILES(CONTROL_FILE, GOOD_FILE));
    for (size_t i = oar.size - 8; i < oar.size; i++) {
        oar.data[i] ^= 1;
        assert_refused(*state, buffer_bytes(&oar), "damaged");
        oar.data[i] ^= 1;
    }
    assert_untouched(*state, cache_id);
    buffer_free(&oar);
}

static void a_plain_tar_loads_unless_it_lacks_its_end_mark(void **state)
{
    struct buffer tar = pack_tar(FILES(CONTROL_FILE, GOOD_FILE, GOOD_FILE));
    for (size_t size = 1024; size <= tar.size - 1024; size += 256)
        assert_refused(*state, (lludp_bytes){tar.data, size}, "cut short");
    assert_int_equal(import_bytes(*state, buffer_bytes(&tar)).report.objects, 2);
    buffer_free(&tar);
}

static void what_is_no_archive_of_one_region_changes_nothing(void **state)
{
#define SIZED(size)                                                                                \
    TEXT_FILE("archive.xml", "<archive><region_info><size_in_meters>" size                         \
                             "</size_in_meters></region_info></archive>")
    const struct {
        const struct packed_file *files;
        const char *words;
    } cases[] = {
        {FILES(TEXT_FILE("holiday.jpg", "sand")), "no archive.xml"},
        {FILES(CONTROL_FILE), "holds no objects"},
        {FILES(TEXT_FILE("inventory/Hat__1.xml", "<InventoryItem/>"), CONTROL_FILE), "(IAR)"},
        {FILES(CONTROL_FILE, TEXT_FILE("regions/1_1_West/objects/a.xml", OBJECT("A", "")),
               TEXT_FILE("regions/2_1_East/objects/b.xml", OBJECT("B", ""))),
         "several regions"},
        {FILES(GOOD_FILE, TEXT_FILE("archive.xml", "<archive major_version='2'/>")), "0.1 to 1.0"},
        {FILES(GOOD_FILE, TEXT_FILE("archive.xml", "<archive")), "archive.xml: its XML is faulty"},
        {FILES(GOOD_FILE, SIZED("512,256")), "512 by 256 m"},
        {FILES(GOOD_FILE, SIZED("65536,65536")), "up to"},
        {FILES(GOOD_FILE, SIZED("wide")), "size_in_meters"},
        {FILES(CONTROL_FILE, GOOD_FILE, TEXT_FILE("terrains/a.r32", "hills")), "pass --merge"},
        {FILES(CONTROL_FILE, GOOD_FILE, TEXT_FILE("assets/../../a\n", "")), "leads out"},
        {FILES(CONTROL_FILE, GOOD_FILE, TEXT_FILE("/a", "")), "leads out"},
        {FILES(CONTROL_FILE, GOOD_FILE,
               TEXT_FILE("objects/laughs.xml",
                         "<!DOCTYPE a [<!ENTITY b 'ha'><!ENTITY c '&b;&b;'>]>" OBJECT("&c;", ""))),
         "objects/laughs.xml: it has a DOCTYPE"},
    };
    struct scratch *scratch = *state;
    const lludp_uuid cache_id = furnish(scratch);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer oar = pack_oar(cases[i].files);
        assert_refused(scratch, buffer_bytes(&oar), cases[i].words);
        buffer_free(&oar);
    }
    assert_refused(scratch, (lludp_bytes){(const uint8_t *)"<html>404</html>", 16},
                   "not an archive");
    assert_false(import_path(scratch, scratch->folder.text, REPLACING).succeeded);
    assert_holds(scratch->error.text, "it is a folder");
    assert_untouched(scratch, cache_id);
}

/* Gzip members may follow each other, so one packed run of zeros can be repeated. */
static void an_archive_that_unpacks_past_the_limit_is_refused(void **state)
{
    static const uint8_t zeros[4 << 20];
    struct buffer bomb = pack_oar(FILES(CONTROL_FILE, GOOD_FILE));
    struct buffer run = pack_oar(FILES({"zeros", zeros, sizeof zeros}));
    for (size_t i = 0; i < TAR_UNPACKED_ALLOWANCE_BYTES / sizeof zeros * 2; i++)
        buffer_append(&bomb, run.data, run.size);
    assert_refused(*state, buffer_bytes(&bomb), "unpacks to more than");
    buffer_free(&bomb);
    buffer_free(&run);
}

static void a_bad_entry_is_skipped_and_named_and_the_rest_loads(void **state)
{
    char deep[(XML_MAX_DEPTH + 1) * 3 + 1] = {0};
    for (size_t i = 0; i < sizeof deep - 1; i++)
        deep[i] = "<a>"[i % 3];
    const struct {
        struct packed_file file;
        const char *words;
    } cases[] = {
        {TEXT_FILE("objects/a.xml", "<SceneObjectGroup><Sce"), "objects/a.xml: its XML is faulty"},
        {TEXT_FILE("objects/a.xml", ""), "objects/a.xml: it is empty"},
        {TEXT_FILE("objects/a.xml", deep), "levels"},
        {TEXT_FILE("objects/a.xml", "<LandData/>"), "is no SceneObjectGroup"},
        {TEXT_FILE("objects/a.xml", "<SceneObjectGroup/>"), "it has no prims"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<Scale><X>NaN</X></Scale>")),
         "objects/a.xml: \"Vase\": prim 1 has a size that is out of range"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<Scale><X>1,234.5</X></Scale>")),
         "Scale is \"1,234.5\", which is not a number"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<Material>256</Material>")), "Material is"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<UUID>mine</UUID>")), "not an id"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<Shape><PCode>47</PCode></Shape>")),
         "neither a prim nor a plant"},
        {TEXT_FILE("objects/a.xml", OBJECT("Vase", "<ParticleSystem>?</ParticleSystem>")),
         "not base64"},
        {TEXT_FILE("objects/a.xml", OBJECT("Kite", "<GroupPosition><Y>-1</Y></GroupPosition>")),
         "Skipped 1 object (1 prim) outside the region:\n  \"Kite\" at 10, -1, 30"},
        {TEXT_FILE("landdata/a.xml", "<LandData><Bitmap>AAAA</Bitmap></LandData>"), "not a square"},
        {TEXT_FILE("landdata/a.xml", "<LandData/>"), "Skipped 1 parcel"},
        {TEXT_FILE("settings/a.xml", "<RegionSettings><Terrain><WaterHeight>1e30</WaterHeight>"
                                     "</Terrain></RegionSettings>"),
         "settings/a.xml: the water height is out of range"},
        {TEXT_FILE("assets/00000000-0000-0000-0000-000000000000_sound.ogg", "x"), "its id is null"},
        {TEXT_FILE("assets/sound.ogg", "x"), "assets/sound.ogg: an unknown kind of entry"},
        {TEXT_FILE("\033[2Jnotes.txt", "x"), "[2Jnotes.txt: an unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome =
            import_files(*state, FILES(CONTROL_FILE, cases[i].file, GOOD_FILE), REPLACING);
        assert_holds(outcome.words, "Loaded 1 object, 1 prim, 0 assets, 0 parcels.");
        assert_holds(outcome.words, cases[i].words);
        assert_null(strchr(outcome.words, '\033'));
    }
}

static void unusable_bytes_and_long_text_cost_the_value_and_not_the_object(void **state)
{
    char wordy[1024];
    snprintf(wordy, sizeof wordy, OBJECT("%0*d\xC3\xA4", ""), PRIM_MAX_TEXT_BYTES - 1, 0);
    const struct outcome outcome = import_files(
        *state,
        FILES(CONTROL_FILE, TEXT_FILE("objects/wordy.xml", wordy),
              TEXT_FILE("objects/smoke.xml", OBJECT("A", "<ParticleSystem>AAEC</ParticleSystem>")),
              TEXT_FILE("objects/dance.xml", OBJECT("B", "<SOPAnims>AQAA</SOPAnims>"))),
        REPLACING);
    assert_holds(outcome.words, "wordy.xml: Name was cut to 254 bytes");
    assert_holds(outcome.words, "smoke.xml: the particle system is malformed, and was left out");
    assert_holds(outcome.words, "dance.xml: SOPAnims is cut short");
    struct world *world = stored_load(*state);
    assert_int_equal(world->object_count, 3);
    assert_int_equal(strlen(prim_text(object_root(world->objects[0]), PRIM_NAME)), 253);
    world_destroy(world);
}

static void the_command_refuses_a_region_that_is_running(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid cache_id = furnish(scratch);
    struct buffer oar = pack_oar(FILES(CONTROL_FILE, GOOD_FILE));
    const struct scratch_path path = scratch_write(scratch, "b.oar", oar.data, oar.size);
    buffer_free(&oar);
    struct call call = {
        .command = &import_command, .data_folder = scratch->data.text, .operands = {path.text}};
    struct scratch_path url;
    if (scratch_uses_postgres()) {
        url = scratch_postgres_url(scratch);
        call.database_url = url.text;
    }

    struct region_hold running;
    stored_hold(scratch, &running);
    assert_int_equal(import_command.run(&call), EXIT_FAILED);
    assert_succeeds(scratch, regions_check_hold(scratch->db, &running, &scratch->error));
    regions_release(&running);
    assert_untouched(scratch, cache_id);
    assert_int_equal(import_command.run(&call), EXIT_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(an_archive_cut_anywhere_changes_nothing),
        WORLD_TEST(a_wrong_checksum_or_length_in_the_trailer_changes_nothing),
        WORLD_TEST(a_plain_tar_loads_unless_it_lacks_its_end_mark),
        WORLD_TEST(what_is_no_archive_of_one_region_changes_nothing),
        WORLD_TEST(an_archive_that_unpacks_past_the_limit_is_refused),
        WORLD_TEST(a_bad_entry_is_skipped_and_named_and_the_rest_loads),
        WORLD_TEST(unusable_bytes_and_long_text_cost_the_value_and_not_the_object),
        WORLD_TEST(the_command_refuses_a_region_that_is_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
