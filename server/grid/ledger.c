/* Purses and their entries. A balance changes only by a conditional write, which also locks the
 * purse, so its entries can be numbered without a counter that every transfer would share. */
#include "grid/ledger.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/group_powers.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/accounts.h"
#include "grid/messages.h"
#include "grid/mutes.h"
#include "grid/post.h"

/* As stored. */
enum holder { HOLDER_SYSTEM = 0, HOLDER_PERSON = 1, HOLDER_GROUP = 2, HOLDER_NONE = 3 };

struct purse {
    lludp_uuid id;
    enum holder holder;
    int64_t balance;
};

/* A transfer that is being written. */
struct booking {
    lludp_uuid id;
    enum transfer_kind kind;
    struct purse *payer, *payee;
    int64_t amount, unix_s;
    char description[LEDGER_DESCRIPTION_SIZE];
};

/* It comes from the server, so that nobody can type a false one. */
static bool leave_word(struct db *db, const struct booking *booking, struct error *error)
{
    const lludp_uuid payer_id = booking->payer->id, payee_id = booking->payee->id;
    struct account_label payer;
    bool is_muted = false;
    if (!accounts_find_label(db, payer_id, &payer, error) ||
        (booking->kind == TRANSFER_GIFT &&
         !mutes_silence(db, payee_id, payer_id, &is_muted, error)))
        return false;
    char text[MESSAGE_MAX_TEXT_BYTES];
    const int length = snprintf(text, sizeof text, "%s paid you %lld while you were away.",
                                payer.text, (long long)booking->amount);
    if (*booking->description && !is_muted)
        snprintf(text + length, sizeof text - (size_t)length, " %s: \"%s\"",
                 booking->kind == TRANSFER_GIFT ? "They wrote" : "It was for",
                 booking->description);
    const struct message message = {
        .sender_name = "System", .recipient_id = payee_id, .text = text};
    return messages_send(db, &message, NULL, error);
}

static bool tell(struct db *db, const struct booking *booking, const struct purse *purse,
                 struct error *error)
{
    if (purse->holder != HOLDER_PERSON || booking->kind == TRANSFER_STARTING_BALANCE)
        return true;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "id", lludp_llsd_uuid(booking->id));
    lludp_llsd_set(body, "kind", lludp_llsd_integer((int32_t)booking->kind));
    lludp_llsd_set(body, "payer", lludp_llsd_uuid(booking->payer->id));
    lludp_llsd_set(body, "payee", lludp_llsd_uuid(booking->payee->id));
    lludp_llsd_set(body, "from_group", lludp_llsd_boolean(booking->payer->holder == HOLDER_GROUP));
    lludp_llsd_set(body, "to_group", lludp_llsd_boolean(booking->payee->holder == HOLDER_GROUP));
    lludp_llsd_set(body, "amount", lludp_llsd_integer((int32_t)booking->amount));
    lludp_llsd_set(body, "description", lludp_llsd_string(booking->description));
    lludp_llsd_set(body, "balance", lludp_llsd_integer((int32_t)purse->balance));
    bool is_online = false;
    const bool is_posted = post_to_recipient(db, &(struct notice){NOTICE_TRANSFER, purse->id, body},
                                             &is_online, error);
    lludp_llsd_free(body);
    const bool is_paid_by_person =
        purse == booking->payee && booking->payer->holder == HOLDER_PERSON;
    return is_posted && (is_online || !is_paid_by_person || leave_word(db, booking, error));
}

static bool read_balance(struct db *db, struct purse *purse, struct error *error)
{
    return db_query_integer(db, "SELECT balance FROM purses WHERE holder_id = $1",
                            DB_ARGUMENTS(db_uuid(purse->id)), &purse->balance, error);
}

bool ledger_refuse_lack(int64_t amount, int64_t balance, struct error *error)
{
    return error_set_kind(error, ERROR_REFUSED, "it takes %lld, and you have only %lld",
                          (long long)amount, (long long)balance);
}

static bool enter(struct db *db, const struct booking *booking, struct purse *purse,
                  struct error *error)
{
    const bool is_payer = purse == booking->payer;
    const int64_t change = is_payer ? -booking->amount : booking->amount;
    const struct purse *other = is_payer ? booking->payee : booking->payer;
    const int64_t lowest = purse->holder == HOLDER_SYSTEM ? INT64_MIN / 2 : 0;
    if (!db_run(db,
                "UPDATE purses SET balance = balance + $2, entry_count = entry_count + 1"
                " WHERE holder_id = $1 AND balance + $2 BETWEEN $3 AND $4",
                DB_ARGUMENTS(db_uuid(purse->id), db_integer(change), db_integer(lowest),
                             db_integer(LEDGER_MAX_BALANCE)),
                error))
        return false;
    if (db_changed_rows(db) != 1)
        return is_payer ? ledger_refuse_lack(booking->amount, purse->balance, error)
                        : error_set_kind(error, ERROR_REFUSED,
                                         "the recipient cannot hold that much money");
    return db_run(db,
                  "INSERT INTO ledger_entries (holder_id, number, balance, transfer_id, made_at,"
                  " kind, other_id, amount, description) SELECT holder_id, entry_count, balance,"
                  " $2, $3, $4, $5, $6, $7 FROM purses WHERE holder_id = $1",
                  DB_ARGUMENTS(db_uuid(purse->id), db_uuid(booking->id),
                               db_integer(booking->unix_s), db_integer(booking->kind),
                               db_uuid(other->id), db_integer(change),
                               db_text(booking->description)),
                  error) &&
           read_balance(db, purse, error) && tell(db, booking, purse, error);
}

