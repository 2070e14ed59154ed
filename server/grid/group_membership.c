#include "grid/group_membership.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/chat_sessions.h"
#include "grid/group_bans.h"
#include "grid/group_roles.h"
#include "grid/ledger.h"
#include "grid/messages.h"
#include "grid/standing.h"

static bool refuse(struct error *error, const char *cause)
{
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

/* As groups_find(), and keeps other changes to the group waiting until the transaction ends. */
static bool lock_group(struct db *db, lludp_uuid group_id, struct group *group, struct error *error)
{
    return db_run(db, "UPDATE groups SET member_count = member_count WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(group_id)), error) &&
           groups_find(db, group_id, group, error);
}

bool groups_open(struct db *db, lludp_uuid group_id, lludp_uuid actor_id,
                 struct group_access *access, struct error *error)
{
    access->actor_id = actor_id;
    return lock_group(db, group_id, &access->group, error) &&
           groups_require(db, group_id, actor_id, 0, &access->actor, error);
}

bool groups_check_powers(const struct group_access *access, uint64_t powers, struct error *error)
{
    return (access->actor.powers & powers) == powers ||
           refuse(error, "your roles in the group do not allow it");
}

static bool check_name(const char *name, struct error *error)
{
    const size_t size = strlen(name);
    if (text_prefix_size(name, GROUP_NAME_MIN_LENGTH - 1) == size ||
        text_prefix_size(name, GROUP_NAME_LENGTH) < size)
        return error_set_kind(error, ERROR_REFUSED, "a group's name has %d to %d characters",
                              GROUP_NAME_MIN_LENGTH, GROUP_NAME_LENGTH);
    /* Such a name would pass for another. */
    return (text_is_printable(name) && name[0] != ' ' && name[size - 1] != ' ' &&
            !strstr(name, "  ")) ||
           refuse(error, "a group's name is one line, with single spaces between its words");
}

static bool check_terms(const struct group_terms *terms, struct error *error)
{
    return terms->enrolment_fee >= 0 || refuse(error, "the enrolment fee is negative");
}

static bool insert_group(struct db *db, const struct group *group, struct error *error)
{
    char key[2 * GROUP_NAME_SIZE];
    text_fold(key, sizeof key, group->name);
    const struct group_terms *terms = &group->terms;
    return db_run(db,
                  "INSERT INTO groups (id, name, name_key, founder_id, founded_at, owner_role_id,"
                  " member_count, charter, insignia_id, enrolment_fee, is_open, is_listed,"
                  " is_published, is_mature)"
                  " VALUES ($1, $2, $3, $4, $5, $6, 0, $7, $8, $9, $10, $11, $12, $13)"
                  " ON CONFLICT (name_key) DO NOTHING",
                  DB_ARGUMENTS(db_uuid(group->id), db_text(group->name), db_text(key),
                               db_uuid(group->founder_id), db_integer(clock_unix_s()),
                               db_uuid(group->owner_role_id), db_text(terms->charter),
                               db_uuid(terms->insignia_id), db_integer(terms->enrolment_fee),
                               db_integer(terms->is_open), db_integer(terms->is_listed),
                               db_integer(terms->is_published), db_integer(terms->is_mature)),
                  error) &&
           (db_changed_rows(db) == 1 || refuse(error, "another group has that name"));
}

bool groups_found(struct db *db, struct group *group, struct error *error)
{
    group->id = random_uuid();
    group->owner_role_id = random_uuid();
    group->member_count = 1;
    return check_name(group->name, error) && check_terms(&group->terms, error) &&
           insert_group(db, group, error) &&
           ledger_charge_fee(db, group->founder_id, TRANSFER_GROUP_FEE, group->name, error) &&
           group_roles_create_first(db, group, error) &&
           groups_admit(db, group, group->founder_id, group->owner_role_id, 0, error);
}

static uint64_t powers_to_change(const struct group_terms *from, const struct group_terms *to)
{
    uint64_t powers = 0;
    if (from->enrolment_fee != to->enrolment_fee || from->is_open != to->is_open)
        powers |= POWER_SET_ENROLMENT;
    if (strcmp(from->charter, to->charter) != 0 ||
        !lludp_uuid_equal(from->insignia_id, to->insignia_id) || from->is_listed != to->is_listed ||
        from->is_published != to->is_published || from->is_mature != to->is_mature)
        powers |= POWER_DESCRIBE_GROUP;
    return powers;
}

bool groups_set_terms(struct db *db, const struct group_access *access,
                      const struct group_terms *terms, struct error *error)
{
    const struct group *group = &access->group;
    return check_terms(terms, error) &&
           groups_check_powers(access, powers_to_change(&group->terms, terms), error) &&
           db_run(db,
                  "UPDATE groups SET charter = $2, insignia_id = $3, enrolment_fee = $4,"
                  " is_open = $5, is_listed = $6, is_published = $7, is_mature = $8 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(group->id), db_text(terms->charter),
                               db_uuid(terms->insignia_id), db_integer(terms->enrolment_fee),
                               db_integer(terms->is_open), db_integer(terms->is_listed),
                               db_integer(terms->is_published), db_integer(terms->is_mature)),
                  error) &&
           (lludp_uuid_equal(group->terms.insignia_id, terms->insignia_id) ||
            standing_post_to_group(db, group->id, error));
}

/* Writing the account's row keeps one person from passing the limit in two groups at once. */
static bool check_person_has_room(struct db *db, lludp_uuid account_id, struct error *error)
{
    int64_t count;
    return db_run(db, "UPDATE accounts SET created_at = created_at WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(account_id)), error) &&
           db_query_integer(db, "SELECT count(*) FROM group_members WHERE account_id = $1",
                            DB_ARGUMENTS(db_uuid(account_id)), &count, error) &&
           (count < GROUPS_PER_PERSON ||
            error_set_kind(error, ERROR_REFUSED, "you are in %d groups, which is the limit",
                           GROUPS_PER_PERSON));
}

static bool insert_member(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                          lludp_uuid role_id, struct error *error)
{
    return db_run(db,
                  "INSERT INTO group_members (group_id, account_id, joined_at, title_role_id,"
                  " is_active, accepts_notices, is_in_profile, notices_seen)"
                  " VALUES ($1, $2, $3, $4, 0, 1, 1,"
                  " (SELECT coalesce(max(number), 0) FROM group_notices WHERE group_id = $1))"
                  " ON CONFLICT (group_id, account_id) DO NOTHING",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id), db_integer(clock_unix_s()),
                               db_uuid(role_id)),
                  error) &&
           (db_changed_rows(db) == 1 || refuse(error, "you are a member already"));
}

