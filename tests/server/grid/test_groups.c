/* The rules of groups: who may hand out what, the limits, and what a notice costs. */
#include <stdio.h>

#include "base/random.h"
#include "base/text.h"
#include "grid/group_bans.h"
#include "grid/group_invitations.h"
#include "grid/group_notices.h"
#include "grid/group_roles.h"
#include "grid/ledger.h"
#include "grid/statements.h"
#include "server/scratch.h"

struct club {
    struct scratch *scratch;
    struct group group;
    lludp_uuid owner, ann, bob; /* Ann is a member, and Bob is not */
};

enum verb { FOUND, JOIN, LEAVE, EJECT, INVITE, ACCEPT, BAN, EDIT, ASSIGN, WITHDRAW, NOTIFY, TAKE };

struct deed {
    enum verb verb;
    lludp_uuid by, to, id; /* the last is of a role, an item or a notice */
    enum role_edit edit;
    uint64_t powers;
    struct club *club;
};

/* The longest subject that viewers allow, in letters of three bytes. */
#define NINE "港港港港港港港港港"
static const char NOTICE[] = NINE NINE NINE NINE NINE NINE NINE "|Body";

static bool do_as_member(struct db *db, const struct deed *deed, struct error *error)
{
    struct group_access access;
    const struct group_role role = {deed->id, deed->powers, "Crew", "Deckhand", ""};
    if (!groups_open(db, deed->club->group.id, deed->by, &access, error))
        return false;
    switch (deed->verb) {
    case LEAVE:
        return groups_leave(db, &access, false, error);
    case EJECT:
        return groups_eject(db, &access, deed->to, error);
    case INVITE:
        return group_invitations_send(db, &access, "Who", deed->to, deed->id, error);
    case BAN:
        return group_bans_add(db, &access, deed->to, error);
    case EDIT:
        return group_roles_edit(db, &access, deed->edit, &role, error);
    case ASSIGN:
        return group_roles_assign(db, &access, deed->to, deed->id, error);
    case WITHDRAW:
        return group_roles_withdraw(db, &access, deed->to, deed->id, error);
    default:
        return group_notices_send(db, &access, "Who", NOTICE, deed->id, error);
    }
}

static bool do_deed(struct db *db, void *context, struct error *error)
{
    const struct deed *deed = context;
    struct group *group = &deed->club->group;
    switch (deed->verb) {
    case FOUND:
        group->founder_id = deed->by;
        return groups_found(db, group, error);
    case JOIN:
        return groups_join(db, group->id, deed->by, error);
    case ACCEPT:
        return group_invitations_accept(db, group->id, deed->by, error);
    case TAKE:
        return group_notices_take_item(db, deed->id, deed->by, ROLE_EVERYONE, error);
    default:
        return do_as_member(db, deed, error);
    }
}

static bool attempt(struct club *club, struct deed deed)
{
    deed.club = club;
    const bool is_done = db_transaction(club->scratch->db, do_deed, &deed, &club->scratch->error);
    if (!is_done && club->scratch->error.kind == ERROR_FAILED)
        fail_msg("%s", club->scratch->error.text);
    return is_done;
}

#define DOES(club, ...)                                                                            \
    assert_succeeds((club)->scratch, attempt(club, (struct deed){.verb = __VA_ARGS__}))
#define CANNOT(club, words, ...)                                                                   \
    do {                                                                                           \
        assert_false(attempt(club, (struct deed){.verb = __VA_ARGS__}));                           \
        assert_non_null(strstr((club)->scratch->error.text, words));                               \
    } while (0)

static void open_club(struct club *club, struct scratch *scratch)
{
    *club = (struct club){scratch,
                          {.name = "Harbour Guild", .terms.is_open = true},
                          scratch_add_account(scratch, "Olga Tester", NULL, false),
                          scratch_add_account(scratch, "Ann Tester", NULL, false),
                          scratch_add_account(scratch, "Bob Tester", NULL, false)};
    DOES(club, FOUND, club->owner);
    DOES(club, JOIN, club->ann);
}

