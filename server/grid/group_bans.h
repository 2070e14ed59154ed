/* Who may not be in a group. Changes run as those of group_membership.h do. */
#pragma once

#include "grid/group_membership.h"

enum { GROUP_MAX_BANS = 500 }; /* viewers stop there */

bool group_bans_find(struct db *db, lludp_uuid group_id, lludp_uuid account_id, bool *is_banned,
                     struct error *error);

/* A member is ejected too, which takes the powers for that. */
bool group_bans_add(struct db *db, const struct group_access *access, lludp_uuid account_id,
                    struct error *error);
bool group_bans_remove(struct db *db, const struct group_access *access, lludp_uuid account_id,
                       struct error *error);

/* For members only. */
typedef void group_ban_visitor(lludp_uuid account_id, int64_t banned_unix_s, void *context);
bool group_bans_list(struct db *db, lludp_uuid group_id, lludp_uuid reader_id,
                     group_ban_visitor *visit, void *context, struct error *error);