static bool count_member_in(struct db *db, lludp_uuid group_id, struct error *error)
{
    return db_run(db,
                  "UPDATE groups SET member_count = member_count + 1"
                  " WHERE id = $1 AND member_count < $2",
                  DB_ARGUMENTS(db_uuid(group_id), db_integer(GROUP_MAX_MEMBERS)), error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_REFUSED, "it has %d members, which is the limit",
                           GROUP_MAX_MEMBERS));
}

/* The fee is shared out before the newcomer has a role, so none of it comes back. */
bool groups_admit(struct db *db, const struct group *group, lludp_uuid account_id,
                  lludp_uuid role_id, int32_t fee, struct error *error)
{
    const struct transfer payment = {TRANSFER_ENROLMENT_FEE, account_id, group->id, fee,
                                     group->name};
    bool is_banned;
    return group_bans_find(db, group->id, account_id, &is_banned, error) &&
           (!is_banned || refuse(error, "you are banned from it")) &&
           check_person_has_room(db, account_id, error) &&
           insert_member(db, group->id, account_id, role_id, error) &&
           count_member_in(db, group->id, error) && ledger_transfer(db, &payment, error) &&
           group_roles_grant(db, group->id, account_id, ROLE_EVERYONE, error) &&
           group_roles_grant(db, group->id, account_id, role_id, error) &&
           db_run(db, "DELETE FROM group_invitations WHERE group_id = $1 AND invitee_id = $2",
                  DB_ARGUMENTS(db_uuid(group->id), db_uuid(account_id)), error) &&
           groups_activate(db, group->id, account_id, error);
}

bool groups_join(struct db *db, lludp_uuid group_id, lludp_uuid account_id, struct error *error)
{
    struct group group;
    return lock_group(db, group_id, &group, error) &&
           (group.terms.is_open || refuse(error, "it takes an invitation")) &&
           groups_admit(db, &group, account_id, ROLE_EVERYONE, group.terms.enrolment_fee, error);
}

static bool remove_member(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                          struct error *error)
{
    return db_run(db, "DELETE FROM group_members WHERE group_id = $1 AND account_id = $2",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id)), error) &&
           db_run(db, "UPDATE groups SET member_count = member_count - $2 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(group_id), db_integer(db_changed_rows(db))), error) &&
           chat_sessions_expel(db, group_id, account_id, error) &&
           ledger_share_out(db, group_id, error) && standing_post(db, account_id, error);
}