static int64_t number_of(struct club *club, const char *sql)
{
    struct scratch *scratch = club->scratch;
    int64_t number;
    assert_succeeds(scratch,
                    db_query_integer(scratch->db, sql, DB_NO_ARGUMENTS, &number, &scratch->error));
    return number;
}

static void run(struct club *club, const char *sql, int64_t value)
{
    struct scratch *scratch = club->scratch;
    assert_succeeds(scratch,
                    db_run(scratch->db, sql, DB_ARGUMENTS(db_integer(value)), &scratch->error));
}

static struct group_member member_of(struct club *club, lludp_uuid id)
{
    struct scratch *scratch = club->scratch;
    struct group_member member;
    assert_succeeds(scratch,
                    groups_find_member(scratch->db, club->group.id, id, &member, &scratch->error));
    return member;
}

static lludp_uuid give_role(struct club *club, lludp_uuid to, uint64_t powers)
{
    const lludp_uuid id = random_uuid();
    DOES(club, EDIT, club->owner, .id = id, ROLE_CREATE, powers);
    DOES(club, ASSIGN, club->owner, to, id);
    return id;
}

static void names_are_short_single_lines(void **state)
{
    static const char *const NAMES[] = {"abc",
                                        " Guild",
                                        "Guild ",
                                        "Two  gaps",
                                        "Two\nlines",
                                        "harbour GUILD",
                                        "123456789012345678901234567890123456"};
    struct club club;
    open_club(&club, *state);
    for (size_t i = 0; i < sizeof NAMES / sizeof NAMES[0]; i++) {
        text_copy(club.group.name, sizeof club.group.name, NAMES[i]);
        CANNOT(&club, "name", FOUND, club.ann);
    }
    club.group = (struct group){.name = "Åsa's", .terms.enrolment_fee = -1};
    CANNOT(&club, "negative", FOUND, club.ann);
    club.group.terms.enrolment_fee = 0;
    DOES(&club, FOUND, club.ann);
}

static int64_t balance_of(struct club *club, lludp_uuid id)
{
    struct scratch *scratch = club->scratch;
    int64_t balance;
    assert_succeeds(scratch, ledger_balance(scratch->db, id, &balance, &scratch->error));
    return balance;
}

static void fees_are_paid_with_what_they_buy_or_not_at_all(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    struct economy economy = economy_defaults();
    economy.group_fee = 600;
    assert_succeeds(scratch, economy_store(scratch->db, &economy, &scratch->error));
    CANNOT(&club, "has that name", FOUND, club.ann);
    club.group =
        (struct group){.name = "Dear Club", .terms = {.enrolment_fee = 30, .is_open = true}};
    DOES(&club, FOUND, club.ann);
    assert_int_equal(balance_of(&club, club.ann), 400);

    DOES(&club, INVITE, club.ann, club.bob);
    run(&club, "UPDATE groups SET enrolment_fee = $1", 1001);
    assert_false(attempt(&club, (struct deed){JOIN, .by = club.bob}));
    assert_false(member_of(&club, club.bob).is_member);
    DOES(&club, ACCEPT, club.bob);
    assert_int_equal(balance_of(&club, club.bob), 970);
    assert_int_equal(balance_of(&club, club.ann), 430);

    club.group = (struct group){.name = "Too Dear"};
    assert_false(attempt(&club, (struct deed){FOUND, .by = club.ann}));
    assert_int_equal(number_of(&club, "SELECT count(*) FROM groups"), 2);
}

