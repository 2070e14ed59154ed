/* The region commands, and archives of several regions. */
#include <stdio.h>

#include "region/storage.h"
#include "server/archive/packing.h"
#include "server/cli/program.h"

#define LISTED(id, folder, side)                                                                   \
    "<region><id>" id "</id><dir>" folder "</dir><size_in_meters>" side "," side                   \
    "</size_in_meters></region>"
#define WEST_ID "11111111-1111-4111-8111-111111111111"
#define NORTH_ID "22222222-2222-4222-8222-222222222222"

static struct program_run import_ini(struct scratch *scratch, const char *text)
{
    scratch_write(scratch, "Regions.ini", text, strlen(text));
    return SKERRY(scratch, "", "region", "import", "Regions.ini");
}

static void assert_listed(struct scratch *scratch, const char *lines)
{
    const struct program_run run = SKERRY(scratch, "", "region", "list");
    assert_string_equal(run.out, lines);
}

static struct world *read_world(struct scratch *scratch, const char *name)
{
    scratch_reopen(scratch);
    struct world *world =
        storage_read(scratch->db, name, &(struct region_record){0}, &scratch->error);
    assert_succeeds(scratch, world != NULL);
    return world;
}

static void assert_holds_only(struct scratch *scratch, const char *region, const char *object)
{
    struct world *world = read_world(scratch, region);
    assert_int_equal(world->object_count, object != NULL);
    if (object)
        assert_string_equal(prim_text(object_root(world->objects[0]), PRIM_NAME), object);
    world_destroy(world);
}

/* One region, and a larger one two cells to the east and one to the north. */
static void write_archive(struct scratch *scratch)
{
    struct buffer file = pack_oar(FILES(
        TEXT_FILE("regions/3_2_Far_North/objects/b.xml", OBJECT("Mast", "")),
        TEXT_FILE(
            "archive.xml",
            "<archive major_version='1'><regions><row>" LISTED(
                WEST_ID, "1_1_West",
                "256") "</row><row><region/><region/>" LISTED(NORTH_ID, "3_2_Far_North",
                                                              "512") "</row></regions></archive>"),
        TEXT_FILE("regions/1_1_West/objects/a.xml", OBJECT("Hut", ""))));
    scratch_write(scratch, "two.oar", file.data, file.size);
    buffer_free(&file);
}

static void a_region_needs_a_free_name_and_place_and_a_possible_size(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "", "region", "add", "Big", "--at", "992,1000", "--size", "2048"), 0,
               "2048 m");
    assert_run(SKERRY(scratch, "", "region", "add", "In", "--at", "999,1007"), 1, "overlap Big");
    assert_run(SKERRY(scratch, "", "region", "add", "BIG", "--at", "1,1"), 1, "called Big");
    assert_run(SKERRY(scratch, "", "region", "add", "A", "--at", "1,1", "--size", "300"), 1, "256");
    assert_run(SKERRY(scratch, "", "region", "add", "A", "--at", "1,-1"), 2, "--at X,Y");
    assert_run(SKERRY(scratch, "", "region", "add", "A"), 2, "--at X,Y");
    assert_listed(scratch, "Welcome\t1000,1000\t256\nBig\t992,1000\t2048\n");
}

static void removing_loses_no_content_unasked_and_never_the_last_region(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch);
    assert_run(SKERRY(scratch, "", "import", "two.oar"), 0, "Added the region Far North");
    assert_run(SKERRY(scratch, "", "region", "add", "Bare", "--at", "5,5"), 0, "");
    assert_run(SKERRY(scratch, "", "region", "remove", "bare"), 0, "Removed the region Bare");
    assert_run(SKERRY(scratch, "", "region", "remove", "Bare"), 1, "no region called Bare");
    assert_run(SKERRY(scratch, "", "region", "remove", "Welcome"), 1, "pass --force");
    assert_holds_only(scratch, "Welcome", "Hut");
    assert_run(SKERRY(scratch, "", "region", "remove", "Welcome", "--force"), 0, "");
    assert_run(SKERRY(scratch, "", "region", "remove", "Far North", "--force"), 1, "needs one");
    assert_run(SKERRY(scratch, "", "check"), 0, "Regions: 1, objects: 1,");
}

