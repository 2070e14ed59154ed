#include "grid/group_invitations.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "grid/group_bans.h"
#include "grid/group_roles.h"
#include "grid/messages.h"

static bool check_may_invite(struct db *db, const struct group_access *access, lludp_uuid role_id,
                             struct error *error)
{
    return groups_check_powers(access, POWER_INVITE, error) &&
           (lludp_uuid_is_null(role_id) ||
            group_roles_check_may_assign(db, access, role_id, error));
}

static bool check_invitee(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                          struct error *error)
{
    bool is_member, is_banned;
    return group_roles_is_held(db, group_id, invitee_id, ROLE_EVERYONE, &is_member, error) &&
           group_bans_find(db, group_id, invitee_id, &is_banned, error) &&
           (!is_member || error_set_kind(error, ERROR_REFUSED, "they are in the group already")) &&
           (!is_banned || error_set_kind(error, ERROR_REFUSED, "they are banned from the group"));
}

static bool check_room(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                       struct error *error)
{
    const struct db_arguments ids = DB_ARGUMENTS(db_uuid(group_id), db_uuid(invitee_id));
    int64_t of_group, of_invitee;
    if (!db_run(db, "DELETE FROM group_invitations WHERE expires_at <= $1",
                DB_ARGUMENTS(db_integer(clock_unix_s())), error) ||
        !db_query_integer(
            db, "SELECT count(*) FROM group_invitations WHERE group_id = $1 AND invitee_id <> $2",
            ids, &of_group, error) ||
        !db_query_integer(
            db, "SELECT count(*) FROM group_invitations WHERE group_id <> $1 AND invitee_id = $2",
            ids, &of_invitee, error))
        return false;
    if (of_group >= INVITATIONS_PER_GROUP)
        return error_set_kind(error, ERROR_REFUSED, "the group has %d unanswered invitations",
                              INVITATIONS_PER_GROUP);
    return of_invitee < INVITATIONS_PER_INVITEE ||
           error_set_kind(error, ERROR_REFUSED, "they have %d unanswered invitations",
                          INVITATIONS_PER_INVITEE);
}

static bool send_message(struct db *db, const struct group *group, const char *inviter_name,
                         lludp_uuid invitee_id, lludp_uuid role_id, enum message_fate *fate,
                         struct error *error)
{
    const uint32_t fee = (uint32_t)group->terms.enrolment_fee;
    char cost[sizeof "4294967295"] = "nothing";
    if (fee > 0)
        snprintf(cost, sizeof cost, "%" PRIu32, fee);
    char text[MESSAGE_MAX_TEXT_BYTES];
    snprintf(text, sizeof text, "%s has invited you to join the group %s. Joining costs %s.",
             inviter_name, group->name, cost);
    const struct {
        uint8_t fee_big_endian[4];
        lludp_uuid role_id;
    } bucket = {{(uint8_t)(fee >> 24), (uint8_t)(fee >> 16), (uint8_t)(fee >> 8), (uint8_t)fee},
                role_id};
    const struct message message = {.dialog = DIALOG_GROUP_INVITATION,
                                    .sender_id = group->id,
                                    .sender_name = inviter_name,
                                    .is_from_group = true,
                                    .recipient_id = invitee_id,
                                    .id = group->id,
                                    .text = text,
                                    .bucket = {(const uint8_t *)&bucket, sizeof bucket}};
    /* Or else one person with a few groups could fill a mailbox. */
    bool is_waiting;
    *fate = MESSAGE_KEPT;
    return messages_find_waiting(db, &message, &is_waiting, error) &&
           (is_waiting || messages_send(db, &message, fate, error));
}

static bool store(struct db *db, const struct group_access *access, lludp_uuid invitee_id,
                  lludp_uuid role_id, struct error *error)
{
    return db_run(db,
                  "INSERT INTO group_invitations"
                  " (group_id, invitee_id, inviter_id, role_id, fee, expires_at)"
                  " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (group_id, invitee_id) DO UPDATE"
                  " SET inviter_id = $3, role_id = $4, expires_at = $6, fee = CASE"
                  " WHEN group_invitations.fee < $5 THEN group_invitations.fee ELSE $5 END",
                  DB_ARGUMENTS(db_uuid(access->group.id), db_uuid(invitee_id),
                               db_uuid(access->actor_id), db_uuid(role_id),
                               db_integer(access->group.terms.enrolment_fee),
                               db_integer(clock_unix_s() + INVITATION_LIFE_S)),
                  error);
}

bool group_invitations_send(struct db *db, const struct group_access *access,
                            const char *inviter_name, lludp_uuid invitee_id, lludp_uuid role_id,
                            struct error *error)
{
    /* The message comes from the group, but its reader may have muted the inviter. */
    const struct message personal = {.dialog = DIALOG_GROUP_INVITATION,
                                     .sender_id = access->actor_id,
                                     .recipient_id = invitee_id};
    enum message_fate fate;
    if (!check_may_invite(db, access, role_id, error) ||
        !check_invitee(db, access->group.id, invitee_id, error) ||
        !check_room(db, access->group.id, invitee_id, error) ||
        !messages_foresee(db, &personal, &fate, error))
        return false;
    if (fate != MESSAGE_MUTED &&
        !send_message(db, &access->group, inviter_name, invitee_id, role_id, &fate, error))
        return false;
    return messages_check_fate(fate, error) &&
           (fate == MESSAGE_MUTED || store(db, access, invitee_id, role_id, error));
}

struct invitation {
    lludp_uuid inviter_id, role_id;
    int32_t fee;
};

static bool find(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                 struct invitation *invitation, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT inviter_id, role_id, fee FROM group_invitations"
        " WHERE group_id = $1 AND invitee_id = $2 AND expires_at > $3",
        DB_ARGUMENTS(db_uuid(group_id), db_uuid(invitee_id), db_integer(clock_unix_s())), error);
    const bool is_found = db_next(rows);
    if (is_found)
        *invitation = (struct invitation){db_column_uuid(rows, 0), db_column_uuid(rows, 1),
                                          (int32_t)db_column_integer(rows, 2)};
    return db_finish(rows, error) &&
           (is_found ||
            error_set_kind(error, ERROR_REFUSED, "you have no invitation, or it has expired"));
}

bool group_invitations_accept(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                              struct error *error)
{
    struct invitation invitation = {0};
    struct group_access access;
    if (!find(db, group_id, invitee_id, &invitation, error))
        return false;
    if (!groups_open(db, group_id, invitation.inviter_id, &access, error) ||
        !check_may_invite(db, &access, invitation.role_id, error))
        return error->kind == ERROR_REFUSED &&
               error_set_kind(error, ERROR_REFUSED, "whoever invited you no longer may");
    const int32_t fee = access.group.terms.enrolment_fee;
    return groups_admit(db, &access.group, invitee_id, invitation.role_id,
                        fee < invitation.fee ? fee : invitation.fee, error);
}

bool group_invitations_decline(struct db *db, lludp_uuid group_id, lludp_uuid invitee_id,
                               struct error *error)
{
    return db_run(db, "DELETE FROM group_invitations WHERE group_id = $1 AND invitee_id = $2",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(invitee_id)), error);
}