static bool book(struct db *db, enum transfer_kind kind, struct purse *payer, struct purse *payee,
                 int64_t amount, const char *description, struct error *error)
{
    struct booking booking = {random_uuid(), kind, payer, payee, amount, clock_unix_s(), ""};
    text_copy(booking.description, sizeof booking.description, description);
    return amount == 0 || (enter(db, &booking, payer, error) && enter(db, &booking, payee, error));
}

/* Makes the purse if there is none. */
static bool find_purse(struct db *db, lludp_uuid id, struct purse *purse, bool *is_new,
                       struct error *error)
{
    int64_t holder = HOLDER_SYSTEM;
    if (!lludp_uuid_is_null(id) &&
        !db_query_integer(db,
                          "SELECT CASE WHEN EXISTS (SELECT 1 FROM accounts WHERE id = $1) THEN 1"
                          " WHEN EXISTS (SELECT 1 FROM groups WHERE id = $1) THEN 2 ELSE 3 END",
                          DB_ARGUMENTS(db_uuid(id)), &holder, error))
        return false;
    *purse = (struct purse){id, (enum holder)holder, 0};
    if (holder == HOLDER_NONE)
        return error_set_kind(error, ERROR_REFUSED, "there is no such person or group");
    if (!db_run(db,
                "INSERT INTO purses (holder_id, holder, balance, entry_count) VALUES ($1, $2, 0, 0)"
                " ON CONFLICT (holder_id) DO NOTHING",
                DB_ARGUMENTS(db_uuid(id), db_integer(holder)), error))
        return false;
    *is_new = db_changed_rows(db) == 1;
    return read_balance(db, purse, error);
}

static bool open_purse(struct db *db, lludp_uuid id, struct purse *purse, struct error *error)
{
    bool is_new = false;
    if (!find_purse(db, id, purse, &is_new, error))
        return false;
    if (!is_new || purse->holder != HOLDER_PERSON)
        return true;
    struct economy economy;
    struct purse system;
    return economy_read(db, &economy, error) &&
           find_purse(db, (lludp_uuid){{0}}, &system, &is_new, error) &&
           book(db, TRANSFER_STARTING_BALANCE, &system, purse, economy.starting_balance, "", error);
}

/* One for which the person has no room goes on waiting. */
static bool collect_dividends(struct db *db, struct purse *member, struct error *error)
{
    while (member->holder == HOLDER_PERSON) {
        struct db_rows *rows = db_query(
            db,
            "SELECT group_id, amount FROM dividends WHERE account_id = $1 AND amount <= $2 LIMIT 1",
            DB_ARGUMENTS(db_uuid(member->id), db_integer(LEDGER_MAX_BALANCE - member->balance)),
            error);
        if (!db_next(rows))
            return db_finish(rows, error);
        struct purse group = {db_column_uuid(rows, 0), HOLDER_GROUP, 0};
        const int64_t amount = db_column_integer(rows, 1);
        if (!db_finish(rows, error) ||
            !db_run(
                db, "DELETE FROM dividends WHERE group_id = $1 AND account_id = $2 AND amount = $3",
                DB_ARGUMENTS(db_uuid(group.id), db_uuid(member->id), db_integer(amount)), error) ||
            (db_changed_rows(db) == 1 &&
             !book(db, TRANSFER_DIVIDEND, &group, member, amount, "", error)))
            return false;
    }
    return true;
}

bool ledger_balance(struct db *db, lludp_uuid holder_id, int64_t *balance, struct error *error)
{
    struct purse purse;
    if (!open_purse(db, holder_id, &purse, error) || !collect_dividends(db, &purse, error))
        return false;
    *balance = purse.balance;
    return true;
}

struct shareholders {
    lludp_uuid *ids;
    size_t count;
};

#define SHAREHOLDERS                                                                               \
    " FROM group_role_members AS m JOIN group_roles AS r ON r.group_id = m.group_id"               \
    " AND r.id = m.role_id WHERE m.group_id = $1 AND (r.powers & $2) <> 0"

