/* Parcels in a region whose thread is not running: who may do what, borders, lists and returns. */
#include "region/parcels.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "region/avatars.h"
#include "region/environment.h"
#include "region/parcel_rows.h"
#include "region/runner.h"
#include "region/stewardship.h"
#include "region/storage_form.h"
#include "region/teleports.h"
#include "region/terraforming.h"
#include "server/region/stored.h"
#include "server/region/timers.h"
#include "server/world/building.h"
#include "world/land_rights.h"

enum role { ESTATE_OWNER, MANAGER, GOD, OWNER, MEMBER, STRANGER, VISITOR, ROLE_COUNT };
enum { CELL_COUNT = 64 * 64, EDIT_COUNT = 200 };

static const lludp_uuid GROUP_ID = {{7}};
static const struct land_rectangle PLOT = {96, 96, 128, 128}, ANNEX = {96, 128, 128, 132};

struct site {
    struct scratch *scratch;
    struct error *error;
    struct region *region;
    struct agent agents[ROLE_COUNT];
    struct membership membership; /* MEMBER's */
    struct parcel *plot;          /* OWNER's, as is the annex; everyone stands on it */
    size_t published_count, collision_count;
    unsigned hearers; /* a bit for each role */
};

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

static void restart(struct site *site)
{
    assert_succeeds(site->scratch, region_destroy(site->region, site->error));
    open_region(site);
}

static struct agent *rested(struct site *site, enum role role)
{
    site->agents[role].land_allowance = (struct allowance){0};
    return &site->agents[role];
}

static void put(struct site *site, enum role role, float x, float y, float z)
{
    crowd_teleport(&site->region->crowd, &site->agents[role].avatar, (lludp_vec3){x, y, z},
                   (lludp_vec3){1, 0, 0}, clock_now_ms());
}

static struct parcel *carve(struct site *site, struct land_rectangle rectangle)
{
    struct parcel *parcel = parcels_divide(site->region, rested(site, GOD), rectangle, site->error);
    assert_non_null(parcel);
    parcels_pass(site->region, parcel, site->agents[OWNER].actor.id, false);
    return parcel;
}

static int set_up(void **state)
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

