/* The limits of messages, gifts and offers, and how they travel between two regions. */
#include "base/random.h"
#include "grid/chat_notices.h"
#include "grid/chat_sessions.h"
#include "grid/gifts.h"
#include "grid/group_membership.h"
#include "grid/mutes.h"
#include "grid/post.h"
#include "grid/regions.h"
#include "grid/teleport_offers.h"
#include "grid/visits.h"
#include "region/state.h"
#include "server/scratch.h"

struct office {
    struct post_box box;
    unsigned counts[NOTICE_KIND_COUNT];
    size_t listener_count; /* of the last line */
    lludp_uuid message_id; /* of the last that was not kept */
};

/* Ann is in the first region, and Bob is away. */
struct town {
    struct scratch *scratch;
    struct db *db;
    struct office offices[2];
    lludp_uuid ann, bob;
    /* What the next step works with, and what came of it. */
    struct message message;
    enum message_fate fate;
    lludp_uuid region_id;
    struct gift_receipt receipt;
    struct mute mute;
};

static bool take(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes bytes, void *context)
{
    struct office *office = context;
    lludp_llsd *body;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, bytes, &body), LLUDP_OK);
    office->counts[kind]++;
    if (kind == NOTICE_MESSAGE)
        office->message_id = messages_unpack(body, recipient_id).id;
    if (kind == NOTICE_CHAT_LINE)
        office->listener_count =
            lludp_llsd_as_binary(lludp_llsd_get(body, "to")).size / sizeof(struct chat_entry);
    lludp_llsd_free(body);
    return true;
}

static bool step(struct town *town, db_work *work)
{
    return db_transaction(town->db, work, town, &town->scratch->error);
}

static void run(struct town *town, const char *sql, struct db_arguments arguments)
{
    assert_succeeds(town->scratch, db_run(town->db, sql, arguments, &town->scratch->error));
}

static int64_t count(struct town *town, const char *sql, lludp_uuid id)
{
    int64_t result;
    assert_succeeds(town->scratch, db_query_integer(town->db, sql, DB_ARGUMENTS(db_uuid(id)),
                                                    &result, &town->scratch->error));
    return result;
}

static void open_town(struct town *town, struct scratch *scratch)
{
    struct region_record region;
    *town = (struct town){.scratch = scratch,
                          .db = scratch->db,
                          .ann = scratch_add_account(scratch, "Ann Tester", NULL, false),
                          .bob = scratch_add_account(scratch, "Bob Tester", NULL, false)};
    assert_true(regions_find_default(town->db, &region, &scratch->error));
    const lludp_uuid ids[] = {region.id, random_uuid()};
    run(town,
        "INSERT INTO regions (id, name, name_key, estate_id, grid_x, grid_y, size_m, ordinal)"
        " SELECT $1, 'Far', 'far', estate_id, 1, 1, 256, 1 FROM regions",
        DB_ARGUMENTS(db_uuid(ids[1])));
    for (size_t i = 0; i < 2; i++) {
        town->offices[i].box = (struct post_box){ids[i], take, &town->offices[i], NULL};
        post_add_box(grid_post(scratch->grid), &town->offices[i].box);
    }
    assert_true(visits_begin(town->db, town->ann, region.id, &scratch->error));
    town->message = (struct message){.sender_id = town->ann,
                                     .sender_name = "Ann Tester",
                                     .recipient_id = town->bob,
                                     .text = "hi"};
}

static bool send_words(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    return messages_send(db, &town->message, &town->fate, error);
}

static bool bring_bob(struct db *db, void *context, struct error *error)
{
    const struct town *town = context;
    return messages_begin_visit(db, town->bob, town->region_id, error) &&
           visits_begin(db, town->bob, town->region_id, error);
}

static void move_bob(struct town *town, size_t office)
{
    town->region_id = town->offices[office].box.region_id;
    assert_succeeds(town->scratch, step(town, bring_bob));
}