static void no_deeds_of_members_gain_them_a_power_that_none_of_them_had(void **state)
{
    const uint64_t granted = POWER_BIT(11) - POWER_BIT(1); /* all that manage members and roles */
    struct club club;
    open_club(&club, *state);
    DOES(&club, JOIN, club.bob);
    lludp_uuid roles[] = {ROLE_EVERYONE,
                          club.group.owner_role_id,
                          give_role(&club, club.owner, POWER_SELL_LAND),
                          give_role(&club, club.owner, granted),
                          random_uuid(),
                          random_uuid()};
    const lludp_uuid people[] = {club.ann, club.bob, club.owner};
    const uint64_t allowed = granted | member_of(&club, club.bob).powers;
    static const enum verb VERBS[] = {EDIT, EDIT, ASSIGN, ASSIGN, WITHDRAW, INVITE, ACCEPT, EJECT};
    unsigned done_count = 0;
    uint32_t seed = 1;
    for (int step = 0; step < 400; step++) {
        seed = seed * 1664525 + 1013904223;
        if (!(member_of(&club, club.ann).powers & POWER_ASSIGN_ANY_ROLE)) {
            attempt(&club, (struct deed){JOIN, .by = club.ann});
            attempt(&club, (struct deed){EDIT, club.owner, .id = roles[3], ROLE_CREATE, granted});
            DOES(&club, EDIT, club.owner, .id = roles[3], ROLE_SET_POWERS, granted);
            DOES(&club, ASSIGN, club.owner, club.ann, roles[3]);
        }
        done_count += attempt(
            &club,
            (struct deed){VERBS[seed >> 29], people[seed >> 28 & 1], people[(seed >> 20) % 3],
                          roles[(seed >> 16) % 6], (enum role_edit)((seed >> 12) % 6),
                          .powers = POWER_BIT(seed >> 7 & 15) | (granted & seed >> 9)});
        assert_int_equal(member_of(&club, club.ann).powers & ~allowed, 0);
        assert_int_equal(member_of(&club, club.bob).powers & ~allowed, 0);
        assert_int_equal(member_of(&club, club.owner).powers, INT64_MAX);
    }
    assert_in_range(done_count, 40, 360);
    assert_int_equal(number_of(&club, "SELECT member_count FROM groups"),
                     number_of(&club, "SELECT count(*) FROM group_members"));
}

static void a_group_always_has_an_owner(void **state)
{
    struct club club;
    open_club(&club, *state);
    const lludp_uuid owners = club.group.owner_role_id;
    CANNOT(&club, "last owner", LEAVE, club.owner);
    CANNOT(&club, "last owner", WITHDRAW, club.owner, club.owner, owners);
    CANNOT(&club, "keeps the roles", EDIT, club.owner, .id = owners, ROLE_DELETE);
    DOES(&club, ASSIGN, club.owner, club.ann, owners);
    CANNOT(&club, "step down", WITHDRAW, club.ann, club.owner, owners);
    CANNOT(&club, "cannot be ejected", BAN, club.ann, club.owner);
    DOES(&club, LEAVE, club.owner);
    DOES(&club, JOIN, club.bob);
    CANNOT(&club, "last owner", LEAVE, club.ann);
}

static void the_last_member_dissolves_a_group_that_owns_nothing_and_gets_its_money(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    const lludp_uuid system = {{0}};
    DOES(&club, INVITE, club.owner, club.bob);
    DOES(&club, NOTIFY, club.owner);
    DOES(&club, LEAVE, club.ann);
    run(&club,
        "INSERT INTO objects (id, region_id, owner_id, record) SELECT g.id, r.id, g.id, '' FROM "
        "groups g, regions r WHERE g.member_count = $1",
        1);
    CANNOT(&club, "still owns", LEAVE, club.owner);
    run(&club, "DELETE FROM objects WHERE $1 = 1", 1);

    /* A group keeps only what its members had no room for. */
    const struct transfer transfers[] = {
        {TRANSFER_GRANT, system, club.owner, LEDGER_MAX_BALANCE - 1000, ""},
        {TRANSFER_GIFT, club.bob, club.group.id, 5, ""},
        {TRANSFER_GIFT, club.owner, club.bob, 3, ""}};
    for (size_t i = 0; i < sizeof transfers / sizeof transfers[0]; i++)
        assert_succeeds(scratch, ledger_transfer(scratch->db, &transfers[i], &scratch->error));
    DOES(&club, LEAVE, club.owner);
    assert_int_equal(balance_of(&club, club.owner), LEDGER_MAX_BALANCE);
    assert_int_equal(number_of(&club, "SELECT sum(balance) FROM purses WHERE holder = 2"), 0);
    /* The invitation is gone. Word of a payment stays. */
    assert_int_equal(number_of(&club, "SELECT count(*) FROM messages WHERE dialog <> 0"), 0);
    CANNOT(&club, "no invitation", ACCEPT, club.bob);
    DOES(&club, FOUND, club.ann);
}

