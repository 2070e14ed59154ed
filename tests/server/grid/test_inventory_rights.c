/* Permissions, limits, large purges, starting assets and notecards. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "grid/asset_check.h"
#include "grid/inventory_notecard.h"
#include "grid/inventory_rights.h"
#include "grid/inventory_start.h"
#include "grid/upload_items.h"
#include "server/scratch.h"
#include "support/http_message.h"

enum { COPY = PERMISSION_COPY, MODIFY = PERMISSION_MODIFY, TRANSFER = PERMISSION_TRANSFER };
enum { MOVE = PERMISSION_MOVE, FULL = COPY | MODIFY | TRANSFER | MOVE };

static lludp_uuid add_ann(struct scratch *scratch)
{
    return scratch_add_account(scratch, "Ann Lee", NULL, false);
}

static struct inventory_item add_item(struct scratch *scratch, lludp_uuid owner_id,
                                      enum asset_type type, uint32_t rights)
{
    struct inventory_item item =
        inventory_new_item(owner_id, type, inventory_type_for(type, INVENTORY_NONE), "Thing");
    item.asset_id = random_uuid();
    item.base_mask = item.owner_mask = item.next_owner_mask = rights;
    assert_succeeds(scratch, inventory_choose_folder(scratch->db, &item, &scratch->error) &&
                                 inventory_create_item(scratch->db, &item, &scratch->error));
    return item;
}

static lludp_uuid system_folder(struct scratch *scratch, lludp_uuid owner_id, enum folder_type type)
{
    lludp_uuid id;
    assert_true(inventory_find_system_folder(scratch->db, owner_id, type, &id, &scratch->error));
    return id;
}

static struct inventory_summary summarise(struct scratch *scratch, lludp_uuid owner_id,
                                          lludp_uuid folder_id)
{
    struct inventory_summary summary;
    assert_true(inventory_list_folder(scratch->db, owner_id, folder_id,
                                      &(struct inventory_visitor){0}, &summary, &scratch->error));
    return summary;
}

static void an_update_gains_no_right_and_changes_no_fact(void **state)
{
    struct scratch *scratch = *state;
    const struct inventory_item item =
        add_item(scratch, add_ann(scratch), ASSET_CLOTHING, COPY | MOVE);
    struct inventory_item wanted = item;
    wanted.base_mask = wanted.owner_mask = wanted.next_owner_mask = PERMISSION_ALL;
    wanted.group_mask = wanted.everyone_mask = PERMISSION_ALL;
    wanted.creator_id = wanted.asset_id = random_uuid();
    wanted.asset_type = ASSET_SCRIPT;
    wanted.flags = 0x105;
    wanted.sale_type = 2;
    wanted.sale_price = -1;
    struct kept_item stored;
    assert_succeeds(scratch, inventory_update_item(scratch->db, &wanted, &stored, &scratch->error));
    assert_true(inventory_get_item(scratch->db, item.owner_id, item.id, &stored, &scratch->error));
    assert_int_equal(stored.item.base_mask, COPY | MOVE);
    assert_int_equal(stored.item.owner_mask, COPY | MOVE);
    assert_int_equal(stored.item.next_owner_mask, COPY | MOVE);
    assert_int_equal(stored.item.group_mask | stored.item.everyone_mask, MOVE);
    assert_true(lludp_uuid_equal(stored.item.creator_id, item.creator_id));
    assert_true(lludp_uuid_equal(stored.item.asset_id, item.asset_id));
    assert_int_equal(stored.item.asset_type, ASSET_CLOTHING);
    assert_int_equal(stored.item.flags, 0x100);
    assert_int_equal(stored.item.sale_type | stored.item.sale_price, 0);
}

static void a_next_owner_who_cannot_copy_can_transfer(void **state)
{
    struct scratch *scratch = *state;
    struct inventory_item wanted = add_item(scratch, add_ann(scratch), ASSET_OBJECT, FULL);
    wanted.next_owner_mask = 0;
    wanted.everyone_mask = FULL;
    struct kept_item stored;
    assert_succeeds(scratch, inventory_update_item(scratch->db, &wanted, &stored, &scratch->error));
    assert_int_equal(stored.item.next_owner_mask, TRANSFER | MOVE);
    assert_int_equal(stored.item.everyone_mask, FULL & ~MODIFY);
}

static void a_name_and_an_asset_need_the_right_to_modify(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch), asset_id = random_uuid();
    struct inventory_item locked = add_item(scratch, ann, ASSET_NOTECARD, COPY);
    const struct inventory_item open = add_item(scratch, ann, ASSET_NOTECARD, FULL);
    struct kept_item stored;
    struct error *error = &scratch->error;
    locked.name = "Mine";
    assert_fails(scratch, inventory_update_item(scratch->db, &locked, &stored, error),
                 ERROR_REFUSED, "no permission to modify Thing");
    assert_fails(
        scratch,
        inventory_save_item(scratch->db, ann, locked.id, ASSET_NOTECARD, asset_id, &stored, error),
        ERROR_REFUSED, "no permission to modify");
    assert_fails(
        scratch,
        inventory_save_item(scratch->db, ann, open.id, ASSET_SCRIPT, asset_id, &stored, error),
        ERROR_REFUSED, "another kind");
    assert_true(
        inventory_save_item(scratch->db, ann, open.id, ASSET_NOTECARD, asset_id, &stored, error));
    assert_true(inventory_get_item(scratch->db, ann, open.id, &stored, error));
    assert_true(lludp_uuid_equal(stored.item.asset_id, asset_id));
}

struct race {
    struct inventory_item item;
    lludp_uuid folder_ids[2];
    atomic_int turn, failure_count;
};

static bool copy_and_move(struct db *db, void *context, struct error *error)
{
    struct race *race = context;
    const struct inventory_item *item = &race->item;
    struct kept_item copy;
    race->failure_count += inventory_copy_item(db, item->owner_id, item->id, item, &copy, error);
    return inventory_move_item(db, item->owner_id, item->id, race->folder_ids[race->turn++ % 2], "",
                               error);
}

static void run_race(struct db *db, void *context)
{
    struct race *race = context;
    struct error error;
    race->failure_count += !db_transaction(db, copy_and_move, race, &error);
}

static void a_no_copy_item_stays_one_under_requests_at_once(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    struct race race = {add_item(scratch, ann, ASSET_OBJECT, FULL & ~COPY),
                        .folder_ids = {system_folder(scratch, ann, FOLDER_OBJECTS),
                                       system_folder(scratch, ann, FOLDER_TRASH)}};
    const int32_t count_before = summarise(scratch, ann, race.folder_ids[0]).child_count;
    for (unsigned i = 0; i < 12; i++)
        assert_true(grid_submit(scratch->grid, i % GRID_QUEUE_COUNT, run_race, &race));
    grid_drain(scratch->grid);
    assert_int_equal(race.failure_count, 0);
    assert_int_equal(summarise(scratch, ann, race.folder_ids[0]).child_count +
                         summarise(scratch, ann, race.folder_ids[1]).child_count,
                     count_before);
}

static void an_inventory_has_a_limit_of_items(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    struct inventory_item item = add_item(scratch, ann, ASSET_OBJECT, FULL);
    const lludp_uuid first_id = item.id;
    assert_true(db_run(scratch->db, "UPDATE inventory_sizes SET item_count = $1",
                       DB_ARGUMENTS(db_integer(INVENTORY_MAX_ITEMS)), &scratch->error));
    item.id = random_uuid();
    assert_fails(scratch, inventory_create_item(scratch->db, &item, &scratch->error), ERROR_REFUSED,
                 "limit of 500000 items");
    assert_true(inventory_remove_item(scratch->db, ann, first_id, &scratch->error));
    assert_true(inventory_create_item(scratch->db, &item, &scratch->error));
}

struct filling {
    lludp_uuid owner_id, top_id, deepest_id;
    int depth, item_count;
};

/* A chain of folders under the top one, with the items in the deepest. */
static bool fill(struct db *db, void *context, struct error *error)
{
    struct filling *filling = context;
    filling->deepest_id = filling->top_id;
    for (int i = 0; i < filling->depth; i++) {
        struct inventory_folder folder = {.parent_id = filling->deepest_id, .name = "Deeper"};
        if (!inventory_create_folder(db, filling->owner_id, &folder, error))
            return false;
        filling->deepest_id = folder.id;
    }
    for (int i = 0; i < filling->item_count; i++) {
        struct inventory_item item = inventory_new_item(filling->owner_id, ASSET_OBJECT, 0, "x");
        item.folder_id = filling->deepest_id;
        if (!inventory_create_item(db, &item, error))
            return false;
    }
    return true;
}