static size_t count_mail(struct town *town, bool includes_old)
{
    struct mail_page page = {.recipient_id = town->bob, .includes_old = includes_old};
    assert_succeeds(town->scratch, messages_read_page(town->db, &page, &town->scratch->error));
    return page.count;
}

static void a_message_that_just_misses_its_recipient_is_not_lost(void **state)
{
    struct town town;
    open_town(&town, *state);
    move_bob(&town, 0);
    assert_true(step(&town, send_words) && town.fate == MESSAGE_SENT);
    move_bob(&town, 1);
    assert_int_equal(town.offices[1].counts[NOTICE_MAIL], 1);
    assert_int_equal(count_mail(&town, false), 1);

    assert_true(visits_end(town.db, town.bob, town.region_id, &town.scratch->error));
    move_bob(&town, 0);
    assert_int_equal(count_mail(&town, false), 0);
    assert_int_equal(count_mail(&town, true), 1);
    assert_int_equal(town.offices[0].counts[NOTICE_MAIL], 2);
}

static void wait_at_gate(struct db *db, void *gate)
{
    (void)db;
    uv_sem_wait(gate);
}

static void open_gate(struct db *db, void *gate)
{
    (void)db;
    uv_sem_post(gate);
}

/* Counts who is in the second region when its first notice comes, which follows a commit. */
static bool count_visitors(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes body,
                           void *context)
{
    (void)kind;
    (void)recipient_id;
    (void)body;
    struct town *town = context;
    if (town->offices[1].listener_count == 0)
        town->offices[1].listener_count =
            (size_t)count(town, "SELECT count(*) FROM visits WHERE region_id = $1",
                          town->offices[1].box.region_id);
    return true;
}

static void those_who_arrive_together_share_a_commit_and_start_outside_every_chat(void **state)
{
    struct town town;
    open_town(&town, *state);
    struct grid *grid = town.scratch->grid;
    town.offices[1].box.take = count_visitors;
    town.offices[1].box.context = &town;
    run(&town,
        "INSERT INTO chat_participants (session_id, account_id, state) VALUES ($1, $1, " CHAT_JOINED
        ")",
        DB_ARGUMENTS(db_uuid(town.bob)));
    static struct region region;
    region.grid = grid;
    region.identity.id = town.offices[1].box.region_id;
    region.hold = (struct region_hold){.region_id = region.identity.id, .epoch = 1};
    run(&town, "UPDATE regions SET epoch = 1 WHERE id = $1",
        DB_ARGUMENTS(db_uuid(region.identity.id)));
    uv_sem_t gates[2];
    assert_int_equal(uv_sem_init(&gates[0], 0) | uv_sem_init(&gates[1], 0), 0);
    assert_true(grid_submit(grid, GRID_COMMITS, wait_at_gate, &gates[0]));
    passages_note_arrival(&region,
                          &(struct agent){.actor.id = town.ann, .session.agent_id = town.ann});
    passages_note_departure(&region,
                            &(struct agent){.actor.id = town.ann, .session.agent_id = town.ann},
                            &(struct account_place){.region_id = region.identity.id});
    passages_note_arrival(&region,
                          &(struct agent){.actor.id = town.ann, .session.agent_id = town.ann});
    passages_note_arrival(&region,
                          &(struct agent){.actor.id = town.bob, .session.agent_id = town.bob});
    assert_true(grid_submit(grid, GRID_COMMITS, open_gate, &gates[1]));
    uv_sem_post(&gates[0]);
    uv_sem_wait(&gates[1]);
    uv_sem_destroy(&gates[0]);
    uv_sem_destroy(&gates[1]);
    assert_int_equal(town.offices[1].listener_count, 2);
    assert_int_equal(
        count(&town, "SELECT count(*) FROM chat_participants WHERE account_id = $1", town.bob), 0);
}