static void an_invitation_ends_with_its_time_or_its_inviters_power(void **state)
{
    struct club club;
    open_club(&club, *state);
    CANNOT(&club, "do not allow", INVITE, club.ann, club.bob);
    const lludp_uuid role = give_role(&club, club.ann, POWER_INVITE | POWER_ASSIGN_OWN_ROLES);
    CANNOT(&club, "only an owner", INVITE, club.ann, club.bob, club.group.owner_role_id);
    CANNOT(&club, "already", INVITE, club.ann, club.owner);
    assert_false(attempt(&club, (struct deed){INVITE, club.ann, .to = random_uuid()}));
    DOES(&club, INVITE, club.ann, club.bob, role);
    DOES(&club, WITHDRAW, club.owner, club.ann, role);
    CANNOT(&club, "no longer may", ACCEPT, club.bob);
    DOES(&club, INVITE, club.owner, club.bob, role);
    run(&club, "UPDATE group_invitations SET expires_at = expires_at - $1", INVITATION_LIFE_S);
    CANNOT(&club, "expired", ACCEPT, club.bob);
    DOES(&club, INVITE, club.owner, club.bob, role);
    DOES(&club, ACCEPT, club.bob);
    assert_true(member_of(&club, club.bob).powers & POWER_INVITE);
    DOES(&club, LEAVE, club.bob);
    CANNOT(&club, "no invitation", ACCEPT, club.bob);
}

static void roles_members_and_a_persons_groups_are_limited(void **state)
{
    struct club club;
    open_club(&club, *state);
    for (int count = 3; count < GROUP_MAX_ROLES; count++)
        give_role(&club, club.ann, 0);
    CANNOT(&club, "at most 10 roles", EDIT, club.owner, .id = random_uuid(), ROLE_CREATE);
    run(&club, "UPDATE groups SET member_count = $1", GROUP_MAX_MEMBERS);
    CANNOT(&club, "members, which is the limit", JOIN, club.bob);
    assert_false(member_of(&club, club.bob).is_member);
    for (int count = 1; count <= GROUPS_PER_PERSON; count++) {
        snprintf(club.group.name, sizeof club.group.name, "Club %d", count);
        assert_int_equal(attempt(&club, (struct deed){FOUND, .by = club.ann}),
                         count < GROUPS_PER_PERSON);
    }
    assert_int_equal(number_of(&club, "SELECT count(*) FROM groups"), GROUPS_PER_PERSON);
    assert_int_equal(number_of(&club, "SELECT sum(is_active) FROM group_members"), 2);
}

static bool add_crowd(struct db *db, void *context, struct error *error)
{
    bool is_added = true;
    for (int i = 0; is_added && i < *(const int *)context; i++) {
        const lludp_uuid id = random_uuid();
        is_added = db_run(
            db,
            "INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email,"
            " god_level, created_at) VALUES ($1, '', '', $2, '', '', 0, 0)",
            DB_ARGUMENTS(db_uuid(id), db_text(lludp_uuid_format(id).text)), error);
    }
    return is_added;
}

