/* The load client's bookkeeping: a benchmark is only as true as this is. */
#include "support/testing.h"

#include "load/chat.h"
#include "load/loopback.h"
#include "load/scene.h"

#include <math.h>

enum { WALKER = 0, WATCHER = 1, FIRST_ID = 70, WALKER_ID = FIRST_ID + WALKER };

static void percentiles_are_never_low_and_barely_high(void **state)
{
    (void)state;
    static struct histogram histogram;
    for (time_us step = 1; step <= 1000; step++)
        histogram_add(&histogram, step * step);
    for (time_us percent = 1; percent < 100; percent++) {
        time_us exact = percent * 10 * percent * 10;
        assert_in_range(histogram_percentile(&histogram, (double)percent), exact,
                        exact + exact / HISTOGRAM_STEPS);
    }
    assert_int_equal(histogram_percentile(&histogram, 100), 1000000);
    histogram_add(&histogram, INT64_MAX);
    histogram_add(&histogram, -1);
    assert_int_equal(histogram.count, 1002);
}

/* These only parse text; nothing is contacted. */
static void only_loopback_addresses_are_allowed(void **state)
{
    (void)state;
    uint32_t ip;
    assert_true(loopback_parse_host("127.0.0.2", &ip));
    assert_int_equal(ip, 0x7F000002);
    assert_false(loopback_parse_host("192.0.2.1", &ip));
    assert_false(loopback_parse_host("0.0.0.0", &ip));
    assert_true(loopback_allows_url("http://localhost:9000/"));
    assert_true(loopback_allows_url("https://127.0.0.1/caps/x"));
    const char *refused[] = {"http://192.0.2.1/", "http://127.0.0.1.invalid/",
                             "http://127.0.0.1@host.invalid/", "ftp://127.0.0.1/", ""};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(loopback_allows_url(refused[i]));
}

static int meet(void **state)
{
    static struct crowd crowd;
    crowd_init(&crowd, 2);
    for (unsigned avatar = 0; avatar < 2; avatar++) {
        crowd.agent_ids[avatar].bytes[0] = (uint8_t)(avatar + 1);
        for (unsigned viewer = 0; viewer < 2; viewer++)
            crowd_introduce(&crowd, viewer, FIRST_ID + avatar, crowd.agent_ids[avatar]);
    }
    crowd.walkers[WALKER].gait = GAIT_WANDER;
    crowd.measuring = true;
    *state = &crowd;
    return 0;
}

static int part(void **state)
{
    crowd_free(*state);
    return 0;
}

/* Makes the walker's next move, and returns the update that a server would then send. */
static struct pose move(struct crowd *crowd, time_us now)
{
    assert_true(crowd_steer(crowd, WALKER, now));
    const struct walker *walker = &crowd->walkers[WALKER];
    float speed = walker->walking ? 3.2F : 0;
    return (struct pose){
        .velocity = {speed * cosf(walker->heading), speed * sinf(walker->heading), 0},
        .rotation_z = sinf(walker->heading / 2),
        .rotation_w = cosf(walker->heading / 2)};
}

static void turn_is_seen_once_heading_and_velocity_both_arrive(void **state)
{
    struct crowd *crowd = *state;
    struct pose turned = move(crowd, 1000), still = turned;
    still.velocity = (lludp_vec3){0};
    crowd_see(crowd, WATCHER, WALKER_ID, &still, (struct stamp){1, 2000});
    assert_int_equal(crowd->others_turns.count, 0);
    crowd_see(crowd, WATCHER, WALKER_ID, &turned, (struct stamp){2, 5000});
    crowd_see(crowd, WATCHER, WALKER_ID, &turned, (struct stamp){3, 9000});
    assert_int_equal(crowd->others_turns.count, 1);
    assert_int_equal(crowd->others_turns.max, 4000);
    assert_int_equal(crowd->own_turns.count, 0);
}

static void superseded_turn_counts_as_stale_until_the_later_one_is_seen(void **state)
{
    struct crowd *crowd = *state;
    move(crowd, 0);
    struct pose second = move(crowd, SECONDS(2));
    crowd_see(crowd, WATCHER, WALKER_ID, &second, (struct stamp){1, SECONDS(3)});
    assert_int_equal(crowd->others_turns.count, 1);
    assert_int_equal(crowd->others_turns.max, SECONDS(1));
    assert_int_equal(crowd->others_staleness.count, 2);
    assert_int_equal(crowd->others_staleness.max, SECONDS(3));
}

