/* Editing and saving objects. The region's thread is not running: each test fires its timer. */
#include "region/changes.h"

#include <stdlib.h>

#include "region/creation.h"
#include "region/edits.h"
#include "region/links.h"
#include "region/notices.h"
#include "region/objects.h"
#include "region/placement.h"
#include "region/runner.h"
#include "region/taking.h"
#include "region/terms.h"
#include "server/region/stored.h"
#include "server/world/building.h"
#include "world/ownership.h"
#include "world/seats.h"
#include "world/space.h"

struct site {
    struct scratch *scratch;
    struct region *region;
    struct agent god; /* not on the region's list of agents */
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

static void ignore_move(const struct prim *root, const lludp_motion *motion, void *context)
{
    (void)root, (void)motion, (void)context;
}

static void ignore_avatar(struct agent *agent, unsigned changes, void *context)
{
    (void)agent, (void)changes, (void)context;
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
                                                                .avatar_changed = ignore_avatar,
                                                                .prim_moved = ignore_move,
                                                                .prim_changed = count_change});
    site->god = (struct agent){.has_arrived = true, .actor = {.id = {{1}}, .god_level = UINT8_MAX}};
    *state = site;
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    history_free(&site->god.history);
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
    assert_succeeds(
        scratch,
        db_query_integer(
            scratch->db,
            scratch_uses_postgres()
                ? "SELECT COUNT(*) FROM objects WHERE position('Edited' IN record) > 0"
                : "SELECT COUNT(*) FROM objects WHERE instr(record, CAST('Edited' AS BLOB))",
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
    assert_false(notices_open(site->region, &site->scratch->error)); /* which would end visits */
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
    object->is_reserved = true;
    assert_fails(scratch, changes_are_possible(site->region, object->prims[0], &scratch->error),
                 ERROR_REFUSED, "being taken");
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 0);
    object->is_reserved = false;
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 1);
}

static void an_edit_is_saved_while_its_object_waits_to_be_returned_or_taken(void **state)
{
    struct site *site = *state;
    struct object *returned = build(site, 1), *taken = build(site, 1);
    rename_prim(site, returned->prims[0]);
    rename_prim(site, taken->prims[0]);
    assert_true(returns_send_back(site->region, returned, "of a test"));
    assert_true(objects_begin_removing(taken, &site->scratch->error));
    fire_timer(site);
    finish_save(site);
    assert_int_equal(count_edited_rows(site), 2);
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
    struct prim *prims[] = {object_root(build(site, 2)), build(site, 2)->prims[1]};
    const uint32_t crc = prims[1]->crc;
    rename_prim(site, prims[1]);
    assert_true(selections_add(region, &site->god, prims[1], true, error));

    struct relinking plan, second;
    assert_succeeds(site->scratch,
                    links_begin(region, &site->god, LINKS_JOIN, prims, 2, &plan, error));
    assert_false(links_begin(region, &site->god, LINKS_SPLIT, prims, 1, &second, error));
    links_finish(region, &plan, false);
    assert_int_equal(region->world->object_count, 2);
    assert_false(object_is_held(prims[0]->object));

    fire_timer(site); /* its snapshot is of the object that is about to go */
    assert_succeeds(site->scratch,
                    links_begin(region, &site->god, LINKS_JOIN, prims, 2, &plan, error));
    finish_save(site);
    assert_succeeds(site->scratch, links_write(site->scratch->db, &region->hold, &plan, error));
    links_finish(region, &plan, true);
    assert_stored_objects(site, 1);
    assert_int_equal(count_edited_rows(site), 1);
    assert_ptr_equal(prims[0]->object->prims[3], prims[1]);
    assert_true(prims[1]->crc > crc + 1);
    assert_true(object_is_held(prims[0]->object));
    selections_clear(region, &site->god);
    assert_false(object_is_held(prims[0]->object));
    assert_int_equal(prims[0]->selection_count + prims[1]->selection_count, 0);
}

static void copies_that_do_not_all_fit_leave_nothing_behind(void **state)
{
    struct site *site = *state;
    struct world *world = site->region->world;
    struct error *error = &site->scratch->error;
    struct prim *prims[] = {object_root(build(site, 2)), object_root(build(site, 2))};
    world->settings.object_bonus = 7.5F / WORLD_MAX_PRIMS;
    struct object_set set = {0};
    assert_false(creation_begin_copies(
        site->region, &site->god, &(struct duplication){.prims = prims, .count = 2}, &set, error));
    assert_non_null(strstr(error->text, "full"));
    assert_int_equal(world->prim_count, 4);
}

static struct edit edit_of(struct site *site, struct prim *prim)
{
    return (struct edit){site->region, &site->god, prim, &site->scratch->error};
}

static bool relink(struct site *site, enum link_change change, struct prim **prims, size_t count)
{
    struct relinking plan;
    if (!links_begin(site->region, &site->god, change, prims, count, &plan, &site->scratch->error))
        return false;
    links_finish(site->region, &plan, plan.before.count > 0);
    return true;
}

