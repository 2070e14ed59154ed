/* Each step reloads the estate, so that the next is judged by what is true by then. */
#include "grid/estate_changes.h"

#include <stdio.h>

#include "grid/accounts.h"
#include "grid/asset_access.h"
#include "grid/post.h"

static const struct list_rule {
    const char *name;
    size_t limit;
    unsigned excludes; /* the lists that a new member leaves */
} LISTS[ESTATE_LIST_COUNT] = {
    [ESTATE_ALLOWED] = {"allowed residents", ESTATE_MAX_LISTED, ESTATE_LIST_BIT(ESTATE_BANNED)},
    [ESTATE_GROUPS] = {"allowed groups", ESTATE_MAX_GROUPS, 0},
    [ESTATE_BANNED] = {"banned residents", ESTATE_MAX_LISTED, ESTATE_LIST_BIT(ESTATE_ALLOWED)},
    [ESTATE_MANAGERS] = {"estate managers", ESTATE_MAX_MANAGERS, ESTATE_LIST_BIT(ESTATE_BANNED)},
};

static const struct audit_flag FLAG_NAMES[] = {
    {ESTATE_ALLOW_LANDMARKS, "landmarks"},
    {ESTATE_ALLOW_SET_HOME, "setting home"},
    {ESTATE_ALLOW_PARCEL_ACCESS, "parcels' own access rules"},
    {ESTATE_ALLOW_PARCEL_ENVIRONMENT, "parcels' own environments"},
    {ESTATE_PUBLIC, "public access"},
    {ESTATE_ALLOW_DIRECT_TELEPORT, "direct teleports"},
    {0},
};

struct changing {
    struct db *db;
    const struct actor *actor;
    struct audit_entry signature;
    struct estate *estate;
};

static bool record(const struct changing *changing, const char *text, struct error *error)
{
    struct audit_entry entry = changing->signature;
    entry.text = text;
    const uint32_t id = changing->estate->id;
    return audit_add(changing->db, &entry, error) &&
           db_run(changing->db, "UPDATE estates SET version = version + 1 WHERE id = $1",
                  DB_ARGUMENTS(db_integer(id)), error) &&
           estate_load(changing->db, id, changing->estate, error);
}

static bool set_flags(const struct changing *changing, uint32_t mask, uint32_t flags,
                      struct error *error)
{
    const uint32_t changed = (changing->estate->flags ^ flags) & mask & ESTATE_ALL_FLAGS;
    struct audit_text deed = {"changed the estate:"};
    audit_describe_flags(&deed, FLAG_NAMES, changed, flags);
    return !changed ||
           (estate_set_flags(changing->db, changing->estate->id, changed, flags, error) &&
            record(changing, deed.text, error));
}

/* Anyone may read a covenant, so knowing an asset's id must not be enough to make it one. */
static bool check_notecard(const struct changing *changing, lludp_uuid asset_id,
                           struct error *error)
{
    struct db_rows *rows = db_query(
        changing->db,
        "SELECT base_mask & owner_mask FROM inventory_items"
        " WHERE owner_id = $1 AND asset_id = $2 AND asset_type = $3",
        DB_ARGUMENTS(db_uuid(changing->actor->id), db_uuid(asset_id), db_integer(ASSET_NOTECARD)),
        error);
    bool may_read = false;
    while (!may_read && db_next(rows))
        may_read = asset_may_be_read(ASSET_NOTECARD, (uint32_t)db_column_integer(rows, 0));
    return db_finish(rows, error) &&
           (may_read || error_set_kind(error, ERROR_REFUSED,
                                       "a covenant must be a notecard of yours that you can read"));
}

static bool set_covenant(const struct changing *changing, lludp_uuid asset_id, struct error *error)
{
    if (lludp_uuid_equal(asset_id, changing->estate->covenant_id))
        return true;
    const bool is_none = lludp_uuid_is_null(asset_id);
    struct audit_text deed = {"removed the covenant"};
    if (!is_none)
        snprintf(deed.text, sizeof deed.text, "set the covenant to asset %s",
                 lludp_uuid_format(asset_id).text);
    return (is_none || check_notecard(changing, asset_id, error)) &&
           db_run(changing->db,
                  "UPDATE estates SET covenant_id = $2, covenant_changed_at = $3 WHERE id = $1",
                  DB_ARGUMENTS(db_integer(changing->estate->id), db_uuid(asset_id),
                               db_integer(changing->signature.unix_s)),
                  error) &&
           record(changing, deed.text, error);
}

static bool record_member(const struct changing *changing, const char *verb, lludp_uuid id,
                          const char *preposition, enum estate_list_kind list, struct error *error)
{
    struct account_label label;
    if (!accounts_find_label(changing->db, id, &label, error))
        return false;
    struct audit_text deed;
    snprintf(deed.text, sizeof deed.text, "%s %s %s the %s", verb, label.text, preposition,
             LISTS[list].name);
    return record(changing, deed.text, error);
}

