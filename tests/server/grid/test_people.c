/* Friends, offers, profiles and classifieds: limits, expiry, and news across regions. */
#include "base/random.h"
#include "base/text.h"
#include "grid/classifieds.h"
#include "grid/friends.h"
#include "grid/group_membership.h"
#include "grid/ledger.h"
#include "grid/personal_offers.h"
#include "grid/post.h"
#include "grid/visits.h"
#include "server/scratch.h"

/* Each test runs in one transaction, as notices need. */
struct people {
    struct scratch *scratch;
    struct db *db;
    struct error *error;
    lludp_uuid ann, bob;
    void (*body)(const struct people *people);
};

#define assert_done(people, call) assert_succeeds((people)->scratch, call)
#define assert_refused(people, call, words)                                                        \
    assert_fails((people)->scratch, call, ERROR_REFUSED, words)

static bool run_body(struct db *db, void *context, struct error *error)
{
    (void)db;
    (void)error;
    const struct people *people = context;
    people->body(people);
    return true;
}

static void run(struct scratch *scratch, void (*body)(const struct people *people))
{
    struct people people = {scratch, scratch->db, &scratch->error, .body = body};
    people.ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    people.bob = scratch_add_account(scratch, "Bob Tester", NULL, false);
    assert_succeeds(scratch, db_transaction(scratch->db, run_body, &people, &scratch->error));
}

#define PEOPLE_TEST(name)                                                                          \
    static void name##_body(const struct people *people);                                          \
    static void name(void **state)                                                                 \
    {                                                                                              \
        run(*state, name##_body);                                                                  \
    }                                                                                              \
    static void name##_body(const struct people *people)

/* With no inventory, which is quicker. */
static lludp_uuid add_stranger(const struct people *people)
{
    const lludp_uuid id = random_uuid();
    assert_done(people,
                db_run(people->db,
                       "INSERT INTO accounts (id, first_name, last_name, name_key, password_hash,"
                       " email, god_level, created_at) VALUES ($1, 'A', 'B', $2, '', '', 0, 0)",
                       DB_ARGUMENTS(db_uuid(id), db_text(lludp_uuid_format(id).text)),
                       people->error));
    return id;
}

static void run_sql(const struct people *people, const char *sql)
{
    assert_done(people, db_run(people->db, sql, DB_NO_ARGUMENTS, people->error));
}

static int64_t ask(const struct people *people, const char *sql)
{
    int64_t result;
    assert_done(people, db_query_integer(people->db, sql, DB_NO_ARGUMENTS, &result, people->error));
    return result;
}

static bool offer(const struct people *people, lludp_uuid from, lludp_uuid to)
{
    const struct message message = {.dialog = DIALOG_FRIENDSHIP_OFFERED,
                                    .sender_id = from,
                                    .sender_name = "Someone",
                                    .recipient_id = to};
    return personal_offers_offer_friendship(people->db, &message, people->error);
}

static bool accept_from_ann(const struct people *people)
{
    const struct offer_answer answer = {OFFER_FRIENDSHIP, people->ann, people->bob,
                                        .accepts = true};
    return personal_offers_answer(people->db, &answer, people->error);
}

PEOPLE_TEST(offers_that_cross_make_friends_once)
{
    assert_done(people, offer(people, people->ann, people->bob));
    assert_done(people, offer(people, people->bob, people->ann));
    assert_done(people, accept_from_ann(people));
    assert_int_equal(ask(people, "SELECT count(*) FROM friendships"), 2);
    assert_int_equal(ask(people, "SELECT count(*) FROM personal_offers"), 0);
    assert_int_equal(ask(people, "SELECT count(*) FROM messages WHERE dialog = 39"), 2);
}

PEOPLE_TEST(open_offers_are_limited_and_expire)
{
    assert_done(people, offer(people, people->ann, people->bob));
    for (int i = 1; i < OFFERS_MAX_OPEN; i++) {
        assert_done(people, offer(people, people->ann, add_stranger(people)));
        assert_done(people, offer(people, add_stranger(people), people->bob));
    }
    const lludp_uuid late = add_stranger(people);
    assert_refused(people, offer(people, people->ann, late), "unanswered");
    assert_refused(people, offer(people, late, people->bob), "waiting for them");
    assert_refused(people, offer(people, late, random_uuid()), "no such person");
    assert_done(people, offer(people, people->ann, people->bob));

    run_sql(people, "UPDATE personal_offers SET offered_at = offered_at - 30 * 86400");
    assert_refused(people, accept_from_ann(people), "no such offer");
    assert_done(people, offer(people, people->ann, late));
    assert_done(people, offer(people, add_stranger(people), people->bob));
}

struct listener {
    struct post_box box;
    size_t notice_count, online_count, offline_count;
};

static bool take(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes bytes, void *context)
{
    (void)recipient_id;
    struct listener *listener = context;
    lludp_llsd *body;
    assert_int_equal(kind, NOTICE_PRESENCE);
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, bytes, &body), LLUDP_OK);
    const size_t count = lludp_llsd_count(lludp_llsd_get(body, "watchers")) *
                         lludp_llsd_count(lludp_llsd_get(body, "subjects"));
    const bool is_online = lludp_llsd_as_boolean(lludp_llsd_get(body, "is_online"));
    listener->notice_count++;
    *(is_online ? &listener->online_count : &listener->offline_count) += count;
    lludp_llsd_free(body);
    return true;
}