static bool fill_mailbox(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    for (int sender = 0; sender <= MESSAGES_MAX_KEPT / MESSAGES_MAX_KEPT_FROM_ONE; sender++) {
        town->message.sender_id = random_uuid();
        int kept_count = 0;
        while (send_words(db, town, error) && town->fate == MESSAGE_KEPT)
            kept_count++;
        const bool has_room = sender < MESSAGES_MAX_KEPT / MESSAGES_MAX_KEPT_FROM_ONE;
        assert_int_equal(kept_count, has_room ? MESSAGES_MAX_KEPT_FROM_ONE : 0);
    }
    return true;
}

static struct inventory_item add_item(struct town *town, lludp_uuid folder_id)
{
    struct inventory_item item =
        inventory_new_item(town->ann, ASSET_OBJECT, INVENTORY_OBJECT, "Cup");
    item.folder_id = folder_id;
    item.owner_mask &= ~(uint32_t)PERMISSION_COPY;
    assert_true(inventory_choose_folder(town->db, &item, &town->scratch->error) &&
                inventory_create_item(town->db, &item, &town->scratch->error));
    return item;
}

/* Whatever has the message's id. */
static bool give(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    const struct gift gift = {town->ann, town->bob, "Ann Tester", &town->message.id, 1,
                              NULL,      0,         false};
    return gifts_give(db, &gift, &town->receipt, error);
}

static const char COUNT_ITEMS[] = "SELECT count(*) FROM inventory_items WHERE owner_id = $1";

static void a_full_mailbox_refuses_words_and_gifts_until_its_owner_is_back(void **state)
{
    struct town town;
    open_town(&town, *state);
    assert_succeeds(town.scratch, step(&town, fill_mailbox));
    assert_fails(town.scratch, messages_check_fate(town.fate, &town.scratch->error), ERROR_REFUSED,
                 "too many messages");
    town.message.id = add_item(&town, random_uuid()).id;
    assert_fails(town.scratch, step(&town, give), ERROR_REFUSED, "too many messages");
    assert_int_equal(count(&town, COUNT_ITEMS, town.ann), 1);
    move_bob(&town, 1);
    assert_succeeds(town.scratch, step(&town, give));
    assert_int_equal(
        count(&town, "SELECT flags FROM inventory_items WHERE owner_id = $1", town.bob),
        ITEM_PASSED_ON);
}

static bool fill_folder(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    struct inventory_folder folder = {.name = "Cups", .type = FOLDER_PLAIN};
    assert_true(
        inventory_find_system_folder(db, town->ann, FOLDER_ROOT, &folder.parent_id, error) &&
        inventory_create_folder(db, town->ann, &folder, error));
    for (int i = 0; i < GIFT_MAX_ENTRIES; i++)
        add_item(town, folder.id);
    town->message.id = folder.id;
    return true;
}

static void a_folder_is_given_whole_or_not_at_all(void **state)
{
    struct town town;
    open_town(&town, *state);
    assert_succeeds(town.scratch, step(&town, fill_folder));
    const lludp_uuid extra_id = add_item(&town, town.message.id).id;
    assert_fails(town.scratch, step(&town, give), ERROR_REFUSED, "at most 250");
    assert_true(inventory_remove_item(town.db, town.ann, extra_id, &town.scratch->error));

    run(&town, "INSERT INTO inventory_sizes (owner_id, item_count) VALUES ($1, $2)",
        DB_ARGUMENTS(db_uuid(town.bob), db_integer(INVENTORY_MAX_ITEMS - GIFT_MAX_ENTRIES + 1)));
    assert_fails(town.scratch, step(&town, give), ERROR_REFUSED, "no room");
    assert_int_equal(count(&town, COUNT_ITEMS, town.ann), GIFT_MAX_ENTRIES);
    assert_int_equal(count(&town, COUNT_ITEMS, town.bob) + (int64_t)count_mail(&town, true), 0);

    run(&town, "DELETE FROM inventory_sizes WHERE owner_id = $1", DB_ARGUMENTS(db_uuid(town.bob)));
    assert_succeeds(town.scratch, step(&town, give));
    assert_int_equal(town.receipt.taken_count, GIFT_MAX_ENTRIES);
    assert_int_equal(count(&town, COUNT_ITEMS, town.ann), 0);
    assert_int_equal(count(&town, COUNT_ITEMS, town.bob), GIFT_MAX_ENTRIES);
}

