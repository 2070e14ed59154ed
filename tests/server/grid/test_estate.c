/* Changing an estate, the audit log and abuse reports. */
#include <math.h>

#include "base/text.h"
#include "grid/estate_changes.h"
#include "grid/reports.h"
#include "server/scratch.h"

enum { NOW_S = 1700000000, HOUR_S = 3600 };

struct attempt {
    struct actor actor;
    struct estate_change change;
    size_t count; /* of members, for fill() */
    struct estate estate;
};

static lludp_uuid numbered_id(size_t number)
{
    return (lludp_uuid){{1, (uint8_t)(number >> 8), (uint8_t)number}};
}

static bool apply(struct db *db, void *context, struct error *error)
{
    struct attempt *attempt = context;
    const struct audit_entry signature = {.unix_s = NOW_S,
                                          .actor_id = attempt->actor.id,
                                          .actor_name = "Who",
                                          .region_name = "Where"};
    attempt->estate.id = ESTATE_FIRST_ID;
    return estate_changes_apply(db, &attempt->change, &attempt->actor, signature, &attempt->estate,
                                error);
}

static bool change_as(struct scratch *scratch, struct actor actor, struct estate_change change)
{
    struct attempt attempt = {.actor = actor, .change = change};
    return db_transaction(scratch->db, apply, &attempt, &scratch->error);
}

static bool add(struct scratch *scratch, struct actor actor, enum estate_list_kind list,
                lludp_uuid id)
{
    return change_as(
        scratch, actor,
        (struct estate_change){.lists_to_join = ESTATE_LIST_BIT(list), .member_id = id});
}

static struct estate stored(struct scratch *scratch)
{
    struct estate estate;
    assert_succeeds(scratch, estate_load(scratch->db, ESTATE_FIRST_ID, &estate, &scratch->error));
    return estate;
}

static struct actor person(struct scratch *scratch, const char *name, bool is_admin)
{
    return (struct actor){.id = scratch_add_account(scratch, name, NULL, is_admin)};
}

struct reading {
    size_t count;
    char last[REPORT_DETAILS_SIZE];
};

static void read_entry(const struct audit_entry *entry, void *context)
{
    struct reading *reading = context;
    reading->count++;
    text_copy(reading->last, sizeof reading->last, entry->text);
}

static struct reading log_of(struct scratch *scratch, lludp_uuid actor_id, int64_t limit)
{
    struct reading reading = {0};
    assert_succeeds(scratch, audit_list(scratch->db, actor_id, INT64_MAX, limit, read_entry,
                                        &reading, &scratch->error));
    return reading;
}

static bool fill(struct db *db, void *context, struct error *error)
{
    struct attempt *attempt = context;
    for (size_t i = 0; i < attempt->count; i++) {
        attempt->change.member_id = numbered_id(attempt->count + i);
        if (!apply(db, attempt, error))
            return false;
    }
    return true;
}

static void every_list_holds_its_limit_and_no_more(void **state)
{
    struct scratch *scratch = *state;
    const struct actor owner = person(scratch, "Ann Lee", true);
    static const size_t LIMITS[] = {[ESTATE_GROUPS] = ESTATE_MAX_GROUPS,
                                    [ESTATE_BANNED] = ESTATE_MAX_LISTED,
                                    [ESTATE_MANAGERS] = ESTATE_MAX_MANAGERS};
    for (enum estate_list_kind list = ESTATE_GROUPS; list < ESTATE_LIST_COUNT; list++) {
        struct attempt attempt = {
            .actor = owner, .change.lists_to_join = ESTATE_LIST_BIT(list), .count = LIMITS[list]};
        assert_succeeds(scratch, db_transaction(scratch->db, fill, &attempt, &scratch->error));
        assert_fails(scratch, add(scratch, owner, list, numbered_id(0)), ERROR_REFUSED, "at most");
        assert_succeeds(scratch, add(scratch, owner, list, numbered_id(LIMITS[list])));
        assert_int_equal(stored(scratch).lists[list].count, LIMITS[list]);
    }
}

static void authority_is_judged_by_the_tables_not_by_the_actors_claim(void **state)
{
    struct scratch *scratch = *state;
    person(scratch, "Ann Lee", true);
    struct actor former = person(scratch, "Max Lee", false);
    former.manages_estate = former.owns_estate = true;
    assert_fails(scratch, add(scratch, former, ESTATE_BANNED, numbered_id(1)), ERROR_REFUSED,
                 "owner and managers");
    former.god_level = 1;
    assert_succeeds(scratch, add(scratch, former, ESTATE_MANAGERS, numbered_id(1)));
}

