/* Parcels' borders: dividing and joining, and what they stop. */
#include "server/region/site.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "region/avatars.h"
#include "region/environment.h"
#include "region/parcel_rows.h"
#include "world/land_rights.h"

SITE_CHANGE(describe, text_replace(&wanted->name, "Quay", 4))
SITE_CHANGE(close_plot, wanted->flags ^= PARCEL_USE_ACCESS_LIST)

static unsigned hearers_of_chat(struct site *site, enum role role)
{
    site->hearers = 0;
    avatars_chat(site->region, &site->agents[role], CHAT_SHOUT, CHAT_PUBLIC_CHANNEL, "Ahoy");
    return site->hearers;
}

static unsigned hearers_of_sound(struct site *site, enum role role)
{
    site->hearers = 0;
    avatars_play_sound(site->region, &site->agents[role], random_uuid(), 1);
    return site->hearers;
}

static void private_chat_and_local_sound_stop_at_the_border(void **state)
{
    enum { ALL = (1 << ROLE_COUNT) - 1, OUTSIDE = 1 << VISITOR };
    struct site *site = *state;
    site_put(site, VISITOR, 94, 110, 0);
    site->plot->see_avatars = false;
    assert_int_equal(hearers_of_chat(site, OWNER), ALL - OUTSIDE);
    assert_int_equal(hearers_of_chat(site, VISITOR), OUTSIDE);
    assert_int_equal(hearers_of_sound(site, STRANGER), ALL);
    site->plot->see_avatars = true;
    site->plot->flags |= PARCEL_SOUND_LOCAL;
    assert_int_equal(hearers_of_chat(site, OWNER), ALL);
    assert_int_equal(hearers_of_sound(site, STRANGER), ALL - OUTSIDE);
    assert_int_equal(hearers_of_sound(site, VISITOR), OUTSIDE);
    site->plot->any_avatar_sounds = false;
    site->plot->group_id = GROUP_ID;
    assert_int_equal(hearers_of_sound(site, STRANGER), 0);
    assert_int_equal(hearers_of_sound(site, MEMBER), ALL - OUTSIDE);
}

static void assert_land_adds_up(const struct world *world)
{
    const struct land *land = &world->land;
    uint32_t areas_m2[CELL_COUNT] = {0}, prims[CELL_COUNT] = {0};
    for (size_t i = 0; i < CELL_COUNT; i++) {
        assert_in_range(land->cells[i], 1, land->parcel_count);
        areas_m2[land->cells[i] - 1] += LAND_CELL_M * LAND_CELL_M;
    }
    for (size_t i = 0; i < world->object_count; i++) {
        const lludp_vec3 at = object_root(world->objects[i])->position;
        prims[land_parcel_at(land, at.x, at.y)->mark - 1] += world->objects[i]->prim_count;
    }
    for (size_t i = 0; i < land->parcel_count; i++) {
        const struct parcel *parcel = land->parcels[i];
        assert_true(parcel->area_m2 > 0 && parcel->area_m2 == areas_m2[i]);
        assert_int_equal(parcel_prim_count(parcel), prims[i]);
        assert_ptr_equal(land_find_parcel(land, parcel->local_id), parcel);
    }
}

static float draw(unsigned *seed, unsigned limit)
{
    return (float)((unsigned)rand_r(seed) % limit);
}

