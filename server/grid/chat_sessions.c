#include "grid/chat_sessions.h"

#include <stdio.h>

#include "base/random.h"
#include "base/text.h"
#include "grid/accounts.h"
#include "grid/chat_notices.h"
#include "grid/groups.h"
#include "grid/visits.h"

/* What one person is to one session. */
struct place {
    struct chat_session session;
    char name[GROUP_NAME_SIZE];
    bool is_open; /* to that person */
    bool has_joined;
};

static bool find_place(struct db *db, lludp_uuid session_id, lludp_uuid account_id,
                       struct place *place, struct error *error)
{
    *place = (struct place){.session.id = session_id};
    struct db_rows *rows =
        db_query(db,
                 "SELECT CASE WHEN p.state = " CHAT_JOINED " THEN 1 ELSE 0 END, c.name"
                 " FROM chat_participants p LEFT JOIN conferences c ON c.id = p.session_id"
                 " WHERE p.session_id = $1 AND p.account_id = $2",
                 DB_ARGUMENTS(db_uuid(session_id), db_uuid(account_id)), error);
    if (db_next(rows)) {
        place->has_joined = db_column_integer(rows, 0);
        text_copy(place->name, sizeof place->name, db_column_text(rows, 1));
        place->is_open = *place->name;
    }
    if (!db_finish(rows, error))
        return false;
    struct group group;
    struct group_member member;
    if (!groups_find(db, session_id, &group, error))
        return error->kind == ERROR_NOT_FOUND;
    if (!groups_find_member(db, session_id, account_id, &member, error))
        return false;
    text_copy(place->name, sizeof place->name, group.name);
    place->session.is_group = true;
    place->is_open = member.powers & POWER_JOIN_CHAT;
    return true;
}

static bool count_joined(struct db *db, lludp_uuid session_id, int64_t *count, struct error *error)
{
    return db_query_integer(
        db, "SELECT count(*) FROM chat_participants WHERE session_id = $1 AND state = " CHAT_JOINED,
        DB_ARGUMENTS(db_uuid(session_id)), count, error);
}

static bool announce(struct db *db, struct chat_session session, lludp_uuid account_id,
                     struct error *error)
{
    int64_t count;
    return count_joined(db, session.id, &count, error) &&
           (count > CHAT_MAX_LISTED || chat_notices_send_change(db, session, account_id, error));
}

#define SET_STATE(state)                                                                           \
    "INSERT INTO chat_participants (session_id, account_id, state) VALUES ($1, $2, " state ")"     \
    " ON CONFLICT (session_id, account_id) DO "

static bool check_room(struct db *db, lludp_uuid account_id, struct error *error)
{
    int64_t count;
    return db_query_integer(db,
                            "SELECT count(*) FROM chat_participants"
                            " WHERE account_id = $1 AND state = " CHAT_JOINED,
                            DB_ARGUMENTS(db_uuid(account_id)), &count, error) &&
           (count < CHAT_MAX_JOINED ||
            error_set_kind(error, ERROR_REFUSED, "you are in %d conversations; close some",
                           CHAT_MAX_JOINED));
}

static bool check_place(struct db *db, const struct place *place, lludp_uuid account_id,
                        struct error *error)
{
    if (!place->is_open)
        return error_set_kind(error, ERROR_NOT_FOUND, "you have no part in that conversation");
    return place->has_joined || check_room(db, account_id, error);
}

static bool enter(struct db *db, const struct place *place, lludp_uuid account_id,
                  struct error *error)
{
    const struct chat_session session = place->session;
    return (place->has_joined ||
            (db_run(db, SET_STATE(CHAT_JOINED) "UPDATE SET state = excluded.state",
                    DB_ARGUMENTS(db_uuid(session.id), db_uuid(account_id)), error) &&
             announce(db, session, account_id, error))) &&
           chat_notices_send_roster(db, session, account_id, CHAT_MAX_LISTED, error);
}

bool chat_sessions_join(struct db *db, lludp_uuid session_id, lludp_uuid account_id,
                        struct error *error)
{
    struct place place;
    return find_place(db, session_id, account_id, &place, error) &&
           check_place(db, &place, account_id, error) &&
           (place.has_joined || enter(db, &place, account_id, error));
}

