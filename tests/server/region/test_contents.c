/* Items that cannot be copied, and edited attachments, when commits fail or come late. The region's
 * thread is not running: the test takes its place. */
#include "region/contents_moves.h"

#include <stdlib.h>

#include "grid/uploads.h"
#include "region/exchanges.h"
#include "region/object_items.h"
#include "region/objects.h"
#include "region/packing.h"
#include "region/runner.h"
#include "region/storage.h"
#include "server/region/timers.h"
#include "server/scratch.h"
#include "server/world/building.h"
#include "world/attachments.h"

enum { CHEST = 1 };

struct site {
    struct scratch *scratch;
    struct region *region;
    struct agent agent;
    struct prim *prim;
    struct inventory_item key; /* which cannot be copied */
    lludp_uuid worn_id;
    int refusal_count;
};

static void ignore_object(const struct object *object, void *context)
{
    (void)object, (void)context;
}

static void ignore_change(const struct prim *prim, unsigned what, void *context)
{
    (void)prim, (void)what, (void)context;
}

static void ignore_item(struct agent *owner, const struct inventory_item *item)
{
    (void)owner, (void)item;
}

static void ignore_avatar(struct agent *agent, unsigned changes, void *context)
{
    (void)agent, (void)changes, (void)context;
}

static void count_refusal(struct agent *wearer, const struct object *object,
                          const struct error *error)
{
    (void)object, (void)error;
    ((struct site *)wearer->viewer)->refusal_count++;
}

static void furnish(struct site *site)
{
    struct scratch *scratch = site->scratch;
    struct object *object = build_boxes(1);
    object->owner_id = site->agent.actor.id;
    site->prim = object_root(object);
    site->prim->permissions = (struct permissions){PERMISSION_ALL, PERMISSION_ALL, 0, 0, 0};
    site->key = inventory_new_item(object->owner_id, ASSET_TEXTURE, INVENTORY_TEXTURE, "Key");
    site->key.owner_mask &= ~(uint32_t)PERMISSION_COPY;
    assert_succeeds(
        scratch,
        objects_begin_adding(site->region, object, &scratch->error) &&
            storage_insert_object(scratch->db, &site->region->hold, object, &scratch->error) &&
            inventory_choose_folder(scratch->db, &site->key, &scratch->error) &&
            inventory_create_item(scratch->db, &site->key, &scratch->error));
    objects_finish_adding(site->region, object, true);
}

static int set_up(void **state)
{
    struct site *site = calloc(1, sizeof *site);
    assert_non_null(site);
    assert_int_equal(scratch_setup_world(state), 0);
    struct scratch *scratch = site->scratch = *state;
    struct agent *agent = &site->agent;
    agent->actor.id = agent->session.agent_id =
        scratch_add_account(scratch, "Ann Tester", NULL, false);
    agent->viewer = site;
    struct region_config config = {.grid = scratch->grid};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    site->region = region_create(&config, &scratch->error);
    assert_non_null(site->region);
    region_set_observer(site->region,
                        &(struct region_observer){.avatar_changed = ignore_avatar,
                                                  .object_added = ignore_object,
                                                  .object_removed = ignore_object,
                                                  .prim_changed = ignore_change,
                                                  .item_received = ignore_item,
                                                  .attachment_not_saved = count_refusal});
    agent->has_arrived = crowd_add(&site->region->crowd, &agent->avatar, (lludp_vec3){128, 128, 0},
                                   (lludp_vec3){1, 0, 0}, 0);
    TAILQ_INSERT_TAIL(&site->region->agents, agent, among_agents);
    furnish(site);
    *state = site;
    return 0;
}

