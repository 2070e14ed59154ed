/* Reading estates, and the changes that need nobody's authority. */
#include "grid/estate.h"

#include "base/text.h"

static bool load_lists(struct db *db, struct estate *estate, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT list, member_id FROM estate_lists WHERE estate_id = $1 ORDER BY list, member_id",
        DB_ARGUMENTS(db_integer(estate->id)), error);
    bool fits = true;
    while (fits && db_next(rows)) {
        const uint64_t kind = (uint64_t)db_column_integer(rows, 0);
        fits = kind < ESTATE_LIST_COUNT && estate->lists[kind].count < ESTATE_MAX_LISTED;
        if (fits)
            estate->lists[kind].ids[estate->lists[kind].count++] = db_column_uuid(rows, 1);
    }
    return db_finish(rows, error) &&
           (fits || error_set(error, "the lists of estate %u are damaged", estate->id));
}

bool estate_load(struct db *db, uint32_t id, struct estate *estate, struct error *error)
{
    struct db_rows *rows = db_query(db,
                                    "SELECT name, owner_id, version, flags, covenant_id,"
                                    " covenant_changed_at FROM estates WHERE id = $1",
                                    DB_ARGUMENTS(db_integer(id)), error);
    const bool found = db_next(rows);
    if (found) {
        *estate = (struct estate){
            .id = id,
            .owner_id = db_column_uuid(rows, 1),
            .version = db_column_integer(rows, 2),
            .flags = (uint32_t)db_column_integer(rows, 3),
            .covenant_id = db_column_uuid(rows, 4),
            .covenant_unix_s = db_column_integer(rows, 5),
        };
        text_copy(estate->name, sizeof estate->name, db_column_text(rows, 0));
    }
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no estate %u", id)) &&
           load_lists(db, estate, error);
}

bool estate_load_version(struct db *db, uint32_t id, int64_t *version, struct error *error)
{
    return db_query_integer(db, "SELECT version FROM estates WHERE id = $1",
                            DB_ARGUMENTS(db_integer(id)), version, error);
}

bool estate_create_first(struct db *db, struct error *error)
{
    return db_run(db, "INSERT INTO estates (id, name, flags) VALUES ($1, 'My Estate', $2)",
                  DB_ARGUMENTS(db_integer(ESTATE_FIRST_ID), db_integer(ESTATE_ALL_FLAGS)), error);
}

bool estate_claim_unowned(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db,
                  "UPDATE estates SET owner_id = $1, version = version + 1 WHERE owner_id IS NULL",
                  DB_ARGUMENTS(db_uuid(account_id)), error);
}

bool estate_set_flags(struct db *db, uint32_t id, uint32_t mask, uint32_t flags,
                      struct error *error)
{
    mask &= ESTATE_ALL_FLAGS;
    return db_run(
        db, "UPDATE estates SET flags = (flags & $2) | $3, version = version + 1 WHERE id = $1",
        DB_ARGUMENTS(db_integer(id), db_integer(~mask), db_integer(flags & mask)), error);
}

bool estate_adopt_covenant(struct db *db, uint32_t id, lludp_uuid covenant_id,
                           int64_t changed_unix_s, struct error *error)
{
    return db_run(db,
                  "UPDATE estates SET covenant_id = $2, covenant_changed_at = $3,"
                  " version = version + 1 WHERE id = $1 AND COALESCE(covenant_id, $4) = $4",
                  DB_ARGUMENTS(db_integer(id), db_uuid(covenant_id), db_integer(changed_unix_s),
                               db_uuid((lludp_uuid){{0}})),
                  error);
}

bool estate_lists(const struct estate *estate, enum estate_list_kind list, lludp_uuid id)
{
    for (size_t i = 0; i < estate->lists[list].count; i++) {
        if (lludp_uuid_equal(estate->lists[list].ids[i], id))
            return true;
    }
    return false;
}

const char *estate_reason_to_exclude(const struct estate *estate, const struct actor *actor)
{
    if (estate_is_managed_by(estate, actor->id))
        return NULL;
    if (estate_lists(estate, ESTATE_BANNED, actor->id))
        return "You are banned from this estate.";
    bool is_allowed =
        estate->flags & ESTATE_PUBLIC || estate_lists(estate, ESTATE_ALLOWED, actor->id);
    for (size_t i = 0; !is_allowed && i < actor->group_count; i++)
        is_allowed = estate_lists(estate, ESTATE_GROUPS, actor->groups[i].group_id);
    return is_allowed ? NULL : "This estate is private. Ask its owner to let you in.";
}