bool chat_sessions_open_group(struct db *db, lludp_uuid account_id, lludp_uuid group_id,
                              struct error *error)
{
    struct place place;
    return find_place(db, group_id, account_id, &place, error) &&
           check_place(db, &place, account_id, error) &&
           chat_notices_send_answer(db, account_id, CHAT_OPENED, group_id, group_id, error) &&
           enter(db, &place, account_id, error);
}

static bool check_size(int64_t count, struct error *error)
{
    return count <= CONFERENCE_MAX_PEOPLE ||
           error_set_kind(error, ERROR_REFUSED, "a conference can have at most %d people",
                          CONFERENCE_MAX_PEOPLE);
}

static bool add_guests(struct db *db, lludp_uuid session_id, lludp_uuid host_id,
                       const lludp_uuid *guest_ids, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct message invitation = {.dialog = DIALOG_SESSION_INVITATION,
                                           .sender_id = host_id,
                                           .recipient_id = guest_ids[i]};
        enum message_fate fate;
        if (!messages_foresee(db, &invitation, &fate, error) ||
            (fate == MESSAGE_SENT &&
             !db_run(db, SET_STATE(CHAT_INVITED) "NOTHING",
                     DB_ARGUMENTS(db_uuid(session_id), db_uuid(guest_ids[i])), error)))
            return false;
    }
    return true;
}

bool chat_sessions_open_conference(struct db *db, lludp_uuid starter_id, lludp_uuid asked_id,
                                   const lludp_uuid *guest_ids, size_t count, struct error *error)
{
    struct place place = {.session.id = random_uuid()};
    const lludp_uuid id = place.session.id;
    struct account_label starter;
    if (!check_size((int64_t)count + 1, error) || !check_room(db, starter_id, error) ||
        !accounts_find_label(db, starter_id, &starter, error))
        return false;
    /* Viewers know this ending, and translate it. */
    snprintf(place.name, sizeof place.name, "%s Conference", starter.text);
    return db_run(db, "INSERT INTO conferences (id, name) VALUES ($1, $2)",
                  DB_ARGUMENTS(db_uuid(id), db_text(place.name)), error) &&
           chat_notices_send_answer(db, starter_id, CHAT_OPENED, id, asked_id, error) &&
           enter(db, &place, starter_id, error) &&
           add_guests(db, id, starter_id, guest_ids, count, error);
}

bool chat_sessions_invite(struct db *db, lludp_uuid host_id, lludp_uuid session_id,
                          const lludp_uuid *guest_ids, size_t count, struct error *error)
{
    struct place place;
    int64_t present_count;
    if (!find_place(db, session_id, host_id, &place, error))
        return false;
    if (place.session.is_group || !place.has_joined)
        return error_set_kind(error, ERROR_NOT_FOUND, "you are in no such conference");
    return db_query_integer(db, "SELECT count(*) FROM chat_participants WHERE session_id = $1",
                            DB_ARGUMENTS(db_uuid(session_id)), &present_count, error) &&
           check_size(present_count + (int64_t)count, error) &&
           add_guests(db, session_id, host_id, guest_ids, count, error);
}

/* A conference ends when the last who had joined it has left. */
static bool withdraw(struct db *db, const struct place *place, lludp_uuid account_id,
                     struct error *error)
{
    const struct db_value id = db_uuid(place->session.id);
    int64_t count;
    if (!db_run(db, "DELETE FROM chat_participants WHERE session_id = $1 AND account_id = $2",
                DB_ARGUMENTS(id, db_uuid(account_id)), error) ||
        !count_joined(db, place->session.id, &count, error))
        return false;
    if (count > 0 || place->session.is_group)
        return !place->has_joined || announce(db, place->session, account_id, error);
    return db_run(db, "DELETE FROM chat_participants WHERE session_id = $1", DB_ARGUMENTS(id),
                  error) &&
           db_run(db, "DELETE FROM conferences WHERE id = $1", DB_ARGUMENTS(id), error);
}

bool chat_sessions_leave(struct db *db, lludp_uuid session_id, lludp_uuid account_id,
                         struct error *error)
{
    struct place place;
    if (!find_place(db, session_id, account_id, &place, error))
        return false;
    if (!place.is_open && !place.has_joined)
        return true;
    return withdraw(db, &place, account_id, error) &&
           (!place.session.is_group || !place.is_open ||
            db_run(db, SET_STATE(CHAT_LEFT) "NOTHING",
                   DB_ARGUMENTS(db_uuid(session_id), db_uuid(account_id)), error));
}

