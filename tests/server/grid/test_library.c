/* The library of a world that an earlier release made. */
#include "grid/library.h"

#include "content/content.h"
#include "grid/inventory.h"
#include "server/scratch.h"

static struct kept_folder folder_of(struct scratch *scratch, const struct content_item *entry)
{
    struct kept_item item;
    struct kept_folder folder;
    assert_succeeds(scratch, inventory_get_item(scratch->db, INVENTORY_LIBRARY_OWNER, entry->id,
                                                &item, &scratch->error));
    assert_memory_equal(&item.item.asset_id, &entry->asset_id, sizeof(lludp_uuid));
    assert_succeeds(scratch, inventory_get_folder(scratch->db, INVENTORY_LIBRARY_OWNER,
                                                  item.item.folder_id, &folder, &scratch->error));
    assert_string_equal(folder.name, entry->folder);
    folder.folder.name = NULL;
    return folder;
}

static void a_missing_item_is_added_on_opening_and_nothing_else_changes(void **state)
{
    struct scratch *scratch = *state;
    const struct content_item *newest = &CONTENT_LIBRARY[0];
    const struct inventory_folder before = folder_of(scratch, newest).folder;
    scratch_reopen(scratch);
    assert_int_equal(folder_of(scratch, newest).folder.version, before.version);

    assert_succeeds(scratch, inventory_remove_item(scratch->db, INVENTORY_LIBRARY_OWNER, newest->id,
                                                   &scratch->error));
    scratch_reopen(scratch);
    const struct inventory_folder after = folder_of(scratch, newest).folder;
    assert_memory_equal(&after.id, &before.id, sizeof after.id);
    assert_int_equal(after.version, before.version + 2);
    for (size_t i = 0; i < CONTENT_LIBRARY_COUNT; i++)
        folder_of(scratch, &CONTENT_LIBRARY[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_missing_item_is_added_on_opening_and_nothing_else_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
