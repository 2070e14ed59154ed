/* Importing archives that the test makes: what is loaded, and how it reads after a restart. */
#include "server/archive/packing.h"

#include <math.h>
#include <stdlib.h>

#include "grid/assets.h"
#include "world/land_use.h"

#define ID_1 "11111111-1111-1111-1111-111111111111"
#define ID_2 "22222222-2222-2222-2222-222222222222"
#define ID_3 "33333333-3333-3333-3333-333333333333"
#define ID_4 "44444444-4444-4444-4444-444444444444"
#define ID_5 "55555555-5555-5555-5555-555555555555"
#define ID_6 "66666666-6666-6666-6666-666666666666"
#define ID_7 "77777777-7777-7777-7777-777777777777"

#define assert_id(id, expected) assert_string_equal(lludp_uuid_format(id).text, expected)

static const char LAMP[] = OBJECT(
    "L\xC3\xA4mp &amp; shade",
    "<UUID><Guid>" ID_1 "</Guid></UUID><CreatorID>" ID_2 "</CreatorID>"
    "<LastOwnerID><UUID>" ID_3 "</UUID></LastOwnerID><GroupID><UUID>" ID_4 "</UUID></GroupID>"
    "<LocalId>99</LocalId><Description>Bright</Description><Text>one\ntwo</Text>"
    "<Color><R>1</R><G>2</G><B>3</B><A>4</A></Color><SitName>Sit</SitName>"
    "<TouchName>Switch</TouchName><MediaUrl>x-mv:1</MediaUrl><Material>2</Material>"
    "<RotationOffset><X>0</X><Y>0</Y><Z>3</Z><W>4</W></RotationOffset><ClickAction>5</ClickAction>"
    "<AngularVelocity><X>0</X><Y>0</Y><Z>1.5E-01</Z></AngularVelocity>"
    "<Shape><ProfileCurve>1</ProfileCurve><PathShearY>241</PathShearY><PathTwist>-18</PathTwist>"
    "<PathShearX>1</PathShearX><PathTwistBegin>2</PathTwistBegin><PathSkew>3</PathSkew>"
    "<PathRadiusOffset>4</PathRadiusOffset><PathTaperX>5</PathTaperX><PathTaperY>6</PathTaperY>"
    "<ProfileShape>HalfCircle</ProfileShape><HollowShape>Square</HollowShape>"
    "<MatOvrd>AQILAHsnbWYnOnIwLjV9</MatOvrd><Later>&lt;a/&gt;</Later></Shape>"
    "<Flags>Phantom Touch DieAtEdge</Flags><VolumeDetectActive>true</VolumeDetectActive>"
    "<BaseMask>1</BaseMask><OwnerMask>2</OwnerMask><GroupMask>3</GroupMask>"
    "<EveryoneMask>4</EveryoneMask><NextOwnerMask>5</NextOwnerMask><Category>6</Category>"
    "<SalePrice>70</SalePrice><ObjectSaleType>2</ObjectSaleType><CreationDate>8</CreationDate>"
    "<SoundID><UUID>" ID_5 "</UUID></SoundID><SoundGain>0.5</SoundGain>"
    "<SoundFlags>1</SoundFlags><SoundRadius>20</SoundRadius>"
    "<SOPAnims>AQB3d3d3d3d3d3d3d3d3d3d3BHdhdmU=</SOPAnims>"
    "<TextureAnimation>Af8CAgAAAAAAAAAAAACAPw==</TextureAnimation><ParticleSystem>"
    "AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=</ParticleSystem>"
    "<InventorySerial>9</InventorySerial><TaskInventory><TaskInventoryItem>"
    "<ItemID><UUID>" ID_6 "</UUID></ItemID><AssetID><UUID>" ID_7 "</UUID></AssetID>"
    "<Name>Manual</Name><Type>7</Type><InvType>-1</InvType><NextPermissions>8192</NextPermissions>"
    "<PermsMask>16</PermsMask></TaskInventoryItem></TaskInventory>"
    "<Future kind='a\"b'> <Deep>1</Deep> </Future>");

