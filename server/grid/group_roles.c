#include "grid/group_roles.h"

#include "base/random.h"
#include "base/text.h"
#include "grid/standing.h"

/* Including any that later viewers may name. The top bit would not fit a signed column. */
#define ALL_POWERS ((uint64_t)INT64_MAX)

#define MEMBER_POWERS                                                                              \
    (POWER_SHARE_ACCOUNTS | POWER_SET_HOME | POWER_RECEIVE_NOTICES | POWER_JOIN_CHAT)

#define OWNERS_ONLY_POWERS                                                                         \
    (POWER_CREATE_ROLES | POWER_DELETE_ROLES | POWER_ASSIGN_ANY_ROLE | POWER_REMOVE_FROM_ROLES |   \
     POWER_CHANGE_POWERS | POWER_BAN_FROM_GROUP)

/* Bits 1 to 48 are those of groups; the next two are of experiences. */
#define OFFICER_POWERS ((POWER_BIT(49) - POWER_BIT(1)) & ~OWNERS_ONLY_POWERS)

static bool refuse(struct error *error, const char *cause)
{
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

bool group_roles_load(struct db *db, lludp_uuid group_id, struct group_roles *roles,
                      struct error *error)
{
    struct db_rows *rows = db_query(db,
                                    "SELECT id, powers, name, title, description FROM group_roles"
                                    " WHERE group_id = $1 ORDER BY id",
                                    DB_ARGUMENTS(db_uuid(group_id)), error);
    for (roles->count = 0; roles->count < GROUP_MAX_ROLES && db_next(rows); roles->count++) {
        struct group_role *role = &roles->roles[roles->count];
        role->id = db_column_uuid(rows, 0);
        role->powers = (uint64_t)db_column_integer(rows, 1);
        text_copy(role->name, sizeof role->name, db_column_text(rows, 2));
        text_copy(role->title, sizeof role->title, db_column_text(rows, 3));
        text_copy(role->description, sizeof role->description, db_column_text(rows, 4));
    }
    return db_finish(rows, error);
}

const struct group_role *group_roles_find(const struct group_roles *roles, lludp_uuid role_id)
{
    for (size_t i = 0; i < roles->count; i++) {
        if (lludp_uuid_equal(roles->roles[i].id, role_id))
            return &roles->roles[i];
    }
    return NULL;
}

bool group_roles_count_holders(struct db *db, lludp_uuid group_id, lludp_uuid role_id,
                               int64_t *count, struct error *error)
{
    return db_query_integer(
        db, "SELECT count(*) FROM group_role_members WHERE group_id = $1 AND role_id = $2",
        DB_ARGUMENTS(db_uuid(group_id), db_uuid(role_id)), count, error);
}

bool group_roles_is_held(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         lludp_uuid role_id, bool *is_held, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT 1 FROM group_role_members WHERE group_id = $1 AND account_id = $2 AND role_id = $3",
        DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id), db_uuid(role_id)), error);
    *is_held = db_next(rows);
    return db_finish(rows, error);
}

static bool store(struct db *db, lludp_uuid group_id, const struct group_role *role,
                  struct error *error)
{
    return db_run(db,
                  "INSERT INTO group_roles (group_id, id, name, title, description, powers)"
                  " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (group_id, id)"
                  " DO UPDATE SET name = $3, title = $4, description = $5, powers = $6",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(role->id), db_text(role->name),
                               db_text(role->title), db_text(role->description),
                               db_integer((int64_t)role->powers)),
                  error);
}

/* Viewers translate these three names. */
bool group_roles_create_first(struct db *db, const struct group *group, struct error *error)
{
    const struct group_role roles[] = {
        {ROLE_EVERYONE, MEMBER_POWERS, "Everyone", "Member", "Everyone in the group."},
        {random_uuid(), OFFICER_POWERS, "Officers", "Officer", "Those who look after the group."},
        {group->owner_role_id, ALL_POWERS, "Owners", "Owner", "Those who may do anything."},
    };
    for (size_t i = 0; i < sizeof roles / sizeof roles[0]; i++) {
        if (!store(db, group->id, &roles[i], error))
            return false;
    }
    return true;
}

