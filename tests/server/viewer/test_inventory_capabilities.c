#include "base/random.h"
#include "grid/inventory.h"
#include "server/viewer/capability_site.h"

#define TEXT(id) lludp_uuid_format(id).text

static lludp_uuid folder_of(struct site *site, lludp_uuid owner_id, enum folder_type type)
{
    struct scratch *scratch = site->scratch;
    lludp_uuid id;
    assert_succeeds(
        scratch, inventory_find_system_folder(scratch->db, owner_id, type, &id, &scratch->error));
    return id;
}

static lludp_uuid add_item(struct site *site, lludp_uuid owner_id, enum folder_type folder,
                           enum asset_type type, lludp_uuid asset_id)
{
    struct scratch *scratch = site->scratch;
    const struct inventory_item item = {.id = random_uuid(),
                                        .folder_id = folder_of(site, owner_id, folder),
                                        .owner_id = owner_id,
                                        .asset_id = asset_id,
                                        .asset_type = type,
                                        .name = "Hat <&>",
                                        .description = "@400",
                                        .base_mask = UINT32_MAX};
    assert_succeeds(scratch, inventory_create_item(scratch->db, &item, &scratch->error));
    return item.id;
}

static void fetch_folder(struct site *site, const char *capability, lludp_uuid folder_id,
                         lludp_uuid claimed_owner_id)
{
    assert_int_equal(site_ask(site, capability,
                              "{'folders':[{'folder_id':u%s,'owner_id':u%s,'fetch_folders':1,"
                              "'fetch_items':1}]}",
                              TEXT(folder_id), TEXT(claimed_owner_id)),
                     200);
}

static size_t count_at(const struct site *site, const char *path)
{
    return lludp_llsd_count(llsd_path(site->reply, path));
}

static void a_links_target_comes_ahead_of_it_and_is_not_counted(void **state)
{
    struct site *site = *state;
    lludp_uuid ann = site->ann.agent_id;
    lludp_uuid hat = add_item(site, ann, FOLDER_CLOTHING, ASSET_CLOTHING, random_uuid());
    lludp_uuid link = add_item(site, ann, FOLDER_CURRENT_OUTFIT, ASSET_LINK, hat);
    fetch_folder(site, "FetchInventoryDescendents2", folder_of(site, ann, FOLDER_CURRENT_OUTFIT),
                 ann);
    const lludp_llsd *folder = llsd_path(site->reply, "folders/0");
    assert_int_equal(llsd_number(folder, "descendents"), 1);
    assert_int_equal(lludp_llsd_type_of(llsd_path(folder, "categories")), LLUDP_LLSD_ARRAY);
    assert_true(llsd_has_id(folder, "items/0/item_id", hat));
    assert_true(llsd_has_id(folder, "items/0/parent_id", folder_of(site, ann, FOLDER_CLOTHING)));
    assert_string_equal(llsd_text(folder, "items/0/name"), "Hat <&>");
    assert_int_equal(llsd_number(folder, "items/0/permissions/base_mask"), -1);
    assert_true(llsd_has_id(folder, "items/1/item_id", link));
    assert_true(llsd_has_id(folder, "items/1/asset_id", hat));
}

static void assert_has_shape_of(const lludp_llsd *ours, const lludp_llsd *theirs)
{
    assert_int_equal(lludp_llsd_type_of(ours), lludp_llsd_type_of(theirs));
    for (size_t i = 0; i < lludp_llsd_count(theirs); i++)
        assert_has_shape_of(lludp_llsd_get(ours, lludp_llsd_key_at(theirs, i)),
                            lludp_llsd_at(theirs, i));
}

static void an_item_has_every_member_that_opensimulator_sent_firestorm(void **state)
{
    struct site *site = *state;
    struct capture capture = capture_load_or_skip("viewer-login-cold");
    lludp_llsd *recorded = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_XML, captured_reply(&capture, "<llsd><map><key>agent_id", 0),
                     &recorded);
    assert_non_null(llsd_path(recorded, "items/0/permissions"));
    lludp_uuid hat = add_item(site, site->ann.agent_id, FOLDER_ROOT, ASSET_OBJECT, random_uuid());
    site_ask(site, "FetchInventory2", "{'items':[{'item_id':u%s}]}", TEXT(hat));
    assert_has_shape_of(llsd_path(site->reply, "items/0"), llsd_path(recorded, "items/0"));
    lludp_llsd_free(recorded);
    capture_free(&capture);
}

static void nobody_reads_or_changes_another_persons_inventory(void **state)
{
    static const char *const folder_fetches[] = {"FetchInventoryDescendents2",
                                                 "FetchLibDescendents2"};
    static const char *const item_fetches[] = {"FetchInventory2", "FetchLib2"};
    struct site *site = *state;
    lludp_uuid bob = scratch_add_account(site->scratch, "Bob Tester", NULL, false);
    lludp_uuid root = folder_of(site, bob, FOLDER_ROOT);
    lludp_uuid hat = add_item(site, bob, FOLDER_ROOT, ASSET_OBJECT, random_uuid());
    for (size_t i = 0; i < COUNT_OF(folder_fetches); i++) {
        fetch_folder(site, folder_fetches[i], root, bob);
        assert_int_equal(count_at(site, "folders"), 0);
        assert_true(llsd_has_id(site->reply, "bad_folders/0/folder_id", root));
        assert_int_equal(site_ask(site, item_fetches[i],
                                  "{'agent_id':u%s,'items':[{'owner_id':u%s,'item_id':u%s}]}",
                                  TEXT(bob), TEXT(bob), TEXT(hat)),
                         200);
        assert_int_equal(count_at(site, "items"), 0);
    }
    assert_int_equal(
        site_ask(site, "CreateInventoryCategory", "{'parent_id':u%s,'name':'Mine'}", TEXT(root)),
        404);
}