static const lludp_uuid HERE = {{1}}, THERE = {{2}};

static void meet_a_full_list_of_friends(const struct people *people)
{
    struct db *db = people->db;
    assert_done(people, db_run(db,
                               "INSERT INTO regions (id, name, name_key, estate_id, grid_x, "
                               "grid_y, size_m, ordinal)"
                               " SELECT $1, 'a', 'a', id, 1, 1, 256, 1 FROM estates"
                               " UNION ALL SELECT $2, 'b', 'b', id, 2, 1, 256, 2 FROM estates",
                               DB_ARGUMENTS(db_uuid(HERE), db_uuid(THERE)), people->error));
    assert_done(people, offer(people, people->ann, people->bob));
    for (int i = 0; i < FRIENDS_PER_PERSON; i++) {
        const lludp_uuid id = add_stranger(people);
        assert_done(people, visits_begin(db, id, i % 4 ? THERE : HERE, people->error));
        assert_done(people, friends_begin(db, people->ann, id, people->error));
    }
    assert_refused(people, accept_from_ann(people), "they have 1000 friends");
    assert_refused(people, offer(people, people->ann, people->bob), "you have 1000 friends");
    assert_done(people, visits_begin(db, people->ann, HERE, people->error));
    assert_done(people, visits_end(db, people->ann, THERE, people->error));
    assert_done(people, visits_end_all(db, HERE, people->error));
}

static void a_region_gets_one_notice_for_all_its_watchers_also_after_anothers_crash(void **state)
{
    struct scratch *scratch = *state;
    struct listener there = {.box = {THERE, take, &there, NULL}};
    post_add_box(grid_post(scratch->grid), &there.box);
    run(scratch, meet_a_full_list_of_friends);
    post_remove_box(grid_post(scratch->grid), &there.box);
    assert_int_equal(there.notice_count, 2);
    assert_int_equal(there.online_count, FRIENDS_PER_PERSON * 3 / 4);
    assert_int_equal(there.offline_count, FRIENDS_PER_PERSON * 3 / 4);
}

PEOPLE_TEST(a_profile_shows_others_only_public_groups_and_no_powers)
{
    const char *const names[] = {"Shown", "Unlisted", "Withheld"};
    for (size_t i = 0; i < 3; i++) {
        struct group group = {.founder_id = people->ann, .terms.is_listed = i != 1};
        text_copy(group.name, sizeof group.name, names[i]);
        assert_done(people, groups_found(people->db, &group, people->error));
    }
    run_sql(people, "UPDATE group_members SET is_in_profile = 0"
                    " WHERE group_id = (SELECT id FROM groups WHERE name = 'Withheld')");
    struct affiliations groups;
    assert_done(people,
                profiles_read_groups(people->db, people->ann, people->ann, &groups, people->error));
    assert_int_equal(groups.count, 3);
    assert_done(people,
                profiles_read_groups(people->db, people->bob, people->ann, &groups, people->error));
    assert_int_equal(groups.count, 1);
    assert_string_equal(groups.groups[0].name, "Shown");
    assert_int_equal(groups.groups[0].powers, 0);
}

