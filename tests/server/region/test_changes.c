/* Saving edited objects. The region's thread is not running: each test fires its timer. */
#include "region/changes.h"

#include <stdlib.h>

#include "region/creation.h"
#include "region/links.h"
#include "region/objects.h"
#include "region/runner.h"
#include "server/region/stored.h"
#include "server/world/building.h"

struct site {
    struct scratch *scratch;
    struct region *region;
    size_t told_count;
};

static void ignore_object(const struct object *object, void *context)
{
    (void)object, (void)context;
}

static void count_change(const struct prim *prim, unsigned what, void *context)
{
    (void)prim, (void)what;
    ((struct site *)context)->told_count++;
}

static int set_up(void **state)
{
    struct site *site = calloc(1, sizeof *site);
    assert_non_null(site);
    assert_int_equal(scratch_setup_world(state), 0);
    struct scratch *scratch = site->scratch = *state;
    struct region_config config = {.grid = scratch->grid};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    site->region = region_create(&config, &scratch->error);
    assert_non_null(site->region);
    region_set_observer(site->region, &(struct region_observer){.context = site,
                                                                .object_added = ignore_object,
                                                                .object_removed = ignore_object,
                                                                .prim_changed = count_change});
    *state = site;
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    assert_true(!site->region || region_destroy(site->region, &site->scratch->error));
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

static struct object *build(struct site *site, size_t prim_count)
{
    struct scratch *scratch = site->scratch;
    struct object *object = build_boxes(prim_count);
    assert_succeeds(scratch, objects_begin_adding(site->region, object, &scratch->error) &&
                                 storage_insert_object(scratch->db, &site->region->hold, object,
                                                       &scratch->error));
    objects_finish_adding(site->region, object, true);
    return object;
}

static void rename_prim(struct site *site, struct prim *prim)
{
    struct error *error = &site->scratch->error;
    assert_succeeds(site->scratch,
                    changes_are_possible(site->region, prim, error) &&
                        prim_set_field(prim, PRIM_NAME, bytes_of_text("Edited"), error));
    changes_mark(site->region, prim, LLUDP_CHANGED_DESCRIPTION);
}

static void fire_timer(struct site *site)
{
    uv_timer_t *timer = &site->region->changes.timer;
    assert_true(uv_is_active((uv_handle_t *)timer));
    uv_timer_stop(timer);
    timer->timer_cb(timer);
}

static void finish_save(struct site *site)
{
    grid_drain(site->scratch->grid);
    mailbox_deliver(&site->region->mailbox);
}

static void run_sql(struct site *site, const char *statement)
{
    struct scratch *scratch = site->scratch;
    assert_succeeds(scratch, db_run(scratch->db, statement, DB_NO_ARGUMENTS, &scratch->error));
}

static int64_t count_edited_rows(const struct site *site)
{
    int64_t count = 0;
    struct scratch *scratch = site->scratch;
    assert_succeeds(scratch, db_query_integer(scratch->db,
                                              "SELECT COUNT(*) FROM objects"
                                              " WHERE instr(record, CAST('Edited' AS BLOB))",
                                              DB_NO_ARGUMENTS, &count, &scratch->error));
    return count;
}

static void an_edit_gets_a_new_crc_is_saved_and_leaves_no_timer(void **state)
{
    struct site *site = *state;
    struct prim *child = build(site, 2)->prims[1];
    const uint32_t crc = child->crc;
    rename_prim(site, child);
    assert_true(child->crc > crc && site->told_count == 1);
    assert_true(uv_timer_get_due_in(&site->region->changes.timer) <= CHANGES_DELAY_MS);
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 1);
    assert_false(uv_is_active((uv_handle_t *)&site->region->changes.timer));
}

static void a_save_without_the_hold_writes_nothing_and_is_tried_again(void **state)
{
    struct site *site = *state;
    rename_prim(site, build(site, 1)->prims[0]);
    run_sql(site, "UPDATE regions SET epoch = epoch + 1");
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 0);
    run_sql(site, "UPDATE regions SET epoch = epoch - 1");
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 1);
}

static void a_late_save_never_brings_back_a_removed_object(void **state)
{
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    struct object *object = build(site, 1);
    rename_prim(site, object->prims[0]);
    assert_succeeds(
        scratch, storage_delete_object(scratch->db, &site->region->hold, object, &scratch->error));
    fire_timer(site);
    rename_prim(site, object->prims[0]);
    objects_finish_removing(site->region, object, true);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 0);
    assert_true(TAILQ_EMPTY(&site->region->world->unsaved));
}

static void a_reserved_object_is_neither_edited_nor_saved_until_released(void **state)
{
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    struct object *object = build(site, 1);
    rename_prim(site, object->prims[0]);
    assert_true(objects_begin_removing(object, &scratch->error));
    assert_fails(scratch, changes_are_possible(site->region, object->prims[0], &scratch->error),
                 ERROR_REFUSED, "being taken");
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 0);
    objects_finish_removing(site->region, object, false);
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 1);
}

