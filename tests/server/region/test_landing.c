/* Where logins and teleports put people. */
#include <math.h>
#include <stdlib.h>

#include "region/landing.h"
#include "server/world/building.h"
#include "world/telehub.h"

enum { SIZE_M = 256, BITMAP_SIZE = 512 };

static const struct actor OWNER = {.id = {{1}}}, STRANGER = {.id = {{2}}};
static const struct actor MANAGER = {.id = {{3}}, .manages_estate = true};

/* Parcel 1 is OWNER's: the southern quarter. */
static int set_up(void **state)
{
    struct error error;
    struct region *region = calloc(1, sizeof *region);
    assert_non_null(region);
    region->world = world_create(SIZE_M, &error);
    assert_non_null(region->world);
    uint8_t bitmap[BITMAP_SIZE] = {0};
    memset(bitmap, 0xFF, BITMAP_SIZE / 4);
    struct parcel *parcel = parcel_create(&error);
    assert_non_null(parcel);
    parcel->owner_id = OWNER.id;
    assert_true(land_add_parcel(&region->world->land, parcel, (lludp_bytes){bitmap, sizeof bitmap},
                                &error));
    assert_true(land_cover(&region->world->land, "The rest", (lludp_uuid){{9}}, &error));
    *state = region;
    return 0;
}

static int tear_down(void **state)
{
    struct region *region = *state;
    world_destroy(region->world);
    free(region);
    return 0;
}

/* The y at which a teleport to 50, 30 ends, or -1. */
static int teleport(const struct region *region, const struct actor *actor, enum landing_kind kind)
{
    struct account_place place = {.position = {50, 30, 0}};
    struct error error;
    return landing_choose(region, actor, kind, &place, &error) ? (int)place.position.y : -1;
}

static int log_in(const struct region *region, const struct actor *actor, enum landing_kind kind)
{
    struct account_place place = {.position = {50, 30, 0}};
    landing_choose_any(region, actor, kind, &place);
    return (int)place.position.y;
}

static void ban(struct parcel *parcel, const struct actor *actor)
{
    struct error error;
    struct parcel_access *entry = parcel_add_access(parcel, &error);
    assert_non_null(entry);
    *entry = (struct parcel_access){.agent_id = actor->id, .flags = PARCEL_ACCESS_BANNED};
    parcel->flags |= PARCEL_USE_BAN_LIST;
}

static void a_landing_point_or_a_block_binds_only_strangers(void **state)
{
    const struct region *region = *state;
    struct parcel *parcel = land_find_parcel(&region->world->land, 1);
    parcel->landing_position = (lludp_vec3){5, 7, 0};
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), 30);
    parcel->landing_type = PARCEL_LANDING_AT_POINT;
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), 7);
    assert_int_equal(teleport(region, &STRANGER, LANDING_EXACT), 30);
    assert_int_equal(teleport(region, &OWNER, LANDING_ROUTED), 30);
    parcel->landing_type = PARCEL_LANDING_BLOCKED;
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), -1);
    assert_int_equal(log_in(region, &STRANGER, LANDING_ROUTED), SIZE_M / 2);
    assert_int_equal(teleport(region, &MANAGER, LANDING_ROUTED), 30);
}

static void a_telehub_takes_visitors_unless_the_estate_allows_direct_teleports(void **state)
{
    const struct region *region = *state;
    struct telehub *telehub = &region->world->settings.telehub;
    telehub_connect(telehub, add_boxes(region->world, 1));
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), 30);
    region->world->settings.flags &= ~(uint32_t)SETTING_ALLOW_DIRECT_TELEPORT;
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), 20);
    telehub->spawn_count = 3;
    telehub->spawns[0] = (lludp_vec3){0, 100, 0};
    telehub->spawns[1] = (lludp_vec3){30, 21, 0};
    telehub->spawns[2] = (lludp_vec3){0, 50, 0};
    assert_int_equal(teleport(region, &STRANGER, LANDING_ROUTED), 41);
    assert_int_equal(teleport(region, &STRANGER, LANDING_EXACT), 30);
    assert_int_equal(teleport(region, &MANAGER, LANDING_ROUTED), 30);
}

static void a_ban_refuses_a_teleport_and_moves_a_login(void **state)
{
    const struct region *region = *state;
    ban(land_find_parcel(&region->world->land, 1), &STRANGER);
    assert_int_equal(teleport(region, &STRANGER, LANDING_EXACT), -1);
    assert_int_equal(log_in(region, &STRANGER, LANDING_EXACT), SIZE_M / 4);
    assert_true(landing_is_possible(region, &STRANGER));
    ban(land_find_parcel(&region->world->land, 2), &STRANGER);
    assert_false(landing_is_possible(region, &STRANGER));
}

static void any_numbers_give_a_place_in_the_region(void **state)
{
    const struct region *region = *state;
    struct account_place place = {.position = {NAN, 1e30F, -INFINITY}, .look_at = {NAN, 0, 0}};
    struct error error;
    assert_true(landing_choose(region, &STRANGER, LANDING_ROUTED, &place, &error));
    assert_true(world_contains(region->world, place.position) && place.look_at.x == 1);
}

int main(void)
{
#define REGION_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        REGION_TEST(a_landing_point_or_a_block_binds_only_strangers),
        REGION_TEST(a_telehub_takes_visitors_unless_the_estate_allows_direct_teleports),
        REGION_TEST(a_ban_refuses_a_teleport_and_moves_a_login),
        REGION_TEST(any_numbers_give_a_place_in_the_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
