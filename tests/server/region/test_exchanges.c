/* Objects passing between the ground, avatars and inventories, one step at a time, in a region
 * whose thread is not running. */
#include "region/exchanges.h"

#include <stdlib.h>

#include "grid/uploads.h"
#include "region/objects.h"
#include "region/runner.h"
#include "server/region/stored.h"
#include "server/world/building.h"
#include "world/attachments.h"

enum { CHEST = 1, ALL_BUT_COPY = PERMISSION_ALL & ~PERMISSION_COPY };

static const char KEPT[] = "<Future>kept</Future>";

struct site {
    struct scratch *scratch;
    struct region *region;
    struct agent agent;
    size_t shown_count; /* objects that the observer knows */
};

static void count_added(const struct object *object, void *context)
{
    (void)object;
    ((struct site *)context)->shown_count++;
}

static void count_removed(const struct object *object, void *context)
{
    (void)object;
    ((struct site *)context)->shown_count--;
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
    site->agent.session.agent_id = scratch_add_account(scratch, "Ann Tester", NULL, false);
    struct region_config config = {.grid = scratch->grid};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    site->region = region_create(&config, &scratch->error);
    assert_non_null(site->region);
    region_set_observer(site->region, &(struct region_observer){.context = site,
                                                                .avatar_changed = ignore_avatar,
                                                                .object_added = count_added,
                                                                .object_removed = count_removed});
    site->agent.has_arrived = crowd_add(&site->region->crowd, &site->agent.avatar,
                                        (lludp_vec3){128, 128, 0}, (lludp_vec3){1, 0, 0}, 0);
    *state = site;
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    while (site->agent.avatar.attachments)
        wearing_take_off(site->region, site->agent.avatar.attachments);
    assert_true(region_destroy(site->region, &site->scratch->error));
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

static int64_t count_rows(const struct site *site, const char *query)
{
    int64_t count = 0;
    struct scratch *scratch = site->scratch;
    assert_succeeds(scratch,
                    db_query_integer(scratch->db, query, DB_NO_ARGUMENTS, &count, &scratch->error));
    return count;
}

/* Every object here has two prims. */
static void assert_places(const struct site *site, int64_t on_ground, int64_t in_inventory)
{
    assert_int_equal(site->region->world->object_count, on_ground);
    assert_int_equal(parcel_prim_count(site->region->world->land.parcels[0]), 2 * on_ground);
    assert_int_equal(count_rows(site, "SELECT COUNT(*) FROM objects"), on_ground);
    assert_int_equal(count_rows(site, "SELECT COUNT(*) FROM prim_ids"), 2 * on_ground);
    assert_int_equal(count_rows(site, "SELECT COUNT(*) FROM inventory_items WHERE name = 'Box'"),
                     in_inventory);
}

/* Its child has kept XML, and holds an item with these rights. */
static struct object *build(struct site *site, uint32_t contents_rights)
{
    struct scratch *scratch = site->scratch;
    struct object *object = build_boxes(2);
    object->owner_id = site->agent.session.agent_id;
    struct prim *root = object->prims[0], *child = object->prims[1];
    root->permissions = child->permissions = (struct permissions){
        .base = PERMISSION_ALL, .owner = PERMISSION_ALL, .next_owner = PERMISSION_ALL};
    child->kept_id = storage_kept_id(bytes_of_text(KEPT));
    struct prim_item *item = prim_add_item(child, &scratch->error);
    assert_non_null(item);
    *item = (struct prim_item){.name = strdup("Key"),
                               .description = strdup(""),
                               .permissions = {.base = contents_rights, .owner = contents_rights}};
    assert_succeeds(
        scratch,
        prim_set_field(root, PRIM_NAME, bytes_of_text("Box"), &scratch->error) &&
            storage_save_kept(scratch->db, child->kept_id, bytes_of_text(KEPT), &scratch->error) &&
            objects_begin_adding(site->region, object, &scratch->error) &&
            storage_insert_object(scratch->db, &site->region->hold, object, &scratch->error));
    objects_finish_adding(site->region, object, true);
    return object;
}

static bool write_pickup(struct db *db, void *pickup, struct error *error)
{
    return pickup_write(db, pickup, error);
}

static bool write_drop(struct db *db, void *drop, struct error *error)
{
    return drop_write(db, drop, error);
}

static bool begin_pickup(struct site *site, const struct object *object, struct pickup *pickup)
{
    return pickup_begin(site->region, &site->agent, object->prims[1]->local_id,
                        (struct attachment_place){.point = CHEST}, pickup, &site->scratch->error);
}

/* `agent` is NULL to have it leave meanwhile. */
static bool pick_up(struct site *site, const struct object *object, struct agent *agent)
{
    struct scratch *scratch = site->scratch;
    struct pickup pickup;
    assert_succeeds(scratch, begin_pickup(site, object, &pickup));
    const bool is_committed = db_transaction(scratch->db, write_pickup, &pickup, &scratch->error);
    assert_true(pickup_finish(site->region, agent, &pickup, is_committed, &scratch->error));
    return is_committed;
}

static void begin_drop(struct site *site, struct drop *drop)
{
    const uint32_t local_id = object_root(site->agent.avatar.attachments)->local_id;
    assert_succeeds(site->scratch,
                    drop_begin(site->region, &site->agent, local_id, drop, &site->scratch->error));
}

static struct object *drop_one(struct site *site)
{
    struct scratch *scratch = site->scratch;
    struct drop drop;
    begin_drop(site, &drop);
    assert_succeeds(scratch, db_transaction(scratch->db, write_drop, &drop, &scratch->error));
    drop_finish(site->region, &site->agent, &drop, true);
    return drop.on_ground;
}

static void a_dropped_copy_leaves_its_item(void **state)
{
    struct site *site = *state;
    assert_true(pick_up(site, build(site, PERMISSION_ALL), &site->agent));
    assert_places(site, 0, 1);
    drop_one(site);
    assert_places(site, 1, 1);
    assert_true(site->shown_count == 1 && site->region->world->worn_prim_count == 0);
}

static void no_copy_contents_keep_an_object_single_without_taking_its_own_rights(void **state)
{
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    assert_true(pick_up(site, build(site, ALL_BUT_COPY), &site->agent));
    struct wearing wearing = {.owner_id = site->agent.session.agent_id};
    wearing_add(&wearing, site->agent.avatar.attachments->item_id, (struct attachment_place){0});
    wearing_take_off(site->region, site->agent.avatar.attachments);
    wearing_load(scratch->db, &wearing);
    wearing_put_on(site->region, &site->agent, &wearing);
    wearing_free(&wearing);
    assert_succeeds(scratch,
                    db_run(scratch->db, "DELETE FROM kept_xml", DB_NO_ARGUMENTS, &scratch->error));

    const struct object *dropped = drop_one(site);
    assert_places(site, 1, 0);
    assert_int_equal(object_root(dropped)->permissions.owner, PERMISSION_ALL);
    assert_string_equal(dropped->prims[1]->items[0].name, "Key");
    struct buffer kept = {0};
    assert_succeeds(scratch, storage_load_kept(scratch->db, dropped->prims[1]->kept_id, &kept,
                                               &scratch->error));
    assert_memory_equal(kept.data, KEPT, strlen(KEPT));
    buffer_free(&kept);
}

static void a_pickup_past_the_quota_leaves_the_object_where_it_was(void **state)
{
    struct site *site = *state;
    struct scratch *scratch = site->scratch;
    const struct object *object = build(site, PERMISSION_ALL);
    assert_succeeds(scratch, uploads_set_quota(scratch->db, object->owner_id, 1, &scratch->error));
    assert_fails(scratch, pick_up(site, object, &site->agent), ERROR_REFUSED, "quota");
    assert_places(site, 1, 0);
    assert_true(!object->is_reserved && !site->agent.avatar.attachments);
}

static void a_reserved_object_cannot_be_taken_again(void **state)
{
    struct site *site = *state;
    const struct object *object = build(site, PERMISSION_ALL);
    struct pickup first, second;
    assert_true(begin_pickup(site, object, &first));
    assert_fails(site->scratch, begin_pickup(site, object, &second), ERROR_REFUSED, "already");
    assert_true(object->is_reserved);
    pickup_finish(site->region, NULL, &first, false, &site->scratch->error);
}

static void whoever_leaves_during_a_pickup_has_the_item(void **state)
{
    struct site *site = *state;
    build(site, PERMISSION_ALL);
    const struct object *taken = build(site, PERMISSION_ALL);
    const struct object *last = build(site, PERMISSION_ALL);
    assert_true(pick_up(site, taken, NULL));
    assert_true(pick_up(site, last, NULL));
    assert_places(site, 1, 2);
    assert_int_equal(site->shown_count, 1);
}

static void a_drop_that_is_not_committed_is_never_seen(void **state)
{
    struct site *site = *state;
    assert_true(pick_up(site, build(site, ALL_BUT_COPY), &site->agent));
    struct drop drop;
    begin_drop(site, &drop);
    assert_int_equal(site->shown_count, 1);
    drop_finish(site->region, &site->agent, &drop, false);
    assert_places(site, 0, 1);
    drop_one(site);
    assert_places(site, 1, 0);
}

static void a_full_parcel_takes_no_drop(void **state)
{
    struct site *site = *state;
    assert_true(pick_up(site, build(site, PERMISSION_ALL), &site->agent));
    site->region->world->land.parcels[0]->prims[SHARE_OTHER] = WORLD_MAX_PRIMS - 1;
    const uint32_t local_id = object_root(site->agent.avatar.attachments)->local_id;
    struct drop drop;
    assert_fails(site->scratch,
                 drop_begin(site->region, &site->agent, local_id, &drop, &site->scratch->error),
                 ERROR_REFUSED, "parcel is full");
}

static bool attach_boxes(struct site *site, size_t prim_count, struct attachment_place place)
{
    struct object *object = build_boxes(prim_count);
    assert_true(attachment_prepare(object, place.point, &site->scratch->error));
    return wearing_attach(site->region, &site->agent, object, place.replaces,
                          &site->scratch->error);
}

static void a_replacement_that_has_no_room_takes_nothing_off(void **state)
{
    struct site *site = *state;
    struct world *world = site->region->world;
    const struct attachment_place adding = {CHEST, false}, replacing = {CHEST, true};
    assert_true(attach_boxes(site, ATTACHMENTS_MAX_PRIMS / 2 + 1, adding));
    assert_fails(site->scratch, attach_boxes(site, ATTACHMENTS_MAX_PRIMS / 2, adding),
                 ERROR_REFUSED, "take something off");
    assert_true(attach_boxes(site, ATTACHMENTS_MAX_PRIMS / 2, replacing));
    world->id_limits.local_id = world->next_ids.local_id + 100;
    assert_fails(site->scratch, attach_boxes(site, 1, replacing), ERROR_BUSY, "short of ids");
    assert_int_equal(world->worn_prim_count, ATTACHMENTS_MAX_PRIMS / 2);
    assert_null(world_find_prim(world, object_root(site->agent.avatar.attachments)->local_id));
}

static void nothing_is_picked_up_between_two_regions(void **state)
{
    struct site *site = *state;
    const struct object *object = build(site, PERMISSION_ALL);
    struct pickup pickup;
    site->agent.is_packed = true;
    assert_fails(site->scratch, begin_pickup(site, object, &pickup), ERROR_REFUSED, "between two");
    assert_false(object->is_reserved);
}

static void what_is_worn_is_no_longer_temporary(void **state)
{
    struct site *site = *state;
    struct object *object = build(site, PERMISSION_ALL);
    object_root(object)->flags |= LLUDP_OBJECT_TEMPORARY;
    assert_true(pick_up(site, object, &site->agent));
    assert_false(object_has_flag(site->agent.avatar.attachments, LLUDP_OBJECT_TEMPORARY));
}

#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(nothing_is_picked_up_between_two_regions),
        SITE_TEST(what_is_worn_is_no_longer_temporary),
        SITE_TEST(a_dropped_copy_leaves_its_item),
        SITE_TEST(no_copy_contents_keep_an_object_single_without_taking_its_own_rights),
        SITE_TEST(a_pickup_past_the_quota_leaves_the_object_where_it_was),
        SITE_TEST(a_reserved_object_cannot_be_taken_again),
        SITE_TEST(whoever_leaves_during_a_pickup_has_the_item),
        SITE_TEST(a_drop_that_is_not_committed_is_never_seen),
        SITE_TEST(a_full_parcel_takes_no_drop),
        SITE_TEST(a_replacement_that_has_no_room_takes_nothing_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