static int tear_down(void **state)
{
    struct site *site = *state;
    assert_succeeds(site->scratch, region_destroy(site->region, site->error));
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

static struct object *add_object(struct site *site, lludp_uuid owner_id, float x, float y)
{
    struct object *object = build_boxes(2);
    object->owner_id = owner_id;
    object->rezzed_unix_s = clock_unix_s();
    object_root(object)->position = (lludp_vec3){x, y, 100};
    assert_true(world_add_object(site->region->world, object, site->error));
    return object;
}

static struct buffer picture_of_land(const struct site *site)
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

static void assert_land_is(const struct site *site, struct buffer *before)
{
    struct buffer after = picture_of_land(site);
    assert_int_equal(after.size, before->size);
    assert_memory_equal(after.data, before->data, after.size);
    buffer_free(&after);
    buffer_free(before);
}

static bool change(struct site *site, struct agent *agent, struct parcel *wanted,
                   struct terms_outcome *outcome)
{
    const bool is_done =
        parcels_change(site->region, agent, site->plot, wanted, outcome, site->error);
    parcel_destroy(wanted);
    return is_done;
}

#define CHANGE(name, statement)                                                                    \
    static bool name(struct site *site, struct agent *agent)                                       \
    {                                                                                              \
        struct parcel *wanted = parcel_copy(site->plot, site->error);                              \
        statement;                                                                                 \
        return change(site, agent, wanted, &(struct terms_outcome){0});                            \
    }

CHANGE(describe, text_replace(&wanted->name, "Quay", 4))
CHANGE(sell, wanted->flags ^= PARCEL_FOR_SALE)
CHANGE(advertise, wanted->flags ^= PARCEL_SHOW_DIRECTORY)
CHANGE(ground_flyers, wanted->flags ^= PARCEL_ALLOW_FLY)
CHANGE(allow_digging, wanted->flags ^= PARCEL_ALLOW_TERRAFORM)
CHANGE(set_landing, wanted->landing_position = ((lludp_vec3){100, 100, 30}))
CHANGE(play_music, text_replace(&wanted->music_url, "http://radio.example/", 21))
CHANGE(close_plot, wanted->flags ^= PARCEL_USE_ACCESS_LIST)
CHANGE(price_passes, wanted->pass_price++)
CHANGE(land_elsewhere, wanted->landing_position = ((lludp_vec3){10, 10, 30}))
CHANGE(land_nowhere, wanted->landing_position.z = NAN)
CHANGE(pay_buyers, wanted->sale_price = -1; wanted->pass_price++)
CHANGE(sell_endless_passes, wanted->pass_hours = INFINITY)
CHANGE(invent_category, wanted->category = 99)
CHANGE(join_strange_group, wanted->group_id = GROUP_ID)

static bool list(struct site *site, struct agent *agent, uint32_t kind, struct parcel_access entry)
{
    const struct list_part part = {kind, random_uuid(), &entry, 1};
    return parcels_change_list(site->region, agent, site->plot, &part, site->error);
}

static bool allow(struct site *site, struct agent *agent)
{
    return list(site, agent, PARCEL_ACCESS_ALLOWED, (struct parcel_access){.agent_id = {{1}}});
}

static bool ban(struct site *site, struct agent *agent)
{
    return list(site, agent, PARCEL_ACCESS_BANNED, (struct parcel_access){.agent_id = {{1}}});
}

static bool divide(struct site *site, struct agent *agent)
{
    return parcels_divide(site->region, agent, (struct land_rectangle){96, 96, 100, 100},
                          site->error);
}

static bool join(struct site *site, struct agent *agent)
{
    return parcels_join(site->region, agent, (struct land_rectangle){100, 124, 104, 132},
                        site->error);
}

#define TRANSFER(name, kind)                                                                       \
    static bool name(struct site *site, struct agent *agent)                                       \
    {                                                                                              \
        return parcels_transfer(site->region, agent, site->plot, kind, agent->actor.id,            \
                                site->error);                                                      \
    }

TRANSFER(abandon, TRANSFER_ABANDON)
TRANSFER(reclaim, TRANSFER_RECLAIM)
TRANSFER(force, TRANSFER_FORCE)
TRANSFER(protect, TRANSFER_TO_CONTENT)

static bool set_auto_return(struct site *site, struct agent *agent)
{
    return parcel_objects_set_auto_return(site->region, agent, site->plot,
                                          site->plot->auto_return_minutes + 1, site->error);
}

static bool list_owners(struct site *site, struct agent *agent)
{
    struct object_owner *owners;
    size_t count;
    const bool is_done =
        parcel_objects_list_owners(site->region, agent, site->plot, &owners, &count, site->error);
    free(owners);
    return is_done;
}

static bool return_others(struct site *site, struct agent *agent)
{
    const struct object_choice choice = {.shares[SHARE_OTHER] = true};
    return parcel_objects_return(site->region, agent, site->plot, &choice, site->error);
}

static bool freeze(struct site *site, struct agent *agent)
{
    return parcel_watch_sanction(site->region, agent, site->agents[VISITOR].actor.id,
                                 SANCTION_FREEZE, site->error);
}

static bool eject(struct site *site, struct agent *agent)
{
    return parcel_watch_sanction(site->region, agent, site->agents[VISITOR].actor.id,
                                 SANCTION_EJECT, site->error);
}

static bool banish(struct site *site, struct agent *agent)
{
    return parcel_watch_sanction(site->region, agent, site->agents[VISITOR].actor.id,
                                 SANCTION_EJECT_AND_BAN, site->error);
}

static bool dig(struct site *site, struct agent *agent)
{
    const struct stroke stroke = {
        .brush = BRUSH_LOWER, .strength = 0.1F, .radius_m = 2, .area = {100, 100, 100, 100}};
    return terraforming_stroke(site->region, agent, &stroke, site->error);
}

static bool flood(struct site *site, struct agent *agent)
{
    struct settings wanted = site->region->world->settings;
    wanted.water_height_m++;
    return stewardship_set(site->region, agent, &wanted, site->error);
}

static bool bake(struct site *site, struct agent *agent)
{
    return terraforming_bake(site->region, agent, site->error);
}

enum { RULERS = 1 << ESTATE_OWNER | 1 << MANAGER | 1 << GOD, KEEPERS = RULERS | 1 << OWNER };

static const struct action {
    bool (*run)(struct site *site, struct agent *agent);
    unsigned roles;
    uint64_t powers; /* with which a member may, on the group's land */
} ACTIONS[] = {
    {describe, KEEPERS, POWER_DESCRIBE_LAND},
    {sell, KEEPERS, POWER_SELL_LAND},
    {advertise, KEEPERS, POWER_LIST_LAND},
    {ground_flyers, KEEPERS, POWER_SET_LAND_OPTIONS},
    {allow_digging, KEEPERS, POWER_TOGGLE_TERRAFORMING},
    {set_landing, KEEPERS, POWER_SET_LANDING},
    {play_music, KEEPERS, POWER_CHANGE_MEDIA},
    {close_plot, KEEPERS, POWER_MANAGE_ALLOWED},
    {price_passes, KEEPERS, POWER_MANAGE_PASSES},
    {allow, KEEPERS, POWER_MANAGE_ALLOWED},
    {ban, KEEPERS, POWER_MANAGE_BANNED},
    {divide, KEEPERS, POWER_DIVIDE_AND_JOIN},
    {join, KEEPERS, POWER_DIVIDE_AND_JOIN},
    {abandon, KEEPERS, POWER_ABANDON_LAND},
    {reclaim, RULERS, 0},
    {force, 1 << GOD, 0},
    {protect, 1 << GOD, 0},
    {set_auto_return, KEEPERS, POWER_RETURN_OTHERS},
    {list_owners, KEEPERS, POWER_RETURN_OTHERS | POWER_RETURN_GROUP_SET | POWER_RETURN_GROUP_OWNED},
    {return_others, KEEPERS,
     POWER_RETURN_OTHERS | POWER_RETURN_GROUP_SET | POWER_RETURN_GROUP_OWNED},
    {freeze, KEEPERS, POWER_EJECT_AND_FREEZE},
    {eject, KEEPERS, POWER_EJECT_AND_FREEZE},
    {banish, KEEPERS, POWER_EJECT_AND_FREEZE | POWER_MANAGE_BANNED},
};

/* The plot and the annex, freshly passed to that owner, with the visitor on the plot. */
static void reset(struct site *site, lludp_uuid owner_id, bool is_group)
{
    struct land *land = &site->region->world->land;
    for (size_t i = 1; i < land->parcel_count; i++)
        parcels_pass(site->region, land->parcels[i], site->agents[GOD].actor.id, false);
    parcels_join(site->region, rested(site, GOD), (struct land_rectangle){96, 96, 128, 132},
                 site->error);
    site->plot = land_parcel_at(land, 110, 110);
    parcels_pass(site->region, site->plot, owner_id, is_group);
    assert_non_null(parcels_divide(site->region, rested(site, GOD), ANNEX, site->error));
    site->plot->name[0] = site->plot->music_url[0] = '\0';
    site->plot->landing_position = (lludp_vec3){0};
    land_access_clear(site->plot);
    site->agents[VISITOR].frozen_until_ms = 0;
    put(site, VISITOR, 110, 110, 0);
    grid_drain(site->scratch->grid);
    mailbox_deliver(&site->region->mailbox);
}

static void assert_refused(struct site *site, const struct action *action, enum role role)
{
    struct buffer before = picture_of_land(site);
    site->published_count = 0;
    *site->error = (struct error){0};
    assert_false(action->run(site, rested(site, role)));
    assert_int_equal(site->error->kind, ERROR_REFUSED);
    assert_true(site->error->text[0]);
    assert_land_is(site, &before);
    assert_int_equal(site->published_count, 0);
    assert_int_equal(site->agents[VISITOR].frozen_until_ms, 0);
    assert_ptr_equal(site->agents[VISITOR].avatar.parcel, site->plot);
}

static void each_action_is_for_its_roles_and_a_refusal_changes_nothing(void **state)
{
    struct site *site = *state;
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++) {
        for (enum role role = 0; role < VISITOR; role++) {
            reset(site, site->agents[OWNER].actor.id, false);
            if (ACTIONS[i].roles & 1U << role)
                assert_succeeds(site->scratch, ACTIONS[i].run(site, rested(site, role)));
            else
                assert_refused(site, &ACTIONS[i], role);
        }
    }
}