static bool accept_gift(struct db *db, void *context, struct error *error)
{
    const struct town *town = context;
    return gifts_answer(db,
                        &(struct message){DIALOG_GIFT_ACCEPTED, town->bob, "Bob Tester",
                                          .recipient_id = town->ann, .id = town->message.id},
                        error);
}

/* The message is left with the id of the oldest. */
static bool fill_gifts(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    bool is_filled = true;
    for (int age = 1; is_filled && age <= GIFTS_MAX_UNANSWERED; age++) {
        town->message.id = random_uuid();
        is_filled = db_run(
            db, "INSERT INTO gifts (recipient_id, id, giver_id, given_at) VALUES ($1, $2, $3, $4)",
            DB_ARGUMENTS(db_uuid(town->bob), db_uuid(town->message.id), db_uuid(town->ann),
                         db_integer(-age)),
            error);
    }
    return is_filled;
}

static void the_oldest_of_too_many_gifts_can_no_longer_be_answered(void **state)
{
    struct town town;
    open_town(&town, *state);
    assert_succeeds(town.scratch, step(&town, fill_gifts));
    const lludp_uuid oldest_id = town.message.id;
    town.message.id = add_item(&town, random_uuid()).id;
    assert_succeeds(town.scratch, step(&town, give));
    assert_int_equal(count(&town, "SELECT count(*) FROM gifts WHERE recipient_id = $1", town.bob),
                     GIFTS_MAX_UNANSWERED);
    town.message.id = oldest_id;
    assert_fails(town.scratch, step(&town, accept_gift), ERROR_NOT_FOUND, "no such offer");
}

static bool open_conference(struct db *db, void *context, struct error *error)
{
    const struct town *town = context;
    return chat_sessions_open_conference(db, town->ann, random_uuid(), NULL, 0, error);
}

static bool fill_conferences(struct db *db, void *context, struct error *error)
{
    bool is_opened = true;
    for (int i = 0; is_opened && i < CHAT_MAX_JOINED; i++)
        is_opened = open_conference(db, context, error);
    return is_opened;
}

static void one_person_is_in_only_so_many_conversations(void **state)
{
    struct town town;
    open_town(&town, *state);
    assert_succeeds(town.scratch, step(&town, fill_conferences));
    assert_fails(town.scratch, step(&town, open_conference), ERROR_REFUSED, "close some");
}

static bool offer_teleport(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    return teleport_offers_make(db, &town->message, 0, &town->fate, error);
}

static bool accept_teleport(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    const struct message answer = {.dialog = DIALOG_TELEPORT_ACCEPTED,
                                   .sender_id = town->bob,
                                   .sender_name = "Bob Tester",
                                   .id = town->offices[1].message_id};
    struct account_place destination = {0};
    const bool is_accepted = teleport_offers_answer(db, &answer, &destination, error);
    town->region_id = destination.region_id;
    return is_accepted;
}

static void teleport_offers_cross_regions_are_few_and_expire(void **state)
{
    static const char COUNT[] = "SELECT count(*) FROM teleport_offers WHERE recipient_id = $1";
    struct town town;
    open_town(&town, *state);
    move_bob(&town, 1);
    town.message.region_id = town.offices[0].box.region_id;
    for (int i = 0; i <= TELEPORT_OFFERS_MAX_FROM_ONE; i++)
        assert_succeeds(town.scratch, step(&town, offer_teleport));
    assert_int_equal(count(&town, COUNT, town.bob), TELEPORT_OFFERS_MAX_FROM_ONE);
    assert_succeeds(town.scratch, step(&town, accept_teleport));
    assert_true(lludp_uuid_equal(town.region_id, town.message.region_id));

    assert_succeeds(town.scratch, step(&town, offer_teleport));
    run(&town, "UPDATE teleport_offers SET expires_at = expires_at - $1",
        DB_ARGUMENTS(db_integer(TELEPORT_OFFER_LIFETIME_S)));
    assert_fails(town.scratch, step(&town, accept_teleport), ERROR_NOT_FOUND, "expired");
    assert_succeeds(town.scratch, step(&town, offer_teleport));
    assert_int_equal(count(&town, COUNT, town.bob), 1);
}