static bool set_note(const struct people *people, lludp_uuid subject_id, char letter)
{
    const struct profile_note note = {people->ann, subject_id, {letter}};
    return profiles_set_note(people->db, &note, people->error);
}

PEOPLE_TEST(notes_are_limited_and_an_empty_one_makes_room)
{
    for (int i = 1; i < NOTES_PER_PERSON; i++)
        assert_done(people, db_run(people->db, "INSERT INTO profile_notes VALUES ($1, $2, 'a')",
                                   DB_ARGUMENTS(db_uuid(people->ann), db_uuid(random_uuid())),
                                   people->error));
    assert_done(people, set_note(people, people->bob, 'a'));
    assert_done(people, set_note(people, people->bob, 'b'));
    assert_refused(people, set_note(people, people->ann, 'a'), "the limit");
    assert_done(people, set_note(people, people->bob, '\0'));
    assert_done(people, set_note(people, people->ann, 'a'));
}

static struct classified advertise(const struct people *people, uint8_t flags, int32_t price)
{
    const struct classified classified = {
        {.id = random_uuid(), .owner_id = people->ann, .name = "Hats"}, 1, flags, .price = price};
    assert_done(people, classifieds_save(people->db, &classified, RATING_MODERATE, people->error));
    return classified;
}

static void assert_ann_has(const struct people *people, int64_t money, size_t running_count)
{
    int64_t balance;
    struct posting_list list;
    assert_done(people, ledger_balance(people->db, people->ann, &balance, people->error));
    assert_done(people,
                classifieds_list(people->db, people->bob, people->ann, &list, people->error));
    assert_int_equal(balance, money);
    assert_int_equal(list.count, running_count);
}

static void let_a_week_pass(const struct people *people)
{
    run_sql(people, "UPDATE classifieds SET expires_at = expires_at - 7 * 86400");
    assert_done(people, classifieds_renew(people->db, people->error));
}

PEOPLE_TEST(an_expired_classified_is_seen_only_by_its_owner_who_can_publish_it_again)
{
    struct classified found, classified = advertise(people, 0, 100);
    const lludp_uuid id = classified.posting.id;
    assert_int_equal(ask(people, "SELECT rating FROM classifieds"), RATING_MODERATE);
    let_a_week_pass(people);
    assert_ann_has(people, 900, 0);
    assert_false(classifieds_find(people->db, people->bob, id, &found, people->error));
    assert_done(people, classifieds_find(people->db, people->ann, id, &found, people->error));
    classified.price = 10;
    assert_done(people, classifieds_save(people->db, &classified, RATING_GENERAL, people->error));
    assert_ann_has(people, 890, 1);
    assert_done(people, classifieds_delete(people->db, people->ann, id, people->error));
    assert_ann_has(people, 890, 0);
}

PEOPLE_TEST(a_classified_renews_until_the_money_runs_out)
{
    advertise(people, CLASSIFIED_RENEWS, 400);
    assert_done(people, classifieds_renew(people->db, people->error));
    assert_ann_has(people, 600, 1);
    let_a_week_pass(people);
    assert_ann_has(people, 200, 1);
    let_a_week_pass(people);
    let_a_week_pass(people);
    assert_ann_has(people, 200, 0);
    assert_int_equal(ask(people, "SELECT count(*) FROM messages WHERE text LIKE '%Hats%'"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(offers_that_cross_make_friends_once),
        WORLD_TEST(open_offers_are_limited_and_expire),
        WORLD_TEST(a_region_gets_one_notice_for_all_its_watchers_also_after_anothers_crash),
        WORLD_TEST(a_profile_shows_others_only_public_groups_and_no_powers),
        WORLD_TEST(notes_are_limited_and_an_empty_one_makes_room),
        WORLD_TEST(an_expired_classified_is_seen_only_by_its_owner_who_can_publish_it_again),
        WORLD_TEST(a_classified_renews_until_the_money_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