static void on_a_groups_land_each_action_takes_its_own_power(void **state)
{
    struct site *site = *state;
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++) {
        reset(site, GROUP_ID, true);
        site->membership.powers = ~ACTIONS[i].powers;
        assert_refused(site, &ACTIONS[i], MEMBER);
        site->membership.powers = ACTIONS[i].powers;
        if (ACTIONS[i].powers)
            assert_succeeds(site->scratch, ACTIONS[i].run(site, rested(site, MEMBER)));
    }

    reset(site, GROUP_ID, true);
    site->membership.powers = POWER_DESCRIBE_LAND;
    struct parcel *wanted = parcel_copy(site->plot, site->error);
    assert_true(text_replace(&wanted->name, "Quay", 4));
    wanted->flags |= PARCEL_FOR_SALE;
    struct terms_outcome outcome;
    assert_true(change(site, &site->agents[MEMBER], wanted, &outcome));
    assert_string_equal(site->plot->name, "Quay");
    assert_string_equal(outcome.withheld, "sale");
    assert_false(site->plot->flags & PARCEL_FOR_SALE);
}

static void nothing_is_changed_while_it_cannot_be_saved(void **state)
{
    static const struct action CHANGES[] = {
        {.run = describe},        {.run = ban},    {.run = divide}, {.run = join},  {.run = force},
        {.run = set_auto_return}, {.run = banish}, {.run = dig},    {.run = flood}, {.run = bake}};
    struct site *site = *state;
    struct changes *changes = &site->region->changes;
    changes->is_failing = changes->is_disk_full = true;
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        assert_refused(site, &CHANGES[i], GOD);
        assert_string_equal(site->error->text, error_storage_cause(true));
    }
    changes->is_failing = changes->is_disk_full = false;
}