static void viewers_disagree_until_the_last_position_arrives(void **state)
{
    struct crowd *crowd = *state;
    const struct pose before = {.position = {10, 0, 0}}, after = {.position = {10.1F, 0, 0}};
    crowd_see(crowd, WALKER, WALKER_ID, &after, (struct stamp){1, 0});
    crowd_see(crowd, WATCHER, WALKER_ID, &before, (struct stamp){1, 0});
    assert_int_equal(crowd_disagreements(crowd), 1);
    crowd_see(crowd, WATCHER, WALKER_ID, &after, (struct stamp){3, 0});
    crowd_see(crowd, WATCHER, WALKER_ID, &before, (struct stamp){2, 0});
    assert_int_equal(crowd_disagreements(crowd), 0);
    crowd_kill(crowd, WATCHER, WALKER_ID);
    assert_int_equal(crowd_disagreements(crowd), 1);
}

static void chat_is_awaited_by_those_in_range_and_heard_once(void **state)
{
    struct crowd *crowd = *state;
    static struct chat chat;
    char near[CHAT_TEXT_MAX], far[CHAT_TEXT_MAX];
    chat_compose(&chat, crowd, WALKER, 2, near);
    crowd->walkers[WATCHER].pose.position.x = 30;
    chat_compose(&chat, crowd, WALKER, 2, far);
    assert_int_equal(chat.unheard, 3);
    const char *heard[] = {near, near, far, "Something else"};
    for (size_t i = 0; i < COUNT_OF(heard); i++)
        chat_hear(&chat, WATCHER, heard[i], clock_us());
    assert_int_equal(chat.unheard, 2);
    assert_int_equal(chat.latency.count, 1);
    chat_free(&chat);
}

static void linkset_is_near_when_its_root_is_and_done_when_all_of_it_came(void **state)
{
    (void)state;
    struct scene scene;
    uint32_t count;
    scene_init(&scene, 1, 3);
    time_us start = scene.epoch;
    scene_describe(&scene, 0, (struct prim){.id = 1, .position = {100, 100, 0}}, start + 1000);
    scene_describe(&scene, 0, (struct prim){.id = 2, .parent_id = 1}, start + 2000);
    scene_describe(&scene, 0, (struct prim){.id = 2, .parent_id = 1}, start + 3000);
    assert_false(scene_is_complete(&scene, 0));
    scene_describe(&scene, 0, (struct prim){.id = 3}, start + 4000);
    assert_true(scene_is_complete(&scene, 0));
    assert_int_equal(scene_time_within(&scene, 0, (lludp_vec3){90, 90, 0}, 32, &count),
                     start + 2000);
    assert_int_equal(count, 2);
    scene_kill(&scene, 0, 1);
    assert_int_equal(scene.held[0], 1);
    scene_free(&scene);
}

static void probe_hits_only_what_was_cached_under_that_crc(void **state)
{
    (void)state;
    struct scene scene;
    scene_init(&scene, 2, 2);
    scene_describe(&scene, 0, (struct prim){.id = 1, .crc = 5, .cached = true}, clock_us());
    scene_describe(&scene, 0, (struct prim){.id = 2, .crc = 5}, clock_us());
    assert_false(scene_probe(&scene, 1, 1, 6, clock_us()));
    assert_false(scene_probe(&scene, 1, 2, 5, clock_us()));
    assert_false(scene_probe(&scene, 1, 3, 5, clock_us()));
    assert_true(scene_probe(&scene, 1, 1, 5, clock_us()));
    assert_int_equal(scene.held[1], 1);
    scene_free(&scene);
}

#define CROWD_TEST(test) cmocka_unit_test_setup_teardown(test, meet, part)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_never_low_and_barely_high),
        cmocka_unit_test(only_loopback_addresses_are_allowed),
        CROWD_TEST(turn_is_seen_once_heading_and_velocity_both_arrive),
        CROWD_TEST(superseded_turn_counts_as_stale_until_the_later_one_is_seen),
        CROWD_TEST(viewers_disagree_until_the_last_position_arrives),
        CROWD_TEST(chat_is_awaited_by_those_in_range_and_heard_once),
        cmocka_unit_test(linkset_is_near_when_its_root_is_and_done_when_all_of_it_came),
        cmocka_unit_test(probe_hits_only_what_was_cached_under_that_crc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