enum { LARGE_REQUEST_KINDS = 7 };

/* None of them changes which objects there are. */
static bool ask_for_much(struct site *site, struct prim *root, int kind)
{
    struct region *region = site->region;
    struct error *error = &site->scratch->error;
    const struct transform stay = {
        .has_position = true, .is_whole = true, .position = root->position};
    const struct duplication astray = {.prims = &root, .count = 1, .offset.z = INFINITY};
    struct taking taking = {.kind = TAKING_COPY};
    struct prim *outlier = root->object->prims[root->object->prim_count - 1];
    bool is_done;
    switch (kind) {
    case 0:
        return edits_transform(edit_of(site, root), stay);
    case 1:
        return edits_set_flags(edit_of(site, root),
                               &(struct flag_edit){.flags = LLUDP_OBJECT_PHANTOM});
    case 2:
        return edits_set_material(edit_of(site, root), 1);
    case 3:
        return terms_change_mask(region, &site->god, root, MASK_GROUP, 0, true, error);
    case 4:
        return creation_begin_copies(region, &site->god, &astray, &(struct object_set){0}, error);
    case 5:
        return relink(site, LINKS_SPLIT, &outlier, 1);
    default:
        is_done = taking_add(region, &site->god, &taking, root, error);
        taking_free(region, &taking);
        return is_done;
    }
}

static void work_on_prims_is_rationed_even_if_it_is_refused(void **state)
{
    struct site *site = *state;
    struct effort *effort = &site->god.effort;
    struct prim *root = object_root(build(site, 300));
    for (int kind = 0; kind < LARGE_REQUEST_KINDS; kind++) {
        effort->rested_at_ns = 0;
        ask_for_much(site, root, kind);
        assert_true(effort->rested_at_ns > 0);
        effort->rested_at_ns = UINT64_MAX;
        assert_fails(site->scratch, ask_for_much(site, root, kind), ERROR_BUSY, "too many prims");
    }
    effort->rested_at_ns = 0;
    effort_spend(effort, EFFORT_BURST_PRIMS - 1);
    assert_true(effort_remains(effort, &site->scratch->error));
}

static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};

static struct prim *build_at(struct site *site, size_t prim_count, lludp_vec3 at, uint32_t flags)
{
    struct object *object = build(site, prim_count);
    for (size_t i = 0; i < prim_count; i++) {
        object->prims[i]->shape = BOX;
        object->prims[i]->flags |= flags;
    }
    object_root(object)->position = at;
    placement_update(site->region, object);
    return object_root(object);
}

/* False once everything is at rest. */
static bool step_physics(struct site *site)
{
    struct physics *physics = &site->region->physics;
    physics->before_wait.prepare_cb(&physics->before_wait);
    if (!uv_is_active((uv_handle_t *)&physics->timer))
        return false;
    physics->timer.timer_cb(&physics->timer);
    return true;
}

static void come_to_rest(struct site *site)
{
    for (int steps = 0; step_physics(site); steps++)
        assert_true(steps < 10000);
}

static void a_body_falls_when_deselected_and_when_its_floor_is_reshaped(void **state)
{
    struct site *site = *state;
    struct error *error = &site->scratch->error;
    struct prim *floor = build_at(site, 1, (lludp_vec3){50, 50, 100}, 0);
    struct prim *box = build_at(site, 1, (lludp_vec3){50, 50, 102}, LLUDP_OBJECT_PHYSICAL);
    assert_true(selections_add(site->region, &site->god, box, true, error));
    come_to_rest(site);
    assert_float_equal(box->position.z, 102, 0);
    selections_clear(site->region, &site->god);
    come_to_rest(site);
    assert_float_equal(box->position.z, 101, 0.05F);
    lludp_shape slice = BOX;
    slice.path_end = 25000; /* the lower half */
    assert_succeeds(site->scratch, edits_set_shape(edit_of(site, floor), &slice));
    come_to_rest(site);
    assert_float_equal(box->position.z, 100.5F, 0.05F);
}

static void too_many_prims_cannot_become_physical_by_flag_or_link(void **state)
{
    struct site *site = *state;
    const struct flag_edit physical = {.flags = LLUDP_OBJECT_PHYSICAL};
    struct prim *prims[] = {object_root(build(site, DYNAMICS_MAX_PRIMS)),
                            object_root(build(site, 1))};
    assert_true(edits_set_flags(edit_of(site, prims[0]), &physical));
    assert_fails(site->scratch, relink(site, LINKS_JOIN, prims, 2), ERROR_REFUSED, "at most 32");
    assert_true(relink(site, LINKS_JOIN, (struct prim *[]){prims[1], prims[0]}, 2));
    assert_false(object_has_flag(prims[0]->object, LLUDP_OBJECT_PHYSICAL));
    assert_fails(site->scratch, edits_set_flags(edit_of(site, prims[0]), &physical), ERROR_REFUSED,
                 "at most 32");
}

