/* Invitations to a group. One is a row, and its message only says so. A person has at most one to
 * each group, so the message's id is the group's. All of this runs inside the caller's
 * transaction. */
#pragma once

#include "grid/group_membership.h"

enum {
    INVITATION_LIFE_S = 30 * 24 * 60 * 60,
    INVITATIONS_PER_GROUP = 1000, /* that are open */
    INVITATIONS_PER_INVITEE = 100,
};

/* After ERROR_REFUSED or ERROR_NOT_FOUND it has written nothing that matters, so the transaction
 * may go on to the next invitee. */
bool group_invitations_send(struct db *db, const struct group_access *access,
                            const char *inviter_name, lludp_uuid invitee_id, lludp_uuid role_id,
                            struct error *error);

/* Refused unless the inviter could still make it. It costs no more than the invitation said. */
bool group_invitations_accept(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                              struct error *error);
bool group_invitations_decline(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                               struct error *error);
