/* A group's roles, and who has them. Nobody can hand out a power that they lack: not by changing a
 * role, nor by giving one to anyone. Only owners make owners, and nobody else can unmake one.
 *
 * Changes run as those of group_membership.h do. */
#pragma once

#include "grid/group_membership.h"

enum {
    GROUP_MAX_ROLES = 10, /* Everyone and the owners' included; viewers stop there */
    ROLE_DESCRIPTION_SIZE = 255,
};

#define ROLE_EVERYONE ((lludp_uuid){{0}})

struct group_role {
    lludp_uuid id;
    uint64_t powers;
    char name[GROUP_TITLE_SIZE], title[GROUP_TITLE_SIZE], description[ROLE_DESCRIPTION_SIZE];
};

/* Everyone comes first. A group that does not exist has none. */
struct group_roles {
    size_t count;
    struct group_role roles[GROUP_MAX_ROLES];
};

bool group_roles_load(struct db *db, lludp_uuid group_id, struct group_roles *roles,
                      struct error *error);
/* NULL if there is none. */
const struct group_role *group_roles_find(const struct group_roles *roles, lludp_uuid role_id);

bool group_roles_count_holders(struct db *db, lludp_uuid group_id, lludp_uuid role_id,
                               int64_t *count, struct error *error);
bool group_roles_is_held(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         lludp_uuid role_id, bool *is_held, struct error *error);

/* The protocol's numbers. */
enum role_edit {
    ROLE_KEEP,
    ROLE_SET_WORDS,
    ROLE_SET_POWERS,
    ROLE_SET_ALL,
    ROLE_CREATE,
    ROLE_DELETE,
};

bool group_roles_edit(struct db *db, const struct group_access *access, enum role_edit edit,
                      const struct group_role *wanted, struct error *error);

bool group_roles_check_may_assign(struct db *db, const struct group_access *access,
                                  lludp_uuid role_id, struct error *error);
bool group_roles_assign(struct db *db, const struct group_access *access, lludp_uuid account_id,
                        lludp_uuid role_id, struct error *error);
bool group_roles_withdraw(struct db *db, const struct group_access *access, lludp_uuid account_id,
                          lludp_uuid role_id, struct error *error);

/* These three ask for nobody's rights, and tell no region. */
bool group_roles_create_first(struct db *db, const struct group *group, struct error *error);
bool group_roles_grant(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                       lludp_uuid role_id, struct error *error);
/* After an owner has been removed. */
bool group_roles_check_has_owner(struct db *db, const struct group *group, struct error *error);