static bool may_edit(const struct changing *changing, enum estate_list_kind list,
                     struct error *error)
{
    return list != ESTATE_MANAGERS || changing->actor->god_level > 0 ||
           estate_is_owned_by(changing->estate, changing->actor->id) ||
           error_set_kind(error, ERROR_REFUSED, "only the estate's owner chooses its managers");
}

static bool leave(const struct changing *changing, unsigned lists, lludp_uuid id,
                  struct error *error)
{
    for (enum estate_list_kind list = 0; list < ESTATE_LIST_COUNT; list++) {
        if (!(lists & ESTATE_LIST_BIT(list)) || !estate_lists(changing->estate, list, id))
            continue;
        if (!may_edit(changing, list, error) ||
            !db_run(
                changing->db,
                "DELETE FROM estate_lists WHERE estate_id = $1 AND list = $2 AND member_id = $3",
                DB_ARGUMENTS(db_integer(changing->estate->id), db_integer(list), db_uuid(id)),
                error) ||
            !record_member(changing, "removed", id, "from", list, error))
            return false;
    }
    return true;
}

static bool check_newcomer(const struct estate *estate, enum estate_list_kind list, lludp_uuid id,
                           struct error *error)
{
    if (lludp_uuid_is_null(id))
        return error_set_kind(error, ERROR_REFUSED, "nobody is named");
    if (list == ESTATE_BANNED && estate_is_managed_by(estate, id))
        return error_set_kind(error, ERROR_REFUSED,
                              "the estate's owner and managers cannot be banned");
    return estate->lists[list].count < LISTS[list].limit ||
           error_set_kind(error, ERROR_REFUSED, "an estate has at most %zu %s", LISTS[list].limit,
                          LISTS[list].name);
}

static bool join(const struct changing *changing, enum estate_list_kind list, lludp_uuid id,
                 struct error *error)
{
    if (estate_lists(changing->estate, list, id))
        return true;
    return may_edit(changing, list, error) && check_newcomer(changing->estate, list, id, error) &&
           leave(changing, LISTS[list].excludes, id, error) &&
           db_run(changing->db,
                  "INSERT INTO estate_lists (estate_id, list, member_id, added_by, added_at)"
                  " VALUES ($1, $2, $3, $4, $5)",
                  DB_ARGUMENTS(db_integer(changing->estate->id), db_integer(list), db_uuid(id),
                               db_uuid(changing->actor->id),
                               db_integer(changing->signature.unix_s)),
                  error) &&
           record_member(changing, "added", id, "to", list, error);
}

static bool announce(struct db *db, const struct estate *estate, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "estate_id", lludp_llsd_integer((int32_t)estate->id));
    lludp_llsd_set(body, "version", lludp_llsd_real((double)estate->version));
    const bool is_posted =
        post_to_all_regions(db, &(struct notice){.kind = NOTICE_ESTATE, .body = body}, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool estate_changes_apply(struct db *db, const struct estate_change *change,
                          const struct actor *actor, struct audit_entry signature,
                          struct estate *estate, struct error *error)
{
    const struct changing changing = {db, actor, signature, estate};
    if (!estate_load(db, estate->id, estate, error))
        return false;
    if (actor->god_level == 0 && !estate_is_managed_by(estate, actor->id))
        return error_set_kind(error, ERROR_REFUSED, ESTATE_NOT_A_MANAGER);
    const int64_t old_version = estate->version;
    bool is_done =
        set_flags(&changing, change->flag_mask, change->flags, error) &&
        (!change->sets_covenant || set_covenant(&changing, change->covenant_id, error)) &&
        leave(&changing, change->lists_to_leave, change->member_id, error);
    for (enum estate_list_kind list = 0; is_done && list < ESTATE_LIST_COUNT; list++) {
        if (change->lists_to_join & ESTATE_LIST_BIT(list))
            is_done = join(&changing, list, change->member_id, error);
    }
    return is_done && (estate->version == old_version || announce(db, estate, error));
}

bool estate_changes_list(struct db *db, uint32_t estate_id,
                         void (*visit)(const struct estate_listing *listing, void *context),
                         void *context, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT list, member_id, added_by, added_at FROM estate_lists"
                 " WHERE estate_id = $1 AND list >= 0 AND list < $2"
                 " ORDER BY added_at, member_id",
                 DB_ARGUMENTS(db_integer(estate_id), db_integer(ESTATE_LIST_COUNT)), error);
    while (db_next(rows)) {
        const struct estate_listing listing = {(enum estate_list_kind)db_column_integer(rows, 0),
                                               db_column_uuid(rows, 1), db_column_uuid(rows, 2),
                                               db_column_integer(rows, 3)};
        visit(&listing, context);
    }
    return db_finish(rows, error);
}