/* What the Ban button of an avatar's menu sends. */
static void only_the_owner_can_demote_and_ban_at_once(void **state)
{
    struct scratch *scratch = *state;
    const struct actor owner = person(scratch, "Ann Lee", true),
                       manager = person(scratch, "Max Lee", false),
                       other = person(scratch, "Mia Lee", false);
    assert_succeeds(scratch, add(scratch, owner, ESTATE_MANAGERS, manager.id) &&
                                 add(scratch, owner, ESTATE_MANAGERS, other.id) &&
                                 add(scratch, owner, ESTATE_ALLOWED, other.id));
    const struct estate_change ban = {.lists_to_leave = ESTATE_LIST_BIT(ESTATE_ALLOWED) |
                                                        ESTATE_LIST_BIT(ESTATE_MANAGERS),
                                      .lists_to_join = ESTATE_LIST_BIT(ESTATE_BANNED),
                                      .member_id = other.id};
    const int64_t version = stored(scratch).version;
    assert_fails(scratch, change_as(scratch, manager, ban), ERROR_REFUSED, "chooses its managers");
    assert_int_equal(stored(scratch).version, version);
    assert_int_equal(stored(scratch).lists[ESTATE_ALLOWED].count, 1);
    assert_int_equal(log_of(scratch, manager.id, 10).count, 0);

    assert_succeeds(scratch, change_as(scratch, owner, ban));
    const struct estate estate = stored(scratch);
    assert_true(estate.version > version);
    assert_non_null(strstr(estate_reason_to_exclude(&estate, &other), "banned"));
    const struct reading newest = log_of(scratch, owner.id, 2);
    assert_int_equal(newest.count, 2);
    assert_string_equal(newest.last, "added Mia Lee to the banned residents");
}

static void a_private_estate_admits_members_of_its_groups_unless_banned(void **state)
{
    struct scratch *scratch = *state;
    const struct actor owner = person(scratch, "Ann Lee", true);
    const struct membership club = {.group_id = numbered_id(7)};
    const struct actor member = {.id = numbered_id(1), .groups = &club, .group_count = 1},
                       stranger = {.id = numbered_id(2)};
    assert_succeeds(scratch,
                    change_as(scratch, owner, (struct estate_change){.flag_mask = ESTATE_PUBLIC}) &&
                        add(scratch, owner, ESTATE_GROUPS, club.group_id));
    struct estate estate = stored(scratch);
    assert_int_equal(estate.flags, ESTATE_ALL_FLAGS & ~ESTATE_PUBLIC);
    assert_null(estate_reason_to_exclude(&estate, &owner));
    assert_null(estate_reason_to_exclude(&estate, &member));
    assert_non_null(estate_reason_to_exclude(&estate, &stranger));
    assert_succeeds(scratch, add(scratch, owner, ESTATE_BANNED, member.id));
    estate = stored(scratch);
    assert_non_null(estate_reason_to_exclude(&estate, &member));
}

static void read_report(const struct report *report, void *context)
{
    struct reading *reading = context;
    reading->count++;
    text_copy(reading->last, sizeof reading->last, report->summary);
}

static void reports_are_limited_by_the_hour_and_cut_to_size(void **state)
{
    struct scratch *scratch = *state;
    struct error *error = &scratch->error;
    char summary[2 * REPORT_LINE_SIZE] = "";
    memset(summary, 'a', sizeof summary - 1);
    struct report report = {.unix_s = NOW_S,
                            .reporter_id = person(scratch, "Sam Lee", false).id,
                            .region_name = "Where",
                            .summary = summary,
                            .details = "\xff",
                            .viewer = ""};
    for (size_t i = 0; i < REPORTS_PER_HOUR; i++)
        assert_succeeds(scratch, reports_file(scratch->db, &report, error));
    report.unix_s += HOUR_S - 1;
    assert_fails(scratch, reports_file(scratch->db, &report, error), ERROR_REFUSED, "an hour");
    report.unix_s++;
    assert_succeeds(scratch, reports_file(scratch->db, &report, error));
    assert_fails(scratch,
                 reports_attach_screenshot(scratch->db, report.number, report.reporter_id,
                                           text_bytes("no picture"), error),
                 ERROR_REFUSED, "JPEG 2000");
    report.position.x = NAN;
    assert_fails(scratch, reports_file(scratch->db, &report, error), ERROR_REFUSED, "position");

    struct reading reading = {0};
    assert_succeeds(scratch,
                    reports_list(scratch->db, INT64_MAX, 100, read_report, &reading, error));
    assert_int_equal(reading.count, REPORTS_PER_HOUR + 1);
    assert_int_equal(strlen(reading.last), REPORT_LINE_SIZE - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_list_holds_its_limit_and_no_more),
        WORLD_TEST(authority_is_judged_by_the_tables_not_by_the_actors_claim),
        WORLD_TEST(only_the_owner_can_demote_and_ban_at_once),
        WORLD_TEST(a_private_estate_admits_members_of_its_groups_unless_banned),
        WORLD_TEST(reports_are_limited_by_the_hour_and_cut_to_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
