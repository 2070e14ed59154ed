/* The pipeline's main promise. After any run of edits, on a hostile network, every viewer ends with
 * exactly the host's scene: through its cache's rules, culling and logins with a stale cache.
 *
 * $SKERRY_OVERTAKING_MS lets datagrams be overtaken by more than the 200 ms that is promised. */
#include "lib/sim/sim.h"

#include <stdlib.h>

enum { VIEWERS = 2, LINKSETS = 12, EDITS = 120, PICK_TRIES = 20, PATIENCE_MS = 180000 };

struct play {
    struct sim *sim;
    struct dice *dice;
    struct viewer *viewers[VIEWERS];
};

static bool is_avatar(const struct thing *thing)
{
    return thing->entity.pcode == LLUDP_PCODE_AVATAR;
}

static bool is_prim(const struct thing *thing)
{
    return !is_avatar(thing);
}

static bool is_free_root(const struct thing *thing)
{
    return is_prim(thing) && !thing->entity.parent_id;
}

static bool is_linked_child(const struct thing *thing)
{
    return is_prim(thing) && thing->entity.parent_id && !thing->entity.attachment_point;
}

static bool is_attachment_root(const struct thing *thing)
{
    return !lludp_uuid_is_null(thing->entity.attachment_item_id);
}

static struct thing *pick(struct play *play, bool (*suits)(const struct thing *thing))
{
    for (unsigned i = 0; i < PICK_TRIES; i++) {
        struct thing *thing =
            scene_at(play->sim, 1 + dice_below(play->dice, play->sim->scene.highest_id));
        if (thing && suits(thing))
            return thing;
    }
    return NULL;
}

static struct viewer *viewer_with(struct play *play, const struct thing *avatar)
{
    for (size_t i = 0; i < VIEWERS; i++) {
        if (play->viewers[i]->avatar_id == avatar->local_id)
            return play->viewers[i];
    }
    return NULL;
}

static lludp_vec3 random_place(struct play *play, bool relative)
{
    lludp_vec3 place = {.z = relative ? 1 : 25};
    place.x = relative ? dice_between(play->dice, -1, 1) : dice_between(play->dice, 0, 256);
    place.y = relative ? dice_between(play->dice, -1, 1) : dice_between(play->dice, 0, 256);
    return place;
}

static void reparent(struct play *play, struct thing *thing, const struct thing *parent)
{
    thing->entity.parent_id = parent ? parent->local_id : 0;
    thing->entity.motion.position = random_place(play, parent);
    thing->entity.motion.velocity = (lludp_vec3){0};
    scene_changed(play->sim, thing, LLUDP_CHANGED_DESCRIPTION);
}

static void rez(struct play *play)
{
    struct thing *root = scene_draft(play->sim, NULL, random_place(play, false));
    root->entity.animated_mesh = dice_chance(play->dice, 0.1);
    root->entity.cacheable = !root->entity.animated_mesh && dice_chance(play->dice, 0.8);
    scene_add(play->sim, root);
    for (unsigned children = dice_below(play->dice, 4); children--;)
        scene_add_prim(play->sim, root, random_place(play, true));
}

static void redecorate(struct play *play, struct thing *prim)
{
    scene_decorate(play->sim, &prim->entity);
    scene_changed(play->sim, prim, LLUDP_CHANGED_DESCRIPTION);
}

static void retexture(struct play *play, struct thing *prim)
{
    prim->entity.texture_entry = scene_random_bytes(play->sim, 80);
    scene_changed(play->sim, prim, LLUDP_CHANGED_TEXTURES);
}

static void override_materials(struct play *play, struct thing *prim)
{
    scene_override_materials(play->sim, &prim->entity, dice_below(play->dice, 3));
    scene_changed(play->sim, prim, LLUDP_CHANGED_MATERIALS);
}

static void animate(struct play *play, struct thing *thing)
{
    if (is_prim(thing) && !thing->entity.animated_mesh)
        return;
    scene_animate(play->sim, &thing->entity, is_avatar(thing) + dice_below(play->dice, 3));
    scene_changed(play->sim, thing, LLUDP_CHANGED_ANIMATIONS);
}

static void dress(struct play *play, struct thing *avatar)
{
    scene_dress(play->sim, &avatar->entity);
    scene_changed(play->sim, avatar, LLUDP_CHANGED_APPEARANCE);
}

