#include "grid/groups.h"

#include "base/text.h"

bool groups_find(struct db *db, lludp_uuid group_id, struct group *group, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT founder_id, owner_role_id, name, member_count, charter, insignia_id,"
                 " enrolment_fee, is_open, is_listed, is_published, is_mature"
                 " FROM groups WHERE id = $1",
                 DB_ARGUMENTS(db_uuid(group_id)), error);
    const bool is_found = db_next(rows);
    if (is_found) {
        *group = (struct group){
            .id = group_id,
            .founder_id = db_column_uuid(rows, 0),
            .owner_role_id = db_column_uuid(rows, 1),
            .member_count = (int32_t)db_column_integer(rows, 3),
            .terms = {.insignia_id = db_column_uuid(rows, 5),
                      .enrolment_fee = (int32_t)db_column_integer(rows, 6),
                      .is_open = db_column_integer(rows, 7),
                      .is_listed = db_column_integer(rows, 8),
                      .is_published = db_column_integer(rows, 9),
                      .is_mature = db_column_integer(rows, 10)},
        };
        text_copy(group->name, sizeof group->name, db_column_text(rows, 2));
        text_copy(group->terms.charter, sizeof group->terms.charter, db_column_text(rows, 4));
    }
    return db_finish(rows, error) &&
           (is_found || error_set_kind(error, ERROR_NOT_FOUND, "there is no such group"));
}

bool groups_find_member(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                        struct group_member *member, struct error *error)
{
    *member = (struct group_member){0};
    struct db_rows *rows = db_query(
        db,
        "SELECT r.id, r.powers, r.title, m.title_role_id, g.owner_role_id FROM group_members m"
        " JOIN groups g ON g.id = m.group_id"
        " JOIN group_role_members h ON h.group_id = m.group_id AND h.account_id = m.account_id"
        " JOIN group_roles r ON r.group_id = h.group_id AND r.id = h.role_id"
        " WHERE m.group_id = $1 AND m.account_id = $2",
        DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id)), error);
    while (db_next(rows)) {
        const lludp_uuid role_id = db_column_uuid(rows, 0);
        member->is_member = true;
        member->role_count++;
        member->powers |= (uint64_t)db_column_integer(rows, 1);
        member->title_role_id = db_column_uuid(rows, 3);
        member->is_owner |= lludp_uuid_equal(role_id, db_column_uuid(rows, 4));
        if (lludp_uuid_equal(role_id, member->title_role_id))
            text_copy(member->title, sizeof member->title, db_column_text(rows, 2));
    }
    return db_finish(rows, error);
}

bool groups_require(struct db *db, lludp_uuid group_id, lludp_uuid account_id, uint64_t powers,
                    struct group_member *member, struct error *error)
{
    struct group_member unwanted;
    if (!member)
        member = &unwanted;
    if (!groups_find_member(db, group_id, account_id, member, error))
        return false;
    if (!member->is_member)
        return error_set_kind(error, ERROR_REFUSED, "you are not a member of that group");
    return (member->powers & powers) == powers ||
           error_set_kind(error, ERROR_REFUSED, "your roles in the group do not allow it");
}

static struct affiliation read_affiliation(struct db_rows *rows)
{
    struct affiliation affiliation = {.group_id = db_column_uuid(rows, 0),
                                      .insignia_id = db_column_uuid(rows, 1),
                                      .is_listed = db_column_integer(rows, 3),
                                      .is_active = db_column_integer(rows, 4),
                                      .accepts_notices = db_column_integer(rows, 5),
                                      .is_in_profile = db_column_integer(rows, 6)};
    text_copy(affiliation.name, sizeof affiliation.name, db_column_text(rows, 2));
    return affiliation;
}

bool groups_list_of(struct db *db, lludp_uuid account_id, struct affiliations *affiliations,
                    struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT g.id, g.insignia_id, g.name, g.is_listed, m.is_active, m.accepts_notices,"
        " m.is_in_profile, m.title_role_id, r.id, r.powers, r.title FROM group_members m"
        " JOIN groups g ON g.id = m.group_id"
        " JOIN group_role_members h ON h.group_id = m.group_id AND h.account_id = m.account_id"
        " JOIN group_roles r ON r.group_id = h.group_id AND r.id = h.role_id"
        " WHERE m.account_id = $1 ORDER BY g.name_key",
        DB_ARGUMENTS(db_uuid(account_id)), error);
    affiliations->count = 0;
    struct affiliation *last = NULL;
    while (db_next(rows)) {
        if (!last || !lludp_uuid_equal(last->group_id, db_column_uuid(rows, 0))) {
            if (affiliations->count == GROUPS_PER_PERSON)
                break;
            last = &affiliations->groups[affiliations->count++];
            *last = read_affiliation(rows);
        }
        last->powers |= (uint64_t)db_column_integer(rows, 9);
        if (lludp_uuid_equal(db_column_uuid(rows, 7), db_column_uuid(rows, 8)))
            text_copy(last->title, sizeof last->title, db_column_text(rows, 10));
    }
    return db_finish(rows, error);
}

/* The query starts from the regions and stops at the first member in each, so its cost does not
 * grow with the group. */
bool groups_post(struct db *db, lludp_uuid group_id, const struct notice *notice,
                 struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT r.id FROM regions r WHERE EXISTS (SELECT 1 FROM visits v"
                 " WHERE v.region_id = r.id AND EXISTS (SELECT 1 FROM group_members m"
                 " WHERE m.group_id = $1 AND m.account_id = v.account_id))",
                 DB_ARGUMENTS(db_uuid(group_id)), error);
    bool is_posted = true;
    while (is_posted && db_next(rows))
        is_posted = post_to_region(db, db_column_uuid(rows, 0), notice, error);
    return db_finish(rows, error) && is_posted;
}
