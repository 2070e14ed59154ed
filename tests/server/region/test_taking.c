/* Takes, rezzes, returns, temporary objects and the start of crossings, one step at a time, in a
 * region whose thread is not running; and what the check of the database makes of damage. */
#include "region/taking.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "formats/object_asset.h"
#include "grid/former_ids.h"
#include "grid/uploads.h"
#include "region/object_items.h"
#include "region/objects.h"
#include "region/placement.h"
#include "region/rezzing.h"
#include "region/runner.h"
#include "region/soundness.h"
#include "region/temporaries.h"
#include "server/region/stored.h"
#include "server/region/timers.h"
#include "server/world/building.h"

enum { ALL_BUT_COPY = PERMISSION_ALL & ~PERMISSION_COPY };

struct site {
    struct scratch *scratch;
    struct region *region;
    struct agent agent;
    lludp_uuid admin_id;
    lludp_uuid item_id; /* the latest */
    size_t notice_count, noticed_objects;
};

static void ignore_object(const struct object *object, void *context)
{
    (void)object, (void)context;
}

static void ignore_change(const struct prim *prim, unsigned what, void *context)
{
    (void)prim, (void)what, (void)context;
}

static void ignore_avatar(struct agent *agent, unsigned changes, void *context)
{
    (void)agent, (void)changes, (void)context;
}

static void note_item(struct agent *owner, const struct inventory_item *item)
{
    ((struct site *)owner->viewer)->item_id = item->id;
}

static void note_return(struct agent *owner, const char *text)
{
    struct site *site = owner->viewer;
    site->notice_count++;
    site->noticed_objects += strtoul(text, NULL, 10);
}

