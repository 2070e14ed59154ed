/* What an export says of a region that has changed since its import, and the options of import. */
#include "server/archive/packing.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "grid/estate.h"
#include "region/environment.h"
#include "server/cli/program.h"

#define ID_1 "11111111-1111-1111-1111-111111111111"
#define ID_2 "22222222-2222-2222-2222-222222222222"

#define LIT_SHAPE                                                                                  \
    "<Shape><ExtraParams>ASAAEAAAAP////8AACBBAAAAAAAAQD8=</ExtraParams>"                           \
    "<LightRadius>10</LightRadius><LightEntry>true</LightEntry><Later>1</Later></Shape>"
#define ENVIRONMENT "<Environment><data>{'day_length':i21600}</data></Environment>"

static const struct packed_file REGION[] = {
    CONTROL_FILE,
    TEXT_FILE("objects/a.xml",
              OBJECT("Lamp", "<OwnerID>" ID_1 "</OwnerID><Flags>Phantom DieAtEdge</Flags>"
                             "<AllowedDrop>true</AllowedDrop>"
                             "<SoundID>" ID_2 "</SoundID>" LIT_SHAPE)),
    TEXT_FILE("settings/a.xml", "<RegionSettings>" ENVIRONMENT "<Estate><AllowDirectTeleport>False"
                                "</AllowDirectTeleport></Estate></RegionSettings>"),
    {0},
};

/* The XML files of an export, one after another. Valid until the next call. */
static const char *exported_xml(struct scratch *scratch)
{
    static char text[1 << 16];
    const struct scratch_path path = scratch_path(scratch, "out.oar");
    struct oar_counts counts;
    assert_succeeds(scratch, oar_export(scratch->db, "welcome", path.text, (struct oar_progress){0},
                                        &counts, &scratch->error));
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    assert_int_equal(archive_read_open_filename(archive, path.text, 1 << 16), ARCHIVE_OK);
    size_t size = 0;
    for (struct archive_entry *entry; archive_read_next_header(archive, &entry) == ARCHIVE_OK;) {
        if (strstr(archive_entry_pathname(entry), ".xml"))
            size += (size_t)archive_read_data(archive, text + size, sizeof text - 1 - size);
    }
    archive_read_free(archive);
    text[size] = '\0';
    return text;
}

static void store(struct scratch *scratch, struct world *world)
{
    struct region_hold hold;
    stored_hold(scratch, &hold);
    assert_succeeds(scratch, storage_replace(scratch->db, &hold, world, &scratch->error));
    regions_release(&hold);
    world_destroy(world);
}

static void kept_xml_never_overrides_a_later_change(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    assert_holds(exported_xml(scratch), "<LightEntry>true</LightEntry>");

    struct world *world = stored_load(scratch);
    struct prim *lamp = object_root(world->objects[0]);
    lamp->flags &= ~(uint32_t)(LLUDP_OBJECT_PHANTOM | LLUDP_OBJECT_ALLOWS_DROP);
    assert_true(prim_set_field(lamp, PRIM_EXTRA_PARAMS, (lludp_bytes){0}, &scratch->error));
    store(scratch, world);

    const char *xml = exported_xml(scratch);
    assert_null(strstr(xml, "<Light"));
    assert_null(strstr(xml, "Phantom"));
    assert_holds(xml, "<AllowedDrop>false</AllowedDrop>");
    assert_holds(xml, "DieAtEdge</Flags>");
    assert_holds(xml, "<Later>1</Later>");
}

static void a_block_on_teleports_is_exported_in_an_element_of_its_own(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    assert_null(strstr(exported_xml(scratch), "TeleportsBlocked"));
    struct world *world = stored_load(scratch);
    world->land.parcels[0]->landing_type = PARCEL_LANDING_BLOCKED;
    store(scratch, world);
    assert_holds(exported_xml(scratch), "<TeleportsBlocked>True<");
    assert_true(import_path(scratch, scratch_path(scratch, "out.oar").text, REPLACING).succeeded);
    world = stored_load(scratch);
    assert_int_equal(world->land.parcels[0]->landing_type, PARCEL_LANDING_BLOCKED);
    world_destroy(world);
}

