/* The observer only counts what the tests ask about. */
#include "server/region/site.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "region/runner.h"
#include "region/storage_form.h"
#include "server/world/building.h"

static void count_published(const struct parcel *parcel, void *context)
{
    (void)parcel;
    ((struct site *)context)->published_count++;
}

static void count_collision(struct agent *agent, const struct parcel *parcel, bool has_collided,
                            void *context)
{
    (void)agent, (void)parcel;
    ((struct site *)context)->collision_count += has_collided;
}

static void ignore_overlay(void *context)
{
    (void)context;
}

static void ignore_avatar(struct agent *agent, unsigned changes, void *context)
{
    (void)agent, (void)changes, (void)context;
}

static void ignore_teleport(struct agent *agent, enum teleport_way way)
{
    (void)agent, (void)way;
}

static void ignore_object(const struct object *object, void *context)
{
    (void)object, (void)context;
}

static void ignore_patch(uint32_t patch, void *context)
{
    (void)patch, (void)context;
}

static void note_sound(struct agent *listener, const struct sound *sound, void *context)
{
    (void)sound;
    struct site *site = context;
    site->hearers |= 1U << (listener - site->agents);
}

static void note_chat(struct agent *listener, lludp_uuid speaker_id, const char *speaker_name,
                      const struct chat_line *line)
{
    (void)speaker_id, (void)speaker_name, (void)line;
    note_sound(listener, NULL, listener->viewer);
}

static void open_region(struct site *site)
{
    struct region_config config = {.grid = site->scratch->grid};
    assert_true(regions_find_default(site->scratch->db, &config.record, site->error));
    site->region = region_create(&config, site->error);
    assert_non_null(site->region);
    region_set_observer(site->region, &(struct region_observer){.context = site,
                                                                .avatar_changed = ignore_avatar,
                                                                .agent_teleported = ignore_teleport,
                                                                .parcel_changed = count_published,
                                                                .overlay_changed = ignore_overlay,
                                                                .object_removed = ignore_object,
                                                                .patch_changed = ignore_patch,
                                                                .sound_heard = note_sound,
                                                                .chat_heard = note_chat,
                                                                .border_met = count_collision});
}

void site_restart(struct site *site)
{
    assert_succeeds(site->scratch, region_destroy(site->region, site->error));
    open_region(site);
}

struct agent *site_rested(struct site *site, enum role role)
{
    site->agents[role].land_allowance = (struct allowance){0};
    return &site->agents[role];
}

void site_put(struct site *site, enum role role, float x, float y, float z)
{
    crowd_teleport(&site->region->crowd, &site->agents[role].avatar, (lludp_vec3){x, y, z},
                   (lludp_vec3){1, 0, 0}, clock_now_ms());
}

static struct parcel *carve(struct site *site, struct land_rectangle rectangle)
{
    struct parcel *parcel =
        parcels_divide(site->region, site_rested(site, GOD), rectangle, site->error);
    assert_non_null(parcel);
    parcels_pass(site->region, parcel, site->agents[OWNER].actor.id, false);
    return parcel;
}

int site_set_up(void **state)
{
    struct site *site = calloc(1, sizeof *site);
    assert_non_null(site);
    assert_int_equal(scratch_setup_world(state), 0);
    site->scratch = *state;
    site->error = &site->scratch->error;
    const lludp_uuid admin_id = scratch_add_account(site->scratch, "Ann Tester", NULL, true);
    open_region(site);
    site->membership.group_id = GROUP_ID;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        struct agent *agent = &site->agents[role];
        agent->actor = (struct actor){.id = role == ESTATE_OWNER ? admin_id : random_uuid(),
                                      .owns_estate = role == ESTATE_OWNER,
                                      .manages_estate = role <= MANAGER,
                                      .god_level = role == GOD ? 200 : 0,
                                      .groups = &site->membership,
                                      .group_count = role == MEMBER};
        agent->session.agent_id = agent->actor.id;
        agent->has_arrived = crowd_add(&site->region->crowd, &agent->avatar,
                                       (lludp_vec3){110, 110, 0}, (lludp_vec3){1, 0, 0}, 0);
        agent->avatar.actor = &agent->actor;
        agent->viewer = site;
        TAILQ_INSERT_TAIL(&site->region->agents, agent, among_agents);
    }
    site->plot = carve(site, PLOT);
    carve(site, ANNEX);
    *state = site;
    return 0;
}

int site_tear_down(void **state)
{
    struct site *site = *state;
    assert_succeeds(site->scratch, region_destroy(site->region, site->error));
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

struct object *site_add_object(struct site *site, lludp_uuid owner_id, float x, float y)
{
    struct object *object = build_boxes(2);
    object->owner_id = owner_id;
    object->rezzed_unix_s = clock_unix_s();
    object_root(object)->position = (lludp_vec3){x, y, 100};
    assert_true(world_add_object(site->region->world, object, site->error));
    return object;
}

bool site_list(struct site *site, struct agent *agent, uint32_t kind, struct parcel_access entry)
{
    const struct list_part part = {kind, random_uuid(), &entry, 1};
    return parcels_change_list(site->region, agent, site->plot, &part, site->error);
}

int64_t site_count_rows(const struct site *site, const char *sql)
{
    int64_t count = 0;
    grid_drain(site->scratch->grid);
    assert_true(db_query_integer(site->scratch->db, sql, DB_NO_ARGUMENTS, &count, site->error));
    return count;
}

struct buffer site_picture_land(const struct site *site)
{
    const struct land *land = &site->region->world->land;
    struct buffer picture = {0}, record = {0};
    for (size_t i = 0; i < CELL_COUNT; i++) {
        const struct parcel *parcel = land_parcel_of_cell(land, i);
        buffer_append(&picture, &parcel->local_id, sizeof parcel->local_id);
    }
    for (int32_t local_id = 1; local_id <= EDIT_COUNT + 3; local_id++) {
        const struct parcel *parcel = land_find_parcel(land, local_id);
        if (!parcel)
            continue;
        stored_parcel_encode(&record, parcel);
        buffer_append(&picture, record.data, record.size);
        buffer_append(&picture, &parcel->owner_id, sizeof parcel->owner_id);
    }
    buffer_free(&record);
    return picture;
}

void site_assert_land_is(const struct site *site, struct buffer *before)
{
    struct buffer after = site_picture_land(site);
    assert_int_equal(after.size, before->size);
    assert_memory_equal(after.data, before->data, after.size);
    buffer_free(&after);
    buffer_free(before);
}

bool site_change(struct site *site, struct agent *agent, struct parcel *wanted,
                 struct terms_outcome *outcome)
{
    const bool is_done =
        parcels_change(site->region, agent, site->plot, wanted, outcome, site->error);
    parcel_destroy(wanted);
    return is_done;
}