static bool is_owners(const struct group_access *access, lludp_uuid role_id)
{
    return lludp_uuid_equal(role_id, access->group.owner_role_id);
}

static bool check_has_all(const struct group_access *access, uint64_t powers, struct error *error)
{
    return (powers & ~access->actor.powers) == 0 ||
           refuse(error, "that involves powers which you do not have yourself");
}

static bool is_short_line(const char *text)
{
    return text_is_printable(text) && text[text_prefix_size(text, GROUP_TITLE_LENGTH)] == '\0';
}

static bool set_words(struct group_role *role, const struct group_role *wanted, struct error *error)
{
    if (!wanted->name[0] || !is_short_line(wanted->name) || !is_short_line(wanted->title))
        return error_set_kind(error, ERROR_REFUSED,
                              "a role has a name and a title of at most %d characters",
                              GROUP_TITLE_LENGTH);
    const uint64_t powers = role->powers;
    *role = *wanted;
    role->powers = powers;
    return true;
}

static bool set_powers(const struct group_access *access, struct group_role *role, uint64_t powers,
                       struct error *error)
{
    const uint64_t changed = (role->powers ^ powers) & ALL_POWERS;
    role->powers ^= changed;
    return !changed ||
           ((!is_owners(access, role->id) || refuse(error, "owners always have every power")) &&
            groups_check_powers(access, POWER_CHANGE_POWERS, error) &&
            check_has_all(access, changed, error));
}

static bool create(struct db *db, const struct group_access *access,
                   const struct group_roles *roles, const struct group_role *wanted,
                   struct error *error)
{
    if (!groups_check_powers(access, POWER_CREATE_ROLES, error))
        return false;
    if (group_roles_find(roles, wanted->id))
        return refuse(error, "that role exists already");
    if (roles->count == GROUP_MAX_ROLES)
        return error_set_kind(error, ERROR_REFUSED, "a group has at most %d roles",
                              GROUP_MAX_ROLES);
    struct group_role role = {0};
    return set_words(&role, wanted, error) && set_powers(access, &role, wanted->powers, error) &&
           store(db, access->group.id, &role, error);
}

/* Viewers send what they have not changed too, which takes no power. */
static bool update(struct db *db, const struct group_access *access, enum role_edit edit,
                   struct group_role role, const struct group_role *wanted, struct error *error)
{
    const bool is_reworded =
        edit != ROLE_SET_POWERS &&
        (strcmp(role.name, wanted->name) != 0 || strcmp(role.title, wanted->title) != 0 ||
         strcmp(role.description, wanted->description) != 0);
    return (!is_reworded || (groups_check_powers(access, POWER_DESCRIBE_ROLES, error) &&
                             set_words(&role, wanted, error))) &&
           (edit == ROLE_SET_WORDS || set_powers(access, &role, wanted->powers, error)) &&
           store(db, access->group.id, &role, error);
}

static bool delete_role(struct db *db, const struct group_access *access, lludp_uuid role_id,
                        struct error *error)
{
    if (lludp_uuid_is_null(role_id) || is_owners(access, role_id))
        return refuse(error, "every group keeps the roles of its owners and of everyone");
    const struct db_value group_id = db_uuid(access->group.id);
    return groups_check_powers(access, POWER_DELETE_ROLES, error) &&
           db_run(db,
                  "UPDATE group_members SET title_role_id = $3"
                  " WHERE group_id = $1 AND title_role_id = $2",
                  DB_ARGUMENTS(group_id, db_uuid(role_id), db_uuid(ROLE_EVERYONE)), error) &&
           db_run(db, "DELETE FROM group_roles WHERE group_id = $1 AND id = $2",
                  DB_ARGUMENTS(group_id, db_uuid(role_id)), error);
}

static bool refuse_unknown(struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "the group has no such role");
}