static void an_edit_waits_while_there_is_no_crc_to_draw(void **state)
{
    struct site *site = *state;
    const struct prim *prim = build(site, 1)->prims[0];
    site->region->world->next_ids.crc = site->region->world->id_limits.crc;
    assert_fails(site->scratch, changes_are_possible(site->region, prim, &site->scratch->error),
                 ERROR_BUSY, "try again");
}

static void closing_saves_everything_however_many_batches_it_takes(void **state)
{
    enum {
        PRIMS = 12,
        BALLAST_BYTES = 30000,
        OBJECTS = 2 + CHANGES_BATCH_BYTES / (PRIMS * BALLAST_BYTES)
    };
    static uint8_t ballast[BALLAST_BYTES]; /* an animation with a long name */
    memset(ballast, 'a', sizeof ballast - 1);
    struct site *site = *state;
    for (size_t i = 0; i < OBJECTS; i++) {
        struct object *object = build(site, PRIMS);
        for (size_t j = 0; j < PRIMS; j++)
            assert_true(prim_set_field(object->prims[j], PRIM_ANIMATIONS,
                                       (lludp_bytes){ballast, sizeof ballast},
                                       &site->scratch->error));
        rename_prim(site, object->prims[0]);
    }
    fire_timer(site);
    finish_save(site);
    assert_in_range(count_edited_rows(site), 1, OBJECTS - 1);
    const uint32_t crc = site->region->world->objects[OBJECTS - 1]->prims[0]->crc;
    const lludp_uuid id = site->region->world->objects[OBJECTS - 1]->prims[0]->id;
    assert_true(region_destroy(site->region, &site->scratch->error));
    site->region = NULL;
    assert_int_equal(count_edited_rows(site), OBJECTS);
    struct world *world = stored_load(site->scratch);
    assert_int_equal(world_find_prim_by_id(world, id)->crc, crc);
    world_destroy(world);
}

static void assert_stored_objects(const struct site *site, int64_t expected)
{
    int64_t count = 0;
    struct scratch *scratch = site->scratch;
    assert_succeeds(scratch, db_query_integer(scratch->db, "SELECT COUNT(*) FROM objects",
                                              DB_NO_ARGUMENTS, &count, &scratch->error));
    assert_int_equal(count, expected);
}

static void a_link_changes_the_world_only_once_it_is_committed(void **state)
{
    struct site *site = *state;
    struct region *region = site->region;
    struct error *error = &site->scratch->error;
    struct agent god = {.has_arrived = true, .actor = {.id = {{1}}, .god_level = UINT8_MAX}};
    struct prim *prims[] = {object_root(build(site, 2)), build(site, 2)->prims[1]};
    const uint32_t crc = prims[1]->crc;
    rename_prim(site, prims[1]);
    assert_true(selections_add(region, &god, prims[1], true, error));

    struct relinking plan, second;
    assert_succeeds(site->scratch, links_begin(region, &god, LINKS_JOIN, prims, 2, &plan, error));
    assert_false(links_begin(region, &god, LINKS_SPLIT, prims, 1, &second, error));
    links_finish(region, &plan, false);
    assert_int_equal(region->world->object_count, 2);
    assert_false(object_is_held(prims[0]->object));

    fire_timer(site); /* its snapshot is of the object that is about to go */
    assert_succeeds(site->scratch, links_begin(region, &god, LINKS_JOIN, prims, 2, &plan, error));
    finish_save(site);
    assert_succeeds(site->scratch, links_write(site->scratch->db, &region->hold, &plan, error));
    links_finish(region, &plan, true);
    assert_stored_objects(site, 1);
    assert_int_equal(count_edited_rows(site), 1);
    assert_ptr_equal(prims[0]->object->prims[3], prims[1]);
    assert_true(prims[1]->crc > crc + 1);
    assert_true(object_is_held(prims[0]->object));
    selections_clear(region, &god);
    assert_false(object_is_selected(prims[0]->object));
}

static void copies_that_do_not_all_fit_leave_nothing_behind(void **state)
{
    struct site *site = *state;
    struct world *world = site->region->world;
    struct error *error = &site->scratch->error;
    const struct agent god = {.has_arrived = true, .actor = {.id = {{1}}, .god_level = UINT8_MAX}};
    struct prim *prims[] = {object_root(build(site, 2)), object_root(build(site, 2))};
    world->settings.object_bonus = 7.5F / WORLD_MAX_PRIMS;
    struct object_set set = {0};
    assert_false(creation_begin_copies(
        site->region, &god, &(struct duplication){.prims = prims, .count = 2}, &set, error));
    assert_non_null(strstr(error->text, "full"));
    assert_int_equal(world->prim_count, 4);
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(an_edit_gets_a_new_crc_is_saved_and_leaves_no_timer),
        SITE_TEST(a_save_without_the_hold_writes_nothing_and_is_tried_again),
        SITE_TEST(a_late_save_never_brings_back_a_removed_object),
        SITE_TEST(a_reserved_object_is_neither_edited_nor_saved_until_released),
        SITE_TEST(an_edit_waits_while_there_is_no_crc_to_draw),
        SITE_TEST(a_link_changes_the_world_only_once_it_is_committed),
        SITE_TEST(copies_that_do_not_all_fit_leave_nothing_behind),
        SITE_TEST(closing_saves_everything_however_many_batches_it_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