static struct world *import_one(struct scratch *scratch, const char *name, const char *xml)
{
    import_files(scratch, FILES(CONTROL_FILE, TEXT_FILE(name, xml)), REPLACING);
    return stored_load(scratch);
}

static void a_prims_look_survives_a_restart(void **state)
{
    struct world *world = import_one(*state, "objects/lamp.xml", LAMP);
    const struct prim *prim = world_find_prim_by_id(world, id_of(ID_1));
    assert_non_null(prim);
    assert_true(prim->position.x == 10 && prim->position.y == 20 && prim->position.z == 30);
    assert_float_equal(prim->rotation.z, 0.6, 1e-6);
    assert_true(prim->spin_rad_per_s.z == 0.15F);
    const lludp_shape *shape = &prim->shape;
    assert_true(shape->profile_curve == 0x25 && shape->path_shear_y == -15);
    assert_true(shape->path_twist == -18 && shape->path_shear_x == 1);
    assert_true(shape->path_twist_begin == 2 && shape->path_skew == 3);
    assert_true(shape->path_radius_offset == 4);
    assert_true(shape->path_taper_x == 5 && shape->path_taper_y == 6);
    assert_true(prim->material == 2 && prim->click_action == 5);
    assert_int_equal(prim->flags,
                     LLUDP_OBJECT_PHANTOM | LLUDP_OBJECT_TOUCHABLE | LLUDP_OBJECT_VOLUME_DETECT);
    assert_string_equal(prim_text(prim, PRIM_HOVER_TEXT), "one\ntwo");
    assert_memory_equal(prim->text_color, "\1\2\3\4", 4);
    assert_string_equal(prim_text(prim, PRIM_MEDIA_URL), "x-mv:1");
    assert_memory_equal(prim_bytes(prim, PRIM_TEXTURE_ANIM).data, "\1\xFF\2\2", 4);
    assert_int_equal(prim_bytes(prim, PRIM_PARTICLES).size, 86);

    const lludp_sound sound = prim_sound(prim);
    assert_id(sound.id, ID_5);
    assert_true(sound.gain == 0.5F && sound.radius_m == 20 && sound.flags == 1);
    lludp_animation animations[PRIM_MAX_ANIMATIONS];
    assert_int_equal(prim_animations(prim, animations), 1);
    assert_id(animations[0].id, ID_7);
    lludp_material_override overrides[PRIM_MAX_MATERIAL_OVERRIDES];
    assert_int_equal(prim_material_overrides(prim, overrides), 1);
    assert_int_equal(overrides[0].face, 2);
    assert_string_equal(overrides[0].notation, "{'mf':r0.5}");
    world_destroy(world);
}

static void a_prims_properties_and_contents_survive_a_restart(void **state)
{
    struct world *world = import_one(*state, "objects/lamp.xml", LAMP);
    const struct prim *prim = object_root(world->objects[0]);
    assert_string_equal(prim_text(prim, PRIM_NAME), "L\xC3\xA4mp & shade");
    assert_string_equal(prim_text(prim, PRIM_DESCRIPTION), "Bright");
    assert_string_equal(prim_text(prim, PRIM_SIT_NAME), "Sit");
    assert_string_equal(prim_text(prim, PRIM_TOUCH_NAME), "Switch");
    assert_id(prim->creator_id, ID_2);
    assert_id(prim->last_owner_id, ID_3);
    assert_id(prim->object->group_id, ID_4);
    const struct permissions permissions = {1, 2, 3, 4, 5};
    assert_memory_equal(&prim->permissions, &permissions, sizeof permissions);
    assert_true(prim->category == 6 && prim->sale_price == 70 && prim->sale_type == 2);
    assert_true(prim->created_unix_s == 8 && prim->contents_serial == 9);

    assert_int_equal(prim->item_count, 1);
    const struct prim_item *item = &prim->items[0];
    assert_id(item->id, ID_6);
    assert_id(item->asset_id, ID_7);
    assert_string_equal(item->name, "Manual");
    assert_true(item->asset_type == ASSET_NOTECARD && item->inventory_type == -1);
    assert_int_equal(item->permissions.next_owner, PERMISSION_TRANSFER);
    world_destroy(world);
}