static int64_t count_rows(const struct site *site, const char *sql)
{
    int64_t count = 0;
    grid_drain(site->scratch->grid);
    assert_true(db_query_integer(site->scratch->db, sql, DB_NO_ARGUMENTS, &count, site->error));
    return count;
}

static void a_managers_strokes_on_others_land_share_an_entry_in_the_audit_log(void **state)
{
    static const char SQL[] =
        "SELECT count(*) FROM audit_log WHERE deed LIKE 'terraformed parcel%'";
    struct site *site = *state;
    struct agent *manager = &site->agents[MANAGER];
    assert_true(dig(site, &site->agents[OWNER]));
    assert_int_equal(count_rows(site, SQL), 0);
    assert_true(dig(site, manager) && dig(site, manager));
    assert_int_equal(count_rows(site, SQL), 1);
    manager->audited_stroke.time_ms -= TERRAFORMING_AUDIT_PERIOD_MS;
    assert_true(dig(site, manager));
    assert_int_equal(count_rows(site, SQL), 2);
}

static void a_ban_holds_whatever_flags_the_parcel_came_with(void **state)
{
    struct site *site = *state;
    const struct agent *stranger = &site->agents[STRANGER], *visitor = &site->agents[VISITOR];
    site->plot->flags = 0;
    assert_true(list(site, &site->agents[OWNER], PARCEL_ACCESS_BANNED,
                     (struct parcel_access){.agent_id = stranger->actor.id}));
    assert_true(site->plot->flags & PARCEL_USE_BAN_LIST);
    assert_true(banish(site, &site->agents[OWNER]));
    assert_true(stranger->avatar.parcel != site->plot && visitor->avatar.parcel != site->plot);
    site->plot->flags = 0;
    assert_int_equal(land_entry_to(site->region->world, site->plot, &stranger->actor), LAND_BANNED);
    assert_int_equal(land_entry_to(site->region->world, site->plot, &visitor->actor), LAND_BANNED);
}

static void someone_frozen_goes_nowhere_unless_sent(void **state)
{
    struct site *site = *state;
    struct agent *visitor = &site->agents[VISITOR];
    visitor->home = (struct account_place){site->region->identity.id, {10, 10, 0}, {1, 0, 0}};
    assert_true(freeze(site, &site->agents[OWNER]));
    assert_false(teleports_go_home(site->region, visitor, site->error));
    assert_false(
        teleports_move(site->region, visitor, TELEPORT_INVITED, visitor->home, site->error));
    assert_ptr_equal(visitor->avatar.parcel, site->plot);
    teleports_send_home(site->region, visitor, "Go.");
    assert_ptr_not_equal(visitor->avatar.parcel, site->plot);
}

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
    put(site, VISITOR, 94, 110, 0);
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