static bool set_mute(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    return mutes_set(db, town->bob, &town->mute, error);
}

static bool fill_mutes(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    for (int i = 0; i < MUTES_MAX; i++) {
        town->mute.id = random_uuid();
        assert_true(set_mute(db, town, error));
    }
    return true;
}

static void a_mute_list_takes_only_so_many_well_formed_entries(void **state)
{
    struct town town;
    open_town(&town, *state);
    town.mute = (struct mute){.id = town.ann, .name = "Ann\n1 forged"};
    assert_fails(town.scratch, step(&town, set_mute), ERROR_REFUSED, "malformed");
    town.mute = (struct mute){.id = town.bob};
    assert_fails(town.scratch, step(&town, set_mute), ERROR_REFUSED, "yourself");
    assert_succeeds(town.scratch, step(&town, fill_mutes));
    town.mute.flags = MUTE_SPARES_TEXT;
    assert_succeeds(town.scratch, step(&town, set_mute));
    town.mute.id = town.ann;
    assert_fails(town.scratch, step(&town, set_mute), ERROR_REFUSED, "limit");
}

enum { MEMBER_COUNT = 600 };

/* A third are away, and the rest in either region. */
static bool fill_group(struct db *db, void *context, struct error *error)
{
    struct town *town = context;
    struct group group = {.founder_id = town->ann, .name = "Puffins"};
    assert_true(groups_found(db, &group, error));
    for (int i = 0; i < MEMBER_COUNT; i++) {
        const lludp_uuid id = random_uuid();
        run(town,
            "INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email,"
            " god_level, created_at) VALUES ($1, '', '', $2, '', '', 0, 0)",
            DB_ARGUMENTS(db_uuid(id), db_text(lludp_uuid_format(id).text)));
        assert_true(groups_admit(db, &group, id, (lludp_uuid){{0}}, 0, error));
        assert_true(i % 3 == 2 || visits_begin(db, id, town->offices[i % 3].box.region_id, error));
    }
    town->message.id = group.id;
    return true;
}

static bool say(struct db *db, void *context, struct error *error)
{
    return chat_sessions_say(db, &((struct town *)context)->message, error);
}

static void a_line_to_a_group_is_one_notice_for_each_region(void **state)
{
    struct town town;
    open_town(&town, *state);
    assert_succeeds(town.scratch, step(&town, fill_group));
    assert_succeeds(town.scratch, step(&town, say));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(town.offices[i].counts[NOTICE_CHAT_LINE], 1);
        assert_int_equal(town.offices[i].listener_count, MEMBER_COUNT / 3 + (i == 0));
    }
    run(&town, "UPDATE group_roles SET powers = 0 WHERE id = $1",
        DB_ARGUMENTS(db_uuid((lludp_uuid){{0}})));
    assert_succeeds(town.scratch, step(&town, say));
    assert_int_equal(town.offices[0].listener_count, 1);
    assert_int_equal(town.offices[1].counts[NOTICE_CHAT_LINE], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_message_that_just_misses_its_recipient_is_not_lost),
        WORLD_TEST(those_who_arrive_together_share_a_commit_and_start_outside_every_chat),
        WORLD_TEST(a_full_mailbox_refuses_words_and_gifts_until_its_owner_is_back),
        WORLD_TEST(a_folder_is_given_whole_or_not_at_all),
        WORLD_TEST(the_oldest_of_too_many_gifts_can_no_longer_be_answered),
        WORLD_TEST(one_person_is_in_only_so_many_conversations),
        WORLD_TEST(teleport_offers_cross_regions_are_few_and_expire),
        WORLD_TEST(a_mute_list_takes_only_so_many_well_formed_entries),
        WORLD_TEST(a_line_to_a_group_is_one_notice_for_each_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