static bool found_inviting_groups(struct db *db, void *context, struct error *error)
{
    const struct club *club = context;
    bool is_done = true;
    for (int i = 0; is_done && i < INVITATIONS_PER_INVITEE; i++) {
        struct club other = {.group.name = ""};
        const lludp_uuid founder = i % 2 ? club->ann : club->owner;
        snprintf(other.group.name, sizeof other.group.name, "Club %d", i);
        is_done = do_deed(db, &(struct deed){FOUND, founder, .club = &other}, error) &&
                  do_deed(db, &(struct deed){INVITE, founder, club->bob, .club = &other}, error);
    }
    return is_done;
}

static void bans_and_invitations_are_limited(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    DOES(&club, INVITE, club.owner, club.bob);
    DOES(&club, INVITE, club.owner, club.bob);
    assert_int_equal(number_of(&club, "SELECT count(*) FROM messages"), 1);

    int count = INVITATIONS_PER_GROUP;
    assert_succeeds(scratch, db_transaction(scratch->db, add_crowd, &count, &scratch->error));
    run(&club,
        "INSERT INTO group_invitations SELECT group_id, a.id, inviter_id, role_id, fee, expires_at"
        " FROM group_invitations, accounts a WHERE a.first_name = '' LIMIT $1",
        count - 1);
    DOES(&club, LEAVE, club.ann);
    DOES(&club, INVITE, club.owner, club.bob);
    CANNOT(&club, "group has 1000 unanswered", INVITE, club.owner, club.ann);
    run(&club, "UPDATE group_invitations SET expires_at = $1", 0);
    DOES(&club, INVITE, club.owner, club.ann);
    assert_succeeds(scratch,
                    db_transaction(scratch->db, found_inviting_groups, &club, &scratch->error));
    CANNOT(&club, "they have 100 unanswered", INVITE, club.owner, club.bob);

    run(&club,
        "INSERT INTO group_bans SELECT g.id, a.id, 0 FROM groups g, accounts a"
        " WHERE g.name = 'Harbour Guild' AND a.first_name = '' LIMIT $1",
        GROUP_MAX_BANS - 1);
    DOES(&club, BAN, club.owner, club.bob);
    DOES(&club, BAN, club.owner, club.bob);
    DOES(&club, JOIN, club.ann);
    CANNOT(&club, "at most 500", BAN, club.owner, club.ann);
    assert_true(member_of(&club, club.ann).is_member);
}

static bool send_many(struct db *db, void *context, struct error *error)
{
    bool is_sent = true;
    for (int count = 0; is_sent && count <= GROUP_MAX_NOTICES; count++)
        is_sent = do_deed(db, context, error);
    return is_sent;
}

static bool catch_up(struct db *db, void *account_id, struct error *error)
{
    return group_notices_catch_up(db, *(lludp_uuid *)account_id, error);
}

static void notices_are_stored_once_and_delivered_when_a_member_is_back(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    struct deed notice = {NOTIFY, club.owner, .club = &club};
    assert_succeeds(scratch, db_transaction(scratch->db, send_many, &notice, &scratch->error));
    assert_int_equal(number_of(&club, "SELECT count(*) FROM group_notices"), GROUP_MAX_NOTICES);
    assert_int_equal(number_of(&club, "SELECT count(*) FROM messages"), 0);
    DOES(&club, JOIN, club.bob);
    lludp_uuid arrivals[] = {club.ann, club.ann, club.bob};
    for (size_t i = 0; i < sizeof arrivals / sizeof arrivals[0]; i++) {
        assert_succeeds(scratch,
                        db_transaction(scratch->db, catch_up, &arrivals[i], &scratch->error));
        assert_int_equal(number_of(&club, "SELECT count(*) FROM messages"),
                         GROUP_NOTICES_ON_ARRIVAL);
    }
}

