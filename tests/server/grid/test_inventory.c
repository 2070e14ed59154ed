/* Inventory: what viewers require of it, and that each account's is its own. */
#include <stdio.h>

#include "base/random.h"
#include "grid/inventory.h"
#include "server/scratch.h"

enum { MAX_SEEN = 32 };

/* The rows of one listing. Their text is kept only in `names`, each followed by a slash. */
struct seen {
    struct inventory_folder folders[MAX_SEEN];
    struct inventory_item items[MAX_SEEN];
    size_t folder_count, item_count;
    char names[1024];
    struct inventory_summary summary;
    struct inventory_visitor visitor;
};

static void note_name(struct seen *seen, const char *name)
{
    const size_t length = strlen(seen->names);
    snprintf(seen->names + length, sizeof seen->names - length, "%s/", name);
}

static void see_folder(const struct inventory_folder *folder, void *context)
{
    struct seen *seen = context;
    assert_true(seen->folder_count < MAX_SEEN);
    seen->folders[seen->folder_count++] = *folder;
    note_name(seen, folder->name);
}

static void see_item(const struct inventory_item *item, void *context)
{
    struct seen *seen = context;
    assert_true(seen->item_count < MAX_SEEN);
    assert_string_equal(item->description, "described");
    seen->items[seen->item_count++] = *item;
    note_name(seen, item->name);
}

static const struct inventory_visitor *watch(struct seen *seen)
{
    *seen = (struct seen){.visitor = {see_folder, see_item, seen}};
    return &seen->visitor;
}

static bool list(struct scratch *scratch, lludp_uuid owner, lludp_uuid folder, struct seen *seen)
{
    return inventory_list_folder(scratch->db, owner, folder, watch(seen), &seen->summary,
                                 &scratch->error);
}

static lludp_uuid system_folder(struct scratch *scratch, lludp_uuid owner, enum folder_type type)
{
    lludp_uuid id;
    assert_succeeds(scratch,
                    inventory_find_system_folder(scratch->db, owner, type, &id, &scratch->error));
    return id;
}

static bool add_folder(struct scratch *scratch, lludp_uuid owner, struct inventory_folder *folder)
{
    return inventory_create_folder(scratch->db, owner, folder, &scratch->error);
}

static struct inventory_item new_item(lludp_uuid owner, lludp_uuid folder, const char *name)
{
    return (struct inventory_item){.id = random_uuid(),
                                   .folder_id = folder,
                                   .owner_id = owner,
                                   .asset_id = random_uuid(),
                                   .asset_type = ASSET_CLOTHING,
                                   .name = name,
                                   .description = "described"};
}

/* An item of clothing, or a link if it has a target. */
static lludp_uuid add_item(struct scratch *scratch, lludp_uuid owner, enum folder_type folder,
                           const char *name, const lludp_uuid *target)
{
    struct inventory_item item = new_item(owner, system_folder(scratch, owner, folder), name);
    if (target) {
        item.asset_type = ASSET_LINK;
        item.asset_id = *target;
    }
    assert_succeeds(scratch, inventory_create_item(scratch->db, &item, &scratch->error));
    return item.id;
}

static void a_new_account_has_exactly_the_folders_that_viewers_validate(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    scratch_reopen(scratch);
    struct seen seen;
    assert_succeeds(scratch,
                    inventory_list_skeleton(scratch->db, ann, watch(&seen), &scratch->error));

    const int types[] = {2, 3, 14, 23, 46, 48, 50, 56, 57, 0, 1, 5, 6, 7, 10, 13, 15, 16, 20, 21};
    assert_int_equal(seen.folder_count, 1 + COUNT_OF(types));
    assert_memory_equal(seen.names, "My Inventory/", strlen("My Inventory/"));
    assert_int_equal(seen.folders[0].type, 8);
    assert_true(lludp_uuid_is_null(seen.folders[0].parent_id));
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        int count = 0;
        for (size_t j = 1; j < seen.folder_count; j++)
            count += seen.folders[j].type == types[i] && seen.folders[j].version > 0 &&
                     lludp_uuid_equal(seen.folders[j].parent_id, seen.folders[0].id);
        assert_int_equal(count, 1);
    }
}

