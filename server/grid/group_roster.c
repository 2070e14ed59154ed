#include "grid/group_roster.h"

#include <stdlib.h>
#include <time.h>

#include "base/array.h"

_Static_assert(GROUP_MAX_ROLES <= 16, "each role has a bit of an entry");

/* A row for each role of each member. */
static bool read_row(struct db_rows *rows, const struct group *group, struct roster *roster)
{
    const lludp_uuid account_id = db_column_uuid(rows, 0);
    if (roster->count == 0 ||
        !lludp_uuid_equal(roster->entries[roster->count - 1].account_id, account_id)) {
        struct roster_entry *entries =
            array_extend(roster->entries, roster->count, sizeof *entries);
        if (!entries)
            return false;
        roster->entries = entries;
        entries[roster->count++] =
            (struct roster_entry){.account_id = account_id,
                                  .arrived_unix_s = db_column_integer(rows, 3),
                                  .is_online = !lludp_uuid_is_null(db_column_uuid(rows, 4))};
    }
    struct roster_entry *entry = &roster->entries[roster->count - 1];
    const struct group_role *role = group_roles_find(&roster->roles, db_column_uuid(rows, 1));
    if (!role)
        return true;
    const uint8_t place = (uint8_t)(role - roster->roles.roles);
    entry->powers |= role->powers;
    entry->role_bits |= (uint16_t)(1U << place);
    entry->is_owner |= lludp_uuid_equal(role->id, group->owner_role_id);
    if (lludp_uuid_equal(role->id, db_column_uuid(rows, 2)))
        entry->title_role = place;
    return true;
}

static void keep_public(struct roster *roster)
{
    size_t count = 0;
    for (size_t i = 0; i < roster->count; i++) {
        struct roster_entry entry = roster->entries[i];
        entry.arrived_unix_s = 0;
        entry.is_online = false;
        if (entry.powers & POWER_BE_SEEN)
            roster->entries[count++] = entry;
    }
    roster->count = count;
}

bool roster_load(struct db *db, lludp_uuid group_id, lludp_uuid reader_id, struct roster *roster,
                 struct error *error)
{
    *roster = (struct roster){0};
    struct group group;
    bool is_member;
    if (!groups_find(db, group_id, &group, error) ||
        !group_roles_load(db, group_id, &roster->roles, error) ||
        !group_roles_is_held(db, group_id, reader_id, ROLE_EVERYONE, &is_member, error))
        return false;
    struct db_rows *rows =
        db_query(db,
                 "SELECT h.account_id, h.role_id, m.title_role_id, v.arrived_at, v.region_id"
                 " FROM group_role_members h"
                 " JOIN group_members m ON m.group_id = h.group_id AND m.account_id = h.account_id"
                 " LEFT JOIN visits v ON v.account_id = h.account_id"
                 " WHERE h.group_id = $1 ORDER BY h.account_id",
                 DB_ARGUMENTS(db_uuid(group_id)), error);
    bool has_memory = true;
    while (has_memory && db_next(rows))
        has_memory = read_row(rows, &group, roster);
    if (!is_member)
        keep_public(roster);
    return db_finish(rows, error) && (has_memory || error_no_memory(error));
}

void roster_free(struct roster *roster)
{
    free(roster->entries);
    roster->entries = NULL;
    roster->count = 0;
}

struct roster_status roster_status_of(const struct roster_entry *entry)
{
    if (entry->is_online)
        return (struct roster_status){"Online"};
    struct roster_status status;
    const time_t arrived = (time_t)entry->arrived_unix_s;
    struct tm date;
    if (arrived && gmtime_r(&arrived, &date) &&
        strftime(status.text, sizeof status.text, "%m/%d/%Y", &date))
        return status;
    return (struct roster_status){"unknown"};
}