bool chat_sessions_expel(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                         struct error *error)
{
    struct place place;
    return find_place(db, group_id, account_id, &place, error) &&
           withdraw(db, &place, account_id, error) &&
           (!place.has_joined ||
            chat_notices_send_answer(db, account_id, CHAT_CLOSED, group_id, group_id, error));
}

bool chat_sessions_say(struct db *db, const struct message *line, struct error *error)
{
    const lludp_uuid speaker_id = line->sender_id;
    struct place place;
    int64_t is_gagged;
    if (!find_place(db, line->id, speaker_id, &place, error) ||
        !db_query_integer(db, "SELECT 1 FROM chat_gags WHERE group_id = $1 AND account_id = $2",
                          DB_ARGUMENTS(db_uuid(line->id), db_uuid(speaker_id)), &is_gagged, error))
        return false;
    if (!place.is_open)
        return (!place.has_joined || withdraw(db, &place, speaker_id, error)) &&
               chat_notices_send_answer(db, speaker_id, CHAT_CLOSED, line->id, line->id, error);
    if (is_gagged)
        return error_set_kind(error, ERROR_REFUSED, "a moderator has disabled your text chat");
    struct message named = *line;
    named.bucket = (lludp_bytes){(const uint8_t *)place.name, strlen(place.name) + 1};
    return check_place(db, &place, speaker_id, error) &&
           (place.has_joined || enter(db, &place, speaker_id, error)) &&
           chat_notices_send_line(db, place.session, &named, error);
}

bool chat_sessions_gag(struct db *db, lludp_uuid group_id, lludp_uuid moderator_id,
                       lludp_uuid member_id, bool is_gagged, struct error *error)
{
    struct group_member moderator, member;
    if (!groups_require(db, group_id, moderator_id, POWER_MODERATE_CHAT, &moderator, error) ||
        !groups_find_member(db, group_id, member_id, &member, error))
        return false;
    if (!member.is_member)
        return error_set_kind(error, ERROR_NOT_FOUND, "they are not in the group");
    if (member.is_owner && !moderator.is_owner)
        return error_set_kind(error, ERROR_REFUSED, "only an owner can moderate an owner");
    return db_run(db,
                  is_gagged ? "INSERT INTO chat_gags (group_id, account_id) VALUES ($1, $2)"
                              " ON CONFLICT (group_id, account_id) DO NOTHING"
                            : "DELETE FROM chat_gags WHERE group_id = $1 AND account_id = $2",
                  DB_ARGUMENTS(db_uuid(group_id), db_uuid(member_id)), error) &&
           (db_changed_rows(db) == 0 ||
            chat_notices_send_change(db, (struct chat_session){group_id, true}, member_id, error));
}

bool chat_sessions_end_visit(struct db *db, lludp_uuid account_id, struct error *error)
{
    struct whereabouts whereabouts;
    if (!visits_find(db, account_id, &whereabouts, error))
        return false;
    while (!whereabouts.is_online) {
        struct db_rows *rows =
            db_query(db, "SELECT session_id FROM chat_participants WHERE account_id = $1 LIMIT 1",
                     DB_ARGUMENTS(db_uuid(account_id)), error);
        if (!db_next(rows))
            return db_finish(rows, error);
        const lludp_uuid session_id = db_column_uuid(rows, 0);
        struct place place;
        if (!db_finish(rows, error) || !find_place(db, session_id, account_id, &place, error) ||
            !withdraw(db, &place, account_id, error))
            return false;
    }
    return true;
}

bool chat_sessions_end_all_visits(struct db *db, struct error *error)
{
    return db_run(db,
                  "DELETE FROM chat_participants WHERE account_id NOT IN"
                  " (SELECT account_id FROM visits WHERE region_id IS NOT NULL)",
                  DB_NO_ARGUMENTS, error) &&
           db_run(db,
                  "DELETE FROM conferences WHERE id NOT IN"
                  " (SELECT session_id FROM chat_participants)",
                  DB_NO_ARGUMENTS, error);
}