static void a_file_is_read_as_people_type_it(void **state)
{
    struct scratch *scratch = *state;
    static const char TYPED[] = "\ufeff; ours\r\n"
                                "[ The long name of a region that runs past fifty bytes ] ; x\r\n"
                                "  regionuuid = \"" WEST_ID "\"\r\n"
                                "\tLOCATION=\"1000, 1000\" ; home\r\n"
                                "  SizeX = 512;m\r\n  sizey = '512'  \r\n  Colour = red\r\n"
                                "  MaxAgents = 7\r\n# more\r\n\r\n"
                                "[Ost\u00e9]\r\nLocation = 1002,1000\r\nRegionUUID =\r\ncolour=";
    assert_run(import_ini(scratch, TYPED), 0,
               "Added 2 regions.\nRemoved the empty region Welcome, which was in the way.\n"
               "Skerry has no use for these keys: Colour.\n");
    assert_run(import_ini(scratch, TYPED), 0, "Added 0 regions.\nLeft 2");
    assert_listed(scratch, "The long name of a region that runs past fifty bytes\t1000,1000\t512\n"
                           "Ost\u00e9\t1002,1000\t256\n");
    struct region_record first;
    scratch_reopen(scratch);
    assert_succeeds(scratch, regions_find_default(scratch->db, &first, &scratch->error));
    assert_string_equal(lludp_uuid_format(first.id).text, WEST_ID);
    struct world *world = read_world(scratch, first.name);
    assert_int_equal(world->settings.agent_limit, 7);
    world_destroy(world);
}

static void a_fault_names_its_line_and_adds_nothing(void **state)
{
    struct scratch *scratch = *state;
    static const char *const FAULTS[][2] = {
        {"[B]\nSizeX = 256\n", "line 3: this region has no Location"},
        {"[B]\n[C]\nLocation = 5,5\n", "line 3: this region has no Location"},
        {"[B]\nLocation = 5\n", "line 4: Location is \"5\""},
        {"[B]\nLocation = 5,5\nSizeX = 512\n", "line 3: this region is 512 by 256 m"},
        {"[B]\nLocation = 5,5\nSizeX = 4096\nSizeY = 4096\n", "line 3: a region cannot be 4096"},
        {"[B]\nLocation = 1000,1000\n", "line 3: B would overlap A"},
        {"[a]\nLocation = 5,5\n", "line 3: there is already a region called A"},
        {"RegionUUID = " WEST_ID "\n[B]\nLocation = 5,5\nRegionUUID = " WEST_ID,
         "line 4: the region A"},
        {"Location = 5,5\n", "line 3: this region has a second Location"},
        {"[B\n", "line 3: the region's name lacks"},
        {"words\n", "line 3: expected"},
    };
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        char text[256];
        snprintf(text, sizeof text, "[A]\nLocation = 1000,1000\n%s", FAULTS[i][0]);
        assert_run(import_ini(scratch, text), 1, FAULTS[i][1]);
    }
    assert_run(import_ini(scratch, "; nothing\n"), 1, "lists no region");
    assert_listed(scratch, "Welcome\t1000,1000\t256\n");
}

static void a_welcome_region_with_content_does_not_give_way(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch);
    assert_run(SKERRY(scratch, "", "import", "two.oar"), 0, "");
    assert_run(import_ini(scratch, "[A]\nLocation = 1000,1000\n"), 1, "would overlap Welcome");
    assert_holds_only(scratch, "Welcome", "Hut");
}

static void the_sample_files_give_their_regions(void **state)
{
    struct scratch *scratch = *state;
    assert_run(
        SKERRY(scratch, "", "region", "import", shared_file_or_skip("samples/regions-512.ini")), 0,
        "Added 1 region");
    assert_run(SKERRY(scratch, "", "region", "import",
                      shared_file_or_skip("samples/regions-waterwars.ini")),
               0, "Added 12 regions");
    assert_run(SKERRY(scratch, "", "region", "list"), 0,
               "Default Region\t1000,1000\t512\nRioGrande 02\t8299,11001\t256\n");
    assert_run(
        SKERRY(scratch, "", "region", "import", shared_file_or_skip("samples/regions-docker.ini")),
        1, "line 4: Foobar would overlap Default Region");
}