static bool check_owns_nothing(struct db *db, lludp_uuid group_id, bool is_known_owner,
                               struct error *error)
{
    int64_t is_owner;
    return db_query_integer(db,
                            "SELECT 1 WHERE EXISTS (SELECT 1 FROM parcels WHERE owner_id = $1)"
                            " OR EXISTS (SELECT 1 FROM objects WHERE owner_id = $1)",
                            DB_ARGUMENTS(db_uuid(group_id)), &is_owner, error) &&
           (!(is_owner || is_known_owner) ||
            refuse(error, "you are its last member, and it still owns land or objects"));
}

static bool dissolve(struct db *db, const struct group_access *access, struct error *error)
{
    const struct group *group = &access->group;
    char text[MESSAGE_MAX_TEXT_BYTES];
    snprintf(text, sizeof text, "You were the last member of %s, so it is dissolved.", group->name);
    return ledger_wind_up_group(db, group->id, access->actor_id, error) &&
           messages_recall(db, DIALOG_GROUP_INVITATION, group->id, error) &&
           db_run(db, "DELETE FROM groups WHERE id = $1", DB_ARGUMENTS(db_uuid(group->id)),
                  error) &&
           post_alert(db, access->actor_id, text, error);
}

bool groups_leave(struct db *db, const struct group_access *access, bool is_known_owner,
                  struct error *error)
{
    const struct group *group = &access->group;
    if (!remove_member(db, group->id, access->actor_id, error))
        return false;
    if (group->member_count > 1)
        return group_roles_check_has_owner(db, group, error);
    return check_owns_nothing(db, group->id, is_known_owner, error) && dissolve(db, access, error);
}

bool groups_is_abdication(const struct group_access *access, lludp_uuid account_id,
                          lludp_uuid role_id)
{
    return access->group.member_count == 1 && lludp_uuid_equal(account_id, access->actor_id) &&
           lludp_uuid_equal(role_id, access->group.owner_role_id);
}

static bool tell_of_ejection(struct db *db, const struct group *group, lludp_uuid account_id,
                             struct error *error)
{
    char text[MESSAGE_MAX_TEXT_BYTES];
    snprintf(text, sizeof text, "You have been ejected from the group %s.", group->name);
    const struct message message = {.dialog = DIALOG_MESSAGE_BOX,
                                    .sender_id = group->id,
                                    .sender_name = group->name,
                                    .is_from_group = true,
                                    .recipient_id = account_id,
                                    .text = text};
    return messages_send(db, &message, NULL, error);
}

bool groups_eject(struct db *db, const struct group_access *access, lludp_uuid account_id,
                  struct error *error)
{
    const struct group *group = &access->group;
    struct group_member member;
    if (!groups_check_powers(access, POWER_EJECT, error) ||
        !groups_find_member(db, group->id, account_id, &member, error))
        return false;
    if (!member.is_member)
        return true;
    if (member.is_owner)
        return refuse(error, "an owner cannot be ejected");
    return (member.role_count == 1 ||
            groups_check_powers(access, POWER_REMOVE_FROM_ROLES, error)) &&
           remove_member(db, group->id, account_id, error) &&
           tell_of_ejection(db, group, account_id, error);
}

bool groups_activate(struct db *db, lludp_uuid group_id, lludp_uuid account_id, struct error *error)
{
    return (lludp_uuid_is_null(group_id) ||
            groups_require(db, group_id, account_id, 0, NULL, error)) &&
           db_run(db,
                  "UPDATE group_members SET is_active = CASE WHEN group_id = $1 THEN 1 ELSE 0 END"
                  " WHERE account_id = $2 AND (is_active = 1 OR group_id = $1)",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id)), error) &&
           standing_post(db, account_id, error);
}

bool groups_choose_title(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         lludp_uuid role_id, struct error *error)
{
    return db_run(db,
                  "UPDATE group_members SET title_role_id = $3"
                  " WHERE group_id = $1 AND account_id = $2 AND EXISTS (SELECT 1"
                  " FROM group_role_members h"
                  " WHERE h.group_id = $1 AND h.account_id = $2 AND h.role_id = $3)",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id), db_uuid(role_id)), error) &&
           (db_changed_rows(db) == 1 || refuse(error, "you do not have that role")) &&
           standing_post(db, account_id, error);
}

bool groups_set_options(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                        bool accepts_notices, bool is_in_profile, struct error *error)
{
    return groups_require(db, group_id, account_id, 0, NULL, error) &&
           db_run(db,
                  "UPDATE group_members SET accepts_notices = $3, is_in_profile = $4"
                  " WHERE group_id = $1 AND account_id = $2",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id), db_integer(accepts_notices),
                               db_integer(is_in_profile)),
                  error) &&
           standing_post(db, account_id, error);
}