static void environments_and_estate_flags_come_from_their_tables(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    const char *xml = exported_xml(scratch);
    assert_holds(xml, "21600");
    assert_holds(xml, "\n<AllowDirectTeleport>False</AllowDirectTeleport>\n");

    struct region_hold hold;
    stored_hold(scratch, &hold);
    assert_succeeds(scratch, environment_remove_all(scratch->db, &hold, &scratch->error));
    assert_succeeds(scratch,
                    estate_set_flags(scratch->db, ESTATE_FIRST_ID, ESTATE_ALLOW_DIRECT_TELEPORT,
                                     ESTATE_ALLOW_DIRECT_TELEPORT, &scratch->error));
    xml = exported_xml(scratch);
    regions_release(&hold);
    assert_null(strstr(xml, "<Environment"));
    assert_holds(xml, "<AllowDirectTeleport>True<");
}

static void an_absent_owner_is_named_until_the_object_changes_hands(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    scratch_add_account(scratch, "Ann Admin", NULL, true);
    assert_holds(exported_xml(scratch), "<OwnerID><UUID>" ID_1);

    struct world *world = stored_load(scratch);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Builder", NULL, false);
    world->objects[0]->owner_id = object_root(world->objects[0])->creator_id = bob;
    store(scratch, world);
    const char *xml = exported_xml(scratch);
    assert_null(strstr(xml, ID_1));
    assert_holds(xml, "<CreatorData>;Bob Builder</CreatorData>");
}

static void write_archive(struct scratch *scratch, const struct packed_file *files)
{
    struct buffer oar = pack_oar(files);
    scratch_write(scratch, "a.oar", oar.data, oar.size);
    buffer_free(&oar);
}

static void a_failed_export_leaves_the_earlier_file(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    assert_true(db_run(scratch->db, "DELETE FROM kept_xml", DB_NO_ARGUMENTS, &scratch->error));
    assert_run(SKERRY(scratch, "", "export", "a.oar"), 1, "is missing from the database");
    assert_run(SKERRY(scratch, "", "import", "a.oar"), 0, "Loaded 1 object");
    assert_run(SKERRY(scratch, "", "export", "a.oar"), 0, "lacks 1 asset that objects use");
    assert_run(SKERRY(scratch, "", "export", "no/a.oar"), 1, "No such file");
    if (!scratch_uses_postgres())
        assert_run(SKERRY(scratch, "", "export", "--data", "no", "a.oar"), 1, "no data folder");
}

static void an_import_names_the_objects_that_will_not_last(void **state)
{
    scratch_reopen(*state);
    const struct outcome outcome = import_files(
        *state,
        FILES(CONTROL_FILE,
              TEXT_FILE("objects/a.xml", OBJECT("Spark", "<Flags>TemporaryOnRez</Flags>"))),
        REPLACING);
    assert_holds(outcome.words,
                 "1 temporary object, which the server will delete when it starts:\n  \"Spark\"");
}

static void a_dry_run_reports_and_changes_nothing(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch,
                  FILES(CONTROL_FILE, REGION[1], TEXT_FILE("assets/" ID_1 "_sound.ogg", "a")));
    assert_run(SKERRY(scratch, "", "import", "--dry-run", "a.oar"), 0, "1 object, 1 prim, 1 asset");
    assert_int_not_equal(access(scratch->data.text, F_OK), 0);

    scratch_reopen(scratch);
    struct region_hold running;
    stored_hold(scratch, &running);
    assert_run(
        SKERRY(scratch, "", "import", "--dry-run", "--merge", "a.oar"), 0,
        "Could not find 1 asset that objects use, in the archive or in this world:\n  " ID_2);
    regions_release(&running);
    int64_t count;
    assert_true(db_query_integer(scratch->db,
                                 "SELECT (SELECT COUNT(*) FROM assets) + (SELECT COUNT(*) FROM "
                                 "kept_xml) + (SELECT COUNT(*) FROM worlds)",
                                 DB_NO_ARGUMENTS, &count, &scratch->error));
    assert_int_equal(count, 0);
}