static void neither_creating_nor_moving_passes_the_limit_of_depth(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch), root = system_folder(scratch, ann, FOLDER_ROOT);
    struct filling chain = {ann, root, .depth = INVENTORY_MAX_DEPTH - 2};
    struct filling upper = {ann, root, .depth = 1};
    assert_true(db_transaction(scratch->db, fill, &chain, &scratch->error));
    assert_true(db_transaction(scratch->db, fill, &upper, &scratch->error));
    struct filling lower = {ann, upper.deepest_id, .depth = 1};
    assert_true(db_transaction(scratch->db, fill, &lower, &scratch->error));

    struct inventory_folder moved = {upper.deepest_id, chain.deepest_id, .name = "Two deep"};
    assert_fails(scratch, inventory_update_folder(scratch->db, ann, &moved, &scratch->error),
                 ERROR_REFUSED, "at most 100 deep");
    moved.id = lower.deepest_id;
    assert_true(inventory_update_folder(scratch->db, ann, &moved, &scratch->error));
    assert_fails(scratch,
                 fill(scratch->db, &(struct filling){ann, moved.id, .depth = 1}, &scratch->error),
                 ERROR_REFUSED, "at most 100 deep");
}

static void a_large_purge_takes_turns_and_outruns_the_viewers_count(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch), trash = system_folder(scratch, ann, FOLDER_TRASH);
    struct filling filling = {ann, trash, .depth = 2, .item_count = INVENTORY_PURGE_ROWS + 5};
    assert_true(db_transaction(scratch->db, fill, &filling, &scratch->error));
    const int32_t version = summarise(scratch, ann, trash).version;
    const int32_t deep_version = summarise(scratch, ann, filling.deepest_id).version;

    bool is_done;
    assert_true(inventory_purge_folder(scratch->db, ann, trash, &is_done, &scratch->error));
    assert_false(is_done);
    assert_int_equal(summarise(scratch, ann, filling.deepest_id).child_count, 5);
    assert_true(summarise(scratch, ann, filling.deepest_id).version > deep_version);
    assert_true(summarise(scratch, ann, trash).version > version + 1);
    assert_true(inventory_purge_folder(scratch->db, ann, trash, &is_done, &scratch->error));
    assert_true(is_done);
    assert_int_equal(summarise(scratch, ann, trash).child_count, 0);
}