static void a_root_that_is_linked_in_flight_does_not_get_its_old_crc_back(void **state)
{
    struct site *site = *state;
    struct prim *prims[] = {build_at(site, 1, (lludp_vec3){50, 50, 100}, LLUDP_OBJECT_PHYSICAL),
                            build_at(site, 1, (lludp_vec3){52, 50, 100}, 0)};
    const uint32_t crc = prims[0]->crc;
    for (int i = 0; i < 4; i++)
        step_physics(site);
    assert_true(prims[0]->position.z < 100 && relink(site, LINKS_JOIN, prims, 2));
    assert_int_not_equal(prims[0]->crc, crc);
}

static struct prim *any_prim(const struct world *world, struct dice *dice)
{
    const struct object *object = world->objects[dice_below(dice, (uint32_t)world->object_count)];
    return object->prims[dice_below(dice, object->prim_count)];
}

/* Physics takes a step wherever a commit would be under way. */
static void meddle(struct site *site, struct dice *dice)
{
    struct region *region = site->region;
    struct error *error = &site->scratch->error;
    struct prim *prims[] = {any_prim(region->world, dice), any_prim(region->world, dice)};
    struct object *object = prims[0]->object;
    const bool commits = dice_below(dice, 4) > 0;
    const uint32_t kind = dice_below(dice, 6);
    const struct duplication above = {.prims = prims, .count = 1, .offset.z = 5};
    struct relinking plan;
    struct object_set set = {0};
    struct seat seat;
    if (kind <= LINKS_SPLIT && links_begin(region, &site->god, kind, prims, 2, &plan, error)) {
        step_physics(site);
        links_finish(region, &plan, commits && plan.before.count > 0);
    } else if (kind == 2 && region->world->prim_count > 8 && region->world->object_count > 1) {
        assert_true(objects_begin_removing(object, error));
        step_physics(site);
        objects_finish_removing(region, object, commits);
    } else if (kind == 2 && creation_begin_copies(region, &site->god, &above, &set, error)) {
        step_physics(site);
        creation_finish(region, NULL, &set, commits);
    } else if (kind == 3) {
        edits_transform(
            edit_of(site, prims[0]),
            (struct transform){.has_size = true, .size = {1, 1, dice_between(dice, 0.5F, 2)}});
    } else if (kind == 4) {
        lludp_vec3 lifted = object_root(object)->position;
        lifted.z += 3;
        edits_transform(
            edit_of(site, prims[0]),
            (struct transform){.has_position = true, .is_whole = true, .position = lifted});
    } else if (seat_choose(&region->crowd, &site->god.avatar, prims[0], (lludp_vec3){0}, &seat,
                           error)) {
        crowd_seat(&region->crowd, &site->god.avatar, &seat, 0);
    }
}

static void falling_objects_with_a_sitter_bear_any_edits_and_come_down(void **state)
{
    struct site *site = *state;
    struct world *world = site->region->world;
    const struct avatar *avatar = &site->god.avatar;
    struct dice dice = {6};
    assert_true(crowd_add(&site->region->crowd, &site->god.avatar, (lludp_vec3){128, 128, 40},
                          (lludp_vec3){1, 0, 0}, 0));
    for (int i = 0; i < 4; i++)
        build_at(site, 2, (lludp_vec3){128, 122 + 3 * (float)i, 40}, LLUDP_OBJECT_PHYSICAL);
    for (int round = 0; round < 200; round++) {
        meddle(site, &dice);
        for (uint32_t steps = dice_below(&dice, 4); steps > 0; steps--)
            step_physics(site);
        assert_int_equal(parcel_prim_count(world->land.parcels[0]), world->prim_count);
        if (!avatar->seat.prim)
            continue;
        lludp_vec3 place;
        seat_place_in_region(&avatar->seat, &place, &(lludp_quat){0});
        assert_ptr_equal(world_find_prim(world, avatar->seat.root_local_id),
                         object_root(avatar->seat.prim->object));
        assert_memory_equal(&place, &avatar->body.motion.position, sizeof place);
    }
    come_to_rest(site);
    for (size_t i = 0; i < world->object_count; i++) {
        float gap_m = INFINITY;
        for (size_t link = 0; link < world->objects[i]->prim_count; link++) {
            const vec3s low = space_prim_bounds(world->objects[i]->prims[link]).min;
            gap_m = fminf(gap_m, low.z - terrain_height_at(&world->terrain, low.x, low.y));
        }
        assert_true(gap_m < 4); /* it may lie on another */
    }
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
        SITE_TEST(an_edit_is_saved_while_its_object_waits_to_be_returned_or_taken),
        SITE_TEST(work_on_prims_is_rationed_even_if_it_is_refused),
        SITE_TEST(a_body_falls_when_deselected_and_when_its_floor_is_reshaped),
        SITE_TEST(too_many_prims_cannot_become_physical_by_flag_or_link),
        SITE_TEST(a_root_that_is_linked_in_flight_does_not_get_its_old_crc_back),
        SITE_TEST(falling_objects_with_a_sitter_bear_any_edits_and_come_down),
        SITE_TEST(closing_saves_everything_however_many_batches_it_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