static void the_sample_of_two_regions_loads_and_saves_with_its_counts(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "", "import", shared_file_or_skip("samples/made-multi-2x1.oar")), 0,
               "Added the region East at 1001,1000, 256 m square.\nLoaded 268 objects, 407 prims");
    assert_run(SKERRY(scratch, "", "export", "--all", "all.oar"), 0,
               "Saved 2 regions: 358 objects, 497 prims");
    assert_run(SKERRY(scratch, "", "export", "--region", "east", "one.oar"), 0,
               "Saved the region East: 268 objects");
}

static void archived_regions_keep_their_places_relative_to_the_chosen_one(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch);
    assert_run(SKERRY(scratch, "", "region", "add", "Away", "--at", "50,60"), 0, "");
    assert_run(SKERRY(scratch, "", "import", "two.oar", "--dry-run"), 0, "Far North at 1002,1001");
    assert_run(SKERRY(scratch, "", "import", "two.oar"), 0, "");
    assert_run(SKERRY(scratch, "", "import", "two.oar", "--region", "Away"), 0, "");
    assert_listed(scratch, "Welcome\t1000,1000\t256\nAway\t50,60\t256\nFar "
                           "North\t1002,1001\t512\n"
                           "Far North 52 61\t52,61\t512\n");
    assert_holds_only(scratch, "Away", "Hut");
    assert_holds_only(scratch, "Far North 52 61", "Mast");
}

static void regions_known_by_their_ids_go_back_where_they_are(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch);
    assert_run(import_ini(scratch, "[Peak]\nLocation = 12,21\nRegionUUID = " NORTH_ID), 0, "");
    assert_run(SKERRY(scratch, "", "import", "two.oar"), 0, "Added the region West at 10,20");
    assert_run(SKERRY(scratch, "", "export", "--all", "all.oar"), 0, "Saved 3 regions");
    assert_run(SKERRY(scratch, "", "region", "remove", "Peak", "--force"), 0, "");
    assert_run(SKERRY(scratch, "", "import", "all.oar"), 0, "Added the region Peak at 12,21, 512");
    assert_holds_only(scratch, "Welcome", NULL);
    assert_holds_only(scratch, "West", "Hut");
    assert_holds_only(scratch, "Peak", "Mast");
}

static void an_archive_whose_regions_do_not_fit_changes_none(void **state)
{
    struct scratch *scratch = *state;
    write_archive(scratch);
    assert_run(SKERRY(scratch, "", "region", "add", "Rock", "--at", "1003,1002"), 0, "");
    assert_run(SKERRY(scratch, "", "import", "two.oar"), 1, "Far North would overlap Rock");
    assert_run(SKERRY(scratch, "", "import", "two.oar", "--offset", "1,1"), 1, "--offset cannot");
    assert_run(SKERRY(scratch, "", "import", "two.oar", "--region", "Nil"), 1, "called Nil");
    assert_holds_only(scratch, "Welcome", NULL);
}

static void terrain_goes_to_and_from_the_named_region(void **state)
{
    struct scratch *scratch = *state;
    assert_run(SKERRY(scratch, "", "region", "add", "Big", "--at", "1,1", "--size", "512"), 0, "");
    assert_run(SKERRY(scratch, "", "terrain", "export", "a.r32", "--region", "Big"), 0,
               "of Big: 512 m");
    assert_run(SKERRY(scratch, "", "terrain", "import", "a.r32"), 1, "Welcome is 256 m");
    assert_run(SKERRY(scratch, "", "terrain", "import", "a.r32", "--region", "Big"), 0, "of Big");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_region_needs_a_free_name_and_place_and_a_possible_size),
        FOLDER_TEST(removing_loses_no_content_unasked_and_never_the_last_region),
        FOLDER_TEST(a_file_is_read_as_people_type_it),
        FOLDER_TEST(a_fault_names_its_line_and_adds_nothing),
        FOLDER_TEST(a_welcome_region_with_content_does_not_give_way),
        FOLDER_TEST(the_sample_files_give_their_regions),
        FOLDER_TEST(the_sample_of_two_regions_loads_and_saves_with_its_counts),
        FOLDER_TEST(archived_regions_keep_their_places_relative_to_the_chosen_one),
        FOLDER_TEST(regions_known_by_their_ids_go_back_where_they_are),
        FOLDER_TEST(an_archive_whose_regions_do_not_fit_changes_none),
        FOLDER_TEST(terrain_goes_to_and_from_the_named_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