static void starting_assets_pass_the_checks_of_an_upload(void **state)
{
    static const struct {
        enum asset_type type;
        uint32_t flags;
    } KINDS[] = {{ASSET_NOTECARD, 0}, {ASSET_GESTURE, 0},  {ASSET_SCRIPT, 0},
                 {ASSET_LANDMARK, 0}, {ASSET_MATERIAL, 0}, {ASSET_SETTINGS, 0},
                 {ASSET_SETTINGS, 1}, {ASSET_SETTINGS, 2}};
    struct scratch *scratch = *state;
    const struct landmark place = {random_uuid(), 1, {1, 2, 3}};
    struct inventory_item item = {.owner_id = add_ann(scratch)};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        item.asset_type = KINDS[i].type;
        item.flags = KINDS[i].flags;
        struct asset asset = {0};
        assert_succeeds(scratch,
                        inventory_start_asset(scratch->db, &item, &place, &scratch->error) &&
                            assets_load(scratch->db, item.asset_id, &asset, &scratch->error));
        assert_int_equal(asset.type, item.asset_type);
        assert_succeeds(scratch, asset_check(asset.type, (lludp_bytes){asset.data, asset.size},
                                             &scratch->error));
        free(asset.data);
    }
    item.flags = 3;
    assert_fails(scratch, inventory_start_asset(scratch->db, &item, &place, &scratch->error),
                 ERROR_REFUSED, "must be uploaded");
}

