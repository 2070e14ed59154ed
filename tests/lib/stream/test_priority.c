/* The order in which a narrow throttle is spent. */
#include "lib/sim/sim.h"

enum { NARROW_BITS_PER_S = 200000, CROWD = 1500 };

static struct viewer *narrow_viewer(struct sim *sim)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->throttle_bits_per_s = NARROW_BITS_PER_S;
    return viewer;
}

/* The scene is released only once the library knows the camera and the throttle. */
static struct viewer *release_scene(struct viewer *viewer, lludp_time_ms duration_ms)
{
    viewer->no_handshake_reply = true;
    sim_enter(viewer);
    viewer_reply_to_handshake(viewer);
    sim_run(viewer->sim, duration_ms);
    return viewer;
}

static void assert_sent_before(struct viewer *viewer, const struct thing *first,
                               const struct thing *second)
{
    assert_true(viewer_tally(viewer, first)->rank > 0);
    assert_in_range(viewer_tally(viewer, first)->rank, 1, viewer_tally(viewer, second)->rank - 1);
}

static void own_avatar_comes_first_then_avatars_and_attachments_then_prims(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *prim = scene_add_prim(sim, NULL, (lludp_vec3){129, 128, 25});
    struct thing *avatar = scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){200, 128, 25});
    struct thing *hat = scene_add_attachment(sim, avatar, 2);
    struct viewer *viewer = release_scene(narrow_viewer(sim), 2000);
    assert_sent_before(viewer, viewer_avatar(viewer), avatar);
    assert_sent_before(viewer, avatar, hat);
    assert_sent_before(viewer, hat, prim);
}

static void prims_go_by_distance_size_and_direction_and_roots_before_children(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *far = scene_add_prim(sim, NULL, (lludp_vec3){248, 136, 25});
    struct thing *behind = scene_add_prim(sim, NULL, (lludp_vec3){56, 136, 25});
    struct thing *ahead = scene_add_prim(sim, NULL, (lludp_vec3){200, 136, 25});
    struct thing *near = scene_add_prim(sim, NULL, (lludp_vec3){134, 130, 25});
    struct thing *child = scene_add_prim(sim, near, (lludp_vec3){0, 0, 1});
    struct thing *large = scene_draft(sim, NULL, (lludp_vec3){248, 120, 25});
    large->entity.scale = (lludp_vec3){30, 30, 30};
    scene_add(sim, large);
    struct viewer *viewer = release_scene(narrow_viewer(sim), 2000);
    assert_sent_before(viewer, near, child);
    assert_sent_before(viewer, child, ahead);
    assert_sent_before(viewer, ahead, far);
    assert_sent_before(viewer, ahead, behind);
    assert_sent_before(viewer, large, far);
}

/* In per cent. */
static unsigned share_sent_within(struct viewer *viewer, lludp_vec3 centre, float radius_m)
{
    unsigned all = 0;
    unsigned sent = 0;
    for (uint32_t id = 1; id <= CROWD; id++) {
        const struct thing *prim = scene_at(viewer->sim, id);
        lludp_vec3 at = prim->entity.motion.position;
        if (hypotf(at.x - centre.x, at.y - centre.y) <= radius_m) {
            all++;
            sent += viewer_tally(viewer, prim)->rank > 0;
        }
    }
    assert_true(all > 0);
    return 100 * sent / all;
}

static void the_order_follows_the_camera(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, CROWD);
    struct viewer *viewer = narrow_viewer(sim);
    viewer->throttle_bits_per_s /= 2;
    const lludp_vec3 corner = {225, 225, 25};
    viewer->start = viewer->camera = (lludp_vec3){30, 30, 25};
    release_scene(viewer, 2000);
    assert_int_equal(share_sent_within(viewer, viewer->camera, 24), 100);
    assert_int_equal(share_sent_within(viewer, corner, 24), 0);
    viewer->camera = corner;
    sim_run(sim, 3500);
    assert_int_equal(share_sent_within(viewer, corner, 24), 100);
    assert_true(share_sent_within(viewer, corner, 400) < 70);
}

static void a_linkset_that_moves_to_where_the_tour_has_been_arrives_whole(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    scene_scatter(sim, CROWD);
    struct thing *root = scene_add_prim(sim, NULL, (lludp_vec3){5, 5, 25});
    struct thing *child = scene_add_prim(sim, root, (lludp_vec3){0, 0, 1});
    struct viewer *viewer = release_scene(narrow_viewer(sim), 2000);
    assert_false(viewer_shows(viewer, root));
    root->entity.motion.position = viewer->camera;
    scene_moved(sim, root);
    sim_run(sim, 3000);
    assert_true(viewer_shows(viewer, child));
}

static float northernmost_first(const lludp_viewpoint *viewpoint, const lludp_subject *subject,
                                void *context)
{
    assert_true(viewpoint && context);
    return 256 - subject->high.y;
}

static void a_host_can_supply_the_priority(void **state)
{
    lludp_region_config config = sim_config();
    config.host.priority = northernmost_first;
    struct sim *sim = sim_open(state, &config);
    scene_scatter(sim, CROWD);
    struct viewer *viewer = release_scene(narrow_viewer(sim), 1500);
    assert_int_equal(share_sent_within(viewer, (lludp_vec3){128, 256, 25}, 24), 100);
    assert_int_equal(share_sent_within(viewer, viewer->camera, 24), 0);
}