static void any_divisions_and_joins_add_up_and_survive_a_restart(void **state)
{
    struct site *site = *state;
    struct world *world = site->region->world;
    unsigned seed = 7, counts[2] = {0};
    for (size_t i = 0; i < 100; i++)
        site_add_object(site, random_uuid(), 64 + draw(&seed, 96), 64 + draw(&seed, 96));
    for (size_t i = 0; i < EDIT_COUNT; i++) {
        const float west = 64 + draw(&seed, 80), south = 64 + draw(&seed, 80);
        const struct land_rectangle rectangle = {west, south, west + draw(&seed, 20),
                                                 south + draw(&seed, 20)};
        const bool joins = draw(&seed, 3) == 0;
        counts[joins] += (joins ? parcels_join : parcels_divide)(
                             site->region, site_rested(site, GOD), rectangle, site->error) != NULL;
        assert_land_adds_up(world);
        assert_ptr_equal(site->agents[GOD].avatar.parcel, land_parcel_at(&world->land, 110, 110));
    }
    assert_true(counts[0] > 20 && counts[1] > 10);
    struct buffer before = site_picture_land(site);
    site_restart(site);
    site_assert_land_is(site, &before);
    assert_land_adds_up(site->region->world);
}

static bool has_environment(const struct site *site, lludp_uuid parcel_id)
{
    struct environment environment;
    assert_true(environment_load(site->scratch->db, site->region->identity.id, parcel_id,
                                 &environment, site->error));
    environment_free(&environment);
    return environment.is_own;
}

static void a_piece_inherits_the_environment_and_is_listed_until_joined(void **state)
{
    struct site *site = *state;
    struct db *db = site->scratch->db;
    struct environment environment;
    grid_drain(site->scratch->grid);
    assert_true(environment_default(&environment, site->error));
    assert_true(
        environment_save(db, &site->region->hold, site->plot->id, &environment, site->error));
    environment_free(&environment);
    assert_true(describe(site, &site->agents[OWNER]));
    assert_non_null(parcels_divide(site->region, &site->agents[OWNER],
                                   (struct land_rectangle){96, 96, 100, 100}, site->error));
    const lludp_uuid plot_id = site->plot->id;
    const lludp_uuid piece_id = land_parcel_at(&site->region->world->land, 98, 98)->id;
    site_restart(site);
    assert_true(has_environment(site, piece_id));

    lludp_uuid found_id;
    struct place_details details;
    assert_true(parcel_rows_find_id(db, (lludp_uuid){{0}},
                                    region_record_handle(&site->region->record),
                                    (lludp_vec3){97, 99, 0}, &found_id, site->error));
    assert_true(parcel_rows_load_details(db, found_id, &details, site->error));
    assert_true(lludp_uuid_equal(details.parcel.id, piece_id));
    assert_string_equal(details.parcel.name, "Quay");
    assert_true(details.parcel.area_m2 == 16 && details.parcel.position.x == 98);

    assert_non_null(parcels_join(site->region, site_rested(site, OWNER), PLOT, site->error));
    site_restart(site);
    assert_true(has_environment(site, plot_id) && !has_environment(site, piece_id));
    assert_fails(site->scratch, parcel_rows_load_details(db, piece_id, &details, site->error),
                 ERROR_NOT_FOUND, "no such parcel");
}

static lludp_vec3 travel(struct site *site, uint32_t controls, float heading)
{
    struct avatar *avatar = &site->agents[VISITOR].avatar;
    lludp_time_ms now = avatar->body.advanced_ms;
    const lludp_quat turn = {0, 0, sinf(heading / 2), cosf(heading / 2)};
    crowd_steer(&site->region->crowd, avatar,
                &(struct controls){.flags = controls, .rotation = turn}, now);
    for (size_t i = 0; i < 40; i++) {
        crowd_step(&site->region->crowd, now += CROWD_STEP_MS);
        avatars_publish(site->region);
        assert_int_equal(
            land_entry_at(site->region->world, avatar->body.motion.position, avatar->actor),
            LAND_OPEN);
    }
    const lludp_vec3 end = avatar->body.motion.position;
    crowd_steer(&site->region->crowd, avatar, &(struct controls){.rotation = turn}, now);
    return end;
}

