/* Notices, and the list of who is where. */
#include "grid/post.h"
#include "grid/regions.h"
#include "grid/visits.h"
#include "server/scratch.h"

struct office {
    struct db *db;
    struct post_box box;
    lludp_uuid account_id;
    char heard[16]; /* the first letter of each alert */
    unsigned attempts;
    enum error_kind first_failure;
};

static bool take(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes body, void *context)
{
    struct office *office = context;
    lludp_llsd *map;
    assert_true(kind == NOTICE_ALERT && lludp_uuid_equal(recipient_id, office->account_id));
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, body, &map), LLUDP_OK);
    office->heard[strlen(office->heard)] = lludp_llsd_as_string(lludp_llsd_get(map, "text"))[0];
    lludp_llsd_free(map);
    return true;
}

static bool send_two(struct db *db, void *context, struct error *error)
{
    struct office *office = context;
    const size_t earlier = strlen(office->heard);
    assert_true(post_alert(db, office->account_id, "a", error));
    assert_true(post_alert(db, office->account_id, "b", error));
    assert_int_equal(strlen(office->heard), earlier);
    return office->attempts++ > 0 || error_set_kind(error, office->first_failure, "not now");
}

static void open_office(struct office *office, struct scratch *scratch)
{
    struct region_record region;
    struct error error;
    *office =
        (struct office){.db = grid_db(scratch->grid),
                        .account_id = scratch_add_account(scratch, "Ann Tester", NULL, false)};
    assert_true(regions_find_default(office->db, &region, &error));
    office->box = (struct post_box){region.id, take, office, NULL};
    post_add_box(grid_post(scratch->grid), &office->box);
    assert_true(visits_begin(office->db, office->account_id, region.id, &error));
}

static void notices_arrive_in_order_once_and_only_after_their_commit(void **state)
{
    struct office office;
    struct error error;
    open_office(&office, *state);
    office.first_failure = ERROR_REFUSED;
    assert_false(db_transaction(office.db, send_two, &office, &error));
    assert_string_equal(office.heard, "");
    office.attempts = 0;
    office.first_failure = ERROR_BUSY;
    assert_true(db_transaction(office.db, send_two, &office, &error));
    assert_string_equal(office.heard, "ab");
    assert_false(post_alert(office.db, office.account_id, "outside a transaction", &error));
    post_remove_box(grid_post(((struct scratch *)*state)->grid), &office.box);
    assert_true(db_transaction(office.db, send_two, &office, &error));
    assert_string_equal(office.heard, "ab");
}

static void leaving_one_region_does_not_end_a_visit_to_another(void **state)
{
    struct office office;
    struct error error;
    open_office(&office, *state);
    office.attempts = 1;
    assert_true(visits_end(office.db, office.account_id, (lludp_uuid){{7}}, &error));
    assert_true(db_transaction(office.db, send_two, &office, &error));
    assert_true(visits_end_all(office.db, office.box.region_id, &error));
    assert_true(db_transaction(office.db, send_two, &office, &error));
    assert_string_equal(office.heard, "ab");
    struct whereabouts whereabouts;
    assert_true(visits_find(office.db, office.account_id, &whereabouts, &error));
    assert_true(!whereabouts.is_online && whereabouts.arrived_unix_s > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(notices_arrive_in_order_once_and_only_after_their_commit),
        WORLD_TEST(leaving_one_region_does_not_end_a_visit_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