static void the_library_has_a_root_and_an_owner_who_is_no_user(void **state)
{
    struct scratch *scratch = *state;
    struct seen seen;
    assert_succeeds(scratch, inventory_list_skeleton(scratch->db, INVENTORY_LIBRARY_OWNER,
                                                     watch(&seen), &scratch->error));
    assert_memory_equal(seen.names, "Library/", strlen("Library/"));
    assert_int_equal(seen.folders[0].type, 8);
    struct account account;
    assert_false(accounts_find(scratch->db, INVENTORY_LIBRARY_OWNER, &account, &scratch->error));
}

static void each_new_child_raises_the_version_once_even_if_repeated(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid objects = system_folder(scratch, ann, FOLDER_OBJECTS);
    struct seen seen;
    assert_succeeds(scratch, list(scratch, ann, objects, &seen));
    const int32_t version = seen.summary.version;

    struct inventory_folder folder = {
        .parent_id = objects, .name = "<Boats>", .type = FOLDER_PLAIN};
    assert_succeeds(scratch, add_folder(scratch, ann, &folder));
    assert_succeeds(scratch, add_folder(scratch, ann, &folder));
    add_item(scratch, ann, FOLDER_OBJECTS, "Oar", NULL);

    scratch_reopen(scratch);
    assert_succeeds(scratch, list(scratch, ann, objects, &seen));
    assert_string_equal(seen.names, "<Boats>/Oar/");
    assert_int_equal(seen.summary.version, version + 2);
    assert_int_equal(seen.summary.child_count, 2);
    assert_true(lludp_uuid_equal(seen.folders[0].id, folder.id));
    assert_int_equal(seen.folders[0].version, folder.version);
}

static void a_second_system_folder_becomes_a_plain_one(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const enum folder_type cases[][2] = {
        {FOLDER_TRASH, FOLDER_PLAIN}, {FOLDER_ROOT, FOLDER_PLAIN}, {FOLDER_OUTFIT, FOLDER_OUTFIT}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct inventory_folder folder = {.parent_id = system_folder(scratch, ann, FOLDER_ROOT),
                                          .name = "x",
                                          .type = cases[i][0]};
        assert_succeeds(scratch, add_folder(scratch, ann, &folder));
        assert_int_equal(folder.type, cases[i][1]);
    }
}