static void a_right_must_be_in_the_base_mask_too(void **state)
{
    struct scratch *scratch = *state;
    struct inventory_item item = add_item(scratch, add_ann(scratch), ASSET_OBJECT, FULL);
    item.base_mask = TRANSFER | MOVE;
    assert_true(inventory_replace_item(scratch->db, &item, &scratch->error));
    struct kept_item copy;
    assert_fails(
        scratch,
        inventory_copy_item(scratch->db, item.owner_id, item.id, &item, &copy, &scratch->error),
        ERROR_REFUSED, "no permission to copy");
}

/* With an asset that exists. */
static struct inventory_item add_whole_item(struct scratch *scratch, lludp_uuid owner_id,
                                            enum asset_type type, uint32_t rights)
{
    const struct inventory_item item = add_item(scratch, owner_id, type, rights);
    enum asset_outcome outcome;
    assert_true(
        assets_store(scratch->db, item.asset_id, type, bytes_of("x"), &outcome, &scratch->error));
    return item;
}

/* Saves the notecard with `item` in it. An import skips the checks. */
static bool embed(struct scratch *scratch, const struct inventory_item *notecard,
                  const struct inventory_item *item, bool is_imported)
{
    char text[1024];
    snprintf(text, sizeof text,
             "Linden text version 2\n{\nLLEmbeddedItems version 1\n{\ncount 1\n{\n"
             "ext char index 0\n\tinv_item\t0\n\t{\n\t\titem_id\t%s\n\tpermissions 0\n\t{\n"
             "\t\tbase_mask\t%08x\n\t\towner_mask\t%08x\n\t\tnext_owner_mask\t%08x\n"
             "\t\tcreator_id\t%s\n\t\towner_id\t%s\n\t}\n\t\tshadow_id\t%s\n\t\tname\t%s|\n"
             "\t\tdesc\t|\n\t}\n}\n}\nText length 0\n}\n",
             lludp_uuid_format(item->id).text, item->base_mask, item->owner_mask,
             item->next_owner_mask, lludp_uuid_format(item->creator_id).text,
             lludp_uuid_format(item->owner_id).text,
             lludp_uuid_format(notecard_unshadow(item->asset_id)).text, item->name);
    const struct upload upload = {notecard->owner_id, random_uuid(), ASSET_NOTECARD, bytes_of(text),
                                  .is_checked = is_imported};
    return upload_items_update(scratch->db, &upload, notecard->id, &scratch->error);
}

static bool copy_out(struct scratch *scratch, const struct inventory_item *notecard,
                     const struct inventory_item *item, struct kept_item *copy)
{
    const struct inventory_item wanted = {.id = item->id, .owner_id = notecard->owner_id};
    return inventory_copy_from_notecard(scratch->db, notecard->id, &wanted, copy, &scratch->error);
}

static void a_notecard_that_lies_about_an_item_is_not_saved(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Lee", NULL, false);
    const struct inventory_item notecard = add_whole_item(scratch, ann, ASSET_NOTECARD, FULL);
    const struct inventory_item unique = add_whole_item(scratch, ann, ASSET_TEXTURE, TRANSFER);
    const struct inventory_item own = add_whole_item(scratch, ann, ASSET_SCRIPT, COPY);
    const struct inventory_item bobs = add_whole_item(scratch, bob, ASSET_SCRIPT, FULL);

    /* A link's asset id is that of a folder, which a viewer chooses. */
    struct inventory_item link = add_item(scratch, ann, ASSET_FOLDER_LINK, FULL);
    link.asset_id = bobs.asset_id;
    assert_true(inventory_replace_item(scratch->db, &link, &scratch->error));

    struct inventory_item raised = unique, swapped = own, credited = own, renamed = own,
                          given = own;
    raised.base_mask = raised.owner_mask = FULL;
    struct inventory_item invented = raised;
    invented.id = random_uuid();
    swapped.asset_id = bobs.asset_id;
    credited.creator_id = given.owner_id = bob;
    renamed.name = "Renamed";
    const struct inventory_item *const lies[] = {&raised,  &invented, &swapped, &credited,
                                                 &renamed, &given,    &bobs,    &link};
    for (size_t i = 0; i < COUNT_OF(lies); i++)
        assert_fails(scratch, embed(scratch, &notecard, lies[i], false), ERROR_REFUSED,
                     "take it out");

    struct kept_item copy;
    assert_succeeds(scratch, embed(scratch, &notecard, &unique, false));
    assert_fails(scratch, copy_out(scratch, &notecard, &unique, &copy), ERROR_REFUSED,
                 "no permission");
}