static void an_offset_moves_objects_land_and_parcels_and_an_owner_gets_them(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Ann Admin", NULL, true);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Builder", NULL, false);
    static const float HEIGHTS[256 * 256] = {40};
    write_archive(scratch,
                  FILES(CONTROL_FILE, REGION[1], {"terrains/a.r32", HEIGHTS, sizeof HEIGHTS},
                        TEXT_FILE("landdata/a.xml", "<LandData><Name>Corner</Name><Bitmap>"
                                                    "AQAAAAAAAAA=</Bitmap></LandData>")));
    assert_run(
        SKERRY(scratch, "", "import", "a.oar", "--offset", "8,12,2.5", "--owner", "bob.builder"), 0,
        "Skipped nothing");
    struct world *world = stored_load(scratch);
    assert_memory_equal(&object_root(world->objects[0])->position, (&(lludp_vec3){18, 32, 32.5F}),
                        sizeof(lludp_vec3));
    assert_float_equal(terrain_height_at(&world->terrain, 8, 12), 42.5, 0);
    assert_float_equal(terrain_height_at(&world->terrain, 0, 0), 21, 0);
    const struct parcel *corner = land_parcel_at(&world->land, 9, 13);
    assert_string_equal(corner->name, "Corner");
    assert_int_equal(corner->area_m2, 16);
    assert_true(lludp_uuid_equal(corner->owner_id, bob));
    assert_true(lludp_uuid_equal(world->objects[0]->owner_id, bob));
    world_destroy(world);

    assert_run(SKERRY(scratch, "", "import", "a.oar", "--merge", "--offset", "-11,0"), 0,
               "1 object (1 prim) outside the region");
    assert_run(SKERRY(scratch, "", "import", "a.oar", "--owner", "No Body"), 1,
               "no account No Body");
    static const char *const WRONG[] = {"5", "1,2,3,4", "1,nan", "1e9,0", "1,2,"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_run(SKERRY(scratch, "", "import", "a.oar", "--offset", WRONG[i]), 2, "X,Y,Z");
}

static void terrain_goes_out_and_in_and_enlarges_the_region_only_if_asked(void **state)
{
    struct scratch *scratch = *state;
    import_files(scratch, REGION, REPLACING);
    static const float LARGE[512 * 512] = {-3, 200, 1e9F};
    scratch_write(scratch, "large.R32", LARGE, sizeof LARGE);
    assert_run(SKERRY(scratch, "", "terrain", "export", "small.raw"), 0, "from 21.00 to 21.00 m");
    assert_run(SKERRY(scratch, "", "terrain", "import", "large.R32"), 1, "pass --grow");
    assert_run(SKERRY(scratch, "", "terrain", "import", "large.R32", "--grow"), 0,
               "Brought 1 height");
    assert_run(SKERRY(scratch, "", "terrain", "import", "small.raw"), 1, "Welcome is 512 m");
    assert_run(SKERRY(scratch, "", "terrain", "export", "a.png"), 0, "Brought 3 heights");
    assert_run(SKERRY(scratch, "", "terrain", "export", "a.bmp"), 1, ".r32, .raw or .png");

    struct world *world = stored_load(scratch);
    assert_int_equal(world->size_m, 512);
    assert_float_equal(terrain_height_at(&world->terrain, 1, 0), 200, 0);
    assert_int_equal(world->object_count, 1);
    assert_int_equal(land_parcel_at(&world->land, 500, 500)->area_m2, 3 * 256 * 256);
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(kept_xml_never_overrides_a_later_change),
        WORLD_TEST(a_block_on_teleports_is_exported_in_an_element_of_its_own),
        WORLD_TEST(environments_and_estate_flags_come_from_their_tables),
        WORLD_TEST(an_absent_owner_is_named_until_the_object_changes_hands),
        WORLD_TEST(a_failed_export_leaves_the_earlier_file),
        FOLDER_TEST(an_import_names_the_objects_that_will_not_last),
        FOLDER_TEST(a_dry_run_reports_and_changes_nothing),
        WORLD_TEST(an_offset_moves_objects_land_and_parcels_and_an_owner_gets_them),
        WORLD_TEST(terrain_goes_out_and_in_and_enlarges_the_region_only_if_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
