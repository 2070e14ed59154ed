/* Founding a group, and coming and going. Everything here runs inside the caller's transaction,
 * which must not be committed after a failure, and tells the regions of those concerned. */
#pragma once

#include "grid/groups.h"

/* A group that one of its members is changing. */
struct group_access {
    struct group group;
    lludp_uuid actor_id;
    struct group_member actor;
};

/* For a member only. Other changes to the group wait until the transaction ends. */
bool groups_open(struct db *db, lludp_uuid group_id, lludp_uuid actor_id,
                 struct group_access *access, struct error *error);
bool groups_check_powers(const struct group_access *access, uint64_t powers, struct error *error);

/* Takes the founder, name and terms of `group`, and fills the rest. The founder pays
 * the configured fee, and is its owner. */
bool groups_found(struct db *db, struct group *group, struct error *error);
/* Each term that differs needs its power. */
bool groups_set_terms(struct db *db, const struct group_access *access,
                      const struct group_terms *terms, struct error *error);

/* Adds someone to a locked group, with Everyone and this role, and makes it their active one. The
 * bans and limits are checked, but not whether they are invited. */
bool groups_admit(struct db *db, const struct group *group, lludp_uuid account_id,
                  lludp_uuid role_id, int32_t fee, struct error *error);
/* An open group, for its fee. */
bool groups_join(struct db *db, lludp_uuid group_id, lludp_uuid account_id, struct error *error);
/* The last member dissolves the group, unless it owns land or objects, and gets its money.
 * `is_known_owner` says that it owns some which may not be stored yet. */
bool groups_leave(struct db *db, const struct group_access *access, bool is_known_owner,
                  struct error *error);
/* Whether this is its only member giving up the owners' role, which is to be taken as leaving.
 * Firestorm does not let them ask to leave once it has listed the members. */
bool groups_is_abdication(const struct group_access *access, lludp_uuid account_id,
                          lludp_uuid role_id);
/* Someone who is not a member is passed over. */
bool groups_eject(struct db *db, const struct group_access *access, lludp_uuid account_id,
                  struct error *error);

/* A member's own choices. The null group means none. */
bool groups_activate(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                     struct error *error);
bool groups_choose_title(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         lludp_uuid role_id, struct error *error);
bool groups_set_options(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                        bool accepts_notices, bool is_in_profile, struct error *error);