static void everybody_reads_the_library_but_nobody_adds_to_it(void **state)
{
    struct site *site = *state;
    lludp_uuid root = folder_of(site, INVENTORY_LIBRARY_OWNER, FOLDER_ROOT);
    lludp_uuid hat =
        add_item(site, INVENTORY_LIBRARY_OWNER, FOLDER_ROOT, ASSET_OBJECT, random_uuid());
    fetch_folder(site, "FetchLibDescendents2", root, INVENTORY_LIBRARY_OWNER);
    assert_true(llsd_has_id(site->reply, "folders/0/owner_id", INVENTORY_LIBRARY_OWNER));
    assert_true(llsd_has_id(site->reply, "folders/0/items/0/item_id", hat));
    site_ask(site, "FetchLib2", "{'items':[{'item_id':u%s}]}", TEXT(hat));
    assert_true(llsd_has_id(site->reply, "items/0/item_id", hat));
    assert_int_equal(
        site_ask(site, "CreateInventoryCategory", "{'parent_id':u%s,'name':'Mine'}", TEXT(root)),
        404);
}

static void a_created_folder_keeps_the_viewers_id_and_raises_its_parents_version(void **state)
{
    struct site *site = *state;
    lludp_uuid ann = site->ann.agent_id;
    lludp_uuid parent = folder_of(site, ann, FOLDER_OBJECTS);
    lludp_uuid id = random_uuid();
    fetch_folder(site, "FetchInventoryDescendents2", parent, ann);
    int32_t version = llsd_number(site->reply, "folders/0/version");

    /* Viewers repeat a request whose reply they missed. */
    for (int round = 0; round < 2; round++) {
        assert_int_equal(
            site_ask(site, "CreateInventoryCategory",
                     "{'folder_id':u%s,'parent_id':u%s,'type':i-1,'name':'#Firestorm'}", TEXT(id),
                     TEXT(parent)),
            200);
        assert_true(llsd_has_id(site->reply, "folder_id", id));
        assert_true(llsd_has_id(site->reply, "parent_id", parent));
        assert_int_equal(llsd_number(site->reply, "type"), FOLDER_PLAIN);
        assert_string_equal(llsd_text(site->reply, "name"), "#Firestorm");
    }
    fetch_folder(site, "FetchInventoryDescendents2", parent, ann);
    assert_int_equal(llsd_number(site->reply, "folders/0/version"), version + 1);
    assert_int_equal(llsd_number(site->reply, "folders/0/descendents"), 1);
    assert_true(llsd_has_id(site->reply, "folders/0/categories/0/category_id", id));
    assert_int_equal(site_ask(site, "CreateInventoryCategory", "{'parent_id':u%s,'name':'%*s'}",
                              TEXT(parent), INVENTORY_MAX_NAME_BYTES + 1, "x"),
                     400);
}

static void lost_items_repeats_and_missing_lists_are_handled(void **state)
{
    struct site *site = *state;
    lludp_uuid root = folder_of(site, site->ann.agent_id, FOLDER_ROOT);
    site_ask(site, "FetchInventoryDescendents2",
             "{'folders':[{'folder_id':'00000000-0000-0000-0000-000000000000'},"
             "{'folder_id':u%s,'fetch_folders':0},{'folder_id':u%s}]}",
             TEXT(root), TEXT(root));
    assert_int_equal(count_at(site, "folders"), 2);
    assert_int_equal(llsd_number(site->reply, "folders/0/descendents"), 0);
    assert_int_equal(llsd_number(site->reply, "folders/1/descendents"), 20);
    assert_int_equal(count_at(site, "folders/1/categories"), 0);
    assert_null(llsd_path(site->reply, "bad_folders"));

    char many[1024];
    char *end = many;
    while (end < many + 1000)
        end = stpcpy(end, "{},");
    assert_int_equal(site_ask(site, "FetchInventoryDescendents2", "{'folders':[%s]}", many), 400);
    assert_int_equal(site_ask(site, "FetchInventoryDescendents2", "{}"), 400);
    assert_int_equal(site_ask(site, "FetchInventory2", "{'items':i1}"), 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(a_links_target_comes_ahead_of_it_and_is_not_counted),
        SITE_TEST(an_item_has_every_member_that_opensimulator_sent_firestorm),
        SITE_TEST(nobody_reads_or_changes_another_persons_inventory),
        SITE_TEST(everybody_reads_the_library_but_nobody_adds_to_it),
        SITE_TEST(a_created_folder_keeps_the_viewers_id_and_raises_its_parents_version),
        SITE_TEST(lost_items_repeats_and_missing_lists_are_handled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