static void owners_are_listed_and_returned_by_name_or_by_object(void **state)
{
    struct site *site = *state;
    const struct agent *owner = &site->agents[OWNER];
    const lludp_uuid few_id = random_uuid(), many_id = random_uuid();
    struct object *few = add_object(site, few_id, 100, 100);
    struct object *first = add_object(site, many_id, 100, 100);
    struct object *second = add_object(site, many_id, 100, 100);
    struct object *away = add_object(site, many_id, 10, 10);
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

static void a_deed_takes_the_owners_consent_and_the_groups_power(void **state)
{
    struct site *site = *state;
    site->plot->group_id = GROUP_ID;
    for (unsigned terms = 0; terms < 4; terms++) {
        site->membership.powers = terms & 1 ? POWER_DEED_LAND : ~POWER_DEED_LAND;
        site->plot->flags = terms & 2 ? PARCEL_ALLOW_DEED_TO_GROUP : 0;
        for (enum role role = OWNER; role <= MEMBER; role++)
            assert_int_equal(parcels_transfer(site->region, rested(site, role), site->plot,
                                              TRANSFER_DEED, GROUP_ID, site->error),
                             terms == 3 && role == MEMBER);
    }
    assert_true(site->plot->is_group_owned && lludp_uuid_equal(site->plot->owner_id, GROUP_ID));
}

static void bad_values_and_rectangles_are_refused(void **state)
{
    static const struct action BAD[] = {{.run = land_elsewhere},  {.run = land_nowhere},
                                        {.run = pay_buyers},      {.run = sell_endless_passes},
                                        {.run = invent_category}, {.run = join_strange_group}};
    static const struct land_rectangle RECTANGLES[] = {
        {120, 100, 100, 120}, {100, 120, 120, 100}, {100, 100, 100, 120}, {100, 100, 101, 101},
        {-4, 0, 8, 8},        {0, 0, 260, 8},       {NAN, 0, 8, 8},       {0, 0, 8, INFINITY},
        {96, 96, 128, 128},   {90, 90, 110, 110}, /* a whole parcel; two owners */
    };
    struct site *site = *state;
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_refused(site, &BAD[i], OWNER);
    struct buffer before = picture_of_land(site);
    for (size_t i = 0; i < COUNT_OF(RECTANGLES); i++) {
        assert_null(parcels_divide(site->region, rested(site, GOD), RECTANGLES[i], site->error));
        assert_null(parcels_join(site->region, rested(site, GOD), RECTANGLES[i], site->error));
        assert_int_equal(site->error->kind, ERROR_REFUSED);
    }
    assert_land_is(site, &before);

    site->region->world->settings.flags = SETTING_BLOCK_LAND_RESALE | SETTING_BLOCK_PARCEL_SEARCH;
    assert_refused(site, &(struct action){.run = divide}, OWNER);
    assert_refused(site, &(struct action){.run = sell}, OWNER);
    assert_refused(site, &(struct action){.run = advertise}, OWNER);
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
        add_object(site, random_uuid(), 64 + draw(&seed, 96), 64 + draw(&seed, 96));
    for (size_t i = 0; i < EDIT_COUNT; i++) {
        const float west = 64 + draw(&seed, 80), south = 64 + draw(&seed, 80);
        const struct land_rectangle rectangle = {west, south, west + draw(&seed, 20),
                                                 south + draw(&seed, 20)};
        const bool joins = draw(&seed, 3) == 0;
        counts[joins] += (joins ? parcels_join : parcels_divide)(site->region, rested(site, GOD),
                                                                 rectangle, site->error) != NULL;
        assert_land_adds_up(world);
        assert_ptr_equal(site->agents[GOD].avatar.parcel, land_parcel_at(&world->land, 110, 110));
    }
    assert_true(counts[0] > 20 && counts[1] > 10);
    struct buffer before = picture_of_land(site);
    restart(site);
    assert_land_is(site, &before);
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
    assert_true(describe(site, &site->agents[OWNER]) && divide(site, &site->agents[OWNER]));
    const lludp_uuid plot_id = site->plot->id;
    const lludp_uuid piece_id = land_parcel_at(&site->region->world->land, 98, 98)->id;
    restart(site);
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

    assert_non_null(parcels_join(site->region, rested(site, OWNER), PLOT, site->error));
    restart(site);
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

    put(site, VISITOR, 94, 100, 0);
    site->agents[VISITOR].border_notice = (struct border_notice){0};
    site->collision_count = 0;
    assert_true(travel(site, CONTROL_FORWARD, 0).x > 95);
    assert_int_equal(site->collision_count, 1);
    assert_true(travel(site, CONTROL_FORWARD, 0.8F).y > 105);

    put(site, VISITOR, 60, 110, 100);
    const lludp_vec3 above = travel(site, CONTROL_FLY | CONTROL_FORWARD, 0);
    assert_ptr_equal(avatar->parcel, site->plot);
    const lludp_vec3 lowest = travel(site, CONTROL_FLY | CONTROL_DOWN, 0);
    assert_true(lowest.z < above.z && lowest.z > LAND_ACCESS_HEIGHT_M);

    site->region->world->settings.flags |= SETTING_BLOCK_FLY_OVER;
    put(site, VISITOR, 60, 110, 100);
    const lludp_vec3 stopped = travel(site, CONTROL_FLY | CONTROL_FORWARD, 0);
    assert_true(stopped.x > 90 && stopped.x < PLOT.west);

    site->plot->flags &= ~(uint32_t)(PARCEL_USE_ACCESS_LIST | PARCEL_ALLOW_FLY);
    travel(site, 0, 0);
    put(site, VISITOR, 110, 110, 0);
    const float ground_m = avatar->body.motion.position.z;
    assert_true(travel(site, CONTROL_FLY | CONTROL_UP, 0).z < ground_m + 3);
}

static void a_pass_lets_its_holder_stay_until_it_runs_out(void **state)
{
    struct site *site = *state;
    const struct agent *visitor = &site->agents[VISITOR];
    const struct parcel_access pass = {visitor->actor.id, clock_unix_s() + 3600, 0};
    assert_true(list(site, &site->agents[OWNER], PARCEL_ACCESS_ALLOWED, pass));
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

static void auto_return_takes_only_others_objects_when_they_are_due(void **state)
{
    struct site *site = *state;
    struct auto_return *auto_return = &site->region->auto_return;
    const uv_handle_t *timer = (uv_handle_t *)&auto_return->timer;
    const lludp_uuid absent_id = scratch_add_account(site->scratch, "Bob Tester", NULL, false);
    struct object *own = add_object(site, site->agents[OWNER].actor.id, 100, 100);
    struct object *old = add_object(site, absent_id, 100, 100);
    struct object *young = add_object(site, absent_id, 100, 100);
    struct object *imported = add_object(site, absent_id, 100, 100);
    struct object *seat = add_object(site, absent_id, 100, 100);
    struct object *moved = add_object(site, absent_id, 10, 10);
    struct object *away = add_object(site, absent_id, 10, 10);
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
    assert_int_equal(count_rows(site, "SELECT count(*) FROM objects"), 0);
    assert_int_equal(count_rows(site, "SELECT count(*) FROM inventory_items WHERE asset_type = 6"),
                     1);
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
    add_object(site, random_uuid(), 100, 130);
    assert_true(land_has_room(world, site->plot, capacity - 2, site->error));
    assert_false(land_has_room(world, site->plot, capacity - 1, site->error));

    const struct actor *stranger = &site->agents[STRANGER].actor;
    struct object *object = add_object(site, stranger->id, 10, 10);
    const lludp_vec3 inside = {100, 100, 30};
    site->plot->flags = PARCEL_ALLOW_GROUP_OBJECT_ENTRY | PARCEL_CREATE_GROUP_OBJECTS;
    site->plot->group_id = GROUP_ID;
    assert_false(land_admits_object(world, object, inside, stranger, site->error));
    assert_false(land_may_build(site->plot, stranger, site->error));
    object->group_id = GROUP_ID;
    assert_true(land_admits_object(world, object, inside, NULL, site->error));
    assert_true(land_may_build(site->plot, &site->agents[MEMBER].actor, site->error));
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(each_action_is_for_its_roles_and_a_refusal_changes_nothing),
        SITE_TEST(on_a_groups_land_each_action_takes_its_own_power),
        SITE_TEST(nothing_is_changed_while_it_cannot_be_saved),
        SITE_TEST(a_managers_strokes_on_others_land_share_an_entry_in_the_audit_log),
        SITE_TEST(a_ban_holds_whatever_flags_the_parcel_came_with),
        SITE_TEST(someone_frozen_goes_nowhere_unless_sent),
        SITE_TEST(private_chat_and_local_sound_stop_at_the_border),
        SITE_TEST(owners_are_listed_and_returned_by_name_or_by_object),
        SITE_TEST(a_deed_takes_the_owners_consent_and_the_groups_power),
        SITE_TEST(bad_values_and_rectangles_are_refused),
        SITE_TEST(any_divisions_and_joins_add_up_and_survive_a_restart),
        SITE_TEST(a_piece_inherits_the_environment_and_is_listed_until_joined),
        SITE_TEST(a_closed_parcel_stops_walkers_and_lets_high_flyers_pass),
        SITE_TEST(a_pass_lets_its_holder_stay_until_it_runs_out),
        SITE_TEST(auto_return_takes_only_others_objects_when_they_are_due),
        SITE_TEST(one_owners_parcels_share_their_room_and_choose_what_enters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