static void an_embedded_item_outlasts_its_original_and_later_edits(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    const struct inventory_item notecard = add_whole_item(scratch, ann, ASSET_NOTECARD, FULL);
    struct inventory_item item = add_whole_item(scratch, ann, ASSET_OBJECT, COPY | MOVE);
    assert_succeeds(scratch, embed(scratch, &notecard, &item, false));
    assert_true(inventory_remove_item(scratch->db, ann, item.id, &scratch->error));
    assert_succeeds(scratch, embed(scratch, &notecard, &item, false));
    struct kept_item copy;
    assert_succeeds(scratch, copy_out(scratch, &notecard, &item, &copy));
    assert_true(inventory_get_item(scratch->db, ann, copy.item.id, &copy, &scratch->error));
    assert_int_equal(copy.item.owner_mask, COPY | MOVE);
    assert_true(lludp_uuid_equal(copy.item.asset_id, item.asset_id));
    assert_true(lludp_uuid_equal(copy.item.folder_id, system_folder(scratch, ann, FOLDER_OBJECTS)));

    item.base_mask = item.owner_mask = FULL;
    assert_fails(scratch, embed(scratch, &notecard, &item, false), ERROR_REFUSED, "take it out");
}

static void anothers_embedded_item_comes_with_the_next_owners_rights(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Lee", NULL, false);
    const struct inventory_item notecard = add_whole_item(scratch, bob, ASSET_NOTECARD, FULL);
    struct inventory_item item = add_whole_item(scratch, ann, ASSET_SCRIPT, FULL);
    item.next_owner_mask = COPY | MOVE;
    struct kept_item copy;
    assert_true(embed(scratch, &notecard, &item, true));
    assert_succeeds(scratch, copy_out(scratch, &notecard, &item, &copy));
    assert_int_equal(copy.item.owner_mask, COPY | MOVE);
    assert_true(lludp_uuid_equal(copy.item.last_owner_id, ann));

    item.owner_mask = FULL & ~TRANSFER;
    assert_true(embed(scratch, &notecard, &item, true));
    assert_fails(scratch, copy_out(scratch, &notecard, &item, &copy), ERROR_REFUSED,
                 "no permission");
    item = add_whole_item(scratch, ann, ASSET_OBJECT, FULL);
    assert_true(embed(scratch, &notecard, &item, true));
    assert_succeeds(scratch, copy_out(scratch, &notecard, &item, &copy));
    assert_true(copy.item.flags & ITEM_PASSED_ON);
}

static void anyones_landmark_can_be_embedded(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid ann = add_ann(scratch);
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Lee", NULL, false);
    const struct inventory_item notecard = add_whole_item(scratch, bob, ASSET_NOTECARD, FULL);
    const struct inventory_item item = add_whole_item(scratch, ann, ASSET_LANDMARK, FULL);
    struct kept_item copy;
    assert_succeeds(scratch, embed(scratch, &notecard, &item, false));
    assert_succeeds(scratch, copy_out(scratch, &notecard, &item, &copy));
    assert_string_equal(copy.name, "Thing");
    assert_int_equal(copy.item.inventory_type, INVENTORY_LANDMARK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(an_update_gains_no_right_and_changes_no_fact),
        WORLD_TEST(a_next_owner_who_cannot_copy_can_transfer),
        WORLD_TEST(a_name_and_an_asset_need_the_right_to_modify),
        WORLD_TEST(a_no_copy_item_stays_one_under_requests_at_once),
        WORLD_TEST(an_inventory_has_a_limit_of_items),
        WORLD_TEST(neither_creating_nor_moving_passes_the_limit_of_depth),
        WORLD_TEST(a_large_purge_takes_turns_and_outruns_the_viewers_count),
        WORLD_TEST(starting_assets_pass_the_checks_of_an_upload),
        WORLD_TEST(a_right_must_be_in_the_base_mask_too),
        WORLD_TEST(a_notecard_that_lies_about_an_item_is_not_saved),
        WORLD_TEST(an_embedded_item_outlasts_its_original_and_later_edits),
        WORLD_TEST(anothers_embedded_item_comes_with_the_next_owners_rights),
        WORLD_TEST(anyones_landmark_can_be_embedded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