/* It stops at one more than there is money for. */
static bool list_shareholders(struct db *db, const struct purse *group, int64_t amount,
                              struct shareholders *list, struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT DISTINCT account_id" SHAREHOLDERS " LIMIT $3",
                 DB_ARGUMENTS(db_uuid(group->id), db_integer((int64_t)POWER_SHARE_ACCOUNTS),
                              db_integer(amount + 1)),
                 error);
    bool has_room = true;
    while (has_room && db_next(rows)) {
        lludp_uuid *ids = array_extend(list->ids, list->count, sizeof *ids);
        has_room = ids != NULL;
        if (has_room) {
            list->ids = ids;
            ids[list->count++] = db_column_uuid(rows, 0);
        }
    }
    return db_finish(rows, error) && (has_room || error_no_memory(error));
}

/* What the member has no room for stays with the group. */
static bool pay_dividend(struct db *db, struct purse *group, lludp_uuid member_id, int64_t share,
                         struct error *error)
{
    struct purse member;
    if (!open_purse(db, member_id, &member, error))
        return false;
    const int64_t room = LEDGER_MAX_BALANCE - member.balance;
    return book(db, TRANSFER_DIVIDEND, group, &member, share < room ? share : room, "", error);
}

/* A transfer to each of thousands would hold up the commit queue for seconds. */
static bool set_aside(struct db *db, const struct purse *group, size_t count, int64_t share,
                      struct error *error)
{
    return db_run(db,
                  "INSERT INTO dividends (group_id, account_id, amount)"
                  " SELECT DISTINCT m.group_id, account_id, CAST($3 AS BIGINT)" SHAREHOLDERS
                  " ON CONFLICT (group_id, account_id)"
                  " DO UPDATE SET amount = dividends.amount + excluded.amount",
                  DB_ARGUMENTS(db_uuid(group->id), db_integer((int64_t)POWER_SHARE_ACCOUNTS),
                               db_integer(share)),
                  error) &&
           ((size_t)db_changed_rows(db) == count ||
            error_set_kind(error, ERROR_BUSY, "the group is changing; try again"));
}

static bool share_out(struct db *db, struct purse *group, struct error *error)
{
    int64_t owed = 0;
    struct shareholders list = {0};
    bool is_shared =
        db_query_integer(db,
                         "SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM dividends"
                         " WHERE group_id = $1",
                         DB_ARGUMENTS(db_uuid(group->id)), &owed, error) &&
        list_shareholders(db, group, group->balance - owed, &list, error);
    const int64_t share = list.count > 0 ? (group->balance - owed) / (int64_t)list.count : 0;
    const bool is_large = list.count > LEDGER_MAX_PAID_AT_ONCE;
    if (is_shared && share > 0 && is_large)
        is_shared = set_aside(db, group, list.count, share, error);
    for (size_t i = 0; is_shared && share > 0 && !is_large && i < list.count; i++)
        is_shared = pay_dividend(db, group, list.ids[i], share, error);
    free(list.ids);
    return is_shared;
}

bool ledger_transfer(struct db *db, const struct transfer *transfer, struct error *error)
{
    if (transfer->amount == 0)
        return true;
    if (transfer->amount < 0 || transfer->amount > LEDGER_MAX_BALANCE)
        return error_set_kind(error, ERROR_REFUSED, "the amount must be from 1 to %d",
                              LEDGER_MAX_BALANCE);
    if (lludp_uuid_equal(transfer->payer_id, transfer->payee_id))
        return error_set_kind(error, ERROR_REFUSED, "nobody can pay themselves");
    struct purse payer, payee;
    return open_purse(db, transfer->payer_id, &payer, error) &&
           collect_dividends(db, &payer, error) &&
           open_purse(db, transfer->payee_id, &payee, error) &&
           book(db, transfer->kind, &payer, &payee, transfer->amount, transfer->description,
                error) &&
           (payee.holder != HOLDER_GROUP || share_out(db, &payee, error));
}

bool ledger_charge_fee(struct db *db, lludp_uuid payer_id, enum transfer_kind kind,
                       const char *description, struct error *error)
{
    struct economy economy;
    if (!economy_read(db, &economy, error))
        return false;
    const struct transfer fee = {
        .kind = kind,
        .payer_id = payer_id,
        .amount = kind == TRANSFER_GROUP_FEE ? economy.group_fee : economy.upload_fee,
        .description = description,
    };
    return ledger_transfer(db, &fee, error);
}

bool ledger_share_out(struct db *db, lludp_uuid group_id, struct error *error)
{
    struct purse group;
    return open_purse(db, group_id, &group, error) && share_out(db, &group, error);
}

bool ledger_wind_up_group(struct db *db, lludp_uuid group_id, lludp_uuid heir_id,
                          struct error *error)
{
    struct purse group, system;
    return open_purse(db, group_id, &group, error) &&
           pay_dividend(db, &group, heir_id, group.balance, error) &&
           open_purse(db, (lludp_uuid){{0}}, &system, error) &&
           book(db, TRANSFER_ADJUSTMENT, &group, &system, group.balance, "", error);
}