static void changes_to_one_entity_merge_and_cost_no_memory(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    struct thing *prim = scene_add_prim(sim, NULL, viewer->start);
    sim_run(sim, 1000);
    size_t heap_before = heap_bytes();
    for (unsigned i = 0; i < 10000; i++) {
        prim->entity.motion.position.z = (float)(i % 100);
        scene_moved(sim, prim);
        prim->entity.material = i % 8;
        scene_changed(sim, prim, i % 2 ? LLUDP_CHANGED_DESCRIPTION : LLUDP_CHANGED_TEXTURES);
    }
    assert_true(heap_bytes() < heap_before + 4096);
    sim_run(sim, 1000);
    const struct tally *tally = viewer_tally(viewer, prim);
    assert_int_equal(tally->fulls + tally->compressed + tally->terse, 2);
    assert_same_scene(viewer);
}

static void jostle(struct sim *sim, struct thing *thing)
{
    thing->entity.motion.position.z += thing->entity.motion.position.z > 25 ? -1.0F : 1.0F;
    scene_moved(sim, thing);
}

static void a_crowd_that_overloads_the_throttle_starves_nothing(void **state)
{
    enum { AVATARS = 60, PRIMS = 100 };
    struct sim *sim = sim_open(state, NULL);
    for (unsigned i = 0; i < AVATARS; i++)
        scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){i ? 129 : 250, i ? 128 : 250, 25});
    struct viewer *viewer = sim_enter(narrow_viewer(sim));
    sim_run(sim, 3000);
    scene_scatter(sim, PRIMS);
    for (unsigned step = 0; step < 300; step++) {
        for (uint32_t id = 1; id <= AVATARS + 1; id++)
            jostle(sim, scene_at(sim, id));
        sim_run(sim, 50);
        assert_true(sim->now - viewer_tally(viewer, viewer_avatar(viewer))->last_at <= 100);
        assert_true(step < 100 ||
                    sim->now - viewer_tally(viewer, scene_at(sim, 1))->last_at < 5000);
    }
    assert_true(log_bytes(&viewer->handled, 0, sim->now - 10000, sim->now) * 8 / 10 <=
                (size_t)NARROW_BITS_PER_S / 100 * 110);
    for (uint32_t id = 1; id <= sim->scene.highest_id; id++)
        assert_true(viewer_shows(viewer, scene_at(sim, id)));
    sim_run(sim, 2000);
    assert_same_scene(viewer);
}

static void steady_motion_is_left_to_the_viewer_but_a_turn_and_the_stop_are_sent(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct thing *walker = scene_add_avatar(sim, scene_random_id(sim), (lludp_vec3){120, 128, 25});
    struct viewer *viewer = sim_join(sim);
    lludp_motion *motion = &walker->entity.motion;
    motion->velocity.x = 3;
    for (unsigned step = 0; step < 100; step++) {
        motion->position.x += 0.15F;
        scene_moved(sim, walker);
        sim_run(sim, 50);
    }
    assert_in_range(viewer_tally(viewer, walker)->terse, 1, 12);
    motion->velocity = (lludp_vec3){0, 3, 0};
    scene_moved(sim, walker);
    sim_run(sim, 50 + DEFAULT_DELAY_MS);
    assert_same_scene(viewer);
    motion->velocity.y = 0;
    scene_moved(sim, walker);
    sim_run(sim, 500);
    motion->position.y += 0.001F;
    scene_moved(sim, walker);
    sim_run(sim, 500);
    assert_same_scene(viewer);
}

static void a_viewer_that_takes_nothing_does_not_keep_what_came_and_went_meanwhile(void **state)
{
    enum { ROUNDS = 100, PRIMS = 100 };
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    viewer->never_acks = true;
    for (unsigned i = 0; i < 4096; i++) /* fills its window */
        sim_tell(viewer, i);
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct thing *prims[PRIMS];
        for (unsigned i = 0; i < PRIMS; i++)
            prims[i] = scene_add_prim(sim, NULL, viewer->start);
        sim_run(sim, 500);
        for (unsigned i = 0; i < PRIMS; i++)
            scene_remove(sim, prims[i]);
    }
    assert_true(viewer_statistics(viewer).queued_entities < ROUNDS * PRIMS / 4);
    viewer->never_acks = false;
    sim_run(sim, 30000);
    assert_same_scene(viewer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(own_avatar_comes_first_then_avatars_and_attachments_then_prims),
        SIM_TEST(prims_go_by_distance_size_and_direction_and_roots_before_children),
        SIM_TEST(the_order_follows_the_camera),
        SIM_TEST(a_linkset_that_moves_to_where_the_tour_has_been_arrives_whole),
        SIM_TEST(a_host_can_supply_the_priority),
        SIM_TEST(changes_to_one_entity_merge_and_cost_no_memory),
        SIM_TEST(a_viewer_that_takes_nothing_does_not_keep_what_came_and_went_meanwhile),
        SIM_TEST(a_crowd_that_overloads_the_throttle_starves_nothing),
        SIM_TEST(steady_motion_is_left_to_the_viewer_but_a_turn_and_the_stop_are_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