static void what_is_not_interpreted_is_kept_with_its_prim_or_item(void **state)
{
    struct world *world = import_one(*state, "objects/lamp.xml", LAMP);
    const struct prim *prim = object_root(world->objects[0]);
    assert_string_equal(kept_xml(*state, prim->kept_id),
                        "<Shape><Later>&lt;a/&gt;</Later></Shape>"
                        "<Flags>Phantom Touch DieAtEdge</Flags>"
                        "<Future kind=\"a&quot;b\"><Deep>1</Deep></Future>");
    assert_string_equal(kept_xml(*state, prim->items[0].kept_id), "<PermsMask>16</PermsMask>");
    assert_true(lludp_uuid_is_null(prim->object->kept_id));
    world_destroy(world);
}

static void children_follow_their_link_numbers_and_only_the_root_places_the_object(void **state)
{
    /* clang-format off */
    static const char TRAIN[] =
        "<SceneObjectGroup>" PART("1", "<LinkNum>1</LinkNum>") "<OtherParts>"
        PART("4", "<LinkNum>10</LinkNum><GroupPosition><X>900</X></GroupPosition>")
        "<Part>" PART("2", "<LinkNum>2</LinkNum><OffsetPosition><Y>-4</Y></OffsetPosition>") "</Part>"
        PART("3", "<LinkNum>2</LinkNum>")
        "</OtherParts><KeyframeMotion>AAEC</KeyframeMotion></SceneObjectGroup>";
    /* clang-format on */
    struct world *world = import_one(*state, "objects/train.xml", TRAIN);
    const struct object *train = world->objects[0];
    assert_int_equal(train->prim_count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(prim_text(train->prims[i], PRIM_NAME)[0], '1' + i);
    assert_true(train->prims[0]->position.x == 10);
    assert_true(train->prims[1]->position.y == -4 && train->prims[3]->position.x == 0);
    assert_string_equal(kept_xml(*state, train->kept_id), "<KeyframeMotion>AAEC</KeyframeMotion>");
    world_destroy(world);
}

static void settings_survive_a_restart(void **state)
{
    struct world *world = import_one(
        *state, "settings/a.xml",
        "<RegionSettings><General><AllowLandResell>False</AllowLandResell><BlockFly>True</BlockFly>"
        "<AllowLandJoinDivide>False</AllowLandJoinDivide><MaturityRating>1</MaturityRating>"
        "<AgentLimit>7</AgentLimit></General><GroundTextures><Texture2>" ID_1 "</Texture2>"
        "<PBR4>" ID_2 "</PBR4><ElevationHighNW>77</ElevationHighNW></GroundTextures>"
        "<Terrain><WaterHeight>20,5</WaterHeight><SunPosition>6</SunPosition></Terrain>"
        "</RegionSettings>");
    const struct settings *settings = &world->settings;
    assert_int_equal(settings->flags ^ settings_defaults().flags,
                     SETTING_BLOCK_LAND_RESALE | SETTING_BLOCK_FLY | SETTING_ALLOW_PARCEL_CHANGES);
    assert_true(settings->maturity == MATURITY_MODERATE && settings->agent_limit == 7);
    assert_id(settings->ground_textures[1], ID_1);
    assert_id(settings->ground_materials[3], ID_2);
    assert_true(settings->high_elevation_m[CORNER_NW] == 77 && settings->water_height_m == 20.5F);
    assert_string_equal(kept_xml(*state, settings->kept_id),
                        "<Terrain><SunPosition>6</SunPosition></Terrain>");
    world_destroy(world);
}

static void a_parcel_survives_a_restart_and_the_rest_of_the_land_gets_one(void **state)
{
    /* The bitmap has only its first four cells set. */
    char zeros[680] = {0}, xml[2048];
    memset(zeros, 'A', sizeof zeros - 1);
    snprintf(xml, sizeof xml,
             "<LandData><Name>Dock</Name><GlobalID>" ID_1 "</GlobalID><Flags>3221225472</Flags>"
             "<Bitmap>DwAA%s=</Bitmap><Status>-1</Status><MusicURL>http://radio.test/</MusicURL>"
             "<UserLocation>&lt;1,5, 2, 23,25&gt;</UserLocation><SeeAVs>0</SeeAVs>"
             "<UserLookAt>&lt;0,1,0&gt;</UserLookAt><MediaType/><Later>3</Later><ParcelAccessList>"
             "<ParcelAccessEntry><AgentID>" ID_2 "</AgentID><Time>55</Time>"
             "<AccessList>2</AccessList></ParcelAccessEntry><ParcelAccessEntry>"
             "<Time>2010-01-01T00:00:00</Time></ParcelAccessEntry></ParcelAccessList></LandData>",
             zeros);
    struct world *world = import_one(*state, "landdata/dock.xml", xml);
    const struct parcel *dock = land_parcel_at(&world->land, 15, 3);
    assert_string_equal(dock->name, "Dock");
    assert_id(dock->id, ID_1);
    assert_true(dock->area_m2 == 64 && dock->flags == 0xC0000000 && dock->status == -1);
    assert_string_equal(dock->music_url, "http://radio.test/");
    assert_string_equal(dock->media_type, "");
    assert_true(dock->landing_position.x == 1.5F && dock->landing_position.z == 23.25F);
    assert_true(dock->landing_look_at.y == 1 && !dock->see_avatars && dock->any_avatar_sounds);
    assert_int_equal(dock->access_count, 2);
    assert_id(dock->access[0].agent_id, ID_2);
    assert_true(dock->access[0].flags == PARCEL_ACCESS_BANNED);
    assert_true(dock->access[0].expires_unix_s == 55 && dock->access[1].expires_unix_s == 0);
    assert_string_equal(kept_xml(*state, dock->kept_id), "<Later>3</Later>");
    assert_int_equal(land_parcel_at(&world->land, 16, 3)->area_m2, 65536 - 64);
    world_destroy(world);
}

/* A file for a parcel that covers the region. Valid until the next call. */
static const char *whole_parcel(const char *more)
{
    static char xml[2048];
    char ones[683] = {0};
    memset(ones, '/', sizeof ones - 1);
    snprintf(xml, sizeof xml, "<LandData><Bitmap>%s8=</Bitmap>%s</LandData>", ones, more);
    return xml;
}

static void auto_return_takes_nothing_that_an_import_brought(void **state)
{
    scratch_add_account(*state, "Ann Admin", NULL, true);
    const lludp_uuid bob = scratch_add_account(*state, "Bob Builder", NULL, false);
    char terms[128];
    snprintf(terms, sizeof terms, "<OwnerID>%s</OwnerID><OtherCleanTime>5</OtherCleanTime>",
             lludp_uuid_format(bob).text);
    static const char DATED[] =
        "<SceneObjectGroup>" PART("Dated", "") "<RezzedAt>9</RezzedAt></SceneObjectGroup>";
    const struct packed_file *files =
        FILES(CONTROL_FILE, TEXT_FILE("objects/a.xml", OBJECT("Undated", "")),
              TEXT_FILE("objects/b.xml", DATED), TEXT_FILE("landdata/a.xml", whole_parcel(terms)));
    import_files(*state, files, REPLACING);
    import_files(*state, files, MERGING);
    struct world *world = stored_load(*state);
    land_use_recount(world);
    assert_int_equal(world->land.parcels[0]->prims[SHARE_OTHER], 4);
    assert_int_equal(world->land.parcels[0]->auto_return_minutes, 5);
    assert_int_equal(world->land.next_return_unix_s, 0);
    world_destroy(world);
}

static void only_skerrys_own_element_blocks_teleports(void **state)
{
    static const struct {
        const char *xml;
        uint8_t landing_type;
    } CASES[] = {
        {"<LandingType>0</LandingType>", PARCEL_LANDING_ANYWHERE},
        {"<LandingType>1</LandingType>", PARCEL_LANDING_AT_POINT},
        {"<TeleportsBlocked>True</TeleportsBlocked><LandingType>0</LandingType>",
         PARCEL_LANDING_BLOCKED},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct world *world = import_one(*state, "landdata/a.xml", whole_parcel(CASES[i].xml));
        assert_int_equal(world->land.parcels[0]->landing_type, CASES[i].landing_type);
        assert_true(lludp_uuid_is_null(world->land.parcels[0]->kept_id));
        world_destroy(world);
    }
}

static void a_large_region_of_version_1_loads_with_its_control_file_last(void **state)
{
    static float heights[512][512];
    heights[300][17] = 33;
    heights[0][1] = NAN;
    const struct outcome outcome = import_files(
        *state,
        FILES(TEXT_FILE("./regions/2_1_East/objects/far.xml",
                        OBJECT("Far", "<GroupPosition><X>500</X></GroupPosition>")),
              {"regions/2_1_East/terrains/East.r32", heights, sizeof heights},
              TEXT_FILE("./archive.xml",
                        "<archive major_version='1' minor_version='0'><regions><row><region/>"
                        "<region><size_in_meters>512,512</size_in_meters></region></row></regions>"
                        "</archive>")),
        REPLACING);
    assert_holds(outcome.words, "East.r32: heights that were not between");
    struct world *world = stored_load(*state);
    assert_int_equal(world->size_m, 512);
    assert_int_equal(world->prim_count, 1);
    assert_true(terrain_height_at(&world->terrain, 17, 300) == 33);
    assert_true(terrain_height_at(&world->terrain, 1, 0) == 0);
    world_destroy(world);
}

static void assets_are_stored_across_batches_and_never_replaced(void **state)
{
    struct scratch *scratch = *state;
    static const uint8_t large[5 << 20] = {1};
    const struct outcome outcome =
        import_files(scratch,
                     FILES(TEXT_FILE("assets/" ID_1 "_notecard.txt", "first"),
                           {"assets/" ID_2 "_mesh.llmesh", large, sizeof large},
                           TEXT_FILE("assets/" ID_1 "_notecard.txt", "second"),
                           TEXT_FILE("assets/" ID_3 "_script.lsl", ""), CONTROL_FILE,
                           TEXT_FILE("objects/a.xml", OBJECT("A", ""))),
                     REPLACING);
    assert_int_equal(outcome.report.assets, 3);
    assert_holds(outcome.words, "Skipped 1 asset:\n  " ID_1 ": a different asset");
    struct asset asset;
    assert_succeeds(scratch, assets_load(scratch->db, id_of(ID_1), &asset, &scratch->error));
    assert_true(asset.type == ASSET_NOTECARD && asset.size == 5);
    free(asset.data);
    assert_succeeds(scratch, assets_load(scratch->db, id_of(ID_2), &asset, &scratch->error));
    assert_true(asset.type == ASSET_MESH && asset.size == sizeof large && asset.data[0] == 1);
    free(asset.data);
}

static void merging_adds_objects_and_replacing_removes_them(void **state)
{
    const struct packed_file *files =
        FILES(CONTROL_FILE, TEXT_FILE("objects/lamp.xml", LAMP),
              TEXT_FILE("settings/a.xml", "<RegionSettings><Terrain><WaterHeight>5</WaterHeight>"
                                          "</Terrain></RegionSettings>"));
    import_files(*state, files, MERGING);
    struct world *once = stored_load(*state);
    const struct outcome outcome = import_files(*state, files, MERGING);
    assert_holds(outcome.words, "--merge leaves");
    assert_int_equal(outcome.report.renamed_prims, 1);
    struct world *twice = stored_load(*state);
    assert_true(twice->prim_count == 2 && twice->settings.water_height_m == 20);
    assert_memory_equal(once->terrain.heights, twice->terrain.heights, sizeof(float[256][256]));
    assert_false(lludp_uuid_equal(once->cache_id, twice->cache_id));

    import_files(*state, files, REPLACING);
    struct world *replaced = stored_load(*state);
    assert_true(replaced->prim_count == 1 && replaced->settings.water_height_m == 5);
    assert_id(object_root(replaced->objects[0])->id, ID_1);
    assert_false(lludp_uuid_equal(twice->cache_id, replaced->cache_id));
    world_destroy(once);
    world_destroy(twice);
    world_destroy(replaced);
}

static void known_owners_keep_their_objects_and_the_estate_gets_the_rest(void **state)
{
    const lludp_uuid admin_id = scratch_add_account(*state, "Ada Admin", NULL, true);
    const lludp_uuid builder_id = scratch_add_account(*state, "Bea Builder", NULL, false);
    char hers[512];
    snprintf(hers, sizeof hers, OBJECT("Hers", "<OwnerID><UUID>%s</UUID></OwnerID>"),
             lludp_uuid_format(builder_id).text);
    const struct outcome outcome = import_files(
        *state,
        FILES(CONTROL_FILE, TEXT_FILE("objects/a.xml", hers),
              TEXT_FILE("objects/b.xml", OBJECT("Stray", "<OwnerID>" ID_1 "</OwnerID>"))),
        REPLACING);
    assert_holds(outcome.words, "(1) now belong to the estate's owner");
    struct world *world = stored_load(*state);
    assert_true(lludp_uuid_equal(world->objects[0]->owner_id, builder_id));
    assert_true(lludp_uuid_equal(world->objects[1]->owner_id, admin_id));
    world_destroy(world);
}

static void every_way_of_saving_the_text_gives_the_same_prim(void **state)
{
#define BOX(width) OBJECT("A B", "<Scale><X>" width "</X></Scale>")
    static const char DECLARED[] = "<?xml version='1.0' encoding='utf-8'?>" BOX("2.5");
    uint8_t utf16[2 * sizeof DECLARED] = {0xFF, 0xFE};
    for (size_t i = 1; i < sizeof DECLARED; i++)
        utf16[2 * i] = (uint8_t)DECLARED[i - 1];
    import_files(
        *state,
        FILES(CONTROL_FILE, TEXT_FILE("objects/comma.xml", BOX("2,5")),
              TEXT_FILE("objects/spaced.xml", BOX("\r\n  25E-1\r\n")),
              TEXT_FILE("objects/marked.xml", "\xEF\xBB\xBF" BOX("2.5")),
              TEXT_FILE("objects/lying.xml", "<?xml version='1.0' encoding='utf-16'?>" BOX("2.5")),
              TEXT_FILE("objects/control.xml", OBJECT("A&#x0;B", "<Scale><X>2.5</X></Scale>")),
              TEXT_FILE("objects/escape.xml", OBJECT("A&#x1B;B", "<Scale><X>2.5</X></Scale>")),
              {"objects/wide.xml", utf16, sizeof utf16},
              {"objects/terminated.xml", DECLARED, sizeof DECLARED}),
        REPLACING);
    struct world *world = stored_load(*state);
    assert_int_equal(world->object_count, 8);
    for (size_t i = 0; i < world->object_count; i++) {
        assert_true(object_root(world->objects[i])->scale.x == 2.5F);
        assert_string_equal(prim_text(object_root(world->objects[i]), PRIM_NAME), "A B");
    }
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_prims_look_survives_a_restart),
        WORLD_TEST(a_prims_properties_and_contents_survive_a_restart),
        WORLD_TEST(what_is_not_interpreted_is_kept_with_its_prim_or_item),
        WORLD_TEST(children_follow_their_link_numbers_and_only_the_root_places_the_object),
        WORLD_TEST(settings_survive_a_restart),
        WORLD_TEST(a_parcel_survives_a_restart_and_the_rest_of_the_land_gets_one),
        WORLD_TEST(auto_return_takes_nothing_that_an_import_brought),
        WORLD_TEST(only_skerrys_own_element_blocks_teleports),
        WORLD_TEST(a_large_region_of_version_1_loads_with_its_control_file_last),
        WORLD_TEST(assets_are_stored_across_batches_and_never_replaced),
        WORLD_TEST(merging_adds_objects_and_replacing_removes_them),
        WORLD_TEST(known_owners_keep_their_objects_and_the_estate_gets_the_rest),
        WORLD_TEST(every_way_of_saving_the_text_gives_the_same_prim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