/* Several steps in quick succession, so that their updates are in flight together. */
static void move(struct play *play, struct thing *thing)
{
    lludp_motion *motion = &thing->entity.motion;
    for (unsigned steps = 1 + dice_below(play->dice, 4); steps-- && thing->present;) {
        bool moving = !thing->entity.parent_id && dice_chance(play->dice, 0.5);
        motion->position = random_place(play, thing->entity.parent_id);
        motion->rotation = scene_random_rotation(play->sim);
        motion->velocity.x = moving ? dice_between(play->dice, -5, 5) : 0;
        motion->angular_velocity.z = dice_chance(play->dice, 0.2) ? 1 : 0;
        motion->agent_state = is_avatar(thing) && dice_chance(play->dice, 0.3) ? 4 : 0;
        scene_moved(play->sim, thing);
        sim_run(play->sim, dice_below(play->dice, 80));
    }
}

static void toggle_cacheable(struct play *play, struct thing *prim)
{
    const lludp_entity *entity = &prim->entity;
    prim->entity.cacheable = !entity->cacheable && !entity->attachment_point &&
                             !entity->animated_mesh && entity->motion.velocity.x == 0;
    scene_changed(play->sim, prim, LLUDP_CHANGED_DESCRIPTION);
}

static void toggle_transit(struct play *play, struct thing *root)
{
    root->entity.in_transit = !root->entity.in_transit;
    scene_changed(play->sim, root, LLUDP_CHANGED_DESCRIPTION);
}

static void link_to_another(struct play *play, struct thing *old_root)
{
    struct thing *root = pick(play, is_free_root);
    if (!root || root == old_root || root->entity.animated_mesh != old_root->entity.animated_mesh)
        return;
    uint32_t cursor = 0;
    for (struct thing *child; (child = scene_next_child(play->sim, old_root, &cursor));)
        reparent(play, child, root);
    old_root->entity.in_transit = false;
    reparent(play, old_root, root);
}

static void unlink_child(struct play *play, struct thing *child)
{
    reparent(play, child, NULL);
}

static void delete_prim(struct play *play, struct thing *prim)
{
    scene_remove(play->sim, prim);
}

static void set_attachment_point(struct play *play, struct thing *root, const struct thing *wearer)
{
    uint8_t point = wearer ? (uint8_t)(28 + dice_below(play->dice, 5)) : 0;
    root->entity.attachment_item_id = wearer ? scene_random_id(play->sim) : (lludp_uuid){0};
    root->entity.attachment_point = point;
    root->entity.cacheable = root->entity.in_transit = root->entity.taken_off = false;
    uint32_t cursor = 0;
    for (struct thing *child; (child = scene_next_child(play->sim, root, &cursor));) {
        if (is_avatar(child)) {
            reparent(play, child, NULL);
            continue;
        }
        child->entity.attachment_point = point;
        child->entity.cacheable = false;
        scene_changed(play->sim, child, LLUDP_CHANGED_DESCRIPTION);
    }
    reparent(play, root, wearer);
}

static void attach(struct play *play, struct thing *root)
{
    const struct thing *wearer = pick(play, is_avatar);
    if (wearer)
        set_attachment_point(play, root, wearer);
}

static void drop(struct play *play, struct thing *root)
{
    set_attachment_point(play, root, NULL);
}

static void toggle_worn(struct play *play, struct thing *root)
{
    root->entity.taken_off = !root->entity.taken_off;
    scene_changed(play->sim, root, LLUDP_CHANGED_DESCRIPTION);
}

static void sit_or_stand(struct play *play, struct thing *avatar)
{
    reparent(play, avatar, dice_chance(play->dice, 0.6) ? pick(play, is_free_root) : NULL);
}

static struct viewer *log_in(struct play *play, struct viewer *viewer)
{
    static const double attentions[] = {0, 0.3, 1};
    struct conditions conditions = hostile_conditions(play->dice);
    const char *overtaking_ms = getenv("SKERRY_OVERTAKING_MS");
    if (overtaking_ms)
        conditions.reorder_ms = (uint32_t)strtoul(overtaking_ms, NULL, 10);
    sim_set_conditions(viewer, conditions);
    viewer->never_gives_up = true;
    viewer->attention = attentions[dice_below(play->dice, COUNT_OF(attentions))];
    viewer->stall_ms_per_s = dice_chance(play->dice, 0.2) ? 500 : 0;
    viewer->throttle_bits_per_s = dice_chance(play->dice, 0.3) ? 100000 : 1500000;
    viewer->start = viewer->camera = random_place(play, false);
    sim_log_in(viewer);
    lludp_client_add_features(viewer->client, dice_below(play->dice, 32));
    return viewer;
}

static void come_and_go(struct play *play, struct thing *avatar)
{
    struct viewer *viewer = viewer_with(play, avatar);
    if (!viewer) {
        scene_remove(play->sim, avatar);
        scene_add_avatar(play->sim, scene_random_id(play->sim), random_place(play, false));
        return;
    }
    viewer->crashed = true;
    play->viewers[viewer == play->viewers[1]] = log_in(play, sim_viewer_after(viewer));
}