static int set_up(void **state)
{
    struct site *site = calloc(1, sizeof *site);
    assert_non_null(site);
    assert_int_equal(scratch_setup_world(state), 0);
    struct scratch *scratch = site->scratch = *state;
    site->admin_id = scratch_add_account(scratch, "Ann Tester", NULL, true);
    struct agent *agent = &site->agent;
    agent->actor.id = agent->session.agent_id =
        scratch_add_account(scratch, "Bob Tester", NULL, false);
    agent->viewer = site;
    struct region_config config = {.grid = scratch->grid};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    site->region = region_create(&config, &scratch->error);
    assert_non_null(site->region);
    region_set_observer(site->region, &(struct region_observer){.context = site,
                                                                .avatar_changed = ignore_avatar,
                                                                .object_added = ignore_object,
                                                                .object_removed = ignore_object,
                                                                .prim_changed = ignore_change,
                                                                .item_received = note_item,
                                                                .agent_told = note_return});
    agent->has_arrived = crowd_add(&site->region->crowd, &agent->avatar, (lludp_vec3){128, 128, 0},
                                   (lludp_vec3){1, 0, 0}, 0);
    TAILQ_INSERT_TAIL(&site->region->agents, agent, among_agents);
    *state = site;
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    assert_true(region_destroy(site->region, &site->scratch->error));
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

static void ignore_finding(const struct soundness *soundness, enum finding kind, const char *text)
{
    (void)soundness, (void)kind, (void)text;
}

static struct soundness check(const struct site *site)
{
    struct soundness found = {.report = ignore_finding};
    assert_succeeds(site->scratch,
                    soundness_check(site->scratch->db, &found, &site->scratch->error));
    return found;
}

static size_t count_items(const struct site *site, lludp_uuid owner_id)
{
    int64_t count = 0;
    assert_true(db_query_integer(site->scratch->db,
                                 "SELECT count(*) FROM inventory_items WHERE owner_id = $1",
                                 DB_ARGUMENTS(db_uuid(owner_id)), &count, &site->scratch->error));
    return (size_t)count;
}

static void assert_places(const struct site *site, size_t on_ground, size_t in_inventory)
{
    const struct world *world = site->region->world;
    const struct soundness found = check(site);
    assert_int_equal(found.finding_counts[FINDING_DAMAGE], 0);
    assert_int_equal(found.object_count, on_ground);
    assert_int_equal(world->object_count, on_ground);
    for (size_t i = 0; i < on_ground; i++)
        assert_false(world->objects[i]->is_reserved);
    assert_int_equal(count_items(site, site->agent.actor.id), in_inventory);
}

static bool write_built(struct db *db, void *context, struct error *error)
{
    const struct region *region = context;
    bool is_written = true;
    for (size_t i = 0; is_written && i < region->world->object_count; i++) {
        const struct object *object = region->world->objects[i];
        is_written =
            !object->is_reserved || storage_insert_object(db, &region->hold, object, error);
    }
    return is_written;
}

/* Gives the last. */
static struct object *build(struct site *site, size_t count, lludp_uuid owner_id, uint32_t rights)
{
    struct scratch *scratch = site->scratch;
    const struct world *world = site->region->world;
    for (size_t i = 0; i < count; i++) {
        struct object *object = build_boxes(1);
        object->owner_id = owner_id;
        object_root(object)->permissions = (struct permissions){rights, rights, 0, 0, rights};
        assert_succeeds(scratch, objects_begin_adding(site->region, object, &scratch->error));
    }
    assert_succeeds(scratch,
                    db_transaction(scratch->db, write_built, site->region, &scratch->error));
    for (size_t i = world->object_count - count; i < world->object_count; i++)
        objects_finish_adding(site->region, world->objects[i], true);
    return world->objects[world->object_count - 1];
}

static bool write_taking(struct db *db, void *taking, struct error *error)
{
    return taking_write(db, taking, error);
}

static bool take_all(struct site *site, enum taking_kind kind)
{
    struct region *region = site->region;
    struct error *error = &site->scratch->error;
    struct taking taking = {.kind = kind, .agent_id = site->agent.actor.id};
    for (size_t i = 0; i < region->world->object_count; i++)
        assert_true(taking_add(region, &site->agent, &taking,
                               object_root(region->world->objects[i]), error));
    bool is_taken = true;
    while (is_taken && !taking_is_done(&taking)) {
        assert_true(taking_begin(region, &taking, error));
        is_taken = db_transaction(site->scratch->db, write_taking, &taking, error);
        taking_finish(region, &taking, is_taken);
    }
    site->item_id = taking.item.item.id;
    taking_free(region, &taking);
    return is_taken;
}

static void begin_restoring(struct site *site, struct rezzing *rezzing)
{
    struct scratch *scratch = site->scratch;
    *rezzing = (struct rezzing){.request = {.item_id = site->item_id, .restores = true}};
    assert_succeeds(scratch,
                    rezzing_prepare(site->region, &site->agent, rezzing, &scratch->error) &&
                        rezzing_load(scratch->db, rezzing, &scratch->error) &&
                        rezzing_begin(site->region, &site->agent, rezzing, &scratch->error));
}

static bool write_rezzing(struct db *db, void *rezzing, struct error *error)
{
    return rezzing_write(db, rezzing, error);
}

static bool finish_restoring(struct site *site, struct rezzing *rezzing)
{
    const bool is_rezzed =
        db_transaction(site->scratch->db, write_rezzing, rezzing, &site->scratch->error);
    rezzing_finish(site->region, &site->agent, rezzing, is_rezzed);
    rezzing_free(rezzing);
    return is_rezzed;
}

static void commit_batch(struct site *site)
{
    fire(&site->region->returns.timer);
    grid_drain(site->scratch->grid);
    mailbox_deliver(&site->region->mailbox);
}

/* Gives the number of batches. */
static size_t return_all(struct site *site)
{
    struct region *region = site->region;
    for (size_t i = 0; i < region->world->object_count; i++) {
        assert_true(returns_send_back(region, region->world->objects[i], "of a test"));
        assert_false(returns_send_back(region, region->world->objects[i], "of a test"));
    }
    size_t count = 0;
    for (; uv_is_active((uv_handle_t *)&region->returns.timer); count++)
        commit_batch(site);
    return count;
}

static void of_two_overlapping_rezzes_of_a_no_copy_item_one_fails(void **state)
{
    struct site *site = *state;
    build(site, 1, site->agent.actor.id, ALL_BUT_COPY);
    assert_true(take_all(site, TAKING_TAKE));
    struct rezzing first, second;
    begin_restoring(site, &first);
    begin_restoring(site, &second);
    assert_true(finish_restoring(site, &second));
    assert_false(finish_restoring(site, &first));
    assert_places(site, 1, 0);
}

static void objects_that_are_taken_together_keep_their_own_rights(void **state)
{
    struct site *site = *state;
    build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    build(site, 1, site->agent.actor.id, ALL_BUT_COPY);
    assert_true(take_all(site, TAKING_TAKE));
    assert_places(site, 0, 1);
    struct rezzing rezzing;
    begin_restoring(site, &rezzing);
    assert_true(finish_restoring(site, &rezzing));
    assert_places(site, 2, 0);
    struct object *const *objects = site->region->world->objects;
    assert_int_equal(object_root(objects[0])->permissions.owner, PERMISSION_ALL);
    assert_int_equal(object_root(objects[1])->permissions.owner, ALL_BUT_COPY);
}

static void more_objects_than_an_item_holds_make_two(void **state)
{
    struct site *site = *state;
    build(site, OBJECT_ASSET_MAX_OBJECTS + 1, site->agent.actor.id, PERMISSION_ALL);
    assert_true(take_all(site, TAKING_TAKE));
    assert_places(site, 0, 2);
}

static void a_full_quota_stops_a_take_but_no_deletion_or_return(void **state)
{
    struct site *site = *state;
    const lludp_uuid id = site->agent.actor.id;
    assert_true(uploads_set_quota(site->scratch->db, id, 0, &site->scratch->error));
    build(site, 2, id, PERMISSION_ALL);
    assert_fails(site->scratch, take_all(site, TAKING_TAKE), ERROR_REFUSED, "quota");
    assert_places(site, 2, 0);
    assert_true(take_all(site, TAKING_DELETE));
    build(site, 1, id, PERMISSION_ALL);
    return_all(site);
    assert_places(site, 0, 2);
}

static void nothing_is_rezzed_once_deletions_have_passed_the_quota(void **state)
{
    struct site *site = *state;
    assert_true(
        uploads_set_quota(site->scratch->db, site->agent.actor.id, 1, &site->scratch->error));
    build(site, 1, site->agent.actor.id, ALL_BUT_COPY);
    assert_true(take_all(site, TAKING_DELETE));
    struct rezzing rezzing;
    begin_restoring(site, &rezzing);
    assert_fails(site->scratch, finish_restoring(site, &rezzing), ERROR_REFUSED,
                 "past their quota");
    assert_places(site, 0, 1);
}

static void a_full_inventory_does_not_keep_objects_from_being_returned(void **state)
{
    struct site *site = *state;
    build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    assert_true(db_run(site->scratch->db,
                       "INSERT INTO inventory_sizes (owner_id, item_count) VALUES ($1, $2)",
                       DB_ARGUMENTS(db_uuid(site->agent.actor.id), db_integer(INVENTORY_MAX_ITEMS)),
                       &site->scratch->error));
    assert_fails(site->scratch, take_all(site, TAKING_TAKE), ERROR_REFUSED, "limit");
    return_all(site);
    assert_int_equal(site->region->world->object_count, 0);
    assert_int_equal(count_items(site, site->agent.actor.id), 1);
}

static void an_object_that_fits_in_no_item_does_not_hold_up_the_return_of_others(void **state)
{
    struct site *site = *state;
    build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    struct prim *bloated = object_root(build(site, 1, site->agent.actor.id, PERMISSION_ALL));
    static char name[ASSET_MAX_BYTES / OBJECT_ITEM_MAX_PARTS];
    memset(name, 'a', sizeof name - 1);
    for (size_t i = 0; i < OBJECT_ITEM_MAX_PARTS; i++)
        *prim_add_item(bloated, &site->scratch->error) =
            (struct prim_item){.name = strdup(name), .description = strdup("")};
    assert_int_equal(return_all(site), 2);
    assert_places(site, 1, 1);
}

/* Its contents are the owner's to copy, but not the next owner's. */
static uint32_t rights_inside_after_rez(struct site *site, lludp_uuid packer_id, uint32_t flags)
{
    struct scratch *scratch = site->scratch;
    struct object *object = build_boxes(1);
    const struct permissions masks = {PERMISSION_ALL, PERMISSION_ALL, 0, 0, ALL_BUT_COPY};
    object->owner_id = packer_id;
    object_root(object)->permissions = masks;
    *prim_add_item(object_root(object), &scratch->error) =
        (struct prim_item){.name = strdup("Key"), .description = strdup(""), .permissions = masks};
    struct kept_item packed;
    assert_succeeds(scratch, object_item_pack(scratch->db, OBJECT_SET_OF(object),
                                              &(struct packing){.owner_id = site->agent.actor.id},
                                              &packed, &scratch->error));
    object_destroy(object);
    packed.item.flags |= flags;
    object = object_item_load(scratch->db, &packed.item, &scratch->error);
    assert_non_null(object);
    const uint32_t rights = object_root(object)->items[0].permissions.owner;
    object_destroy(object);
    return rights;
}

static void what_its_owner_packed_under_a_former_id_keeps_its_rights(void **state)
{
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    const lludp_uuid id = site->agent.actor.id, former_id = random_uuid();
    assert_true(former_ids_add(scratch->db, id, former_id, &scratch->error) &&
                former_ids_add(scratch->db, id, site->admin_id, &scratch->error));
    assert_int_equal(rights_inside_after_rez(site, former_id, 0), PERMISSION_ALL);
    assert_int_equal(rights_inside_after_rez(site, former_id, ITEM_PASSED_ON), ALL_BUT_COPY);
    assert_int_equal(rights_inside_after_rez(site, random_uuid(), 0), ALL_BUT_COPY);
    assert_int_equal(rights_inside_after_rez(site, site->admin_id, 0), ALL_BUT_COPY);
}

static void returns_go_in_batches_and_the_owner_is_told_once(void **state)
{
    struct site *site = *state;
    build(site, RETURNS_BATCH_OBJECTS, site->agent.actor.id, PERMISSION_ALL);
    build(site, 1, site->admin_id, PERMISSION_ALL);
    build(site, 2, site->agent.actor.id, PERMISSION_ALL);
    assert_int_equal(return_all(site), 3);
    assert_places(site, 0, 2);
    assert_int_equal(count_items(site, site->admin_id), 1);
    assert_true(site->notice_count == 1 && site->noticed_objects == RETURNS_BATCH_OBJECTS + 2);
}

static void what_belongs_to_no_account_is_returned_to_the_estate(void **state)
{
    struct site *site = *state;
    build(site, 1, random_uuid(), PERMISSION_ALL);
    return_all(site);
    assert_places(site, 0, 0);
    assert_int_equal(count_items(site, site->admin_id), 1);
}

static void a_return_that_cannot_be_committed_leaves_the_objects(void **state)
{
    struct site *site = *state;
    build(site, RETURNS_BATCH_OBJECTS + 1, site->agent.actor.id, PERMISSION_ALL);
    site->region->hold.epoch--;
    assert_int_equal(return_all(site), 1);
    site->region->hold.epoch++;
    assert_places(site, RETURNS_BATCH_OBJECTS + 1, 0);
    assert_int_equal(site->notice_count, 0);
}

static void set_temporary(struct site *site, struct object *object, bool is_temporary)
{
    object_root(object)->flags = is_temporary ? LLUDP_OBJECT_TEMPORARY : 0;
    placement_update(site->region, object);
}

static void a_temporary_object_expires_unless_the_flag_is_cleared(void **state)
{
    struct site *site = *state;
    uv_timer_t *timer = &site->region->temporaries_timer;
    struct object *doomed = build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    struct object *spared = build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    assert_false(uv_is_active((uv_handle_t *)timer));
    set_temporary(site, doomed, true);
    set_temporary(site, spared, true);
    fire(timer);
    assert_places(site, 2, 0);

    doomed->expires_ms = spared->expires_ms = 1;
    set_temporary(site, spared, false);
    fire(timer);
    commit_batch(site);
    assert_places(site, 1, 0);
    assert_ptr_equal(site->region->world->objects[0], spared);
    fire(timer);
    assert_false(uv_is_active((uv_handle_t *)timer));
}

static bool send_east(struct site *site, struct object *object, lludp_uuid sender_id)
{
    struct region *region = site->region;
    struct neighbourhood *around = &region->neighbourhood;
    if (!around->at) {
        around->at = calloc(++around->count, sizeof *around->at);
        assert_non_null(around->at);
        *around->at = (struct neighbour){.id = random_uuid(),
                                         .x_m = region->identity.x_m + REGIONS_CELL_M,
                                         .y_m = region->identity.y_m,
                                         .size_m = REGIONS_CELL_M,
                                         .is_running = true};
    }
    const struct transform over = {.has_position = true, .is_whole = true, .position = {260, 9, 9}};
    return convoys_send(region, (struct convoy_sender){.id = sender_id}, object, &over,
                        (struct object_passage){0}, &site->scratch->error);
}

static void past_the_limits_of_crossings_an_object_stays_free(void **state)
{
    struct site *site = *state;
    struct convoys *convoys = &site->region->convoys;
    const lludp_uuid own_id = site->agent.actor.id;
    struct object *last = build(site, CONVOYS_MAX_UNDER_WAY + 1, own_id, PERMISSION_ALL);
    for (int i = 0; i < CONVOYS_MAX_UNDER_WAY; i++)
        assert_true(send_east(site, site->region->world->objects[i], i ? random_uuid() : own_id));
    assert_fails(site->scratch, send_east(site, last, random_uuid()), ERROR_REFUSED, "too much");
    convoys->allowance.full_at_ms = LLUDP_NEVER / 2;
    assert_fails(site->scratch, send_east(site, last, own_id), ERROR_REFUSED, "too much");
    assert_false(last->is_reserved || last->is_in_transit);

    convoys->allowance = (struct allowance){0};
    assert_true(send_east(site, last, own_id));
    assert_int_equal(convoys->count, CONVOYS_MAX_UNDER_WAY);
}

static void a_temporary_object_takes_its_remaining_life_across_a_border(void **state)
{
    enum { LIFE_MS = TEMPORARY_LIFE_MS * 3 / 4 };
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    struct object *object = build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    set_temporary(site, object, true);
    object->expires_ms = clock_now_ms() + LIFE_MS;
    assert_true(send_east(site, object, site->agent.actor.id));
    fire(&site->region->convoys.agenda.timer);
    grid_drain(scratch->grid);

    struct db_rows *rows = db_query(scratch->db, "SELECT convoy_id FROM object_offers",
                                    DB_NO_ARGUMENTS, &scratch->error);
    assert_true(db_next(rows));
    const lludp_uuid convoy_id = db_column_uuid(rows, 0);
    struct object_offer offer = {0};
    size_t count = 0;
    assert_succeeds(
        scratch, db_finish(rows, &scratch->error) &&
                     convoy_rows_read(scratch->db, convoy_id, &offer, 1, &count, &scratch->error));
    assert_non_null(offer.object);
    assert_in_range(offer.passage.life_ms, 1, LIFE_MS);

    temporaries_resume(site->region, offer.object, offer.passage.life_ms);
    temporaries_note(site->region, offer.object);
    assert_in_range(offer.object->expires_ms, object->expires_ms, clock_now_ms() + LIFE_MS);
    assert_in_range(uv_timer_get_due_in(&site->region->temporaries_timer), 1, LIFE_MS);
    object_destroy(offer.object);
}

struct damage {
    struct site *site;
    const char *sql;
    struct soundness found;
};

/* It fails, so that the damage is undone. */
static bool check_damaged(struct db *db, void *context, struct error *error)
{
    struct damage *damage = context;
    assert_true(db_run(db,
                       scratch_uses_postgres() ? "SET LOCAL session_replication_role = replica"
                                               : "PRAGMA defer_foreign_keys = ON",
                       DB_NO_ARGUMENTS, error) &&
                db_run(db, damage->sql, DB_NO_ARGUMENTS, error));
    damage->found = check(damage->site);
    return error_set(error, "undone");
}

static struct soundness check_after(struct site *site, const char *sql)
{
    struct damage damage = {.site = site, .sql = sql};
    assert_false(db_transaction(site->scratch->db, check_damaged, &damage, &site->scratch->error));
    return damage.found;
}

static void the_check_finds_each_kind_of_damage(void **state)
{
    static const char *const DAMAGE[] = {
        "DELETE FROM prim_ids",
        "DELETE FROM objects",
        "UPDATE objects SET id = region_id",
        "UPDATE objects SET record = substr(record, 1, 9)",
        "UPDATE worlds SET local_id_limit = 1",
        "UPDATE inventory_items SET folder_id = asset_id",
        "UPDATE inventory_sizes SET item_count = item_count + 1",
        "DELETE FROM asset_chunks",
        "UPDATE asset_chunks SET data = content_hash",
    };
    struct site *site = *state;
    build(site, 1, site->agent.actor.id, PERMISSION_ALL);
    assert_true(take_all(site, TAKING_COPY));
    for (size_t i = 0; i < COUNT_OF(DAMAGE); i++) {
        if (check_after(site, DAMAGE[i]).finding_counts[FINDING_DAMAGE] == 0)
            fail_msg("nothing was found after: %s", DAMAGE[i]);
    }
    assert_int_equal(check_after(site, "DELETE FROM assets").finding_counts[FINDING_MISSING_ASSET],
                     1);
    assert_places(site, 1, 1);
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(of_two_overlapping_rezzes_of_a_no_copy_item_one_fails),
        SITE_TEST(objects_that_are_taken_together_keep_their_own_rights),
        SITE_TEST(more_objects_than_an_item_holds_make_two),
        SITE_TEST(a_full_quota_stops_a_take_but_no_deletion_or_return),
        SITE_TEST(nothing_is_rezzed_once_deletions_have_passed_the_quota),
        SITE_TEST(a_full_inventory_does_not_keep_objects_from_being_returned),
        SITE_TEST(an_object_that_fits_in_no_item_does_not_hold_up_the_return_of_others),
        SITE_TEST(what_its_owner_packed_under_a_former_id_keeps_its_rights),
        SITE_TEST(returns_go_in_batches_and_the_owner_is_told_once),
        SITE_TEST(what_belongs_to_no_account_is_returned_to_the_estate),
        SITE_TEST(a_return_that_cannot_be_committed_leaves_the_objects),
        SITE_TEST(a_temporary_object_expires_unless_the_flag_is_cleared),
        SITE_TEST(past_the_limits_of_crossings_an_object_stays_free),
        SITE_TEST(a_temporary_object_takes_its_remaining_life_across_a_border),
        SITE_TEST(the_check_finds_each_kind_of_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
