/* Purses and their entries. A balance changes only by a conditional write, which also locks the
 * purse, so its entries can be numbered without a counter that every transfer would share. */
#include "grid/ledger.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/group_powers.h"
#include "base/random.h"
#include "base/text.h"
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
    const bool is_posted =
        post_to_recipient(db, &(struct notice){NOTICE_TRANSFER, purse->id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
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

bool ledger_balance(struct db *db, lludp_uuid holder_id, int64_t *balance, struct error *error)
{
    struct purse purse;
    if (!open_purse(db, holder_id, &purse, error))
        return false;
    *balance = purse.balance;
    return true;
}

struct shareholders {
    lludp_uuid *ids;
    size_t count;
};

/* It stops at one more than there is money for. */
static bool list_shareholders(struct db *db, const struct purse *group, struct shareholders *list,
                              struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT DISTINCT account_id FROM group_role_members AS m JOIN group_roles AS r"
                 " ON r.group_id = m.group_id AND r.id = m.role_id"
                 " WHERE m.group_id = $1 AND (r.powers & $2) <> 0 LIMIT $3",
                 DB_ARGUMENTS(db_uuid(group->id), db_integer((int64_t)POWER_SHARE_ACCOUNTS),
                              db_integer(group->balance + 1)),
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

static bool share_out(struct db *db, struct purse *group, struct error *error)
{
    struct shareholders list = {0};
    bool is_shared = list_shareholders(db, group, &list, error);
    const int64_t share = list.count > 0 ? group->balance / (int64_t)list.count : 0;
    for (size_t i = 0; is_shared && share > 0 && i < list.count; i++)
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
