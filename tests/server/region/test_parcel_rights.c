/* Who may do what to a parcel. */
#include "server/region/site.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "region/stewardship.h"
#include "region/teleports.h"
#include "region/terraforming.h"
#include "world/land_rights.h"

SITE_CHANGE(describe, text_replace(&wanted->name, "Quay", 4))
SITE_CHANGE(sell, wanted->flags ^= PARCEL_FOR_SALE)
SITE_CHANGE(advertise, wanted->flags ^= PARCEL_SHOW_DIRECTORY)
SITE_CHANGE(ground_flyers, wanted->flags ^= PARCEL_ALLOW_FLY)
SITE_CHANGE(allow_digging, wanted->flags ^= PARCEL_ALLOW_TERRAFORM)
SITE_CHANGE(set_landing, wanted->landing_position = ((lludp_vec3){100, 100, 30}))
SITE_CHANGE(play_music, text_replace(&wanted->music_url, "http://radio.example/", 21))
SITE_CHANGE(close_plot, wanted->flags ^= PARCEL_USE_ACCESS_LIST)
SITE_CHANGE(price_passes, wanted->pass_price++)
SITE_CHANGE(land_elsewhere, wanted->landing_position = ((lludp_vec3){10, 10, 30}))
SITE_CHANGE(land_nowhere, wanted->landing_position.z = NAN)
SITE_CHANGE(pay_buyers, wanted->sale_price = -1; wanted->pass_price++)
SITE_CHANGE(sell_endless_passes, wanted->pass_hours = INFINITY)
SITE_CHANGE(invent_category, wanted->category = 99)
SITE_CHANGE(join_strange_group, wanted->group_id = GROUP_ID)

static bool allow(struct site *site, struct agent *agent)
{
    return site_list(site, agent, PARCEL_ACCESS_ALLOWED, (struct parcel_access){.agent_id = {{1}}});
}

static bool ban(struct site *site, struct agent *agent)
{
    return site_list(site, agent, PARCEL_ACCESS_BANNED, (struct parcel_access){.agent_id = {{1}}});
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
    parcels_join(site->region, site_rested(site, GOD), (struct land_rectangle){96, 96, 128, 132},
                 site->error);
    site->plot = land_parcel_at(land, 110, 110);
    parcels_pass(site->region, site->plot, owner_id, is_group);
    assert_non_null(parcels_divide(site->region, site_rested(site, GOD), ANNEX, site->error));
    site->plot->name[0] = site->plot->music_url[0] = '\0';
    site->plot->landing_position = (lludp_vec3){0};
    land_access_clear(site->plot);
    site->agents[VISITOR].frozen_until_ms = 0;
    site_put(site, VISITOR, 110, 110, 0);
    grid_drain(site->scratch->grid);
    mailbox_deliver(&site->region->mailbox);
}

static void assert_refused(struct site *site, const struct action *action, enum role role)
{
    struct buffer before = site_picture_land(site);
    site->published_count = 0;
    *site->error = (struct error){0};
    assert_false(action->run(site, site_rested(site, role)));
    assert_int_equal(site->error->kind, ERROR_REFUSED);
    assert_true(site->error->text[0]);
    site_assert_land_is(site, &before);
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
                assert_succeeds(site->scratch, ACTIONS[i].run(site, site_rested(site, role)));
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
            assert_succeeds(site->scratch, ACTIONS[i].run(site, site_rested(site, MEMBER)));
    }

    reset(site, GROUP_ID, true);
    site->membership.powers = POWER_DESCRIBE_LAND;
    struct parcel *wanted = parcel_copy(site->plot, site->error);
    assert_true(text_replace(&wanted->name, "Quay", 4));
    wanted->flags |= PARCEL_FOR_SALE;
    struct terms_outcome outcome;
    assert_true(site_change(site, &site->agents[MEMBER], wanted, &outcome));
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
    changes->is_failing = true;
    changes->failure_cause = "the disk is full";
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        assert_refused(site, &CHANGES[i], GOD);
        assert_string_equal(site->error->text, changes->failure_cause);
    }
    changes->is_failing = false;
}

static void a_managers_strokes_on_others_land_share_an_entry_in_the_audit_log(void **state)
{
    static const char SQL[] =
        "SELECT count(*) FROM audit_log WHERE deed LIKE 'terraformed parcel%'";
    struct site *site = *state;
    struct agent *manager = &site->agents[MANAGER];
    assert_true(dig(site, &site->agents[OWNER]));
    assert_int_equal(site_count_rows(site, SQL), 0);
    assert_true(dig(site, manager) && dig(site, manager));
    assert_int_equal(site_count_rows(site, SQL), 1);
    manager->audited_stroke.time_ms -= TERRAFORMING_AUDIT_PERIOD_MS;
    assert_true(dig(site, manager));
    assert_int_equal(site_count_rows(site, SQL), 2);
}

static void a_ban_holds_whatever_flags_the_parcel_came_with(void **state)
{
    struct site *site = *state;
    const struct agent *stranger = &site->agents[STRANGER], *visitor = &site->agents[VISITOR];
    site->plot->flags = 0;
    assert_true(site_list(site, &site->agents[OWNER], PARCEL_ACCESS_BANNED,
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

static void a_deed_takes_the_owners_consent_and_the_groups_power(void **state)
{
    struct site *site = *state;
    site->plot->group_id = GROUP_ID;
    for (unsigned terms = 0; terms < 4; terms++) {
        site->membership.powers = terms & 1 ? POWER_DEED_LAND : ~POWER_DEED_LAND;
        site->plot->flags = terms & 2 ? PARCEL_ALLOW_DEED_TO_GROUP : 0;
        for (enum role role = OWNER; role <= MEMBER; role++)
            assert_int_equal(parcels_transfer(site->region, site_rested(site, role), site->plot,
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
    struct buffer before = site_picture_land(site);
    for (size_t i = 0; i < COUNT_OF(RECTANGLES); i++) {
        assert_null(
            parcels_divide(site->region, site_rested(site, GOD), RECTANGLES[i], site->error));
        assert_null(parcels_join(site->region, site_rested(site, GOD), RECTANGLES[i], site->error));
        assert_int_equal(site->error->kind, ERROR_REFUSED);
    }
    site_assert_land_is(site, &before);

    site->region->world->settings.flags = SETTING_BLOCK_LAND_RESALE | SETTING_BLOCK_PARCEL_SEARCH;
    assert_refused(site, &(struct action){.run = divide}, OWNER);
    assert_refused(site, &(struct action){.run = sell}, OWNER);
    assert_refused(site, &(struct action){.run = advertise}, OWNER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(each_action_is_for_its_roles_and_a_refusal_changes_nothing),
        SITE_TEST(on_a_groups_land_each_action_takes_its_own_power),
        SITE_TEST(nothing_is_changed_while_it_cannot_be_saved),
        SITE_TEST(a_managers_strokes_on_others_land_share_an_entry_in_the_audit_log),
        SITE_TEST(a_ban_holds_whatever_flags_the_parcel_came_with),
        SITE_TEST(someone_frozen_goes_nowhere_unless_sent),
        SITE_TEST(a_deed_takes_the_owners_consent_and_the_groups_power),
        SITE_TEST(bad_values_and_rectangles_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