static void stop(struct site *site)
{
    while (site->agent.avatar.attachments)
        wearing_take_off(site->region, site->agent.avatar.attachments);
    assert_succeeds(site->scratch, region_destroy(site->region, &site->scratch->error));
    site->region = NULL;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    if (site->region)
        stop(site);
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

static void finish_jobs(const struct site *site)
{
    grid_drain(site->scratch->grid);
    mailbox_deliver(&site->region->mailbox);
}

static void break_storage(const struct site *site)
{
    scratch_break_table(site->scratch, "inventory_folders", "UPDATE", "1 = 1");
}

static void mend_storage(const struct site *site)
{
    scratch_mend_table(site->scratch);
}

static int64_t count_keys(const struct site *site)
{
    int64_t count = 0;
    struct scratch *scratch = site->scratch;
    assert_succeeds(scratch, db_query_integer(scratch->db,
                                              "SELECT COUNT(*) FROM inventory_items"
                                              " WHERE name = 'Key'",
                                              DB_NO_ARGUMENTS, &count, &scratch->error));
    return count;
}

static bool write_pickup(struct db *db, void *pickup, struct error *error)
{
    return pickup_write(db, pickup, error);
}

static void wear(struct site *site)
{
    struct scratch *scratch = site->scratch;
    struct pickup pickup;
    assert_succeeds(scratch,
                    pickup_begin(site->region, &site->agent, site->prim->local_id,
                                 (struct attachment_place){.point = CHEST}, &pickup,
                                 &scratch->error) &&
                        db_transaction(scratch->db, write_pickup, &pickup, &scratch->error) &&
                        pickup_finish(site->region, &site->agent, &pickup, true, &scratch->error));
    site->prim = object_root(site->agent.avatar.attachments);
    site->worn_id = site->prim->object->item_id;
}

static void raise_attachment(const struct site *site, float height_m)
{
    site->prim->position.z = height_m;
    changes_mark(site->region, site->prim, LLUDP_CHANGED_DESCRIPTION);
}

static void assert_stored(const struct site *site, float height_m, size_t item_count)
{
    struct scratch *scratch = site->scratch;
    struct kept_item kept;
    assert_succeeds(scratch, inventory_get_item(scratch->db, site->agent.actor.id, site->worn_id,
                                                &kept, &scratch->error));
    struct object *object = object_item_load(scratch->db, &kept.item, &scratch->error);
    assert_non_null(object);
    assert_true(object->attachment_offset.z == height_m && object->attachment_point == CHEST);
    assert_int_equal(object_item_count(object), item_count);
    assert_int_equal(!(kept.item.owner_mask & PERMISSION_COPY), item_count);
    object_destroy(object);
}

static void begin_in(struct site *site, struct contents_move *move)
{
    assert_succeeds(site->scratch, contents_move_begin_in(site->region, &site->agent, site->prim,
                                                          &site->key, move, &site->scratch->error));
}

static bool begin_out(struct site *site, struct contents_move *move)
{
    return contents_move_begin_out(site->region, &site->agent, site->prim, site->prim->items[0].id,
                                   (lludp_uuid){{0}}, move, &site->scratch->error);
}

static bool write_move(struct db *db, void *move, struct error *error)
{
    return contents_move_write(db, move, error);
}

static bool commit(const struct site *site, struct contents_move *move)
{
    finish_jobs(site);
    const bool is_committed =
        db_transaction(site->scratch->db, write_move, move, &site->scratch->error);
    contents_move_finish(site->region, move, is_committed);
    return is_committed;
}

static void assert_key_is_inside(const struct site *site, bool is_inside)
{
    const struct world *world = site->region->world;
    assert_int_equal(site->prim->item_count, is_inside);
    assert_int_equal(world->item_count + world->worn_item_count, is_inside);
    assert_int_equal(count_keys(site), !is_inside);
    assert_false(site->prim->object->is_reserved);
}

static void a_failed_move_leaves_the_item_where_it_was(void **state)
{
    struct site *site = *state;
    struct contents_move move;
    for (int is_inside = 0; is_inside < 2; is_inside++) {
        for (int works = 0; works < 2; works++) {
            (works ? mend_storage : break_storage)(site);
            if (is_inside)
                assert_true(begin_out(site, &move));
            else
                begin_in(site, &move);
            assert_int_equal(commit(site, &move), works);
            assert_key_is_inside(site, is_inside != works);
        }
    }
}

static void an_item_cannot_go_in_twice_or_come_out_twice(void **state)
{
    struct site *site = *state;
    struct contents_move move, second;
    begin_in(site, &move);
    assert_true(commit(site, &move));
    begin_in(site, &move);
    assert_false(commit(site, &move));
    assert_true(begin_out(site, &move));
    assert_fails(site->scratch, begin_out(site, &second), ERROR_REFUSED, "");
    assert_true(commit(site, &move));
    assert_key_is_inside(site, false);
}

static void nothing_comes_out_of_an_attachment_whose_item_has_gone(void **state)
{
    struct site *site = *state;
    struct contents_move move;
    wear(site);
    begin_in(site, &move);
    assert_true(commit(site, &move));
    assert_stored(site, 0, 1);
    assert_true(inventory_remove_item(site->scratch->db, site->agent.actor.id, site->worn_id,
                                      &site->scratch->error));
    assert_true(begin_out(site, &move));
    assert_false(commit(site, &move));
    assert_key_is_inside(site, true);
}

static void nothing_comes_out_of_an_object_whose_row_has_gone(void **state)
{
    struct site *site = *state;
    struct contents_move move;
    begin_in(site, &move);
    assert_true(commit(site, &move));
    assert_true(storage_delete_object(site->scratch->db, &site->region->hold, site->prim->object,
                                      &site->scratch->error));
    assert_true(begin_out(site, &move));
    assert_false(commit(site, &move));
    assert_key_is_inside(site, true);
}

static void nobody_leaves_before_what_they_took_off_is_saved(void **state)
{
    struct site *site = *state;
    wear(site);
    raise_attachment(site, 2);
    assert_true(packing_is_possible(site->region, &site->agent));
    break_storage(site);
    wearing_take_off(site->region, site->prim->object);
    finish_jobs(site);
    mend_storage(site);
    assert_false(packing_is_possible(site->region, &site->agent));
    fire(&site->region->worn_saves.timer);
    finish_jobs(site);
    assert_true(packing_is_possible(site->region, &site->agent));
    assert_stored(site, 2, 0);
}

static void a_failed_save_is_not_tried_again_over_a_later_move(void **state)
{
    struct site *site = *state;
    struct contents_move move;
    wear(site);
    raise_attachment(site, 1);
    break_storage(site);
    begin_in(site, &move);
    wearing_take_off(site->region, site->prim->object);
    finish_jobs(site);
    mend_storage(site);
    assert_true(commit(site, &move));
    stop(site);
    assert_stored(site, 1, 1);
    assert_int_equal(count_keys(site), 0);
}

static void edits_outlast_a_storage_that_fails_as_they_are_taken_off(void **state)
{
    struct site *site = *state;
    wear(site);
    raise_attachment(site, 2);
    break_storage(site);
    wearing_take_off(site->region, site->prim->object);
    finish_jobs(site);
    assert_true(worn_saves_await_item(&site->region->worn_saves, site->worn_id));
    mend_storage(site);
    stop(site);
    assert_stored(site, 2, 0);
}

static void a_wearer_is_told_of_edits_that_the_quota_refuses(void **state)
{
    struct site *site = *state;
    wear(site);
    assert_true(
        uploads_set_quota(site->scratch->db, site->agent.actor.id, 0, &site->scratch->error));
    raise_attachment(site, 2);
    worn_saves_flush(site->region, site->prim->object);
    finish_jobs(site);
    assert_int_equal(site->refusal_count, 1);
    assert_false(worn_saves_are_under_way(&site->region->worn_saves));
    assert_stored(site, 0, 0);
}

static void an_object_with_its_limit_of_items_takes_no_more(void **state)
{
    struct site *site = *state;
    site->prim->item_count = OBJECT_MAX_ITEMS; /* only the number is read */
    const bool has_place = contents_have_place_for(site->region, &site->agent, site->prim,
                                                   &site->key, &site->scratch->error);
    site->prim->item_count = 0;
    assert_fails(site->scratch, has_place, ERROR_REFUSED, "an object can hold");
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(an_object_with_its_limit_of_items_takes_no_more),
        SITE_TEST(a_failed_move_leaves_the_item_where_it_was),
        SITE_TEST(an_item_cannot_go_in_twice_or_come_out_twice),
        SITE_TEST(nothing_comes_out_of_an_attachment_whose_item_has_gone),
        SITE_TEST(nothing_comes_out_of_an_object_whose_row_has_gone),
        SITE_TEST(nobody_leaves_before_what_they_took_off_is_saved),
        SITE_TEST(a_failed_save_is_not_tried_again_over_a_later_move),
        SITE_TEST(edits_outlast_a_storage_that_fails_as_they_are_taken_off),
        SITE_TEST(a_wearer_is_told_of_edits_that_the_quota_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