static void a_refused_folder_changes_nothing(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid trash = system_folder(scratch, ann, FOLDER_TRASH);
    char long_name[INVENTORY_MAX_NAME_BYTES + 2] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    const lludp_uuid self = random_uuid();
    struct {
        struct inventory_folder folder;
        enum error_kind kind;
    } cases[] = {
        {{.name = "a second root"}, ERROR_NOT_FOUND},
        {{.id = self, .parent_id = self, .name = "inside itself"}, ERROR_NOT_FOUND},
        {{.id = trash, .parent_id = trash, .name = "a folder's id"}, ERROR_REFUSED},
        {{.id = add_item(scratch, ann, FOLDER_CLOTHING, "Hat", NULL),
          .parent_id = trash,
          .name = "an item's id"},
         ERROR_REFUSED},
        {{.parent_id = trash, .name = "two\nlines"}, ERROR_REFUSED},
        {{.parent_id = trash, .name = long_name}, ERROR_REFUSED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(scratch, add_folder(scratch, ann, &cases[i].folder), cases[i].kind, "");
    struct seen seen;
    assert_succeeds(scratch, list(scratch, ann, trash, &seen));
    assert_int_equal(seen.summary.version, 1);
    assert_int_equal(seen.summary.child_count, 0);
}

#define FILL_WITH_FOLDERS(id)                                                                      \
    "WITH RECURSIVE numbers (n) AS"                                                                \
    " (SELECT count(*) + 2 FROM inventory_folders WHERE owner_id = $1"                             \
    " UNION ALL SELECT n + 1 FROM numbers WHERE n < $3)"                                           \
    " INSERT INTO inventory_folders SELECT $1, " id ", $2, '', -1, 1 FROM numbers"

static void folders_are_limited_in_number(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid trash = system_folder(scratch, ann, FOLDER_TRASH);
    /* Only SQLite takes a number for an id. */
    const char *sql =
        scratch_uses_postgres() ? FILL_WITH_FOLDERS("gen_random_uuid()") : FILL_WITH_FOLDERS("n");
    assert_succeeds(scratch, db_run(scratch->db, sql,
                                    DB_ARGUMENTS(db_uuid(ann), db_uuid(trash),
                                                 db_integer(INVENTORY_MAX_FOLDERS)),
                                    &scratch->error));
    struct inventory_folder last = {.parent_id = trash, .name = "x"}, surplus = last;
    assert_succeeds(scratch, add_folder(scratch, ann, &last));
    assert_fails(scratch, add_folder(scratch, ann, &surplus), ERROR_REFUSED, "limit of 50000");
}

static void every_field_of_an_item_is_kept(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const struct inventory_item item = {random_uuid(),
                                        system_folder(scratch, ann, FOLDER_OBJECTS),
                                        ann,
                                        random_uuid(),
                                        ASSET_OBJECT,
                                        19,
                                        "Hat",
                                        "described",
                                        0x80000001,
                                        1L << 33,
                                        random_uuid(),
                                        random_uuid(),
                                        random_uuid(),
                                        true,
                                        0xffffffff,
                                        0x7fffffff,
                                        3,
                                        4,
                                        5,
                                        2,
                                        99};
    assert_succeeds(scratch, inventory_create_item(scratch->db, &item, &scratch->error));
    scratch_reopen(scratch);

    struct seen seen;
    const lludp_uuid ids[] = {random_uuid(), item.id};
    assert_succeeds(scratch,
                    inventory_list_items(scratch->db, ann, ids, 2, watch(&seen), &scratch->error));
    assert_string_equal(seen.names, "Hat/");
#define assert_kept(field) assert_memory_equal(&seen.items[0].field, &item.field, sizeof item.field)
    assert_kept(id), assert_kept(folder_id), assert_kept(owner_id), assert_kept(asset_id);
    assert_kept(asset_type), assert_kept(inventory_type), assert_kept(flags);
    assert_kept(created_unix_s), assert_kept(creator_id), assert_kept(last_owner_id);
    assert_kept(group_id), assert_kept(is_group_owned), assert_kept(base_mask);
    assert_kept(owner_mask), assert_kept(group_mask), assert_kept(everyone_mask);
    assert_kept(next_owner_mask), assert_kept(sale_type), assert_kept(sale_price);
}

static void link_targets_come_first_once_each_and_uncounted(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid shirt = add_item(scratch, ann, FOLDER_CLOTHING, "Shirt", NULL);
    const lludp_uuid gone = random_uuid();
    add_item(scratch, ann, FOLDER_FAVORITES, "link", &shirt);
    add_item(scratch, ann, FOLDER_FAVORITES, "link", &shirt);
    add_item(scratch, ann, FOLDER_FAVORITES, "link", &gone);
    const lludp_uuid local = add_item(scratch, ann, FOLDER_FAVORITES, "Local", NULL);
    add_item(scratch, ann, FOLDER_FAVORITES, "link", &local);

    struct seen seen;
    assert_succeeds(scratch,
                    list(scratch, ann, system_folder(scratch, ann, FOLDER_FAVORITES), &seen));
    assert_string_equal(seen.names, "Shirt/Local/link/link/link/link/");
    assert_int_equal(seen.summary.child_count, 5);
    assert_true(
        lludp_uuid_equal(seen.items[0].folder_id, system_folder(scratch, ann, FOLDER_CLOTHING)));
}

static void worn_items_are_what_the_current_outfit_links_to(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid shirt = add_item(scratch, ann, FOLDER_CLOTHING, "Shirt", NULL);
    const lludp_uuid coat = add_item(scratch, ann, FOLDER_CLOTHING, "Coat", NULL);
    add_item(scratch, ann, FOLDER_CURRENT_OUTFIT, "link", &shirt);
    add_item(scratch, ann, FOLDER_MY_OUTFITS, "link", &coat);
    struct seen seen;
    assert_succeeds(scratch, inventory_list_worn(scratch->db, ann, watch(&seen), &scratch->error));
    assert_string_equal(seen.names, "Shirt/");
}

static void anothers_rows_cannot_be_read_even_through_a_link(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid eve = scratch_add_account(scratch, "Eve Orr", NULL, true);
    const lludp_uuid diary = add_item(scratch, ann, FOLDER_NOTECARDS, "Diary", NULL);
    add_item(scratch, eve, FOLDER_CURRENT_OUTFIT, "link", &diary);

    struct seen seen;
    assert_fails(scratch, list(scratch, eve, system_folder(scratch, ann, FOLDER_NOTECARDS), &seen),
                 ERROR_NOT_FOUND, "no such folder");
    assert_succeeds(
        scratch, inventory_list_items(scratch->db, eve, &diary, 1, &seen.visitor, &scratch->error));
    assert_succeeds(scratch, inventory_list_worn(scratch->db, eve, &seen.visitor, &scratch->error));
    assert_string_equal(seen.names, "");
    assert_succeeds(scratch,
                    list(scratch, eve, system_folder(scratch, eve, FOLDER_CURRENT_OUTFIT), &seen));
    assert_string_equal(seen.names, "link/");
}

static void anothers_rows_cannot_be_changed_even_by_reusing_their_id(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    const lludp_uuid eve = scratch_add_account(scratch, "Eve Orr", NULL, true);
    const lludp_uuid anns = system_folder(scratch, ann, FOLDER_NOTECARDS);

    struct inventory_folder inside = {.parent_id = anns, .name = "Planted"};
    const struct inventory_item item = new_item(eve, anns, "Planted");
    assert_fails(scratch, add_folder(scratch, eve, &inside), ERROR_NOT_FOUND, "no such folder");
    assert_fails(scratch, inventory_create_item(scratch->db, &item, &scratch->error),
                 ERROR_NOT_FOUND, "no such folder");

    struct inventory_folder twin = {
        .id = anns, .parent_id = system_folder(scratch, eve, FOLDER_ROOT), .name = "Twin"};
    assert_succeeds(scratch, add_folder(scratch, eve, &twin));
    assert_succeeds(scratch, inventory_create_item(scratch->db, &item, &scratch->error));
    struct seen seen;
    assert_succeeds(scratch, list(scratch, ann, anns, &seen));
    assert_string_equal(seen.names, "");
    assert_int_equal(seen.summary.version, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_new_account_has_exactly_the_folders_that_viewers_validate),
        WORLD_TEST(the_library_has_a_root_and_an_owner_who_is_no_user),
        WORLD_TEST(each_new_child_raises_the_version_once_even_if_repeated),
        WORLD_TEST(a_second_system_folder_becomes_a_plain_one),
        WORLD_TEST(a_refused_folder_changes_nothing),
        WORLD_TEST(folders_are_limited_in_number),
        WORLD_TEST(every_field_of_an_item_is_kept),
        WORLD_TEST(link_targets_come_first_once_each_and_uncounted),
        WORLD_TEST(worn_items_are_what_the_current_outfit_links_to),
        WORLD_TEST(anothers_rows_cannot_be_read_even_through_a_link),
        WORLD_TEST(anothers_rows_cannot_be_changed_even_by_reusing_their_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