bool group_roles_edit(struct db *db, const struct group_access *access, enum role_edit edit,
                      const struct group_role *wanted, struct error *error)
{
    struct group_roles roles;
    if (edit == ROLE_KEEP)
        return true;
    if (edit > ROLE_DELETE)
        return refuse(error, "that is no known kind of change");
    if (!group_roles_load(db, access->group.id, &roles, error))
        return false;
    if (edit == ROLE_CREATE)
        return create(db, access, &roles, wanted, error);
    const struct group_role *role = group_roles_find(&roles, wanted->id);
    if (!role)
        return refuse_unknown(error);
    const uint64_t any_power = POWER_DESCRIBE_ROLES | POWER_CHANGE_POWERS | POWER_DELETE_ROLES;
    return ((access->actor.powers & any_power) || groups_check_powers(access, any_power, error)) &&
           (edit == ROLE_DELETE ? delete_role(db, access, role->id, error)
                                : update(db, access, edit, *role, wanted, error)) &&
           standing_post_to_group(db, access->group.id, error);
}

bool group_roles_check_may_assign(struct db *db, const struct group_access *access,
                                  lludp_uuid role_id, struct error *error)
{
    if (is_owners(access, role_id))
        return access->actor.is_owner || refuse(error, "only an owner can make an owner");
    struct group_roles roles;
    bool is_held;
    if (!group_roles_load(db, access->group.id, &roles, error) ||
        !group_roles_is_held(db, access->group.id, access->actor_id, role_id, &is_held, error))
        return false;
    const struct group_role *role = group_roles_find(&roles, role_id);
    if (!role)
        return refuse_unknown(error);
    return (is_held && (access->actor.powers & POWER_ASSIGN_OWN_ROLES)) ||
           (groups_check_powers(access, POWER_ASSIGN_ANY_ROLE, error) &&
            check_has_all(access, role->powers, error));
}

bool group_roles_grant(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                       lludp_uuid role_id, struct error *error)
{
    return db_run(db,
                  "INSERT INTO group_role_members (group_id, account_id, role_id)"
                  " VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id), db_uuid(role_id)), error);
}

bool group_roles_assign(struct db *db, const struct group_access *access, lludp_uuid account_id,
                        lludp_uuid role_id, struct error *error)
{
    const lludp_uuid group_id = access->group.id;
    bool is_member;
    return group_roles_check_may_assign(db, access, role_id, error) &&
           group_roles_is_held(db, group_id, account_id, ROLE_EVERYONE, &is_member, error) &&
           (is_member || refuse(error, "that person is not in the group")) &&
           group_roles_grant(db, group_id, account_id, role_id, error) &&
           standing_post(db, account_id, error);
}

bool group_roles_check_has_owner(struct db *db, const struct group *group, struct error *error)
{
    int64_t count;
    return group_roles_count_holders(db, group->id, group->owner_role_id, &count, error) &&
           (count > 0 || refuse(error, "you are its last owner; make another member one first"));
}

bool group_roles_withdraw(struct db *db, const struct group_access *access, lludp_uuid account_id,
                          lludp_uuid role_id, struct error *error)
{
    if (lludp_uuid_is_null(role_id))
        return refuse(error, "every member has the role Everyone");
    if (is_owners(access, role_id) && !lludp_uuid_equal(account_id, access->actor_id))
        return refuse(error, "owners can only step down themselves");
    const struct db_value group_id = db_uuid(access->group.id);
    return groups_check_powers(access, POWER_REMOVE_FROM_ROLES, error) &&
           db_run(db,
                  "DELETE FROM group_role_members"
                  " WHERE group_id = $1 AND account_id = $2 AND role_id = $3",
                  DB_ARGUMENTS(group_id, db_uuid(account_id), db_uuid(role_id)), error) &&
           db_run(db,
                  "UPDATE group_members SET title_role_id = $4"
                  " WHERE group_id = $1 AND account_id = $2 AND title_role_id = $3",
                  DB_ARGUMENTS(group_id, db_uuid(account_id), db_uuid(role_id),
                               db_uuid(ROLE_EVERYONE)),
                  error) &&
           group_roles_check_has_owner(db, &access->group, error) &&
           standing_post(db, account_id, error);
}