static bool is_anything(const struct thing *thing)
{
    return thing->present;
}

static const struct {
    bool (*suits)(const struct thing *thing);
    void (*apply)(struct play *play, struct thing *thing);
    unsigned weight;
} edits[] = {
    {is_prim, redecorate, 6},
    {is_prim, retexture, 3},
    {is_prim, override_materials, 2},
    {is_anything, animate, 4},
    {is_avatar, dress, 2},
    {is_anything, move, 8},
    {is_avatar, move, 4},
    {is_prim, toggle_cacheable, 3},
    {is_free_root, toggle_transit, 1},
    {is_free_root, link_to_another, 3},
    {is_linked_child, unlink_child, 3},
    {is_prim, delete_prim, 3},
    {is_free_root, attach, 2},
    {is_attachment_root, drop, 2},
    {is_attachment_root, toggle_worn, 1},
    {is_avatar, sit_or_stand, 4},
    {is_avatar, come_and_go, 2},
};

/* Each seed leaves out about half of the kinds of edit, so that the others meet more often. */
static void edit(struct play *play, uint64_t enabled)
{
    size_t kind = dice_below(play->dice, COUNT_OF(edits));
    while (dice_below(play->dice, 8) >= edits[kind].weight)
        kind = dice_below(play->dice, COUNT_OF(edits));
    struct thing *thing = pick(play, edits[kind].suits);
    if (thing && enabled >> kind & 1)
        edits[kind].apply(play, thing);
    if (dice_chance(play->dice, 0.06))
        rez(play);
}

/* The camera is kept at the avatar, so that the expected range has one centre. */
static void follow_avatars(struct play *play)
{
    for (size_t i = 0; i < VIEWERS; i++) {
        const struct thing *top = scene_at(play->sim, play->viewers[i]->avatar_id);
        if (top && top->entity.parent_id)
            top = scene_at(play->sim, top->entity.parent_id);
        if (top)
            play->viewers[i]->camera = top->entity.motion.position;
    }
}

static void come_to_rest(struct play *play)
{
    for (uint32_t id = 1; id <= play->sim->scene.highest_id; id++) {
        struct thing *thing = scene_at(play->sim, id);
        if (thing && thing->entity.in_transit)
            toggle_transit(play, thing);
        if (thing && thing->entity.motion.velocity.x != 0) {
            thing->entity.motion.velocity.x = 0;
            scene_moved(play->sim, thing);
        }
    }
}

/* The network stays as hostile as it was. */
static void wait_until_nothing_is_owed(struct play *play)
{
    enum { QUIET_S = 12 };
    lludp_time_ms end = play->sim->now + PATIENCE_MS;
    for (unsigned quiet_s = 0; quiet_s < QUIET_S; quiet_s++) {
        assert_true(play->sim->now < end);
        follow_avatars(play);
        sim_run(play->sim, 1000);
        for (size_t i = 0; i < VIEWERS; i++) {
            lludp_client_statistics statistics = viewer_statistics(play->viewers[i]);
            if (statistics.unacknowledged || statistics.queued_entities ||
                play->viewers[i]->circuit.unacked_count)
                quiet_s = 0;
        }
    }
}

static void edit_at_random(void **state)
{
    struct dice first = {sim_seed()};
    lludp_region_config config = sim_config();
    config.cull_by_distance = dice_chance(&first, 0.5);
    struct sim *sim = sim_open(state, &config);
    struct play play = {sim, &sim->dice, {0}};
    for (unsigned i = 0; i < LINKSETS; i++)
        rez(&play);
    for (size_t i = 0; i < VIEWERS; i++) {
        scene_add_avatar(sim, scene_random_id(sim), random_place(&play, false));
        play.viewers[i] = log_in(&play, sim_viewer(sim));
    }
    uint64_t enabled = dice_chance(&first, 0.3) ? UINT64_MAX : dice_roll(&first);
    for (unsigned i = 0; i < EDITS; i++) {
        edit(&play, enabled);
        follow_avatars(&play);
        if (dice_chance(play.dice, 0.7))
            sim_run(sim, dice_below(play.dice, 500));
    }
    come_to_rest(&play);
    wait_until_nothing_is_owed(&play);
    for (size_t i = 0; i < VIEWERS; i++)
        assert_same_scene(play.viewers[i]);
}

static void every_viewer_ends_with_exactly_the_hosts_scene(void **state)
{
    sim_for_each_seed(state, 250, edit_at_random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(every_viewer_ends_with_exactly_the_hosts_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