static void an_attachment_that_cannot_be_copied_is_given_once(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    struct inventory_item item =
        inventory_new_item(club.owner, ASSET_TEXTURE, INVENTORY_TEXTURE, "Ticket");
    item.next_owner_mask = PERMISSION_TRANSFER;
    assert_succeeds(scratch, inventory_choose_folder(scratch->db, &item, &scratch->error) &&
                                 inventory_create_item(scratch->db, &item, &scratch->error));
    DOES(&club, NOTIFY, club.owner, .id = item.id);
    static struct notice_history history;
    assert_succeeds(scratch, group_notices_list(scratch->db, club.group.id, club.ann, &history,
                                                &scratch->error));
    const lludp_uuid id = history.headings[0].id;
    CANNOT(&club, "not a member", TAKE, club.bob, .id = id);
    DOES(&club, TAKE, club.ann, .id = id);
    CANNOT(&club, "had your copy", TAKE, club.ann, .id = id);
    assert_int_equal(number_of(&club, "SELECT count(*) FROM inventory_items WHERE name = 'Ticket'"),
                     2);
    run(&club, "UPDATE group_notices SET sent_at = sent_at - $1", GROUP_NOTICE_LIFE_S);
    CANNOT(&club, "no longer kept", TAKE, club.owner, .id = id);
}

static bool pay_club(struct db *db, void *context, struct error *error)
{
    const struct club *club = context;
    const struct transfer gift = {TRANSFER_GIFT, club->bob, club->group.id, 300, ""};
    return ledger_transfer(db, &gift, error);
}

static bool ask_for_anns_balance(struct db *db, void *context, struct error *error)
{
    int64_t balance;
    return ledger_balance(db, ((const struct club *)context)->ann, &balance, error);
}

static void fail_on_fault(const char *fault, void *context)
{
    (void)context;
    fail_msg("%s", fault);
}

static void members_of_a_large_group_collect_their_dividends_later_and_once(void **state)
{
    struct scratch *scratch = *state;
    struct club club;
    open_club(&club, scratch);
    for (int i = 0; i < LEDGER_MAX_PAID_AT_ONCE; i++) {
        char name[32];
        snprintf(name, sizeof name, "Member%d Tester", i);
        DOES(&club, JOIN, scratch_add_account(scratch, name, NULL, false));
    }
    for (int i = 0; i < 2; i++)
        assert_succeeds(scratch, db_transaction(scratch->db, pay_club, &club, &scratch->error));
    const char *paid = "SELECT coalesce(sum(amount), 0) FROM ledger_entries"
                       " WHERE kind = 6004 AND amount > 0";
    assert_int_equal(number_of(&club, paid), 0);
    DOES(&club, LEAVE, club.ann);
    for (int i = 0; i < 2; i++) {
        assert_succeeds(scratch,
                        db_transaction(scratch->db, ask_for_anns_balance, &club, &scratch->error));
        assert_int_equal(number_of(&club, paid), 600 / (LEDGER_MAX_PAID_AT_ONCE + 2));
    }
    assert_succeeds(scratch, statements_check(scratch->db, fail_on_fault, NULL, &scratch->error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(names_are_short_single_lines),
        WORLD_TEST(fees_are_paid_with_what_they_buy_or_not_at_all),
        WORLD_TEST(no_deeds_of_members_gain_them_a_power_that_none_of_them_had),
        WORLD_TEST(members_of_a_large_group_collect_their_dividends_later_and_once),
        WORLD_TEST(a_group_always_has_an_owner),
        WORLD_TEST(the_last_member_dissolves_a_group_that_owns_nothing_and_gets_its_money),
        WORLD_TEST(an_invitation_ends_with_its_time_or_its_inviters_power),
        WORLD_TEST(roles_members_and_a_persons_groups_are_limited),
        WORLD_TEST(bans_and_invitations_are_limited),
        WORLD_TEST(notices_are_stored_once_and_delivered_when_a_member_is_back),
        WORLD_TEST(an_attachment_that_cannot_be_copied_is_given_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
