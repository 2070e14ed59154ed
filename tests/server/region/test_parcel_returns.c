/* The objects on a parcel: lists, returns, room and entry. */
#include "server/region/site.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "server/region/timers.h"
#include "world/land_rights.h"

static void owners_are_listed_and_returned_by_name_or_by_object(void **state)
{
    struct site *site = *state;
    const struct agent *owner = &site->agents[OWNER];
    const lludp_uuid few_id = random_uuid(), many_id = random_uuid();
    struct object *few = site_add_object(site, few_id, 100, 100);
    struct object *first = site_add_object(site, many_id, 100, 100);
    struct object *second = site_add_object(site, many_id, 100, 100);
    struct object *away = site_add_object(site, many_id, 10, 10);
    first->rezzed_unix_s = 5;
    struct object_owner *owners;
    size_t count;
    assert_true(
        parcel_objects_list_owners(site->region, owner, site->plot, &owners, &count, site->error));
    assert_int_equal(count, 2);
    assert_true(lludp_uuid_equal(owners[0].id, many_id) && owners[0].prim_count == 4);
    assert_true(lludp_uuid_equal(owners[1].id, few_id) && owners[1].prim_count == 2);
    assert_int_equal(owners[0].latest_unix_s, second->rezzed_unix_s);
    free(owners);

    const struct object_choice choice = {.owner_ids = &many_id, .owner_count = 1};
    assert_true(parcel_objects_return(site->region, owner, site->plot, &choice, site->error));
    assert_true(first->is_reserved && second->is_reserved);
    const lludp_uuid prim_ids[] = {random_uuid(), few->prims[1]->id, away->prims[0]->id};
    assert_false(parcel_objects_return_named(site->region, owner, prim_ids, 3, site->error));
    assert_false(few->is_reserved);
    assert_true(parcel_objects_return_named(site->region, owner, prim_ids, 2, site->error));
    assert_true(few->is_reserved && !away->is_reserved);
}

static void auto_return_takes_only_others_objects_when_they_are_due(void **state)
{
    struct site *site = *state;
    struct auto_return *auto_return = &site->region->auto_return;
    const uv_handle_t *timer = (uv_handle_t *)&auto_return->timer;
    const lludp_uuid absent_id = scratch_add_account(site->scratch, "Bob Tester", NULL, false);
    struct object *own = site_add_object(site, site->agents[OWNER].actor.id, 100, 100);
    struct object *old = site_add_object(site, absent_id, 100, 100);
    struct object *young = site_add_object(site, absent_id, 100, 100);
    struct object *imported = site_add_object(site, absent_id, 100, 100);
    struct object *seat = site_add_object(site, absent_id, 100, 100);
    struct object *moved = site_add_object(site, absent_id, 10, 10);
    struct object *away = site_add_object(site, absent_id, 10, 10);
    own->rezzed_unix_s = old->rezzed_unix_s = seat->rezzed_unix_s = moved->rezzed_unix_s =
        away->rezzed_unix_s = clock_unix_s() - 3600;
    imported->rezzed_unix_s = 0;
    object_root(moved)->position = object_root(old)->position;
    land_use_update(site->region->world, moved);
    struct avatar *sitter = &site->agents[VISITOR].avatar;
    crowd_seat(&site->region->crowd, sitter,
               &(struct seat){.prim = seat->prims[1], .rotation.w = 1}, clock_now_ms());
    parcel_objects_schedule(site->region);
    assert_false(uv_is_active(timer));

    struct agent *owner = &site->agents[OWNER];
    assert_true(parcel_objects_set_auto_return(site->region, owner, site->plot, 30, site->error));
    fire(&auto_return->timer);
    assert_true(old->is_reserved);
    assert_false(own->is_reserved || young->is_reserved || imported->is_reserved ||
                 seat->is_reserved || moved->is_reserved || away->is_reserved);

    crowd_stand_up(&site->region->crowd, sitter, clock_now_ms());
    fire(&auto_return->timer);
    assert_true(seat->is_reserved);
    /* Were the commit to fail, they would be tried again. */
    assert_true(auto_return->due_unix_s <= clock_unix_s() + AUTO_RETURN_RETRY_S);
    assert_true(storage_insert_object(site->scratch->db, &site->region->hold, old, site->error));
    assert_true(storage_insert_object(site->scratch->db, &site->region->hold, seat, site->error));
    fire(&site->region->returns.timer);
    assert_int_equal(site_count_rows(site, "SELECT count(*) FROM objects"), 0);
    assert_int_equal(
        site_count_rows(site, "SELECT count(*) FROM inventory_items WHERE asset_type = 6"), 1);
    mailbox_deliver(&site->region->mailbox);
    assert_int_equal(parcel_prim_count(site->plot), 8);

    fire(&auto_return->timer);
    assert_int_equal(auto_return->due_unix_s, young->rezzed_unix_s + 1800);
    assert_true(parcel_objects_set_auto_return(site->region, owner, site->plot, 0, site->error));
    assert_false(uv_is_active(timer));
}

static void one_owners_parcels_share_their_room_and_choose_what_enters(void **state)
{
    struct site *site = *state;
    const struct world *world = site->region->world;
    const uint32_t capacity = land_use_capacity(world, 32 * 36);
    site_add_object(site, random_uuid(), 100, 130);
    assert_true(land_has_room(world, site->plot, capacity - 2, site->error));
    assert_false(land_has_room(world, site->plot, capacity - 1, site->error));

    const struct actor *stranger = &site->agents[STRANGER].actor;
    struct object *object = site_add_object(site, stranger->id, 10, 10);
    const lludp_vec3 inside = {100, 100, 30};
    site->plot->flags = PARCEL_ALLOW_GROUP_OBJECT_ENTRY | PARCEL_CREATE_GROUP_OBJECTS;
    site->plot->group_id = GROUP_ID;
    assert_false(land_admits_object(world, object, inside, stranger, site->error));
    assert_false(land_may_build(site->plot, stranger, site->error));
    object->group_id = GROUP_ID;
    assert_true(land_admits_object(world, object, inside, NULL, site->error));
    assert_true(land_may_build(site->plot, &site->agents[MEMBER].actor, site->error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(owners_are_listed_and_returned_by_name_or_by_object),
        SITE_TEST(auto_return_takes_only_others_objects_when_they_are_due),
        SITE_TEST(one_owners_parcels_share_their_room_and_choose_what_enters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