static void a_closed_parcel_stops_walkers_and_lets_high_flyers_pass(void **state)
{
    struct site *site = *state;
    const struct avatar *avatar = &site->agents[VISITOR].avatar;
    assert_true(close_plot(site, &site->agents[OWNER]));
    assert_ptr_not_equal(avatar->parcel, site->plot);
    assert_ptr_equal(site->agents[MANAGER].avatar.parcel, site->plot);

    site_put(site, VISITOR, 94, 100, 0);
    site->agents[VISITOR].border_notice = (struct border_notice){0};
    site->collision_count = 0;
    assert_true(travel(site, CONTROL_FORWARD, 0).x > 95);
    assert_int_equal(site->collision_count, 1);
    assert_true(travel(site, CONTROL_FORWARD, 0.8F).y > 105);

    site_put(site, VISITOR, 60, 110, 100);
    const lludp_vec3 above = travel(site, CONTROL_FLY | CONTROL_FORWARD, 0);
    assert_ptr_equal(avatar->parcel, site->plot);
    const lludp_vec3 lowest = travel(site, CONTROL_FLY | CONTROL_DOWN, 0);
    assert_true(lowest.z < above.z && lowest.z > LAND_ACCESS_HEIGHT_M);

    site->region->world->settings.flags |= SETTING_BLOCK_FLY_OVER;
    site_put(site, VISITOR, 60, 110, 100);
    const lludp_vec3 stopped = travel(site, CONTROL_FLY | CONTROL_FORWARD, 0);
    assert_true(stopped.x > 90 && stopped.x < PLOT.west);

    site->plot->flags &= ~(uint32_t)(PARCEL_USE_ACCESS_LIST | PARCEL_ALLOW_FLY);
    travel(site, 0, 0);
    site_put(site, VISITOR, 110, 110, 0);
    const float ground_m = avatar->body.motion.position.z;
    assert_true(travel(site, CONTROL_FLY | CONTROL_UP, 0).z < ground_m + 3);
}

static void a_pass_lets_its_holder_stay_until_it_runs_out(void **state)
{
    struct site *site = *state;
    const struct agent *visitor = &site->agents[VISITOR];
    const struct parcel_access pass = {visitor->actor.id, clock_unix_s() + 3600, 0};
    assert_true(site_list(site, &site->agents[OWNER], PARCEL_ACCESS_ALLOWED, pass));
    site->plot->flags |= PARCEL_USE_ACCESS_LIST | PARCEL_USE_ACCESS_GROUP;
    site->plot->group_id = GROUP_ID;
    parcel_watch_patrol(site->region, 60);
    assert_true(fabs(site->plot->dwell - ROLE_COUNT) < 0.01);
    parcel_watch_patrol(site->region, 0);
    assert_ptr_not_equal(site->agents[STRANGER].avatar.parcel, site->plot);
    assert_ptr_equal(site->agents[MEMBER].avatar.parcel, site->plot);
    assert_ptr_equal(visitor->avatar.parcel, site->plot);
    site->plot->access[0].expires_unix_s = clock_unix_s();
    parcel_watch_patrol(site->region, 0);
    assert_ptr_not_equal(visitor->avatar.parcel, site->plot);

    struct parcel_access *crowd = calloc(PARCEL_MAX_LISTED + 1, sizeof *crowd);
    for (size_t i = 0; i <= PARCEL_MAX_LISTED; i++)
        crowd[i].agent_id = random_uuid();
    assert_fails(site->scratch,
                 land_access_list(site->plot, PARCEL_ACCESS_BANNED, LISTING_ADD, crowd,
                                  PARCEL_MAX_LISTED + 1, site->error),
                 ERROR_REFUSED, "at most");
    assert_int_equal(site->plot->access_count, 1);
    free(crowd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(private_chat_and_local_sound_stop_at_the_border),
        SITE_TEST(any_divisions_and_joins_add_up_and_survive_a_restart),
        SITE_TEST(a_piece_inherits_the_environment_and_is_listed_until_joined),
        SITE_TEST(a_closed_parcel_stops_walkers_and_lets_high_flyers_pass),
        SITE_TEST(a_pass_lets_its_holder_stay_until_it_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
